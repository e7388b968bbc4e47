"""The polish in a file of release 1.0 is exactly what the artist did, whatever has changed since it was baked."""

from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from shots import all_keys, block, curve_of, is_said, move_keys, reopen, said, series, slide

import lipsync_addon
from lipsync_addon import api
from lipsync_addon.blender.bake import plans_of
from lipsync_addon.blender.rig.detect import search
from lipsync_addon.blender.scene.reading import Order
from lipsync_addon.blender.scene.strips import speakers
from lipsync_addon.core import thinning
from lipsync_addon.keys import keyframes as k
from lipsync_addon.mapping.preset import gathered
from lipsync_addon.playback.natural import beats, coarticulation, pauses

pytestmark = pytest.mark.usefixtures("scene")
STORED = Path(__file__).resolve().parents[1] / "stored"
OWN_KEYS = [(-20, 0.25), (20, 0.5), (480, 0.125)]  # on E


@pytest.fixture
def saved_by_1(tmp_path):
    """Opens a stored file, after an edit that was made and saved without today's add-on."""

    def open_it(name, edit=None):
        if edit:
            lipsync_addon.unregister()
        bpy.ops.wm.open_mainfile(filepath=str(STORED / f"release1_{name}.blend"), load_ui=False)
        if edit:
            try:
                edit()
            finally:
                lipsync_addon.register()
            reopen(tmp_path)

    return open_it


def plans():
    return plans_of([Order(scene, character, api.Settings()) for scene, character in speakers(bpy.context.scene)])


def polish():
    """By line and shape key, the frames of the artist's keys. A curve that has only lost keys has none."""
    found = plans()
    assert [line.name for plan in found for line in plan.baked.values() if line.unsure] == []
    polished = (each for plan in found for record in plan.records for each in record.polish)
    return {
        (each.line.name, each.address.path.split('"')[1]): each.line.frames_at(each.poses[:, k.FRAME]).round().tolist()
        for each in polished
    }


def true_polish(shift=0):
    return {("hello", "viseme_aa"): [23 + shift], ("hello", "viseme_oh"): [28 + shift], ("hello", "viseme_PP"): []}


def assert_polish_plays(shift):
    assert series("aa", [23 + shift], "Lips") == pytest.approx(0.33)
    assert series("oh", [28 + shift], "Lips") == pytest.approx(0.7)
    assert not is_said("PP", [20 + shift], "Lips")


def cleared():
    bpy.ops.lipsync.clear()
    return [[key[:2] for key in keys] for keys in all_keys().values()]


def strips():
    return bpy.context.scene.sequence_editor.strips


@pytest.fixture
def later_release(monkeypatch):
    """It has another mouth, thins in another way, and has other weights in its presets."""
    monkeypatch.setattr(coarticulation, "TAKEN", coarticulation.TAKEN * 0.9)
    monkeypatch.setattr(beats, "LEAD", 0.05)
    monkeypatch.setattr(pauses, "RELAXING", ((0.02, 0.3), (0.2, 0.9)))
    monkeypatch.setattr(thinning, "MARGIN", 0.5)
    presets = [
        replace(
            gathered(each.name, [(row, replace(to, weight=to.weight * 0.9)) for row, to in each.targets()]),
            signs=each.signs,
        )
        for each in search.shipped_presets()
    ]
    monkeypatch.setattr(search, "shipped_presets", lambda: presets)


def test_polish_is_found_exactly_by_a_release_with_another_mouth(saved_by_1, later_release):
    saved_by_1("speech")
    assert polish() == true_polish()


def test_no_polish_is_found_in_any_style_or_on_any_rig(saved_by_1, later_release):
    """Two lines on each character, most of them played as one: in each style and study set-up on five vowels, and on
    ARKit, a jaw key, a jaw bone, drawings and NLA tracks. `curves` is no style, and is what the panel is set to."""
    saved_by_1("kinds")
    assert sum(len(plan.baked) for plan in plans()) == 40
    assert polish() == {}


def test_a_turned_handle_and_a_scaled_curve_are_polish(saved_by_1):
    def edit():
        peak = max(curve_of(block("viseme_FF", "Lips")).keyframe_points, key=lambda key: key.co.y)
        peak.handle_left_type = peak.handle_right_type = "FREE"
        peak.handle_right.y -= 0.5
        for key in curve_of(block("viseme_ih", "Lips")).keyframe_points:
            key.co.y, key.handle_left.y, key.handle_right.y = (
                np.array([key.co.y, key.handle_left.y, key.handle_right.y]) * 0.8
            )

    saved_by_1("speech", edit)
    found = polish()
    assert len(found["voice", "viseme_FF"]) == 1
    assert len(found["hello", "viseme_ih"]) > 2


