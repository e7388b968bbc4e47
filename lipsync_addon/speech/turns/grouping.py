"""Groups pieces into voices: optimal partitioning, agglomerative clustering, then Viterbi resegmentation.

All three share one Gaussian model. A voice is a point drawn with variance `spread`, and a second of its speech
gives that point plus noise of variance 1. A stretch is then known by its summed voiceprint and its seconds alone.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Indices
from ..matrices import product

TRUST = 0.8  # neither pieces nor directions are as independent as the model has them
SPREAD_SHARE = 0.5  # new voices differ less along the directions than those that they were fitted on
PRIOR_PIECES = 300  # what the fitted variation of a voice counts for, beside the recording's own
MOST_OWN = 0.7  # the largest share of the recording's own: lines that repeat show less than their number suggests
CUT_COST = 0.5  # of the cost of a change: a cut too many is mended later, and one too few is not
FAMILIAR = 150.0  # seconds after which more of a voice tells little more; else a talkative one is split by its moods
SPARE_GROUPS = 4  # joined one at a time, each after the edges have been mended
ROUNDS = 3
_FEWEST_STEPS = 3
_LONGEST_STRETCH = 30  # pieces
_BATCH, _KEPT_OF_BATCH = 240, 40  # stretches; clustering a batch at a time keeps the cost linear


class Speech(NamedTuple):
    sums: Floats  # [stretch, direction]
    seconds: Floats  # [stretch]

    def pooled(self, groups: Indices) -> "Speech":
        sums = np.zeros((groups.max() + 1, self.sums.shape[1]))
        np.add.at(sums, groups, self.sums)
        return Speech(sums, np.bincount(groups, self.seconds).astype(float))


def group(pieces: Speech, change_costs: Floats, spread: Floats, voices: int) -> Indices:
    """The voice of each piece. `change_costs` [piece] is what a new voice costs at its start, as a log probability."""
    pieces, spread = _standardised(pieces, spread * SPREAD_SHARE)
    pieces = Speech(pieces.sums * TRUST, pieces.seconds * TRUST)
    groups = _partition(pieces, change_costs * CUT_COST, spread)
    for count in range(voices + SPARE_GROUPS, voices - 1, -1):
        groups = _cluster(pieces.pooled(groups), spread, count)[groups]
        for _ in range(ROUNDS):
            before, groups = groups, _resegment(pieces, groups, change_costs, spread)
            if groups.max() + 1 < min(voices, before.max() + 1):
                groups = before  # the artist knows that there are this many
            if np.array_equal(groups, before):
                break
    return groups


def _standardised(pieces: Speech, spread: Floats) -> tuple[Speech, Floats]:
    """In directions along which one voice varies by 1 in this recording, whatever its room and its language.

    Neighbouring pieces are mostly of one voice, so their differences show how a voice varies.
    """
    sums, seconds = (part[pieces.seconds > 0] for part in pieces)
    weights = np.sqrt(seconds[1:] * seconds[:-1] / (seconds[1:] + seconds[:-1]))
    steps = (np.diff(sums / seconds[:, None], axis=0) * weights[:, None]).astype(np.float32)
    if len(steps) < _FEWEST_STEPS or not steps.any():
        return pieces, spread
    steps /= (scale := steps.std())
    own = min(len(steps) / (len(steps) + PRIOR_PIECES), MOST_OWN)
    within = own * product(steps.T, steps) / len(steps) + (1 - own) * np.eye(len(spread))
    variances, directions = np.linalg.eigh(within)
    whitening = directions / np.sqrt(variances)
    spread, axes = np.linalg.eigh(np.einsum("ia,i,ib->ab", whitening, spread, whitening))
    turning = np.einsum("ia,ab->ib", whitening, axes) / scale
    turned = product(pieces.sums.astype(np.float32), turning.astype(np.float32))
    return Speech(turned.astype(float), pieces.seconds), spread


def _evidence(sums: Floats, seconds: Floats, spread: Floats) -> Floats:
    """The log likelihood, less a constant, that each of `sums` [stretch, direction] is all of one voice."""
    gain = 1 + seconds[:, None] * spread
    return np.asarray((sums**2 * spread / gain - np.log(gain)).sum(axis=1) / 2)


def _partition(pieces: Speech, costs: Floats, spread: Floats) -> Indices:
    """The stretch of each piece, by dynamic programming over where each stretch starts."""
    count = len(costs)
    sums, seconds = (np.insert(np.cumsum(part, axis=0), 0, 0, axis=0) for part in pieces)
    best, starts = np.zeros(count + 1), np.zeros(count + 1, np.intp)
    for end in range(1, count + 1):
        span = slice(max(end - _LONGEST_STRETCH, 0), end)
        scores = best[span] - costs[span] + _evidence(sums[end] - sums[span], seconds[end] - seconds[span], spread)
        best[end], starts[end] = scores.max(), span.start + scores.argmax()
    is_start, end = np.zeros(count, np.intp), count
    while end := starts[end]:
        is_start[end] = 1
    return np.cumsum(is_start)


def _cluster(stretches: Speech, spread: Floats, count: int) -> Indices:
    """The group of each stretch, out of `count` at most."""
    if len(stretches.seconds) <= _BATCH:
        return _agglomerate(stretches, spread, count)
    groups = np.empty(len(stretches.seconds), np.intp)
    for number, first in enumerate(range(0, len(groups), _BATCH)):
        batch = Speech(*(part[first : first + _BATCH] for part in stretches))
        groups[first : first + _BATCH] = number * _KEPT_OF_BATCH + _agglomerate(batch, spread, _KEPT_OF_BATCH)
    return _cluster(stretches.pooled(groups), spread, count)[groups]


def _agglomerate(stretches: Speech, spread: Floats, count: int) -> Indices:
    """Joins the two groups likeliest to be one voice, until `count` are left."""
    sums, seconds = stretches.sums.copy(), stretches.seconds.copy()
    groups = np.arange(len(seconds))
    # In a long recording the limit grows, or a few odd sounds would count for as much as a voice.
    familiar = max(FAMILIAR * TRUST, seconds.sum())
    likeness = np.full((len(groups), len(groups)), -np.inf)

    def compare(one: int, others: Indices) -> None:
        both = np.append(others, one)
        weights = 1 / (1 + seconds[both] / familiar)
        each, lengths = sums[both] * weights[:, None], seconds[both] * weights
        alone, together = _evidence(each, lengths, spread), _evidence(each + each[-1], lengths + lengths[-1], spread)
        likeness[one, others] = likeness[others, one] = (together - alone - alone[-1])[:-1]

    for stretch in range(1, len(groups)):
        compare(stretch, groups[:stretch])
    for _ in range(len(groups) - count):
        kept, gone = divmod(int(likeness.argmax()), len(groups))
        sums[kept] += sums[gone]
        seconds[kept] += seconds[gone]
        groups[groups == gone] = kept
        likeness[gone] = likeness[:, gone] = -np.inf
        compare(kept, np.setdiff1d(groups, [kept]))
    return np.unique(groups, return_inverse=True)[1]


def _resegment(pieces: Speech, groups: Indices, costs: Floats, spread: Floats) -> Indices:
    """Gives each piece to the group that suits it best, given the cost of changing. A group may end up empty."""
    sums, seconds = pieces.pooled(groups)
    doubts = spread / (1 + seconds[:, None] * spread)  # [group, direction]
    centres = sums * doubts
    scores = product(pieces.sums.astype(np.float32), centres.T.astype(np.float32))
    path = _viterbi(scores - np.outer(pieces.seconds, (centres**2 + doubts).sum(axis=1) / 2), costs)
    return np.unique(path, return_inverse=True)[1]


def _viterbi(scores: Floats, costs: Floats) -> Indices:
    """The best path through `scores` [piece, group]."""
    totals = scores.copy()
    for piece in range(1, len(totals)):
        totals[piece] += np.maximum(totals[piece - 1], totals[piece - 1].max() - costs[piece])
    path: Indices = totals.argmax(axis=1)
    for piece in range(len(totals) - 1, 0, -1):
        if totals[piece - 1, path[piece]] >= totals[piece - 1, path[piece - 1]] - costs[piece]:
            path[piece - 1] = path[piece]
    return path
