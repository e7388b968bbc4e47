"""The board itself: an armature with a bone for each slider, and a hidden one for each bone that they move."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.numerics import transformed, unit
from ...mapping.board.controls import MOUTH, Slider
from ..rig.additions import CHARACTER
from ..rig.character import parts
from ..scene.head_positions import eyes_of
from ..scene.private_scene import private_scene
from ..values import read_all

_ROOT = "Board"
_SLIDER = "lipsync_slider"  # a custom property of a bone: the name that it must have
# In lengths of a slider's way from 0 to 1.
_ROW, _KNOB = 0.3, 0.18
_HALF_HEAD = 1.8


def new_board(character: Any) -> Any:
    """It has no bones and is in no scene yet."""
    name = f"{character.name} Controls"
    board: Any = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    board.data = board.data  # gives it a pose, without which `ActionSlot.users` crashes Blender
    board[CHARACTER], board.show_in_front = character, True
    return board


def remove_board(board: Any) -> None:
    data, rails = board.data, _rails(board)
    bpy.data.objects.remove(board)
    _remove_unused(data, rails)


def make_ready(board: Any) -> None:
    """Ends the Tweak Mode that a slider begins, and names renamed sliders again, which their curves follow."""
    if board.animation_data and board.animation_data.use_tweak_mode:
        board.animation_data.use_tweak_mode = False
    for bone in [bone for bone in board.data.bones if bone.get(_SLIDER, bone.name) != bone.name]:
        bone.name = bone[_SLIDER]


def place(board: Any, scene: Any, mouth: Floats | None) -> None:
    """Beside the head, which is as wide as whatever lies above the `mouth`, or else above the eyes."""
    character = board[CHARACTER]
    eyes = eyes_of(character, any_prefix=True)
    to_world = np.array(eyes.obj.matrix_world)
    left, front, up = (unit(to_world[:3, :3] @ axis) if eyes.bone else axis for axis in eyes.axes)
    centre = transformed(eyes.place[None], to_world)[0] if mouth is None else mouth
    meshes: Any = [part for part in parts(character) if part.type == "MESH"]
    placed = (transformed(read_all(each.data.vertices, "co", 3, np.float32), each.matrix_world) for each in meshes)
    points = np.concatenate([np.zeros((0, 3)), *placed]) - centre
    half_width = float(np.abs(points[points @ up >= 0] @ left).max(initial=0)) or 0.09
    root = board.pose.bones[_ROOT]  # holds the size, where Apply Scale does not reach
    root.scale, root.lock_scale = (half_width / _HALF_HEAD,) * 3, (True,) * 3
    matrix = np.eye(4)
    matrix[:3] = np.transpose([left, -front, up, centre + (left * 1.7 + up * 1.37) * half_width])
    board.parent, board.matrix_parent_inverse = character, character.matrix_world.inverted_safe()
    board.matrix_basis = Matrix(matrix.tolist())
    own = [each for each in character.users_collection if each.is_editable and not each.override_library]
    for collection in own or [scene.collection]:
        collection.objects.link(board)


def set_bones(board: Any, sliders: Sequence[Slider], hidden: Sequence[str]) -> None:
    """A board that has these already is left alone, since the artist may be posing it."""
    if set(board.data.bones.keys()) == {_ROOT, *(slider.name for slider in sliders), *hidden}:
        return
    places = {each: -_ROW * (row + 1 + (each not in MOUTH) / 2) for row, each in enumerate(sliders)}
    old, old_rails = board.data, _rails(board)
    board.data = _armature(places, hidden)
    name, bones = old.name, board.pose.bones
    bones[_ROOT].custom_shape, bones[_ROOT].use_custom_shape_bone_size = _new_rails(places), False
    _remove_unused(old, old_rails)
    board.data.name = name
    _follow_the_chest(bones[_ROOT], board[CHARACTER])
    for slider in (slider for slider in sliders if not bones[slider.name].constraints):
        bone = bones[slider.name]
        bone.lock_location, bone.lock_rotation, bone.lock_scale = (False, True, True), (True,) * 3, (True,) * 3
        bone.lock_rotation_w = True
        limit = bone.constraints.new("LIMIT_LOCATION")
        limit.owner_space, limit.min_x, limit.max_x = "LOCAL", slider.low, slider.high
        limit.use_min_x = limit.use_max_x = limit.use_transform_limit = True


def _armature(places: dict[Slider, float], hidden: Sequence[str]) -> Any:
    """Bones can only be made in Edit Mode, so that is done on another object, away from the artist's scene."""
    data: Any = bpy.data.armatures.new("Controls")
    data.display_type, data.show_names = "BBONE", True
    editing, context = bpy.data.objects.new("Controls", data), bpy.context
    with private_scene() as scene:
        scene.collection.objects.link(editing)
        layer = scene.view_layers[0]
        layer.update()
        layer.objects.active = editing
        overridden: Any = context.temp_override
        with overridden(scene=scene, view_layer=layer, active_object=editing, object=editing, edit_object=None):
            bpy.ops.object.mode_set(mode="EDIT")
            root = _bone(data, _ROOT, 0)
            for slider, z in places.items():
                knob = _bone(data, slider.name, z)
                knob.parent, knob.color.palette = root, "THEME09" if slider in MOUTH else "THEME04"
            unseen = data.collections.new("Driven")
            for name in hidden:
                unseen.assign(_bone(data, name, 0))
            unseen.is_visible = False
            bpy.ops.object.mode_set(mode="OBJECT")
    bpy.data.objects.remove(editing)
    return data


def _bone(data: Any, name: str, z: float) -> Any:
    bone = data.edit_bones.new(name)
    bone.head, bone.tail, bone.use_deform = (0, 0, z), (0, 0, z + _KNOB), False
    bone[_SLIDER] = name
    bone.bbone_x = bone.bbone_z = _KNOB / 2.5
    return bone


def _new_rails(places: dict[Slider, float]) -> Any:
    """In the root bone's space: a line for each slider, with a tick at 0."""
    points = [
        (along, z + _KNOB / 2 + across, 0)
        for slider, z in places.items()
        for along, across in ((slider.low, 0), (slider.high, 0), (0, -_KNOB / 2), (0, _KNOB / 2))
    ]
    mesh = bpy.data.meshes.new("Controls Rails")
    mesh.from_pydata(points, [(start, start + 1) for start in range(0, len(points), 2)], [])
    rails = bpy.data.objects.new(mesh.name, mesh)
    rails.hide_render = True
    return rails


def _rails(board: Any) -> Any:
    root = board.pose and board.pose.bones.get(_ROOT)
    return root and root.custom_shape


def _remove_unused(data: Any, rails: Any) -> None:
    if not data.users:
        bpy.data.armatures.remove(data)
    if rails and not rails.users:
        bpy.data.batch_remove([rails, rails.data])


def _follow_the_chest(root: Any, character: Any) -> None:
    """Not the head, or the board would nod, and move away from under the mouse."""
    eyes = eyes_of(character, any_prefix=True)
    if eyes.bone and not root.constraints and (chest := eyes.obj.pose.bones[eyes.neck or eyes.bone].parent):
        target = root.constraints.new("ARMATURE").targets.new()
        target.target, target.subtarget = eyes.obj, chest.name
