"""Finds a character's mapping: the one asked for, the one edited on it, or the one that its names suggest."""

from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Object

from ....core.mouth.movements import MOVEMENTS
from ....core.phones import PHONE_ROWS
from ....core.visemes import SHAPES, TONGUE_UP
from ....mapping.detect import Holder, detect, locate, tongue_targets
from ....mapping.library import find_preset, shipped_presets, user_presets
from ....mapping.lip_keys import with_lip_keys
from ....mapping.preset import ACTION, JAW, TEXTURE_KINDS, Preset, gathered
from ....mapping.preset_json import parse_preset
from ..bones.pose_actions import action_holders
from ..character import character_of, parts_and_armatures
from ..drivers import all_drivers, targets_of
from ..edit.store import preset_folder, stored_text
from ..vrm import vrm_expressions
from . import inventory
from .bone_face import with_bones
from .drawings import found_sets, found_texture
from .measuring import face_shapes
from .other_addons import found_blocks


class Found(NamedTuple):
    mapping: Preset  # with exact names and an object for each target; empty where nothing was found
    asked: Preset | None = None  # the preset that was named or edited
    missing: tuple[str, ...] = ()  # its targets that the character lacks


def edited_mapping(obj: Object) -> Preset | None:
    text = stored_text(obj)
    return parse_preset(text, obj.name) if text else None


def edited_mouth(obj: Object) -> Preset | None:
    """A mapping in which only the face was edited leaves the mouth to be detected."""
    edited = edited_mapping(obj)
    return edited if edited and (edited.visemes or not edited.face) else None


def find_mapping(character: Object, preset: str | Preset | None = None) -> Found:
    objects = parts_and_armatures(character)
    if preset is not None:
        return apply_preset(find_preset(preset, preset_folder()) if isinstance(preset, str) else preset, objects)
    if edited := edited_mouth(character):
        return apply_preset(edited, objects)
    if edited := edited_mouth(whole := character_of(character)):
        found = apply_preset(edited, parts_and_armatures(whole))
        names = {obj.name for obj in objects}
        own = [pair for pair in found.mapping.targets() if (pair[1].object or pair[1].name) in names]
        return found._replace(mapping=edited.with_targets(own))
    return Found(_detected(objects))


def apply_preset(preset: Preset, objects: Sequence[Object]) -> Found:
    if preset.signs:
        return Found(_by_names(objects, [preset], forced=True), preset)
    mapping, missing = locate(preset, inventory.all_holders(objects))
    return Found(mapping, preset, missing)


def _detected(objects: Sequence[Object]) -> Preset:
    own = user_presets(preset_folder())
    families = [*(preset for preset in own if preset.signs), *shipped_presets()]
    named, keys = _by_names(objects, families), inventory.shape_key_holders(objects)
    candidates = [named]
    if (vrm := vrm_expressions(objects)).visemes:
        candidates.insert(0, gathered(vrm.name, [*locate(vrm, keys)[0].targets(), *tongue_targets(keys)]))
    best = max(candidates, key=_shapes_covered)
    # A preset saved for one rig finds that rig again, but does not take over every rig of a known family.
    for preset in own:
        # Many a modelled head has a material of the same name as a sheet's.
        if _shapes_covered(best) and all(target.kind in TEXTURE_KINDS for _, target in preset.targets()):
            continue
        if not preset.signs and not (found := apply_preset(preset, objects)).missing:
            best = max(best, found.mapping, key=_distinct_targets)
    if not _shapes_covered(best):
        return with_bones(best, objects)
    return with_lip_keys(best, keys, lambda: face_shapes(best, objects)) if best is named else best


def _shapes_covered(mapping: Preset) -> int:
    return len(mapping.visemes.keys() & SHAPES)


def _distinct_targets(mapping: Preset) -> list[int]:
    """Those of phones only settle a tie, so that a preset saved without them still finds its rig."""
    return [
        len({(target.name, target.value) for viseme, target in mapping.targets() if viseme not in left_out})
        for left_out in ((TONGUE_UP, *MOVEMENTS, *PHONE_ROWS), (TONGUE_UP, *MOVEMENTS))
    ]


def _by_names(objects: Sequence[Object], presets: Sequence[Preset], forced: bool = False) -> Preset:
    keys, properties = inventory.shape_key_holders(objects), inventory.property_holders(objects)
    mapping = (
        detect([*read_by_drivers(properties, objects), *keys], presets, forced)
        or _by_other_names(objects, properties, presets)
        or gathered("", tongue_targets(keys))
    )
    pairs = [pair for pair in mapping.targets() if pair[1].kind != JAW]
    hinges = gathered("", [pair for pair in mapping.targets() if pair[1].kind == JAW])
    return mapping.with_targets([*pairs, *locate(hinges, inventory.bone_holders(objects))[0].targets()])


def _by_other_names(
    objects: Sequence[Object], properties: Sequence[Holder], presets: Sequence[Preset]
) -> Preset | None:
    """Poses that were made for the drawings come before the drawings themselves."""
    actions = action_holders(objects)
    found = detect([*actions, *inventory.drawing_holders(objects), *properties], presets)
    if found and any(target.kind == ACTION for _, target in found.targets()):
        return found
    return found_sets(objects, presets) or found or found_blocks(objects, presets) or found_texture(objects, presets)


def read_by_drivers(properties: Sequence[Holder], objects: Sequence[Object]) -> list[Holder]:
    """The properties that are a rig's controls: drivers read them, and none sets them."""
    if not properties:
        return []
    curves = all_drivers(objects)
    read = {_last_name(target.data_path) for target in targets_of(curves)}
    driven = {(curve.id_data, _last_name(curve.data_path)) for curve in curves}
    by_name = {obj.name: obj for obj in objects}
    holders = []
    for holder in properties:
        owner = by_name[holder.object].data if holder.on_data else by_name[holder.object]
        if names := tuple(name for name in holder.names if name in read and (owner, name) not in driven):
            holders.append(holder._replace(names=names))
    return holders


def _last_name(data_path: str) -> str:
    return data_path.rpartition('["')[2].removesuffix('"]')
