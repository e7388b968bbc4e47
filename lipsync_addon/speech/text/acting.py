"""What a transcript tells the face: tags such as `[angry]` or `[sad 0.5]`, and question marks."""

import re
from bisect import bisect_right
from typing import NamedTuple

from ...core.face import EMOTIONS, NEUTRAL
from .layouts import written_lines
from .transcript import Script

_JAPANESE = dict(zip(("喜び", "悲しみ", "怒り", "恐れ", "驚き", "嫌悪", "普通"), (*EMOTIONS, NEUTRAL), strict=True))
_TAG = re.compile(rf"(?i)\[ ?({'|'.join((*EMOTIONS, NEUTRAL, *_JAPANESE))})(?:[ :=]{{1,2}}([0-9]*\.?[0-9]+))? ?\]")
_BRACKETS = re.compile(r"\[[^\[\]]{0,80}\]")
_ASKS = re.compile(r"[*'’\"”」)!. ]{0,4}\?")
_FURTHEST = 2000  # characters of labels and notes between two words


class Acting(NamedTuple):
    """Both go by the places of words in `Script.written`."""

    moods: dict[int, tuple[str, float]]
    questions: set[int]  # the last word of each


def acting_in(text: str, script: Script) -> Acting:
    """A tag lasts until the next, or until someone else speaks."""
    text = "\n".join(line.text for line in written_lines(text))
    tags = list(_TAG.finditer(text))
    acting = Acting({}, set())
    if not tags and "?" not in text:
        return acting
    bare, tag_ends = _BRACKETS.sub(lambda found: " " * len(found[0]), text), [tag.end() for tag in tags]
    place, tagged_speakers = 0, dict[int, str]()
    for number, (word, speaker) in enumerate(zip(script.written, script.speakers, strict=True)):
        if (start := _find(word, bare, place)) >= 0:
            place = start + len(word)
            acting.questions.update([number] if _ASKS.match(bare, place) else ())
        passed = bisect_right(tag_ends, place)
        if passed and tagged_speakers.setdefault(passed, speaker) == speaker:
            name, amount = tags[passed - 1].groups()
            acting.moods[number] = _JAPANESE.get(name, name.lower()), min(float(amount or 1), 2.0)
    return acting


def _find(word: str, text: str, place: int) -> int:
    """Not within a longer word, such as a speaker's name."""
    start = text.find(word, place, place + _FURTHEST)
    while (
        start >= 0 and word.isascii() and re.match("[A-Za-z]{2}", text[start + len(word) - 1 : start + len(word) + 1])
    ):
        start = text.find(word, start + 1, place + _FURTHEST)
    return start
