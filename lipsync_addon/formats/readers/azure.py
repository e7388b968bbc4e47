"""Azure's viseme events. Its SDK writes no file, so these are the forms that people's scripts save them in."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...core import arkit
from ...core.messages import Message
from ...core.timeline import Take, Word
from ..parsing import phones
from ..parsing.document import Document, Place, doubt_about, lines, to_number
from ..parsing.records import Record, entries, field, folded, units_by_step
from ..parsing.segments import to_take, until_next
from ..parsing.table import Table, columns_named, units_per_second
from ..parsing.weights import Frame, read_frames
from ..parsing.words import with_words

# JavaScript's events keep their values under `priv…`.
_OFFSETS = ("audiooffset", "privaudiooffset", "offset", "audiooffsetms", "offsetms", "audiooffsetticks")
_TIMES = (*_OFFSETS, "time", "timems", "timestamp", "start", "t")
_IDS = ("visemeid", "privvisemeid", "viseme")
_LOGGED = {
    name: re.compile(rf"(?i){name.replace(' ', '[ _]?')}\s?[:=] ?([^\s,]*(?:,\d+)?)")
    for name in ("audio offset", "viseme id")
}
_FPS = 60
_ROW = (*arkit.BLEND_SHAPES, "headRoll", "leftEyeRoll", "rightEyeRoll")
_OCULUS_IDS = 15
_A_SENTENCE = 20  # events

Event = tuple[object, object, Place]  # time and viseme, as the file has them


def _label(viseme: object) -> str:
    number = to_number(str(viseme))
    return str(viseme) if number is None else f"{number:g}"


def _take(document: Document, events: Sequence[Event], time_name: str, words: Sequence[Record] = ()) -> Take:
    times = [document.number(time, place, time_name) for time, _, place in events]
    per_second = 1000 if time_name.endswith("ms") or units_per_second(time_name) > 1 else units_by_step(times)
    marks = []
    for time, previous, (typed, viseme, place) in zip(times, [0, *times], events, strict=False):
        doubt = doubt_about(typed) if isinstance(typed, str) else None
        if doubt and (time < previous or per_second > 1000):
            raise document.error(place, doubt)
        label = document.mouth_shape(viseme if viseme is None else _label(viseme), place)
        marks.append((document.within_limit(time / per_second, place), label, place))
    alphabets = (phones.azure, phones.visemes, phones.preston_blair, phones.rhubarb)
    starts = ((to_number(str(word.get(time_name))), str(field(word, "text", "word"))) for word in words)
    timed = (Word(start / per_second, math.inf, text) for start, text in starts if start is not None)
    take = with_words(to_take(document, until_next(marks), alphabets), (w for w in timed if re.search(r"\w", w.text)))
    if len(marks) >= _A_SENTENCE and {label for _, label, _ in marks} <= set(map(str, range(_OCULUS_IDS))):
        note = Message("{file}: the numbers were read as Azure's visemes, but may be Oculus's", file=document.name)
        return replace(take, notes=(*take.notes, note))
    return take


def _id_key(record: Record) -> str | None:
    """A bare `id` counts only beside an offset and no text: transcripts number their words too."""
    bare = ("id",) if record.keys() & set(_OFFSETS) and not record.keys() & {"text", "word"} else ()
    return next((key for key in (*_IDS, *bare) if key in record and not isinstance(record[key], dict | list)), None)


def read_events(document: Document) -> Take | None:
    found = [(place, folded(value)) for place, value in entries(document, lambda value: bool(_id_key(folded(value))))]
    # Events of words, sentences and bookmarks may be saved in the same list.
    others = (event for _, event in found if not _id_key(event) and field(event, "text", "word"))
    words = [e for e in others if not re.search("(?i)sentence|bookmark", str(field(e, "boundaryType", "type")))]
    found = [(place, event) for place, event in found if _id_key(event) or not event.keys() & {"text", "word", "type"}]
    if not found:
        return None
    key = next((key for key in _TIMES if any(key in event for _, event in found)), "audioOffset")
    if key not in _OFFSETS and any(event.keys() & {"end", "duration"} for _, event in found):
        return None  # not Azure's: here a shape may end before the next begins
    events = [(event.get(key), field(event, *_IDS, "id"), place) for place, event in found]
    return _take(document, events, key, words)


def _columns(headings: Sequence[str]) -> list[int]:
    ids = _IDS if set(headings) & set(_OFFSETS) else _IDS[:2]  # `time,viseme` is a plain list of labels
    return columns_named(headings, _TIMES, ids)


def read_table(document: Document) -> Take | None:
    table = Table.find(document, lambda headings: len(_columns(headings)) == 2)
    if table is None:
        return None
    time, viseme = _columns(table.headings)
    events: list[Event] = []
    for row, cells in table.rows():
        table.check_width(row, cells, time, viseme)
        events.append((cells[time], cells[viseme], row))
    return _take(document, events, table.header[time])


def read_log(document: Document) -> Take | None:
    """What the SDK's samples print: `Audio offset: 200ms, viseme id: 21.`"""
    if not all(pattern.search(document.head) for pattern in _LOGGED.values()):
        return None
    events: list[Event] = []
    unit = ""
    for row, line in enumerate(lines(document.text), 1):
        time, viseme = (
            match[1].rstrip(".") if (match := pattern.search(line)) else None for pattern in _LOGGED.values()
        )
        if viseme is not None:
            unit = " ms" if time and time.endswith("ms") else unit
            events.append((time and time.removesuffix("ms"), viseme, row))
    return _take(document, events, f"audio offset{unit}")


def _is_row(value: object) -> bool:
    return isinstance(value, list) and len(value) == len(_ROW) and isinstance(value[0], float)


def _animation(value: object) -> Any:
    """An event's group of frames, which the SDK hands over as a string of JSON. The other kind is an SVG."""
    animation = field(folded(value), "animation", "privAnimation")
    if isinstance(animation, str):
        return animation if animation.lstrip().startswith("{") else None
    group = folded(animation or value)
    rows = field(group, "BlendShapes")
    return group if isinstance(rows, list) and rows and isinstance(rows[0], list) and "frameindex" in group else None


def _frames(document: Document, groups: Sequence[tuple[Place, Any]]) -> Iterator[Frame]:
    for place, group in groups:
        if isinstance(group, str):
            group = folded(document.inner_json(group, place))
        first, rows = document.number(field(group, "FrameIndex"), place, "FrameIndex"), field(group, "BlendShapes")
        for index, row in enumerate(rows if isinstance(rows, list) else [rows]):
            yield Frame((first + index) / _FPS, _ROW, row, place)


def read_blend_shapes(document: Document) -> Take | None:
    if found := entries(document, lambda value: _animation(value) is not None):
        groups = [(place, group) for place, value in found if (group := _animation(value)) is not None]
        return read_frames(document, _frames(document, groups))
    if rows := entries(document, _is_row):
        return read_frames(document, (Frame(index / _FPS, _ROW, row, place) for index, (place, row) in enumerate(rows)))
    return None
