"""The sounds of one note's lyric, in kana or romaji, as singing synthesisers spell it."""

import re
import unicodedata
from typing import NamedTuple

from . import phones
from .document import plain


class Mora(NamedTuple):
    onset: str  # empty where there is none
    held: str  # a vowel, or a consonant that has the time to itself


HOLD = Mora("", "hold")  # the last sound goes on
REST = Mora("", "sil")

_KANA = re.compile("[ぁ-ゖァ-ヺ][ぁ-ゖァ-ヺー]*")
_PITCH = re.compile(r"_?[A-G][#b]?\d$")
_LETTERS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_RESTS = re.compile(r"(?i)(r|br|bre|breath|pau|sil|sp|ap|inh|exh)\d*(_.*)?|.*[息吸吐休].*|(ブレス|ぶれす).*|")
_HOLDS = re.compile(r"[-ー~〜]|\+[~*\d]*")
_ROMAJI = re.compile(r"(sh|ch|ts|ng|[kgsztdnhbpmrfvjl][yw]?|[yw]|)([aiueo])|(n)|([kgsztdpbc])(?=\4|ch)")
# Unicode names the kana in Kunrei spelling.
_HEPBURN = {"si": "shi", "zi": "ji", "ti": "chi", "di": "ji", "tu": "tsu", "du": "zu", "hu": "fu", "wo": "o"}
_ONSETS = {"sy": "sh", "ty": "ch", "zy": "j", "jy": "j"}


def moras(lyric: str) -> list[Mora]:
    """Empty if the lyric cannot be read.

    VCV's `a か` and CVVC's `a k` start with the sound that is already being sung, so only the last word counts.
    Marks around it, as in `かC4`, `ka_B3` and `か↑`, choose a recording.
    """
    *before, word = plain(lyric).lstrip("?!").split() or [""]
    if before and _PITCH.fullmatch(word):
        word = before.pop()
    word = _PITCH.sub("", word) or word
    if _RESTS.fullmatch(word) and not (before and word == "r"):  # CVVC's `a r` leads into ら
        return [REST]
    if _HOLDS.fullmatch(word):
        return [REST if before else HOLD]
    if kana := _KANA.search(word):
        return _of_kana(kana[0])
    if word == "・" or word.startswith("'"):
        return [Mora("", "cl")]
    if not (letters := _LETTERS.match(word.lstrip("-_*"))):
        return []
    spelling = letters[0].lower()
    if before and len(spelling) == 2 and phones.arpabet(spelling):  # English, as in `k ae`
        return [Mora("", spelling)]
    return _of_romaji(spelling) or (
        [Mora("", spelling)] if phones.japanese(spelling) or phones.arpabet(spelling) else []
    )


def _of_kana(text: str) -> list[Mora]:
    found: list[Mora] = []
    for kana in text.replace("ー", ""):
        *kind, name = unicodedata.name(kana).lower().split()
        if name == "n" or (name == "tu" and "small" in kind):
            found.append(Mora("", "N" if name == "n" else "cl"))
        elif "small" in kind and not name.startswith("k") and found and found[-1].held in "aiueo":
            onset, held = found.pop()
            found.append(Mora(onset or {"u": "w", "i": "y"}.get(held, ""), name[-1]))
        else:
            spelling = _HEPBURN.get(name, name)
            found.append(Mora(spelling[:-1], spelling[-1]))
    return found


def _of_romaji(spelling: str) -> list[Mora]:
    found, end = [], 0
    while match := _ROMAJI.match(spelling, end):
        onset, vowel, nasal, _ = match.groups("")
        onset = _ONSETS.get(onset, onset if onset in ("sh", "ch", "ts", "ng") else onset[:1])
        found.append(Mora(onset, vowel or ("N" if nasal else "cl")))
        end = match.end()
    return found if end == len(spelling) else []
