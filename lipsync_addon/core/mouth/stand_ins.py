"""What plays a shape on a mouth that lacks it."""

from collections.abc import Collection, Mapping

from ..arrays import Floats
from ..phones import SHAPE_OF_ROW
from ..visemes import VOWELS
from .poses import OPENING

# Stand-ins for each shape, nearest first. PP has none: its closure is the rest pose.
_NEAREST: dict[str, tuple[dict[str, float], ...]] = {
    "PP": ({},),
    "FF": ({"PP": 0.5, "ih": 0.2}, {"ih": 0.2}, {"PP": 0.5}),
    "TH": ({"DD": 1}, {"nn": 1}, {"SS": 1}, {"ih": 0.3, "aa": 0.1}),
    "DD": ({"nn": 1}, {"kk": 0.8}, {"SS": 1}, {"ih": 0.35, "aa": 0.1}),
    "kk": ({"DD": 1}, {"nn": 1}, {"ih": 0.3, "aa": 0.2}),
    "CH": ({"SS": 0.7, "ou": 0.3}, {"ih": 0.4, "ou": 0.35}),
    "SS": ({"ih": 0.5}, {"CH": 0.7}, {"DD": 0.8}),
    "nn": ({"DD": 1}, {"kk": 0.8}, {"ih": 0.3, "aa": 0.1}),
    "RR": ({"ou": 0.45, "E": 0.2}, {"ou": 0.5}, {"oh": 0.4}),
    "aa": ({"E": 0.6, "oh": 0.4},),
    "E": ({"ih": 0.55, "aa": 0.4}, {"aa": 0.6}),
    "ih": ({"E": 0.7}, {"SS": 0.7, "aa": 0.2}),
    "oh": ({"ou": 0.6, "aa": 0.4},),
    "ou": ({"oh": 0.6},),
}


def stand_in(shape: str, present: Collection[str]) -> dict[str, float]:
    """The mix of `present` shapes that plays `shape`, or the row of a phone."""
    if shape in present:
        return {shape: 1.0}
    if shape in SHAPE_OF_ROW:
        return stand_in(SHAPE_OF_ROW[shape], present)
    for mix in _NEAREST[shape]:
        if all(part in present for part in mix):
            return mix
    # The last resort is the rig's most open vowel.
    widest = max((vowel for vowel in VOWELS if vowel in present), key=OPENING.__getitem__, default=None)
    return {widest: min(1.0, OPENING[shape] / OPENING[widest])} if widest else {}


def shared_out(weights: Mapping[str, Floats], present: Collection[str]) -> dict[str, Floats]:
    """The weight of each present shape that these weights reach."""
    shares: dict[str, Floats] = {}
    for shape, values in weights.items():
        for part, amount in stand_in(shape, present).items():
            shares[part] = shares.get(part, 0.0) + amount * values
    return shares
