"""Finds wanted names among a mesh's names, whatever an exporter has put around them.

An exporter treats every name alike, so the keys of one family share their prefix and suffix once numbers are
dropped. Matches are grouped by that affix: no list of exporters is needed, and a large group is no accident.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

_USUAL_PREFIX = re.compile(r"(vrc)?(visemes?|phonemes?)$|vrcv?$|^v(is)?$|facs(bs|ctrl|jnt)$")
_USUAL_SUFFIX = re.compile(r"^(div|visemes?|shape|shapekey|morph|target|geo|mesh|bs|max)$")
_MOUTH_PREFIX = re.compile(r"(mouth|mth|lips?|lipsync|口)(shapes?)?$")
_NAMESPACE = re.compile(r".*(\.|:|\||__)")
_OTHER_PART = re.compile(
    r"(eye|eyebrow|eyelid|eyelash|lash|lid|brow|brw|pupil|iris|nose|nostril|ear|cheek|hair|hand|finger|cloth|outfit)"
    r"(e?s)?|.*[目眉瞳].*"
)
_EXPRESSION = re.compile(
    r"blink|wink|smiles?|smiling|grin|smirk|laugh|frown|angry|anger|sad|happy|sorrow|surprised?|corrective|.*[笑怒].*"
)
# A MetaHuman's morphs only correct what its joints do, and a key for one side is half a mouth.
_CORRECTIVE_PREFIX = "headlodmesh"
_HALVES = ("l", "r", "left", "right")
_WITH_A_MOUTH = {"head", "face", "facial", "body", "mouth", "lips", "teeth", "tongue", "beard"}
_SIDE = re.compile(r"(.+?)(?:[ _.-]?(Left|Right)|[ _.-]([LRlr]|left|right))")
# A name this long is not found inside another by chance.
_DISTINCTIVE = 7
# An ending that this many keys all have was put there by an exporter.
_MANY = 3


def unnumbered(name: str) -> str:
    """Without Blender's `.001`."""
    return re.sub(r"\.\d{3}$", "", name)


@lru_cache(maxsize=16384)
def plain(name: str) -> str:
    """The letters and numbers of a name, without case, width, leading zeros or Blender's `.001`."""
    text = unnumbered(unicodedata.normalize("NFKC", name).casefold())
    text = re.sub(r"^(.+)[.:|]\1$", r"\1", text)  # some exporters write `aa.aa`
    return re.sub(r"(?<!\d)0+(?=\d)|[\W_]", "", text)


