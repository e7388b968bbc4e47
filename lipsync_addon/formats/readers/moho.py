"""Moho's switch data (.dat), which Papagayo and Rhubarb also export: a frame and a shape on each line."""

from itertools import groupby
from typing import TextIO

from ...core.timeline import Take
from ...core.visemes import SILENCE
from ..parsing import phones
from ..parsing.document import Document
from ..parsing.segments import to_take, until_next, written_sounds
from ..parsing.table import typical_row
from .rhubarb import switches

_HEADER = "MohoSwitch1"
_CLOSURES = ("PP", "FF")


def read(document: Document) -> Take | None:
    if "mohoswitch" not in document.head.lower():
        typical = typical_row(document)
        if document.suffix != ".dat" or len(typical) != 2 or not typical[0].isdigit():
            return None
    fps = document.frame_rate()
    marks = [(seconds - 1 / fps, label, row) for seconds, label, row in switches(document, "frame", fps)]
    return to_take(document, until_next(marks), (phones.preston_blair, phones.rhubarb, phones.visemes, phones.arpabet))


def write(take: Take, file: TextIO, fps: float) -> None:
    """Preston Blair's names. A closure shorter than a frame still gets one."""
    cues = written_sounds(take)
    shown: dict[int, str] = {}
    free = 0  # the first frame that no closure holds
    for cue in cues:
        name = "WQ" if cue.phone == "w" else phones.PRESTON_BLAIR_NAMES[cue.viseme]
        frame = max(round(cue.start * fps), free)
        if cue.viseme in _CLOSURES and frame <= round(cue.end * fps):
            shown[frame], free = name, frame + 1
        elif frame < round(cue.end * fps) or frame == free:
            shown[frame] = name
    if cues[-1].viseme != SILENCE:
        shown[max(round(cues[-1].end * fps), free)] = phones.PRESTON_BLAIR_NAMES[SILENCE]
    file.write(f"{_HEADER}\n")
    for name, frames in groupby(sorted(shown), key=shown.__getitem__):
        file.write(f"{next(frames) + 1} {name}\n")
