"""Choosing, saving, importing and exporting presets."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Object

from ...blender.rig import preset_names
from ...blender.rig.edit import editing
from ...blender.rig.edit.store import store_mapping
from ...core.messages import LipSyncError, Message
from ..context import needed_character
from .operators import CharacterOperator


class LIPSYNC_OT_use_preset(CharacterOperator):
    """Replace the character's mapping with this preset"""

    bl_idname = "lipsync.use_preset"
    bl_label = "Use Preset"

    name: StringProperty(name="Name", description="The name of the preset")

    def change(self, _context: Context, character: Object) -> None:
        editing.use_preset(character, self.name)


class LIPSYNC_OT_detect_mapping(CharacterOperator):
    """Drop the character's own mapping and find one from its names again"""

    bl_idname = "lipsync.detect_mapping"
    bl_label = "Detect Automatically"

    def change(self, _context: Context, character: Object) -> None:
        store_mapping(character, None)


class LIPSYNC_OT_save_preset(CharacterOperator):
    """Keep this mapping among your presets, for every file"""

    bl_idname = "lipsync.save_preset"
    bl_label = "Save Preset"

    name: StringProperty(name="Name", description="The name of the preset", maxlen=80, options={"TEXTEDIT_UPDATE"})

    def invoke(self, context: Any, _event: Event) -> set[Any]:
        self.name = needed_character(context).name
        return set(context.window_manager.invoke_props_dialog(self))

    def draw(self, _context: Context) -> None:
        layout: Any = self.layout
        layout.prop(self, "name")
        if self.name.strip() in preset_names():
            layout.label(text="This replaces the preset of that name", icon="ERROR")

    def change(self, _context: Context, character: Object) -> Message:
        editing.save_preset(character, self.name)
        return Message("Saved the preset '{name}'", name=self.name)


class PresetFileOperator(CharacterOperator):
    filepath: StringProperty(name="File", description="The preset file", subtype="FILE_PATH")
    filter_glob: StringProperty(description="The files to show", default="*.json", options={"HIDDEN"})

    def invoke(self, context: Any, _event: Event) -> set[Any]:
        self.filepath = self.filepath or "preset.json"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class LIPSYNC_OT_import_preset(PresetFileOperator):
    """Add a preset file to your presets, and use it for the character"""

    bl_idname = "lipsync.import_preset"
    bl_label = "Import Preset"

    def change(self, _context: Context, character: Object) -> Message:
        name = editing.import_preset(Path(bpy.path.abspath(self.filepath)))
        try:
            editing.use_preset(character, name)
        except LipSyncError as error:
            return Message("Imported '{name}' without using it. {reason}", name=name, reason=error)
        return Message("Imported the preset '{name}'", name=name)


class LIPSYNC_OT_export_preset(PresetFileOperator):
    """Write this mapping to a preset file"""

    bl_idname = "lipsync.export_preset"
    bl_label = "Export Preset"

    check_existing: BoolProperty(description="Warn before replacing a file", default=True, options={"HIDDEN"})

    def check(self, _context: Context | None) -> bool:
        """Adds the extension while the name is typed, so that the warning is about the file that gets written."""
        typed, self.filepath = self.filepath, bpy.path.ensure_ext(self.filepath, ".json")
        return bool(typed != self.filepath)

    def change(self, _context: Context, character: Object) -> Message:
        path = Path(bpy.path.abspath(self.filepath))
        editing.export_preset(character, path, path.stem)
        return Message("Wrote {file}", file=path.name)
