"""The frame grid: frame n is the moment n / fps."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.timeline import Frames

# Far above the float error of a time many hours in, and far below anything that a file can state.
ROUNDING = 1e-7


def in_frames(seconds: Floats, fps: float) -> Floats:
    """Times as frame positions, with those that miss a whole frame only by float error put on it."""
    positions = seconds * fps
    whole = np.round(positions)
    return np.where(np.abs(positions - whole) < ROUNDING * fps, whole, positions)


def frames_around(start: float, end: float) -> Floats:
    """The whole frames from before position `start` to after position `end`."""
    return np.arange(math.ceil(start) - 1, math.floor(end) + 2, dtype=np.float64)


def trimmed(frames: Frames) -> Frames:
    """Only the motion, with one neutral frame on each side."""
    found = np.flatnonzero(frames.moving)
    start, stop = (int(found[0]) - 1, int(found[-1]) + 2) if len(found) else (0, 2)
    return _changed(frames, frames.first + start, lambda values: values[start:stop])


def overlaid(base: Frames, extra: Frames) -> Frames:
    """The channels of both over the frames of both. Where they share a name, `extra` wins."""
    first, last = min(base.first, extra.first), max(base.last, extra.last)

    def padded(part: Frames) -> Frames:
        return _changed(part, first, lambda values: np.pad(values, (part.first - first, last - part.last)))

    whole = padded(base)
    return replace(whole, channels={**whole.channels, **padded(extra).channels})


def held(frames: Frames, step: int) -> Frames:
    """Each frame as a pose that lasts for `step` frames."""
    return replace(_changed(frames, frames.first, lambda values: np.repeat(values, step)), interpolation="CONSTANT")


def _changed(frames: Frames, first: int, change: Callable[[Floats], Floats]) -> Frames:
    channels = {name: change(values) for name, values in frames.channels.items()}
    return Frames(first, channels, frames.interpolation, mouth=frames.mouth and frames.mouth.each(change))
