"""What a voice sounds like, every 20 ms of speech: its mel cepstrum and its pitch."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...core.arrays import Floats, Floats32, Indices
from ...core.timeline import Signal
from ..features import BANDS, FRAME_RATE, Samples, measure
from ..matrices import product

ROWS_PER_SECOND = 50
CEPSTRA = 48
COLUMNS = 1 + CEPSTRA + 2  # the level, the cepstra, whether it is voiced, and the pitch
_FRAMES_PER_ROW = FRAME_RATE // ROWS_PER_SECOND
_FLOOR = 1e-7  # of a row's power, so that the gain of the recording plays no part
_PEAK_REACH = 25  # rows to each side
_FAINT_DB = -30  # below the peak nearby there is more of the room than of the voice
_BLOCK = 1000  # rows at a time
_COSINES = np.cos(np.outer(np.arange(BANDS) + 0.5, np.arange(1, CEPSTRA + 1)) * np.pi / BANDS).astype(np.float32)


class Timbre(NamedTuple):
    rows: Floats32  # [row, column], less the mean of the recording, which takes out what its voices share
    pieces: Indices  # the piece in which each row lies


def describe(
    samples: Samples, rate: float, pitch: Signal, pieces: Floats, progress: Callable[[float], None] | None = None
) -> Timbre:
    """The rows of clear speech within `pieces` [piece, 2]."""
    count = max(round(len(samples) * ROWS_PER_SECOND / rate), 1)
    rows, level = np.zeros((count, COLUMNS), np.float32), np.empty(count, np.float32)
    for first in range(0, count, _BLOCK):
        last = min(first + _BLOCK, count)
        mel, _ = measure(samples, rate, first * _FRAMES_PER_ROW, last * _FRAMES_PER_ROW)
        mel = mel.reshape(-1, _FRAMES_PER_ROW, BANDS).sum(axis=1)
        power = np.maximum(mel.sum(axis=1), 1e-20)
        level[first:last] = 10 * np.log10(power)
        rows[first:last, 1:-2] = product(np.log(mel / power[:, None] + _FLOOR), _COSINES)
        if progress:
            progress(last / count)
    rows[:, 0] = level - sliding_window_view(np.pad(level, _PEAK_REACH, "edge"), 2 * _PEAK_REACH + 1).max(axis=1)

    times = (np.arange(count) + 0.5) / ROWS_PER_SECOND
    edges_passed = np.searchsorted(pieces.ravel(), times, "right")
    kept = (edges_passed % 2 == 1) & (rows[:, 0] > _FAINT_DB)
    rows = rows[kept]
    if len(rows):
        nearest = np.interp(times[kept], pitch.times, np.arange(len(pitch.times))).round().astype(np.intp)
        rows[:, -2], rows[:, -1] = pitch.values[nearest] > 0, _octaves(pitch.values[nearest])
        rows -= rows.mean(axis=0, dtype=np.float64)
    return Timbre(rows, edges_passed[kept] // 2)


def _octaves(hertz: Floats) -> Floats:
    """From the mean pitch of the recording, and 0 where there is no pitch."""
    octaves, voiced = np.zeros(len(hertz)), hertz > 0
    if voiced.any():
        heights = np.log2(hertz[voiced])
        octaves[voiced] = np.clip(heights - heights.mean(), -1, 1)  # further off is mostly the tracker's mistake
    return octaves
