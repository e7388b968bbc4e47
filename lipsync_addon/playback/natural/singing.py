"""Singing, which is told by its long vowels, closes the mouth a little between syllables so that each is seen."""

import numpy as np

from ...core.arrays import Floats
from ...core.timeline import SAME_TIME, Take
from ...core.visemes import TOUCHING, VOWELS
from .beats import LEAD
from .sounds import Sounds, windows

SPOKEN, SUNG, LONGEST = 0.15, 0.19, 0.4  # seconds: the mean length of a phrase's vowels, and the most that one counts
PHRASE_PAUSE, FEWEST_VOWELS = 0.2, 4
# The share of the mouth's size that goes between two syllables: with a consonant or a gap there, and without.
AT_A_CONSONANT, AT_A_VOWEL = 0.65, 0.3
CLOSING, OPENING, LONGEST_DIP = 0.09, 0.07, 0.08  # seconds
SHORTEST_NOTE = 0.12  # a shorter vowel beside another is a part of its diphthong


def sung_sizes(sounds: Sounds, times: Floats, take: Take) -> Floats:
    vowels = np.flatnonzero(sounds.among(VOWELS))
    edges = [time for sound in take.vocalisations for time in sound[:2]]
    vowels = vowels[np.searchsorted(edges, sounds.middles[vowels] + LEAD) % 2 == 0]  # a laugh has pulses of its own
    ends, starts, lengths = sounds.ends[vowels[:-1]], sounds.starts[vowels[1:]], sounds.lengths[vowels]
    phrases = np.cumsum(sounds.pauses[:-1] > PHRASE_PAUSE)[vowels]
    counts, totals = (np.bincount(phrases, each)[phrases[1:]] for each in (None, lengths.clip(0, LONGEST)))
    sung = np.interp(totals / counts, (SPOKEN, SUNG), (0, 1)) * (counts >= FEWEST_VOWELS)
    are_notes = np.minimum(lengths[:-1], lengths[1:]) >= SHORTEST_NOTE
    are_apart = (np.diff(vowels) > 1) | (sounds.pauses[vowels[1:]] > SAME_TIME)
    is_marked = np.diff(phrases + np.cumsum(sounds.among(TOUCHING))[vowels]) > 0  # by a pause, or lips that touch
    depths = np.where(are_apart, AT_A_CONSONANT, AT_A_VOWEL * are_notes) * sung * ~is_marked
    lowest = np.maximum(ends, starts - LONGEST_DIP)
    closing, opening = np.minimum(CLOSING, lengths[:-1] / 2), np.minimum(OPENING, lengths[1:] / 2)
    dips = windows(times, (lowest - closing, lowest), (starts, starts + opening), depths)
    return 1 - np.minimum(dips, AT_A_CONSONANT)
