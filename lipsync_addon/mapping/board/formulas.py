"""What the sliders do to a rig, as arithmetic that Blender's drivers work out without Python."""

import ast
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.mouth import movements as m
from ...core.mouth.stand_ins import shared_out, stand_in
from ...core.timeline import Frames
from ...core.visemes import SHAPES, TONGUE_UP
from ..blend import lips_of_rows
from ..driver_expressions import calculate
from ..face.offsets import by_axis
from ..face.rig import CLOSING, ROUNDING, FaceRig
from ..retarget import Address, Channels, Control, Rig, keyed_channels
from .controls import FACE, SLIDERS, Slider

_OF_THE_LIPS = {
    "apart": "clamp(1 - press - bite)",
    ROUNDING: f"clamp((rounding - {m.ROUNDED[0]}) / {m.ROUNDED[1] - m.ROUNDED[0]:.2f})",
}
_MOVEMENTS = {
    m.JAW_OPEN: "jaw * apart",
    m.JAW_SEALED: "jaw * (1 - apart)",
    m.PRESS: "press",
    m.BITE: "bite * (1 - press)",
    m.ROUND: "rounding",
    m.SPREAD: "spread",
    m.PART: "teeth * apart",
    m.FLARE: "flare * apart",
    m.TONGUE_OUT: "tongue_out * apart",
    TONGUE_UP: "tongue_up * (1 - press)",
}
_CONSONANTS = {"SS": "0.4 * teeth", "CH": "0.5 * flare", "TH": "0.7 * tongue_out", "nn": "0.25 * tongue_up"}
# The vowel that each slider makes with the jaw up, and with it down.
_VOWELS = {"rounding": (m.ROUND, "ou", "oh"), "spread": (m.SPREAD, "ih", "E")}
_FITTED, _ROUNDS = (m.JAW_OPEN, m.ROUND, m.SPREAD), 3
_LEAST_WIDTH, _MOST_VOWEL = 1.0, 1.5  # millimetres by which a vowel must change the width; its weight


class Formulas(NamedTuple):
    """Each control is moved by its `amounts` of the weights, which are worked out in order from the sliders."""

    sliders: Sequence[Slider]  # those that move anything
    weights: Mapping[str, str]
    controls: Sequence[Control]

    def channels(self, values: Mapping[str, Floats], length: int) -> Channels:
        """The rig's values for those of the sliders, as the drivers give them."""
        known = _worked_out(self.weights, {each.symbol: values.get(each.symbol, np.zeros(length)) for each in SLIDERS})
        moved = {
            each: sum((amount * known[name] for name, amount in each.amounts.items()), np.full(length, each.start))
            for each in self.controls
        }
        clipped = {each: row.clip(each.channel.low, each.channel.high) for each, row in moved.items()}
        return by_axis(keyed_channels(clipped, length))


def _worked_out(formulas: Mapping[str, str], values: Mapping[str, Floats]) -> dict[str, Floats]:
    known = dict(values)
    for name, formula in formulas.items():
        known[name] = calculate(ast.parse(formula, mode="eval").body, known)
    return known


def names_in(formula: str, known: Collection[str]) -> list[str]:
    return [name for name in dict.fromkeys(re.findall(r"\b[a-z]\w*", formula)) if name in known]


def formulas_of(rig: Rig, face: FaceRig, giving_way: Mapping[tuple[Address, str], float]) -> Formulas:
    """`giving_way` has the share of an emotion that a control gives up as the lips are pressed."""
    weights, rows = dict(_OF_THE_LIPS), dict(_MOVEMENTS)
    if lips := lips_of_rows(rig.blended & set(SHAPES), rig.sizes()):
        rows |= _viseme_rows(lips, weights)
    for slider, (row, *opposite) in FACE.items():
        rows[row] = f"max({slider.symbol}, 0)" if opposite else slider.symbol
        rows |= dict.fromkeys(opposite, f"max(-{slider.symbol}, 0)")
    merged: dict[Address, Control] = {}
    named: dict[str, str] = {}
    for control in (each for each in (*rig.controls, *face.controls) if each.keyed):
        amounts = dict(merged[control.address].amounts) if control.address in merged else {}
        for row in (row for row, amount in control.amounts.items() if row in rows and amount):
            moved, shares = face.response(control, row)
            # What was measured of the lips comes before what their names suggest.
            shares[CLOSING] = giving_way.get((control.address, row), 0)
            factors = (f" * (1 - {share:.2f} * {name.strip('[]')})" for name, share in shares.items() if share)
            formula = rows[row] + "".join(factors)
            amounts[named.setdefault(formula, f"{row.strip('[]').lower()}_{len(named)}")] = moved
        if amounts:
            merged[control.address] = replace(control, amounts=amounts)
    weights |= {name: formula for formula, name in named.items()}
    used, symbols = (
        {*named.values(), *[ROUNDING] * any(row == ROUNDING for _, row in giving_way)},
        [each.symbol for each in SLIDERS],
    )
    for name in reversed(weights):
        used.update(names_in(weights[name], [*weights, *symbols]) if name in used else ())
    kept = {name: formula for name, formula in weights.items() if name in used}
    return Formulas([each for each in SLIDERS if each.symbol in used], kept, list(merged.values()))


