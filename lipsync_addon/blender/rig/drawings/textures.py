"""A mouth that is drawn in a texture: the numbers that show each drawing of a sprite sheet or an image sequence."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from bpy.types import ID, Object
from mathutils import Euler, Matrix, Vector

from ....core.arrays import Floats
from ....core.messages import LipSyncError, Message
from ....mapping.preset import NODE_NUMBER, SEQUENCE, UV_WARP, Target
from ....mapping.sheets import Placement, footprint, offset_for
from ...values import has_value, read_all
from ..control import Control
from .materials import choosers, coordinates, image_nodes, slot_materials

_WHOLE_IMAGE = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]], float)


def showing(target: Target, obj: Object, placement: Callable[[Any, Object], Placement]) -> dict[Control, float]:
    """The value of each number while the target's drawing shows. Each rests on the first drawing."""
    place, number = chooser_of(target, obj), target.value or 0

    def control(struct: Any, attribute: str, index: int = 0, rest: float = 0.0) -> Control:
        return Control(struct.id_data, struct.path_from_id(attribute), index, obj, place, target.name, rest=rest)

    if target.kind == SEQUENCE:
        return {control(place.image_user, "frame_offset"): number - 1}
    if target.kind == NODE_NUMBER:
        return {control(place, "default_value"): number}
    holder = (place, "offset") if target.kind == UV_WARP else (place.inputs[1], "default_value")
    first, wanted = (offset_for(cell, target.grid, placement(place, obj)) for cell in (0, number))
    return {control(*holder, axis, first[axis]): value for axis, value in wanted.items()}


def chooser_of(target: Target, obj: Object) -> Any:
    """The modifier, node or socket. A material's only one will do, whatever it has been renamed to."""
    if target.kind == UV_WARP:
        return obj.modifiers[target.name]
    material = next(each for each in slot_materials(obj) if each and each.name == target.name)
    found = choosers(material, target.kind)
    if target.node not in found and len(found) != 1:
        raise LipSyncError(
            "Say which node of the material '{name}' chooses the drawing: it has {names}",
            name=target.name,
            names=", ".join(found),
        )
    return found.get(target.node) or next(iter(found.values()))


def images_of(place: Any, obj: Object) -> list[Any]:
    """The image nodes whose drawing a modifier or a node chooses."""
    images = [image for material in filter(None, slot_materials(obj)) for image in image_nodes(material)]
    if getattr(place, "type", "") == "UV_WARP":
        return [image for image in images if _uv_name(coordinates(image)[0], obj) == _layer_name(place.uv_layer, obj)]
    return [image for image in images if place in (image, *coordinates(image)[1])]


def placement_of(place: Any, obj: Object) -> Placement:
    """Of the faces that a UV Warp modifier or a Mapping node moves."""
    images = images_of(place, obj)
    if place.type == "UV_WARP":
        steps = [place, *(coordinates(images[0])[1] if len(images) == 1 else ())]
        triangles = _uv_triangles(obj, _layer_name(place.uv_layer, obj), group=place)
        offset = Vector((*place.offset, 0))
    else:
        source, steps = coordinates(images[0])
        triangles = _uv_triangles(obj, _uv_name(source, obj), tree=place.id_data)
        offset = Vector(place.inputs[1].default_value)

    def onto_image(value: Vector) -> Floats:
        """[(u, v), (u, v, 1)]"""
        matrix = Matrix()
        for step in steps:
            matrix = _matrix(step, value if step == place else None) @ matrix
        return np.array(matrix)[:2, [0, 1, 3]]

    now = onto_image(offset)
    slope = np.column_stack([(onto_image(offset + Vector(unit)) - now)[:, 2] for unit in ((1, 0, 0), (0, 1, 0))])
    moved = np.einsum("tcj,ij->tci", triangles, now[:, :2]) + now[:, 2]
    return Placement(*footprint(moved), np.array(offset[:2]), slope.round(6))


def _matrix(step: Any, offset: Any) -> Matrix:
    """What a modifier or a node does to coordinates, with this offset in place of its own."""
    if step.type == "UV_WARP":
        centre = Matrix.Translation((*step.center, 0))
        turned = Matrix.Diagonal((*step.scale, 1, 1)) @ Matrix.Rotation(step.rotation, 4, "Z")
        return centre @ turned @ Matrix.Translation(offset or (0, 0, 0)) @ centre.inverted()
    location, rotation, scale = (socket.default_value[:] for socket in step.inputs[1:4])
    location = (offset or location) if step.vector_type in ("POINT", "TEXTURE") else (0, 0, 0)
    matrix = Matrix.LocRotScale(location, Euler(rotation), (*scale[:2], scale[2] or 1))
    return matrix.inverted_safe() if step.vector_type == "TEXTURE" else matrix


def _layer_name(name: str, obj: Object) -> str | None:
    layers = getattr(obj.data, "uv_layers", ())
    named = [layer for layer in layers if layer.name == name] or [layer for layer in layers if layer.active_render]
    return named[0].name if named else None


def _uv_name(source: Any, obj: Object) -> str | None:
    """None where the coordinates are no UV map, as with a decal that an empty places."""
    if source is None or source.identifier == "UV":
        return _layer_name(getattr(source and source.node, "uv_map", ""), obj)
    return None


def _uv_triangles(obj: Object, layer: str | None, tree: Any = None, group: Any = None) -> Floats:
    """[triangle, corner, (u, v)] of the faces that have this node tree, or that this modifier's vertex group holds."""
    if layer is None:
        return _WHOLE_IMAGE
    mesh: Any = obj.to_mesh() if obj.mode == "EDIT" else obj.data
    try:
        faces = mesh.loop_triangles
        uvs = read_all(mesh.uv_layers[layer].uv, "vector", 2, np.float32)[read_all(faces, "loops", 3, np.int32)]
        if tree:
            slots = [index for index, each in enumerate(slot_materials(obj)) if each and each.node_tree == tree]
            uvs = uvs[np.isin(read_all(faces, "material_index", 1, np.int32)[:, 0], slots)]
        elif held := obj.vertex_groups.get(group.vertex_group):
            inside = [any(g.group == held.index and g.weight > 0.5 for g in point.groups) for point in mesh.vertices]
            chosen = np.array(inside, bool) != group.invert_vertex_group
            uvs = uvs[chosen[read_all(faces, "vertices", 3, np.int32)].all(axis=1)]
        return np.asarray(uvs, float)
    finally:
        if obj.mode == "EDIT":
            obj.to_mesh_clear()


def hold_sequences(owner: ID, paths: Iterable[str]) -> list[Message]:
    """Stops the image sequences whose Offset is among `paths` from playing on by themselves."""
    notes = []
    for path in {path for path in paths if path.endswith(".image_user.frame_offset") and has_value(owner, path, 0)}:
        node: Any = owner.path_resolve(path.removesuffix(".image_user.frame_offset"))
        user = node.image_user
        if (user.frame_duration, user.use_cyclic, user.use_auto_refresh) != (1, True, True):
            user.frame_duration, user.use_cyclic, user.use_auto_refresh = 1, True, True
            notes.append(Message("The image sequence of '{name}' now holds one frame at a time", name=node.name))
    return notes
