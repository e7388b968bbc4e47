"""The Lip Sync tab, in the sidebars of the 3D view and the Sequencer."""

from collections.abc import Collection
from typing import Any

import bpy
from bpy.app.translations import pgettext_iface
from bpy.types import Context

from ..blender.scene.sources import strip_of
from ..blender.storage.face_settings import OWN_CONTEXT
from ..blender.storage.settings import own_motion
from ..core.face import NEUTRAL, PARTS
from ..core.messages import LipSyncError
from ..playback import STUDY_SETUPS, STYLES
from . import state
from .context import current_character, current_line, current_settings, settings_of
from .controls import draw_controls
from .cues.panel import draw_cues
from .cues.voices import draw_voices
from .feedback import draw_message
from .main_panel import draw_main
from .mapping.panel import draw_mapping
from .operators import STYLE_ITEMS

# The times that each algorithm reads.
_TIMES = ("rise_time", "close_time", "silence", "advance")
_TIMES_USED = {
    "auto": _TIMES,
    "natural": _TIMES,
    "curves": ("rise_time", "close_time", "advance"),
    "sequential": ("morph_time", "advance", "finish_morphs"),
    "duration": ("morph_time", "close_time", "silence", "advance", "finish_morphs"),
    "lookahead": ("morph_time", *_TIMES, "finish_morphs"),
}


def _draw_styles(layout: Any, keys: Collection[str]) -> None:
    for key, name, _ in (item for item in STYLE_ITEMS if item[0] in keys):
        layout.operator("lipsync.use_style", text=name, text_ctxt="*").style = key


class LIPSYNC_MT_styles(bpy.types.Menu):
    bl_label = "Style"
    bl_description = "Set all the motion settings from a style"

    def draw(self, _context: Context | None) -> None:
        _draw_styles(self.layout, STYLES)


class LIPSYNC_MT_study(bpy.types.Menu):
    bl_label = "Study Set-ups"
    bl_description = "A set-up of Ryoichiro Debuchi's study"

    def draw(self, _context: Context | None) -> None:
        _draw_styles(self.layout, STUDY_SETUPS)


def draw_motion(layout: Any, context: Context) -> None:
    motion = current_settings(context).motion
    current = motion.get_motion()
    style = next((name for key, name, _ in STYLE_ITEMS if (STYLES | STUDY_SETUPS)[key] == current), "Custom")
    layout.menu("LIPSYNC_MT_styles", text=style, icon="PRESET")
    if motion.algorithm in ("auto", "natural"):
        column = layout.column(align=True)
        for name in ("strength", "jaw", "lips", "smoothness", "loudness", "in_range"):
            column.prop(motion, name)
        layout.prop(motion, "step", text="")
    _draw_own_settings(layout, context)
    header, body = layout.panel("lipsync_advanced", default_closed=True)
    header.label(text="Advanced")
    if body:
        body.prop(motion, "algorithm", text="")
        body.menu("LIPSYNC_MT_study")
        column = body.column(align=True)
        for name in _TIMES_USED[motion.algorithm]:
            column.prop(motion, name)


def _draw_own_settings(layout: Any, context: Context) -> None:
    has_own = own_motion(context.scene, current_character(context)) is not None
    layout.operator("lipsync.own_motion", icon="CHECKBOX_HLT" if has_own else "CHECKBOX_DEHLT", depress=has_own)


def draw_face_switch(layout: Any, context: Context) -> None:
    layout.prop(current_settings(context).face, "enabled", text="")


def draw_face(layout: Any, context: Context) -> None:
    face = current_settings(context).face
    layout.prop(face, "emotion", text="")
    layout.prop(face, "emotion_amount")
    living = layout.column()
    living.active = face.enabled
    column = living.column(align=True)
    for part in PARTS:
        column.prop(face, part)
    living.prop(face, "look_at", text="", placeholder=pgettext_iface("Look At", OWN_CONTEXT))
    living.prop(face, "seed")
    _draw_own_settings(layout, context)


def draw_line(layout: Any, context: Context) -> None:
    line = current_line(context)
    if not line.is_strip:
        raise LipSyncError("Only a strip has a strength and a style of its own")
    strip = strip_of(line)
    layout.label(text=line.name, icon="SOUND", translate=False)
    layout.prop(strip, "lipsync_strength")
    layout.prop(strip, "lipsync_style", text="")
    layout.prop(strip, "lipsync_emotion", text="")
    layout.prop(strip, "lipsync_emotion_amount")
    layout.prop(strip, "lipsync_second_emotion", text="")
    if strip.lipsync_second_emotion != NEUTRAL:
        layout.prop(strip, "lipsync_second_amount")
    layout.prop(strip, "lipsync_channel", text="")


def draw_output(layout: Any, context: Context) -> None:
    layout.row().prop(settings_of(context), "placement", expand=True)
    layout.prop(settings_of(context), "key_density")
    layout.prop(settings_of(context), "controls")
    draw_controls(layout, context)
    layout.operator("lipsync.export_clips", icon="EXPORT")
    layout.operator("lipsync.export", icon="TIME")


def _panel(space: str, suffix: str, order: int, name: str, label: str, draw: Any) -> type:
    def draw_or_explain(panel: Any, context: Context) -> None:
        state.begin_redraw()
        try:
            draw(panel.layout, context)
        except LipSyncError as missing:
            draw_message(panel.layout, context, missing, "INFO")

    fields = {
        "bl_space_type": space,
        "bl_region_type": "UI",
        "bl_category": "Lip Sync",
        "bl_label": label,
        "bl_translation_context": OWN_CONTEXT,
        "draw": draw_or_explain,
    }
    if name == "face":
        fields["draw_header"] = lambda panel, context: draw_face_switch(panel.layout, context)
    if name != "main":
        fields |= {"bl_parent_id": f"LIPSYNC_PT_main{suffix}", "bl_options": {"DEFAULT_CLOSED"}, "bl_order": order}
    return type(f"LIPSYNC_PT_{name}{suffix}", (bpy.types.Panel,), fields)


CLASSES = tuple(
    _panel(space, suffix, order, *panel)
    for space, suffix in (("VIEW_3D", ""), ("SEQUENCE_EDITOR", "_sequencer"))
    for order, panel in enumerate(
        (
            ("main", "Lip Sync", draw_main),
            ("motion", "Motion", draw_motion),
            ("face", "Face", draw_face),
            ("line", "Line", draw_line),
            ("cues", "Words", draw_cues),
            ("voices", "Voices", draw_voices),
            ("mapping", "Mapping", draw_mapping),
            ("output", "Output", draw_output),
        )
    )
)
