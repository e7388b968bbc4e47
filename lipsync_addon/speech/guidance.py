"""Lets a transcript correct what the network heard, but only where the two plainly tell the same story."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, groupby, pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Floats32, Indices, Mask
from ..core.messages import Message
from .alignment import STRAY, Alignment, Costs, align
from .decoding import CLOSED, NOTE, REST, pieces, run_edges
from .features import FRAME_RATE
from .matrices import product
from .phones import BEST, ENGLISH_VOWELS, NUMBER, PAUSE, Word
from .text import Script
from .words import Said

COSTS = Costs(stray=3.5, skip=16.0, leap=45.0, refrain=22.0)
TRUST = 0.9  # the transcript's share of the probability, where it is followed
# A passage is words in their written order, with no more stray frames than this between two of them.
MOST_STRAY = 12
LEAST_PHONES = 12  # a shorter passage could fit by chance
WORST_PASSAGE, WORST_WORD, WORST_PHONE = -0.9, -2.0, -7.0  # mean fit
# From a poor microphone or in a strange accent nothing fits well. The right words still fit far better than decoys do.
WORST_UNCLEAR, DECOY_SHARE = -1.5, 0.7
LEAST_UNCLEAR = 40  # phones, or else nearly the whole text: a part of any text fits somewhere
UNSKIPPED = Costs(stray=COSTS.stray, skip=1e4)
NEXT_WORDS, NEXT_FRAMES = 5, 50
LEEWAY = 0.5  # seconds by which a word may lie outside the times of its line
# A phone of more frames than this may have swallowed a word that was not written: there each frame must fit.
LONG_PHONE, WORST_FRAME = 8, -3.0

WHOLE_PHONES = 2500  # a text this short, such as a song's, is offered whole to every piece
SPARE_PHONES = 60  # offered on each side of where a piece seems to be
GRAM = 5  # shapes in a row that place a piece in the transcript
MOST_PLACES = 64  # of each gram, nearest first
_SHAPE = BEST.argmax(axis=1)
_LISTED = 5

Passage = tuple[slice, Indices]  # its frames, and the numbers of its words


class Followed(NamedTuple):
    settled: Mask  # the frames
    words: list[Said]
    notes: list[Message]  # on the words that could not be used


def follow(probabilities: Floats32, script: Script, progress: Callable[[float], None]) -> Followed:
    """Changes `probabilities` in place."""
    used, settled = np.zeros(len(script.words), np.bool_), np.zeros(len(probabilities), np.bool_)
    if not any(script.words):
        return Followed(settled, [], _notes(script, used))
    index, lines, owners = _Index(script.words), np.array(script.line_starts), np.array(script.owners)
    said: list[Said] = []
    expected = 0
    due = (np.array(script.times)[owners] + (-LEEWAY, LEEWAY)) * FRAME_RATE
    for start, end in pieces(probabilities):
        piece = probabilities[start:end]
        first, last = index.locate(_heard_shapes(piece), int(index.starts[expected]))
        words, whole = script.words[first:last], len(piece) == len(probabilities)
        alignment = align(
            piece,
            words,
            COSTS,
            lines=(lines[slice(*np.searchsorted(lines, [first, last]))] - first).tolist(),
            start=None if whole else min(max(expected - first, 0), len(words)),
            due=due[first:last] - start,
        )
        for frames, numbers in _believed(piece, words, alignment, index.starts[-1], due[first:last] - start, whole):
            settled[start:end][frames] = _lean(piece[frames], alignment, frames)
            used[first + numbers] = True
            expected = int(first + numbers[-1] + 1)
            spoken = frames.start + np.flatnonzero(alignment.words[frames] >= 0)
            written = owners[first + alignment.words[spoken]]
            # A word that is sung again after a rest is another.
            rests = np.flatnonzero(np.diff(spoken) > FRAME_RATE) + 1
            for a, b in pairwise(np.union1d(run_edges(written), rests)):
                span, number = start + spoken[a:b], int(written[a])
                said.append(Said(int(span[0]), int(span[-1]) + 1, script.written[number], number))
        progress(end / len(probabilities))
    return Followed(settled, said, _notes(script, used))


def _heard_shapes(probabilities: Floats32) -> bytes:
    shapes = product(probabilities, BEST).argmax(axis=1).tolist()
    lasting = (shape for shape, frames in groupby(shapes) if shape != REST and len(list(frames)) > 1)
    return bytes(shape for shape, _ in groupby(lasting))


class _Index:
    """Finds a piece in the transcript afresh each time, so retakes, cuts and long ad-libs cannot derail it."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.starts = np.cumsum([0] + [len(word[0]) if word else 0 for word in words])  # in phones
        shapes = _SHAPE[[NUMBER[phone] for word in words if word for phone in word[0]]]
        changes = np.flatnonzero(np.diff(shapes, prepend=-1))
        text = bytes(shapes[changes].tolist())
        self.places: dict[bytes, list[int]] = defaultdict(list)
        for number, place in enumerate(changes.tolist()):
            self.places[text[number : number + GRAM]].append(place)

    def locate(self, heard: bytes, expected: int) -> tuple[int, int]:
        """The range of words that holds the most of `heard`; of ranges nearly as good, the nearest to `expected`."""
        length, total = int(1.3 * len(heard)) + 1, int(self.starts[-1])
        if total <= WHOLE_PHONES:
            return 0, len(self.starts) - 1
        votes = np.zeros(total + length + 1)
        for gram in {heard[number : number + GRAM] for number in range(len(heard) - GRAM + 1)}:
            places = self.places.get(gram, [])
            first = max(bisect_left(places, expected) - MOST_PLACES // 2, 0)
            votes[places[first : first + MOST_PLACES]] += 1
        running = np.cumsum(votes) - votes
        support = running[length:] - running[:-length]
        good = np.flatnonzero(support >= 0.85 * support.max())
        start = int(good[np.abs(good - expected).argmin()])
        spare = SPARE_PHONES + length // 5
        first = int(np.searchsorted(self.starts[1:], start - spare))
        return first, int(np.searchsorted(self.starts[:-1], start + length + spare))


def _passages(alignment: Alignment, words: Sequence[Word]) -> Iterator[Passage]:
    spoken = np.flatnonzero(alignment.words >= 0)
    strays = np.cumsum(alignment.phones == STRAY)[spoken]
    steps = np.diff(alignment.words[spoken])
    # A laugh, or a word that could not be read, accounts for the sound in its place.
    is_expected = np.array([not word for word in (*words, ())])[alignment.words[spoken[:-1]] + 1] & (steps == 2)
    breaks = np.flatnonzero((np.diff(strays) > MOST_STRAY) & ~is_expected | (steps > 2) | (steps < 0)) + 1
    for frames in np.split(spoken, breaks) if len(spoken) else ():
        yield slice(frames[0], frames[-1] + 1), np.unique(alignment.words[frames])


def _believed(
    piece: Floats32, words: Sequence[Word], alignment: Alignment, total: int, due: Floats, whole: bool
) -> list[Passage]:
    """The passages that fit too well for chance. `total` counts the phones of the whole transcript."""

    def fits(passage: Passage, is_expected: bool) -> bool:
        frames, numbers = passage
        fit = alignment.fit[frames][alignment.words[frames] >= 0].mean()
        phones = [phone for number in numbers for phone in words[number][0]]
        if fit > WORST_PASSAGE:
            return bool(is_expected or len(phones) >= min(LEAST_PHONES, total) or _is_on_time(passage, due))
        if fit <= WORST_UNCLEAR or not (is_expected or len(phones) >= min(LEAST_UNCLEAR, 0.8 * total)):
            return False
        return bool(-alignment.fit[frames].sum() < DECOY_SHARE * _decoy_misfit(piece[frames], phones))

    passages = list(_passages(alignment, words))
    alone = [fits(passage, False) for passage in passages]
    believed = list(alone)
    # In a short sound, one that goes on from another or leads into it is expected. A song has too many that might.
    for place, ((before, earlier), (after, later)) in enumerate(pairwise(passages)):
        is_next = 0 < later[0] - earlier[-1] <= NEXT_WORDS and after.start - before.stop <= NEXT_FRAMES
        if whole and is_next and alone[place] != alone[place + 1]:
            believed[place + alone[place]] = fits(passages[place + alone[place]], True)
    return list(compress(passages, believed))


def _is_on_time(passage: Passage, due: Floats) -> bool:
    """Whether it is whole lines, said when the transcript says."""
    frames, numbers = passage
    starts, ends = due[numbers].T
    return bool(
        starts[0] <= frames.start and frames.stop <= ends[-1] and np.isin(due[:, 0], starts).sum() == len(starts)
    )


def _decoy_misfit(probabilities: Floats32, phones: list[str]) -> float:
    """How badly the same phones fit in other orders."""
    half = len(phones) // 2
    orders = (phones[::-1], phones[half:] + phones[:half], phones[:half][::-1] + phones[half:][::-1])
    decoys = ([(tuple(order[first : first + 4]),) for first in range(0, len(order), 4)] for order in orders)
    return -float(np.mean([align(probabilities, decoy, UNSKIPPED).fit.sum() for decoy in decoys]))


def _lean(probabilities: Floats32, alignment: Alignment, span: slice) -> Mask:
    """Moves probability to the aligned phones, except those that were clearly not said. Returns where it did."""
    phones, words, fit = alignment.phones[span], alignment.words[span], alignment.fit[span]
    phone_fit, lengths = _mean_of_runs(fit, phones)
    # Closures are the hardest to hear, so they are kept even in a word that fits badly.
    in_its_word = (_mean_of_runs(fit, words)[0] > WORST_WORD) | (_SHAPE[phones] == CLOSED)
    # A sung vowel strays far from the spoken one, and is still the one that is written.
    sung = (lengths >= NOTE) & (phones >= ENGLISH_VOWELS.start) & (probabilities.argmax(axis=1) >= ENGLISH_VOWELS.start)
    swallowed = (lengths > LONG_PHONE) & (fit < WORST_FRAME) & ~sung
    # Nor does a text say how long a note is drawn out, or what is sung between its words.
    swallowed |= (phones == PAUSE) & (lengths > LONG_PHONE) & (fit < 0)
    frames: Mask = (phone_fit > WORST_PHONE) & in_its_word & ~swallowed & (phones != STRAY)
    probabilities[frames] *= 1 - TRUST
    probabilities[frames, phones[frames]] += TRUST
    # A word that a band hides is still sung.
    hidden = np.flatnonzero((words >= 0) & ~frames)
    probabilities[hidden, phones[hidden]] += probabilities[hidden, PAUSE]
    probabilities[hidden, PAUSE] = 0
    return frames


def _mean_of_runs(values: Floats32, labels: Indices) -> tuple[Floats32, Indices]:
    """For each frame, the mean value and the length of the run of one label that it lies in."""
    edges = run_edges(labels)
    lengths = np.diff(edges)
    return np.repeat(np.add.reduceat(values, edges[:-1]) / lengths, lengths), np.repeat(lengths, lengths)


def _notes(script: Script, used: Mask) -> list[Message]:
    notes = []
    if script.unread:
        listed = ", ".join(word[:20] for word in script.unread[:_LISTED]) + ", …" * (len(script.unread) > _LISTED)
        notes.append(Message("Transcript words that could not be read were left to the sound: {words}", words=listed))
    # Words between asterisks that are not heard were a direction.
    is_direction = np.isin(script.owners, list(script.stressed)) & ~used
    readable = np.sum(np.array([bool(word) for word in script.words], np.bool_) & ~(is_direction & used.any()))
    if used.sum() < 0.75 * readable:
        notes.append(
            Message(
                "Only {percent}% of the transcript was found in the sound; the rest was left to the sound alone",
                percent=int(100 * used.sum() / readable),
            )
        )
    return notes
