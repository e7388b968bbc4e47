"""What a pit of a mouth, such as Suzanne's, needs on top of each shape. Its rim stands for the lips."""

import numpy as np

from ..core.arrays import Floats
from ..core.numerics import ease
from ..core.visemes import SHAPES
from .mouth import MeshMouth

# How far the cut halves of the floor draw back behind the rim, and by how much the mouth widens.
_OPENING = dict.fromkeys(SHAPES, (0.45, 0.45)) | {"aa": (0.9, 0.6), "E": (0.8, 0.6), "ih": (0.6, 0.6)}
_OPENING |= {"oh": (0.9, 0.3), "ou": (0.6, 0), "FF": (0.15, 0.4), "PP": (0, 0.35)}
_OPENING |= {"jawOpen": (0.9, 0.5), "mouthClose": (-0.97, 0), "mouthSmileLeft": (0, 0.15), "mouthSmileRight": (0, 0.15)}
_PRESSED = 0.75  # of the rim's height, in PP


def widening(mouth: MeshMouth) -> float:
    """From 0 to 1. Only a mouth that is too small to be read needs it."""
    return 0.0 if mouth.rim is None else float(ease(np.array(mouth.smallness), 1.3, 2))


def skin_offsets(mouth: MeshMouth, shape: str, points: Floats, side: Floats) -> Floats:
    """`side` is -1 on the upper lip and 1 on the lower."""
    offsets = np.zeros_like(points)
    if mouth.rim is not None and shape in _OPENING:
        (x, y, z), half = points.T, mouth.half_width
        upper, lower = (np.interp(x, lip[:, 0], lip[:, 2]) for lip in mouth.rim.swapaxes(0, 1))
        within, depth = z.clip(lower, upper), y - mouth.middle[1]
        if shape == "PP":
            share = _PRESSED * ease(abs(z - within), 1.5 * half, 0) * ease(depth, 2.5 * half, half)
            offsets[:, 2] = share * (mouth.line_at(x)[:, 2] - within)
        else:
            share = _OPENING[shape][0] * abs(side) * ((within == z) & (depth < mouth.size))
            offsets[:, 2] = share * (np.where(side < 0, upper, lower) - z)
        offsets[:, 0] = _outwards(mouth, shape, points)
    return offsets


def inside_offsets(mouth: MeshMouth, shape: str, points: Floats, on_jaw: Floats) -> Floats:
    """The teeth part with the floor, or their gums would show."""
    offsets = np.zeros_like(points)
    if mouth.rim is not None and shape in _OPENING and shape != "mouthClose":
        offsets[:, 0] = _outwards(mouth, shape, points)
        offsets[:, 2] = _OPENING[shape][0] * np.ptp(mouth.rim[..., 2]) * (0.3 - 0.45 * on_jaw)
    return offsets


def _outwards(mouth: MeshMouth, shape: str, points: Floats) -> Floats:
    across, *others = (points - mouth.middle).T / mouth.half_width
    share = across.clip(-1, 1) * ease(abs(across), 4.5, 0.5) * ease(np.hypot(*others), 3, 0.5)
    return np.asarray(_OPENING[shape][1] * widening(mouth) * mouth.half_width * share)
