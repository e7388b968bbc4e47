"""The ways that a head may be facing. Axes are (3, 3): across the face, backwards and up, one to a row."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats


class View(NamedTuple):
    axes: Floats
    oddness: float  # 0 for a head that faces the front, in the world or in its own object

    def nodded(self, degrees: float) -> "View":
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        return View(np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]]) @ self.axes, _ASKEW)


SQUARE, _ASKEW = 0.15, 0.3


def views_of(points: Floats, turn: Floats) -> list[View]:
    """The likeliest first. `turn` has the axes of the head's object."""
    views = [View(turn, 0), View(np.eye(3), 0)]
    bases = [(np.roll(axes, shift, axis=0), SQUARE) for axes in (turn, np.eye(3)) for shift in range(3)]
    # The normal of a plane of symmetry is a principal axis: this finds a head whose turn has been applied.
    centred = points - points.mean(axis=0)
    for across in np.linalg.eigh(np.einsum("ni,nj->ij", centred, centred))[1].T:
        if np.abs(np.vstack([turn, np.eye(3)]) @ across).max() < 0.9995:
            back = np.cross(np.eye(3)[2 if abs(across[2]) < 0.9 else 1], across)
            back /= np.linalg.norm(back)
            bases.append((np.array([across, back, np.cross(across, back)]), _ASKEW - 0.1))
    for axes, oddness in bases:
        for facing in (axes, axes * [[-1], [-1], [1]]):
            for degrees in range(0, 360, 45):
                view = View(facing, 0).nodded(degrees)
                views.append(view if degrees % 90 else view._replace(oddness=oddness))
    unique: dict[bytes, View] = {}
    for view in sorted(views, key=lambda view: (view.oddness, -round(view.axes[2, 2], 1))):
        unique.setdefault(np.round(view.axes[1:] * 50).astype(int).tobytes(), view)
    return list(unique.values())
