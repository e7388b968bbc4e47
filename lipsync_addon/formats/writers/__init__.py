"""A module for each kind of file that is written."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from ...core.files import written_whole
from ...core.messages import LipSyncError
from ...core.timeline import Take
from ...core.visemes import SHAPES
from . import labels, moho, rhubarb, textgrid, viseme_csv, vmd, vrma


class Writer(NamedTuple):
    suffix: str
    label: str
    encode: Callable[[Take, float], str | bytes]  # the file's content, given a frame rate
    holds_curves: bool = False
    holds_face: bool = False  # in the rows of a mapping
    lacks: Callable[[Collection[str]], list[str]] = lambda _: []  # those of these rows that it has no place for


WRITERS = {
    "csv": Writer(".csv", "Viseme CSV", viseme_csv.encode, holds_curves=True),
    "labels": Writer(".txt", "Audacity Labels", labels.encode),
    "textgrid": Writer(".TextGrid", "Praat TextGrid", textgrid.encode),
    "rhubarb": Writer(".json", "Rhubarb JSON", rhubarb.encode),
    "moho": Writer(".dat", "Moho Switch Data", moho.encode),
    "vmd": Writer(".vmd", "MMD Motion", vmd.encode, holds_curves=True, holds_face=True),
    "vrma": Writer(".vrma", "VRM Animation", vrma.encode, holds_curves=True, holds_face=True, lacks=vrma.lacks),
}


def write(take: Take, path: Path, kind: str, *, fps: float) -> None:
    """Writes the take whole or not at all, in one of `WRITERS`. Each holds either its curves or its cues."""
    if kind not in WRITERS:
        raise LipSyncError("Unknown format '{name}': use one of {names}", name=kind, names=", ".join(WRITERS))
    writer = WRITERS[kind]
    if not writer.holds_curves and not take.cues and take.curves and not take.curves.channels.keys() & set(SHAPES):
        raise LipSyncError(
            "Cannot write {file}: the source has no visemes, so only a CSV or a VMD can hold it", file=path.name
        )
    content = encoded(take, kind, fps)
    with written_whole(path) as partial:
        partial.write_bytes(content)


def encoded(take: Take, kind: str, fps: float) -> bytes:
    content = WRITERS[kind].encode(take, fps)
    return content.encode() if isinstance(content, str) else content
