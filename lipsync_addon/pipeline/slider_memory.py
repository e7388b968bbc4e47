"""A line on plain keys remembers the polish of its sliders, which returns when Controls is turned on again."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..keys import keyframes as k
from ..keys.record import UNDER, Baked, Polish, Spoken

_SAME_SUM = 2e-4


def remembering(spoken: Spoken, board: object) -> Spoken:
    """The line with the polish of the sliders put away in it, beside what tells the plain polish that came of it."""
    sliders = [each for each in spoken.polish if each.address and each.address.owner == board]
    if not sliders:
        return spoken
    plain = [each for each in spoken.polish if each not in sliders]
    packed = [each.packed_alone() for each in sliders]
    sums = sorted({_sums(each) for each in plain if each.is_from_sliders})
    line = replace(spoken.line, sliders=json.dumps([packed, sums]))
    return Spoken(line, spoken.speech, tuple(replace(each, line=line) for each in plain))


def recalled(lifted: Sequence[Polish], lines: Iterable[Baked], board: object) -> Iterator[Polish]:
    """The polish with that which these lines remember. What came of that is marked, unless it was edited since."""
    sums = {}
    for line in (line for line in lines if line.sliders):
        packed, sums[line.key] = json.loads(line.sliders)
        yield from (Polish.of(line, board, each) for each in packed)
    for each in lifted:
        known = np.reshape(sums.get(each.line.key, ()), (-1, 3))
        is_untouched = len(known) and (abs(known - _sums(each)) < _SAME_SUM * len(each.poses)).all(axis=1).any()
        yield replace(each, is_from_sliders=True) if is_untouched else each


def _sums(polish: Polish) -> tuple[float, float, float]:
    poses = polish.poses
    values = poses[:, k.VALUES] - poses[:, UNDER, None]
    return len(poses), round(float(poses[:, k.FRAME].sum()), 5), round(float(abs(values).sum()), 5)
