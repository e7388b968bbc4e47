"""Make Mouth: at once where the lips are found, and otherwise after the artist has placed them."""

from typing import Any

from bpy.props import BoolProperty
from bpy.types import Context, Event

from ...blender.rig import end_preview, parts
from ...blender.sculpt import Head, make_mouth
from ...core.messages import LipSyncError, Message
from ...sculpting.mouth import Marks
from .. import state
from ..base import Operator
from ..context import needed_character
from ..feedback import refuse
from .placing import Placing

_LOOKING_AROUND = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "MOUSEROTATE", "MOUSESMARTZOOM", "NDOF", "NUMPAD")


def _check_ready(context: Context) -> None:
    needed_character(context)
    if context.mode not in ("OBJECT", "POSE"):  # the other modes' undo does not cover shape keys
        raise LipSyncError("Go to Object Mode first")


def _make(head: Head, marks: Marks | None) -> list[Message]:
    state.last_messages[:] = make_mouth(head, marks)
    return state.last_messages


def _head(context: Any) -> Head:
    """The mesh that was clicked if it has lips, since a group may hold several heads; or else all of the character."""
    character, active = needed_character(context), context.view_layer.objects.active
    meshes = [part for part in parts(character) if part.type == "MESH"]
    clicked = active in meshes and len(meshes) > 1 and active.data.polygons
    if clicked and (head := Head(context.scene, active)).finding.sure:
        return head
    return Head(context.scene, character, whole=True)


class LIPSYNC_OT_make_mouth(Operator):
    """Give this head a full set of mouth shape keys. Shift-click to place the corners and chin yourself"""

    bl_idname = "lipsync.make_mouth"
    bl_label = "Make Mouth"
    needs = _check_ready

    place: BoolProperty(
        name="Place by Hand", description="Place the corners and chin even if the lips are found", options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> list[Message]:
        end_preview()
        return _make(_head(context), None)

    def invoke(self, context: Any, event: Event) -> set[Any]:
        end_preview()
        areas = (context.area, *(context.screen.areas if context.screen else ()))
        view = next((area for area in areas if area and area.type == "VIEW_3D"), None)
        try:
            head = _head(context)
            if view is None or (head.finding.sure and not (self.place or event.shift)):
                return self.finished(_make(head, None))
        except LipSyncError as error:
            return refuse(self, error)
        self._placing = Placing(head, view)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Event) -> set[Any]:
        try:
            return self._handle(context, event)
        except BaseException:
            self.cancel(context)
            raise

    def cancel(self, _context: Context) -> None:
        self._placing.end()

    def _handle(self, context: Any, event: Event) -> set[Any]:
        placing, pressed = self._placing, event.value == "PRESS"
        if pressed and event.type in ("ESC", "RIGHTMOUSE"):
            placing.end()
            return {"CANCELLED"}
        if pressed and event.type in ("RET", "NUMPAD_ENTER") and (marks := placing.marks):
            placing.end()
            try:
                return self.finished(_make(placing.head, marks))
            except LipSyncError as error:
                return refuse(self, error)
        # Alt with the left button stands in for a middle one.
        orbits = event.type == "LEFTMOUSE" and event.alt and context.preferences.inputs.use_mouse_emulate_3_button
        if (event.type.startswith(_LOOKING_AROUND) or orbits) and placing.is_under(event):
            return {"PASS_THROUGH"}
        if event.type == "LEFTMOUSE":
            placing.grab(event) if pressed else placing.drop()
        elif event.type == "MOUSEMOVE":
            placing.drag(event)
        elif pressed and event.type == "TAB":
            placing.next_shape()
        # Nothing else gets through, so no edit, save or undo step can take the preview with it.
        return {"RUNNING_MODAL"}
