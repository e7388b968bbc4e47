"""Where the words of one reading of a line lie in another, by Needleman and Wunsch's alignment of their cues."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..timeline import Take, Word
from ..visemes import TOUCHING, VISEMES, VOWELS
from ..warps import Warp, played_at
from ..words import Guess

PAUSE = 0.15  # seconds. So far into a pause, a moment also keeps its distance from the word
INSTANT = 1e-6
CUES_A_WORD = 4  # where a take has no words
BAND = 400  # cues to each side of the best path so far
GAP, NEAR, FAR = 0.7, 0.5, 1.2  # what it costs to leave out a cue, and to pair it with a like or an unlike one
LIKENESS, LIKE_SURROUNDINGS = 0.5, 0.55  # that a word needs, to be found by its cues
SURROUNDINGS = 12  # cues to each side
_KINDS = (VOWELS, TOUCHING, ("TH", "DD", "kk", "nn", "RR"), ("CH", "SS"))
_ALIKE = np.array([[any(a in kind and b in kind for kind in _KINDS) for b in VISEMES] for a in VISEMES])
_COSTS = np.where(np.eye(len(VISEMES)), 0, np.where(_ALIKE, NEAR, FAR))


@dataclass(frozen=True, eq=False)
class Rereading:
    """Times are the earlier take's. A moment in a pause belongs to the nearer word."""

    words: tuple[Word, ...]
    found: Mask
    passages: tuple[tuple[float, float], ...]  # words that were found, and still follow each other
    warp: Warp

    def moved(self, times: Floats) -> Floats:
        return played_at(self.warp, times)

    def moved_spans(self, edges: Floats) -> Floats:
        """[span, start or end]. A pause that is new between two words goes to neither."""
        return self.moved(edges.reshape(-1, 2) + np.array([3, -3]) * INSTANT).round(4)

    def word_at(self, times: Floats) -> Indices:
        return np.asarray(np.searchsorted(self._borders[1:-1], times))

    def has_place(self, times: Floats) -> Mask:
        return np.asarray(self.found[self.word_at(times)])

    @cached_property
    def _borders(self) -> Floats:
        return _borders(self.words)


class _Spelling(NamedTuple):
    """A take's words, and a row for each of its cues."""

    words: list[Word]
    edges: Floats  # [cue, start or end]
    visemes: Indices
    owners: Indices  # the word that it is in
    texts: Indices  # [cue, as edited or as heard]: equal for equal words, and 0 for no word
    known: Mask  # its word is no guess


def reread(old: Take, heard: Take, new: Take) -> Rereading:
    """`old` is the earlier take as it was edited, and `heard` as it was analysed. Both it and `new` have cues."""
    numbers = {"": 0}
    first, second = _spelled(old, heard, numbers), _spelled(new, new, numbers)
    partners = _aligned(first, second)
    paired = partners >= 0
    same_text = paired & _same_text(first.texts, second.texts[partners, 0])
    other_text = paired & ~same_text & first.known & second.known[partners]
    likeness = np.maximum(1 - _COSTS[first.visemes, second.visemes[partners]], 0) * (paired & ~other_text)
    likeness[same_text] = 1
    window = np.ones(2 * SURROUNDINGS + 1)
    # Any words can be picked out of a longer line, so the cues that were passed over count against them.
    weights = np.ones(len(partners))
    weights[np.flatnonzero(paired)[1:]] += np.minimum(np.diff(partners[paired]) - 1, 2)
    sums, counts = (np.convolve(each, window)[SURROUNDINGS:-SURROUNDINGS] for each in (likeness, weights))
    around = sums / counts

    found, knots, ranges = np.zeros(len(first.words), bool), [], {}
    for number, members in groupby(range(len(partners)), first.owners.__getitem__):
        cues = np.array(list(members))
        is_written = (same_text[cues] & first.known[cues] & second.known[partners[cues]]).any()
        least = LIKE_SURROUNDINGS / 2 if is_written else LIKE_SURROUNDINGS
        if around[cues].mean() >= least and (is_written or likeness[cues].mean() >= LIKENESS):
            cues = cues[same_text[cues] if same_text[cues].any() else paired[cues]]
            word, edges = first.words[number], second.edges[partners[cues]]
            last, other = partners[cues[-1]], second.words[second.owners[partners[cues[0]]]]
            start, end = other[:2] if same_text[cues[0]] else (edges[0, 0], edges[-1, 1])
            spans = np.stack([first.edges[cues], edges], axis=2)  # [cue, start or end, then or now]
            spans[0, 0], spans[-1, 1] = (word.start, start), (word.end, end)
            knots += spans.tolist()
            found[number], ranges[number] = True, (second.owners[partners[cues[0]]], second.owners[last])
    return Rereading(tuple(first.words), found, tuple(_passages(first.words, ranges)), _warp(knots))


