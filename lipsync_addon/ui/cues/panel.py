"""The Words sub-panel. Its list is a window that follows the playhead, so a long take costs no more to draw."""

from typing import Any

from bpy.app.translations import pgettext_iface
from bpy.types import Context

from ...core.edits.cues import UNSURE
from ...core.edits.words import LEAST_AMOUNT, MOST_AMOUNT, Span, amount_of
from ...core.messages import LipSyncError, Message
from ...core.visemes import EXAMPLES, SHAPES
from ...core.words import Guess
from ..context import current_settings, settings_of
from ..feedback import draw_message
from .edit_mode import draw_switch
from .gestures import draw_gestures
from .shown_line import ShownLine, shown_line
from .vocalisations import MENU

ROWS, WORD_ROWS = 7, 5
NUDGES = (("Start", 1, 0), ("Move", 1, 1), ("End", 0, 1))
AMOUNT_STEP = 0.25


def draw_cues(layout: Any, context: Context) -> None:
    try:
        shown = shown_line(context)
        active = shown.active
    except LipSyncError as missing:
        draw_message(layout, context, missing, "INFO")
        row = layout.row(align=True)
        row.operator("lipsync.analyse", icon="SOUND")
        row.operator("lipsync.add_cue", icon="ADD")
        layout.menu(MENU, icon="OUTLINER_OB_SPEAKER")
        return
    has_edits = shown.directions.has_edits
    layout.label(text=shown.line.label, icon="GREASEPENCIL" if has_edits else "SOUND", translate=False)
    draw_switch(layout, context)
    if shown.line.source.is_sound and shown.take.words and not shown.line.source.transcript.strip():
        layout.operator("lipsync.make_transcript", icon="TEXT")
    _draw_list(layout.column(align=True), shown, active)
    _draw_selection(layout, shown)
    if current_settings(context).face.enabled:
        draw_gestures(layout)
    column = layout.column(align=True)
    grid = column.grid_flow(row_major=True, columns=7, even_columns=True, align=True)
    for shape in SHAPES:
        pressed = shape == shown.cues[active].viseme
        grid.operator("lipsync.set_viseme", text=shape, depress=pressed, translate=False).viseme = shape
    row = column.row(align=True)
    row.operator("lipsync.split_cue", text="Split")
    row.operator("lipsync.join_cues", text="Join")
    row = column.row(align=True)
    row.operator("lipsync.add_cue")
    row.operator("lipsync.delete_cue")
    layout.prop(settings_of(context), "show_cues")
    column = layout.column(align=True)
    column.operator("lipsync.analyse", text="Analyse Again", icon="FILE_REFRESH")
    if has_edits:
        column.operator("lipsync.replace_edits", icon="LOOP_BACK")


def _draw_selection(layout: Any, shown: ShownLine) -> None:
    """The buttons that work on words as well as on cues."""
    tier, places = shown.target
    column = layout.column(align=True)
    if len(places) > 1:
        column.label(text=Message("{count} selected", count=len(places)).render(pgettext_iface), translate=False)
    elif tier == "vocalisations":
        column.label(text=shown.take.vocalisations[places[0]].kind.title(), icon="OUTLINER_OB_SPEAKER")
    amount, row = amount_of(shown.take, shown.target_words[0]), column.row(align=True)
    for step, icon in ((-AMOUNT_STEP, "REMOVE"), (0, "NONE"), (AMOUNT_STEP, "ADD")):
        row.operator_context = "EXEC_DEFAULT" if step else "INVOKE_DEFAULT"
        text = "" if step else f"{pgettext_iface('Word Amount')} {amount:.2f}"
        button = row.operator("lipsync.set_amount", text=text, icon=icon, translate=False)
        button.amount = min(max(amount + step, LEAST_AMOUNT), MOST_AMOUNT)
    row = column.row(align=True)
    row.operator_context = "INVOKE_DEFAULT"
    row.operator("lipsync.retype", icon="SMALL_CAPS")
    row.operator("lipsync.delete_selection", text="Delete", icon="TRASH")
    column.menu(MENU, icon="OUTLINER_OB_SPEAKER")
    row = layout.row()
    for label, start, end in NUDGES:
        column = row.column(align=True)
        column.label(text=label)
        pair = column.grid_flow(columns=2, even_columns=True, align=True)
        for frames, arrow in ((-1, "◀"), (1, "▶")):
            seconds = shown.after_frames(shown.tier(tier)[places[0]].start, frames)
            is_one_cue = tier == "cues" and len(places) == 1
            nudge = pair.operator(
                "lipsync.nudge_cue" if is_one_cue else "lipsync.move_selection", text=arrow, translate=False
            )
            nudge.start, nudge.end = start * seconds, end * seconds


def _draw_list(column: Any, shown: ShownLine, active: int) -> None:
    box, row = column.box().column(align=True), column.row(align=True)
    if shown.heard("words"):
        middle, rows, go_to = shown.nearest("words", sum(shown.cues[active][:2]) / 2), WORD_ROWS, "lipsync.go_to_word"
        _draw_words(box, shown, middle, active)
    else:
        middle, rows, go_to = active, ROWS, "lipsync.go_to_cue"
        _draw_cue_rows(box, shown, _window(shown.heard(), active, ROWS), active)
    row.operator(go_to, text="", icon="TRIA_UP").index = middle - rows
    row.operator(go_to, text="", icon="TRIA_DOWN").index = middle + rows
    row.operator("lipsync.next_unsure", icon="QUESTION")


def _draw_words(box: Any, shown: ShownLine, opened: int, active: int) -> None:
    """One word is open. It also shows the cues beside it that are in no word."""
    words, (tier, chosen) = shown.take.words, shown.target
    for index in _window(shown.heard("words"), opened, WORD_ROWS):
        word, is_chosen = words[index], tier == "words" and index in chosen
        amount = amount_of(shown.take, word)
        text = word.text + "?" * isinstance(word, Guess) + (f"  ×{amount:g}" if amount != 1 else "")
        cells = (str(shown.frame_of(word)), "DOWNARROW_HLT" if index == opened else "RIGHTARROW"), (text, "NONE")
        _draw_row(box, "lipsync.go_to_word", index, cells, is_chosen)
        if index == opened:
            start, end = shown.line.heard
            start = words[index - 1].end if index > shown.heard("words").start else start
            end = words[index + 1].start if index + 1 < shown.heard("words").stop else end
            inner = box.split(factor=0.08)
            inner.separator()
            places = _window(shown.mostly_in("cues", Span(start, end)), active, ROWS)
            _draw_cue_rows(inner.column(align=True), shown, places, active)


def _draw_cue_rows(box: Any, shown: ShownLine, places: range, active: int) -> None:
    for index in places:
        cue = shown.cues[index]
        cells = (
            (str(shown.frame_of(cue)), "QUESTION" if cue.confidence < UNSURE else "BLANK1"),
            (f"{cue.viseme} · {pgettext_iface(EXAMPLES[cue.viseme])}", "NONE"),
        )
        _draw_row(box, "lipsync.go_to_cue", index, cells, index == active, is_pressed=shown.target[0] == "cues")


def _draw_row(box: Any, operator: str, index: int, cells: Any, is_current: bool, is_pressed: bool = True) -> None:
    split, look = box.split(factor=0.35, align=True), {"emboss": is_current, "depress": is_current and is_pressed}
    for text, icon in cells:
        split.operator(operator, text=text, icon=icon, translate=False, **look).index = index


def _window(places: range, middle: int, rows: int) -> range:
    first = max(min(middle - rows // 2, places.stop - rows), places.start)
    return range(first, min(first + rows, places.stop))
