"""The mouth as jaw, lips and tongue: what `natural` plays, and each rig is given in its own terms."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats

# Each movement is a row of a mapping, and at a weight of 1 a pose by itself. The brackets tell it from a file's column.
JAW_OPEN = "[jaw]"
JAW_SEALED = "[jaw_sealed]"  # the same drop of the jaw, under lips that stay together
PRESS, BITE, ROUND, SPREAD, PART, FLARE = "[press]", "[bite]", "[round]", "[spread]", "[part]", "[flare]"
TONGUE_OUT = "[tongue_out]"
MOVEMENT_EXAMPLES = {
    JAW_OPEN: "ah",
    JAW_SEALED: "mmm",
    PRESS: "p, b, m",
    BITE: "f, v",
    ROUND: "oo, w",
    SPREAD: "ee",
    PART: "s, t",
    FLARE: "sh, r",
    TONGUE_OUT: "th",
}
MOVEMENTS = tuple(MOVEMENT_EXAMPLES)
ROUNDED = (0.35, 0.7)  # how far the lips round as a smile begins to give way to them, and once it has


class Lips(NamedTuple):
    """What a pose adds to the gap between the lips and to their width, in millimetres of an adult's mouth."""

    gap: float
    width: float


MOUTH_WIDTH = 50.0
MOVEMENT_LIPS = {
    JAW_OPEN: Lips(20.0, 0.0),
    BITE: Lips(1.5, 0.0),
    ROUND: Lips(0.0, -8.5),
    SPREAD: Lips(0.0, 8.0),
    PART: Lips(3.2, 0.0),
    FLARE: Lips(5.0, -1.5),
}


def lips_of(movements: Mapping[str, Floats]) -> Floats:
    """[gap or width, frame]"""
    return np.asarray(sum(np.outer(lips, movements[name]) for name, lips in MOVEMENT_LIPS.items()))


@dataclass(frozen=True, eq=False)
class MouthMotion:
    """Every array has a value for each frame, and is 0 at rest."""

    movements: Mapping[str, Floats]  # these may pass 1
    shapes: Mapping[str, Floats]  # how far each of the 14 is the sound that is being made; they sum to 1 at most
    least: Mapping[str, Floats]  # the weight that each shape needs for its sound to be read
    overdrive: Floats  # how far a rig's shapes may sum past 1, for a mouth that is turned up
    coarseness: float = 1.0  # how much larger than usual a shape's movement must be, to be more than a flicker

    def arrays(self) -> Iterator[Floats]:
        yield from (*self.movements.values(), *self.shapes.values(), *self.least.values(), self.overdrive)

    def each(self, change: Callable[[Floats], Floats]) -> "MouthMotion":
        """The mouth with the same change made to all its arrays."""
        movements, shapes, least = (
            {name: change(values) for name, values in table.items()}
            for table in (self.movements, self.shapes, self.least)
        )
        return MouthMotion(movements, shapes, least, change(self.overdrive), self.coarseness)
