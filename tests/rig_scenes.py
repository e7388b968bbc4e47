"""Small characters for the rig tests, and a way to play visemes on them."""

import bpy
import numpy as np

from lipsync_addon.blender.rig import find_rig
from lipsync_addon.blender.rig.edit.store import store_mapping
from lipsync_addon.core.timeline import Frames
from lipsync_addon.core.visemes import SHAPES, TONGUE_UP, VISEMES
from lipsync_addon.mapping.preset import Preset

OCULUS = [f"viseme_{viseme}" for viseme in VISEMES]


def new_file():
    bpy.ops.wm.read_homefile(use_empty=True)


def add(name, data=None, parent=None, location=(0, 0, 0)):
    obj = bpy.data.objects.new(name, data)
    obj.parent, obj.location = parent, location
    bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    return obj


def mesh(name, keys=(), parent=None, location=(0, 0, 0)):
    """A triangle. Each shape key lifts its first corner by 1."""
    data = bpy.data.meshes.new(name)
    data.from_pydata([(0, -1, 0), (1, 0, 0), (0, 1, 1)], [], [(0, 1, 2)])
    obj = add(name, data, parent, location)
    if keys:
        obj.shape_key_add(name="Basis")
    for key in keys:
        block = obj.shape_key_add(name=key, from_mix=False)
        block.value = 0
        block.data[0].co.z += 1
    return obj


def armature(name, bones, roll=0.0):
    obj = add(name, bpy.data.armatures.new(name))
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name in bones:
        bone = obj.data.edit_bones.new(bone_name)
        bone.tail, bone.roll = (0, -1, 0), roll
    bpy.ops.object.mode_set(mode="OBJECT")
    return obj


def skin(obj, rig, bone):
    obj.modifiers.new("Armature", "ARMATURE").object = rig
    obj.vertex_groups.new(name=bone).add([0], 1, "REPLACE")
    return obj


def key(obj, name):
    return obj.data.shape_keys.key_blocks[name]


def evaluated(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def corner(obj):
    return evaluated(obj).data.vertices[0].co.copy()


def map_to(character, **visemes):
    store_mapping(character, Preset("Test", {viseme: tuple(targets) for viseme, targets in visemes.items()}))


def frames_of(*poses, columns=(*SHAPES, TONGUE_UP)):
    """Frame 1 has the first pose, a viseme or weights by name, between neutral frames."""
    rows = [{}, *({pose: 1.0} if isinstance(pose, str) else pose for pose in poses), {}]
    return Frames(0, {name: np.array([row.get(name, 0.0) for row in rows]) for name in columns}, "LINEAR")


def play(character, *poses, preset=None, columns=(*SHAPES, TONGUE_UP)):
    """Keys the rig's channels on every frame."""
    rig = find_rig(character, preset, columns)
    for (owner, path, index), (_, values) in rig.channels(frames_of(*poses, columns=columns)).items():
        animation = owner.animation_data_create()
        animation.action = animation.action or bpy.data.actions.new("Played")
        curve = animation.action.fcurve_ensure_for_datablock(owner, path, index=index)
        curve.keyframe_points.clear()
        for frame, value in enumerate(values):
            curve.keyframe_points.insert(frame, value)
    return rig


def over(frames, look):
    """What `look` sees on each of the frames."""
    seen = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        seen.append(look())
    return seen
