"""Takes the curves in the scene apart again, into the artist's own keys, the speech, and polish of the speech."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..mapping.face import offsets
from ..mapping.retarget import Address
from . import keyframes as k
from .comparing import compare, rows_of
from .find_polish import find_polish
from .marks import marks_of
from .moves import MOST, NUDGE, STILL, Move, find_move, is_with_sound, moved
from .own_keys import own_keys, undermined_lines
from .record import LINE, OWN, POSE, REPLACES_NEXT, ROLE, Curve, Polish, Record
from .resampled import find_by_shape, with_written_keys


class TakenApart(NamedTuple):
    record: Record  # with its lines where their keys now are, and without those whose keys were all deleted
    incomplete: set[str]  # the lines that lack keys, or under which the artist has changed their own animation


def take_apart(record: Record, sound_shifts: Mapping[str, Collection[float]]) -> TakenApart:
    """`sound_shifts` gives, by line, the frames by which its strips have moved since it was baked."""
    if all(map(_is_as_written, record.curves.values())):
        return TakenApart(replace(record, polish=()), set())
    others = {name: curve for name, curve in record.curves.items() if not offsets.PATH.fullmatch(name[0])}
    gone = record.curves.keys() - others.keys()
    if others and gone and not any(len(record.curves[name].now) for name in gone):
        # Bake Action leaves out the curves of constraints, which is no wish to have the head stand still.
        rest = take_apart(replace(record, curves=others), sound_shifts).record
        return TakenApart(rest, {line.key for line in rest.lines})
    moves = _moves(record, sound_shifts)
    lines = [
        move.reclocked(line) if move and move != STILL else line for line, move in zip(record.lines, moves, strict=True)
    ]
    deleted = np.array([move is None for move in moves], bool)
    shifted = {number: move for number, move in enumerate(moves) if move and move != STILL}
    carries_own = cache(lambda number: _carries_own(record, number, shifted[number], sound_shifts))
    curves, polish, incomplete = {}, list[Polish](), set()
    restored = with_written_keys(record, shifted, deleted)
    was_cleaned = not deleted.any() and sum(len(each.now) < len(each.written) for each in record.curves.values()) > 2
    for name, found in record.curves.items():
        if not shifted and _is_as_written(found):
            curves[name] = found
            continue
        curve = restored.get(name, found)
        compared = compare(curve, moved(curve.written, shifted), shifted)
        own = own_keys(curve, compared, shifted, carries_own, was_cleaned)
        curves[name] = replace(curve, own=own, speech=moved(curve.speech, shifted, split=True))
        incomplete |= undermined_lines(curve, own, compared.expected)
        if curve is not found:  # only a range of frames may have been resampled
            first, last = found.now[[0, -1], k.FRAME]
            incomplete |= set(compared.lines[(curve.now[:, k.FRAME] < first) | (curve.now[:, k.FRAME] > last)].tolist())
        polish += find_polish(Address(record.owner, *name), curves[name], compared, lines, deleted, record.relative)
    record = replace(record, lines=tuple(lines), curves=curves, polish=tuple(polish))
    if deleted.any():
        record = record.without(line.key for line, gone in zip(lines, deleted, strict=True) if gone)
    return TakenApart(record, {lines[number].key for number in incomplete if number >= 0})


def has_written_keys(curve: Curve) -> bool:
    return np.array_equal(curve.now[:, : k.KEY_TYPE + 1], curve.written[:, : k.KEY_TYPE + 1])


def _is_as_written(curve: Curve) -> bool:
    """And without polish."""
    written = curve.written
    return has_written_keys(curve) and not ((written[:, ROLE] == POSE) | (written[:, REPLACES_NEXT] > 0)).any()


def _moves(record: Record, sound_shifts: Mapping[str, Collection[float]]) -> list[Move | None]:
    """For each line, how its keys were moved as a whole; None where they were all deleted."""
    found, written, remade = [np.zeros((0, 3))], [np.zeros((0, 2))], [np.zeros(0)]
    for curve in record.curves.values():
        written.append(curve.written[:, [LINE, k.FRAME]])
        if has_written_keys(curve):
            found.append(np.column_stack([written[-1], curve.now[:, k.FRAME]]))
            continue
        marks, rows = marks_of(curve.now)[0], rows_of(curve)
        # Among samples, one that happens to lie where a key was says nothing of where that key went.
        known = (rows >= 0) & ((marks == curve.mark) | (np.mean(rows >= 0) > MOST if len(rows) else False))
        found.append(np.column_stack([written[-1][rows[known]], curve.now[known, k.FRAME]]))
        remade.append(curve.now[~known if (~known).sum() > known.sum() else [], k.FRAME])
    pairs, spans = (_by_line(np.concatenate(each), len(record.lines)) for each in (found, written))
    lost = [number for number, keys in enumerate(spans) if len(keys) and not len(pairs[number])]
    samples = np.unique(np.concatenate(remade))
    by_shape = find_by_shape(record, lost) if lost else {}
    moves: list[Move | None] = []
    for number, line in enumerate(record.lines):
        then, now = pairs[number].T
        if number in by_shape:
            moves.append(by_shape[number])
        elif not len(then) and len(spans[number]):
            first, last = np.searchsorted(samples, (spans[number].min(), spans[number].max() + 0.5))
            moves.append(STILL if last > first and not any(each != STILL for each in by_shape.values()) else None)
        elif np.array_equal(then, now):  # also for a line that another covers, which has no keys to lose
            moves.append(STILL)
        else:
            moves.append(find_move(then, now, line.clocks[0].rate, sound_shifts.get(line.key, ())))
    return moves


def _by_line(rows: Floats, count: int) -> list[Floats]:
    """The other columns of the rows, for each line that their first names."""
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    return np.split(rows[:, 1:], np.searchsorted(rows[:, 0], np.arange(count)))[1:]


def _carries_own(record: Record, number: int, move: Move, sound_shifts: Mapping[str, Collection[float]]) -> bool:
    """Whether the own keys that a moved line covers went with it, where their own curve has no later key to tell.

    They did in a ripple edit, and otherwise unless the artist's other keys stayed behind.
    """
    line, curves = record.lines[number], record.curves.values()
    with_sound = any(is_with_sound(shift, sound_shifts.get(line.key, ())) for shift in move.shifts)
    if with_sound or move.scale != 1 or any(abs(shift) > NUDGE * line.fps for shift in move.shifts):
        return True
    then = np.concatenate([record.others, *(curve.written[curve.written[:, ROLE] == OWN, k.POINT] for curve in curves)])
    later = then[:, k.FRAME] >= line.frames_at(np.array([max(line.heard[0], 0)]))[0]
    then = then[later] if later.any() else then
    now = np.concatenate([record.others_now, *(curve.now[:, k.POINT] for curve in curves)])
    # As complex numbers, a key's frame and value are looked up together.
    stayed, went = (
        np.isin((then @ (1, 1j) + shift).round(2), (now @ (1, 1j)).round(2)) for shift in (0, move.shifts[-1])
    )
    return bool(went.sum() >= stayed.sum())
