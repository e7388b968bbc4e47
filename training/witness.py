"""Records what the PyTorch network says of one sound, so that a test can hold the numpy network to it."""

from pathlib import Path

import numpy as np
import torch

from lipsync_addon.speech.features import measure, normalise
from training.clips import HOP, RATE, read_sound
from training.models import Encoder, Head

ROOT = Path(__file__).parents[1]
FRAMES = 300


@torch.no_grad()
def write(encoder: Encoder, head: Head) -> None:
    samples = read_sound(ROOT / "sample_assets/english.wav")[: FRAMES * HOP]
    heard = torch.from_numpy(normalise(measure(samples, RATE, 0, FRAMES)[0]))
    probabilities = head(encoder(heard[None]))[0].softmax(1).half().numpy()
    np.savez_compressed(ROOT / "tests/speech/witness.npz", samples=samples, probabilities=probabilities)
