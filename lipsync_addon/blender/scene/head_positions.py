"""Where a character's head and what it looks at are on any frame, from the artist's own keys and the parents.

The scene is not played for this. That would take long, and would show the keys of the last bake.
"""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.face import BLINK
from ...mapping.face.detect import detect_face
from ...mapping.face.transforms import basis_matrices, bearing
from ...mapping.retarget import Address, Rig
from ...pipeline.lip_seal import Expression
from ..rig.character import parts_and_armatures
from ..rig.control import rotation_attribute
from ..rig.detect.face import heads
from ..rig.detect.inventory import shape_key_holders
from ..values import read_all
from .expressions import Expressions
from .sources import by_uid

_FACING_FRONT = np.array([[1.0, 0, 0], [0, -1, 0], [0, 0, 1]])
_PLACING = ("CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS", "FOLLOW_PATH")


class Seat(NamedTuple):
    """Where the eyes are, in an object's space with its bones at rest."""

    obj: Any
    place: Floats
    axes: Floats = _FACING_FRONT
    bone: str = ""
    neck: str = ""


class OwnAnimation:
    def __init__(self, character: Object, own: Expressions) -> None:
        self.character, self.own = character, own
        self._seat = cache(lambda uid: _seat_of(by_uid(bpy.data.objects, uid)))

    def expression(self, rig: Rig, frames: Floats, added: Mapping[Address, Floats]) -> Expression:
        return self.own.under(rig, frames, added)

    def is_keyed(self, address: Address) -> bool:
        return self.own.is_keyed(address)

    def bearing(self, target: int, frames: Floats) -> Floats:
        seat, other = self._seat(self.character.session_uid), self._seat(target)
        # The other's neck may hold a bake, which must not change this one.
        seen = self._carrying(other.obj, other.bone, frames, (other.bone, other.neck)) @ np.append(other.place, 1)
        return bearing(self._carrying(seat.obj, seat.bone, frames), seat.axes, seat.place, seen[:, :3])

    def _carrying(self, obj: Any, bone: str, frames: Floats, at_rest: Collection[str] = ()) -> Floats:
        """The matrices that take a point of the object at rest to where the bone has it in the world."""
        matrices = self._world(obj, frames)
        posed = obj.pose.bones.get(bone) if bone and obj.pose else None
        for each in reversed([posed, *posed.parent_recursive]) if posed else ():
            if each.name not in at_rest:
                rest = np.array(each.bone.matrix_local)
                matrices = matrices @ (rest @ self._basis(each, frames) @ np.linalg.inv(rest))
        return matrices

    def _world(self, obj: Any, frames: Floats) -> Floats:
        if any(constraint.enabled and constraint.type in _PLACING for constraint in obj.constraints):
            return np.array([obj.matrix_world])
        if not (parent := obj.parent):
            return self._basis(obj, frames)
        bone = parent.pose.bones.get(obj.parent_bone) if obj.parent_type == "BONE" and parent.pose else None
        socket = np.eye(4)
        if bone:
            socket = np.array(bone.bone.matrix_local)
            socket[:3, 3] = bone.bone.tail_local
        above = self._carrying(parent, bone.name if bone else "", frames)
        return np.asarray(above @ (socket @ np.array(obj.matrix_parent_inverse)) @ self._basis(obj, frames))

    def _basis(self, place: Any, frames: Floats) -> Floats:
        names = ("location", rotation_attribute(place.rotation_mode), "scale")
        addresses = [
            [Address(place.id_data, place.path_from_id(name), item) for item in range(len(getattr(place, name)))]
            for name in names
        ]
        if not any(self.own.has_curve(address) for row in addresses for address in row):
            return np.array([place.matrix_basis])
        location, rotation, scale = (np.array([self.own.values(each, frames) for each in row]) for row in addresses)
        return basis_matrices(location, rotation, scale, place.rotation_mode)


def _seat_of(obj: Any) -> Seat:
    """By the head's bones, or else by the keys that blink. Anything else is looked at in its origin."""
    objects = parts_and_armatures(obj)
    for armature, _, head in heads(objects):
        return Seat(armature, head.place, head.axes, head.bone, head.neck)
    lids = detect_face(shape_key_holders(objects), [], {}).get(BLINK, ())
    for mesh in (each for each in objects if lids and each.name == lids[0].object and each.type == "MESH"):
        data: Any = mesh.data
        keys = [data.shape_keys.key_blocks[lid.name] for lid in lids if lid.object == mesh.name]
        rest, *shut = (read_all(key.data, "co", 3, np.float32) for key in (data.shape_keys.reference_key, *keys))
        if (moved := np.linalg.norm(np.array(shut) - rest, axis=2).sum(axis=0)).any():
            return Seat(mesh, np.average(rest, axis=0, weights=moved))
    return Seat(obj, np.zeros(3))
