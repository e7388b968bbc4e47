"""Japanese stems, endings and costs from JUMAN's dictionary, with rarer words from SKK and Unihan."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

import marisa_trie  # type: ignore[import-not-found, unused-ignore]
import numpy as np

from lipsync_addon.speech.text.japanese import TO_HIRAGANA, read_kana
from lipsync_addon.speech.text.morphemes import GRAMMAR_FILE, JOINS_FILE, LONGEST_ENDING, STEMS
from lipsync_addon.speech.text.tokens import HAN, KANA
from training.readings.mandarin import unihan
from training.readings.packing import write_bytes, write_list

_JUMAN = "usr/share/mecab/dic/juman"
_PARTS = "AuxV ContentW Demonstrative Noun.hukusi Noun.keishiki Noun.koyuu Noun.suusi Postp Prefix Rengo Suffix"
_CLASSES = {"noun": 1133, "numeral": 1131, "counter": 1633}
_ROLES = {"助詞": "particle", "接尾辞": "suffix", "接頭辞": "prefix"}
_UNIT = 100  # of JUMAN's costs, in one of ours
_FREE_JOIN = 128

# JUMAN's costs do not tell a spelling's readings apart, and lean to newspapers. These are the everyday ones.
# They are model-labelled.
_EVERYDAY = re.findall(
    f"([{HAN}]+)([ぁ-ゖ]+)",
    "明日あした 今日きょう 昨日きのう 空そら 君きみ 私わたし 僕ぼく 風かぜ 行い 言い 抱だ 人ひと 日ひ 時とき"
    " 間あいだ 後あと 他ほか 今いま 家いえ 側そば 夜よる 角かど 辛つら 止と 開ひら 入はい 描えが 皆みんな 下した"
    " 金かね 何処どこ 日本にほん 身体からだ 上手じょうず 一日いちにち 十分じゅうぶん 誰だれ 我われ 通とお 来き"
    " 出で 気き 本ほん 愛あい 運命うんめい 一人ひとり 二人ふたり 者もの 聖せい 所ところ 等ら 失うしな 瞬またた 埋う"
    " 零こぼ 一歩いっぽ 解わか",
)
_EVERYDAY_BONUS, _CHINESE_READING_ALONE = 10, 6
_RARE_WORD, _RARE_VERB, _RARE_KANJI = 100, 120, 200
_COMMON = 4  # as `counts` has it
# SKK marks a verb or adjective by the first letter of its ending. For each, a stem that JUMAN inflects likewise.
_MODELS = {
    "k": ("書", "く"), "g": ("泳", "ぐ"), "s": ("話", "す"), "b": ("遊", "ぶ"), "m": ("読", "む"), "r": ("走", "る"),
    "u": ("歌", "う"), "i": ("高", "い"), "r after i or e": ("食べ", "る"),
}  # fmt: skip

Paradigm = frozenset[tuple[str, int, int]]  # ending, class, added cost
_NOUN: Paradigm = frozenset({("", _CLASSES["noun"], 0)})


class Stem(NamedTuple):
    written: str
    kana: str
    cost: int
    paradigm: Paradigm


def counts(root: Path) -> Counter[tuple[str, str]]:
    """For each spelling and reading in libkkc's language model, how many different words it follows."""
    (folder,) = root.glob("usr/lib/*/libkkc/models/sorted3")
    index = marisa_trie.Trie().load(str(folder / "data.1gram.index"))
    found: Counter[tuple[str, str]] = Counter()
    for number, count in enumerate(np.bincount(np.fromfile(folder / "data.2gram", "<u4")[::3]).tolist()):
        kana, _, written = index.restore_key(number).partition("/")
        found[written, kana] = count
    return found


def write(root: Path) -> None:
    stems = list(_juman(root))
    used = counts(root)
    stems += _everyday_readings(stems)
    stems += _skk(root, stems, used)
    stems += _lone_kanji(root, stems)
    stems = _by_use(stems, used)
    classes = sorted({0, *_CLASSES.values(), *(each for stem in stems for _, each, _ in stem.paradigm)})
    paradigms = [paradigm for paradigm, _ in Counter(stem.paradigm for stem in stems).most_common()]
    numbers = {paradigm: number for number, paradigm in enumerate(paradigms)}
    entries: dict[str, dict[str, None]] = defaultdict(dict)
    for written, kana, cost, paradigm in sorted(stems, key=lambda stem: stem[:3]):
        entries[written][f"{kana * (kana != written)} {cost} {numbers[paradigm]}"] = None
    write_list(STEMS, entries)
    _write_grammar(root, paradigms, classes)


def _write_grammar(root: Path, paradigms: list[Paradigm], classes: list[int]) -> None:
    places = {each: place for place, each in enumerate(classes)}
    endings: list[dict[str, list[tuple[int, int]]]] = [defaultdict(list) for _ in paradigms]
    for table, paradigm in zip(endings, paradigms, strict=True):
        for ending, each, cost in sorted(paradigm):
            table[ending].append((places[each], cost))
    names = re.findall(r"(?m)^\d+ ([^,]+)", (root / _JUMAN / "left-id.def").read_text("utf-8", "replace"))
    grammar = {
        "paradigms": endings,
        "roles": [_ROLES.get(names[each], "") for each in classes],
        "free_join": _FREE_JOIN,
        **{name: places[each] for name, each in _CLASSES.items()},
    }
    write_bytes(GRAMMAR_FILE, json.dumps(grammar, ensure_ascii=False, separators=(",", ":")).encode())
    costs = np.loadtxt(root / _JUMAN / "matrix.def", np.int32, skiprows=1, usecols=2).reshape(len(names), -1)
    joins = 2 * np.round(costs[np.ix_(classes, classes)] / (2 * _UNIT))  # even numbers pack smaller
    write_bytes(JOINS_FILE, (joins + _FREE_JOIN).clip(0, 255).astype(np.uint8).tobytes())


