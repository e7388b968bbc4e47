"""The sample character and its speech."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Floats
from .rig.character import world_box

_PACKAGE = Path(__file__).resolve().parents[1]
# A build carries the samples inside the package; a checkout keeps them beside it.
FOLDER = (_PACKAGE if (_PACKAGE / "sample_assets").is_dir() else _PACKAGE.parent) / "sample_assets"
CHARACTER = FOLDER / "character.blend"
SPEECH = FOLDER / "english.wav"


def add_character(scene: bpy.types.Scene) -> bpy.types.Object:
    """Add a new copy of the character at the 3D cursor, and return the empty that stands for all its meshes."""
    libraries: Any = bpy.data.libraries  # the type stubs do not know that `load` is a context manager
    known = set(libraries)
    # From a copy, since Blender will not append from the file that is open.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        libraries.load(shutil.copy(CHARACTER, folder)) as (_, appended),
    ):
        appended.collections = ["Character"]
    bpy.data.batch_remove(set(libraries) - known)  # appending leaves the file listed as a library
    collection: bpy.types.Collection = appended.collections[0]
    scene.collection.children.link(collection)
    character = next(part for part in collection.objects if part.parent is None)
    character.location = scene.cursor.location
    return character


def box_of(character: bpy.types.Object) -> Floats:
    """[lowest or highest, axis]"""
    boxes = np.array([world_box(part) for part in character.children_recursive])
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def step_aside(character: Any, layer: Any) -> None:
    """To the right of what it would stand in, such as a new file's cube."""
    layer.update()
    own, (low, high) = character.children_recursive, box_of(character)
    others = (world_box(obj) for obj in layer.objects if obj.type == "MESH" and obj not in own and obj.visible_get())
    size, left = high[0] - low[0], low[0]
    for other in sorted(others, key=lambda box: box[0, 0]):
        is_in_the_way = (other[0] < (left + size, *high[1:])).all() and (other[1] > (left, *low[1:])).all()
        if is_in_the_way and other[1, 0] - other[0, 0] < 3 * size:  # not a floor or a room
            left = other[1, 0] + 0.1 * size
    character.location.x += left - low[0]
    layer.update()
