"""Scores viseme cues against reference phone labels.

A reference has a row for each phone: start, end, phone and visemes, tab-separated, in seconds. `visemes` lists
every right answer, the main one first (`aa|E`); `*` is not scored. A gap between cues is `sil`.

shapes  % of 10 ms speech frames whose viseme is right somewhere within 20 ms
lips    F1 (%) of p/b/m: each is paired with at most one PP cue within 50 ms
teeth   the same for f/v and FF
rest    % of pause frames, 100 ms or more from speech, that are `sil`
lag_ms  how late the cues are: the shift that matches most frames exactly
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from lipsync_addon.core.arrays import runs
from lipsync_addon.core.visemes import VISEMES

Row = tuple[int, int, str]  # start and end in frames, and the last cell

RATE = 100
COLLAR, EVENT_REACH, REST_MARGIN = 2, 5, 10  # frames
SHIFTS = range(-10, 11)
EVENTS = {"lips": VISEMES.index("PP"), "teeth": VISEMES.index("FF")}


def read_rows(path: Path) -> list[Row]:
    cells = [line.split("\t") for line in path.read_text("utf-8").splitlines() if line.strip()]
    return [(round(float(row[0]) * RATE), round(float(row[1]) * RATE), row[-1]) for row in cells]


def score(pairs: Iterable[tuple[Sequence[Row], Sequence[Row]]]) -> dict[str, float]:
    """The measures over all pairs of a reference and its cues. One that has nothing to count is NaN."""
    totals = {name: np.zeros(2) for name in ("shapes", *EVENTS, "rest")}
    matches = np.zeros(len(SHIFTS))
    for phones, cues in pairs:
        length = phones[-1][1]
        allowed, main, shown = np.zeros((length, len(VISEMES)), bool), np.zeros(length, int), np.zeros(length, int)
        for start, end, names in phones:
            numbers = [VISEMES.index(name) for name in names.split("|") if name != "*"]
            allowed[start:end, numbers], main[start:end] = True, numbers[0] if numbers else -1
        for start, end, name in cues:
            shown[max(start, 0) : max(end, 0)] = VISEMES.index(name)
        frames, speech, pause = np.arange(length), main > 0, ~_widen(main != 0, REST_MARGIN)
        totals["shapes"] += _widen(allowed, COLLAR)[frames, shown][speech].sum(), speech.sum()
        totals["rest"] += (shown[pause] == 0).sum(), pause.sum()
        for name, number in EVENTS.items():
            totals[name] += _f1_terms(main == number, allowed[:, number], shown == number)
        matches += [allowed[frames, np.roll(shown, -shift)][speech].sum() for shift in SHIFTS]
    shares = {name: round(100 * part / whole, 1) if whole else np.nan for name, (part, whole) in totals.items()}
    return shares | {"lag_ms": SHIFTS[int(matches.argmax())] * 1000 // RATE}


def _widen(mask: np.ndarray, frames: int) -> np.ndarray:
    padded = np.pad(mask, [(frames, frames)] + [(0, 0)] * (mask.ndim - 1))
    return np.any([padded[shift : shift + len(mask)] for shift in range(2 * frames + 1)], axis=0)


def _f1_terms(wanted: np.ndarray, allowed: np.ndarray, shown: np.ndarray) -> tuple[int, int]:
    """A spare cue on a phone that allows it is no false alarm."""
    spare, hits = runs(shown), 0
    for start, end in runs(wanted):
        if near := [cue for cue in spare if cue[0] < end + EVENT_REACH and cue[1] > start - EVENT_REACH]:
            spare.remove(near[0])
            hits += 1
    alarms = sum(not (allowed & ~wanted)[start:end].any() for start, end in spare)
    return 2 * hits, hits + len(runs(wanted)) + alarms
