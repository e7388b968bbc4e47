"""Finds the character that a script or a command names."""

import difflib

import bpy

from ...core.messages import LipSyncError
from .speakers import scene_of


def current_scene() -> bpy.types.Scene:
    assert bpy.context.scene
    return bpy.context.scene


def find_character(character: bpy.types.Object | str) -> tuple[bpy.types.Scene, bpy.types.Object]:
    """The object, and the scene whose frames it is keyed on."""
    scene = current_scene()
    found = _named(scene, character) if isinstance(character, str) else character
    if found.instance_collection and not found.children:
        raise LipSyncError("'{name}' is an instance: make a library override of it, or make it real", name=found.name)
    return scene_of(found, scene) or scene, found


def _named(scene: bpy.types.Scene, name: str) -> bpy.types.Object:
    named: list[bpy.types.Object] = [obj for obj in (*scene.objects, *bpy.data.objects) if obj.name == name]
    if not named:
        names = difflib.get_close_matches(name, [obj.name for obj in scene.objects], n=8, cutoff=0)
        raise LipSyncError("No object '{name}': the scene has {names}", name=name, names=", ".join(names) or "-")
    # An override has the name of the linked object that it stands for.
    return next((obj for obj in named if not obj.library), named[0])
