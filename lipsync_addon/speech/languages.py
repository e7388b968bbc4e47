"""Tells which of the two languages that have a vocabulary a phrase may be in."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats32
from .phones import ENGLISH_VOWELS, NUMBER, PAUSE, PHONES, PLAIN_VOWELS

# English vowels must last this many times as long as the plain ones, and this many frames more: one short word
# tells little of its language.
ENGLISH_RATIO, ENGLISH_LEAD = 4, 20
# Japanese has almost no phone of its own. It is tried on this many frames of speech, if no more than this share of
# them are foreign to it.
JAPANESE_FRAMES, MOST_FOREIGN = 100, 0.07

# What a phone that Japanese lacks most likely was.
_IN_JAPANESE = {
    **{"f": "fu", "v": "w b", "th": "s", "dh": "z d", "x": "hh k", "zh": "jh", "ng": "nq g", "l": "rr", "r": "rr"},
    **dict.fromkeys(("aa", "ae", "ay", "aw"), "a"),
    **dict.fromkeys(("ao", "oy", "ow"), "o"),
    **dict.fromkeys(("uw", "u", "ue"), "uu"),
    **dict.fromkeys(("uh", "aw2", "ow2"), "o uu"),
    **dict.fromkeys(("ay2", "ey2"), "i e"),
    **{"eh": "e", "ey": "e", "iy": "i", "oy2": "i", "ih": "i e uu", "ah": "a uu", "er": "a uu"},
}
_NOT_JAPANESE = [NUMBER[phone] for phone in _IN_JAPANESE]


class Language(NamedTuple):
    hearing: Floats32  # [phone heard, phone meant]
    sound_weight: float  # neighbouring frames say much the same, so each counts for less
    evening: float  # the network favours the usual phones, as the words will again
    least_agreement: float  # of the likeliest words with the sound; below that, the phrase was in another language


def _hearing(stand_ins: dict[str, str]) -> Floats32:
    phones = np.eye(len(PHONES), dtype=np.float32)
    return np.array([phones[[NUMBER[p] for p in stand_ins.get(phone, phone).split()]].mean(axis=0) for phone in PHONES])


LANGUAGES = {
    "english": Language(_hearing({}), sound_weight=0.5, evening=0.6, least_agreement=0),
    "japanese": Language(_hearing(_IN_JAPANESE), sound_weight=0.5, evening=0.2, least_agreement=0.83),
}


def likely_language(probabilities: Floats32) -> str | None:
    frames = probabilities.sum(axis=0)
    if frames[ENGLISH_VOWELS].sum() > ENGLISH_RATIO * frames[PLAIN_VOWELS].sum() + ENGLISH_LEAD:
        return "english"
    speech = len(probabilities) - frames[PAUSE]
    return "japanese" if speech > JAPANESE_FRAMES and frames[_NOT_JAPANESE].sum() < MOST_FOREIGN * speech else None
