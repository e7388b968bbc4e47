"""Changes to a character's mapping. The first change makes what was detected the character's own."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Matrix

from ....core.face import BLINK, EYES_OPEN, FACE_ROWS
from ....core.messages import LipSyncError
from ....core.mouth.movements import MOVEMENTS
from ....core.visemes import SHAPES
from ....mapping.detect import portable
from ....mapping.library import find_preset, read_preset, shipped_presets, user_preset_path, user_presets, write_preset
from ....mapping.movement_rows import with_row
from ....mapping.phone_rows import still
from ....mapping.preset import (
    ACTION,
    FRAME,
    INDEX,
    JAW,
    NUMBERED_KINDS,
    POSE,
    PROPERTY,
    SHAPE_KEY,
    SHEET_KINDS,
    TEXTURE_KINDS,
    Preset,
    Target,
)
from ....mapping.preset_json import dump_preset
from ..bones.poses import current_pose
from ..character import parts_and_armatures
from ..detect.face import chosen_rows, editable_face, find_face_rig
from ..detect.inventory import all_holders
from ..detect.search import apply_preset, edited_mapping, edited_mouth, find_mapping
from ..drawings.grease_pencil import prepare_drawings
from ..drawings.sources import drawings_of, texture_sources, with_likely_grid
from ..rig import find_rig
from .preview import end_preview, start_preview
from .store import preset_folder, store_mapping


def editable_mapping(character: Object) -> Preset:
    """The character's mapping in its own names."""
    if (edited := edited_mouth(character)) and not edited.signs:
        return edited
    return portable(find_mapping(character).mapping, all_holders(parts_and_armatures(character)))


def _set_targets(character: Object, viseme: str, targets: Sequence[Target]) -> None:
    if viseme in FACE_ROWS:
        own = edited_mapping(character) or Preset(character.name, {})
        store_mapping(character, replace(own, face={**chosen_rows(character), viseme: tuple(targets)}))
        return
    _store_mouth(character, with_row(editable_mapping(character), viseme, tuple(targets)))


def play_movements(character: Object, plays: bool) -> None:
    _store_mouth(character, replace(editable_mapping(character), plays_movements=plays))


def _store_mouth(character: Object, mapping: Preset) -> None:
    store_mapping(character, replace(mapping, name=mapping.name or character.name))


def _targets(character: Object, viseme: str) -> list[Target]:
    rows = editable_face(character) if viseme in FACE_ROWS else editable_mapping(character).visemes
    return list(rows.get(viseme, ()))


def describe(target: Target) -> str:
    """The target's name, after its bone or object where it has one."""
    place = target.mouth_set or target.bone or target.object
    return f"{place}: {target.name}" if place and place != target.name else target.name


def choices(character: Object, kind: str) -> dict[str, Target]:
    """The character's possible targets of one kind, by their descriptions."""
    if kind in TEXTURE_KINDS:
        sources = texture_sources(parts_and_armatures(character), kind)
        return {describe(source) + (f": {source.node}" if source.node else ""): source for source in sources}
    found = {}
    for holder in all_holders(parts_and_armatures(character)):
        if holder.kind == (PROPERTY if kind == INDEX else kind):
            for name in holder.names:
                target = holder.take(Target(name, kind), name)
                # A shape key is chosen once for the head, the teeth and the tongue.
                target = replace(target, object="") if kind in (SHAPE_KEY, ACTION, JAW) else target
                found[describe(target) + (" (data)" if target.on_data else "")] = target
    return found


def add_target(character: Object, viseme: str, target: Target) -> None:
    if target.kind == ACTION:
        # The mapping holds only its name, which would not keep it in the file.
        if action := bpy.data.actions.get((target.name, None)):
            action.use_fake_user = True
    elif target.kind in NUMBERED_KINDS:
        target = _next_drawing(character, target)
    others = [other for other in _targets(character, viseme) if not _is_same(other, target)]
    _set_targets(character, viseme, [*others, target])


def _next_drawing(character: Object, source: Target) -> Target:
    """The first that no viseme shows yet."""
    part = next(obj for obj in parts_and_armatures(character) if obj.name == (source.object or source.name))
    if source.kind == FRAME:
        prepare_drawings(part)
    every = (target for _, target in editable_mapping(character).targets())
    mapped = [target for target in every if (target.kind, target.name) == (source.kind, source.name)]
    source = replace(source, grid=mapped[0].grid) if mapped else with_likely_grid(source, part)
    drawings, taken = drawings_of(source, part) or [replace(source, value=1)], {target.value for target in mapped}
    return next((drawing for drawing in drawings if drawing.value not in taken), drawings[0])


