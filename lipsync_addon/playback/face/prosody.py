"""What a face answers to in speech: its phrases, its stressed and its high syllables, and its questions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.timeline import Signal, Take
from ...core.visemes import SILENT_DB, VOWELS
from ...core.words import Guess
from ..sizes import directed_sizes
from ..table import cue_table
from .easing import within

PAUSE = 0.25  # seconds that end a phrase
NEIGHBOURHOOD = 1.2  # a vowel stands out from those within this many seconds
# What counts as standing out by 1: semitones, decibels, doublings of length, and a word's amount.
HIGHER, LOUDER, LONGER, BIGGER = 3.0, 6.0, 2.5, 0.15
STRESS_APART, ACCENTS_APART = 0.45, 1.1  # seconds
LEAST_STRESS, LEAST_ACCENT = 0.6, 0.75
HELD_NOTE = 0.45  # seconds
QUESTION_RISE = 4.0  # semitones, into the last vowel of a phrase


class Prosody(NamedTuple):
    """Each has a row for each occurrence, which starts with its start and its end."""

    phrases: Floats
    stresses: Floats  # and then how far the vowel stands out
    accents: Floats  # the same, by pitch above all
    questions: Floats  # their last words
    notes: Floats  # vowels that are held, and the semitones by which each is above those around it


def prosody_of(takes: Sequence[Take]) -> Prosody:
    tables = (np.concatenate(parts) for parts in zip(*map(_prosody, takes), strict=True))
    return Prosody(*(table[np.argsort(table[:, 0], kind="stable")] for table in tables))


def _prosody(take: Take) -> Prosody:
    cues = cue_table(take)
    edges = np.array([cue[:2] for cue in cues]).reshape(-1, 2)
    pauses = np.append(edges[:, 0], np.inf) - np.append(-np.inf, edges[:, 1]) >= PAUSE - 1e-6
    phrases = np.column_stack([edges[pauses[:-1], 0], edges[pauses[1:], 1]])
    vowels = edges[np.array([cue.viseme in VOWELS for cue in cues], bool)]
    middles = vowels.mean(axis=1)

    semitones = 12 * np.log2(_means(take.pitch, vowels, 0.0))
    high = (_above_neighbours(middles, semitones) / HIGHER).clip(-2, 2)
    loud = _above_neighbours(middles, _means(take.level, vowels, SILENT_DB)) / LOUDER
    long = _above_neighbours(middles, np.log2(np.diff(vowels)[:, 0])) / LONGER
    marked = (directed_sizes(Take(amounts=take.amounts), middles) - 1) / BIGGER
    stress = high + loud + long + marked
    sounds = np.array([sound[:2] for sound in take.vocalisations]).reshape(-1, 2)
    is_spoken = ~within(middles, *sounds.T)
    is_held, stress = is_spoken & (np.diff(vowels)[:, 0] > HELD_NOTE), stress * is_spoken
    accent = (high + marked) * is_spoken if np.isfinite(semitones).any() else stress
    return Prosody(
        phrases,
        np.column_stack([vowels, stress])[_peaks(middles, stress, LEAST_STRESS, STRESS_APART)],
        np.column_stack([vowels, accent])[_peaks(middles, accent, LEAST_ACCENT, ACCENTS_APART)],
        _questions(take, phrases, vowels, semitones),
        np.column_stack([vowels, _above_neighbours(middles, semitones)])[is_held],
    )


def _questions(take: Take, phrases: Floats, vowels: Floats, semitones: Floats) -> Floats:
    """Those of the transcript. Without one, the phrases that end on a rise."""
    if take.questions or not all(isinstance(word, Guess) for word in take.words):
        return np.array([word[:2] for word in take.questions or ()]).reshape(-1, 2)
    firsts, lasts = np.searchsorted(vowels[:, 0], phrases[:, 0]), np.searchsorted(vowels[:, 0], phrases[:, 1]) - 1
    lasts = lasts[lasts > firsts + 1]
    return np.asarray(
        vowels[lasts[semitones[lasts] - np.fmax(semitones[lasts - 1], semitones[lasts - 2]) > QUESTION_RISE]]
    )


def _means(signal: Signal | None, stretches: Floats, silent: float) -> Floats:
    """Over each stretch, of what is not silent there, or else NaN."""
    if signal is None:
        return np.full(len(stretches), np.nan)
    return _mean_between(signal.times, np.where(signal.values > silent, signal.values, np.nan), *stretches.T)


def _above_neighbours(times: Floats, values: Floats) -> Floats:
    return np.nan_to_num(values - _mean_between(times, values, times - NEIGHBOURHOOD, times + NEIGHBOURHOOD))


def _mean_between(times: Floats, values: Floats, starts: Floats, ends: Floats) -> Floats:
    firsts, lasts = np.searchsorted(times, starts - 1e-6), np.searchsorted(times, ends - 1e-6)
    sums, counts = (np.append(0, np.cumsum(each)) for each in (np.nan_to_num(values), np.isfinite(values)))
    count = counts[lasts] - counts[firsts]
    return np.where(count > 0, (sums[lasts] - sums[firsts]) / count.clip(1), np.nan)


def _peaks(times: Floats, scores: Floats, least: float, apart: float) -> Mask:
    """Those that stand out, and more than any other nearby. Of equals, the first."""
    scores = scores.round(6)
    wins, distance = scores > least, 1
    while (near := times[distance:] - times[:-distance] < apart - 1e-6).any():
        later_wins = scores[distance:] > scores[:-distance]
        wins[:-distance] &= ~(near & later_wins)
        wins[distance:] &= ~(near & ~later_wins)
        distance += 1
    return wins
