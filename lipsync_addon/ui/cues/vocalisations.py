"""Marking a laugh, a scream or another sound that is no word."""

from typing import Any

import bpy
from bpy.props import EnumProperty
from bpy.types import Context

from ...core.edits.vocalisations import loud_span
from ...core.edits.words import Span
from ...core.messages import Message
from ...core.steps import Steps
from ...core.vocalisations import KINDS
from .. import state
from ..background import BackgroundOperator
from ..context import edited_line
from .shown_line import ShownLine, editor_of, shown_line

MENU = "LIPSYNC_MT_mark_sound"


class LIPSYNC_OT_mark_sound(BackgroundOperator):
    """Make the selection, or what is heard at the playhead, a sound that is no word. The mouth follows its loudness"""

    bl_idname = "lipsync.mark_sound"
    bl_label = "Mark Sound"
    bl_options = {"UNDO"}
    needs = edited_line
    refresh = state.notice_change

    kind: EnumProperty(
        name="Kind of Sound", description="What the voice does", items=[(k, k.title(), "") for k in KINDS]
    )

    def steps(self, context: Context) -> Steps[list[Message]]:
        yield from editor_of(context).analysing()
        shown = shown_line(context)
        span = _span_of(shown)
        notes = shown.editor.mark(*span, self.kind)
        shown.select("vocalisations", span)
        return notes


def _span_of(shown: ShownLine) -> Span:
    if (selected := shown.selected) and selected[0] != "turns":
        return Span.of(shown.items(*selected))
    return loud_span(shown.take, shown.now, Span(*shown.line.heard))


class LIPSYNC_MT_mark_sound(bpy.types.Menu):
    bl_idname = MENU
    bl_label = "Mark Sound"

    def draw(self, _context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator_enum(LIPSYNC_OT_mark_sound.bl_idname, "kind")
