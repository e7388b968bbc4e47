"""The artist's own animation: speech plays on top of it, and Clear gives it back."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Quaternion
from rig_scenes import armature, evaluated, map_to, mesh, over
from shots import (
    LINE,
    TAKE,
    add_strip,
    all_keys,
    animate,
    block,
    curve_of,
    curves_of,
    move_keys,
    person,
    reopen,
    series,
    shown,
    slide,
)

from lipsync_addon import api
from lipsync_addon.api import Cue, LipSyncError, Motion, Settings, Take
from lipsync_addon.blender.rig.edit import editing
from lipsync_addon.mapping import preset
from lipsync_addon.mapping.preset import Target

ARKIT = ["jawOpen", "mouthFunnel", "mouthPucker", "mouthRollLower", "mouthRollUpper", "mouthUpperUpLeft"]
NLA = Settings(nla=True)


@pytest.fixture(autouse=True)
def ann(scene):
    return person()


@pytest.mark.parametrize("is_keyed", [False, True])
def test_speech_plays_on_top_of_a_held_expression_without_a_pop(is_keyed):
    for name in ("Plain", "Sneer"):
        mesh(name, ARKIT)
    block("mouthUpperUpLeft", "Sneer").value = 0.8
    if is_keyed:
        block("mouthUpperUpLeft", "Sneer").keyframe_insert("value", frame=0)
    for name in ("Plain", "Sneer"):
        api.bake(name, Take((*LINE, Cue(1.7, 1.8, "FF"))))
    plain, sneer = (shown(range(60), name, ["mouthUpperUpLeft"]) for name in ("Plain", "Sneer"))
    assert plain.max() > 0.1
    assert sneer == pytest.approx((plain + 0.8).clip(0, 1), abs=0.01)


def test_the_silence_shape_fades_in_and_out():
    first, last = api.bake("Ann", Take((Cue(1, 1.5, "aa"),)), settings=Settings(Motion(rise_time=600))).frames
    resting = series("sil", range(first - 2, last + 3))
    assert resting.max() > 0.6
    assert abs(np.diff(resting)).max() < 0.4


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "XYZ"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_jaw_opens_from_where_the_artist_has_turned_it(mode, sign):
    turn, jaws = Quaternion((0, 0, 1), 0.6), []
    for name in ("Plain", "Turned"):
        rig = armature(name, ["jaw"])
        map_to(rig, aa=[Target("jaw", preset.JAW)])
        jaws.append(rig.pose.bones["jaw"])
        jaws[-1].rotation_quaternion = turn * sign if name == "Turned" else Quaternion()
        jaws[-1].rotation_mode = mode
        api.bake(rig, TAKE)
    for plain, turned in over(range(50), lambda: [jaw.matrix_basis.to_quaternion() for jaw in jaws]):
        assert abs((turn @ plain).dot(turned)) == pytest.approx(1, abs=1e-4)
    assert over([17], lambda: jaws[0].matrix_basis.to_quaternion().angle)[0] > math.radians(10)


def test_a_mouth_that_is_held_at_its_limit_is_not_called_baked():
    mesh("Stuck", ["jawOpen"])
    block("jawOpen", "Stuck").value = 1
    with pytest.raises(LipSyncError, match="held at its limits"):
        api.bake("Stuck", TAKE)
    assert not bpy.data.actions


@pytest.mark.parametrize("yawn", [{150: 0, 170: 1, 190: 0}, {170: 1}])
@pytest.mark.parametrize("before_baking", [False, True])
def test_a_yawn_in_a_long_silence_plays(tmp_path, yawn, before_baking):
    add_strip(tmp_path, "a", cues=(*LINE, *TAKE.shifted(14).cues), seconds=16)
    if not before_baking:
        api.bake("Ann", strip="a")
    animate(block(), {100: 0, 250: 0} | yawn if before_baking else yawn)
    yawning = series("aa", range(60, 330))
    api.bake("Ann", strip="a", settings=Settings(Motion(strength=0.5)))
    assert series("aa", range(60, 330)) == pytest.approx(yawning, abs=0.02)
    assert (yawning.max(), series("aa", [0, 30, 400]).max()) == (1, 0)
    api.clear("Ann")
    assert series("aa", range(60, 330)) == pytest.approx(yawning, abs=0.02)


@pytest.mark.parametrize("own", [{20: 0, 30: 1, 40: 0}, {20: 0, 110: 0.4, 125: 0.1, 200: 0.3}, {110: 0.4, 125: 0.1}])
@pytest.mark.parametrize("frames", [100, 3])
def test_a_ripple_edit_is_as_if_the_line_had_been_baked_there(tmp_path, own, frames):
    strip = add_strip(tmp_path, "a", frame=101)
    animate(block(), own)
    api.bake("Ann", strip="a")
    before = shown(range(260))
    move_keys(frames)
    slide(strip, frames)
    api.bake("Ann", strip="a")
    assert shown(range(frames, 260 + frames)) == pytest.approx(before, abs=2e-3)
    api.clear("Ann")
    keys = curve_of(block()).keyframe_points
    assert {key.co.x - frames: pytest.approx(key.co.y) for key in keys} == own
    assert {key.handle_left_type for key in keys} == {"AUTO_CLAMPED"}


@pytest.mark.parametrize(
    "how", [{"shift": 2}, {"shift": -0.5}, {"shift": 300}, {"scale": 1.1}, {"scale": 0.7, "snap": True}]
)
def test_clear_knows_baked_keys_that_were_moved_or_scaled(how):
    animate(block(), {-40: 0.2, 20: 0.4, 400: 0.1})
    original = all_keys()
    api.bake("Ann", TAKE)
    move_keys(**how, first=0, last=60)
    assert api.clear("Ann") == 1
    assert all_keys() == original
    assert not shown(range(0, 400, 3), names=["viseme_PP", "viseme_ih", "viseme_sil"]).any()


def test_clear_knows_keys_that_a_script_moved_without_their_handles():
    api.bake("Ann", TAKE)
    for key in curve_of(block()).keyframe_points:
        key.co.x += 2
    bpy.context.scene.frame_set(18)
    api.clear("Ann")
    assert not all_keys()
    assert not shown(range(60)).any()


@pytest.mark.every_version
def test_clear_gives_a_renamed_shape_key_and_bone_their_covered_keys(tmp_path):
    rig = armature("Rig", ["jaw"])
    mesh("Face", ["gape"], rig)
    map_to(rig, aa=[Target("gape"), Target("jaw", preset.JAW)])
    animate(block("gape", "Face"), {15: 0.1, 25: 0.3})
    for frame, angle in ((15, 0.1), (25, -0.1)):
        rig.pose.bones["jaw"].rotation_quaternion = Quaternion((1, 0, 0), angle)
        rig.pose.bones["jaw"].keyframe_insert("rotation_quaternion", frame=frame)
    original = list(all_keys().values())
    api.bake(rig, TAKE)
    block("gape", "Face").name, rig.pose.bones["jaw"].name, rig.name = "wide", "chin", "Bob"
    reopen(tmp_path)
    api.clear("Bob")
    assert list(all_keys().values()) == original


def test_two_shape_keys_that_swap_names_each_get_their_own_keys_back():
    animate(block(), {15: 0.1, 25: 0.3})
    first, second = block(), block("viseme_oh")
    api.bake("Ann", TAKE)
    first.name, second.name, first.name = "x", "viseme_aa", "viseme_oh"
    api.clear("Ann")
    assert [(path, len(keys)) for (_, path), keys in all_keys().items()] == [('key_blocks["viseme_oh"].value', 2)]


def test_a_change_of_the_held_pose_is_taken_under_the_speech(tmp_path):
    add_strip(tmp_path, "a").lipsync_speaker = bpy.data.objects["Ann"]
    animate(block("viseme_TH"), {-20: 0.8})
    api.bake_dialogue()
    animate(block("viseme_TH"), {-20: 0.4})
    assert api.bake_dialogue().lines == 1
    assert series("TH", range(-30, 80)) == pytest.approx([0.4] * 110)
    api.clear("Ann")
    assert [(*key.co, key.handle_left_type) for key in curve_of(block("viseme_TH")).keyframe_points] == [
        pytest.approx((-20, 0.4, "AUTO_CLAMPED"))
    ]


def test_an_easing_keeps_its_settings():
    curve = animate(block(), {-30: 0, -10: 0.5, 20: 0.1, 90: 0.3})
    for key, easing in zip(curve.keyframe_points, ("ELASTIC", "BACK", "BACK", "BEZIER"), strict=True):
        key.interpolation, key.back, key.period = easing, 0.5, 7
    before = [curve.evaluate(frame) for frame in range(-40, 100)]
    for _ in range(2):
        api.bake("Ann", TAKE)
    assert [curve.evaluate(frame) for frame in range(-40, 5)] == pytest.approx(before[:45], abs=1e-5)
    api.clear("Ann")
    assert [curve.evaluate(frame) for frame in range(-40, 100)] == before


@pytest.mark.parametrize("settings", [Settings(), NLA])
@pytest.mark.parametrize("reopened", [False, True])
def test_a_mouth_left_open_by_removed_animation_is_not_its_rest_pose(tmp_path, settings, reopened):
    api.bake("Ann", TAKE, settings=settings)
    plain = shown(range(-20, 80))
    bpy.context.scene.frame_set(17)
    for keys in bpy.data.shape_keys:
        keys.animation_data_clear()
    assert block().value > 0.5
    block("viseme_TH").value = 0.6
    if reopened:
        reopen(tmp_path)
    api.bake("Ann", TAKE, settings=settings)
    plain[:, 2] = 0.6
    assert shown(range(-20, 80)) == pytest.approx(plain)


@pytest.mark.parametrize("blend", ["ADD", "COMBINE", "REPLACE"])
@pytest.mark.parametrize("pushed_down", [False, True])
@pytest.mark.every_version
def test_a_new_nla_bake_goes_under_the_polish_above_it(tmp_path, blend, pushed_down):
    add_strip(tmp_path, "a")
    api.bake("Ann", strip="a", settings=NLA)
    data = block().id_data.animation_data
    data.action = bpy.data.actions.new("Polish")
    curve = data.action.fcurve_ensure_for_datablock(block().id_data, block().path_from_id("value"))
    for frame, value in ((10, 0), (17, 0.1), (30, 0.3), (40, 0)):
        curve.keyframe_points.insert(frame, value)
    data.action_blend_type = blend
    if pushed_down:
        strip = data.nla_tracks.new().strips.new("Polish", 10, data.action)
        strip.action_slot, strip.blend_type, data.action, data.action_blend_type = (
            data.action_slot,
            blend,
            None,
            "REPLACE",
        )
    polished = shown(range(60))
    assert series("aa", [30]) == pytest.approx(0.3)
    api.bake("Ann", strip="a", settings=NLA)
    assert shown(range(60)) == pytest.approx(polished, abs=1e-4)
    assert len(data.nla_tracks) == 1 + pushed_down


def test_lines_that_touch_play_the_same_from_nla_strips(tmp_path):
    bob = person("Bob")
    for name, frame, viseme in (("a", 1, "aa"), ("b", 40, "oh"), ("c", 60, "ih")):
        add_strip(tmp_path, name, frame, ord(name) - 96, [Cue(0, 2 if name < "c" else 0.5, viseme)])
    for name in "abc":
        api.bake("Ann", strip=name)
        api.bake(bob, strip=name, settings=NLA)
    assert shown(range(-9, 120), "Bob Head") == pytest.approx(shown(range(-9, 120)), abs=1e-4)


def test_a_copy_of_a_baked_nla_strip_is_the_artists(tmp_path):
    api.bake("Ann Head", TAKE, settings=NLA)
    (track,) = block().id_data.animation_data.nla_tracks
    track.strips.new("Again", 200, track.strips[0].action).action_slot = track.strips[0].action_slot
    again = shown(range(190, 250))
    api.clear("Ann Head")
    assert again.max() > 0.5
    assert shown(range(190, 250)) == pytest.approx(again)


@pytest.mark.parametrize("names", [("Mouth", "Arm"), ("Layer", "Layer.001")])
@pytest.mark.every_version
def test_a_drawn_mouth_leaves_the_other_layers_of_its_object_moving(names):
    bpy.ops.object.grease_pencil_add(type="EMPTY")
    obj = bpy.context.object
    obj.data.layers.remove(obj.data.layers[0])
    for name, frames in zip(names, ((1, 2), (1, 10, 20)), strict=True):
        layer = obj.data.layers.new(name)
        for strokes, frame in enumerate(frames, 1):
            layer.frames.new(frame).drawing.add_strokes([2] * strokes)
    obj.data.layers.active = obj.data.layers[names[0] == "Mouth"]
    for viseme in ("sil", "aa"):
        editing.add_target(obj, viseme, editing.choices(obj, preset.FRAME)[obj.name])
    api.bake(obj, TAKE)

    def strokes():
        return [len(evaluated(obj).data.layers[name].current_frame().drawing.strokes) for name in names]

    assert over([5, 17, 60], strokes) == [[1, 1], [2, 2], [1, 3]]


@pytest.mark.parametrize("updated", [False, True])
def test_a_ripple_by_a_script_that_leaves_the_handles_behind(tmp_path, updated):
    strip = add_strip(tmp_path, "a", frame=101)
    animate(block(), {20: 0, 30: 1, 40: 0.2, 120: 0.3, 200: 0})
    api.bake("Ann Head", strip="a")
    before = shown(range(260))
    for curve in curves_of(block().id_data).values():
        for key in curve.keyframe_points:
            key.co.x += 100
        if updated:
            curve.update()
    slide(strip, 100)
    api.bake("Ann Head", strip="a")
    assert shown(range(100, 360)) == pytest.approx(before, abs=2e-3)


def test_a_held_pose_goes_when_its_key_is_deleted(tmp_path):
    add_strip(tmp_path, "a").lipsync_speaker = bpy.data.objects["Ann"]
    keys = animate(block("viseme_TH"), {-40: 0, -20: 0.8}).keyframe_points
    api.bake_dialogue()
    keys.remove(keys[1])
    api.bake_dialogue()
    assert not series("TH", range(-30, 80)).any()
