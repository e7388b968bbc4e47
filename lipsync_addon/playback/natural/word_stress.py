"""English says its small words and its unstressed syllables with less of the mouth. Other languages keep their size."""

from pathlib import Path

import numpy as np

from ...core.arrays import Floats
from ...core.edits.cues import cut_to
from ...core.timeline import Take, Word
from ...core.visemes import VOWELS
from ...core.word_lists import WordList

# Lines of a common word and a digit for each of its vowels, from the CMU Pronouncing Dictionary: 0 is unstressed.
STRESS_FILE = Path(__file__).with_name("stress.txt.gz")
_STRESS = WordList(STRESS_FILE)
_WEAK_WORDS = (
    "a an the and but or as than that of to for from at in on with is am are was were be been has have had do does "
    "can could will would shall should it its he him his her she we us you your them their there some"
)
WEAK_WORDS = frozenset(_WEAK_WORDS.split())
WEAK_WORD, SIZES = 0.8, {"0": 0.85, "1": 1.12, "2": 1.0}
LEAST_ENGLISH = 0.75  # the share of a take's words that must be listed
# Seconds. A vowel that lasts longer is stressed or sung after all.
SHORT, LONG = 0.13, 0.22


def stress_sizes(take: Take, times: Floats) -> Floats:
    """Level through each vowel, and changing through the consonants between."""
    spellings = [word.text.lower().replace("’", "'").strip(".,;:!?…\"'") for word in take.words]
    patterns = ["".join(_STRESS.fields(each)) if each.isascii() else "" for each in spellings]
    if not patterns or np.mean(list(map(bool, patterns))) < LEAST_ENGLISH:
        return np.ones(len(times))
    edges, sizes = list[float](), list[float]()
    for word, spelling, pattern in zip(take.words, spellings, patterns, strict=True):
        vowels = _vowels(take, word)
        own = [WEAK_WORD] * len(vowels) if spelling in WEAK_WORDS else [SIZES[digit] for digit in pattern]
        for (start, end), size in zip(vowels, own if len(own) == len(vowels) else [1.0] * len(vowels), strict=True):
            edges += start + (end - start) / 4, end - (end - start) / 4
            sizes += [np.interp(end - start, (SHORT, LONG), (size, max(size, 1)))] * 2
    for sound in take.vocalisations:
        edges += sound[:2]
        sizes += 1, 1
    order = np.argsort(edges)
    return np.interp(times, np.take(edges, order), np.take(sizes, order)) if edges else np.ones(len(times))


def _vowels(take: Take, word: Word) -> list[tuple[float, float]]:
    """Vowel shapes that follow each other are one syllable's."""
    found: list[tuple[float, float]] = []
    for cue in (cue for cue in cut_to(take.cues or (), word.start, word.end) if cue.viseme in VOWELS):
        found.append((found.pop()[0] if found and cue.start - found[-1][1] < 0.005 else cue.start, cue.end))
    return found
