"""From the weights of a face to the values of a rig's controls."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.messages import LipSyncError, Message
from ..core.mouth.movements import JAW_SEALED, Lips
from ..core.phones import PHONE_ROWS
from ..core.timeline import Frames
from ..core.visemes import SHAPES, SILENCE, VISEMES
from .blend import mixed, nearest_shares, share_out
from .capture import with_shapes
from .choose_drawings import choose_drawings
from .phone_rows import split, split_mouth
from .rotations import in_mode

MOUTH_ROWS = (*VISEMES, *PHONE_ROWS)


class Address(NamedTuple):
    """One animatable number."""

    owner: Any  # whatever holds its animation; only ever compared
    path: str
    item: int


class Channel(NamedTuple):
    """What is needed to key one number, and to lay it over other animation. Records store it."""

    group: str = ""
    rest: float = 0.0  # its value with the mouth at rest
    low: float = -np.inf
    high: float = np.inf
    stepped: bool = False  # an index or a switch, which is never blended
    travel: float = 1.0  # how far a weight of 1 moves it: errors are allowed in proportion
    idle: float | None = None  # of a stepped one, between lines. A line that joins another does not show it


Channels = dict[Address, tuple[Channel, Floats]]


@dataclass(frozen=True, eq=False)
class Control:
    """One number of a rig, and its distance from `start` for each viseme or column at full weight."""

    address: Address
    channel: Channel
    amounts: Mapping[str, float]
    start: float  # the rest value, or else the edge of a driver's dead zone
    part: Any  # the object through which it is reached
    rotation_mode: str = ""  # for one axis of a bone's rotation vector, which is keyed in this mode
    keyed: bool = True  # not where a driver would overrule the keys
    shapes_mouth: bool = True  # not where it only drives other controls, or the tongue
    obstacle: Message | None = None
    bound: tuple[str, ...] = ()  # the paths of the shape keys of a VRM expression that it must stay in step with


@dataclass(frozen=True, eq=False)
class Rig:
    """A character's mapping as plain numbers."""

    label: str  # the families found
    unmatched: tuple[str, ...]  # columns with no target of their own
    notes: tuple[Message, ...]
    controls: Sequence[Control]
    blended: frozenset[str]  # the visemes that have targets which blend
    drawings: Mapping[str, frozenset[object]]  # by viseme, its targets that switch
    lips_press: bool  # whether PP closes the lips over any vowel
    capture: Mapping[str, str] = field(default_factory=dict)  # by ARKit's name, the columns played as visemes
    # Measuring takes time, so these two wait until they are asked.
    face: Callable[[], Any] = lambda: None  # the mesh that has the lips, if they are found; only ever handed back
    sizes: Callable[[], Mapping[str, Lips]] = dict  # what each row does to those lips

    @property
    def shows_silence(self) -> bool:
        return any(SILENCE in control.amounts and not control.channel.stepped for control in self.controls)

    @property
    def sealing(self) -> set[tuple[Any, str]]:
        """The owners and paths of the controls that work against each other to shut the lips over an open jaw."""
        return {control.address[:2] for control in self.controls if JAW_SEALED in control.amounts}

    def channels(self, frames: Frames, presence: Floats | float = 1.0) -> Channels:
        """The value of each keyed number on each frame. `presence` fades the silence shape in and out."""
        values = self._values(frames, presence)
        refuse_a_still_mouth([control for control, series in values.items() if np.ptp(series) > 0])
        return keyed_channels(values, len(frames))

    def keyed(self) -> dict[Address, Channel]:
        resting = Frames(0, dict.fromkeys(SHAPES, np.zeros(1)), "LINEAR")
        return {address: channel for address, (channel, _) in self.channels(resting).items()}

    def _values(self, frames: Frames, presence: Floats | float) -> dict[Control, Floats]:
        frames = with_shapes(frames, self.capture) if self.capture else frames
        shares, columns = self.shares(frames), {**frames.channels, **(frames.mouth.movements if frames.mouth else {})}
        if shares:
            shares[SILENCE] = shares[SILENCE] * presence
        weights = (frames.channels[shape] for shape in SHAPES if shape in frames.channels)
        ceiling = np.max([np.ones(len(frames)), *weights], axis=0)
        # A drawing shows the sound that is being made, not whatever would be mixed into it.
        said = replace(frames, channels=frames.mouth.shapes) if frames.mouth else frames
        shown = np.array(
            choose_drawings(split(said, self.drawings, whole=True), self.drawings) if self.drawings else []
        )
        values = {}
        for control in self.controls:
            amounts = control.amounts
            if control.channel.stepped:
                offset = np.zeros(len(frames))
                for viseme, amount in amounts.items():
                    offset[shown == viseme] = amount
            else:
                offset = mixed({name: amounts[name] for name in MOUTH_ROWS if name in amounts}, shares, ceiling)
                for name in sorted((amounts.keys() & columns.keys()) - set(MOUTH_ROWS)):
                    offset = offset + amounts[name] * columns[name]
            values[control] = np.clip(control.start + offset, control.channel.low, control.channel.high)
        return values

    def shares(self, frames: Frames) -> dict[str, Floats]:
        """The weight of each viseme that the rig has."""
        if frames.mouth is None:
            return share_out(split(frames, self.blended).channels, self.blended, self.lips_press)
        if self.blended.isdisjoint(MOUTH_ROWS):
            return {}
        return nearest_shares(split_mouth(frames, frames.mouth, self.blended), self.blended, self.sizes())


def keyed_channels(values: Mapping[Control, Floats], length: int) -> Channels:
    """The numbers that get keys, with each bone's rotation in its own mode."""
    channels = {}
    bones: dict[tuple[Any, str], dict[Control, Floats]] = {}
    for control, series in values.items():
        if control.keyed and control.rotation_mode:
            bones.setdefault(control.address[:2], {})[control] = series
        elif control.keyed:
            channels[control.address] = control.channel, series
    for axes in bones.values():
        channels |= _rotation_channels(axes, length)
    return channels


def refuse_a_still_mouth(controls: Sequence[Control]) -> None:
    """Raises the obstacle if it stops every control of the main part: the object that has the most of them."""
    speaking = [control for control in controls if control.shapes_mouth]
    counts = Counter(control.part for control in speaking)
    for part, count in counts.items():
        obstacles = [control.obstacle for control in speaking if control.part == part]
        if count == max(counts.values()) and all(obstacles):
            raise LipSyncError("The mouth would not move. {obstacle}", obstacle=obstacles[0])


def _rotation_channels(axes: Mapping[Control, Floats], length: int) -> Channels:
    """A bone's rotation vector as the numbers of its rotation mode."""
    vectors = np.zeros((3, length))
    for axis, series in axes.items():
        vectors[axis.address.item] = series
    first = next(iter(axes))
    mode, swing = first.rotation_mode, max(abs(amount) for axis in axes for amount in axis.amounts.values()) or 1.0
    if mode == "QUATERNION":
        travels = dict.fromkeys(range(4), swing / 2)
    elif mode == "AXIS_ANGLE":
        travels = {0: swing, 1: 0.5, 2: 0.5, 3: 0.5}
    else:
        # A hinge needs one Euler angle, and the other two stay the animator's.
        travels = {first.address.item: swing} if len(axes) == 1 else dict.fromkeys(range(3), swing)
    rows, rests = in_mode(vectors, mode), in_mode(np.zeros((3, 1)), mode)[:, 0].tolist()
    plain = Channel(first.channel.group, stepped=first.channel.stepped)
    return {
        first.address._replace(item=item): (plain._replace(rest=rests[item], travel=travel), rows[item])
        for item, travel in travels.items()
    }
