"""What a bake remembers beside the keys that it wrote. The fields' names and the columns are stored data."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.layers import Gesture, Retiming
from ..core.packing import pack, unpack
from ..core.warps import Warp, played_at
from ..mapping.retarget import Address, Channel
from . import keyframes as k

CurveName = tuple[str, int]  # data path and index
MOST_OTHERS = 500

# Further columns of `Curve.speech`: the line's place in `Record.lines`, and a number for each unbroken span.
LINE, SPAN = k.COLUMNS, k.COLUMNS + 1
# Further columns of `Curve.written`. SPAN is there a number for spans that touch, or the row of an own key.
ROLE, REPLACES_NEXT, SLIP = SPAN + 1, SPAN + 2, SPAN + 3
OWN, HOLD, SPEECH, POSE = range(4)  # a HOLD key keeps the artist's curve in shape beside a span

# Further columns of `Polish.poses`, and the columns of `Polish.stretches` for each of its two ends.
SOUND, WHOLE, UNDER = k.COLUMNS, k.COLUMNS + 1, k.COLUMNS + 2
END_TIME, END_SOUND, END_WHOLE, END_REACH = range(4)


class Clock(NamedTuple):
    """From `since` seconds into a source, its time t is keyed on the frame `zero + t * rate`."""

    since: float
    zero: float
    rate: float


@dataclass(frozen=True)
class Baked:
    """A line as it was baked."""

    key: str  # the same on every part of the character
    id: str  # of its strip, or of the way in which its file was given
    name: str
    path: str
    digest: str
    is_strip: bool
    speaker: str  # whose strip it was: "own", "other" or "none"
    stamp: str  # changes with anything that would change the motion; lines that were played as one share it
    size: int  # how many records of lines have this stamp, when none is lost
    mapping: tuple[str, str]  # digests of what the artist can set of the mapping, and of what that came to
    fps: float
    origin: float  # as for its `Line`
    heard: tuple[float, float]  # in the source's time
    clocks: tuple[Clock, ...]  # several once the artist has moved the keys in parts
    nudge: float = 0.0  # seconds by which the artist wants the keys off the sound
    locked: bool = False
    adds: bool = True  # to the artist's own animation, or else takes its place
    unsure: bool = False  # its polish cannot be told from its speech
    warp: Warp = ()
    listener: str = ""  # seeds the face between lines
    shares_polish: bool = False  # among the same shapes of its parts
    surroundings: str = ""  # see `pipeline.surroundings`
    gestures: tuple[Gesture, ...] = ()  # those that were left to chance, in the source's time
    sliders: str = ""  # see `pipeline.slider_memory`
    face: tuple[Any, ...] = ()  # the fields of its `Face`, with a file's own emotion
    voice: str = ""  # of a file that has several

    def played_at(self, moments: Floats) -> Floats:
        """Where its sound was."""
        return self.origin + played_at(self.warp, moments)

    def frames_at(self, times: Floats) -> Floats:
        since, zero, rate = np.array(self.clocks).T
        index = (np.searchsorted(since, times, "right") - 1).clip(0)
        return np.asarray(zero[index] + times * rate[index])

    def times_at(self, frames: Floats) -> Floats:
        since, zero, rate = np.array(self.clocks).T[..., None]
        times = (frames - zero) / rate  # [clock, frame]
        strays = np.maximum(since - times, times - np.append(since[1:], [[math.inf]], axis=0))
        return np.asarray(times[strays.argmin(axis=0), np.arange(len(frames))])

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> "Baked":
        values: Any = {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
        nested = {
            "clocks": tuple(Clock(*clock) for clock in fields["clocks"]),
            "gestures": tuple(Gesture(*each) for each in fields.get("gestures", ())),
            "warp": tuple(map(tuple, fields["warp"])),
        }
        return cls(**values | nested)


@dataclass(frozen=True, eq=False)
class Polish:
    """What the artist has made of one line on one curve, with all times in the source's own seconds.

    `poses` are the keys that they set. In `stretches` [stretch, end, column] their curve replaces the speech's, and an
    end that is no pose follows the speech. SOUND is the moment that must be heard for it to have a place, WHOLE says
    that it was on a whole frame, and UNDER is the value of the artist's own animation that a pose includes.
    """

    line: Baked
    address: Address | None = None  # None where the polish is only the line's nudge
    channel: Channel = field(default_factory=Channel)
    poses: Floats = field(default_factory=lambda: np.zeros((0, UNDER + 1)))
    stretches: Floats = field(default_factory=lambda: np.zeros((0, 2, END_REACH + 1)))
    is_from_sliders: bool = False  # it only shows on plain keys what was done to them; not stored

    def __bool__(self) -> bool:
        return bool(len(self.poses) or len(self.stretches) or self.address is None)

    def retimed(self, when: Retiming) -> "Polish":
        poses, stretches = self.poses.copy(), self.stretches.copy()
        poses[:, k.FRAMES], poses[:, SOUND] = when(poses[:, k.FRAMES]), when(poses[:, SOUND])
        stretches[:, :, [END_TIME, END_SOUND]] = when(stretches[:, :, [END_TIME, END_SOUND]])
        before, after = (np.diff(each[:, :, END_TIME]) for each in (self.stretches, stretches))
        stretches[:, :, END_REACH] *= after / np.maximum(before, 1e-9)
        return replace(self, poses=poses, stretches=stretches)

    def joined(self, later: "Polish") -> "Polish":
        poses, stretches = np.vstack([self.poses, later.poses]), np.vstack([self.stretches, later.stretches])
        return replace(self, poses=poses, stretches=stretches)

    def leads_to(self, times: Floats) -> Mask:
        """Which stretches have an end at one of these times."""
        if not len(times):
            return np.zeros(len(self.stretches), bool)
        ends, times = self.stretches[:, :, END_TIME], np.sort(times)
        return np.asarray((abs(times[k.nearest(times, ends)] - ends) < 1e-6).any(axis=1))

    def packed(self) -> list[Any]:
        return [vars(self.line), *self.packed_alone()]

    def packed_alone(self) -> list[Any]:
        """Without its line."""
        return [
            self.address and self.address[1:],
            self.channel,
            pack({"poses": self.poses, "stretches": self.stretches}),
        ]

    @classmethod
    def unpacked(cls, owner: Any, stored: list[Any]) -> "Polish":
        return cls.of(Baked.of(stored[0]), owner, stored[1:])

    @classmethod
    def of(cls, line: Baked, owner: Any, alone: list[Any]) -> "Polish":
        name, channel, arrays = *alone[:2], unpack(alone[2])
        return cls(line, name and Address(owner, *name), Channel(*channel), arrays["poses"], arrays["stretches"])


class Spoken(NamedTuple):
    """A line that is about to be keyed. Its keys have the columns of `Curve.speech`."""

    line: Baked
    speech: Mapping[Address, tuple[Channel, Floats]]
    polish: tuple[Polish, ...] = ()


@dataclass(frozen=True, eq=False)
class Curve:
    """One F-Curve that holds speech."""

    channel: Channel
    base: float  # the property's value without any keys
    own: Floats  # the artist's own keys, exactly as they would be with no speech
    speech: Floats = field(default_factory=lambda: np.zeros((0, SPAN + 1)))
    written: Floats = field(default_factory=lambda: np.zeros((0, SLIP + 1)))
    mark: int = -1
    now: Floats = field(default_factory=lambda: k.NONE)  # the keys that it has in the scene; not stored


@dataclass(frozen=True, eq=False)
class Record:
    """The lines in one slot of an Action. Where two overlap, the later in `lines` plays."""

    lines: tuple[Baked, ...] = ()
    curves: Mapping[CurveName, Curve] = field(default_factory=dict)
    relative: bool = False  # its NLA strip adds to the tracks below
    # Some (frame, value) of the slot's other curves, which show whether a move of the speech was one of all keys.
    others: Floats = field(default_factory=lambda: k.NONE[:, k.POINT])
    # Not stored:
    others_now: Floats = field(default_factory=lambda: k.NONE[:, k.POINT])
    owner: Any = None
    slid: float = 0.0  # frames by which its NLA strip has been moved; endless if that was scaled
    polish: tuple[Polish, ...] = ()

    def packed(self) -> dict[str, str]:
        about = [(*name, curve.channel, curve.base, curve.mark) for name, curve in self.curves.items()]
        arrays = {
            f"{number} {part}": getattr(curve, part).astype("<f4", copy=False)
            for number, curve in enumerate(self.curves.values())
            for part in ("own", "speech", "written")
        }
        arrays["others"] = self.others[:: len(self.others) // MOST_OTHERS + 1].astype("<f4")
        return {"lines": pack_lines(self.lines), "curves": json.dumps([self.relative, about]), "keys": pack(arrays)}

    @staticmethod
    def unpacked(stored: Mapping[str, str]) -> "Record":
        (relative, about), arrays = json.loads(stored["curves"]), _arrays(stored["keys"])
        curves = {}
        for number, (path, index, channel, base, mark) in enumerate(about):
            own, speech, written = (arrays[f"{number} {part}"] for part in ("own", "speech", "written"))
            curves[path, index] = Curve(Channel(*channel), base, own, speech, written, mark)
        return Record(unpack_lines(stored["lines"]), curves, relative, arrays.get("others", k.NONE[:, k.POINT]))

    def without(self, keys: Iterable[str]) -> "Record":
        """The record with these lines' speech and polish left out."""
        gone = set(keys)
        stays = np.array([line.key not in gone for line in self.lines], bool)
        curves = {}
        for name, curve in self.curves.items():
            speech = curve.speech[stays[curve.speech[:, LINE].astype(np.intp)]]
            speech[:, LINE] = (np.cumsum(stays) - 1)[speech[:, LINE].astype(np.intp)]
            curves[name] = replace(curve, speech=speech)
        lines = tuple(line for line in self.lines if line.key not in gone)
        polish = tuple(polish for polish in self.polish if polish.line.key not in gone)
        return replace(self, lines=lines, curves=curves, polish=polish)

    def adding(self, spoken: Sequence[Spoken], blank: Callable[[CurveName, Channel], Curve]) -> "Record":
        """The record with these lines on top. `blank` gives a curve that it has no record of yet."""
        curves, lines = dict(self.curves), list(self.lines)
        added: dict[CurveName, list[Floats]] = {}
        for line, speech, polish in spoken:
            for address, (channel, keys) in speech.items():
                if (name := address[1:]) not in added:
                    curves[name] = replace(curves.get(name) or blank(name, channel), channel=channel)
                added.setdefault(name, []).append(k.widened(keys, len(lines), keys[:, SPAN]))
            for address, channel in [(each.address, each.channel) for each in polish if each.address]:
                curves[address[1:]] = curves.get(address[1:]) or blank(address[1:], channel)
            lines.append(line)
        for name, parts in added.items():
            keys = np.concatenate([curves[name].speech, *parts])
            keys[:, SPAN] = np.cumsum(np.diff(keys[:, [LINE, SPAN]], axis=0, prepend=0).any(axis=1))
            curves[name] = replace(curves[name], speech=keys)
        polish = (*self.polish, *(each for line in spoken for each in line.polish))
        return replace(self, lines=tuple(lines), curves=curves, polish=polish)


def pack_lines(lines: Iterable[Baked]) -> str:
    return json.dumps([vars(line) for line in lines])


@lru_cache(maxsize=1024)
def unpack_lines(text: str) -> tuple[Baked, ...]:
    return tuple(map(Baked.of, json.loads(text)))


@lru_cache(maxsize=8)
def _arrays(text: str) -> dict[str, Floats]:
    return {name: np.ascontiguousarray(values, np.float64) for name, values in unpack(text).items()}
