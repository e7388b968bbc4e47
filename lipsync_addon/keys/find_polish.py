"""Finds the artist's polish on a curve: whatever now differs from the speech that was written."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..mapping.retarget import Address
from . import keyframes as k
from .comparing import SAME_VALUE, Comparison
from .marks import unmarked
from .record import LINE, POSE, REPLACES_NEXT, ROLE, SLIP, SPAN, SPEECH, Baked, Curve, Polish

_ROW, _CHANGED = SLIP + 1, SLIP + 2  # further columns: a key's row in the record, and whether it differs from that


def find_polish(
    address: Address, curve: Curve, compared: Comparison, lines: Sequence[Baked], deleted: Mask, relative: bool
) -> Iterator[Polish]:
    """For each line, the keys that are the artist's and the stretches in which the curve is no longer the speech."""
    keys = _with_ends(curve, compared, deleted)
    spoken, rows = keys[:, LINE] >= 0, keys[:, _ROW].astype(np.intp)
    is_pose = spoken & (keys[:, ROLE] == POSE)
    joined = spoken[:-1] & spoken[1:] & (keys[:-1, SPAN] == keys[1:, SPAN])
    untouched = (keys[:-1, _CHANGED] + keys[1:, _CHANGED] == 0) & (np.diff(rows) == 1)
    replaces = joined & _was_replaced(keys, compared.expected)
    doubtful = np.flatnonzero(joined & ~replaces & ~untouched)
    replaces[doubtful] = _differs(keys, doubtful, compared.expected, curve.channel.travel)

    lefts = np.flatnonzero(replaces)
    for number in np.unique(np.concatenate([keys[is_pose, LINE], keys[lefts, LINE], keys[lefts + 1, LINE]])):
        line = lines[int(number)]
        poses = keys[is_pose & (keys[:, LINE] == number)]
        own = lefts[(keys[lefts, LINE] == number) | (keys[lefts + 1, LINE] == number)]
        ends = [_ends(keys[own], k.RIGHT_FRAME, line), _ends(keys[own + 1], k.LEFT_FRAME, line)]
        yield Polish(line, address, curve.channel, _poses(poses, curve, line, relative), np.stack(ends, axis=1))


def as_polish(address: Address, curve: Curve, keys: Floats, line: Baked) -> Polish:
    """Keys that are to replace the speech, as if the artist had set them. The first and the last stay speech."""
    keys = k.widened(keys, 0, 0, POSE, 0, 0)
    ends = [_ends(keys[:-1], k.RIGHT_FRAME, line), _ends(keys[1:], k.LEFT_FRAME, line)]
    return Polish(line, address, curve.channel, _poses(keys[1:-1], curve, line, False), np.stack(ends, axis=1))


def _with_ends(curve: Curve, compared: Comparison, deleted: Mask) -> Floats:
    """The keys with the columns of `written`. Where a span's first or last key is gone, it is put back."""
    expected, rows, changed = compared.expected, compared.rows, compared.changed
    known = np.where(rows[:, None] >= 0, expected[rows], 0) if len(expected) else np.zeros((len(rows), SLIP + 1))
    roles = np.where(changed, POSE, known[:, ROLE])
    slips = np.where(compared.stayed, known[:, SLIP], 0)
    keys = k.widened(curve.now, compared.lines, compared.spans, roles, 0, slips, rows, changed)
    keys[(keys[:, LINE] >= 0) & deleted[compared.lines], LINE] = -1

    spoken = np.flatnonzero((expected[:, LINE] >= 0) & ~deleted[expected[:, LINE].astype(np.intp)])
    borders = np.diff(expected[spoken, SPAN], prepend=-1, append=-1) != 0
    firsts, lasts = spoken[borders[:-1]], spoken[borders[1:]]
    present = keys[keys[:, LINE] >= 0]
    size = int(expected[spoken, SPAN].max(initial=0)) + 1
    earliest, latest = np.full(size, np.inf), np.full(size, -np.inf)
    np.minimum.at(earliest, present[:, SPAN].astype(np.intp), present[:, k.FRAME])
    np.maximum.at(latest, present[:, SPAN].astype(np.intp), present[:, k.FRAME])
    spans = expected[firsts, SPAN].astype(np.intp)
    slack = 1.01 if compared.snapped else k.SAME_FRAME
    lost = np.union1d(
        firsts[expected[firsts, k.FRAME] < earliest[spans] - slack],
        lasts[expected[lasts, k.FRAME] > latest[spans] + slack],
    )
    back = k.widened(expected[lost], expected[lost, LINE], expected[lost, SPAN], SPEECH, 0, 0, lost, 0)
    return k.merge(keys, back)


