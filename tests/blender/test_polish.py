"""Hand edits of baked keys, and all that an artist does to a line afterwards."""

from itertools import pairwise

import bpy
import numpy as np
import pytest
from rig_scenes import add, armature, map_to, mesh, over
from shots import (
    TAKE,
    add_strip,
    all_keys,
    animate,
    block,
    curve_of,
    curves_of,
    cut,
    move_keys,
    person,
    reopen,
    said,
    series,
    set_strip,
    shown,
    slide,
    store_cue_edit,
)

from lipsync_addon import api
from lipsync_addon.api import Cue, Motion, Settings
from lipsync_addon.blender.scene.strips import strip_lines
from lipsync_addon.blender.storage.takes import Takes
from lipsync_addon.core.edits.cues import changed
from lipsync_addon.mapping import preset
from lipsync_addon.mapping.preset import BonePose, Target

# "pow-ee", a pause, then "mow-fay". The strip starts on frame 1, so the first aa peaks near frame 17.
SPEECH = (*TAKE.cues, Cue(2.2, 2.3, "PP"), Cue(2.3, 2.6, "oh"), Cue(2.6, 2.7, "FF"), Cue(2.7, 3.0, "E"))
FRAMES = np.arange(-10, 110)


@pytest.fixture
def strip(scene, tmp_path):
    strip = add_strip(tmp_path, "a", cues=SPEECH, seconds=4)
    strip.lipsync_speaker = person()
    api.bake_dialogue()
    return strip


def peak(shape="aa"):
    return max(curve_of(block(f"viseme_{shape}")).keyframe_points, key=lambda key: key.co.y)


def change():
    peak().co_ui.y = 0.33


def key_over():
    animate(block(), {peak().co.x: 0.33})


def add_on_a_still_shape():
    animate(block("viseme_TH"), {15: 0, 18: 0.7, 21: 0})


def add_between():
    animate(block(), {20: 0.9})


def move():
    peak().co_ui.x += 1
    curve_of(block()).update()


def delete():
    curve = curve_of(block())
    for key in reversed([key for key in curve.keyframe_points if key.co.y > 0 and key.co.x < 26]):
        curve.keyframe_points.remove(key)


def on_a_slope():
    keys = curve_of(block("viseme_E")).keyframe_points
    return next(key for key, after in pairwise(keys) if after.co.x - key.co.x > 1 and abs(after.co.y - key.co.y) > 0.2)


def turn_handles():
    key = on_a_slope()
    key.handle_left_type = key.handle_right_type = "FREE"
    key.handle_right = key.co.x + 1.5, key.co.y + 0.5


def hold():
    on_a_slope().interpolation = "CONSTANT"


def delete_the_channel():
    data = block().id_data.animation_data
    data.action.layers[0].strips[0].channelbag(data.action_slot).fcurves.remove(curve_of(block()))
    block().value = 0


POLISH = [change, key_over, add_on_a_still_shape, add_between, move, delete, turn_handles, hold, delete_the_channel]


def edit_cue(index, viseme):
    line, takes = strip_lines(bpy.context.scene)[0], Takes()
    cues = takes.cues(line)
    store_cue_edit(line, cues, changed(cues, index, viseme))


@pytest.mark.parametrize("polish", POLISH)
def test_every_kind_of_polish_goes_along_with_its_strip(strip, tmp_path, polish):
    plain = shown(FRAMES)
    polish()
    polished = shown(FRAMES)
    assert abs(polished - plain).max() > 0.02
    for shift in (100, -30):
        slide(bpy.context.scene.sequence_editor.strips[0], shift)
        bpy.context.scene.sequence_editor.strips[0].name = f"moved {shift}"
        assert api.bake_dialogue().lines == 1
        reopen(tmp_path)
    assert shown(FRAMES + 70) == pytest.approx(polished, abs=1e-3)
    assert not shown(range(60)).any()


@pytest.mark.parametrize("polish", POLISH)
def test_baking_another_line_changes_nothing_of_a_polished_one(strip, tmp_path, polish):
    polish()
    polished = shown(FRAMES)
    api.bake_dialogue()  # for the teeth
    add_strip(tmp_path, "b", frame=300).lipsync_speaker = strip.lipsync_speaker
    report = api.bake_dialogue()
    assert (report.lines, report.up_to_date) == (1, 1)
    assert shown(FRAMES) == pytest.approx(polished, abs=1e-3)


def cut_a_pause(strip, _folder):
    slide(cut(strip, 48), 60)


