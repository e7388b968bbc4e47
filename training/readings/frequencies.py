"""What tells languages apart: their common words, and a trigram model of the letters of the others.

The counts are from the translations of Battle for Wesnoth, which are mostly dialogue, and from Onboard's word lists.
"""

import gettext
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lipsync_addon.speech.text import LANGUAGES, kanji
from lipsync_addon.speech.text.japanese import to_romaji
from lipsync_addon.speech.text.likelihood import LETTERS_FILE, STEPS, WORDS, grams
from lipsync_addon.speech.text.tokens import HAN, tokenise
from training.readings import everyday, japanese, mandarin
from training.readings.packing import write_list
from training.readings.sources import CAMPAIGNS

# Script and language, with its names in Wesnoth and in Onboard.
_SOURCES = [
    ("latin", "en", "en", "en_US"),
    *(("latin", code, code, f"{code}_{code.upper()}") for code in ("es", "fr", "de", "it", "nl", "pl", "ro", "tr")),
    ("latin", "pt", "pt pt_BR", "pt_BR"),
    ("latin", "sv", "sv", "sv_SE"),
    ("latin", "da", "da nb_NO", "da_DK"),
    ("latin", "ga", "ga gd", "ga_IE"),
    ("latin", "sr", "sr@latin", ""),
    *(("latin", code, code, "") for code in ("ca", "cs", "et", "fi", "hu", "id", "la", "lt", "sk", "vi")),
    ("cyrillic", "ru", "ru", "ru_RU"),
    ("cyrillic", "bg", "bg", "bg_BG"),
    *(("cyrillic", code, code, "") for code in ("sr", "uk")),
]
_ONBOARD_SHARE, _EVERYDAY_SHARE = 0.3, 5e-4
_MOST_WORDS, _MOST_WORDS_IF_NOT_READ = 12000, 3000
_LEAST_GRAMS = 3  # in some language, for a gram to be kept
_NEW_LETTER = 1e-3

Shares = dict[str, float]  # of each word, among all that are used


