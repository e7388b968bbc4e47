"""The Mapping sub-panel, its menus, and the summary in the main panel."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.app.translations import pgettext_iface
from bpy.types import Context, Object, UILayout

from ...blender.rig import parts, preset_names
from ...blender.rig.edit.editing import describe
from ...core.messages import Message
from ...core.mouth.movements import JAW_OPEN, MOVEMENTS
from ...core.mouth.stand_ins import stand_in
from ...core.phones import PHONE_EXAMPLES, PHONE_ROWS
from ...core.visemes import EXAMPLES, SHAPES
from ...mapping.preset import DRAWN_KINDS, POSE, ROWS, SHAPE_KEY, STEPPED_KINDS, Preset, Target
from ..context import needed_character
from ..feedback import draw_message
from .drawings import draw_sets
from .operators import KIND_ITEMS
from .properties import FACE_LABELS, MAX_SLIDERS, ROW_EXAMPLES, editor_of
from .state import state_of

_ICONS: dict[str, Any] = {item[0]: item[3] for item in KIND_ITEMS} | {POSE: "POSE_HLT"}


def draw_summary(layout: UILayout, context: Context, character: Object | None) -> None:
    """One or two lines on the mapping found, or else the way to one."""
    if character is None:
        draw_message(layout, context, Message("Select a character"), "INFO")
        layout.operator("lipsync.find_character", icon="VIEWZOOM")
        return
    state = state_of(character)
    column = layout.column(align=True)
    if own := state.mapping.visemes.keys() & SHAPES:
        column.label(text=_title(state.mapping, state.edited), icon="CHECKMARK", translate=False)
    if state.error and not own:
        draw_message(column, context, Message("'{name}' has no mouth shapes", name=character.name), "INFO")
        if any(part.type == "MESH" for part in parts(character)):
            column.operator("lipsync.make_face", icon="SHAPEKEY_DATA")
        column.operator("lipsync.find_character", icon="VIEWZOOM")
    elif state.error:
        draw_message(column, context, state.error, "ERROR")
    elif state.notes:
        column.label(text="Partly usable: see Mapping", icon="INFO")
    elif len(own) < len(SHAPES):
        text = Message("{count} of {total} shapes; the rest are mixed", count=len(own), total=len(SHAPES))
        draw_message(column, context, text, "BLANK1")


def _title(mapping: Preset, edited: bool) -> str:
    name = pgettext_iface(mapping.name or "Jaw Bone")
    return Message("{name} (custom)", name=name).render(pgettext_iface) if edited else name


def _short(target: Target) -> str:
    if target.kind == POSE:
        return Message("Pose ({count})", count=len(target.bones)).render(pgettext_iface)
    name = target.name.rpartition(".")[2] if target.name.rpartition(".")[2][:1].isalpha() else target.name
    if target.value is not None:
        return f"{name} {target.value}"
    return name if target.weight == 1 else f"{name} {target.weight:.2g}"


def _mix_text(mapping: Preset, viseme: str) -> str:
    if targets := mapping.visemes.get(viseme):
        return ", ".join(dict.fromkeys(map(_short, targets)))
    mix = stand_in(viseme, mapping.visemes) if viseme in (*SHAPES, *PHONE_ROWS) else {}
    return "≈ " + " + ".join(mix) if mix else "–"


class LIPSYNC_MT_rig_presets(bpy.types.Menu):
    bl_label = "Preset"
    bl_description = "Choose, save, import or export a preset"

    def draw(self, _context: Context | None) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("lipsync.detect_mapping", icon="VIEWZOOM")
        layout.separator()
        for name in preset_names():
            layout.operator("lipsync.use_preset", text=name).name = name
        layout.separator()
        layout.operator("lipsync.save_preset", icon="FILE_TICK")
        layout.operator("lipsync.import_preset", icon="IMPORT")
        layout.operator("lipsync.export_preset", icon="EXPORT")


class LIPSYNC_MT_add_target(bpy.types.Menu):
    bl_label = "Add Target"
    bl_description = "Add something for this viseme to move"

    def draw(self, _context: Context | None) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for kind, name, _, icon, _ in KIND_ITEMS:
            layout.operator("lipsync.add_target", text=name, icon=icon).kind = kind
        layout.separator()
        layout.operator("lipsync.map_drawings", icon="IMAGE_DATA")


class LIPSYNC_MT_sounds(bpy.types.Menu):
    bl_label = "Shape for One Sound"
    bl_description = "Give a single sound, such as l or w, a shape of its own"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        columns = layout.column_flow(columns=3)
        for row in PHONE_ROWS:
            label = f"{row} · {PHONE_EXAMPLES[row]}"
            columns.prop_enum(editor_of(context), "viseme", row, text=label, translate=False)


def draw_mapping(layout: Any, context: Context) -> None:
    character = needed_character(context)
    state, editor = state_of(character), editor_of(context)
    title = _title(state.mapping, state.edited) if state.mapping.visemes else pgettext_iface("Preset")
    layout.menu("LIPSYNC_MT_rig_presets", text=title, icon="PRESET", translate=False)
    if state.error:
        draw_message(layout, context, state.error, "ERROR")
    for note in state.notes:
        draw_message(layout, context, note, "INFO")
    column = layout.column(align=True)
    column.operator("lipsync.make_face", icon="SHAPEKEY_DATA")
    column.operator("lipsync.make_face", text="Make Face from Marks", icon="PIVOT_INDIVIDUAL").place = True
    if all(target.kind != SHAPE_KEY for _, target in state.mapping.targets()):
        layout.operator("lipsync.map_drawings", icon="IMAGE_DATA")
    draw_sets(layout, character, state)
    rows = [row for row in ROWS if row in (*EXAMPLES, *state.mapping.visemes, editor.viseme)]
    if JAW_OPEN in state.mapping.visemes:
        layout.prop(editor, "plays_movements")
        movements = layout.column()
        movements.active = state.mapping.plays_movements
        _draw_rows(movements, editor, state.mapping, [row for row in rows if row in MOVEMENTS])
        if state.mapping.plays_movements:
            draw_message(layout, context, Message("If you change a viseme, Natural plays the visemes instead"), "INFO")
    _draw_rows(layout, editor, state.mapping, [row for row in rows if row not in MOVEMENTS])
    layout.menu("LIPSYNC_MT_sounds")
    header, body = layout.panel("lipsync_face_rows", default_closed=True)
    header.label(text="Rest of the Face")
    if body:
        _draw_rows(body, editor, Preset("", state.face()), list(FACE_LABELS))
    _draw_targets(layout.box(), editor, state.targets(editor.viseme))
    if any(target.kind in DRAWN_KINDS for _, target in state.mapping.targets()):
        layout.prop(editor, "mouth_set")


def _row_label(row: str) -> str:
    if row in FACE_LABELS:
        return pgettext_iface(FACE_LABELS[row])
    return f"{row} · {pgettext_iface(EXAMPLES[row]) if row in EXAMPLES else ROW_EXAMPLES[row]}"


def _draw_rows(layout: Any, editor: Any, mapping: Preset, visemes: Sequence[str]) -> None:
    column = layout.column(align=True)
    for viseme in visemes:
        split = column.split(factor=0.5, align=True)
        split.prop_enum(editor, "viseme", viseme, text=_row_label(viseme), translate=False)
        row = split.row(align=True)
        mix = row.row()
        mix.active = viseme in mapping.visemes
        mix.label(text="  " + _mix_text(mapping, viseme), translate=False)
        row.operator("lipsync.preview_viseme", text="", icon="HIDE_OFF", emboss=False).viseme = viseme


def _draw_targets(box: Any, editor: Any, targets: Sequence[Target]) -> None:
    box.label(text=Message("Targets of {viseme}", viseme=editor.viseme).render(pgettext_iface), translate=False)
    column = box.column(align=True)
    for index, target in enumerate(targets):
        row = column.row(align=True)
        row.label(icon=_ICONS[target.kind])
        text = _short(target) if target.kind == POSE else describe(target)
        if index >= MAX_SLIDERS or (target.kind in STEPPED_KINDS and target.value is None):
            row.label(text=text, translate=False)
        elif target.kind in STEPPED_KINDS:
            row.prop(editor, "numbers", index=index, text=text, translate=False)
        else:
            row.prop(editor, "weights", index=index, text=text, slider=True, translate=False)
        row.operator("lipsync.remove_target", text="", icon="X").index = index
    row = box.row(align=True)
    row.menu("LIPSYNC_MT_add_target")
    row.operator("lipsync.capture_pose")
