"""Weighs the ways to read phone probabilities as English words: a beam search, through many phrases side by side."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .phones import Array, Indices
from .vocabulary import ROOT, STRAY, Vocabulary

SOUND_WEIGHT = 0.6  # neighbouring frames say much the same, so each counts for less
EVENING = 0.4  # the network favours the usual phones, as the words will again
STRAY_FIT = 0.4  # of a word that is not listed, in each frame, against 1 for the likeliest phone
WORD_BONUS = 1.0
BEAM, MOST_PATHS = 14, 60  # how far a path's logarithm may fall behind the best, and how many a phrase keeps
NEXT_PHONES = 7  # tried in each frame
_BINS = 4  # for each unit of the beam


class _Paths(NamedTuple):
    """The odds leave out the word under way, but include its node's promise."""

    phrases: Indices
    nodes: Indices
    before: Indices  # the last whole word
    odds: Array

    def at(self, numbers: Indices) -> "_Paths":
        return _Paths(self.phrases[numbers], self.nodes[numbers], self.before[numbers], self.odds[numbers])


class _Frame(NamedTuple):
    """Path `targets[n]` has `shares[n]` of its odds from path `origins[n]` of the frame before."""

    phrases: Indices
    phones: Indices
    odds: Array
    origins: Indices
    targets: Indices
    shares: Array


def search(phrases: Sequence[Array], vocabulary: Vocabulary) -> list[Array]:
    """For each phrase [frame, phone], the chance of each phone given the words too, with a last column for STRAY."""
    lengths = np.array([len(phrase) for phrase in phrases])
    starts = np.cumsum(lengths) - lengths
    heard = np.concatenate(phrases) / vocabulary.usual**EVENING
    fits = np.pad((heard / heard.max(axis=1, keepdims=True)) ** SOUND_WEIGHT, ((0, 0), (0, 1)))
    fits[:, STRAY] = STRAY_FIT
    history = _forward(fits, starts, lengths, vocabulary)
    chances = np.zeros(fits.shape, np.float32)
    shares: NDArray[Any] = history[-1].odds
    for step, frame in reversed(list(enumerate(history))):
        ending = lengths[frame.phrases] == step + 1
        shares = np.where(ending, frame.odds, shares).astype(np.float32)
        np.add.at(chances.ravel(), (starts[frame.phrases] + step) * (STRAY + 1) + frame.phones, shares)
        shares = np.bincount(frame.origins, shares[frame.targets] * frame.shares, len(history[step - 1].odds))
    return np.split(chances / chances.sum(axis=1, keepdims=True), starts[1:])


def _forward(fits: Array, starts: Indices, lengths: Indices, vocabulary: Vocabulary) -> list[_Frame]:
    likeliest = np.argpartition(-fits[:, :STRAY], NEXT_PHONES, axis=1)[:, : NEXT_PHONES + 1]
    likeliest[:, -1] = STRAY
    tried = np.take_along_axis(fits, likeliest, axis=1)
    count = len(starts)
    paths = _Paths(np.arange(count), np.full(count, ROOT), np.full(count, vocabulary.unknown), np.ones(count, "f"))
    history = []
    for step in range(lengths.max()):
        paths, origins = _with_word_ends(paths, np.flatnonzero(lengths[paths.phrases] > step), vocabulary)
        frames = starts[paths.phrases] + step
        # Each path stays in its phone, or goes on to a likely one.
        nodes = np.column_stack([paths.nodes, vocabulary.children[paths.nodes[:, None], likeliest[frames]]])
        odds = np.column_stack([fits[frames, vocabulary.phones[paths.nodes]], tried[frames] * (nodes[:, 1:] != ROOT)])
        odds *= vocabulary.promises[nodes] * (paths.odds / vocabulary.promises[paths.nodes])[:, None]
        best = np.zeros(count, np.float32)
        np.maximum.at(best, paths.phrases.repeat(odds.shape[1]), odds.ravel())
        odds /= best[paths.phrases, None]
        near = np.flatnonzero(odds > np.exp(-BEAM))
        rows = near // odds.shape[1]
        ways = _Paths(paths.phrases[rows], nodes.ravel()[near], paths.before[rows], odds.ravel()[near])
        paths, used, targets = _merged(ways, count)
        links = origins[rows[used]], targets, ways.odds[used] / paths.odds[targets]
        history.append(_Frame(paths.phrases, vocabulary.phones[paths.nodes], paths.odds, *links))
    return history


def _with_word_ends(paths: _Paths, going: Indices, vocabulary: Vocabulary) -> tuple[_Paths, Indices]:
    """The `going` paths, then a copy at the root of each that has a whole word; and where each came from."""
    origins = np.concatenate([going, going[vocabulary.words[paths.nodes[going]] >= 0]])
    paths, copies = paths.at(origins), slice(len(going), None)
    nodes = paths.nodes[copies]
    words = vocabulary.words[nodes]
    paths.odds[copies] *= WORD_BONUS * vocabulary.chance(paths.before[copies], words) / vocabulary.promises[nodes]
    paths.nodes[copies], paths.before[copies] = ROOT, words
    return paths, origins


def _merged(ways: _Paths, count: int) -> tuple[_Paths, Indices, Indices]:
    """Joins the ways to one state, and keeps each phrase's best. Also returns the ways used, and where each leads."""
    states = (ways.phrases.astype(np.int64) << 40) + (ways.nodes.astype(np.int64) << 20) + ways.before
    order = np.argsort(states)
    states = states[order]
    firsts = np.concatenate([[True], states[1:] != states[:-1]])
    groups = np.cumsum(firsts) - 1
    paths = ways.at(order[firsts])._replace(odds=np.bincount(groups, ways.odds[order]).astype(np.float32))
    bins = paths.phrases * (BEAM * _BINS) + (np.log(paths.odds) * -_BINS).astype(np.intp).clip(0, BEAM * _BINS - 1)
    crowd = np.bincount(bins, minlength=count * BEAM * _BINS).reshape(count, -1)
    kept = (crowd.cumsum(axis=1) - crowd).ravel()[bins] < MOST_PATHS
    used = kept[groups]
    return paths.at(np.flatnonzero(kept)), order[used], (np.cumsum(kept) - 1)[groups[used]]
