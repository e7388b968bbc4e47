"""Says a word by a table of rules, for the languages whose spelling tells their sound."""

import re
import unicodedata
from functools import cached_property
from pathlib import Path

from ..phones import Word
from .tokens import Token

LISTS = Path(__file__).with_name("lists")
LONGEST_WORD = 40


def without_accents(word: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))


def unstretched(word: str) -> str:
    """ "amooor" as "amor"."""
    return re.sub(r"(.)\1{2,}", r"\1", word)


def as_written(letters: str) -> dict[str, str]:
    """Rules for the letters that are their own phones."""
    return {letter: letter for letter in letters}


class Spelling:
    """At each letter, the first pattern that matches gives the phones.

    Phones such as "s|th" differ by accent or style: a word's first way takes every first choice, its second way every
    second, and so on. Patterns see the neighbouring words on the lines above and below, so `^` and `$` are the word's
    own ends. `exceptions` has the phones of whole words, and `letter_names` spells out the alphabet.
    """

    def __init__(self, rules: dict[str, str], exceptions: dict[str, str], letter_names: dict[str, str]) -> None:
        self.rules, self.exceptions, self.letter_names = rules, exceptions, letter_names
        self._sounds = list(rules.values())

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(f"({pattern})" for pattern in self.rules), re.MULTILINE)

    def say(self, token: Token) -> Word:
        word = unstretched(token.spelling)
        return self.with_initials(token, self.apply(word.replace("'", ""), token.before, token.after))

    def with_initials(self, token: Token, ways: Word) -> Word:
        """Adds the letters' names to the ways of a short word in capitals; first, if it has no vowel."""
        word = token.spelling
        if not (token.text.isupper() and len(word) <= 4 and set(word) <= self.letter_names.keys()):
            return ways
        initials = (tuple(phone for letter in word for phone in self.apply(self.letter_names[letter])[0]),)
        return tuple(dict.fromkeys(ways + initials if re.search("[aeiouyаеёиоуыэюя]", word) else initials + ways))

    def apply(self, word: str, before: str = "", after: str = "") -> Word:
        """None if the word has a letter that the language lacks."""
        if len(word) > LONGEST_WORD:
            return ()
        sounds = [self.exceptions[word]] if word in self.exceptions else self._sounds_of(word, before, after)
        choices = [sound.split("|") for sound in sounds]
        ways = (
            tuple(phone for choice in choices for phone in choice[way if way < len(choice) else 0].split())
            for way in range(max(map(len, choices), default=0))
        )
        return tuple(way for way in dict.fromkeys(ways) if way)

    def _sounds_of(self, word: str, before: str, after: str) -> list[str]:
        text = f"{before[-1:] or '.'}\n{word}\n{after[:2] or '.'}"
        place, end, sounds = 2, 2 + len(word), []
        while place < end:
            if match := self._pattern.match(text, place):
                sounds.append(self._sounds[(match.lastindex or 0) - 1])
                place = match.end()
            elif text[place] == "\n":  # between the parts of a compound
                place += 1
            elif (plain := without_accents(text[place])) != text[place]:  # in a borrowed word
                return self._sounds_of(word.replace(text[place], plain), before, after)
            else:
                return []
        return sounds


def latin_letters(names: str) -> dict[str, str]:
    return dict(zip("abcdefghijklmnopqrstuvwxyz", names.split(), strict=True))
