"""What a bake is given: a shot of plain values, and the two things that it may ask for more."""

import hashlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from ..core.arrays import Floats, Indices
from ..core.edits.directions import Directions
from ..core.edits.rereading import Rereading
from ..core.mouth.movements import MOVEMENTS
from ..core.settings import Settings
from ..core.timeline import Cue, Take
from ..core.visemes import SHAPES, TONGUE_UP
from ..keys.record import Polish, Record
from ..mapping.board.controls import Slider
from ..mapping.face.rig import FaceRig
from ..mapping.retarget import Address, Rig
from .line import Line
from .lip_seal import Expression

USUAL_COLUMNS = (*SHAPES, TONGUE_UP)
NATURAL_COLUMNS = (*USUAL_COLUMNS, *MOVEMENTS)


def digest_of(*values: object) -> str:
    return hashlib.sha1(repr(values).encode()).hexdigest()[:16]


class Version(NamedTuple):
    """One of the files that hold the same take."""

    first: str  # the digest of the first of them
    delay: float = 0.0  # seconds by which it plays later than that


class Takes(Protocol):
    """The analyses and edits that the .blend keeps."""

    versions: dict[str, Version]  # by digest, of the takes that have come in several files

    def heard(self, line: Line) -> Callable[[], Take] | None:
        """What unpacks the line's analysis, if there is one."""

    def shown(self, line: Line) -> Take | None:
        """As it is edited, if it has been analysed."""

    def cues(self, line: Line) -> Sequence[Cue] | None:
        """The line's cues as they are edited, if it has been analysed."""

    def directions(self, line: Line) -> Directions: ...

    def revision(self, line: Line) -> str:
        """Changes when the part of the line that is heard is edited, or it is analysed again."""

    def knows(self, line: Line) -> bool:
        """Whether its file has been heard, with whichever transcript."""

    def sounds(self, line: Line) -> Mapping[str, Callable[[], Take]]:
        """By digest, the takes that the line's may be another version of. None, once its file is known."""

    def relate(self, line: Line, matches: Mapping[str, tuple[float, float]]) -> None:
        """Makes the line's file a version of the likeliest of the takes that it holds, and shares their directions.

        Each has the seconds by which the line's file plays it later, and the ratio of their lengths, up to 1.
        """

    def other_version(self, line: Line) -> tuple[Callable[[], Take], float] | None:
        """The analysis, with the same transcript, of another file of the line's take, and the delay from that one."""

    def earlier(self, line: Line) -> Sequence[str]:
        """The digests of the takes that the line has replaced, whose directions have not been carried over."""


class OwnCurves(Protocol):
    """What the artist has the character do by themselves. Frames are those of keys."""

    def values(self, address: Address, frames: Floats) -> Floats: ...

    def keys(self, address: Address) -> Floats: ...


class Character(Protocol):
    """What is too slow to read of a character until a line is known to need it."""

    def rig(self, columns: tuple[str, ...]) -> Rig: ...

    def face_rig(self) -> FaceRig: ...

    def on_constraints(self, rig: FaceRig) -> FaceRig:
        """With the head and the eyes off the curves of their bones, where they can be."""

    def board(self) -> object:
        """The owner of the sliders' curves. It is made if there is none."""

    def board_sliders(self, with_face: bool) -> Collection[Slider]:
        """Those that would move anything. Raises if the rig cannot take them."""

    def mapping_digest(self) -> str:
        """Of what the artist can set of the mapping."""

    def has(self, address: Address) -> bool: ...

    def own_curves(self, taken_apart: Sequence[Record]) -> OwnCurves: ...

    def expression(self, rig: Rig, own: Callable[[Address], Floats]) -> Expression:
        """The face under a line, where `own` gives the value of any number on each of its frames."""

    def shut_lids(self, rig: FaceRig, own: Callable[[Address], Floats]) -> Floats | float:
        """How far the artist has shut them, by any means."""

    def estimated_bearing(self, targets: Indices, frames: Floats) -> Floats:
        """Degrees [left or up, frame] by which each frame's object, or its eyes, lie off the nose, by keys alone."""

    def evaluated_bearing(self, targets: Indices, frames: Floats, later: Collection[float] = ()) -> Floats:
        """The same as the scene plays it, which only a bake may ask. It will ask as far as the `later` frames."""


@dataclass(frozen=True, eq=False)
class Shot:
    """One character's lines, and what was baked on it before. The owners of curves are only ever compared."""

    name: str  # the character's
    fps: float  # frames of keys in a second
    shown_fps: float  # and frames of the scene, which differ under Time Stretching
    last_frame: int
    settings: Settings
    parts: Collection[int]  # a strip whose speaker is among these is the character's
    lines: Sequence[Line]  # every strip that plays along with the scene, or the one file
    picked: Collection[Line] | None = None  # None is all its dialogue, of which only what is out of date is redone
    look_at: int | None = None  # the object that the settings name
    board: object = None  # the owner of its sliders' curves, if it has any
    records: Sequence[Record] = ()
    kept: Sequence[Polish] = ()  # polish that has no place at present
    known: Collection[str] = ()  # the lines that were baked on it from this scene
    foreign: Collection[str] = ()  # other characters' lines, on a control that they share
    elsewhere: Mapping[str, Sequence[Line]] = field(default_factory=dict)  # other scenes' strips, by id and by name
    versions: Mapping[str, Version] = field(default_factory=dict)  # by digest
    rereadings: Mapping[str, tuple[str, Rereading]] = field(
        default_factory=dict
    )  # to carry over, from digest to digest

    def version(self, digest: str) -> Version:
        return self.versions.get(digest) or Version(digest)

    def speaker_of(self, line: Line) -> str:
        speaker = line.casting.speaker
        return "none" if speaker is None else "own" if speaker in self.parts else "other"
