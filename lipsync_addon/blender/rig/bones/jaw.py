"""How a jaw bone opens."""

import math
from typing import Any

from bpy.types import PoseBone

from ....mapping.bones.jaws import bone_pose, jaw_of
from ....mapping.preset import BonePose
from ..character import parts
from .skeleton import read_skeleton
from .skin import Skins

# A jaw's swing at a weight of 1: that of Character Creator's Open.
_JAW_DEGREES = 18


def open_jaw(bone: PoseBone) -> BonePose:
    """The pose that swings the chin down: a turn of the bone, or a move of one that the jaw aims at."""
    armature: Any = bone.id_data
    skeleton, skins = read_skeleton(armature), Skins(armature, parts(armature))
    skinned = skins.bones or {name for name, each in skeleton.items() if each.deforms}
    jaw = jaw_of(skeleton, bone.name, skinned, skins.of)
    return bone_pose(bone.name, jaw.per_radian * math.radians(_JAW_DEGREES), bone.bone.length)
