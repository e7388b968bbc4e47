"""Keeps a shape from turning any face of the mesh over."""

import numpy as np

from ..core.arrays import Floats, Indices, Mask

_PASSES, _RINGS, _ROUNDS = 4, 3, 50


def normals_of(points: Floats, triangles: Indices) -> Floats:
    first, second, third = points[triangles.T]
    return np.asarray(np.cross(second - first, third - first))


def unfolded(points: Floats, triangles: Indices, normals: Floats, offsets: Floats, pinned: Mask) -> Floats:
    """The corners of each face that would turn over move more nearly alike, but for those that are `pinned`."""
    touched = np.asarray(offsets.any(axis=1))
    for _ in range(_PASSES):
        near = np.flatnonzero(touched[triangles.T].any(axis=0))
        near = near[_are_turned(points + offsets, triangles[near], normals[near])]
        if pinned[triangles[near]].all():
            break
        for _ in range(_RINGS):
            touched = np.bincount(triangles[near].ravel(), minlength=len(points)) > 0
            near = np.flatnonzero(touched[triangles.T].any(axis=0))
        own, corners = np.unique(triangles[near], return_inverse=True)
        offsets[own] = _evened(points[own], corners.reshape(-1, 3), normals[near], offsets[own], pinned[own])
        touched[own] = True
    return offsets


def _are_turned(points: Floats, triangles: Indices, normals: Floats) -> Mask:
    return np.asarray(np.einsum("ti,ti->t", normals_of(points, triangles), normals) < 0)


def _evened(points: Floats, triangles: Indices, normals: Floats, offsets: Floats, pinned: Mask) -> Floats:
    near = np.arange(len(triangles))
    for _ in range(_ROUNDS):
        corners = triangles[near[_are_turned(points + offsets, triangles[near], normals[near])]]
        counts = np.bincount(corners.ravel(), minlength=len(points)) * ~pinned
        if not counts.any():
            break
        means = offsets[corners].mean(axis=1).repeat(3, axis=0)
        sums = np.column_stack([np.bincount(corners.ravel(), axis, len(points)) for axis in means.T])
        offsets[counts > 0] = sums[counts > 0] / counts[counts > 0, None]
        near = np.flatnonzero(counts[triangles.T].any(axis=0))
    return offsets
