"""A head as one surface: its seams joined, its separate pieces known, and distances measured along it."""

import heapq
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Indices, Mask
from ..core.numerics import unit

_SAME_PLACE = 2e-6  # of the whole size


@dataclass(frozen=True)
class Surface:
    points: Floats  # (V, 3)
    triangles: Indices  # (T, 3)
    joined: Indices  # for each vertex that was given, its point

    @cached_property
    def pieces(self) -> Indices:
        """(V,) The connected piece of each point, numbered from 0."""
        return connected(len(self.points), _half_edges(self.triangles))

    @cached_property
    def members(self) -> list[Indices]:
        """The points of each piece."""
        return np.split(np.argsort(self.pieces, kind="stable"), np.cumsum(np.bincount(self.pieces))[:-1])

    def boxes(self, points: Floats) -> tuple[Floats, Floats]:
        """(P, 3) The least and the most of each piece's points, which may be in other axes."""
        counts, ordered = np.bincount(self.pieces), points[np.argsort(self.pieces, kind="stable")]
        starts = np.cumsum(counts) - counts
        return np.minimum.reduceat(ordered, starts), np.maximum.reduceat(ordered, starts)


def stitched(points: Floats, triangles: Indices) -> Surface:
    """Joins what an importer split along UV seams and sharp edges, but not lips that merely touch."""
    edges = _half_edges(triangles)
    _, number, uses = np.unique(_edge_keys(edges, len(points)), return_inverse=True, return_counts=True)
    rim = np.flatnonzero(uses[number] == 1)
    cells = np.round((points - points.min(axis=0)) / (np.ptp(points, axis=0).max() * _SAME_PLACE or 1))
    place = np.unique(cells.astype(np.int64) @ np.array([1, 1 << 20, 1 << 40]), return_inverse=True)[1]
    corners = points[triangles[rim[:, None] // 3, (rim[:, None] + np.arange(3)) % 3]]
    pairs = rim[_facing_pairs(place[edges[rim]], corners, len(points))]
    pairs = pairs[~_are_cuts(edges, rim, pairs, len(points))]
    first, second = edges[pairs[:, 0]], edges[pairs[:, 1]]
    second = np.where(place[first[:, :1]] == place[second[:, :1]], second, second[:, ::-1])
    joined = connected(len(points), np.column_stack([first.ravel(), second.ravel()]))
    return Surface(points[np.unique(joined, return_index=True)[1]], joined[triangles], joined)


def _half_edges(triangles: Indices) -> Indices:
    return np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2).reshape(-1, 2)


def _edge_keys(edges: Indices, count: int) -> NDArray[np.int64]:
    return np.minimum(edges[:, 0], edges[:, 1]).astype(np.int64) * count + np.maximum(edges[:, 0], edges[:, 1])


def _facing_pairs(edges: Indices, corners: Floats, count: int) -> Indices:
    """(P, 2) Rim edges that lie on each other. `corners` (R, 3, 3) has each one's triangle, starting with the edge.

    Where four do, two lips touch: each face is joined to the one that it has flesh in common with.
    """
    keys = _edge_keys(edges, count)
    order = np.argsort(keys, kind="stable")
    _, starts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
    pairs = [np.column_stack([order[starts[sizes == 2]], order[starts[sizes == 2] + 1]])]
    along = unit(corners[:, 1] - corners[:, 0])
    normals = unit(np.cross(along, corners[:, 2] - corners[:, 0]))
    inwards = np.cross(normals, along)

    def flesh(join: tuple[int, int]) -> float:
        """The angle behind one face up to the other. The two sides of a sheet come last."""
        one, other = join
        return float((np.arctan2(-normals[one] @ inwards[other], inwards[one] @ inwards[other]) - 1e-3) % (2 * np.pi))

    for start, size in zip(starts[sizes > 2], sizes[sizes > 2], strict=True):
        group = order[start : start + min(size, 8)].tolist()
        joins = [(one, other) for one in group for other in group if edges[one, 0] < edges[one, 1] == edges[other, 0]]
        for one, other in sorted(joins, key=flesh):
            if one in group and other in group:
                pairs.append(np.array([[one, other]]))
                group = [edge for edge in group if edge not in (one, other)]
    return np.vstack(pairs)


def _are_cuts(edges: Indices, rim: Indices, pairs: Indices, count: int) -> Mask:
    """(P,) Whether a pair is in a rim that closes on nothing but itself: ripped lips, not the edge of a UV island."""
    loops = connected(count, edges[rim])
    first, second = loops[edges[pairs, 0]].T
    closed_on_itself = 2 * np.bincount(first[first == second], minlength=count)
    return np.asarray((closed_on_itself == np.bincount(loops[edges[rim, 0]], minlength=count))[first])


def connected(count: int, edges: Indices) -> Indices:
    """Connected components by hooking and pointer jumping (Shiloach and Vishkin)."""
    root = np.arange(count)
    first, second = edges.T
    while len(first):
        root[np.maximum(first, second)] = np.minimum(first, second)
        while not np.array_equal(jumped := root[root], root):
            root = jumped
        apart = root[first] != root[second]
        first, second = root[first[apart]], root[second[apart]]
    return np.unique(root, return_inverse=True)[1]


def distances_along(points: Floats, triangles: Indices, starts: list[Floats], limit: float) -> list[Floats]:
    """Dijkstra's distances along the edges, up to `limit`, from each (V,) array of distances to start with."""
    edges = _half_edges(triangles)
    edges = edges[np.unique(_edge_keys(edges, len(points)), return_index=True)[1]]
    edges = np.vstack([edges, edges[:, ::-1]])
    edges = edges[np.argsort(edges[:, 0], kind="stable")]
    first = np.searchsorted(edges[:, 0], np.arange(len(points) + 1)).tolist()
    ends = edges[:, 1].tolist()
    lengths = np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1).tolist()
    results = []
    for start in starts:
        best = np.minimum(start, limit).tolist()
        queue = sorted((best[point], point) for point in np.flatnonzero(start < limit).tolist())
        while queue:
            distance, point = heapq.heappop(queue)
            if distance <= best[point]:
                for edge in range(first[point], first[point + 1]):
                    if (further := distance + lengths[edge]) < best[ends[edge]]:
                        best[ends[edge]] = further
                        heapq.heappush(queue, (further, ends[edge]))
        results.append(np.array(best))
    return results


def nearest(points: Floats, among: Floats) -> tuple[Indices, Floats]:
    """For each of (N, D) points, which of (M, D) others is nearest, and how far."""
    found = np.zeros(len(points), np.intp)
    for start in range(0, len(points), 256):
        block = points[start : start + 256]
        squares = np.zeros((len(block), len(among)))
        for axis in range(points.shape[1]):
            squares += (block[:, axis, None] - among[:, axis]) ** 2
        found[start : start + 256] = squares.argmin(axis=1)
    return found, np.linalg.norm(points - among[found], axis=1)
