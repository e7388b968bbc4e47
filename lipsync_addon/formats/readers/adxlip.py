"""CRI's .adxlip: five vowels, or the mouth's width and height, every few milliseconds."""

from dataclasses import replace

import numpy as np

from ...core.timeline import Curves, Take
from ...core.visemes import TONGUE_UP, VOLUME, VOWELS
from ..parsing.curve_table import read_curves, timed_by
from ..parsing.document import Document
from ..parsing.table import Table

_RESTING_WIDTH = 0.583
_CHANNELS = {
    **dict(zip("aeiou", VOWELS, strict=True)),
    "toungue": TONGUE_UP,  # CRI's spelling
    "tongue": TONGUE_UP,
    "vol": VOLUME,
    "width": "width",
    "height": "height",
}


def read(document: Document) -> Take | None:
    table = Table.find(document, lambda headings: "msec" in headings and ("width" in headings or "a" in headings))
    if table is None:
        return None
    names = {index: _CHANNELS[name] for index, name in enumerate(table.headings) if name in _CHANNELS}
    take = read_curves(table, timed_by(table, table.headings.index("msec"), 1000), names)
    assert take.curves is not None
    times, channels = take.curves.times, dict(take.curves.channels)
    width = channels.pop("width", np.full(len(times), _RESTING_WIDTH))
    height = channels.pop("height", np.zeros(len(times)))
    if height.any() and not any(channels[vowel].any() for vowel in VOWELS if vowel in channels):
        # Only the outline was analysed: play it as the three vowels at its corners.
        channels["ih"] = np.clip((width - _RESTING_WIDTH) / (1 - _RESTING_WIDTH), 0, 1)
        channels["ou"] = np.clip(1 - width / _RESTING_WIDTH, 0, 1) * (width > 0)
        channels["aa"] = height
    return replace(take, curves=Curves(times, channels))
