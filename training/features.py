"""The PyTorch twin of lipsync_addon/speech/features.py."""

import torch
from torch import Tensor
from torch.fft import rfft
from torch.nn import functional

from lipsync_addon.speech import features

from .clips import RATE

WINDOW = RATE // features.BIN_HZ


def power_spectra(windows: Tensor) -> Tensor:
    hann = torch.hann_window(WINDOW) * (4 / 3**0.5 / WINDOW)
    power = rfft(windows * hann).abs().square()
    power[..., :2] = 0
    return power


def normalise(mel: Tensor) -> Tensor:
    total = mel.sum(2).clamp_min(features.FAINTEST_PEAK).log()[:, None]
    peak = functional.max_pool1d(total, 2 * features.PEAK_REACH + 1, 1, features.PEAK_REACH)
    peak = functional.pad(peak, (features.PEAK_SMOOTHING,) * 2, "replicate")
    peak = functional.avg_pool1d(peak, 2 * features.PEAK_SMOOTHING + 1, 1)
    return (mel * (-peak.mT).exp() + features.FLOOR).log10() / 2 + 2