def add_a_line_just_after(strip, folder):
    add_strip(folder, "b", frame=80, channel=2).lipsync_speaker = strip.lipsync_speaker


def fix_a_far_cue(_strip, _folder):
    edit_cue(5, "ou")


def trim_the_end(strip, _folder):
    set_strip(strip, right_handle=48)


def add_a_full_stop(strip, _folder):
    strip.sound.lipsync_transcript = bpy.data.texts.new("Words")
    strip.sound.lipsync_transcript.write("pow-ee.")
    Takes().store({strip_lines(bpy.context.scene)[0]: api.Take(SPEECH).packed()})


@pytest.mark.parametrize("polish", [change, add_on_a_still_shape, delete])
@pytest.mark.parametrize("edit", [cut_a_pause, add_a_line_just_after, fix_a_far_cue, trim_the_end, add_a_full_stop])
def test_polish_outlasts_a_change_elsewhere_in_the_line(strip, tmp_path, polish, edit):
    plain, near = shown(range(200)), range(5, 26)
    polish()
    polished = shown(near)
    edit(strip, tmp_path)
    report = api.bake_dialogue()
    assert report.lines
    assert "polish" not in said(report).lower()
    assert shown(near) == pytest.approx(polished, abs=0.03)
    assert edit is add_a_full_stop or abs(shown(range(30, 200)) - plain[30:]).max() > 0.3


@pytest.mark.every_version
def test_each_piece_of_a_cut_strip_takes_its_own_polish_also_when_one_is_picked(scene, tmp_path):
    person()
    strip = add_strip(tmp_path, "a", cues=SPEECH, seconds=4)
    api.bake("Ann", strip="a")
    animate(block(), {17: 0.33})
    animate(block("viseme_oh"), {60: 0.22})
    slide(cut(strip, 48), 100)
    assert api.bake("Ann", strip="a").lines == 2
    assert (series("aa", [17]), series("oh", [160]), series("oh", [60])) == pytest.approx((0.33, 0.22, 0))


def test_where_the_speech_changes_the_pose_wins_and_the_bake_says_where(strip):
    animate(block(), {17: 0.33})
    before = series("oh", range(100)).max()
    report = api.bake_dialogue(Settings(Motion(strength=0.5)))
    assert series("aa", [17]) == pytest.approx(0.33)
    assert series("oh", range(100)).max() < 0.7 * before
    assert "polish of a, on frames 17." in said(report)
    edit_cue(1, "E")
    assert "on frames 17." in said(api.bake_dialogue(Settings(Motion(strength=0.5))))
    assert series("aa", [17]) == pytest.approx(0.33)
    assert series("E", [17]) > 0.2


def test_deleted_keys_stay_deleted_through_a_time_when_they_made_no_difference(strip):
    delete()
    for viseme in ("E", "aa"):
        edit_cue(1, viseme)
        api.bake_dialogue()
    assert series("aa", range(30)).max() < 0.1


def test_a_pose_stays_where_its_speech_has_become_a_long_silence(strip):
    animate(block("viseme_E"), {70: 0.44})
    store_cue_edit(strip_lines(bpy.context.scene)[0], SPEECH, SPEECH[:3])
    api.bake_dialogue()
    assert series("E", [50, 70, 90]) == pytest.approx([0, 0.44, 0])


def test_a_pose_keeps_its_moment_through_changes_of_frame_rate(scene, strip):
    animate(block(), {18: 0.33})
    for fps in (60, 12, 25, 24):
        scene.render.fps = fps
        api.bake_dialogue()
        assert series("aa", [round((strip_lines(scene)[0].origin + 17 / 24) * fps + 1e-6)]) == pytest.approx(0.33)


def mute_the_channel(strip, undo):
    strip.id_data.sequence_editor.channels[strip.channel].mute = not undo


def trim_it_away(strip, undo):
    set_strip(strip, left_handle=1 if undo else 30)


def replace_the_sound(strip, undo):
    strip.sound.filepath = strip.sound.filepath.replace(*("b.wav", "a.wav")[:: 1 if undo else -1])


def give_it_away(strip, undo):
    strip.lipsync_speaker = bpy.data.objects["Ann"] if undo else person("Bob")


