"""A line as it falls on the frames: all that is known before the mouth is moved."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Indices, Mask
from ...core.phones import Sound, sounds_of
from ...core.settings import Motion
from ...core.timeline import Cue, Take
from ...core.visemes import TOUCHING, VOWELS
from .beats import Beats, find_beats, retimed
from .coarticulation import bridged
from .pauses import poses, relaxation
from .sounds import Sounds
from .stress import Stress, stress_of

# These have a consonant's shape, but are seen as plainly as a vowel.
PLAIN_PHONES = ("l", "er")
# So is any consonant that is held for this many seconds.
HELD = 0.25
# Movements are slower by these factors: from crisp to smooth, and where the frames are too few to show quick ones.
PACE_BY_SMOOTHNESS, PACE_BY_FPS = ((0, 0.5, 1), (0.6, 1, 1.5)), ((12, 23), (1.9, 1))


@dataclass(frozen=True, eq=False)
class Timing:
    first: int  # the frame of the first pose
    times: Floats  # of the poses
    sounds: Sounds  # moved onto their beats
    beats: Beats
    is_plain: Mask  # for each sound, whether it is a plain phone or a held consonant
    # A cue may hold several phones, which are its parts.
    kinds: Sequence[tuple[str, str]]  # each shape and phone that is said; the phone is empty where it is not known
    parts: Indices  # into `kinds`
    edges: Floats  # of the parts, which leave no gaps
    stress: Stress
    speaking: Floats  # for each pose: 0 at rest, and less than 1 in a pause
    pace: float  # the time that every movement takes, as a multiple of the usual


def timing_of(cues: Sequence[Cue], take: Take, motion: Motion, fps: float, earliest: float = np.inf) -> Timing:
    """The mouth may have to move from an `earliest` time before its first sound."""
    spoken = Sounds.of(cues)
    first, times = poses(spoken, motion, fps, earliest)
    parts = list(sounds_of(cues, take.phones) if take.phones else ()) or [Sound(*cue[:3], "") for cue in cues]
    starts = np.array([part.start for part in parts])
    owners = (np.searchsorted(spoken.starts, starts, "right") - 1).clip(0)
    is_plain = np.bincount(owners, [part.phone in PLAIN_PHONES for part in parts], len(cues)) > 0
    is_plain |= (spoken.lengths >= HELD) & ~spoken.among((*VOWELS, *TOUCHING))
    beats = find_beats(spoken, times, fps, is_plain)
    sounds = retimed(spoken, beats, times)

    # A cue's first part takes its share of the pause before it, and the others keep their places within the cue.
    within = (starts - spoken.starts[owners]) / (spoken.ends - spoken.starts)[owners]
    bounds = bridged(sounds, times)
    inner = sounds.starts[owners] + within * (sounds.ends - sounds.starts)[owners]
    edges = np.append(np.where(np.diff(owners, prepend=-1) > 0, bounds[owners], inner), bounds[-1])
    edges[0] = bounds[0]
    kinds: dict[tuple[str, str], int] = {}
    numbers = np.array([kinds.setdefault(part[2:], len(kinds)) for part in parts])
    stress, speaking = stress_of(spoken, take, times), 1 - relaxation(sounds, times, motion)
    pace = float(np.interp(motion.smoothness, *PACE_BY_SMOOTHNESS) * np.interp(fps, *PACE_BY_FPS))
    return Timing(first, times, sounds, beats, is_plain, list(kinds), numbers, edges, stress, speaking, pace)
