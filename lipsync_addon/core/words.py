"""The words of a take: those that are known, and those that were guessed from the sound."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .arrays import Arrays
from .layers import TierLayer, Word

_PHRASE_PAUSE = 0.3  # seconds
_LINE_LENGTH = 70


class Guess(Word):
    """A word that no transcript or timing file gave. It unpacks like any other."""

    __slots__ = ()


def as_transcript(words: Sequence[Word]) -> str:
    """A line for each phrase."""
    lines: list[str] = []
    for before, word in zip((None, *words), words, strict=False):
        if before and word.start - before.end < _PHRASE_PAUSE and len(lines[-1]) < _LINE_LENGTH:
            lines[-1] += f" {word.text}"
        else:
            lines.append(word.text)
    return "\n".join(lines) + "\n"


class WordsLayer(TierLayer):
    def packed(self, tier: Sequence[Any]) -> Arrays:
        return {**super().packed(tier), "guessed": np.array([isinstance(word, Guess) for word in tier], np.int8)}

    def unpacked(self, arrays: Arrays) -> tuple[Any, ...]:
        words = zip(super().unpacked(arrays), arrays.get("guessed", ()), strict=True)
        return tuple(Guess(*word) if guessed else word for word, guessed in words)
