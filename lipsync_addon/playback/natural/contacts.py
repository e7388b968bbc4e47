"""The lips meet for p, b and m, and touch the teeth for f and v, whatever the jaw is doing."""

import numpy as np

from ...core.arrays import Floats
from ...core.visemes import TOUCHING, VOWELS
from .beats import in_full
from .phonetics import Numbers
from .sounds import windows
from .timing import Timing

QUICKEST = 0.06  # seconds left for the lips to part or meet, where a long contact is beside a short sound


def contacts(timing: Timing, numbers: Numbers) -> tuple[Floats, Floats]:
    """The press and the bite on each pose. Each is 1 on its beat, and they sum to 1 at most."""
    sounds, times = timing.sounds, timing.times
    # The lips are clear of a contact on the beat of the next one, and on that of a vowel which must be read.
    firm = (sounds.among(TOUCHING) | (sounds.among(VOWELS) & in_full(sounds)))[timing.beats.sounds]
    shown, at = timing.beats.sounds[firm], times[timing.beats.poses[firm]]
    before, after = np.append(-np.inf, at)[:-1], np.append(at, np.inf)[1:]
    arrive = (sounds.starts[shown] + numbers["contact arrives"]).clip(np.minimum(before + QUICKEST, at), at)
    leave = (sounds.ends[shown] - numbers["contact leaves"]).clip(at, np.maximum(after - QUICKEST, at))
    begin = np.maximum(arrive - timing.pace * numbers["contact closing"], before)
    finish = np.minimum(leave + timing.pace * numbers["contact opening"], after)
    press, bite = (
        windows(times, (begin[own], arrive[own]), (leave[own], finish[own])).clip(0, 1)
        for own in (sounds.among([name])[shown] for name in TOUCHING)
    )
    both = np.maximum(press + bite, 1)
    return press / both, bite / both
