"""An armature at rest as plain numbers, and how its bones follow a few controls. All is in the armature's space."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats

# The six numbers of a small movement, and of a control: a location, then a rotation vector.
SHIFT, TURN = slice(0, 3), slice(3, 6)
STILL = 1e-4


class Space(NamedTuple):
    """The bone that a movement is measured against, and the one whose axes it is given in. Empty is the armature."""

    against: str = ""
    axes: str = ""


class Copy(NamedTuple):
    """A constraint or driver that takes a bone's movement from another's."""

    target: str
    influence: float
    gain: Floats  # [6 of the owner, 6 of the target]
    keeps: Floats  # [6], 1 where the owner's own movement stays
    own_space: Space
    target_space: Space


class Aim(NamedTuple):
    """The bone points at another."""

    target: str
    influence: float
    along: float = 0.0  # from the target's head to its tail


class Carry(NamedTuple):
    """Another bone acts as a parent."""

    target: str
    influence: float


Link = Copy | Aim | Carry


@dataclass(frozen=True, eq=False)
class Bone:
    name: str
    parent: str
    head: Floats
    tail: Floats
    axes: Floats  # [3, 3], a column for each
    links: Sequence[Link] = ()
    free: Sequence[bool] = (True,) * 6  # which of its numbers an animator may set
    deforms: bool = True
    has_widget: bool = False
    local_location: bool = True  # or else its location is in its parent's axes


Skeleton = Mapping[str, Bone]  # parents come first


@dataclass(frozen=True, eq=False)
class Skin:
    """Some of the points that bones move."""

    points: Floats  # [point, 3]
    weights: Sequence[Mapping[str, float]]  # for each point, by bone
    frames: Sequence[Floats]  # the axes of the main mesh and of the world, [3, 3] each


def crossing(vector: Floats) -> Floats:
    """The matrix that takes the cross product of `vector` with a column."""
    x, y, z = vector
    return np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])


def ancestors(skeleton: Skeleton, name: str) -> Iterator[str]:
    while name := skeleton[name].parent:
        yield name


class Motions:
    """First-order kinematics. A motion is [6, number]: the velocity of a bone's head and its spin, for each of the
    six numbers of each control."""

    def __init__(self, skeleton: Skeleton, controls: Sequence[str]) -> None:
        self.skeleton = skeleton
        self.numbers = {name: slice(6 * place, 6 * place + 6) for place, name in enumerate(controls)}
        self._still = np.zeros((6, 6 * len(controls)))
        self._known = {"": self._still}
        moving = [name for name in skeleton if self.of(name) is not self._still]
        self._moving = {name: np.abs(self._known[name]).max(axis=0) > STILL for name in moving}

    def of(self, name: str) -> Floats:
        if name not in self._known:
            self._known[name] = self._still  # for constraints in a ring
            self._known[name] = self._worked_out(self.skeleton[name])
        return self._known[name]

    def at(self, name: str, point: Floats) -> Floats:
        """The motion of a point that a bone carries."""
        if (motion := self.of(name)) is self._still:
            return motion
        carried = motion.copy()
        carried[SHIFT] -= crossing(point - self.skeleton[name].head) @ motion[TURN]
        return carried

    def moved_by(self, control: str) -> set[str]:
        return {name for name, moves in self._moving.items() if moves[self.numbers[control]].any()}

    def _worked_out(self, bone: Bone) -> Floats:
        motion = self.at(bone.parent, bone.head)
        if numbers := self.numbers.get(bone.name):
            motion = motion.copy()
            motion[:, numbers] += self._axes(bone.name if bone.local_location else bone.parent, bone.name)
        if motion is self._still and all(self.of(link.target) is self._still for link in bone.links):
            return motion
        for link in bone.links:
            motion = motion + link.influence * self._change(bone, motion, link)
        return motion

    def _change(self, bone: Bone, motion: Floats, link: Link) -> Floats:
        if isinstance(link, Carry):
            return self.at(link.target, bone.head)
        target = self.skeleton[link.target]
        if isinstance(link, Aim):
            point = target.head + link.along * (target.tail - target.head)
            line, change = point - bone.head, np.zeros_like(motion)
            astray = self.at(link.target, point)[SHIFT] - motion[SHIFT] + crossing(line) @ motion[TURN]
            change[TURN] = crossing(line) @ astray / (line @ line or 1.0)
            return change
        own_axes, target_axes = (self._axes(space.axes, space.axes) for space in (link.own_space, link.target_space))
        own = own_axes.T @ (motion - self.at(link.own_space.against, bone.head))
        given = target_axes.T @ (self.of(link.target) - self.at(link.target_space.against, target.head))
        return np.asarray(own_axes @ (link.gain @ given + (link.keeps[:, None] - 1) * own))

    def _axes(self, of_shift: str, of_turn: str) -> Floats:
        axes = np.eye(6)
        for part, name in ((SHIFT, of_shift), (TURN, of_turn)):
            if name:
                axes[part, part] = self.skeleton[name].axes
        return axes
