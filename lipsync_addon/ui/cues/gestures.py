"""Adding a blink, a glance or a nod."""

from typing import Any

from bpy.props import EnumProperty
from bpy.types import Context

from ...core.edits.words import Span
from ...core.face import GESTURES
from ...core.messages import LipSyncError, Message
from ..context import current_settings
from .operators import Edit
from .shown_line import ShownLine, shown_line

GESTURE_NAMES = {"blinks": "Blink", "glances": "Glance", "nods": "Nod"}
_SIZES = {"nods": 1.3}  # an artist's nod is meant to be seen


def _line_with_face(context: Context) -> ShownLine:
    shown = shown_line(context)
    if not current_settings(context).face.enabled:
        raise LipSyncError("Tick Face first")
    if not shown.line.heard[0] <= shown.now < shown.line.heard[1]:
        raise LipSyncError("Move the playhead onto the sound")
    return shown


class LIPSYNC_OT_add_gesture(Edit):
    """Begin one at the playhead. In Edit Words you can drag and delete it, and those that were baked"""

    bl_idname = "lipsync.add_gesture"
    bl_label = "Add Gesture"
    needs = _line_with_face

    kind: EnumProperty(
        name="Gesture", description="What the face does", items=[(*each, "") for each in GESTURE_NAMES.items()]
    )

    def edit(self, shown: ShownLine) -> list[Message]:
        notes = shown.editor.add_gesture(self.kind, start := round(shown.now, 6), _SIZES.get(self.kind, 1.0))
        shown.select(self.kind, Span(start, start + GESTURES[self.kind]))
        return notes


def draw_gestures(layout: Any) -> None:
    row = layout.row(align=True)
    for kind, name in GESTURE_NAMES.items():
        row.operator(LIPSYNC_OT_add_gesture.bl_idname, text=name, icon="ADD").kind = kind
