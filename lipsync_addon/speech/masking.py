"""What goes on under a voice: a band that is loud enough to hide the singer, or a hum."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Floats32, Indices, Mask, runs
from ..core.visemes import SILENT_DB
from .matrices import product
from .phones import BEST, CLOSURES, ENGLISH_VOWELS, NUMBER, PAUSE, make_pause

PAUSE_ODDS = 0.25
CLOSURE_ODDS = 0.6  # a closure that is only half heard under a band is no better than chance
SURE, SURE_FRAMES, NEAR = 0.9, 20, 50  # a voice is near if it is this sure in so many frames within so many
MASKED_DB, CLEAR_DB = 12, 18  # by which the loudest tenth of a second nearby exceeds the quietest
LONGEST_GAP, HELD = 60, 20  # frames
CLEAR_CONSONANT, LEAST_CLEAR, PASSAGE = 0.8, 4, 1500  # a probability, in so many frames within so many
SHORTEST_MUSIC = 800  # frames. A short line in noise may well have no clear consonant
_CONSONANTS = slice(PAUSE + 1, NUMBER["n"])  # without n, l, r and the glides, which an instrument can be like
STEADY_DB = 0.25
_TENTH, _REACH, _STEADY_REACH = 10, 20, 5  # frames; tenths to each side


def doubt_pauses(probabilities: Floats32, level: Floats32) -> None:
    """Under a band, not hearing a voice that was there a moment ago says little. Changes `probabilities` in place."""
    near = _nearby(probabilities[:, PAUSE] < 1 - SURE, NEAR) / SURE_FRAMES
    hidden = masked(level)
    probabilities[:, PAUSE] *= PAUSE_ODDS ** (np.minimum(near, 1) * hidden)
    probabilities[:, CLOSURES] *= CLOSURE_ODDS ** hidden[:, None]
    probabilities /= probabilities.sum(axis=1, keepdims=True)


def rule_out_instruments(probabilities: Floats32, level: Floats32, settled: Mask) -> None:
    """A lead guitar can be heard as vowels, but hardly as clear consonants. Changes `probabilities` in place."""
    is_masked = masked(level) > 0.5
    is_clear = product(probabilities[:, _CONSONANTS], BEST[_CONSONANTS]).max(axis=1) > CLEAR_CONSONANT
    is_music = is_masked & (_nearby(is_masked, PASSAGE) > SHORTEST_MUSIC)
    make_pause(probabilities, is_music & (_nearby(is_clear, PASSAGE) < LEAST_CLEAR) & ~settled)


def _nearby(frames: Mask, reach: int) -> Indices:
    """How many are true within `reach` to each side."""
    totals = np.r_[0, np.cumsum(np.pad(frames, reach))]
    return np.asarray(totals[2 * reach + 1 :] - totals[: len(frames)])


def is_steady(level: Floats32) -> Mask:
    """The frames of a hum. No voice holds its level so exactly for a second."""
    around = _nearby(_ranges(level, _STEADY_REACH) < STEADY_DB, _STEADY_REACH)
    return np.asarray((around.repeat(_TENTH)[: len(level)] > 0) & (level > SILENT_DB))


def sing_through(probabilities: Floats32, level: Floats32) -> None:
    """A singer does not shut the mouth for a short gap between held vowels. Changes `probabilities` in place."""
    is_masked, vowels = masked(level) > 0.5, probabilities[:, ENGLISH_VOWELS.start :]
    is_held = np.zeros(len(level), np.bool_)
    for start, end in runs(vowels.sum(axis=1) > SURE):
        is_held[start:end] = end - start >= HELD
    for start, end in runs(probabilities[:, PAUSE] > 0.4):
        near = slice(max(start - 2 * NEAR, 0), end + 2 * NEAR)
        if start > 0 and end < min(start + LONGEST_GAP, len(level)) and is_masked[start] and is_held[near].any():
            last = vowels[max(start - HELD, 0) : end].sum(axis=0) + 1e-9
            vowels[start:end] += probabilities[start:end, PAUSE, None] * (last / last.sum())
            probabilities[start:end, PAUSE] = 0


def masked(level: Floats32) -> Floats32:
    """1 in the frames under a band, whose level never dips as speech does, and 0 in the clear."""
    shares = np.interp(_ranges(level, _REACH), (MASKED_DB, CLEAR_DB), (1, 0))
    return np.asarray(shares.repeat(_TENTH)[: len(level)], np.float32)


def _ranges(level: Floats32, reach: int) -> Floats32:
    """For each tenth of a second, the decibels from the quietest to the loudest tenth nearby."""
    tenths = np.pad(level, (0, -len(level) % _TENTH), "edge").reshape(-1, _TENTH).mean(axis=1)
    return np.asarray(np.ptp(sliding_window_view(np.pad(tenths, reach, "edge"), 2 * reach + 1), axis=1))
