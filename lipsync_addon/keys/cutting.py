"""Adds keys to a curve without changing its shape, so that the part between two of them can be replaced."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..core.arrays import Floats
from . import keyframes as k

Evaluate = Callable[[Floats], Floats]


def fixed(keys: Floats) -> Floats:
    """The same curve with no handle that moves by itself: Blender smooths those over the whole curve."""
    keys = keys.copy()
    types = keys[:, k.HANDLE_TYPES]
    types[np.isin(types, (k.AUTO, k.AUTO_CLAMPED))] = k.ALIGNED
    types[types == k.VECTOR] = k.FREE
    return keys


def cut(keys: Floats, frames: Floats, evaluate: Evaluate | None = None, extends: bool = False) -> Floats:
    """The keys, and one on each of `frames`. A new key takes any further columns from the key before it.

    `evaluate` traces easings, and `extends` says that the curve goes on in straight lines past its ends.
    """
    evaluate = evaluate or partial(k.evaluate, keys)
    slopes = (_end_slope(keys, k.LEFT), _end_slope(keys[::-1], k.RIGHT)) if extends else (0.0, 0.0)
    if extends:
        # The end keys' neighbours may change, so the lines that extend the curve get keys of their own.
        frames = np.append(frames, [np.floor(keys[0, k.FRAME]) - 1, np.ceil(keys[-1, k.FRAME]) + 1])
    frames = np.unique(frames)
    frames = frames[abs(keys[k.nearest(keys[:, k.FRAME], frames), k.FRAME] - frames) > k.SAME_FRAME]
    keys, added = keys.copy(), []
    places = np.searchsorted(keys[:, k.FRAME], frames)
    for after, starts, count in zip(*np.unique(places, return_index=True, return_counts=True), strict=True):
        within = frames[starts : starts + count]
        if after == 0:
            new = _on_line(keys[0], within, slopes[0], k.BEZIER)
            keys[0, k.LEFT] = keys[0, k.POINT] - np.array([1, slopes[0]]) * min(1, keys[0, k.FRAME] - within[-1]) / 3
            keys[0, k.HANDLE_TYPES] = k.FREE
        elif after == len(keys):
            new = _on_line(keys[-1], within, slopes[1], k.LINEAR)
            keys[-1, k.INTERPOLATION] = k.LINEAR
        else:
            new = _between(keys[after - 1], keys[after], within, evaluate)
        added.append(k.widened(new, *keys[max(after - 1, 0), k.COLUMNS :]))
    return k.merge(keys, *added)


def _end_slope(keys: Floats, handle: slice) -> float:
    """How Blender extends the curve past `keys[0]`."""
    end = keys[0]
    if end[k.INTERPOLATION] == k.CONSTANT:
        return 0.0
    toward = keys[min(1, len(keys) - 1), k.POINT] if end[k.INTERPOLATION] == k.LINEAR else end[handle]
    run, rise = toward - end[k.POINT]
    return float(rise / run) if run else 0.0


def _on_line(key: Floats, frames: Floats, slope: float, interpolation: int) -> Floats:
    added = k.build(frames, key[k.VALUE] + slope * (frames - key[k.FRAME]), np.full(len(frames), slope), interpolation)
    added[:, k.HANDLE_TYPES] = k.FREE
    return added


def _between(left: Floats, right: Floats, frames: Floats, evaluate: Evaluate) -> Floats:
    """The keys to put between two neighbours, whose own handles are adjusted in place."""
    interpolation = int(left[k.INTERPOLATION])
    length, rise = right[k.POINT] - left[k.POINT]
    if interpolation in (k.CONSTANT, k.LINEAR):
        return _on_line(left, frames, rise / length if interpolation == k.LINEAR else 0.0, interpolation)
    if interpolation == k.BEZIER:
        return _split_bezier(left, right, frames)
    # An easing such as Bounce has no part that is an easing, so it is traced frame by frame.
    left[k.INTERPOLATION] = k.LINEAR
    frames = np.union1d(frames, np.arange(np.floor(left[k.FRAME]) + 1, np.ceil(right[k.FRAME])))
    return k.build(frames, evaluate(frames), np.zeros(len(frames)), k.LINEAR)


def _split_bezier(left: Floats, right: Floats, frames: Floats) -> Floats:
    """De Casteljau's construction at each frame, with the handles scaled to the stretch that is left to them."""
    controls = k.bezier_controls(left[None], right[None])
    shares = k.bezier_shares(controls, frames)[:, None]
    outer = controls[:-1] + shares * np.diff(controls, axis=0)
    inner = outer[:-1] + shares * np.diff(outer, axis=0)
    tangents, lengths = inner[1] - inner[0], np.diff(shares, axis=0, prepend=0, append=1)
    added = k.build(frames, (inner[0] + shares * tangents)[:, 1], np.zeros(len(frames)), k.BEZIER)
    added[:, k.LEFT] = added[:, k.POINT] - tangents * lengths[:-1]
    added[:, k.RIGHT] = added[:, k.POINT] + tangents * lengths[1:]
    added[:, k.HANDLE_TYPES] = k.FREE
    left[k.RIGHT], right[k.LEFT] = outer[0, 0], outer[2, -1]
    return added
