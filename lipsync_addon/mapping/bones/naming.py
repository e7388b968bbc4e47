"""What a bone's name says of it, in any convention."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ..names import spaced

JAW, LIP, TONGUE, TEETH = "jaw", "lip", "tongue", "teeth"

_WORDS = {
    JAW: "jaw jaws mandible mandibula kiefer unterkiefer machoire mascella челюсть",
    "chin": "chin",
    "beak": "beak",
    LIP: "lip lips lippe levre labio",
    "mouth": "mouth",
    TONGUE: "tongue tong zunge langue lengua",
    "upper": "upper up upr top hi t u",
    "lower": "lower low lwr lo bottom bot btm down dn dwn b d",
    "corner": "corner corners cor crn smile",
    "left": "left lft lf l",
    "right": "right rgt rt r",
    "control": "ctrl ctl control con anim master",
    "helper": "def org mch drv ref offset retain ret track twist roll zip",
    "end": "end nub tip",
    TEETH: "teeth tooth",
    "elsewhere": "nose nasolabial below above crease cheek clench",
    "": "bone root mid middle inner outer side joint jnt",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_LONG_WORDS = "|".join(sorted((word for word in _MEANINGS if len(word) > 2), key=len, reverse=True))
_COMPOUND = re.compile(f"([lr]?)((?:{_LONG_WORDS})+)([lr]?)")
# Scripts without spaces.
_SIGNS = {
    JAW: "あご|アゴ|顎|颚|颌|下巴|턱",
    LIP: "唇|くちびる",
    "mouth": "口",
    "corner": "口角|口端|嘴角",
    TONGUE: "舌",
    "upper": "上",
    "lower": "下",
    "left": "左",
    "right": "右",
    "end": "先",
    TEETH: "歯",
}


class Name(NamedTuple):
    part: str  # JAW, LIP, TONGUE, TEETH, or empty
    side: int  # 1 for the character's left, -1 for its right
    level: int  # 1 for upper, -1 for lower
    standing: int  # 1 for an animator's control, -1 for a part of the mechanism or the end of a chain
    is_chin: bool  # which is the jaw only where nothing else is
    stem: tuple[str, ...]  # the same for its twin on the other side


def _words(name: str) -> list[str]:
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.rpartition(":")[2]))
    text = spaced(unicodedata.normalize("NFC", text))
    words: list[str] = []
    for word in re.findall(r"[a-z]+|\d+|[^\W\da-z_]+", text.casefold()):
        found = None if word in _MEANINGS else _COMPOUND.fullmatch(word)
        words += filter(None, [found[1], *re.findall(_LONG_WORDS, found[2]), found[3]]) if found else [word]
    return words


@lru_cache(maxsize=16384)
def read_name(name: str) -> Name:
    words = _words(name)
    said = {_MEANINGS.get(word) for word in words}
    if not name.isascii():
        said |= {meaning for meaning, signs in _SIGNS.items() if re.search(signs, "".join(words))}
    side, level = ("left" in said) - ("right" in said), ("upper" in said) - ("lower" in said)
    if "elsewhere" in said:
        part = ""
    elif TEETH in said:
        part = TEETH
    elif TONGUE in said:
        part = "" if side else TONGUE
    elif LIP in said or ("mouth" in said and (side or level or "corner" in said)) or "嘴角" in name:
        part = LIP
    else:
        is_jaw = level < 0 if "beak" in said else level <= 0 and said & {JAW, "chin"}
        part = JAW if is_jaw and not side else ""
    # Auto-Rig Pro's controls start with `c_`. Elsewhere a C is the centre.
    is_control = "control" in said or name.startswith("c_")
    standing = -1 if "helper" in said or ("end" in said and part != LIP) else int(is_control)
    stem = tuple(re.sub("[左右]", "", word) for word in words if _MEANINGS.get(word) not in ("left", "right"))
    return Name(
        part, side, 0 if "corner" in said else level, standing, not said & {JAW, "beak"}, tuple(filter(None, stem))
    )
