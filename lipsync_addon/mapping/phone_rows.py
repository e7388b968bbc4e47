"""Shapes finer than the 14: a mapping's rows for single phones, such as `/l/` within `nn`."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.mouth.movements import MOVEMENTS, MouthMotion
from ..core.mouth.stand_ins import stand_in
from ..core.phones import PHONE_ROWS, SHAPE_OF_ROW, row_of
from ..core.timeline import Frames, Signal
from ..core.visemes import SHAPES, TONGUE_UP
from .preset import STEPPED_KINDS, Preset, Target


def split(frames: Frames, rows: Collection[str], whole: bool = False) -> Frames:
    """The frames with a channel for each phone among `rows`, taken out of its shape's.

    With `whole`, a shape is never divided between two, so it weighs as much against the others as before.
    """
    channels, numbers = dict(frames.channels), np.arange(frames.first, frames.last + 1)
    for shape, phones in frames.phones.items():
        shares: dict[str, Floats] = {
            row_of(phone): np.interp(numbers, share.times, share.values).round(6)
            for phone, share in phones.items()
            if row_of(phone) in rows
        }
        if not shares:
            continue
        shares[shape] = (1 - np.sum(list(shares.values()), axis=0)).round(6).clip(0)
        if whole:
            largest = np.argmax(list(shares.values()), axis=0)
            shares = {row: (largest == index).astype(np.float64) for index, row in enumerate(shares)}
        weights = channels.pop(shape)
        for row, share in shares.items():
            channels[row] = channels.get(row, 0.0) + weights * share
    return replace(frames, channels=channels, phones={})


def split_mouth(frames: Frames, mouth: MouthMotion, rows: Collection[str]) -> MouthMotion:
    """The same for the mouth of these frames."""
    shapes, least = (split(replace(frames, channels=each), rows).channels for each in (mouth.shapes, mouth.least))
    return replace(mouth, shapes=shapes, least=least)


def still(*rows: str) -> Frames:
    """One frame that shows these rows of a mapping in full."""
    shown = {SHAPE_OF_ROW.get(row, row) for row in rows}
    names = (*SHAPES, TONGUE_UP, *(row for row in rows if row in MOVEMENTS))
    phones = {SHAPE_OF_ROW[row]: {row.strip("/"): Signal(np.zeros(1), np.ones(1))} for row in rows if row in PHONE_ROWS}
    return Frames(0, {name: np.array([float(name in shown)]) for name in names}, "CONSTANT", phones)


def completed(mapping: Preset) -> Preset:
    """The mapping with each part that has nothing for a phone doing there what it does for the phone's shape."""
    pairs = list(mapping.targets())
    blending = {name for name, target in mapping.targets() if target.kind not in STEPPED_KINDS}
    for row in (row for row in PHONE_ROWS if mapping.visemes.get(row)):
        has_own = {_part(target) for target in mapping.visemes[row] if target.weight}
        shape = SHAPE_OF_ROW[row]
        usual = [target for target in mapping.visemes.get(shape, ()) if target.kind in STEPPED_KINDS]
        for name, amount in stand_in(shape, blending).items():
            usual += _scaled(mapping.visemes[name], amount)
        pairs += [(row, target) for target in usual if _part(target) not in has_own]
    return mapping.with_targets(pairs)


def _part(target: Target) -> tuple[str, bool]:
    return target.object, target.kind in STEPPED_KINDS


def _scaled(targets: Sequence[Target], amount: float) -> list[Target]:
    return [replace(target, weight=target.weight * amount) for target in targets if target.kind not in STEPPED_KINDS]
