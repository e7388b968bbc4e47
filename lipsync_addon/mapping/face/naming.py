"""What the name of a shape key or a bone says about the face, in any order of words and any convention."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from ..names import spaced

_PARTS = {
    "eye": "eye eyes 目 眼 両目 눈",
    "lid": "lid lids まぶた 瞼 眼皮",
    "brow": "brow brows brw 眉 まゆ",
    "mouth": "mouth 口",
    "lip": "lip lips 唇",
    "cheek": "cheek cheeks",
    "nose": "nose",
}
_WORDS = _PARTS | {
    "blink": "blink blinks blinking まばたき 瞬き 眨",
    "close": "close closed closing shut 閉じ 閉じる とじ 閉 闭",
    "up": "up raise raised raiser lift vert 上 上げ",
    "down": "down drop dn lowerer depress depressor 下 下げ",
    "upper": "upper top upr",
    "lower": "lower bottom bot btm low lwr",
    "inner": "inner in inside mid middle",
    "outer": "outer out",
    "left": "left l 左",
    "right": "right r 右",
    "wide": "wide widen",
    "smile": "smile smiling",
    "pull": "pull puller",
    "stretch": "stretch stretcher spread",
    "sneer": "sneer wrinkle wrinkler scrunch",
    "pucker": "pucker puckerer pout kiss purse whistle",
    "narrow": "narrow round",
    "o": "o oo",
    **{word: word for word in ("look", "open", "squint", "squeeze", "frown", "sad", "disgust", "corner", "side")},
    **{word: word for word in ("horiz", "roll", "funnel")},
    "min": "min",  # the opposite of the key that ends in `max`
    "fcl": "fcl",  # VRoid's keys are ready made
    "other": "half wink happy joy angry jaw tongue teeth pupil iris ear lash lashes suck puff corrective ウィンク 笑い",
    "": "a e h ctrl facs bs jnt div vrc max shape key morph both",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_NAMESPACE = re.compile(r".*(?:\.(?!\d+$|[LRlr]$)|:|\||__)")
_FAMILY = 3  # a word that so many names begin with was put there by an exporter


class Meaning(NamedTuple):
    said: frozenset[str]
    side: int  # 1 for the character's left, -1 for its right
    before: frozenset[str]  # the words that are not known, before any that is
    after: frozenset[str]


@lru_cache(maxsize=16384)
def _pieces(word: str) -> tuple[str, ...]:
    """The known words that one is made of, as in `leyeclose`, or none."""
    if word in _MEANINGS:
        return (word,)
    starts = (word[:cut] for cut in range(len(word) - 1, 0, -1) if _MEANINGS.get(word[:cut]))
    return next(((start, *rest) for start in starts if (rest := _pieces(word[len(start) :]))), ())


def _words(name: str) -> Iterator[str]:
    for word in re.findall(r"[a-z]+|[^\W\da-z_]+", spaced(unicodedata.normalize("NFKC", name)).casefold()):
        # An exporter may write its prefix straight before the part's name.
        cuts = (cut for cut in range(3, len(word)) if (rest := _pieces(word[cut:])) and _MEANINGS[rest[0]] in _PARTS)
        yield from _pieces(word) or next(((word[:cut], *_pieces(word[cut:])) for cut in cuts), (word,))


@lru_cache(maxsize=16384)
def meaning_of(name: str) -> Meaning:
    words = list(_words(name))
    first = next((place for place, word in enumerate(words) if _MEANINGS.get(word)), len(words))
    said = {_MEANINGS.get(word, "") for word in words} - {"", "left", "right"}
    said -= {"eye"} if said & {"lid", "brow"} else set()
    # Where there are two, the last or the one that is spelt out is the way that an eye looks.
    named = sorted((word for word in words if _MEANINGS.get(word) in ("left", "right")), key=lambda word: len(word) > 1)
    sides = [1 if _MEANINGS[word] == "left" else -1 for word in named]
    if sides and "look" in said and said & {"inner", "outer"}:
        said = said - {"inner", "outer"} | {"leftward" if (sides[0] > 0) == ("outer" in said) else "rightward"}
    elif sides and said <= {"eye", "look"} and (len(sides) > 1 or "look" in said or {"eyes", named[0]} == set(words)):
        said.add("leftward" if sides.pop() > 0 else "rightward")
    elif len(sides) > 1 and "brow" in said:  # VALID's `LLbrowUp`
        said.add("outer")
    before, after = (frozenset(each).difference(_MEANINGS) for each in (words[:first], words[first:]))
    return Meaning(frozenset(said), sides[0] if sides else 0, before, after)


def shared_start(texts: Sequence[str]) -> int:
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))))


@lru_cache(maxsize=256)
def _meanings(names: tuple[str, ...]) -> list[tuple[str, Meaning]]:
    """Shortest first, without the words that an exporter has put around them. A strange ending rules a name out."""
    # A mesh that is one part of the face may have its name before each key's.
    shared = re.match(r".*[_ ]|", names[0][: shared_start(names)] if len(names) >= _FAMILY else "")
    start = shared.end() if shared else 0
    texts = ((name, text) for name in sorted(names, key=len) for text in (name, _NAMESPACE.sub("", name), name[start:]))
    read = [(name, meaning_of(text)) for name, text in texts]
    starts = Counter(word for name in names for word in meaning_of(name).before)
    usual = {word for word, count in starts.items() if count >= min(_FAMILY, max(len(names), 2))}
    ending = frozenset.intersection(*(each.before | each.after for _, each in read)) if len(names) > 1 else set()
    return [(name, each._replace(before=each.before - usual)) for name, each in read if each.after <= ending]


def best_named(phrases: str, groups: Sequence[tuple[str, ...]]) -> list[list[str]]:
    """In each group of names, those that say the first of these phrases that any does.

    The words of a phrase come in any order, and one with a `?` may be left out. A left and a right come before one name
    for both. A phrase with a `!` takes only the latter, and one with a `*` only the former.
    A name with a strange beginning is the last resort.
    """
    for is_strict in (True, False):
        for phrase in phrases.split(","):
            needed, allowed = set(re.findall(r"\b\w+\b(?!\?)", phrase)), set(re.findall(r"\w+", phrase))
            found = [
                {
                    each.side: name
                    for name, each in reversed(_meanings(names))
                    if needed <= each.said <= allowed and not (is_strict and each.before)
                }
                for names in groups
            ]
            sides = {side for each in found for side in each}
            wanted = (0,) if "!" in phrase or (0 in sides and len(sides) < 3) else (1, -1)
            if sides >= {1, -1} if "*" in phrase else sides.intersection(wanted):
                return [[each[side] for side in wanted if side in each] for each in found]
    return [[] for _ in groups]
