"""Blender's own animation tools, run as its editors run them."""

import operator
from contextlib import contextmanager

import bpy

from lipsync_addon.blender.keys.actions import layers, owners

_EDITORS = {
    "graph": "FCURVES",
    "action": "DOPESHEET",
    "anim": "DOPESHEET",
    "transform": "DOPESHEET",
    "nla": "NLA_EDITOR",
}


@contextmanager
def editor(kind):
    window = bpy.context.window_manager.windows[0]
    area = window.screen.areas[0]
    area.ui_type = kind
    if kind == "DOPESHEET":
        area.spaces.active.mode = "DOPESHEET"
    with bpy.context.temp_override(
        window=window, area=area, region=next(region for region in area.regions if region.type == "WINDOW")
    ):
        yield


def run(name, within=None, **options):
    with editor(within or _EDITORS.get(name.partition(".")[0], "VIEW_3D")):
        assert operator.attrgetter(name)(bpy.ops)(**options) == {"FINISHED"}, name


def select(*objects):
    """The first is the active one, and all its bones are selected."""
    for obj in bpy.context.scene.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]
    for bone in (bone for obj in objects if obj.pose for bone in obj.pose.bones):
        (bone if hasattr(bone, "select") else bone.bone).select = True
    bpy.context.view_layer.update()


def whole(character):
    return [character, *character.children_recursive]


def curves(character):
    return [curve for owner in owners(character) for layer in layers(owner) for curve in layer.curves.values()]


def select_keys(character, wanted=lambda _curve, _key: True):
    select(*whole(character))
    own = set(curves(character))
    for curve in (curve for obj in bpy.context.scene.objects if not obj.parent for curve in curves(obj)):
        for key in curve.keyframe_points:
            chosen = curve in own and bool(wanted(curve, key))
            key.select_control_point = key.select_left_handle = key.select_right_handle = chosen
        curve.select = any(key.select_control_point for key in curve.keyframe_points)


def generated(_curve, key):
    return key.type == "GENERATED"


def slide_keys(frames):
    run("transform.transform", mode="TIME_TRANSLATE", value=(frames, 0, 0, 0))


def bake_action(rig, first, last, **options):
    """Pose > Animation > Bake Action."""
    select(rig)
    run("nla.bake", "VIEW_3D", frame_start=first, frame_end=last, only_selected=False, bake_types={"POSE"}, **options)


def bake_channels(character, first, last, **options):
    select_keys(character)
    with editor("FCURVES"):
        if "use_scene_range" in bpy.ops.anim.channels_bake.get_rna_type().properties:
            options["use_scene_range"] = False
        bpy.ops.anim.channels_bake(range=(first, last), **options)


def full_copy():
    """Returns the new scene, which is then the window's."""
    with editor("VIEW_3D"):
        bpy.ops.scene.new(type="FULL_COPY")
    return bpy.context.window_manager.windows[0].scene
