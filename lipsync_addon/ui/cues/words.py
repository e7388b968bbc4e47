"""Editing the selected words or cues, and making a transcript of guessed words."""

from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event

from ...blender.editor import moved
from ...blender.scene.sources import sound_of
from ...core.edits.words import LEAST_AMOUNT, MOST_AMOUNT, Span
from ...core.messages import LipSyncError, Message
from ...core.timeline import Word
from ...core.words import as_transcript
from ..base import Operator
from . import audition
from .operators import CueOperator, Edit
from .shown_line import ShownLine, shown_line


class LIPSYNC_OT_go_to_word(CueOperator):
    """Jump to this word and listen to it. With Shift, select up to it"""

    bl_idname = "lipsync.go_to_word"
    bl_label = "Go to Word"

    index: IntProperty(name="Word", description="The word's place in the list, from 0")
    last: IntProperty(name="Last", description="The last of several words to select", default=-1, options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[Any]:
        tier, places = shown_line(context).target
        if event.shift and tier == "words":
            self.index, self.last = min(self.index, places[0]), max(self.index, places[-1])
        return self.execute(context)

    def run(self, context: Context) -> None:
        shown = shown_line(context)
        if not (heard := shown.heard("words")):
            raise LipSyncError("This line has no words")
        first, last = (min(max(index, heard[0]), heard[-1]) for index in (self.index, max(self.last, self.index)))
        audition.go_to(shown, "words", Span.of(shown.take.words[first : last + 1]))


class LIPSYNC_OT_move_selection(Edit):
    """Move the selected words or cues, or one of their edges, a little"""

    bl_idname = "lipsync.move_selection"
    bl_label = "Move Selection"

    start: FloatProperty(name="Start", description="Seconds to move the start by", options={"SKIP_SAVE"})
    end: FloatProperty(name="End", description="Seconds to move the end by", options={"SKIP_SAVE"})

    def edit(self, shown: ShownLine) -> list[Message]:
        tier, places = shown.target
        take, span = moved(shown.take, shown.items(tier, places), round(self.start, 4), round(self.end, 4))
        notes = shown.editor.change(take)
        shown.go_to(tier, span)
        return notes


class LIPSYNC_OT_delete_selection(Edit):
    """Delete the selected words or cues, leaving silence"""

    bl_idname = "lipsync.delete_selection"
    bl_label = "Delete Selection"

    def edit(self, shown: ShownLine) -> list[Message]:
        notes = shown.editor.delete(shown.items(*shown.target))
        shown.deselect()
        return notes


class LIPSYNC_OT_set_amount(Edit):
    """Say the selected words bigger or smaller. The lips still close"""

    bl_idname = "lipsync.set_amount"
    bl_label = "Word Amount"

    amount: FloatProperty(
        name="Amount",
        description="How far the mouth moves. 1 is as it comes",
        default=1,
        min=LEAST_AMOUNT,
        max=MOST_AMOUNT,
        subtype="FACTOR",
    )

    def invoke(self, context: Any, _event: Event) -> set[Any]:
        return set(context.window_manager.invoke_props_dialog(self))

    def edit(self, shown: ShownLine) -> list[Message]:
        return shown.editor.set_amount(shown.target_words, round(self.amount, 3))


class LIPSYNC_OT_retype(Edit):
    """Type what is said here. Only these words are aligned again"""

    bl_idname = "lipsync.retype"
    bl_label = "Retype"
    bl_property = "text"

    text: StringProperty(name="Words", description="What is said, as it is written", options={"SKIP_SAVE"})

    def invoke(self, context: Any, _event: Event) -> set[Any]:
        self.text = " ".join(word.text for word in shown_line(context).target_words if isinstance(word, Word))
        return set(context.window_manager.invoke_props_dialog(self, confirm_text="Retype"))

    def edit(self, shown: ShownLine) -> list[Message]:
        words = shown.target_words
        notes = shown.editor.retype(words, self.text)
        shown.go_to("words", Span.of(words))
        return notes


def _without_transcript(context: Context) -> ShownLine:
    shown = shown_line(context)
    if shown.line.source.transcript.strip() or not shown.line.source.is_sound:
        raise LipSyncError("This line has its words already")
    if not shown.take.words:
        raise LipSyncError("This line has no words")
    if shown.line.is_strip and sound_of(shown.line).library:
        raise LipSyncError("The cues of {file} are in a linked scene, and cannot be edited here", file=shown.line.label)
    return shown


class LIPSYNC_OT_make_transcript(Operator):
    """Write the guessed words into a Text, to correct in the Text Editor, and make that the transcript"""

    bl_idname = "lipsync.make_transcript"
    bl_label = "Make Transcript"
    needs = _without_transcript

    def run(self, context: Any) -> list[Message]:
        shown = _without_transcript(context)
        text = bpy.data.texts.new(shown.line.source.path.stem)
        text.from_string(as_transcript(shown.take.words))
        text.cursor_set(0)
        if shown.line.is_strip:
            sound_of(shown.line).lipsync_transcript = text
        else:
            shown.settings.transcript = text
        for area in context.screen.areas if context.screen else ():
            if area.type == "TEXT_EDITOR":
                area.spaces.active.text = text
        return [Message("Correct '{name}' in the Text Editor, then bake", name=text.name)]
