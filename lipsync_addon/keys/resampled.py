"""Knows lines by their shape, on curves whose keys were made anew, as by Bake Channels or Bake Action."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Mask
from . import keyframes as k
from .comparing import SAME_VALUE
from .cutting import cut
from .marks import marked, marks_of
from .moves import Move, moved
from .record import LINE, Curve, CurveName, Record
from .spans import bounds

_CURVES = 6  # that are compared, of those that move most
# Correlations of slopes. A line is taken to be where it is expected on less evidence than anywhere else.
_LIKE_IN_PLACE, _LIKE_ELSEWHERE = 0.6, 0.8
_MOST_MISSES = 3  # lines that are looked for in vain, before any is found
_LEAST_SAMPLES = 8
_MOST_OFF = 0.15  # of the spread of its values, by which a copy may differ on half of its keys


def find_by_shape(record: Record, numbers: Iterable[int]) -> dict[int, Move]:
    """Where these lines of the record now are, on its curves that have no marks."""
    remade = (curve for curve in record.curves.values() if len(curve.now) > 1 and not _is_marked(curve).any())
    curves = sorted((curve for curve in remade if _motion(curve) > 0.1), key=_motion, reverse=True)[:_CURVES]
    if not curves:
        return {}
    numbers, found = list(numbers), dict[int, Move]()
    then = _length(curve.written for curve in curves)
    for scale in dict.fromkeys([1.0, _length(curve.now for curve in curves) / (then or np.inf) or 1.0]):
        found = found or _search(curves, numbers, scale)
    return found if _has_the_values(curves, found) else {}


def _has_the_values(curves: list[Curve], moves: Mapping[int, Move]) -> bool:
    """The slopes of a slow head may be alike by chance."""
    off = spread = 0.0
    for curve in curves:
        if len(keys := moved(curve.written[np.isin(curve.written[:, LINE], list(moves))], moves)):
            off += np.median(abs(k.evaluate(curve.now, keys[:, k.FRAME]) - keys[:, k.VALUE])) / curve.channel.travel
            spread += keys[:, k.VALUE].std() / curve.channel.travel
    return off < _MOST_OFF * spread


def _search(curves: list[Curve], numbers: list[int], scale: float) -> dict[int, Move]:
    """Normalised cross-correlation of slopes [curve, frame]. What one line has been found on is not found again."""
    keyed = np.sort(np.concatenate([curve.now[:, k.FRAME] for curve in curves]))
    frames = np.arange(np.floor(keyed[0]), keyed[-1] + 1) + np.median(keyed % 1)
    now = np.diff([k.evaluate(curve.now, frames) / curve.channel.travel for curve in curves])
    spoken = np.concatenate([curve.written[:, [LINE, k.FRAME]] for curve in curves])
    found, shift, misses = dict[int, Move](), 0.0, 0
    for is_anywhere, number in [(is_anywhere, number) for is_anywhere in (False, True) for number in numbers]:
        if number in found or not len(own := spoken[spoken[:, 0] == number, 1]):
            continue
        times = np.arange(np.floor(own.min()), own.max() + 1, 1 / scale)
        pattern = np.diff([k.evaluate(curve.written, times) / curve.channel.travel for curve in curves])
        if not pattern.any():
            continue
        length = pattern.shape[1]
        expected = round(times[0] * scale + shift - frames[0])
        starts = np.array([expected])
        if _likeness(now[:, max(expected, 0) : max(expected + length, 0)], pattern[:, max(-expected, 0) :]) < (
            _LIKE_ELSEWHERE if is_anywhere else _LIKE_IN_PLACE
        ):
            if not is_anywhere:
                continue
            likeness = _likeness_everywhere(now, pattern)
            starts = np.flatnonzero(likeness >= max(likeness.max() - 1e-3, _LIKE_ELSEWHERE)) - length + 1
        # A few poses of the artist's may follow a slow curve by chance, but they are no copy of its keys.
        firsts, lasts = (np.searchsorted(keyed, frames[0] + starts + end) for end in (-0.5, length + 0.5))
        if len(starts := starts[2 * (lasts - firsts) >= len(own)]):
            start = starts[abs(starts - expected).argmin()]
            shift = float(frames[0] + start - times[0] * scale)
            found[number] = Move(shifts=(round(shift, 2),), scale=scale)
            now[:, max(start, 0) : start + length] = 0
        elif (misses := misses + 1) >= _MOST_MISSES and not found:
            break
    return found


def _likeness(now: Floats, pattern: Floats) -> float:
    """Of two that start together, as far as the first goes."""
    pattern = pattern[:, : now.shape[1]]
    return float((now * pattern).sum() / np.sqrt((now**2).sum() * (pattern**2).sum() + 1e-9))


def _likeness_everywhere(now: Floats, pattern: Floats) -> Floats:
    """For each place of the pattern, from where only its last frame overlaps."""
    length, size = pattern.shape[1], now.shape[1] + pattern.shape[1] - 1
    padded = 1 << size.bit_length()
    products = np.fft.irfft((np.fft.rfft(now, padded) * np.fft.rfft(pattern[:, ::-1], padded)).sum(axis=0))[:size]
    totals = np.cumsum(np.pad((now**2).sum(axis=0), (length, length - 1)))
    return np.asarray(products / np.sqrt((totals[length:] - totals[:-length]).clip(1e-6) * (pattern**2).sum()))


def _motion(curve: Curve) -> float:
    return float(abs(np.diff(curve.speech[:, k.VALUE])).sum() / curve.channel.travel)


def _length(curves: Iterable[Floats]) -> float:
    """Frames from the first movement on any of the curves to the last."""
    steps = [(keys, np.flatnonzero(abs(np.diff(keys[:, k.VALUE])) > 1e-4)) for keys in curves]
    ends = [keys[[rows[0], rows[-1] + 1], k.FRAME] for keys, rows in steps if len(rows)]
    return float(np.ptp(ends)) if ends else 0.0


def _is_marked(curve: Curve) -> Mask:
    return np.asarray(marks_of(curve.now)[0] == curve.mark)


def with_written_keys(record: Record, moves: Mapping[int, Move], deleted: Mask) -> dict[CurveName, Curve]:
    """The resampled curves, with the keys that were written wherever they still have their shape."""
    dense = (_restored(record, name, moves, deleted, _LEAST_SAMPLES) for name in record.curves)
    # Clean Curves leaves few samples of a curve that hardly moves, so one dense curve speaks for all.
    restored = {name: _restored(record, name, moves, deleted, 0) for name in record.curves} if any(dense) else {}
    return {name: curve for name, curve in restored.items() if curve}


def _restored(record: Record, name: CurveName, moves: Mapping[int, Move], deleted: Mask, least: int) -> Curve | None:
    """None unless `least` keys without marks lie close together on the written curve. Poses lie further apart."""
    curve = record.curves[name]
    if len(curve.now) < least or not len(curve.written) or (~(has_mark := _is_marked(curve))).sum() < max(least, 1):
        return None
    now, frames, expected = curve.now, curve.now[:, k.FRAME], _expected(curve, moves, deleted, has_mark)
    if not len(expected):
        return None

    # Bake Action makes each quaternion a unit one.
    axes = [record.curves.get((name[0], axis)) for axis in range(4)] if name[0].endswith("quaternion") else []
    turn = [_expected(axis, moves, deleted, _is_marked(axis)) for axis in axes if axis and len(axis.written)]

    def is_off(at: Floats) -> Mask:
        size = np.linalg.norm([k.evaluate(keys, at) for keys in turn if len(keys)], axis=0) if len(turn) == 4 else 1.0
        found, wanted = k.evaluate(now, at), k.evaluate(expected, at)
        return np.asarray(
            np.minimum(abs(found - wanted), abs(found * size - wanted)) > SAME_VALUE * curve.channel.travel
        )

    is_on = ~is_off(frames)
    copies = ~has_mark & is_on
    if not copies.any() or (copies[1:] & (np.diff(frames) <= 4)).sum() < least:
        return None

    # By the key that ends it, whether the curve has changed on a segment. The first and last are endless.
    samples = np.union1d(frames, np.arange(frames[0], frames[-1]))
    off, changed = samples[is_off(samples)], np.zeros(len(now) + 1, bool)
    changed[np.searchsorted(frames, off - 1e-3)] = changed[np.searchsorted(frames, off + 1e-3)] = True
    # Blender bends the curve from the last sample of a range to the next old key.
    before, after = (np.searchsorted(expected[:, k.FRAME], frames + slack) for slack in (-0.01, 0.01))
    is_seam = (has_mark[1:] != has_mark[:-1]) & (before[1:] == after[:-1])
    # And samples on twos cut the corner where a line begins or ends.
    spoken = moved(curve.written[curve.written[:, LINE] >= 0], moves)
    edges = np.sort(spoken[np.concatenate(bounds(spoken)), k.FRAME])
    is_seam |= (np.searchsorted(edges, frames[1:], "right") > np.searchsorted(edges, frames[:-1])) & (
        np.diff(frames) > 1
    )
    changed[1:-1] &= ~(is_seam & is_on[1:] & is_on[:-1])
    stays = changed[:-1] | changed[1:]
    kept, expected = now[stays], cut(expected, frames[stays])
    joins = expected[k.nearest(expected[:, k.FRAME], kept[:, k.FRAME])]
    before, after = ~changed[:-1][stays], ~changed[1:][stays]
    kept[before, k.LEFT], kept[after, k.RIGHT] = joins[before, k.LEFT], joins[after, k.RIGHT]
    kept[after, k.INTERPOLATION], kept[before | after, k.HANDLE_TYPES] = joins[after, k.INTERPOLATION], k.FREE
    return replace(curve, now=k.merge(kept, expected[~changed[np.searchsorted(frames, expected[:, k.FRAME])]]))


def _expected(curve: Curve, moves: Mapping[int, Move], deleted: Mask, has_mark: Mask) -> Floats:
    """The written keys with their marks, where they would be now. The artist's own go with the nearest line."""
    written, keys = curve.written, moved(curve.written, moves).copy()
    spoken, others = np.flatnonzero(written[:, LINE] >= 0), np.flatnonzero(written[:, LINE] < 0)
    if len(spoken):
        nearest = written[spoken[k.nearest(written[spoken, k.FRAME], written[others, k.FRAME])], LINE]
        keys[others] = moved(k.widened(written[others], nearest, *written[others, LINE + 1 :].T), moves)
    rows = marks_of(curve.now)[1]
    still_there = has_mark & np.isin(rows, others)
    keys = marked(keys, curve.mark, np.arange(len(keys)))
    keys[rows[still_there]] = curve.now[still_there]
    return k.merge(np.delete(keys, spoken[deleted[written[spoken, LINE].astype(np.intp)]], axis=0))
