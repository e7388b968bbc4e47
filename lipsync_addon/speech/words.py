"""The words of a take: the transcript's where it was followed, and the vocabulary's guesses elsewhere."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..core.arrays import Indices
from ..core.timeline import Amount, Mood, Turn, Word
from ..core.words import Guess
from .decoding import REST
from .features import FRAME_RATE
from .text import Script
from .text.acting import Acting

STRESSED = 1.5  # the amount of a *word*


class Said(NamedTuple):
    """A word, in frames."""

    first: int
    end: int
    text: str
    written: int = -1  # its place among the written words of the transcript


def make_words(visemes: Indices, known: Sequence[Said], guesses: Sequence[Said]) -> tuple[Word, ...]:
    """Each is cut to the frames in which the mouth moves. A guess must have most of its frames to itself."""
    free, words = visemes != REST, []
    for kind, found, least in (Word, known, 0), (Guess, guesses, 0.7):
        for first, end, text, _ in found:
            frames = first + np.flatnonzero(free[first:end])
            if len(frames) > least * (end - first) and (kind is Word or free[frames[0] : frames[-1]].all()):
                free[frames[0] : frames[-1] + 1] = False
                words.append(kind(int(frames[0]) / FRAME_RATE, int(frames[-1] + 1) / FRAME_RATE, text))
    return tuple(sorted(words))


def make_amounts(known: Sequence[Said], script: Script) -> tuple[Amount, ...]:
    stressed = (word for word in known if word.written in script.stressed)
    return tuple(Amount(word.first / FRAME_RATE, word.end / FRAME_RATE, STRESSED) for word in stressed)


def make_moods(known: Sequence[Said], acting: Acting) -> tuple[Mood, ...] | None:
    tagged = (word for word in known if word.written in acting.moods)
    return (
        tuple(Mood(word.first / FRAME_RATE, word.end / FRAME_RATE, *acting.moods[word.written]) for word in tagged)
        or None
    )


def make_questions(known: Sequence[Said], acting: Acting) -> tuple[Word, ...] | None:
    asking = (word for word in known if word.written in acting.questions)
    return tuple(Word(word.first / FRAME_RATE, word.end / FRAME_RATE, word.text) for word in asking) or None


def make_turns(known: Sequence[Said], script: Script) -> tuple[Turn, ...]:
    """The turns of the transcript's `NAME:`s."""
    named = (word for word in known if script.speakers[word.written])
    turns = ((name, list(words)) for name, words in groupby(named, lambda word: script.speakers[word.written]))
    return tuple(Turn(words[0].first / FRAME_RATE, words[-1].end / FRAME_RATE, name) for name, words in turns)
