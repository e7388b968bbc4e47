"""Rotations as vectors (axis times angle), which blend by plain sums, and their forms in each rotation mode."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats


def rotation_vector(quaternion: Sequence[float]) -> Floats:
    """The vector of a quaternion (w first), the short way round."""
    w, axis = quaternion[0], np.array(quaternion[1:], dtype=float)
    sine = float(np.linalg.norm(axis))
    vector: Floats = axis * (np.copysign(2, w) * np.arctan2(sine, abs(w)) / sine) if sine else axis
    return vector


def in_mode(vectors: Floats, mode: str) -> Floats:
    """Rotation vectors, one to a column, as the rows of a quaternion, an axis and angle, or Euler angles."""
    angle = np.linalg.norm(vectors, axis=0)
    if mode == "AXIS_ANGLE":
        return np.vstack([angle, _axes(vectors, angle)])
    quaternions = np.vstack([np.cos(angle / 2), vectors * np.sinc(angle / (2 * np.pi)) / 2])
    return quaternions if mode == "QUATERNION" else _eulers(quaternions, mode)


def _axes(vectors: Floats, angle: Floats) -> Floats:
    # At rest any axis will do; that of the next movement keeps the curves from swinging as it starts.
    moving = np.flatnonzero(angle > 1e-9)
    if not len(moving):
        return np.tile([[0.0], [1.0], [0.0]], len(angle))
    nearest = moving[np.searchsorted(moving, np.arange(len(angle))).clip(max=len(moving) - 1)]
    axes: Floats = vectors[:, nearest] / angle[nearest]
    return axes


def _eulers(quaternions: Floats, order: str) -> Floats:
    axes = ["XYZ".index(letter) for letter in order]
    # An odd order is XYZ seen in a mirror.
    sign = 1 if order in "XYZXY" else -1
    w, (x, y, z) = quaternions[0], sign * quaternions[1:][axes]
    eulers = np.empty((3, len(w)))
    eulers[axes] = sign * np.array(
        [
            np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
            np.arcsin(np.clip(2 * (w * y - z * x), -1, 1)),
            np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
        ]
    )
    return np.unwrap(eulers, axis=1)


def turned_further(first: Floats, then: Floats, mode: str) -> Floats:
    """One rotation after another, in the first one's own axes. All are quaternions, or axes and angles, as rows."""
    if mode == "AXIS_ANGLE":
        first, then = (in_mode(vectors_of(rows), "QUATERNION") for rows in (first, then))
    w = first[0] * then[0] - (first[1:] * then[1:]).sum(axis=0)
    axis = first[0] * then[1:] + then[0] * first[1:] + np.cross(first[1:], then[1:], axis=0)
    if mode == "QUATERNION":
        return np.vstack([w, axis])
    sine = np.linalg.norm(axis, axis=0)
    return in_mode(axis * 2 * np.arctan2(sine, w) / sine.clip(1e-12), mode)


def vectors_of(axis_angles: Floats) -> Floats:
    return np.asarray(axis_angles[1:] * axis_angles[0] / np.linalg.norm(axis_angles[1:], axis=0).clip(1e-12))
