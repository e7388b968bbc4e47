"""From weights to the values of a rig's controls: stand-ins for missing shapes, and the choice of drawings."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from ...core.arrays import Floats
from .take import SHAPES, VISEMES, VOWELS, Weights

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
_OPENING = dict(zip(SHAPES, (0, 0.08, 0.25, 0.22, 0.28, 0.18, 0.12, 0.2, 0.25, 1, 0.6, 0.35, 0.7, 0.3), strict=True))


def values_of(rig: Any, weights: Weights, is_held: bool, length: int) -> dict[Any, Floats]:
    """By control. Of the `Rig` only plain numbers are read."""
    shapes = {name: weights[name].clip(0) for name in SHAPES if name in weights}
    ceiling, zero = np.max([np.ones(length), *shapes.values()], axis=0), np.zeros(length)
    shown = np.array(_drawings(shapes, rig.drawings, is_held) if rig.drawings and shapes else ["sil"] * length)
    if "PP" in shapes and not rig.lips_press:
        others = sum((values for name, values in shapes.items() if name != "PP"), zero)
        room = ((1 - shapes["PP"]) / others.clip(1e-9, 1)).clip(0, 1)
        shapes = {name: values * room for name, values in shapes.items()} | {"PP": shapes["PP"]}
    shares = dict.fromkeys(VISEMES, zero)
    for name, values in shapes.items():
        shares |= {part: shares[part] + amount * values for part, amount in _stand_in(name, rig.blended).items()}
    shares["sil"] = (bool(shapes) - sum(shares.values(), zero)).clip(0)
    found = {}
    for control in rig.controls:
        own = {name: amount for name, amount in control.amounts.items() if name in VISEMES}
        if control.channel.stepped:
            offset = sum((amount * (shown == name) for name, amount in own.items()), zero)
        else:
            offset = sum((amount * shares[name] for name, amount in own.items()), zero)
            offset = offset.clip(min([0, *own.values()]) * ceiling, max([0, *own.values()]) * ceiling)
            offset += sum(each * weights.get(name, 0) for name, each in control.amounts.items() if name not in own)
        found[control] = np.clip(control.start + offset, control.channel.low, control.channel.high)
    return found


def _stand_in(shape: str, present: Collection[str]) -> dict[str, float]:
    widest = sorted((vowel for vowel in VOWELS if vowel in present), key=_OPENING.__getitem__)[-1:]
    mixes = {shape: 1.0}, *_NEAREST[shape], {vowel: min(1, _OPENING[shape] / _OPENING[vowel]) for vowel in widest}
    return next(mix for mix in mixes if all(part in present for part in mix))


@dataclass(eq=False)
class _Run:
    viseme: str
    length: int
    must_show: bool


def _drawings(shapes: Weights, drawings: Mapping[str, object], is_held: bool) -> list[str]:
    rest = "PP" if "sil" not in drawings and "PP" in drawings else "sil"
    mixes = ({rest: 0.299} | _stand_in(shape, drawings) for shape in shapes)
    drawn = dict(zip(shapes, (max(mix, key=mix.__getitem__) for mix in mixes), strict=True)) | {"sil": rest}
    weights = np.array(list(shapes.values()))
    is_open = weights.sum(0) > 0.3 * min(1, weights.sum(0).max())
    said = np.where(is_open, np.array(list(shapes))[weights.argmax(0)], "sil").tolist()
    groups = [list(same) for _, same in groupby(said, key=lambda shape: drawings.get(drawn[shape]))]
    runs = [_Run(drawn[same[0]], len(same), "PP" in same or "FF" in same) for same in groups]
    # A one-frame drawing gets a second frame from a neighbour, or gives its frame to one.
    before = runs[0]
    for run, after in () if is_held else pairwise(runs[1:]):
        if run.length == 1:
            others = (other for other in (before, after) if not other.must_show)
            spare = [other for other in others if other.length > (1 if other in (runs[0], runs[-1]) else 2)]
            stays = run.must_show or (before.must_show and after.must_show)
            is_weak = (after.length == 1 and after is not runs[-1]) or (after.length == 2 and run.must_show)
            giver = spare[0] if stays and spare else after if is_weak and not after.must_show else run
            run = before if giver is run and not stays else run
            giver.length -= 1
            run.length += 1
        before = run if run.length else before
    return [run.viseme for run in runs for _ in range(run.length)]
