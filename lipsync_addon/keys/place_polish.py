"""Puts polish, which is held in its sound's time, onto the frames of a curve."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Mask
from . import keyframes as k
from .cutting import cut
from .record import (
    END_REACH,
    END_TIME,
    END_WHOLE,
    LINE,
    POSE,
    REPLACES_NEXT,
    SPAN,
    UNDER,
    WHOLE,
    Baked,
    Curve,
    Polish,
)
from .spans import bounds, idle_value


class Placed(NamedTuple):
    """Polish on frames."""

    poses: Floats  # with the columns of `Curve.written`
    stretches: Floats  # [stretch, (first, last, reach after the first, reach before the last, line)]


def uncovered(
    polish: Sequence[Polish], spoken: Floats, lines: Sequence[Baked], numbers: Mapping[str, int]
) -> tuple[list[Polish], list[Polish]]:
    """The polish that shows, and that which lies under another source's speech."""
    firsts, lasts = bounds(spoken)
    starts, ends, speakers = spoken[firsts, k.FRAME], spoken[lasts, k.FRAME], spoken[firsts, LINE].astype(np.intp)

    def is_covered(number: int, times: Floats) -> Mask:
        frames = lines[number].frames_at(times)
        spans = zip(frames, np.searchsorted(starts, frames, "right") - 1, strict=True)
        return np.array(
            [span >= 0 and at <= ends[span] and _hides(lines, speakers[span], number, at) for at, span in spans], bool
        )

    shown, hidden = [], []
    for each in polish:
        number = numbers[each.line.key]
        poses = is_covered(number, each.poses[:, k.FRAME])
        edges = each.stretches[:, :, END_TIME]
        stretches = np.any([is_covered(number, times) for times in (*edges.T, edges.mean(axis=1))], axis=0)
        shown.append(Polish(lines[number], each.address, each.channel, each.poses[~poses], each.stretches[~stretches]))
        hidden.append(Polish(lines[number], each.address, each.channel, each.poses[poses], each.stretches[stretches]))
    return shown, [each for each in hidden if each]


def _hides(lines: Sequence[Baked], upper: int, lower: int, frame: float) -> bool:
    """Not where the two are the same sound in the same place, nor where the two are not heard together."""
    first, second = lines[upper], lines[lower]
    if (first.digest, first.clocks) == (second.digest, second.clocks):
        return False
    (start, end), (own_start, own_end) = (line.frames_at(np.array(line.heard)) for line in (first, second))
    if not start <= frame < end or own_end <= start or own_start >= end:
        return False
    return (
        bool(own_start <= frame < own_end)
        if first.stamp == second.stamp
        else (first.locked, upper) > (second.locked, lower)
    )


def on_frames(polish: Sequence[Polish], numbers: Mapping[str, int], curve: Curve, relative: bool) -> Placed:
    """What was on a whole frame goes on the nearest one, unless another pose has taken it."""
    all_poses, all_stretches = [], []
    for each in polish:
        line, rate, times = each.line, each.line.clocks[0].rate, each.poses[:, k.FRAME]
        exact = line.frames_at(times)
        frames, nearest_first = exact.copy(), np.argsort(abs(exact - _whole(exact)), kind="stable")
        nearest_first = nearest_first[each.poses[nearest_first, WHOLE] > 0]
        snapping = nearest_first[np.unique(_whole(exact[nearest_first]), return_index=True)[1]]
        frames[snapping] = _whole(exact[snapping])
        poses = k.retimed(each.poses, rate, frames - times * rate)
        poses[:, k.FRAME] = frames
        if relative:
            poses[:, k.VALUES] += (curve.base - poses[:, UNDER])[:, None]
        all_poses.append(k.widened(poses, numbers[line.key], 0, POSE, 0, exact - frames))

        ends = line.frames_at(each.stretches[:, :, END_TIME].ravel())
        placed = np.where(each.stretches[:, :, END_WHOLE].ravel() > 0, _whole(ends), ends)
        if len(exact):
            order = np.argsort(exact)
            near = order[k.nearest(exact[order], ends)]
            placed = np.where(abs(exact[near] - ends) < k.SAME_FRAME, frames[near], placed)
        reaches, owners = each.stretches[:, :, END_REACH] * rate, np.full(len(each.stretches), numbers[line.key])
        all_stretches.append(np.column_stack([placed.reshape(-1, 2), reaches, owners]))
    stretches = np.concatenate(all_stretches)
    return Placed(k.merge(*all_poses), stretches[stretches[:, 1] > stretches[:, 0] + k.SAME_FRAME])


def _whole(frames: Floats) -> Floats:
    """Halfway goes up, whatever noise is on it, so that a key does not hop from one bake to the next."""
    return np.asarray(np.floor(frames + 0.501))


def resting_spans(placed: Placed, curve: Curve) -> Floats:
    """Spans of a resting mouth under all the polish, for where there is no speech any more."""
    poses = placed.poses[:, [k.FRAME, k.FRAME, LINE]]
    stepped = curve.channel.stepped
    value, interpolation = (idle_value(curve), k.CONSTANT) if stepped else (curve.channel.rest, k.BEZIER)
    spans: list[list[float]] = []
    for first, last, line in sorted(np.concatenate([poses, placed.stretches[:, [0, 1, 4]]]).tolist()):
        if spans and np.floor(first) <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], np.ceil(last))
        else:
            spans.append([np.floor(first), np.ceil(last), line])
    keys = [np.zeros((0, SPAN + 1))]
    for number, (first, last, line) in enumerate(spans):
        frames = np.unique([first, last])
        keys.append(k.widened(k.build(frames, np.full(len(frames), value), 0 * frames, interpolation), line, number))
    return np.concatenate(keys)


def polished(keys: Floats, placed: Placed) -> Floats:
    poses, stretches = placed.poses, placed.stretches
    if not len(keys):
        return keys
    keys = cut(keys, np.append(stretches[:, :2], poses[:, k.FRAME]))
    poses[:, SPAN] = keys[k.nearest(keys[:, k.FRAME], poses[:, k.FRAME]), SPAN]
    for side, (frame, value, direction) in enumerate(
        [(k.RIGHT_FRAME, k.RIGHT_VALUE, 1), (k.LEFT_FRAME, k.LEFT_VALUE, -1)]
    ):
        rows = k.nearest(keys[:, k.FRAME], stretches[:, side])
        run, rise = keys[rows, frame] - keys[rows, k.FRAME], keys[rows, value] - keys[rows, k.VALUE]
        reach = direction * stretches[:, 2 + side]
        keys[rows, frame] = keys[rows, k.FRAME] + reach
        keys[rows, value] = keys[rows, k.VALUE] + reach * rise / np.where(run == 0, 1, run)
    replaced = k.inside(keys[:, k.FRAME], stretches)
    replaced[k.nearest(keys[:, k.FRAME], poses[:, k.FRAME])] = True
    keys = k.merge(poses, keys[~replaced])
    keys[:-1, REPLACES_NEXT] = k.inside((keys[:-1, k.FRAME] + keys[1:, k.FRAME]) / 2, stretches)
    return keys
