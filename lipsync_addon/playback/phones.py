"""Shares each shape's weight among its phones, for rigs that have more shapes than the 14."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..core.arrays import Floats
from ..core.phones import Sound, sounds_of
from ..core.timeline import Frames, Signal, Take, tidy

CROSSFADE = 0.08  # seconds from one phone of a shape to the next
_AT_ONCE = 0.25  # frames


def with_phones(frames: Frames, take: Take, fps: float, lead: float, step: int) -> Frames:
    """The frames show each sound `lead` seconds early, and hold each pose for `step` frames unless that is 0."""
    by_shape: dict[str, list[Sound]] = {}
    for sound in sounds_of(tidy(take.cues or ()), take.phones) if take.phones else ():
        start, end = ((time - lead) * fps - frames.first for time in (sound.start, sound.end))
        by_shape.setdefault(sound.viseme, []).append(Sound(start, end, sound.viseme, sound.phone))
    phones = {}
    for shape in (shape for shape in by_shape if shape in frames.channels):
        sounds = by_shape[shape]
        pairs = [(before, after) for before, after in pairwise(sounds) if before.phone != after.phone]
        changes = np.array([_change(before, after, frames.channels[shape]) for before, after in pairs]) + frames.first
        if step:
            # Poses start on frames 1, 1 + step and so on.
            changes = np.round((changes - 0.5) / step) * step + 0.5
        times = _fades(changes, _AT_ONCE if step else CROSSFADE * fps / 2, frames)
        said = np.repeat([sounds[0].phone, *(after.phone for _, after in pairs)], 2)
        phones[shape] = {
            phone: Signal(times, (said == phone).astype(np.float64)) for phone in sorted(set(said.tolist()) - {""})
        }
    return replace(frames, phones=phones)


def _change(before: Sound, after: Sound, weights: Floats) -> float:
    """Where two sounds meet, or else the frame between them on which their shape shows least."""
    first = max(math.ceil((before.start + before.end) / 2), 0)
    between = weights[first : max(math.floor((after.start + after.end) / 2) + 1, 0)]
    if after.start - before.end < _AT_ONCE or not len(between):
        return (before.end + after.start) / 2
    lowest = np.flatnonzero(between == between.min())
    return float(first + lowest[len(lowest) // 2])


def _fades(changes: Sequence[float] | Floats, reach: float, frames: Frames) -> Floats:
    """The frames from which and until which each sound has its shape to itself."""
    edges = np.maximum.accumulate([frames.first - 1.0, *changes, frames.last + 1.0])
    fades = np.minimum(reach, np.diff(edges) / 3)
    return np.column_stack([edges[:-1] + fades, edges[1:] - fades]).ravel()
