"""The voices of one recording: whose each cue is, and giving a stretch to another."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from .edits.words import Span, spliced
from .face import GESTURES
from .messages import LipSyncError, check_range
from .timeline import Take, Turn

MOST_VOICES = 8
_SPOKEN_TIERS = ("words", "phones", "turns", "moods", "questions", "vocalisations", *GESTURES)


def check_count(voices: int) -> None:
    check_range("voices", voices, 1, MOST_VOICES)


def voices_of(take: Take) -> tuple[str, ...]:
    """In the order in which they first speak."""
    return tuple(dict.fromkeys(turn.voice for turn in take.turns))


def find_voice(voices: Sequence[str], wanted: str, file: str) -> str:
    """By its name in any case, or by its number, where 1 is whoever speaks first."""
    known = {str(number): voice for number, voice in enumerate(voices, 1)} | {each.casefold(): each for each in voices}
    if found := known.get(wanted.strip().casefold()):
        return found
    if not voices:
        raise LipSyncError("{file} has no voice '{voice}': split it by speaker first", file=file, voice=wanted)
    raise LipSyncError(
        "{file} has no voice '{voice}': it has {names}", file=file, voice=wanted, names=", ".join(voices)
    )


def spoken_by(take: Take, voices: Collection[str]) -> Take:
    """Only what these voices say. Whatever lies between two turns belongs to the nearer."""
    edges = np.array([turn[:2] for turn in take.turns])
    borders, is_own = (edges[:-1, 1] + edges[1:, 0]) / 2, np.array([turn.voice in voices for turn in take.turns])

    def own(tier: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(compress(tier, is_own[np.searchsorted(borders, [(item.start + item.end) / 2 for item in tier])]))

    tiers: dict[str, Any] = {name: getattr(take, name) and own(getattr(take, name)) for name in _SPOKEN_TIERS}
    return replace(take, cues=own(take.cues or ()), curves=None, **tiers)


def given(take: Take, span: Span, voice: str) -> Take:
    """With the span as a turn of this voice."""
    return replace(take, turns=spliced(take.turns, span, [Turn(*span, voice)]))
