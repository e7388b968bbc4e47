"""How much each point of the skin follows the jaw and each lip.

Every weight is a continuous function on the surface, which is why no shape can tear it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.numerics import ease
from .mouth import MeshMouth
from .profiles import Gap
from .surface import distances_along

_CORNER_SHARE = 0.42  # of the jaw's swing
_REACH = 3.2  # jaw sizes along the skin, beyond which nothing moves


class Bearings(NamedTuple):
    """Where N points are along the surface."""

    side: Floats  # (N,) from -1 on the upper lip to 1 on the lower
    distance: Floats  # (N,) from the lips
    teeth: Floats  # (N,) 1 on teeth, gums and a tongue that are a part of the skin


class Weights(NamedTuple):
    jaw: Floats  # (N,)
    lips: Floats  # (N,) from -1 on the middle of the upper lip to 1 on that of the lower
    alive: Floats  # (N,) near enough to the lips to move at all
    closing: Floats  # (N,) the share of a gap between the lips by which to go up, for them to meet
    sinking: Floats  # (N,) the fold between sealed lips, which goes in as they part


def reach_of(mouth: MeshMouth) -> float:
    return _REACH * mouth.jaw_length + abs(float(mouth.line[0, 1] - mouth.middle[1]))


def bearings_on_skin(points: Floats, skin: Indices, mouth: MeshMouth) -> Bearings:
    """A point belongs to the lip that it reaches first along the surface, however close the other one is."""
    limit, width = reach_of(mouth), mouth.half_width
    near = np.abs(points - mouth.middle).max(axis=1) < limit + width
    skin = skin[near[skin].any(axis=1)]
    if not mouth.gaps:
        used, start = np.unique(skin), np.full(len(points), np.inf)
        for spot in mouth.line:
            away = np.linalg.norm(points[used] - spot, axis=1)
            close = away <= away.min() + 0.1 * width
            start[used[close]] = np.minimum(start[used[close]], away[close])
        (distance,) = distances_along(points, skin, [start], limit)
        return Bearings(2 * ease(below_lips(points, mouth), -0.17 * width, 0.17 * width) - 1, distance, 0 * distance)
    upper, lower = _from_each_lip(points, skin, mouth.gaps, limit)
    # Where the lips pass through each other, both ends of a gap can lie on one of them.
    apart = [max(upper[gap.triangles[1]].min(), lower[gap.triangles[0]].min()) for gap in mouth.gaps]
    sure = [
        gap
        for gap, way in zip(mouth.gaps, apart, strict=True)
        if way > 0.7 * (width - abs(gap.middle[0] - mouth.middle[0]))
    ]
    if len(mouth.gaps) / 2 < len(sure) < len(mouth.gaps):
        upper, lower = _from_each_lip(points, skin, sure, limit)
    distance = np.minimum(upper, lower)
    # The lead that settles it grows away from the lips, so that the back of a mouth bag stretches evenly.
    from_corner = np.linalg.norm(points[:, None] - mouth.line[[0, -1]], axis=2).min(axis=1)
    decisive = np.minimum(0.25 * width, 0.01 * width + 0.4 * from_corner) + 0.7 * distance
    decisive = np.minimum(decisive, 0.6 * np.quantile([min(gap.path, limit) for gap in mouth.gaps], 0.75))
    # The way to them goes round the inside of a lip.
    line = mouth.line_at(points[:, 0])
    detour = (distance - 1.15 * np.linalg.norm(points - line, axis=1)) / mouth.size
    is_within = ease(mouth.polar(points)[:, 1] / mouth.polar(line)[:, 1], 1, 0.92)
    teeth = ease(detour, 0.15, 0.6) * is_within * ease(abs(points[:, 2] - line[:, 2]), 1.4 * mouth.size, mouth.size)
    side, is_inner = np.clip((upper - lower) / decisive, -1, 1), teeth > 0
    teeth *= ease(points[:, 1] - mouth.middle[1], 3.5 * mouth.size, 2.5 * mouth.size)
    by_rows = 2 * lower_row(points, skin[is_inner[skin].any(axis=1)], below_lips(points, mouth), mouth.size) - 1
    return Bearings(side + teeth * (by_rows - side), distance * (1 - 0.7 * teeth), teeth)


def lower_row(points: Floats, triangles: Indices, below: Floats, size: float) -> Floats:
    """1 on the lower teeth and the tongue, and 0 on the upper teeth. Where they overlap, each goes with its root."""
    starts = [np.where(sign * below > 0.28 * size, 0.0, np.inf) for sign in (-1, 1)]
    is_used = np.bincount(triangles.ravel(), minlength=len(points)) > 0
    upper, lower = distances_along(points, triangles, [np.where(is_used, each, np.inf) for each in starts], 4 * size)
    return ease((upper - lower) / (upper + lower).clip(1e-9 * size) + 0.1 * below / size, -0.3, 0.3)


def _from_each_lip(points: Floats, skin: Indices, gaps: Sequence[Gap], limit: float) -> list[Floats]:
    starts = np.full((2, len(points)), np.inf)
    for gap in gaps:
        for start, end, triangle in zip(starts, gap.ends, gap.triangles, strict=True):
            start[triangle] = np.minimum(start[triangle], np.linalg.norm(points[triangle] - end, axis=1))
    return distances_along(points, skin, list(starts), limit)


def below_lips(points: Floats, mouth: MeshMouth) -> Floats:
    """Under the line of the lips, which levels out behind them and beyond their corners."""
    line = mouth.line_at(points[:, 0])
    away = ease(np.linalg.norm((points - line)[:, :2], axis=1), 0.3 * mouth.half_width, 1.5 * mouth.half_width)
    return np.asarray(line[:, 2] + away * (mouth.line[:, 2].mean() - line[:, 2]) - points[:, 2])


def _arch(points: Floats, mouth: MeshMouth) -> Floats:
    """1 in the middle of the lips and 0 from the corners on, as seen from above: a muzzle's corners are far back."""
    middle = mouth.middle
    corner = np.where(points[:, :1] < middle[0], mouth.line[0], mouth.line[-1])
    towards = (corner - middle)[:, :2]
    line = mouth.line_at(points[:, 0])
    # A lip is as thick as it is: only what lies deeper counts as nearer to the corner.
    depth = np.maximum(line[:, 1], points[:, 1] - 0.5 * mouth.half_width) - middle[1]
    out = ((points[:, 0] - middle[0]) * towards[:, 0] + depth * towards[:, 1]) / (towards**2).sum(axis=1)
    return np.asarray((1 - np.clip(out, 0, 1) ** 2.5) ** 0.85)


