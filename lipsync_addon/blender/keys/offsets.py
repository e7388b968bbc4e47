"""The constraints on which the head and the eyes are keyed.

A Transformation constraint with an empty range gives its lower limits, so it adds those to the bone's own pose. It
needs no driver and no helper, and so it also lasts on a library override, and plays from the armature's own Action.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import bpy

from ...core.face import PARTS
from ...mapping.face.offsets import PATH, SHIFT, TURN, on_constraint
from ...mapping.face.rig import FaceRig
from ...mapping.retarget import Control
from ..rig.character import ancestors, parts
from ..rig.detect.other_addons import is_mmd_model
from .actions import Layer

_ROWS = {*PARTS["eyes"], *PARTS["head"]}


def on_constraints(rig: FaceRig, read: Collection[Any]) -> FaceRig:
    """`read` has the bones whose own values a driver reads. That would not see a constraint, nor would mmd_tools."""

    def can_move(control: Control) -> bool:
        owner, path, _ = control.address
        if (
            not path.startswith("pose.bones[")
            or not (control.rotation_mode or path.endswith(".location"))
            or is_mmd_model(owner)
        ):
            return False
        bone = owner.path_resolve(path, False).data
        return (
            control.amounts.keys() <= _ROWS and not control.channel.stepped and bone not in read and any(_targets(bone))
        )

    staying = {each.address[:2] for each in rig.controls if not can_move(each)}
    return replace(
        rig, controls=[each if each.address[:2] in staying else on_constraint(each) for each in rig.controls]
    )


def update_constraints(armature: Any) -> None:
    """Gives the bones those that an Action keys, and takes the others away."""
    found = (PATH.fullmatch(path) for layer in _layers_for(armature) for path, _ in layer.curves)
    keyed = {(each["bone"], each["name"]) for each in found if each}
    for bone in armature.pose.bones:
        for name in (TURN, SHIFT) if keyed or bone.constraints else ():
            if (bone.path_from_id(), name) in keyed:
                _settle(bone, bone.constraints.get(name) or add_first(bone, "TRANSFORM", name))
            else:
                remove_constraint(bone, name)


def remove_constraint(bone: Any, name: str) -> None:
    """One that comes from a library cannot be."""
    constraint = bone.constraints.get(name)
    if constraint and not (bone.id_data.override_library and constraint.is_override_data):
        bone.constraints.remove(constraint)


def add_first(bone: Any, kind: str, name: str) -> Any:
    """The rig's own constraints then act on it as they do on the pose."""
    constraint = bone.constraints.new(kind)
    constraint.name, constraint.owner_space, constraint.show_expanded = name, "LOCAL", False
    bone.constraints.move(len(bone.constraints) - 1, 0)
    return constraint


def _settle(bone: Any, constraint: Any) -> None:
    if not (constraint.target and constraint.is_valid):
        constraint.target, constraint.subtarget = next(_targets(bone), (None, ""))
    constraint.map_to, constraint.mix_mode_rot = "ROTATION" if constraint.name == TURN else "LOCATION", "AFTER"
    constraint.to_euler_order = "XYZ"
    for axis in "xyz":  # an Action that no longer plays has left its last values
        setattr(constraint, f"to_min_{axis}", 0)
        setattr(constraint, f"to_min_{axis}_rot", 0)


def _targets(bone: Any) -> Iterator[tuple[Any, str]]:
    """The constraint reads nothing, but is off without a target. That must not depend on the bone."""
    armature = bone.id_data
    if bone.parent:
        yield armature, bone.parent.name
    for obj in (*ancestors(armature), *parts(armature)[1:]):
        if obj in ancestors(armature) or (obj.parent in (armature, None) and not (obj.parent_bone or obj.constraints)):
            yield obj, ""


def _layers_for(armature: Any) -> Iterator[Layer]:
    """An Action that nothing plays may be one of its takes."""
    for action in bpy.data.actions:
        for slot in action.slots:
            users: Any = slot.users()
            if armature in users or (not users and slot.name_display == armature.name):
                yield Layer(action, slot)
