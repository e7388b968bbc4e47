"""Mandarin's words from Rime's simplified pinyin dictionary, and its other characters from Unihan."""

import bz2
import math
import re
from collections import Counter, defaultdict
from pathlib import Path

from lipsync_addon.speech.text.mandarin import SIMPLIFIED, WORDS, syllable
from lipsync_addon.speech.text.spelling import without_accents
from training.readings.packing import write_list

# Traditional text uses these where simplified text has another character, though it has these as well.
_ALSO_FOLDED = {"著": "着", "乾": "干", "妳": "你", "祂": "他", "牠": "它", "裏": "里", "麽": "么"}
_LEAST_SHARE = 0.02  # of a word's uses, for a reading to be kept


def unihan(root: Path, part: str, field: str) -> dict[str, list[str]]:
    text = bz2.decompress((root / f"usr/share/unicode/Unihan_{part}.txt.bz2").read_bytes()).decode()
    return {chr(int(code, 16)): values.split() for code, values in re.findall(rf"(?m)^U\+(\w+)\t{field}\t(.+)", text)}


def entries(root: Path) -> list[tuple[str, str, int]]:
    """Each word, with its pinyin and how often it is used."""
    text = (root / "usr/share/rime-data/pinyin_simp.dict.yaml").read_text("utf-8")
    return [(word, pinyin, int(count)) for word, pinyin, count in re.findall(r"(?m)^(\S+)\t(.+)\t(\d+)$", text)]


def write(root: Path) -> None:
    folded = _folded(root)
    table = str.maketrans(folded)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for word, pinyin, count in entries(root):
        if len(word) == len(pinyin.split()) and all(map(syllable, pinyin.split())):
            counts[word.translate(table)][pinyin] += count + 1
    for character, (pinyin, *_) in unihan(root, "Readings", "kMandarin").items():
        plain = without_accents(re.sub("[üǖǘǚǜ]", "v", pinyin))
        if character not in counts and character not in folded and ord(character) < 0x10000 and syllable(plain):
            counts[character][plain] = 1
    counts["〇"]["ling"] = 1
    total = sum(readings.total() for readings in counts.values())
    fields = {
        word: [
            f"{round(4 * math.log(total / count))} {pinyin}"
            for pinyin, count in readings.most_common()
            if count >= _LEAST_SHARE * readings.total()
        ]
        for word, readings in counts.items()
    }
    write_list(WORDS, fields)
    write_list(SIMPLIFIED, {character: [simple] for character, simple in folded.items()})


def _folded(root: Path) -> dict[str, str]:
    """The character that stands for each traditional one, in the list's words and in the text alike."""
    folded = {}
    for character, codes in unihan(root, "Variants", "kSimplifiedVariant").items():
        others = [chr(int(code[2:], 16)) for code in codes if len(code) == len("U+0000")]
        if others := [other for other in others if other != character]:
            folded[character] = others[0]
    folded |= _ALSO_FOLDED
    return {character: folded.get(simple, simple) for character, simple in folded.items()}
