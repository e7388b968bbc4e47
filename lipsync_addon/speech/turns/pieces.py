"""Cuts speech into pieces so short that each can be taken for one voice."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats
from ...core.timeline import Cue

PAUSE = 0.03  # seconds; a gap as long as this ends a piece
LONG_ENOUGH = 0.2  # seconds; a piece ends at the first cue's edge after this


def cut(cues: Sequence[Cue]) -> Floats:
    """The start and end of each piece [piece, 2]. Every cue lies whole in one of them."""
    pieces: list[list[float]] = []
    for cue in cues:
        if pieces and cue.start - pieces[-1][1] < PAUSE and pieces[-1][1] - pieces[-1][0] < LONG_ENOUGH:
            pieces[-1][1] = cue.end
        else:
            pieces.append([cue.start, cue.end])
    return np.array(pieces, float).reshape(-1, 2)
