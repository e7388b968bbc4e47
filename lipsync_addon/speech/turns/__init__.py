"""Who speaks when, in one recording of a known number of voices. See docs/contributing/methods.md."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.edits.cues import overlapping
from ...core.timeline import Take, Turn
from ...core.voices import MOST_VOICES
from ..features import Samples
from ..pitch import track
from .grouping import Speech, group
from .pieces import cut
from .timbre import ROWS_PER_SECOND, describe
from .voiceprints import load, voiceprints

# What a change of voice costs, as a log probability, after a pause of so many seconds.
PAUSES, CHANGE_COSTS = (0.0, 0.1, 0.4), (10.0, 2.5, 1.5)


def find_turns(
    samples: Samples, rate: float, take: Take, voices: int, progress: Callable[[float], None] | None = None
) -> tuple[Turn, ...]:
    """Turns that cover the speech of `take`, the analysis of `samples`. Voice "1" is whoever speaks first.

    `progress` is called with the share done, from 0 to 1; an exception that it raises stops the search.
    There are fewer voices than asked for only when the speech is too short or too even to divide.
    """
    if not 1 <= voices <= MOST_VOICES:
        raise ValueError(f"The number of voices must be from 1 to {MOST_VOICES}, not {voices}")
    report = progress or (lambda _: None)
    # A laugh is unlike its owner's speech, and would be taken for another voice.
    spoken = [cue for cue in take.cues or () if not overlapping(take.vocalisations, cue.start, cue.end)]
    pieces = cut(spoken or take.cues or ())
    groups = np.zeros(len(pieces), np.intp)
    if voices > 1 and len(pieces) > 1:
        timbre = describe(samples, rate, take.pitch or track(samples, rate), pieces, lambda share: report(0.7 * share))
        sums, rows = voiceprints(timbre, len(pieces), load()), np.bincount(timbre.pieces, minlength=len(pieces))
        report(0.8)
        costs = np.interp(pieces[:, 0] - np.roll(pieces[:, 1], 1), PAUSES, CHANGE_COSTS)
        speech = Speech(sums, rows / ROWS_PER_SECOND)
        groups = group(speech, costs, load().spread.astype(float), voices)
    report(1)
    return _turns(pieces, groups)


def _turns(pieces: Floats, groups: Indices) -> tuple[Turn, ...]:
    names = {each: str(number) for number, each in enumerate(dict.fromkeys(groups.tolist()), 1)}
    edges = np.flatnonzero(np.diff(groups, prepend=-1, append=-1))
    return tuple(
        Turn(float(pieces[first, 0]), float(pieces[last - 1, 1]), names[groups[first]])
        for first, last in pairwise(edges)
    )
