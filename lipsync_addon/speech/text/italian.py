"""Italian as phones."""

from functools import partial

from .counting import Counting, listed_ordinal, read_word_or_number, with_powers
from .spelling import Spelling, as_written, latin_letters

_VOWEL, _FRONT = "[aeiouàèéìíòóùú]", "[eièéìí]"
_RULES = {
    f"sci(?={_VOWEL})|sc(?={_FRONT})|sh": "sh", f"c?ci(?={_VOWEL})|c?c(?={_FRONT})": "ch", "c?qu": "k w",
    f"g?gi(?={_VOWEL})|g?g(?={_FRONT})": "jh", f"gli(?={_VOWEL})|gl(?=i)": "l|l y", "gn": "n|n y", "[ck]+|q": "k",
    "z+": "ts", "r+": "rr", "h": "", "x": "k s", f"(?<={_VOWEL})s(?={_VOWEL})|s(?=[bdglmnrv])": "z",
    "n(?=[cgq][^ei])": "ng",
    # In "mio" and "tua" the first vowel has the stress.
    "(?<=^[mdvz])i(?=[aeo]$)|^i(?=o$)|(?<=^s)i(?=a$)": "i", "(?<=^[tsdl])u(?=[aeio]$)": "u", f"i(?={_VOWEL})": "y|i",
    f"u(?={_VOWEL})": "w|u", "j": "y", "[iìíy]": "i", "[uùú]": "u", "à": "a", "[èé]": "e", "[òó]": "o",
    **{f"{letter}+": letter for letter in "bdfglmnpstv"}, **as_written("aeow"),
}  # fmt: skip
_LETTERS = "a bi ci di e effe gi acca i ilunga cappa elle emme enne o pi cu erre esse ti u vu vu ics ipsilon zeta"
_SPELLING = Spelling(_RULES, {}, latin_letters(_LETTERS))

_SMALL = "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici sedici"
_SMALL += " diciassette diciotto diciannove"
_TENS = "venti trenta quaranta cinquanta sessanta settanta ottanta novanta"
_POWERS = ((10**9, "un miliardo", "miliardi"), (10**6, "un milione", "milioni"), (1000, "mille", "mila"))


def _small(number: int) -> str:
    if number < 20:
        return _SMALL.split()[number]
    tens, rest = _TENS.split()[number // 10 - 2], number % 10
    return (tens[:-1] if rest in (1, 8) else tens) + _small(rest) * bool(rest)


_cardinal = with_powers(_small, *_POWERS, (100, "cento", "cento"))


def _ordinal(number: int) -> str:
    first = listed_ordinal("primo secondo terzo quarto quinto sesto settimo ottavo nono decimo", _cardinal)
    return first(number) if number <= 10 else _cardinal(number)[:-1] + "esimo"


_COUNTING = Counting(
    _cardinal,
    {"(?<=un)o$": "", "(?<=un|im|nd|rz|rt|st|av|on)o$": "a"},
    _ordinal,
    "virgola",
    ("per cento", "dollari", "sterline", "euro"),
    "e",
)
read = partial(read_word_or_number, _SPELLING.say, _COUNTING)
