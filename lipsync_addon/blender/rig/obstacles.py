"""What would keep a control from moving the mouth although it has keys."""

from typing import Any

from bpy.types import PoseBone, ShapeKey

from ...core.messages import Message
from .control import Control

_OVERRIDES = {
    "COPY_TRANSFORMS": ("location", "rotation", "scale"),
    "COPY_LOCATION": ("location",),
    "COPY_ROTATION": ("rotation",),
    "COPY_SCALE": ("scale",),
}


def obstacle_to(control: Control) -> Message | None:
    if isinstance(control.place, ShapeKey):
        return _shape_key_obstacle(control.place, control)
    if isinstance(control.place, PoseBone) and not control.data_path.endswith("]"):
        return _bone_obstacle(control.place, control)
    return None


def _shape_key_obstacle(key: ShapeKey, control: Control) -> Message | None:
    mesh = control.user
    keys: Any = control.owner
    if mesh.show_only_shape_key:
        return Message("'{mesh}' is pinned to one shape key: unpin it in the Shape Keys panel", mesh=mesh.name)
    if not keys.use_relative:
        return Message("The shape keys of '{mesh}' are absolute: turn on Relative", mesh=mesh.name)
    if key.mute:
        return Message("Shape key '{key}' of '{mesh}' is muted", key=key.name, mesh=mesh.name)
    if control.high - control.low < 0.01:
        return Message("The slider range of shape key '{key}' of '{mesh}' is empty", key=key.name, mesh=mesh.name)
    return None


def _bone_obstacle(bone: PoseBone, control: Control) -> Message | None:
    armature: Any = control.user.data
    if armature.pose_position == "REST":
        return Message("'{armature}' is in Rest Position: switch it to Pose Position", armature=control.user.name)
    constraints: Any = bone.constraints
    for constraint in constraints:
        replaces = getattr(constraint, "mix_mode", "REPLACE") == "REPLACE" and not getattr(constraint, "use_offset", 0)
        if (
            control.data_path.rpartition(".")[2] in _OVERRIDES.get(constraint.type, ())
            and replaces
            and all(getattr(constraint, f"use_{axis}", True) for axis in "xyz")
            and constraint.enabled
            and constraint.target
            and constraint.influence == 1
        ):
            return Message(
                "Bone '{bone}' is held by its constraint '{constraint}': map the bone that it follows",
                bone=bone.name,
                constraint=constraint.name,
            )
    return None
