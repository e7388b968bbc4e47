"""English words as phones: from the CMU Pronouncing Dictionary, or else guessed from their spelling."""

import re
from pathlib import Path

from ...core.word_lists import WordList
from ..phones import Word, from_arpabet
from . import numerals
from .spelling import LONGEST_WORD, without_accents
from .tokens import Reading, Token

DICTIONARY_FILE = Path(__file__).with_name("english.txt.gz")  # sorted lines of `word<tab>phones<tab>phones...`

_ENDINGS = {"'s": "z", "s": "z", "es": "ih z", "ed": "d", "'d": "d", "'ll": "l", "ing": "ih ng", "in": "ih n"}
_ENDINGS |= {"er": "er", "est": "ah s t", "ly": "l iy", "ness": "n ah s", "less": "l ah s", "ish": "ih sh", "y": "iy"}
_SILENT_E = "(?=[^aeiouy]e[sd]?$)"
# Tried in order at each letter. Rough vowels do no harm, and spelling tells p, b, m, f and v well.
_SPELLINGS = {
    "t?ch": "ch", "sh": "sh", "[ts]i(?=on)": "sh", "th": "th", "ph": "f", "wh": "w", "qu": "k w", "ng": "ng",
    "^[kgp]n": "n", "^ps": "s", "^wr": "r", "mb$": "m", "igh": "ay", "(?<=.)gh": "", "dg|j|g(?=e$)": "jh",
    "c(?=[eiy])": "s", "ck|[ckq]h?": "k", "^x": "z", "x": "k s", "h(?=[aeiouy])": "hh", "h": "",
    "(?<=..[^aeiouy])e(?=[sd]?$)": "", "ee|ea|ie|ey$|[iy]$": "iy", "oo|ew|ue": "uw", "ou": "aw", "o[aw]|o$": "ow",
    "o[iy]": "oy", "[ae][iy]": "ey", "a[uw]|o(?=r)": "ao", "a(?=r)": "aa", "[eiu]r(?![aeiouy])": "er", "a$": "ah",
    f"a{_SILENT_E}": "ey", f"[iy]{_SILENT_E}": "ay", f"o{_SILENT_E}": "ow", f"u{_SILENT_E}": "uw",
    "y(?=[aeiou])": "y", "a": "ae", "e": "eh", "[iy]": "ih", "o": "aa", "u": "ah",
    **{letter: letter for letter in "bdfglmnprstvwz"},
}  # fmt: skip
_SPELLING = re.compile("|".join(f"({pattern})" for pattern in _SPELLINGS))
_SOUNDS = tuple(_SPELLINGS.values())
_DICTIONARY = WordList(DICTIONARY_FILE)
_STRETCHED = re.compile(r"(.)\1{2,}")


def read(token: Token) -> list[Reading]:
    if token.script == "number":
        # A sign is said after its number, wherever it is written.
        numeral = re.sub(r"^(.*\d)([$£€])$", r"\2\1", token.spelling.replace(" ", ""))
        if numeral.count(".") > 1:
            numeral = numeral.replace(".", ",")
        parts = [part for found in re.findall(numerals.PATTERN, numeral) for part in numerals.read(found)]
        return [Reading(token.text, [tuple(way for reading in part for way in say(reading)) for part in parts])]
    word = token.spelling
    ways = look_up(word) or _unstretched(word)
    if word.endswith("in") and not token.text[-1].isalpha():
        ways = tuple((*way[:-1], "n") for way in look_up(word + "g")) or ways
    if not ways:
        ways = guess(word)[:: -1 if token.text.isupper() and len(word) <= 3 else 1]  # its letters' names come last
    return [Reading(token.text, [ways] if ways else [])]


def look_up(word: str) -> Word:
    return tuple(map(from_arpabet, _DICTIONARY.fields(without_accents(word))))


def _unstretched(word: str) -> Word:
    """Ways to say "oooh" or "pleeease"."""
    double, single = _STRETCHED.sub(r"\1\1", word), _STRETCHED.sub(r"\1", word)
    if double == word:
        return ()
    if single == "m":
        return (("m",),)
    return tuple(dict.fromkeys(look_up(double) + look_up(single))) or guess(double)


def say(phrase: str) -> Word:
    """Several words as one."""
    return (tuple(phone for word in phrase.split() for phone in (look_up(word) or guess(word))[0]),)


def guess(word: str) -> Word:
    """Ways to say a word that the dictionary lacks: as a known word with an ending, as spelled, or letter by letter."""
    word = without_accents(word)
    if not word.isascii() or len(word) > LONGEST_WORD:
        return ()
    ways = [
        stem + from_arpabet(sound)
        for ending, sound in _ENDINGS.items()
        if word.endswith(ending)
        for stem in (look_up(word.removesuffix(ending)) or look_up(word.removesuffix(ending) + "e"))[:1]
    ]
    letters = word.replace("'", "")
    single = re.sub(r"([^aeiou])\1+", r"\1", letters)
    ways.append(from_arpabet(" ".join(_SOUNDS[(match.lastindex or 0) - 1] for match in _SPELLING.finditer(single))))
    if len(letters) <= 4:
        ways.append(tuple(phone for letter in letters for phone in look_up(letter)[-1]))
    return tuple(way for way in ways if way)
