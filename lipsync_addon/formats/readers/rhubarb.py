"""Rhubarb Lip Sync's JSON, XML and TSV."""

import re
from xml.parsers import expat

from ...core.messages import Message
from ...core.timeline import Take
from ..parsing import phones
from ..parsing.document import Document, Place, to_seconds
from ..parsing.records import folded, records, top
from ..parsing.segments import Segment, known_share, to_take, until_next
from ..parsing.table import timed_rows, typical_row

_ALPHABETS = (phones.cherry, phones.preston_blair, phones.visemes)


def _segment(document: Document, cue: dict[str, object], place: Place) -> Segment:
    start, end = (document.seconds(cue.get(field), place, field) for field in ("start", "end"))
    return Segment(start, end, document.mouth_shape(cue.get("value"), place), place)


def read_json(document: Document) -> Take | None:
    if "mouthcues" not in top(document):
        return None
    cues = [cue for _, value in document.json for cue in records(document, folded(value), "mouthCues")]
    segments = [_segment(document, cue, Message("cue {number}", number=index)) for index, cue in enumerate(cues, 1)]
    return to_take(document, segments, _ALPHABETS)


def read_xml(document: Document) -> Take | None:
    if not re.search(r"(?i)<(\w+:)?(rhubarbResult|mouthCue)", document.head):
        return None
    parser = expat.ParserCreate()
    text = document.text.lstrip()
    blank_rows = document.text.count("\n", 0, len(document.text) - len(text))
    segments: list[Segment] = []
    cue: dict[str, object] = {}
    content: list[str] = []

    def opened(_tag: str, attributes: dict[str, str]) -> None:
        cue.clear()
        cue.update((name.lower(), value) for name, value in attributes.items())
        content.clear()

    def closed(tag: str) -> None:
        if tag.lower().rpartition(":")[2] == "mouthcue":
            segments.append(
                _segment(document, {"value": "".join(content)} | cue, parser.CurrentLineNumber + blank_rows)
            )

    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    parser.CharacterDataHandler = content.append
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        cause = Message("broken XML ({cause})", cause=expat.ErrorString(error.code))
        raise document.error(error.lineno + blank_rows, cause) from error
    return to_take(document, segments, _ALPHABETS)


def switches(document: Document, field: str, per_second: float) -> list[tuple[float, str, Place]]:
    """The rows of a list that gives each shape only its start."""
    marks: list[tuple[float, str, Place]] = []
    for row, cells in timed_rows(document, 1, lambda label: known_share([label], _ALPHABETS) > 0):
        seconds = document.seconds(cells[0], row, field, per_second)
        if len(cells) < 2:
            raise document.cut_short(row)
        marks.append((seconds, cells[1], row))
    return marks


def read_tsv(document: Document) -> Take | None:
    typical = typical_row(document)
    if len(typical) != 2 or to_seconds(typical[1]) is not None:
        return None
    segments = until_next(switches(document, "time", 1))
    if segments and segments[-1].label == "A":  # the end mark of a file without the shape X
        segments.pop()
    return to_take(document, segments, _ALPHABETS)
