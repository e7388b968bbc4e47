"""Digits as words, for any language that can name a whole number. English has its own, in numerals.py."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..phones import Word
from .tokens import Reading, Token, first_way

MOST_DIGITS = 12

_PARTS = re.compile(r"([$£€]?)([0-9]+(?:(?<!^0)[., ][0-9]{3}(?![0-9]))*)([.,:]?)([0-9]*)[ .]?(.*)")
_SIGNS = "%$£€"


class Numeral(NamedTuple):
    whole: str
    mark: str  # before the fraction: a point, a comma, or the colon of a time
    fraction: str
    suffix: str  # a sign, wherever it was written, or an ordinal's ending


def parse(numeral: str) -> Numeral:
    currency, whole, mark, fraction, suffix = _PARTS.findall(numeral)[0]
    return Numeral(re.sub(r"\D", "", whole), mark, fraction, currency or suffix)


class Counting(NamedTuple):
    cardinal: Callable[[int], str]
    other_forms: dict[str, str]  # how a number's end changes with gender or use: pattern and replacement
    ordinal: Callable[[int], str]
    point: str
    signs: tuple[str, str, str, str]  # per cent, dollars, pounds, euros
    hours: str  # said after the hour of a time, if at all

    def spell(self, numeral: str) -> list[list[str]]:
        """The parts of a numeral, in order, each with the ways that people say it."""
        whole, mark, fraction, suffix = parse(numeral)
        sign = [[self.signs[_SIGNS.index(suffix)]]] if suffix and suffix in _SIGNS else []
        if len(whole) > MOST_DIGITS or len(fraction) > MOST_DIGITS or (whole[0] == "0" and mark != ":"):
            parts = [self._forms(int(digit)) for digit in whole[: 3 * MOST_DIGITS]]
        elif suffix and not sign:
            parts = [self._forms(int(whole), self.ordinal)]
        else:
            parts = [self._forms(int(whole))]
        fraction = fraction[:MOST_DIGITS]
        if mark == ":":
            parts[-1] += [f"{hour} {self.hours}" for hour in parts[-1]]
        if mark == ":" or (sign and suffix != "%" and len(fraction) == 2):
            return parts + sign + [self._forms(int(fraction))] * bool(int(fraction))
        if fraction:
            digits = " ".join(self.cardinal(int(digit)) for digit in fraction)
            parts += [[self.point], [self.cardinal(int(fraction))] * (fraction[0] != "0") + [digits]]
        return parts + sign

    def _forms(self, number: int, name: Callable[[int], str] | None = None) -> list[str]:
        plain = (name or self.cardinal)(number)
        return list(dict.fromkeys([plain, *(re.sub(end, other, plain) for end, other in self.other_forms.items())]))


def read_word_or_number(say: Callable[[Token], Word], counting: Counting, token: Token) -> list[Reading]:
    if token.script != "number":
        ways = say(token)
        return [Reading(token.text, [ways] if ways else [])]

    def say_phrase(phrase: str) -> tuple[str, ...]:
        words = ["", *phrase.split(), ""]
        return first_way(say(Token(words[n], "", words[n - 1], words[n + 1])) for n in range(1, len(words) - 1))

    return [
        Reading(token.text, [tuple(dict.fromkeys(map(say_phrase, part))) for part in counting.spell(token.spelling)])
    ]


def with_powers(
    small: Callable[[int], str], *powers: tuple[int, str, str], link: Callable[[int], str] = lambda rest: ""
) -> Callable[[int], str]:
    """A language's cardinals. Each power, from the highest, has its name for one and for many; `small` names what is
    below them, and `link` gives the word between a power and the rest."""

    def cardinal(number: int) -> str:
        for power, one, many in powers:
            if number >= power:
                count, rest = divmod(number, power)
                head = one if count == 1 else f"{cardinal(count)} {many}"
                return f"{head} {link(rest)}{cardinal(rest)}" if rest else head
        return small(number)

    return cardinal


def one_by_one(digits: str, names: Sequence[str]) -> str:
    """For a script without spaces."""
    return "".join(names[int(digit)] for digit in digits[: 3 * MOST_DIGITS])


def listed_ordinal(names: str, cardinal: Callable[[int], str]) -> Callable[[int], str]:
    """For languages in which people mostly say the cardinal, beyond the first few."""
    return lambda number: dict(enumerate(names.split(), 1)).get(number) or cardinal(number)
