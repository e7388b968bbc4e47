"""The table of cues that the algorithms play."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from ..core.timeline import Cue, Curves, Take, tidy
from ..core.visemes import SHAPES, SILENCE, VISEMES

ROW_SECONDS = 0.01
# A hump of weight under half of this is noise.
FAINTEST_SPEECH = 0.2
TONGUE_TIP_SHAPES = ("DD", "nn")


def cue_table(take: Take) -> tuple[Cue, ...]:
    """The take's cues or, for a curve file, its strongest viseme at each moment. Silence is left as gaps."""
    if take.cues is not None:
        return tidy(take.cues)
    return () if take.curves is None else _strongest(take.curves)


def with_silences(cues: Sequence[Cue]) -> list[Cue]:
    """The table with a cue for each gap, and an endless silence at its end."""
    table = []
    for cue, following in zip(cues, [*(cue.start for cue in cues[1:]), np.inf], strict=True):
        table.append(cue)
        if following > cue.end:
            table.append(Cue(cue.end, following, SILENCE))
    return table


def _strongest(curves: Curves) -> tuple[Cue, ...]:
    names = [name for name in SHAPES if name in curves.channels]
    if not names or not len(curves.times):
        return ()
    times = _at_least_every_row(curves.times)
    total, best, winner = np.zeros(len(times)), np.zeros(len(times)), np.zeros(len(times), dtype=np.intp)
    for name in names:
        weight = np.interp(times, curves.times, curves.channels[name]).clip(0).round(6)
        winner[weight > best] = VISEMES.index(name)
        best = np.maximum(best, weight)
        total += weight
    # Silence is what is left of a full shape. Softly spoken curves never reach 1, so each hump sets its own "full".
    full = _hump_heights(total.round(4)).clip(FAINTEST_SPEECH, 1)
    winner[full - total > best] = VISEMES.index(SILENCE)
    changes = np.flatnonzero(np.diff(winner, prepend=-1))
    edges = [*times[changes].tolist(), float(times[-1]) + ROW_SECONDS]
    return tidy(Cue(edges[i], edges[i + 1], VISEMES[index]) for i, index in enumerate(winner[changes]))


def _at_least_every_row(times: Floats) -> Floats:
    """The times with wide steps divided, since two curves can cross anywhere between distant rows."""
    parts = np.ceil(np.diff(times) / ROW_SECONDS - 0.01).clip(1)
    rows = np.concatenate([[0], np.cumsum(parts)])
    return np.asarray(np.interp(np.arange(rows[-1] + 1), rows, times))


def _hump_heights(values: Floats) -> Floats:
    """For each sample, the highest value that is reached by walking uphill from it."""

    def uphill_backwards(series: Floats) -> Floats:
        tops = np.where(np.diff(series, prepend=series[0]) >= 0, np.arange(len(series)), 0)
        return series[np.maximum.accumulate(tops)]

    return np.maximum(uphill_backwards(values), uphill_backwards(values[::-1])[::-1])
