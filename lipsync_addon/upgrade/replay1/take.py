"""The settings, and takes as they were cropped, joined and turned into a table of cues."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats

CONSONANTS, VOWELS = ("PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR"), ("aa", "E", "ih", "oh", "ou")
SHAPES = CONSONANTS + VOWELS
VISEMES = ("sil", *SHAPES)
SAME_TIME, ROUNDING, SILENT_DB = 5e-4, 1e-7, -96.0

Cue = tuple[float, float, str]  # start, end and viseme
Weights = dict[str, Floats]


class Motion(NamedTuple):
    algorithm: str = "auto"
    morph_time: float = 100
    rise_time: float = 100
    close_time: float = 100
    silence: float = 400
    advance: float = 0
    finish_morphs: bool = False
    strength: float = 1.0
    smoothness: float = 0.5
    loudness: float = 0.5
    step: int = 0


STYLES = (
    Motion(),
    Motion("natural", strength=1.4, smoothness=0.15, loudness=0.7),
    Motion("natural", strength=1.2, smoothness=0.3, loudness=0.3, step=3),
    Motion("natural", strength=0.5, smoothness=0.8, loudness=0.3),
    Motion("natural", strength=1.1, smoothness=0.7, loudness=0.8, rise_time=150, close_time=250),
    *(Motion(name, finish_morphs=finish) for name in ("sequential", "lookahead") for finish in (False, True)),
    *(Motion("duration", advance=300, finish_morphs=finish) for finish in (False, True)),
    Motion("duration"),
)


class Take(NamedTuple):
    cues: Sequence[Cue] | None
    times: Floats = np.zeros(0)
    curves: Mapping[str, Floats] = {}

    def placed(self, origin: float, start: float = -math.inf, end: float = math.inf) -> "Take":
        cues = self.cues and _within([(a + origin, b + origin, viseme) for a, b, viseme in self.cues], start, end)
        times = self.times + origin
        heard = (times >= start) & (times <= end)
        return Take(cues, times[heard], {name: values[heard] for name, values in self.curves.items() if heard.any()})


def joined(takes: Sequence[Take]) -> Take:
    """A later line takes over while it speaks."""
    if len(takes) == 1:
        return takes[0]
    spoken = sorted(((take.cues, take) for take in takes if take.cues), key=lambda each: each[0][0][0])
    table: list[Cue] = []
    for cues, _ in spoken:
        whole = np.searchsorted([cue[1] for cue in table], cues[0][0], "right")
        cut = table[whole:]
        table[whole:] = *_within(cut, -math.inf, cues[0][0]), *cues, *_within(cut, cues[-1][1], math.inf)
    lines = [((cues[0][0] - 0.08, cues[0][0], cues[-1][1], cues[-1][1] + 0.08), t) for cues, t in spoken if t.curves]
    if not lines:
        return Take(tidy(table))
    start, end = lines[0][0][0], max(fade[-1] for fade, _ in lines)
    times = start + np.arange(math.ceil((end - start) * 100) + 1) / 100
    names = set.intersection(*(set(take.curves) for _, take in lines))
    curves = {name: np.full(len(times), SILENT_DB if name == "Vol" else 0.0) for name in names}
    for fade, take in lines:
        rows = slice(*np.searchsorted(times, fade[::3]))
        share = np.interp(times[rows], fade, (0, 1, 1, 0))
        for name, values in curves.items():
            values[rows] += share * (np.interp(times[rows], take.times, take.curves[name]) - values[rows])
    return Take(tidy(table), times, curves)


def _within(cues: Sequence[Cue], start: float, end: float) -> list[Cue]:
    return [(max(a, start), min(b, end), viseme) for a, b, viseme in cues if b > start and a < end]


def tidy(cues: Iterable[Cue]) -> list[Cue]:
    table: list[Cue] = []
    for start, end, viseme in sorted((cue for cue in cues if cue[1] > cue[0]), key=lambda cue: cue[0]):
        if table and start < table[-1][1] + SAME_TIME:
            last = table.pop()
            if last[2] == viseme:
                start, end = last[0], max(last[1], end)
            elif start > last[0]:
                table.append((last[0], start, last[2]))
        if viseme != "sil":
            table.append((start, end, viseme))
    return table


def strongest(take: Take) -> list[Cue]:
    """The cues of a curve file. Silence is what a shape leaves of its hump's height."""
    rows = np.append(0, np.cumsum(np.ceil(np.diff(take.times) / 0.01 - 0.01).clip(1)))
    times = np.interp(np.arange(rows[-1] + 1), rows, take.times)
    curves = (take.curves.get(name, 0 * take.times) for name in VISEMES[1:])
    weights = np.array([0 * times, *(np.interp(times, take.times, each).clip(0).round(6) for each in curves)])
    total = weights.sum(0)

    def uphill(values: Floats) -> Floats:
        return values[np.maximum.accumulate(np.arange(len(values)) * (np.diff(values, prepend=values[0]) >= 0))]

    full = np.maximum(uphill(total.round(4)), uphill(total.round(4)[::-1])[::-1]).clip(0.2, 1)
    winner = np.where(full - total > weights.max(0), 0, weights.argmax(0))
    changes = np.flatnonzero(np.diff(winner, prepend=-1))
    edges = [*times[changes].tolist(), times[-1] + 0.01]
    return tidy(zip(edges, edges[1:], (VISEMES[index] for index in winner[changes]), strict=False))
