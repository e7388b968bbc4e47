"""VOICEVOX's projects (.vvproj): lines of talk, one after another, and the tracks of a song."""

from dataclasses import replace
from typing import NamedTuple

from ...core.messages import LipSyncError, Message
from ...core.timeline import Take
from ..parsing import phones
from ..parsing.document import Document, by_name, excerpt, excerpts
from ..parsing.records import Record, amount, field, folded, records, top
from ..parsing.score import Note, Tempo, sung
from ..parsing.segments import Segment, to_take
from .voicevox import query_segments

_TALK = "talk"
# A note without a lyric is sung to its name.
_NOTE_NAMES = ("ド", "ド", "レ", "レ", "ミ", "ファ", "ファ", "ソ", "ソ", "ラ", "ラ", "シ")


class _Line(NamedTuple):
    name: str
    speaker: str
    item: Record
    place: Message


def _is_project(project: Record) -> bool:
    return "audioitems" in project or ("appversion" in project and bool(project.keys() & {"talk", "song"}))


def _lines(document: Document) -> list[_Line]:
    """The project keeps no names of speakers, so each is called by the number of the first style that it uses."""
    talk = folded(field(top(document), "talk")) or top(document)  # before songs, it was all there was
    items = folded(field(talk, "audioItems"))
    keys = field(talk, "audioKeys")
    speakers: dict[str, str] = {}
    found = []
    for number, key in enumerate(keys if isinstance(keys, list) else items, 1):
        item, place = folded(field(items, str(key))), Message("line {number}", number=number)
        if field(item, "query") is None and field(item, "text") != "":
            raise document.error(place, Message("it has no timing; play it in VOICEVOX and save again"))
        voice = item | folded(field(item, "voice"))
        style = f"style {excerpt(field(voice, 'styleId', 'speaker', 'characterIndex')).removesuffix('.0')}"
        if field(item, "query") is not None:
            found.append(
                _Line(
                    f"line {number}", speakers.setdefault(str(field(voice, "speakerId") or style), style), item, place
                )
            )
    return found


def _spoken(lines: list[_Line]) -> list[_Line]:
    return [line for line in lines if field(folded(field(line.item, "query")), "accentPhrases") != []]


def _speakers(lines: list[_Line]) -> list[str]:
    return list(dict.fromkeys(line.speaker for line in _spoken(lines)))


def _tracks(document: Document) -> dict[str, Record]:
    """The song's tracks that have notes."""
    tracks = field(folded(field(top(document), "song")), "tracks")
    every = tracks.values() if isinstance(tracks, dict) else tracks if isinstance(tracks, list) else ()
    return by_name(
        (str(field(track, "name") or "song"), track) for track in map(folded, every) if field(track, "notes")
    )


def _choices(lines: list[_Line], tracks: dict[str, Record]) -> list[str]:
    speakers, spoken = _speakers(lines), _spoken(lines)
    return [
        *([_TALK] if spoken else []),
        *tracks,
        *(speakers if len(speakers) > 1 else []),
        *(line.name for line in spoken if len(lines) > 1),
    ]


def voices(document: Document) -> list[str]:
    return _choices(_lines(document), _tracks(document)) if _is_project(top(document)) else []


def read(document: Document) -> Take | None:
    if not _is_project(top(document)):
        return None
    lines, tracks = _lines(document), _tracks(document)
    if not (choices := _choices(lines, tracks)):
        raise LipSyncError("{file} has no phones or mouth shapes, only silence", file=document.name)
    if not document.voice:
        solo = [name for name, track in tracks.items() if field(track, "solo") is True]
        heard = solo or [name for name, track in tracks.items() if field(track, "mute") is not True]
        choices = [*([_TALK] if _spoken(lines) else []), *heard] or choices
    chosen = document.chosen_voice(choices)
    return _song(document, tracks[chosen]) if chosen in tracks else _talk(document, lines, chosen)


def _talk(document: Document, lines: list[_Line], chosen: str) -> Take:
    """Timed as the sound that VOICEVOX joins of all the lines. One line alone starts at 0, as its own sound does."""
    segments: list[Segment] = []
    start = 0.0
    for line in [line for line in lines if line.name == chosen] or lines:
        # Unlike its engine, the editor by default adds no rising vowel to a question.
        said = query_segments(document, folded(field(line.item, "query")), line.place, start, rises=False)
        start = said[-1].end
        if chosen in (_TALK, line.name, line.speaker):
            segments += said
    take = to_take(document, segments, (phones.japanese,))
    if document.voice or len(speakers := _speakers(lines)) == 1:
        return take
    note = Message(
        "{file} has several voices, and all were read: {names}", file=document.name, names=excerpts(speakers)
    )
    return replace(take, notes=(*take.notes, note))


def _song(document: Document, track: Record) -> Take:
    song = folded(field(top(document), "song"))
    ticks_per_beat = document.above_zero(amount(document, song, "tpqn", 1), 1, "tpqn")
    tempos = []
    for number, tempo in enumerate(records(document, song, "tempos") or [{}], 1):
        place = Message("tempo {number}", number=number)
        beats_per_minute = amount(document, tempo, "bpm", place)
        tempos.append(Tempo(amount(document, tempo, "position", place) / ticks_per_beat, beats_per_minute, place))
    notes = []
    for number, note in enumerate(records(document, track, "notes"), 1):
        place = Message("note {number}", number=number)
        start, length = (amount(document, note, key, place) / ticks_per_beat for key in ("position", "duration"))
        lyric = field(note, "lyric")
        if lyric is None:
            lyric = _NOTE_NAMES[int(amount(document, note, "noteNumber", place)) % len(_NOTE_NAMES)]
        notes.append(Note(start, start + length, str(lyric), place))
    return sung(document, notes, tempos)