def _is_same(first: Target, second: Target) -> bool:
    first = replace(first, object=first.object or second.object) if first.kind in TEXTURE_KINDS else first
    return replace(first, weight=second.weight, value=second.value, bones=second.bones) == second


def _on_its_sheet(target: Target) -> Target:
    last = target.grid[0] * target.grid[1] - 1
    return replace(target, value=min(max(target.value or 0, 0), last)) if target.kind in SHEET_KINDS else target


def remove_target(character: Object, viseme: str, index: int) -> None:
    targets = _targets(character, viseme)
    _set_targets(character, viseme, [target for position, target in enumerate(targets) if position != index])


def change_targets(character: Object, viseme: str, field: str, values: Sequence[Any]) -> None:
    """Sets the weight or the value of each of a viseme's targets."""
    targets = [
        replace(target, **{field: values[index]}) if index < len(values) and vars(target)[field] is not None else target
        for index, target in enumerate(_targets(character, viseme))
    ]
    _set_targets(character, viseme, [_on_its_sheet(target) for target in targets])


def capture_pose(character: Object, viseme: str, bones: Sequence[PoseBone]) -> int:
    """Makes the present pose of these bones the viseme's, and returns how many of them are posed.

    They go back to rest, or the last viseme captured would stay on the face between lines.
    """
    end_preview()
    posed = {obj: current_pose(bone for bone in bones if bone.id_data == obj) for obj in parts_and_armatures(character)}
    captured = [Target(viseme, POSE, object=obj.name, bones=poses) for obj, poses in posed.items() if poses]
    if not captured:
        raise LipSyncError("No selected bone of '{name}' is posed: pose the mouth first", name=character.name)
    # The pose as it stands already includes the jaw.
    kept = [target for target in _targets(character, viseme) if target.kind not in (POSE, JAW)]
    _set_targets(character, viseme, [*kept, *captured])
    for bone in bones:
        if bone.id_data in posed:
            bone.matrix_basis = Matrix()
    return sum(len(target.bones) for target in captured)


def preview(character: Object, viseme: str) -> None:
    if viseme in FACE_ROWS:
        shown = {EYES_OPEN: np.array([float(viseme != BLINK)]), viseme: np.ones(1)}
        start_preview(find_face_rig(character).channels(shown), 0)
        return
    frames = still(viseme)
    if viseme in MOVEMENTS:  # it shows even while the visemes are played
        mapping = replace(editable_mapping(character), plays_movements=True)
        rig = find_rig(character, mapping, (*frames.columns, *MOVEMENTS))
    else:
        rig = find_rig(character, columns=frames.columns)
    start_preview(rig.channels(frames), 0)


def use_preset(character: Object, name: str) -> None:
    """Makes a preset the character's mapping, unless nothing of it matches."""
    preset = find_preset(name, preset_folder())
    if not apply_preset(preset, parts_and_armatures(character)).mapping.visemes.keys() & SHAPES:
        find_rig(character, name)  # raises, with the names that were looked for
    store_mapping(character, preset)


def export_preset(character: Object, path: Path, name: str) -> None:
    mapping = editable_mapping(character)
    if not mapping.visemes:
        raise LipSyncError("'{name}' has no mapping to save yet", name=character.name)
    write_preset(replace(mapping, name=name, face=chosen_rows(character)), path)


def save_preset(character: Object, name: str) -> None:
    """Adds the character's mapping to the user's presets, in place of one of that name."""
    name = name.strip()
    if not name or any(preset.name == name for preset in shipped_presets()):
        raise LipSyncError("Give the preset a name of its own")
    export_preset(character, user_preset_path(name, preset_folder()), name)


def import_preset(path: Path) -> str:
    """Copies a file into the user's presets and returns its name there, numbered if another has that name."""
    preset, folder = read_preset(path), preset_folder()
    known = {other.name: dump_preset(other) for other in (*shipped_presets(), *user_presets(folder))}
    for number in count(2):
        if known.get(preset.name) == dump_preset(preset):
            break
        if preset.name not in known:
            write_preset(preset, user_preset_path(preset.name, folder))
            break
        preset = replace(preset, name=f"{preset.name.removesuffix(f' {number - 1}')} {number}")
    return preset.name
