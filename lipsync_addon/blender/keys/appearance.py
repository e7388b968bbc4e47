"""What an evaluated scene shows, as numbers that can be compared."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ..values import get_value, has_value, read_all

_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD", "GREASEPENCIL")
# By the type of an attribute, its field and how many numbers that has.
_FIELDS = {"FLOAT_VECTOR": ("vector", 3), "FLOAT2": ("vector", 2), "FLOAT_COLOR": ("color", 4), "FLOAT": ("value", 1)}
_UNSEEN = 1e-5  # as a share of a thing's size


def has_surface(obj: Object) -> bool:
    return obj.type in _SURFACES and (obj.type != "MESH" or bool(obj.modifiers or getattr(obj.data, "vertices", ())))


def appearance(depsgraph: Any) -> list[Floats]:
    """The place, points and colours of everything but armatures, and all that drivers set besides those."""
    numbers = []
    for instance in depsgraph.object_instances:
        if (obj := instance.object).type != "ARMATURE":
            numbers += [np.array(instance.matrix_world), *_attributes(obj.data)]
    for owner, curve in _drivers(depsgraph):
        path = curve.data_path
        is_a_means = isinstance(owner, bpy.types.Key) or (path.startswith("pose.") and not path.endswith('"]'))
        if not is_a_means and has_value(owner, path, curve.array_index):
            numbers.append(np.array([get_value(owner, path, curve.array_index)]))
    return numbers


def differ(first: Sequence[Floats], second: Sequence[Floats]) -> bool:
    return len(first) != len(second) or any(
        old.shape != new.shape or (old.size and np.abs(new - old).max() > _UNSEEN * np.ptp(old))
        for old, new in zip(first, second, strict=True)
    )


def can_be_judged(depsgraph: Any, objects: Sequence[Object]) -> bool:
    """Not where an object is being edited or is animated out of sight, or where a driver cannot be run here."""
    shown = {instance.object.original for instance in depsgraph.object_instances}
    if any(obj.mode not in ("OBJECT", "POSE") or (has_surface(obj) and obj not in shown) for obj in objects):
        return False
    return not any(
        (bpy.app.autoexec_fail and driver.type == "SCRIPTED" and not driver.is_simple_expression)
        or any(variable.type == "CONTEXT_PROP" for variable in driver.variables)
        for driver in (curve.driver for _, curve in _drivers(depsgraph))
    )


def reads_property(path: str) -> bool:
    """Whether an Attribute node of any material names the custom property at this path."""
    trees = [*bpy.data.node_groups, *(material.node_tree for material in bpy.data.materials if material.node_tree)]
    names: Any = (getattr(node, "attribute_name", "") for tree in trees for node in tree.nodes)
    own = path[path.rindex('["') :]
    return any(name.endswith(own) or f'["{bpy.utils.escape_identifier(name)}"]' == own for name in names)


def _drivers(depsgraph: Any) -> Iterator[tuple[Any, Any]]:
    for owner in depsgraph.ids:
        if animation := getattr(owner, "animation_data", None):
            yield from ((owner, curve) for curve in animation.drivers)


def _attributes(data: Any) -> Iterator[Floats]:
    holders = [data]
    if hasattr(data, "layers"):  # Grease Pencil
        frames = (layer.current_frame() for layer in data.layers)
        holders = [frame.drawing for frame in frames if frame and frame.drawing]
        for layer in data.layers:
            parent = layer.parent and layer.parent.pose and layer.parent.pose.bones.get(layer.parent_bone)
            yield np.array(parent.matrix @ layer.matrix_local if parent else layer.matrix_local)
    for attribute in (attribute for holder in holders for attribute in getattr(holder, "attributes", ())):
        if attribute.data_type in _FIELDS:
            field, width = _FIELDS[attribute.data_type]
            yield read_all(attribute.data, field, width, np.float32).astype(float)
