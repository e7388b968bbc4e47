"""Each written key carries a mark: which curve it was written on, and as which row of that curve's record.

Blender gives keys no names, and their frames, values and data paths all change under an artist's hands. But each key
has three settings that only the Back and Elastic easings read. The mark is in their last 16 bits, so it stays on a key
that is moved, scaled, re-keyed, renamed or appended, and a key that is given one of those easings still looks usual.
"""

import zlib
from collections.abc import Collection

import numpy as np

from ..core.arrays import Floats, Indices
from . import keyframes as k

_HIGH_BITS = np.array([0x3FD8, 0x3F50, 0x4084], np.uint32)  # of 1.69, 0.81 and 4.13; stored data
_BITS = 24  # for the curve, and as many for the row


def new_mark(keys: Floats, taken: Collection[int]) -> int:
    """From the content, so that a key copied before one bake is not known after the next."""
    mark = zlib.crc32(keys[:, k.POINT].tobytes()) % (1 << _BITS)
    while mark in taken:
        mark = (mark + 1) % (1 << _BITS)
    return mark


def marked(keys: Floats, mark: int, rows: Indices) -> Floats:
    """A key whose row is -1, or whose easing needs the settings, stays as it is."""
    numbers = (mark << _BITS) + rows.astype(np.int64)
    bits = (_HIGH_BITS << 16) | ((numbers[:, None] >> [32, 16, 0]) & 0xFFFF).astype(np.uint32)
    free = (rows >= 0) & ~np.isin(keys[:, k.INTERPOLATION], (k.BACK, k.ELASTIC))
    keys = keys[:, : k.COLUMNS].copy()
    keys[free, k.EASING_SETTINGS] = bits.view(np.float32)[free]
    return keys


def marks_of(keys: Floats) -> tuple[Indices, Indices]:
    """The curve's mark and the row on each key, or -1."""
    bits = np.ascontiguousarray(keys[:, k.EASING_SETTINGS], np.float32).view(np.uint32)
    numbers = ((bits & 0xFFFF).astype(np.int64) << [32, 16, 0]).sum(axis=1)
    has_mark = (bits >> 16 == _HIGH_BITS).all(axis=1)
    return np.where(has_mark, numbers >> _BITS, -1), np.where(has_mark, numbers % (1 << _BITS), -1)


def unmarked(keys: Floats) -> Floats:
    keys = keys[:, : k.COLUMNS].copy()
    keys[marks_of(keys)[0] >= 0, k.EASING_SETTINGS] = k.USUAL_EASING
    return keys
