"""One recording, several characters: Split by Speaker, and the Voices sub-panel."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context

from ...blender.scene.sources import sound_of
from ...blender.scene.speakers import voice_entry
from ...core.edits.words import Span
from ...core.messages import LipSyncError, Message
from ...core.steps import Steps
from ...core.voices import MOST_VOICES, find_voice
from ...speech.text import speakers_in
from ..background import BackgroundOperator
from ..base import Operator
from ..context import current_character, edited_line, settings_of
from . import audition
from .operators import CueOperator, Edit
from .shown_line import ShownLine, editor_of, shown_line

LONGEST_SAMPLE = 5.0  # seconds of a turn that are played


def _voice_property() -> Any:
    return StringProperty(name="Voice", description="The voice's name, or its number from 1")


class LIPSYNC_OT_split_by_speaker(BackgroundOperator):
    """Find who speaks when: from each NAME: in the transcript, or else from the sound. Earlier turns are replaced"""

    bl_idname = "lipsync.split_by_speaker"
    bl_label = "Split by Speaker"
    bl_options = {"UNDO"}
    needs = edited_line

    voices: IntProperty(
        name="Number of Voices",
        description="How many people speak. 0 is the transcript's names, or else the number in the panel",
        min=0,
        max=MOST_VOICES,
        options={"SKIP_SAVE"},
    )

    def steps(self, context: Context) -> Steps[list[Message]]:
        editor, settings = editor_of(context), settings_of(context)
        count = self.voices or (None if speakers_in(editor.line.source.transcript) else settings.voice_count)
        messages = yield from editor.splitting(count)
        if editor.line.is_strip:
            settings.source = "DIALOGUE"
        return messages


class LIPSYNC_OT_unsplit(Operator):
    """Forget the turns and their characters, so that one character says it all"""

    bl_idname = "lipsync.unsplit"
    bl_label = "Join Voices"
    needs = edited_line

    def run(self, context: Context) -> None:
        editor = editor_of(context)
        editor.unsplit()
        if not editor.line.is_strip:
            settings_of(context).voice = ""


class LIPSYNC_OT_hear_voice(CueOperator):
    """Jump to this voice's next turn and listen to it"""

    bl_idname = "lipsync.hear_voice"
    bl_label = "Hear Voice"

    voice: _voice_property()

    def run(self, context: Context) -> None:
        shown = shown_line(context)
        voice = find_voice(shown.voices, self.voice, shown.line.label)
        turns = [turn for turn in shown.items("turns", shown.heard("turns")) if turn.voice == voice]
        if not turns:
            raise LipSyncError("The voice '{voice}' has no turn here", voice=voice)
        turn = next((turn for turn in turns if shown.frame_of(turn) > shown.scene.frame_current), turns[0])
        audition.go_to(shown, "turns", Span.of([turn]), LONGEST_SAMPLE)


class LIPSYNC_OT_assign_voice(Edit):
    """Give this voice a speaker: the current character, until you choose another"""

    bl_idname = "lipsync.assign_voice"
    bl_label = "Assign Voice"

    voice: _voice_property()

    def edit(self, shown: ShownLine) -> list[Message]:
        voice = find_voice(shown.voices, self.voice, shown.line.label)
        if shown.line.is_strip:
            voice_entry(sound_of(shown.line), voice).character = current_character(bpy.context)
            shown.settings.source = "DIALOGUE"
        else:
            shown.settings.voice = voice
        return []


class LIPSYNC_OT_give_turn(Edit):
    """Give the selected words, or else the turn at the playhead, to this voice"""

    bl_idname = "lipsync.give_turn"
    bl_label = "Give Turn"

    voice: _voice_property()

    def edit(self, shown: ShownLine) -> list[Message]:
        if not shown.heard("turns"):
            raise LipSyncError(
                "{file} has no voice '{voice}': split it by speaker first", file=shown.line.label, voice=self.voice
            )
        items = (
            shown.items(*shown.selected) if shown.selected else [shown.take.turns[shown.nearest("turns", shown.now)]]
        )
        return shown.editor.give(items, self.voice)


def draw_voices(layout: Any, context: Context) -> None:
    line, shown = edited_line(context), None
    with suppress(LipSyncError):
        shown = shown_line(context)
    if not speakers_in(line.source.transcript):
        layout.prop(settings_of(context), "voice_count")
    column = layout.column(align=True)
    column.enabled = line.source.is_sound
    column.operator("lipsync.split_by_speaker", icon="COMMUNITY")
    if line.casting.voices or (shown and shown.directions.voices):
        column.operator("lipsync.unsplit", icon="X")
    if shown and shown.heard("turns"):
        _draw_speakers(layout.column(align=True), shown)
        layout.label(text="Give the selection to" if shown.selected else "Give this turn to")
        speaking = shown.take.turns[shown.nearest("turns", shown.now)].voice
        grid = layout.grid_flow(row_major=True, columns=min(len(shown.voices), 4), even_columns=True, align=True)
        for voice in shown.voices:
            grid.operator("lipsync.give_turn", text=voice, depress=voice == speaking, translate=False).voice = voice


def _draw_speakers(column: Any, shown: ShownLine) -> None:
    for voice in shown.voices:
        split = column.split(factor=0.4, align=True)
        split.operator("lipsync.hear_voice", text=voice, icon="PLAY", translate=False).voice = voice
        if shown.line.is_strip and voice in sound_of(shown.line).lipsync_voices:
            split.prop(sound_of(shown.line).lipsync_voices[voice], "character", text="")
        else:
            is_chosen = voice == shown.line.source.voice
            split.operator("lipsync.assign_voice", text="Assign", icon="ADD", depress=is_chosen).voice = voice
