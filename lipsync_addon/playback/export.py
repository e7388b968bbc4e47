"""A take as a file holds it: its cues, and the chosen algorithm's curves a hundred times a second."""

import math
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.layers import ROWS_PER_SECOND
from ..core.settings import AUTO, Motion
from ..core.thinning import thin
from ..core.timeline import Curves, Interpolation, Take
from ..core.visemes import SILENT_DB, VOLUME
from .player import play
from .table import cue_table

FIRST_FRAME = 1  # where a bake puts time 0 in a new scene; stepped motion counts from it


def as_played(take: Take, motion: Motion, fps: float) -> Take:
    """The curves run from time 0, and show what a bake at `fps` shows."""
    # The other algorithms are functions of time alone, and lose nothing when sampled at each row.
    if motion.algorithm != "natural" and (motion.algorithm != AUTO or take.cues is None):
        fps = ROWS_PER_SECOND
    frames = play(take.shifted(FIRST_FRAME / fps), motion, fps)
    end = max((frames.last - FIRST_FRAME) / fps, *(layer.times[-1] for layer in (take.curves, take.level) if layer), 0)
    times = np.arange(math.ceil(end * ROWS_PER_SECOND - 1e-6) + 1) / ROWS_PER_SECOND
    places = (times * fps + FIRST_FRAME - frames.first).round(6).clip(0, len(frames) - 1)
    channels = {name: _between_frames(values, places, frames.interpolation) for name, values in frames.channels.items()}
    if take.level:
        channels[VOLUME] = np.interp(times, take.level.times, take.level.values, SILENT_DB, SILENT_DB)
    return replace(take, cues=cue_table(take), curves=Curves(times, channels))


def _between_frames(values: Floats, places: Floats, interpolation: Interpolation) -> Floats:
    if interpolation == "CONSTANT":
        return values.take(places.astype(np.intp))
    if interpolation == "LINEAR" or len(values) < 2:
        return np.asarray(np.interp(places, np.arange(len(values)), values))
    keys = thin(values, interpolation, 0.002)
    left = (np.searchsorted(keys.frames, places, "right") - 1).clip(0, len(keys.frames) - 2)
    length, rise = np.diff(keys.frames)[left], np.diff(keys.values)[left]
    t = (places - keys.frames[left]) / length
    bend = (keys.slopes[left] * length - rise) * (1 - t) - (keys.slopes[left + 1] * length - rise) * t
    return np.asarray(keys.values[left] + rise * t + bend * t * (1 - t))
