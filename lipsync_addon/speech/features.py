"""From samples to what the network hears: 80 log-mel bands every 10 ms, relative to the level nearby."""

from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..core.arrays import Floats, Floats32
from ..core.visemes import SILENT_DB
from .masking import masked
from .matrices import product

FRAME_RATE = 100
BANDS = 80
BIN_HZ = 40  # a window of 25 ms
BINS = 201  # up to 8 kHz
WIDE_EDGES = (60, 300, 650, 1000, 3400)  # hertz; a telephone passes all but the first band
PEAK_REACH, PEAK_SMOOTHING = 150, 25  # frames to each side
FAINTEST_PEAK = 1e-10
FLOOR = 1e-8  # of the peak
PEAK = 1.375  # what the peak becomes, as it does for Whisper in speech at a usual level
SIDES = 0.1  # the power that is left of whatever is not in the middle of a stereo mix
_BLOCK = 200  # frames at a time, to stay in the processor's cache


class Samples(Protocol):
    """An array of [sample] or [sample, channel], or a file that can be sliced like one."""

    def __len__(self) -> int: ...
    def __getitem__(self, span: slice, /) -> NDArray[Any]: ...


def _mel_filters() -> Floats32:
    """[bin, band] on Slaney's scale, which is linear up to 1 kHz (15 mel) and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(8) / step, BANDS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))
    hertz = np.arange(BINS) * BIN_HZ
    triangles = [np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    return np.asarray(np.transpose(triangles) * 2 * BIN_HZ / (edges[2:] - edges[:-2]), np.float32)


MEL_FILTERS = _mel_filters()


def _wide_filters() -> Floats32:
    """[mel band, wide band]: adds the densities of mel bands up to powers."""
    centres = (MEL_FILTERS * np.arange(BINS)[:, None] * BIN_HZ).sum(axis=0) / MEL_FILTERS.sum(axis=0)
    inside = np.array([(centres >= low) & (centres < high) for low, high in pairwise(WIDE_EDGES)])
    return np.asarray((inside * np.gradient(centres)).T, np.float32)


_WIDE_FILTERS = _wide_filters()


def frame_times(frames: int) -> Floats:
    return (np.arange(frames) + 0.5) / FRAME_RATE


def measure(samples: Samples, rate: float, first: int, last: int) -> tuple[Floats32, Floats32]:
    """The mel power and the level in decibels of the frames from `first` up to `last`.

    The spectrum is taken at the sound's own rate, so nothing is resampled and nothing aliases. Channels are
    averaged as powers, so that a voice out of phase cannot cancel. Under a band, what is in the middle of the
    stereo image counts for more. That would only colour a voice that two microphones hear from apart.
    """
    size = 10 * round(rate / BIN_HZ / 10)  # a round number keeps the FFT fast
    # Scaled so that the bins add up to the mean square of the samples.
    window = (np.hanning(size + 1)[:-1] * (4 / 3**0.5 / size)).astype(np.float32)
    power, shared = np.zeros((2, last - first, BINS), np.float32)  # `shared` is what two channels have in phase
    is_stereo = np.zeros(last - first, np.float32)
    for block in range(first, last, _BLOCK):
        frames = np.arange(block, min(block + _BLOCK, last))
        starts = np.round((frames + 0.5) * rate / FRAME_RATE).astype(np.intp) - size // 2
        spectra = []
        for channel in _read(samples, int(starts[0]), int(starts[-1]) + size):
            windows = sliding_window_view(channel, size)[starts - starts[0]]
            windows *= window
            spectra.append(np.fft.rfft(windows, norm="forward")[:, :BINS] * size)  # numpy's default norm is slow
        rows = np.s_[block - first : frames[-1] + 1 - first, : spectra[0].shape[1]]
        power[rows] = sum(bins.real**2 + bins.imag**2 for bins in spectra) / len(spectra)
        if len(spectra) == 2:
            shared[rows], is_stereo[rows[0]] = (spectra[0] * spectra[1].conj()).real, 1
    power[:, :2] = 0  # a DC offset is no sound
    level = 10 * np.log10(np.maximum(power.sum(axis=1), 10 ** (SILENT_DB / 10)))
    if is_stereo.any() and (centring := (1 - SIDES) * is_stereo * masked(level)).any():
        power *= 1 - centring[:, None] * (1 - (shared / (power + 1e-20)).clip(0, 1) ** 2)
    return product(power, MEL_FILTERS), np.minimum(level, 0)


def _read(samples: Samples, start: int, stop: int) -> Floats32:
    """[channel, sample] at full scale 1, with silence beyond the ends. Identical channels count once."""
    part = samples[max(start, 0) : stop]
    channels = np.atleast_2d(part.T)
    if all(np.array_equal(channels[0], other) for other in channels[1:]):
        channels = channels[:1]
    block = np.zeros((len(channels), stop - start), np.float32)
    block[:, max(-start, 0) :][:, : len(part)] = channels
    if part.dtype.kind == "f":
        block[~np.isfinite(block)] = 0
    else:
        block /= 2 ** (8 * part.itemsize - 1)
    return block


def wide_bands(mel: Floats32) -> Floats32:
    """The power [frame, band] between WIDE_EDGES."""
    return product(mel, _WIDE_FILTERS) + np.float32(1e-20)


def brightness_of(wide: Floats32) -> Floats:
    """The decibels by which the power above the first formant of a narrow mouth exceeds that below."""
    return np.asarray(10 * np.log10(wide[:, 2:].sum(axis=1) / wide[:, :2].sum(axis=1)), np.float64)


def normalise(mel: Floats32) -> Floats32:
    """Only the level within two seconds counts, so a line reads the same whatever else its file holds."""
    total = np.log(np.maximum(mel.sum(axis=1), FAINTEST_PEAK))
    peak = sliding_window_view(np.pad(total, PEAK_REACH, "edge"), 2 * PEAK_REACH + 1).max(axis=1)
    peak = sliding_window_view(np.pad(peak, PEAK_SMOOTHING, "edge"), 2 * PEAK_SMOOTHING + 1).mean(axis=1)
    return np.asarray(np.log10(mel * np.exp(-peak)[:, None] + FLOOR) / 4 + PEAK, np.float32)
