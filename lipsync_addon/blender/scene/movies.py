"""Finds which audio track of a movie a sound plays. No property tells, so each track is held against the sound."""

from contextlib import ExitStack, suppress
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.messages import LipSyncError
from ...core.timeline import MAX_SECONDS
from ..audio.decoding import opened
from ..process.temporary import temporary_folder

FIRST_STRETCH, LONGEST_STRETCH = 1.0, 30.0  # seconds that are compared at a time
MOST_TRACKS = 64


def may_have_tracks(path: Path) -> bool:
    paths: Any = bpy.path
    return bpy.app.version >= (5, 0) and path.suffix.lower() in {*paths.extensions_movie, ".mka", ".m4a"}


def track_of(sound: Any, path: Path, scene: Any) -> int:
    """0 for a file with one track, and for one that cannot be read: the analysis then says why."""
    with suppress(LipSyncError, OSError), ExitStack() as files:
        if sound.packed_file:
            path = files.enter_context(temporary_folder()) / "packed"
            path.write_bytes(sound.packed_file.data)
            sound.update_tag()  # or one that was just packed still plays its file
        count = _count(path, path.stat().st_mtime_ns)
        if count > 1 and (played := _as_played(sound, scene)) is not None:
            return _matching(played, {number: files.enter_context(opened(path, number)) for number in range(count)})
    return 0


def _as_played(sound: Any, scene: Any) -> Any:
    context: Any = bpy.context
    with context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        return sound.evaluated_get(context.evaluated_depsgraph_get()).factory


def _matching(played: Any, tracks: dict[int, Any]) -> int:
    """Tracks may begin alike, with silence or music. A damaged header may promise any length."""
    start, stretch = 0.0, FIRST_STRETCH
    while len(tracks) > 1 and start < min(played.length / played.specs[0], MAX_SECONDS):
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
    def opens(number: int) -> bool:
        with suppress(LipSyncError), opened(path, number):
            return True
        return False

    # Ogg's reader ignores the number, and always plays the first track.
    return 1 if opens(MOST_TRACKS) else len(list(takewhile(opens, range(MOST_TRACKS))))
