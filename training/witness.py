"""Records what the PyTorch network says of one sound, so that a test can hold the numpy network to it."""

from pathlib import Path

import numpy as np
import torch

from lipsync_addon.speech.features import MEL_FILTERS

from .clips import HOP, read_sound
from .features import WINDOW, normalise, power_spectra
from .models import Network

ROOT = Path(__file__).parents[1]
FRAMES = 300


@torch.no_grad()
def write(network: Network) -> None:
    samples = read_sound(ROOT / "sample_assets/english.wav")[: FRAMES * HOP]
    windows = torch.from_numpy(np.pad(samples, (WINDOW - HOP) // 2)).unfold(0, WINDOW, HOP) / 32768
    heard = normalise(power_spectra(windows[None]) @ torch.from_numpy(MEL_FILTERS))
    probabilities = network(heard)[0].softmax(1).half().numpy()
    np.savez_compressed(ROOT / "tests/speech/witness.npz", samples=samples, probabilities=probabilities)
