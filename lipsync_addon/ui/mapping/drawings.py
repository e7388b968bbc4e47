"""Mapping a whole sheet or sequence at once, and its sets."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
from bpy.app.translations import pgettext_iface
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object

from ...blender.rig import character_of
from ...blender.rig.drawings import set_up
from ...blender.rig.drawings.set_switch import MOUTH_SET
from ...core.messages import LipSyncError, Message
from ...mapping.library import shipped_presets
from ...mapping.mouth_sets import SKIP, set_names, visemes_of
from ...mapping.preset import SHEET_KINDS, Target
from ...mapping.sheets import MAX_CELLS_ACROSS
from ..context import current_character
from ..feedback import tell
from .operators import KIND_ITEMS, CharacterOperator, kept_alive
from .state import State

_KIND_NAMES = {item[0]: item[1] for item in KIND_ITEMS}


def _sources() -> dict[str, Target]:
    character = current_character(bpy.context)
    found = set_up.sources(character) if character else {}
    return {f"{kind}: {label}": target for (kind, label), target in found.items()}


def _source_items(_operator: Any, _context: Context | None) -> Sequence[tuple[str, str, str]]:
    items = [
        (name, f"{name.partition(': ')[2]} ({pgettext_iface(_KIND_NAMES[target.kind])})", "")
        for name, target in _sources().items()
    ]
    return kept_alive(*items)


def _suggest_grid(operator: Any, _context: Context | None) -> None:
    if (character := current_character(bpy.context)) and (source := _sources().get(operator.source)):
        try:
            operator.columns, operator.rows = set_up.grid_of(character, source)
        except LipSyncError:
            return  # a damaged mapping, which OK reports


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,、]+", text)


class LIPSYNC_OT_map_drawings(CharacterOperator):
    """Say which drawing of a sprite sheet, an image sequence or a Grease Pencil layer is which mouth"""

    bl_idname = "lipsync.map_drawings"
    bl_label = "Map Drawings"

    source: EnumProperty(name="Drawings", description="What chooses the drawing", items=_source_items)
    columns: IntProperty(
        name="Columns",
        description="The sheet's cells from left to right",
        min=1,
        max=MAX_CELLS_ACROSS,
        default=1,
        options={"SKIP_SAVE"},
    )
    rows: IntProperty(
        name="Rows",
        description="The sheet's cells from top to bottom",
        min=1,
        max=MAX_CELLS_ACROSS,
        default=1,
        options={"SKIP_SAVE"},
    )
    order: StringProperty(
        name="Order",
        description="The drawings in order, by Rhubarb's letters, Preston Blair's names or visemes. A dash skips one",
        default="X A B C D E F G H",
    )
    sets: StringProperty(
        name="Sets",
        description="If the drawings repeat for several moods or angles, a name for each",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Any, _event: Event) -> set[Any]:
        if not (names := list(_sources())):
            return self.execute(context)
        self.source = self._suggested_for = names[0]
        _suggest_grid(self, context)
        return set(context.window_manager.invoke_props_dialog(self, width=380))

    def check(self, context: Context | None) -> bool:
        """Another sheet has another grid."""
        if changed := self.source != getattr(self, "_suggested_for", self.source):
            self._suggested_for = self.source
            _suggest_grid(self, context)
        return bool(changed)

    def draw(self, _context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "source")
        if self.source.partition(":")[0] in SHEET_KINDS:
            column = layout.column(align=True)
            column.prop(self, "columns")
            column.prop(self, "rows")
        layout.prop(self, "order")
        layout.prop(self, "sets")

    def change(self, _context: Context, character: Object) -> Message:
        if not (source := _sources().get(self.source)):
            raise LipSyncError(
                "'{name}' has no drawings to choose from: give its image a Mapping node, or use an image sequence",
                name=character.name,
            )
        if source.kind in SHEET_KINDS:
            likely = zip(("columns", "rows"), set_up.grid_of(character, source), strict=True)
            columns, rows = (getattr(self, name) if self.properties.is_property_set(name) else n for name, n in likely)
            source = replace(source, grid=(columns, rows))
        names, sets = _words(self.order), _words(self.sets)
        tell(self, set_up.map_drawings(character, source, names, sets))
        used = {name for _, name in visemes_of(names, shipped_presets())}
        if unused := [name for name in names if name not in (*used, SKIP)]:
            return Message("Mapped the drawings, but no sound shows {names}", names=", ".join(unused))
        return Message("Mapped the drawings of '{name}'", name=source.name)


class LIPSYNC_OT_set_up_mouth_sets(CharacterOperator):
    """Give the character a Mouth Set to key, which changes the set that shows with no new bake"""

    bl_idname = "lipsync.set_up_mouth_sets"
    bl_label = "Set Up Mouth Sets"

    def change(self, _context: Context, character: Object) -> Message:
        tell(self, set_up.set_up_sets(character))
        return Message("Bake once more, then key Mouth Set as you like")


def draw_sets(layout: Any, character: Object, state: State) -> None:
    whole = character_of(character)
    if not set_names(state.mapping):
        return
    if state.has_switch:
        split = layout.split(factor=0.5)
        split.label(text="Mouth Set")
        split.prop(whole, f'["{MOUTH_SET}"]', text="")
    else:
        layout.operator("lipsync.set_up_mouth_sets", icon="RENDERLAYERS")
