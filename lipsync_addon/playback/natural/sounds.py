"""The cue table as arrays, and the eased windows that spread a sound over time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Indices, Mask
from ...core.numerics import ease
from ...core.timeline import Cue
from ...core.visemes import SHAPES
from ..grid import ROUNDING


@dataclass(frozen=True, eq=False)
class Sounds:
    """Cues in order. `shapes` index SHAPES. `lengths` stay as spoken when the edges are retimed."""

    starts: Floats
    ends: Floats
    shapes: Indices
    lengths: Floats
    pauses: Floats  # as spoken, before each sound and after the last; endless at both ends

    @classmethod
    def of(cls, cues: Sequence[Cue]) -> "Sounds":
        starts, ends = np.array([cue.start for cue in cues]), np.array([cue.end for cue in cues])
        shapes = np.array([SHAPES.index(cue.viseme) for cue in cues])
        pauses = np.append(starts, np.inf) - np.append(-np.inf, ends)
        # Rounded, so that a line plays the same wherever in the scene it stands.
        return cls(starts, ends, shapes, (ends - starts).round(6), pauses.round(6))

    @property
    def middles(self) -> Floats:
        return (self.starts + self.ends) / 2

    def among(self, names: Sequence[str]) -> Mask:
        return np.isin(self.shapes, [SHAPES.index(name) for name in names])


def windows(
    times: Floats,
    rise: tuple[Floats, Floats],
    fall: tuple[Floats, Floats],
    heights: Floats | float = 1.0,
) -> Floats:
    """The sum at `times` of windows that each ease up over `rise` and down over `fall`, both (from, to).

    A window too short to finish rising falls short of its height, as a real mouth does in quick speech.
    """
    first = np.searchsorted(times, rise[0])
    counts = (np.searchsorted(times, fall[1]) - first).clip(0)
    owner = np.repeat(np.arange(len(first)), counts)
    index = np.arange(len(owner)) + (first - np.cumsum(counts) + counts)[owner]
    risen, fallen = (
        ease((times[index] - start[owner]) / np.maximum(end - start, ROUNDING)[owner]) for start, end in (rise, fall)
    )
    values = (risen - fallen).clip(0) * np.broadcast_to(heights, first.shape)[owner]
    return np.bincount(index, values, len(times)).astype(np.float64)
