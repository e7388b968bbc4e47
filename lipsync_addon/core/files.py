"""Reading text as people save it, and writing files whole or not at all."""

import errno
import hashlib
import os
import sys
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from math import inf
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from .messages import LipSyncError

# Four hours of Live Link Face at 60 rows a second are 700 MB.
MAX_MEGABYTES = 1000
_ENCODINGS = ["utf_8", "utf_16", "cp932", "cp1252", "cp949", "gbk", "cp950", "cp1251"]  # the first wins a tie
_SHORTEST_SAMPLE = 200  # bytes
_WAITS_FOR_A_LOCK = (0.05, 0.15, 0.3)  # seconds


def read_bytes(path: Path, count: int = -1) -> bytes:
    """The first `count` bytes of a file, or all of them."""
    try:
        if path.is_dir():
            raise LipSyncError("{file} is a folder, not a file", file=path)
        if not path.is_file():
            raise LipSyncError("File not found: {file}", file=path)
        if count < 0 and path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise LipSyncError("{file} is larger than {limit} MB", file=path.name, limit=MAX_MEGABYTES)
        with path.open("rb") as file:
            return file.read(count)
    except OSError as error:
        raise LipSyncError("Cannot read {file}: {cause}", file=path, cause=error.strerror) from error


def read_text(path: Path) -> str:
    """The text of a file in any usual encoding, with every line ending as a newline."""
    content = read_bytes(path)
    # The library does not look for a language in a few words, so it is shown them several times.
    matches = from_bytes(content * (1 + _SHORTEST_SAMPLE // (len(content) + 1)), cp_isolation=_ENCODINGS, threshold=inf)
    if not matches or "\0" in (text := content.decode(min(matches, key=_rank).encoding, "replace")):
        raise LipSyncError("{file} is not a text file: save it as UTF-8 text", file=path.name)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _rank(match: Any) -> tuple[bool, bool, float, float, int]:
    """The library's own best is often not UTF-8 for a short line that is, nor Shift-JIS for a score of kana."""
    has_kana = match.encoding == "cp932" and not {"Hiragana", "Katakana"}.isdisjoint(match.alphabets)
    order = min(map(_ENCODINGS.index, match.could_be_from_charset))
    return not match.encoding.startswith("utf"), not has_kana, match.chaos, -match.coherence, order


def file_digest(path: Path) -> str:
    """Tells one file from another by content."""
    try:
        if not path.is_file():
            raise LipSyncError("File not found: {file}", file=path)
        status = path.stat()
        return _cached_digest(path, status.st_size, status.st_mtime_ns)
    except OSError as error:
        raise LipSyncError("Cannot read {file}: {cause}", file=path, cause=error.strerror) from error


@lru_cache(maxsize=4096)
def _cached_digest(path: Path, _size: int, _changed: int) -> str:
    return _content_digest(path)


def _content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha1").hexdigest()


def name_key(path: Path) -> str:
    """Equal for two absolute paths that this system's usual disks take for one file, whether or not it exists."""
    if sys.platform == "darwin":
        return unicodedata.normalize("NFC", str(path)).lower()
    return os.path.normcase(path)


def _partial_stem(path: Path) -> str:
    return "." + hashlib.sha1(os.fsencode(path.name)).hexdigest()[:16]


def remove_partials(paths: Iterable[Path]) -> None:
    """Removes what a killed process left of its attempts to write these files."""
    ours = {path.with_name(_partial_stem(path)) for path in paths}
    for folder in {path.parent for path in ours}:
        with suppress(OSError):
            for left in folder.glob(".*.partial*"):
                if folder / f".{left.name.split('.')[1]}" in ours:
                    left.unlink()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a full disk, or any other failure to write to `path` or within it, into one line."""
    try:
        yield
    except OSError as error:
        raise LipSyncError("Cannot write {file}: {cause}", file=path, cause=error.strerror or error) from error


@contextmanager
def written_whole(path: Path, is_generated: bool = True) -> Iterator[Path]:
    """A temporary path beside `path`, with its suffix, that replaces it once the block has ended well.

    `is_generated` says that the file can be made again from others, so that a later command may replace it.
    """
    partial = path.parent / f"{_partial_stem(path)}.{os.getpid()}.partial{path.suffix}"
    try:
        with writing(path):
            if path.exists() and not path.is_file():  # a device or a pipe would be replaced, not written to
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
            path.parent.mkdir(parents=True, exist_ok=True)
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())  # a network disk may say only now that it is full
            if is_generated:
                with suppress(OSError):
                    os.utime(partial, ns=(time.time_ns(), _signed_time(partial)))
            replace_file(partial, path)
    finally:
        with suppress(OSError):
            partial.unlink()


def may_hold_work(path: Path) -> bool:
    """Whether there is a file that is not just as `written_whole` generated it."""
    with writing(path):
        return path.is_file() and (status := path.stat()).st_size > 0 and status.st_mtime_ns != _signed_time(path)


def _signed_time(path: Path) -> int:
    """The file's time, with six digits of its content's digest in place of all that is below a tenth of a second.

    It marks a file of any format with no record beside it, and any save removes the mark. A copy or a disk that drops
    those digits only makes the file count as someone's work. Windows counts in hundreds of nanoseconds.
    """
    return path.stat().st_mtime_ns // 10**8 * 10**8 + int(_content_digest(path), 16) % 10**6 * 100


def replace_file(partial: Path, path: Path) -> None:
    """Windows renames no file that is open, and its virus scanner and indexer open each new one for a moment."""
    for seconds in _WAITS_FOR_A_LOCK:
        with suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(seconds)
    partial.replace(path)
