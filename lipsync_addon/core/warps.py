"""How a retimed strip plays its source."""

import numpy as np

from .arrays import Floats

# Moments of a source, each with the time at which it plays. It plays evenly between them, and at its own speed beyond.
Warp = tuple[tuple[float, float], ...]


def played_at(warp: Warp, moments: Floats) -> Floats:
    return _followed(moments, *np.transpose(warp)) if warp else moments


def moments_at(warp: Warp, times: Floats) -> Floats:
    return _followed(times, *np.transpose(warp)[::-1]) if warp else times


def _followed(values: Floats, given: Floats, wanted: Floats) -> Floats:
    return np.asarray(np.interp(values, given, wanted) + values - values.clip(given[0], given[-1]))
