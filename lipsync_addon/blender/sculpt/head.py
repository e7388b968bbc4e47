"""A head and all that may be in its mouth, read once."""

from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.arrays import Floats
from ...core.messages import LipSyncError, Message
from ...core.numerics import transformed
from ...sculpting.finding import Finding, find_mouth
from ...sculpting.mouth import Marks, MeshMouth
from ...sculpting.placing import placed_mouth
from ...sculpting.sculptor import Sculptor
from ...sculpting.surface import nearest, stitched
from ..rig import character_of, parts
from ..rig.character import world_box
from .meshes import Part, poses_of, read_part

# These build a new surface, in which the lips are no longer those of the mesh.
_REBUILDING = ("REMESH", "SKIN")


class Head:
    def __init__(self, scene: Scene, obj: Object, whole: bool = False) -> None:
        """`obj` is the head's mesh, or an armature or empty that stands for all the meshes of its character.

        With `whole`, a mesh stands for its children too.
        """
        for layer in scene.view_layers:
            layer.update()  # a script may have just moved something
        own = [obj] if obj.type == "MESH" and not whole else [each for each in parts(obj) if each.type == "MESH"]
        self.obj, self.character = obj, parts(character_of(obj))
        meshes = dict.fromkeys([*own, *(each for each in self.character if each.type == "MESH")])
        if any(each.mode == "EDIT" for each in meshes):
            raise LipSyncError("Go to Object Mode first")
        meshes |= dict.fromkeys(each for each in scene.objects if each not in meshes and _is_loose_in(each, own))
        self.parts = [part for each in meshes if (part := read_part(each))]
        self._own_parts = [part for part in self.parts if part.obj in own]
        if not self._own_parts:
            raise LipSyncError("'{name}' has no mesh to make a mouth on", name=obj.name)
        sizes = [len(part.points) for part in self.parts]
        self._starts = np.cumsum([0, *sizes])
        self._points = np.vstack([part.points for part in self.parts])
        self.triangles = np.vstack([part.triangles + self._starts[number] for number, part in enumerate(self.parts)])
        self._owners = np.repeat(np.arange(len(sizes)), sizes)
        self._surface = stitched(self._points, self.triangles)
        self._own = np.bincount(self._surface.joined, self._owners < len(self._own_parts)) > 0
        left, _, right = np.linalg.svd(max(self._own_parts, key=lambda part: len(part.points)).matrix[:3, :3])
        self._turn = (left @ right).T

    @cached_property
    def finding(self) -> Finding:
        return find_mouth(self._surface, self._own, self._turn)

    def mouth(self, marks: Marks | None) -> MeshMouth:
        """The one at marks in the world, as the head is posed, or else the one that is surely there."""
        if marks:
            seen = np.array(marks, float)
            poses = np.linalg.pinv(self._poses[nearest(seen, self.posed_points)[0]])
            at_rest = (tuple(transformed(mark, pose)) for mark, pose in zip(seen, poses, strict=True))
            return placed_mouth(self._surface, self._own, self._turn, Marks(*at_rest))
        if self.finding.mouth and self.finding.sure:
            return self.finding.mouth
        raise LipSyncError.of(self.doubt())

    def doubt(self) -> Message:
        """Why no mouth is sure."""
        name = self.obj.name
        if self.finding.mouth:
            return Message("Not sure where the mouth of '{name}' is: place its corners and chin", name=name)
        if any(each.type == "MULTIRES" for part in self._own_parts for each in part.obj.modifiers):
            return Message(
                "No open lips found on '{name}' under its Multiresolution modifier: apply that, or place the corners "
                "and chin",
                name=name,
            )
        return Message(
            "No open lips found on '{name}': if it is a head, cut sealed lips apart, or place the corners and chin",
            name=name,
        )

    def marks_of(self, mouth: MeshMouth) -> Marks:
        """Where its corners and chin are seen."""
        at_rest = np.array(mouth.marks())
        poses = self._poses[nearest(at_rest, self._points)[0]]
        return Marks(*(tuple(transformed(mark, pose).tolist()) for mark, pose in zip(at_rest, poses, strict=True)))

    def skin_of(self, mouth: MeshMouth) -> list[Part]:
        """The objects that the face itself is made of. Raises if one can take no shape keys."""
        owners = np.unique(self._owners[self._surface.pieces[self._surface.joined] == mouth.piece])
        skin = [self.parts[number] for number in owners]
        if problem := next(filter(None, (obstacle(part.obj) for part in skin)), None):
            raise LipSyncError.of(problem)
        return skin

    def sculptor(self, mouth: MeshMouth) -> Sculptor:
        owners = np.zeros(self._surface.pieces.max() + 1, np.intp)
        owners[self._surface.pieces[self._surface.joined]] = self._owners
        names = [part.obj.name for part in self.parts]
        return Sculptor(self._surface, mouth, [names[owner] for owner in owners])

    def by_part(self, offsets: Floats) -> list[tuple[Part, Floats]]:
        return list(zip(self.parts, np.split(offsets, self._starts[1:-1]), strict=True))

    @cached_property
    def posed_points(self) -> Floats:
        return np.asarray(np.einsum("nij,nj->ni", self._poses[:, :3, :3], self._points) + self._poses[:, :3, 3])

    @cached_property
    def _poses(self) -> Floats:
        return np.concatenate([poses_of(part) for part in self.parts])


def obstacle(obj: Any) -> Message | None:
    """Why shape keys cannot be added to a mesh object, or would not move it rightly."""
    if obj.library or obj.data.library or obj.data.override_library:
        return Message("'{name}' is linked: make its mouth in its own file", name=obj.name)
    if obj.data.shape_keys and not obj.data.shape_keys.use_relative:
        return Message("'{name}' has absolute shape keys, which cannot be mixed: turn on Relative", name=obj.name)
    if obj.use_dynamic_topology_sculpting:
        return Message("'{name}' has Dyntopo on, which loses shape keys: turn it off", name=obj.name)
    for modifier in obj.modifiers:
        if modifier.type in _REBUILDING and modifier.show_render:
            return Message("Apply the modifier '{modifier}' of '{name}' first", modifier=modifier.name, name=obj.name)
    return None


def _is_loose_in(obj: Object, meshes: list[Object]) -> bool:
    """Whether this is something small within a head, such as teeth that were never parented to it."""
    if obj.type != "MESH" or obj.hide_render or obj.mode == "EDIT" or obj.find_armature():
        return False
    low, high = world_box(obj)
    for outer_low, outer_high in map(world_box, meshes):
        size = np.linalg.norm(outer_high - outer_low)
        inside = (low > outer_low - 0.05 * size).all() and (high < outer_high + 0.05 * size).all()
        if inside and np.linalg.norm(high - low) < 0.6 * size:
            return True
    return False
