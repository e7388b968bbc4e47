"""Mouths that another add-on holds: Keymesh's blocks, mmd_tools' bone morphs and the VRM add-on's textures."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Object

from ....core.messages import LipSyncError
from ....mapping.detect import Holder, detect, has_mouth
from ....mapping.library import shipped_presets
from ....mapping.preset import INDEX, OBJECT, SHAPE_KEY, Preset, Target
from ..character import ancestors, parts_and_armatures
from ..vrm import MOUTH_EXPRESSIONS, expressions
from .inventory import KEYMESH_INDEX, keymesh_blocks


def found_blocks(objects: Sequence[Object], families: Sequence[Preset]) -> Preset | None:
    """Keymesh plays its blocks only once one of them has had a key."""
    for obj in (obj for obj in objects if getattr(getattr(obj, "keymesh", None), "animated", False)):
        blocks = keymesh_blocks(obj)
        if found := detect([Holder(OBJECT, obj.name, tuple(blocks))], families):
            shown = (pair for pair in found.targets() if pair[1].weight and pair[1].name in blocks)
            return found.with_targets(
                [(row, Target(KEYMESH_INDEX, INDEX, object=obj.name, value=blocks[each.name])) for row, each in shown]
            )
    return None


def is_mmd_model(obj: Object) -> bool:
    return any(getattr(each, "mmd_type", "") == "ROOT" for each in (obj, *ancestors(obj)))


def has_own_exporter(character: Object) -> bool:
    """Whether it is a model of mmd_tools or of the VRM add-on. Their exporters read only an Action's first slot."""
    found = expressions(parts_and_armatures(character), MOUTH_EXPRESSIONS)
    return is_mmd_model(character) or any(each.binds for each in found)


def step_needed(character: Object, objects: Sequence[Object]) -> LipSyncError | None:
    """What the artist must do before such a mouth can talk."""
    obj: Any
    for obj in (*objects, *ancestors(character)):
        if getattr(obj, "mmd_type", "") == "ROOT":
            morphs = obj.mmd_root.bone_morphs, obj.mmd_root.group_morphs, obj.mmd_root.uv_morphs
            names = tuple(morph.name for kind in morphs for morph in kind)
            if has_mouth(Holder(SHAPE_KEY, obj.name, names), shipped_presets()):
                return LipSyncError("The morphs of '{name}' are not bound: click Bind in Morph Tools", name=obj.name)
        if len(blocks := keymesh_blocks(obj)) > 1:
            if has_mouth(Holder(OBJECT, obj.name, tuple(blocks)), shipped_presets()):
                return LipSyncError("Keymesh does not play '{name}' yet: key any one of its blocks", name=obj.name)
            return LipSyncError(
                "Name the Keymesh blocks of '{name}' after their mouths, such as Mouth_A", name=obj.name
            )
    vowels = (each for each in expressions(objects, MOUTH_EXPRESSIONS) if each.row)
    binds = {
        each.row: bind
        for each in vowels
        for bind in getattr(each.place, "texture_transform_binds", ())
        if bind.material
    }
    if binds:
        return LipSyncError(
            "The vowels shift the texture of '{name}': give it a Mapping node, and Map Drawings with the Order {order}",
            name=next(iter(binds.values())).material.name,
            order=" ".join(["sil", *sorted(binds, key=lambda row: tuple(binds[row].offset)[::-1])]),
        )
    return None
