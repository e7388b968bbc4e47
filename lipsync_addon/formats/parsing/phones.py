"""The alphabets that timing files label sounds in, and the mouth shapes of each label."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

from ...core.visemes import SILENCE, VISEMES

Shapes = tuple[str, ...]  # two for a diphthong
Alphabet = Callable[[str], Shapes | None]

# Sounds with no shape of their own.
AS_NEXT = "next"  # h, a glottal stop, the hold of a doubled consonant
NASAL = "nasal"  # Japanese ん: closed before p, b and m

LABEL_HEADINGS = ("viseme", "visemes", "label", "shape", "mouth", "value", "phone", "phoneme", "text", "cue")

_PAUSES = {"", "-", "_", "#", "h#", "sil", "silb", "sile", "silence", "sp", "pau", "pause", "rest", "neutral"}
_PAUSES |= {"br", "brth", "breath", "ap", "epi", "<sil>", "<eps>", "<p:>", "<p>", "<nib>", "<s>", "</s>"}


def _table(**labels: str) -> dict[str, Shapes]:
    """Keywords are shapes (`aa_ih` glides from one to the other); values are the labels that take them."""
    return {label: tuple(shapes.split("_")) for shapes, spaced in labels.items() for label in spaced.split()}


_ARPABET = _table(
    PP="p b m em pcl bcl",
    FF="f v",
    TH="th dh",
    DD="t d dx tcl dcl",
    kk="k g ng eng kcl gcl",
    CH="ch jh sh zh",
    SS="s z",
    nn="n l el en nx",
    RR="r er axr",
    aa="aa ae ah",
    E="eh ax",
    ih="ih iy ix y",
    oh="ao",
    ou="uh uw ux w wh",
    aa_ih="ay",
    aa_ou="aw",
    E_ih="ey",
    oh_ih="oy",
    oh_ou="ow",
    next="hh hv h q",
)
_JAPANESE = _table(
    PP="p b m py by my",
    FF="f v fy vy",
    DD="t d ty dy",
    kk="k g ky gy kw gw",
    CH="ch j sh",
    SS="s z ts",
    nn="n ny",
    RR="r ry",
    aa="a A あ ア",
    E="e E え エ",
    ih="i I y い イ",
    oh="o O お オ",
    ou="u U w う ウ",
    next="h hy cl q っ ッ",
    nasal="N ん ン",
)
_IPA = _table(
    PP="p b m ɓ ʙ ʘ β",
    FF="f v ɱ ʋ ɸ ⱱ",
    TH="θ ð",
    DD="t d ʈ ɖ ɗ ɾ ɽ ǀ ǃ ǂ ǁ",
    kk="k g ɡ ŋ c ɟ q ɢ x ɣ χ ɠ ʄ ʛ ɰ ɴ ʁ ʀ",
    CH="ʃ ʒ ɕ ʑ ʂ ʐ ʧ ʤ ʨ ʥ ɧ tʃ dʒ tɕ dʑ ʈʂ tʂ ɖʐ dʐ",
    SS="s z ʦ ʣ ts dz",
    nn="n l ɲ ɳ ɫ ɭ ʎ ʟ ɬ ɮ ɺ",
    RR="r ɹ ɻ ɚ ɝ",
    aa="a ɑ æ ɐ ʌ ɶ",
    E="e ɛ ə ɜ ɘ ɤ",
    ih="i ɪ ɨ j ʝ ᵻ",
    oh="o ɔ ɒ ø œ ɵ ɞ",
    ou="u ʊ ɯ ʉ y ʏ w ʍ ɥ ᵿ",
    next="h ɦ ʔ ħ ʕ ʡ ʜ ʢ",
)
# X-SAMPA, of which each language's SAMPA is a part. Small letters are IPA's own; a backslash makes another sound.
_SAMPA_LETTERS = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ@{}&?123456789", "ɑβçðɛɱɣɥɪɲɬʎɯŋɔʋɒʁʃθʊʌʍχʏʒəæʉɶʔɨøɜɾɫɐɤɵœ")
_SAMPA_PAIRS = {"p\\": "ɸ", "s\\": "ɕ", "z\\": "ʑ", "x\\": "ɧ", "J\\": "ɟ", "M\\": "ɰ", "O\\": "ʘ", "X\\": "ħ"}
_SAMPA_PAIRS |= {"H\\": "ʜ", "s`": "ʂ", "z`": "ʐ", "@`": "ɚ", "3`": "ɝ"}
_SAMPA_MARKS = re.compile(r"""_(?![sSzZ])[^_]?|[_:~='"%`\\]""")  # in t_S the underscore is a tie
_SAMPA_CAPITALS = ("AI", "AU", "EI", "OI", "OU", "OY")
_GLIDES = ("aa", "E", "ih", "oh", "ou", "RR")
_RHUBARB = _table(PP="A", SS="B", E="C", aa="D", oh="E", ou="F", FF="G", nn="H", sil="X")
# With the names of Papagayo's other set, by Fleming and Dobbs. It gives EHSZ to the vowels of bad, bed and day.
_PRESTON_BLAIR = _table(
    PP="MBP",
    FF="FV",
    TH="TH",
    DD="ETC",
    kk="GK",
    CH="SH",
    nn="L NLTDR",
    aa="AI AA",
    E="E EHSZ",
    ih="IY",
    oh="O",
    ou="U WQ",
)
_POLLY = _table(
    PP="p",
    FF="f B",
    TH="T",
    DD="t",
    kk="k",
    CH="S J",
    SS="s",
    nn="l",
    RR="r",
    aa="a",
    E="e E @",
    ih="i",
    oh="o O",
    ou="u",
)
# SAPI's and Azure's numbers.
_AZURE = _table(
    sil="0",
    aa="1 2",
    oh="3 8",
    E="4",
    RR="5 13",
    ih="6",
    ou="7",
    aa_ou="9",
    oh_ih="10",
    aa_ih="11",
    next="12",
    nn="14",
    SS="15",
    CH="16",
    TH="17",
    FF="18",
    DD="19",
    kk="20",
    PP="21",
)
_VISEMES = {viseme.lower(): viseme for viseme in VISEMES}
_PREFIXED_VISEMES = {**_VISEMES, "i": "ih", "o": "oh", "u": "ou"}  # Ready Player Me's spelling
_VISEME_PREFIX = re.compile(r"^(?:viseme|vrc\W?v)[\W_]?|^v_")


def is_pause(label: str) -> bool:
    return label.lower() in _PAUSES


def viseme_named(name: str) -> str | None:
    """The viseme that `pp`, `viseme_PP` or `vrc.v_pp` stands for."""
    bare, prefixed = _VISEME_PREFIX.subn("", name.lower())
    return (_PREFIXED_VISEMES if prefixed else _VISEMES).get(bare)


def visemes(label: str) -> Shapes | None:
    viseme = viseme_named(label)
    return (viseme,) if viseme else None


def without_stress(label: str) -> str:
    """An ARPAbet label without its stress digit and Kaldi's place in the word."""
    return re.sub(r"[012]?(_[bies])?$", "", label.lower(), count=1)


def arpabet(label: str) -> Shapes | None:
    return _ARPABET.get(without_stress(label))


def japanese(label: str) -> Shapes | None:
    """Open JTalk's and Julius's phones. Case matters: `N` is ん, and capital vowels are devoiced."""
    return _JAPANESE.get(label.removesuffix(":"))


def ipa_letters(label: str) -> str:
    decomposed = unicodedata.normalize("NFD", label.replace("ç", "j"))
    return "".join(letter for letter in decomposed if unicodedata.category(letter) in ("Ll", "Lu", "Lo"))


def ipa(label: str) -> Shapes | None:
    """One phone with any modifiers: a letter, an affricate, a doubled consonant or a diphthong."""
    letters = ipa_letters(label)
    if letters in _IPA:
        return _IPA[letters]
    if not 1 < len(letters) <= 3 or any(letter not in _IPA for letter in letters):
        return None
    shapes = tuple(dict.fromkeys(_IPA[letter][0] for letter in letters))
    if len(shapes) == 1 or all(shape in _GLIDES for shape in shapes):
        return shapes[:2]
    if letters[:2] in _IPA and len(set(letters)) == 2:
        return _IPA[letters[:2]]
    return ("PP",) if letters in ("kp", "gb", "ɡb", "ŋm", "pf", "mb", "mp") else None


def sampa_as_ipa(label: str) -> str:
    """Two capitals are a name such as `AE` or `PP`, unless they are one of SAMPA's few such diphthongs."""
    spelt = re.sub(r".[\\`]", lambda pair: _SAMPA_PAIRS.get(pair[0], pair[0]), label)
    bare = _SAMPA_MARKS.sub("", spelt)
    letters = bare.translate(_SAMPA_LETTERS)
    is_name = re.search("[A-Z]{2}", bare) and bare not in _SAMPA_CAPITALS
    return letters if label.isascii() and letters.isalpha() and not is_name else ""


def sampa(label: str) -> Shapes | None:
    return ipa(sampa_as_ipa(label))


def rhubarb(label: str) -> Shapes | None:
    return _RHUBARB.get(label.upper())


def preston_blair(label: str) -> Shapes | None:
    return _PRESTON_BLAIR.get(label.upper())


def polly(label: str) -> Shapes | None:
    return _POLLY.get(label)


def azure(label: str) -> Shapes | None:
    return _AZURE.get(label)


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
    shapes = ipa(label[:1].lower()) if len(label) <= 3 and label != "spn" else None  # spn: a word the aligner lacks
    return None if shapes == (AS_NEXT,) else shapes


def _written(labels: dict[str, Shapes]) -> dict[str, str]:
    return {viseme: label for label, group in labels.items() for viseme in group}


RHUBARB_LETTERS = _written(
    {
        "X": (SILENCE,),
        "A": ("PP",),
        "B": ("TH", "DD", "kk", "CH", "SS", "ih"),
        "C": ("E",),
        "D": ("aa",),
        "E": ("oh", "RR"),
        "F": ("ou",),
        "G": ("FF",),
        "H": ("nn",),
    }
)
PRESTON_BLAIR_NAMES = _written(
    {
        "rest": (SILENCE,),
        "MBP": ("PP",),
        "FV": ("FF",),
        "etc": ("TH", "DD", "kk", "CH", "SS", "RR"),
        "L": ("nn",),
        "AI": ("aa",),
        "E": ("E", "ih"),
        "O": ("oh",),
        "U": ("ou",),
    }
)
