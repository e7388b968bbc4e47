"""Takes the curves in the scene apart again, into the artist's own keys, the speech, and polish of the speech."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from ..mapping.retarget import Address
from . import keyframes as k
from .comparing import compare, rows_of
from .find_polish import find_polish
from .moves import STILL, Move, find_move
from .own_keys import own_keys, undermined_lines
from .record import LINE, POSE, REPLACES_NEXT, ROLE, SPAN, Curve, Polish, Record


class Recovered(NamedTuple):
    record: Record  # with its lines where their keys now are, and without those whose keys were all deleted
    undermined: set[str]  # the lines under which the artist has changed their own animation


def recover(record: Record, sound_shifts: Mapping[str, Collection[float]]) -> Recovered:
    """`sound_shifts` gives, by line, the frames by which its strips have moved since it was baked."""
    rows = {name: rows_of(curve) for name, curve in record.curves.items()}
    moves = _moves(record, [rows[name] for name in record.curves], sound_shifts)
    lines = [
        move.reclocked(line) if move and move != STILL else line for line, move in zip(record.lines, moves, strict=True)
    ]
    deleted = np.array([move is None for move in moves], bool)
    moved = {number: move for number, move in enumerate(moves) if move and move != STILL}
    curves, polish, undermined = {}, list[Polish](), set()
    for name, curve in record.curves.items():
        if not moved and not curve.written[:, REPLACES_NEXT].any() and _is_as_written(curve):
            curves[name] = curve
            continue
        compared = compare(curve, _moved(curve.written, moved), moved)
        own = own_keys(curve, compared, moved, lines, sound_shifts)
        curves[name] = replace(curve, own=own, speech=_moved(curve.speech, moved, split=True))
        undermined |= {lines[number].key for number in undermined_lines(curve, own, compared.expected)}
        polish += find_polish(Address(record.owner, *name), curves[name], compared, lines, deleted, record.relative)
    record = replace(record, lines=tuple(lines), curves=curves, polish=tuple(polish))
    if deleted.any():
        record = record.without(line.key for line, gone in zip(lines, deleted, strict=True) if gone)
    return Recovered(record, undermined)


def _is_as_written(curve: Curve) -> bool:
    same = np.array_equal(curve.now[:, : k.KEY_TYPE + 1], curve.written[:, : k.KEY_TYPE + 1])
    return same and not (curve.written[:, ROLE] == POSE).any()


def _moves(record: Record, rows: Sequence[Indices], sound_shifts: Mapping[str, Collection[float]]) -> list[Move | None]:
    """For each line, how its keys were moved as a whole; None where they were all deleted."""
    found, total = [np.zeros((0, 3))], np.zeros(len(record.lines), bool)
    for curve, known in zip(record.curves.values(), rows, strict=True):
        written = curve.written[known[known >= 0]]
        found.append(np.column_stack([written[:, LINE], written[:, k.FRAME], curve.now[known >= 0, k.FRAME]]))
        total[curve.written[curve.written[:, LINE] >= 0, LINE].astype(np.intp)] = True
        # Keys that were all made anew, as by Bake Channels, have no marks but are still the line's.
        spoken = curve.written[curve.written[:, LINE] >= 0]
        if len(spoken) and len(curve.now) and not (known >= 0).any():
            near = spoken[
                abs(curve.now[k.nearest(curve.now[:, k.FRAME], spoken[:, k.FRAME]), k.FRAME] - spoken[:, k.FRAME]) < 0.5
            ]
            found.append(near[:, [LINE, k.FRAME, k.FRAME]])
    pairs = np.concatenate(found)
    pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
    edges = np.searchsorted(pairs[:, 0], np.arange(len(record.lines) + 1))
    moves: list[Move | None] = []
    for number, line in enumerate(record.lines):
        _, written, now = pairs[edges[number] : edges[number + 1]].T
        if not len(written):
            moves.append(None if total[number] else STILL)  # a line that another covers has no keys to lose
        elif np.array_equal(written, now):
            moves.append(STILL)
        else:
            moves.append(find_move(written, now, line.clocks[0].rate, sound_shifts.get(line.key, ())))
    return moves


def _moved(keys: Floats, moves: Mapping[int, Move], split: bool = False) -> Floats:
    """The keys where their lines have gone. With `split`, each part of a line becomes a span of its own."""
    if not moves:
        return keys
    keys, parts = keys.copy(), np.zeros(len(keys))
    order = np.argsort(keys[:, LINE], kind="stable")
    lines = keys[order, LINE]
    for number, move in moves.items():
        rows = order[np.searchsorted(lines, number) : np.searchsorted(lines, number, "right")]
        parts[rows] = move.parts(keys[rows, k.FRAME])
        keys[rows] = move.applied(keys[rows])
    if split and len(keys):
        keys[:, SPAN] = np.cumsum((np.diff(keys[:, SPAN], prepend=0) != 0) | (np.diff(parts, prepend=0) != 0))
        keys = keys[(np.diff(keys[:, SPAN], prepend=-1) != 0) | (np.diff(keys[:, k.FRAME], prepend=0) > 0)]
    return keys
