"""Makes the copies into what every exporter can write: a skeleton in its bind pose, and meshes of plain shape keys."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import bpy
import numpy as np

from ..blender.rig.detect.inventory import shape_keys
from ..blender.rig.detect.measuring import is_empty
from ..blender.scene.private_scene import playing
from ..blender.values import read_all
from ..core.arrays import Floats
from ..core.messages import LipSyncError, Message
from ..core.steps import Pause, Steps
from .copies import Copies
from .sampling import added_to

_SIMULATED = ("CLOTH", "SOFT_BODY", "COLLISION", "PARTICLE_SYSTEM", "DYNAMIC_PAINT", "FLUID")
_FOLLOWING = ("SURFACE_DEFORM", "MESH_DEFORM", "SHRINKWRAP", "LATTICE", "HOOK", "CURVE", "CLOTH", "SOFT_BODY")
_ATTACHING = ("CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION")
# A shape can pull apart what a modifier has merged. A little of it does not, and moves the rest in proportion.
_WEIGHTS = (1.0, 0.02, 0.001)


def not_held(objects: Collection[Any], scene: Any) -> Iterator[Message]:
    for obj in (obj for obj in scene.objects if obj.type == "MESH" and not obj.hide_render and obj not in objects):
        if any(each.type in _ATTACHING and getattr(each, "target", None) in objects for each in obj.constraints):
            yield Message("Left out, since it is not parented to the character: {name}", name=obj.name)
    for obj in objects:
        if obj.type in ("CURVES", "GREASEPENCIL", "POINTCLOUD", "VOLUME"):
            yield Message("Left out, since it is no mesh: {name}", name=obj.name)
        for each in (each for each in obj.modifiers if each.type in _FOLLOWING and each.show_viewport):
            yield Message("'{name}' will not move by its modifier '{modifier}'", name=obj.name, modifier=each.name)
        if obj.pose and any(bone.use_deform and bone.bbone_segments > 1 for bone in obj.data.bones):
            yield Message("The bendy bones of '{name}' will stay straight", name=obj.name)


def unrig(objects: Collection[Any], copies: Copies) -> None:
    for obj in objects:
        own = copies[obj]
        for holder in filter(None, (own, *((own.data, shape_keys(own)) if own.type in ("MESH", "ARMATURE") else ()))):
            holder.animation_data_clear()
        own.constraints.clear()
        for bone in own.pose.bones if own.pose else ():
            bone.matrix_basis.identity()
            for constraint in list(bone.constraints):
                bone.constraints.remove(constraint)
        if obj.parent not in objects:
            own.parent = None
            own.matrix_world = obj.matrix_world
        for key in list(shape_keys(own).key_blocks) if own.type == "MESH" and shape_keys(own) else ():
            key.mute, key.slider_min, key.slider_max, key.value = False, -10, 10, 0
            if added_to(key)[0] != key.name:
                own.shape_key_remove(key)
        for place, slot in enumerate(own.material_slots if own.type == "MESH" else ()):
            own.data.materials[place], slot.link = slot.material, "DATA"  # or FBX would lose the shape keys


def apply_modifiers(scene: Any, obj: Any, copies: Copies) -> Steps[None]:
    """Also masks of vertex groups, and keys that are relative to other keys."""
    own = copies[obj]
    for each in list(own.modifiers):
        if not each.show_viewport or each.type in _SIMULATED or (each.type == "ARMATURE" and not each.object):
            own.modifiers.remove(each)
    skins = [each for each in own.modifiers if each.type == "ARMATURE"]
    keys = shape_keys(own).key_blocks[1:] if shape_keys(own) else []
    if len(skins) == len(own.modifiers) and all(
        not key.vertex_group and key.relative_key == key.id_data.reference_key for key in keys
    ):
        return
    for each in skins:
        each.show_viewport = False
    with playing(scene, [own]) as private:
        depsgraph, shapes = private.view_layers[0].depsgraph, {}

        def evaluated() -> Any:
            private.frame_set(0)
            return own.evaluated_get(depsgraph).data

        mesh = bpy.data.meshes.new_from_object(
            own.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
        )
        copies[mesh] = mesh
        for key in keys:
            shapes[key.name] = _shape(key, mesh, evaluated, obj.name)
            yield Pause.BREATH
    for each in list(own.modifiers):
        each.show_viewport = True
        if each not in skins:
            own.modifiers.remove(each)
    _replace_mesh(own, mesh, shapes)


def mix_into_basis(obj: Any, weights: Mapping[str, float]) -> None:
    """Every shape key then adds to that what it added before."""
    keys = shape_keys(obj).key_blocks
    moves = sum(weight * (_places(keys[name].points) - _places(keys[0].points)) for name, weight in weights.items())
    for points in (obj.data.vertices, *(key.points for key in keys)):
        points.foreach_set("co", (_places(points) + moves).astype(np.float32).ravel())


def empty_keys(obj: Any) -> set[str]:
    keys = shape_keys(obj).key_blocks[1:] if shape_keys(obj) else ()
    return {key.name for key in keys if is_empty(obj, key)}


def reduce_to_stub(obj: Any, copies: Copies) -> None:
    """An engine binds a clip by the names of meshes and shapes, so each keeps a speck for each of its materials."""
    own = copies[obj]
    used = np.unique(read_all(own.data.polygons, "material_index", 1, np.int32)).tolist()
    points = np.tile(np.eye(3) / 1000, (len(used), 1))
    mesh = bpy.data.meshes.new("Stub")
    copies[mesh] = mesh
    mesh.from_pydata(points.tolist(), [], np.arange(len(points)).reshape(-1, 3).tolist())
    mesh.polygons.foreach_set("material_index", range(len(used)))
    mesh.uv_layers.new()  # Godot imports no mesh with shapes that lacks them
    for _ in used:
        mesh.materials.append(None)
    for each in [each for each in own.modifiers if each.type != "ARMATURE" or not each.object]:
        own.modifiers.remove(each)
    _replace_mesh(
        own, mesh, {key.name: 2 * points for key in shape_keys(own).key_blocks[1:]} if shape_keys(own) else {}
    )
    for bone in [bone for each in own.modifiers for bone in each.object.data.bones if bone.use_deform][:1]:
        own.vertex_groups.new(name=bone.name).add(range(len(points)), 1, "REPLACE")


def _places(points: Any) -> Floats:
    return np.asarray(read_all(points, "co", 3, np.float32))


def _shape(key: Any, mesh: Any, evaluated: Callable[[], Any], name: str) -> Floats:
    rest, corners = _places(mesh.vertices), read_all(mesh.loops, "vertex_index", 1, np.int32)
    for weight in _WEIGHTS:
        key.value = weight
        shown = evaluated()
        if len(shown.vertices) == len(rest) and np.array_equal(
            read_all(shown.loops, "vertex_index", 1, np.int32), corners
        ):
            key.value = 0
            return rest + (_places(shown.vertices) - rest) / weight
    raise LipSyncError(
        "A modifier of '{name}' builds another mesh for each shape key: turn it off to export", name=name
    )


def _replace_mesh(obj: Any, mesh: Any, shapes: dict[str, Floats]) -> None:
    obj.data.name, obj.data = "Replaced", mesh
    mesh.name = obj.name
    obj.shape_key_clear()
    for name, places in ({"Basis": _places(mesh.vertices)} | shapes).items() if shapes else ():
        key = obj.shape_key_add(name=name, from_mix=False)
        key.points.foreach_set("co", places.astype(np.float32).ravel())
        key.slider_min, key.slider_max, key.value = -10, 10, 0