def weights_of(points: Floats, bearings: Bearings, mouth: MeshMouth) -> Weights:
    width, size = mouth.half_width, mouth.jaw_size
    line, below, arch = mouth.line_at(points[:, 0]), below_lips(points, mouth), _arch(points, mouth)
    nose = mouth.nose_height
    limit = reach_of(mouth)
    alive = ease(bearings.distance, limit, 0.6 * limit)
    moving = alive * under_the_nose(points, mouth)

    # At the lips the surface says which side a point is on; further off, its height does.
    lip_side = bearings.side * ease(bearings.distance, 1.6 * width, 0.5 * width)
    by_lips = lip_side * arch
    aside = np.linalg.norm((points - line)[:, :2], axis=1)
    spread = 0.55 * size + 0.3 * aside
    by_height = np.sin(np.pi / 2 * np.clip(below / spread, -1, 1))
    side = by_lips + (1 - np.abs(by_lips)) * by_height
    side += bearings.teeth * (bearings.side - side)
    share = _CORNER_SHARE + side * np.where(side > 0, 1 - _CORNER_SHARE, _CORNER_SHARE)
    jaw = share * moving * np.maximum(_in_jaw(points, mouth), bearings.teeth)

    gap = np.interp(points[:, 0], mouth.line[:, 0], mouth.lips[:, 0, 2] - mouth.lips[:, 1, 2])
    at_edge = ease(np.abs(below) - gap / 2, np.where(below < 0, max(1.15 * nose, 0.6 * width), max(size, width)), 0)
    at_edge *= moving * (1 - bearings.teeth) * ease(np.abs(points[:, 1] - line[:, 1]), 1.2 * width, 0.4 * width)
    closing = lip_side * np.where(lip_side > 0, 0.65, 0.35) * at_edge
    sinking = (1 - bearings.side**2) * arch**2 * at_edge * (not mouth.gaps)
    return Weights(jaw, by_lips, alive, closing, sinking)


def under_the_nose(points: Floats, mouth: MeshMouth) -> Floats:
    level, nose = mouth.middle[2], mouth.nose_height
    return ease(points[:, 2], level + nose, max(level + 0.25 * nose, min(mouth.line[:, 2].max(), level + 0.7 * nose)))


def hinge_of(mouth: MeshMouth) -> Floats:
    size = mouth.jaw_length
    return np.array([mouth.middle[0], mouth.line[[0, -1], 1].mean() + 1.75 * size, mouth.middle[2] + 0.45 * size])


def _in_jaw(points: Floats, mouth: MeshMouth) -> Floats:
    """1 on the jaw, fading towards its hinge and down the throat."""
    size, hinge, chin = mouth.jaw_size, hinge_of(mouth), mouth.chin
    back = (points[:, 1] - chin[1]) / max(hinge[1] - chin[1], size)  # 0 at the chin, 1 at the hinge
    jawline = mouth.middle[2] - size * (1.15 - 0.45 * ease(back, 0.2, 1) * (size / mouth.jaw_length) ** 2)
    return ease(back, 1.05, 0.35) * ease(points[:, 2], jawline - 1.1 * mouth.jaw_length, jawline)
