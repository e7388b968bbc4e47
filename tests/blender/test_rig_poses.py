"""Actions that pose something other than bones, and poses that pick a drawing."""

import math

import bpy
import pytest
from drawn_scenes import LETTERS, SPEECH, cell, in_turn, link_and_override, nodes, sprite
from rig_scenes import armature, evaluated, key, mesh, over, play
from shots import reopen

from lipsync_addon import api
from lipsync_addon.api import LipSyncError, Settings
from lipsync_addon.blender.rig.edit import editing

pytestmark = pytest.mark.usefixtures("scene")
SPOKEN = [0, 1, 7, 1, 6, 0]
DRAWING = 'pose.bones["mouth"]["drawing"]'
LOCATION = 'pose.bones["mouth"].location'


def poses(owner, values):
    """An asset for each letter. `values` gives its numbers by data path and index."""
    for number, letter in enumerate(LETTERS):
        action = owner.animation_data_create().action = bpy.data.actions.new(letter)
        for (path, index), value in values(number).items():
            action.fcurve_ensure_for_datablock(owner, path, index=index).keyframe_points.insert(1, value)
        owner.animation_data.action = None
        action.asset_mark()


def drive(owner, path, expression, source, source_path):
    driver = owner.driver_add(path).driver
    variable = driver.variables.new()
    variable.name, driver.expression = "v", expression
    variable.targets[0].id, variable.targets[0].data_path = source, source_path


@pytest.mark.parametrize("settings", [Settings(), Settings(nla=True)])
@pytest.mark.parametrize(("start", "expression"), [(0, "v * 10 + 0.5"), (0.0, "round(v * 10)")])
def test_poses_of_a_slider_bone_show_no_drawing_between(start, expression, settings):
    rig = armature("Rig", ["mouth"])
    head = mesh("Head", parent=rig)
    head["drawing"] = start
    drive(head, '["drawing"]', expression, rig, f"{LOCATION}[0]")
    poses(rig, lambda number: {(LOCATION, 0): number / 10})
    api.bake(rig, SPEECH, settings=settings)
    assert in_turn(lambda: evaluated(head)["drawing"]) == SPOKEN


def test_captured_turns_of_a_dial_are_held_between_frames_too():
    rig = armature("Rig", ["mouth"])
    head, dial = mesh("Head", parent=rig), rig.pose.bones["mouth"]
    head["drawing"], dial.rotation_mode = 0, "XYZ"
    drive(head, '["drawing"]', "round(degrees(v) / 10)", rig, 'pose.bones["mouth"].rotation_euler[1]')
    for viseme, number in {"PP": 1, "FF": 7, "ou": 6}.items():
        dial.rotation_euler.y = math.radians(10 * number)
        editing.capture_pose(rig, viseme, [dial])
    api.bake(rig, SPEECH)
    seen = set()
    for frame in range(40):
        bpy.context.scene.frame_set(frame, subframe=0.5)
        seen.add(evaluated(head)["drawing"])
    assert seen == {1, 7, 6}


def test_a_bone_that_warps_the_uvs_is_held():
    rig = armature("Rig", ["base", "mouth"])
    warp = mesh("Head", parent=rig).modifiers.new("Warp", "UV_WARP")
    warp.object_from, warp.bone_from, warp.object_to, warp.bone_to = rig, "base", rig, "mouth"
    poses(rig, lambda number: {(LOCATION, 0): number})
    api.bake(rig, SPEECH)
    assert in_turn(lambda: rig.pose.bones["mouth"].location.x) == SPOKEN


@pytest.mark.parametrize("also", [{}, {(LOCATION, 0): 0}])
@pytest.mark.parametrize("shown_as", [{"min": 0, "max": 8}, {"items": [(each, each, "") for each in LETTERS]}])
def test_poses_of_an_integer_are_found_and_held_whichever_was_left_showing(also, shown_as):
    rig = armature("Rig", ["mouth"])
    bone = rig.pose.bones["mouth"]
    bone["drawing"] = 7
    bone.id_properties_ui("drawing").update(**shown_as)
    poses(rig, lambda number: {(DRAWING, 0): number, **also})
    api.bake(rig, SPEECH)
    assert in_turn(lambda: bone["drawing"]) == SPOKEN
    api.clear(rig)
    assert bone["drawing"] == 7


def test_a_switch_that_every_pose_records_alike_neither_steps_them_nor_is_keyed():
    rig = armature("Rig", ["mouth"])
    rig.pose.bones["mouth"]["drawing"] = 2
    poses(rig, lambda number: {(LOCATION, 0): number, (DRAWING, 0): 2})
    assert [address.path for address in play(rig, {"aa": 0.5}).keyed()] == [LOCATION]
    assert over([1], lambda: rig.pose.bones["mouth"].location.x) == [2]


def test_nor_does_one_that_the_animator_has_keyed():
    rig = armature("Rig", ["mouth"])
    rig.pose.bones["mouth"]["drawing"] = 2
    poses(rig, lambda number: {(LOCATION, 0): number, (DRAWING, 0): 2})
    rig.keyframe_insert(DRAWING)
    play(rig, {"aa": 0.5})
    assert over([1], lambda: rig.pose.bones["mouth"].location.x) == [2]


def test_switches_named_after_the_mouths_are_on_one_at_a_time():
    head = mesh("Head")
    for letter in LETTERS:
        head[f"mouth_{letter}"] = False
    api.bake(head, SPEECH)
    assert in_turn(lambda: "".join(each for each in LETTERS if head[f"mouth_{each}"])) == list("XAGAFX")


@pytest.mark.every_version
def test_actions_of_shape_keys_are_found_and_mixed():
    head = mesh("Head", ["one", "two"])
    poses(head.data.shape_keys, lambda number: {('key_blocks["one"].value', 0): number / 8})
    play(head, "FF", {"aa": 0.5})
    assert over(range(3), lambda: key(head, "one").value) == [0, 7 / 8, 0.25]
    with pytest.raises(LipSyncError, match="No shape key of 'Other' matches"):
        play(mesh("Other", ["three"]), "aa")


def test_actions_of_a_mapping_node_are_found_and_held_and_leave_the_eyes_alone():
    face, path = sprite(), 'nodes["Mapping"].inputs[1].default_value'
    eyes = sprite("Eyes", parent=face)
    eyes.active_material.name = "Eyes"
    poses(nodes(face).id_data, lambda number: {(path, 0): number % 3 / 3, (path, 1): number // 3 / -3})
    api.bake(face, SPEECH)
    assert in_turn(lambda: cell(face)) == SPOKEN
    assert in_turn(lambda: cell(eyes)) == [0]


@pytest.mark.every_version
def test_poses_that_stay_in_the_library_are_found_there(tmp_path):
    rig = armature("Rig", ["mouth"])
    poses(rig, lambda number: {(LOCATION, 0): number})
    link_and_override(tmp_path)
    play(bpy.data.objects["Rig", None], "FF")
    assert [action.name for action in bpy.data.actions] == ["Played"]
    reopen(tmp_path)
    assert over([0, 1], lambda: bpy.data.objects["Rig", None].pose.bones["mouth"].location.x) == [0, 7]
