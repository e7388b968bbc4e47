"""Portuguese as phones: first as in Brazil, then as in Portugal, then with Brazil's dropped and throaty r."""

from functools import partial

from .counting import Counting, listed_ordinal, read_word_or_number, with_powers
from .spelling import Spelling, as_written, latin_letters

_VOWEL, _FRONT = "[aeiouáàâãéêíóôõú]", "[eiéêí]"
_RULES = {
    "[cs]h": "sh", "lh": "l y|l", "nh": "n|n|y", "h": "", f"qu(?={_FRONT})": "k", f"gu(?={_FRONT})": "g",
    "q[uü]": "k w", f"g[uü](?={_VOWEL})": "g w", f"g(?={_FRONT})|j": "zh", f"[sx]?c(?={_FRONT})|s?ç|ss": "s",
    "[ckq]": "k", f"(?<=^e)x(?={_VOWEL})": "z", "x(?=[pt])": "s|sh", "x$": "k s", "(?<=[óá])x": "s", "x": "sh",
    "rr|^r|(?<=[nls])r": "x", f"r(?={_VOWEL})": "rr", "r$": "rr|rr|", "r": "rr|rr|x",
    f"(?<={_VOWEL})s(?={_VOWEL})|z(?={_VOWEL})|[sz](?=\n{_VOWEL})": "z", f"s(?={_VOWEL})": "s",
    "s(?=[bdglmnrv])": "z|zh", "[sz]": "s|sh", "t(?=[ií]|es?$)": "ch|t", "d(?=[ií]|es?$)": "jh|d",
    f"ll?(?={_VOWEL})": "l", "l": "u|l",
    # A final m only makes the vowel nasal: the lips stay open.
    "ão|am$": "a u", "ãe": "a i", "õe": "o i", "[eéê](?:m$|n(?=s$))": "e i ng", "m$|n(?=[cgq])": "ng", "^e$": "i",
    "(?<!^)e(?=s?$)": "i|", "o(?=s?$)": "u", "^e(?=[sx][cpqt])": "e|i|i", "ou": "o u|o|o", "o": "o|u", "[aáàâã]": "a",
    "[eéê]": "e", "[iíy]": "i", "[óôõ]": "o", "[uúü]": "u", **as_written("bdfgmnptvw"),
}  # fmt: skip
_EXCEPTIONS = {"muito": "m u i n t u", "muita": "m u i n t a", "que": "k i|k ah|k e", "por": "p u rr|p o rr"}
_LETTERS = "á bê cê dê é efe gê agá i jota cá ele eme ene ó pê quê erre esse tê u vê dáblio xis ípsilon zê"
_SPELLING = Spelling(_RULES, _EXCEPTIONS, latin_letters(_LETTERS))

_SMALL = "zero um dois três quatro cinco seis sete oito nove dez onze doze treze catorze quinze dezesseis dezessete"
_SMALL += " dezoito dezenove"
_TENS = "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa"
_HUNDREDS = "cento duzentos trezentos quatrocentos quinhentos seiscentos setecentos oitocentos novecentos"
_POWERS = ((10**9, "um bilhão", "bilhões"), (10**6, "um milhão", "milhões"), (1000, "mil", "mil"))


def _small(number: int) -> str:
    if number < 20:
        return _SMALL.split()[number]
    if number < 100:
        head, rest = _TENS.split()[number // 10 - 2], number % 10
    else:
        head, rest = "cem" if number == 100 else _HUNDREDS.split()[number // 100 - 1], number % 100
    return f"{head} e {_small(rest)}" if rest else head


_cardinal = with_powers(_small, *_POWERS, link=lambda rest: "e " * (rest < 100 or rest % 100 == 0))
_COUNTING = Counting(
    _cardinal,
    {"um$": "uma", "dois$": "duas", "(?<=ir|nd|rt|xt|im|av|on)o$": "a"},
    listed_ordinal("primeiro segundo terceiro quarto quinto sexto sétimo oitavo nono décimo", _cardinal),
    "vírgula",
    ("por cento", "dólares", "libras", "euros"),
    "e",
)
read = partial(read_word_or_number, _SPELLING.say, _COUNTING)