def write(root: Path) -> None:
    columns = [(script, code, _shares(root, script, locales, model)) for script, code, locales, model in _SOURCES]
    columns += [("latin", "ja", _mixed(Counter(_romaji(root)))), *_han(root)]
    words: dict[str, list[str]] = defaultdict(list)
    unlisted = []
    for column, (script, code, shares) in enumerate(columns):
        for word in everyday.WORDS.get(code, "").split() if script != "han" else ():
            shares[word] = max(shares.get(word, 0), _EVERYDAY_SHARE)
        common = sorted(shares, key=lambda word: (-shares[word], word))
        common = common[: min(_MOST_WORDS if code in LANGUAGES else _MOST_WORDS_IF_NOT_READ, 2 * len(common) // 3)]
        for word in common:
            words[word].append(f"{column} {round(-2 * math.log(shares[word])) * STEPS // 2}")
        unlisted.append(-math.log(max(1 - sum(shares[word] for word in common), 0.1)))
    write_list(WORDS, words)

    # Han characters are words of their own, and have no letters to go by.
    models = [_Trigrams([] if script == "han" else list(shares)) for script, _, shares in columns]
    kept = sorted({"", *(gram for model in models for gram, count in model.counts.items() if count >= _LEAST_GRAMS)})
    costs = np.array([[-math.log(model.chance(gram)) for model in models] for gram in kept])
    np.savez_compressed(
        LETTERS_FILE,
        scripts=[script for script, *_ in columns],
        languages=[code for _, code, _ in columns],
        unlisted=np.array(unlisted, np.float32),
        grams=kept,
        costs=(np.round(2 * costs) * STEPS / 2).clip(0, 255).astype(np.uint8),
    )


class _Trigrams:
    """Interpolated as Witten and Bell do."""

    def __init__(self, words: list[str]) -> None:
        self.counts = Counter(gram[start:] for word in words for gram in grams(word) for start in range(len(gram)))
        self.totals: Counter[str] = Counter()
        for gram, count in self.counts.items():
            self.totals[gram[:-1]] += count
        self.kinds = Counter(gram[:-1] for gram in self.counts)

    def chance(self, gram: str) -> float:
        if not gram:
            return _NEW_LETTER
        shorter, kinds = self.chance(gram[1:]), self.kinds[gram[:-1]]
        return (self.counts[gram] + kinds * shorter) / (self.totals[gram[:-1]] + kinds) if kinds else shorter


def _dialogue(root: Path, locale: str) -> Iterator[str]:
    # Any translation has the English as its keys.
    folder = root / "usr/share/games/wesnoth/1.16/locale" / ("de" if locale == "en" else locale)
    for campaign in CAMPAIGNS:
        path = folder / f"LC_MESSAGES/wesnoth-{campaign}.mo"
        if path.exists():
            with path.open("rb") as file:
                catalog = vars(gettext.GNUTranslations(file))["_catalog"]
            for english, translated in catalog.items():
                if english and isinstance(english, str) and english != translated:
                    yield re.sub(r"<[^>]*>|\$\S+|^\w+\^", " ", english if locale == "en" else translated)


def _mixed(dialogue: Counter[str], other: Counter[str] | None = None) -> Shares:
    weight = _ONBOARD_SHARE if other else 0
    shares: Shares = defaultdict(float)
    for counts, share in ((dialogue, 1 - weight), (other or Counter(), weight)):
        # A small sample says less, and its rare words are rarer than they seem.
        total = counts.total() + len(counts)
        for word, count in counts.items():
            shares[word] += (share if dialogue else 1) * count / total
    return shares


def _shares(root: Path, script: str, locales: str, model: str) -> Shares:
    tokens = [token for locale in locales.split() for text in _dialogue(root, locale) for token in tokenise(text)]
    english = {token.text for text in _dialogue(root, "en") for token in tokenise(text)}
    names = {word for word in english if word.istitle() and word.lower() not in english and len(word) > 3}
    dialogue = Counter(token.spelling for token in tokens if token.script == script and token.text not in names)
    listed: Counter[str] = Counter()
    if model:
        text = (root / f"usr/share/onboard/models/{model}.lm").read_text("utf-8")
        for count, word in re.findall(r"(?m)^(\d+) (\S+)$", text):
            # Its lists are full of names and English titles, which have capitals; but so have German nouns.
            if [token.script for token in tokenise(word)] == [script] and (word.islower() or model == "de_DE"):
                listed[word.lower()] += int(count)
    return _mixed(dialogue, listed)


def _romaji(root: Path) -> Iterator[str]:
    """Japanese dialogue in the ways that people spell it in Latin letters."""
    runs = (token.text for text in _dialogue(root, "ja") for token in tokenise(text) if token.script == "han")
    for run in runs:
        for word in kanji.words(run):
            if all(word.parts) and not re.search("[ァ-ヶ]", word.written):
                kana = "".join(readings[0] for readings in word.parts)
                # A doubled consonant is left out by `to_romaji`.
                plain = re.sub("Q(.)", r"\1\1", to_romaji(kana.replace("っ", "Q"))).replace("cch", "tch")
                plain = re.sub("[-'Q]", "", plain)
                yield from (plain, plain, plain.replace("ou", "ō").replace("uu", "ū"))
                yield {"は": "ha", "を": "wo", "へ": "he"}.get(word.written, plain.replace("ou", "o"))


def _han(root: Path) -> Iterator[tuple[str, str, Shares]]:
    def characters(locale: str) -> Counter[str]:
        return Counter(re.findall(f"[{HAN}]", "".join(_dialogue(root, locale))))

    in_japanese, simplified, traditional = Counter[str](), Counter[str](), Counter[str]()
    for (written, _), count in japanese.counts(root).items():
        in_japanese.update(dict.fromkeys(re.findall(f"[{HAN}]", written), count))
    for word, _, count in mandarin.entries(root):
        simplified.update(dict.fromkeys(word, count + 1))
    variants = mandarin.unihan(root, "Variants", "kTraditionalVariant")
    for character, count in simplified.items():
        traditional.update(
            dict.fromkeys([chr(int(code[2:], 16)) for code in variants.get(character, [])] or character, count)
        )
    yield "han", "ja", _mixed(characters("ja"), +in_japanese)
    yield "han", "zh", _mixed(characters("zh_CN"), simplified)
    yield "han", "zh", _mixed(characters("zh_TW"), traditional)
