"""The acoustic network, in numpy: Whisper's smallest encoder, under a head that names phones and vocalisations.

training/models.py is its twin in PyTorch. Arrays are [step, channel] unless they say otherwise; a step is two frames.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from ..core.arrays import Floats32
from .matrices import product

Weights = Mapping[str, Floats32]

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
STRIDE = 2  # frames in a step
WINDOW = 1280  # the most frames that the network hears at once
HEAD_CHANNELS = 64  # of each head of attention
TAPPED = (0, 2, 4, 6, 7)  # how many sublayers lie before each state that the head reads
BLOCK_REACHES = (1, 2, 4)  # steps to each side that the head's blocks look
_CACHED = 2**15  # numbers that are worked on at a time


@cache
def load(path: Path = WEIGHTS_FILE) -> Weights:
    """Matrices are stored as 8-bit integers, with a scale for each output."""
    with np.load(path) as file:
        return {
            name: (file[name] * file.get(f"{name}.scale", 1)).astype(np.float32)
            for name in file.files
            if not name.endswith(".scale")
        }


def predict(features: Floats32, weights: Weights) -> Floats32:
    """The probabilities [frame, phone or kind] for features [frame, band]: an even number of frames, up to WINDOW."""

    def linear(name: str, x: Floats32) -> Floats32:
        y = product(x, weights[f"{name}.weight"])
        y += weights[f"{name}.bias"]
        return y

    def norm(name: str, x: Floats32) -> Floats32:
        y = _standard(x)
        y *= weights[f"{name}.gain"]
        y += weights[f"{name}.shift"]
        return y

    x = _gelu(linear("stem", _with_neighbours(features, 1)))
    x = _gelu(linear("down", _with_neighbours(x, 1)[::STRIDE]))
    states = [_standard(x)]
    x += weights["positions"][: len(x)]
    for number in range(TAPPED[-1]):
        name = f"sublayers.{number}"
        if number % 2:
            x += linear(f"{name}.narrow", _gelu(linear(f"{name}.widen", norm(f"{name}.norm", x))))
        else:
            x += linear(f"{name}.merge", _attend(linear(f"{name}.ask", norm(f"{name}.norm", x))))
        states += [_standard(x)] if number + 1 in TAPPED else []
    x = linear("gather", (np.hstack(states) - weights["centre"]) * weights["scale"])
    for number, reach in enumerate(BLOCK_REACHES):
        hidden = linear(f"blocks.{number}.near", _with_neighbours(_standard(x), reach))
        x += linear(f"blocks.{number}.mix", np.maximum(hidden, 0, out=hidden))
    odds = _odds(linear("name", _standard(x)).reshape(len(features), -1))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _attend(asked: Floats32) -> Floats32:
    """Scaled dot-product attention. `asked` holds the queries, keys and values of every head side by side."""
    queries, keys, values = asked.reshape(len(asked), 3, -1, HEAD_CHANNELS).transpose(1, 2, 0, 3)
    heard = []
    for query, key, value in zip(queries, keys, values, strict=True):
        # [key, query], so that both products run along the steps, which suits a numpy without BLAS.
        odds = product(key, query.T * HEAD_CHANNELS**-0.5)
        odds -= odds.max(axis=0)
        heard.append(product(value.T, np.exp(odds, out=odds)) / odds.sum(axis=0))
    return np.vstack(heard).T


def _odds(logits: Floats32) -> Floats32:
    return np.asarray(np.exp(logits - logits.max(axis=1, keepdims=True)))


def _gelu(x: Floats32) -> Floats32:
    """Hendrycks and Gimpel's form with tanh, as a logistic function. A rougher one loses much of what Whisper knows."""
    rows = _CACHED // x.shape[1]
    for part in np.split(x, range(rows, len(x), rows)):
        gate = part * part
        gate *= -0.0713548
        gate -= 1.5957691
        gate *= part
        np.exp(gate.clip(-30, 30, out=gate), out=gate)
        gate += 1
        part /= gate
    return x


def _standard(x: Floats32) -> Floats32:
    y = x - x.mean(axis=1, keepdims=True)
    y *= (1 / np.sqrt(np.einsum("tc,tc->t", y, y) / x.shape[1] + 1e-5))[:, None]
    return np.asarray(y)


def _with_neighbours(x: Floats32, reach: int) -> Floats32:
    padded = np.pad(x, ((reach, reach), (0, 0)))
    return np.hstack([padded[: -2 * reach], x, padded[2 * reach :]])
