"""Upright slices of a head, as seen from its front, and the gaps in them.

Here x runs across the face, y from the face to the back of the head, and z up.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices

# Two points face each other across a gap if the way along the surface is this many times the way through the air.
DETOUR = 3.0


class Profile(NamedTuple):
    """The foremost point of a slice at each height that has one, from the top down."""

    points: Floats  # (N, 3)
    triangles: Indices  # (N, 3) the one that each lies on
    chain: Indices  # (N,) which unbroken line of the slice
    along: Floats  # (N,) how far along that line
    around: Floats  # (N,) that line's length if it is a ring, or else infinity


class Gap(NamedTuple):
    """Two points that are near through the air and far along the surface, as the lips are."""

    ends: Floats  # (2, 3) the upper and the lower
    triangles: Indices  # (2, 3)
    path: float  # between them along the slice; infinite across a hole

    @property
    def middle(self) -> Floats:
        return np.asarray(self.ends.mean(axis=0))

    @property
    def size(self) -> float:
        return float(np.linalg.norm(self.ends[0] - self.ends[1]))


def profile_of(points: Floats, triangles: Indices, x: float, top: float, bottom: float, samples: int) -> Profile:
    right = (points[:, 0] > x)[triangles]
    cut = (right[:, 0] != right[:, 1]) | (right[:, 0] != right[:, 2])
    triangles, right = triangles[cut], right[cut]
    crosses = right != np.roll(right, -1, axis=1)
    edges = np.sort(np.column_stack([triangles[crosses], np.roll(triangles, -1, axis=1)[crosses]]), axis=1)
    first, second = points[edges.T]
    ends = (first + (second - first) * ((x - first[:, :1]) / (second[:, :1] - first[:, :1]))).reshape(-1, 2, 3)
    nodes = (edges[:, 0].astype(np.int64) * len(points) + edges[:, 1]).reshape(-1, 2)
    chain, along, around = _chains(nodes.tolist(), np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1).tolist())

    # A depth buffer of one column: each segment is listed once for every row that it covers.
    rows = (top - ends[:, :, 2]) / (top - bottom) * samples - 0.5
    low, high = np.clip(np.ceil(np.sort(rows, axis=1)), 0, samples).astype(np.intp).T
    segment = np.repeat(np.arange(len(ends)), high - low)
    row = np.arange(len(segment)) - np.repeat(np.cumsum(high - low) - high, high - low)
    share = (row - rows[segment, 0]) / (rows[segment, 1] - rows[segment, 0])
    hits = ends[segment, 0] + share[:, None] * (ends[segment, 1] - ends[segment, 0])
    order = np.lexsort((hits[:, 1], row))
    seen = order[np.unique(row[order], return_index=True)[1]]
    segment, share = segment[seen], share[seen]
    position = along[segment, 0] + share * (along[segment, 1] - along[segment, 0])
    return Profile(hits[seen], triangles[segment], chain[segment], position, around[segment])


def _chains(nodes: list[list[int]], lengths: list[float]) -> tuple[Indices, Floats, Floats]:
    """Strings S segments into lines: (S,) the line, (S, 2) how far along it each end is, (S,) its length as a ring."""
    meeting = defaultdict(list)
    for segment, pair in enumerate(nodes):
        for node in pair:
            meeting[node].append(segment)
    chain, along, around = [-1] * len(nodes), [(0.0, 0.0)] * len(nodes), [np.inf] * len(meeting)
    for number, start in enumerate(sorted(meeting, key=lambda node: len(meeting[node]) != 1)):
        node, distance = start, 0.0
        while unused := [segment for segment in meeting[node] if chain[segment] < 0]:
            segment = unused[0]
            forwards, further = nodes[segment][0] == node, distance + lengths[segment]
            chain[segment], along[segment] = number, (distance, further) if forwards else (further, distance)
            node, distance = nodes[segment][forwards], further
        if node == start:
            around[number] = distance
    lines = np.array(chain, np.intp)
    return lines, np.array(along).reshape(-1, 2), np.array(around)[lines]


def gaps_in(profile: Profile, most: int, widest: float, detour: float = DETOUR) -> list[Gap]:
    """The deepest gaps, each at its narrowest."""
    y, z = profile.points[:, 1], profile.points[:, 2]
    if len(z) < 2:
        return []
    # (N, K): each point with the K below it that are near enough.
    reach = int((np.searchsorted(-z, widest - z, side="right") - np.arange(len(z))).max())
    above = np.arange(len(z))[:, None]
    below = np.minimum(above + np.arange(1, reach + 1), len(z) - 1)
    y_below, z_below, along_below, chain_below = (each.take(below) for each in (y, z, profile.along, profile.chain))
    air = np.sqrt((y[above] - y_below) ** 2 + (z[above] - z_below) ** 2)
    path = np.abs(profile.along[above] - along_below)
    path = np.where(profile.chain[above] == chain_below, np.minimum(path, profile.around[above] - path), np.inf)
    inside = np.minimum(path, 100 * widest)
    bulge = np.minimum(y[above], y_below) - np.minimum.accumulate(y_below, axis=1)  # round a lip is no gap
    gain = np.where((air <= widest) & (bulge <= 0.15 * air), inside - detour * air, 0)
    found: list[Gap] = []
    while len(found) < most and gain.max() > 0:
        upper, column = np.unravel_index(gain.argmax(), gain.shape)
        same = (above < below[upper, column]) & (below > upper)
        deep = same & (gain > 0) & (inside >= 0.65 * inside[upper, column])
        # Narrow, but also in front: between parted lips the throat shows, and is narrower still.
        cost = np.where(deep, air + 0.35 * np.maximum(y[above], y_below), np.inf)
        upper, column = np.unravel_index(cost.argmin(), gain.shape)
        both = [upper, below[upper, column]]
        found.append(Gap(profile.points[both], profile.triangles[both], float(path[upper, column])))
        gain[same] = 0
    return found
