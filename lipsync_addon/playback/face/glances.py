"""Glances away: as some phrases begin, and now and then while listening. The eyes are back before a phrase ends."""

import numpy as np

from ...core.arrays import Floats
from .context import FaceContext
from .easing import within
from .randomness import Moments

CHANCE = 0.45
SHORTEST_PHRASE, APART = 1.2, 3.0  # seconds
EARLY = 0.15
LENGTH = (0.8, 1.7)
LISTENING_INTERVAL = 11.0
SIDEWAYS, UPWARD = (7.0, 13.0), (-7.0, 4.0)  # degrees
_CLEAR_OF_ENDS = 0.6
_USUAL = 10.0  # degrees, for a size of 1


def glances(context: FaceContext) -> Floats:
    """Degrees [left or up, time] by which the gaze is off its aim. It jumps."""
    offsets, times, chance = np.zeros((2, len(context.times))), context.times, []
    for starts, longest in (_as_phrases_begin(context), _while_listening(context)):
        ends = starts.times + np.minimum(starts.dice("glance length", *LENGTH), longest)
        side = np.sign(starts.dice("glance side", -1, 1)) * starts.dice("glance size", *SIDEWAYS)
        # Eyes that are far to one side glance back toward the middle.
        aim = np.interp(starts.times, times, context.aim[0])
        side = np.where(abs(aim) > SIDEWAYS[1], -np.sign(aim) * abs(side), side)
        is_inside = (context.first / context.fps + _CLEAR_OF_ENDS < starts.times) & (
            ends < context.last / context.fps - _CLEAR_OF_ENDS
        )
        chance.append(np.column_stack([starts.times, ends, side / _USUAL])[is_inside])
    played = context.gestures("glances", np.concatenate(chance))
    heights = context.moments.at(np.array([each.start for each in played])).dice("glance height", *UPWARD)
    for (start, end, _, size), height in zip(played, heights, strict=True):
        offsets[:, slice(*np.searchsorted(times, (start - 1e-6, end)))] = [[size * _USUAL], [height]]
    return offsets * context.face.eyes


def _as_phrases_begin(context: FaceContext) -> tuple[Moments, Floats]:
    starts, ends = context.prosody.phrases.T
    moments = context.moments.at(starts - EARLY)
    tempted = np.flatnonzero((moments.dice("glance") < CHANCE) & (ends - starts > SHORTEST_PHRASE))
    chosen = tempted[np.diff(starts[tempted], prepend=-np.inf) > APART]
    return moments.only(chosen), 0.7 * (ends - starts)[chosen]


def _while_listening(context: FaceContext) -> tuple[Moments, Floats]:
    moments = context.moments.picked("idle glance", LISTENING_INTERVAL)
    starts, ends = context.prosody.phrases.T
    moments = moments.only(~within(moments.times, starts - APART, ends + 1))
    return moments, np.full(len(moments.times), 1.2)
