"""Adding, moving and deleting blinks, glances and nods."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..face import GESTURES
from ..messages import LipSyncError
from ..timeline import MAX_SECONDS, Gesture, Take
from .cues import overlapping
from .words import Span

SHORTEST = 0.1  # seconds


def with_baked(take: Take, baked: Iterable[Gesture]) -> Take:
    """As the artist sees it: with those that a bake left to chance, and without the places of deleted ones."""
    tiers: dict[str, Any] = {kind: [] for kind in GESTURES}
    for each in sorted(baked):
        is_directed = overlapping(getattr(take, each.kind) or (), each.start, each.end)
        if not is_directed and not overlapping(tiers[each.kind], each.start, each.end):
            tiers[each.kind].append(each)
    for kind, tier in tiers.items():
        tiers[kind] = tuple(sorted([*tier, *(each for each in getattr(take, kind) or () if each.size)]))
    return replace(take, **tiers)


def exchanged(take: Take, old: Sequence[Gesture], new: Sequence[Gesture]) -> Take:
    """All are of one kind. The new ones take the place of any whose middle they cover, and shorten the others."""
    kind = (*old, *new)[0].kind
    if kind not in GESTURES:
        raise LipSyncError("Unknown gesture '{name}': use one of {names}", name=kind, names=", ".join(GESTURES))
    if not all(-MAX_SECONDS < each.start < each.end < MAX_SECONDS and math.isfinite(each.size) for each in new):
        raise LipSyncError("A time must be a number of seconds")
    staying = [each for each in getattr(take, kind) or () if each not in old]
    for start, end, *_ in new:
        staying = [
            each._replace(end=min(each.end, start)) if middle < start else each._replace(start=max(each.start, end))
            for each in staying
            if not start <= (middle := (each.start + each.end) / 2) <= end
        ]
    tier: Any = {kind: tuple(sorted([*staying, *new]))}
    return replace(take, **tier)


def moved(take: Take, gestures: Sequence[Gesture], start_by: float, end_by: float) -> tuple[Take, Span]:
    old = Span.of(gestures)
    start = min(old.start + start_by, old.end + end_by - SHORTEST)
    scale = (max(old.end + end_by, start + SHORTEST) - start) / (old.end - old.start)
    new = [
        each._replace(
            start=round(start + (each.start - old.start) * scale, 6),
            end=round(start + (each.end - old.start) * scale, 6),
        )
        for each in gestures
    ]
    return exchanged(take, gestures, new), Span.of(new)
