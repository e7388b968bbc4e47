"""Analyses any sound file that Blender plays."""

import errno
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ...core.messages import LipSyncError
from ...core.timeline import MAX_HOURS, MAX_SECONDS, Take
from ...speech import analyse
from ...speech.features import Samples
from ..process.pool import spread
from ..process.temporary import temporary_folder

HIGHEST_RATE = 48000  # of the decoded copy; four hours of it fit in a WAV file
# aud writes its last block twice, and in Blender 4.5 fails if that block is empty. So silence is appended, and
# a second block size is at hand for a length that the first divides.
BLOCK_SIZES = (2039, 2029)
TAIL = 2048
SHORTFALL = 0.25  # seconds that a whole file may be shorter than its header says
_SIDES = {"": slice(None), "left": slice(1), "right": slice(-1, None)}  # a mono sound is on both
_SPARE_SECONDS = 1
_OVERHEAD = 1 << 15  # bytes of the copy's header, tail and repeated block, at most
_UNKNOWN_SIZE = 0x7F000000  # and above: what a recorder writes while it cannot know


def analyse_file(
    path: Path,
    transcript: str | None = None,
    progress: Callable[[float], None] | None = None,
    *,
    language: str = "auto",
    stream: int = 0,
    channel: str = "",
) -> Take:
    with decoded(path, stream, channel) as (samples, rate):
        try:
            return analyse(samples, rate, transcript, progress, language=language, spread=spread)
        except LipSyncError as error:
            raise LipSyncError("{file}: {cause}", file=path.name, cause=error) from None


@contextmanager
def decoded(path: Path, stream: int = 0, channel: str = "") -> Iterator[tuple[Samples, int]]:
    """The samples and their rate, from a temporary file, so that a long sound never lies in memory whole.

    `stream` is a movie's track, and `channel` is "left" or "right" for only that side.
    """
    with opened(path, stream) as sound, _temporary_file(path) as copy:
        with path.open("rb") as file:
            head = file.read(1 << 16)
            file.seek(max(path.stat().st_size - (1 << 16), 0))
            tail = file.read()
        rate, channels, promised = _decode(sound, path.name, copy)
        with copy.open("rb") as file:
            samples = _Decoded(file, channels, promised, _SIDES[channel])
            if _cut_short(head, tail, path.stat().st_size, missing=(promised - len(samples)) / rate):
                raise LipSyncError("{file}: the sound is cut short; copy or export it again", file=path.name)
            if not len(samples):
                raise LipSyncError("{file}: the file holds no sound", file=path.name)
            yield samples, rate


def excerpt(path: Path, stream: int, channel: str, start: float, end: float) -> tuple[Samples, float]:
    """A short part of a sound, at once however long that is. In a compressed file it may be 20 ms off."""
    with opened(path, stream) as sound:
        rate, channels = sound.specs
        if not start < min(end, sound.length / rate):
            return np.zeros((0, 1), np.float32), rate
        sound = sound.rechannel(2) if channels > 2 else sound
        samples = sound.limit(start, min(end, sound.length / rate)).data()
    return samples.reshape(len(samples), -1)[:, _SIDES[channel]], rate


def side_of(channel: str | None) -> str:
    """A stereo channel as a script names it, in the form that `decoded` takes."""
    if channel not in (None, "both", "left", "right"):
        raise LipSyncError("Unknown channel '{name}': use left, right or both", name=channel)
    return (channel or "").removeprefix("both")


def seconds_of(path: Path, stream: int = 0) -> float:
    """About how long a sound is. It is 0 for a file that cannot be read, whose analysis will say why."""
    with suppress(LipSyncError), opened(path, stream) as sound:
        return max(float(sound.length / sound.specs[0]), 0)
    return 0


@contextmanager
def opened(path: Path, stream: int = 0) -> Iterator[Any]:
    """The file as an `aud.Sound`. That reads nothing until it is used, so its errors within the block get one line."""
    aud = _aud()
    try:
        if not stat.S_ISREG(path.stat().st_mode):  # a pipe or a device would be waited on for ever
            raise not_a_sound(path.name)
        with path.open("rb") as file:
            if not file.read(1):
                raise LipSyncError("{file}: the file is empty", file=path.name)
    except FileNotFoundError:
        raise LipSyncError("{file}: the sound file is missing", file=path) from None
    except OSError as error:
        raise LipSyncError("{file}: cannot read the sound: {reason}", file=path, reason=error.strerror) from None
    try:
        sound = aud.Sound(str(path), stream=stream)
        if not sound.specs[0]:
            raise not_a_sound(path.name)
        yield sound
    except aud.error:
        raise not_a_sound(path.name) from None


