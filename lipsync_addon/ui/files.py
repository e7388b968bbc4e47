"""Sources that come in: sounds, the sample, dropped files and transcripts."""

from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event
from mathutils import Euler

from .. import formats
from ..blender import sample
from ..blender.audio.decoding import opened
from ..blender.compat import show_in_sequencer
from ..blender.scene.sources import absolute, sound_of
from ..core.files import read_text
from ..core.messages import LipSyncError, Message
from ..pipeline.transcripts import ONLY_WORDS, is_transcript
from .base import Operator
from .context import choose_character, current_character, current_line, settings_of, shot_scene


def _add_strip(context: Any, path: str, frame: int) -> Any:
    """On a channel of its own, as the strip to bake."""
    scene, settings = shot_scene(context), settings_of(context)
    editor: Any = scene.sequence_editor_create()
    channel = max((strip.channel for strip in editor.strips), default=0) + 1
    with opened(absolute(path)):  # Blender would make a strip of any file
        strip = editor.active_strip = editor.strips.new_sound(absolute(path).stem, path, channel, frame)
    for each in editor.strips_all:
        each.select = each == strip
    strip.show_waveform = True
    show_in_sequencer(scene)
    settings.source, settings.strip = "DIALOGUE" if settings.source == "DIALOGUE" else "STRIP", ""
    return strip


class LIPSYNC_OT_add_sound(Operator):
    """Add a recording to the Sequencer, from the current frame on"""

    bl_idname = "lipsync.add_sound"
    bl_label = "Add Sound"
    leaves_notes = True

    filepath: StringProperty(name="File", description="The file to read", subtype="FILE_PATH")
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})
    filter_sound: BoolProperty(default=True, options={"HIDDEN"})
    filter_movie: BoolProperty(default=True, options={"HIDDEN"})
    relative_path: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Any, _event: Event) -> set[Any]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Any) -> None:
        _add_strip(context, self.filepath, context.scene.frame_current)


class LIPSYNC_OT_add_sample(Operator):
    """Add a character and a line of speech to try the add-on with"""

    bl_idname = "lipsync.add_sample"
    bl_label = "Add Sample"
    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Any) -> None:
        character = sample.add_character(context.scene)
        sample.step_aside(character, context.view_layer)
        choose_character(context, character)
        settings_of(context).source = "STRIP"
        sound = _add_strip(context, str(sample.SPEECH), context.scene.frame_start).sound
        sound.pack()  # the add-on's folder differs from machine to machine
        text = sound.lipsync_transcript = bpy.data.texts.new(sample.SPEECH.stem)
        text.from_string(read_text(sample.SPEECH.with_suffix(".transcript")))
        if self.options.is_invoke and context.area and context.area.type == "VIEW_3D":
            low, high = sample.box_of(character)
            view = context.area.spaces.active.region_3d
            view.view_location, view.view_distance = (low + high) / 2, 2.2 * (high - low).max()
            view.view_rotation, view.view_perspective = Euler((1.5, 0, 0.2)).to_quaternion(), "PERSP"


def _open_transcript(context: Context, path: Path) -> None:
    """Blender's own Open would take any encoding but UTF-8 for Latin-1."""
    words, line = read_text(path), None
    with suppress(LipSyncError):
        line = current_line(context)
    if line is None or not line.source.is_sound:
        raise LipSyncError("{file} is a transcript: choose its sound first", file=path.name)
    text = bpy.data.texts.new(path.name)
    text.from_string(words)
    text.cursor_set(0)
    if line.is_strip:
        sound_of(line).lipsync_transcript = text
    else:
        settings_of(context).transcript = text


class LIPSYNC_OT_open_transcript(Operator):
    """Use a file as the transcript: text, a screenplay, subtitles, lyrics or a recogniser's JSON"""

    bl_idname = "lipsync.open_transcript"
    bl_label = "Open Transcript"
    bl_options = {"UNDO"}

    filepath: StringProperty(name="File", description="The file to read", subtype="FILE_PATH", options={"SKIP_SAVE"})

    def invoke(self, context: Any, _event: Event) -> set[Any]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> None:
        _open_transcript(context, absolute(self.filepath))


class LIPSYNC_OT_use_file(Operator):
    """Take the speech or its transcript from this file, and bake it if there is a character"""

    bl_idname = "lipsync.use_file"
    bl_label = "Lip Sync from File"
    bl_options = {"UNDO", "INTERNAL"}

    filepath: StringProperty(name="File", description="The dropped file", subtype="FILE_PATH", options={"SKIP_SAVE"})

    def run(self, context: Context) -> list[Message]:
        settings = settings_of(context)
        if is_transcript(path := absolute(self.filepath)):
            _open_transcript(context, path)
        else:
            settings.filepath, settings.voice = self.filepath, ""
        if current_character(context) is None:
            return [Message("Select a character, then click Bake Lip Sync")]
        operators: Any = bpy.ops
        operators.lipsync.bake("INVOKE_DEFAULT", True)
        return []


class LIPSYNC_FH_sources(bpy.types.FileHandler):
    bl_label = "Lip Sync from File"
    bl_import_operator = LIPSYNC_OT_use_file.bl_idname
    bl_file_extensions = ";".join((*formats.EXTENSIONS, *ONLY_WORDS, *sorted(cast(Any, bpy.path).extensions_audio)))

    @classmethod
    def poll_drop(cls, context: Any) -> bool:
        # The Sequencer itself makes strips of dropped sounds, so there only the sidebar takes files.
        in_sidebar = context.region and context.region.type == "UI"
        return bool(context.area) and (
            context.area.type == "VIEW_3D" or (context.area.type == "SEQUENCE_EDITOR" and in_sidebar)
        )
