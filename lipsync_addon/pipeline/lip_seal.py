"""Makes the lips meet for p, b and m, and round for "oo", over the artist's own expression, which gives way."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.mouth.movements import JAW_OPEN, JAW_SEALED, PART, PRESS, ROUND, ROUNDED
from ..core.numerics import ease, smoothed
from ..core.timeline import Frames
from ..keys import keyframes as k
from ..mapping.phone_rows import still
from ..mapping.retarget import Address, Channel, Channels, Rig

UNSEEN_GAP = 0.3  # millimetres
GIVING_WAY = 0.2  # seconds
_MOST_OVERLAP = 1.0  # of the middles of the lips, to close their sides
_SAME_VALUE = 1e-3
_PART_OF_OPENING = 0.1  # of a bone's travel
_TRANSFORMS = (".location", ".rotation_euler", ".rotation_quaternion")


class Shape(NamedTuple):
    """A shape key that the artist has turned up."""

    gaps: Floats  # millimetres by which it parts the lips at a weight of 1, at their middle and then to each side
    values: Floats  # on each frame
    yielding: Mapping[Address, tuple[Channel, Floats]]  # it and its like on the teeth, if speech may lower them
    widens: bool = False


class Expression(NamedTuple):
    """What the artist has the face do while it speaks."""

    own: Callable[[Address], Floats]  # the value of any number on each frame
    shapes: Sequence[Shape] = ()
    spare: Floats = np.zeros(1)  # at each place, how much further than together a closure brings the lips
    sealing: Floats = np.zeros(1)  # and how far the lips can close over a jaw that is fully open


def sealed(rig: Rig, frames: Frames, presence: Floats, expression: Expression, fps: float) -> Channels:
    """The rig's values, with what must be taken off the artist's animation at each closure, and for each "oo"."""
    assert frames.mouth
    movements, shapes = dict(frames.mouth.movements), expression.shapes
    press, lowered = movements[PRESS], posed_bones(rig, expression)
    parted = sum((np.outer(shape.gaps, shape.values) for shape in shapes), np.zeros((1, len(frames))))
    excess = (parted - expression.spare[:, None]).clip(0)  # [place, frame]
    if excess.max() > UNSEEN_GAP and expression.sealing.min() > UNSEEN_GAP:
        # Lips that can close over an open jaw can close over a snarl, and leave it whole unless it is very lopsided.
        needed = excess / expression.sealing[:, None]
        more = np.minimum(needed.max(axis=0), needed[0] + _MOST_OVERLAP / expression.sealing[0])
        excess = (excess - np.outer(expression.sealing, more)).clip(0)
        movements[JAW_OPEN] = movements[JAW_OPEN] - press * more
        movements[JAW_SEALED] = movements[JAW_SEALED] + press * more
        frames = replace(frames, mouth=replace(frames.mouth, movements=movements))
    if excess.max() > UNSEEN_GAP:
        lowered |= _giving_way(shapes, excess)
    closing = np.maximum(press, closing_around(press == 1, fps) * presence)
    lowered = {address: (channel, closing * surplus) for address, (channel, surplus) in lowered.items()}
    rounding = rounding_of(frames, fps) * presence
    for address, (channel, values) in (each for shape in shapes if shape.widens for each in shape.yielding.items()):
        lowered[address] = channel, np.maximum(rounding * values, lowered[address][1] if address in lowered else 0)
    channels = rig.channels(frames, presence)
    for address, (channel, surplus) in lowered.items():
        channel, values = channels.get(address, (channel, np.full(len(frames), channel.rest)))
        if np.abs(surplus).max() > _SAME_VALUE * channel.travel:
            channels[address] = channel, values - surplus
    return channels


def closing_around(is_shut: Mask, fps: float) -> Floats:
    """An expression leaves the lips more slowly than they close, or it would pop."""
    if not is_shut.any():
        return np.zeros(len(is_shut))
    closures, frames = np.flatnonzero(is_shut).astype(float), np.arange(len(is_shut), dtype=float)
    return ease(1 - abs(frames - closures[k.nearest(closures, frames)]) / (GIVING_WAY * fps))


def rounding_of(frames: Frames, fps: float) -> Floats:
    """How far a smile must give way. It begins a little early, and is as slow to come back."""
    shapes = np.sum([frames.channels.get(shape, np.zeros(len(frames))) for shape in ("ou", "oh")], axis=0)
    rounded = ease(frames.mouth.movements[ROUND] if frames.mouth else shapes, *ROUNDED)
    return np.asarray(np.maximum(rounded, 1.4 * smoothed(rounded, 1.5 * GIVING_WAY, fps)).clip(0, 1))


def _giving_way(shapes: Sequence[Shape], excess: Floats) -> Channels:
    """The same share of each shape that parts the lips."""
    opening = [shape for shape in shapes if shape.yielding and np.outer(shape.gaps, shape.values).max() > UNSEEN_GAP]
    parted = sum((np.outer(shape.gaps, shape.values) for shape in opening), np.zeros_like(excess))
    share = np.where(parted > UNSEEN_GAP, excess / parted.clip(UNSEEN_GAP), 0).max(axis=0).clip(0, 1)
    return {
        address: (channel, share * values) for shape in opening for address, (channel, values) in shape.yielding.items()
    }


def posed_bones(rig: Rig, expression: Expression) -> Channels:
    """How far the artist has moved or turned each bone in the way that opens the mouth."""
    if not any(control.address.path.startswith("pose.bones[") for control in rig.controls):
        return {}
    opened: dict[tuple[Any, str], Channels] = defaultdict(dict)
    for address, (channel, values) in rig.channels(still(JAW_OPEN, PART, "aa")).items():
        if address.path.endswith(_TRANSFORMS) and not channel.stepped:
            opened[address[:2]][address] = channel, values - channel.rest
    posed: Channels = {}
    for (_, path), axes in opened.items():
        own = {address: expression.own(address) - channel.rest for address, (channel, _) in axes.items()}
        if path.endswith("quaternion"):  # q and -q are one turn, and its axis alone says which way
            w = next(address for address in axes if address.item == 0)
            sign = np.where(own.pop(w) + axes.pop(w)[0].rest < 0, -1, 1)
            own = {address: sign * values for address, values in own.items()}
        opening = np.concatenate([offset for _, offset in axes.values()])
        if (size := np.linalg.norm(opening)) > _PART_OF_OPENING * max(channel.travel for channel, _ in axes.values()):
            share = (opening @ np.array(list(own.values()))).clip(0) / size**2
            posed |= {address: (channel, share * offset) for address, (channel, offset) in axes.items()}
    return posed
