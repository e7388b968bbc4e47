"""Moves the jaw, the lips and the tongue, each at its own speed (JALI, by Edwards, Landreth, Fiume and Singh)."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.mouth.movements import BITE, FLARE, JAW_OPEN, JAW_SEALED, PART, PRESS, ROUND, SPREAD, TONGUE_OUT
from ...core.settings import Motion
from .contacts import contacts
from .phonetics import Numbers, aim_of
from .sounds import windows
from .timing import Timing
from .tongue import flicks

# The lips follow stress less than the jaw does.
LIP_STRESS = 0.4
# A movement that is turned up nears these, and bends toward them from this share of the way.
WIDEST_JAW, FURTHEST_LIPS, KNEE = 1.5, 1.35, 0.65


class Amounts(NamedTuple):
    """How big the artist wants each pose. 1 is as a person speaks."""

    jaw: Floats
    lips: Floats


def articulate(timing: Timing, amounts: Amounts, motion: Motion, numbers: Numbers) -> dict[str, Floats]:
    """Each of the mouth's movements on each pose."""
    stress = timing.stress
    heard = numbers["stress loud"] * stress.loud + numbers["stress high"] * stress.high
    effort = 2 * motion.loudness * heard + numbers["stress long"] * stress.long

    def blended(articulator: str, like: str = "") -> Floats:
        ahead, behind = (timing.pace * numbers[f"{like or articulator} {side}"] for side in ("ahead", "behind"))
        return _blended(timing, articulator, numbers, ahead, behind)

    def moved(articulator: str, like: str = "") -> Floats:
        return blended(articulator, like) * timing.speaking

    lips = amounts.lips * np.exp(LIP_STRESS * effort)
    jaw = _limited(moved("jaw") * amounts.jaw * np.exp(effort), WIDEST_JAW)
    rounded, spread, parted, flared = moved("round"), moved("spread"), moved("part", "jaw"), moved("flare", "spread")
    press, bite = contacts(timing, numbers)
    apart = (1 - press - bite).clip(0)
    opened = apart * (1 - blended("close")).clip(0)
    return {
        JAW_OPEN: jaw * opened,
        JAW_SEALED: jaw * (1 - opened),
        PRESS: press,
        BITE: bite,
        ROUND: _limited(rounded * lips, FURTHEST_LIPS),
        SPREAD: _limited(spread * (1 - rounded).clip(0) * lips, FURTHEST_LIPS),
        PART: _limited(parted * lips, FURTHEST_LIPS) * opened,
        FLARE: _limited(flared * lips, FURTHEST_LIPS) * apart,
        TONGUE_OUT: flicks(timing.sounds, ["TH"], timing.times) * np.minimum(amounts.jaw, 1) * apart,
    }


def _blended(timing: Timing, articulator: str, numbers: Numbers, ahead: float, behind: float) -> Floats:
    """The mean of the sounds' targets by their dominance, which sets in `ahead` of each and fades `behind` it."""
    targets, dominances = np.array([aim_of(articulator, *kind, numbers) for kind in timing.kinds])[timing.parts].T
    starts, ends = timing.edges[:-1], timing.edges[1:]
    rise, fall = (starts - ahead, starts + behind), (ends - ahead, ends + behind)
    return windows(timing.times, rise, fall, dominances * targets) / windows(timing.times, rise, fall, dominances)


def _limited(values: Floats, limit: float) -> Floats:
    over, room = (values - KNEE * limit).clip(0), (1 - KNEE) * limit
    return np.asarray(values - over + room * over / (room + over))
