"""From samples to the probabilities of phones, a window at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats32, runs
from ..core.vocalisations import KINDS
from . import network
from .features import BANDS, FRAME_RATE, WIDE_EDGES, Samples, measure, normalise, wide_bands
from .masking import is_steady
from .phones import PAUSE, PHONES, make_pause

Progress = Callable[[float], None]
# Gives what a function returns for each job, in order, perhaps from other processes. It is told each job's seconds.
Spread = Callable[[Callable[[Any], Any], Sequence[Any], Sequence[float], Progress], Iterable[Any]]

CHUNK = 12000  # frames measured at a time
AUDIBLE_DB = -85
MARGIN = 20  # frames heard on each side of an audible stretch
LONGEST_HUSH = 100  # frames within a stretch
OVERLAP = 48  # frames in which one window fades into the next
_FADE = np.sin(np.linspace(0, np.pi / 2, OVERLAP + 2, dtype=np.float32)[1:-1, None]) ** 2


class Heard(NamedTuple):
    """For each frame. A vocalisation's probability is also part of that of a pause, since it is no phone."""

    probabilities: Floats32  # [frame, phone]
    vocalisations: Floats32  # [frame, kind]
    level: Floats32  # decibels
    wide: Floats32  # the power [frame, wide band]


def one_by_one(
    work: Callable[[Any], Any], jobs: Sequence[Any], seconds: Sequence[float], progress: Progress
) -> Iterator[Any]:
    done = np.cumsum(seconds)
    for job, share in zip(jobs, done / max(sum(seconds), 1e-9), strict=True):
        yield work(job)
        progress(min(float(share), 1))


def hear(samples: Samples, rate: float, progress: Progress, spread: Spread = one_by_one) -> Heard:
    frames = max(round(len(samples) * FRAME_RATE / rate), 1)
    padded = frames + 2 * MARGIN + network.STRIDE
    features, level = np.empty((padded, BANDS), np.float32), np.empty(padded, np.float32)
    wide = np.empty((padded, len(WIDE_EDGES) - 1), np.float32)
    for first in range(0, padded, CHUNK):
        last = min(first + CHUNK, padded)
        features[first:last], level[first:last] = measure(samples, rate, first - MARGIN, last - MARGIN)
        wide[first:last] = wide_bands(features[first:last])
        progress(0.1 * last / padded)
    spans = []
    for start, end in _audible_stretches(level):
        features[start:end] = normalise(features[start:end])
        spans += windows(start, end)
    seconds = [(span.stop - span.start) / FRAME_RATE for span in spans]
    heard = spread(_predict, [features[span] for span in spans], seconds, lambda share: progress(0.1 + 0.9 * share))
    probabilities = np.zeros((padded, len(PHONES) + len(KINDS)), np.float32)
    probabilities[:, PAUSE] = 1
    reached = 0
    for span, window in zip(spans, heard, strict=True):
        if span.start < reached:
            window[:OVERLAP] += (1 - _FADE) * (probabilities[span.start : reached] - window[:OVERLAP])
        probabilities[span], reached = window, span.stop
    make_pause(probabilities, is_steady(level))
    own = slice(MARGIN, MARGIN + frames)
    phones, vocalisations = probabilities[own, : len(PHONES)], probabilities[own, len(PHONES) :]
    phones[:, PAUSE] += vocalisations.sum(axis=1)
    return Heard(phones, vocalisations, level[own], wide[own])


def _predict(features: Floats32) -> Floats32:
    return network.predict(features, network.load())


def _audible_stretches(level: Floats32) -> Iterator[tuple[int, int]]:
    """Each is heard by itself, so a line sounds the same however much silence lies around it."""
    for start, end in runs(level > AUDIBLE_DB, bridging=LONGEST_HUSH):
        start, end = max(start - MARGIN, 0), min(end + MARGIN, len(level) - network.STRIDE)
        yield start, end + (start - end) % network.STRIDE


def windows(start: int, end: int) -> list[slice]:
    """As few as will do, of one length, so that a short line pays only for itself."""
    advance = end - start - OVERLAP
    count = max(-(-advance // (network.WINDOW - OVERLAP)), 1)
    starts = [start + advance // network.STRIDE * number // count * network.STRIDE for number in range(count + 1)]
    return [slice(first, following + OVERLAP) for first, following in pairwise(starts)]
