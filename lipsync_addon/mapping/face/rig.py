"""From the rows of a face to the values of a rig's controls."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats
from ...core.face import BLINK, EMOTION_ROWS
from ...core.messages import Message
from ..retarget import Channels, Control, keyed_channels
from .offsets import by_axis

_LIDS = re.compile(r"(?i)eye(?!.?brow)|lid|squint|びっくり|じと目|ｷﾘｯ|キリッ")
_CLEAR_OF_THE_LIPS = re.compile(
    rf'{_LIDS.pattern}|brow|brw|cheek|眉|困る|怒り|にこり|真面目|"[上下頭首]"|head"|neck|lips\.[LR]|lip_end'
)


def is_lid(control: Control) -> bool:
    return bool(_LIDS.search(control.address.path))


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
        return [control for control in moved if not _CLEAR_OF_THE_LIPS.search(control.address.path)]

    def channels(self, rows: Mapping[str, Floats], closing: Floats | float = 0.0) -> Channels:
        """An emotion leaves the lids as they blink, and the lips as far as they are `closing`."""
        length, values, on_the_lips = len(next(iter(rows.values()))), {}, set(self.on_the_lips(rows))
        for control in self.controls:
            room = 1 - closing if control in on_the_lips else 1.0
            room = 1 - rows[BLINK] if BLINK in rows and is_lid(control) else room
            offset = np.zeros(length)
            for row in (row for row in rows if row in control.amounts):
                if control.channel.stepped:
                    offset[rows[row] > 0.5] = control.amounts[row]
                else:
                    offset += control.amounts[row] * rows[row] * (room if row in EMOTION_ROWS.values() else 1.0)
            if not control.amounts.keys().isdisjoint(rows):
                values[control] = np.clip(control.start + offset, control.channel.low, control.channel.high)
        return by_axis(keyed_channels(values, length))
