"""Where each sound wants the jaw and the lips, and how much it insists.

`fitted.json` holds the numbers that lips measured from video could settle; `training/lips` writes it. They are
fitted to one speaker of the GRID corpus (Cooke, Barker, Cunningham and Shao, 2006; CC BY 4.0). The tables here are
what phonetics says of the rest.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...core.phones import BREATH

FITTED = Path(__file__).with_name("fitted.json")

Numbers = Mapping[str, float]


class Aim(NamedTuple):
    """One sound's aim for one part of the mouth (Cohen and Massaro)."""

    target: float
    dominance: float


# How far the lips are pushed out, like the bell of a trumpet.
_FLARED = {"CH": 1.0, "RR": 0.4, "oh": 0.45, "ou": 0.25}
# How much each shape cares what the corners do. What the tongue makes leaves them to its neighbours.
_LIP_DOMINANCE = {"PP": 0.3, "FF": 0.4, "TH": 0.3, "DD": 0.25, "kk": 0.2, "CH": 1.5, "SS": 0.45, "nn": 0.2, "RR": 1.3}
_LIP_DOMINANCE |= {"aa": 0.8, "E": 0.8, "ih": 1.0, "oh": 1.8, "ou": 2.0}
# How a phone differs from the others of its shape: factors on its targets, and on its dominance.
_ACCENTS: dict[str, dict[str, float]] = {
    "aa": {"jaw": 1.15, "spread": 0.5},
    "ae": {"jaw": 1.12, "spread": 1.6},
    "ah": {"jaw": 0.8, "dominance": 0.7},
    "ax": {"jaw": 0.75, "spread": 0.4, "dominance": 0.5},
    "iy": {"spread": 1.2},
    "ih": {"spread": 0.75, "dominance": 0.75},
    "y": {"jaw": 0.8, "spread": 0.5, "dominance": 0.5},
    "ao": {"jaw": 1.1, "round": 0.9},
    "uh": {"jaw": 1.2, "round": 0.75},
    "w": {"jaw": 0.8, "round": 1.15, "close": 1.5, "dominance": 1.5},
    "er": {"jaw": 1.2, "round": 0.8, "close": 0.6},
    "l": {"jaw": 1.15, "spread": 0.3},
    BREATH: {"dominance": 0.5},
}


@cache
def fitted() -> Numbers:
    numbers: Numbers = json.loads(FITTED.read_text(encoding="utf-8"))["numbers"]
    return numbers


def aim_of(articulator: str, shape: str, phone: str, numbers: Numbers) -> Aim:
    accent = _ACCENTS.get(phone, {})
    target = numbers.get(f"{articulator} {shape}", _FLARED.get(shape, 0.0) if articulator == "flare" else 0.0)
    usual = _LIP_DOMINANCE[shape] if articulator in ("round", "spread", "flare") else 1.0
    dominance = numbers.get(f"{articulator} dominance {shape}", usual)
    return Aim(target * accent.get(articulator, 1.0), dominance * accent.get("dominance", 1.0))
