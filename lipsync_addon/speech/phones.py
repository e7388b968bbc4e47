"""The sounds that the network tells apart, and the mouth shapes that can show each."""

import numpy as np

from ..core.visemes import VISEMES

Pronunciation = tuple[str, ...]
Word = tuple[Pronunciation, ...]  # every way to say it; none for a word that could not be read

# The best shape comes first. The order of the phones is that of the network's outputs.
SHAPES_OF = {
    "sil": "sil",
    **dict.fromkeys(("p", "b", "m"), "PP"),
    **dict.fromkeys(("f", "v"), "FF"),
    **dict.fromkeys(("th", "dh"), "TH"),
    **dict.fromkeys(("t", "d"), "DD"),
    **dict.fromkeys(("k", "g", "x"), "kk"),
    **dict.fromkeys(("ch", "jh", "sh", "zh"), "CH"),
    **dict.fromkeys(("s", "z"), "SS"),
    "ts": "SS DD",
    "n": "nn",
    "ng": "nn kk",
    "nq": "nn kk",  # ん
    "l": "nn DD",
    "r": "RR",
    "rr": "RR DD nn",  # tapped or trilled
    "w": "ou",
    "y": "ih",
    "fu": "ou FF",  # the consonant of ふ
    "hh": "aa E ih oh ou",  # takes the shape of the vowel beside it
    # English vowels, as in ARPAbet. A diphthong is two phones, so that the mouth moves through it.
    "aa": "aa",
    "ae": "aa E",
    "ah": "aa E ih",
    "ao": "oh aa",
    "eh": "E",
    "er": "RR E",
    "ih": "ih",
    "iy": "ih",
    "uh": "ou",
    "uw": "ou",
    "ay": "aa",
    "ay2": "ih E aa",
    "aw": "aa",
    "aw2": "ou oh aa",
    "oy": "oh",
    "oy2": "ih oh",
    "ey": "E ih",
    "ey2": "ih E",
    "ow": "oh ou",
    "ow2": "ou oh",
    # The plain vowels of other languages.
    "a": "aa",
    "e": "E",
    "i": "ih",
    "o": "oh",
    "u": "ou",
    "uu": "ou",  # う, barely rounded
    "ue": "ou ih",  # French u, German ö
}
PHONES = tuple(SHAPES_OF)
NUMBER = {phone: number for number, phone in enumerate(PHONES)}
PAUSE = NUMBER["sil"]
ENGLISH_VOWELS, PLAIN_VOWELS = slice(NUMBER["aa"], NUMBER["a"]), slice(NUMBER["a"], None)
TONGUE_TIP = [NUMBER[phone] for phone in ("t", "d", "n", "l", "rr", "ts")]

# [phone, viseme]: whether it is the best shape, and whether it is a possible one.
BEST = np.array([[viseme == shapes.split()[0] for viseme in VISEMES] for shapes in SHAPES_OF.values()], np.float32)
POSSIBLE = np.array([[viseme in shapes.split() for viseme in VISEMES] for shapes in SHAPES_OF.values()], np.float32)


def from_arpabet(text: str) -> Pronunciation:
    return tuple(half for phone in text.lower().split() for half in (phone, f"{phone}2") if half in NUMBER)
