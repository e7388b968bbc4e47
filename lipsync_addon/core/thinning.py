"""The few keys that reproduce a channel at every frame."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices, Mask
from .timeline import Interpolation

# Blender stores keys and handles as float32, which is coarse an hour into a scene.
MARGIN = 0.9
# Splitting at the worst frame can peel off one frame at a time. Halving as well bounds the number of rounds.
ROUNDS_BEFORE_HALVING = 8
# Leaves a slope alone where no frame lies between its key and the next.
DAMPING = 1e-3
BETWEEN_POSES = 2.2  # tolerances by which all the channels together may stray


class Keys(NamedTuple):
    """Keys on a channel. A Bezier handle lies along its key's slope, a third of the way to the next key."""

    frames: Indices  # offsets into the channel
    values: Floats
    slopes: Floats  # per frame; 0 unless the keys are Bezier


# From a channel and its keyed frames to the keys, and their error at every frame but the last.
Fit = Callable[[Floats, Indices], tuple[Keys, Floats]]


def thin(values: Floats, interpolation: Interpolation, tolerance: float = 0.02, needed: Sequence[int] = ()) -> Keys:
    """Keys on the first and last frames, the extremes, the edges of each rest, and wherever else the curve strays.

    The rest value is the first one. CONSTANT keys are exact. The `needed` frames get a key in any case.
    """
    keyed = np.zeros(len(values), dtype=bool)
    keyed[:1] = keyed[-1:] = keyed[list(needed)] = True
    if interpolation == "CONSTANT" or len(values) < 3:
        keyed[1:] |= values[1:] != values[:-1]
        return Keys(np.flatnonzero(keyed), values[keyed], np.zeros(np.count_nonzero(keyed)))

    tolerance *= MARGIN
    fit = _FITS[interpolation]
    keyed[_landmarks(values, tolerance)] = True
    landmarks = keyed.copy()
    frames = _add_keys(values, keyed, fit, tolerance).frames
    # A later key can make an earlier one needless. Keys four apart share no segment, so each is tried on its own.
    # They are counted from the last landmark, so that an edit in one place changes no key far after it.
    counts = np.arange(len(frames))
    counts -= np.maximum.accumulate(counts * landmarks[frames])
    for phase in range(4):
        tried = frames[(counts % 4 == phase) & ~landmarks[frames]]
        keyed[tried] = False
        keys, error = fit(values, np.flatnonzero(keyed))
        failed = np.maximum.reduceat(np.abs(error), keys.frames[:-1]) > tolerance
        near_failure = np.convolve(failed, np.ones(3))[np.searchsorted(keys.frames, tried)] > 0
        keyed[tried[near_failure]] = True
    return _add_keys(values, keyed, fit, tolerance)


def thin_together(
    channels: Floats, interpolation: Interpolation, tolerances: Floats, needed: Sequence[int], poses: Sequence[int] = ()
) -> list[Keys]:
    """Keys on poses: frames that all the channels share, of which each takes those that it needs.

    Both arrays are [channel, frame]. A tolerance holds on the poses, and between them the channels may stray further.
    Every channel has a key on the `needed` frames, and may have one on the `poses` that are given.
    """
    fit, ends = _FITS[interpolation], np.zeros(channels.shape[1], bool)
    ends[[0, -1, *needed]] = True

    def fit_all(rows: Floats, frames: Indices) -> tuple[Keys, Floats]:
        fits = [fit(row, frames) for row in rows]
        return fits[0][0], np.linalg.norm([error for _, error in fits] / tolerances[:, :-1], axis=0)

    is_pose = ends | (tolerances < tolerances.max(axis=1, keepdims=True)).any(axis=0)
    is_pose[list(poses)] = True
    chosen, found = _add_keys(channels, is_pose, fit_all, BETWEEN_POSES).frames, []
    for values, tolerance in zip(channels, tolerances, strict=True):
        keyed = ends.copy()
        if interpolation != "CONSTANT":
            keyed[chosen[_landmarks(values[chosen], tolerance.max())]] = True
        found.append(_add_keys(values, keyed, fit, np.where(is_pose, tolerance, np.inf)[:-1], only=is_pose))
    return found


