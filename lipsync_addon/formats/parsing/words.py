"""The words that some timing files have beside their phones. They never change the cues."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace

from ...core.timeline import SAME_TIME, Take, Word

_PAUSES = ("", "sil", "sp")


def with_words(take: Take, words: Iterable[Word]) -> Take:
    """Each ends where the next begins, or with the last cue before that. One in which nothing is said is left out."""
    ordered = sorted({word._replace(text=word.text.strip()) for word in words if word.start < word.end})
    cues, kept = take.cues or (), []
    for (start, end, text), following in zip(ordered, [*(word.start for word in ordered[1:]), math.inf], strict=False):
        end = min(end, following)
        first = bisect_right(cues, start + SAME_TIME, key=lambda cue: cue.end)
        last = bisect_left(cues, end - SAME_TIME, key=lambda cue: cue.start)
        if first < last and end > start and not (text.startswith(("<", "[")) or text in _PAUSES):
            kept.append(Word(start, min(end, cues[last - 1].end), text))
    return replace(take, words=tuple(kept))
