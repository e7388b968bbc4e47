"""Weighs the ways to read phone probabilities as words: a beam search, through many phrases side by side."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats32, Indices
from .languages import Language
from .vocabulary import ROOT, STRAY, Vocabulary

STRAY_FIT = 0.37  # of a word that is not listed, in each frame, against 1 for the likeliest phone
BEAM, MOST_PATHS = 13, 150  # how far a path's logarithm may fall behind the best, and how many a phrase keeps
NEXT_PHONES = 7  # tried at each step
PLAIN = 0.65  # a phone this likely is plainly heard
_WORST_FIT = 1e-12  # so that some path always survives
_BINS = 4  # for each unit of the beam


class _Paths(NamedTuple):
    """The odds leave out the word under way, but include its node's promise."""

    phrases: Indices
    nodes: Indices
    before: Indices  # the last whole word
    odds: Floats32

    def at(self, numbers: Indices) -> "_Paths":
        return _Paths(self.phrases[numbers], self.nodes[numbers], self.before[numbers], self.odds[numbers])


class _Step(NamedTuple):
    """Path `targets[n]` has `shares[n]` of its odds from path `origins[n]` of the step before.

    On that way the word `ended[n]` was finished, or none if that is -1.
    """

    phrases: Indices
    nodes: Indices
    odds: Floats32
    origins: Indices
    targets: Indices
    shares: Floats32
    ended: Indices


class Found(NamedTuple):
    chances: Floats32  # [frame, phone] given the words too, with a last column for STRAY
    words: list[tuple[int, int, int]]  # the likeliest: each one's first frame, its end, and its number


def search(phrases: Sequence[Floats32], vocabulary: Vocabulary, language: Language) -> list[Found]:
    """Each phrase is [frame, phone]."""
    heard = np.concatenate(phrases)
    edges = np.cumsum([0, *map(len, phrases)])
    firsts = _steps(heard, edges)
    starts, lengths = np.searchsorted(firsts, edges[:-1]), np.diff(np.searchsorted(firsts, edges))
    heard /= vocabulary.usual**language.evening
    fits = np.pad((heard / heard.max(axis=1, keepdims=True)) ** language.sound_weight, ((0, 0), (0, 1)))
    fits[:, STRAY] = STRAY_FIT
    fits = np.maximum(np.multiply.reduceat(fits, firsts), _WORST_FIT)
    history, frames = _forward(fits, starts, lengths, vocabulary), np.diff(firsts, append=len(heard))
    chances = _backward(history, starts, lengths, vocabulary).repeat(frames, axis=0)
    nodes, ends = _likeliest(history, starts, lengths, vocabulary)
    ends = np.where(np.isin(np.arange(len(heard)) + 1, [*firsts, len(heard)]), ends.repeat(frames), -1)
    parts = (np.split(whole, edges[1:-1]) for whole in (chances, nodes.repeat(frames), ends))
    return [Found(chances, _spans(nodes, ends)) for chances, nodes, ends in zip(*parts, strict=True)]


def _steps(heard: Floats32, edges: Indices) -> Indices:
    """The first frame of each step of the search. Frames that plainly hold one phone make one step."""
    plain = heard > PLAIN
    first = np.concatenate([[True], ~np.any(plain[1:] & plain[:-1], axis=1)])
    first[edges[:-1]] = True
    return np.flatnonzero(first)


