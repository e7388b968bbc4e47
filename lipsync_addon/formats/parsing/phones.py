"""The alphabets that timing files label sounds in, and the phone and mouth shapes that each label stands for."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from ...core.phones import BREATH, GLIDES, SHAPE_OF
from ...core.visemes import VISEMES, VOWELS

Shapes = tuple[str, ...]  # two for a diphthong


class Meaning(NamedTuple):
    shapes: Shapes
    phone: str = ""  # the nearest of a take's; empty where the label says no more than its shapes do


Alphabet = Callable[[str], Meaning | None]

# Sounds with no shape of their own.
AS_NEXT = "next"  # h, a glottal stop, the hold of a doubled consonant
NASAL = "nasal"  # Japanese ん: closed before p, b and m

LABEL_HEADINGS = ("viseme", "visemes", "label", "shape", "mouth", "value", "phone", "phoneme", "text", "cue")

_PAUSES = {"", "-", "_", "#", "h#", "sil", "silb", "sile", "silence", "sp", "pau", "pause", "rest", "neutral"}
_PAUSES |= {"br", "brth", "breath", "ap", "epi", "<sil>", "<eps>", "<p:>", "<p>", "<nib>", "<s>", "</s>"}


def _phones(**labels: str) -> dict[str, Meaning]:
    """Keywords are phones, and values the labels that stand for them. None of these glides."""
    shapes = SHAPE_OF | {BREATH: AS_NEXT}
    return {label: Meaning((shapes[phone],), phone) for phone, spaced in labels.items() for label in spaced.split()}


def _diphthongs(**labels: str) -> dict[str, Meaning]:
    return {label: Meaning((*shapes, GLIDES[phone]), phone) for label, (shapes, phone) in _phones(**labels).items()}


def _shapes(**labels: str) -> dict[str, Meaning]:
    return {label: Meaning((shape,)) for shape, spaced in labels.items() for label in spaced.split()}


_ARPABET = _phones(**{phone: phone for phone in SHAPE_OF}) | _diphthongs(**{phone: phone for phone in GLIDES})
# With TIMIT's additions.
_ARPABET |= _shapes(next="q") | _phones(
    m="em", p="pcl", b="bcl", t="tcl", d="dx dcl", k="kcl", g="gcl", ng="eng", l="el", n="en nx", er="axr", ih="ix",
    uw="ux", w="wh", hh="hh hv h",
)  # fmt: skip
_JAPANESE = _shapes(next="cl q っ ッ") | dict.fromkeys("Nんン", Meaning((NASAL,), "n")) | _phones(
    p="p py", b="b by", m="m my", f="f fy", v="v vy", t="t ty", d="d dy", k="k ky kw", g="g gy gw", ch="ch", jh="j",
    sh="sh", s="s ts", z="z", n="n ny", r="r ry", aa="a A あ ア", eh="e E え エ", iy="i I い イ", y="y",
    ow="o O お オ", uw="u U う ウ", w="w", hh="h hy",
)  # fmt: skip
_IPA = _phones(
    p="p", b="b ɓ β", m="m", f="f ɸ", v="v ʋ", th="θ", dh="ð", t="t ʈ", d="d ɖ ɗ ɾ", k="k c q x χ", g="g ɡ ɟ ɣ",
    ng="ŋ ɴ", ch="ʧ ʨ tʃ tɕ ʈʂ tʂ", jh="ʤ ʥ dʒ dʑ ɖʐ dʐ", sh="ʃ ɕ ʂ", zh="ʒ ʑ ʐ", s="s ʦ ts", z="z ʣ dz", n="n ɲ ɳ",
    l="l ɫ ɭ ʎ ʟ ɬ ɮ", r="r ɹ ɻ", er="ɚ ɝ", aa="a ɑ", ah="ʌ ɐ", ae="æ", eh="e ɛ", ax="ə ɜ ɘ", iy="i", ih="ɪ ɨ ᵻ",
    y="j ʝ", ow="o ø", ao="ɔ ɒ œ", uw="u ɯ ʉ y", uh="ʊ ʏ", w="w ʍ ɥ", hh="h ɦ",
)  # fmt: skip
_IPA |= _diphthongs(ay="aɪ aj ai ɑj", aw="aʊ aw au", ey="eɪ ej ei", ow="oʊ ow ou", oy="ɔɪ ɔj ɔi oi")
_IPA |= _shapes(PP="ʙ ʘ", FF="ɱ ⱱ", DD="ɽ ǀ ǃ ǂ ǁ", kk="ɢ ɠ ʄ ʛ ɰ ʁ ʀ", CH="ɧ", nn="ɺ", next="ʔ ħ ʕ ʡ ʜ ʢ")
_IPA |= _shapes(aa="ɶ", E="ɤ", oh="ɵ ɞ", ou="ᵿ")
# X-SAMPA, of which each language's SAMPA is a part. Small letters are IPA's own; a backslash makes another sound.
_SAMPA_LETTERS = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ@{}&?123456789", "ɑβçðɛɱɣɥɪɲɬʎɯŋɔʋɒʁʃθʊʌʍχʏʒəæʉɶʔɨøɜɾɫɐɤɵœ")
_SAMPA_PAIRS = {"p\\": "ɸ", "s\\": "ɕ", "z\\": "ʑ", "x\\": "ɧ", "J\\": "ɟ", "M\\": "ɰ", "O\\": "ʘ", "X\\": "ħ"}
_SAMPA_PAIRS |= {"H\\": "ʜ", "s`": "ʂ", "z`": "ʐ", "@`": "ɚ", "3`": "ɝ"}
_SAMPA_MARKS = re.compile(r"""_(?![sSzZ])[^_]?|[_:~='"%`\\]""")  # in t_S the underscore is a tie
_SAMPA_CAPITALS = ("AI", "AU", "EI", "OI", "OU", "OY")
_VOWEL_LIKE = (*VOWELS, "RR")
# A mouth shape is no phone. It is given one only where its set has another mouth for the same viseme.
_RHUBARB = _shapes(PP="A", SS="B", E="C", aa="D", oh="E", ou="F", FF="G", sil="X") | _phones(l="H")
_CHERRY = _RHUBARB | _shapes(ih="I", CH="J", RR="K")  # Cherry Lip Sync writes Rhubarb's files, with three more mouths
# With the names of Papagayo's other set, by Fleming and Dobbs. It gives EHSZ to the vowels of bad, bed and day.
_PRESTON_BLAIR = _shapes(PP="MBP", FF="FV", TH="TH", DD="ETC", kk="GK", CH="SH", aa="AI AA", E="E EHSZ", ih="IY")
_PRESTON_BLAIR |= _shapes(oh="O") | _phones(l="L", n="NLTDR", uw="U", w="WQ")
_POLLY = _shapes(PP="p", FF="f B", TH="T", DD="t", kk="k", CH="S J", SS="s", RR="r", aa="a", ih="i", ou="u")
_POLLY |= _phones(l="l", ax="@", ey="e", eh="E", ow="o", ao="O")
# SAPI's and Azure's numbers.
_AZURE = _shapes(sil="0", E="4", ih="6", ou="7", SS="15", CH="16", TH="17", FF="18", DD="19", kk="20", PP="21")
_AZURE |= _phones(ah="1", aa="2", ao="3", er="5", ow="8", hh="12", r="13", l="14")
_AZURE |= _diphthongs(aw="9", oy="10", ay="11")
_VISEMES = {viseme.lower(): viseme for viseme in VISEMES}
_PREFIXED_VISEMES = {**_VISEMES, "i": "ih", "o": "oh", "u": "ou"}  # Ready Player Me's spelling
_VISEME_PREFIX = re.compile(r"^(?:viseme|vrc\W?v)[\W_]?|^v_")


def is_pause(label: str) -> bool:
    return label.lower() in _PAUSES


def viseme_named(name: str) -> str | None:
    """The viseme that `pp`, `viseme_PP` or `vrc.v_pp` stands for."""
    bare, prefixed = _VISEME_PREFIX.subn("", name.lower())
    return (_PREFIXED_VISEMES if prefixed else _VISEMES).get(bare)


def visemes(label: str) -> Meaning | None:
    viseme = viseme_named(label)
    return Meaning((viseme,)) if viseme else None


def arpabet(label: str) -> Meaning | None:
    """With or without a stress digit and Kaldi's place in the word."""
    return _ARPABET.get(re.sub(r"[012]?(_[bies])?$", "", label.lower(), count=1))


def japanese(label: str) -> Meaning | None:
    """Open JTalk's and Julius's phones. Case matters: `N` is ん, and capital vowels are devoiced."""
    return _JAPANESE.get(label.removesuffix(":"))


def ipa(label: str) -> Meaning | None:
    """One phone with any modifiers: a letter, an affricate, a doubled consonant or a diphthong."""
    decomposed = unicodedata.normalize("NFD", label.replace("ç", "j"))
    letters = "".join(letter for letter in decomposed if unicodedata.category(letter) in ("Ll", "Lu", "Lo"))
    if letters in _IPA:
        return _IPA[letters]
    if not 1 < len(letters) <= 3 or any(letter not in _IPA for letter in letters):
        return None
    start = _IPA.get(letters[:2]) or _IPA[letters[0]]
    shapes = tuple(dict.fromkeys(_IPA[letter].shapes[0] for letter in letters))
    if len(shapes) == 1 or all(shape in _VOWEL_LIKE for shape in shapes):
        return start._replace(shapes=shapes[:2])
    if letters[:2] in _IPA and len(set(letters)) == 2:
        return start
    return start._replace(shapes=("PP",)) if letters in ("kp", "gb", "ɡb", "ŋm", "pf", "mb", "mp") else None


def sampa(label: str) -> Meaning | None:
    """Two capitals are a name such as `AE` or `PP`, unless they are one of SAMPA's few such diphthongs."""
    spelt = re.sub(r".[\\`]", lambda pair: _SAMPA_PAIRS.get(pair[0], pair[0]), label)
    bare = _SAMPA_MARKS.sub("", spelt)
    letters = bare.translate(_SAMPA_LETTERS)
    is_name = re.search("[A-Z]{2}", bare) and bare not in _SAMPA_CAPITALS
    return ipa(letters) if label.isascii() and letters.isalpha() and not is_name else None


def rhubarb(label: str) -> Meaning | None:
    return _RHUBARB.get(label.upper())


def cherry(label: str) -> Meaning | None:
    return _CHERRY.get(label.upper())


def preston_blair(label: str) -> Meaning | None:
    return _PRESTON_BLAIR.get(label.upper())


polly: Alphabet = _POLLY.get
azure: Alphabet = _AZURE.get


def ranked(alphabets: Sequence[Alphabet], labels: Collection[str]) -> list[Alphabet]:
    """The alphabets, the one that knows most of a file's distinct labels first."""
    has_small = any(label.islower() for label in labels)
    mixes_case = has_small and any(label.isupper() for label in labels)  # `D V z` is not ARPAbet

    def rank(alphabet: Alphabet) -> tuple[int, bool]:
        return -sum(alphabet(label) is not None for label in labels), mixes_case and alphabet is arpabet

    order = sorted(alphabets, key=rank)
    # SAMPA has a sound for every capital and digit, so it would also "know" markers and mistakes.
    return order if has_small and order[0] is sampa else [alphabet for alphabet in order if alphabet is not sampa]


def nearest(label: str) -> Shapes | None:
    """A guess for a label that no alphabet has: its first letter, if it is short enough to be a phone."""
    found = ipa(label[:1].lower()) if len(label) <= 3 and label != "spn" else None  # spn: a word the aligner lacks
    return found.shapes if found and found.shapes != (AS_NEXT,) else None