def test_strips_and_keys_that_were_moved_together(saved_by_1):
    saved_by_1("moved")
    assert polish() == true_polish(20)
    api.bake_dialogue(redo=True)
    assert_polish_plays(20)
    assert cleared() == [[(0, 0.25), (40, 0.5), (500, 0.125)]]


@pytest.mark.parametrize(
    ("hello", "voice", "keys"),
    [(0, 70, 70), (0, 0, 200), (0, 33, 0), (0, -13, -13), (-7, -7, -7), (300, 300, 300), (300, 250, 0)],
)
def test_other_moves_of_strips_and_keys(saved_by_1, hello, voice, keys):
    """`keys` moves those of voice, and those of hello too if its strip moves as far."""

    def edit():
        for name, frames in (("voice", voice), ("hello", hello)):
            slide(strips()[name], frames)
        move_keys(keys, first=-1e9 if hello else 80)

    saved_by_1("speech", edit)
    assert polish() == true_polish(keys if hello else 0)
    api.bake_dialogue(redo=True)
    assert_polish_plays(hello)
    assert is_said("FF", range(101 + voice, 135 + voice), "Lips")
    assert cleared() == [[(frame + keys * bool(hello or frame > 80), value) for frame, value in OWN_KEYS]]


def test_keys_that_were_nudged_stay_so(saved_by_1):
    saved_by_1("speech", lambda: move_keys(-2, first=-10, last=80))
    api.bake_dialogue(redo=True)
    assert_polish_plays(-2)
    assert cleared() == [OWN_KEYS]


def test_every_rig_is_followed_through_a_ripple_edit(saved_by_1):
    def edit():
        for strip in strips():
            slide(strip, 37)
        move_keys(37)

    saved_by_1("kinds", edit)
    assert polish() == {}
    assert cleared() == []


@pytest.mark.parametrize("frames", [3, -20])
def test_one_line_is_followed_on_a_rig_of_one_curve(saved_by_1, frames):
    def edit():
        slide(strips()["jaw 2"], frames)
        for key in curve_of(block("jawOpen", "jaw")).keyframe_points:
            for point in (key.co, key.handle_left, key.handle_right) if key.co.x > 80 else ():
                point.x += frames

    saved_by_1("kinds", edit)
    assert polish() == {}
    assert (api.clear("jaw"), block("jawOpen", "jaw").id_data.animation_data) == (2, None)


def test_nla_strips_that_were_moved_with_their_sound(saved_by_1):
    def edit():
        for strip in reversed(bpy.data.objects["tracks"].data.shape_keys.animation_data.nla_tracks[0].strips):
            strip.frame_start_ui += 20
        slide(strips()["tracks 1"], 20)
        slide(strips()["tracks 2"], 20)

    saved_by_1("kinds", edit)
    (plan,) = (plan for plan in plans() if plan.shot.name == "tracks")
    assert [(old.unsure, plan.is_astray(line), plan.nudge(line)) for line, old in plan.past.items()] == [
        (False, False, 0)
    ] * 2
    assert not any(record.polish for record in plan.records)


def test_keys_that_were_scaled_are_put_aside_and_not_taken_for_the_artists(saved_by_1):
    saved_by_1("speech", lambda: move_keys(scale=1.25))
    assert "(earlier)" in said(api.bake_dialogue(redo=True))
    bpy.data.batch_remove([action for action in bpy.data.actions if "(earlier)" in action.name])
    assert cleared() == [[(frame * 1.25, value) for frame, value in OWN_KEYS]]


@pytest.mark.parametrize("is_linked", [False, True], ids=["enabled late", "linked Actions"])
def test_a_line_whose_strip_is_gone_is_known_to_be_the_scenes(is_linked):
    """The strip was deleted in 1.0, so only the scene's list of its lines tells it from an appended character's."""
    lipsync_addon.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(STORED / "release1_speech.blend"), load_ui=False)
        strips().remove(strips()["voice"])
        if is_linked:
            with bpy.data.libraries.load(str(STORED / "release1_moved.blend"), link=True) as (stored, linked):
                linked.actions = stored.actions
            for action in linked.actions:
                bpy.data.actions[action.name, None].user_remap(action)
                bpy.data.actions.remove(bpy.data.actions[action.name, None])
    finally:
        lipsync_addon.register()
    (plan,) = plans()
    assert [plan.baked[key].name for key in plan.gone] == ["voice"]
