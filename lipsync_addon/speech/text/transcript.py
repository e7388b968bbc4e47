"""Reads a transcript as people type or paste it, with what cannot be read marked as such."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from ...core.messages import LipSyncError
from ..phones import Word
from . import english
from .detection import UNKNOWN, Languages, detect
from .japanese import read_romaji
from .languages import LANGUAGES, TABLE
from .layouts import spoken_lines
from .lines import Line
from .spelling import unstretched
from .tokens import Reading, Token, either, first_way, tokenise
from .vocalisations import MARKS, kind_of, with_syllables_joined

_LONGEST_DOUBT = 8  # characters that may be Japanese or Mandarin, and are then a single unit


class Script(NamedTuple):
    words: list[Word]  # the units to align: a word, a mora or a syllable; () where the text was not read
    unread: list[str]  # each once
    written: list[str]  # the words as typed; unread ones in a row are a single entry
    owners: list[int]  # for each of `words`, its place in `written`
    line_starts: list[int]  # the places in `words` at which a line begins
    language: str  # the main one, or "" if none
    stressed: frozenset[int] = frozenset()  # the places in `written` of those between asterisks
    speakers: tuple[str, ...] = ()  # for each of `written`, who says it, or ""
    times: tuple[tuple[float, float], ...] = ()  # for each of `written`, the start and end of its line
    vocalisations: Mapping[int, str] = MappingProxyType({})  # the kind of each of `written` that is no word


def read(text: str, language: str = "auto") -> Script:
    """`language` is a key of LANGUAGES, or "auto" to find it from the text."""
    if language != "auto" and language not in LANGUAGES:
        raise LipSyncError(
            "Unknown transcript language {language}: use auto, {codes}", language=language, codes=", ".join(LANGUAGES)
        )
    spoken = spoken_lines(text)
    lines = [tokenise(with_syllables_joined(line.text)) for line in spoken]
    readings: list[list[Reading]] = []
    letters: Counter[str] = Counter()
    for tokens, choices in zip(lines, detect(lines, language), strict=True):
        readings.append([])
        for token, languages in zip(tokens, choices, strict=True):
            if kind := kind_of(token.text):
                readings[-1].append(Reading(f"[{kind}]" if token.text in MARKS else token.text, [], False, kind))
                continue
            found = _read_token(token, languages)
            readings[-1] += (each._replace(is_stressed=token.is_stressed) for each in found)
            letters[languages[0]] += sum(len(first_way(each.units) or each.written) for each in found)
    if language == "auto":
        is_read = any(reading.units for line in readings for reading in line)
        language = letters.most_common(1)[0][0] if is_read else UNKNOWN
    return _script(readings, spoken, language)


@lru_cache(maxsize=8)
def speakers_in(text: str) -> tuple[str, ...]:
    """The names of those who speak, in order of appearance."""
    return tuple(dict.fromkeys(line.speaker for line in spoken_lines(text) if line.speaker and line.text.strip()))


def _script(lines: list[list[Reading]], spoken: list[Line], language: str) -> Script:
    words: list[Word] = []
    written: list[list[str]] = []
    owners: list[int] = []
    line_starts: list[int] = []
    stressed: set[int] = set()
    sources: list[Line] = []
    kinds: dict[int, str] = {}
    for line, source in zip(lines, spoken, strict=True):
        line_starts += [len(words)] if line else []
        for place, reading in enumerate(line):
            if _is_unread(reading) and place and _is_unread(line[place - 1]):
                written[-1].append(reading.written)
                continue
            words += reading.units or [()]
            owners += [len(written)] * (len(reading.units) or 1)
            stressed |= {len(written)} if reading.is_stressed else set()
            kinds |= {len(written): reading.vocalisation} if reading.vocalisation else {}
            sources.append(source)
            written.append([reading.written])
    unread = dict.fromkeys(reading.written for line in lines for reading in line if _is_unread(reading))
    typed = [" ".join(each) for each in written]
    speakers, times = tuple(line.speaker for line in sources), tuple((line.start, line.end) for line in sources)
    return Script(
        words, list(unread), typed, owners, line_starts, language, frozenset(stressed), speakers, times, kinds
    )


def _is_unread(reading: Reading) -> bool:
    return not reading.units and not reading.vocalisation


def _read_token(token: Token, languages: Languages) -> list[Reading]:
    choices = [_read_in(language, token) for language in languages]
    if len(choices) == 1 or (token.script == "han" and len(token.text) > _LONGEST_DOUBT):
        return choices[0]
    if languages[0] == UNKNOWN and not choices[0][0].units:
        return choices[0]
    whole = [[unit for each in choice for unit in each.units] for choice in choices if all(r.units for r in choice)]
    return [Reading(token.text, either(whole))]


def _read_in(language: str, token: Token) -> list[Reading]:
    if token.script == "latin" and language in ("en", "ja", UNKNOWN):
        return [Reading(token.text, _english_or_romaji(language, token))]
    if language == UNKNOWN:
        return [Reading(token.text, [])]
    if token.script == "sign":
        spoken = Token(TABLE[language].signs["&+".index(token.text)], TABLE[language].script)
        return [Reading(token.text, [unit for word in TABLE[language].read(spoken) for unit in word.units])]
    return TABLE[language].read(token)


def _english_or_romaji(language: str, token: Token) -> list[Word]:
    """Names and borrowed words go both ways. In a language that is not read, nothing is guessed from its spelling."""
    moras = read_romaji(unstretched(token.spelling))
    if language == "ja" and moras:
        return moras
    ways = english.look_up(token.spelling)
    romaji = (first_way(moras),) if moras and (language == UNKNOWN or not ways or len(moras) > 2) else ()
    if language != UNKNOWN:
        ways = tuple(way for unit in english.read(token)[0].units for way in unit)
    return [ways + romaji] if ways + romaji else []
