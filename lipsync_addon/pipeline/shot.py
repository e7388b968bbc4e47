"""What a bake is given: one character, its lines, and what was baked on it before."""

import hashlib
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from .. import formats
from ..core.arrays import Floats
from ..core.edits.directions import Directions
from ..core.files import file_digest
from ..core.messages import Message
from ..core.mouth.movements import MOVEMENTS
from ..core.settings import Motion, Settings
from ..core.timeline import Cue, Signal, Take
from ..core.visemes import SHAPES, TONGUE_UP
from ..core.warps import Warp, moments_at, played_at
from ..keys.record import Polish, Record
from ..mapping.face.rig import FaceRig
from ..mapping.retarget import Address, Rig
from ..playback import STYLES
from .lip_seal import Expression

USUAL_COLUMNS = (*SHAPES, TONGUE_UP)
NATURAL_COLUMNS = (*USUAL_COLUMNS, *MOVEMENTS)

# The ids of lines that are no strips. Any other, such as a batch row's, is treated as the panel's is.
PANEL = "panel"  # the same file again is the same line, wherever it starts
PLACED = "placed"  # each start is a line of its own


def digest_of(*values: object) -> str:
    return hashlib.sha1(repr(values).encode()).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Line:
    """One source, placed on a timeline. Times are seconds there, where frame n is n / fps."""

    name: str
    path: Path
    home: Any  # the scene that it is in
    origin: float  # where the source's time 0 falls, or the time 0 of its warp
    start: float = -math.inf  # the part that is heard
    end: float = math.inf
    id: str = ""  # a strip keeps its own through renames, and hands it on to its pieces and copies
    transcript: str = ""
    language: str = "auto"  # of the transcript
    voice: str = ""  # of a timing file that has several, or of a sound that has turns
    channel: str = ""  # "left" or "right", for only that side of a sound
    strength: float = 1.0
    style: str = ""  # in place of the character's motion settings
    emotion: str = ""  # in place of the character's
    emotion_amount: float = 1.0
    file_fps: float | None = None  # for a file that counts frames
    take: Take | None = None  # given by a script, in place of a file
    # Only for strips:
    sound: Any = None
    packed_digest: str = ""  # of a sound that is packed in the .blend
    track: int = 0  # of a movie
    timing: str = ""  # stands for all that decides how a retimed strip plays
    is_untimed: bool = False  # while that has yet to be measured
    warp: Warp = ()
    strength_curves: tuple[Callable[[float], float], ...] = ()  # of the time. They multiply the strength
    speaker: Any = None
    cast: tuple[tuple[str, Any], ...] = ()  # the voices of its sound that have a character
    own_voices: tuple[str, ...] = ()  # see `as_said_by`
    other_voices: tuple[str, ...] = ()
    metas: tuple[str, ...] = ()
    muted: bool = False
    problem: Message | None = None

    @property
    def is_strip(self) -> bool:
        return self.sound is not None

    @property
    def is_sound(self) -> bool:
        return self.take is None and (self.is_strip or not formats.is_timing_file(self.path))

    @property
    def label(self) -> str:
        return self.name if self.is_strip else self.path.name

    @property
    def speakers(self) -> list[Any]:
        return list(dict.fromkeys(filter(None, (self.speaker, *(character for _, character in self.cast)))))

    @property
    def takes_turns(self) -> bool:
        """Whether only some of the recording's voices may be its own."""
        return bool(self.own_voices or self.other_voices or (self.voice and (self.is_sound or self.take)))

    def as_said_by(self, parts: Collection[Any]) -> "Line":
        """A character says the voices that it was given. The strip's speaker, if it has none, says those left over."""
        if own := [(voice, character) for voice, character in self.cast if character in parts]:
            return replace(self, speaker=own[0][1], own_voices=tuple(sorted(voice for voice, _ in own)))
        if self.cast and self.speaker in parts:
            return replace(self, other_voices=tuple(sorted(voice for voice, _ in self.cast)))
        return replace(self, speaker=self.speaker or self.cast[0][1]) if self.cast else self

    def motion(self, usual: Motion) -> Motion:
        """A style leaves the timing against the sound as it is."""
        return replace(STYLES[self.style], advance=usual.advance) if self.style else usual

    def strengths(self, fps: float) -> Signal | None:
        """On the timeline, unless it is 1 throughout."""
        times, values = np.array([self.origin]), np.array([self.strength])
        if self.strength_curves:
            times = np.arange(round(self.start * fps), round(self.end * fps) + 1) / fps
            values = self.strength * np.prod([list(map(curve, times)) for curve in self.strength_curves], axis=0)
        return Signal(times, values.round(4)) if (values.round(4) != 1).any() else None

    @cached_property
    def heard(self) -> tuple[float, float]:
        """The part that is heard, in the source's own time."""
        return self.moment_at(self.start), self.moment_at(self.end)

    def played_at(self, moments: Floats) -> Floats:
        return self.origin + played_at(self.warp, moments)

    def moment_at(self, time: float) -> float:
        return float(moments_at(self.warp, np.array(time - self.origin)))

    @property
    def reading(self) -> str:
        """Stands for what its cues are made with, besides its source."""
        named = (self.language,) if self.language != "auto" and self.transcript.strip() else ()
        return hashlib.sha1(repr((self.transcript.split(), self.file_fps, *named)).encode()).hexdigest()

    @cached_property
    def digest(self) -> str:
        """Tells one source from another by content, so that moving or packing a file changes nothing."""
        if self.take:
            return hashlib.sha1(self.take.packed().encode()).hexdigest()
        part = "".join(f" {each}" for each in (self.track, self.channel) if each)
        return (self.packed_digest or file_digest(self.path)) + part

    def holds_any(self, cues: Sequence[Cue]) -> bool:
        """Whether any of its source's cues is in the part that is heard."""
        start, end = self.heard
        return any(cue.end > start and cue.start < end for cue in cues)


