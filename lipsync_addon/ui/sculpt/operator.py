"""Make Face: at once where the features are found, and otherwise after the artist has placed them."""

import json
from typing import Any

from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context, Event

from ...blender.rig import end_preview, parts
from ...blender.sculpt import Head, make_face
from ...core.messages import LipSyncError, Message
from ...sculpting.mouth import Marks
from ...sculpting.parts import PARTS, SIZES
from ..base import Operator
from ..context import needed_character
from .placing import Placing

_LOOKING_AROUND = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "MOUSEROTATE", "MOUSESMARTZOOM", "NDOF", "NUMPAD")


def _check_ready(context: Context) -> None:
    needed_character(context)
    if context.mode not in ("OBJECT", "POSE"):  # the other modes' undo does not cover shape keys
        raise LipSyncError("Go to Object Mode first")


def _head(context: Any, sealed: bool) -> Head:
    """The mesh that was clicked if it has lips, since a group may hold several heads; or else all of the character."""
    character, active = needed_character(context), context.view_layer.objects.active
    meshes = [part for part in parts(character) if part.type == "MESH"]
    clicked = active in meshes and len(meshes) > 1 and active.data.polygons
    if clicked and (head := Head(context.scene, active, sealed=sealed)).finding.sure:
        return head
    return Head(context.scene, character, whole=True, sealed=sealed)


def _part(name: str, description: str) -> Any:
    return BoolProperty(name=name, description=description, default=True, options={"SKIP_SAVE"})


class LIPSYNC_OT_make_face(Operator):
    """Give this head shape keys to talk, blink and act with, and teeth. Shift-click to place its features yourself"""

    bl_idname = "lipsync.make_face"
    bl_label = "Make Face"
    bl_options = {"REGISTER", "UNDO"}
    needs = _check_ready
    leaves_notes = True

    size: FloatProperty(
        name="Size", description="Of all movements", default=1, min=SIZES[0], max=SIZES[1], options={"SKIP_SAVE"}
    )
    visemes: _part("Visemes", "The 14 shapes of speech")
    mouth: _part("Jaw, Lips and Cheeks", "ARKit's shapes of the lower face")
    eyes: _part("Eyes", "ARKit's shapes of the lids and the eyeballs")
    brows: _part("Brows", "ARKit's shapes of the brows")
    neck: _part("Neck", "Shapes that nod and turn a head which has no bone for that")
    cut: _part("Cut Sealed Lips", "Open lips that are joined")
    inside: _part("Teeth and Tongue", "Fill a mouth that has none")
    place: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})
    marks: StringProperty(options={"HIDDEN", "SKIP_SAVE"})  # as they were placed, for Adjust Last Operation

    def run(self, context: Context) -> list[Message]:
        end_preview()
        return self._make(_head(context, self.cut))

    def _make(self, head: Head) -> list[Message]:
        marks = Marks.of(json.loads(self.marks)) if self.marks else None
        without = [part for part in PARTS if not getattr(self, part)]
        return make_face(head, marks, without, self.size)

    def invoke(self, context: Any, event: Event) -> set[Any]:
        end_preview()
        areas = (context.area, *(context.screen.areas if context.screen else ()))
        view = next((area for area in areas if area and area.type == "VIEW_3D"), None)
        try:
            head = _head(context, self.cut)
            is_sure = head.remembered or (head.finding.sure and head.sculptor(head.mouth(None)).eyes.found[0].is_open)
            if view is None or (is_sure and not (self.place or event.shift)):
                return self.finished(self._make(head))
        except LipSyncError as error:
            return self.refused(error)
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
            self.marks = json.dumps(marks.points.tolist())
            try:
                return self.finished(self._make(placing.head))
            except LipSyncError as error:
                return self.refused(error)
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
