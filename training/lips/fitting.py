"""The numbers that best explain the measured lips without straying far from what phonetics expects."""

from collections.abc import Callable

import numpy as np

from lipsync_addon.core.arrays import Floats
from lipsync_addon.core.mouth.movements import PRESS, lips_of
from lipsync_addon.core.settings import Motion
from lipsync_addon.playback.natural.articulation import articulate
from lipsync_addon.playback.natural.motion import amounts_of
from lipsync_addon.playback.natural.phonetics import Numbers
from lipsync_addon.playback.natural.timing import timing_of
from training.lips.clips import Clip
from training.lips.expectations import EXPECTED

FPS = 25
# However many clips there are, they are one speaker with one sentence. They count as this many independent frames.
EVIDENCE = 1000
# Real lips can part within one frame of film, but on a character that flickers. So shaking counts as a miss too.
STEADINESS = 0.25
PRESSING = 6.0  # millimetres that lips go on moving once they have met
ROUNDS = 5
LEADS = np.arange(-0.06, 0.061, 0.01)  # seconds by which the sound of a video may be off its picture
_NUDGE = 0.02

USUAL = {name: expected.value for name, expected in EXPECTED.items()}


class Trial:
    """Holds the mouth against a clip's lips. How big the speaker's mouth is makes no difference."""

    def __init__(self, clip: Clip) -> None:
        self.clip, self.motion = clip, Motion()
        self.timing = timing_of(clip.take.cues or (), clip.take, self.motion, FPS)
        self.real = _standardised(clip.lips)

    def movements(self, numbers: Numbers) -> dict[str, Floats]:
        return articulate(self.timing, amounts_of(self.timing, self.clip.take, self.motion), self.motion, numbers)

    def lips(self, numbers: Numbers) -> Floats:
        return lips_of(self.movements(numbers))

    def seen(self, lips: Floats, lead: float) -> Floats:
        return _standardised(np.array([np.interp(self.clip.times - lead, self.timing.times, row) for row in lips]))

    def best_lead(self, numbers: Numbers) -> float:
        lips = self.lips(numbers)
        return float(max(LEADS, key=lambda lead: float(self.seen(lips, lead)[0] @ self.real[0])))

    def correlations(self, numbers: Numbers) -> Floats:
        """Of the gap and of the width."""
        return np.asarray((self.seen(self.lips(numbers), self.best_lead(numbers)) * self.real).mean(axis=1))


def fit(clip: Clip) -> dict[str, float]:
    """Gauss-Newton on the logarithms of the numbers, each in units of its doubt."""
    trial = Trial(clip)
    lead, weight = trial.best_lead(USUAL), np.sqrt(EVIDENCE / len(clip.times))

    def misses(strays: Floats) -> Floats:
        movements = trial.movements(_numbers(strays))
        lips = lips_of(movements)
        parting = lips[0] - PRESSING * movements[PRESS]
        shake = STEADINESS * np.diff(parting, 2) / parting.std()
        return np.concatenate([weight * (trial.seen(lips, lead) - trial.real).ravel(), weight * shake, strays])

    strays = np.zeros(len(EXPECTED))
    for _ in range(ROUNDS):
        strays = _improved(strays, misses)
    return {name: round(value, 3) for name, value in _numbers(strays).items()}


def _improved(strays: Floats, misses: Callable[[Floats], Floats]) -> Floats:
    now = misses(strays)
    slopes = np.array([(misses(strays + nudge) - now) / _NUDGE for nudge in np.eye(len(strays)) * _NUDGE])
    step = np.linalg.solve(slopes @ slopes.T, -slopes @ now)
    return min((strays + share * step for share in (0, 0.5, 1, 1.5)), key=lambda tried: np.sum(misses(tried) ** 2))


def _numbers(strays: Floats) -> dict[str, float]:
    return {
        name: float(value * np.exp(doubt * stray))
        for (name, (value, doubt)), stray in zip(EXPECTED.items(), strays, strict=True)
    }


def _standardised(rows: Floats) -> Floats:
    return np.asarray((rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True))
