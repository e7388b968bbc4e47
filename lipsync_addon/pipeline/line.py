"""A line of speech as plain values. Scenes, sounds and characters stand in it as their `session_uid`s."""

import hashlib
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import formats
from ..core.arrays import Floats
from ..core.files import file_digest
from ..core.messages import LipSyncError, Message
from ..core.settings import Motion
from ..core.timeline import Cue, Signal, Take
from ..core.warps import Warp, moments_at, played_at
from ..playback import STYLES

# The ids of lines that are no strips. Any other, such as a batch row's, is treated as the panel's is.
PANEL = "panel"  # the same file again is the same line, wherever it starts
PLACED = "placed"  # each start is a line of its own


@dataclass(frozen=True, eq=False)
class Source:
    """A sound, a timing file or a script's take, and how it is to be read."""

    path: Path
    take: Take | None = None  # given by a script, in place of a file
    sound: int = 0  # of a strip
    packed_digest: str = ""  # of a sound that is packed in the .blend
    was_baked: bool = False  # that sound, at any time
    track: int = 0  # of a movie
    channel: str = ""  # "left" or "right", for only that side of a sound
    transcript: str = ""
    language: str = "auto"  # of the transcript
    voice: str = ""  # of a timing file that has several, or of a sound that has turns
    file_fps: float | None = None  # for a file that counts frames

    @property
    def is_sound(self) -> bool:
        return self.take is None and (bool(self.sound) or not formats.is_timing_file(self.path))

    @cached_property
    def digest(self) -> str:
        """Tells one source from another by content, so that moving or packing a file changes nothing."""
        if self.take:
            return hashlib.sha1(self.take.packed().encode()).hexdigest()
        part = "".join(f" {each}" for each in (self.track, self.channel) if each)
        return (self.packed_digest or file_digest(self.path)) + part

    @cached_property
    def reading(self) -> str:
        """Stands for what its cues are made with, besides its content."""
        named = (self.language,) if self.language != "auto" and self.transcript.strip() else ()
        return hashlib.sha1(repr((self.transcript.split(), self.file_fps, *named)).encode()).hexdigest()


class Level(NamedTuple):
    """A number of a strip that may be animated. Its three parts multiply, and the signals are on the timeline."""

    value: float = 1.0
    keyed: Signal | None = None
    is_evaluated: bool = False  # whether a driver or the NLA gives it a value
    evaluated: Signal | None = None  # that value, which only a bake knows

    def shifted(self, seconds: float) -> "Level":
        keyed, evaluated = (each and replace(each, times=each.times + seconds) for each in (self.keyed, self.evaluated))
        return self._replace(keyed=keyed, evaluated=evaluated)


LEVELS = ("strength", "emotion_amount", "second_amount")


class Delivery(NamedTuple):
    """How one line is played, unlike the character's others."""

    strength: Level = Level()
    style: str = ""  # in place of the character's motion settings
    emotion: str = ""  # in place of the character's
    emotion_amount: Level = Level()
    second_emotion: str = ""  # on top of the first
    second_amount: Level = Level()

    @property
    def levels(self) -> list[Level]:
        return [getattr(self, name) for name in LEVELS]

    @property
    def emotions(self) -> tuple[tuple[str, Level], ...]:
        """The first has no name if it is the character's."""
        both = (self.emotion, self.emotion_amount), (self.second_emotion, self.second_amount)
        return both if self.second_emotion else both[:1]

    def shifted(self, seconds: float) -> "Delivery":
        levels: Any = {name: level.shifted(seconds) for name, level in zip(LEVELS, self.levels, strict=True)}
        return self._replace(**levels)


class Casting(NamedTuple):
    """Who says a line."""

    speaker: int | None = None
    voices: tuple[tuple[str, int], ...] = ()  # those of its sound that have a character
    own_voices: tuple[str, ...] = ()  # see `Line.as_said_by`
    other_voices: tuple[str, ...] = ()

    @property
    def speakers(self) -> list[int]:
        return list(dict.fromkeys(filter(None, (self.speaker, *(character for _, character in self.voices)))))


