"""What phonetics expects of each number that is fitted, and how far one speaker may move it."""

from typing import NamedTuple


class Expected(NamedTuple):
    value: float
    doubt: float  # the standard deviation of its logarithm


def _each(name: str, doubt: float, **values: float) -> dict[str, Expected]:
    return {f"{name} {key}": Expected(value, doubt) for key, value in values.items()}


# Targets are weights of the mouth's movements, and times are seconds.
EXPECTED = {
    # This speaker opens all his front vowels alike. Most do not, and viewers tell them apart by it.
    **_each("jaw", 0.05, aa=0.75),
    **_each("jaw", 0.12, E=0.54, ih=0.36, oh=0.56, ou=0.28),
    **_each("jaw", 0.25, PP=0.16, FF=0.12, TH=0.25, DD=0.22, kk=0.3, nn=0.24, RR=0.22),
    # The teeth must nearly meet to hiss, however far a speaker bares them.
    **_each("jaw", 0.1, SS=0.15, CH=0.14),
    **_each("jaw dominance", 0.3, PP=0.8, FF=1.5, TH=1.0, DD=0.9, kk=0.5, nn=0.6, RR=0.7),
    **_each("jaw dominance", 0.08, CH=2.2, SS=2.2),
    **_each("part", 0.15, TH=0.5, DD=0.7, kk=0.6, CH=0.7, SS=1.0, nn=0.55, aa=0.4, E=0.6, ih=0.8),
    # His r is a British one, which is nearly a w, and most of his p and b come before rounded sounds.
    **_each("close", 0.1, PP=0.9, RR=0.65),
    **_each("round", 0.15, PP=0.22, RR=0.58),
    **_each("close", 0.25, FF=0.6, oh=0.3, ou=0.5),
    **_each("close dominance", 0.4, PP=1.5, FF=1.5, RR=1.5, ou=1.5, DD=0.3, kk=0.3, nn=0.3, SS=0.8),
    **_each("round", 0.15, oh=0.75, ou=0.95, CH=0.3),
    **_each("spread", 0.15, E=0.55, ih=0.65),
    **_each("spread", 0.4, FF=0.15, DD=0.2, kk=0.2, SS=0.4, nn=0.2, aa=0.25),
    **_each("jaw", 0.1, ahead=0.07, behind=0.07),
    **_each("close", 0.2, ahead=0.09, behind=0.05),
    **_each("round", 0.2, ahead=0.13, behind=0.12),
    **_each("spread", 0.25, ahead=0.1, behind=0.11),
    **_each("contact", 0.15, closing=0.11, opening=0.1, arrives=0.045, leaves=0.045),
    **_each("stress", 0.3, loud=0.25, high=0.07, long=0.15),
}
