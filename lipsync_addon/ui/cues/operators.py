"""Moving through the cues, editing them, and analysing again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import bpy
from bpy.app.translations import pgettext_iface
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context, Event

from ...blender.audio.analysis import hearing_of
from ...blender.scene import measure_strips
from ...blender.scene.sources import fps_of, home_of
from ...blender.storage.takes import Takes
from ...core.edits import cues as cue_edits
from ...core.edits.directions import Directions
from ...core.edits.words import Span
from ...core.messages import LipSyncError, Message
from ...core.steps import Steps, aside
from ...core.timeline import Cue, Take
from ...core.visemes import EXAMPLES, SHAPES
from ...pipeline.load_takes import check_sources
from .. import state
from ..background import BackgroundOperator
from ..base import Operator
from ..context import edited_line
from . import audition
from .shown_line import ShownLine, shown_line


def active_cue(context: Context) -> int:
    return shown_line(context).active


class CueOperator(Operator):
    bl_options = set()
    needs = active_cue


class LIPSYNC_OT_go_to_cue(CueOperator):
    """Jump to this cue and listen to it"""

    bl_idname = "lipsync.go_to_cue"
    bl_label = "Go to Cue"

    index: IntProperty(name="Cue", description="The cue's place in the list, from 0")

    def run(self, context: Context) -> None:
        shown = shown_line(context)
        cue = shown.cues[min(max(self.index, shown.heard()[0]), shown.heard()[-1])]
        audition.go_to(shown, "cues", Span.of([cue]))


class LIPSYNC_OT_next_unsure(CueOperator):
    """Jump to the next cue that the analysis was unsure of"""

    bl_idname = "lipsync.next_unsure"
    bl_label = "Next Unsure"

    def run(self, context: Context) -> list[Message]:
        shown = shown_line(context)
        unsure = [index for index in shown.heard() if shown.cues[index].confidence < cue_edits.UNSURE]
        if not unsure:
            return [Message("No cue of this line is unsure")]
        active = shown.active
        following = next((index for index in unsure if index > active), unsure[0])
        audition.go_to(shown, "cues", Span.of([shown.cues[following]]))
        return []


class Edit(Operator):
    needs: ClassVar[Callable[[Context], object]] = active_cue
    refresh = state.notice_change  # edits come in quick succession, so a slow panel waits for the last

    def edit(self, shown: ShownLine) -> list[Message]:
        raise NotImplementedError

    def run(self, context: Context) -> list[Message]:
        return self.edit(shown_line(context))


class CueEdit(Edit):
    def edited(self, shown: ShownLine) -> tuple[Sequence[Cue], int]:
        """The new cues, and the one to go on with."""
        raise NotImplementedError

    def edit(self, shown: ShownLine) -> list[Message]:
        cues, index = self.edited(shown)
        notes = shown.editor.change(replace(shown.take, cues=tuple(cues)))
        if index in cue_edits.overlapping(cues, *shown.line.heard):
            shown.go_to("cues", Span.of([cues[index]]))
        return notes


class LIPSYNC_OT_set_viseme(CueEdit):
    """Give the cue this mouth shape"""

    bl_idname = "lipsync.set_viseme"
    bl_label = "Set Viseme"

    viseme: EnumProperty(
        name="Viseme", description="The mouth shape", items=[(shape, shape, EXAMPLES[shape]) for shape in SHAPES]
    )

    def edited(self, shown: ShownLine) -> tuple[Sequence[Cue], int]:
        return cue_edits.changed(shown.cues, shown.active, self.viseme), shown.active


class LIPSYNC_OT_nudge_cue(CueEdit):
    """Move the cue, or one of its edges, a little"""

    bl_idname = "lipsync.nudge_cue"
    bl_label = "Nudge Cue"

    start: FloatProperty(name="Start", description="Seconds to move the cue's start by", options={"SKIP_SAVE"})
    end: FloatProperty(name="End", description="Seconds to move the cue's end by", options={"SKIP_SAVE"})

    def edited(self, shown: ShownLine) -> tuple[Sequence[Cue], int]:
        return cue_edits.nudged(shown.cues, shown.active, round(self.start, 4), round(self.end, 4)), shown.active


class LIPSYNC_OT_split_cue(CueEdit):
    """Cut the cue in two at the playhead"""

    bl_idname = "lipsync.split_cue"
    bl_label = "Split Cue"

    def edited(self, shown: ShownLine) -> tuple[Sequence[Cue], int]:
        return cue_edits.split(shown.cues, shown.active, shown.now), shown.active + 1


class LIPSYNC_OT_join_cues(CueEdit):
    """Stretch the cue over the next one"""

    bl_idname = "lipsync.join_cues"
    bl_label = "Join Cues"

    def edited(self, shown: ShownLine) -> tuple[Sequence[Cue], int]:
        return cue_edits.joined(shown.cues, shown.active), shown.active


class LIPSYNC_OT_delete_cue(CueEdit):
    """Delete the cue, leaving silence"""

    bl_idname = "lipsync.delete_cue"
    bl_label = "Delete Cue"

    def edited(self, shown: ShownLine) -> tuple[Sequence[Cue], int]:
        return cue_edits.deleted(shown.cues, shown.active), -1


class LIPSYNC_OT_add_cue(CueEdit):
    """Add a cue in the silence at the playhead"""

    bl_idname = "lipsync.add_cue"
    bl_label = "Add Cue"
    needs = shown_line

    def edited(self, shown: ShownLine) -> tuple[Sequence[Cue], int]:
        cues = cue_edits.inserted(shown.cues, shown.now, "aa")
        return cues, cue_edits.nearest(cues, shown.now)


class LIPSYNC_OT_analyse(BackgroundOperator):
    """Find the line's cues afresh, without baking. Cues that you edited stay"""

    bl_idname = "lipsync.analyse"
    bl_label = "Analyse"
    needs = edited_line

    replace_edits: BoolProperty(
        name="Replace Edits", description="Discard the edits of the cues too", options={"SKIP_SAVE", "HIDDEN"}
    )

    def steps(self, context: Context) -> Steps[list[Message]]:
        yield from measure_strips.measure([edited_line(context)])
        line, takes = edited_line(context), Takes()
        hearing = hearing_of(takes)
        yield from check_sources([line])
        yield from hearing.hear([line], fps_of(home_of(line)), afresh=True)
        if line not in hearing.fresh:
            raise LipSyncError("{file} holds curves, not cues", file=line.label)
        if not (cues := (yield from aside(partial(Take.unpacked, hearing.fresh[line]), is_slow=False)).cues):
            raise LipSyncError("No speech found in {file}", file=line.label)
        takes.store(hearing.fresh, again=True)
        measure_strips.keep([line])
        notes = [Message("Found {count} cues in {file}", count=len(cues), file=line.label), *hearing.notes]
        directions = Takes().directions(line)
        if self.replace_edits:
            Takes().store_directions(line, Directions(voices=directions.voices, turns=directions.turns))
        elif directions.has_edits:
            notes.append(Message("The cues that you edited were kept"))
        return notes


class LIPSYNC_OT_replace_edits(CueOperator):
    """Analyse the line again, and discard the edits of its words and cues"""

    bl_idname = "lipsync.replace_edits"
    bl_label = "Discard Cue Edits"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, event: Event) -> set[Any]:
        message = pgettext_iface("A new analysis replaces the words, cues and amounts that you edited.")
        return set(context.window_manager.invoke_confirm(self, event, message=message, confirm_text="Replace"))

    def run(self, _context: Context) -> None:
        operators: Any = bpy.ops
        operators.lipsync.analyse("INVOKE_DEFAULT", True, replace_edits=True)
