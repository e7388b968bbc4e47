"""Digits as English words."""

import re

from .counting import MOST_DIGITS, with_powers

PATTERN = r"[$£€]?[0-9]+(?:,[0-9]{3})*(?:[.:][0-9]+)?(?:%|(?:st|nd|rd|th|'?s)\b)?"

_PARTS = re.compile(r"([$£€]?)([0-9,]+)([.:]?)([0-9]*)'?(.*)")
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_SMALL += " seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_POWERS = ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth"}
_ORDINALS |= {"twelve": "twelfth"}
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}


def read(numeral: str) -> list[list[str]]:
    """The parts of a numeral that matches PATTERN, in order, each with the ways that people say it."""
    currency, whole, point, fraction, suffix = _PARTS.findall(numeral)[0]
    parts = [_readings(whole.replace(",", ""))]
    if currency:
        parts.append([_CURRENCIES[currency], _CURRENCIES[currency] + "s"])
    if point == "." and not (currency and len(fraction) == 2):
        parts += [["point"], *(_readings(digit) for digit in fraction)]
    elif fraction.strip("0"):
        parts.append(_readings(fraction))
    if suffix == "%":
        parts.append(["percent"])
    elif suffix:
        parts[-1] = [_inflect(reading, suffix) for reading in parts[-1]]
    return parts


def _readings(digits: str) -> list[str]:
    digits = digits[: 3 * MOST_DIGITS]
    one_by_one = " ".join(_cardinal(int(digit)) for digit in digits)
    readings = [one_by_one, one_by_one.replace("zero", "oh")]
    if len(digits) <= MOST_DIGITS:
        plain = _cardinal(int(digits))
        readings = [plain.replace(" and", ""), plain, re.sub("^one ", "a ", plain), *readings]
    if len(digits) in (3, 4):  # as a year or a room
        high, low = divmod(int(digits), 100)
        readings.append(f"{_cardinal(high)} {'oh ' * (0 < low < 10)}{_cardinal(low) if low else 'hundred'}")
    return list(dict.fromkeys(readings))


def _small(number: int) -> str:
    if number < 20:
        return _SMALL.split()[number]
    return _TENS.split()[number // 10 - 2] + f" {_small(number % 10)}" * bool(number % 10)


_cardinal = with_powers(
    _small, *((power, f"one {name}", name) for power, name in _POWERS), link=lambda rest: "and " * (rest < 100)
)


def _inflect(reading: str, suffix: str) -> str:
    *start, last = reading.split()
    stem = re.sub("y$", "ie", last)
    return " ".join([*start, stem + "s" if suffix == "s" else _ORDINALS.get(last, stem + "th")])
