"""Where a mouth is, and the measures of the face around it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.messages import LipSyncError
from ..core.numerics import transformed
from .profiles import DETOUR, Gap, gaps_in, profile_of

Point = tuple[float, float, float]

_FURTHEST = 1e30  # Blender's own coordinates end about here


class Marks(NamedTuple):
    """What an artist places."""

    corner: Point
    other_corner: Point
    chin: Point
    eye: tuple[Point, ...] = ()  # the two corners of either eye

    @classmethod
    def of(cls, points: Any) -> "Marks":
        first, second, chin, *eye = map(tuple, np.array(points, float).tolist())
        return cls(first, second, chin, tuple(eye))

    @property
    def points(self) -> Floats:
        return np.array([*self[:3], *self.eye], float)


def marks_from(corners: Any, chin: Any, eye: Any = None) -> Marks:
    with suppress(TypeError, ValueError):
        points = np.array([*corners, chin, *(() if eye is None else eye)], float)
        if len(corners) == 2 and points.shape == (3 if eye is None else 5, 3) and (np.abs(points) < _FURTHEST).all():
            return Marks.of(points)
    raise LipSyncError("Give two corners and a chin, and two corners of an eye or none, each as three numbers")


@dataclass(frozen=True)
class MeshMouth:
    """Everything but `axes` is in the face's own axes: x across, y backwards and z up."""

    axes: Floats  # (3, 3) one to a row
    piece: int  # of the surface: the skin
    lips: Floats  # (K, 2, 3) the upper and lower lip's edge, from corner to corner by rising x
    gaps: tuple[Gap, ...]  # where the lips are apart along the surface; none if they are sealed
    chin: Floats  # (3,)
    nose: float | None  # the height of its tip
    head: float = 0.0  # the size of the head above the lips, once a sculptor has measured it
    rim: Floats | None = None  # (K, 2, 3) the lips around a pit, once its floor has been cut

    @property
    def line(self) -> Floats:
        """(K, 3) Midway between the lips."""
        return np.asarray(self.lips.mean(axis=1))

    @property
    def half_width(self) -> float:
        return float(self.line[-1, 0] - self.line[0, 0]) / 2

    @property
    def middle(self) -> Floats:
        return np.asarray(self.line_at(self.line[[0, -1], 0].mean(keepdims=True))[0])

    @property
    def jaw_size(self) -> float:
        """From the lips down to the chin, or what a mouth this wide would need."""
        return max(float(self.middle[2] - self.chin[2]), 0.9 * self.half_width)

    @property
    def is_sealed(self) -> bool:
        """Whether there is no more than a crease or a dent between the lips."""
        return not self.gaps or bool(np.median([gap.path for gap in self.gaps]) < 2 * self.half_width)

    @property
    def is_a_pit(self) -> bool:
        """Whether it is modelled open, but with a floor just behind the lips, as Suzanne's is."""
        if not (self.gaps and self.is_sealed):
            return False
        width = self.gaps[-1].middle[0] - self.gaps[0].middle[0]
        return bool(np.median([gap.size for gap in self.gaps]) > 0.35 * width)

    @property
    def size(self) -> float:
        """What the lips' movements go by. A wide mouth must not swallow its chin, and a small one must still show."""
        return float(np.sqrt(self.half_width * min(self.jaw_size / 1.75, 2 * self.half_width)))

    @property
    def smallness(self) -> float:
        """1 for a person, and more for a stylised mouth, which opens further for its size and is drawn flatter."""
        return float(np.clip(self.head / 6.6 / self.size, 1, 2.2))

    @property
    def jaw_length(self) -> float:
        """The size of jaw that says how far back it reaches. A large head has a long one, whatever its chin."""
        return max(self.jaw_size, 0.23 * self.head)

    @property
    def nose_height(self) -> float:
        return 0.8 * self.jaw_size if self.nose is None else min(self.nose - self.middle[2], 1.2 * self.jaw_size)

    @property
    def arch_centre(self) -> Floats:
        """(3,) The point behind the lips that they curve round."""
        return np.array([self.middle[0], self.line[[0, -1], 1].mean() + 1.5 * self.half_width, self.middle[2]])

    def polar(self, points: Floats) -> Floats:
        """(N, 3) The angle about that centre from straight ahead, the distance from it, and the height."""
        x, y, _ = (points - self.arch_centre).T
        return np.column_stack([np.arctan2(x, -y), np.hypot(x, y), points[:, 2]])

    def line_at(self, x: Floats) -> Floats:
        line = self.line
        return np.column_stack([np.interp(x, line[:, 0], line[:, axis]) for axis in range(3)])

    def marks(self) -> Marks:
        return Marks.of(transformed(np.array([*self.line[[0, -1]], self.chin]), self.axes.T))


def smoothed(lips: Floats) -> Floats:
    """(K, 2, 3) Lips as traced, without the jitter of their facets: a local linear regression along x."""
    x = lips[:, 0, 0]
    even = np.linspace(x[0], x[-1], 25)
    result = np.empty((len(even), 6))
    for row, place in enumerate(even):
        offset = (x - place) / (x[-1] - x[0])
        weight = np.exp(-((offset / 0.15) ** 2))[:, None] + 1e-6
        basis = np.column_stack([np.ones_like(x), offset])
        result[row] = np.linalg.lstsq(basis * weight, lips.reshape(-1, 6) * weight, rcond=None)[0][0]
    result[[0, -1]] = np.tile(lips[[0, -1]].mean(axis=1), 2)
    return result.reshape(-1, 2, 3)


def gap_near(
    points: Floats, triangles: Indices, expected: Floats, reach: float, widest: float, detour: float = DETOUR
) -> Gap | None:
    """The gap within `reach` of where one is expected, in the slice through that place."""
    x, y, z = expected
    profile = profile_of(points, triangles, x, z + reach + widest / 2, z - reach - widest / 2, 96)
    gaps = gaps_in(profile, 3, widest, detour)
    return next((gap for gap in gaps if abs(gap.middle[2] - z) < reach and abs(gap.middle[1] - y) < 3 * reach), None)


def triangles_near(points: Floats, triangles: Indices, centre: Floats, across: float, up: float) -> Indices:
    """Those that reach into a box which is open to the front and back."""
    for axis, reach in ((2, up), (0, across)):
        side = np.sign(np.trunc((points[:, axis] - centre[axis]) / reach)).astype(np.int8)[triangles.T]
        triangles = triangles[np.abs(side[0] + side[1] + side[2]) < 3]
    return triangles
