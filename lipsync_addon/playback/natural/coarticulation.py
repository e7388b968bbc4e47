"""Which of the 14 shapes is being made: vowels flow together, and consonants take only what they need (Öhman)."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Indices, Mask
from ...core.visemes import CONSONANTS, SHAPES, TOUCHING, VOWELS
from .sounds import Sounds, windows


class Claim(NamedTuple):
    """What a consonant does to the vowel around it."""

    lips: float  # how firmly it shapes them
    jaw: float  # how far it raises it
    presence: float  # how much of what it takes goes to its own shape; the rest just closes the mouth
    pace: float  # its travel time, as a share of a vowel's


# t, d, n, l, k and g are made by the quick tongue: they leave the lips alone, but the jaw dips for each, which is
# what shows the syllables. Sibilants need the teeth together.
CLAIMS = {
    **dict.fromkeys(TOUCHING, Claim(0, 0, 0, 1)),
    "TH": Claim(0.65, 0.8, 0.9, 0.55),
    "DD": Claim(0.05, 0.55, 0.6, 0.55),
    "kk": Claim(0.05, 0.38, 0.6, 0.55),
    "CH": Claim(0.6, 1.0, 0.8, 0.65),
    "SS": Claim(0.25, 1.0, 0.8, 0.55),
    "nn": Claim(0.05, 0.52, 0.6, 0.55),
    "RR": Claim(0.35, 0.45, 0.75, 0.65),
}
# How much of each vowel's shape is a dropped jaw, which a consonant can take. It is a share of the shape, not a size.
JAW_DROP = {"aa": 1.0, "E": 0.75, "ih": 0.55, "oh": 0.55, "ou": 0.2}
LIPS, JAWS, PRESENCES, PACES = np.array([CLAIMS[name] for name in CONSONANTS]).T
# The share of each vowel (columns) that each consonant (rows) takes.
TAKEN = 1 - (1 - LIPS[:, None]) * (1 - np.outer(JAWS, [JAW_DROP[name] for name in VOWELS]))
# However short its sound, a consonant's movement takes this long.
SHORTEST_GESTURE = 0.06

ROUNDED = ("oh", "ou")
# How far a vowel's shape reaches through the consonants beside it.
REACH, ROUNDED_REACH = 0.16, 0.22
# Between a rounded vowel and a plain one, rounding takes this share of the consonants, and this much time besides.
ROUNDED_SHARE, ROUNDED_EXTRA = 0.8, 0.025
# A quick vowel is a small one: its size by its length in seconds.
VOWEL_SIZES = ((0.03, 0.12), (0.75, 1.0))
# The next sound is prepared during this last share of a pause.
PREPARING = 0.55
# Half the time that a change of vowel takes, from crisp to smooth.
BLEND = (0.05, 0.14)


def coarticulate(sounds: Sounds, times: Floats, blend: float, silence: float) -> Floats:
    """A row of weights for each shape. A change of vowel takes `blend` seconds before and after its boundary.

    Pauses are bridged by the sounds beside them, but no vowel reaches across one as long as `silence`. The vowels
    flow on through closures and lip-bites, which are laid over them later.
    """
    edges = bridged(sounds, times)

    def spread(starts: Floats, ends: Floats, width: float, heights: Floats | float = 1.0) -> Floats:
        return windows(times, (starts - width, starts + width), (ends - width, ends + width), heights)

    extra = (SHORTEST_GESTURE - np.diff(edges)).clip(0) / 2
    starts, ends = edges[:-1] - extra, edges[1:] + extra
    masks = [own & ~sounds.among(TOUCHING) for own in _masks(sounds, CONSONANTS)]
    consonants = np.array(
        [spread(starts[own], ends[own], blend * pace) for own, pace in zip(masks, PACES, strict=True)]
    )
    consonants /= consonants.sum(0).clip(1)

    voiced = sounds.among(VOWELS)
    starts, ends = _vowel_spans(sounds, edges, silence)
    sizes = np.interp(sounds.lengths[voiced], *VOWEL_SIZES)
    masks = [own[voiced] for own in _masks(sounds, VOWELS)]
    vowels = np.array([spread(starts[own], ends[own], blend) for own in masks])
    sized = np.array([spread(starts[own], ends[own], blend, sizes[own]) for own in masks])

    # Where no vowel is near, as in "shh", the consonant has the whole mouth.
    claimed = consonants * PRESENCES[:, None] * (TAKEN @ vowels + 1 - vowels.sum(0))
    return np.concatenate([claimed, sized * (1 - TAKEN.T @ consonants)]).clip(0)


def bridged(sounds: Sounds, times: Floats) -> Floats:
    """The edges of the sounds when they share out the pauses, and all of `times`, among themselves."""
    joints = sounds.starts[1:] - (sounds.starts[1:] - sounds.ends[:-1]) * PREPARING
    return np.concatenate([[times[0] - 1], joints, [times[-1] + 1]])


def firmed(weights: Floats, shapes: Indices) -> Floats:
    """Vowel weights with the close ones nearer full: half an "aa" is still open, but half an "oo" is a shut mouth."""
    closeness = np.array([1 - JAW_DROP.get(name, 1) for name in SHAPES])[shapes]
    return np.asarray(weights + weights * (1 - weights) * closeness)


def _masks(sounds: Sounds, names: tuple[str, ...]) -> list[Mask]:
    return [sounds.shapes == SHAPES.index(name) for name in names]


def _vowel_spans(sounds: Sounds, edges: Floats, silence: float) -> tuple[Floats, Floats]:
    """When each vowel shapes the lips: its own time and its share of the consonants on each side."""
    vowels = np.flatnonzero(sounds.among(VOWELS))
    starts, ends, rounded = edges[vowels], edges[vowels + 1], sounds.among(ROUNDED)[vowels]

    # 1 where only the earlier of two vowels is rounded, and -1 where only the later is.
    lingers = -np.diff(rounded.astype(np.float64))
    lengths = (sounds.ends - sounds.starts)[vowels]
    extra = np.minimum(ROUNDED_EXTRA, np.where(lingers > 0, lengths[1:], lengths[:-1]) / 4)
    handovers = ends[:-1] + (starts[1:] - ends[:-1]) * (0.5 + lingers * (ROUNDED_SHARE - 0.5)) + lingers * extra

    reach = np.where(rounded, ROUNDED_REACH, REACH)
    starts, ends = starts - reach, ends + reach
    # Two vowels that can reach each other meet; neither leaves a hole by being given more than it can reach.
    handovers = handovers.clip(np.minimum(starts[1:], ends[:-1]), np.maximum(starts[1:], ends[:-1]))
    starts[1:], ends[:-1] = np.maximum(starts[1:], handovers), np.minimum(ends[:-1], handovers)

    breaks = np.flatnonzero((sounds.pauses > 0) & (sounds.pauses >= silence))
    utterance = np.searchsorted(breaks, vowels, side="right")
    return np.maximum(starts, edges[breaks[utterance - 1]]), np.minimum(ends, edges[breaks[utterance]])
