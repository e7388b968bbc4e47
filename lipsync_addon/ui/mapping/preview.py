"""Showing a viseme on the character until the next click or key."""

from typing import Any

from bpy.app import handlers
from bpy.props import EnumProperty
from bpy.types import Context, Event, Object

from ...blender.rig import end_preview
from ...blender.rig.edit import editing
from ...blender.rig.edit.preview import is_previewing
from .operators import CharacterOperator
from .properties import VISEME_ITEMS

_ENDING_EVENTS = (handlers.save_pre, handlers.load_pre, handlers.undo_pre, handlers.redo_pre, handlers.frame_change_pre)
_LOOKING_AROUND = ("MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE")


@handlers.persistent
def _end_on_event(*_arguments: object) -> None:
    end_preview()


HANDLERS = tuple((event, _end_on_event) for event in _ENDING_EVENTS)


class LIPSYNC_OT_preview_viseme(CharacterOperator):
    """Show this viseme on the character until the next click or key"""

    bl_idname = "lipsync.preview_viseme"
    bl_label = "Preview Viseme"
    bl_options = {"INTERNAL"}

    viseme: EnumProperty(name="Viseme", description="The viseme to show", items=VISEME_ITEMS)

    def change(self, _context: Context, character: Object) -> None:
        editing.preview(character, self.viseme)

    def invoke(self, context: Any, _event: Event) -> set[Any]:
        if "CANCELLED" in self.execute(context):
            return {"CANCELLED"}
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, _context: Context, event: Event) -> set[Any]:
        # It ends before the event does anything, so no edit or undo step can take the previewed pose with it.
        if event.value == "PRESS" and event.type not in _LOOKING_AROUND:
            end_preview()
        return {"PASS_THROUGH"} if is_previewing() else {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, _context: Context) -> None:
        end_preview()
