"""Plays a stretch of a line's sound."""

from contextlib import suppress
from functools import cache
from importlib import import_module
from math import inf
from typing import Any

import bpy

from ...blender.scene.sources import sound_of
from ...core.edits.words import Span
from ...pipeline.line import Line
from ..feedback import redraw
from .shown_line import ShownLine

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


def go_to(shown: ShownLine, tier: str, span: Span, longest: float = inf) -> None:
    """Selects it, moves the playhead there and plays it."""
    context = CONTEXT_SECONDS if tier == "cues" else 0
    shown.go_to(tier, span)
    play(shown.line, span.start - context, min(span.end + context, span.start + longest))
    redraw()


@cache
def _device() -> Any:
    return import_module("aud").Device()
