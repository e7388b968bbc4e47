"""A copy of a character without its animation, to pose and to export while the artist's stays as it is."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ..blender.keys.actions import animation, layers
from ..blender.rig.additions import CONSTRAINTS, KEY_PREFIX, is_added_driver, own_value
from ..blender.rig.detect.inventory import shape_keys
from ..blender.rig.drivers import targets_of
from ..blender.values import has_value, set_value
from ..mapping.retarget import Address

Copies = dict[Any, Any]  # by each object, its data and its shape keys

_POSE = ("location", "rotation_quaternion", "rotation_euler", "scale")


@contextmanager
def copied(objects: Iterable[Any], rests: Mapping[Address, float]) -> Iterator[Copies]:
    """With all that they depend on, so that drivers and constraints work among the copies. Each is at rest."""
    copies: Copies = {}
    waiting, tag = list(objects), uuid.uuid4().hex[:8]
    with ExitStack() as undo:
        undo.callback(lambda: bpy.data.batch_remove([each for each in copies.values() if each.id_type != "KEY"]))
        while waiting:
            if (obj := waiting.pop()) not in copies:
                _copy(obj, f"lipsync-{tag}-{len(copies):06}", copies)
                waiting += (each for place in _pointers(copies[obj]) if _is_another(each := getattr(*place), copies))
        for original, copy in copies.items():
            for holder, name in _pointers(copy) if copy.id_type == "OBJECT" else ():
                if getattr(holder, name) in copies:
                    _point(holder, name, copies[getattr(holder, name)])
            put_to_rest(original, copy, rests)
        yield copies


def put_to_rest(original: Any, owner: Any, rests: Mapping[Address, float]) -> None:
    """Gives `owner` the values that the original's keyed shapes and bones would have without their keys."""
    keyed = (name for layer in layers(original) for name in layer.keyed)
    values = {
        (path, item): float(path.endswith("scale") or (path.endswith("quaternion") and not item))
        for path, item in keyed
        if path.startswith("key_blocks[") or (path.startswith("pose.bones[") and path.rpartition(".")[2] in _POSE)
    }
    values |= {address[1:]: value for address, value in rests.items() if address.owner == original}
    for curve in filter(is_added_driver, data.drivers if (data := animation(original)) else ()):
        values[curve.data_path, curve.array_index] = own_value(original, curve.data_path, curve.array_index) or 0.0
    for name, value in values.items():
        if has_value(owner, *name):
            set_value(owner, *name, value)


def _copy(obj: Any, name: str, copies: Copies) -> None:
    """The name is unique in any file that an exporter writes, where it is then replaced."""
    own = copies[obj] = obj.copy().make_local(clear_liboverride=True)
    own.name, own.hide_viewport, own.hide_render, own.show_only_shape_key = name, False, False, False
    if obj.type in ("MESH", "ARMATURE"):
        own.data = obj.data.copy().make_local(clear_liboverride=True)
        own.data.name = name
        for original, copy in ((obj.data, own.data), (shape_keys(obj), shape_keys(own))):
            if original:
                copies[original if original not in copies else copy] = copy  # two objects may share their data
    for data in filter(None, map(animation, _holders(own))):
        data.use_tweak_mode = False
        data.action, data.use_nla = None, False
        for curve in list(filter(is_added_driver, data.drivers)):
            data.drivers.remove(curve)
    for key in list(shape_keys(own).key_blocks) if own.type == "MESH" and shape_keys(own) else ():
        if key.name.startswith(KEY_PREFIX):
            own.shape_key_remove(key)
    for bone in own.pose.bones if own.pose else ():
        for constraint in [each for each in bone.constraints if each.name in CONSTRAINTS]:
            bone.constraints.remove(constraint)


def _holders(obj: Any) -> list[Any]:
    return [obj, *filter(None, (obj.data, shape_keys(obj)) if obj.type in ("MESH", "ARMATURE") else ())]


def _is_another(data: Any, copies: Copies) -> bool:
    return isinstance(data, bpy.types.Object) and not data.name.startswith(next(iter(copies.values())).name[:-6])


def _pointers(obj: Any) -> Iterator[tuple[Any, str]]:
    """Each place where an object may name another."""
    yield obj, "parent"
    constraints = [each for holder in (obj, *(obj.pose.bones if obj.pose else ())) for each in holder.constraints]
    for holder in (
        *obj.modifiers,
        *constraints,
        *(target for each in constraints for target in getattr(each, "targets", ())),
    ):
        pointers = (each for each in holder.bl_rna.properties if each.type == "POINTER" and not each.is_readonly)
        yield from ((holder, each.identifier) for each in pointers if each.fixed_type.identifier == "Object")
    for data in filter(None, map(animation, _holders(obj))):
        yield from ((target, "id") for target in targets_of(data.drivers))


def _point(holder: Any, name: str, copy: Any) -> None:
    if name != "parent":
        setattr(holder, name, copy)
    else:  # which Blender resets the inverse for
        inverse, kind, bone = holder.matrix_parent_inverse.copy(), holder.parent_type, holder.parent_bone
        holder.parent = copy
        holder.parent_type, holder.parent_bone, holder.matrix_parent_inverse = kind, bone, inverse
