"""The artist's edits of cues, kept apart from what was heard.

Each edit gives a new list, still in order and without overlaps; equal neighbours stay apart.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..layers import Retiming, TierLayer
from ..messages import LipSyncError
from ..timeline import SAME_TIME, Cue, Take

UNSURE = 0.6  # a confidence below this is worth a look
SHORTEST = 0.01  # seconds
NEW_LENGTH = 0.1


class Edits(NamedTuple):
    """The stretches of one tier that the artist has settled, and what is in them. They fit over any analysis."""

    stretches: tuple[tuple[float, float], ...] = ()
    items: tuple[Any, ...] = ()

    def over(self, take: Take) -> Take:
        """For edits of cues."""
        if not self.stretches:
            return take
        # The curves that were heard no longer agree with the cues; the other layers still do.
        return replace(take, cues=self.laid_over(take.cues or ()), curves=None)

    def laid_over(self, tier: Sequence[Any]) -> tuple[Any, ...]:
        edges = [-math.inf, *(edge for stretch in self.stretches for edge in stretch), math.inf]
        outside = (
            item for start, end in zip(edges[::2], edges[1::2], strict=True) for item in cut_to(tier, start, end)
        )
        return tuple(sorted([*outside, *self.items]))

    def uncovered(self, tier: Sequence[Any]) -> list[Any]:
        """Without the items that are mostly settled, of which a new analysis would leave scraps."""
        edges = [edge for stretch in self.stretches for edge in stretch]
        return [item for item in tier if bisect_right(edges, (item.start + item.end) / 2) % 2 == 0]

    def after(self, shown: Sequence[Any], edited: Sequence[Any]) -> "Edits":
        """These edits, and the one that turned `shown` into `edited`."""
        # A guess that the artist confirms differs only in its type.
        old, new = (set(zip(tier, map(type, tier), strict=True)) for tier in (shown, edited))
        stretches = _united([*self.stretches, *(item[:2] for item, _ in old ^ new)])
        return Edits(stretches, tuple(item for start, end in stretches for item in cut_to(edited, start, end)))

    def upon(self, other: "Edits") -> "Edits":
        """Both sets of edits. Where they overlap, these count."""
        return Edits(_united([*self.stretches, *other.stretches]), self.laid_over(other.items))

    def retimed(self, when: Retiming) -> "Edits":
        stretches = when(np.array(self.stretches, float)).tolist()
        return Edits(tuple(map(tuple, stretches)), TierLayer(Any).retimed(self.items, when))

    def inside(self, spans: Sequence[tuple[float, float]]) -> "Edits":
        """Cut to these spans, which are in order."""
        stretches = [Cue(*stretch, "") for stretch in self.stretches]
        parts = tuple(part[:2] for span in spans for part in cut_to(stretches, *span))
        return Edits(parts, tuple(item for part in parts for item in cut_to(self.items, *part)))

    def within(self, start: float, end: float) -> "Edits":
        """Those that touch this stretch."""
        items = overlapping(self.items, start, end)
        stretches = tuple(stretch for stretch in self.stretches if stretch[1] > start and stretch[0] < end)
        return Edits(stretches, self.items[items.start : items.stop])


def _united(spans: Sequence[tuple[float, float]]) -> tuple[tuple[float, float], ...]:
    united: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if united and start <= united[-1][1]:
            start, end = united[-1][0], max(united.pop()[1], end)
        united.append((start, end))
    return tuple(united)


def overlapping(tier: Sequence[Any], start: float, end: float) -> range:
    """The places of the items that reach into this stretch by more than a sliver."""
    first = bisect_right(tier, start + SAME_TIME, key=lambda item: item.end)
    return range(first, max(bisect_left(tier, end - SAME_TIME, key=lambda item: item.start), first))


def cut_to(tier: Sequence[Any], start: float, end: float) -> list[Any]:
    places = overlapping(tier, start, end)
    found = list(tier[places.start : places.stop])
    if found:
        found[0] = found[0]._replace(start=max(found[0].start, start))
        found[-1] = found[-1]._replace(end=min(found[-1].end, end))
    return found


def nearest(tier: Sequence[Any], time: float) -> int:
    """The item that sounds at this time, or else the closest."""
    index = max(bisect_right(tier, time, key=lambda item: item.start) - 1, 0)
    return index + (index + 1 < len(tier) and tier[index + 1].start - time < time - tier[index].end)


def changed(cues: Sequence[Cue], index: int, viseme: str) -> list[Cue]:
    return [*cues[:index], cues[index]._replace(viseme=viseme, confidence=1.0), *cues[index + 1 :]]


def nudged(cues: Sequence[Any], index: int, start_by: float, end_by: float) -> list[Any]:
    """Moves the edges of a cue or a turn. A neighbour that touches an edge follows it, and none is squeezed out."""
    result, cue = list(cues), cues[index]
    before, after = cues[index - 1] if index else None, cues[index + 1] if index + 1 < len(cues) else None
    earliest = min(before.start + SHORTEST, cue.start) if before else -math.inf
    latest = max(after.end - SHORTEST, cue.end) if after else math.inf
    if start_by == end_by:
        start_by = end_by = min(max(start_by, earliest - cue.start), latest - cue.end)
    start = min(max(cue.start + start_by, earliest), max(min(cue.end + end_by, latest) - SHORTEST, cue.start))
    end = max(min(cue.end + end_by, latest), min(start + SHORTEST, cue.end))
    result[index] = cue._replace(start=start, end=end)
    if before and before.end > min(start, cue.start) - SAME_TIME:
        result[index - 1] = before._replace(end=start)
    if after and after.start < max(end, cue.end) + SAME_TIME:
        result[index + 1] = after._replace(start=end)
    return result


def split(cues: Sequence[Cue], index: int, time: float) -> list[Cue]:
    """Cuts a cue at this time or, where that is not well inside it, in the middle."""
    cue = cues[index]
    if cue.end - cue.start < 2 * SHORTEST - SAME_TIME:
        raise LipSyncError("The cue is too short to split")
    if not cue.start + SHORTEST <= time <= cue.end - SHORTEST:
        time = (cue.start + cue.end) / 2
    return [*cues[:index], cue._replace(end=time), cue._replace(start=time), *cues[index + 1 :]]


def joined(cues: Sequence[Cue], index: int) -> list[Cue]:
    """Stretches a cue over the next one."""
    if index + 1 == len(cues):
        raise LipSyncError("There is no next cue to join")
    return [*cues[:index], cues[index]._replace(end=cues[index + 1].end, confidence=1.0), *cues[index + 2 :]]


def deleted(cues: Sequence[Cue], index: int) -> list[Cue]:
    return [*cues[:index], *cues[index + 1 :]]


def inserted(cues: Sequence[Cue], time: float, viseme: str) -> list[Cue]:
    """Adds a cue in the silence at this time."""
    index = bisect_right(cues, time, key=lambda cue: cue.start)
    end = min(time + NEW_LENGTH, cues[index].start if index < len(cues) else math.inf)
    if (index and cues[index - 1].end > time + SAME_TIME) or end - time < SHORTEST:
        raise LipSyncError("A cue sounds here already: split it instead")
    return [*cues[:index], Cue(time, end, viseme), *cues[index:]]