def _forward(fits: Floats32, starts: Indices, lengths: Indices, vocabulary: Vocabulary) -> list[_Step]:
    likeliest = np.argpartition(-fits[:, :STRAY], NEXT_PHONES, axis=1)[:, : NEXT_PHONES + 1]
    likeliest[:, -1] = STRAY
    tried = np.take_along_axis(fits, likeliest, axis=1)
    count = len(starts)
    paths = _Paths(np.arange(count), np.full(count, ROOT), np.full(count, vocabulary.unknown), np.ones(count, "f"))
    history = []
    for step in range(lengths.max()):
        going = np.flatnonzero(lengths[paths.phrases] > step)
        paths, origins = _with_word_ends(paths, going, vocabulary)
        places = starts[paths.phrases] + step
        # Each path stays in its phone, or goes on to a likely one.
        nodes = np.column_stack([paths.nodes, vocabulary.children[paths.nodes[:, None], likeliest[places]]])
        odds = np.column_stack([fits[places, vocabulary.phones[paths.nodes]], tried[places] * (nodes[:, 1:] != ROOT)])
        odds *= vocabulary.promises[nodes] * (paths.odds / vocabulary.promises[paths.nodes])[:, None]
        best = np.zeros(count, np.float32)
        np.maximum.at(best, paths.phrases.repeat(odds.shape[1]), odds.ravel())
        odds /= best[paths.phrases, None]
        near = np.flatnonzero(odds > np.exp(-BEAM))
        rows = near // odds.shape[1]
        ways = _Paths(paths.phrases[rows], nodes.ravel()[near], paths.before[rows], odds.ravel()[near])
        paths, used, targets = _merged(ways, count)
        ended = np.where(rows[used] < len(going), -1, ways.before[used])
        links = origins[rows[used]], targets, ways.odds[used] / paths.odds[targets], ended
        history.append(_Step(paths.phrases, paths.nodes, paths.odds, *links))
    return history


def _backward(history: Sequence[_Step], starts: Indices, lengths: Indices, vocabulary: Vocabulary) -> Floats32:
    """Hands the odds of the paths that reach a phrase's end back to the steps that led there."""
    chances = np.zeros((lengths.sum(), STRAY + 1), np.float32)
    shares: NDArray[Any] = history[-1].odds
    for number, step in reversed(list(enumerate(history))):
        shares = np.where(lengths[step.phrases] == number + 1, step.odds, shares).astype(np.float32)
        places = (starts[step.phrases] + number) * (STRAY + 1) + vocabulary.phones[step.nodes]
        np.add.at(chances.ravel(), places, shares)
        shares = np.bincount(step.origins, shares[step.targets] * step.shares, len(history[number - 1].odds))
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def _likeliest(
    history: Sequence[_Step], starts: Indices, lengths: Indices, vocabulary: Vocabulary
) -> tuple[Indices, Indices]:
    """For each step of each phrase's best path: its node, and the word that ends with it, or -1."""
    nodes, ends = np.zeros(lengths.sum(), np.intp), np.full(lengths.sum(), -1)
    chosen = np.zeros(0, np.intp)
    for number, step in reversed(list(enumerate(history))):
        if len(final := np.flatnonzero(lengths[step.phrases] == number + 1)):
            final = final[_best_of_each(step.phrases[final], step.odds[final])]
            ends[starts[step.phrases[final]] + number] = vocabulary.words[step.nodes[final]]
            chosen = np.concatenate([chosen, final])
        nodes[starts[step.phrases[chosen]] + number] = step.nodes[chosen]
        if number:
            links = np.flatnonzero(np.bincount(chosen, minlength=len(step.odds))[step.targets])
            links = links[_best_of_each(step.targets[links], step.shares[links])]
            ends[starts[step.phrases[step.targets[links]]] + number - 1] = step.ended[links]
            chosen = step.origins[links]
    return nodes, ends


def _best_of_each(groups: Indices, values: Floats32) -> Indices:
    order = np.lexsort((-values, groups))
    return np.asarray(order[np.diff(groups[order], prepend=-1) != 0])


def _spans(nodes: Indices, ends: Indices) -> list[tuple[int, int, int]]:
    """A word begins where the path leaves the root after the word before."""
    lasts = np.flatnonzero(ends >= 0)
    spoken = np.flatnonzero(nodes != ROOT)
    firsts = spoken[np.searchsorted(spoken, np.r_[0, lasts + 1][:-1])]
    return list(zip(firsts.tolist(), (lasts + 1).tolist(), ends[lasts].tolist(), strict=True))


def _with_word_ends(paths: _Paths, going: Indices, vocabulary: Vocabulary) -> tuple[_Paths, Indices]:
    """The `going` paths, then a copy at the root of each that has a whole word; and where each came from."""
    origins = np.concatenate([going, going[vocabulary.words[paths.nodes[going]] >= 0]])
    paths, copies = paths.at(origins), slice(len(going), None)
    nodes = paths.nodes[copies]
    words = vocabulary.words[nodes]
    paths.odds[copies] *= vocabulary.chance(paths.before[copies], words) / vocabulary.promises[nodes]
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
