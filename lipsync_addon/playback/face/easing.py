"""The shapes in time that a face's movements are made of."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.numerics import ease


class Swell(NamedTuple):
    """A movement that is at its full size from `start` to `end`."""

    start: float
    end: float
    size: float


def swelling(times: Floats, swells: Iterable[Swell], rise: float, fall: float) -> Floats:
    """Where two overlap, the larger shows."""
    values = np.zeros(len(times))
    for start, end, size in swells:
        rows = slice(*np.searchsorted(times, (start - rise, end + fall)))
        shape = np.minimum(1 + (times[rows] - start) / rise, 1 - (times[rows] - end) / fall)
        values[rows] = np.maximum(values[rows], size * ease(shape))
    return values


def held(times: Floats, moments: Floats, values: Floats) -> Floats:
    """Each value from its moment until the next, and 0 before the first."""
    return np.asarray(np.append(0.0, values)[np.searchsorted(moments, times + 1e-6)])


def within(times: Floats, starts: Floats, ends: Floats) -> Mask:
    """Which times lie in any of the stretches, which may overlap."""
    return np.asarray(np.searchsorted(np.sort(starts), times + 1e-6) > np.searchsorted(np.sort(ends), times + 1e-6))