def fitted_to_visemes(rig: Rig, frames: Frames, values: Mapping[str, Floats]) -> dict[str, Floats]:
    """The sliders' values, corrected until a rig of whole mouths has the lips that plain keys give it."""
    lips, fitted = lips_of_rows(rig.blended, rig.sizes()), dict(values)
    if m.JAW_OPEN in rig.blended or lips.keys().isdisjoint(SHAPES):
        return fitted
    weights = dict(_OF_THE_LIPS)
    rows = _viseme_rows({shape: lips[shape] for shape in SHAPES if shape in lips}, weights)

    def lips_with(shares: Mapping[str, Floats]) -> Floats:
        return np.asarray(sum(np.outer(lips[row], shares[row]) for row in lips if row in shares))

    wanted, (jaw, rounding, spread) = lips_with(rig.shares(frames)), map(m.MOVEMENT_LIPS.__getitem__, _FITTED)
    furthest = 1 + frames.mouth.overdrive if frames.mouth else 1.0
    for _ in range(_ROUNDS):
        known = _worked_out(weights | rows, fitted)
        gap, width = (wanted - lips_with(known)) * known["apart"]
        less = np.where(fitted["jaw"] > 0, 1, wanted[0] / (wanted[0] - gap).clip(0.1)).clip(0, 1)
        fitted["teeth"], fitted["flare"] = fitted["teeth"] * less, fitted["flare"] * less  # when the jaw can do no more
        fitted["jaw"] = (fitted["jaw"] + gap / jaw.gap).clip(0, furthest)
        # The slider that pulls the wrong way is eased before the other is turned up.
        rounded, widened = fitted["rounding"] * -rounding.width, fitted["spread"] * spread.width
        eased = np.minimum(abs(width), np.where(width > 0, rounded, widened))
        fitted["rounding"] = ((rounded - np.where(width > 0, eased, width + eased)) / -rounding.width).clip(0, 1.5)
        fitted["spread"] = ((widened + np.where(width > 0, width - eased, -eased)) / spread.width).clip(0, 1.5)
    return fitted


def _viseme_rows(lips: Mapping[str, m.Lips], weights: dict[str, str]) -> dict[str, str]:
    """For a rig of whole mouths, and adds the `weights` that they need. Its "ah" makes up the gap between the lips."""

    def lips_of(shape: str) -> m.Lips:
        return m.Lips(
            *sum((np.multiply(lips[row], share) for row, share in stand_in(shape, lips).items()), np.zeros(2))
        )

    wanted = {shape: formula for shape, formula in _CONSONANTS.items() if shape in lips}
    weights["dropped"] = "clamp(3 * jaw - 0.3)"
    for symbol, (row, closed, opened) in _VOWELS.items():
        width = m.MOVEMENT_LIPS[row].width
        for shape, share in ((closed, "(1 - dropped)"), (opened, "dropped")):
            if lips_of(shape).width * np.sign(width) > _LEAST_WIDTH and set(stand_in(shape, lips)) != {"aa"}:
                wanted[shape] = f"{min(width / lips_of(shape).width, _MOST_VOWEL):.3f} * {symbol} * {share}"
    weights |= {f"shape_{shape}": formula for shape, formula in wanted.items()}
    opening = {"jaw": m.JAW_OPEN, "teeth": m.PART, "flare": m.FLARE}
    gaps = {symbol: m.MOVEMENT_LIPS[row].gap for symbol, row in opening.items()}
    gaps |= {f"shape_{shape}": -lips_of(shape).gap for shape in wanted}
    weights["shape_aa"] = f"max({sum_of(gaps)}, 0) / {max(lips_of('aa').gap, 1):.3f}"
    mixed = [f"shape_{shape}" for shape in (*wanted, "aa")]
    weights["room"] = f"apart * max(jaw, 1) / max({' + '.join(mixed)}, jaw, 1)"
    terms = {name.removeprefix("shape_"): f"{name} * room" for name in mixed}
    terms |= {"PP": "press", "FF": "bite * (1 - press)"}
    shares = shared_out(dict(zip(terms, np.eye(len(terms)), strict=True)), lips)
    return {
        row: sum_of({term: share for term, share in zip(terms.values(), each, strict=True) if share})
        for row, each in shares.items()
    }


def sum_of(amounts: Mapping[str, float]) -> str:
    return "+".join(f"{amount:.4g}*{name}" for name, amount in amounts.items()).replace("+-", "-") or "0"
