"""Holds the keys of a curve in the scene against those that were written on it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from . import keyframes as k
from .marks import marks_of
from .moves import Move
from .record import HOLD, LINE, ROLE, SPAN, Curve

SAME_VALUE = 1e-3  # of a channel's travel


class Comparison(NamedTuple):
    expected: Floats  # the written keys, where their lines have been moved to
    snapped: bool
    # For each key in the scene:
    rows: Indices  # its row in `expected`, or -1 for a new key
    stayed: Mask  # whether it is on the expected frame
    changed: Mask  # whether it differs in any way; true of a new key
    lines: Indices  # the line that it lies in, or -1
    spans: Indices


def rows_of(curve: Curve, expected: Floats | None = None) -> Indices:
    """The written row that each key in the scene is, or -1. Of a key and its copy, the one in its place counts."""
    now, expected = curve.now, curve.written if expected is None else expected
    marks, rows = marks_of(now)
    rows = np.where((marks == curve.mark) & (rows < len(expected)), rows, -1)
    if not len(expected):
        return rows
    if (rows < 0).any():
        # A key that cannot carry a mark is known while it stays as it was.
        order = np.argsort(expected[:, k.FRAME], kind="stable")
        near = order[k.nearest(expected[order, k.FRAME], now[:, k.FRAME])]
        same = (abs(expected[near][:, k.POINT] - now[:, k.POINT]) <= (k.SAME_FRAME, 1e-5)).all(axis=1)
        rows = np.where((rows < 0) & same, near, rows)
    by_distance = np.argsort(abs(now[:, k.FRAME] - expected[rows, k.FRAME]), kind="stable")
    is_first = np.zeros(len(rows), bool)
    is_first[by_distance[np.unique(rows[by_distance], return_index=True)[1]]] = True
    return np.where(is_first, rows, -1)


def compare(curve: Curve, expected: Floats, moves: Mapping[int, Move]) -> Comparison:
    now, rows = curve.now, rows_of(curve, expected)
    snapped = any(move.snapped for move in moves.values())
    if not len(expected) or not len(now):
        nothing = np.full(len(now), -1)
        return Comparison(expected, snapped, nothing, nothing > 0, nothing < 0, nothing, nothing)
    was, is_known = expected[rows], rows >= 0
    is_moved = is_known & np.isin(was[:, LINE], list(moves))
    precision = 4 * np.spacing(abs(now[:, k.FRAME]).astype(np.float32))
    slack = np.where(is_moved, 1.01 if snapped else 0.06, k.SAME_FRAME) + precision
    # The keys that hold the artist's curve belong to no line, so only their values count.
    stayed = is_known & ((abs(now[:, k.FRAME] - was[:, k.FRAME]) <= slack) | (was[:, ROLE] == HOLD))
    columns = [k.INTERPOLATION, k.LEFT_TYPE, k.RIGHT_TYPE, k.EASING, k.KEY_TYPE]
    changed = (
        ~stayed | (abs(now[:, k.VALUE] - was[:, k.VALUE]) > 1e-5) | (now[:, columns] != was[:, columns]).any(axis=1)
    )
    reshaped = _reshaped(now, was, rows, changed, precision) & (was[:, ROLE] != HOLD)
    # Where most handles differ, a script has moved the keys without them.
    if is_moved.any() and (snapped or reshaped[is_moved].mean() > 0.3):
        reshaped &= ~is_moved
    return Comparison(expected, snapped, rows, stayed, changed | reshaped, *_places(now, expected, rows))


def _reshaped(now: Floats, was: Floats, rows: Indices, changed: Mask, precision: Floats) -> Mask:
    """Whether a handle was turned, or stretched. Blender shortens one by itself when a key is put beside it."""
    same_neighbours = (np.diff(rows) == 1) & ~changed[:-1] & ~changed[1:]
    sides = (
        (k.LEFT, k.LEFT_TYPE, np.insert(same_neighbours, 0, False)),
        (k.RIGHT, k.RIGHT_TYPE, np.append(same_neighbours, False)),
    )
    reshaped = np.zeros(len(now), bool)
    for handle, kind, has_same_neighbour in sides:
        (run, rise), (old_run, old_rise) = (now[:, handle] - now[:, k.POINT]).T, (was[:, handle] - was[:, k.POINT]).T
        slope = old_rise / np.where(old_run == 0, 1, old_run)
        turned = abs(rise - slope * run) > 1e-4 + abs(slope) * (precision + 0.01)
        stretched = has_same_neighbour & (abs(run - old_run) > k.SAME_FRAME + precision)
        reshaped |= (turned | stretched) & np.isin(now[:, kind], (k.FREE, k.ALIGNED))
    return reshaped


def _places(now: Floats, expected: Floats, rows: Indices) -> tuple[Indices, Indices]:
    """A written key is in the line that it was written for. A new one is in a line if it lies within one's span."""
    places = np.where(rows[:, None] >= 0, expected[rows][:, [LINE, SPAN]], -1)
    columns = [k.FRAME, LINE, SPAN]
    spoken = places[:, 0] >= 0
    known = k.merge(
        np.column_stack([now[spoken, k.FRAME], places[spoken]]), expected[expected[:, LINE] >= 0][:, columns]
    )
    if len(known):
        frames = now[rows < 0, k.FRAME]
        before = np.searchsorted(known[:, 0], frames + k.SAME_FRAME) - 1
        after = np.searchsorted(known[:, 0], frames - k.SAME_FRAME)
        within = (before >= 0) & (after < len(known)) & (known[before, 2] == known[after % len(known), 2])
        places[rows < 0] = np.where(within[:, None], known[k.nearest(known[:, 0], frames), 1:], -1)
    return places[:, 0].astype(np.intp), places[:, 1].astype(np.intp)
