"""The passes of `natural`, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Floats
from ...core.mouth.movements import BITE, JAW_OPEN, PART, PRESS, ROUND, SPREAD, MouthMotion
from ...core.mouth.nearest_mix import nearest_mix
from ...core.mouth.poses import TYPICAL_LIPS
from ...core.settings import Motion
from ...core.timeline import Cue, Frames, Take
from ...core.visemes import SHAPES, TONGUE_UP
from ...core.vocalisations import BREATH
from ..grid import held
from ..sizes import directed_sizes, voice_sizes
from ..table import TONGUE_TIP_SHAPES
from .articulation import Amounts, articulate
from .beats import LEAD
from .phonetics import fitted
from .singing import sung_sizes
from .sounds import windows
from .timing import Timing, timing_of
from .tongue import flicks
from .viseme_weights import least_weights, shapes_made
from .word_stress import stress_sizes

# Shapes that sum to more than 1.5 tear most faces.
MOST_OVERDRIVE = 0.5
BREATH_JAW, BREATH_PART = 0.13, 0.3
BREATH_PARTING = 0.15  # seconds
# By the seconds between poses. With few of them, more is lost in each jump, and a small movement is a flicker.
COARSENESS = ((1 / 24, 1 / 12), (1, 2))


def play_natural(cues: Sequence[Cue], take: Take, motion: Motion, fps: float) -> Frames:
    """Play a table of at least one cue. The take gives their phones, level and pitch, where it has them."""
    breaths = _breaths(cues, take)
    timing = timing_of(cues, take, motion, fps, earliest=breaths.min(initial=np.inf) - BREATH_PARTING)
    whole, sung = amounts_of(timing, take, motion), sung_sizes(timing.sounds, timing.times, take)
    amounts = Amounts(whole.jaw * sung, whole.lips * sung)  # the tongue does not shrink between syllables
    movements = _breathing(timing, amounts, breaths, articulate(timing, amounts, motion, fitted()))
    mouth = _mouth(timing, amounts, motion, movements, _overdrive(timing, take, motion))
    channels = nearest_mix(_within_one(mouth, amounts), TYPICAL_LIPS)
    tongue = flicks(timing.sounds, TONGUE_TIP_SHAPES, timing.times)
    channels[TONGUE_UP] = (tongue * np.maximum(*whole).clip(0, 1) * (1 - channels["PP"])).round(6)
    frames = Frames(timing.first, channels, "BEZIER", mouth=mouth)
    return held(frames, motion.step) if motion.step else frames


def amounts_of(timing: Timing, take: Take, motion: Motion) -> Amounts:
    """Every later pass takes the size of the mouth from these, pose by pose."""
    heard = timing.times + LEAD
    sizes = voice_sizes(take, heard, motion.loudness) * stress_sizes(take, heard)
    strength = motion.strength * directed_sizes(take, heard) * sizes
    return Amounts(strength * motion.jaw, strength * motion.lips)


def _overdrive(timing: Timing, take: Take, motion: Motion) -> Floats:
    """A shout or the artist may take a rig past its range, but a stressed syllable does not."""
    heard = timing.times + LEAD
    turned_up = motion.strength * max(motion.jaw, motion.lips) * voice_sizes(take, heard, motion.loudness)
    return np.asarray(((1 if motion.in_range else turned_up) * directed_sizes(take, heard) - 1).clip(0, MOST_OVERDRIVE))


def _breaths(cues: Sequence[Cue], take: Take) -> Floats:
    """[breath, start or end] of those that lead into a phrase. The lips stay apart until it begins."""
    breaths = np.array([sound[:2] for sound in take.vocalisations if sound.kind == BREATH]).reshape(-1, 2)
    starts = np.append([cue.start for cue in cues], np.inf)
    phrases = starts[np.searchsorted(starts, breaths.mean(axis=1))]
    return np.asarray(np.column_stack([breaths[:, 0], phrases])[phrases - breaths[:, 1] < 0.5])


def _breathing(timing: Timing, amounts: Amounts, breaths: Floats, movements: Mapping[str, Floats]) -> dict[str, Floats]:
    starts, ends = breaths.T - LEAD
    parted = windows(
        timing.times, (starts - BREATH_PARTING / 2, starts + BREATH_PARTING), (ends - BREATH_PARTING, ends)
    )
    parted = parted.clip(0, 1) * (1 - timing.speaking) * (1 - movements[PRESS] - movements[BITE]).clip(0)
    more = {JAW_OPEN: BREATH_JAW * amounts.jaw, PART: BREATH_PART * amounts.lips}
    return {name: values + parted * more.get(name, 0) for name, values in movements.items()}


def _mouth(
    timing: Timing, amounts: Amounts, motion: Motion, movements: Mapping[str, Floats], overdrive: Floats
) -> MouthMotion:
    shapes = shapes_made(timing, motion, movements[PRESS], movements[BITE])
    mouth = MouthMotion(
        movements,
        dict(zip(SHAPES, shapes, strict=True)),
        dict(zip(SHAPES, least_weights(shapes, amounts), strict=True)),
        overdrive * shapes.any(axis=0),
        float(np.interp(timing.times[1] - timing.times[0], *COARSENESS)),
    )
    # Rounded, so that float noise puts no keys on a held shape.
    return mouth.each(lambda values: values.round(6))


def _within_one(mouth: MouthMotion, amounts: Amounts) -> MouthMotion:
    """For weights that must sum to 1 at most. Where there is no room to turn up both, the jaw goes before the lips."""
    both = np.maximum(np.minimum(*amounts), 1)
    eased = {name: mouth.movements[name] / both for name in (ROUND, SPREAD)}
    return replace(mouth, movements={**mouth.movements, **eased}, overdrive=np.zeros(len(both)))
