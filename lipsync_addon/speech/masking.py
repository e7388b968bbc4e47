"""Keeps a singer singing where the band is loud enough to hide the voice."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Floats32
from .phones import PAUSE

PAUSE_ODDS = 0.25
SURE, SURE_FRAMES, NEAR = 0.9, 20, 50  # a voice is near if it is this sure in so many frames within so many
MASKED_DB, CLEAR_DB = 12, 18  # by which the loudest tenth of a second nearby exceeds the quietest
_TENTH, _REACH = 10, 20  # frames; tenths to each side


def doubt_pauses(probabilities: Floats32, level: Floats32) -> None:
    """Under a band, not hearing a voice that was there a moment ago says little. Changes `probabilities` in place."""
    sure = np.pad(probabilities[:, PAUSE] < 1 - SURE, NEAR)
    near = np.convolve(sure, np.ones(2 * NEAR + 1), "valid") / SURE_FRAMES
    doubt = np.minimum(near, 1) * np.interp(_level_range(level), (MASKED_DB, CLEAR_DB), (1, 0))
    probabilities[:, PAUSE] *= PAUSE_ODDS**doubt
    probabilities /= probabilities.sum(axis=1, keepdims=True)


def _level_range(level: Floats32) -> Floats32:
    tenths = np.pad(level, (0, -len(level) % _TENTH), "edge").reshape(-1, _TENTH).mean(axis=1)
    nearby = sliding_window_view(np.pad(tenths, _REACH, "edge"), 2 * _REACH + 1)
    return np.asarray(np.ptp(nearby, axis=1).repeat(_TENTH)[: len(level)])
