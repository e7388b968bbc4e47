"""The mix of a set of shapes that comes nearest to a mouth, while each sound still reads as itself."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..phones import SHAPE_OF_ROW
from .movements import BITE, JAW_OPEN, ROUND, SPREAD, Lips, MouthMotion, lips_of
from .stand_ins import shared_out

# The shapes that can lend a movement to any sound, and how readily they do.
_LENDERS = {"aa": (JAW_OPEN, 0.5), "oh": (ROUND, 0.3), "ou": (ROUND, 0.6), "ih": (SPREAD, 0.25)}
# Millimetres of gap and of width that are worth as much as a wholly different mix.
_TOLERANCES = np.array([1.2, 0.8])
_RESTING = 0.15  # how readily a part of the mix is left to the mouth at rest
_FIRMEST_BITE = 0.92
_KNEE = 0.65  # of the most open shape
_ROUNDS = 8
_LONGEST_STEP = 0.25  # per millimetre; a longer one can overshoot for ever
# A weight, and the peak of a whole movement, that cannot be seen and would only cost keys.
_FAINT_WEIGHT, _FAINT_MOVEMENT = 0.015, 0.09


def nearest_mix(mouth: MouthMotion, lips: Mapping[str, Lips]) -> dict[str, Floats]:
    """A weight for each of the shapes in `lips`, which says what they do to the lips.

    Closures, lip-bites and the least that each sound needs are settled first, and the rest is shared out.
    """
    # The lip goes under the teeth only as it arrives. Until then the mouth closes by the other shapes fading.
    firmness: dict[str, Floats | float] = {"PP": 1.0, "FF": _FIRMEST_BITE * mouth.movements[BITE]}
    kinds = {name: SHAPE_OF_ROW.get(name, name) for name in mouth.shapes}
    touching = {name: mouth.shapes[name] * firmness[kind] for name, kind in kinds.items() if kind in firmness}
    spoken = {name: values - mouth.least[name] for name, values in mouth.shapes.items() if name not in touching}
    for name, (movement, readiness) in _LENDERS.items():
        spoken[name] = spoken.get(name, 0.0) + readiness * mouth.movements[movement]

    def rows(weights: Mapping[str, Floats]) -> Floats:
        shares = shared_out(weights, lips)
        return np.array([shares.get(name, np.zeros(len(mouth.overdrive))) for name in lips])

    scale, least = 1 + mouth.overdrive, rows(mouth.least)
    settled = rows(touching) + least * scale
    free = (1 - sum(touching.values()) - least.sum(0)).clip(0) * scale
    effects = np.array(list(lips.values()))  # [shape, gap or width]
    gap, width = lips_of(mouth.movements)
    wanted = (_within_reach(gap, effects[:, 0].max() * scale), width) - np.einsum("sm,sf->mf", effects, settled)
    if np.ptp(effects[:, 1]) == 0:  # nothing but a jaw, which should not try to make the width
        effects[:, 1], wanted[1] = 0, 0
    weights = (settled + _shares(rows(spoken).clip(0), effects, wanted, free)).clip(0, 1)
    return {name: _visible(row, mouth.coarseness).round(6) for name, row in zip(lips, weights, strict=True)}


def _within_reach(gap: Floats, reach: Floats) -> Floats:
    """An opening too wide for the shapes is scaled down from a knee, not cut off, so a held note still swells."""
    over = (gap / reach.clip(1e-6) - _KNEE).clip(0)
    return np.asarray(gap - reach * over * (1 - (1 - _KNEE) / _peaks(over).clip(1 - _KNEE)))


def _shares(liking: Floats, effects: Floats, wanted: Floats, free: Floats) -> Floats:
    """[shape, frame]: `free` divided as nearly by `liking` as making the `wanted` [gap or width, frame] allows.

    This is the least relative entropy with a square penalty on the miss, by Newton's method on its two multipliers.
    A shape with no liking stays out, and the shares change smoothly from frame to frame.
    """
    gap, width = effects.T
    moments = np.array([gap, width, gap * gap, gap * width, width * width])
    slack = _TOLERANCES[:, None] ** 2
    pulls = np.zeros_like(wanted)

    def divided() -> Floats:
        odds = liking * np.exp(np.einsum("sm,mf->sf", effects, pulls).clip(-50, 50))
        return np.asarray(odds / (odds.sum(0) + _RESTING))

    for number in range(_ROUNDS):
        means = np.einsum("ks,sf->kf", moments, divided())
        miss = wanted - free * means[:2] - slack * pulls
        by_gap, by_width = free * (means[[2, 4]] - means[:2] ** 2) + slack
        by_both = free * (means[3] - means[0] * means[1])
        step = np.array([by_width * miss[0] - by_both * miss[1], by_gap * miss[1] - by_both * miss[0]])
        step /= by_gap * by_width - by_both**2
        pulls += step / np.maximum(np.hypot(*step) / (_LONGEST_STEP * 0.9**number), 1)
    return free * divided()


def _visible(values: Floats, coarseness: float) -> Floats:
    """A channel without what is too faint to see."""
    values = np.where(values < _FAINT_WEIGHT * coarseness, 0, values)
    return np.where(_peaks(values) < _FAINT_MOVEMENT * coarseness, 0, values)


def _peaks(values: Floats) -> Floats:
    """For each frame, the highest value in its run of frames above 0."""
    starts = np.flatnonzero(np.diff(values > 0, prepend=not values[:1].any()))
    return np.repeat(np.maximum.reduceat(values, starts), np.diff(starts, append=len(values)))
