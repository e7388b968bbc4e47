"""The numbers that each kind of target moves, and how far from rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from bpy.types import ID, Object

from ...core.messages import LipSyncError
from ...mapping import preset
from ...mapping.preset import Target
from ..values import get_value, has_value
from . import drivers
from .bones.jaw import open_jaw
from .bones.pose_actions import Values, action_values, actions_named
from .bones.poses import bone_poses, pose_offsets
from .control import Control, attribute_control, has_keys, property_control, shape_key_control
from .detect.inventory import drawing_layers, property_place, shape_keys
from .drawings.grease_pencil import drawn_frames, time_offsets
from .drawings.textures import placement_of, showing

Moved = Iterator[tuple[Control, float]]


class TargetControls:
    """For the targets of one mapping."""

    def __init__(self, targets: Sequence[Target], objects: Sequence[Object]) -> None:
        self.by_name = {obj.name: obj for obj in objects}
        parts = list(self.by_name.values())
        self.placement = cache(placement_of)  # the UVs are read once, however many cells are asked for
        self.poses = {
            _pose_key(target): action_values(target.name, self.object_of(target), parts, target.value)
            for target in targets
            if _blending(target.kind) == preset.ACTION
        }

    def object_of(self, target: Target) -> Object:
        return self.by_name[target.object or target.name]

    def of(self, target: Target) -> Moved:
        obj, kind = self.object_of(target), _blending(target.kind)
        if kind in preset.STEPPED_KINDS:
            yield from self._switches(target, obj)
        elif kind in (preset.SHAPE_KEY, preset.PROPERTY):
            control = _slider(target, obj)
            yield control, target.weight * (control.full - control.rest)
        else:
            yield from ((control, target.weight * offset) for control, offset in self._pose(target, obj))

    def _pose(self, target: Target, obj: Any) -> Moved:
        if _blending(target.kind) == preset.POSE:
            yield from pose_offsets(obj, target.bones)
        elif target.kind == preset.JAW:
            yield from pose_offsets(obj, [open_jaw(obj.pose.bones[target.name])])
        else:
            for owner, values in self.poses[_pose_key(target)].items():
                _check_not_playing(target.name, owner, obj)
                bones, others = bone_poses(owner, values)
                yield from pose_offsets(obj, bones)
                for (path, index), value in others.items():
                    control = _control_at(owner, path, index, obj)
                    if control and not self._is_rig_setting(control, value):
                        yield control, value - control.rest

    def _is_rig_setting(self, control: Control, value: float) -> bool:
        """A pose also records switches such as IK/FK, which stand where they stood and have no keys."""
        name = control.data_path, control.index
        posed: list[Values] = [pose[control.owner] for pose in self.poses.values() if control.owner in pose]
        if any(values.get(name, value) != value for values in posed):
            return False
        if value == control.rest:
            return True
        is_custom = control.data_path.endswith('"]')
        if not is_custom and any(name not in values for values in posed):
            return False  # a shape key, say, that only this pose has
        return get_value(control.owner, *name) == value and not has_keys(control)

    def _switches(self, target: Target, obj: Object) -> Moved:
        if target.kind in preset.TEXTURE_KINDS:
            yield from ((each, value - each.rest) for each, value in showing(target, obj, self.placement).items())
        elif target.kind == preset.INDEX:
            control = _slider(target, obj)
            yield control, (target.value or 0) - control.rest
        elif target.kind == preset.FRAME:
            if not (modifiers := time_offsets(obj)):
                raise LipSyncError("'{name}' needs a Time Offset modifier in Fixed Frame mode", name=obj.name)
            first = min(drawn_frames(obj), default=1)
            for modifier in modifiers:
                yield replace(attribute_control(obj, modifier, "offset"), rest=first), (target.value or 0) - first
        else:
            is_layer = target.kind == preset.LAYER
            place = drawing_layers(obj)[target.name] if is_layer else obj
            for attribute in ("hide",) if is_layer else ("hide_viewport", "hide_render"):
                yield replace(attribute_control(obj, place, attribute), rest=1), -float(target.weight > 0)


def _blending(kind: str) -> str:
    return kind.removeprefix(preset.HELD)


def _pose_key(target: Target) -> tuple[str, str, int | None]:
    return target.name, target.object, target.value


def _slider(target: Target, obj: Object) -> Control:
    if _blending(target.kind) == preset.SHAPE_KEY and (keys := shape_keys(obj)):
        return shape_key_control(obj, keys.key_blocks[target.name])
    return property_control(obj, property_place(obj, target.name, target.bone, target.on_data), target.name)


def _control_at(owner: ID, path: str, index: int, obj: Object) -> Control | None:
    """A pose may set any number but those that place the armature itself."""
    if not has_value(owner, path, index) or (obj.pose and owner == obj and "[" not in path):
        return None
    if known := drivers.control_at(owner, path, [obj]):
        return known
    found: Any = owner.path_resolve(path, False)
    if path.endswith("]") or path.startswith("pose."):
        return None
    setting = found.data.bl_rna.properties[path.rpartition(".")[2]]
    rest = setting.default_array[index] if getattr(setting, "is_array", False) else setting.default
    # A layer that a pose leaves out stays hidden.
    rest = 1 if setting.identifier.startswith("hide") else rest
    return Control(owner, path, index, obj, found.data, getattr(found.data, "name", path), rest=float(rest))


def _check_not_playing(name: str, owner: Any, obj: Object) -> None:
    action = owner.animation_data and owner.animation_data.action
    if action in actions_named(name, obj):
        raise LipSyncError(
            "'{action}' is both a mouth pose and the current Action of '{armature}': unlink it in the Action "
            "Editor, or keys would be written into the pose",
            action=name,
            armature=obj.name,
        )
