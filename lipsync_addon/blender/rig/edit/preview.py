"""Shows one pose on a character without keying it, and puts everything back."""

from contextlib import suppress

import bpy

from ....mapping.retarget import Channels
from ...values import get_value, set_value

# The owner, data path, index and value of each number before the preview.
_originals: list[tuple[bpy.types.ID, str, int, float]] = []


def start_preview(channels: Channels, frame: int) -> None:
    """Sets each channel to its value at this index, until `end_preview`."""
    end_preview()
    for address, (_, values) in channels.items():
        _originals.append((*address, get_value(*address)))
        set_value(*address, float(values[frame]))


def is_previewing() -> bool:
    return bool(_originals)


def end_preview() -> None:
    while _originals:
        # A script may have removed or renamed the target meanwhile.
        with suppress(ReferenceError, ValueError):
            set_value(*_originals.pop())
