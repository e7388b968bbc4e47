"""The passes of `natural`, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Floats
from ...core.mouth.movements import BITE, PRESS, ROUND, SPREAD, MouthMotion
from ...core.mouth.nearest_mix import nearest_mix
from ...core.mouth.poses import TYPICAL_LIPS
from ...core.settings import Motion
from ...core.timeline import Cue, Frames, Take
from ...core.visemes import SHAPES, TONGUE_UP
from ..grid import held
from ..sizes import directed_sizes, voice_sizes
from ..table import TONGUE_TIP_SHAPES
from .articulation import Amounts, articulate
from .beats import LEAD
from .phonetics import fitted
from .timing import Timing, timing_of
from .tongue import flicks
from .viseme_weights import least_weights, shapes_made

# Shapes that sum to more than 1.5 tear most faces.
MOST_OVERDRIVE = 0.5
# By the seconds between poses. With few of them, more is lost in each jump, and a small movement is a flicker.
COARSENESS = ((1 / 24, 1 / 12), (1, 2))


def play_natural(cues: Sequence[Cue], take: Take, motion: Motion, fps: float) -> Frames:
    """Play a table of at least one cue. The take gives their phones, level and pitch, where it has them."""
    timing = timing_of(cues, take, motion, fps)
    amounts = amounts_of(timing, take, motion)
    mouth = _mouth(timing, amounts, motion, articulate(timing, amounts, motion, fitted()))
    channels = nearest_mix(_within_one(mouth, amounts), TYPICAL_LIPS)
    tongue = flicks(timing.sounds, TONGUE_TIP_SHAPES, timing.times)
    channels[TONGUE_UP] = (tongue * np.maximum(*amounts).clip(0, 1) * (1 - channels["PP"])).round(6)
    frames = Frames(timing.first, channels, "BEZIER", mouth=mouth)
    return held(frames, motion.step) if motion.step else frames


def amounts_of(timing: Timing, take: Take, motion: Motion) -> Amounts:
    """Every later pass takes the size of the mouth from these, pose by pose."""
    heard = timing.times + LEAD
    strength = motion.strength * directed_sizes(take, heard) * voice_sizes(take, heard, motion.loudness)
    return Amounts(strength * motion.jaw, strength * motion.lips)


def _mouth(timing: Timing, amounts: Amounts, motion: Motion, movements: Mapping[str, Floats]) -> MouthMotion:
    shapes = shapes_made(timing, motion, movements[PRESS], movements[BITE])
    mouth = MouthMotion(
        movements,
        dict(zip(SHAPES, shapes, strict=True)),
        dict(zip(SHAPES, least_weights(shapes, amounts), strict=True)),
        (np.maximum(*amounts) - 1).clip(0, MOST_OVERDRIVE) * shapes.any(axis=0),
        float(np.interp(timing.times[1] - timing.times[0], *COARSENESS)),
    )
    # Rounded, so that float noise puts no keys on a held shape.
    return mouth.each(lambda values: values.round(6))


def _within_one(mouth: MouthMotion, amounts: Amounts) -> MouthMotion:
    """For weights that must sum to 1 at most. Where there is no room to turn up both, the jaw goes before the lips."""
    both = np.maximum(np.minimum(*amounts), 1)
    eased = {name: mouth.movements[name] / both for name in (ROUND, SPREAD)}
    return replace(mouth, movements={**mouth.movements, **eased}, overdrive=np.zeros(len(both)))
