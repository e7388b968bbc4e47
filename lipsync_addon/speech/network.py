"""The acoustic network, in numpy: Whisper's smallest encoder, pruned and tuned, under a head that names phones.

training/models.py is its twin in PyTorch. Arrays are [step, channel] unless they say otherwise; a step is two frames.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from ..core.arrays import Floats32
from .matrices import product
from .phones import PHONES

Weights = Mapping[str, Floats32]

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")
STRIDE = 2  # frames in a step
WINDOW = 640  # the most frames that the network hears at once
LAYERS, HEADS = 4, 6
BLOCK_REACHES = (1, 3)  # steps to each side that the head's blocks look
GELU_REACH = 2.3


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
    """The probabilities [frame, phone] for features [frame, band]: an even number of frames, up to WINDOW."""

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
    for layer in (f"layers.{number}" for number in range(LAYERS)):
        x += linear(f"{layer}.merge", _attend(linear(f"{layer}.ask", norm(f"{layer}.before_asking", x))))
        x += linear(f"{layer}.narrow", _gelu(linear(f"{layer}.widen", norm(f"{layer}.before_widening", x))))
        states.append(_standard(x))
    x = linear("gather", np.hstack([states[0], *states[2:]]))
    for number, reach in enumerate(BLOCK_REACHES):
        hidden = linear(f"blocks.{number}.near", _with_neighbours(_standard(x), reach))
        x += linear(f"blocks.{number}.mix", np.maximum(hidden, 0, out=hidden))
    odds = _odds(linear("head", _standard(x)).reshape(-1, len(PHONES)))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _attend(asked: Floats32) -> Floats32:
    """Scaled dot-product attention. `asked` holds the queries, keys and values of every head side by side."""
    queries, keys, values = asked.reshape(len(asked), 3, HEADS, -1).transpose(1, 2, 0, 3)  # [head, step, channel]
    heard = []
    for query, key, value in zip(queries, keys, values, strict=True):
        # [key, query], so that both products run along the steps, which suits a numpy without BLAS.
        odds = product(key, query.T * query.shape[1] ** -0.5)
        odds -= odds.max(axis=0)
        heard.append(product(value.T, np.exp(odds, out=odds)) / odds.sum(axis=0))
    return np.vstack(heard).T


def _odds(logits: Floats32) -> Floats32:
    return np.asarray(np.exp(logits - logits.max(axis=1, keepdims=True)))


def _gelu(x: Floats32) -> Floats32:
    """With two parabolas for the normal distribution, which cost a fraction of it. Overwrites `x`."""
    reach = np.clip(x * (1 / GELU_REACH), -1, 1)
    gate = np.abs(reach)
    gate *= -0.5
    gate += 1
    gate *= reach
    gate += 0.5
    x *= gate
    return x


def _standard(x: Floats32) -> Floats32:
    y = x - x.mean(axis=1, keepdims=True)
    y *= (1 / np.sqrt(np.einsum("tc,tc->t", y, y) / x.shape[1] + 1e-5))[:, None]
    return np.asarray(y)


def _with_neighbours(x: Floats32, reach: int) -> Floats32:
    padded = np.pad(x, ((reach, reach), (0, 0)))
    return np.hstack([padded[: -2 * reach], x, padded[2 * reach :]])