def spaced(name: str) -> str:
    """With a space wherever a capital begins a word."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", spaced(unicodedata.normalize("NFKC", name)).casefold()))


def is_other_part(mesh: str) -> bool:
    """Whether a mesh is named after the eyes or some other part that does not speak."""
    return any(map(_OTHER_PART.fullmatch, _words(mesh))) and not _words(mesh) & _WITH_A_MOUTH


def _with_sides(spelling: str) -> list[str]:
    if not (found := _SIDE.fullmatch(spelling)):
        return [spelling]
    stem, side = found[1], "left" if (found[2] or found[3])[0] in "Ll" else "right"
    return [spelling, stem + side, stem + side[0], side + stem, side[0] + stem]


class _Hit(NamedTuple):
    key: str
    spelling: str
    preference: int
    before: str
    after: str


@dataclass(frozen=True)
class Group:
    """The keys, by wanted name, that share one affix."""

    keys: Mapping[str, str]
    affix: tuple[str, str]
    letters: int  # how many letters of the keys the wanted names account for
    spelled_out: int  # how many matches are more than one Latin letter
    sure: bool  # the affix is a known one, so a single match can be trusted
    foreign: bool  # the affix says that these keys are not for speech

    def __len__(self) -> int:
        return len(self.keys)


def groups(wanted: Mapping[str, Sequence[str]], keys: Sequence[str], owner: str = "") -> list[Group]:
    """Every way to read `keys` as the `wanted` names, each given with its spellings; the likeliest first."""
    hits: dict[tuple[str, str], dict[str, list[_Hit]]] = {}
    texts = [(key, plain(key)) for key in keys]
    for name, spellings in wanted.items():
        variants = dict.fromkeys(plain(variant) for spelling in spellings for variant in _with_sides(spelling))
        for preference, spelling in enumerate(filter(None, variants)):
            for key, text in texts:
                start = text.find(spelling)
                while start >= 0:
                    before, after = text[:start], text[start + len(spelling) :]
                    if not (spelling[-1:] + after[:1]).isdigit() or not after:
                        affix = _USUAL_PREFIX.sub("", _letters(before)), _USUAL_SUFFIX.sub("", _letters(after))
                        hit = _Hit(key, spelling, preference, before, after)
                        hits.setdefault(affix, {}).setdefault(name, []).append(hit)
                    start = text.find(spelling, start + 1)
    endings = [_letters(text) for _, text in texts] if len(keys) >= _MANY else [""]
    harmless = {suffix for _, suffix in hits if all(text.endswith(suffix) for text in endings)}

    def is_everywhere(prefix: str, suffix: str) -> bool:
        return suffix in harmless and all(text.startswith(prefix) for text in endings)

    found = [
        _group(affix, by_name, owner, ends_well=affix[1] in harmless, is_everywhere=is_everywhere(*affix))
        for affix, by_name in hits.items()
        if len(by_name) > 1 or affix[1] in harmless
    ]
    return sorted(found, key=lambda group: (group.foreign, -len(group), not group.sure, len("".join(group.affix))))


@lru_cache(maxsize=16384)
def _letters(text: str) -> str:
    return re.sub(r"\d", "", text)


def _group(
    affix: tuple[str, str], by_name: Mapping[str, list[_Hit]], owner: str, ends_well: bool, is_everywhere: bool
) -> Group:
    prefixes = [_letters(hit.before) for hits in by_name.values() for hit in hits]
    commonest = max(sorted(set(prefixes)), key=prefixes.count)
    chosen: dict[str, _Hit] = {}
    for name, hits in by_name.items():
        taken = {hit.key for hit in chosen.values()}
        if free := [hit for hit in hits if hit.key not in taken]:
            # Of `お` and `お1`, or `aa` and `aa.001`, the one with less around it is the original.
            chosen[name] = min(
                free,
                key=lambda hit: (
                    _letters(hit.before) != commonest,
                    len(re.findall(r"\d+", hit.key)),
                    hit.preference,
                    len(hit.key),
                    name not in hit.key,
                ),
            )
    first = next(iter(chosen.values()))
    around = {*affix, *(word for word in _words(first.key) if word not in first.spelling)}
    sure = ends_well and any(_is_sure(affix[0], hit, owner) for hit in chosen.values())
    lettered = {hit.spelling for hit in chosen.values()} <= set("abcdefgh")
    return Group(
        keys={name: hit.key for name, hit in chosen.items()},
        affix=affix,
        letters=sum(len(hit.spelling) for hit in chosen.values()),
        spelled_out=sum(len(hit.spelling) > 1 or not hit.spelling.isascii() for hit in chosen.values()),
        sure=sure,
        foreign=any(_OTHER_PART.fullmatch(word) or _EXPRESSION.fullmatch(word) for word in around)
        or affix[0].startswith(_CORRECTIVE_PREFIX)
        or affix[1] in _HALVES
        # Variants of anything are lettered A, B, C: under an affix that only they have, they are no mouths.
        or (lettered and not sure and not is_everywhere),
    )


def _is_sure(prefix: str, hit: _Hit, owner: str) -> bool:
    namespace = _NAMESPACE.match(unnumbered(hit.key))
    return bool(
        not prefix
        or _MOUTH_PREFIX.search(prefix)
        or _USUAL_PREFIX.search(_letters(hit.before))
        or (namespace and _letters(plain(namespace[0])) == prefix)
        or (len(hit.spelling) > 1 and prefix == _letters(plain(owner)))
        or len(hit.spelling) >= _DISTINCTIVE
    )


def named(wanted: Mapping[str, Sequence[str]], keys: Sequence[str], owner: str = "") -> dict[str, str]:
    """The key that each wanted name stands for, where there is one. The names need not be of one family."""
    found = {name: spellings[0] for name, spellings in wanted.items() if spellings[0] in keys}
    rest = [key for key in keys if key not in found.values()]
    for group in groups({name: wanted[name] for name in wanted if name not in found}, rest, owner):
        if not group.foreign and (group.sure or group.spelled_out >= 3):
            found |= {name: key for name, key in group.keys.items() if name not in found and key not in found.values()}
    return found
