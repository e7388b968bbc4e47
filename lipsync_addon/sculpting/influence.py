"""How much each point of the skin follows the jaw and each lip.

Every weight is a continuous function on the surface, which is why no shape can tear it.
"""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.numerics import ease
from .mouth import MeshMouth
from .surface import distances_along

_CORNER_SHARE = 0.42  # of the jaw's swing
_REACH = 3.2  # jaw sizes along the skin, beyond which nothing moves


class Bearings(NamedTuple):
    """Where N points are along the surface."""

    side: Floats  # (N,) from -1 on the upper lip to 1 on the lower
    distance: Floats  # (N,) from the lips


class Weights(NamedTuple):
    jaw: Floats  # (N,)
    upper: Floats  # (N,) the lip, most in its middle
    lower: Floats
    around: Floats  # (N,) both lips and the skin that they pull along
    closing: Floats  # (N,) how far up to go for parted lips to meet
    sinking: Floats  # (N,) the fold between sealed lips, which goes in as they part


def reach_of(mouth: MeshMouth) -> float:
    return _REACH * mouth.jaw_size + abs(float(mouth.line[0, 1] - mouth.middle[1]))


def bearings_on_skin(points: Floats, skin: Indices, mouth: MeshMouth) -> Bearings:
    """A point belongs to the lip that it reaches first along the surface, however close the other one is."""
    limit, width = reach_of(mouth), mouth.half_width
    near = np.abs(points - mouth.middle).max(axis=1) < limit + width
    skin = skin[near[skin].any(axis=1)]
    starts = np.full((2, len(points)), np.inf)
    if not mouth.gaps:
        used = np.unique(skin)
        for spot in mouth.line:
            away = np.linalg.norm(points[used] - spot, axis=1)
            close = away <= away.min() + 0.1 * width
            starts[0, used[close]] = np.minimum(starts[0, used[close]], away[close])
        (distance,) = distances_along(points, skin, [starts[0]], limit)
        return Bearings(2 * ease(_below_lips(points, mouth), -0.17 * width, 0.17 * width) - 1, distance)
    for gap in mouth.gaps:
        for start, end, triangle in zip(starts, gap.ends, gap.triangles, strict=True):
            start[triangle] = np.minimum(start[triangle], np.linalg.norm(points[triangle] - end, axis=1))
    upper, lower = distances_along(points, skin, list(starts), limit)
    distance = np.minimum(upper, lower)
    # The lead that settles it grows away from the lips, so that the back of a mouth bag stretches evenly.
    decisive = np.minimum(
        0.25 * width + 0.7 * distance, 0.6 * np.quantile([min(gap.path, limit) for gap in mouth.gaps], 0.75)
    )
    return Bearings(np.clip((upper - lower) / decisive, -1, 1), distance)


def _below_lips(points: Floats, mouth: MeshMouth) -> Floats:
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
    width, size, middle = mouth.half_width, mouth.jaw_size, mouth.middle
    line, below, arch = mouth.line_at(points[:, 0]), _below_lips(points, mouth), _arch(points, mouth)
    nose = min(mouth.nose - middle[2], 1.2 * size) if mouth.nose is not None else 0.8 * size
    nose_fade = ease(
        points[:, 2],
        middle[2] + nose,
        max(middle[2] + 0.25 * nose, min(mouth.line[:, 2].max(), middle[2] + 0.7 * nose)),
    )
    limit = reach_of(mouth)
    alive = nose_fade * ease(bearings.distance, limit, 0.6 * limit)

    # At the lips the surface says which side a point is on; further off, its height does.
    lip_side = bearings.side * ease(bearings.distance, 1.6 * width, 0.5 * width)
    by_lips = lip_side * arch
    aside = np.linalg.norm((points - line)[:, :2], axis=1)
    spread = 0.55 * size + 0.3 * aside
    by_height = np.sin(np.pi / 2 * np.clip(below / spread, -1, 1))
    side = by_lips + (1 - np.abs(by_lips)) * by_height
    share = _CORNER_SHARE + side * np.where(side > 0, 1 - _CORNER_SHARE, _CORNER_SHARE)
    jaw = share * alive * _in_jaw(points, mouth)

    offset = points - line
    up_reach, down_reach = max(1.15 * nose, 0.6 * width), max(size, width)
    stretched = offset / np.column_stack(
        np.broadcast_arrays(1.5 * width, 1.9 * width, np.where(below < 0, up_reach, down_reach))
    )
    around = ease(np.linalg.norm(stretched, axis=1), 1, 0.05) * alive
    lips = around * ease(np.abs(offset[:, 1]), 1.2 * width, 0.4 * width)
    gap = np.interp(points[:, 0], mouth.line[:, 0], mouth.lips[:, 0, 2] - mouth.lips[:, 1, 2])
    upper, lower = np.maximum(-lip_side, 0), np.maximum(lip_side, 0)
    at_edge = ease(np.abs(below) - gap / 2, np.where(below < 0, up_reach, down_reach), 0) * alive
    closing = gap * (0.65 * lower - 0.35 * upper) * at_edge * ease(np.abs(offset[:, 1]), 1.2 * width, 0.4 * width)
    sinking = (1 - bearings.side**2) * arch**2 * lips * (not mouth.gaps)
    return Weights(jaw, upper * arch * lips * around, lower * arch * lips * around, around, closing, sinking)


def hinge_of(mouth: MeshMouth) -> Floats:
    size = mouth.jaw_size
    return np.array([mouth.middle[0], mouth.line[[0, -1], 1].mean() + 1.75 * size, mouth.middle[2] + 0.45 * size])


def _in_jaw(points: Floats, mouth: MeshMouth) -> Floats:
    """1 on the jaw, fading towards its hinge and down the throat."""
    size, hinge, chin = mouth.jaw_size, hinge_of(mouth), mouth.chin
    back = (points[:, 1] - chin[1]) / max(hinge[1] - chin[1], size)  # 0 at the chin, 1 at the hinge
    jawline = mouth.middle[2] - size * (1.15 - 0.45 * ease(back, 0.2, 1))
    return ease(back, 1.05, 0.35) * ease(points[:, 2], jawline - 0.6 * size, jawline)
