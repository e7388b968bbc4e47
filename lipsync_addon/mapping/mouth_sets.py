"""Several sets of drawn mouths, such as moods or angles, of which one shows at a time."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ..core.messages import LipSyncError
from .detect import Holder, detect
from .names import is_other_part, plain, unnumbered
from .preset import LAYER, ROWS, Preset, Target, gathered

SKIP = "-"  # in a list of drawings, one that is no mouth
# A capital starts a word, as in `HappyA`.
_WORD = re.compile(r"[^\W_]+?(?:(?<=[a-z]{2})(?=[A-Z])|(?![^\W_]))")
MOUTH = re.compile(r"mouth|(?<![a-z])lips?(?![a-z])|viseme|口|くち|boca|bouche|mund", re.IGNORECASE)
_MOUTH_WORD = re.compile(r"mouths?|mth|lips?|visemes?|口", re.IGNORECASE)
_MOOD_OR_ANGLE = re.compile(
    r"happy|angry|sad|mad|neutral|normal|smil|frown|scared|shout|surpris|front|side|profile|quarter|[笑怒泣横]|正面"
)
# These are drawn together to make one mouth.
_COMPANION = re.compile(
    r"(teeth|tongue|(out)?line|fill|ink|colou?r|shad(e|ow)|mask|inner|outer|upper|lower)s?|線画?|塗り?|[影歯舌]",
    re.IGNORECASE,
)


def set_names(mapping: Preset) -> list[str]:
    return list(dict.fromkeys(target.mouth_set for _, target in mapping.targets() if target.mouth_set))


def in_set(mapping: Preset, name: str) -> Preset:
    """The mapping while one set shows."""
    pairs = [(viseme, target) for viseme, target in mapping.targets() if target.mouth_set in ("", name)]
    return gathered(mapping.name, pairs)


def visemes_of(names: Sequence[str], families: Sequence[Preset]) -> list[tuple[str, str]]:
    """Each viseme with the drawing that shows it, for drawings named as any family names them."""
    names = tuple(dict.fromkeys(name for name in names if name != SKIP))
    found = detect([Holder(LAYER, "", names)], families)
    pairs = [(viseme, target.name) for viseme, target in found.targets() if target.weight] if found else []
    # A viseme's own name needs no family around it.
    used = {target.name for _, target in found.targets()} if found else set()
    own = {row: name for name in names for row in ROWS if name == row and name not in used}
    return [*(pair for pair in pairs if pair[0] not in own), *own.items()]


def in_order(
    drawings: Sequence[Target], names: Sequence[str], sets: Sequence[str], families: Sequence[Preset]
) -> list[tuple[str, Target]]:
    """The drawings by viseme, where `names` says what each is. With `sets`, the names repeat for each in turn."""
    pairs = visemes_of(names, families)
    if not pairs:
        raise LipSyncError(
            "These drawings are not known: name them as in 'X A B C D E F', 'rest AI E O U MBP' or 'sil aa'"
        )
    if (needed := len(names) * max(len(sets), 1)) > len(drawings):
        raise LipSyncError("{needed} drawings are named, but there are {count}", needed=needed, count=len(drawings))
    return [
        (viseme, replace(drawings[number * len(names) + names.index(name)], mouth_set=mouth_set))
        for number, mouth_set in enumerate(sets or [""])
        for viseme, name in pairs
    ]


def detect_sets(holder: Holder, groups: Mapping[str, str], families: Sequence[Preset]) -> Preset | None:
    """Layers or objects that come in sets, by their names (`happy_A`, `A.sad`) or by the `groups` that they are in."""
    texts = {name: unnumbered(name) for name in holder.names}
    counts = Counter(texts.values())
    candidates: dict[str, dict[str, str]] = {}
    for name, text in texts.items():
        for label, rest in _readings(f"{groups[name]} {text}" if counts[text] > 1 and name in groups else text):
            candidates.setdefault(label, {}).setdefault(rest, name)
    found: dict[str, Preset] = {}
    taken: set[str] = set()
    # The label that says most leaves the least around the mouth's own name.
    for label in sorted(candidates, key=lambda label: (len(_own_words(label)), len(label)), reverse=True):
        names = {rest: name for rest, name in candidates[label].items() if name not in taken}
        mapping = detect([holder._replace(names=tuple(names))], families) if len(names) > 2 else None
        if mapping and _is_a_mouth(label, holder, mapping):
            pairs = [(viseme, replace(target, name=names[target.name])) for viseme, target in mapping.targets()]
            found[label] = gathered(mapping.name, pairs)
            taken |= {target.name for _, target in pairs}
    return _as_sets({label: found[label] for label in candidates if label in found}) if len(found) > 1 else None


def _as_sets(found: Mapping[str, Preset]) -> Preset:
    """Teeth that have no mood of their own show in every set."""
    sets = {label: " ".join(_own_words(label)) or ("" if _is_shared(label) else "default") for label in found}
    several = len(set(sets.values()) - {""}) > 1
    pairs = [
        (viseme, replace(target, mouth_set=sets[label] if several else ""))
        for label, mapping in found.items()
        for viseme, target in mapping.targets()
    ]
    return gathered(next(iter(found.values())).name, pairs)


def _readings(text: str) -> Iterator[tuple[str, str]]:
    """Each way to take a name as that of a set and that of a mouth."""
    yield "", text
    for before, after in pairwise(_WORD.finditer(text)):
        yield text[: before.end()], text[after.start() :]
        yield text[after.start() :], text[: before.end()]


def _is_a_mouth(label: str, holder: Holder, mapping: Preset) -> bool:
    """Hands and props are lettered too, and must not be hidden as another mood."""
    names = {plain(target.name) for _, target in mapping.targets()}
    says_so = MOUTH.search(f"{label} {holder.object}") or _MOOD_OR_ANGLE.search(label.casefold())
    return not is_other_part(label) and bool(says_so or not names <= set("abcdefgh"))


def _own_words(label: str) -> list[str]:
    return [word for word in _WORD.findall(label) if not _MOUTH_WORD.fullmatch(word) and not _COMPANION.fullmatch(word)]


def _is_shared(label: str) -> bool:
    return any(map(_COMPANION.fullmatch, _WORD.findall(label)))