class Takes(Protocol):
    """The analyses and edits that the .blend keeps."""

    def heard(self, line: Line) -> Callable[[], Take] | None:
        """What unpacks the line's analysis, if there is one."""

    def cues(self, line: Line) -> Sequence[Cue] | None:
        """The line's cues as they are edited, if it has been analysed."""

    def directions(self, line: Line) -> Directions: ...

    def revision(self, line: Line) -> str:
        """Changes when the part of the line that is heard is edited, or it is analysed again."""

    def has_edits_of_other_recording(self, line: Line) -> bool: ...


class Staging(Protocol):
    """What the artist has the character do by themselves. Frames are those of keys."""

    def expression(self, rig: Rig, frames: Floats, added: Mapping[Address, Floats]) -> Expression:
        """The face under a line, with what an emotion has `added` to its shape keys."""

    def is_keyed(self, address: Address) -> bool: ...

    def named(self, name: str) -> Any:
        """The object, or else a LipSyncError."""

    def bearing(self, target: Any, frames: Floats) -> Floats:
        """Degrees [left or up, frame] by which an object, or its eyes, lie off the character's nose."""


@dataclass(frozen=True, eq=False)
class Shot:
    """All that a bake knows of a scene. Objects, scenes and the owners of curves are only ever compared."""

    name: str  # the character's
    fps: float  # frames of keys in a second
    shown_fps: float  # and frames of the scene, which differ under Time Stretching
    last_frame: int
    settings: Settings
    parts: Collection[Any]  # a strip whose speaker is among these is the character's
    lines: Sequence[Line]  # every strip that plays along with the scene, or the one file
    picked: Collection[Line] | None  # None is all its dialogue, of which only what is out of date is redone
    takes: Takes
    # A rig is read for the columns that a take turns out to have.
    rig: Callable[[tuple[str, ...]], Rig]
    setup: Callable[[], str]  # a digest of what the artist can set of the mapping
    has: Callable[[Address], bool]
    staging: Callable[[Sequence[Record]], Staging]  # from its records, once they are taken apart
    face_rig: Callable[[], FaceRig]
    records: Sequence[Record] = ()
    kept: Sequence[Polish] = ()  # polish that has no place at present
    known: Collection[str] = ()  # the lines that were baked on it from this scene
    foreign: Collection[str] = ()  # other characters' lines, on a control that they share
    elsewhere: Mapping[str, Sequence[Line]] = field(default_factory=dict)  # other scenes' strips, by id and by name

    def speaker_of(self, line: Line) -> str:
        return "none" if line.speaker is None else "own" if line.speaker in self.parts else "other"
