"""The sounds that the network tells apart, and the mouth shapes that can show each."""

import numpy as np

from ..core.arrays import Floats32, Mask
from ..core.phones import BREATH, GLIDES, SHAPE_OF
from ..core.visemes import SILENCE, VISEMES

Pronunciation = tuple[str, ...]
Word = tuple[Pronunciation, ...]  # every way to say it; none for a word that could not be read

# In the order of the network's outputs. A diphthong is two phones, so that the mouth moves through it.
_CONSONANTS = "p b m f v th dh t d k g x ch jh sh zh s z ts n ng nq l r rr w y fu hh"
_ENGLISH_VOWELS = "aa ae ah ao eh er ih iy uh uw ay ay2 aw aw2 oy oy2 ey ey2 ow ow2"
_PLAIN_VOWELS = "a e i o u uu ue"
PHONES = (SILENCE, *f"{_CONSONANTS} {_ENGLISH_VOWELS} {_PLAIN_VOWELS}".split())

# The phone of a take that is nearest to each that ARPAbet lacks. nq is ん, fu the consonant of ふ, and uu the barely
# rounded う. rr is tapped or trilled, and ue is French u or German ö.
NEAREST = {"x": "k", "ts": "s", "nq": "n", "rr": "r", "fu": "uw", "a": "aa", "e": "eh", "i": "iy", "o": "ow"}
NEAREST |= dict.fromkeys(("u", "uu", "ue"), "uw")
# A breath takes the shape of the vowel beside it, so all five can show it.
_BEST_SHAPES = {SILENCE: SILENCE, BREATH: "aa", **SHAPE_OF, **{f"{first}2": shape for first, shape in GLIDES.items()}}
_OTHER_SHAPES = {
    "ts": "DD", "ng": "nn", "nq": "kk", "l": "DD", "rr": "DD nn", "fu": "FF", "hh": "E ih oh ou", "ae": "E",
    "ah": "E ih", "ao": "aa", "er": "E", "ay2": "E aa", "aw2": "oh aa", "oy2": "oh", "ey": "ih", "ey2": "E", "ow": "ou",
    "ow2": "oh", "ue": "ih",
}  # fmt: skip
# The best shape comes first.
SHAPES_OF = {
    phone: f"{_BEST_SHAPES[NEAREST.get(phone, phone)]} {_OTHER_SHAPES.get(phone, '')}".strip() for phone in PHONES
}
NUMBER = {phone: number for number, phone in enumerate(PHONES)}
PAUSE = NUMBER["sil"]
ENGLISH_VOWELS, PLAIN_VOWELS = slice(NUMBER["aa"], NUMBER["a"]), slice(NUMBER["a"], None)
CLOSURES = slice(NUMBER["p"], NUMBER["m"] + 1)
TONGUE_TIP = [NUMBER[phone] for phone in ("t", "d", "n", "l", "rr", "ts")]

# [phone, viseme]: whether it is the best shape, and whether it is a possible one.
BEST = np.array([[viseme == shapes.split()[0] for viseme in VISEMES] for shapes in SHAPES_OF.values()], np.float32)
POSSIBLE = np.array([[viseme in shapes.split() for viseme in VISEMES] for shapes in SHAPES_OF.values()], np.float32)


def make_pause(probabilities: Floats32, frames: Mask | slice) -> None:
    probabilities[frames] = np.arange(probabilities.shape[1]) == PAUSE


def from_arpabet(text: str) -> Pronunciation:
    return tuple(half for phone in text.lower().split() for half in (phone, f"{phone}2") if half in NUMBER)
