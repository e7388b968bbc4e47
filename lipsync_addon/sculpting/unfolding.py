"""Keeps a shape from turning any face of the mesh over, by as little change as will do."""

import numpy as np

from ..core.arrays import Floats, Indices

_SPREADING_ROUNDS, _ROUNDS = 30, 1500
_MOST_MENDED = 150_000  # faces, over all rounds. On a very dense mesh a fold would take ever longer
_MARGIN = 0.05  # of a face's area, which is left facing as it did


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

    def unfolded(self, offsets: Floats, give: tuple[float, ...] = (1, 1, 1)) -> Floats:
        """`give` is along each axis. Smoothing the offsets would serve too, but drags a lip over the teeth."""
        wanted, is_moved = self._points + offsets, np.einsum("ni,ni->n", offsets, offsets) > 0
        near = np.flatnonzero(np.logical_or.reduce([is_moved.take(corner) for corner in self._triangles.T]))
        posed, mended = wanted.copy(), 0
        for number in range(_ROUNDS):
            normals = normals_of(posed, self._triangles.take(near, axis=0))
            facing = np.einsum("ti,ti->t", normals, self._normals.take(near, axis=0))
            is_short = facing < self._least[near] / 5
            near, facing = near[is_short], facing[is_short]
            if (mended := mended + len(near)) > _MOST_MENDED or not (facing < 0).any():
                break
            near = self._around(self._project(posed, near, self._least[near] - facing, give))
            if number < _SPREADING_ROUNDS:  # so that the change leaves no dent
                corners = self._triangles[near]
                own, sums, counts = _sums(corners, (posed[corners] - wanted[corners]).mean(axis=1, keepdims=True))
                posed[own] = (posed[own] + wanted[own] + sums / counts) / 2
                near = self._around(own)
        return np.asarray(posed - self._points)

    def _around(self, points: Indices) -> Indices:
        """Their faces."""
        counts = self._counts[points]
        rows = np.repeat(self._ends[points] - np.cumsum(counts), counts) + np.arange(counts.sum())
        return np.unique(self._owned[rows])

    def _project(self, posed: Floats, faces: Indices, lack: Floats, give: tuple[float, ...]) -> Indices:
        """Moves their corners the least way, as position-based dynamics meets a constraint, and returns those."""
        places = posed[corners := self._triangles[faces]]
        slopes = np.cross(self._normals[faces, None], places[:, [2, 0, 1]] - places[:, [1, 2, 0]])
        steps = slopes * give
        steps *= (lack / (steps * slopes).sum(axis=(1, 2)).clip(1e-300))[:, None, None]
        own, sums, counts = _sums(corners, steps)
        posed[own] += sums / np.sqrt(counts)
        return own


def _sums(corners: Indices, values: Floats) -> tuple[Indices, Floats, Indices]:
    """The points among (T, 3) corners, the (P, 3) sum of their corners' values, and (P, 1) how many those are."""
    own, number, counts = np.unique(corners.ravel(), return_inverse=True, return_counts=True)
    axes = np.broadcast_to(values, (len(corners), 3, 3)).reshape(-1, 3).T
    return own, np.column_stack([np.bincount(number, axis) for axis in axes]), counts[:, None]
