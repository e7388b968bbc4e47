"""Spanish as phones: first as in most of Latin America, then as in Spain, then as by the River Plate."""

from functools import partial

from .counting import Counting, listed_ordinal, read_word_or_number, with_powers
from .spelling import Spelling, as_written, latin_letters

_FRONT = "[eiéí]"
_RULES = {
    "ch": "ch", "sh": "sh", "ll|y(?=[aeiouáéíóú])": "y|y|sh", "rr?": "rr", "h": "", "ñ": "n|n y", "[bv]": "b",
    f"qu(?={_FRONT})": "k", f"gu(?={_FRONT})": "g", f"g(?={_FRONT})|j": "x", f"c(?={_FRONT})|z": "s|th", "[ckq]": "k",
    "^x": "s", "x": "k s", r"n(?=\n?[bvpm])": "m", "n(?=[gjq]|c[aou])": "ng", "^ps": "s",
    # A d is a stop only after a pause, n or l.
    r"(?<=[.nl]\n)d|(?<=[nl])d": "d", "^d": "dh|d", "d$": "dh|dh|", "d": "dh",
    "i(?=[aeouáéóú])": "y", "[uü](?=[aeioáéíó])": "w", "[iíy]": "i", "[uúü]": "u", "á": "a", "é": "e", "ó": "o",
    **as_written("aeofgklmnpstw"),
}  # fmt: skip
_LETTERS = "a be ce de e efe ge ache i jota ka ele eme ene o pe cu erre ese te u uve uvedoble equis ye zeta"
_SPELLING = Spelling(_RULES, {"méxico": "m e x i k o", "q": "k e"}, latin_letters(_LETTERS))

_SMALL = "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince"
_TENS = "treinta cuarenta cincuenta sesenta setenta ochenta noventa"
_HUNDREDS = "ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos"


def _small(number: int) -> str:
    if number >= 100:
        head = "cien" if number == 100 else _HUNDREDS.split()[number // 100 - 1]
        return f"{head} {_small(number % 100)}" if number % 100 else head
    if number < 16:
        return _SMALL.split()[number]
    tens, rest = divmod(number, 10)
    if tens < 3:
        return ("dieci" if tens == 1 else "veinti") + _small(rest) if rest else "veinte"
    return _TENS.split()[tens - 3] + f" y {_small(rest)}" * bool(rest)


def _cardinal(number: int) -> str:
    return with_powers(_small, (10**6, "un millón", "millones"), (1000, "mil", "mil"))(number).replace(
        "uno mil", "un mil"
    )


_COUNTING = Counting(
    _cardinal,
    {"(?<=un)o$|(?<=er)o$": "", "(?<=un|er|nd|rt|nt|xt|im|av|en)o$": "a"},
    listed_ordinal("primero segundo tercero cuarto quinto sexto séptimo octavo noveno décimo", _cardinal),
    "coma",
    ("por ciento", "dólares", "libras", "euros"),
    "y",
)
read = partial(read_word_or_number, _SPELLING.say, _COUNTING)
