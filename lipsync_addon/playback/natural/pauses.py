"""The poses that a line is played on, and how far the mouth rests on each."""

import math

import numpy as np

from ...core.arrays import Floats
from ...core.settings import Motion
from .beats import LEAD
from .coarticulation import ROUNDED, ROUNDED_EXTRA
from .sounds import Sounds, windows

# How far the mouth relaxes, by the length of a pause in seconds. A short one is only a catch in the voice.
RELAXING = ((0.06, 0.4), (0.0, 0.7))
# The mouth begins to close while its last sound dies away. In seconds.
FADING = 0.07


def poses(sounds: Sounds, motion: Motion, fps: float, earliest: float) -> tuple[int, Floats]:
    """The first frame, and the time in the middle of each pose. On twos, poses start on frames 1, 3, 5 and so on."""
    step = max(motion.step, 1)
    margin = 0.3 + 3 * step / fps
    first = math.floor((min(sounds.starts[0] - motion.rise_time / 1000, earliest) - margin) * fps / step) * step + 1
    last = math.ceil((sounds.ends[-1] + motion.close_time / 1000 + margin) * fps)
    return first, (np.arange(first, last, step) + (step - 1) / 2) / fps


def relaxation(sounds: Sounds, times: Floats, motion: Motion) -> Floats:
    """1 where the mouth rests between utterances, and less in the pauses within one."""
    paused = sounds.pauses > 0
    extra = sounds.among(ROUNDED) * ROUNDED_EXTRA
    stops = np.append(times[0] - 10, sounds.ends + extra)[paused]
    resumes = np.append(sounds.starts - extra, times[-1] + 10)[paused]
    lengths = sounds.pauses[paused]
    final = lengths >= motion.silence / 1000
    closing = np.where(final, motion.close_time / 1000 + LEAD, lengths * 0.6)
    rising = np.where(final, motion.rise_time / 1000, lengths * 0.4)
    depths = np.where(final, 1, np.interp(lengths, *RELAXING))
    return windows(times, (stops - FADING, stops + closing), (resumes - rising, resumes), depths).clip(0, 1)
