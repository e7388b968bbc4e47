"""Characters with a head, eyes and lids, and where they look."""

import math

import numpy as np
from bone_scenes import skeleton
from mathutils import Vector
from rig_scenes import OCULUS, mesh, over
from shots import add_strip
from spoken import monologue

from lipsync_addon.api import Face, Settings

ALIVE = Settings(face=Face())
KEYS = ("eyeBlinkLeft", "browInnerUp", "browDownLeft", "mouthSmileLeft")
BONES = {
    "Neck": ("", (0, 0, 1.4), (0, 0, 1.5)),
    "Head": ("Neck", (0, 0, 1.5), (0, 0, 1.7)),
    "LeftEye": ("Head", (0.03, -0.08, 1.6), (0.03, -0.1, 1.6)),
    "RightEye": ("Head", (-0.03, -0.08, 1.6), (-0.03, -0.1, 1.6)),
}


def actor(name="Ann", x=0, turn=0):
    rig = skeleton(BONES)
    rig.name, rig.location.x, rig.rotation_euler.z = name, x, math.radians(turn)
    mesh(f"{name} Head", [*OCULUS, *KEYS], rig)
    return rig


def bearings(rig, bone, frames):
    """Degrees [left or up, frame] of the way that the bone faces, in the world."""
    posed = rig.pose.bones[bone]
    front = posed.bone.matrix_local.to_3x3().inverted() @ Vector((0, -1, 0))
    x, y, z = np.array(over(frames, lambda: (rig.matrix_world @ posed.matrix).to_3x3() @ front)).T
    return np.degrees([np.arctan2(x, -y), np.arctan2(z, np.hypot(x, y))])


def dialogue(scene, folder):
    """Ann speaks from frames 1 and 500, and Bob, to her left, from 150 and 650."""
    ann, bob = actor(), actor("Bob", x=0.4, turn=180)
    bob.location.y = -1.5
    strips = [
        add_strip(folder, f"line {frame}", frame, 1 + number % 2, seconds=4, **monologue(4))
        for number, frame in enumerate((1, 150, 500, 650))
    ]
    for strip, speaker in zip(strips, (ann, bob) * 2, strict=True):
        strip.lipsync_speaker = speaker
    scene.lipsync.face.enabled, scene.lipsync.source, scene.frame_end = True, "DIALOGUE", 800
    return ann, bob, strips
