"""Measures what a character's shape keys do to its lips. It only reads them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from ....core.arrays import Floats
from ....core.mouth.movements import JAW_OPEN, ROUND, SPREAD, Lips
from ....core.visemes import VOWELS
from ....mapping.face.shapes import FaceShapes
from ....mapping.landmarks import Landmarks, find_landmarks
from ....mapping.preset import SHAPE_KEY, Preset
from ....mapping.retarget import Control
from ...values import read_all
from ..additions import own_keys

# The rows that open, spread and round the mouth, best first.
_OPENING, _SPREADING, _ROUNDING = (JAW_OPEN, "aa"), (SPREAD, "ih", "E"), (ROUND, "ou", "oh")

_UNSEEN = 1e-5  # of a mesh's size

Rows = Mapping[str, Mapping[str, float]]  # the weight of each shape key in each row


class Face(NamedTuple):
    """The mesh that has the lips."""

    obj: Any
    rows: Rows
    landmarks: Landmarks

    def offsets(self, row: str) -> Floats:
        return _mixed(self.obj, self.rows.get(row, {}))

    def corners(self) -> Floats:
        """In the mesh's own space."""
        return np.array([self.obj.data.vertices[corner].co for corner in self.landmarks.corners])

    def sizes(self) -> dict[str, Lips]:
        """What each row does, as sculpted: a weight that the artist has given it is meant to show.

        Nothing where the vowels are recipes of the same keys, whose weights are their sizes.
        """
        opening = self.rows.get("aa", {})
        if len(opening) != 1 or any(opening.keys() & self.rows.get(row, {}).keys() for row in VOWELS[1:]):
            return {}
        return {
            row: self.landmarks.lips(self.offsets(row) / max(map(abs, mix.values()))) for row, mix in self.rows.items()
        }


def find_face(controls: Sequence[Control]) -> Face | None:
    """Of the meshes in which lips are found, the one whose lips are closest: not a beard, say."""
    meshes: dict[Any, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for control in controls:
        owner, path, _ = control.address
        if path.startswith("key_blocks[") and control.part.type == "MESH" and control.part.data.shape_keys == owner:
            for row, amount in control.amounts.items():
                if amount:
                    meshes[control.part][row][owner.path_resolve(path, False).data.name] = amount
    found = []
    for obj, rows in meshes.items():
        opening, spreading, rounding = (
            _mixed(obj, next((rows[row] for row in names if row in rows), {}))
            for names in (_OPENING, _SPREADING, _ROUNDING)
        )
        points = rest_points(obj)
        is_sound = np.isfinite([points, opening, spreading, rounding]).all() and opening.any()
        if is_sound and (landmarks := find_landmarks(points, opening, spreading - rounding)):
            found.append((abs(landmarks.gaps(points)[0]), Face(obj, dict(rows), landmarks)))
    return min(found, key=lambda each: each[0])[1] if found else None


def face_shapes(mapping: Preset, objects: Sequence[Any]) -> FaceShapes | None:
    """The keys that the mouth's mapping leaves, on the mesh that has the most of them and opens its mouth."""
    found = []
    for obj in (obj for obj in objects if obj.type == "MESH" and obj.data.shape_keys):
        own = [pair for pair in mapping.targets() if (pair[1].kind, pair[1].object) == (SHAPE_KEY, obj.name)]
        opening = {target.name: target.weight for row, target in own if row == "aa"}
        used = {target.name for _, target in own}
        if opening and (left := [key.name for key in own_keys(obj.data.shape_keys)[1:] if key.name not in used]):
            found.append((obj, opening, left))
    if not found:
        return None
    obj, opening, left = max(found, key=lambda each: (len(each[2]), len(each[0].data.vertices)))
    points, offsets, keys = rest_points(obj), _mixed(obj, opening), obj.data.shape_keys.key_blocks
    if not offsets.sum(axis=0).any() or not np.isfinite([points, offsets]).all():
        return None
    # There may be hundreds of keys, so they are left in single precision and their basis is read once.
    basis, scale = cache(lambda key: read_all(key.points, "co", 3, np.float32)), np.abs(obj.scale, dtype=np.float32)

    def moved(name: str) -> Floats:
        offsets = read_all(keys[name].points, "co", 3, np.float32) - basis(keys[name].relative_key)
        return np.asarray(offsets if scale.min() == scale.max() == 1 else offsets * scale)

    shapes = FaceShapes(points, offsets, left, moved)
    sums = (
        (key.name, key.relative_key.name, crc32(read_all(key.points, "co", 3, np.float32)))
        for key in own_keys(obj.data.shape_keys)
    )
    shapes.answers = _answers_for(*sums, *left, *opening.items(), *scale.tolist())
    return shapes


@lru_cache(maxsize=64)
def _answers_for(*_mesh: object) -> dict[object, object]:
    """The panel asks again and again, so a mesh is measured once until it is sculpted."""
    return {}


def moves_nothing(control: Control, read: Collection[Any]) -> bool:
    """Whether it is a shape key that is empty, as exporters leave many, and that no driver reads."""
    (owner, path, _), obj = control.address, control.part
    if not path.startswith("key_blocks[") or obj.type != "MESH" or obj.mode == "EDIT" or not obj.data.polygons:
        return False
    key = owner.path_resolve(path, False).data
    return key not in read and is_empty(obj, key)


def is_empty(obj: Any, key: Any) -> bool:
    return bool(np.abs(key_offsets(obj, key)).max() < _UNSEEN * np.ptp(rest_points(obj), axis=0).max())


def rest_points(obj: Any) -> Floats:
    return _points(obj, obj.data.shape_keys.reference_key)


def key_offsets(obj: Any, key: Any) -> Floats:
    return _points(obj, key) - _points(obj, key.relative_key)


def _mixed(obj: Any, weights: Mapping[str, float]) -> Floats:
    keys = obj.data.shape_keys.key_blocks
    offsets = (weight * key_offsets(obj, keys[name]) for name, weight in weights.items())
    return sum(offsets, np.zeros((len(keys[0].data), 3)))


def _points(obj: Any, key: Any) -> Floats:
    return np.asarray(
        read_all(key.points if obj.type == "MESH" else key.data, "co", 3, np.float32) * np.abs(obj.scale), np.float64
    )
