"""Which sound the mouth must read as on each pose. Drawings show just that, and a mix of shapes starts from it."""

import numpy as np

from ...core.arrays import Floats
from ...core.settings import Motion
from ...core.visemes import SHAPES, TOUCHING, VOWELS
from .articulation import Amounts
from .beats import FULL_VOWEL_SHARE, Beats, pulled, with_vowels
from .coarticulation import BLEND, coarticulate
from .timing import Timing

PLAIN_TRAVEL = 0.07  # seconds in which a plain sound takes the mouth, and gives it back
# The weight that a sound keeps in any mix while it is made in full: more than all the other shapes together.
KEPT = 0.56
# How far each shape is the sound being made when it is made in full. Most consonants are told by the lips and the jaw
# that the mix gives them, and need their own shape only when they are held. Contacts are never mixed.
_IN_FULL = dict.fromkeys((*VOWELS, "TH", "CH"), FULL_VOWEL_SHARE) | dict.fromkeys(TOUCHING, np.inf)
IN_FULL = np.array([_IN_FULL.get(name, 1.0) for name in SHAPES])


def shapes_made(timing: Timing, motion: Motion, press: Floats, bite: Floats) -> Floats:
    """[shape, pose]"""
    sounds, beats, times = timing.sounds, timing.beats, timing.times
    blend = float(np.interp(motion.smoothness, (0, 1), BLEND))
    shapes = coarticulate(sounds, times, blend, motion.silence / 1000) * timing.speaking
    shown = timing.is_plain[beats.sounds]
    plain = Beats(beats.sounds[shown], beats.poses[shown])
    hold = (sounds.lengths[plain.sounds] - PLAIN_TRAVEL).clip(0) / 2
    shapes = pulled(shapes, sounds, plain, times, np.ones(len(hold)), hold, PLAIN_TRAVEL)
    shapes = with_vowels(shapes, sounds, beats, times, blend)
    shapes *= (1 - press - bite).clip(0)
    shapes[[SHAPES.index(name) for name in TOUCHING]] = press, bite
    return shapes


def least_weights(shapes: Floats, amounts: Amounts) -> Floats:
    """[shape, pose]. A mouth that is turned down is meant to be hard to read."""
    sizes = np.array([amounts.jaw if name == "aa" else amounts.lips for name in SHAPES]).clip(0, 1)
    return np.asarray(KEPT * (shapes / IN_FULL[:, None]).clip(0, 1) ** 3 * sizes)
