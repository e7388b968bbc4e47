"""What each viseme does with the jaw, the lips and the tongue. Faces that are made of bones take these poses."""

from typing import NamedTuple

from ..visemes import TONGUE_UP
from .movements import BITE, FLARE, JAW_OPEN, JAW_SEALED, PART, PRESS, ROUND, SPREAD, TONGUE_OUT, Lips


class Pose(NamedTuple):
    """In widths of the mouth. A pair is forward and up, on top of what the jaw does."""

    drop: float = 0.0  # of the jaw, at the lower lip
    widen: float = 0.0
    upper: tuple[float, float] = (0.0, 0.0)
    lower: tuple[float, float] = (0.0, 0.0)
    corners: tuple[float, float] = (0.0, 0.0)
    tongue: tuple[float, float] = (0.0, 0.0)


# These are held poses. In running speech the jaw goes less far each way, so `natural` has targets fitted to video.
POSES = {
    "PP": Pose(0.00, 0.015, (-0.03, -0.03), (-0.015, 0.03)),
    "FF": Pose(0.01, 0.07, (0.02, 0.07), (-0.08, 0.026), (-0.07, -0.01)),
    "TH": Pose(0.08, 0.00, (0.00, 0.04), (0.00, 0.01), tongue=(0.22, 0.06)),
    "DD": Pose(0.05, 0.02, (-0.01, 0.03), (0.00, -0.04), (-0.01, 0.01), (0.03, 0.06)),
    "kk": Pose(0.09, 0.03, (0.01, 0.028), (0.00, -0.03), (-0.07, 0.01), (-0.10, 0.00)),
    "CH": Pose(0.02, -0.12, (0.06, 0.05), (0.08, -0.10), (0.05, -0.01), (0.00, 0.03)),
    "SS": Pose(0.01, 0.10, (0.00, 0.03), (0.00, -0.06), (-0.03, 0.03), (0.02, 0.02)),
    "nn": Pose(0.07, 0.04, (0.00, 0.04), (0.00, -0.04), (-0.03, 0.04), (0.03, 0.09)),
    "RR": Pose(0.05, -0.12, (0.03, 0.05), (0.04, -0.032), (0.04, 0.01), (-0.07, 0.07)),
    "aa": Pose(0.34, -0.03, (-0.01, 0.03), (0.02, -0.01), (0.00, -0.01), (0.00, -0.02)),
    "E": Pose(0.13, 0.11, (-0.02, 0.04), (0.02, -0.014), (-0.03, 0.06)),
    "ih": Pose(0.05, 0.17, (-0.01, 0.03), (-0.02, -0.05), (-0.08, 0.03), (0.00, 0.03)),
    "oh": Pose(0.20, -0.24, (0.06, 0.04), (0.11, -0.02), (0.12, -0.02), (-0.05, 0.00)),
    "ou": Pose(0.06, -0.32, (0.13, 0.04), (0.14, -0.02), (0.14, 0.00), (-0.05, 0.00)),
    TONGUE_UP: Pose(tongue=(0.02, 0.07)),
    JAW_OPEN: Pose(0.40, -0.02, (0.00, 0.00), (0.03, 0.00), tongue=(0.00, -0.02)),
    JAW_SEALED: Pose(0.40),
    PRESS: Pose(0.00, 0.01, (-0.03, -0.03), (-0.02, 0.03)),
    BITE: Pose(0.00, 0.02, (0.00, 0.06), (-0.08, 0.03), (-0.02, 0.01)),
    ROUND: Pose(0.00, -0.30, (0.12, 0.02), (0.13, -0.01), (0.13, 0.00), (-0.05, 0.00)),
    SPREAD: Pose(0.00, 0.19, (-0.02, 0.00), (-0.02, 0.00), (-0.08, 0.04)),
    PART: Pose(0.00, 0.00, (0.00, 0.02), (0.00, -0.045)),
    FLARE: Pose(0.00, -0.04, (0.06, 0.05), (0.07, -0.05), (0.03, 0.00)),
    TONGUE_OUT: Pose(tongue=(0.22, 0.06)),
}

# How far a mouth that can only open shows each shape. This is not the drop: the jaw must act for the lips too.
OPENING = {"FF": 0.08, "TH": 0.25, "DD": 0.22, "kk": 0.28, "CH": 0.18, "SS": 0.12, "nn": 0.2, "RR": 0.25}
OPENING |= {"aa": 1.0, "E": 0.6, "ih": 0.35, "oh": 0.7, "ou": 0.3}

# What other artists' shapes are taken to do where they cannot be measured. So these are measured and not posed: they
# are Mika Suominen's visemes for MakeHuman (CC0), but for RR, which most artists round rather than spread.
TYPICAL_LIPS = {
    "PP": Lips(-2.8, 1.4), "FF": Lips(2.7, 4.3), "TH": Lips(3.2, -0.2), "DD": Lips(6.5, 0.2), "kk": Lips(7.5, 1.4),
    "CH": Lips(9.5, -3.0), "SS": Lips(5.0, 5.1), "nn": Lips(8.9, 3.1), "RR": Lips(5.7, -4.0), "aa": Lips(16.2, -2.6),
    "E": Lips(6.9, 6.6), "ih": Lips(4.8, 7.8), "oh": Lips(6.8, -8.8), "ou": Lips(1.5, -5.0),
}  # fmt: skip
