"""Finds the lips of a mesh from how its own shapes move it, and measures what any shape does to them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Indices
from ..core.mouth.movements import MOUTH_WIDTH, Lips

# Distances are in half widths of the mouth.
_PLACES = (0.0, -0.45, 0.45)  # across, at which the gap is taken: a snarl may lift only one side
_NEAR = np.array([0.25, 0.7, 1.2])  # across, down and in depth, within which a place's lips are looked for
_FURTHEST_APART = 0.5
_ALONG = 0.08
_LOPSIDED = 0.35
_LEAST_MOVEMENT = 0.02
_MOST_POINTS = 400  # of one lip at one place


class Landmarks(NamedTuple):
    upper: Indices  # vertices, at the middle of the mouth and to each side of it
    lower: Indices
    corners: Indices
    down: Floats  # directions, as long as turns the mesh's units into millimetres of an adult's mouth
    across: Floats

    def gaps(self, offsets: Floats) -> Floats:
        """How far `offsets` [vertex, 3] part the lips at each place. For the points themselves, the gaps at rest."""
        return np.asarray((offsets[self.lower] - offsets[self.upper]) @ self.down)

    def lips(self, offsets: Floats) -> Lips:
        return Lips(float(self.gaps(offsets)[0]), float(np.diff(offsets[self.corners] @ self.across)[0]))


def face_axes(opening: Floats) -> Floats:
    """Rows for across, down and in depth, from how the mouth opens."""
    drift = opening.sum(axis=0)
    across_axis, depth_axis, down_axis = np.argsort(np.abs(drift))
    return np.asarray(np.eye(3)[[across_axis, down_axis, depth_axis]] * [[1], [np.sign(drift[down_axis])], [1]])


def find_landmarks(points: Floats, opening: Floats, widening: Floats) -> Landmarks | None:
    """All are [vertex, 3]: the mesh, how it opens, and how it goes from round to spread. None unless it is a mouth.

    The mesh's own axes must be those of the face, in any order.
    """
    axes = face_axes(opening)
    points, opening, widening = (np.einsum("vi,ai->va", each, axes) for each in (points, opening, widening))

    if not opening[:, 1].any():
        return None
    corners = np.array([_corner(side * points[:, 0], side * widening[:, 0]) for side in (-1, 1)])
    middle = np.average(points[:, 0], weights=np.abs(opening[:, 1]))
    if np.ptp(points[corners, 1:], axis=0).max() > _LOPSIDED * np.ptp(points[corners, 0]) / 2:
        # A shape that was captured from a real face may move only one corner plainly.
        outer = int(abs(points[corners, 0] - middle).argmax())
        mirrored = points[corners[outer]] * (-1, 1, 1) + (2 * middle, 0, 0)
        corners[1 - outer] = np.linalg.norm(points - mirrored, axis=1).argmin()
    span, stretch = np.diff(points[corners], axis=0)[0], np.ptp(widening[:, 0])
    half_width = span[0] / 2
    if half_width <= 0 or np.abs(span[1:]).max() > _LOPSIDED * half_width or stretch < _LEAST_MOVEMENT * half_width:
        return None
    points = (points - points[corners].mean(axis=0)) / half_width
    # The upper teeth are as near to the lower lip as the upper lip is, but they stay still.
    is_soft = np.abs(widening).max(axis=1) > 0.05 * stretch
    pairs = [_lips_at(place, points, opening[:, 1] / half_width, is_soft) for place in _PLACES]
    if pairs[0] is None:
        return None
    upper, lower = np.array([pair or pairs[0] for pair in pairs]).T
    across, down, _ = axes * MOUTH_WIDTH / (2 * half_width)
    return Landmarks(upper, lower, corners, down, across)


def _corner(places: Floats, outwards: Floats) -> int:
    """The innermost of the vertices that go furthest out, since the cheek beside a corner goes along with it."""
    return int(np.where(outwards >= outwards.max() - _ALONG * abs(outwards.max()), places, np.inf).argmin())


def _lips_at(place: float, points: Floats, drops: Floats, is_soft: NDArray[np.bool_]) -> tuple[int, int] | None:
    """The two vertices there that are closest at rest, of those that part when the mouth opens."""
    near = np.flatnonzero((np.abs(points - (place, 0, 0)) < _NEAR).all(axis=1) & is_soft)
    if not len(near) or (parting := np.ptp(drops[near])) < 2 * _LEAST_MOVEMENT:
        return None
    share = (drops[near] - drops[near].min()) / parting
    upper, lower = (lip[:: len(lip) // _MOST_POINTS + 1] for lip in (near[share < 0.35], near[share > 0.65]))
    apart = np.linalg.norm(points[upper, None] - points[lower], axis=2)
    first, second = np.unravel_index((apart + 0.3 * abs(points[upper, :1] - place)).argmin(), apart.shape)
    return (int(upper[first]), int(lower[second])) if apart[first, second] < _FURTHEST_APART else None
