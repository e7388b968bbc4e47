"""The spans of speech on one curve: where they end, which touch, and which shows where two overlap."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats, Indices
from . import keyframes as k
from .cutting import cut
from .record import LINE, SPAN, SPEECH, Baked, Curve


def bounds(keys: Floats) -> tuple[Indices, Indices]:
    """The first and the last row of each span."""
    borders = np.diff(keys[:, SPAN], prepend=np.nan, append=np.nan) != 0
    return (np.flatnonzero(borders[:-1]), np.flatnonzero(borders[1:])) if len(keys) else (np.zeros(0, np.intp),) * 2


def uppermost(speech: Floats, lines: Sequence[Baked], beneath: Floats | None = None) -> Floats:
    """The speech in order of time. A span shows where no locked or later line covers it."""
    heights = np.array([number + len(lines) * line.locked for number, line in enumerate(lines)])
    ranks = heights[speech[:, LINE].astype(np.intp)]
    if beneath is not None and len(beneath):
        beneath[:, SPAN] += speech[:, SPAN].max(initial=0) + 1
        speech, ranks = np.concatenate([speech, beneath]), np.append(ranks, np.full(len(beneath), -1))
    if not len(speech):
        return speech
    firsts, lasts = bounds(speech)
    order = np.argsort(speech[firsts, k.FRAME], kind="stable")
    firsts, lasts = firsts[order], lasts[order]
    starts, ends = speech[firsts, k.FRAME], speech[lasts, k.FRAME]
    reached = np.maximum.accumulate(ends)
    crowded = np.flatnonzero((np.append(starts[1:], np.inf) <= ends) | (starts <= np.append(-np.inf, reached[:-1])))
    free, pieces, count = np.ones(len(speech), bool), [], speech[:, SPAN].max(initial=0)
    for span in crowded:
        rows = slice(firsts[span], lasts[span] + 1)
        parts = [(starts[span], ends[span])]
        for other in range(np.searchsorted(reached, starts[span]), np.searchsorted(starts, ends[span], "right")):
            if (ranks[firsts[other]], other) > (ranks[firsts[span]], span) and ends[other] >= starts[span]:
                before = [(first, min(last, starts[other] - 1)) for first, last in parts]
                after = [(max(first, ends[other] + 1), last) for first, last in parts]
                parts = [(first, last) for first, last in before + after if first <= last]
        whole, free[rows] = cut(speech[rows], np.ravel(parts)), False
        for first, last in parts:
            pieces.append(whole[abs(whole[:, k.FRAME] - (first + last) / 2) <= (last - first) / 2 + k.SAME_FRAME])
            pieces[-1][:, SPAN] = count = count + 1
    return k.merge(speech[free], *pieces)


def in_runs(spoken: Floats) -> Floats:
    """The keys with the columns of `Curve.written`, in which spans that touch are one."""
    apart = (np.diff(spoken[:, SPAN], prepend=np.nan) != 0) & (np.diff(spoken[:, k.FRAME], prepend=-np.inf) >= 1.99)
    return k.widened(spoken, spoken[:, LINE], np.cumsum(apart), SPEECH, 0, 0)


def idle_value(curve: Curve) -> float:
    """The value between lines, where the artist has no keys. A 2D mouth shows its resting drawing alone."""
    if curve.channel.stepped and len(curve.speech):
        first = float(curve.speech[curve.speech[:, k.FRAME].argmin(), k.VALUE])
        return first if curve.channel.idle is None else curve.channel.idle
    return curve.base
