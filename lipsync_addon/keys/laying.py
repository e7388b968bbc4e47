"""Lays speech on top of the artist's own keys, and polish on top of both."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..core.arrays import Floats, Mask
from . import keyframes as k
from .cutting import Evaluate, cut, fixed
from .marks import new_mark
from .mixing import Own, mixed
from .place_polish import on_frames, polished, resting_spans, uncovered
from .record import (
    HOLD,
    OWN,
    POSE,
    ROLE,
    SPAN,
    Curve,
    CurveName,
    Polish,
    Record,
)
from .spans import bounds, idle_value, in_runs, uppermost

SAME_VALUE = 1e-4

# Gives the keys of a curve with their automatic handles worked out, its values, and whether it extends in lines.
Solve = Callable[[CurveName, Floats], tuple[Floats, Evaluate, bool]]


def lay(record: Record, solve: Solve) -> tuple[Record, list[Polish]]:
    """The record with the keys to write, and the polish that another line hides."""
    owns = {
        name: Own(curve.base, *solve(name, curve.own)) if len(curve.own) else Own(curve.base)
        for name, curve in record.curves.items()
    }
    numbers = {line.key: number for number, line in enumerate(record.lines)}
    polish: dict[CurveName, list[Polish]] = {}
    for each in record.polish:
        assert each.address
        polish.setdefault(each.address[1:], []).append(each)
    curves: dict[CurveName, Curve] = {}
    hidden: list[Polish] = []
    marks: set[int] = set()
    for name, curve in record.curves.items():
        spoken = uppermost(mixed(name, curve.speech, record, owns), record.lines)
        if name in polish:
            shown, covered = uncovered(polish[name], spoken, record.lines, numbers)
            hidden += covered
            placed = on_frames(shown, numbers, curve, record.relative)
            beneath = mixed(name, resting_spans(placed, curve), record, owns, alone=True)
            keys = polished(in_runs(uppermost(spoken, record.lines, beneath)), placed)
        else:
            keys = in_runs(spoken)
        written = _among_own(keys, curve, owns[name])
        marks.add(mark := new_mark(written, marks))
        curves[name] = replace(curve, written=written, mark=mark)
    return replace(record, curves=curves), hidden


def _among_own(keys: Floats, curve: Curve, own: Own) -> Floats:
    """The whole curve. Outside the spans it evaluates as the artist's own does."""
    if not len(keys):
        return k.widened(curve.own, -1, np.arange(len(curve.own)), OWN, 0, 0)
    firsts, lasts = bounds(keys)
    spans = np.column_stack([keys[firsts, k.FRAME] - 1, keys[lasts, k.FRAME] + 1])
    if not len(curve.own):
        ends, idle = keys[np.column_stack([firsts, lasts]).ravel()], idle_value(curve)
        frames = spans.ravel()[(abs(ends[:, k.VALUE] - idle) > SAME_VALUE) | (ends[:, ROLE] == POSE) | _slopes(ends)]
        holds = [k.widened(k.single(frame, idle, k.CONSTANT), -1, -1, HOLD, 0, 0) for frame in frames]
        return k.merge(keys, *holds)
    outside = cut(k.widened(fixed(own.keys), -1, -1, HOLD, 0, 0), spans.ravel(), own.evaluate, own.extends)
    rows = k.nearest(outside[:, k.FRAME], own.keys[:, k.FRAME])
    outside[rows, SPAN], outside[rows, ROLE] = np.arange(len(rows)), OWN
    return k.merge(keys, outside[~k.inside(outside[:, k.FRAME], spans)])


def _slopes(keys: Floats) -> Mask:
    """Whether each key's handles would bend the curve on the way to the next line."""
    return np.asarray((keys[:, k.INTERPOLATION] == k.BEZIER) & (np.ptp(keys[:, k.VALUES], axis=1) > SAME_VALUE))
