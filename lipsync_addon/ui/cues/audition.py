"""Plays a stretch of a line's sound."""

from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

import bpy

from ...blender.scene.sources import sound_of
from ...pipeline.line import Line

CONTEXT_SECONDS = 0.12  # heard on each side of a cue, since a consonant alone is just a click


def play(line: Line, start: float, end: float) -> None:
    if bpy.app.background or not line.source.is_sound:
        return
    # A machine may have nothing to play it on.
    with suppress(ImportError):
        aud = import_module("aud")
        with suppress(aud.error):
            stored: Any = sound_of(line) and sound_of(line).evaluated_get(bpy.context.evaluated_depsgraph_get())
            sound = (stored and stored.factory) or aud.Sound(str(line.source.path))
            _device().stopAll()
            _device().play(sound.limit(max(start, 0), max(end, 0)))


def play_item(line: Line, tier: str, item: Any) -> None:
    context = CONTEXT_SECONDS if tier == "cues" else 0
    play(line, item.start - context, item.end + context)


@cache
def _device() -> Any:
    return import_module("aud").Device()
