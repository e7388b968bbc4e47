"""Where speech sounds English or Japanese, lets the likeliest words settle the network's doubts."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..core.arrays import Floats32, Mask, runs
from . import vocabulary
from .decoding import pieces
from .languages import LANGUAGES, Language, likely_language
from .matrices import product
from .phones import PAUSE, PHONES
from .word_search import search
from .words import Said

LONGEST_GAP, MARGIN = 60, 8  # frames of pause within a phrase, and around it
FLOOR = 1e-4  # no phone is ruled out
TRUST = 0.7  # the words' share of the probability
_BATCH_FRAMES, _BATCH_PHRASES = 60000, 500


def recognise(probabilities: Floats32, settled: Mask, progress: Callable[[float], None]) -> list[Said]:
    """Changes `probabilities` in place, except in the frames that a transcript has `settled`. Returns the words."""
    found = [(likely_language(probabilities[span]), span) for span in _phrases(probabilities, settled)]
    guesses: list[Said] = []
    done = 0
    for name, language in LANGUAGES.items():
        for spans in _batches([span for likely, span in found if likely == name]):
            heard = [product(_in_pairs(probabilities[span]), language.hearing) + FLOOR for span in spans]
            known = vocabulary.load(name)
            for span, pairs, (chances, words) in zip(spans, heard, search(heard, known, language), strict=True):
                if _agreement(_in_pairs(probabilities[span]), chances) >= language.least_agreement:
                    _favour(probabilities[span], language, pairs, chances, ~settled[span])
                    guesses += [
                        Said(span.start + 2 * first, span.start + 2 * end, known.spellings[word])
                        for first, end, word in words
                        if word != known.unknown
                    ]
            done += len(spans)
            progress(done / len(found))
    return guesses


def _phrases(probabilities: Floats32, settled: Mask) -> Iterator[slice]:
    speaking = probabilities[:, PAUSE] < 0.5
    for start, end in runs(speaking, bridging=LONGEST_GAP):
        start = max(start - MARGIN, 0)
        for first, last in pieces(probabilities[start : end + MARGIN]):
            span = slice(start + first, start + last - (last - first) % 2)
            if np.any(speaking[span] & ~settled[span]):
                yield span


def _batches(spans: Sequence[slice]) -> Iterator[list[slice]]:
    batch: list[slice] = []
    for span in spans:
        batch.append(span)
        if len(batch) == _BATCH_PHRASES or span.stop - batch[0].start > _BATCH_FRAMES:
            yield batch
            batch = []
    if batch:
        yield batch


def _in_pairs(probabilities: Floats32) -> Floats32:
    """The search takes the frames in pairs."""
    return np.asarray(probabilities.reshape(-1, 2, len(PHONES)).mean(axis=1))


def _agreement(pairs: Floats32, chances: Floats32) -> float:
    """1 if the words keep to the network's best guess all through the speech."""
    fits = (chances[:, :-1] * pairs).sum(axis=1) / pairs.max(axis=1)
    return float(np.average(fits, weights=1 - pairs[:, PAUSE] + FLOOR))


def _favour(probabilities: Floats32, language: Language, pairs: Floats32, chances: Floats32, free: Mask) -> None:
    """Both frames of a pair are scaled alike, so that the network still places the changes."""
    ratios = (chances[:, :-1] / pairs + chances[:, -1:]).repeat(2, axis=0)
    favoured = (product(probabilities, language.hearing) + FLOOR) * ratios
    favoured /= favoured.sum(axis=1, keepdims=True)
    probabilities += TRUST * (favoured - probabilities) * free[:, None]
