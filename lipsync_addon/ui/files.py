"""Sources that come in: the sample, dropped files and transcripts."""

from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event

from .. import formats
from ..blender import sample
from ..blender.compat import show_in_sequencer
from ..blender.scene.sources import absolute, sound_of
from ..core.files import read_text
from ..core.messages import LipSyncError, Message
from ..pipeline.transcripts import ONLY_WORDS, is_transcript
from .base import Operator
from .context import current_character, current_line, settings_of


class LIPSYNC_OT_add_sample(Operator):
    """Add a character and a line of speech to try the add-on with"""

    bl_idname = "lipsync.add_sample"
    bl_label = "Add Sample"
    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: Any) -> None:
        scene, settings = context.scene, settings_of(context)
        character = sample.add_character(scene)
        strips = scene.sequence_editor_create().strips
        channel = max((strip.channel for strip in strips), default=0) + 1
        strip = strips.new_sound(sample.SPEECH.stem, str(sample.SPEECH), channel, scene.frame_start)
        strip.show_waveform = True
        strip.sound.pack()  # the add-on's folder differs from machine to machine
        text = strip.sound.lipsync_transcript = bpy.data.texts.new(sample.SPEECH.stem)
        text.from_string(read_text(sample.SPEECH.with_suffix(".transcript")))
        scene.sequence_editor.active_strip = strip
        show_in_sequencer(scene)
        context.view_layer.update()
        for obj in list(context.view_layer.objects.selected):
            obj.select_set(False)
        character.select_set(True)
        if context.mode == "OBJECT":
            context.view_layer.objects.active = character
        settings.source, settings.strip, settings.character = "STRIP", "", None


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
