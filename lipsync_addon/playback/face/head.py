"""The head: it drifts to a new pose between phrases, nods on stress, and turns a little with the eyes."""

import numpy as np

from ...core.arrays import Floats
from ...core.face import FULL_TURN, HEAD_DOWN, HEAD_LEFT, HEAD_TILT
from .easing import Swell, held, smoothed, swelling
from .glances import glances
from .stage import Rows, Stage

DRIFT = {HEAD_LEFT: 6.2, HEAD_DOWN: 4.2, HEAD_TILT: 5.0}  # degrees to either side
SPEAKING_INTERVAL, SILENT_INTERVAL = 1.2, 2.6  # seconds between poses
SILENT_SIZE = 0.5
AS_A_PHRASE_BEGINS = 20.0  # times as likely
TURNING = 1.1  # seconds
SWAY, SWAY_INTERVAL = 1.2, 1.5  # degrees and seconds: a head that holds a pose is never quite still

NOD, NOD_PER_STRESS, DEEPEST_NOD = 1.2, 0.9, 4.5  # degrees
NOD_DOWN, NOD_UP, NOD_DELAY = 0.24, 0.42, 0.06  # seconds
AGREEING, AGREEING_CHANCE = 3.0, 0.5  # a listener's nod as a line ends
QUESTION_LIFT = 2.5

FOLLOWS, FURTHEST = 0.3, 10.0  # the share of a look that the head takes, and its most in degrees


def head(stage: Stage, _played: Rows) -> Rows:
    turns = {row: _drift(stage, row) + _sway(stage, row) for row in DRIFT}
    turns[HEAD_DOWN] += _nods(stage) - _lift_on_questions(stage)
    turns = {row: degrees * stage.fade * stage.face.head for row, degrees in turns.items()}
    if stage.face.eyes:
        left, up = _following_the_eyes(stage) * min(stage.face.head, 1)
        turns[HEAD_LEFT] += left
        turns[HEAD_DOWN] -= up
    return {row: degrees / FULL_TURN for row, degrees in turns.items()}


def _drift(stage: Stage, row: str) -> Floats:
    favour = 1 + AS_A_PHRASE_BEGINS * stage.after(stage.prosody.phrases[:, 0], -0.2, 0.2)
    poses = stage.moments.picked("pose", np.where(stage.speaking, SPEAKING_INTERVAL, SILENT_INTERVAL), favour)
    sizes = np.where(stage.speaking[np.searchsorted(stage.moments.times, poses.times)], 1, SILENT_SIZE)
    return smoothed(
        held(stage.times, poses.times, sizes * poses.dice(row, -DRIFT[row], DRIFT[row])), TURNING, stage.fps
    )


def _sway(stage: Stage, row: str) -> Floats:
    turns = stage.moments.picked(f"sway {row}", SWAY_INTERVAL)
    angles = held(stage.times, turns.times, turns.dice(f"sway size {row}", -SWAY, SWAY))
    return smoothed(angles, 1.6 * SWAY_INTERVAL, stage.fps)


def _nods(stage: Stage) -> Floats:
    starts, ends, stress = stage.prosody.stresses.T
    lowest = np.minimum((starts + ends) / 2, starts + 0.15) + NOD_DELAY
    nods = list(map(Swell, lowest, lowest, np.minimum(NOD + NOD_PER_STRESS * stress, DEEPEST_NOD)))
    heard = stage.moments.at(np.array([end for _, end in stage.heard]))
    nods += (Swell(time, time, AGREEING) for time in heard.times[heard.dice("agree") < AGREEING_CHANCE])
    return smoothed(swelling(stage.times, nods, NOD_DOWN, NOD_UP), 0.1, stage.fps)


def _lift_on_questions(stage: Stage) -> Floats:
    lifts = (Swell(end, end + 0.3, QUESTION_LIFT) for _, end in stage.prosody.questions.tolist())
    return swelling(stage.times, lifts, 0.5, 0.7)


def _following_the_eyes(stage: Stage) -> Floats:
    def slowly(look: Floats) -> Floats:
        return np.array([smoothed(axis, TURNING, stage.fps) for axis in (FOLLOWS * look).clip(-FURTHEST, FURTHEST)])

    return np.asarray(slowly(stage.aim) * stage.lasting + slowly(glances(stage)) * stage.fade)
