"""Russian as phones: first as spoken, then as sung, where an unstressed е or я keeps its colour."""

import re
from functools import partial

from ...core.word_lists import WordList
from ..phones import Word
from .counting import Counting, listed_ordinal, read_word_or_number
from .spelling import LISTS, LONGEST_WORD, Spelling, unstretched
from .tokens import Token

# Fields: the number of the stressed vowel, from 1, or 0 for none; then "ё" if its е stands for that.
STRESSES = WordList(LISTS / "russian.txt.gz")
VOWELS = "аеёиоуыэюя"

_GLIDE = f"(?:^|(?<=[{VOWELS}{VOWELS.upper()}ьъ]))"
_UNVOICED = "(?=ь?$|ь?[кпстфхцчшщ])"
# The stressed vowel is a capital.
_RULES = {
    "(?<=мн[оО])г|(?<=стр[оО])г|(?<=д[оО]р[оО])г": "g", "(?<=[оеОЕ])г(?=[оО](?:ся)?$)|(?<=^се)г(?=Од)": "v",
    "^ч(?=т[оО])|(?<=нЕ)ч(?=но$)|[сз]ч|[шщ]": "sh", "ть?с(?=я$)|[тд]?ц|[тд]с": "ts",
    "(?<=[сз])[тд](?=н)|л(?=нц)|(?<=[аАуУ])в(?=ств)": "", "г(?=к)|х": "x", f"б{_UNVOICED}": "p", f"в{_UNVOICED}": "f",
    f"г{_UNVOICED}": "k", f"д{_UNVOICED}": "t", f"з{_UNVOICED}": "s", f"ж{_UNVOICED}": "sh", "т?ч": "ch", "ж+": "zh",
    "р+": "rr", "й": "y", "[ьъ]": "", f"{_GLIDE}Е": "y e", f"{_GLIDE}[Ёё]": "y o", f"{_GLIDE}[юЮ]": "y u",
    f"{_GLIDE}(?:Я|я$)": "y a", f"{_GLIDE}е": "y i|y e", f"{_GLIDE}я": "y i|y a", "[аАЯ]|я$": "a", "о": "a",
    "[ОЁё]": "o", "[ЕЭэ]": "e", "е": "i|e", "я": "i|a", "[иИыЫ]": "i", "[уУюЮ]": "u",
    **{f"{letter}+": phone for letter, phone in zip("бвгдзклмнпстф", "bvgdzklmnpstf", strict=True)},
}  # fmt: skip
_LETTERS = "А бЭ вЭ гЭ дЭ Е жЭ зЭ И кА Эль Эм Эн О пЭ Эр Эс тЭ У Эф хА цЭ чЕ шА"
_SPELLING = Spelling(_RULES, {}, dict(zip("абвгдежзиклмнопрстуфхцчш", _LETTERS.split(), strict=True)))
_LONGEST_ENDING = 3


def _say(token: Token) -> Word:
    word = unstretched(token.spelling)[: LONGEST_WORD + 1]
    ways = (way for stressed in _stressed(word) for way in _SPELLING.apply(stressed))
    return _SPELLING.with_initials(token, tuple(dict.fromkeys(ways)))


def _stressed(word: str) -> list[str]:
    """The word with its stressed vowel as a capital, in each way that is likely."""
    if "\u0301" in word or "ё" in word:
        return [re.sub("(.)\u0301|(ё)", lambda vowel: (vowel[1] or vowel[2]).upper(), word)]
    vowels = [place for place, letter in enumerate(word) if letter in VOWELS]
    stresses = STRESSES.fields(word)
    if not stresses:
        penultimate = max(len(vowels) - 1, 1)
        stresses = [*_stresses_of_kin(word), *map(str, (penultimate, *range(1, min(len(vowels), 4) + 1)))]
    marked = []
    for stress in stresses:
        number = int(stress.removesuffix("ё"))
        if 0 < number <= len(vowels):
            place = vowels[number - 1]
            vowel = "Ё" if stress.endswith("ё") and word[place] == "е" else word[place].upper()
            marked.append(word[:place] + vowel + word[place + 1 :])
        elif not number:  # it leans on its neighbour, unless it is sung or stressed for emphasis
            marked += [word, re.sub("[оея]", lambda vowel: vowel[0].upper(), word, count=1)]
    return marked or [word]


def _stresses_of_kin(word: str) -> list[str]:
    """Those of the listed word that differs from this one only in its ending, if there is one."""
    neighbours = STRESSES.neighbours(word)
    for length in range(len(word), max(len(word) - _LONGEST_ENDING, 3) - 1, -1):
        for kin, *stresses in neighbours:
            if kin.startswith(word[:length]):
                return stresses
    return []


_SMALL = "ноль один два три четыре пять шесть семь восемь девять десять одиннадцать двенадцать тринадцать"
_SMALL += " четырнадцать пятнадцать шестнадцать семнадцать восемнадцать девятнадцать"
_TENS = "двадцать тридцать сорок пятьдесят шестьдесят семьдесят восемьдесят девяносто"
_HUNDREDS = "сто двести триста четыреста пятьсот шестьсот семьсот восемьсот девятьсот"
_POWERS = {10**9: "миллиард миллиарда миллиардов", 10**6: "миллион миллиона миллионов", 1000: "тысяча тысячи тысяч"}


def _cardinal(number: int) -> str:
    for power, names in _POWERS.items():
        if number >= power:
            count, rest = divmod(number, power)
            last = 0 if 10 < count % 100 < 15 else count % 10
            name = names.split()[0 if last == 1 else 1 if 2 <= last <= 4 else 2]
            head = name if count == 1 else f"{_cardinal(count)} {name}"
            head = head.replace("один тысяча", "одна тысяча").replace("два тысячи", "две тысячи")
            return f"{head} {_cardinal(rest)}" if rest else head
    if number < 20:
        return _SMALL.split()[number]
    if number < 100:
        head, rest = _TENS.split()[number // 10 - 2], number % 10
    else:
        head, rest = _HUNDREDS.split()[number // 100 - 1], number % 100
    return f"{head} {_cardinal(rest)}" if rest else head


_COUNTING = Counting(
    _cardinal,
    {"один$": "одна", "два$": "две", "[ыо]й$": "ая", "(?<=[втм])[ыо]й$": "ого"},
    listed_ordinal("первый второй третий четвёртый пятый шестой седьмой восьмой девятый десятый", _cardinal),
    "и",
    ("процентов", "долларов", "фунтов", "евро"),
    "часов",
)
read = partial(read_word_or_number, _say, _COUNTING)
