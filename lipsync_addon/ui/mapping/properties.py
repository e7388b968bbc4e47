"""The editor's controls. The sliders store nothing: they read and write the character's mapping."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty, IntVectorProperty, StringProperty

from ...blender.rig.drawings.set_up import follow_mapping
from ...blender.rig.edit.editing import change_targets, play_movements
from ...core import face
from ...core.mouth.movements import MOVEMENT_EXAMPLES
from ...core.phones import PHONE_EXAMPLES
from ...core.visemes import EXAMPLES, MAX_WEIGHT
from ...mapping.mouth_sets import set_names
from ...mapping.preset import ROWS
from ..context import current_character
from .state import state_of

_EDITOR = "lipsync_mapping_editor"
# The longest vector property that Blender allows.
MAX_SLIDERS = 32
ROW_EXAMPLES = EXAMPLES | PHONE_EXAMPLES | MOVEMENT_EXAMPLES
VISEME_ITEMS = [(row, row, ROW_EXAMPLES[row]) for row in ROWS]
FACE_LABELS = {
    face.BLINK: "Eyes Shut",
    face.EYES_OPEN: "Eyes Open (Drawing)",
    face.BROWS_UP: "Brows Up",
    face.SMILING_EYES: "Smiling Eyes",
    face.BROWS_DOWN: "Brows Down",
    face.LOOK_LEFT: "Look Left",
    face.LOOK_RIGHT: "Look Right",
    face.LOOK_UP: "Look Up",
    face.LOOK_DOWN: "Look Down",
    face.HEAD_LEFT: "Head Left",
    face.HEAD_DOWN: "Head Down",
    face.HEAD_TILT: "Head Tilt",
    **{row: emotion.capitalize() for emotion, row in face.EMOTION_ROWS.items()},
}
VISEME_ITEMS += [(row, FACE_LABELS[row], FACE_LABELS[row]) for row in face.FACE_ROWS]


def _read(editor: "MappingEditor", field: str) -> list[Any]:
    character = current_character(bpy.context)
    targets = state_of(character).targets(editor.viseme) if character else ()
    return ([vars(target)[field] or 0 for target in targets] + [0] * MAX_SLIDERS)[:MAX_SLIDERS]


def _write(editor: "MappingEditor", field: str, values: Sequence[float]) -> None:
    if character := current_character(bpy.context):
        change_targets(character, editor.viseme, field, [round(value, 4) for value in values])
        follow_mapping(character)


def _plays_movements(_editor: "MappingEditor") -> bool:
    character = current_character(bpy.context)
    return not character or state_of(character).mapping.plays_movements


def _play_movements(_editor: "MappingEditor", plays: bool) -> None:
    if character := current_character(bpy.context):
        play_movements(character, plays)


def _set_names() -> list[str]:
    character = current_character(bpy.context)
    return set_names(state_of(character).mapping) if character else []


class MappingEditor(bpy.types.PropertyGroup):
    viseme: EnumProperty(
        name="Viseme", description="The viseme to edit", items=VISEME_ITEMS, default="aa", options=set()
    )
    mouth_set: StringProperty(
        name="Add to Set",
        description="The mood or angle that drawings added from now on belong to. Leave it empty for one set",
        search=lambda _editor, _context, _typed: _set_names(),
        options=set(),
    )
    plays_movements: BoolProperty(
        name="Jaw and lips, for Natural",
        description="Natural plays these rows. When off, they are kept and it plays the visemes",
        options=set(),
        get=_plays_movements,
        set=_play_movements,
    )
    weights: FloatVectorProperty(
        name="Weight",
        description="How far this viseme moves the target",
        size=MAX_SLIDERS,
        min=-MAX_WEIGHT,
        max=MAX_WEIGHT,
        soft_min=0,
        soft_max=1,
        options=set(),
        get=lambda editor: _read(editor, "weight"),
        set=lambda editor, values: _write(editor, "weight", values),
    )
    numbers: IntVectorProperty(
        name="Number",
        description="The index, cell or frame of this viseme's drawing",
        size=MAX_SLIDERS,
        min=-100_000,
        max=100_000,
        options=set(),
        get=lambda editor: _read(editor, "value"),
        set=lambda editor, values: _write(editor, "value", values),
    )


def editor_of(context: bpy.types.Context) -> MappingEditor:
    editor: MappingEditor = getattr(context.scene, _EDITOR)
    return editor


def register(undo: ExitStack) -> None:
    setattr(bpy.types.Scene, _EDITOR, bpy.props.PointerProperty(type=MappingEditor))
    undo.callback(delattr, bpy.types.Scene, _EDITOR)
