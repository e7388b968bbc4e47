"""The mouse and the keys over the band: select, drag, scale, retype and delete."""

import time
from typing import Any

import bpy
from bpy.app.translations import pgettext_iface
from bpy.props import EnumProperty
from bpy.types import Context, Event

from ...blender.editor import moved
from ...core.edits.words import Span
from ...core.messages import LipSyncError, Message
from ..background import BackgroundOperator
from ..feedback import redraw, refuse
from . import audition
from .band import Band, Hit, band_of, is_timeline
from .operators import edited
from .overlay import Preview, previews

SLACK = 3  # pixels that a click may slip
GRAIN = 0.1  # seconds of sound that are heard at a moving edge
FINE = 0.1  # of the pointer's travel, with Shift held
_KEYS = (
    ("LEFTMOUSE", "PRESS", False, "DRAG"),
    ("LEFTMOUSE", "PRESS", True, "EXTEND"),
    ("LEFTMOUSE", "DOUBLE_CLICK", False, "RETYPE"),
    ("G", "PRESS", False, "MOVE"),
    ("S", "PRESS", False, "SCALE"),
    ("F2", "PRESS", False, "RETYPE"),
    ("X", "PRESS", False, "DELETE"),
    ("DEL", "PRESS", False, "DELETE"),
)

_bound: list[tuple[Any, Any]] = []


class LIPSYNC_OT_touch_band(bpy.types.Operator):
    """Select and edit the words and cues under the pointer"""

    bl_idname = "lipsync.touch_band"
    bl_label = "Edit Words and Cues"
    bl_options = {"UNDO", "INTERNAL"}

    action: EnumProperty(
        description="What the click or the key does",
        items=[(name, name, "") for name in dict.fromkeys(key[-1] for key in _KEYS)],
        options={"HIDDEN"},
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_timeline(context) and not BackgroundOperator.running

    def invoke(self, context: Any, event: Event) -> set[Any]:
        """Whatever is not meant for the band is passed on to the editor."""
        x, y, band = event.mouse_x - context.region.x, event.mouse_y - context.region.y, band_of(context)
        if not band or not band.row_at(x, y):
            return {"PASS_THROUGH"}
        hit = band.hit(x, y)
        if event.type == "LEFTMOUSE" and hit and self.action != "RETYPE":
            return self._click(context, band, hit, x)
        is_meant = hit.tier == "words" if event.type == "LEFTMOUSE" and hit else event.type != "LEFTMOUSE"
        if not is_meant or not (selected := band.sheet.selected):
            return {"PASS_THROUGH"}
        if self.action in ("MOVE", "SCALE"):
            return self._begin(context, band, *selected, self.action, x)
        operators: Any = bpy.ops
        if self.action == "DELETE":
            return set(operators.lipsync.delete_selection())
        operators.lipsync.retype("INVOKE_DEFAULT", True)
        return {"CANCELLED"}  # its dialog makes the undo step

    def modal(self, context: Any, event: Event) -> set[Any]:
        if event.type == "MOUSEMOVE":
            self._follow_pointer(context, event)
        elif event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        elif (event.type, event.value) in (("LEFTMOUSE", "RELEASE"), ("RET", "PRESS"), ("NUMPAD_ENTER", "PRESS")):
            return self._let_go(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        previews.clear()
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        redraw()

    def _click(self, context: Context, band: Band, hit: Hit, x: float) -> set[Any]:
        sheet, places = band.sheet, range(hit.place, hit.place + 1)
        tier, chosen = sheet.selected or (sheet.target if self.action == "EXTEND" else ("", places))
        is_alike = tier == hit.tier != "turns"
        if self.action == "EXTEND":
            places = range(min(chosen.start, places.start), max(chosen.stop, places.stop)) if is_alike else places
            sheet.select(hit.tier, Span.of(sheet.items(hit.tier, places)))
            redraw()
            return {"CANCELLED"}
        edge = hit.edge
        if is_alike and hit.place in chosen:
            # An edge within the selection is only a place to take hold of it all.
            places, edge = chosen, edge if hit.place == chosen[0 if edge == "START" else -1] else ""
        self._clicked = sheet.tier(hit.tier)[hit.place]
        return self._begin(context, band, hit.tier, places, edge or "MOVE", x)

    def _begin(self, context: Any, band: Band, tier: str, places: range, part: str, x: float) -> set[Any]:
        self._band, self._tier, self._items, self._part = band, tier, band.sheet.items(tier, places), part
        self._first_x = self._last_x = self._x = x
        self._has_moved, self._heard_at = False, 0.0
        previews[:] = [Preview(band.sheet.take, tier, Span.of(self._items))]
        context.window.cursor_modal_set("MOVE_X")
        context.window_manager.modal_handler_add(self)
        redraw()
        return {"RUNNING_MODAL"}

    def _follow_pointer(self, context: Any, event: Event) -> None:
        band, span, x = self._band, Span.of(self._items), event.mouse_x - self._band.region.x
        self._x, self._last_x = self._x + (x - self._last_x) * (FINE if event.shift else 1), x
        self._has_moved |= abs(x - self._first_x) > SLACK * band.scale
        if not self._has_moved:
            return
        held = band.moment_at(self._first_x)
        by, outward = round(band.moment_at(self._x) - held, 3), 1 if held > sum(span) / 2 else -1
        edges = {"MOVE": (by, by), "START": (by, 0), "END": (0, by), "SCALE": (-by * outward, by * outward)}
        take, now = moved(band.sheet.take, self._items, *edges[self._part])
        if now != previews[0].span and time.monotonic() - self._heard_at > GRAIN / 2:
            self._heard_at, start = time.monotonic(), now.end - GRAIN if self._part == "END" else now.start
            audition.play(band.sheet.line, start, start + GRAIN)
        previews[:] = [Preview(take, self._tier, now)]
        start_by, end_by = (f"{1000 * (new - old):+.0f}" for new, old in zip(now, span, strict=True))
        status = Message("Start {start} ms, end {end} ms (Shift: finer, Esc: stop)", start=start_by, end=end_by)
        context.workspace.status_text_set(status.render(pgettext_iface))
        redraw()

    def _let_go(self, context: Context) -> set[Any]:
        sheet, (take, tier, span) = self._band.sheet, previews[0]
        self.cancel(context)
        if span == Span.of(self._items):
            if self.action == "DRAG" and not self._has_moved:
                sheet.go_to(tier, Span.of([self._clicked]))
                audition.play_item(sheet.line, tier, self._clicked)
            return {"CANCELLED"}  # a click is no undo step
        try:
            notes = sheet.editor.change(take)
        except LipSyncError as error:
            return refuse(self, error)
        sheet.go_to(tier, span)
        return edited(self, notes)


def register() -> None:
    manager: Any = bpy.context.window_manager
    if configuration := manager and manager.keyconfigs.addon:
        # This keymap is asked before an editor's tool, which would take every click.
        keymap = configuration.keymaps.new(name="Screen Editing")
        for key, value, shift, action in _KEYS:
            item = keymap.keymap_items.new(LIPSYNC_OT_touch_band.bl_idname, key, value, shift=shift)
            item.properties.action = action
            _bound.append((keymap, item))


def unregister() -> None:
    while _bound:
        keymap, item = _bound.pop()
        keymap.keymap_items.remove(item)


CLASSES = (LIPSYNC_OT_touch_band,)
