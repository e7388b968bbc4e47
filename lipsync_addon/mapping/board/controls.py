"""The sliders of the board, and their values for a performance."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from ...core import face
from ...core.arrays import Floats
from ...core.messages import LipSyncError
from ...core.mouth import movements as m
from ...core.mouth.poses import TYPICAL_LIPS
from ...core.timeline import Frames
from ...core.visemes import SHAPES, TONGUE_UP, TOUCHING
from ..retarget import Address, Channel, Channels

_SEEN_APART = 0.25  # lips that are less apart hide what lies behind them


class Slider(NamedTuple):
    """A bone that slides along its X axis. Its name is stored data."""

    name: str
    travel: float  # the less, the sooner an error in it is seen
    low: float = 0.0
    high: float = 1.0

    @property
    def symbol(self) -> str:
        return self.name.lower().replace(" ", "_")

    @property
    def path(self) -> str:
        return f'pose.bones["{self.name}"].location'


PRESS_SLIDER, BLINK_SLIDER = Slider("Press", 0.8), Slider("Blink", 1.0)
MOUTH = (
    Slider("Jaw", 0.25, high=1.5),
    Slider("Rounding", 0.5, high=1.5),
    Slider("Spread", 0.45, high=1.5),
    PRESS_SLIDER,
    Slider("Bite", 0.8),
    Slider("Teeth", 1.0, high=1.5),
    Slider("Flare", 0.9, high=1.5),
    Slider("Tongue Up", 3.0),
    Slider("Tongue Out", 2.0),
)
# With the row that each plays above 0, and the one below 0.
FACE = {
    BLINK_SLIDER: (face.BLINK,),
    Slider("Smiling Eyes", 1.0): (face.SMILING_EYES,),
    Slider("Brows", 0.8, -1.0): (face.BROWS_UP, face.BROWS_DOWN),
    Slider("Look Left", 0.2, -1.0): (face.LOOK_LEFT, face.LOOK_RIGHT),
    Slider("Look Up", 0.2, -1.0): (face.LOOK_UP, face.LOOK_DOWN),
    Slider("Head Left", 0.15, -1.0): (face.HEAD_LEFT,),
    Slider("Head Down", 0.12, -1.0): (face.HEAD_DOWN,),
    Slider("Head Tilt", 0.15, -1.0): (face.HEAD_TILT,),
    **{Slider(emotion.title(), 0.5, high=1.5): (row,) for emotion, row in face.EMOTION_ROWS.items()},
}
SLIDERS = (*MOUTH, *FACE)


def mouth_values(frames: Frames) -> dict[str, Floats]:
    """By symbol. The jaw and the lips go on through a closure, since pressed lips hide them."""
    if frames.channels.keys().isdisjoint(SHAPES):
        raise LipSyncError("A face capture has more curves than the controls can hold: turn off Controls")
    moved = frames.mouth.movements if frames.mouth else _movements_of(frames)
    apart = (1 - moved[m.PRESS] - moved[m.BITE]).clip(0)
    seen = np.flatnonzero(apart > _SEEN_APART)
    behind = {"jaw": m.JAW_OPEN, "teeth": m.PART, "flare": m.FLARE}
    return {
        **{
            name: np.interp(np.arange(len(apart)), seen, moved[row][seen] / apart[seen]) for name, row in behind.items()
        },
        **{"rounding": moved[m.ROUND], "spread": moved[m.SPREAD], "press": moved[m.PRESS], "bite": moved[m.BITE]},
        "tongue_up": frames.channels.get(TONGUE_UP, np.zeros(len(apart))),
        "tongue_out": moved[m.TONGUE_OUT],
    }


def _movements_of(frames: Frames) -> dict[str, Floats]:
    """Those that give the lips of a mix of visemes, for the algorithms that play no movements."""
    weights = {shape: frames.channels.get(shape, np.zeros(len(frames))).clip(0, 1) for shape in SHAPES}
    opened = (np.outer(TYPICAL_LIPS[shape], weights[shape]) for shape in SHAPES if shape not in TOUCHING)
    gap, width = np.sum(list(opened), axis=0)
    moved = {m.PRESS: weights["PP"], m.BITE: weights["FF"], m.TONGUE_OUT: weights["TH"]}
    moved |= {m.PART: weights["SS"], m.FLARE: weights["CH"]}
    moved |= {row: (width / m.MOVEMENT_LIPS[row].width).clip(0) for row in (m.ROUND, m.SPREAD)}
    gap -= sum(m.MOVEMENT_LIPS[row].gap * moved[row] for row in (m.PART, m.FLARE))
    return moved | {m.JAW_OPEN: (gap / m.MOVEMENT_LIPS[m.JAW_OPEN].gap).clip(0)}


def face_values(rows: Mapping[str, Floats]) -> dict[str, Floats]:
    return {
        slider.symbol: np.sum(
            [sign * rows[row] for sign, row in zip((1, -1), own, strict=False) if row in rows], axis=0
        )
        for slider, own in FACE.items()
        if not rows.keys().isdisjoint(own)
    }


def slider_channels(board: Any, sliders: Collection[Slider], values: Mapping[str, Floats]) -> Channels:
    return {
        Address(board, slider.path, 0): (
            Channel(slider.name, 0.0, slider.low, slider.high, travel=slider.travel),
            values[slider.symbol].clip(slider.low, slider.high),
        )
        for slider in sliders
        if slider.symbol in values
    }
