"""The axis that a jaw opens about, however its armature and its meshes are turned."""

from collections.abc import Collection

import numpy as np

from ...core.arrays import Floats
from ...core.numerics import unit
from .naming import read_name
from .skeleton import Skeleton, Skin

# Beyond this, as a share of its size, a skin is not symmetrical about a plane.
_LOPSIDED = 0.12
# The say that each sign has in which way is open. Any one of them can mislead.
_NAMES, _SKULL, _ARMATURE, _MESH, _WORLD = 1.5, 1.2, 0.5, 0.5, 0.3


def left_by_names(skeleton: Skeleton) -> Floats | None:
    """From the bones that are named right to their twins, if most of them agree."""
    heads = {(name.stem, name.side): bone.head for bone in skeleton.values() if (name := read_name(bone.name)).side}
    lines = [unit(head - heads[stem, -1]) for (stem, side), head in heads.items() if side > 0 and (stem, -1) in heads]
    left = np.median(lines, axis=0) if lines else np.zeros(3)
    return unit(left) if np.linalg.norm(left) > 0.9 else None


def hinge_axis(skeleton: Skeleton, skin: Skin, pivot: Floats, moved: Collection[str]) -> Floats:
    """A positive turn about it opens the jaw. `moved` are the bones that go with the jaw."""
    points = skin.points - pivot
    shares = np.array([sum(weight for bone, weight in each.items() if bone in moved) for each in skin.weights])
    chin = skull = np.zeros(3)
    if shares.any():
        chin, reach = np.average(points, axis=0, weights=shares), np.linalg.norm(points, axis=1)
        near = (shares < 0.1) & (reach < 1.3 * reach[shares >= shares.max() / 2].max())
        skull = points[near].mean(axis=0) if near.any() else skull
    chin, skull = unit(chin), unit(skull)
    away_from_skull = np.cross(skull, chin)

    frames, named = [np.eye(3), *skin.frames], left_by_names(skeleton)
    if named is None:
        lines = [frame[:, axis] for axis in range(3) for frame in frames]
        costs = [min(_lopsidedness(points, line), _LOPSIDED) + abs(line @ chin) / 2 for line in lines]
        # The usual axes come first, and win where there is little in it.
        axis = lines[int(np.argmin(np.array(costs) + 0.002 * np.arange(len(lines))))]
        own = unit(away_from_skull)
        if own.any() and _lopsidedness(points, own) < _LOPSIDED / 2 < _lopsidedness(points, axis):
            axis = own
    else:
        axis = named
    # Rounding errors, and twins that are not quite level, would key all three axes of a plain hinge.
    nearest = np.round(axis)
    axis = nearest if np.linalg.norm(axis - nearest) < 0.02 else axis

    votes = [0.0 if named is None else _NAMES]
    if abs(away_from_skull @ axis) > 0.1 and _lopsidedness(points, axis) < _LOPSIDED:
        votes.append(_SKULL * float(np.sign(away_from_skull @ axis)))
    for say, frame in zip((_ARMATURE, _MESH, _WORLD), frames, strict=False):
        votes.append(say * float(np.cross(frame[:, 2], chin) @ axis))
    return axis if sum(votes) > -1e-3 else -axis


def _lopsidedness(points: Floats, normal: Floats) -> float:
    """How unlike its own mirror image the spread of the points across a plane through the origin is."""
    across = np.sort((points * normal).sum(axis=1))
    size = np.abs(across).mean() if len(across) else 0.0
    return float(np.abs(across + across[::-1]).mean() / (2 * size)) if size > 1e-9 else 1.0
