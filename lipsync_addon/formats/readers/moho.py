"""Moho's switch data (.dat), which Papagayo and Rhubarb also export: a frame and a shape on each line."""

from ...core.timeline import Take
from ..parsing import phones
from ..parsing.document import Document
from ..parsing.segments import to_take, until_next
from ..parsing.table import typical_row
from .rhubarb import switches


def read(document: Document) -> Take | None:
    if "mohoswitch" not in document.head.lower():
        typical = typical_row(document)
        if document.suffix != ".dat" or len(typical) != 2 or not typical[0].isdigit():
            return None
    fps = document.frame_rate()
    marks = [(seconds - 1 / fps, label, row) for seconds, label, row in switches(document, "frame", fps)]
    return to_take(document, until_next(marks), (phones.preston_blair, phones.rhubarb, phones.visemes, phones.arpabet))
