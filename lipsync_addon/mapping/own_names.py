"""Makes a family out of an artist's own names, by the sounds that they spell."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from ..core.phones import BREATH, PHONE_ROWS, PHONES_OF, SHAPE_OF, row_of
from ..core.visemes import CONSONANTS, SHAPES, SILENCE, VOWELS
from .names import unnumbered
from .preset import JAW, Preset, Signs, Target
from .spelling import CLOSED, VOWEL_SPELLINGS, Spelling, spelling_of

OWN_NAMES = "Phoneme names"  # the shipped preset that this reading extends
_FEWEST, _LONGEST = 3, 24  # names in a set, and letters in a name
_READINGS = 3
_BROAD = 3  # a name with more shapes than this, such as `etc`, is for whatever has no name of its own
# Beside these, `EE` and `OO` are e and o written twice, as in Japanese and VRM, and not English "see" and "too".
_ROMANISED = ({"ii"}, {"i", "u"}, {"ou", "ih"}, {"ou", "pp"})
# A vowel with no name of its own takes a name that is left over, if that looks much the same.
_SECOND_BEST = {"E": ("ih", "ae", "ah"), "oh": ("uh",), "ih": ("ey",)}

Names = Mapping[str, Spelling]


@lru_cache(maxsize=512)
def own_families(keys: tuple[str, ...]) -> tuple[Preset, ...]:
    """The likeliest ways to read some of `keys` as one mouth's sounds. `detect` judges what is around the names."""
    sets = {frozenset(names): names for names in _sets(keys) if _is_a_mouth(names)}
    return tuple(_family(names) for names in sorted(sets.values(), key=len, reverse=True)[:_READINGS])


def _sets(keys: Sequence[str]) -> Iterator[Names]:
    """For each prefix and suffix that several keys share, what lies between them, where that spells sounds."""
    texts = [unnumbered(unicodedata.normalize("NFKC", key)) for key in keys]
    places = {text: [found.start() for found in re.finditer(r"[^\W\d_]", text)] for text in texts}
    letters = {text: "".join(text[place].lower()[0] for place in places[text]) for text in places}
    starts = Counter(each[:end] for each in letters.values() for end in range(len(each)))
    ends = Counter(each[start:] for each in letters.values() for start in range(1, len(each) + 1))
    sets: dict[tuple[str, str], dict[str, Spelling]] = {}
    for text, bare in letters.items():
        firsts = [first for first in range(len(bare)) if starts[bare[:first]] >= _FEWEST]
        for stop in (stop for stop in range(1, len(bare) + 1) if ends[bare[stop:]] >= _FEWEST):
            for first in (first for first in firsts if 0 < stop - first <= _LONGEST):
                name = text[places[text][first] : places[text][stop - 1] + 1]
                name += ")" * (name.count("(") > name.count(")"))
                if spelling := spelling_of(name):
                    sets.setdefault((bare[:first], bare[stop:]), {})[name] = spelling
    return (_without_sides(names) for names in sets.values() if len(names) >= _FEWEST)


def _without_sides(names: Names) -> Names:
    """`L` and `R` are left and right where both end the same name, or are all the consonants that there are."""
    spelt = {each.words for each in names.values()}
    halves = {(*words[:-1], side) for words in spelt for side in "lr" if {(*words[:-1], s) for s in "lr"} <= spelt}
    if any(each.phones and not each.is_vowel and each.words not in halves for each in names.values()):
        halves -= {("l",), ("r",)}
    return {name: each for name, each in names.items() if each.words not in halves}


def _is_a_mouth(names: Names) -> bool:
    sounds = [each for each in names.values() if each.phones]
    vowels = {each.phones[0] for each in sounds if each.is_vowel}
    # Rhubarb's mouths, and variants of anything, are lettered from A, and stop short of O.
    is_lettered = _lone_words(names) >= set("abcd") or (
        sum(len("".join(each.words)) > 1 for each in sounds) < 2 and vowels.isdisjoint(("ow", "uw"))
    )
    return len(sounds) >= _FEWEST and len(vowels) >= 2 and not is_lettered


def _lone_words(names: Names) -> set[str]:
    return {each.words[0] for each in names.values() if len(each.words) == 1}


