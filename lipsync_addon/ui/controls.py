"""The sliders of Controls in the panel."""

from contextlib import ExitStack
from typing import Any, cast

import bpy
from bpy.props import FloatProperty
from bpy.types import Context, Object

from ..blender.board.wiring import twins_of
from ..blender.keys.actions import current_layer, nla_layers
from ..blender.rig.character import board_of
from ..blender.storage.face_settings import OWN_CONTEXT
from ..core.messages import LipSyncError
from ..mapping.board.controls import FACE, MOUTH, SLIDERS, Slider
from .base import Operator
from .context import current_character, needed_character


def _board(context: Any) -> Object:
    board = board_of(needed_character(context))
    if board and board.name in context.view_layer.objects:
        return board
    raise LipSyncError("Bake with Controls first")


class LIPSYNC_OT_select_controls(Operator):
    """Select the sliders beside the head, in Pose Mode, to grab them and to see their keys"""

    bl_idname = "lipsync.select_controls"
    bl_label = "Select Controls"
    needs = _board

    def run(self, context: Any) -> None:
        board: Any = _board(context)
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        for obj in context.view_layer.objects.selected[:]:
            obj.select_set(False)
        board.hide_viewport, context.view_layer.objects.active = False, board
        board.hide_set(False)
        board.select_set(True)
        if not board.visible_get():
            raise LipSyncError("'{name}' is in a hidden collection", name=board.name)
        bpy.ops.object.mode_set(mode="POSE")
        _tweak_the_line(board, context.scene.frame_current)
        for bone in board.pose.bones:
            # Blender 5 keeps the selection on the pose.
            (bone if hasattr(bone, "select") else bone.bone).select = any(each.name == bone.name for each in SLIDERS)


def _tweak_the_line(board: Any, frame: int) -> None:
    """The keys of a line on an NLA track are only seen and set in Tweak Mode. It takes the nearest line."""
    data = board.animation_data
    strips = [(each.track, each.strip) for each in cast(Any, nla_layers(board))]
    if not strips or (data.action and not data.use_tweak_mode):
        return
    track, nearest = min(strips[::-1], key=lambda each: max(each[1].frame_start - frame, frame - each[1].frame_end, 0))
    data.use_tweak_mode, data.nla_tracks.active = False, track
    for strip in track.strips:
        strip.select = strip == nearest
    data.use_tweak_mode = True


def draw_controls(layout: Any, context: Context) -> None:
    character = current_character(context)
    board: Any = character and board_of(character)
    if not board:
        return
    layout.operator("lipsync.select_controls", icon="POSE_HLT")
    for sliders in (MOUTH, FACE):
        column = layout.column(align=True)
        for slider, bone in ((each, bone) for each in sliders if (bone := board.pose.bones.get(each.name))):
            column.prop(bone, _property(slider), text=slider.name, text_ctxt=OWN_CONTEXT, slider=True)
    for keys in twins_of(board):
        header, body = layout.panel(keys.user.name, default_closed=True)
        header.label(text=keys.user.name, translate=False)
        for key in keys.key_blocks[1:] if body else ():
            body.prop(key, "value", text=key.name, translate=False)


def _property(slider: Slider) -> str:
    return f"lipsync_slider_{[(each.low, each.high) for each in SLIDERS].index((slider.low, slider.high))}"


def _set(bone: Any, value: float) -> None:
    """As the Dope Sheet's own sliders do, it sets a key, or the curve would take the value away again."""
    scene: Any = bpy.context.scene
    _tweak_the_line(bone.id_data, scene.frame_current)
    bone.location.x, layer = value, current_layer(bone.id_data)
    if scene.tool_settings.use_keyframe_insert_auto or (layer and (bone.path_from_id("location"), 0) in layer.keyed):
        bone.keyframe_insert("location", index=0, group=bone.name)


def register(undo: ExitStack) -> None:
    """A location has no range and is shown as a length, so each range has a property that stands for it."""
    for name, slider in {_property(each): each for each in SLIDERS}.items():
        standing_in = FloatProperty(
            name="Control",
            description="Moves the whole face, and sets a key on this frame",
            min=slider.low,
            max=slider.high,
            get=lambda bone: bone.location.x,
            set=_set,
            options=set(),
            override={"LIBRARY_OVERRIDABLE"},
        )
        setattr(bpy.types.PoseBone, name, standing_in)
        undo.callback(delattr, bpy.types.PoseBone, name)
