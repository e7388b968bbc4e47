"""Finds a mouth among bones: its lips and corners, its width and its own axes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.numerics import unit
from ..face.naming import meaning_of
from .jaws import Jaw
from .naming import LIP, read_name
from .skeleton import SHIFT, Motions, Skeleton, ancestors, crossing

# Without corner bones, how far towards the corners the outermost lip bones are taken to be.
_OUTERMOST = 0.65
_ONE_PLACE = 0.15  # nearer than this, in widths, two bones are in one place


class Lip(NamedTuple):
    control: str
    point: Floats
    across: float  # from -1 at one corner to 1 at the other
    level: int  # 1 for the upper lip, -1 for the lower, 0 for a corner


@dataclass(frozen=True, eq=False)
class BoneMouth:
    lips: Sequence[Lip]
    centre: Floats
    axes: Floats  # [3, 3]: rows for across, forward and up
    width: float
    jaw: Jaw | None

    def middle(self, level: int) -> Floats | None:
        return _middle(self.lips, level)


def lip_bones(skeleton: Skeleton) -> list[str]:
    """Those named as lips, and beside them any that is only named as a corner."""
    places = np.array([bone.head for name, bone in skeleton.items() if read_name(name).part == LIP]).reshape(-1, 3)

    def is_corner(name: str) -> bool:
        is_named = len(places) and read_name(name).side and meaning_of(name).said == {"corner"}
        return bool(
            is_named and np.linalg.norm(places - skeleton[name].head, axis=1).min() < np.ptp(places, axis=0).max()
        )

    return [name for name in skeleton if read_name(name).part == LIP or is_corner(name)]


def lip_controls(skeleton: Skeleton, deforming: Collection[str]) -> list[str]:
    """The bones that an animator would move the lips with."""
    named = [name for name in lip_bones(skeleton) if any(skeleton[name].free)]
    named = [name for name in named if skeleton[name].has_widget] or named
    motions = Motions(skeleton, named)
    working = [name for name in named if not motions.moved_by(name).isdisjoint(deforming)]
    working = [name for name in working if read_name(name).standing >= 0] or working
    others = {name: motions.moved_by(name).intersection(working) - {name} for name in working}
    # One for the whole mouth is left to the animator, and a bone that a control steers is left to that control.
    own = [name for name in working if read_name(name).side or read_name(name).level or not others[name]]
    steered = {other for name in own if read_name(name).standing > 0 for other in others[name]}
    return [name for name in own if name not in steered or read_name(name).standing > 0]


def find_mouth(skeleton: Skeleton, controls: Sequence[str], jaw: Jaw | None) -> BoneMouth | None:
    """None unless the controls lie on both sides of a mouth whose front can be told."""
    heads, tails = ({name: getattr(skeleton[name], end) for name in controls} for end in ("head", "tail"))
    if not controls or (side := _across(tails, jaw)) is None:
        return None
    spans = [np.ptp([point @ side for point in ends.values()]) for ends in (heads, tails)]
    # Bones that fan out from inside the mouth, or can only swing, have the lips at their tails.
    # An importer may instead leave them all pointing sideways.
    is_fanned = (
        spans[0] <= 0.4 * spans[1] and min(abs(unit(tails[name] - heads[name]) @ side) for name in controls) < 0.9
    )
    points = {name: (tails if is_fanned or not any(skeleton[name].free[SHIFT]) else heads)[name] for name in controls}
    if (side := _across(points, jaw)) is None:
        return None
    places = {name: float(point @ side) for name, point in points.items()}
    span, middle = max(places.values()) - min(places.values()), (max(places.values()) + min(places.values())) / 2
    if span < 1e-6:
        return None
    outermost = [name for name in controls if abs(places[name] - middle) > 0.45 * span]
    corners = [name for name in outermost if not read_name(name).level]
    lips_meet = any(np.linalg.norm(points[one] - points[two]) < 0.02 * span for one, two in combinations(outermost, 2))
    width = span if corners or lips_meet else span / _OUTERMOST
    lips = [Lip(name, points[name], 2 * (places[name] - middle) / width, read_name(name).level) for name in controls]
    if (axes := _axes(lips, corners, side, width, jaw)) is None:
        return None
    centre = np.mean([lip.point for lip in lips], axis=0)
    if jaw and _is_under_the_chin(skeleton, jaw, controls, float((centre - jaw.pivot) @ axes[2]) / width):
        return find_mouth(skeleton, controls, None)
    lips = [
        lip._replace(
            across=lip.across * float(np.sign(axes[0] @ side)),
            level=lip.level or (0 if lip.control in corners else 1 if (lip.point - centre) @ axes[2] > 0 else -1),
        )
        for lip in lips
    ]
    own = [lip for lip in lips if not _rides_on_another(skeleton, lip, lips, width)]
    return BoneMouth(own, centre + side * (middle - centre @ side), axes, width, jaw)


def _across(points: dict[str, Floats], jaw: Jaw | None) -> Floats | None:
    left, right = ([point for name, point in points.items() if read_name(name).side == side] for side in (1, -1))
    if left and len(left) == len(right) and (line := np.mean(left, axis=0) - np.mean(right, axis=0)).any():
        return unit(line)
    return jaw.axis if jaw and len(points) > 2 and bool(left) == bool(right) else None


def _middle(lips: Sequence[Lip], level: int) -> Floats | None:
    own = [lip for lip in lips if lip.level == level]
    nearest = min((abs(lip.across) for lip in own), default=0.0)
    return np.mean([lip.point for lip in own if abs(lip.across) < nearest + 0.1], axis=0) if own else None


def _axes(lips: Sequence[Lip], corners: Sequence[str], side: Floats, width: float, jaw: Jaw | None) -> Floats | None:
    """Forward is the median of three guesses: square to the lips, out of their arch, and away from the hinge."""

    def flat(line: Floats) -> Floats:
        return np.asarray(line - side * (line @ side))

    centre = np.mean([lip.point for lip in lips], axis=0)
    upper, lower = _middle(lips, 1), _middle(lips, -1)
    rise = flat(upper - lower) if upper is not None and lower is not None else np.zeros(3)
    ends = [lip.point for lip in lips if lip.control in corners]
    inner = [lip.point for lip in lips if abs(lip.across) < 0.3]
    arch = flat(np.mean(inner, axis=0) - np.mean(ends, axis=0)) if ends and inner else np.zeros(3)
    reach = flat(centre - jaw.pivot) if jaw else np.zeros(3)
    guesses = [unit(line) for line in (reach, arch) if np.linalg.norm(line) > 0.05 * width]
    if np.linalg.norm(rise) > 0.02 * width:
        square = unit(crossing(side) @ rise)
        side = -side if guesses and square @ guesses[0] < 0 else side
        guesses.append(unit(crossing(side) @ rise))
    elif jaw and guesses:
        side = side if side @ jaw.axis > 0 else -side
    else:
        return None
    first, quarter = guesses[0], crossing(guesses[0]) @ side
    pitch = np.median([np.arctan2(guess @ quarter, guess @ first) for guess in guesses])
    forward = np.cos(pitch) * first + np.sin(pitch) * quarter
    return np.array([side, forward, crossing(forward) @ side])


def _is_under_the_chin(skeleton: Skeleton, jaw: Jaw, controls: Sequence[str], depth: float) -> bool:
    """Rigify has such a bone named `jaw`. Without its controls nothing else is, but it is no hinge."""
    return depth > 0.3 and Motions(skeleton, [jaw.control]).moved_by(jaw.control).isdisjoint(controls)


def _rides_on_another(skeleton: Skeleton, lip: Lip, lips: Sequence[Lip], width: float) -> bool:
    above = set(ancestors(skeleton, lip.control))
    return any(
        other.control in above
        and other.level == lip.level
        and np.linalg.norm(other.point - lip.point) < _ONE_PLACE * width
        for other in lips
    )


def parting(mouth: BoneMouth, edges_near: Callable[[Floats, float], Floats]) -> float:
    """How far apart the lips are modelled, in widths: the tallest gap between the edges [edge, 2, 3] of the skin that
    run down the middle of the lips."""
    upper, lower = mouth.middle(1), mouth.middle(-1)
    if upper is None or lower is None:
        return 0.0
    middle, half = (upper + lower) / 2, float((upper - lower) @ mouth.axes[2]) / mouth.width / 2 + 0.05
    edges = edges_near(middle, (half + 0.15) * mouth.width) - middle
    across, forward, up = ((edges * axis).sum(axis=2) / mouth.width for axis in mouth.axes)
    low, high = up.min(axis=1), up.max(axis=1)
    near = (across.min(axis=1) < 0.08) & (across.max(axis=1) > -0.08) & (np.abs(forward).max(axis=1) < 0.25)
    near &= (high > -half) & (low < half)
    order = np.argsort(low[near])
    gaps = low[near][order][1:] - np.maximum.accumulate(high[near][order])[:-1]
    return round(float(gaps.max(initial=0)), 3)
