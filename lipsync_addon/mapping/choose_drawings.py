"""Chooses one drawing for each frame of a 2D mouth."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from ..core.mouth.stand_ins import stand_in
from ..core.phones import PHONE_ROWS, SHAPE_OF_ROW
from ..core.timeline import Frames
from ..core.visemes import SHAPES, SILENCE, TOUCHING

# The mouth rests below this share of the take's strongest pose, and a weaker stand-in than this is not drawn.
_THRESHOLD = 0.3


@dataclass(eq=False)
class _Run:
    viseme: str
    length: int
    must_show: bool


def resting_viseme(drawings: Mapping[str, Hashable]) -> str:
    return "PP" if SILENCE not in drawings and "PP" in drawings else SILENCE


def choose_drawings(frames: Frames, drawings: Mapping[str, Hashable]) -> list[str]:
    """For each frame, the viseme whose drawing shows. `drawings` gives equal values to visemes drawn alike."""
    shapes = [shape for shape in (*SHAPES, *PHONE_ROWS) if shape in frames.channels]
    rest = resting_viseme(drawings)
    if not shapes:
        return [rest] * len(frames)
    weights = np.array([frames.channels[shape] for shape in shapes])
    total = weights.sum(axis=0)
    strongest = np.where(total > _THRESHOLD * min(1.0, total.max()), weights.argmax(axis=0), len(shapes))
    spoken = [*(SHAPE_OF_ROW.get(shape, shape) for shape in shapes), SILENCE]
    drawn = [*(_drawn_as(shape, drawings) or rest for shape in shapes), rest]
    runs = []
    for _, same in groupby(strongest.tolist(), key=lambda index: drawings.get(drawn[index])):
        indices = list(same)
        runs.append(_Run(drawn[indices[0]], len(indices), any(spoken[index] in TOUCHING for index in indices)))
    # Frames that are already held were stepped on purpose, perhaps on ones.
    if frames.interpolation != "CONSTANT":
        _steady(runs)
    return [run.viseme for run in runs for _ in range(run.length)]


def drawing_for(viseme: str, drawings: Mapping[str, Hashable]) -> str:
    """The viseme whose drawing shows for this one."""
    if viseme in drawings:
        return viseme
    return (_drawn_as(viseme, drawings) if viseme in (*SHAPES, *PHONE_ROWS) else None) or resting_viseme(drawings)


def _drawn_as(shape: str, drawings: Mapping[str, Hashable]) -> str | None:
    mix = stand_in(shape, drawings)
    return max(mix, key=mix.__getitem__) if mix and max(mix.values()) >= _THRESHOLD else None


def _steady(runs: list[_Run]) -> None:
    """Gives each one-frame drawing a second frame from a neighbour, or its frame to a neighbour."""
    if len(runs) < 3:
        return
    before = runs[0]
    for run, after in pairwise(runs[1:]):
        if run.length == 1:
            # The first and last runs are the rest pose, which also holds outside these frames.
            spare = [
                other
                for other in (before, after)
                if not other.must_show and other.length > (1 if other in (runs[0], runs[-1]) else 2)
            ]
            parts_closures = before.must_show and after.must_show
            weak_after = after.length == 1 and not after.must_show and after is not runs[-1]
            if (run.must_show or parts_closures) and spare:
                giver = spare[0]
            elif weak_after or (run.must_show and after.length == 2 and not after.must_show):
                giver = after
            elif run.must_show or parts_closures:
                giver = run
            else:
                giver, run = run, before
            giver.length -= 1
            run.length += 1
        if run.length:
            before = run
