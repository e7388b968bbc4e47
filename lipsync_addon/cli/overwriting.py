"""Which files a command may replace, and what it keeps of them."""

import filecmp
import os
import re
import shutil
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from pathlib import Path

from ..core.files import may_hold_work, name_key, read_bytes, written_whole
from ..core.visemes import SHAPES

_VISEME = "|".join(SHAPES)
# By `--to`. Other tools write these formats too, but with other names, digits or spacing.
_LAYOUTS = {
    "csv": r"time,PP,FF,TH,DD,kk,.*\n(?:-?\d+\.\d{4}[,\n])*+",
    "labels": rf"(?:\d+\.\d{{6}}\t\d+\.\d{{6}}\t(?:{_VISEME}|sil)\n)*+",
    "textgrid": r'File type = "ooTextFile"\n(?:.*\n){6}item \[\]:\n.*\n.*\n +name = "visemes"\n(?s:.*)',
    "rhubarb": r'\{\n  "metadata": \{"soundFile": "", (?s:.*)',
    "moho": r"MohoSwitch1\n(?:\d+ (?:AI|E|O|U|etc|L|WQ|MBP|FV|rest)\n)*+",
    "vmd": r"Vocaloid Motion Data 0002\0{5}Lip Sync\0{16}(?s:.*)",
    "vrma": r'glTF(?s:.{16})\{"asset":\{"version":"2.0","generator":"Lip Sync"\}(?s:.*)',
}


@contextmanager
def keeping_work(path: Path, force: bool) -> Iterator[None]:
    """If the block replaces a file that may hold someone's work, that stays beside it under another name."""
    if force or not may_hold_work(path):
        yield
        return
    copy = next(name for number in count(1) if not os.path.lexists(name := Path(f"{path}.kept{number}")))
    with written_whole(copy, is_generated=False) as partial:
        shutil.copyfile(path, partial)
    try:
        yield
    finally:
        if filecmp.cmp(path, copy, shallow=False):
            copy.unlink()
        else:
            print(f"{path.name} may have held someone's work, and was kept as {copy.name}")


def keeping_exports(force: bool) -> Callable[[Path], AbstractContextManager[None]]:
    """The same for the files of an export. Nobody has named the list of clips, so that is refused instead."""
    from ..export.files import refusing_work

    return lambda path: refusing_work(path) if path.suffix == ".json" and not force else keeping_work(path, force)


def is_earlier_output(path: Path, kind: str) -> bool:
    """Whether it has the exact layout that `convert` writes."""
    return re.fullmatch(_LAYOUTS[kind].encode(), read_bytes(path)) is not None


def identity(path: Path) -> Hashable:
    """Equal for two names of one file, as by a link or on a disk that ignores case."""
    try:
        status = path.stat()
    except OSError:
        return name_key(path.absolute())
    # Some network disks number no files.
    return (status.st_dev, status.st_ino) if status.st_ino else name_key(path.resolve())