@dataclass(frozen=True, eq=False)
class Line:
    """One source, placed on a timeline. Times are seconds there, where frame n is n / fps."""

    name: str
    source: Source
    home: int  # the scene that it is in
    origin: float  # where the source's time 0 falls, or the time 0 of its warp
    start: float = -math.inf  # the part that is heard
    end: float = math.inf
    id: str = ""  # a strip keeps its own through renames, and hands it on to its pieces and copies
    delivery: Delivery = Delivery()  # noqa: RUF009  a tuple
    casting: Casting = Casting()  # noqa: RUF009
    metas: tuple[str, ...] = ()
    timing: str = ""  # stands for all that decides how a retimed strip plays
    warp: Warp | None = ()  # None while that has yet to be measured
    muted: bool = False
    problem: Message | None = None

    @property
    def is_strip(self) -> bool:
        return bool(self.source.sound)

    @property
    def label(self) -> str:
        return self.name if self.is_strip else self.source.path.name

    @property
    def can_be_read(self) -> bool:
        try:
            return not self.problem and bool(self.source.digest)
        except LipSyncError:
            return False

    @property
    def takes_turns(self) -> bool:
        """Whether only some of the recording's voices may be its own."""
        source, casting = self.source, self.casting
        return bool(casting.own_voices or casting.other_voices or (source.voice and (source.is_sound or source.take)))

    def read_with(self, **changes: Any) -> "Line":
        """With these fields of its source changed."""
        return replace(self, source=replace(self.source, **changes))

    def as_said_by(self, parts: Collection[int]) -> "Line":
        """A character says the voices that it was given. The strip's speaker, if it has none, says those left over."""
        speaker, voices, *_ = self.casting
        if own := {voice: character for voice, character in voices if character in parts}:
            return replace(self, casting=Casting(next(iter(own.values())), voices, tuple(sorted(own))))
        if voices and speaker in parts:
            return replace(self, casting=Casting(speaker, voices, (), tuple(sorted(dict(voices)))))
        return replace(self, casting=Casting(speaker or voices[0][1], voices)) if voices else self

    def motion(self, usual: Motion) -> Motion:
        """A style leaves the timing against the sound as it is."""
        return replace(STYLES[self.delivery.style], advance=usual.advance) if self.delivery.style else usual

    def frame_times(self, fps: float) -> Floats:
        return np.arange(round(self.start * fps), round(self.end * fps) + 1) / fps

    def signal_of(self, level: Level, fps: float, evaluated: bool = True) -> Signal:
        """One of its levels, on the timeline."""
        times, values = np.array([self.origin]), np.array([level.value])
        for animated in filter(None, (level.keyed, level.evaluated if evaluated else None)):
            times = self.frame_times(fps)
            values = values * np.interp(times, animated.times, animated.values)
        return Signal(times, values.round(4))

    def strengths(self, fps: float, evaluated: bool = True) -> Signal | None:
        """Unless it is 1 throughout."""
        signal = self.signal_of(self.delivery.strength, fps, evaluated)
        return signal if (signal.values != 1).any() else None

    def emotions(self, fps: float, evaluated: bool = True) -> list[tuple[str, Signal]]:
        return [(name, self.signal_of(level, fps, evaluated)) for name, level in self.delivery.emotions]

    @property
    def is_evaluated(self) -> bool:
        return any(level.is_evaluated for level in self.delivery.levels)

    @cached_property
    def heard(self) -> tuple[float, float]:
        """The part that is heard, in the source's own time."""
        return self.moment_at(self.start), self.moment_at(self.end)

    def played_at(self, moments: Floats) -> Floats:
        return self.origin + played_at(self.warp or (), moments)

    def moment_at(self, time: float) -> float:
        return float(moments_at(self.warp or (), np.array(time - self.origin)))

    def holds_any(self, cues: Sequence[Cue]) -> bool:
        """Whether any of its source's cues is in the part that is heard."""
        start, end = self.heard
        return any(cue.end > start and cue.start < end for cue in cues)


Group = tuple[Line, ...]  # lines close enough to be played as one
