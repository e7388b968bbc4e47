"""The words that some timing files have beside their phones. They never change the cues."""

import math
from collections.abc import Iterable
from dataclasses import replace

from ...core.edits.cues import overlapping
from ...core.timeline import Take, Word

_PAUSES = ("", "sil", "sp")


def with_words(take: Take, words: Iterable[Word]) -> Take:
    """Each ends where the next begins, or with the last cue before that. One in which nothing is said is left out."""
    ordered = sorted({word._replace(text=word.text.strip()) for word in words if word.start < word.end})
    cues, kept = take.cues or (), []
    for (start, end, text), following in zip(ordered, [*(word.start for word in ordered[1:]), math.inf], strict=False):
        end = min(end, following)
        said = overlapping(cues, start, end)
        if said and end > start and not (text.startswith(("<", "[")) or text in _PAUSES):
            kept.append(Word(start, min(end, cues[said[-1]].end), text))
    return replace(take, words=tuple(kept))
