"""Cuts Japanese into morphemes: the cheapest path (Viterbi) by the costs of words and of the classes that meet."""

import gzip
import json
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ...core.word_lists import WordList
from . import japanese_numbers
from .spelling import LISTS
from .tokens import KANA, LONG_MARKS

STEMS = WordList(LISTS / "japanese.txt.gz")  # fields: `kana cost paradigm`, with no kana if the stem is its own
GRAMMAR_FILE = LISTS / "japanese_grammar.json.gz"  # the fields of `Grammar`, but for `joins`
JOINS_FILE = LISTS / "japanese_joins.gz"
EDGE = 0  # the class of a text's start and end

_KATAKANA_WORD = re.compile(f"[ァ-ヶ][ァ-ヶ{LONG_MARKS}]{{0,30}}")
_ANY_KANA = re.compile(f"[{KANA}{LONG_MARKS}]")
_COSTS = {"katakana": 80, "numeral": 95, "counter": 40, "stray kana": 170, "unknown": 250}
_BEAM = 8  # paths followed from each place
_DOUBT = 25  # another reading that costs no more than this is offered too
_MOST_READINGS = 3
LONGEST_ENDING = 6


class Grammar(NamedTuple):
    paradigms: list[dict[str, list[tuple[int, int]]]]  # for each ending, its classes and their added costs
    roles: list[str]  # of each class: "particle", "suffix", "prefix" or ""
    noun: int
    numeral: int
    counter: int
    joins: bytes  # [class before, class after], flattened: the cost, plus `free_join`
    free_join: int

    def join(self, before: int, after: int) -> int:
        return self.joins[before * len(self.roles) + after] - self.free_join


class Morpheme(NamedTuple):
    start: int
    end: int
    readings: list[str]  # in kana, likeliest first; none if unknown
    role: str


class _Edge(NamedTuple):
    end: int
    kana: str
    cost: int
    first_class: int
    last_class: int


class _Path(NamedTuple):
    cost: int
    edge: _Edge
    before: "_Path | None"


@cache
def _grammar() -> Grammar:
    fields = json.loads(gzip.decompress(GRAMMAR_FILE.read_bytes()))
    return Grammar(**fields, joins=gzip.decompress(JOINS_FILE.read_bytes()))


def morphemes(text: str) -> list[Morpheme]:
    grammar = _grammar()
    size, join = len(grammar.roles), grammar.join
    # For each place, the best path that ends there in each class.
    paths: dict[int, dict[int, _Path]] = {0: {EDGE: _Path(0, _Edge(0, "", 0, EDGE, EDGE), None)}}
    for start in range(len(text)):
        best = sorted(paths.pop(start, {}).values(), key=lambda path: path.cost)[:_BEAM]
        rows = [(path.cost - grammar.free_join, path.edge.last_class * size, rank) for rank, path in enumerate(best)]
        for edge in _edges(text, start) if best else ():
            cost, rank = min([(cost + grammar.joins[row + edge.first_class], rank) for cost, row, rank in rows])
            rivals = paths.setdefault(edge.end, {})
            if edge.last_class not in rivals or cost + edge.cost < rivals[edge.last_class].cost:
                rivals[edge.last_class] = _Path(cost + edge.cost, edge, best[rank])

    found = []
    path = min(paths[len(text)].values(), key=lambda path: path.cost + join(path.edge.last_class, EDGE))
    after = EDGE
    while path.before:
        start, before, edge = path.before.edge.end, path.before.edge.last_class, path.edge
        readings = [edge.kana] if edge.kana else []
        if edge.kana != text[start : edge.end]:
            most = path.cost - path.before.cost + join(edge.last_class, after) + _DOUBT
            costs = [
                (join(before, other.first_class) + other.cost + join(other.last_class, after), other.kana)
                for other in _edges(text, start)
                if other.end == edge.end and other.kana
            ]
            readings = list(dict.fromkeys(readings + [kana for cost, kana in sorted(costs) if cost <= most]))
        found.append(Morpheme(start, edge.end, readings[:_MOST_READINGS], grammar.roles[edge.first_class]))
        path, after = path.before, edge.first_class
    return found[::-1]


def _edges(text: str, start: int) -> Iterator[_Edge]:
    """Every morpheme that could begin at `start`; at least one."""
    grammar = _grammar()
    if numeral := japanese_numbers.NUMERAL.match(text, start):
        for rank, kana in enumerate(japanese_numbers.say(numeral[0])):
            yield _Edge(numeral.end(), kana, _COSTS["numeral"] + rank, grammar.numeral, grammar.numeral)
        if counter := japanese_numbers.COUNTER.match(text, numeral.end()):
            cost = _COSTS["numeral"] + grammar.join(grammar.numeral, grammar.counter) + _COSTS["counter"]
            for rank, kana in enumerate(japanese_numbers.say(numeral[0], counter[0])):
                yield _Edge(counter.end(), kana, cost + rank, grammar.numeral, grammar.counter)
        if text[start].isascii():
            return
    for stem_end, entries in STEMS.words_at(text, start):
        for entry in entries:
            kana, stem_cost, number = entry.split(" ")
            paradigm = grammar.paradigms[int(number)]
            for end in range(stem_end, min(stem_end + LONGEST_ENDING, len(text)) + 1):
                for word_class, cost in paradigm.get(text[stem_end:end], ()):
                    said = (kana or text[start:stem_end]) + text[stem_end:end]
                    yield _Edge(end, said, int(stem_cost) + cost, word_class, word_class)
    if katakana := _KATAKANA_WORD.match(text, start):
        yield _Edge(katakana.end(), katakana[0], _COSTS["katakana"], grammar.noun, grammar.noun)
    elif _ANY_KANA.match(text, start):
        yield _Edge(start + 1, text[start], _COSTS["stray kana"], grammar.noun, grammar.noun)
    else:
        yield _Edge(start + 1, "", _COSTS["unknown"], grammar.noun, grammar.noun)