def _add_keys(values: Floats, keyed: Mask, fit: Fit, tolerance: Floats | float, only: Mask | bool = True) -> Keys:
    """Key the worst frame of each segment until all are within the tolerance."""
    rounds, may_key = 0, np.broadcast_to(only, len(keyed))
    while True:
        keys, error = fit(values, np.flatnonzero(keyed))
        error = np.abs(error) / tolerance
        worst = np.maximum.reduceat(error, keys.frames[:-1])
        if not (worst > 1).any():
            return keys
        keyed[:-1] |= (error > 1) & (error == np.repeat(worst, np.diff(keys.frames)))
        rounds += 1
        if rounds > ROUNDS_BEFORE_HALVING:
            middles = ((keys.frames[:-1] + keys.frames[1:]) // 2)[worst > 1]
            keyed[middles] |= may_key[middles]


def _landmarks(values: Floats, tolerance: float) -> Indices:
    """Both ends of each rest, and of each extreme that stands out by more than the tolerance."""
    starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    ends = np.append(starts[1:], len(values)) - 1
    levels = values[starts]
    chosen = levels == values[0]
    chosen[_extremes(levels, tolerance)] = True
    frames = np.unique(np.concatenate([[0, len(values) - 1], starts[chosen], ends[chosen]]))
    # A ripple too small to key leaves two rests that are one.
    level = np.diff(values[frames]) == 0
    return np.asarray(frames[1:-1][~(level[:-1] & level[1:])])


def _extremes(levels: Floats, tolerance: float) -> list[int]:
    """The peaks and troughs from which the channel turns back by more than the tolerance."""
    turns = [*(np.flatnonzero(np.diff(np.diff(levels) > 0)) + 1).tolist(), len(levels) - 1]
    found = []
    best, best_level, direction = 0, float(levels[0]), 0.0
    for index, level in zip(turns, levels[turns].tolist(), strict=True):
        change = level - best_level
        if change * direction > 0:
            best, best_level = index, level
        elif abs(change) > tolerance:
            found.append(best)
            best, best_level, direction = index, level, change
    return [*found, best]


def _fit_constant(values: Floats, frames: Indices) -> tuple[Keys, Floats]:
    error = values[:-1] - np.repeat(values[frames[:-1]], np.diff(frames))
    is_new = np.diff(values[:-1], prepend=np.nan) != 0  # a pose that is held needs only its first frame
    return Keys(frames, values[frames], np.zeros(len(frames))), error * is_new


def _fit_linear(values: Floats, frames: Indices) -> tuple[Keys, Floats]:
    error = values[:-1] - np.interp(np.arange(len(values) - 1), frames, values[frames])
    return Keys(frames, values[frames], np.zeros(len(frames))), error


def _fit_bezier(values: Floats, frames: Indices) -> tuple[Keys, Floats]:
    """Start from the channel's own slope at each key, and correct it once by least squares."""
    keys, off_line = _fit_linear(values, frames)
    lengths = np.diff(frames)
    secants = np.diff(keys.values) / lengths
    span = np.repeat(lengths, lengths)
    t = (np.arange(len(span)) - np.repeat(frames[:-1], lengths)) / span
    # How far a unit of slope at a segment's first key, or at its last, lifts each frame off the straight line.
    bulge = span * t * (1 - t)
    by_first, by_last = bulge * (1 - t), -bulge * t

    def error(slopes: Floats) -> Floats:
        first, last = np.repeat(slopes[:-1] - secants, lengths), np.repeat(slopes[1:] - secants, lengths)
        return np.asarray(off_line - by_first * first - by_last * last)

    def per_key(as_first: Floats, as_last: Floats) -> Floats:
        after, before = np.add.reduceat(as_first, frames[:-1]), np.add.reduceat(as_last, frames[:-1])
        return np.asarray(np.append(after, 0) + np.append(0, before))

    around = values.take(frames + 1, mode="clip") - values.take(frames - 1, mode="clip")
    slopes = _without_overshoot(around / 2, secants)
    miss = error(slopes)
    slopes += per_key(miss * by_first, miss * by_last) / (per_key(by_first**2, by_last**2) + DAMPING)
    slopes = _without_overshoot(slopes, secants)
    return keys._replace(slopes=slopes), error(slopes)


def _without_overshoot(slopes: Floats, secants: Floats) -> Floats:
    """Level at each extreme, and at most three times as steep as either segment (Fritsch and Carlson)."""
    before, after = np.append(0, secants), np.append(secants, 0)
    steepest = np.where(before * after > 0, 3 * np.minimum(np.abs(before), np.abs(after)), 0)
    return np.asarray(np.sign(after) * (slopes * np.sign(after)).clip(0, steepest))


_FITS: dict[Interpolation, Fit] = {"CONSTANT": _fit_constant, "LINEAR": _fit_linear, "BEZIER": _fit_bezier}
