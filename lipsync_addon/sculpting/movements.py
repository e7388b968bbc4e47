"""How the skin moves for each shape, as `training.faces` has learned it from real faces.

A shape is an amount of each of its region's levers, such as the jaw, and on top of that a grid of small movements. The
grid is a quadratic B-spline over a chart of the region, which goes by the features, and so fits any head.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices

MOVEMENTS = Path(__file__).with_name("movements.npz")
ROWS, COLUMNS = 20, 31


class Movement(NamedTuple):
    levers: Floats
    grid: Floats  # (layer, ROWS, COLUMNS, 3)


class Chart(NamedTuple):
    """Where N points lie on a region's grids."""

    cells: Indices  # (N, K)
    shares: Floats  # (N, K)
    frames: Floats  # (N, 3, 3) a step sideways, one inwards and one up, of the size of the feature

    @classmethod
    def at(cls, across: Floats, up: Floats, layers: list[Floats], frames: Floats) -> "Chart":
        """Both go from -1 to 1 over the grid, and nothing moves beyond. `layers` has each point's weight in each."""
        (columns, in_column), (rows, in_row) = _taps(across, COLUMNS), _taps(up, ROWS)
        cells = (rows[:, :, None] * COLUMNS + columns[:, None]).reshape(-1, 9)
        shares = (in_row[:, :, None] * in_column[:, None]).reshape(-1, 9)
        return cls(
            np.hstack([cells + number * ROWS * COLUMNS for number in range(len(layers))]),
            np.hstack([shares * weight[:, None] for weight in layers]),
            frames,
        )

    def offsets(self, grid: Floats) -> Floats:
        steps = np.column_stack([(axis[self.cells] * self.shares).sum(axis=1) for axis in grid.reshape(-1, 3).T.copy()])
        return np.asarray(np.einsum("ni,nij->nj", steps, self.frames))


def _taps(place: Floats, count: int) -> tuple[Indices, Floats]:
    whole, part = np.divmod((place + 1) / 2 * (count - 1) + 0.5, 1)
    cells = whole.astype(np.intp)[:, None] + np.arange(-1, 2)
    shares = np.column_stack([(1 - part) ** 2 / 2, 0.5 + part * (1 - part), part**2 / 2])
    return cells.clip(0, count - 1), shares * ((cells >= 0) & (cells < count))


def mirrored(movement: Movement, levers: Floats) -> Movement:
    """`levers` has -1 for those that go sideways."""
    return Movement(movement.levers * levers, movement.grid[:, :, ::-1] * (-1, 1, 1))


@cache
def learned() -> dict[str, Movement]:
    """By name. A shape of the right side is the mirror image of the left's, and is not stored."""
    with np.load(MOVEMENTS) as stored:
        names = (name for name in stored if " " not in name)
        return {name: Movement(stored[f"{name} levers"], stored[name].astype(float)) for name in names}
