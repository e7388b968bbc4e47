"""Where a source is, how fast its scene runs, and the way back from a line to Blender's data."""

import hashlib
from pathlib import Path
from typing import Any

import bpy

from ...pipeline.line import Line


def fps_of(scene: bpy.types.Scene) -> float:
    # The base is a 32-bit float, and 1.001 as that would drift by a hundredth of a frame an hour.
    return scene.render.fps / round(scene.render.fps_base, 6)


def key_rate_of(scene: bpy.types.Scene) -> float:
    """Frames of keys in a second. Time Stretching slows or hurries the animation, but not the sound."""
    return fps_of(scene) * (scene.render.frame_map_old / scene.render.frame_map_new)


def by_uid(collection: Any, uid: int | None) -> Any:
    return next((each for each in collection if each.session_uid == uid), None)


def home_of(line: Line) -> Any:
    return by_uid(bpy.data.scenes, line.home)


def sound_of(line: Line) -> Any:
    return by_uid(bpy.data.sounds, line.source.sound)


def strip_of(line: Line) -> Any:
    return home_of(line).sequence_editor.strips_all[line.name]


def absolute(filepath: str, library: bpy.types.Library | None = None) -> Path:
    return Path(bpy.path.native_pathsep(bpy.path.abspath(filepath, library=library))).absolute()


_packed_digests: dict[tuple[int, int, int], str] = {}


def packed_digest(sound: bpy.types.Sound) -> str:
    """Empty unless the sound is packed."""
    if not (packed := sound.packed_file):
        return ""
    key = sound.session_uid, packed.as_pointer(), packed.size
    if key not in _packed_digests:
        _packed_digests[key] = hashlib.sha1(packed.data).hexdigest()
    return _packed_digests[key]
