"""Where a character's head and what it looks at are on any frame, without the keys of any bake.

A bake lets Blender evaluate that. The panel cannot while it draws, and estimates it from keys and parents.
"""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats, Indices
from ...core.face import BLINK
from ...keys.record import Record
from ...keys.take_apart import take_apart
from ...mapping.face.detect import detect_face
from ...mapping.face.transforms import basis_matrices, bearing
from ...mapping.retarget import Address
from ..keys import records
from ..keys.actions import Layer
from ..rig.character import parts_and_armatures
from ..rig.control import rotation_attribute
from ..rig.detect.face import heads
from ..rig.detect.inventory import shape_key_holders
from ..values import get_value, read_all
from .evaluate_motion import evaluate_motion
from .own_curves import OwnCurves, indirect_curves, playing_curves
from .sources import by_uid, key_rate_of

_FACING_FRONT = np.array([[1.0, 0, 0], [0, -1, 0], [0, 0, 1]])


class EyePlace(NamedTuple):
    """Where the eyes are, in an object's space with its bones at rest."""

    obj: Any
    place: Floats
    axes: Floats = _FACING_FRONT
    bone: str = ""
    neck: str = ""


class HeadPositions:
    """For all the characters of a scene. The bearings are degrees [left or up, frame] off the nose of the `seer`."""

    def __init__(self, scene: Any) -> None:
        self.scene = scene
        self.unanimated: dict[Address, Callable[[Address], float]] = {}  # for each number that was once baked
        self._record_of = cache(self._taken_apart)
        self._own = OwnCurves(
            self._record_of,
            lambda address: self.unanimated[address](address) if address in self.unanimated else get_value(*address),
        )
        self._eyes = cache(lambda uid: eyes_of(by_uid(bpy.data.objects, uid), any_prefix=True))
        # The estimate is in every stored stamp, so it must not come to know more heads.
        self._estimated_eyes = cache(lambda uid: eyes_of(by_uid(bpy.data.objects, uid), any_prefix=False))
        self.loaded: dict[tuple[Layer, Any], Record] = {}  # by layer and owner, the records that are read already
        self._estimated, self._still = cache(self._estimate), dict[int, Floats]()
        self._tracks: dict[int, tuple[tuple[float, float], Floats, Floats]] = {}

    def estimated_bearing(self, seer: int, targets: Indices, frames: Floats) -> Floats:
        eyes = self._estimated_eyes(seer)
        seen = _each(targets, frames, lambda uid, at: self._estimated(uid, at.tobytes()))
        return bearing(self._carrying(eyes.obj, eyes.bone, frames), eyes.axes, eyes.place, seen)

    def evaluated_bearing(self, seer: int, targets: Indices, frames: Floats, later: Collection[float] = ()) -> Floats:
        """It is quicker to evaluate at once as far as the frames that will be asked for `later`."""
        eyes = self._eyes(seer)
        seen = _each(
            targets, frames, lambda uid, at: self._evaluated(uid, at, later) @ np.append(self._eyes(uid).place, 1)
        )
        return bearing(self._evaluated(seer, frames, later), eyes.axes, eyes.place, seen)

    def _estimate(self, uid: int, frames: bytes) -> Floats:
        """Where the eyes are, with the head at rest. All who listen to a line ask for the same frames."""
        eyes = self._estimated_eyes(uid)
        if (still := self._still.get(uid)) is not None:
            return still
        asked = np.frombuffer(frames)
        points = self._carrying(eyes.obj, eyes.bone, np.append(asked, 0), (eyes.bone, eyes.neck)) @ np.append(
            eyes.place, 1
        )
        return self._still.setdefault(uid, points) if len(points) == 1 else points[:-1]

    def _evaluated(self, uid: int, frames: Floats, later: Collection[float]) -> Floats:
        """As `_carrying`."""
        eyes, done = self._eyes(uid), self._tracks[uid][0] if uid in self._tracks else ()
        ends = (frames.min(), frames.max(), *later, *done)
        if (span := (min(ends), max(ends))) != done:
            self._tracks[uid] = (
                span,
                *evaluate_motion(self.scene, eyes.obj, eyes.bone, span, self._record_of, self.unanimated),
            )
        _, known, matrices = self._tracks[uid]
        before = np.searchsorted(known, frames, "right") - 1
        share = ((frames - known[before]) / (known[before + 1] - known[before]))[:, None, None]
        matrices = matrices[before] + share * (matrices[before + 1] - matrices[before])
        return matrices @ np.linalg.inv(eyes.obj.data.bones[eyes.bone].matrix_local) if eyes.bone else matrices

    def _taken_apart(self, layer: Layer, owner: Any) -> Record | None:
        record = self.loaded.get((layer, owner))
        if record and not record.curves:  # skimmed, and so as it is stored
            return records.unpacked(records.Place.of(layer), key_rate_of(self.scene))
        if not record and records.stored(layer):
            record = records.load(records.Place.of(layer), layer, owner, key_rate_of(self.scene)).record
        return record and take_apart(record, {}).record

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
        if obj.constraints and _stands_still(obj, set()):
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
        animated = self._own.animated(place.id_data)
        has_deltas = place == place.id_data and any(path.startswith("delta_") for path, _ in animated)
        if not has_deltas and not any(address[1:] in animated for row in addresses for address in row):
            return np.array([place.matrix_basis])
        location, rotation, scale = (np.array([self._own.values(each, frames) for each in row]) for row in addresses)
        return basis_matrices(location, rotation, scale, place.rotation_mode)


def _stands_still(obj: Any, seen: set[Any]) -> bool:
    """Whether nothing that places an object is animated, so that the playhead does not matter."""
    placing = {obj.parent, *(getattr(constraint, "target", None) for constraint in obj.constraints)} - {None, *seen}
    data = obj.animation_data
    curves = (*indirect_curves(data), *playing_curves([data])) if data else ()
    # The bones of the object itself do not move it.
    moves = any(seen or not curve.data_path.startswith("pose.") for curve in curves)
    return not moves and obj.type != "CURVE" and all(_stands_still(each, seen | {obj}) for each in placing)


def _each(targets: Indices, frames: Floats, points_of: Callable[[int, Floats], Floats]) -> Floats:
    """[frame, 3]: where each frame's target is."""
    points = np.zeros((len(frames), 4))
    for uid in set(targets.tolist()):
        points[targets == uid] = points_of(uid, frames[targets == uid])
    return points[:, :3]


def eyes_of(obj: Any, any_prefix: bool) -> EyePlace:
    """By the head's bones, or else by the keys that blink. Anything else is looked at in its origin."""
    objects = parts_and_armatures(obj)
    for armature, _, head in heads(objects, any_prefix):
        return EyePlace(armature, head.place, head.axes, head.bone, head.neck)
    lids = detect_face(shape_key_holders(objects), [], {}).get(BLINK, ())
    for mesh in (each for each in objects if lids and each.name == lids[0].object and each.type == "MESH"):
        data: Any = mesh.data
        keys = [data.shape_keys.key_blocks[lid.name] for lid in lids if lid.object == mesh.name]
        rest, *shut = (read_all(key.data, "co", 3, np.float32) for key in (data.shape_keys.reference_key, *keys))
        if (moved := np.linalg.norm(np.array(shut) - rest, axis=2).sum(axis=0)).any():
            return EyePlace(mesh, np.average(rest, axis=0, weights=moved))
    return EyePlace(obj, np.zeros(3))
