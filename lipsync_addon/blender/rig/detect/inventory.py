"""Lists the names on a character that could be targets."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Key, Object

from ....mapping.detect import Holder
from ....mapping.preset import FRAME, JAW, LAYER, NODE_NUMBER, OBJECT, PROPERTY, SEQUENCE, SHAPE_KEY, SHEET, UV_WARP
from ..additions import own_keys
from ..bones.pose_actions import action_holders
from ..drawings.materials import choosers, slot_materials

KEYMESH_INDEX = "Keymesh Data"  # a custom property, in that add-on's own group on the object


def shape_keys(obj: Object) -> Any:
    keys: Key | None = getattr(obj.data, "shape_keys", None)
    return keys


def shape_key_holders(objects: Sequence[Object]) -> list[Holder]:
    return [
        Holder(SHAPE_KEY, obj.name, tuple(key.name for key in own_keys(keys)[1:]))
        for obj in objects
        if (keys := shape_keys(obj)) and len(keys.key_blocks) > 1
    ]


def keymesh_blocks(obj: Any) -> dict[str, int]:
    """The number that shows each."""
    blocks = obj.keymesh.blocks if hasattr(obj, "keymesh") else ()
    return {each.name: each.block.keymesh.get("Data", 0) for each in blocks if each.block}


def property_place(obj: Any, name: str, bone: str, on_data: bool) -> Any:
    """The object, its data, a pose bone or a bone."""
    data = obj.data
    if name == KEYMESH_INDEX and name in getattr(obj, "keymesh", ()):
        return obj.keymesh
    if bone:
        return data.bones[bone] if on_data or not obj.pose else obj.pose.bones[bone]
    return data if on_data else obj


def property_holders(objects: Sequence[Object]) -> list[Holder]:
    holders = []
    for obj in objects:
        places: list[tuple[Any, str, bool]] = [(obj, "", False), (obj.data, "", True)]
        for bone in obj.pose.bones if obj.pose else ():
            places += [(bone, bone.name, False), (bone.bone, bone.name, True)]
        if KEYMESH_INDEX in getattr(obj, "keymesh", ()):
            holders.append(Holder(PROPERTY, obj.name, (KEYMESH_INDEX,)))
        for place, bone_name, on_data in places:
            if place and (names := tuple(name for name, value in place.items() if isinstance(value, int | float))):
                holders.append(Holder(PROPERTY, obj.name, names, bone_name, on_data))
    return holders


def bone_holders(objects: Sequence[Object]) -> list[Holder]:
    return [Holder(JAW, obj.name, tuple(obj.pose.bones.keys())) for obj in objects if obj.pose]


def drawing_layers(obj: Object) -> Any:
    return getattr(obj.data, "layers", None) if obj.type == "GREASEPENCIL" else None


def drawing_holders(objects: Sequence[Object]) -> list[Holder]:
    """What can be shown and hidden: Grease Pencil layers and frames, and the objects themselves."""
    holders = [Holder(OBJECT, "", tuple(obj.name for obj in objects if obj.type != "ARMATURE"))]
    for obj in objects:
        if layers := drawing_layers(obj):
            holders += [Holder(LAYER, obj.name, tuple(layers.keys())), Holder(FRAME, obj.name, (obj.name,))]
    return holders


def texture_holders(objects: Sequence[Object]) -> list[Holder]:
    """The UV Warp modifiers, and the materials that have a node which can choose a drawing."""
    holders = []
    for obj in objects:
        materials = list(dict.fromkeys(filter(None, slot_materials(obj))))
        holders.append(Holder(UV_WARP, obj.name, tuple(each.name for each in obj.modifiers if each.type == "UV_WARP")))
        for kind in (SHEET, SEQUENCE, NODE_NUMBER):
            holders.append(Holder(kind, obj.name, tuple(each.name for each in materials if choosers(each, kind))))
    return [holder for holder in holders if holder.names]


def all_holders(objects: Sequence[Object]) -> list[Holder]:
    kinds = (shape_key_holders, property_holders, bone_holders, action_holders, drawing_holders, texture_holders)
    return [holder for holders in kinds for holder in holders(objects)]
