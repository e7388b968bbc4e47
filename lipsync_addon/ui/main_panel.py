"""The main panel: the sound, the character, the one button that bakes, and what came of it."""

from collections import Counter
from contextlib import suppress
from typing import Any

import bpy
from bpy.app.translations import pgettext_iface
from bpy.types import Context

from ..blender.scene.sources import sound_of
from ..blender.scene.strips import strip_lines
from ..core.messages import LipSyncError, Message
from ..pipeline.report import kept_polish, waiting_edits
from ..pipeline.status import Status
from . import state
from .background import BackgroundOperator
from .context import current_character, current_line, picked_strip_name, settings_of, shot_scene
from .dialogue import STATUS_ICONS, draw_dialogue
from .feedback import draw_message
from .mapping.panel import draw_summary
from .mapping.state import state_of
from .polish import draw_polish

MOST_NOTES = 12
_OPERATORS = {"CHANGED": "lipsync.bake", "LINE": "lipsync.bake_again", "ALL": "lipsync.bake_all_again"}


def draw_main(layout: Any, context: Any) -> None:
    settings, character = settings_of(context), current_character(context)
    layout.row().prop(settings, "source", expand=True)
    has_sound = _draw_source(layout, context)
    layout.separator(factor=0.5)
    placeholder = character.name if character else pgettext_iface("Character")
    layout.prop(settings, "character", text="", placeholder=placeholder)
    if character and settings.character not in (None, character):  # the field still holds one that was deleted
        layout.label(text=character.name, icon="RESTRICT_SELECT_OFF", translate=False)
    draw_summary(layout, context, character)
    layout.separator(factor=0.5)

    row = layout.row()
    row.scale_y = 1.6
    if progress := BackgroundOperator.running:
        row.progress(factor=progress.percent / 100, text=progress.text, translate=False)
        return
    found, is_dialogue = state.remembered(state.overview, context), settings.source == "DIALOGUE"
    row.operator(_OPERATORS[settings.scope if is_dialogue else "CHANGED"], text="Bake Lip Sync", icon="KEYFRAME_HLT")
    if found.problem:
        if has_sound and (character or is_dialogue):  # what else is missing has been said
            draw_message(layout, context, found.problem, "INFO")
    elif is_dialogue or not (character and state_of(character).error):
        if is_dialogue:
            layout.prop(settings, "scope", text="")
        draw_message(layout, context, next_bake(context, found), "FORWARD")
        _draw_status(layout, context, found)
    if state.remembered(_can_clear, context):
        layout.operator("lipsync.clear", icon="TRASH")
    _draw_notes(layout, context, found)


def next_bake(context: Context, found: state.Overview) -> Message:
    """What the button will do."""
    settings, character = settings_of(context), current_character(context)
    counts = Counter(standing.status for standing in found.lines.values())
    free = len(found.lines) - counts[Status.LOCKED]
    if settings.source != "DIALOGUE" or settings.scope == "LINE":
        line = current_line(context)
        standing = found.lines.get(line.name)
        if standing and standing.status == Status.LOCKED:
            return Message("Will leave {line} as it is: it is locked", line=line.label)
        if standing and standing.status == Status.BLOCKED:
            return Message("Cannot bake {line}: click to see why", line=line.label)
        if standing and standing.has_keys:
            return Message("Will bake {line} again, and keep your polish", line=line.label)
        if settings.source != "DIALOGUE" and character:
            return Message("Will bake {line} on {name}", line=line.label, name=character.name)
        return (
            Message("Will bake {line}", line=line.label)
            if standing
            else Message("{line} has no speaker", line=line.label)
        )
    gone = sum(each.status == Status.OUT_OF_DATE and not each.is_heard for each in found.lines.values())
    changed = free - gone if settings.scope == "ALL" else counts[Status.NEW] + counts[Status.OUT_OF_DATE] - gone
    if gone:
        return Message(
            "Will bake {count} line(s), and remove {gone} that are no longer heard", count=changed, gone=gone
        )
    if settings.scope == "ALL":
        return Message("Will bake all {count} unlocked line(s), and keep your polish", count=free)
    if changed:
        return Message("Will bake {count} of {total} line(s)", count=changed, total=len(found.lines))
    return Message("Will look for changes, and bake only those")


def _can_clear(_context: Context) -> bool:
    operators: Any = bpy.ops
    return bool(operators.lipsync.clear.poll())


def _draw_source(layout: Any, context: Any) -> bool:
    """Returns whether there is one."""
    settings = settings_of(context)
    if settings.source == "FILE":
        _draw_file(layout, settings)
    elif not strip_lines(shot_scene(context)):
        draw_message(layout, context, Message("There is no sound yet"), "INFO")
        column = layout.column(align=True)
        column.operator("lipsync.add_sound", icon="ADD")
        column.operator("lipsync.add_sample", icon="MONKEY")
        return False
    elif settings.source == "DIALOGUE":
        draw_dialogue(layout, context)
    else:
        name, row = pgettext_iface("Strip"), layout.row(align=True)
        with suppress(LipSyncError):
            name = picked_strip_name(context)
        row.prop(settings, "strip", text="", icon="SOUND", placeholder=name)
        row.operator("lipsync.add_sound", text="", icon="ADD")
    _draw_transcript(layout, context)
    return True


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


def _draw_status(layout: Any, context: Context, found: state.Overview) -> None:
    column, counts = layout.column(align=True), Counter(standing.status for standing in found.lines.values())
    for status in (status for status in Status if counts[status]):
        text = pgettext_iface(status.value) + (f": {counts[status]}" if len(found.lines) > 1 else "")
        column.label(text=text, icon=STATUS_ICONS[status], translate=False)
    if counts[Status.OUT_OF_DATE]:
        is_one_line = settings_of(context).source == "DIALOGUE" and settings_of(context).scope == "LINE"
        step = Message("Choose Changed Lines to update") if is_one_line else Message("Click Bake Lip Sync to update")
        draw_message(column, context, step, "BLANK1")
    draw_polish(layout, context, found)


def _draw_notes(layout: Any, context: Context, found: state.Overview) -> None:
    shown = {str(kept_polish(found.kept)), str(waiting_edits(found.replaced))}
    notes = [message for message in state.last_messages if str(message) not in shown]
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [Message("{count} more are in the Info editor", count=len(notes) - MOST_NOTES)]
    if not notes:
        return
    header, body = layout.panel("lipsync_notes")
    header.label(text="Last Result")
    for note in notes if body else ():
        draw_message(body, context, note, "ERROR" if isinstance(note, LipSyncError) else "INFO")