@pytest.mark.parametrize("nla", [False, True])
@pytest.mark.parametrize("take_away", [mute_the_channel, trim_it_away, replace_the_sound, give_it_away])
def test_polish_without_a_place_is_kept_and_named_until_its_sound_is_back(strip, tmp_path, take_away, nla):
    settings = Settings(nla=nla)
    bpy.context.scene.sequence_editor.strips.remove(add_strip(tmp_path, "b", channel=2, cues=SPEECH[4:], seconds=4))
    api.bake_dialogue(settings)
    change()
    polished = shown(FRAMES)
    take_away(strip, undo=False)
    assert "Polish of a has no place" in said(api.bake_dialogue(settings))
    assert not series("aa", range(-10, 26)).any()
    take_away(reopen(tmp_path).sequence_editor.strips[0], undo=True)
    api.bake_dialogue(settings)
    assert shown(FRAMES) == pytest.approx(polished, abs=1e-3)


def test_a_strip_that_is_deleted_and_added_again_has_its_polish(scene, strip, tmp_path):
    animate(block(), {17: 0.33})
    scene.sequence_editor.strips.remove(strip)
    assert "Removed 1 line(s)" in said(api.bake_dialogue())
    add_strip(tmp_path, "a", frame=201, cues=SPEECH, seconds=4).lipsync_speaker = bpy.data.objects["Ann"]
    api.bake_dialogue()
    assert series("aa", [217]) == pytest.approx(0.33)


@pytest.mark.parametrize("snap", [False, True])
def test_keys_scaled_to_a_new_frame_rate_are_baked_again_with_only_their_polish(scene, strip, snap):
    animate(block("viseme_TH"), {12: 0, 16: 0.7, 20: 0})
    scene.render.fps = 30
    move_keys(scale=1.25, snap=snap)
    api.bake_dialogue(Settings(Motion(strength=0.5)))
    api.bake(person("Bob"), strip="a", settings=Settings(Motion(strength=0.5)))
    differs = abs(shown(range(130)) - shown(range(130), "Bob Head")) > 0.03
    assert differs.any(axis=0).sum() == 1
    assert series("TH", range(15, 26)).max() == pytest.approx(0.7)


@pytest.mark.parametrize("frames", [6, 60])
def test_a_ripple_in_the_middle_of_a_line_is_not_polish(strip, frames):
    animate(block("viseme_oh"), {60: 0.22})
    slide(cut(strip, 48), frames)
    move_keys(frames, first=48)
    api.bake_dialogue()
    assert series("oh", [60 + frames]) == pytest.approx(0.22)
    bob = person("Bob")
    for piece in bpy.context.scene.sequence_editor.strips:
        api.bake(bob, strip=piece.name)
    assert (abs(shown(range(200)) - shown(range(200), "Bob Head")) > 0.03).any(axis=0).sum() == 1


@pytest.mark.every_version
def test_polish_on_bones_properties_and_drawings_follows_renamed_targets(scene, tmp_path):
    rig = armature("Rig", ["jaw"])
    rig["open"], rig["drawing"] = 0.0, 0
    shut, gape = (mesh(name, parent=rig) for name in ("shut", "gape"))
    pose = Target("aa", preset.POSE, bones=(BonePose("jaw", rotation=(0.98, 0.2, 0, 0)),))
    map_to(
        rig,
        aa=[pose, Target("open", preset.PROPERTY), Target("drawing", preset.INDEX, value=3), Target("gape", "object")],
        sil=[Target("drawing", preset.INDEX, value=1), Target("shut", "object")],
    )
    strip = add_strip(tmp_path, "a")
    api.bake(rig, strip="a")
    jaw = rig.pose.bones["jaw"]
    jaw.rotation_quaternion, rig["open"], rig["drawing"] = (0.9, 0.3, 0.1, 0), 0.21, 7
    jaw.keyframe_insert("rotation_quaternion", frame=17)
    for name in ("open", "drawing"):
        rig.keyframe_insert(f'["{name}"]', frame=17)

    def look():
        return [*jaw.rotation_quaternion, rig["open"], rig["drawing"], gape.hide_render, shut.hide_render]

    polished = np.array(over(range(60), look))
    jaw.name, gape.name, rig.name = "chin", "wide", "Ann"
    slide(strip, 100)
    assert "renamed" in said(api.bake(rig, strip="a"))
    assert np.array(over(range(100, 160), look)) == pytest.approx(polished, abs=1e-3)
    assert polished[17, 5] == 7


def test_kept_polish_follows_a_shape_key_that_is_renamed_meanwhile(strip):
    animate(block(), {17: 0.33})
    strip.mute = True
    api.bake_dialogue()
    block().name, bpy.data.objects["Ann Head"].name, strip.mute = "Gape", "Face", False
    api.bake_dialogue()
    values = shown(range(30), "Face", ["Gape"])[:, 0]
    assert (values[17], values.max() > 0.5) == (pytest.approx(0.33), True)


