"""A laugh, a sob and their kin in the whole face: each has a pose, and those that pulse shake the head."""

import numpy as np

from ...core.arrays import Floats
from ...core.face import BLINK, BROWS_DOWN, BROWS_UP, EMOTION_ROWS, FULL_TURN, HEAD_DOWN, SMILING_EYES
from ...core.numerics import smoothed
from ...core.timeline import Vocalisation
from ...core.vocalisations import BREATH, MANNERS, sizes_of
from .context import FaceContext
from .easing import Swell, swelling

HAPPY, SAD, ANGRY, AFRAID, SURPRISED, _ = EMOTION_ROWS.values()
# Model-labelled, and judged on renders. The head is in degrees.
POSES: dict[str, dict[str, float]] = {
    "laugh": {HAPPY: 1.15, BLINK: 0.3, SMILING_EYES: 1.3, BROWS_UP: 0.2, HEAD_DOWN: -4},
    "scream": {AFRAID: 0.9, HEAD_DOWN: -6},
    "sob": {SAD: 1.1, BLINK: 0.45, HEAD_DOWN: 7},
    "sigh": {SAD: 0.3, BLINK: 0.4, BROWS_UP: 0.15, HEAD_DOWN: 5},
    "gasp": {SURPRISED: 0.9, HEAD_DOWN: -4},
    "pant": {BLINK: 0.15, BROWS_UP: 0.15, HEAD_DOWN: 2},
    "yawn": {BLINK: 0.8, BROWS_UP: 0.5, HEAD_DOWN: -9},
    "cough": {BLINK: 0.55, BROWS_DOWN: 0.4, HEAD_DOWN: 5},
    "grunt": {ANGRY: 0.5, BLINK: 0.25, HEAD_DOWN: 2},
    "roar": {ANGRY: 1.0, HEAD_DOWN: -4},
    BREATH: {HEAD_DOWN: -1.2},
}
# A guess shows no feeling, since a sob is often taken for a laugh.
UNKNOWN = {BLINK: 0.2, BROWS_UP: 0.3, HEAD_DOWN: -3}
RISE, FALL = 0.25, 0.7  # seconds
IN_FULL = 0.5  # seconds. A shorter sound has less of its pose
SHAKE, PULSE = 5.0, 0.35  # for each unit of the mouth's size: degrees of the head, and a share of the rest of the pose


def sounds_row(context: FaceContext, row: str) -> Floats:
    """What the character's own sounds do with this row."""
    times, values = context.times, np.zeros(len(context.times))
    for line in context.lines if context.face.enabled else ():
        for sound in (sound for sound in line.take.vocalisations if row in _pose(sound)):
            rows = slice(*np.searchsorted(times, (sound.start - RISE, sound.end + FALL)))
            pose = _pose(sound)[row] * swell_of(sound, times[rows])
            if sound.kind in MANNERS and MANNERS[sound.kind].between_pulses and len(pose):
                sizes = sizes_of(sound, line.take)
                pulses = np.interp(times[rows], sizes.times, sizes.values - smoothed(sizes.values, 0.6, 100), 0, 0)
                pose = pose + SHAKE * pulses if row == HEAD_DOWN else pose * (1 + PULSE * pulses)
            values[rows] = np.where(abs(pose) > abs(values[rows]), pose, values[rows])
    return values * context.fade / (FULL_TURN if row == HEAD_DOWN else 1)


def _pose(sound: Vocalisation) -> dict[str, float]:
    return UNKNOWN if sound.guessed else POSES[sound.kind]


def swell_of(sound: Vocalisation, times: Floats) -> Floats:
    size = min(0.5 + (sound.end - sound.start) / IN_FULL / 2, 1)
    return swelling(times, [Swell(min(sound.start + RISE / 3, sound.end), sound.end, size)], RISE, FALL)
