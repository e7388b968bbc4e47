"""From labelled stretches of time to cues."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ...core.messages import LipSyncError, Message
from ...core.timeline import SAME_TIME, Cue, Phone, Take, Word, tidy
from ...core.visemes import SHAPES, SILENCE, VOWELS
from . import phones
from .document import Document, Place, excerpt, excerpts, plain
from .phones import Alphabet, Shapes
from .words import with_words

LAST_HOLD = 0.1  # for a last label whose end the file does not give
CONSONANT_LENGTH = 0.06
_BEFORE_GLIDE = 0.65  # the share of a diphthong that its first vowel takes


class Segment(NamedTuple):
    start: float
    end: float
    label: str
    place: Place
    word: Word | None = None  # that it is part of


def until_next(marks: Iterable[tuple[float, str, Place]], end: float | None = None) -> list[Segment]:
    """Labels that each last until the next one. Of two at one time the later counts."""
    ordered = sorted(marks, key=lambda mark: mark[0])
    if not ordered:
        return []
    ends = [time for time, _, _ in ordered[1:]] + [ordered[-1][0] + LAST_HOLD if end is None else end]
    return [Segment(time, stop, label, place) for (time, label, place), stop in zip(ordered, ends, strict=True)]


def known_share(labels: Iterable[str], alphabets: Sequence[Alphabet]) -> float:
    """How many of the sounds, from 0 to 1, one of the alphabets has."""
    counts = Counter(label for label in labels if not phones.is_pause(label))
    ranked = phones.ranked(alphabets, counts)
    known = sum(count for label, count in counts.items() if any(alphabet(label) for alphabet in ranked))
    return known / max(counts.total(), 1)


def to_take(document: Document, segments: Iterable[Segment], alphabets: Sequence[Alphabet]) -> Take:
    """The cues of the segments. The alphabet that knows most of the file's labels is asked first."""
    segments = list(segments)
    ordered = _joined(document, segments)
    sounds = {segment.label: segment.place for segment in reversed(ordered) if not phones.is_pause(segment.label)}
    ranked = phones.ranked(alphabets, sounds)
    known = {label: first for label in sounds if (first := next(filter(None, (each(label) for each in ranked)), None))}
    shapes = {label: meaning.shapes for label, meaning in known.items()}
    unknown = [label for label in reversed(sounds) if label not in shapes]
    # One stray label in a short file is reported; a file of words is refused.
    if (unknown and not shapes) or (len(unknown) > 2 and known_share((s.label for s in ordered), alphabets) < 0.5):
        cause = Message("'{label}' is not a phone or a mouth shape, nor are most labels", label=excerpt(unknown[0]))
        raise document.error(sounds[unknown[0]], cause)

    guessed = {label: found for label in unknown if phones.ipa in alphabets and (found := phones.nearest(label))}
    resting = [label for label in unknown if label not in guessed]
    notes = []
    if guessed:
        pairs = excerpts([f"{label} → {found[0]}" for label, found in guessed.items()])
        notes.append(Message("{file}: unknown labels took the nearest shape: {names}", file=document.name, names=pairs))
    if resting:
        notes.append(
            Message("{file}: the mouth rests on unknown labels: {names}", file=document.name, names=excerpts(resting))
        )
    shapes |= guessed
    timed = list(_one_by_one(ordered, shapes))
    cues = tidy(_assimilated(list(_shaped(timed, shapes))))
    if not cues:
        raise LipSyncError("{file} has no phones or mouth shapes, only silence", file=document.name)
    symbols = {label: meaning.phone for label, meaning in known.items()}
    take = Take(cues=cues, notes=tuple(notes), phones=_phones(timed, symbols))
    return with_words(take, (segment.word for segment in segments if segment.word))


def _joined(document: Document, segments: Iterable[Segment]) -> list[Segment]:
    """In order, with a label that repeats (once for each state of a phone, say) as one segment."""
    joined: list[Segment] = []
    for segment in sorted(segments, key=lambda segment: segment.start):
        if segment.end < segment.start - SAME_TIME:
            cause = Message(
                "it ends at {end} s, before it starts at {start} s", end=f"{segment.end:g}", start=f"{segment.start:g}"
            )
            raise document.error(segment.place, cause)
        # IPA's modifier letters would not survive `plain`: it turns tʲ into tj.
        label = "".join(plain(letter) if letter >= "\u2000" else letter for letter in segment.label).strip()
        joined.append(segment._replace(label=label))
    result: list[Segment] = []
    for _, same_time in groupby(joined, key=lambda segment: segment[:2]):
        first, *others = same_time
        alone = not others and (len(result) < 2 or result[-2][:2] != result[-1][:2])
        if result and alone and result[-1].label == first.label and abs(result[-1].end - first.start) < SAME_TIME:
            result[-1] = result[-1]._replace(end=first.end)
        else:
            result += [first, *others]
    return result


def _one_by_one(segments: Sequence[Segment], shapes: dict[str, Shapes]) -> Iterator[Segment]:
    """Labels that share one interval, as a sung syllable's do, follow each other: the vowel takes what is left."""
    for (start, end), group in groupby(segments, key=lambda segment: (segment.start, segment.end)):
        sounds = list({segment.label: segment for segment in group}.values())
        long = [shapes.get(sound.label, (SILENCE,))[0] in VOWELS for sound in sounds]
        if not any(long):
            long = [True] * len(sounds)
        short = min(CONSONANT_LENGTH, (end - start) / len(sounds))
        rest = (end - start - short * long.count(False)) / long.count(True)
        for index, sound in enumerate(sounds):
            stop = end if index == len(sounds) - 1 else start + (rest if long[index] else short)
            yield sound._replace(start=start, end=stop)
            start = stop


def _shaped(segments: Sequence[Segment], shapes: dict[str, Shapes]) -> Iterator[Cue]:
    for start, end, label, *_ in segments:
        sound = shapes.get(label, (SILENCE,))
        turn = start + (end - start) * _BEFORE_GLIDE if len(sound) > 1 else end
        yield Cue(start, turn, sound[0])
        if len(sound) > 1:
            yield Cue(turn, end, sound[1])


def _phones(segments: Sequence[Segment], symbols: dict[str, str]) -> tuple[Phone, ...]:
    """Of two that overlap, the later wins, as among cues."""
    ordered = sorted((each for each in segments if each.end > each.start), key=lambda each: each.start)
    limits = [each.start for each in ordered[1:]] + [math.inf]
    return tuple(
        Phone(each.start, min(each.end, limit), symbols[each.label])
        for each, limit in zip(ordered, limits, strict=False)
        if symbols.get(each.label) and limit > each.start
    )


def _assimilated(cues: list[Cue]) -> list[Cue]:
    """Gives the sounds that have no shape of their own that of a neighbour."""
    for index in reversed(range(len(cues))):
        cue = cues[index]
        touches = index + 1 < len(cues) and cues[index + 1].start < cue.end + SAME_TIME
        following = cues[index + 1].viseme if touches else SILENCE
        if cue.viseme == phones.NASAL:
            cues[index] = cue._replace(viseme=following if following in ("PP", "kk") else "nn")
        elif cue.viseme == phones.AS_NEXT:
            previous = cues[index - 1].viseme if index else SILENCE
            cues[index] = cue._replace(viseme=next((v for v in (following, previous) if v in SHAPES), "kk"))
    return cues
