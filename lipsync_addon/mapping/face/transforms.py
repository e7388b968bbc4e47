"""Blender's transforms as matrices [frame, 4, 4]. One frame stands for all where nothing moves."""

import numpy as np

from ...core.arrays import Floats
from ..rotations import in_mode, turned_further, vectors_of


def basis_matrices(location: Floats, rotation: Floats, scale: Floats, mode: str) -> Floats:
    """Each argument has a row for each of its numbers."""
    w, x, y, z = _quaternions(rotation, mode)
    turned = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
        [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
        [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
    ]
    matrices = np.tile(np.eye(4), (len(w), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = np.moveaxis(np.array(turned) * scale, -1, 0), location.T
    return matrices


def bearing(seer: Floats, axes: Floats, place: Floats, seen: Floats) -> Floats:
    """Degrees [left or up, frame] at which the points `seen` lie from a `place` that the matrices `seer` carry."""
    line = seen - (seer @ np.append(place, 1))[:, :3]
    directions = seer[:, :3, :3] @ axes.T
    directions /= np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-12)
    left, front, up = (line[:, :, None] * directions).sum(axis=1).T
    return np.degrees([np.arctan2(left, front), np.arctan2(up, np.hypot(left, front))])


def _quaternions(rotation: Floats, mode: str) -> Floats:
    if mode == "QUATERNION":
        return np.asarray(rotation / np.linalg.norm(rotation, axis=0).clip(1e-12))
    if mode == "AXIS_ANGLE":
        return in_mode(vectors_of(rotation), "QUATERNION")
    first, second, last = (in_mode(rotation * np.eye(3)["XYZ".index(axis), :, None], "QUATERNION") for axis in mode)
    return turned_further(turned_further(last, second, "QUATERNION"), first, "QUATERNION")
