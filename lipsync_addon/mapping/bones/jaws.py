"""Which control opens a jaw, and how."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.numerics import unit
from ..preset import BonePose
from ..rotations import in_mode
from .hinge import hinge_axis
from .naming import JAW, LIP, read_name
from .skeleton import SHIFT, STILL, TURN, Motions, Skeleton, Skin, ancestors, crossing

SkinOf = Callable[[Collection[str]], Skin]  # the skin of the meshes that any of these bones move


class Jaw(NamedTuple):
    control: str
    per_radian: Floats  # [6], the control's numbers that open it so far
    pivot: Floats
    axis: Floats
    slides: bool = False  # it drops without turning, by as much as its tip would

    def movement(self, point: Floats) -> Floats:
        """Of a point on the jaw, for each radian."""
        return np.asarray(crossing(self.axis) @ (point - self.pivot))


def bone_pose(name: str, numbers: Floats, size: float = 1.0) -> BonePose:
    """A control's six numbers as a pose, without what is mere rounding beside `size`."""
    shift = np.where(np.abs(numbers[SHIFT]) > 2e-3 * size, numbers[SHIFT], 0)
    turn = np.where(np.abs(numbers[TURN]) > 1e-3, numbers[TURN], 0)
    location, rotation = (
        tuple(float(f"{number:.6g}") for number in vector)
        for vector in (shift, in_mode(turn[:, None], "QUATERNION")[:, 0])
    )
    return BonePose(name, location, rotation)


def jaw_candidates(skeleton: Skeleton) -> list[str]:
    """The bones named as a jaw; or else whatever carries the lower lip but not the upper; or else a chin."""
    named = [name for name in skeleton if read_name(name).part == JAW]
    if jaws := [name for name in named if not read_name(name).is_chin]:
        return jaws
    carriers: dict[int, set[str]] = {-1: set(), 0: set(), 1: set()}
    for name in (name for name in skeleton if read_name(name).part == LIP):
        carriers[read_name(name).level].update(ancestors(skeleton, name))
    lower = carriers[-1] - carriers[1] if carriers[1] else set()
    return [name for name in skeleton if name in lower and read_name(name).part != LIP] or named


def find_jaw(skeleton: Skeleton, skinned: Collection[str], skin_of: SkinOf) -> Jaw | None:
    """Of the candidates that open some skin, the animator's control that moves the most."""
    candidates = jaw_candidates(skeleton)
    motions = Motions(skeleton, candidates)
    moved = {name: motions.moved_by(name) for name in candidates}

    def merit(name: str) -> tuple[int, ...]:
        bone, carried = skeleton[name], len(moved[name].intersection(skinned))
        return bone.has_widget, read_name(name).standing, carried, not bone.deforms, name in skinned, len(moved[name])

    ranked = sorted((name for name in candidates if not moved[name].isdisjoint(skinned)), key=merit, reverse=True)
    sliding = None
    for name in ranked:
        jaw = _opening(motions, name, skinned, skin_of)
        if jaw and not jaw.slides:
            return jaw
        sliding = sliding or jaw
    return sliding


def jaw_of(skeleton: Skeleton, control: str, skinned: Collection[str], skin_of: SkinOf) -> Jaw:
    """How a given bone opens the jaw. One that is not seen to open anything swings like a plain jaw."""
    if jaw := _opening(Motions(skeleton, [control]), control, skinned, skin_of):
        return jaw
    bone = skeleton[control]
    axis = hinge_axis(skeleton, skin_of({control}), bone.head, {control})
    return Jaw(control, np.concatenate([np.zeros(3), bone.axes.T @ axis]), bone.head, axis)


def _opening(motions: Motions, control: str, skinned: Collection[str], skin_of: SkinOf) -> Jaw | None:
    skeleton, numbers = motions.skeleton, motions.numbers[control]
    moved = motions.moved_by(control)
    carried = [name for name in skeleton if name in moved and name in skinned]
    if not carried:
        return None
    lead = skeleton[_lead(skeleton, control, moved, carried)]
    motion = motions.of(lead.name)[:, numbers]  # [6 of the lead, 6 of the control]
    size = float(np.linalg.norm(lead.tail - lead.head))
    # A control whose location turns the jaw was made to be dragged, even if it can be turned too.
    ways = [way for way, reach in ((SHIFT, size), (TURN, 1)) if np.abs(motion[TURN, way]).max() * reach > 0.01]
    pivot = lead.head + (_still_point(motion[:, ways[0]]) if ways else 0)
    axis = hinge_axis(skeleton, skin_of(carried), pivot, carried)

    # A location that carries the jaw off its hinge does not open it.
    stays_hinged = np.abs(motion[SHIFT, SHIFT]).max() < STILL
    free = np.array(skeleton[control].free)
    for allowed in (free, np.ones(6, bool)):
        for way in ways:
            turning = np.zeros(6)
            turning[way] = (axis @ motion[TURN] * allowed)[way]
            if np.linalg.norm(turning) * (size if way == SHIFT else 1) > 0.05 and (way == TURN or stays_hinged):
                return Jaw(control, turning / (turning @ turning), pivot, axis)
    down = unit(crossing(axis) @ (lead.tail - lead.head))
    dropping = np.concatenate([(down @ motion[SHIFT] * free)[SHIFT], np.zeros(3)])
    if lead.name != control and np.linalg.norm(dropping) > 0.05:
        return Jaw(control, dropping * size / (dropping @ dropping), pivot, axis, slides=True)
    return None


def _lead(skeleton: Skeleton, control: str, moved: Collection[str], carried: Sequence[str]) -> str:
    """The bone that stands for the jaw itself, which a control may only be steering. Lips follow it only in part."""
    jaws = [name for name in skeleton if name in moved and read_name(name).part == JAW and skeleton[name].deforms]
    if jaws := [name for name in jaws if name != control or name in carried]:
        return max(jaws, key=lambda name: (name in carried, not read_name(name).is_chin))
    return control if any(control in (name, *ancestors(skeleton, name)) for name in carried) else carried[0]


def _still_point(motion: Floats) -> Floats:
    """From a bone's head, the nearest point that its motions [6, number] move the least, by least squares."""
    spins = np.vstack([crossing(spin) for spin in motion[TURN].T])
    return np.asarray(np.linalg.lstsq(spins, -motion[SHIFT].T.ravel(), rcond=1e-3)[0])
