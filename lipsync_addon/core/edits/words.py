"""Edits of a stretch of a take: some words, cues or vocalisations. All its tiers there change together."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..messages import LipSyncError, check_range
from ..timeline import SAME_TIME, Amount, Take
from .cues import SHORTEST, cut_to, nearest, overlapping

LEAST_AMOUNT, MOST_AMOUNT = 0, 2
_TIERS = ("cues", "words", "phones", "vocalisations", "amounts")


class Span(NamedTuple):
    start: float
    end: float

    @classmethod
    def of(cls, items: Sequence[Any]) -> "Span":
        return cls(min(item.start for item in items), max(item.end for item in items))


class _Neighbour(NamedTuple):
    near: float
    far: float
    limit: float  # how far it can be pushed


def moved(take: Take, span: Span, start_by: float, end_by: float, by_words: bool) -> tuple[Take, Span]:
    """Moves or scales what is in the span, and returns where that came to lie.

    The cue on each side, or with `by_words` its word, gives way, and follows if it touches. No cue is squeezed out.
    """
    if not math.isfinite(start_by + end_by):
        raise LipSyncError("A time must be a number of seconds")
    span = _with_overhangs(take, span) if by_words else span
    before, after = _neighbours(take, span, by_words)
    earliest, latest = before.limit if before else min(span.start, 0.0), after.limit if after else math.inf
    if start_by == end_by:
        start_by = end_by = min(max(start_by, earliest - span.start), latest - span.end)
    least = _least_length(take, *span)
    start, end = max(span.start + start_by, earliest), min(span.end + end_by, latest)
    if end - start < least:
        start = min(max((start + end - least) / 2 if end_by else math.inf, earliest), span.end - least)
        start = start if start_by else span.start
        end = start + least
    knots = [(span.start, start), (span.end, end)]
    if before:
        pushed = [(before.near, min(before.near, start))] if span.start - before.near > SAME_TIME else []
        knots = [(before.far, before.far), *pushed, *knots]
    if after:
        pushed = [(after.near, max(after.near, end))] if after.near - span.end > SAME_TIME else []
        knots = [*knots, *pushed, (after.far, after.far)]
    tiers: dict[str, Any] = {name: _warped(getattr(take, name), knots) for name in _TIERS}
    return replace(take, **tiers), Span(start, end)


def replaced(take: Take, span: Span, new: Take) -> Take:
    """With the layers of `new` in the span. It keeps its amount unless `new` has one."""
    names = _TIERS if new.amounts else _TIERS[:-1]
    tiers: dict[str, Any] = {name: spliced(getattr(take, name), span, getattr(new, name)) for name in names}
    return replace(take, **tiers)


def deleted(take: Take, span: Span) -> Take:
    """Silence in the span. A word or a laugh that only loses some of its cues stays."""
    tiers: dict[str, Any] = {name: spliced(getattr(take, name), span, ()) for name in ("cues", "phones")}
    for name in ("words", "vocalisations"):
        tier, inside = getattr(take, name), overlapping(getattr(take, name), *span)
        kept = (item for item in tier[inside.start : inside.stop] if overlapping(tiers["cues"], item.start, item.end))
        tiers[name] = (*tier[: inside.start], *kept, *tier[inside.stop :])
    return replace(take, **tiers)


def with_amount(take: Take, span: Span, amount: float) -> Take:
    check_range("amount", amount, LEAST_AMOUNT, MOST_AMOUNT)
    return replace(take, amounts=spliced(take.amounts, span, [Amount(*span, amount)] if amount != 1 else ()))


def amount_of(take: Take, item: Any) -> float:
    """The amount at the middle of a word or a cue."""
    middle = (item.start + item.end) / 2
    found = take.amounts[nearest(take.amounts, middle)] if take.amounts else None
    return found.amount if found and found.start <= middle <= found.end else 1.0


def spliced(tier: Sequence[Any], span: Span, items: Sequence[Any]) -> tuple[Any, ...]:
    return (*cut_to(tier, -math.inf, span.start), *items, *cut_to(tier, span.end, math.inf))


def _with_overhangs(take: Take, span: Span) -> Span:
    """A word's first or last cue may reach a little past it into a silence, and is then no neighbour of it."""
    cues = take.cues or ()
    start, end = Span.of([span, *(cues[index] for index in overlapping(cues, *span))])
    is_free_before, is_free_after = (
        not overlapping(take.words, *part) and not overlapping(take.vocalisations, *part)
        for part in ((start, span.start), (span.end, end))
    )
    return Span(start if is_free_before else span.start, end if is_free_after else span.end)


def _neighbours(take: Take, span: Span, by_words: bool) -> tuple[_Neighbour | None, _Neighbour | None]:
    cues, before, after = take.cues or (), None, None

    def whole(start: float, end: float) -> Span:
        tiers: Any = (take.words, take.vocalisations) if by_words else ()
        return Span.of([Span(start, end), *(tier[index] for tier in tiers for index in overlapping(tier, start, end))])

    if earlier := overlapping(cues, -math.inf, span.start):
        near = min(cues[earlier[-1]].end, span.start)
        far = whole(cues[earlier[-1]].start, near).start
        before = _Neighbour(near, far, far + _least_length(take, far, near))
    if later := overlapping(cues, span.end, math.inf):
        near = max(cues[later[0]].start, span.end)
        far = whole(near, cues[later[0]].end).end
        after = _Neighbour(near, far, far - _least_length(take, near, far))
    return before, after


def _least_length(take: Take, start: float, end: float) -> float:
    """How short a stretch can be made, for its shortest cue to remain."""
    cues = take.cues or ()
    shortest = min(
        (cues[index].end - cues[index].start for index in overlapping(cues, start, end)), default=end - start
    )
    return min(max((end - start) * SHORTEST / shortest, SHORTEST), end - start)


def _warped(tier: Sequence[Any], knots: Sequence[tuple[float, float]]) -> tuple[Any, ...]:
    old, new = np.transpose(knots)
    # What lies in a silence that is closed up, such as a word without cues, goes.
    inside = overlapping(tier, min(old[0], new[0]), max(old[-1], new[-1]))
    items = tier[inside.start : inside.stop]
    edges = np.array([item[:2] for item in items], float).reshape(-1, 2)
    warped = np.interp(edges, old, new, left=np.nan, right=np.nan)
    outside = np.where(edges < old[0], np.minimum(edges, new[0]), np.maximum(edges, new[-1]))
    times = np.where(np.isnan(warped), outside, warped)
    times = np.where(abs(times - edges) < 1e-9, edges, times.round(6)).tolist()
    kept = (item._replace(start=a, end=b) for item, (a, b) in zip(items, times, strict=True) if b - a > SAME_TIME)
    return (*tier[: inside.start], *kept, *tier[inside.stop :])
