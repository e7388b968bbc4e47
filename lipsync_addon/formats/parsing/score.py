"""From the notes of a song to cues."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...core.messages import Message
from ...core.timeline import SAME_TIME, Take, Word
from . import lyrics, phones
from .document import Document, Place, excerpt, excerpts
from .segments import CONSONANT_LENGTH, Segment, to_take
from .words import with_words


class Note(NamedTuple):
    start: float  # in beats
    end: float
    lyric: str
    place: Place


class Tempo(NamedTuple):
    start: float  # in beats
    beats_per_minute: float
    place: Place


class _Clock:
    def __init__(self, document: Document, tempos: Iterable[Tempo]) -> None:
        self.document = document
        self.beats, self.moments, self.beat_lengths = [0.0], [0.0], [0.0]
        for tempo in sorted(tempos, key=lambda tempo: tempo.start):
            length = 60 / document.above_zero(tempo.beats_per_minute, tempo.place, "Tempo")
            self.beat_lengths[0] = self.beat_lengths[0] or length
            self.moments.append(self.seconds(tempo.start, tempo.place))
            self.beats.append(tempo.start)
            self.beat_lengths.append(length)

    def seconds(self, beat: float, place: Place) -> float:
        last = max(bisect(self.beats, beat) - 1, 0)
        return self.document.within_limit(
            self.moments[last] + (beat - self.beats[last]) * self.beat_lengths[last], place
        )


def sung(document: Document, notes: Iterable[Note], tempos: Sequence[Tempo]) -> Take:
    """Each vowel falls on its beat, and its consonant comes just before, as singers and synthesisers time them."""
    clock = _Clock(document, tempos)
    segments = [Segment(0, 0, lyrics.REST.held, 1)]
    unread: list[Note] = []
    words: list[Word] = []
    sounding = 0
    for note in sorted((note for note in notes if note.end > note.start), key=lambda note: note.start):
        start, end = clock.seconds(note.start, note.place), clock.seconds(note.end, note.place)
        if start > segments[-1].end + SAME_TIME:
            segments.append(Segment(segments[-1].end, start, lyrics.REST.held, note.place))
        moras = lyrics.moras(note.lyric)
        sounding += moras != [lyrics.REST]
        if not moras:
            unread.append(note)
            moras = [lyrics.REST]
        if moras == [lyrics.HOLD] and words:
            words[-1] = words[-1]._replace(end=end)
        elif moras != [lyrics.REST]:
            words.append(Word(max(start - CONSONANT_LENGTH * bool(moras[0].onset), 0), end, note.lyric.split()[-1]))
        step = (end - start) / len(moras)
        for index, mora in enumerate(moras):
            _append(segments, mora, start + index * step, start + (index + 1) * step, note.place)
    if 2 * len(unread) > sounding:
        cause = Message(
            "the lyric '{text}' is not kana or romaji, nor are most; bake the sung sound instead",
            text=excerpt(unread[0].lyric),
        )
        raise document.error(unread[0].place, cause)
    take = to_take(document, (each for each in segments if each.end > each.start), (phones.japanese, phones.arpabet))
    take = with_words(take, words)
    if not unread:
        return take
    names = excerpts(list(dict.fromkeys(note.lyric for note in unread)))
    resting = Message("{file}: the mouth rests on unknown labels: {names}", file=document.name, names=names)
    return replace(take, notes=(*take.notes, resting))


def _append(segments: list[Segment], mora: lyrics.Mora, start: float, end: float, place: Place) -> None:
    last = segments[-1]
    if mora.onset:
        room = start - last.start if phones.is_pause(last.label) else (start - last.start) / 2
        if room > SAME_TIME:
            lead = start - min(CONSONANT_LENGTH, room)
        else:  # nothing comes before the first beat
            lead, start = start, start + min(CONSONANT_LENGTH, (end - start) / 2)
        segments[-1] = last._replace(end=lead)
        segments.append(Segment(lead, start, mora.onset, place))
    segments.append(Segment(start, end, last.label if mora == lyrics.HOLD else mora.held, place))
