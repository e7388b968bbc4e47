"""Finds the language of each word, from the word itself, from its line, and from the other lines of the text."""

import re

import numpy as np

from ...core.arrays import Floats32
from . import english, likelihood
from .japanese import read_romaji
from .languages import TABLE
from .spelling import unstretched
from .tokens import HAN, KANA, Token

UNKNOWN = ""  # any language that is not read
Languages = tuple[str, ...]  # likeliest first

# How often a line is in a language, before anything is known of it.
_LONGEST_WITHOUT_KANA = 7  # characters of a Japanese line, in a text that has none
_USUAL = {"en": 0.5, "ru": 0.5, "es": 0.1, "zh": 0.02, "ja": 0.02}
_OTHER_READ, _NOT_READ = 0.06, 0.003
_MOST_LINES = 40  # the other lines never count for more than this many
# Evidence is in nats.
_TRUST = 0.8
_MOST_PER_WORD = 9.0  # so that a name cannot outweigh its sentence
_DOUBT, _DOUBT_OF_ENGLISH = 2.5, 4.0  # a line is also read in a language that is no less likely than this
_GUEST_AS_WELL, _GUEST_FIRST = 2.0, 9.0  # for a word, and for it with its neighbours, to be borrowed
_AGAINST_SETTING = 6.0

_VOCABLE = re.compile(r"[oau]+h+|o{2,}|w+h?o+a+h*|y+e+a+h*|h+e+y+|h*m{2,}|([lnd]a)\1+|uh|wow|ok|okay")
_HAS_KANA, _HAN = re.compile(f"[{KANA}]"), re.compile(f"[{HAN}]")
_CANTONESE = re.compile("[嘅咗佢喺哋冇嘢啲嚟睇咁噉]|唔[係好知該使會]")
_NOT_RUSSIAN = re.compile("[^а-яё\u0300-\u036f]")


def detect(lines: list[list[Token]], setting: str) -> list[list[Languages]]:
    """The languages in which to read each token. `setting` is a language's code, or "auto"."""
    han = _of_han(lines, setting)
    in_japanese = setting == "ja" or any(languages[:1] == ("ja",) for languages in han)
    of_script: dict[str, list[Languages]] = {
        "han": han,
        "latin": _of_latin(lines, setting, in_japanese),
        "cyrillic": _of_cyrillic(lines, setting),
        "hangul": [("ko",)] * len(lines),
        "other": [(UNKNOWN,)] * len(lines),
    }
    found = [
        [of_script[token.script][place] if token.script in of_script else () for token in line]
        for place, line in enumerate(lines)
    ]
    last: Languages = next((each for line in found for each in line if each), ("en",))
    for line, languages in zip(lines, found, strict=True):
        last = next((each for each in languages if each), last if setting == "auto" else (setting,))
        _place_numbers(line, languages, last)
        if setting != "en":
            _place_guests(line, languages)
    return found


def _words(line: list[Token], script: str) -> frozenset[str]:
    spellings = (token.spelling for token in line if token.script == script)
    if script == "han":
        return frozenset(_HAN.findall("".join(spellings)))
    words = frozenset(unstretched(word) for word in spellings if not _VOCABLE.fullmatch(word))
    return frozenset() if words <= {"la", "na"} else words


def _word_evidence(word: str, script: str) -> Floats32:
    """[language]: 0 for the likeliest, and less for the others."""
    costs = likelihood.costs(word)[list(likelihood.columns(script))]
    return np.asarray(-np.minimum(_TRUST * (costs - costs.min()), _MOST_PER_WORD))


def _evidence(words: frozenset[str], script: str) -> Floats32:
    start = np.zeros(len(likelihood.columns(script)), np.float32)
    return sum((_word_evidence(word, script) for word in sorted(words)), start)


def _likeliest(lines: list[frozenset[str]], script: str, leaning: dict[str, float]) -> list[Languages]:
    """The languages of each line. What the other lines are in, found by a few rounds of EM, is its prior."""
    codes = list(likelihood.columns(script).values())
    usual = np.array([_USUAL.get(code, _OTHER_READ if code in TABLE else _NOT_READ) for code in codes])
    usual *= [leaning.get(code, 1) for code in codes]
    distinct = list(dict.fromkeys(lines))
    evidence = np.array([_evidence(words, script) for words in distinct])
    weights = np.array([[min(len(words) / 4, 1)] for words in distinct])
    others = np.zeros_like(evidence)
    for _ in range(4):
        scores = evidence + np.log(usual / usual.sum() + others)
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares *= weights / shares.sum(axis=1, keepdims=True)
        others = (shares.sum(axis=0) - shares).clip(0) * _MOST_LINES / max(weights.sum(), _MOST_LINES)
    doubts = [_DOUBT_OF_ENGLISH if code == "en" else _DOUBT for code in codes]
    found = {}
    for words, row in zip(distinct, scores, strict=True):
        close = [codes[place] for place in np.argsort(-row) if row[place] >= row.max() - doubts[place]]
        found[words] = tuple(dict.fromkeys(code if code in TABLE else UNKNOWN for code in close))[:3]
    return [found[words] for words in lines]


