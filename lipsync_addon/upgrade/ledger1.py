"""Reads the ledger that format version 1 kept on an Action, and finds its keys, which have no marks."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..keys import keyframes as k
from ..keys.record import HOLD, OWN, SPEECH, Baked, Clock, Curve, CurveName, Record
from ..mapping.retarget import Channel

Span = tuple[str, float, float]  # a passage's stamp, and the first and last frame of its keys


def lines(ledger: Mapping[str, str], fps: float) -> tuple[Baked, ...]:
    """Without an id or a place, and unsure, until they are recognised."""
    found, everything = [], (-math.inf, math.inf)
    for stamp, _, credits, _, _ in json.loads(ledger["passages"]):
        for index, (name, digest, is_strip, speaker) in enumerate(credits):
            about = name, "", digest, is_strip, speaker, stamp, 0, ("", ""), fps, 0.0, everything
            found.append(Baked(f"{stamp}-{index}", "", *about, (Clock(-math.inf, 0.0, fps),), adds=False, unsure=True))
    return tuple(found)


def record(ledger: Mapping[str, str], curves: Mapping[CurveName, Floats], fps: float) -> Record:
    """Every key in a span is taken as speech, of the first line of its passage. The clocks say how far it has moved."""
    baked = lines(ledger, fps)
    numbers = {line.stamp: number for number, line in reversed(list(enumerate(baked)))}
    splices = {(path, index): fields for path, index, fields in json.loads(ledger["splices"])}
    spans = sorted({tuple(span) for fields in splices.values() for span in fields["spans"]}, key=lambda span: span[1])
    places = _places(spans, [curves[name] for name in splices if name in curves] or list(curves.values()))
    for name in [name for name in splices if name not in curves]:
        fields = splices.pop(name)
        ends = [places[tuple(span)] for span in fields["spans"]]
        others = ((new, keys[:, k.FRAME]) for new, keys in curves.items() if new not in splices)
        if renamed := next((new for new, frames in others if np.isin(ends, frames).mean() > 0.5), None):
            splices[renamed] = fields
    shifts = {span[0]: places[span][0] - span[1] for span in reversed(spans)}
    return Record(
        tuple(replace(line, clocks=(Clock(-math.inf, shifts.get(line.stamp, 0.0), fps),)) for line in baked),
        {name: _curve(fields, curves[name], numbers, places) for name, fields in splices.items()},
    )


def _places(spans: Sequence[Span], curves: Sequence[Floats]) -> dict[Span, tuple[float, float]]:
    """Where each span is now. On both of its ends, every curve was given a key with the mouth at rest."""
    resting = Counter[float]()
    for keys in curves:
        values, counts = np.unique(keys[:, k.VALUE], return_counts=True)
        resting.update(keys[np.isin(keys[:, k.VALUE], values[counts > 1]), k.FRAME].tolist())
    most = max(resting.values(), default=0)
    ends = {frame for frame, count in resting.items() if count > 0.8 * most}
    if all(first in ends and last in ends for _, first, last in spans):
        return {span: span[1:] for span in spans}
    frames = np.array(sorted(ends))
    fitting = {span: (frames[np.isin(frames + span[2] - span[1], frames)] - span[1]).tolist() for span in spans}
    # Spans of one length fit in each other's place, so the move that explains the most spans goes first.
    votes = Counter(shift for shifts in fitting.values() for shift in shifts)
    moves = sorted((-votes[shift], abs(shift), shift, span) for span in spans for shift in fitting[span])
    places = {}
    for *_, shift, span in moves:
        if span not in places and ends.issuperset(place := (span[1] + shift, span[2] + shift)):
            places[span] = place
            ends.difference_update(place)
    if len(places) < len(spans) == len(frames) / 2:  # some were scaled, or moved in parts
        return dict(zip(spans, map(tuple, frames.reshape(-1, 2).tolist()), strict=True))
    return {span: span[1:] for span in spans} | places


def _curve(
    splice: Mapping[str, Any], now: Floats, numbers: Mapping[str, int], places: Mapping[Span, tuple[float, float]]
) -> Curve:
    found, left, covered = (np.reshape(splice[name], (-1, k.COLUMNS)) for name in ("found", "left", "covered"))
    rows = sorted((*places[tuple(span)], numbers[span[0]], *span[1:]) for span in splice["spans"])
    frames, (firsts, lasts, owners, were, ended) = now[:, k.FRAME], np.array(rows, float).T
    span = np.searchsorted(firsts - 1, frames) - 1
    spoken = (span >= 0) & (frames < lasts[span] + 1)
    runs = np.cumsum(np.insert(firsts[1:] > lasts[:-1] + 1, 0, True))[span]

    # The artist's keys that got new handles, and the holds, have stayed or have moved with a span.
    scales = np.where(ended > were, (lasts - firsts) / (ended - were).clip(1), 1)
    moves, own_moves = np.column_stack([scales, firsts - were * scales]), set()
    originals, is_own, is_hold = now.copy(), np.zeros(len(now), bool), np.zeros(len(now), bool)
    for scale, shift in {(1.0, 0.0), *map(tuple, moves.tolist())} if len(now) else ():
        near = k.nearest(frames, left[:, k.FRAME] * scale + shift)
        same = np.isclose(now[near], k.retimed(left, scale, shift), 1e-6, 1e-4).all(axis=1) & ~spoken[near]
        originals[near[same]], is_own[near[same]] = k.retimed(found[same], scale, shift), True
        own_moves |= {(scale, shift)} if same.any() else set()
        is_hold |= ~spoken & np.isin(((frames - shift) / scale).round(), splice["added"])
    if own_moves != {(1.0, 0.0)}:  # those under a span go with it, unless all of their neighbours have stayed
        order = np.argsort(were)
        covered = k.retimed(covered, *moves[order[np.searchsorted(were[order] - 1, covered[:, k.FRAME]) - 1]].T)
    own = k.merge(originals[is_own], covered)

    # Any other key is left out, and so is found as one that the artist has set since.
    line, sources = (
        np.where(spoken, owners[span], -1),
        np.where(spoken, runs, np.searchsorted(own[:, k.FRAME], frames - 1e-3)),
    )
    written = k.widened(now, line, sources, np.select([spoken, is_own], [SPEECH, OWN], HOLD), 0, 0)
    channel = Channel(rest=splice["rest"], stepped=not splice["holds_rest"])
    speech = k.widened(now, line, span)[spoken]
    return Curve(channel, splice["rest"], own, speech, written[spoken | is_own | is_hold], now=now)
