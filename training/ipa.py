"""Any language's text as the network's phones, by way of eSpeak NG."""

import re
from functools import cache
from typing import Any

from lipsync_addon.speech.phones import Word

_LETTERS = {
    **{phone: phone for phone in "pbmfvtdkgszlnw"},
    **{"b": "bβ", "m": "mɱ", "v": "vʋ", "t": "tcʈ", "d": "dɟɖ", "g": "gɡɣ", "n": "nɲɳ", "l": "lɫʎɭɬ", "w": "wɥ"},
    **{"th": "θ", "dh": "ð", "x": "xχçʁʀ", "sh": "ʃɕʂ", "zh": "ʒʑʐ", "ng": "ŋ", "r": "ɹ", "rr": "rɾ", "y": "jʝ"},
    **{"hh": "hɦ", "a": "aɑɐæ", "e": "eɛ", "i": "iɪɨɯ", "o": "oɔɒ", "u": "uʊɵʉ", "ue": "yøœʏ", "ah": "əʌɜɤ"},
}
_PLAIN = {letter: phone for phone, letters in _LETTERS.items() for letter in letters}
_PLAIN |= {"tʃ": "ch", "tɕ": "ch", "dʒ": "jh", "dʑ": "jh", "ts": "ts", "dz": "ts", "r̝": "zh"}
# eSpeak writes Russian ы as y, and ё as ɵ.
_RUSSIAN = _PLAIN | {"y": "i", "ɵ": "o"}
_ENGLISH = _PLAIN | {"ɑ": "aa", "æ": "ae", "ɐ": "ah", "ɔ": "ao", "o": "ao", "ɛ": "eh", "ɚ": "er", "ɜ": "er"}
_ENGLISH |= {"ɪ": "ih", "ᵻ": "ih", "i": "iy", "ʊ": "uh", "u": "uw", "ɾ": "t", "ʔ": "t", "r": "r", "ts": "t s"}
_ENGLISH |= {"aɪ": "ay ay2", "aʊ": "aw aw2", "ɔɪ": "oy oy2", "eɪ": "ey ey2", "oʊ": "ow ow2", "dz": "d z"}


@cache
def _espeak() -> Any:
    from piper.phonemize_espeak import EspeakPhonemizer

    return EspeakPhonemizer()


def transcribe(text: str, language: str) -> str:
    return " ".join("".join(sentence) for sentence in _espeak().phonemize(language, text))


def pronounce(text: str, language: str) -> list[Word]:
    table = {"en": _ENGLISH, "ru": _RUSSIAN}.get(language.split("-")[0], _PLAIN)
    symbol = re.compile("|".join(sorted(table, key=len, reverse=True)))
    words = [" ".join(table[found] for found in symbol.findall(word)) for word in transcribe(text, language).split()]
    return [(tuple(word.split()),) for word in words if word]
