"""Finds the controls of a character's eyelids, brows, eyes, head and emotions. It changes nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ....core.face import BLINK, EMOTION_ROWS, EYES_OPEN
from ....core.messages import LipSyncError, Message, listed
from ....mapping.bones.skeleton import Skeleton
from ....mapping.detect import Holder, locate, portable
from ....mapping.face.bones import Head, face_poses, find_head
from ....mapping.face.detect import Rows, detect_face, named_targets
from ....mapping.face.recipes import MOVEMENT_NAMES
from ....mapping.face.rig import FaceRig
from ....mapping.library import find_preset, user_presets
from ....mapping.preset import DRAWN_KINDS, LAYER, OBJECT, POSE, Preset, Target
from ....mapping.retarget import Control
from ...keys import obstacles
from ...keys.actions import current_layer
from ..bones.skeleton import read_skeleton
from ..bones.skin import Skins
from ..character import character_of, parts_and_armatures
from ..edit.store import preset_folder
from ..rig import plain_control
from ..vrm import FACE_EXPRESSIONS, expressions, held_if_binary, look_shares, vrm_expressions
from ..wiring import wire_up
from . import inventory
from .measuring import face_shapes
from .search import edited_mapping, find_mapping, read_by_drivers


def find_face_rig(character: Object, preset: str | Preset | None = None) -> FaceRig:
    """A control that cannot be keyed, or would not move, is left out and named."""
    objects = parts_and_armatures(character)
    mapping, missing = face_mapping(character, preset)
    controllers = [*objects, *parts_and_armatures(character_of(character))]
    wires = wire_up(
        held_if_binary(mapping, objects, FACE_EXPRESSIONS).targets(), objects, controllers, FACE_EXPRESSIONS
    )
    controls = [plain_control(wire, False) for wire in wires]
    stopped = {control: why for control in controls if (why := control.obstacle or _curve_obstacle(control))}
    notes = list(stopped.values())
    notes += (
        Message(
            "The expression '{name}' stops speech or blinks: set its overrides to None to use it", name=each.place.name
        )
        for each in expressions(objects, FACE_EXPRESSIONS)
        if each.overrides and each.binds and each.row in EMOTION_ROWS.values() and each.row not in mapping.visemes
    )
    if missing:
        notes.append(Message("Targets of the mapping that the character lacks: {names}", names=listed(missing)))
    return FaceRig([control for control in controls if control.keyed and control not in stopped], tuple(notes))


def face_mapping(character: Object, preset: str | Preset | None = None) -> tuple[Preset, tuple[str, ...]]:
    """The face's rows as the `visemes` of a preset, and the targets that are lacking. A chosen row comes first."""
    objects, chosen = parts_and_armatures(character), chosen_rows(character, preset)
    located, missing = locate(Preset("", chosen), inventory.all_holders(objects) if chosen else [])
    detected = {row: targets for row, targets in _detected(character, objects).items() if row not in chosen}
    if BLINK in chosen and all(target.kind not in DRAWN_KINDS for target in chosen[BLINK]):
        detected.pop(EYES_OPEN, None)  # nothing would show in its place
    return Preset("", detected | dict(located.visemes)), missing


def editable_face(character: Object) -> Rows:
    """In the character's own names."""
    found = portable(face_mapping(character)[0], inventory.all_holders(parts_and_armatures(character)))
    return {**found.visemes, **chosen_rows(character)}


def chosen_rows(character: Object, preset: str | Preset | None = None) -> Rows:
    """Those of the preset that is named, over those edited on the character or saved in a preset that finds it."""
    named = find_preset(preset, preset_folder()) if isinstance(preset, str) else preset
    own = edited_mapping(character) or edited_mapping(character_of(character))
    if own is None and (saved := [each for each in user_presets(preset_folder()) if each.face]):
        found = find_mapping(character).mapping.name
        own = next((each for each in saved if each.name == found), None)
    return {**(own.face if own else {}), **(named.face if named else {})}


def heads(objects: Sequence[Object], any_prefix: bool = True) -> list[tuple[Object, Skeleton, Head]]:
    """The armatures that have a head or eyes. One that deforms nothing, such as Rigify's metarig, comes last."""
    found = []
    for obj in (obj for obj in objects if obj.pose):
        skeleton = read_skeleton(obj)
        if head := find_head(skeleton, np.array(obj.matrix_world)[2, :3], any_prefix):
            found.append((obj, skeleton, head))
    used: set[Any] = {getattr(modifier, "object", None) for obj in objects for modifier in obj.modifiers}
    return sorted(found, key=lambda each: each[0] not in used)


def _detected(character: Object, objects: Sequence[Object]) -> Rows:
    keys = inventory.shape_key_holders(objects)
    sliders = [*read_by_drivers(inventory.property_holders(objects), objects), *keys]
    drawings = [holder for holder in inventory.drawing_holders(objects) if holder.kind in (LAYER, OBJECT)]
    has_lids = bool(named_targets(MOVEMENT_NAMES["blink"], sliders))
    bones = {
        name: [Target(name, POSE, look_shares(obj).get(f"[{name}]", 1.0), object=obj.name, bones=poses)]
        for obj, skeleton, head in heads(objects)[:1]
        for name, poses in face_poses(skeleton, head, None if has_lids else Skins(obj, objects).near).items()
    }
    rows = detect_face(sliders, drawings, bones, lambda: face_shapes(find_mapping(character).mapping, objects))
    return _with_expressions(rows, objects, keys)


def _with_expressions(rows: Rows, objects: Sequence[Object], keys: Sequence[Holder]) -> Rows:
    """A VRM's own emotion is used unless more keys were found for it, as VRoid's for each part of the face are.

    The add-on resets the keys of an expression that does not show, so those of one that may not show are left alone.
    """
    barred = [each for each in expressions(objects, FACE_EXPRESSIONS) if each.overrides]
    own = dict(locate(vrm_expressions(objects, FACE_EXPRESSIONS), keys)[0].visemes)
    for row, targets in rows.items():
        if row in EMOTION_ROWS.values():
            targets = tuple(target for target in targets if not any(each.binds_key(target) for each in barred))
            if len({each.name for each in targets}) <= len({each.name for each in own.get(row, ())}):
                continue
        own[row] = targets
    return own


def _curve_obstacle(control: Control) -> Message | None:
    """A locked, muted or cycling curve is the artist's, and no reason to leave the mouth unbaked."""
    owner, path, item = control.address
    if layer := current_layer(owner):
        names = [(path, index) for index in (range(4) if control.rotation_mode else [item])]
        try:
            obstacles.check_unlocked(layer, names, control.part)
            obstacles.check_plays(layer, names, control.part)
        except LipSyncError as error:
            return Message.of(error)
    return None
