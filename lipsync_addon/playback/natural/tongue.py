"""The tongue, which is the quickest part of the mouth."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats
from .sounds import Sounds, windows

TRAVEL = 0.07  # seconds


def flicks(sounds: Sounds, shapes: Sequence[str], times: Floats) -> Floats:
    """1 for the middle of each sound of these shapes, and on the nearest pose however short the sound is."""
    own = sounds.among(shapes)
    middles, half = sounds.middles[own], (sounds.lengths[own] - TRAVEL).clip(0) / 2
    nearest = times[np.interp(middles, times, np.arange(len(times))).round(4).round().astype(np.intp)]
    arrive, leave = np.minimum(nearest, middles - half), np.maximum(nearest, middles + half)
    return windows(times, (arrive - TRAVEL, arrive), (leave, leave + TRAVEL)).clip(0, 1)
