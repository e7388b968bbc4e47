"""Turns polish of the sliders into polish of plain keys, for a line that is baked without Controls again."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ..core.arrays import runs
from ..core.thinning import thin
from ..keys import keyframes as k
from ..keys.find_polish import as_polish
from ..keys.laying import lay
from ..keys.record import Curve, CurveName, Polish, Record, Spoken
from ..mapping.board.controls import MOUTH, SLIDERS
from ..mapping.board.formulas import formulas_of
from ..mapping.retarget import Address
from .plan import Plan
from .shot import NATURAL_COLUMNS
from .thinning import MOUTH as PLAIN

_CHANGED = 1e-3


def without_sliders(plan: Plan, spoken: Spoken) -> Spoken:
    """Of a line that has been baked both ways. The polish of the sliders is left for it to remember."""
    board = plan.shot.board
    on_board = [each for each in spoken.polish if each.address and each.address.owner == board]
    plain = {address: each for address, each in spoken.speech.items() if address.owner != board}
    sliders = {address: each for address, each in spoken.speech.items() if address.owner == board}
    line = spoken._replace(speech=plain)
    if not on_board:
        return line
    # As a strip that adds, so that the poses come without the artist's own keys on the sliders, which stay.
    record = Record(relative=True).adding(
        [Spoken(spoken.line, sliders, tuple(on_board))], lambda _, channel: Curve(channel, 0.0, k.NONE)
    )
    laid, _ = lay(record, lambda _, keys: (keys, lambda frames: k.evaluate(keys, frames), False))
    shown: dict[Address | None, Polish] = {}
    for each in _as_shown(plan, line, laid.curves):  # one to a curve, as it will be found again
        shown[each.address] = shown[each.address].joined(each) if each.address in shown else each
    return line._replace(polish=(*line.polish, *shown.values()))


def _as_shown(plan: Plan, line: Spoken, curves: Mapping[CurveName, Curve]) -> Iterator[Polish]:
    """The rig as the polished sliders showed it, wherever the polish changed it and the plain speech differs."""
    symbols = {(slider.path, 0): slider.symbol for slider in SLIDERS}
    sliders = {symbols[name]: curve for name, curve in curves.items() if name in symbols and len(curve.written)}
    if not sliders:
        return
    ends = np.array([curve.written[[0, -1], k.FRAME] for curve in sliders.values()])
    frames = np.arange(np.floor(ends.min()) - 1, ends.max() + 2)
    before = {name: k.evaluate(k.merge(each.speech), frames) for name, each in sliders.items() if len(each.speech)}
    after = {name: k.evaluate(each.written, frames) for name, each in sliders.items()}
    changed = {name: abs(values - before.get(name, 0.0)) > _CHANGED for name, values in after.items()}
    # A plain mouth of visemes is another mix of them, so all its shapes must give way to any polish of the mouth.
    in_mouth = np.any(
        [np.zeros(len(frames)), *(changed[each.symbol] for each in MOUTH if each.symbol in changed)], axis=0
    )
    polished = np.convolve(np.any([in_mouth, *changed.values()], axis=0), np.ones(3), "same") > 0
    rig = plan.character.rig(NATURAL_COLUMNS)
    formulas, mouth = formulas_of(rig, plan.face_rig, {}), rig.keyed()
    for start, end in runs(polished):
        span, at = slice(start, end), frames[start:end]
        old, new = (
            formulas.channels({name: row[span] for name, row in each.items()}, len(at)) for each in (before, after)
        )
        new |= {address: (each, np.full(len(at), each.rest)) for address, each in mouth.items() if address not in new}
        for address, (channel, values) in new.items():
            is_shown = in_mouth[span] if address in mouth else np.zeros(len(at), bool)
            is_shown = is_shown | (abs(values - old.get(address, new[address])[1]) > _CHANGED * channel.travel)
            spoken = line.speech.get(address)
            speech = k.evaluate(k.merge(spoken[1]), at) if spoken else np.full(len(at), channel.rest)
            own, tolerance = plan.own_curves.values(address, at), PLAIN.finest * min(channel.travel, 1)
            shown = (np.where(is_shown, values, speech) + own - channel.rest).clip(channel.low, channel.high)
            if abs(values - speech)[is_shown].max(initial=0) > tolerance:
                few = thin(shown, "BEZIER", tolerance / 2, [1, len(at) - 2])
                curve = Curve(channel, float(own[0]), plan.own_curves.keys(address))
                polish = as_polish(address, curve, k.from_thinned(few, at[0], "BEZIER"), line.line)
                yield replace(polish, is_from_sliders=True)
