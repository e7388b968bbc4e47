"""What the artist can do with one baked line: lock it, or bake it again with or without their polish."""

from contextlib import suppress
from typing import Any

from bpy.app.translations import pgettext_iface
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event

from ..blender.bake import bake, forget_kept_polish, lock, plans_of
from ..blender.editor import Editor
from ..blender.scene.reading import Order
from ..blender.scene.strips import lines_named
from ..blender.storage.takes import Takes
from ..core.messages import LipSyncError, Message
from ..core.steps import Steps
from ..pipeline.report import kept_polish, waiting_edits
from ..pipeline.status import Status
from . import state
from .base import Operator
from .context import current_line, orders, settings_of, shot_scene
from .dialogue import POLISH_ICON
from .feedback import draw_message
from .operators import BakeOperator


def _line_property() -> Any:
    return StringProperty(
        name="Line", description="The line's name. When empty, the current line", options={"SKIP_SAVE"}
    )


def _holders(context: Context, name: str, or_will_be: bool = False) -> list[tuple[Order, Any]]:
    """The order and the plan of each character that the line is baked on."""
    found = orders(context)
    pairs = list(zip(found, plans_of(found), strict=True))
    holders = [(order, plan) for order, plan in pairs if plan.keys_named(name)]
    speakers = [pair for pair in pairs if any(line.name == name for group in pair[1].groups for line in group)]
    if holders or (or_will_be and speakers):
        return holders or speakers
    raise LipSyncError("'{name}' is not baked yet", name=name)


def _orders_for(context: Context, name: str) -> list[Order]:
    """What bakes this line again, on each character that has it."""
    again = []
    for order, plan in _holders(context, name, or_will_be=True):
        lines = [line for line in plan.shot.lines if line.name == name and not line.muted]
        if any(map(plan.is_locked, lines)):
            raise LipSyncError("'{name}' is locked: unlock it first", name=name)
        if not lines:
            raise LipSyncError("The strip '{name}' is muted or trimmed away, so it is not heard", name=name)
        again.append(order._replace(lines=lines))
    return again


class LIPSYNC_OT_lock(Operator):
    """Keep this line's keys as they are, through any bake and Clear, or free them again"""

    bl_idname = "lipsync.lock"
    bl_label = "Lock"
    needs = orders

    line: _line_property()
    locked: BoolProperty(
        name="Locked", description="Lock the line, or else unlock it", default=True, options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        name = self.line or current_line(context).name
        for order, _ in _holders(context, name):
            lock(order, name, self.locked)


class LIPSYNC_OT_bake_again(BakeOperator):
    """Bake this line, even if it is up to date. Your polish is kept"""

    bl_idname = "lipsync.bake_again"
    bl_label = "Bake Again"

    line: _line_property()

    def steps(self, context: Context) -> Steps[list[Message]]:
        again = _orders_for(context, self.line or current_line(context).name)
        return (yield from bake(again)).messages()


class LIPSYNC_OT_discard_polish(BakeOperator):
    """Bake this line again without your edits of its keys"""

    bl_idname = "lipsync.discard_polish"
    bl_label = "Discard Polish"

    line: _line_property()

    def steps(self, context: Context) -> Steps[list[Message]]:
        name = self.line or current_line(context).name
        report = yield from bake(_orders_for(context, name), afresh=True)
        return [Message("Discarded the polish of {name}", name=name), *report.notes]


class LIPSYNC_OT_carry_over(BakeOperator):
    """Move the polish and edits of an earlier take to the new one, word by word, and bake"""

    bl_idname = "lipsync.carry_over"
    bl_label = "Carry Over"

    line: StringProperty(name="Line", description="The new take's strip. When empty, every line", options={"SKIP_SAVE"})

    def steps(self, context: Any) -> Steps[list[Message]]:
        if self.line and settings_of(context).source != "FILE":
            line = lines_named(shot_scene(context), self.line)[0]
            return (yield from Editor(line, context.scene).carrying_over())
        return (yield from bake(orders(context), carry_to=())).messages()


class LIPSYNC_OT_leave_edits(Operator):
    """Leave these edits with the earlier take. They come back if its file does"""

    bl_idname = "lipsync.leave_edits"
    bl_label = "Do Not Carry Over"

    def run(self, context: Context) -> None:
        Takes().dismiss(digest for digests in state.overview(context).replaced.values() for digest in digests)
        state.forget_last_bake()


class LIPSYNC_OT_forget_polish(Operator):
    """Discard the polish that has no place now"""

    bl_idname = "lipsync.forget_polish"
    bl_label = "Discard Kept Polish"
    needs = orders

    def invoke(self, context: Any, event: Event) -> set[Any]:
        return set(context.window_manager.invoke_confirm(self, event, confirm_text="Discard"))

    def run(self, context: Context) -> None:
        for order in orders(context):
            forget_kept_polish(order.scene, order.character)
        state.forget_last_bake()


def draw_polish(layout: Any, context: Context, overview: state.Overview) -> None:
    with suppress(LipSyncError):
        line = current_line(context)
        if (standing := overview.lines.get(line.name)) and standing.has_keys:
            _draw_line(layout, line.label if len(overview.lines) > 1 else "", line.name, standing)
    # A locked line whose strip has gone can only be reached from here.
    for name, standing in overview.lines.items():
        if standing.status == Status.LOCKED and not standing.is_heard:
            _draw_line(layout, name, name, standing)
    if overview.kept:
        draw_message(layout, context, kept_polish(overview.kept), POLISH_ICON)
    if overview.replaced:
        draw_message(layout, context, waiting_edits(overview.replaced), POLISH_ICON)
    column = layout.column(align=True)
    if overview.can_carry:
        column.operator("lipsync.carry_over", icon="FORWARD")
    if overview.replaced:
        column.operator("lipsync.leave_edits", icon="X")
    if overview.kept:
        column.operator("lipsync.forget_polish", icon="X")


def _draw_line(layout: Any, label: str, name: str, standing: Any) -> None:
    locked, column = standing.status == Status.LOCKED, layout.column(align=True)
    if standing.polished or label:
        text = ": ".join(filter(None, (label, pgettext_iface("Polished") if standing.polished else "")))
        column.label(text=text, icon=POLISH_ICON if standing.polished else "SOUND", translate=False)
    row = column.split(factor=0.45, align=True)
    button = row.operator(
        "lipsync.lock", text="Unlock" if locked else "Lock", icon="LOCKED" if locked else "UNLOCKED", depress=locked
    )
    button.line, button.locked = name, not locked
    discard = row.row(align=True)
    discard.enabled = standing.polished and not locked
    discard.operator("lipsync.discard_polish").line = name