def _family(names: Names) -> Preset:
    meanings = _meanings(names)
    broad = {name for name, phones in meanings.items() if len(set(map(SHAPE_OF.get, phones))) > _BROAD}
    # The name that says least besides a phone is the one for it: `TH` before `etc`, and `MBP` before `Closed`.
    by_phone: dict[str, str] = {}
    for name in sorted(meanings, key=lambda name: (names[name].words[0] in CLOSED, len(meanings[name]))):
        for phone in meanings[name]:
            if names[name].is_vowel or name not in broad or SHAPE_OF.get(phone) in CONSONANTS:
                by_phone.setdefault(phone, name)
    rows = {}
    for shape, phones in PHONES_OF.items():
        if found := [by_phone[phone] for phone in phones if phone in by_phone]:
            rows[shape] = min(found, key=broad.__contains__)
    for shape, phones in _SECOND_BEST.items():
        spare = [by_phone[phone] for phone in phones if phone in by_phone and by_phone[phone] not in rows.values()]
        if spare and shape not in rows:
            rows[shape] = spare[0]
    resting = [name for name, each in names.items() if not each.phones]
    resting += [name for name, each in names.items() if each.words[0] in CLOSED and name not in rows.values()]
    rows |= {SILENCE: resting[0]} if resting else {}
    for phone, name in by_phone.items():
        # A breath keeps the shape of its vowel, unless it has a mouth to itself.
        is_finer = meanings[name] == (BREATH,) if phone == BREATH else name != rows.get(SHAPE_OF[phone])
        if is_finer and name not in broad:
            rows[row_of(phone)] = name
    # With no open vowel, a rig's ARKit keys do better.
    at_least, rank = (4, 0) if "aa" in rows else (5, 2)
    signs = Signs(at_least, rank=rank, partial=True, spellings=dict.fromkeys(names, ()))
    return Preset(OWN_NAMES, {row: (Target(name),) for row, name in rows.items()}, signs)


def _meanings(names: Names) -> dict[str, tuple[str, ...]]:
    """The phones of each name. What a lone vowel means depends on the others beside it."""
    words, choices = _lone_words(names), dict(VOWEL_SPELLINGS)
    meanings = {name: each.phones for name, each in names.items() if each.phones and not each.lone_vowel}
    if any(signs <= words for signs in _ROMANISED):
        choices |= {} if words & {"e", "eh"} else {"ee": ("eh",)}
        choices |= {} if words & {"o", "oh", "ow"} else {"oo": ("ow",)}
        if not any(SHAPE_OF.get(phones[0]) == "PP" for phones in meanings.values()):
            meanings |= {name: ("m",) for name, each in names.items() if each.words == ("n",)}  # ん
    if "uw" in words:  # ARPAbet
        choices["uh"] = ("uh",)
    taken: set[str] = set()
    for vowel, phones in choices.items():
        for name in (name for name, each in names.items() if each.lone_vowel == vowel):
            meanings[name] = tuple(phone for phone in phones if phone not in taken)[:1]
            taken.update(meanings[name])
    return {name: phones for name, phones in meanings.items() if phones}


def reads_better(spelled: Preset, its_keys: Mapping[str, str], known: Preset, known_keys: Mapping[str, str]) -> bool:
    """Whether an artist's own names explain a mesh better than a known family does. Each has its keys by its names."""

    def keys_in(rows: Sequence[str]) -> Iterator[set[tuple[str, str]]]:
        for preset, keys in ((spelled, its_keys), (known, known_keys)):
            yield {(row, keys[each.name]) for row, each in preset.targets() if row in rows and each.name in keys}

    ours, theirs = ({key for _, key in pairs} for pairs in keys_in((*SHAPES, *PHONE_ROWS)))
    if len(ours) == len(theirs):
        # A family that makes do with a few names may have taken English vowels for Japanese ones.
        our_vowels, their_vowels = keys_in(VOWELS)
        return bool(known.signs and known.signs.partial) and our_vowels != their_vowels
    # A whole family knows more of its rig than the names say, such as its jaw bone.
    has_jaw = any(target.kind == JAW for _, target in known.targets())
    is_whole = len(theirs) >= len(SHAPES) - 1 and (has_jaw or not ours > theirs)
    return len(ours) > len(theirs) and not is_whole
