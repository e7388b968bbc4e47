"""The head: it drifts to a new pose between phrases, nods on stress, and turns a little with the eyes."""

import numpy as np

from ...core.arrays import Floats
from ...core.face import FULL_TURN, GESTURES, HEAD_DOWN, HEAD_LEFT, HEAD_TILT
from ...core.numerics import smoothed
from .context import FaceContext, Rows
from .easing import Swell, held, swelling
from .glances import glances
from .sounds import sounds_row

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
NOTE_LIFT, PER_SEMITONE, HIGHEST_LIFT = 2.5, 0.7, 7.0

FOLLOWS, FURTHEST = 0.3, 10.0  # the share of a look that the head takes, and its most in degrees


def head(context: FaceContext, _played: Rows) -> Rows:
    turns = {row: _drift(context, row) + _sway(context, row) for row in DRIFT}
    turns[HEAD_DOWN] += _nods(context) - _lift_on_questions(context) - _with_the_melody(context)
    turns = {row: degrees * context.fade * context.face.head for row, degrees in turns.items()}
    turns[HEAD_DOWN] += FULL_TURN * sounds_row(context, HEAD_DOWN) * context.face.head
    if context.face.eyes:
        left, up = _following_the_eyes(context) * min(context.face.head, 1)
        turns[HEAD_LEFT] += left
        turns[HEAD_DOWN] -= up
    return {row: degrees / FULL_TURN for row, degrees in turns.items()}


def _drift(context: FaceContext, row: str) -> Floats:
    favour = 1 + AS_A_PHRASE_BEGINS * context.after(context.prosody.phrases[:, 0], -0.2, 0.2)
    poses = context.moments.picked("pose", np.where(context.speaking, SPEAKING_INTERVAL, SILENT_INTERVAL), favour)
    sizes = np.where(context.speaking[np.searchsorted(context.moments.times, poses.times)], 1, SILENT_SIZE)
    return smoothed(
        held(context.times, poses.times, sizes * poses.dice(row, -DRIFT[row], DRIFT[row])), TURNING, context.fps
    )


def _sway(context: FaceContext, row: str) -> Floats:
    turns = context.moments.picked(f"sway {row}", SWAY_INTERVAL)
    angles = held(context.times, turns.times, turns.dice(f"sway size {row}", -SWAY, SWAY))
    return smoothed(angles, 1.6 * SWAY_INTERVAL, context.fps)


def _nods(context: FaceContext) -> Floats:
    starts, ends, stress = context.prosody.stresses.T
    lowest = np.minimum((starts + ends) / 2, starts + 0.15) + NOD_DELAY
    sizes = np.minimum(NOD + NOD_PER_STRESS * stress, DEEPEST_NOD) / DEEPEST_NOD
    half = GESTURES["nods"] / 2
    nods = [
        Swell(start + half, max(end - half, start + half), size * DEEPEST_NOD)
        for start, end, _, size in context.gestures("nods", np.column_stack([lowest - half, lowest + half, sizes]))
    ]
    heard = context.moments.at(np.array([end for _, end in context.heard]))
    nods += (Swell(time, time, AGREEING) for time in heard.times[heard.dice("agree") < AGREEING_CHANCE])
    return smoothed(swelling(context.times, nods, NOD_DOWN, NOD_UP), 0.1, context.fps)


def _lift_on_questions(context: FaceContext) -> Floats:
    lifts = (Swell(end, end + 0.3, QUESTION_LIFT) for _, end in context.prosody.questions.tolist())
    return swelling(context.times, lifts, 0.5, 0.7)


def _with_the_melody(context: FaceContext) -> Floats:
    """A singer lifts the head into a held note, the more the higher it is."""
    lifts = (
        Swell(min(start + 0.4, end), end, np.clip(NOTE_LIFT + PER_SEMITONE * height, 0, HIGHEST_LIFT))
        for start, end, height in context.prosody.notes.tolist()
    )
    return smoothed(swelling(context.times, lifts, 0.7, 0.7), 0.4, context.fps)


def _following_the_eyes(context: FaceContext) -> Floats:
    def slowly(look: Floats) -> Floats:
        return np.array([smoothed(axis, TURNING, context.fps) for axis in (FOLLOWS * look).clip(-FURTHEST, FURTHEST)])

    return np.asarray(slowly(context.aim) * context.lasting + slowly(glances(context)) * context.fade)