def _spelled(take: Take, heard: Take, numbers: dict[str, int]) -> _Spelling:
    cues = take.cues or ()
    edges = np.array([cue[:2] for cue in cues])
    places = _places(take.words, edges.mean(axis=1))
    # Cues outside any word make words of their own, named for their shapes.
    is_first = (np.diff(places, prepend=-2) != 0) | ((places < 0) & (edges[:, 0] - np.roll(edges[:, 1], 1) >= PAUSE))
    since = np.arange(len(cues)) - np.maximum.accumulate(np.arange(len(cues)) * is_first)
    is_first |= (places < 0) & (since % CUES_A_WORD == 0)
    words = []
    for part in np.split(np.arange(len(cues)), np.flatnonzero(is_first)[1:]):
        text = take.words[places[part[0]]].text if places[part[0]] >= 0 else "-".join(cues[at].viseme for at in part)
        words.append(Word(cues[part[0]].start, cues[part[-1]].end, text))
    texts = []
    for tier in (take.words, heard.words):
        letters = ("".join(filter(str.isalnum, word.text.casefold())) for word in tier)
        each = np.array([*(numbers.setdefault(text, len(numbers)) for text in letters), 0])
        texts.append(each[_places(tier, edges.mean(axis=1))])
    known = np.array([*(not isinstance(word, Guess) for word in take.words), False])[places]
    visemes = np.array([VISEMES.index(cue.viseme) for cue in cues])
    return _Spelling(words, edges, visemes, np.cumsum(is_first) - 1, np.transpose(texts), known)


def _places(words: Sequence[Word], times: Floats) -> Indices:
    """The word that sounds at each time, or -1."""
    places = np.searchsorted([word.start for word in words], times, "right") - 1
    return np.where(times < np.array([*(word.end for word in words), -math.inf])[places], places, -1)


def _same_text(old: Indices, new: Indices) -> Mask:
    return np.asarray((new > 0) & ((old[..., 0] == new) | (old[..., 1] == new)))


def _aligned(old: _Spelling, new: _Spelling) -> Indices:
    """For each old cue its partner among the new, or -1. The band keeps time and memory linear."""
    size = min(2 * BAND, len(new.visemes))
    gaps = GAP * np.arange(size + 1)
    totals, first, rows = gaps, 0, []  # totals[n] has used up `first + n` of the new cues
    for viseme, texts, known in zip(old.visemes, old.texts, old.known, strict=True):
        step = min(max(int(totals.argmin()) - BAND, 0), len(new.visemes) - size - first)
        totals, first = np.append(totals[step:], totals[-1] + gaps[1 : step + 1]), first + step
        band = slice(first, first + size)
        is_same, are_known = _same_text(texts, new.texts[band, 0]), known & new.known[band]
        costs = _COSTS[viseme, new.visemes[band]] - is_same * np.where(are_known, 1, 0.3) + (are_known & ~is_same) * 0.5
        paired, skipped = np.append(math.inf, totals[:-1] + costs), totals + GAP
        best = np.minimum(paired, skipped)
        totals = np.minimum.accumulate(best - gaps) + gaps
        rows.append((first, np.packbits([totals < best - 1e-9, paired <= skipped], axis=1)))
    partners, used = np.full(len(rows), -1), first + size
    for number, (first, bits) in reversed(list(enumerate(rows))):
        is_inserted, is_paired = np.unpackbits(bits, axis=1)
        used = first + np.flatnonzero(is_inserted[: min(used - first, size) + 1] == 0)[-1]
        if is_paired[used - first]:
            partners[number] = used = used - 1
    return partners


def _borders(words: Sequence[Word]) -> Floats:
    edges = np.array([word[:2] for word in words])
    return np.concatenate([[-math.inf], (edges[:-1, 1] + edges[1:, 0]) / 2, [math.inf]])


def _passages(words: Sequence[Word], ranges: dict[int, tuple[int, int]]) -> Iterator[tuple[float, float]]:
    """`ranges` has, for each word that was found, the first and the last of the new words that it lies on."""
    borders = _borders(words).tolist()
    joined = {number for number in ranges if number - 1 in ranges and ranges[number][0] - ranges[number - 1][1] <= 1}
    firsts, lasts = (each for each in ranges if each not in joined), (each for each in ranges if each + 1 not in joined)
    for first, last in zip(firsts, lasts, strict=True):
        yield max(borders[first], words[first].start - PAUSE), min(borders[last + 1], words[last].end + PAUSE)


def _warp(cues: Sequence[Sequence[Sequence[float]]]) -> Warp:
    """From each cue's ends, then and now. It rises on both sides, so a new pause takes up an instant before."""
    points: list[tuple[float, float]] = []
    for knots in cues:
        if points and (room := min(min(np.subtract(knots[0], points[-1])) / 3, PAUSE)) > 0:
            points += [(points[-1][0] + room, points[-1][1] + room), (knots[0][0] - room, knots[0][1] - room)]
        for old, new in knots:
            before = points[-1] if points else (-math.inf, -math.inf)
            points.append((max(old, before[0] + INSTANT), max(new, before[1] + INSTANT)))
    return tuple(points)