def _of_han(lines: list[list[Token]], setting: str) -> list[Languages]:
    texts = ["".join(token.text for token in line if token.script == "han") for line in lines]
    with_kana = sum(bool(_HAS_KANA.search(text)) for text in texts)
    without = [frozenset() if _HAS_KANA.search(text) else frozenset(_HAN.findall(text)) for text in texts]
    if setting in ("ja", "zh") or not any(without):
        return [
            ("zh",) if setting == "zh" and han else ("ja",) * bool(text)
            for text, han in zip(texts, without, strict=True)
        ]
    leaning = {"ja": 1 + 300 * with_kana / sum(map(bool, texts))}
    in_cantonese = 4 * sum(bool(_CANTONESE.search(text)) for text in texts) >= sum(map(bool, texts))
    found = _likeliest(without, "han", leaning)
    for place, line in enumerate(lines):
        if not without[place]:
            found[place] = ("ja",) * bool(texts[place])
        elif in_cantonese or setting == "ko" or any(token.script == "hangul" for token in line):
            found[place] = (UNKNOWN,)
        elif not with_kana and len(texts[place]) > _LONGEST_WITHOUT_KANA and found[place][0] == "ja":
            found[place] = ("zh", "ja")
    return found


def _of_cyrillic(lines: list[list[Token]], setting: str) -> list[Languages]:
    words = [_words(line, "cyrillic") for line in lines]
    if setting == "ru" or not any(words):
        return [("ru",)] * len(lines)
    found = _likeliest(words, "cyrillic", {})
    return [(UNKNOWN,) if _NOT_RUSSIAN.search("".join(line)) else each for line, each in zip(words, found, strict=True)]


def _of_latin(lines: list[list[Token]], setting: str, in_japanese: bool) -> list[Languages]:
    words = [_words(line, "latin") for line in lines]
    is_set = setting in TABLE and TABLE[setting].script == "latin"
    if setting == "en" or not any(words):
        return [(setting if is_set else "en",)] * len(lines)
    if is_set:
        return [(setting,) if _favour(line, "en", setting) < _AGAINST_SETTING else ("en", setting) for line in words]
    among_others = setting != "auto" or any(
        token.script in ("han", "hangul", "cyrillic") for line in lines for token in line
    )
    leaning = {"en": 20.0, "ja": 300.0 if setting == "ja" else 50.0 if in_japanese else 1.0} if among_others else {}
    return list(map(_checked, _likeliest(words, "latin", leaning), words))


def _checked(languages: Languages, words: frozenset[str]) -> Languages:
    """Names mislead, so a line that English or romaji wholly accounts for can always be read so."""
    if languages[0] == UNKNOWN:
        return ("ja",) if all(map(read_romaji, words)) and not all(map(english.look_up, words)) else languages
    if languages[0] != "ja" and "en" not in languages and all(map(english.look_up, words)):
        return (*languages, "en")
    return languages


def _favour(words: frozenset[str], language: str, rival: str) -> float:
    codes, evidence = list(likelihood.columns("latin").values()), _evidence(words, "latin")
    return float(evidence[codes.index(language)] - evidence[codes.index(rival)])


def _place_numbers(line: list[Token], languages: list[Languages], default: Languages) -> None:
    """A number or a sign is in the language of the word before it, or else of the one that it is joined to."""
    last = default
    for place, token in enumerate(line):
        if token.script in ("number", "sign"):
            following = languages[place + 1] if token.after else ()
            counts_it = following and line[place + 1].script in ("han", "hangul")
            languages[place] = tuple(dict.fromkeys(following + last if counts_it else last + following))
            if languages[place][0] in ("ja", "ko") and not following:  # "1, 2, 3" in a song
                languages[place] += ("en",)
        else:
            last = languages[place]


def _place_guests(line: list[Token], languages: list[Languages]) -> None:
    """Offers English for the words of a line that look more like it, and another language in an English line."""
    places = [place for place, token in enumerate(line) if token.script == "latin"]
    host = languages[places[0]][0] if places else UNKNOWN
    if host == UNKNOWN:
        return
    codes = list(likelihood.columns("latin").values())
    evidence = np.array([_evidence(_words([line[place]], "latin"), "latin") for place in places])
    favours = evidence - evidence[:, [codes.index(host)]]  # [word, language]
    guests = [code for code in codes if code in TABLE and code != host] if host == "en" else ["en"]
    guest = max(guests, key=lambda code: favours[:, codes.index(code)].clip(0).sum())
    favour = favours[:, codes.index(guest)].tolist()
    for number, place in enumerate(places):
        is_borrowed = favour[number] > 0 and sum(favour[max(number - 1, 0) : number + 2]) > _GUEST_FIRST
        if guest == "en" and (is_borrowed or _VOCABLE.fullmatch(line[place].spelling)):
            languages[place] = tuple(dict.fromkeys((guest, *languages[place])))
        elif is_borrowed or (guest == "en" and favour[number] > _GUEST_AS_WELL):
            languages[place] = tuple(dict.fromkeys((*languages[place], guest)))
