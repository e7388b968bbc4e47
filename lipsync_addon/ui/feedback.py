"""Telling the user: translated reports and wrapped labels."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.app.translations import pgettext_iface, pgettext_rpt
from bpy.types import Context

from ..core.messages import Message

_PIXELS_PER_LETTER = 6.6


def refuse(operator: bpy.types.Operator, error: Message) -> set[Any]:
    operator.report({"ERROR"}, error.render(pgettext_rpt))
    redraw()
    return {"CANCELLED"}


def tell(operator: bpy.types.Operator, messages: Sequence[Message]) -> set[Any]:
    # The status bar shows the last report, and the first message is the summary.
    for message in reversed(messages):
        operator.report({"INFO"}, message.render(pgettext_rpt))
    redraw()
    return {"FINISHED"}


def draw_message(layout: Any, context: Context, message: Message, icon: str) -> None:
    scale = context.preferences.system.ui_scale if context.preferences else 1
    pixels = (context.region.width if context.region else 300) / (scale or 1) - 70
    letters = int(pixels / _PIXELS_PER_LETTER / (1 if pgettext_iface(message.template).isascii() else 1.8))
    column = layout.column(align=True)
    wrapped = textwrap.fill(message.render(pgettext_iface), max(letters, 10))
    for number, line in enumerate(re.sub(r"\n([。、」]+)", r"\1\n", wrapped).splitlines()):  # no line begins with those
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def redraw(timelines: bool = True) -> None:
    """The sidebars, and the editors that show cues. The 3D view itself is left alone, as it can be slow."""
    manager: Any = bpy.context.window_manager
    for area in (area for window in manager.windows for area in window.screen.areas):
        for region in area.regions:
            if (region.type == "UI" and area.type in ("VIEW_3D", "SEQUENCE_EDITOR")) or (
                timelines
                and region.type in ("WINDOW", "HEADER")
                and area.type in ("DOPESHEET_EDITOR", "SEQUENCE_EDITOR")
            ):
                region.tag_redraw()
