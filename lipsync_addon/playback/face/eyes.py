"""The eyes: on their aim whatever the head does, but for small saccades and glances."""

import numpy as np

from ...core.arrays import Floats
from ...core.face import FULL_TURN, HEAD_DOWN, HEAD_LEFT, LOOK_DOWN, LOOK_LEFT, LOOK_RIGHT, LOOK_UP
from ...core.numerics import smoothed
from .context import FaceContext, Rows
from .easing import held
from .glances import glances
from .head import FURTHEST as HEADS_FURTHEST

SACCADE_INTERVAL, SACCADE_TIME = 1.3, 0.06  # seconds
# Degrees, sideways and up: about from one eye of a listener to the other, or to their mouth.
SACCADE = (1.8, 1.1)
# An aim further off than this is not reached, so that the eyes still have room to move.
COMFORTABLE = np.array([[20.0], [14.0]])


def eyes(context: FaceContext, played: Rows) -> Rows:
    def quickly(look: Floats) -> Floats:
        return np.array([smoothed(axis, SACCADE_TIME, context.fps) for axis in look])

    reach = COMFORTABLE + HEADS_FURTHEST * min(context.face.head, 1)
    gaze = quickly(context.aim.clip(-reach, reach)) * context.lasting
    gaze += quickly(_saccades(context) + glances(context)) * context.fade
    if HEAD_LEFT in played:
        gaze -= FULL_TURN * np.array([played[HEAD_LEFT], -played[HEAD_DOWN]])
    return looking(*(gaze / FULL_TURN).clip(-1, 1))


def looking(left: Floats, up: Floats) -> Rows:
    return {LOOK_LEFT: left.clip(0), LOOK_RIGHT: (-left).clip(0), LOOK_UP: up.clip(0), LOOK_DOWN: (-up).clip(0)}


def _saccades(context: FaceContext) -> Floats:
    jumps = context.moments.picked("saccade", SACCADE_INTERVAL)
    places = (jumps.dice(f"saccade {axis}", -size, size) for axis, size in enumerate(SACCADE))
    return np.array([held(context.times, jumps.times, each) for each in places]) * context.face.eyes
