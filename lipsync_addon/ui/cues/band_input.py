"""The mouse and the keys in Edit Words: select, drag, scale, retype, mark and delete."""

import re
import time
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from bpy.app.translations import pgettext_iface
from bpy.props import StringProperty
from bpy.types import Context, Event

from ...blender.editor import moved
from ...core.edits.words import Span
from ...core.messages import LipSyncError, Message
from .. import state
from ..background import BackgroundOperator
from ..feedback import redraw, refuse, tell
from . import audition, edit_mode
from .band import TIERS, Band, Hit, band_of
from .overlay import Preview, previews
from .vocalisations import MENU

HEARD_SECONDS = 0.1  # of sound, at a moving edge
FINE = 0.1  # of the pointer's travel with Shift held, which also stops the snapping to frames
_NUMBER = re.compile(r"-?[0-9]{0,6}(?:\.[0-9]{0,6})?")
_KEYS: tuple[tuple[str, str, str, dict[str, bool]], ...] = (
    ("DRAG", "LEFTMOUSE", "PRESS", {}),
    ("EXTEND", "LEFTMOUSE", "PRESS", {"shift": True}),
    ("RETYPE", "LEFTMOUSE", "DOUBLE_CLICK", {}),
    ("ALL", "A", "PRESS", {}),
    ("NONE", "A", "PRESS", {"alt": True}),
    ("MOVE", "G", "PRESS", {}),
    ("SCALE", "S", "PRESS", {}),
    ("RETYPE", "F2", "PRESS", {}),
    ("MARK", "M", "PRESS", {}),
    ("DELETE", "X", "PRESS", {}),
    ("DELETE", "DEL", "PRESS", {}),
    ("LEAVE", "ESC", "PRESS", {}),
)


