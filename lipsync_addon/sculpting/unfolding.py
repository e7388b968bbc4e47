"""Keeps a shape from turning any face of the mesh over."""

import numpy as np

from ..core.arrays import Floats, Indices, Mask

_RINGS, _EVENING_ROUNDS, _PROJECTING_ROUNDS = 3, 50, 300
_GIVE = (0.01, 0.5, 0.001)  # of a pinned point along each axis, beside a free one. Lids must stay shut
_MARGIN = 0.05  # of a face's area, which a projection leaves facing as it did


def normals_of(points: Floats, triangles: Indices) -> Floats:
    first, second, third = points[triangles.T]
    return np.asarray(np.cross(second - first, third - first))


def unfolded(points: Floats, triangles: Indices, normals: Floats, offsets: Floats, pinned: Mask) -> Floats:
    """Evening keeps the skin smooth, and projecting mends what that leaves. What is `pinned` gives way last."""
    touched = np.asarray(offsets.any(axis=1))
    for mend, held in [(_evened, pinned)] * 4 + [(_projected, pinned)] + [(_projected, np.zeros_like(pinned))] * 2:
        near = np.flatnonzero(touched[triangles.T].any(axis=0))
        near = near[_facing(points + offsets, triangles[near], normals[near]) < 0]
        if not len(near):
            break
        for _ in range(_RINGS):
            touched = np.bincount(triangles[near].ravel(), minlength=len(points)) > 0
            near = np.flatnonzero(touched[triangles.T].any(axis=0))
        own, corners = np.unique(triangles[near], return_inverse=True)
        offsets[own] = mend(points[own], corners.reshape(-1, 3), normals[near], offsets[own], held[own])
        touched[own] = True
    return offsets


def _facing(points: Floats, triangles: Indices, normals: Floats) -> Floats:
    """Below 0 for a face that has turned over."""
    return np.asarray(np.einsum("ti,ti->t", normals_of(points, triangles), normals))


def _evened(points: Floats, triangles: Indices, normals: Floats, offsets: Floats, pinned: Mask) -> Floats:
    """The corners of each turned face move more nearly alike."""
    near = np.arange(len(triangles))
    for _ in range(_EVENING_ROUNDS):
        corners = triangles[near[_facing(points + offsets, triangles[near], normals[near]) < 0]]
        counts = np.bincount(corners.ravel(), minlength=len(points)) * ~pinned
        if not counts.any():
            break
        means = offsets[corners].mean(axis=1).repeat(3, axis=0)
        sums = np.column_stack([np.bincount(corners.ravel(), axis, len(points)) for axis in means.T])
        offsets[counts > 0] = sums[counts > 0] / counts[counts > 0, None]
        near = np.flatnonzero(counts[triangles.T].any(axis=0))
    return offsets


def _projected(points: Floats, triangles: Indices, normals: Floats, offsets: Floats, pinned: Mask) -> Floats:
    """They move the least way that turns it back, as position-based dynamics meets a constraint."""
    near, least = np.arange(len(triangles)), _MARGIN * (normals**2).sum(axis=1)
    ways = (offsets**2).sum(axis=0)  # skin gives along the axes on which it moves
    give = np.where(pinned[:, None], _GIVE, ways / ways.max() + 1e-4)
    for _ in range(_PROJECTING_ROUNDS):
        facing = _facing(posed := points + offsets, triangles[near], normals[near])
        is_short = facing < least[near] / 5
        if not is_short.any():
            break
        near, lack = near[is_short], (least[near] - facing)[is_short]
        corners = triangles[near]
        slopes = np.cross(normals[near, None], posed[corners[:, [2, 0, 1]]] - posed[corners[:, [1, 2, 0]]])  # (T, 3, 3)
        steps, counts = slopes * give[corners], np.bincount(corners.ravel(), minlength=len(points))
        steps *= (lack / (steps * slopes).sum(axis=(1, 2)).clip(1e-300))[:, None, None]
        np.add.at(offsets, corners, steps / np.sqrt(counts[corners, None]))
        near = np.flatnonzero(counts[triangles.T].any(axis=0))
    return offsets
