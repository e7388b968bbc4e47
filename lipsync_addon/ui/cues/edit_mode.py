"""Edit Words: the mode in which one editor's clicks and keys go to the words instead of its keys or strips."""

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.app import handlers
from bpy.types import Context

from ...blender.storage import take_store
from ...core.messages import LipSyncError
from ..base import Operator
from .shown_line import shown_line

# Blender 4.5 has a class of its own for the Timeline's menus.
_MENUS = ("DOPESHEET_MT_editor_menus", "TIME_MT_editor_menus", "GRAPH_MT_editor_menus", "SEQUENCER_MT_editor_menus")
RULER, LOWEST = 24, 12  # pixels at an interface scale of 1, of the ruler and of a row that is squeezed in

_spaces: set[int] = set()  # not stored, so that no file opens in the mode and no undo step enters it


def is_on(area: Any) -> bool:
    return bool(area and area.spaces.active) and shows_time(area) and area.spaces.active.as_pointer() in _spaces


def has_takes() -> bool:
    return next(take_store.entries(), None) is not None


def shows_time(area: Any) -> bool:
    is_sequencer = area.type == "SEQUENCE_EDITOR" and area.spaces.active.view_type != "PREVIEW"
    return bool(is_sequencer or area.type == "DOPESHEET_EDITOR" or area.ui_type == "FCURVES")


def _area_of(context: Any) -> Any:
    """The editor that the button is in, or else the one that is in the mode, or else the largest."""
    areas = filter(shows_time, context.screen.areas if context.screen else ())
    return max(areas, key=lambda area: (area == context.area, is_on(area), area.width * area.height), default=None)


class LIPSYNC_OT_edit_words(Operator):
    """Select, drag, retype and delete words in the Timeline, Graph Editor or Sequencer, instead of keys or strips"""

    bl_idname = "lipsync.edit_words"
    bl_label = "Edit Words"
    bl_options = set()

    def run(self, context: Any) -> None:
        if not (area := _area_of(context)):
            raise LipSyncError("Open a Timeline, Dope Sheet, Graph Editor or Sequencer first")
        if not is_on(area):
            shown_line(context)  # raises if there are no words to edit
        _spaces.symmetric_difference_update([area.spaces.active.as_pointer()])
        for each in context.screen.areas:
            each.tag_redraw()


def draw_switch(layout: Any, context: Context) -> None:
    layout.operator("lipsync.edit_words", icon="GREASEPENCIL", depress=is_on(_area_of(context)))


def _draw_in_header(menu: Any, context: Any) -> None:
    if is_on(context.area) or (has_takes() and shows_time(context.area)):
        menu.layout.separator()
        draw_switch(menu.layout, context)
        if is_on(context.area):
            height = next(region.height for region in context.area.regions if region.type == "WINDOW")
            if height < (RULER + LOWEST) * context.preferences.system.ui_scale:
                menu.layout.label(text="Make this editor taller to see the words", icon="INFO")
            else:
                menu.layout.label(text="Esc to leave", icon="BLANK1")


@handlers.persistent
def _leave(*_arguments: object) -> None:
    _spaces.clear()


HANDLERS = ((handlers.load_post, _leave),)


def register(undo: ExitStack) -> None:
    undo.callback(_leave)
    for menu in (getattr(bpy.types, name) for name in _MENUS if hasattr(bpy.types, name)):
        menu.append(_draw_in_header)
        undo.callback(menu.remove, _draw_in_header)
