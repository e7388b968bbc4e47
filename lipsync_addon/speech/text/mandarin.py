"""Mandarin as phones, a syllable to a unit. The words of a run are the likeliest that spell it."""

import re
from functools import cache

from ...core.word_lists import WordList
from ..phones import Pronunciation, Word
from .counting import MOST_DIGITS, one_by_one, parse
from .spelling import LISTS
from .tokens import DIGITS, Reading, Token, either

WORDS = WordList(LISTS / "mandarin.txt.gz")  # simplified; fields: `cost pinyin pinyin...`, likeliest first
SIMPLIFIED = WordList(LISTS / "simplified.txt.gz")  # the one field is the character under which WORDS has it
_UNKNOWN_COST = 250

_INITIALS = {
    "zh": "ch", "ch": "ch", "sh": "sh", "b": "p", "p": "p", "m": "m", "f": "f", "d": "t", "t": "t", "n": "n", "l": "l",
    "g": "k", "k": "k", "h": "x", "j": "ch", "q": "ch", "x": "sh", "r": "zh", "z": "ts", "c": "ts", "s": "s", "y": "y",
    "w": "w", "": "",
}  # fmt: skip
# "v" is ü.
_FINALS = {
    "a": "a", "o": "o", "e": "ah", "ai": "a i", "ei": "e i", "ao": "a u", "ou": "o u", "an": "a n", "en": "ah n",
    "ang": "a ng", "eng": "ah ng", "ong": "u ng", "er": "ah r", "i": "i", "ia": "i a", "ie": "i e", "iao": "i a u",
    "iu": "i o u", "ian": "i e n", "in": "i n", "iang": "i a ng", "ing": "i ng", "iong": "ue ng", "u": "u", "ua": "u a",
    "uo": "u o", "uai": "u a i", "ui": "u e i", "uan": "u a n", "un": "u ah n", "uang": "u a ng", "v": "ue",
    "ve": "ue e", "ue": "ue e", "van": "ue e n", "vn": "ue n",
}  # fmt: skip
_WHOLE_SYLLABLES = {"ye": "y e", "yan": "y e n", "n": "n", "ng": "ng", "m": "m", "hm": "hh m", "hng": "hh ng"}
_SYLLABLE = re.compile(f"({'|'.join(_INITIALS)})(.*)")

_NUMERAL = re.compile(rf"([$£€]?{DIGITS}(?: ?[%$£€])?)")
_DIGIT_NAMES = "零一二三四五六七八九"
_POWERS = ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十"))
_SIGNS = {"$": "美元", "£": "英镑", "€": "欧元"}


def read(token: Token) -> list[Reading]:
    if token.script == "number":
        return [_read_numeral(token.text, token.after)]
    pieces = [*_NUMERAL.split(token.text), ""]  # every other one is a numeral
    readings: list[Reading] = []
    for place, piece in enumerate(pieces[:-1]):
        readings += [_read_numeral(piece, pieces[place + 1])] if place % 2 else _read_words(piece)
    return readings


@cache
def syllable(pinyin: str) -> Pronunciation:
    """None if it is not pinyin."""
    if pinyin in _WHOLE_SYLLABLES:
        return tuple(_WHOLE_SYLLABLES[pinyin].split())
    initial, final = _SYLLABLE.findall(re.sub("(?<=[jqx])u|^yu", "v", pinyin))[0]
    return tuple(f"{_INITIALS[initial]} {_FINALS[final]}".split()) if final in _FINALS else ()


def _read_words(text: str) -> list[Reading]:
    simplified = "".join((SIMPLIFIED.fields(character) or [character])[0] for character in text)
    # For each place, the cheapest way to read the text from there on: its cost, its first word's end and readings.
    best: list[tuple[int, int, list[str]]] = [(0, len(text), [])] * (len(text) + 1)
    for start in reversed(range(len(text))):
        words = [(int(fields[0].split()[0]), end, fields) for end, fields in WORDS.words_at(simplified, start)]
        words.append((_UNKNOWN_COST, start + 1, []))
        best[start] = min((cost + best[end][0], end, fields) for cost, end, fields in words)
    readings, start = [], 0
    while start < len(text):
        _, end, fields = best[start]
        readings.append(Reading(text[start:end], _units(fields)))
        start = end
    return readings


def _units(fields: list[str]) -> list[Word]:
    choices = zip(*(field.split()[1:] for field in fields), strict=True)
    return [tuple(dict.fromkeys(map(syllable, choice))) for choice in choices]


def _read_numeral(numeral: str, following: str) -> Reading:
    whole, mark, fraction, suffix = parse(numeral.lower())
    spellings = [one_by_one(whole, _DIGIT_NAMES)] if len(whole) > 2 else []
    if len(whole) <= MOST_DIGITS:
        plain = re.sub("^一十", "十", _cardinal(int(whole)))
        is_name = (len(whole) == 4 and following[:1] == "年") or (whole[0] == "0" and mark != ":")
        spellings.insert(len(spellings) if is_name else 0, plain)
        if re.match("二(?!十)", plain):  # two of something
            counts = following and following[0] not in "月日号號楼樓"
            spellings.insert(0 if counts and not is_name and not fraction else len(spellings), "两" + plain[1:])
    if mark == ":":
        tail = "点" + re.sub("^一十", "十", _cardinal(int(fraction[:2]))) * bool(int(fraction[:2]))
    else:
        tail = f"点{one_by_one(fraction, _DIGIT_NAMES)}" * bool(fraction)
    phrases = ("百分之" * (suffix == "%") + spelling + tail + _SIGNS.get(suffix, "") for spelling in spellings)
    return Reading(numeral, either([unit for word in _read_words(each) for unit in word.units] for each in phrases))


def _cardinal(number: int) -> str:
    for power, name in _POWERS:
        if number >= power:
            count, rest = divmod(number, power)
            return _cardinal(count) + name + ("零" * (rest < power // 10) + _cardinal(rest)) * bool(rest)
    return _DIGIT_NAMES[number]
