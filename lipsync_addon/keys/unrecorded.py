"""What baked keys leave where no record explains it: copies of them, and the values that they last gave."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from ..core.arrays import Floats
from . import keyframes as k

T = TypeVar("T")

_LEAST_KEYS = 4
_LIKE = 0.7  # the correlation of slopes


def keys_under(speech: Floats, own: Floats) -> Floats:
    first, last = np.searchsorted(own[:, k.FRAME], speech[[0, -1], k.FRAME] + (-0.5, 0.5))
    return own[first:last]


def is_generated(keys: Floats) -> bool:
    return len(keys) > 1 and bool((keys[:, k.KEY_TYPE] == k.GENERATED).all())


def is_said_already(curves: Sequence[tuple[Floats, Floats]]) -> bool:
    """Whether the artist's own keys, given with a line's speech on each curve of one part, make the same motion."""
    moving = [(speech, own) for speech, own in curves if len(speech) >= _LEAST_KEYS]
    return bool(moving) and 3 * sum(_moves_alike(*pair) for pair in moving) >= len(moving)


def _moves_alike(speech: Floats, own: Floats) -> bool:
    if len(keys_under(speech, own)) < max(len(speech) / 2, _LEAST_KEYS):
        return False
    frames = np.arange(speech[0, k.FRAME], speech[-1, k.FRAME] + 1)
    first, second = np.diff([k.evaluate(speech, frames), k.evaluate(own, frames)])
    return bool((first * second).sum() > _LIKE * np.sqrt((first**2).sum() * (second**2).sum()))


def left_behind(values: Mapping[T, float], curves: Mapping[T, Sequence[Floats]], step: float) -> set[T]:
    """Of the values of one part, those that its removed `curves` gave on the frame that explains most of them."""
    ends = np.array([keys[[0, -1], k.FRAME] for each in curves.values() for keys in each]) / step
    frames = np.arange(np.floor(ends.min()) - 1, ends.max() + 2) * step
    slack = 1e-5 + np.spacing(abs(frames).astype(np.float32))
    gave = {
        name: np.any([abs(k.evaluate(keys, frames) - values[name]) < slack for keys in each], axis=0)
        for name, each in curves.items()
    }
    frame = np.sum(list(gave.values()), axis=0).argmax()
    return {name for name in gave if gave[name][frame]}
