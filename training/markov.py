"""Times Japanese with a hidden Markov model of three states a phone.

The network could do it, but it cuts taps and glides to 30 ms, too brief to see, and takes the closure of a doubled
consonant for a pause. English is timed by such a model too.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.fft import dct
from scipy.ndimage import correlate1d
from scipy.special import softmax

from lipsync_addon.speech.decoding import run_edges
from lipsync_addon.speech.features import BANDS, PEAK, measure, normalise
from lipsync_addon.speech.phones import NUMBER, PAUSE, PHONES
from lipsync_addon.speech.text.japanese import read_kana
from training.clips import RATE, Clip

STATES = 3  # of a phone; a pause has one
MIXTURES = (1, 1, 2, 4, 8, 8)  # Gaussians for each state, round by round
_MOST_FRAMES = 6000  # to fit a state on
_SHORTEST_PAUSE, _LONGEST_CLOSURE = 6, 22  # frames
_FLOOR, _QUIET = -1.3, -1.15  # the peak is 2, and 20 dB are 1; the floor hides how clean a recording is
_STOPS = [NUMBER[phone] for phone in ("p", "t", "k", "b", "d", "g", "ch", "ts", "jh")]


def time_kana(clips: Sequence[Clip], examples: Sequence[Clip], rng: np.random.Generator) -> None:
    """Labels `clips`, whose text is kana, in the manner of `examples`, which have labels."""
    clips = sorted(clips, key=lambda clip: len(clip.labels))
    heard, chains = [_cepstra(clip) for clip in clips], [_chain(clip.text) for clip in clips]
    frames = np.concatenate([*map(_cepstra, examples), *heard])
    known = [_in_thirds(example.labels) for example in examples]
    found: list[np.ndarray] = []
    for mixtures in MIXTURES:
        states = np.concatenate(known + found)
        model = np.stack([_fit(frames, states, state, mixtures, rng) for state in range(STATES * len(PHONES))], 2)
        found = []
        for first in range(0, len(clips), 32):
            found += _search(model, heard[first : first + 32], chains[first : first + 32])
    for clip, cepstra, states in zip(clips, heard, found, strict=True):
        clip.labels = _with_pauses(states // STATES, cepstra[:, 0] < _QUIET * BANDS**0.5)


def _cepstra(clip: Clip) -> np.ndarray:
    mel = 2 * (normalise(measure(clip.samples, RATE, 0, len(clip.labels))[0]) - PEAK) + 2
    cepstra = dct(np.maximum(mel, _FLOOR), norm="ortho")[:, :13]
    return np.hstack([cepstra, correlate1d(cepstra, [-0.2, -0.1, 0, 0.1, 0.2], axis=0, mode="nearest")])


def _chain(text: str) -> np.ndarray:
    """The states in order. Each punctuation mark is a pause."""
    states = [STATES * PAUSE]
    for phrase in re.findall("[ぁ-ゖァ-ヶー]+", text.replace(" ", "")):
        phones = [NUMBER[phone] for mora in read_kana(phrase) for phone in mora[0]]
        states += [STATES * phone + state for phone in phones for state in range(STATES)] + [STATES * PAUSE]
    return np.array(states)


def _in_thirds(labels: np.ndarray) -> np.ndarray:
    thirds = np.concatenate([STATES * np.arange(length) // length for length in np.diff(run_edges(labels))])
    return STATES * labels.astype(int) + thirds * (labels != PAUSE)


def _powers(frames: np.ndarray) -> np.ndarray:
    return np.hstack([frames**2, frames, np.ones_like(frames[:, :1])])


def _fit(frames: np.ndarray, states: np.ndarray, state: int, mixtures: int, rng: np.random.Generator) -> np.ndarray:
    """[power, mixture]: turns the powers of a frame into the logarithm of each Gaussian's density."""
    own = np.flatnonzero(states == state)
    sample = frames[rng.choice(own if len(own) > 50 else len(frames), _MOST_FRAMES)]
    powers, shares = _powers(sample), rng.dirichlet(np.full(mixtures, 0.1), len(sample))
    for _ in range(12):
        totals = shares.sum(axis=0) + 1e-3
        squares, means = np.split(powers[:, :-1].T @ shares / totals, 2)
        variances = np.maximum(squares - means**2, 0) + 0.05 * sample.var(axis=0)[:, None] + 1e-3
        constants = np.log(totals / len(sample)) - (means**2 / variances + np.log(variances)).sum(axis=0) / 2
        weights = np.vstack([-0.5 / variances, means / variances, constants]).astype(np.float32)
        shares = softmax(powers @ weights, axis=1)
    return weights


def _search(model: np.ndarray, heard: list[np.ndarray], chains: list[np.ndarray]) -> list[np.ndarray]:
    """Viterbi search, clips side by side: each one's state in each frame."""
    scores = np.zeros((max(map(len, heard)), len(heard), max(map(len, chains))), np.float32)
    for number, (frames, chain) in enumerate(zip(heard, chains, strict=True)):
        used, places = np.unique(chain, return_inverse=True)
        fits = np.tensordot(_powers(frames), model[:, :, used], 1).max(axis=1)
        scores[: len(frames), number, : len(chain)] = fits[:, places]
    scores[0, :, 1:] = -np.inf
    for before, now in pairwise(scores):
        now[:, 0] += before[:, 0]
        now[:, 1:] += np.maximum(before[:, 1:], before[:, :-1])
    found = []
    for number, (frames, chain) in enumerate(zip(heard, chains, strict=True)):
        path = [len(chain) - 1]
        for row in scores[: len(frames) - 1, number][::-1]:
            path.append(path[-1] - int(path[-1] > 0 and row[path[-1] - 1] > row[path[-1]]))
        found.append(chain[path[::-1]])
    return found


def _with_pauses(phones: np.ndarray, quiet: np.ndarray) -> np.ndarray:
    """Adds the pauses that the text does not mark, and takes out those that were not made."""
    for start, end in pairwise(run_edges(phones)):
        span = slice(start, max(start, end - _LONGEST_CLOSURE * (phones[start] in _STOPS)))
        phones[span][quiet[span]] = PAUSE
    for start, end in pairwise(run_edges(phones)[1:-1]):
        if phones[start] == PAUSE and end - start < _SHORTEST_PAUSE:
            phones[start:end] = phones[end]
    return phones.astype(np.int8)
