"""The phones of a take: ARPAbet's, which tell apart sounds that share one of the 14 shapes.

This is the one table of their shapes. The network and each timing file's alphabet name the nearest of these phones.

The cues decide the shape, and a phone only says which kind of that shape it is. So an edit of the cues always
shows, and needs no edit of the phones.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .layers import SAME_TIME, Cue, Phone
from .visemes import SILENCE

# Each shape's phones, the most typical first, with a word that has it. A diphthong has the shape that it starts in.
_WORDS = {
    "PP": {"m": "me", "p": "pea", "b": "bee"},
    "FF": {"f": "fee", "v": "view"},
    "TH": {"th": "thin", "dh": "this"},
    "DD": {"t": "tea", "d": "do"},
    "kk": {"k": "key", "g": "go", "ng": "sing"},  # ng is made where k and g are, and the tongue's tip stays down
    "CH": {"ch": "chew", "sh": "she", "jh": "jaw", "zh": "beige"},
    "SS": {"s": "sea", "z": "zoo"},
    "nn": {"n": "no", "l": "low"},
    "RR": {"r": "row", "er": "her"},
    "aa": {"aa": "car", "ah": "cut", "ae": "cat", "ay": "my", "aw": "cow"},
    "E": {"eh": "bed", "ey": "day", "ax": "sofa"},
    "ih": {"iy": "see", "ih": "sit", "y": "you"},
    "oh": {"ow": "toe", "ao": "law", "oy": "boy"},
    "ou": {"uw": "too", "uh": "book", "w": "we"},
}
# The shape that each diphthong ends in.
GLIDES = {"ay": "ih", "aw": "ou", "ey": "ih", "oy": "ih", "ow": "ou"}
BREATH = "hh"  # has no shape of its own
_NEVER_BREATHED = (SILENCE, "PP", "FF")
PHONES_OF = {shape: tuple(words) for shape, words in _WORDS.items()}
SHAPE_OF = {phone: shape for shape, phones in PHONES_OF.items() for phone in phones}
# How far a cue may have been nudged off its phone.
_NUDGE = 0.1  # seconds


def row_of(phone: str) -> str:
    """A phone's name as a row of a mapping. The slashes tell `/ih/` from the shape `ih`."""
    return f"/{phone}/"


PHONE_EXAMPLES = {row_of(phone): word for words in _WORDS.values() for phone, word in words.items()}
PHONE_EXAMPLES[row_of(BREATH)] = "he"
PHONE_ROWS = tuple(PHONE_EXAMPLES)
# The shape that a row is a kind of. A breath is nearest to a half-open vowel.
SHAPE_OF_ROW = {row_of(phone): shape for phone, shape in SHAPE_OF.items()} | {row_of(BREATH): "E"}


class Sound(NamedTuple):
    """A cue, or the part of it in which one phone is said."""

    start: float
    end: float
    viseme: str
    phone: str  # empty where it is not known


def sounds_of(cues: Sequence[Cue], phones: Sequence[Phone]) -> Iterator[Sound]:
    """The cues, each shared out among the phones of its shape that are said in it."""
    starts, ends = [phone.start for phone in phones], [phone.end for phone in phones]

    def within(start: float, end: float) -> Sequence[Phone]:
        return phones[bisect_right(ends, start + SAME_TIME) : bisect_left(starts, end - SAME_TIME)]

    for cue in cues:
        said = within(cue.start, cue.end)
        own = [phone for phone in said if SHAPE_OF.get(phone.symbol) == cue.viseme]
        if not own:
            near = within(cue.start - _NUDGE, cue.end + _NUDGE)
            alike = (phone for phone in near if SHAPE_OF.get(phone.symbol) == cue.viseme)
            own = sorted(alike, key=lambda phone: max(phone.start - cue.end, cue.start - phone.end))[:1]
        edges = [cue.start, *((before.end + after.start) / 2 for before, after in pairwise(own)), cue.end]
        breaths = [phone for phone in said if phone.symbol == BREATH and cue.viseme not in _NEVER_BREATHED]
        for (start, end), symbol in zip(pairwise(edges), [phone.symbol for phone in own] or [""], strict=True):
            parts = _around(breaths, Sound(start, end, cue.viseme, symbol))
            yield from (part for part in parts if part.end > part.start + SAME_TIME)


def _around(breaths: Sequence[Phone], sound: Sound) -> Iterator[Sound]:
    """A breath keeps to its own time. Some of the parts may be empty."""
    for breath in breaths:
        start, end = (min(max(time, sound.start), sound.end) for time in (breath.start, breath.end))
        yield sound._replace(end=start)
        yield Sound(start, end, sound.viseme, BREATH)
        sound = sound._replace(start=end)
    yield sound
