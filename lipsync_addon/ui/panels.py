"""The Lip Sync tab, in the sidebars of the 3D view and the Sequencer."""

from collections import Counter
from contextlib import suppress
from typing import Any

import bpy
from bpy.app.translations import pgettext_iface
from bpy.types import Context

from ..blender.scene.sources import sound_of, strip_of
from ..blender.scene.strips import strip_lines
from ..blender.storage.face_settings import OWN_CONTEXT
from ..blender.storage.settings import own_motion
from ..core.face import NEUTRAL, PARTS
from ..core.messages import LipSyncError
from ..pipeline.report import kept_polish, waiting_edits
from ..pipeline.status import Status
from ..playback import STUDY_SETUPS, STYLES
from . import state
from .background import BackgroundOperator
from .context import current_character, current_line, current_settings, picked_strip_name, settings_of
from .controls import draw_controls
from .cues.panel import draw_cues
from .cues.voices import draw_voices
from .dialogue import STATUS_ICONS, draw_dialogue
from .feedback import draw_message
from .mapping.panel import draw_mapping, draw_summary
from .operators import STYLE_ITEMS
from .polish import draw_polish

# The settings that each algorithm reads.
_TIMES = ("rise_time", "close_time", "silence", "advance")
_NATURAL = ("strength", "jaw", "lips", "smoothness", "loudness", "in_range", "step", *_TIMES)
_SETTINGS_USED = {
    "auto": _NATURAL,
    "natural": _NATURAL,
    "curves": ("rise_time", "close_time", "advance"),
    "sequential": ("morph_time", "advance", "finish_morphs"),
    "duration": ("morph_time", "close_time", "silence", "advance", "finish_morphs"),
    "lookahead": ("morph_time", *_TIMES, "finish_morphs"),
}


def draw_main(layout: Any, context: Any) -> None:
    settings, character = settings_of(context), current_character(context)
    layout.row().prop(settings, "source", expand=True)
    if settings.source == "DIALOGUE":
        draw_dialogue(layout, context)
    elif settings.source == "FILE":
        _draw_file(layout, settings)
    else:
        name = pgettext_iface("Strip")
        with suppress(LipSyncError):
            name = picked_strip_name(context)
        layout.prop(settings, "strip", text="", icon="SOUND", placeholder=name)
    _draw_transcript(layout, context)
    layout.prop(
        settings, "character", text="", placeholder=character.name if character else pgettext_iface("Character")
    )
    draw_summary(layout, character)

    row = layout.row(align=True)
    row.scale_y = 1.6
    if progress := BackgroundOperator.running:
        row.progress(factor=progress.percent / 100, text=progress.text, translate=False)
        return
    row.operator("lipsync.bake", icon="KEYFRAME_HLT")
    row.operator("lipsync.clear", text="", icon="TRASH")
    _draw_status(layout, context)
    if not settings.filepath and not strip_lines(context.scene):
        layout.operator("lipsync.add_sample", icon="MONKEY")


def _draw_file(layout: Any, settings: Any) -> None:
    layout.prop(settings, "filepath", text="", placeholder=pgettext_iface("Sound or timing file"))
    row = layout.row(align=True)
    row.prop(settings, "use_start", text="")
    start = row.row()
    start.enabled = settings.use_start
    start.prop(settings, "start")
    if settings.voice or settings.filepath.lower().endswith((".pgo", ".textgrid")):
        layout.prop(settings, "voice")
    if settings.filepath.lower().endswith(".dat"):
        layout.prop(settings, "file_fps")


def _draw_transcript(layout: Any, context: Context) -> None:
    with suppress(LipSyncError):
        line = current_line(context)
        if line.source.is_sound:
            holder, name = (
                (sound_of(line), "lipsync_transcript") if sound_of(line) else (settings_of(context), "transcript")
            )
            row = layout.row(align=True)
            row.prop(holder, name, text="", placeholder=pgettext_iface("Transcript (optional)"))
            row.operator("lipsync.open_transcript", text="", icon="FILEBROWSER")
            if text := getattr(holder, name):
                layout.prop(text, "lipsync_language", text="")


def _draw_status(layout: Any, context: Context) -> None:
    found = state.remembered(state.overview, context)
    if found.problem:
        draw_message(layout, context, found.problem, "INFO")
        return
    column, counts = layout.column(align=True), Counter(standing.status for standing in found.lines.values())
    for status in (status for status in Status if counts[status]):
        text = pgettext_iface(status.value) + (f": {counts[status]}" if len(found.lines) > 1 else "")
        column.label(text=text, icon=STATUS_ICONS[status], translate=False)
    draw_polish(layout, context, found)
    column = layout.column(align=True)
    shown = {str(kept_polish(found.kept)), str(waiting_edits(found.replaced))}
    for message in [message for message in state.last_messages[1:] if str(message) not in shown][:4]:
        draw_message(column, context, message, "INFO")


def draw_motion(layout: Any, context: Context) -> None:
    motion = current_settings(context).motion
    current = motion.get_motion()
    style = next((name for key, name, _ in STYLE_ITEMS if (STYLES | STUDY_SETUPS)[key] == current), "Custom")
    row = layout.row(align=True)
    row.operator_menu_enum("lipsync.use_style", "style", text=style, icon="PRESET")
    _draw_own_settings(row, context)
    layout.prop(motion, "algorithm", text="")
    column = layout.column(align=True)
    for name in _SETTINGS_USED[motion.algorithm]:
        if name == "step":
            column.prop(motion, name, text="")
            column.separator()
        else:
            column.prop(motion, name)


def _draw_own_settings(row: Any, context: Context) -> None:
    has_own = own_motion(context.scene, current_character(context)) is not None
    row.operator("lipsync.own_motion", text="", icon="USER", depress=has_own)


def draw_face_switch(layout: Any, context: Context) -> None:
    layout.prop(current_settings(context).face, "enabled", text="")


def draw_face(layout: Any, context: Context) -> None:
    face = current_settings(context).face
    row = layout.row(align=True)
    row.prop(face, "emotion", text="")
    _draw_own_settings(row, context)
    layout.prop(face, "emotion_amount")
    living = layout.column()
    living.active = face.enabled
    column = living.column(align=True)
    for part in PARTS:
        column.prop(face, part)
    living.prop(face, "look_at", text="", placeholder=pgettext_iface("Look At", OWN_CONTEXT))
    living.prop(face, "seed")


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
    if settings_of(context).source == "DIALOGUE":
        layout.operator("lipsync.bake_all_again", icon="FILE_REFRESH")
    layout.operator("lipsync.export_clips", icon="EXPORT")
    layout.operator("lipsync.export", icon="TIME")


def _panel(space: str, suffix: str, order: int, name: str, label: str, draw: Any) -> type:
    def draw_or_explain(panel: Any, context: Context) -> None:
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