def _was_replaced(keys: Floats, expected: Floats) -> Mask:
    """For each pair of neighbours, whether polish already replaced the speech between them when it was written."""
    lefts = np.flatnonzero(expected[:-1, REPLACES_NEXT])
    stretches = np.column_stack([expected[lefts, k.FRAME] - 2e-3, expected[lefts + 1, k.FRAME] + 2e-3])
    return k.inside((keys[:-1, k.FRAME] + keys[1:, k.FRAME]) / 2, stretches)


def _differs(keys: Floats, lefts: Indices, expected: Floats, travel: float) -> Mask:
    """Whether the curve after each of these keys has changed: it is sampled, and tried on each key that was there."""
    if not len(lefts):
        return np.zeros(0, bool)
    expected = k.merge(expected)
    starts, ends = keys[lefts, k.FRAME], keys[lefts + 1, k.FRAME]
    samples = starts[:, None] + (ends - starts)[:, None] * np.linspace(0.02, 0.98, 7)
    frames = np.append(samples, expected[k.inside(expected[:, k.FRAME], np.column_stack([starts, ends])), k.FRAME])
    off = abs(k.evaluate(keys, frames) - k.evaluate(expected, frames)) > SAME_VALUE * travel
    differs = keys[lefts, k.INTERPOLATION] > k.BEZIER
    differs[np.searchsorted(starts, frames[off], "right") - 1] = True
    return np.asarray(differs)


def _sound(times: Floats, line: Baked) -> Floats:
    """The mouth opens before a line is heard and closes after it. Polish there hangs on its first or last moment."""
    margin = 0.25 / line.clocks[0].rate
    return np.asarray(times.clip(line.heard[0] + margin, line.heard[1] - margin) + 1e-6)


def _ends(keys: Floats, handle: int, line: Baked) -> Floats:
    times = line.times_at(keys[:, k.FRAME] + keys[:, SLIP])
    reach = abs(keys[:, handle] - keys[:, k.FRAME]) / line.clocks[0].rate
    return np.column_stack([times, _sound(times, line), keys[:, k.FRAME] % 1 == 0, reach])


def _poses(keys: Floats, curve: Curve, line: Baked, relative: bool) -> Floats:
    frames, rate = keys[:, k.FRAME], line.clocks[0].rate
    times = line.times_at(frames + keys[:, SLIP])
    poses = k.retimed(unmarked(keys), 1 / rate, times - frames / rate)
    poses[poses[:, k.KEY_TYPE] == k.GENERATED, k.KEY_TYPE] = k.KEYFRAME
    # Blender would straighten these on its next update, and so change what the artist saw.
    poses[(keys[:, k.HANDLE_TYPES] == k.ALIGNED).all(axis=1) & ~k.is_aligned(keys), k.HANDLE_TYPES] = k.FREE
    under = k.evaluate(curve.own, frames) if len(curve.own) else np.full(len(frames), curve.base)
    if relative:
        poses[:, k.VALUES] += (curve.channel.rest - under)[:, None]
        under = np.full(len(frames), curve.channel.rest)
    return k.widened(poses, _sound(times, line), frames % 1 == 0, under)
