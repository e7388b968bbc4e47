"""Export: the baked lines for a game engine, a VRM app or MMD, and a line's timing for other tools."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event

from .. import api, formats
from ..blender.audio.analysis import hearing_of
from ..blender.scene.reading import baked_lines
from ..blender.scene.sources import absolute, by_uid, fps_of, home_of
from ..blender.storage.settings import settings_for
from ..blender.storage.takes import Takes
from ..core.messages import LipSyncError, Message
from ..core.steps import Steps, finish
from ..export import MODEL_SUFFIXES, SUFFIXES, exporting
from ..pipeline.line import Line
from .background import BackgroundOperator
from .base import Operator
from .context import current_character, current_line, needed_character, shot_scene

_KINDS = (
    ("GLB", "glTF Binary (.glb)", "For Godot, three.js and most engines"),
    ("GLTF", "glTF Separate (.gltf)", "The same, with its data and images in files of their own"),
    ("FBX", "FBX (.fbx)", "For Unity and Unreal"),
    ("VRMA", "VRM Animation (.vrma)", "For any VRM model, with a file for each clip"),
    ("VMD", "MMD Motion (.vmd)", "For any MMD model, with a file for each clip"),
)


def _keep_ending(operator: Any, suffix: str, known: Iterable[str]) -> bool:
    """Keeps the name's ending in step with the format. Returns whether it has changed."""
    typed = operator.filepath
    ending = next((each for each in known if typed.lower().endswith(each.lower())), "")
    operator.filepath = typed[: len(typed) - len(ending)] + suffix
    return bool(operator.filepath != typed)


def _baked_character(context: Context) -> None:
    if not baked_lines(needed_character(context)):
        raise LipSyncError("Nothing is baked")


class LIPSYNC_OT_export_clips(BackgroundOperator):
    """Save the character's baked lines as they play, with your polish, for a game engine, a VRM app or MMD"""

    bl_idname = "lipsync.export_clips"
    bl_label = "Export"
    bl_options = set()
    needs = _baked_character
    leaves_notes = True

    filepath: StringProperty(name="File", description="The file to write", subtype="FILE_PATH")
    check_existing: BoolProperty(description="Warn before overwriting", default=True, options={"HIDDEN"})
    kind: EnumProperty(name="Format", description="The format to write", items=_KINDS)
    whole_scene: BoolProperty(name="Whole Scene", description="One clip of the whole scene, not one for each line")
    clips_only: BoolProperty(name="Clips Only", description="Leave out the character, which the engine already has")
    force: BoolProperty(
        name="Overwrite", description="Also replace files that are not an earlier export", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Any, _event: Event) -> set[Any]:
        if not self.filepath:
            name = bpy.path.clean_name(needed_character(context).name)
            self.filepath = str(Path(bpy.data.filepath or Path.home() / name).with_name(f"{name}_lipsync"))
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: Context) -> bool:
        return _keep_ending(self, f".{self.kind.lower()}", SUFFIXES)

    def draw(self, _context: Context) -> None:
        layout: Any = self.layout
        layout.prop(self, "kind", text="")
        layout.prop(self, "whole_scene")
        if f".{self.kind.lower()}" in MODEL_SUFFIXES:
            layout.prop(self, "clips_only")
        layout.prop(self, "force")

    def execute(self, context: Context) -> set[Any]:
        return self.start(context) if self.options.is_invoke and not bpy.app.background else super().execute(context)

    @staticmethod
    def doing(percent: int) -> Message:
        return Message("Exporting: {percent}% (Esc stops)", percent=percent)

    def steps(self, context: Context) -> Steps[list[Message]]:
        options = exporting.Options(self.whole_scene, self.clips_only, replacing=exporting.replacing(self.force))
        character, path = needed_character(context), absolute(self.filepath)
        return (yield from exporting.export(shot_scene(context), character, path, options))


def _exportable(context: Context) -> Line:
    line = current_line(context)
    if line.source.is_sound and Takes().cues(line) is None:
        raise LipSyncError("Bake or analyse the sound first")
    return line


class LIPSYNC_OT_export(Operator):
    """Save the line's cues, or the curves that the bake shows, for a game engine or another tool"""

    bl_idname = "lipsync.export"
    bl_label = "Export Timing File"
    bl_options = set()
    needs = _exportable

    filepath: StringProperty(name="File", description="The file to write", subtype="FILE_PATH")
    check_existing: BoolProperty(description="Warn before overwriting", default=True, options={"HIDDEN"})
    kind: EnumProperty(
        name="Format",
        description="The format to write",
        items=[(kind, writer.label, "Write this format") for kind, writer in formats.WRITERS.items()],
    )

    def invoke(self, context: Any, _event: Event) -> set[Any]:
        source = current_line(context).source.path
        self.filepath = str(Path(bpy.data.filepath or source).with_name(f"{source.stem}_lipsync"))
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: Context) -> bool:
        return _keep_ending(self, formats.WRITERS[self.kind].suffix, (each.suffix for each in formats.WRITERS.values()))

    def run(self, context: Context) -> list[Message]:
        path, line, hearing = absolute(self.filepath), _exportable(context), hearing_of(Takes())
        finish(hearing.hear([line], fps_of(home_of(line))))
        speaker = by_uid(bpy.data.objects, line.casting.speaker) or current_character(context)
        motion = line.motion(settings_for(context.scene, speaker).motion.get_motion())
        api.write(hearing.takes[line], path, self.kind, motion, fps_of(shot_scene(context)))
        return [Message("Wrote {file}", file=path.name)]
