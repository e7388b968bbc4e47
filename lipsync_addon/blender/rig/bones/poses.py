"""Bone poses: captured from the armature, or read from an Action."""

from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import Object, PoseBone
from mathutils import Euler, Quaternion

from ....mapping.preset import BonePose
from ....mapping.rotations import rotation_vector
from ..control import ROTATION, Control, attribute_control, rotation_attribute
from .pose_actions import Values

_STILL = 1e-6
_AT_REST = {
    "location": (0.0, 0.0, 0.0),
    "scale": (1.0, 1.0, 1.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 1.0, 0.0),
}


def _bone_pose(bone: PoseBone, values: dict[str, list[float]]) -> BonePose:
    """The pose that these transform properties give. A rotation in the bone's own mode wins over any other."""
    own = rotation_attribute(bone.rotation_mode)
    attribute = next((name for name in (own, *values) if name.startswith("rotation") and name in values), own)
    numbers = values.get(attribute, _AT_REST[attribute])
    if attribute == "rotation_euler":
        order: Any = bone.rotation_mode if attribute == own else "XYZ"
        rotation = Euler(numbers, order).to_quaternion()
    elif attribute == "rotation_axis_angle":
        rotation = Quaternion(numbers[1:], numbers[0])
    else:
        rotation = Quaternion(numbers).normalized()
    vectors = values.get("location", _AT_REST["location"]), rotation[:], values.get("scale", _AT_REST["scale"])
    return BonePose(bone.name, *(tuple(round(number, 6) for number in vector) for vector in vectors))


def current_pose(bones: Iterable[PoseBone]) -> tuple[BonePose, ...]:
    """Those of the bones that are away from their rest position."""
    poses = (_bone_pose(bone, {name: list(getattr(bone, name)) for name in _AT_REST}) for bone in bones)
    return tuple(pose for pose in poses if any(_offsets(pose)))


def bone_poses(owner: Any, values: Values) -> tuple[list[BonePose], Values]:
    """The values of an Action as the poses of bones, and those that are left."""
    pose = getattr(owner, "pose", None)
    bones = {bone.path_from_id(): bone for bone in pose.bones} if pose else {}
    transforms: dict[str, dict[str, list[float]]] = {}
    others = {}
    for (path, index), value in values.items():
        bone_path, _, attribute = path.rpartition(".")
        if bone_path in bones and attribute in _AT_REST:
            transforms.setdefault(bone_path, {}).setdefault(attribute, list(_AT_REST[attribute]))[index] = value
        else:
            others[path, index] = value
    return [_bone_pose(bones[path], numbers) for path, numbers in transforms.items()], others


def _offsets(pose: BonePose) -> Iterator[tuple[str, int, float]]:
    vectors = {
        "location": pose.location,
        ROTATION: rotation_vector(pose.rotation).tolist(),
        "scale": [factor - 1 for factor in pose.scale],
    }
    for attribute, vector in vectors.items():
        yield from ((attribute, index, offset) for index, offset in enumerate(vector) if abs(offset) > _STILL)


def pose_offsets(armature: Object, poses: Iterable[BonePose]) -> Iterator[tuple[Control, float]]:
    """Each number that the poses move, and how far from rest."""
    for pose in poses:
        if armature.pose and (bone := armature.pose.bones.get(pose.name)):
            for attribute, index, offset in _offsets(pose):
                yield attribute_control(armature, bone, attribute, index), offset
