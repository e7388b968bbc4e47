"""UTAU's scores (.ust): a section of `key=value` lines for the settings, and one for each note or rest."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...core.messages import Message
from ...core.timeline import Take
from ..parsing.document import Document, lines, plain
from ..parsing.records import Record, amount
from ..parsing.score import Note, Tempo, sung

_SIGNATURE = re.compile(r"(?i)\[#(SETTING|VERSION|0000)\]")
_HEADING = re.compile(r"\[#(\w+)\]")
_TICKS_PER_BEAT = 480
# UTAU can save a tempo of many thousands among the settings, with the true one on the first note.
_FASTEST_TEMPO = 1000


class _Section(NamedTuple):
    name: str
    row: int
    values: Record


def _sections(document: Document) -> Iterator[_Section]:
    section = _Section("", 1, {})
    for row, line in enumerate(lines(document.text), 1):
        key, equals, value = line.partition("=")
        if heading := _HEADING.match(plain(key)):
            yield section
            section = _Section(heading[1].upper(), row, {})
        elif equals:
            section.values[plain(key).lower()] = value.strip()
    yield section


def read(document: Document) -> Take | None:
    if not _SIGNATURE.search(document.head):
        return None
    notes: list[Note] = []
    tempos: list[Tempo] = []
    start = end = 0.0
    for name, row, values in _sections(document):
        if name == "TRACKEND":
            break
        if name.isdigit() or name == "INSERT":
            if "lyric" not in values:
                raise document.error(row, Message("the note has no lyric; the file may be cut short"))
            # From version 2.0 a note may be placed after the start of the last, with no rest between them.
            placed = bool(values.get("delta") and values.get("duration"))
            start = start + amount(document, values, "Delta", row) / _TICKS_PER_BEAT if placed else end
            end = start + amount(document, values, "Duration" if placed else "Length", row) / _TICKS_PER_BEAT
            notes.append(Note(start, end, values["lyric"], row))
        elif name != "SETTING":
            continue
        if values.get("tempo") and (tempo := amount(document, values, "Tempo", row)) <= _FASTEST_TEMPO:
            tempos.append(Tempo(start, tempo, row))
    if not tempos:
        raise document.error(1, Message("no 'Tempo' up to {limit} is given", limit=_FASTEST_TEMPO))
    take = sung(document, notes, tempos)
    if name == "TRACKEND":
        return take
    return replace(
        take, notes=(*take.notes, Message("{file} has no [#TRACKEND], and may be cut short", file=document.name))
    )