class LIPSYNC_OT_band_input(bpy.types.Operator):
    """Select and edit the words and cues under the pointer"""

    bl_idname = "lipsync.band_input"
    bl_label = "Edit Words and Cues"
    bl_options = {"UNDO", "INTERNAL"}

    action: StringProperty(options={"HIDDEN"})  # one of those in _KEYS

    @classmethod
    def poll(cls, context: Context) -> bool:
        return edit_mode.is_on(context.area) and not BackgroundOperator.running

    def invoke(self, context: Any, event: Event) -> set[Any]:
        """The ruler and the markers stay the editor's, and Esc stops playback before it leaves the mode."""
        operators: Any = bpy.ops
        if self.action == "LEAVE" and not context.screen.is_animation_playing:
            operators.lipsync.edit_words()
            return {"CANCELLED"}  # no undo step
        if self.action == "LEAVE" or not context.region or not (band := band_of(context)):
            return {"PASS_THROUGH"}
        x, y, shown = event.mouse_x - band.region.x, event.mouse_y - band.region.y, band.shown
        is_click, hit = event.type == "LEFTMOUSE", band.hit(x, y)
        if (is_click and not band.contains(x, y)) or (y < band.body.bottom and shown.scene.timeline_markers):
            return {"PASS_THROUGH"}
        if is_click and hit and self.action != "RETYPE":
            return self._click(context, band, hit, x)
        if self.action in ("DRAG", "NONE"):
            shown.deselect()
        elif self.action == "ALL":
            tier = "words" if shown.heard("words") else "cues"
            if items := shown.items(tier, shown.heard(tier)):
                shown.select(tier, Span.of(items))
        elif self.action == "MARK":
            operators.wm.call_menu(name=MENU)
        elif (selected := shown.selected) and (not is_click or (hit and hit.tier in TIERS["words"])):
            if self.action in ("MOVE", "SCALE"):
                return self._begin(context, band, *selected, self.action, x)
            if self.action == "DELETE":
                return set(operators.lipsync.delete_selection())
            if selected[0] == "vocalisations":
                operators.wm.call_menu(name=MENU)
            else:
                operators.lipsync.retype("INVOKE_DEFAULT", True)  # its dialog makes the undo step
        redraw()
        return {"CANCELLED"}

    def modal(self, context: Any, event: Event) -> set[Any]:
        if event.type == "MOUSEMOVE":
            self._follow_pointer(context, event)
        elif event.value == "PRESS" and (event.type == "BACK_SPACE" or event.ascii):
            self._type(context, event.ascii.replace(",", "."))
        elif event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        elif (event.type, event.value) in (("LEFTMOUSE", "RELEASE"), ("RET", "PRESS"), ("NUMPAD_ENTER", "PRESS")):
            return self._confirm(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        previews.clear()
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        redraw()

    def _click(self, context: Context, band: Band, hit: Hit, x: float) -> set[Any]:
        shown, places = band.shown, range(hit.place, hit.place + 1)
        tier, chosen = shown.selected or ("", places)
        is_alike = tier == hit.tier != "turns"
        if self.action == "EXTEND":
            places = range(min(chosen.start, places.start), max(chosen.stop, places.stop)) if is_alike else places
            shown.select(hit.tier, Span.of(shown.items(hit.tier, places)))
            redraw()
            return {"CANCELLED"}
        edge = hit.edge
        if is_alike and hit.place in chosen:
            # An edge within the selection is only a place to take hold of it all.
            places, edge = chosen, edge if hit.place == chosen[0 if edge == "START" else -1] else ""
        self._clicked = shown.tier(hit.tier)[hit.place]
        return self._begin(context, band, hit.tier, places, edge or "MOVE", x)

    def _begin(self, context: Any, band: Band, tier: str, places: range, part: str, x: float) -> set[Any]:
        self._band, self._tier, self._items, self._part = band, tier, band.shown.items(tier, places), part
        self._first_x = self._last_x = self._x = x
        self._has_moved, self._heard_at, self._typed, self._snaps = False, 0.0, "", True
        previews[:] = [Preview(band.shown.take, tier, Span.of(self._items))]
        context.window.cursor_modal_set("MOVE_X")
        context.window_manager.modal_handler_add(self)
        redraw()
        return {"RUNNING_MODAL"}

    def _follow_pointer(self, context: Any, event: Event) -> None:
        band, x = self._band, event.mouse_x - self._band.region.x
        self._x, self._last_x = self._x + (x - self._last_x) * (FINE if event.shift else 1), x
        self._has_moved |= abs(x - self._first_x) > context.preferences.inputs.drag_threshold_mouse * band.scale
        self._snaps = not event.shift
        if self._has_moved:
            self._preview(context)

    def _type(self, context: Any, character: str) -> None:
        """As in Blender's own moves, a minus at any time changes the sign."""
        typed = self._typed + character if character else self._typed[:-1]
        if character == "-":
            typed = f"-{self._typed}".removeprefix("--")
        if _NUMBER.fullmatch(typed):
            self._typed, self._has_moved = typed, True
            self._preview(context)

    def _edges_by(self) -> tuple[float, float]:
        """A move is by whole frames, which keeps a word in step within itself. An edge goes to a whole frame."""
        band, span, part = self._band, Span.of(self._items), self._part
        number = float(self._typed) if self._typed.strip("-.") else None
        if part == "SCALE":
            held = band.moment_at(self._first_x)
            by = round(band.moment_at(self._x) - held, 3) * (1 if held > sum(span) / 2 else -1)
            by = by if number is None else (abs(number) - 1) * (span.end - span.start) / 2
            return -by, by
        frames = band.frame_at(self._x) - band.frame_at(self._first_x) if number is None else number
        snaps = self._snaps and number is None
        frames = round(frames) if snaps and part == "MOVE" else frames
        by = band.shown.after_frames(span.end if part == "END" else span.start, frames, snaps and part != "MOVE")
        return by * (part != "END"), by * (part != "START")

    def _preview(self, context: Any) -> None:
        band, span = self._band, Span.of(self._items)
        take, now = moved(band.shown.take, self._items, *self._edges_by())
        if now != previews[0].span and time.monotonic() - self._heard_at > HEARD_SECONDS / 2:
            self._heard_at, start = time.monotonic(), now.end - HEARD_SECONDS if self._part == "END" else now.start
            audition.play(band.shown.line, start, start + HEARD_SECONDS)
        previews[:] = [Preview(take, self._tier, now)]
        start_by, end_by = (f"{by:+.1f}" for by in np.diff(band.shown.frames_at(np.array([span, now])), axis=0)[0])
        status = Message(
            "Start {start}, end {end} frames (type a number, Shift: finer, Esc: stop)", start=start_by, end=end_by
        )
        context.workspace.status_text_set(status.render(pgettext_iface))
        redraw()

    def _confirm(self, context: Context) -> set[Any]:
        shown, (take, tier, span) = self._band.shown, previews[0]
        self.cancel(context)
        if span == Span.of(self._items):
            if self.action == "DRAG" and not self._has_moved:
                audition.go_to(shown, tier, Span.of([self._clicked]))
            return {"CANCELLED"}  # a click is no undo step
        try:
            notes = shown.editor.change(take)
        except LipSyncError as error:
            return refuse(self, error)
        shown.go_to(tier, span)
        state.notice_change()
        return tell(self, notes)


def register(undo: ExitStack) -> None:
    manager: Any = bpy.context.window_manager
    if configuration := manager and manager.keyconfigs.addon:
        # This keymap is asked before an editor's tool, which would take every click.
        keymap = configuration.keymaps.new(name="Screen Editing")
        for action, key, value, modifiers in _KEYS:
            item = keymap.keymap_items.new(LIPSYNC_OT_band_input.bl_idname, key, value, **modifiers)
            item.properties.action = action
            undo.callback(keymap.keymap_items.remove, item)
