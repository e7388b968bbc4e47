"""A language's common pronunciations as a tree of phones, with how likely each is after each other."""

from functools import cache
from pathlib import Path

import numpy as np

from ..core.arrays import Floats32, Indices
from .phones import PHONES

STRAY = len(PHONES)  # the one phone of the last word, which stands for all words that are not listed
STEP = 0.25  # the file's unit for logarithms of probability
ROOT = 0


class Vocabulary:
    """A node is the start of a word, and the root the pause between two."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as file:
            self.phones = file["phones"]
            nodes, ends = np.arange(len(self.phones)), np.cumsum(file["end_steps"], dtype=np.intp)
            # [node, phone]; ROOT where no word goes on that way.
            self.children = np.zeros((len(nodes), STRAY + 1), np.int32)
            self.children[nodes - file["parent_steps"], self.phones] = nodes
            self.words = np.full(len(nodes), -1)  # that end at each node
            self.words[ends] = np.arange(len(ends))
            self.unknown = len(ends) - 1
            self.spellings: list[str] = file["spellings"].tobytes().decode().split()  # the commonest of each word
            self._pairs = np.cumsum(file["pair_steps"], dtype=np.int32)
            self.usual = file["usual"]  # each phone's share of the language
            # A node's promise is the chance of the likeliest word that starts so.
            self.promises, self._alone, self._pair_gains, self._other_gains = (
                np.exp(file[name] * np.float32(STEP)) for name in ("promises", "alone", "pair_gains", "other_gains")
            )

    def chance(self, before: Indices, words: Indices) -> Floats32:
        pairs = (before * len(self._alone) + words).astype(np.int32)
        places = np.searchsorted(self._pairs[:-1], pairs)
        gains = np.where(self._pairs[places] == pairs, self._pair_gains[places], self._other_gains[before])
        return np.asarray(self._alone[words] * gains)


def file_of(language: str) -> Path:
    return Path(__file__).with_name(f"{language}.npz")


@cache
def load(language: str) -> Vocabulary:
    return Vocabulary(file_of(language))
