"""Fits the mixture by expectation-maximisation, and the projection by linear discriminant analysis."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from lipsync_addon.core.arrays import Floats32
from lipsync_addon.speech.turns.timbre import ROWS_PER_SECOND
from lipsync_addon.speech.turns.voiceprints import Mixture, Model, supervectors
from training.voiceprints.examples import Example

KINDS, DIRECTIONS = 24, 80
_MIXTURE_ROWS, _MIXTURE_STEPS = 60_000, 25
_RIDGE = 0.4  # of the mean variance within a voice


def fit_mixture(examples: Sequence[Example], random: Generator) -> Mixture:
    rows = random.permutation(np.concatenate([example.timbre.rows[::10] for example in examples]))[:_MIXTURE_ROWS]
    overall = rows.var(axis=0)
    mixture = Mixture(np.full(KINDS, 1 / KINDS, np.float32), rows[:KINDS], np.tile(overall, (KINDS, 1)))
    for _ in range(_MIXTURE_STEPS):
        shares = mixture.shares(rows) ** 2  # without the softness, under which the kinds would merge
        shares /= shares.sum(axis=1, keepdims=True)
        counts = shares.sum(axis=0)[:, None]
        means = shares.T @ rows / counts
        variances = np.maximum(shares.T @ rows**2 / counts - means**2, overall / 20)
        mixture = Mixture(counts[:, 0] / len(rows), means, variances)
    return mixture


def scatters(examples: Sequence[Example], mixture: Mixture) -> tuple[Floats32, Floats32]:
    """The covariance of one second's supervector within a voice, and that between the voices of a conversation."""
    deviations, centres, lengths, freedom = [], [], [], 0
    for timbre, voices in examples:
        pieces, sums = (np.concatenate(parts) for parts in zip(*supervectors(timbre, mixture), strict=True))
        seconds = (np.bincount(timbre.pieces)[pieces] / ROWS_PER_SECOND).astype(np.float32)[:, None]
        for voice in np.unique(voices[pieces]):
            own = voices[pieces] == voice
            centre = sums[own].sum(axis=0) / seconds[own].sum()
            # Each piece counts by its length, so that a scrap does not stand for a second.
            deviations.append(sums[own] - seconds[own] * centre)
            freedom += seconds[own].sum() - (seconds[own] ** 2).sum() / seconds[own].sum()
            centres.append(centre)
            lengths.append(seconds[own].sum())
    inside, apart = np.concatenate(deviations), np.array(centres)
    within = inside.T @ inside / freedom
    apart *= np.sqrt(lengths)[:, None]
    # The mean of a voice is itself uncertain, which is no difference between voices.
    return within, (apart.T @ apart - len(apart) * within * 2 / 3) / np.sum(lengths)


def fit_projection(mixture: Mixture, within: Floats32, between: Floats32, ridge: float = _RIDGE) -> Model:
    steadied = within.astype(float) + ridge * within.diagonal().mean() * np.eye(len(within))
    whitening = np.linalg.inv(np.linalg.cholesky(steadied)).T
    _, axes = np.linalg.eigh(whitening.T @ between @ whitening)
    projection = whitening @ axes[:, ::-1][:, :DIRECTIONS]
    projection /= np.sqrt((projection * (within @ projection)).sum(axis=0))
    spread = (projection * (between @ projection)).sum(axis=0)
    return Model(mixture, projection.astype(np.float32), spread.astype(np.float32))
