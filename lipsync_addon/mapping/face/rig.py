"""From the rows of a face to the values of a rig's controls."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats
from ...core.face import BLINK, EMOTION_ROWS, SMILING_EYES
from ...core.messages import Message
from ..bones.naming import read_name
from ..retarget import Channels, Control, keyed_channels
from .offsets import by_axis

_LIDS = re.compile(r"(?i)eye(?!.?brow)|lid|(?<!cheek)(?<!cheek_)squint|笑い|びっくり|じと目|ｷﾘｯ|キリッ")
_CORNERS = re.compile(r"lips\.[LR]|lip_end")
_CLEAR_OF_THE_LIPS = re.compile(
    rf'{_LIDS.pattern}|brow|brw|cheek|眉|困る|怒り|にこり|真面目|"[上下頭首]"|head"|neck|{_CORNERS.pattern}'
)
ROUNDING, CLOSING = "rounded", "press"  # of the mouth, from 0 to 1
_WIDENING = (EMOTION_ROWS["happy"], EMOTION_ROWS["afraid"])
_TO_ROUNDING, _TO_THE_CHEEKS = 0.9, 0.4  # the share of a smile that leaves the lips, and by which the rest grows
_RIGHT_SIDE = 0.87  # of an emotion. The left of most faces shows more


def _path(control: Control) -> str:
    """Which says what part of the face it moves. None for an expression of several parts, which never gives way."""
    paths = control.bound or (control.address.path,)
    parts = {(bool(_LIDS.search(path)), bool(_CLEAR_OF_THE_LIPS.search(path))) for path in paths}
    return paths[0] if len(parts) == 1 else ""


@dataclass(frozen=True, eq=False)
class FaceRig:
    controls: Sequence[Control] = ()  # only those that can be keyed, and will move
    notes: tuple[Message, ...] = ()

    def has(self, rows: Collection[str]) -> bool:
        return any(not control.amounts.keys().isdisjoint(rows) for control in self.controls)

    def without(self, rows: Collection[str], where: Callable[[Control], bool] = lambda _: True) -> "FaceRig":
        """The rig with these rows taken off those controls."""
        controls = (
            replace(each, amounts={row: amount for row, amount in each.amounts.items() if row not in rows})
            if where(each)
            else each
            for each in self.controls
        )
        return replace(self, controls=[control for control in controls if control.amounts])

    def on_the_lips(self, rows: Collection[str]) -> list[Control]:
        """The controls of the emotions among these rows that may part the lips, to judge by their names."""
        moods = set(rows) & set(EMOTION_ROWS.values())
        moved = (control for control in self.controls if moods & control.amounts.keys())
        return [control for control in moved if (path := _path(control)) and not _CLEAR_OF_THE_LIPS.search(path)]

    def response(self, control: Control, row: str) -> tuple[float, dict[str, float]]:
        """How far a row moves a control, and the share of that which a blink and the mouth each take off."""
        amount, path, shares = control.amounts[row], _path(control), dict[str, float]()
        if row == BLINK and self.has([SMILING_EYES]):
            return amount, {SMILING_EYES: 1.0}
        if row not in EMOTION_ROWS.values() or control.channel.stepped or not path:
            return amount, {}
        if _LIDS.search(path):
            shares |= {lids: 1.0 for lids in (BLINK, SMILING_EYES) if self.has([lids])}
        if not (is_clear := _CLEAR_OF_THE_LIPS.search(path)):
            shares[CLOSING] = 1.0
        if row in _WIDENING and (not is_clear or _CORNERS.search(path)):
            shares[ROUNDING] = _TO_ROUNDING
        elif row == EMOTION_ROWS["happy"]:
            shares[ROUNDING] = -_TO_THE_CHEEKS
        is_right = '"' in path and read_name(path.split('"')[1]).side < 0
        return amount * (_RIGHT_SIDE if is_right else 1), shares

    def channels(self, rows: Mapping[str, Floats], mouth: Mapping[str, Floats | float] | None = None) -> Channels:
        """`mouth` has how far the lips are closing and rounding."""
        length, values, signals = len(next(iter(rows.values()))), {}, {**rows, **(mouth or {})}
        for control in (each for each in self.controls if not each.amounts.keys().isdisjoint(rows)):
            offset = np.zeros(length)
            for row in (row for row in rows if row in control.amounts):
                amount, shares = self.response(control, row)
                if control.channel.stepped:
                    offset[rows[row] > 0.5] = amount
                else:
                    offset += (
                        amount
                        * rows[row]
                        * math.prod(1 - share * signals.get(name, 0) for name, share in shares.items())
                    )
            values[control] = np.clip(control.start + offset, control.channel.low, control.channel.high)
        return by_axis(keyed_channels(values, length))
