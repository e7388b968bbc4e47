"""The layers of a take. Each kind retimes, crops, joins and packs itself, so a take need not know what it holds."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Arrays, Floats, Indices
from .visemes import SILENCE, SILENT_DB, VOLUME

Retiming = Callable[[Floats], Floats]  # keeps times in order

# Times closer than this are one moment: files round them, and Blender stores them as floats.
SAME_TIME = 5e-4
ROWS_PER_SECOND = 100
CROSSFADE = 0.08  # seconds; long enough to span two film frames
_TICKS_PER_SECOND = 10_000
_WEIGHT_STEPS, _DECIBEL_STEPS = 250, 10


class Cue(NamedTuple):
    """One mouth shape from `start` to `end`, in seconds."""

    start: float
    end: float
    viseme: str
    confidence: float = 1.0


class Word(NamedTuple):
    start: float
    end: float
    text: str


class Phone(NamedTuple):
    start: float
    end: float
    symbol: str


class Vocalisation(NamedTuple):
    """A sound of the voice that is no word, such as a laugh."""

    start: float
    end: float
    kind: str
    guessed: bool = False  # neither a transcript nor the artist has named it


class Gesture(NamedTuple):
    """A blink, a glance away or a nod. A size of 0 stands for one that the artist has taken out."""

    start: float
    end: float
    kind: str  # the name of its layer
    size: float = 1.0  # a glance to the right is below 0


class Turn(NamedTuple):
    """A stretch in which one voice speaks."""

    start: float
    end: float
    voice: str


class Amount(NamedTuple):
    """A stretch, usually a word, that is said bigger or smaller. 1 is as it comes."""

    start: float
    end: float
    amount: float


class Mood(NamedTuple):
    """A stretch that is said with an emotion."""

    start: float
    end: float
    emotion: str
    amount: float = 1.0


@dataclass(frozen=True, eq=False)
class Curves:
    """Named channels sampled at rising `times`, in seconds: the columns of a viseme CSV.

    Visemes, `Vol` and `tongue_up` have the spelling of `visemes`; any of them may be absent.
    Any other channel keeps the name that its file gave it.
    """

    times: Floats
    channels: Mapping[str, Floats]


@dataclass(frozen=True, eq=False)
class Signal:
    """A measure of the voice at rising `times`, in the unit of its layer. It is never played as a weight."""

    times: Floats
    values: Floats


def tidy(cues: Iterable[Cue]) -> tuple[Cue, ...]:
    """The cues in order, silence left as gaps, equal neighbours joined. Of two that overlap, the later wins."""
    table: list[Cue] = []
    for cue in sorted((cue for cue in cues if cue.end > cue.start), key=lambda cue: cue.start):
        if table and cue.start < table[-1].end + SAME_TIME:
            last = table.pop()
            if last.viseme == cue.viseme:
                cue = Cue(last.start, max(last.end, cue.end), cue.viseme, min(last.confidence, cue.confidence))
            elif cue.start > last.start:
                table.append(last._replace(end=cue.start))
        if cue.viseme != SILENCE:
            table.append(cue)
    return tuple(table)


# A layer of one line, with the times at which that line starts and stops speaking.
Spoken = tuple[Any, float, float]


@dataclass(frozen=True)
class TierLayer:
    """Stretches of time in order: tuples that begin with a start and an end."""

    item: Any
    tidied: Callable[[Any], tuple[Any, ...]] = tuple

    def retimed(self, tier: Sequence[Any], when: Retiming) -> tuple[Any, ...]:
        edges = when(np.array([item[:2] for item in tier], float)).tolist()
        return tuple(type(item)(*times, *item[2:]) for times, item in zip(edges, tier, strict=True))

    def cropped(self, tier: Sequence[Any], start: float, end: float) -> tuple[Any, ...]:
        heard = (item for item in tier if item.end > start and item.start < end)
        return tuple(item._replace(start=max(item.start, start), end=min(item.end, end)) for item in heard)

    def joined(self, lines: Sequence[Spoken]) -> tuple[Any, ...]:
        table: list[Any] = []
        for tier, start, end in lines:
            interrupted = []
            while table and table[-1].end > start:
                interrupted.append(table.pop())
            interrupted.reverse()
            table += (*self.cropped(interrupted, -math.inf, start), *tier, *self.cropped(interrupted, end, math.inf))
        return self.tidied(sorted(table))

    def chained(self, tiers: Sequence[Sequence[Any]]) -> tuple[Any, ...]:
        return self.tidied([item for tier in tiers for item in tier])

    def packed(self, tier: Sequence[Any]) -> Arrays:
        return {name: np.array([item[index] for item in tier]) for index, name in enumerate(self.item._fields)}

    def unpacked(self, arrays: Arrays) -> tuple[Any, ...]:
        return tuple(map(self.item, *(arrays[name].tolist() for name in self.item._fields)))


class CurvesLayer:
    def retimed(self, curves: Curves, when: Retiming) -> Curves:
        return Curves(when(curves.times), curves.channels)

    def cropped(self, curves: Curves, start: float, end: float) -> Curves | None:
        rows = _rows_between(curves.times, start, end)
        channels = {name: values[rows] for name, values in curves.channels.items()}
        return Curves(curves.times[rows], channels) if rows.stop > rows.start else None

    def joined(self, lines: Sequence[Spoken]) -> Curves:
        times, channels = _times_across(lines), {}
        # A channel that one line lacks would leave that line's mouth shut.
        for name in (name for name in lines[0][0].channels if all(name in line[0].channels for line in lines)):
            parts = [(Signal(curves.times, curves.channels[name]), start, end) for curves, start, end in lines]
            channels[name] = _crossfaded(times, parts, SILENT_DB if name == VOLUME else 0.0)
        return Curves(times, channels)

    def chained(self, parts: Sequence[Curves]) -> Curves:
        names = (name for name in parts[0].channels if all(name in part.channels for part in parts))
        times, rows = _chained_times(parts)
        return Curves(times, {name: np.concatenate([part.channels[name] for part in parts])[rows] for name in names})

    def packed(self, curves: Curves) -> Arrays:
        steps = [values * _steps(name) for name, values in curves.channels.items()]
        return {
            "names": np.array(list(curves.channels)),
            "intervals": _intervals(curves.times),
            "values": np.round(steps).astype("<i4"),
        }

    def unpacked(self, arrays: Arrays) -> Curves:
        rows = zip(arrays["names"].tolist(), arrays["values"], strict=True)
        return Curves(_times(arrays["intervals"]), {name: values / _steps(name) for name, values in rows})


@dataclass(frozen=True)
class SignalLayer:
    unit: str
    silent: float  # its value where nothing is heard
    steps: int  # how finely one unit is stored
    fades: bool = True  # whether a value halfway to silence means anything

    def retimed(self, signal: Signal, when: Retiming) -> Signal:
        return Signal(when(signal.times), signal.values)

    def cropped(self, signal: Signal, start: float, end: float) -> Signal | None:
        rows = _rows_between(signal.times, start, end)
        return Signal(signal.times[rows], signal.values[rows]) if rows.stop > rows.start else None

    def joined(self, lines: Sequence[Spoken]) -> Signal:
        times = _times_across(lines)
        if self.fades:
            return Signal(times, _crossfaded(times, lines, self.silent))
        values = np.full(len(times), self.silent)
        for signal, start, end in lines:
            rows = _rows_between(times, start, end)
            nearest = np.interp(times[rows], signal.times, np.arange(len(signal.times))).round()
            values[rows] = signal.values[nearest.astype(np.intp)]
        return Signal(times, values)

    def chained(self, parts: Sequence[Signal]) -> Signal:
        times, rows = _chained_times(parts)
        return Signal(times, np.concatenate([part.values for part in parts])[rows])

    def packed(self, signal: Signal) -> Arrays:
        return {"intervals": _intervals(signal.times), "values": np.round(signal.values * self.steps).astype("<i4")}

    def unpacked(self, arrays: Arrays) -> Signal:
        return Signal(_times(arrays["intervals"]), arrays["values"] / self.steps)


class ContourLayer(SignalLayer):
    """How a line is said. It holds on both sides of the speech, and a line that lacks it has the `silent` value."""

    def cropped(self, signal: Signal, start: float, end: float) -> Signal:
        rows = _rows_between(signal.times, start, end)
        around = slice(max(rows.start - 1, 0), rows.stop + 1)
        return Signal(signal.times[around], signal.values[around])

    def joined(self, lines: Sequence[Spoken]) -> Signal:
        times = _times_across(lines)
        values = np.full(len(times), np.nan)
        for signal, start, end in lines:
            rows = _rows_between(times, start, max(end, start + 2 / ROWS_PER_SECOND))
            values[rows] = np.interp(times[rows], signal.times, signal.values) if signal else self.silent
        return Signal(times[~np.isnan(values)], values[~np.isnan(values)])


def _rows_between(times: Floats, start: float, end: float) -> slice:
    return slice(np.searchsorted(times, start), np.searchsorted(times, end, "right"))


def _chained_times(parts: Sequence[Curves] | Sequence[Signal]) -> tuple[Floats, Indices]:
    """In order, since a contour reaches past the place where it was cropped."""
    return np.unique(np.concatenate([part.times for part in parts]).round(4), return_index=True)


def _times_across(lines: Sequence[Spoken]) -> Floats:
    start, end = lines[0][1] - CROSSFADE, max(line[2] for line in lines) + CROSSFADE
    return np.asarray(start + np.arange(math.ceil((end - start) * ROWS_PER_SECOND) + 1) / ROWS_PER_SECOND)


def _crossfaded(times: Floats, lines: Sequence[Spoken], silent: float) -> Floats:
    values = np.full(len(times), silent)
    for signal, start, end in lines:
        edges = (start - CROSSFADE, start, end, end + CROSSFADE)
        rows = slice(*np.searchsorted(times, (edges[0], edges[-1])))
        share = np.interp(times[rows], edges, (0, 1, 1, 0))
        values[rows] += share * (np.interp(times[rows], signal.times, signal.values) - values[rows])
    return values


def _steps(channel: str) -> int:
    return _DECIBEL_STEPS if channel == VOLUME else _WEIGHT_STEPS


def _intervals(times: Floats) -> NDArray[np.int32]:
    return np.diff(np.round(times * _TICKS_PER_SECOND), prepend=0).astype("<i4")


def _times(intervals: NDArray[np.int32]) -> Floats:
    return np.cumsum(intervals, dtype=np.int64) / _TICKS_PER_SECOND
