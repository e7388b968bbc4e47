"""Where speech sounds English, lets the likeliest words settle the phones that the network was unsure of."""

from collections.abc import Callable, Iterator

import numpy as np

from . import vocabulary
from .decoding import pieces, runs
from .phones import ENGLISH_VOWELS, PAUSE, PHONES, PLAIN_VOWELS, Array, Mask
from .word_search import search

# English vowels must last this many times as long as the plain ones, and this many frames more: one short word
# tells little of its language.
ENGLISH_RATIO, ENGLISH_LEAD = 9, 20
LONGEST_GAP, MARGIN = 60, 8  # frames of pause within a phrase, and around it
FLOOR = 1e-4  # no phone is ruled out
TRUST = 0.7  # the words' share of the probability
_BATCH_FRAMES, _BATCH_PHRASES = 60000, 500


def recognise(probabilities: Array, settled: Mask, progress: Callable[[float], None]) -> None:
    """Changes `probabilities` in place, except in the frames that a transcript has `settled`."""
    for spans in _batches(_english_phrases(probabilities, settled)):
        # The search takes the frames in pairs.
        phrases = [probabilities[a:b].reshape(-1, 2, len(PHONES)).mean(axis=1) + FLOOR for a, b in spans]
        for (start, end), heard, chances in zip(spans, phrases, search(phrases, vocabulary.load()), strict=True):
            _favour(probabilities[start:end], heard, chances, ~settled[start:end])
        progress(spans[-1][1] / len(probabilities))


def _english_phrases(probabilities: Array, settled: Mask) -> Iterator[tuple[int, int]]:
    speaking = probabilities[:, PAUSE] < 0.5
    for start, end in runs(speaking, bridging=LONGEST_GAP):
        start = max(start - MARGIN, 0)
        for first, last in pieces(probabilities[start : end + MARGIN]):
            span = slice(start + first, start + last - (last - first) % 2)
            english, plain = probabilities[span, ENGLISH_VOWELS].sum(), probabilities[span, PLAIN_VOWELS].sum()
            if english > ENGLISH_RATIO * plain + ENGLISH_LEAD and np.any(speaking[span] & ~settled[span]):
                yield span.start, span.stop


def _batches(spans: Iterator[tuple[int, int]]) -> Iterator[list[tuple[int, int]]]:
    batch: list[tuple[int, int]] = []
    for span in spans:
        batch.append(span)
        if len(batch) == _BATCH_PHRASES or span[1] - batch[0][0] > _BATCH_FRAMES:
            yield batch
            batch = []
    if batch:
        yield batch


def _favour(probabilities: Array, heard: Array, chances: Array, free: Mask) -> None:
    """Both frames of a pair are scaled alike, so that the network still places the changes."""
    ratios = (chances[:, :-1] / heard + chances[:, -1:]).repeat(2, axis=0)
    favoured = (probabilities + FLOOR) * ratios
    favoured /= favoured.sum(axis=1, keepdims=True)
    probabilities += TRUST * (favoured - probabilities) * free[:, None]
