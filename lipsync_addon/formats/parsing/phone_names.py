"""The phone of a take, one of ARPAbet's, that is nearest to each label of a timing file."""

from . import phones
from .phones import Alphabet


def _table(**labels: str) -> dict[str, str]:
    return {label: phone for phone, spaced in labels.items() for label in spaced.split()}


_IPA = _table(
    p="p", b="b ɓ β", m="m", f="f ɸ", v="v ʋ", th="θ", dh="ð", t="t ʈ", d="d ɖ ɗ ɾ", k="k c q x χ", g="g ɡ ɟ ɣ",
    ng="ŋ ɴ", ch="ʧ ʨ tʃ tɕ ʈʂ tʂ", jh="ʤ ʥ dʒ dʑ ɖʐ dʐ", sh="ʃ ɕ ʂ", zh="ʒ ʑ ʐ", s="s ʦ ts", z="z ʣ dz", n="n ɲ ɳ",
    l="l ɫ ɭ ʎ ʟ ɬ ɮ", r="r ɹ ɻ", er="ɚ ɝ", aa="a ɑ", ah="ʌ ɐ", ae="æ", ay="aɪ aj ai ɑj", aw="aʊ aw au", eh="e ɛ",
    ey="eɪ ej ei", ax="ə ɜ ɘ", iy="i", ih="ɪ ɨ ᵻ", y="j ʝ", ow="o ø oʊ ow ou", ao="ɔ ɒ œ", oy="ɔɪ ɔj ɔi oi",
    uw="u ɯ ʉ y", uh="ʊ ʏ", w="w ʍ ɥ", hh="h ɦ",
)  # fmt: skip
_TIMIT = _table(
    m="em", p="pcl", b="bcl", t="tcl", d="dx dcl", k="kcl", g="gcl", ng="eng", l="el", n="en nx", er="axr", ih="ix",
    uw="ux", w="wh", hh="hv h",
)  # fmt: skip
_JAPANESE = _table(
    p="p py", b="b by", m="m my", f="f fy", v="v vy", t="t ty", d="d dy", k="k ky kw", g="g gy gw", ch="ch", jh="j",
    sh="sh", s="s ts", z="z", n="n ny N ん ン", r="r ry", aa="a A あ ア", eh="e E え エ", iy="i I い イ", y="y",
    ow="o O お オ", uw="u U う ウ", w="w", hh="h hy",
)  # fmt: skip
# A mouth shape is no phone. It is given one only where its set has another mouth for the same viseme.
_RHUBARB = _table(l="H")
_PRESTON_BLAIR = _table(l="L", n="NLTDR", uw="U", w="WQ")
_POLLY = _table(l="l", ax="@", ey="e", eh="E", ow="o", ao="O")
_AZURE = _table(ah="1", aa="2", ao="3", er="5", ow="8", aw="9", oy="10", ay="11", hh="12", r="13", l="14")


def phone_named(label: str, alphabet: Alphabet) -> str:
    """Empty where the label says no more than its viseme does."""
    if alphabet is phones.arpabet:
        bare = phones.without_stress(label)
        return _TIMIT.get(bare, "" if bare == "q" else bare)
    if alphabet in (phones.ipa, phones.sampa):
        letters = phones.ipa_letters(label if alphabet is phones.ipa else phones.sampa_as_ipa(label))
        return _IPA.get(letters) or _IPA.get(letters[:2]) or _IPA.get(letters[:1], "")
    tables: dict[Alphabet, tuple[dict[str, str], str]] = {
        phones.japanese: (_JAPANESE, label.removesuffix(":")),
        phones.rhubarb: (_RHUBARB, label.upper()),
        phones.preston_blair: (_PRESTON_BLAIR, label.upper()),
        phones.polly: (_POLLY, label),
        phones.azure: (_AZURE, label),
    }
    table, spelt = tables.get(alphabet, ({}, label))
    return table.get(spelt, "")
