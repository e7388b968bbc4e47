"""Glances away: as some phrases begin, and now and then while listening. The eyes are back before a phrase ends."""

import numpy as np

from ...core.arrays import Floats
from .chance import Moments
from .easing import within
from .stage import Stage

CHANCE = 0.45
SHORTEST_PHRASE, APART = 1.2, 3.0  # seconds
EARLY = 0.15
LENGTH = (0.8, 1.7)
LISTENING_INTERVAL = 11.0
SIDEWAYS, UPWARD = (7.0, 13.0), (-7.0, 4.0)  # degrees
_CLEAR_OF_ENDS = 0.6


def glances(stage: Stage) -> Floats:
    """Degrees [left or up, time] by which the gaze is off its aim. It jumps."""
    offsets, times = np.zeros((2, len(stage.times))), stage.times
    for starts, longest in (_as_phrases_begin(stage), _while_listening(stage)):
        ends = starts.times + np.minimum(starts.dice("glance length", *LENGTH), longest)
        side = np.sign(starts.dice("glance side", -1, 1)) * starts.dice("glance size", *SIDEWAYS)
        # Eyes that are far to one side glance back toward the middle.
        aim = np.interp(starts.times, times, stage.aim[0])
        side = np.where(abs(aim) > SIDEWAYS[1], -np.sign(aim) * abs(side), side)
        for start, end, *offset in zip(starts.times, ends, side, starts.dice("glance height", *UPWARD), strict=True):
            if stage.first / stage.fps + _CLEAR_OF_ENDS < start and end < stage.last / stage.fps - _CLEAR_OF_ENDS:
                offsets[:, slice(*np.searchsorted(times, (start - 1e-6, end)))] = np.array(offset)[:, None]
    return offsets * stage.face.eyes


def _as_phrases_begin(stage: Stage) -> tuple[Moments, Floats]:
    starts, ends = stage.prosody.phrases.T
    moments = stage.moments.at(starts - EARLY)
    tempted = np.flatnonzero((moments.dice("glance") < CHANCE) & (ends - starts > SHORTEST_PHRASE))
    chosen = tempted[np.diff(starts[tempted], prepend=-np.inf) > APART]
    return moments.only(chosen), 0.7 * (ends - starts)[chosen]


def _while_listening(stage: Stage) -> tuple[Moments, Floats]:
    moments = stage.moments.picked("idle glance", LISTENING_INTERVAL)
    starts, ends = stage.prosody.phrases.T
    moments = moments.only(~within(moments.times, starts - APART, ends + 1))
    return moments, np.full(len(moments.times), 1.2)
