"""Makes objects of the teeth, the tongue and the mouth bag, which go wherever the head does."""

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from ...core.numerics import transformed
from ...sculpting.inside import Organ
from ...sculpting.mouth import MeshMouth
from ...sculpting.surface import nearest
from .meshes import Part, read_part

# Colour and roughness.
_MATERIALS = {
    "Teeth": ((0.85, 0.8, 0.68, 1), 0.3),
    "Gums": ((0.45, 0.12, 0.12, 1), 0.4),
    "Tongue": ((0.42, 0.1, 0.1, 1), 0.45),
    "Mouth": ((0.04, 0.006, 0.006, 1), 1.0),
}


def add_organ(organ: Organ, head: Part, mouth: MeshMouth, undo: ExitStack) -> Part:
    world = transformed(organ.points, mouth.axes.T)
    mesh: Any = bpy.data.meshes.new(organ.name)
    undo.callback(bpy.data.meshes.remove, mesh)
    is_mirrored = np.linalg.det(head.matrix) * np.linalg.det(mouth.axes) < 0
    mesh.from_pydata(
        transformed(world, np.linalg.inv(head.matrix)).tolist(),
        [],
        organ.quads[:, :: 1 - 2 * is_mirrored].tolist(),
        shade_flat=False,
    )
    names, numbers = np.unique(organ.materials, return_inverse=True)
    for name in names.tolist():
        mesh.materials.append(_material(name, undo))
    mesh.polygons.foreach_set("material_index", numbers.astype(np.int32))
    obj: Any = bpy.data.objects.new(organ.name, mesh)
    obj.parent = head.obj
    for collection in head.obj.users_collection:
        collection.objects.link(obj)
    _weigh(obj, head, mouth, is_on_jaw=bool(organ.on_jaw.all()))
    part = read_part(obj, head.matrix)
    assert part
    return part


def _material(name: str, undo: ExitStack) -> Any:
    """Heads share them, unless they have been renamed."""
    material: Any = bpy.data.materials.get((f"Lip Sync {name}", None))
    if material is None:
        material = bpy.data.materials.new(f"Lip Sync {name}")
        undo.callback(bpy.data.materials.remove, material)
        material.diffuse_color, material.roughness = _MATERIALS[name]
        material.specular_intensity = 0.5 * (material.roughness < 1)
        for node in (node for node in getattr(material.node_tree, "nodes", ()) if node.type == "BSDF_PRINCIPLED"):
            node.inputs["Base Color"].default_value, node.inputs["Roughness"].default_value = _MATERIALS[name]
            node.inputs["Specular IOR Level"].default_value = material.specular_intensity
    return material


def _weigh(obj: Any, head: Part, mouth: MeshMouth, is_on_jaw: bool) -> None:
    """With the bones of the chin, or else of the bridge of the nose, where no bone of the lips has a part."""
    armatures = [each.object for each in head.obj.modifiers if each.type == "ARMATURE" and each.object]
    for armature in armatures:
        obj.modifiers.new("Armature", "ARMATURE").object = armature
    place = mouth.chin if is_on_jaw else mouth.middle + np.array([0, 0, 1.5 * mouth.nose_height])
    (index,), _ = nearest(transformed(place[None], mouth.axes.T), head.points[: len(head.basis)])
    for each in head.obj.data.vertices[index].groups if armatures else ():
        group = obj.vertex_groups.new(name=head.obj.vertex_groups[each.group].name)
        group.add(range(len(obj.data.vertices)), each.weight, "REPLACE")
