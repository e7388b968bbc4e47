"""Reads what an armature's bones move, at rest and in the armature's space. It changes nothing."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ....core.arrays import Floats
from ....core.numerics import transformed
from ....mapping.bones.skeleton import Skin
from ...values import read_all

# Weights can only be read a point at a time.
_SAMPLES = 1200


class Skins:
    def __init__(self, armature: Any, objects: Sequence[Object]) -> None:
        self.armature = armature
        deforming = {bone.name for bone in armature.data.bones if bone.use_deform}
        self.bones_of: dict[Any, set[str]] = {}
        for obj in objects:
            modifiers: Any = [each for each in obj.modifiers if each.type.endswith("ARMATURE")]
            bones = set()
            if any(each.object == armature for each in modifiers) or obj.parent_type == "ARMATURE":
                bones = deforming.intersection(obj.vertex_groups.keys())
            self.bones_of[obj] = bones | self._holders(obj)
        self.bones = set[str]().union(*self.bones_of.values())

    def forget_empty(self, rivals: Collection[str], around: Floats) -> None:
        """Importers make a vertex group for every bone. Where some of the `rivals` are seen to have weights, those
        that are not count as no skin. The points `around` [point, 3] say where to look closely."""
        seen, margin = set[str](), np.ptp(around, axis=0).max() / 2
        for obj in self._meshes(rivals):
            points, names, vertices = self._placed(obj, _positions(obj)), obj.vertex_groups.keys(), obj.data.vertices
            near = ((points > around.min(axis=0) - margin) & (points < around.max(axis=0) + margin)).all(axis=1)
            chosen = np.union1d(_sample(np.flatnonzero(near), _SAMPLES), _sample(np.arange(len(near)), _SAMPLES // 2))
            groups = {each.group for index in chosen.tolist() for each in vertices[index].groups if each.weight}
            seen |= {name for index, name in enumerate(names) if index in groups} | self._holders(obj)
        if not seen.isdisjoint(rivals):
            self.bones -= set(rivals) - seen

    def of(self, bones: Collection[str]) -> Skin:
        """An even sample of the meshes that these bones move, and of what their parents hold."""
        above = {parent.name for name in bones for parent in self.armature.data.bones[name].parent_recursive}
        moved = self._meshes(bones)
        meshes = [*moved, *(obj for obj in self._meshes(above) if obj not in moved and self._holders(obj))]
        total = sum(len(obj.data.vertices) for obj in meshes)
        points, weights = [np.empty((0, 3))], []
        for obj in meshes:
            chosen = _sample(np.arange(len(obj.data.vertices)), _SAMPLES * len(obj.data.vertices) // total + 1)
            own = self._weights(obj, chosen)
            copies = [_positions(obj)[chosen]]
            for mirror in (each for each in obj.modifiers if each.type == "MIRROR"):
                copies += [copy * np.where(mirror.use_axis[:], -1, 1) for copy in copies]
            points += [self._placed(obj, copy) for copy in copies]
            weights += own * len(copies)
        main = sorted(moved, key=lambda obj: -len(obj.data.vertices))[:1]
        world = self.armature.matrix_world.inverted_safe()
        matrices = [*(world @ obj.matrix_world for obj in main), world] if main else []
        return Skin(np.vstack(points), weights, [np.array(each.to_3x3().normalized()) for each in matrices])

    def near(self, centre: Floats, radius: float) -> Skin:
        """The points within a distance of another."""
        points, weights = [np.empty((0, 3))], []
        for obj in self._meshes(self.bones):
            placed = self._placed(obj, _positions(obj))
            chosen = _sample(np.flatnonzero(np.linalg.norm(placed - centre, axis=1) < radius), _SAMPLES)
            points.append(placed[chosen])
            weights += [{name: own[name] for name in own.keys() & self.bones} for own in self._weights(obj, chosen)]
        return Skin(np.vstack(points), weights, [])

    def edges_near(self, bones: Collection[str], centre: Floats, radius: float) -> Floats:
        """[edge, 2, 3], of the skin that these bones deform, and so not of the teeth behind it."""
        found = [np.empty((0, 2, 3))]
        for obj in (obj for obj in self._meshes(bones) if not self._holders(obj)):
            points, pairs = self._placed(obj, _positions(obj)), read_all(obj.data.edges, "vertices", 2, np.int32)
            near = np.abs(points - centre).max(axis=1) < radius
            groups, vertices = {group.index for group in obj.vertex_groups if group.name in bones}, obj.data.vertices
            for index in np.flatnonzero(near).tolist():
                near[index] = any(each.group in groups and each.weight for each in vertices[index].groups)
            found.append(points[pairs[near[pairs[:, 0]] | near[pairs[:, 1]]]])
        return np.concatenate(found)

    def _weights(self, obj: Any, chosen: Any) -> list[dict[str, float]]:
        vertices, names, held = obj.data.vertices, obj.vertex_groups.keys(), dict.fromkeys(self._holders(obj), 1.0)
        return [
            held | {names[each.group]: each.weight for each in vertices[index].groups if each.group < len(names)}
            for index in chosen.tolist()
        ]

    def _meshes(self, bones: Collection[str]) -> list[Any]:
        meshes = (obj for obj, own in self.bones_of.items() if obj.type == "MESH" and not own.isdisjoint(bones))
        return [obj for obj in meshes if obj.data.vertices]

    def _holders(self, obj: Any) -> set[str]:
        """The bone that an object hangs from, by itself or through its parents."""
        while obj.parent and obj.parent != self.armature:
            obj = obj.parent
        is_held = obj.parent and obj.parent_type == "BONE" and obj.parent_bone in self.armature.pose.bones
        return {obj.parent_bone} if is_held else set()

    def _placed(self, obj: Any, points: Floats) -> Floats:
        matrix = self.armature.matrix_world.inverted_safe() @ obj.matrix_world
        for name in self._holders(obj):
            bone = self.armature.pose.bones[name]
            matrix = bone.bone.matrix_local @ bone.matrix.inverted_safe() @ matrix
        return transformed(points, matrix)


def _sample(indices: Any, count: int) -> Any:
    """By the golden ratio, since a fixed stride can fall in step with a mesh's rows."""
    return (
        indices if len(indices) <= count else indices[(np.arange(count) * 0.6180339887 % 1 * len(indices)).astype(int)]
    )


def _positions(obj: Any) -> Floats:
    return np.asarray(read_all(obj.data.vertices, "co", 3, np.float32), float)
