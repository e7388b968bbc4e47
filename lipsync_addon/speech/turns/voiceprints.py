"""From timbre to voiceprints: the supervector of a Gaussian mixture, under a linear discriminant.

The mixture sorts rows into kinds of sound, so that a vowel is compared with the same vowel. How a piece's rows
differ from the recording's mean of each kind is projected on the directions that best tell voices apart.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Floats32, Indices
from ..matrices import product
from .timbre import Timbre

MODEL_FILE = Path(__file__).with_name("voiceprints.npz")
BROAD_COLUMNS = 13  # the level and the first cepstra, which say more of the sound than of the voice
_SOFTNESS = 0.5  # shares a row among neighbouring kinds, which steadies the mean of each
_PRIOR_ROWS = 4  # how many rows the fitted mean of a kind counts for
_BLOCK = 256  # pieces at a time


class Mixture(NamedTuple):
    weights: Floats32  # [kind]
    means: Floats32  # [kind, column]
    variances: Floats32  # [kind, column]

    def shares(self, rows: Floats32) -> Floats32:
        """How much each row belongs to each kind [row, kind]."""
        broad, means, variances = (part[:, :BROAD_COLUMNS] for part in (rows, self.means, self.variances))
        scores = product(broad, (means / variances).T) - product(broad**2, (0.5 / variances).T)
        scores += np.log(self.weights) - (means**2 / variances + np.log(variances)).sum(axis=1) / 2
        shares = np.exp(np.maximum(_SOFTNESS * (scores - scores.max(axis=1, keepdims=True)), -30))
        return np.asarray(shares / shares.sum(axis=1, keepdims=True), np.float32)


class Model(NamedTuple):
    mixture: Mixture
    projection: Floats32  # [kind * column, direction]; one second of one voice varies by 1 in each direction
    spread: Floats32  # [direction], the variance between voices


@cache
def load() -> Model:
    with np.load(MODEL_FILE) as stored:
        arrays = {name: stored[name].astype(np.float32) for name in stored.files}
    return Model(Mixture(*(arrays[name] for name in Mixture._fields)), arrays["projection"], arrays["spread"])


def supervectors(timbre: Timbre, mixture: Mixture) -> Iterator[tuple[Indices, Floats32]]:
    """Blocks of the pieces that have rows, each with the sum of its rows' deviations [piece, kind * column]."""
    shares = mixture.shares(timbre.rows)
    totals = product(shares.T, timbre.rows) + _PRIOR_ROWS * mixture.means
    means = totals / (shares.sum(axis=0)[:, None] + _PRIOR_ROWS)  # [kind, column]
    pieces, starts, counts = np.unique(timbre.pieces, return_index=True, return_counts=True)
    for first in range(0, len(pieces), _BLOCK):
        block = slice(first, first + _BLOCK)
        spans = [slice(start, start + count) for start, count in zip(starts[block], counts[block], strict=True)]
        sums = np.array([product(shares[span].T, timbre.rows[span]) for span in spans])
        sums -= np.array([shares[span].sum(axis=0) for span in spans])[:, :, None] * means
        yield pieces[block], (sums / np.sqrt(mixture.variances)).reshape(len(spans), -1)


def voiceprints(timbre: Timbre, pieces: int, model: Model) -> Floats:
    """The sum over the rows of each piece [piece, direction]. Sums of pieces add up to that of a longer stretch."""
    sums = np.zeros((pieces, len(model.spread)))
    for block, deviations in supervectors(timbre, model.mixture):
        sums[block] = product(deviations, model.projection)
    return sums
