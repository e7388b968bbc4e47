"""From the probabilities of phones to cues, phones and curves."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Floats, Floats32, Indices, runs
from ..core.phones import BREATH, SHAPE_OF
from ..core.timeline import Cue, Curves, Phone
from ..core.visemes import SHAPES, SILENCE, TONGUE_UP, VISEMES, VOLUME, VOWELS
from .features import FRAME_RATE, frame_times
from .matrices import product
from .phones import BEST, NEAREST, NUMBER, PAUSE, PHONES, POSSIBLE, TONGUE_TIP

REST, CLOSED = VISEMES.index(SILENCE), VISEMES.index("PP")

# The decoder earns 1 for each frame that shows the best shape for its phone, and pays for each change of shape.
SECOND_BEST = 0.95
SWITCH_COST = 0.6
LIP_ODDS = 1.3  # the network misses more closures than it makes up
SILENT_CLOSURE = 4  # frames
NOTE, PLAINLY_OTHER = 30, 0.3  # the frames of vowels that may be one note, and the lead in chance that parts two
# A burst of sound this far from others is speech only if the network is sure of this many of its frames.
APART, SURE_FRAMES, SURE = 40, 8, 0.95

SHORTEST_PIECE, LONGEST_PIECE = 1000, 2500  # frames
_LANE, _RUN_UP = 1000, 100  # frames
_SMOOTHING = np.array([1, 3, 4, 3, 1]) / 12
_BREATH = NUMBER["hh"]
_VOWELS = [VISEMES.index(vowel) for vowel in VOWELS]

# A take's phones are ARPAbet's, in which a diphthong's halves are one.
_SYMBOLS = (SILENCE, BREATH, *SHAPE_OF)
# [phone, symbol]
_SPELT = np.array([[NEAREST.get(p, p.rstrip("2")) == symbol for symbol in _SYMBOLS] for p in PHONES], np.float32)
# A frame's share of what a change costs: a phone must be heard for a few frames to be told from its neighbour.
_PHONE_GAIN = 0.3
_PHONE_CHUNK = 100_000  # frames searched at once, which bounds the memory


def run_edges(labels: Indices) -> Indices:
    """The frame at which each run of one label starts, and then the end of the last."""
    return np.flatnonzero(np.diff(labels, prepend=labels[:1] - 1, append=labels[-1:] - 1))


def pieces(probabilities: Floats32) -> Iterator[tuple[int, int]]:
    """Stretches short enough to search whole, cut at the clearest pauses."""
    start = 0
    while len(probabilities) - start > LONGEST_PIECE:
        pause = probabilities[start + SHORTEST_PIECE : start + LONGEST_PIECE, PAUSE]
        end = start + SHORTEST_PIECE + int(np.convolve(pause, np.hanning(81), "same").argmax())
        yield start, end
        start = end
    yield start, len(probabilities)


def choose_visemes(probabilities: Floats32) -> Indices:
    """The viseme of each frame that is right for the most frames with the fewest changes."""
    worth = np.maximum(BEST, SECOND_BEST * POSSIBLE)
    worth[_BREATH] = POSSIBLE[_BREATH]
    odds = 1 + (LIP_ODDS - 1) * BEST[:, CLOSED, None]
    gains = np.divide(product(probabilities, odds * worth), product(probabilities, odds))
    # After a pause only the burst of a p or b is heard, too briefly to earn a cue. The lips were shut before it.
    bursts = sliding_window_view(np.pad(gains[:, CLOSED], (0, SILENT_CLOSURE)), SILENT_CLOSURE + 1).max(axis=1)
    shut = gains[:, REST] * bursts
    gains[:, CLOSED] += shut
    gains[:, REST] -= shut
    # A voice under music is plainly there, though no one shape is sure. So rest is weighed against them all.
    best, speaking = np.delete(gains, REST, axis=1).max(axis=1) + 1e-3, 1 - gains[:, REST] + 1e-3
    gains[:, REST] *= np.minimum(best / speaking, 1)
    visemes = best_path(gains)
    _hold_notes(visemes, probabilities)
    for start, end in runs(visemes != REST, bridging=APART):
        if np.sum(probabilities[start:end, PAUSE] + probabilities[start:end, _BREATH] < 1 - SURE) < SURE_FRAMES:
            visemes[start:end] = REST
    return visemes


def _hold_notes(visemes: Indices, probabilities: Floats32) -> None:
    """In a long run of vowels, each gives way to its neighbour unless it is plainly another vowel."""
    for start, end in runs(np.isin(visemes, _VOWELS)):
        note = visemes[start:end]
        while end - start >= NOTE and len(edges := run_edges(note)) > 2:
            shapes, lengths = note[edges[:-1]], np.diff(edges)
            means = product(np.add.reduceat(probabilities[start:end], edges[:-1]), BEST) / lengths[:, None]
            lead, part, shape = min(  # `means` is [part, viseme]
                (means[part, shapes[part]] - means[part, shapes[other]], part, shapes[other])
                for part in range(len(shapes))
                for other in (part - 1, part + 1)
                if 0 <= other < len(shapes)
            )
            if lead > PLAINLY_OTHER:
                break
            note[edges[part] : edges[part + 1]] = shape


def best_path(gains: Floats32) -> Indices:
    """Viterbi search, in lanes side by side. Their paths have long since met where one hands over to the next."""
    frames = len(gains)
    lane, run_up = (frames, 0) if frames <= _LANE else (_LANE, _RUN_UP)
    padded = np.pad(gains, ((run_up, run_up + -frames % lane), (0, 0)))
    scores = sliding_window_view(padded, lane + 2 * run_up, axis=0)[::lane].transpose(2, 0, 1).copy()
    for before, now in pairwise(scores):
        before -= before.max(axis=1, keepdims=True)
        now += np.maximum(before, -SWITCH_COST)
    path, lanes = scores.argmax(axis=2), np.arange(scores.shape[1])
    for step in range(len(path) - 1, 0, -1):
        np.copyto(path[step - 1], path[step], where=scores[step - 1, lanes, path[step]] >= -SWITCH_COST)
    return np.asarray(path[run_up : run_up + lane].T.ravel()[:frames])


def make_cues(visemes: Indices, probabilities: Floats32) -> tuple[Cue, ...]:
    """A cue's confidence is the chance that its shape fits, averaged over its frames."""
    fits = product(probabilities, POSSIBLE)[np.arange(len(visemes)), visemes]
    edges = run_edges(visemes)
    confidences = np.minimum(np.add.reduceat(fits, edges[:-1]) / np.diff(edges), 1).round(3)
    return tuple(
        Cue(start / FRAME_RATE, end / FRAME_RATE, VISEMES[visemes[start]], confidence)
        for (start, end), confidence in zip(pairwise(edges.tolist()), confidences.tolist(), strict=True)
        if visemes[start] != REST
    )


