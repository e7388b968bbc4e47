"""How unlikely a word is in each language, those that are not read among them: by its frequency, or by its letters."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats32
from ...core.word_lists import WordList
from .spelling import LISTS, LONGEST_WORD

WORDS = WordList(LISTS / "frequencies.txt.gz")  # fields: `column cost`
LETTERS_FILE = LISTS / "letters.npz"
STEPS = 8  # costs are stored in eighths of a nat
ORDER = 3  # letters in a gram


class _Letters(NamedTuple):
    scripts: list[str]  # of each column
    languages: list[str]
    unlisted: Floats32  # [column]: the cost of a word's not being in WORDS
    rows: dict[str, int]  # of each gram; that of "" is for letters never seen
    costs: NDArray[np.uint8]  # [gram, column]: of its last letter, after the others


@cache
def _letters() -> _Letters:
    with np.load(LETTERS_FILE) as file:
        rows = {gram: row for row, gram in enumerate(file["grams"].tolist())}
        return _Letters(file["scripts"].tolist(), file["languages"].tolist(), file["unlisted"], rows, file["costs"])


@cache
def columns(script: str) -> dict[int, str]:
    """The languages written in a script, by their place in `costs`. One that is written in two ways comes twice."""
    letters = _letters()
    return {place: code for place, code in enumerate(letters.languages) if letters.scripts[place] == script}


def grams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[max(end - ORDER, 0) : end] for end in range(2, len(padded) + 1)]


@lru_cache(maxsize=4096)
def costs(word: str) -> Floats32:
    """[column], in nats."""
    letters = _letters()
    rows = []
    for gram in grams(word[:LONGEST_WORD]):
        while gram not in letters.rows:
            gram = gram[1:]
        rows.append(letters.rows[gram])
    found: Floats32 = letters.costs[rows].sum(axis=0, dtype=np.float32) / STEPS + letters.unlisted
    for field in WORDS.fields(word):
        column, cost = map(int, field.split())
        found[column] = -np.logaddexp(-found[column], -cost / STEPS)
    return found
