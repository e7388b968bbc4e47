"""Which offset of the texture brings each cell of a sprite sheet onto the mouth."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats

MAX_CELLS_ACROSS = 256
# Cells that the mouth's faces may span and still be said to lie on one.
_ONE_CELL = 1.5


class Placement(NamedTuple):
    """Where the mouth's faces lie on the image at present. The image spans 0 to 1, from its bottom left."""

    centre: Floats  # [(u, v)]
    size: Floats  # [(u, v)]
    offset: Floats  # [(x, y)]: the present value of what is keyed
    slope: Floats  # [(u, v), (x, y)]: how far the faces move for each unit of that


def footprint(triangles: Floats) -> tuple[Floats, Floats]:
    """The centre and the size of [triangle, corner, (u, v)]. Faces that were shrunk out of the way do not count."""
    sides = triangles[:, 1:] - triangles[:, :1]
    areas = abs(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0])
    if not areas.any():
        return np.zeros(2), np.full(2, np.inf)
    corners = triangles[areas > 1e-4 * areas.max()].reshape(-1, 2)
    return np.average(triangles.mean(axis=1), axis=0, weights=areas), np.ptp(corners, axis=0)


def likely_grid(placement: Placement) -> tuple[int, int]:
    """The columns and rows, if the faces fill one cell."""
    columns, rows = np.clip(np.round(1 / np.maximum(placement.size, 1e-6)), 1, MAX_CELLS_ACROSS)
    return int(columns), int(rows)


def offset_for(cell: int, grid: tuple[int, int], placement: Placement) -> dict[int, float]:
    """By axis, the offset that shows a cell, counted along the rows from 0 at the top left.

    The faces move by whole cells, so the artist's fine alignment stays, and so does an axis that has one cell.
    """
    cells = np.array(grid)
    centre = placement.centre
    if (placement.size * cells > _ONE_CELL).any():
        # Something else masks the mouth out of these faces. Take it that no offset shows the first cell.
        centre = np.array([0.5, cells[1] - 0.5]) / cells + placement.slope @ placement.offset
    row, column = divmod(cell, grid[0])
    steps = np.where(cells > 1, np.array([column, grid[1] - 1 - row]) - np.floor(centre * cells), 0)
    per_step = np.linalg.pinv(placement.slope) * (cells > 1) / cells
    offset = placement.offset + per_step @ steps
    return {axis: float(offset[axis]) for axis in range(2) if abs(per_step[axis]).max() > 1e-7}
