"""Shares the weights of the 14 shapes among those that a rig has."""

from collections.abc import Collection, Mapping

import numpy as np

from ..core.arrays import Floats
from ..core.mouth.movements import Lips, MouthMotion
from ..core.mouth.nearest_mix import nearest_mix
from ..core.mouth.poses import TYPICAL_LIPS
from ..core.mouth.stand_ins import shared_out
from ..core.phones import PHONE_ROWS, SHAPE_OF_ROW
from ..core.visemes import SHAPES, SILENCE

# An open vowel that seems smaller or larger than this, beside the typical one, was not measured at the lips.
_LIKELY_SIZES = (0.15, 6.0)


def share_out(channels: Mapping[str, Floats], present: Collection[str], lips_press: bool) -> dict[str, Floats]:
    """The weight of each present shape that `channels` reach, and of `sil`, which gets what is left of 1.

    Unless the rig has a PP that presses the lips shut, the other shapes give way to a closure.
    """
    weights = {shape: np.maximum(channels[shape], 0) for shape in (*SHAPES, *PHONE_ROWS) if shape in channels}
    if not weights:
        return {}
    if "PP" in weights and not lips_press:
        closures = {name: values for name, values in weights.items() if SHAPE_OF_ROW.get(name, name) == "PP"}
        others = np.sum([values for shape, values in weights.items() if shape not in closures], axis=0)
        room = np.maximum(1 - np.sum(list(closures.values()), axis=0), 0) / np.clip(others, 1e-9, 1)
        weights = {shape: values * np.minimum(room, 1) for shape, values in weights.items()} | closures
    shares = shared_out(weights, present)
    rest = np.ones_like(next(iter(weights.values()))) - np.sum(list(shares.values()), axis=0)
    return shares | {SILENCE: np.maximum(rest, 0)}


def nearest_shares(mouth: MouthMotion, present: Collection[str], measured: Mapping[str, Lips]) -> dict[str, Floats]:
    """The same for a mouth: the mix of the present shapes that comes nearest to it."""
    if not (lips := lips_of_rows(present, measured)):
        return {}
    shares = nearest_mix(mouth, lips)
    return shares | {SILENCE: np.maximum(1 - np.sum(list(shares.values()), axis=0), 0)}


def lips_of_rows(present: Collection[str], measured: Mapping[str, Lips]) -> dict[str, Lips]:
    """Shapes that are all sculpted large or small are partly the character's style, so only half of that is undone."""
    rows = [row for row in (*SHAPES, *PHONE_ROWS) if row in present]
    lips = {row: TYPICAL_LIPS[SHAPE_OF_ROW.get(row, row)] for row in rows}
    size = measured["aa"].gap / TYPICAL_LIPS["aa"].gap if "aa" in measured else 0.0
    if _LIKELY_SIZES[0] < size < _LIKELY_SIZES[1]:
        lips |= {row: Lips(*np.divide(measured[row], size**0.5)) for row in rows if row in measured}
    return lips


def mixed(amounts: Mapping[str, float], shares: Mapping[str, Floats], ceiling: Floats) -> Floats:
    """The sum of the `amounts` by their `shares`, never beyond the furthest of them at a weight of `ceiling`."""
    total = sum((amount * shares[name] for name, amount in amounts.items() if name in shares), np.zeros_like(ceiling))
    return np.clip(total, min([0.0, *amounts.values()]) * ceiling, max([0.0, *amounts.values()]) * ceiling)
