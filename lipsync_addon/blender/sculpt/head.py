"""A head and all that may be in its mouth, read once."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.arrays import Floats, Mask
from ...core.messages import LipSyncError, Message
from ...core.numerics import transformed
from ...sculpting.finding import Finding, find_mouth
from ...sculpting.mouth import Marks, MeshMouth
from ...sculpting.placing import cut_mouth, placed_mouth, within_its_pit
from ...sculpting.sculptor import Sculptor
from ...sculpting.surface import nearest, stitched
from ..rig import character_of, parts
from ..rig.character import world_box
from ..values import read_all
from .meshes import Part, poses_of, read_part

# These build a new surface, in which the lips are no longer those of the mesh.
_REBUILDING = ("REMESH", "SKIN")
_MARKS, _RIM = "lipsync_marks", "lipsync_mouth_rim"  # custom properties of the head, in its own space


class Head:
    def __init__(self, scene: Scene, obj: Object, whole: bool = False, sealed: bool = True) -> None:
        """`obj` is the head's mesh, or an armature or empty that stands for all the meshes of its character.

        With `whole`, a mesh stands for its children too. With `sealed`, lips are found by a crease too.
        """
        for layer in scene.view_layers:
            layer.update()  # a script may have just moved something
        own = [obj] if obj.type == "MESH" and not whole else [each for each in parts(obj) if each.type == "MESH"]
        self.obj, self._sealed = obj, sealed
        meshes = dict.fromkeys([*own, *(each for each in parts(character_of(obj)) if each.type == "MESH")])
        if any(each.mode == "EDIT" for each in meshes):
            raise LipSyncError("Go to Object Mode first")
        meshes |= dict.fromkeys(each for each in scene.objects if each not in meshes and _is_loose_in(each, own))
        self._read(list(meshes), own)

    def _read(self, meshes: list[Object], own: list[Object]) -> None:
        self.parts = [part for each in meshes if (part := read_part(each))]
        self._own_parts = [part for part in self.parts if part.obj in own]
        if not self._own_parts:
            raise LipSyncError("'{name}' has no mesh to make a face on", name=self.obj.name)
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
        return find_mouth(self._surface, self._own, self._turn, self._sealed)

    def read_again(self, mouth: MeshMouth) -> MeshMouth:
        """Once the lips have been cut."""
        objects, (first, *_) = [part.obj for part in self.parts], np.flatnonzero(self._in_piece(mouth.piece))
        owner, index = self._owners[first], first - self._starts[self._owners[first]]
        self._read(objects, [part.obj for part in self._own_parts])
        for cached in ("posed_points", "_poses"):
            vars(self).pop(cached, None)
        piece, points = self._surface.pieces[self._surface.joined[self._starts[owner] + index]], self._surface.points
        return cut_mouth(self._surface, transformed(points, mouth.axes), piece, mouth)

    def remember(self, marks: Marks, part: Part, mouth: MeshMouth) -> None:
        """So that a key which is made again comes out the same."""
        part.obj[_MARKS] = transformed(self._at_rest(marks.points), np.linalg.inv(part.matrix)).ravel().tolist()
        if mouth.rim is not None:
            rim = transformed(mouth.rim.reshape(-1, 3), mouth.axes.T)
            part.obj[_RIM] = transformed(rim, np.linalg.inv(part.matrix)).ravel().tolist()

    @property
    def remembered(self) -> Marks | None:
        for part in (part for part in self._own_parts if _MARKS in part.obj and part.obj.data.shape_keys):
            return self.as_posed(Marks.of(transformed(np.reshape(part.obj[_MARKS], (-1, 3)), part.matrix)))
        return None

    def mouth(self, marks: Marks | None) -> MeshMouth:
        """The one at marks in the world, as the head is posed, or else the one that is surely there."""
        if marks:
            placed = placed_mouth(self._surface, self._own, self._turn, Marks.of(self._at_rest(marks.points)))
            return self._with_rim(within_its_pit(self._surface, placed) if self._sealed else placed)
        if self.finding.mouth and self.finding.sure:
            return self.finding.mouth
        raise LipSyncError.of(self.doubt())

    def _with_rim(self, mouth: MeshMouth) -> MeshMouth:
        """A pit as it was when its floor had just been cut."""
        for part in (part for part in self._own_parts if _RIM in part.obj):
            rim = transformed(transformed(np.reshape(part.obj[_RIM], (-1, 3)), part.matrix), mouth.axes)
            pit = replace(mouth, lips=rim.reshape(-1, 2, 3))
            cut = cut_mouth(self._surface, transformed(self._surface.points, mouth.axes), mouth.piece, pit)
            return replace(cut, rim=pit.lips) if cut.gaps else mouth
        return mouth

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
        if self._sealed:
            return Message("No mouth found on '{name}': if it is a head, place the corners and chin", name=name)
        return Message(
            "No open lips found on '{name}': if it is a head, cut sealed lips apart, or place the corners and chin",
            name=name,
        )

    def _at_rest(self, seen: Floats) -> Floats:
        poses = np.linalg.pinv(self._poses[nearest(seen, self.posed_points)[0]])
        return np.array([transformed(point, pose) for point, pose in zip(seen, poses, strict=True)])

    def as_posed(self, marks: Marks) -> Marks:
        poses = self._poses[nearest(marks.points, self._points)[0]]
        return Marks.of([transformed(mark, pose) for mark, pose in zip(marks.points, poses, strict=True)])

    def _in_piece(self, piece: int) -> Mask:
        return np.asarray(self._surface.pieces[self._surface.joined] == piece)

    def vertices_of(self, piece: int, part: Part) -> Mask:
        number = [each.obj for each in self.parts].index(part.obj)
        return self._in_piece(piece)[self._starts[number] :][: len(part.basis)]

    def skin_of(self, mouth: MeshMouth) -> list[Part]:
        """The objects that the face itself is made of. Raises if one can take no shape keys."""
        owners = np.unique(self._owners[self._in_piece(mouth.piece)])
        skin = [self.parts[number] for number in owners]
        if problem := next(filter(None, (obstacle(part.obj) for part in skin)), None):
            raise LipSyncError.of(problem)
        return skin

    def sculptor(self, mouth: MeshMouth, eye: Floats | None = None) -> Sculptor:
        owners = np.zeros(self._surface.pieces.max() + 1, np.intp)
        owners[self._surface.pieces[self._surface.joined]] = self._owners
        names = [part.obj.name for part in self.parts]
        return Sculptor(self._surface, mouth, [names[owner] for owner in owners], eye)

    def eye_at_rest(self, marks: Marks | None) -> Floats | None:
        return self._at_rest(np.array(marks.eye)) if marks and marks.eye else None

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
        return Message("'{name}' is linked: make its face in its own file", name=obj.name)
    if obj.data.shape_keys and not obj.data.shape_keys.use_relative:
        return Message("'{name}' has absolute shape keys, which cannot be mixed: turn on Relative", name=obj.name)
    if obj.use_dynamic_topology_sculpting:
        return Message("'{name}' has Dyntopo on, which loses shape keys: turn it off", name=obj.name)
    for modifier in obj.modifiers:
        if modifier.type in _REBUILDING and modifier.show_render:
            return Message("Apply the modifier '{modifier}' of '{name}' first", modifier=modifier.name, name=obj.name)
    return None


def _is_loose_in(obj: Object, meshes: list[Object]) -> bool:
    """Whether this belongs to a head and was never parented to it: teeth within it, or hair or a hat on it."""
    if obj.type != "MESH" or obj.hide_render or obj.mode == "EDIT" or obj.find_armature():
        return False
    low, high = world_box(obj)
    for outer_low, outer_high in map(world_box, meshes):
        size = np.linalg.norm(outer_high - outer_low)
        inside = (low > outer_low - 0.05 * size).all() and (high < outer_high + 0.05 * size).all()
        if inside and np.linalg.norm(high - low) < 0.6 * size:
            return True
    return obj.visible_get() and any(_is_worn_on(obj, each) for each in meshes)


def _is_worn_on(obj: Any, head: Any) -> bool:
    """A copy of the head is not, nor is a room."""
    (low, high), own = world_box(head), world_box(obj)
    if len(obj.data.vertices) == len(head.data.vertices) or np.ptp(own, axis=0).max() > 10 * (high - low).max():
        return False
    points = transformed(read_all(obj.data.vertices, "co", 3, np.float32), obj.matrix_world)
    return bool(((points > (low[0], low[1], (low[2] + high[2]) / 2)) & (points < high)).all(axis=1).sum() > 8)
