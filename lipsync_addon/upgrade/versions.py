"""The one door for stored data: whatever version a .blend holds comes out in today's form, or is refused by name."""

from collections.abc import Callable, Mapping

from ..core.arrays import Floats
from ..core.messages import LipSyncError
from ..keys.record import Baked, CurveName, Record, unpack_lines
from . import ledger1

VERSION = 3


def check(version: int, name: str) -> None:
    if version > VERSION:
        raise LipSyncError("'{name}' was baked by a newer Lip Sync: update the add-on", name=name)


def is_current(stored: Mapping[str, str]) -> bool:
    """Each slot of an Action has a record of its own, and is upgraded when it is written."""
    return "passages" not in stored


def lines(stored: Mapping[str, str]) -> tuple[Baked, ...]:
    return unpack_lines(stored["lines"]) if is_current(stored) else ledger1.lines(stored, 1.0)


def record(stored: Mapping[str, str], keys: Callable[[], Mapping[CurveName, Floats]], fps: float) -> Record:
    return Record.unpacked(stored) if is_current(stored) else ledger1.record(stored, keys(), fps)