def _juman(root: Path) -> Iterator[Stem]:
    forms: dict[tuple[str, ...], list[tuple[str, str, int, int]]] = defaultdict(list)
    for part in _PARTS.split():
        for line in (root / _JUMAN / f"{part}.csv").read_text("utf-8", "replace").splitlines():
            written, word_class, _, cost, speech, kind, conjugation, _, lemma, kana, notes = line.split(",", 10)
            kana = kana.translate(TO_HIRAGANA)
            if not re.fullmatch(f"[{KANA}{HAN}ー]+", written) or re.fullmatch("[ァ-ヶー]+", written):
                continue
            if kind == "数詞" and not re.match("[何数幾]", written):  # numbers are read by rule
                continue
            if not re.search(f"[{HAN}]", written):
                kana = written
            elif not re.fullmatch("[ぁ-ゖー]+", kana):
                continue
            alone = _CHINESE_READING_ALONE * ("漢字読み:音" in notes)
            key = (lemma, speech, kind, conjugation, notes.split()[0], kana * (conjugation == "*"))
            forms[key].append((written, kana, int(word_class), round(int(cost) / _UNIT) + alone))
    for found in forms.values():
        yield from _stems(found)


def _stems(forms: list[tuple[str, str, int, int]]) -> Iterator[Stem]:
    """The forms of one word as a stem and endings. An irregular word has several stems."""
    shared = commonprefix([written for written, *_ in forms])  # noqa: RUF071 (these are words, not paths)
    endings: dict[tuple[str, str], list[tuple[str, int, int]]] = defaultdict(list)
    for written, kana, word_class, cost in forms:
        ending = written[len(shared) :]
        if not shared or len(ending) > LONGEST_ENDING or not kana[1:].endswith(ending):
            ending = ""
        endings[written.removesuffix(ending), kana.removesuffix(ending)].append((ending, word_class, cost))
    for (written, kana), found in endings.items():
        least = min(cost for *_, cost in found)
        yield Stem(written, kana, least, frozenset((ending, each, cost - least) for ending, each, cost in found))


def _skk(root: Path, known: list[Stem], used: Counter[tuple[str, str]]) -> list[Stem]:
    """Short words that JUMAN lacks, and other readings in common use of those that it has."""
    spellings = {stem.written + ending for stem in known for ending, *_ in stem.paradigm}
    said = {(stem.written, stem.kana) for stem in known}
    paradigms = {
        letter: frozenset(form for form in stem.paradigm if form[0] or len(written) > 1)
        for letter, (written, ending) in _MODELS.items()
        for stem in known
        if stem.written == written and any(form[0] == ending for form in stem.paradigm)
    }
    text = (root / "usr/share/skk/SKK-JISYO.L").read_text("euc_jis_2004")
    stems = []
    for kana, letter, candidates in re.findall(r"(?m)^([ぁ-ゖー]+)([a-z]?) /(.+)/$", text):
        for written in (candidate.partition(";")[0] for candidate in candidates.split("/")):
            if letter in _MODELS and re.fullmatch(f"[{HAN}][{HAN}ぁ-ゖ]{{0,2}}", written):
                model = (
                    "r after i or e"
                    if letter == "r" and written[-1] in "いきぎじちびみりえけげせてでねべめれ"
                    else letter
                )
                if written + _MODELS[letter][1] not in spellings:
                    stems.append(Stem(written, kana, _RARE_VERB, paradigms[model]))
            elif not letter and re.fullmatch(f"[{HAN}][{HAN}ぁ-ゖ]?[{HAN}]", written):
                is_common = used[written, kana] >= _COMMON and (written, kana) not in said
                if is_common or written not in spellings:
                    stems.append(Stem(written, kana, _RARE_WORD, _NOUN))
    return stems


def _everyday_readings(known: list[Stem]) -> list[Stem]:
    """Those that JUMAN lacks, each like the spelling's cheapest stem."""
    cheapest = {stem.written: stem for stem in sorted(known, key=lambda stem: -stem.cost)}
    said = {(stem.written, stem.kana) for stem in known}
    return [cheapest[word[0]]._replace(kana=word[1]) for word in _EVERYDAY if word not in said and word[0] in cheapest]


def _lone_kanji(root: Path, known: list[Stem]) -> list[Stem]:
    """For kanji in no known word. Unihan's readings are in romaji, which is read as kana is."""
    alone = {stem.written for stem in known if any(not ending for ending, *_ in stem.paradigm)}
    chinese, native = unihan(root, "Readings", "kJapaneseOn"), unihan(root, "Readings", "kJapaneseKun")
    return [
        Stem(kanji, reading.lower(), _RARE_KANJI + rank, _NOUN)
        for kanji in sorted({*chinese, *native} - alone)
        for rank, reading in enumerate(chinese.get(kanji, [])[:1] + native.get(kanji, [])[:1])
        if kanji.encode("cp932", "ignore") and read_kana(reading.lower())
    ]


def _by_use(stems: list[Stem], used: Counter[tuple[str, str]]) -> list[Stem]:
    """Makes a spelling's rarer readings cost more."""
    most: Counter[str] = Counter()
    for stem in stems:
        most[stem.written] = max(most[stem.written], used[stem.written, stem.kana])
    added = {**dict.fromkeys(_EVERYDAY, -_EVERYDAY_BONUS), ("行", "おこな"): _EVERYDAY_BONUS}
    return [
        stem._replace(
            cost=stem.cost + added.get(stem[:2], round(math.log((most[stem.written] + 1) / (used[stem[:2]] + 1))))
        )
        for stem in stems
    ]
