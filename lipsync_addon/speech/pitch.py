"""The pitch of a voice, by Boersma's window-corrected autocorrelation."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Floats, Floats32
from ..core.timeline import Signal
from .features import Samples

ROWS_PER_SECOND = 50
LOWEST, HIGHEST = 60, 1000  # hertz, from a bass's speech to a soprano's song
_WORKING_RATE = 8000  # about; the lowest harmonics are enough
_WINDOW = 0.045  # seconds
_VOICED = 0.55  # how alike one period and the next must be
_OCTAVE_COST = 0.04  # a sound that repeats each period also repeats every two, so the shorter is favoured
_FAINTEST = 1e-9  # mean square
_BLOCK = 250  # rows at a time


def track(samples: Samples, rate: float) -> Signal:
    """Hertz at each row, and 0 where the sound is not voiced."""
    times = (np.arange(max(round(len(samples) * ROWS_PER_SECOND / rate), 1)) + 0.5) / ROWS_PER_SECOND
    factor = max(round(rate / _WORKING_RATE), 1)
    slow_rate = rate / factor
    size = round(_WINDOW * slow_rate)
    hertz = np.empty(len(times))
    for first in range(0, len(times), _BLOCK):
        starts = np.round(times[first : first + _BLOCK] * slow_rate).astype(np.intp) - size // 2
        sound = _thinned(samples, int(starts[0]), int(starts[-1]) + size, factor)
        hertz[first : first + _BLOCK] = _pitches(sliding_window_view(sound, size)[starts - starts[0]], slow_rate)
    # The median of three drops a lone voiced row, and a lone leap of an octave.
    return Signal(times, np.sort(sliding_window_view(np.pad(hertz, 1), 3))[:, 1])


def _thinned(samples: Samples, start: int, stop: int, factor: int) -> Floats32:
    """Means of `factor` samples, with silence beyond the ends. Channels could cancel, so the loudest stands for all."""
    part = samples[max(start, 0) * factor : stop * factor]
    channels = np.atleast_2d(part.T)[:, : len(part) - len(part) % factor]
    sums = np.zeros((len(channels), stop - start), np.float32)
    heard = sums[:, max(-start, 0) :][:, : len(part) // factor]
    with np.errstate(invalid="ignore", over="ignore"):
        for offset in range(factor):
            heard += channels[:, offset::factor]
    sums[~np.isfinite(sums)] = 0
    full_scale = 1 if part.dtype.kind == "f" else 2 ** (8 * part.itemsize - 1)
    return np.asarray(sums[np.abs(sums).sum(axis=1).argmax()] / float(factor * full_scale), np.float32)


def _pitches(windows: Floats32, rate: float) -> Floats:
    """The pitch of each row of `windows` [row, sample]."""
    shortest, longest = max(int(rate / HIGHEST), 2), int(rate / LOWEST)
    taper = np.hanning(windows.shape[1] + 2)[1:-1].astype(np.float32)
    tapered = (windows - windows.mean(axis=1, keepdims=True)) * taper
    own, of_taper = _autocorrelation(tapered, longest + 2), _autocorrelation(taper[None], longest + 2)
    likeness = own / of_taper / np.maximum(own[:, :1] / of_taper[0, 0], _FAINTEST)  # [row, lag]

    before, at, after = (likeness[:, shortest + side : longest + 1 + side] for side in (-1, 0, 1))
    is_peak = (at > before) & (at >= after)
    # A parabola through each peak finds it between two lags.
    shifts = np.where(is_peak, (after - before) / np.maximum(4 * at - 2 * (before + after), 1e-6), 0)
    heights = np.where(is_peak, np.minimum(at + (after - before) * shifts / 4, 1), -1)
    lags = np.arange(shortest, longest + 1)
    best = (heights - _OCTAVE_COST * np.log2(lags, dtype=np.float32)).argmax(axis=1)
    rows = np.arange(len(best))
    return np.where(heights[rows, best] > _VOICED, rate / (lags[best] + shifts[rows, best]), 0.0)


def _autocorrelation(rows: Floats32, lags: int) -> Floats32:
    size = 64 * -(-(rows.shape[1] + lags) // 64)  # room for every lag, in a length that keeps the FFT fast
    spectrum = np.fft.rfft(rows, size, norm="forward")
    return np.asarray(np.fft.irfft(spectrum * spectrum.conj(), size, norm="forward")[:, :lags], np.float32)
