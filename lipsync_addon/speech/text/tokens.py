"""Cuts a line into numbers, words, and runs of Japanese or Chinese, and names what reading them gives."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..phones import Pronunciation, Word
from .markup import STRESS_MARKS, STRESS_OFF, STRESS_ON
from .vocalisations import ANY_MARK

KANA = "ぁ-ゖァ-ヶ"
LONG_MARKS = "ー〜"
HAN = "々-〇\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
FURIGANA = rf"[(《〈\[][{KANA}][{KANA}{LONG_MARKS}]{{0,23}}[)》〉\]]"
DIGITS = r"[0-9]+(?:[.,][0-9]{3}(?![0-9])| 000)*(?:[.,:][0-9]+)?"

_APOSTROPHES = "'’‘ʼ`"
_LATIN = "a-zA-ZÀ-ÖØ-öø-ɏ\u1e00-\u1eff"
_ACCENTS = "\u0300-\u036f"
_VOWEL_SIGNS = "\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0980-\u0eff"  # of Hebrew, Arabic, and India to Laos
_HANGUL = "가-힣"
_SUFFIX = r"(?: ?[%$£€]|°|(?:st|nd|rd|th|['’]?s|[eè]re?|re|[eè]me|e|\.?[oa]|-[а-я]{1,3})\b)"
_TOKEN = re.compile(
    rf"(?P<han>(?:{DIGITS}%?)?[{KANA}{HAN}](?:[{KANA}{LONG_MARKS}{HAN}]|{DIGITS}%?|{FURIGANA})*)"
    rf"|(?P<number>[$£€]?{DIGITS}{_SUFFIX}?)"
    rf"|(?P<latin>[{_LATIN}](?:[{_APOSTROPHES}]?[{_LATIN}]|[{_ACCENTS}])*)"
    rf"|(?P<cyrillic>[Ѐ-ӿ][Ѐ-ӿ{_ACCENTS}]*)"
    rf"|(?P<hangul>[{_HANGUL}]+)"
    r"|(?P<sign>[&+])"
    rf"|(?P<mark>{ANY_MARK})"
    rf"|(?P<other>(?:[^\W_0-9{_LATIN}Ѐ-ӿ{_HANGUL}{KANA}{LONG_MARKS}{HAN}{_APOSTROPHES}][{_VOWEL_SIGNS}]*)+)"
)
_OPENING_QUOTE = re.compile(rf"(?<!\w)[{_APOSTROPHES}](?!cause|em\b|til|bout|round|n\b)\w")
_PLAIN_APOSTROPHES = str.maketrans(dict.fromkeys(_APOSTROPHES, "'"))


class Token(NamedTuple):
    text: str
    script: str  # the name of its group in _TOKEN; "han" takes in kana
    # The spellings of its neighbours, unless punctuation parts them from it.
    before: str = ""
    after: str = ""
    is_stressed: bool = False

    @property
    def spelling(self) -> str:
        return _spelling(self.text)


class Reading(NamedTuple):
    written: str
    units: list[Word]  # none if it could not be read
    is_stressed: bool = False
    vocalisation: str = ""  # its kind, if it is no word


def tokenise(line: str) -> list[Token]:
    found = list(_TOKEN.finditer(line))
    has_quotes = bool(_OPENING_QUOTE.search(line))
    tokens, is_stressed = [], False
    for place, match in enumerate(found):
        before = after = ""
        gap = line[found[place - 1].end() if place else 0 : match.start()]
        if STRESS_ON in gap or STRESS_OFF in gap:
            is_stressed = gap.rfind(STRESS_ON) > gap.rfind(STRESS_OFF)
        if place and _joined(found[place - 1], match):
            before = _spelling(found[place - 1][0])
        if place + 1 < len(found) and _joined(match, found[place + 1]):
            after = _spelling(found[place + 1][0])
        # Unless it closes a quotation, an apostrophe stands for a word's dropped end: lovin', pa'.
        is_cut = match.lastgroup == "latin" and not has_quotes and line.startswith(tuple(_APOSTROPHES), match.end())
        text = line[match.start() : match.end() + is_cut]
        tokens.append(Token(text, match.lastgroup or "", before, after, is_stressed))
    return tokens


def _joined(first: re.Match[str], second: re.Match[str]) -> bool:
    return not first.string[first.end() : second.start()].strip(f" -*{_APOSTROPHES}{STRESS_MARKS}")


def _spelling(text: str) -> str:
    return text.lower().translate(_PLAIN_APOSTROPHES).rstrip("'")


def first_way(units: Iterable[Word]) -> Pronunciation:
    return tuple(phone for unit in units for phone in unit[0])


def either(choices: Iterable[list[Word]]) -> list[Word]:
    """Units that can be said as any of the choices. Where these differ, they have to become a single unit."""
    readable = [units for units in choices if units]
    if all(units == readable[0] for units in readable):
        return readable[0] if readable else []
    ways = (way for units in readable for way in (units[0] if len(units) == 1 else [first_way(units)]))
    return [tuple(dict.fromkeys(ways))]
