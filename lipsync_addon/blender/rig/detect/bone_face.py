"""Finds the mouth of a face that has only bones."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Object

from ....core.messages import Message
from ....mapping.bones import naming
from ....mapping.bones.jaws import find_jaw, jaw_candidates
from ....mapping.bones.lips import find_mouth, lip_controls, parting
from ....mapping.bones.mouth_poses import mouth_poses
from ....mapping.bones.skeleton import Motions
from ....mapping.preset import JAW, POSE, Preset, Target, gathered
from ..bones.skeleton import read_skeleton
from ..bones.skin import Skins

_NAME = Message("Face Bones").template  # the panel translates it


def with_bones(found: Preset, objects: Sequence[Object]) -> Preset:
    """A mapping that has no shapes yet, with those that the bones give."""
    pairs = bone_targets(objects)
    name = _NAME if any(target.kind == POSE for _, target in pairs) else ""
    return gathered(name, [*pairs, *found.targets()])


def bone_targets(objects: Sequence[Object]) -> list[tuple[str, Target]]:
    """A pose for each shape where the lips have bones, or else a jaw that opens. It changes nothing."""
    found = (_targets(obj, objects) for obj in objects if obj.pose and _may_speak(obj))
    return max(found, key=len, default=[])


def _may_speak(armature: Any) -> bool:
    return any(naming.read_name(bone.name).part in (naming.JAW, naming.LIP) for bone in armature.pose.bones)


def _targets(armature: Object, objects: Sequence[Object]) -> list[tuple[str, Target]]:
    skeleton, skins = read_skeleton(armature), Skins(armature, objects)
    named = [name for name in skins.bones if naming.read_name(name).part]
    if len(named) > 1:
        skins.forget_empty(
            named, np.array([(skeleton[name].head, skeleton[name].tail) for name in named]).reshape(-1, 3)
        )
    deforming = skins.bones | {name for name, bone in skeleton.items() if bone.deforms}
    if skins.bones and len(deforming) == len(skeleton):  # as after an import, where Deform says nothing
        deforming = skins.bones
    # A face rig can be tried out before it has a mesh.
    skinned = skins.bones if any(obj.type not in ("ARMATURE", "EMPTY") for obj in objects) else deforming
    jaw = find_jaw(skeleton, skinned, skins.of)
    if mouth := find_mouth(skeleton, lip_controls(skeleton, deforming), jaw):
        motions = Motions(skeleton, [lip.control for lip in mouth.lips])
        lips = {name for lip in mouth.lips for name in motions.moved_by(lip.control) if name in skinned}
        if lips:
            parted = parting(mouth, partial(skins.edges_near, lips))
            poses = mouth_poses(skeleton, mouth, deforming, parted)
            return [
                (name, Target(name, POSE, object=armature.name, bones=each)) for name, each in poses.items() if each
            ]
    # A jaw that something holds still is mapped all the same, so that the obstacle is named.
    held = (name for name in jaw_candidates(skeleton) if name in skins.bones)
    control = jaw.control if jaw and skins.bones else next(held, None)
    return [("aa", Target(control, JAW, object=armature.name))] if control else []
