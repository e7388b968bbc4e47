"""Fits words to the network's phone probabilities, skipping words not said and passing over sound not written."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Floats32, Indices, runs
from .matrices import product
from .phones import BEST, ENGLISH_VOWELS, NUMBER, PAUSE, PHONES, PLAIN_VOWELS, Word

STRAY = -1  # in place of a phone: sound that no word accounts for
# Scores and costs are logarithms of probability.
PAUSE_COST = 2.0
UNREAD_DISCOUNT = 0.3  # stray sound is expected where a word could not be read
ON_TIME = 2.0  # for a word that starts when it is due. Times may be wrong, so none is punished for being late
HELD, DRIFT = 20, 0.05  # after so many frames a sung vowel may be heard as any, at this cost
_LEAST_FRAMES = {phone: 2 if f"{phone[:2]}2" in NUMBER else 3 for phone in PHONES}


def _kinship() -> Floats32:
    """[heard, written]: how well one phone stands in for another."""
    kin = 0.3 * product(BEST, BEST.T)
    # The plain vowels differ from one language to the next, and Japanese whispers two of them away after a hiss.
    kin[ENGLISH_VOWELS, PLAIN_VOWELS] += 0.05
    kin[PLAIN_VOWELS, PLAIN_VOWELS] += 0.01
    hisses = [NUMBER[phone] for phone in ("s", "sh", "ch", "ts", "fu", "hh")]
    kin[np.ix_(hisses, [NUMBER["uu"], NUMBER["i"]])] += 0.05
    kin[[NUMBER[phone] for phone in ("ah", "aa", "ao", "uh", "a")], NUMBER["er"]] += 0.6  # many drop the r
    np.fill_diagonal(kin, 1)
    return np.asarray(kin, np.float32)


_KIN = _kinship()


class Costs(NamedTuple):
    stray: float  # for each frame
    skip: float  # for leaving words out, besides 1 for each of their phones
    leap: float = np.inf  # from any word to any other, as at a retake
    refrain: float = np.inf  # from the end of a line to the start of any, as to a chorus that is written once


class Alignment(NamedTuple):
    """For each frame. Between words, `words` is -1 and `phones` is PAUSE or STRAY."""

    phones: Indices
    words: Indices
    fit: Floats32  # 0 where the network's own best guess was taken, else below


def align(
    probabilities: Floats32,
    words: Sequence[Word],
    costs: Costs,
    *,
    lines: Sequence[int] = (),
    start: int | None = None,
    due: Floats | None = None,
) -> Alignment:
    """The best path through the words, of which those numbered in `lines` begin a line.

    With `start`, the sound is an excerpt that most likely begins at that word, and may end at any.
    `due` has the first and last frame at which each word is expected.
    """
    scores = np.log(product(probabilities, _KIN) + 1e-4)
    scores -= scores.max(axis=1, keepdims=True)
    vowels = slice(ENGLISH_VOWELS.start, None)
    for first, end in runs(probabilities[:, vowels].sum(axis=1) > 0.7):
        scores[first + HELD : end, vowels] = scores[first + HELD : end, vowels].clip(-DRIFT)
    phones, owners = np.full(len(scores), STRAY), np.full(len(scores), -1)
    if any(words):
        _Lattice(words, costs, lines, due).search(scores, start, phones, owners)
    phones[(owners < 0) & (scores[:, PAUSE] > -costs.stray)] = PAUSE
    fit = np.where(phones == STRAY, -costs.stray, scores[np.arange(len(scores)), phones])
    return Alignment(phones, owners, fit.astype(np.float32))


class _Lattice:
    """Each pronunciation is a chain of states. Junction n, with its gap state, lies before readable word n."""

    def __init__(self, words: Sequence[Word], costs: Costs, lines: Sequence[int], due: Floats | None) -> None:
        self.readable = np.flatnonzero([bool(word) for word in words])
        ways = [word for word in words if word]
        chains = [[NUMBER[p] for p in way for _ in range(_LEAST_FRAMES[p])] for word in ways for way in word]
        lengths = [len(chain) for chain in chains]
        self.phones = np.concatenate(chains)
        self.lasts = np.cumsum(lengths) - 1
        self.firsts = self.lasts - lengths + 1
        self.chain_words = np.repeat(np.arange(len(ways)), [len(word) for word in ways])
        self.first_chains = np.searchsorted(self.chain_words, np.arange(len(ways)))
        self.phones_before = np.cumsum([0] + [len(word[0]) for word in ways], dtype=np.float32)
        unread = np.diff(self.readable, prepend=-1, append=len(words)) > 1
        self.stray_scores = (-costs.stray * np.where(unread, UNREAD_DISCOUNT, 1)).astype(np.float32)
        self.costs = costs
        self.due = due[self.readable].T if due is not None and np.isfinite(due).any() else None
        self.line_ends = np.searchsorted(self.readable, [*lines, len(words)])

    def search(self, scores: Floats32, start: int | None, phones: Indices, owners: Indices) -> None:
        """Fills in `phones` and `owners` for the frames of words."""
        states, gaps, junctions = self._forward(scores, start)
        frame = len(scores)
        at_end = junctions[frame]
        junction = self._origin(at_end, len(self.readable)) if start is None else int(at_end.argmax())
        while frame > 0:
            if gaps[frame, junction] >= junctions[frame, junction]:
                frame -= 1
                while frame and gaps[frame, junction] >= self._skipping(junctions[frame])[junction] - PAUSE_COST:
                    frame -= 1
            else:
                junction -= 1
                chains = np.flatnonzero(self.chain_words == junction)
                chain = chains[states[frame, self.lasts[chains]].argmax()]
                state, first = int(self.lasts[chain]), int(self.firsts[chain])
                while state >= first:
                    frame -= 1
                    phones[frame], owners[frame] = self.phones[state], self.readable[junction]
                    entry = (
                        states[frame, state - 1]
                        if state > first
                        else self._entering(self._skipping(junctions[frame]), frame)[junction]
                    )
                    state -= int(entry >= states[frame, state])
            junction = self._origin(junctions[frame], junction)

    def _forward(self, scores: Floats32, start: int | None) -> tuple[Floats32, Floats32, Floats32]:
        """The best score of every state, gap and junction after each number of frames."""
        states = np.full((len(scores) + 1, len(self.phones)), -np.inf, np.float32)
        gaps = np.full((len(scores) + 1, len(self.readable) + 1), -np.inf, np.float32)
        junctions = gaps.copy()
        junctions[0] = -np.inf if start is None else -self.costs.skip
        junctions[0, np.searchsorted(self.readable, start or 0)] = 0
        gap_scores = np.maximum(scores[:, PAUSE, None], self.stray_scores)
        for frame, row in enumerate(scores):
            entries = self._skipping(junctions[frame])
            old, new = states[frame], states[frame + 1]
            new[1:] = old[:-1]
            new[self.firsts] = self._entering(entries, frame)[self.chain_words]
            np.maximum(new, old, out=new)
            new += row[self.phones]
            gaps[frame + 1] = junctions[frame + 1] = np.maximum(gaps[frame], entries - PAUSE_COST) + gap_scores[frame]
            after_words = junctions[frame + 1, 1:]
            np.maximum(after_words, np.maximum.reduceat(new[self.lasts], self.first_chains), out=after_words)
        return states, gaps, junctions

    def _entering(self, entries: Floats32, frame: int) -> Floats32:
        """The score with which each word can begin."""
        if self.due is None:
            return entries
        return np.asarray(entries[:-1] + np.float32(ON_TIME) * ((self.due[0] <= frame) & (frame <= self.due[1])))

    def _skipping(self, junctions: Floats32) -> Floats32:
        """The score with which each junction can be left: its own, or another's less the cost of getting there."""
        best = np.maximum.accumulate(junctions + self.phones_before) - self.phones_before - self.costs.skip
        np.maximum(best, np.maximum(junctions, junctions.max() - self.costs.leap), out=best)
        ends = self.line_ends
        best[ends] = np.maximum(best[ends], junctions[ends].max() - self.costs.refrain)
        return np.asarray(best)

    def _origin(self, junctions: Floats32, target: int) -> int:
        """The junction from which `target` was reached: itself, unless the order of the words was left."""
        costs = np.full(len(junctions), self.costs.leap)
        if target in self.line_ends:
            costs[self.line_ends] = self.costs.refrain
        skips = self.costs.skip + self.phones_before[target] - self.phones_before[:target]
        costs[:target], costs[target] = np.minimum(costs[:target], skips), 0
        return int((junctions - costs).argmax())
