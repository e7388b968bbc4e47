"""One mesh object as arrays: in world space, with its armature at rest and its mirrored half filled in."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats, Indices, Mask
from ...core.numerics import transformed
from ..values import read_all


class Part(NamedTuple):
    obj: Any
    matrix: Floats  # (4, 4) from the object to the world
    basis: Floats  # (N, 3) its own vertices, in its own space
    points: Floats  # (M, 3) those and then their mirror images, in the world
    triangles: Indices
    pinned: list[tuple[Mask, Floats]]  # for each mirror, the vertices that must stay on it, and its normal

    def moved(self, offsets: Floats) -> Floats:
        """(N, 3) The basis after (M, 3) offsets in the world."""
        local = transformed(offsets[: len(self.basis)], np.linalg.inv(self.matrix[:3, :3]))
        for on_plane, normal in self.pinned:
            local[on_plane] -= (local[on_plane] * normal).sum(axis=1, keepdims=True) * normal
        return self.basis + local


def read_part(obj: Any, matrix: Floats | None = None) -> Part | None:
    """None for an object without a surface. A new object needs its `matrix`."""
    mesh, matrix = obj.data, _rest_matrix(obj) if matrix is None else matrix
    vertices = mesh.shape_keys.reference_key.data if mesh.shape_keys else mesh.vertices
    coordinates = read_all(vertices, "co", 3, np.float32)
    mesh.calc_loop_triangles()
    corners = read_all(mesh.loop_triangles, "vertices", 3, np.int32)
    if not len(corners) or not np.isfinite(coordinates).all() or not np.linalg.det(matrix):
        return None
    points = basis = coordinates.astype(float)
    triangles, pinned = corners.astype(np.intp), []
    for mirror in (each for each in obj.modifiers if each.type == "MIRROR" and each.show_render):
        other = mirror.mirror_object
        to_mirror = np.array(other.matrix_world.inverted_safe() @ obj.matrix_world) if other else np.eye(4)
        for axis in np.flatnonzero(mirror.use_axis[:]).tolist():
            points, triangles, on_plane = _mirrored(points, triangles, to_mirror, axis, mirror)
            normal = to_mirror[axis, :3]
            pinned.append((on_plane[: len(basis)], normal / np.linalg.norm(normal)))
    return Part(obj, matrix, basis, transformed(points, matrix), triangles, pinned)


def _mirrored(
    points: Floats, triangles: Indices, to_mirror: Floats, axis: int, mirror: Any
) -> tuple[Floats, Indices, Mask]:
    local = transformed(points, to_mirror)
    on_plane = 2 * np.abs(local[:, axis]) <= max(mirror.merge_threshold * mirror.use_mirror_merge, 1e-6 * np.ptp(local))
    if mirror.use_bisect_axis[axis]:
        kept = local[:, axis] * (-1 if mirror.use_bisect_flip_axis[axis] else 1) > 0
        triangles = triangles[kept[triangles].any(axis=1)]
        on_plane |= ~kept
    local[on_plane, axis] = 0
    image = local * np.where(np.arange(3) == axis, -1, 1)
    twin = np.arange(len(points)) + len(points) * ~on_plane
    both = transformed(np.vstack([local, image]), np.linalg.inv(to_mirror))
    return both, np.vstack([triangles, twin[triangles[:, ::-1]]]), on_plane


def _bone_motion(armature: Any, name: str) -> Floats:
    """(4, 4) From the world at rest to the world as posed, for what this bone carries."""
    bone, world = armature.pose.bones[name], armature.matrix_world
    return np.array(world @ bone.matrix @ bone.bone.matrix_local.inverted_safe() @ world.inverted_safe())


def _carried_by_bone(obj: Object) -> Floats:
    child: Any = obj
    while child.parent:
        if child.parent_type == "BONE" and child.parent.pose and child.parent_bone in child.parent.pose.bones:
            return _bone_motion(child.parent, child.parent_bone)
        child = child.parent
    return np.eye(4)


def _rest_matrix(obj: Object) -> Floats:
    return np.asarray(np.linalg.pinv(_carried_by_bone(obj)) @ np.array(obj.matrix_world))


def poses_of(part: Part) -> Floats:
    """(M, 4, 4) From each point to where it is seen, going by its strongest bone."""
    obj = part.obj
    motions, strongest = [_carried_by_bone(obj)], np.zeros(len(part.basis), np.intp)
    rigs = [each.object for each in obj.modifiers if each.type == "ARMATURE" and each.show_viewport and each.object]
    if rigs and rigs[0].pose:
        bones = rigs[0].data.bones
        numbers = {}
        for group in obj.vertex_groups:
            if group.name in bones and bones[group.name].use_deform:
                numbers[group.index] = len(motions)
                motions.append(_bone_motion(rigs[0], group.name) @ motions[0])
        for vertex in obj.data.vertices:
            weights = [(each.weight, numbers[each.group]) for each in vertex.groups if each.group in numbers]
            strongest[vertex.index] = max(weights, default=(0, 0))[1]
    return np.asarray(np.array(motions)[np.resize(strongest, len(part.points))])
