"""Tells a move of a whole line's keys, such as a ripple edit, a scaling or a nudge, from polish of some of them."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from . import keyframes as k
from .record import LINE, SPAN, Baked, Clock

NUDGE = 0.5  # seconds; keys that were moved further were not meant for the sound that they left
MOST = 0.8  # of a line's keys
LEAST_KEYS, LEAST_FRAMES = 6, 3  # of a part that was moved by itself


class Move(NamedTuple):
    """A key that was written from `starts[i]` on is now at `frame * scale + shifts[i]`."""

    starts: tuple[float, ...] = (-math.inf,)
    shifts: tuple[float, ...] = (0.0,)
    scale: float = 1.0
    snapped: bool = False  # to whole frames

    def parts(self, frames: Floats) -> Indices:
        return np.asarray(np.searchsorted(self.starts, frames, "right") - 1)

    def applied(self, keys: Floats) -> Floats:
        keys = k.retimed(keys, self.scale, np.take(self.shifts, self.parts(keys[:, k.FRAME])))
        return k.retimed(keys, 1.0, keys[:, k.FRAME].round() - keys[:, k.FRAME]) if self.snapped else keys

    def reclocked(self, line: Baked) -> Baked:
        times = sorted({*(clock.since for clock in line.clocks), *line.times_at(np.array(self.starts[1:])).tolist()})
        clocks = []
        for since in times:
            _, zero, rate = max(clock for clock in line.clocks if clock.since <= since)
            shift = self.shifts[self.parts(np.array([zero + since * rate + 1e-3]))[0]]
            clocks.append(Clock(since, zero * self.scale + shift, rate * self.scale))
        return replace(line, clocks=tuple(clocks))


STILL = Move()


def moved(keys: Floats, moves: Mapping[int, Move], split: bool = False) -> Floats:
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


def is_with_sound(shift: float, sound_shifts: Collection[float]) -> bool:
    return any(abs(shift - sound) < 0.51 for sound in sound_shifts if abs(sound) > 0.51)


def find_move(written: Floats, now: Floats, fps: float, sound_shifts: Collection[float]) -> Move:
    """From the frames of one line's keys on all its curves. `sound_shifts` are the frames by which its strips moved."""
    order = np.argsort(written, kind="stable")
    written, now = written[order], now[order]
    shifts = (now - written).round(2)
    values, counts = np.unique(shifts, return_counts=True)
    usual = float(values[counts.argmax()])
    if counts.max() < MOST * len(shifts) and (scaling := _scaling(written, now)):
        return scaling

    def stands_apart(shift: float, other: float) -> bool:
        with_sound = is_with_sound(shift, sound_shifts) or is_with_sound(other, sound_shifts)
        return shift != other and (abs(shift - other) > NUDGE * fps or with_sound)

    if not stands_apart(usual, 0.0) and (shifts == 0).mean() > 1 - MOST:
        usual = 0.0
    # Runs of frames on which the keys of all curves went the same way.
    frames, firsts, sizes = np.unique(written, return_index=True, return_counts=True)
    by_frame = shifts[np.lexsort((shifts, written))][firsts + sizes // 2]
    edges = np.flatnonzero(np.diff(by_frame, prepend=np.nan, append=np.nan) != 0)
    starts, parts = [-math.inf], list[float]()
    for first, last in pairwise(edges):
        shift = float(by_frame[first])
        is_large = last - first >= LEAST_FRAMES and sizes[first:last].sum() >= LEAST_KEYS
        if (shift == usual or (is_large and stands_apart(shift, usual))) and parts[-1:] != [shift]:
            starts += [float(frames[first]) - 0.5] if parts else []
            parts.append(shift)
    return Move(tuple(starts), tuple(parts or [usual]))


def _scaling(written: Floats, now: Floats) -> Move | None:
    """A median slope between far-apart keys, refitted by least squares to the keys that agree with it."""
    half = len(written) // 2
    runs, rises = written[half : 2 * half] - written[:half], now[half : 2 * half] - now[:half]
    if not (runs > 0).any():
        return None
    scale = float(np.median(rises[runs > 0] / runs[runs > 0]))
    shift = float(np.median(now - scale * written))
    snapped = bool((now == now.round()).mean() >= MOST)
    fitting = abs(now - scale * written - shift) < (1.5 if snapped else 0.05)
    if fitting.mean() < MOST or np.ptp(written[fitting]) == 0:
        return None
    across, up = written[fitting] - written[fitting].mean(), now[fitting] - now[fitting].mean()
    scale = float((across * up).sum() / (across * across).sum())
    shift = float(now[fitting].mean() - scale * written[fitting].mean())
    errors = abs(now - scale * written - shift)
    # Snapped keys that differ by only a frame or two over the line are as likely to be polish.
    stretched = abs(scale - 1) * np.ptp(written) > (2.5 if snapped else 0.05)
    if scale <= 0 or not stretched or (errors < (0.65 if snapped else 0.05)).mean() < MOST:
        return None
    return Move(shifts=(shift,), scale=scale, snapped=snapped and bool(np.quantile(errors, MOST) > 0.01))
