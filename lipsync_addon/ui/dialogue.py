"""Assigning strips and channels to characters, and the list of who says what."""

from typing import Any

import bpy
import numpy as np
from bpy.app.translations import pgettext_iface
from bpy.props import IntProperty, StringProperty
from bpy.types import Context

from ..blender.compat import strip_frames
from ..blender.scene.sources import home_of
from ..blender.scene.speakers import add_channel
from ..blender.scene.strips import strip_lines
from ..core.messages import LipSyncError, Message
from ..pipeline.status import Status
from . import state
from .base import Operator
from .context import current_character, needed_character, settings_of

STATUS_ICONS = {
    Status.BAKED: "CHECKMARK",
    Status.OUT_OF_DATE: "FILE_REFRESH",
    Status.NEW: "DOT",
    Status.LOCKED: "LOCKED",
    Status.SILENT: "MUTE_IPO_OFF",
    Status.BLOCKED: "ERROR",
}
POLISH_ICON = "BRUSH_DATA"


def _homes(context: Any) -> list[Any]:
    return list(dict.fromkeys(home_of(line) for line in strip_lines(context.scene)))


def _selected_strips(context: Context) -> list[Any]:
    needed_character(context)
    strips = [strip for home in _homes(context) for strip in home.sequence_editor.strips_all]
    selected = [strip for strip in strips if strip.select and strip.type in ("SOUND", "META")]
    if not selected:
        raise LipSyncError("Select sound strips in the Sequencer")
    return selected


class LIPSYNC_OT_assign_strips(Operator):
    """Make the current character the speaker of the selected strips"""

    bl_idname = "lipsync.assign_strips"
    bl_label = "Assign Selected Strips"
    bl_options = {"REGISTER", "UNDO"}
    needs = _selected_strips

    def run(self, context: Context) -> list[Message]:
        strips, character = _selected_strips(context), needed_character(context)
        for strip in strips:
            strip.lipsync_speaker = character
        settings_of(context).source = "DIALOGUE"
        return [Message("{name} speaks {count} strip(s)", name=character.name, count=len(strips))]


class LIPSYNC_OT_assign_channel(Operator):
    """Give every sound strip on this channel a speaker: the current character, until you choose another"""

    bl_idname = "lipsync.assign_channel"
    bl_label = "Assign Channel"

    channel: IntProperty(name="Channel", description="The Sequencer channel", min=1, max=128, default=1)
    home: StringProperty(name="Scene", description="The scene that holds the strips", options={"SKIP_SAVE"})

    def run(self, context: Any) -> None:
        home = bpy.data.scenes.get(self.home) or next(iter(_homes(context)), context.scene)
        add_channel(home, self.channel).character = current_character(context)
        settings_of(context).source = "DIALOGUE"


class LIPSYNC_UL_strips(bpy.types.UIList):
    def draw_item(
        self,
        context: Any,
        layout: Any,
        _editor: Any,
        strip: Any,
        _icon: Any,
        _owner: Any,
        _name: Any,
        _index: Any = 0,
        _flag: Any = 0,
    ) -> None:
        standing = state.remembered(state.overview, context).lines.get(strip.name)
        speaker = state.remembered(_speaker_names, context).get(strip.name, "")
        split = layout.split(factor=0.5, align=True)
        name = split.row(align=True)
        name.active = standing is not None
        name.label(text=strip.name, icon=STATUS_ICONS[standing.status] if standing else "BLANK1", translate=False)
        if standing and standing.polished:
            name.label(text="", icon=POLISH_ICON)
        split.prop(strip, "lipsync_speaker", text="", placeholder=speaker or " ")

    def filter_items(self, _context: Any, editor: Any, name: str) -> Any:
        strips, wanted = list(getattr(editor, name)), self.filter_name.casefold()
        shown = [strip.type == "SOUND" and wanted in strip.name.casefold() for strip in strips]
        by_time = np.argsort(np.argsort([strip_frames(strip).left for strip in strips])).tolist()
        return [self.bitflag_filter_item * flag for flag in shown], by_time


def _speaker_names(context: Any) -> dict[str, str]:
    names = {obj.session_uid: obj.name for obj in bpy.data.objects}
    return {line.name: ", ".join(names[uid] for uid in line.casting.speakers) for line in strip_lines(context.scene)}


def draw_dialogue(layout: Any, context: Context) -> None:
    for home in _homes(context):
        editor, column = home.sequence_editor, layout.column(align=True)
        entries = {entry.channel: entry for entry in home.lipsync_channels}
        for channel in sorted({strip.channel for strip in editor.strips if strip.type in ("SOUND", "META")}):
            split = column.split(factor=0.4, align=True)
            split.label(text=Message("Channel {number}", number=channel).render(pgettext_iface), translate=False)
            if channel in entries:
                split.prop(entries[channel], "character", text="")
            else:
                assign = split.operator(LIPSYNC_OT_assign_channel.bl_idname, text="Assign", icon="ADD")
                assign.channel, assign.home = channel, home.name
        layout.template_list("LIPSYNC_UL_strips", "", editor, "strips_all", settings_of(context), "strip_index", rows=4)
    column = layout.column(align=True)
    column.operator("lipsync.add_sound", icon="ADD")
    column.operator(LIPSYNC_OT_assign_strips.bl_idname, icon="SOUND")
