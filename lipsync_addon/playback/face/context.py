"""What a face is played from: a stretch of frames, and all that the character says, hears and sees in it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.face import Face
from ...core.numerics import ease
from ...core.timeline import Gesture, Signal, Take
from .easing import within
from .prosody import Prosody, prosody_of
from .randomness import Moments

Rows = dict[str, Floats]

MARGIN = 1.5  # seconds that are worked out beyond each end, so that two stretches agree where they meet
FADE = 0.7
_AROUND_SPEECH = 0.5
_DICE_MARGIN = 6.0


class SpokenLine(NamedTuple):
    """One of the character's lines, on the timeline."""

    take: Take
    origin: float = 0.0
    seed: str = ""  # stands for its recording
    emotions: Sequence[tuple[str, Signal]] = ()  # with their amounts. One without a name is the character's
    end: float = math.inf  # of its strip


@dataclass(frozen=True, eq=False)
class FaceContext:
    first: int
    last: int
    fps: float
    face: Face
    lines: Sequence[SpokenLine]
    heard: Sequence[tuple[float, float]] = ()  # when others speak
    # From times to the degrees [left or up, time] by which what it looks at lies off its nose.
    attention: Callable[[Floats], Floats] = lambda times: np.zeros((2, len(times)))
    joined: tuple[bool, bool] = (False, False)  # whether another stretch goes on from each end
    listener: str = ""  # seeds the time between lines. Without it, that moves along with the first line
    by_emotion: Sequence[SpokenLine] = ()  # the lines, if they are cut where their emotion changes
    lingering: Sequence[SpokenLine] = ()  # the line before, of which only the emotions and the end are known
    others: Sequence[SpokenLine] = ()  # the lines that it hears, as far as they are known
    own_lids: Callable[[Floats], Floats] = lambda times: np.zeros(len(times))  # how far the artist has shut them
    by_chance: dict[str, list[Gesture]] = field(default_factory=dict)  # filled in as the gestures are played

    @cached_property
    def shown(self) -> slice:
        """The part of `times` that is from the first frame to the last."""
        return slice(margin := round(MARGIN * self.fps) + 1, -margin)

    @cached_property
    def times(self) -> Floats:
        return np.arange(self.first - self.shown.start, self.last + self.shown.start + 1) / self.fps

    @cached_property
    def fade(self) -> Floats:
        """0 at both ends. All that is left to chance is multiplied by it."""
        return self._fade((False, False))

    @cached_property
    def lasting(self) -> Floats:
        """0 only at an end where the face comes to rest."""
        return self._fade(self.joined)

    @cached_property
    def aim(self) -> Floats:
        return self.attention(self.times)

    @cached_property
    def prosody(self) -> Prosody:
        return prosody_of([line.take for line in self.lines])

    @cached_property
    def moments(self) -> Moments:
        """Within a line they belong to its recording, so that the same words get the same face wherever they are."""
        seed, first = self.face.seed, self.lines[0]
        origin, name = (0.0, self.listener) if self.listener else (first.origin, first.seed)
        found = Moments.between(self.times[0] - _DICE_MARGIN, self.times[-1] + _DICE_MARGIN, origin, f"{seed} {name}")
        spoken = [(line.take.cues[0].start, line.take.cues[-1].end, line) for line in self.lines if line.take.cues]
        starts = np.array([start - _AROUND_SPEECH for start, _, _ in spoken])
        ends = np.array([end + _AROUND_SPEECH for _, end, _ in spoken])
        parts = [found.only(~within(found.times, starts, ends))]
        for (_, _, line), start, end in zip(spoken, starts, np.minimum(ends, [*starts[1:], np.inf]), strict=False):
            parts.append(Moments.between(start, end, line.origin, f"{seed} {line.seed}"))
        every = Moments(np.concatenate([part.times for part in parts]), np.concatenate([part.bits for part in parts]))
        return every.only(np.argsort(every.times, kind="stable"))

    @cached_property
    def speaking(self) -> Mask:
        """For each of the `moments`. A short pause counts as speech."""
        starts, ends = self.prosody.phrases.T
        return within(self.moments.times, starts - _AROUND_SPEECH, ends + _AROUND_SPEECH)

    def directed(self, kind: str) -> list[Gesture]:
        return [each for line in self.lines for each in getattr(line.take, kind) or ()]

    def gestures(self, kind: str, chance: Floats, clear: float = 0.0) -> list[Gesture]:
        """The artist's, and those of `chance` [gesture, (start, end, size)] that are `clear` seconds away from them."""
        directed = self.directed(kind)
        starts, ends = np.array([each[:2] for each in directed]).reshape(-1, 2).T
        # Of the artist's that begin before one ends, all must have ended before it begins.
        is_free = np.searchsorted(np.sort(starts), chance[:, 1] + clear) == np.searchsorted(
            np.sort(ends), chance[:, 0] - clear, "right"
        )
        self.by_chance[kind] = [Gesture(start, end, kind, size) for start, end, size in chance[is_free].tolist()]
        return [*self.by_chance[kind], *(each for each in directed if each.size)]

    def after(self, times: Floats, delay: float, length: float) -> Mask:
        """Which of the `moments` come so soon after any of these times."""
        return within(self.moments.times, times + delay, times + delay + length)

    def _fade(self, goes_on: tuple[bool, bool]) -> Floats:
        depths = self.times - self.first / self.fps, self.last / self.fps - self.times
        start, end = (
            np.ones(len(depth)) if on else ease(depth / FADE) for depth, on in zip(depths, goes_on, strict=True)
        )
        return start * end
