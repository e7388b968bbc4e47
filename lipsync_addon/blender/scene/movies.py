"""Finds which audio track of a movie a sound plays. No property tells, so each track is held against the sound."""

from functools import lru_cache
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

FIRST_STRETCH, LONGEST_STRETCH = 1.0, 30.0  # seconds that are compared at a time
MOST_TRACKS = 64


def may_have_tracks(path: Path) -> bool:
    paths: Any = bpy.path
    return bpy.app.version >= (5, 0) and path.suffix.lower() in {*paths.extensions_movie, ".mka", ".m4a"}


def track_of(sound: Any, path: Path, scene: Any) -> int:
    """0 for a file with one track, and for one that cannot be read: the analysis then says why."""
    try:
        aud: Any = import_module("aud")
        status = path.stat()
        tracks = {number: aud.Sound(str(path), stream=number) for number in range(_count(path, status.st_mtime_ns))}
    except (ImportError, OSError):
        return 0
    if len(tracks) < 2:
        return 0
    context: Any = bpy.context
    with context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        played = sound.evaluated_get(context.evaluated_depsgraph_get()).factory
    if played is None:
        return 0
    start, stretch = 0.0, FIRST_STRETCH
    # Tracks may begin alike, with silence or music.
    while len(tracks) > 1 and start < played.length / played.specs[0]:
        heard = _samples(played, start, stretch)
        same = {
            number: track for number, track in tracks.items() if np.array_equal(_samples(track, start, stretch), heard)
        }
        tracks, start, stretch = same or tracks, start + stretch, min(2 * stretch, LONGEST_STRETCH)
    return min(tracks)


def _samples(sound: Any, start: float, seconds: float) -> Any:
    return sound.limit(start, start + seconds).rechannel(1).data()


@lru_cache(maxsize=1024)
def _count(path: Path, _changed: int) -> int:
    aud: Any = import_module("aud")

    def opens(number: int) -> bool:
        try:
            return bool(aud.Sound(str(path), stream=number).specs)
        except aud.error:
            return False

    # Ogg's reader ignores the number, and always plays the first track.
    return 1 if opens(MOST_TRACKS) else len(list(takewhile(opens, range(MOST_TRACKS))))
