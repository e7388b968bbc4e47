"""A digest of all that an artist can set of a character's mapping, and of nothing that a release brings."""

from typing import Any

from bpy.types import Object

from ....mapping.library import find_preset, user_presets
from ....mapping.mouth_sets import set_names
from ....mapping.preset import ACTION, SHEET_KINDS, Preset
from ....pipeline.shot import digest_of
from ....upgrade.presets2 import digested_text
from ..additions import own_keys
from ..character import character_of, parts_and_armatures
from ..detect import inventory
from ..drawings.keyable_mapping import shown_set
from ..drawings.set_switch import switched
from ..drivers import all_drivers
from ..target_controls import TargetControls
from ..vrm import vrm_expressions
from .store import preset_folder, stored_text


def setup_digest(character: Object, preset: str | None, mapping: Preset) -> str:
    """`mapping` is what was found on the character."""
    objects, folder = parts_and_armatures(character), preset_folder()
    named = [find_preset(preset, folder)] if preset and preset.lower().endswith(".json") else []
    presets = [digested_text(each) for each in (*named, *user_presets(folder), vrm_expressions(objects))]
    holders = (
        inventory.shape_key_holders,
        inventory.property_holders,
        inventory.bone_holders,
        inventory.drawing_holders,
    )
    names = [holder.names for find in holders for holder in find(objects)]
    blocks: Any = (block for obj in objects if (keys := inventory.shape_keys(obj)) for block in own_keys(keys))
    ranges = [(block.slider_min, block.slider_max) for block in blocks]
    modes = [bone.rotation_mode for obj in objects if obj.pose for bone in obj.pose.bones]
    drivers = [(curve.data_path, curve.driver and curve.driver.expression) for curve in all_drivers(objects)]
    moves = TargetControls([target for _, target in mapping.targets()], objects)
    poses: list[object] = [sorted(values.items()) for pose in moves.poses.values() for values in pose.values()]
    sheets = (target for _, target in mapping.targets() if target.kind in SHEET_KINDS)
    # Cells lie on round fractions, where the noise of 32 bits would tip a plain rounding either way.
    poses += [round(each.rest + amount + 1e-5, 3) for target in sheets for each, amount in moves.of(target)]
    if set_names(mapping) and not switched(objects):
        poses.append(shown_set(mapping, objects))
    actions = sorted(target.name for _, target in mapping.targets() if target.kind == ACTION)
    edited = stored_text(character) or stored_text(character_of(character))
    return digest_of(edited, preset, presets, sorted(names), sorted(ranges), modes, drivers, actions, poses)
