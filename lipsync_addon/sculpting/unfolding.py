"""Keeps a shape from turning any face of the mesh over."""

import numpy as np

from ..core.arrays import Floats, Indices, Mask

_EVENING_ROUNDS, _PINNED_ROUNDS, _FREE_ROUNDS = 100, 150, 1500
_MOST_MENDED = 150_000  # faces, over all rounds of one method. On a very dense mesh a fold would take ever longer
_GIVE = (0.01, 0.5, 0.001)  # of a pinned point along each axis, beside a free one. Lids must stay shut
_MARGIN = 0.12  # of a face's area, which a projection leaves facing as it did


def normals_of(points: Floats, triangles: Indices) -> Floats:
    first, second, third = (points.take(corner, axis=0) for corner in triangles.T)
    return np.asarray(np.cross(second - first, third - first))


class Unfolder:
    def __init__(self, points: Floats, triangles: Indices) -> None:
        self._points, self._triangles, self._normals = points, triangles, normals_of(points, triangles)
        self._least = _MARGIN * (self._normals**2).sum(axis=1)
        # The triangles of each point, one point after another.
        self._owned = np.argsort(triangles.ravel(), kind="stable") // 3
        self._counts = np.bincount(triangles.ravel(), minlength=len(points))
        self._ends = np.cumsum(self._counts)

    def unfolded(self, offsets: Floats, pinned: Mask) -> Floats:
        """Evening keeps the skin smooth, and projecting mends what that leaves. What is `pinned` gives way last."""
        posed, is_moved = self._points + offsets, np.einsum("ni,ni->n", offsets, offsets) > 0
        near = np.flatnonzero(np.logical_or.reduce([is_moved.take(corner) for corner in self._triangles.T]))
        evened = projected = 0
        for _ in range(_EVENING_ROUNDS):
            near = near[self._facing(posed, near) < 0]
            if (evened := evened + len(near)) > _MOST_MENDED or pinned[self._triangles[near]].all():
                break
            near = self._around(self._even(posed, near, pinned), near)
        for number in range(_PINNED_ROUNDS + _FREE_ROUNDS):
            facing = self._facing(posed, near)
            near = near[facing < self._least[near] / 5]
            if (projected := projected + len(near)) > _MOST_MENDED or not (facing < 0).any():
                break
            near = self._around(self._project(posed, near, pinned if number < _PINNED_ROUNDS else None), near)
        return np.asarray(posed - self._points)

    def _facing(self, posed: Floats, faces: Indices) -> Floats:
        """Below 0 for one that has turned over."""
        normals = normals_of(posed, self._triangles.take(faces, axis=0))
        return np.asarray(np.einsum("ti,ti->t", normals, self._normals.take(faces, axis=0)))

    def _around(self, points: Indices, faces: Indices) -> Indices:
        """These faces, and those of the points."""
        counts = self._counts[points]
        rows = np.repeat(self._ends[points] - np.cumsum(counts), counts) + np.arange(counts.sum())
        return np.union1d(faces, self._owned[rows])

    def _even(self, posed: Floats, faces: Indices, pinned: Mask) -> Indices:
        """The corners of each face move more nearly alike. Returns those that it has moved."""
        corners = self._triangles[faces]
        own, means, counts = _sums(corners, (posed[corners] - self._points[corners]).mean(axis=1, keepdims=True))
        is_free = ~pinned[own]
        posed[own[is_free]] = (self._points[own] + means / counts)[is_free]
        return np.asarray(own[is_free])

    def _project(self, posed: Floats, faces: Indices, pinned: Mask | None) -> Indices:
        """They move the least way that turns it back, as position-based dynamics meets a constraint."""
        corners = self._triangles[faces]
        places, lack = posed[corners], self._least[faces] - self._facing(posed, faces)
        slopes = np.cross(self._normals[faces, None], places[:, [2, 0, 1]] - places[:, [1, 2, 0]])
        steps = slopes * (1 if pinned is None else np.where(pinned[corners, None], _GIVE, 1))
        steps *= (lack / (steps * slopes).sum(axis=(1, 2)).clip(1e-300))[:, None, None]
        own, sums, counts = _sums(corners, steps)
        posed[own] += sums / np.sqrt(counts)
        return own


def _sums(corners: Indices, values: Floats) -> tuple[Indices, Floats, Indices]:
    """The points among (T, 3) corners, the (P, 3) sum of their corners' values, and (P, 1) how many those are."""
    own, number, counts = np.unique(corners.ravel(), return_inverse=True, return_counts=True)
    axes = np.broadcast_to(values, (len(corners), 3, 3)).reshape(-1, 3).T
    return own, np.column_stack([np.bincount(number, axis) for axis in axes]), counts[:, None]
