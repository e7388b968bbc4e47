"""Hangul as phones, a syllable to a unit, with the changes that neighbouring consonants make to each other."""

import re

from ..phones import Word
from .counting import MOST_DIGITS, one_by_one, parse
from .tokens import Reading, Token, either

# In the order of Unicode's syllables. "-" is none.
_ONSETS = "g k n d t rr m b p s s - ch ch ch k t p hh"
_VOWELS = "a,e,y a,y e,ah,e,y ah,y e,o,w a,w e,w e,y o,u,w ah,w e,w i,y u,u,u i,i"
_CODAS = "-,g,k,g s,n,n ch,n hh,d,l,l g,l m,l b,l s,l t,l p,l hh,m,b,b s,s,s,ng,ch,ch,k,t,p,hh"
# What is left of a coda before a consonant or a pause.
_CLOSED = {"g": "k", "g s": "k", "l g": "k", "l m": "m", "l p": "p", "b": "p", "b s": "p", "n ch": "n", "n hh": "n"}
_CLOSED |= {"l b": "l", "l s": "l", "l t": "l", "l hh": "l", "d": "t", "s": "t", "ch": "t", "hh": "t"}
_NASALS = {"k": "ng", "t": "n", "p": "m"}
_UNVOICED = {"g": "k", "d": "t", "b": "p"}
_OTHER_VOWELS = {"ah": ["o"], "y ah": ["y o"], "w ah": ["w o"], "u i": ["i", "e"]}

_DIGITS = "영일이삼사오육칠팔구"
_POWERS = ((10**8, "억"), (10**4, "만"), (1000, "천"), (100, "백"), (10, "십"))
_NATIVE_ONES, _NATIVE_TENS = " 한 두 세 네 다섯 여섯 일곱 여덟 아홉", " 열 스물 서른 마흔 쉰 예순 일흔 여든 아흔"
_NATIVE_COUNTERS = re.compile("개(?!월)|명|살|시|마리|번|잔|권|장|병|사람|가지|달(?!러)|대|송이|그루")
_SIGNS = {"%": "퍼센트", "$": "달러", "£": "파운드", "€": "유로"}


def read(token: Token) -> list[Reading]:
    spellings = _numerals(token) if token.script == "number" else [token.text]
    return [Reading(token.text, either(map(_syllables, spellings)))]


def _syllables(word: str) -> list[Word]:
    codes = [ord(syllable) - ord("가") for syllable in word]
    onsets = [_ONSETS.split()[code // 588].strip("-") for code in codes] + ["end"]
    units: list[Word] = []
    for place, code in enumerate(codes):
        vowel, coda = _VOWELS.split(",")[code // 28 % 21], _CODAS.split(",")[code % 28].strip("-")
        coda, onsets[place + 1] = _meet(coda, onsets[place + 1])
        onset = onsets[place] if place else _UNVOICED.get(onsets[0], onsets[0])
        if onset == "s" and re.match("i|y|w i", vowel):
            onset = "sh"
        if onset in ("ch", "sh"):
            vowel = vowel.removeprefix("y ")
        if onset and vowel == "u i":
            vowel = "i"
        units.append(tuple(tuple(f"{onset} {each} {coda}".split()) for each in (vowel, *_OTHER_VOWELS.get(vowel, ()))))
    return units


def _meet(coda: str, onset: str) -> tuple[str, str]:
    """A syllable's end and the next one's start, as they are said together."""
    if not coda or (coda == "ng" and not onset):
        return coda, onset
    if coda.endswith("hh") and onset in ("", "g", "d", "ch", "s"):
        coda, onset = coda.removesuffix("hh").strip(), _UNVOICED.get(onset, onset)
        return _meet(coda, onset) if not onset else (coda, onset)
    if not onset:
        kept, _, moved = coda.rpartition(" ")
        return kept, "rr" if moved == "l" else moved
    closed = _CLOSED.get(coda, coda)
    if onset == "hh" and closed in _NASALS:
        return "", "ch" if coda == "ch" else closed
    if (closed, onset) in (("l", "rr"), ("l", "n"), ("n", "rr")):
        return "l", "l"
    if onset in ("n", "m", "rr"):
        return _NASALS.get(closed, closed), "n" if onset == "rr" else onset
    if closed in _NASALS:
        return "" if (closed, onset) == ("t", "s") else closed, _UNVOICED.get(onset, onset)
    return closed, onset


def _numerals(token: Token) -> list[str]:
    """A number in the Chinese words and, if small, in the native ones: first, before a word counted in those."""
    whole, mark, fraction, suffix = parse(token.spelling)
    if len(whole) > MOST_DIGITS or (whole[0] == "0" and len(whole) > 1 and mark != ":"):
        return [one_by_one(whole, _DIGITS).replace("영", "공")]
    number, sign = int(whole), _SIGNS.get(suffix, "")
    if mark == ":":
        minutes = int(fraction[:2])
        return [f"{_native(number) or _cardinal(number)}시" + f"{_cardinal(minutes)}분" * bool(minutes)]
    if fraction or sign or not _native(number):
        return [_cardinal(number) + f"점{one_by_one(fraction, _DIGITS)}" * bool(fraction) + sign]
    if _NATIVE_COUNTERS.match(token.after):
        return [_native(number), _cardinal(number)]
    counted_aloud = {1: "하나", 2: "둘", 3: "셋", 4: "넷"}
    return [_cardinal(number), counted_aloud.get(number, _native(number))]


def _cardinal(number: int) -> str:
    for power, name in _POWERS:
        if number >= power:
            count, rest = divmod(number, power)
            return _cardinal(count) * (count > 1 or name == "억") + name + _cardinal(rest) * bool(rest)
    return _DIGITS[number]


def _native(number: int) -> str:
    if number >= 100:
        return ""
    return "스무" if number == 20 else _NATIVE_TENS.split(" ")[number // 10] + _NATIVE_ONES.split(" ")[number % 10]
