"""German as phones: first in full, then with the r of a syllable's end as a vowel, then with "-en" swallowed."""

import re

from ..phones import Word
from .counting import Counting, read_word_or_number, with_powers
from .spelling import Spelling, as_written, latin_letters, unstretched
from .tokens import Reading, Token

_VOWELS = "aeiouäöüy"
_VOWEL = f"[{_VOWELS}ə]"
# "ə" is an unstressed e, as `_marked` writes it.
_RULES = {
    "tsch": "ch", "sch|^s(?=[pt])": "sh", "chs(?!t)|x": "k s", "^ch(?=[aor])": "k", "ch": "x", "ig$": "i x|i k",
    "ph": "f", "qu": "k v", "ng": "ng", "n(?=k)": "ng", "ti(?=on)": "ts y", "t?z|c(?=[eiä])": "ts", "c?k|c": "k",
    "dt|t+h?|d(?=s?$)": "t", "b(?=s?t?$)": "p", "g(?=s?t?$)": "k", "ss|ß": "s", f"(?<![bcfghkp])s(?={_VOWEL})": "z",
    "(?<=ti)v|w": "v", "v": "f", "j": "y", "^h|h(?=[aiouäöü]|e)(?!ung|ig)": "hh", "h": "", f"ər(?!{_VOWEL})": "ah",
    f"r+(?={_VOWEL})": "x", "r+": "x|ah|ah", "(?<=b)ən$": "ah n|ah n|m", "ə(?=[nl]$)": "ah|ah|", "ə": "ah|e",
    "[ae][iy]": "a i", "au": "a u", "[eä]u": "o ue|o i", "ie": "i", "[öü]|y(?![aeiou]|$)": "ue", "y": "i", "ä|e+": "e",
    **{f"{letter}+": letter for letter in "aobdfglmnp"}, **as_written("ius"),
}  # fmt: skip
_LETTERS = "a be ze de e eff ge ha i jott ka ell emm enn o pe ku err ess te u fau we ix üpsilon zett"
_SPELLING = Spelling(_RULES, {}, latin_letters(_LETTERS))

_PARTICLE = "zurück|zusammen|wieder|unter|über|durch|nach|auf|aus|ein|mit|vor|weg|her|hin|ab|an|um|un|zu"
_NOT_PREFIXED = (
    "ge(?:h[et](?!im)|ben|gen|stern|i[glsz]|l[bdt]|rn)|be(?:i|ss|ste[mnrs]?s?$|tt|rg|te)|erd|ernst|erste?.?$"
)
_PREFIXES = re.compile(
    f"(?:({_PARTICLE})(?=ge|be|zu|s[pt]))?(?:(?!{_NOT_PREFIXED})(ge|be|ver|zer|ent|emp|er))?"
    f"(?=[^{_VOWELS}]*(?!e[mnrs]?$)[{_VOWELS}].)"
)
_FIRST_SYLLABLE = re.compile(f"[^{_VOWELS}]*(?:ie|[aeä][iuy]|ee|[{_VOWELS}])")
_WEAK_E = re.compile(r"(?<![ie])e(?![iuhe]|ck|ll|tt|ld|[ck]t|cht|r[kzgf]\b|lt\b|g\b)")


def _marked(word: str) -> str:
    """The word with a line for each prefix, so that its stem has a start, and with its unstressed e's as "ə"."""
    prefixes = _PREFIXES.match(word)
    particle, prefix = prefixes.groups("") if prefixes else ("", "")
    parts = [_weakened(particle), re.sub("e$", "ə", prefix), _weakened(word[len(particle + prefix) :])]
    return "\n".join(part for part in parts if part)


def _weakened(stem: str) -> str:
    stressed = _FIRST_SYLLABLE.match(stem)
    return stressed[0] + _WEAK_E.sub("ə", stem[stressed.end() :]) if stressed else stem


def _say(token: Token) -> Word:
    return _SPELLING.with_initials(token, _SPELLING.apply(_marked(unstretched(token.spelling).replace("'", ""))))


_SMALL = "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn"
_SMALL += " siebzehn achtzehn neunzehn"
_TENS = "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig"
_POWERS = (
    (10**9, "eine milliarde", "milliarden"),
    (10**6, "eine million", "millionen"),
    (1000, "ein tausend", "tausend"),
    (100, "ein hundert", "hundert"),
)


def _small(number: int) -> str:
    if number < 20:
        return _SMALL.split()[number]
    rest = number % 10
    return f"{'ein' if rest == 1 else _small(rest)} und " * bool(rest) + _TENS.split()[number // 10 - 2]


def _cardinal(number: int) -> str:
    is_year = 1100 <= number < 2000
    return with_powers(_small, *(_POWERS[3:] if is_year else _POWERS))(number)


def _ordinal(number: int) -> str:
    irregular = {1: "erste", 3: "dritte", 7: "siebte", 8: "achte"}
    return irregular.get(number) or _cardinal(number) + ("te" if number < 20 else "ste")


_COUNTING = Counting(
    _cardinal,
    {"eins$": "ein", "^eins$": "eine", "^ein (?=hundert|tausend)": ""},
    _ordinal,
    "komma",
    ("prozent", "dollar", "pfund", "euro"),
    "uhr",
)


def read(token: Token) -> list[Reading]:
    (reading,) = read_word_or_number(_say, _COUNTING, token)
    if token.text.isdigit() and len(token.text) <= 2 and not token.after:  # perhaps before the dot of "am 3. Mai"
        ordinal = _say(Token(_ordinal(int(token.text)).replace(" ", "") + "n", "latin"))
        reading.units[-1] += ordinal[:1]
    return [reading]