def test_a_pose_stays_on_a_shape_that_the_mapping_no_longer_uses(strip):
    animate(block(), {17: 0.33})
    map_to(strip.lipsync_speaker, aa=[Target("viseme_E")], PP=[Target("viseme_PP")])
    assert api.bake_dialogue().lines == 1
    assert series("aa", [17]) == pytest.approx(0.33)


def test_a_file_over_a_polished_line_hides_its_polish_only_while_it_is_there(scene, strip):
    animate(block(), {17: 0.33})
    polished, other = shown(FRAMES), api.Take((Cue(0, 1.5, "oh"),))
    assert "Polish of a has no place" in said(api.bake("Ann", other, start=1, line="take"))
    assert series("aa", [17]) == pytest.approx(series("aa", [25]))
    api.bake("Ann", other, start=300, line="take")
    assert shown(FRAMES) == pytest.approx(polished, abs=1e-3)


def test_polish_in_a_pushed_down_action_keeps_its_value_over_the_artists_keys(scene, tmp_path):
    strip = add_strip(tmp_path, "a")
    strip.lipsync_speaker = person()
    animate(block(), {0: 0.2, 100: 0.2})
    api.bake_dialogue()
    animate(block(), {17: 0.5})
    polished, data = shown(FRAMES), block().id_data.animation_data
    data.nla_tracks.new().strips.new("Old", 0, data.action).action_slot = data.action_slot
    data.action = None
    for _ in range(2):
        api.bake("Ann", strip="a")
        assert shown(FRAMES) == pytest.approx(polished, abs=0.02)


def test_polish_of_a_board_of_sliders_outside_the_character(scene, tmp_path):
    head, board = mesh("Face", ["viseme_aa", "viseme_PP"]), add("Board")
    for name in ("aa", "PP"):
        board[name] = 0.0
        variable = block(f"viseme_{name}", "Face").driver_add("value").driver.variables.new()
        variable.targets[0].id, variable.targets[0].data_path = board, f'["{name}"]'
        head.data.shape_keys.animation_data.drivers[-1].driver.type = "SUM"
    strip = add_strip(tmp_path, "a")
    api.bake(head, strip="a")
    curves_of(board)['["aa"]', 0].keyframe_points.insert(17, 0.33)
    slide(strip, 100)
    api.bake(head, strip="a")
    assert series("aa", [17, 117], "Face") == pytest.approx([0, 0.33])
    assert api.clear(head) == 1
    assert not all_keys()


def test_a_failed_bake_leaves_polish_and_record_as_they_were(strip, tmp_path):
    change()
    before, polished = all_keys(), shown(FRAMES)
    slide(strip, 100)
    broken = add_strip(tmp_path, "b", frame=400, cues=None)
    broken.lipsync_speaker = strip.lipsync_speaker
    (tmp_path / "b.wav").write_text("not a sound")
    with pytest.raises(api.LipSyncError, match=r"b\.wav"):
        api.bake_dialogue()
    assert all_keys() == before
    broken.mute = True
    api.bake_dialogue()
    assert shown(FRAMES + 100) == pytest.approx(polished, abs=1e-3)


@pytest.mark.parametrize("nla", [False, True])
def test_polish_of_a_shape_reaches_the_teeth_until_they_are_polished_apart(scene, tmp_path, nla):
    strip = add_strip(tmp_path, "line")
    strip.lipsync_speaker = person()

    def polish(obj, value):
        curve_of(block(obj=obj)).keyframe_points.insert(17 + slid, value)
        return api.bake_dialogue(Settings(nla=nla)).lines

    def both():
        return [series("aa", [17 + slid], obj)[0] for obj in ("Ann Head", "Ann Teeth")]

    slid = 0
    api.bake_dialogue(Settings(nla=nla))
    for value in (0.3, 0.4):
        assert polish("Ann Head", value) == 1
        assert both() == pytest.approx([value, value])
    slide(strip, slid := 10)
    assert api.bake_dialogue(Settings(nla=nla)).lines == 1
    assert (api.bake_dialogue(Settings(nla=nla)).lines, polish("Ann Teeth", 0.2)) == (0, 0)
    api.bake_dialogue(Settings(nla=nla), redo=True)
    assert polish("Ann Head", 0.6) == 0
    assert both() == pytest.approx([0.6, 0.2])
