"""Lets a line on the sliders cover an earlier one on plain keys, and the other way round, as lines of one kind do."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ..core.arrays import Floats
from ..keys import keyframes as k
from ..keys.record import LINE, SPAN, Spoken
from ..mapping.board.controls import MOUTH
from ..mapping.retarget import Address, Channel
from .plan import Plan
from .shot import NATURAL_COLUMNS


def covering(plan: Plan, lines: Sequence[Spoken], mouth: Collection[Address]) -> list[Spoken]:
    """The lines, which also hold those curves at rest on which the other kind speaks meanwhile."""
    others = list(_of_the_other_kind(plan)) if lines and (plan.shot.board or plan.on_board) else []
    covered = []
    for line in lines:
        spoken = [keys for address, (_, keys) in line.speech.items() if address in mouth and others]
        ends = k.merge(*spoken)[[0, -1]] if spoken else k.NONE
        at_rest = {
            address: (channel, _at_rest(ends, channel))
            for address, channel, frames in (others if spoken else ())
            if k.inside(frames, ends[None, :, k.FRAME]).any()
        }
        covered.append(line._replace(speech=at_rest | dict(line.speech)))
    return covered


def _of_the_other_kind(plan: Plan) -> Iterator[tuple[Address, Channel, Floats]]:
    """The mouth's curves, with the frames of the lines that stay."""
    sliders = {Address(plan.shot.board, slider.path, 0) for slider in MOUTH}
    for record in plan.records:
        staying = [number for number, line in enumerate(record.lines) if line.key not in plan.dropped]
        if staying and (record.owner == plan.shot.board) != plan.on_board:
            mouth = plan.character.rig(NATURAL_COLUMNS).keyed().keys() if plan.on_board else sliders
            for name, curve in record.curves.items():
                if (address := Address(record.owner, *name)) in mouth:
                    frames = curve.speech[np.isin(curve.speech[:, LINE], staying), k.FRAME]
                    yield address, curve.channel, frames + record.slid


def _at_rest(ends: Floats, channel: Channel) -> Floats:
    keys = k.build(ends[:, k.FRAME], np.full(2, channel.rest), np.zeros(2), k.BEZIER)
    return k.widened(keys, ends[0, LINE], ends[0, SPAN])