def make_phones(visemes: Indices, probabilities: Floats32) -> tuple[Phone, ...]:
    """The likeliest phones among those that the chosen shapes can show, by the same search."""
    ruled_out = product(POSSIBLE.T, _SPELT) == 0  # [viseme, symbol]
    phones = []
    for first in range(0, len(visemes), _PHONE_CHUNK):
        chunk = slice(first, first + _PHONE_CHUNK)
        gains = _PHONE_GAIN * product(probabilities[chunk], _SPELT)
        gains[ruled_out[visemes[chunk]]] = -3 * SWITCH_COST
        phones.append(best_path(gains))
    path = np.concatenate(phones)
    return tuple(
        Phone(start / FRAME_RATE, end / FRAME_RATE, _SYMBOLS[path[start]])
        for start, end in pairwise(run_edges(path).tolist())
        if visemes[start] != REST
    )


def make_curves(visemes: Indices, probabilities: Floats32, level: Floats32, wordless: Sequence[Cue]) -> Curves:
    """Half the chosen shape and half the odds of each, so that the curves agree with the cues and keep their doubt."""
    speaking, sure = visemes != REST, np.full(len(visemes), REST)
    for cue in wordless:
        sure[round(cue.start * FRAME_RATE) : round(cue.end * FRAME_RATE)] = VISEMES.index(cue.viseme)
    odds = product(probabilities, BEST * (np.arange(len(BEST)) != _BREATH)[:, None])
    channels = {}
    for shape in SHAPES:
        number = VISEMES.index(shape)
        chosen = (visemes == number) * (1 + probabilities[:, _BREATH])
        channels[shape] = _smooth(np.where(sure == REST, (chosen + odds[:, number] * speaking) / 2, sure == number))
    channels[VOLUME] = level.astype(np.float64)
    channels[TONGUE_UP] = _smooth(probabilities[:, TONGUE_TIP].sum(axis=1) * speaking)
    return Curves(frame_times(len(visemes)), channels)


def _smooth(weights: Floats32) -> Floats:
    # Rounded down, so that the shapes never add up to more than 1.
    smooth = np.convolve(np.pad(weights, len(_SMOOTHING) // 2), _SMOOTHING, "valid")
    return np.asarray(np.floor(smooth * 999.99) / 1000)
