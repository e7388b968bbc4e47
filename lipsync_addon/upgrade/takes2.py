"""Moves the takes of format version 2 out of their scenes, which took them along when they were deleted."""

import json
from typing import Any

import bpy

from ..blender.scene.sources import sound_of
from ..blender.scene.strips import own_lines
from ..blender.storage import take_store
from ..blender.storage.takes import use_of


def migrate() -> None:
    scenes: Any = bpy.data.scenes
    holders = [scene for scene in scenes if scene.lipsync_takes and not scene.library]
    # The files may have been overwritten since, so a strip is known by its file's name.
    lines = {line.source.path.name: line for scene in scenes for line in own_lines(scene)} if holders else {}
    for entry in (entry for scene in holders for entry in scene.lipsync_takes if entry.version == 2):
        entry.version = 3
        if line := lines.get(entry.file):
            entry.use = json.dumps(use_of(line))
            sound_of(line).lipsync_baked = True
    take_store.take_in(holders)