def not_a_sound(name: str) -> LipSyncError:
    return LipSyncError("{file}: not a sound that Blender can play, or a damaged one", file=name)


def _aud() -> Any:
    try:
        import_module("bpy")  # the wheel has `aud` only once it is loaded
        return import_module("aud")
    except ImportError:
        raise LipSyncError("This Blender has no 'aud' module, so it cannot read sound: use an official build") from None


@contextmanager
def _temporary_file(sound: Path) -> Iterator[Path]:
    with temporary_folder() as folder:
        try:
            yield folder / "sound.wav"
        except OSError as error:
            raise LipSyncError(
                "{file}: cannot decode the sound into the temporary folder: {cause}",
                file=sound.name,
                cause=error.strerror,
            ) from None


def _decode(sound: Any, name: str, copy: Path) -> tuple[int, int, int]:
    """Writes `copy` and returns its rate, its channels and the number of samples that the original promised."""
    rate, channels = map(int, sound.specs)
    seconds = sound.length / rate
    if seconds > MAX_SECONDS:
        raise LipSyncError("{file}: the sound is longer than {hours} hours; split it", file=name, hours=MAX_HOURS)
    if channels > 2:
        sound, channels = sound.rechannel(2), 2
    if rate > HIGHEST_RATE:
        sound, rate = sound.resample(HIGHEST_RATE, 0), HIGHEST_RATE
    # A header may promise too little, so no more is written than there is known to be room for.
    allowed = max(seconds, 0) + _SPARE_SECONDS
    while True:
        size = round(allowed * rate) * channels * 2
        _check_room(copy, size + _OVERHEAD)
        _write(sound.limit(0, allowed), copy, rate, channels)
        if copy.stat().st_size < size or allowed > MAX_SECONDS:
            return rate, channels, round(seconds * rate)
        allowed = min(2 * allowed, MAX_SECONDS + _SPARE_SECONDS)


def _check_room(copy: Path, size: int) -> None:
    """aud ends the whole of Blender when a write fails."""
    copy.unlink(missing_ok=True)
    if shutil.disk_usage(copy.parent).free < size:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    with copy.open("wb") as file:
        file.truncate(size)  # fails past a limit on the size of files


def _write(sound: Any, copy: Path, rate: int, channels: int) -> None:
    aud = _aud()
    sound = sound.join(aud.Sound.buffer(np.zeros((TAIL, channels), np.float32), rate))
    for block in BLOCK_SIZES:
        try:
            sound.write(str(copy), rate, channels, aud.FORMAT_S16, aud.CONTAINER_WAV, aud.CODEC_PCM, 0, block)
            return
        except aud.error as error:
            cause = str(error)
    raise OSError(errno.EIO, cause)


def _cut_short(head: bytes, tail: bytes, size: int, missing: float) -> bool:
    """Blender plays what there is of a truncated file without a word, so each container is asked in its own way."""
    if head.startswith(b"RIFF") and b"data" in head:
        start = head.index(b"data") + 8
        length = int.from_bytes(head[start - 4 : start], "little")
        declared = int.from_bytes(head[4:8], "little")
        return size < min(start + length, declared) and length < _UNKNOWN_SIZE
    if head.startswith(b"OggS"):
        return not re.search(b"OggS\0[\4-\7]", tail)  # the page that ends the stream
    # Elsewhere, as in an MP3 without a table of contents or a video, the promised length is a guess.
    exact = (
        head.startswith((b"fLaC", b"FORM")) or head[4:11] == b"ftypM4A" or re.search(b"\0{9}(Xing|Info)\0\0\0", head)
    )
    return bool(exact) and missing > SHORTFALL


class _Decoded:
    """The samples of the decoded copy, read a slice at a time."""

    def __init__(self, file: BinaryIO, channels: int, promised: int, side: slice) -> None:
        self.file, self.channels, self.side = file, channels, side
        self.offset = file.read(1024).find(b"data") + 8
        written = max((file.seek(0, 2) - self.offset) // (2 * channels) - TAIL, 0)
        self.length = promised if 0 <= written - promised <= TAIL else written

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, span: slice) -> NDArray[np.int16]:
        start, stop, _ = span.indices(self.length)
        self.file.seek(self.offset + 2 * self.channels * start)
        data = self.file.read(2 * self.channels * max(stop - start, 0))
        return np.frombuffer(data, "<i2").reshape(-1, self.channels)[:, self.side]
