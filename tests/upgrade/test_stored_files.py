"""Files saved by each format version. They are never saved again: every later release must open them whole."""

from pathlib import Path

import bpy
import pytest
from rig_scenes import armature, evaluated, mesh, over
from shots import TAKE, all_keys, is_said, move_keys, reopen, said, series, shown, slide

import lipsync_addon
from lipsync_addon import api
from lipsync_addon.blender.scene.strips import strip_lines
from lipsync_addon.blender.storage.takes import Takes
from lipsync_addon.pipeline.status import Status
from lipsync_addon.ui import state

STORED = Path(__file__).resolve().parents[1] / "stored"


@pytest.fixture
def saved(scene):
    """Ann has channel 1 and keys of her own. Bob has strip b, edited cues, his own style and his own mapping."""
    bpy.ops.wm.open_mainfile(filepath=str(STORED / "version1.blend"), load_ui=False)
    return bpy.context.scene


@pytest.mark.every_version
def test_settings_speakers_and_cues_open_whole(saved):
    settings = saved.lipsync
    assert (settings.source, settings.character.name, settings.voice, settings.start) == ("DIALOGUE", "Ann", "Kaori", 7)
    assert settings.motion.get_motion() == api.Motion("natural", strength=0.75)
    assert [(own.character.name, own.motion.step) for own in settings.own_motions] == [("Bob", "3")]
    first, second = strip_lines(saved)
    assert first.source.transcript == "pow, e"
    assert [line.casting.speaker for line in (first, second)] == [
        bpy.data.objects[name].session_uid for name in ("Ann", "Bob")
    ]
    assert Takes().heard(first)().curves.channels["aa"][100] == pytest.approx(0.5)
    assert [cue.viseme for cue in Takes().cues(second)] == ["PP", "aa", "ou", "oh"]
    assert {name: line.status for name, line in state.overview(bpy.context).lines.items()} == {
        "a": Status.BAKED,
        "b": Status.BAKED,
    }


@pytest.mark.every_version
def test_it_clears_to_the_animators_keys_and_bakes_again_from_what_was_kept(saved):
    bpy.ops.lipsync.clear()
    assert [[key[:2] for key in keys] for keys in all_keys().values()] == [[(-20, 0.25), (20, 0.875), (90, 0.125)]]
    bpy.ops.lipsync.bake()
    assert series("PP", range(10, 18)).max() > 0.9
    assert shown(range(110, 122), "Bob", ["ぱか", "shut"]).max(axis=0) == pytest.approx([0.75, 1], abs=0.1)


def test_a_preset_drives_all_its_targets(scene):
    rig = armature("Rig", ["jaw"])
    rig["mouth"] = 0
    head = mesh("Head", ["lipsShut", "ぱか"], rig)
    scene.render.fps = 100
    api.bake(rig, TAKE, start=0, settings=api.Settings(api.Motion("sequential"), str(STORED / "version1.json")))
    assert shown([70], head.name, ["ぱか"]) == pytest.approx(0.8, abs=0.02)
    assert shown([56], head.name, ["lipsShut"]) > 0.5
    assert over([70], lambda: evaluated(rig).pose.bones["jaw"].location.z) == pytest.approx([0.5], abs=0.02)
    assert over([0, 70], lambda: evaluated(rig)["mouth"]) == [0, 3]


def open_stored(name):
    bpy.ops.wm.open_mainfile(filepath=str(STORED / name), load_ui=False)
    return bpy.context.scene.sequence_editor.strips


@pytest.fixture(params=["enabled", "enabled later"])
def polished(scene, request):
    """Version 1. Ann has keys of her own on E, and the polished strips a, b and c, of which c has since been slid from
    frame 201 to 301. Bob has a polished take from a script, with a Strength of 0.6."""
    lipsync_addon.unregister()
    if request.param == "enabled":
        lipsync_addon.register()
    open_stored("version1_polished.blend")
    if request.param != "enabled":
        lipsync_addon.register()
    return bpy.context.scene.sequence_editor.strips


def test_opening_version_1_changes_no_key(scene):
    lipsync_addon.unregister()
    open_stored("version1_polished.blend")
    as_saved = all_keys()
    lipsync_addon.register()
    open_stored("version1_polished.blend")
    assert all_keys() == as_saved
    bpy.context.scene.lipsync.source = "DIALOGUE"
    lines = state.overview(bpy.context).lines
    assert [(line.status, line.polished) for line in map(lines.get, "abc")] == [
        (Status.BAKED, True),
        (Status.BAKED, True),
        (Status.OUT_OF_DATE, True),
    ]


def test_lines_of_version_1_move_the_same_after_another_is_baked(polished):
    before = shown(range(-30, 150))
    report = api.bake_dialogue()
    assert (report.lines, report.up_to_date) == (1, 2)
    assert shown(range(-30, 150)) == pytest.approx(before, abs=1e-3)
    assert series("aa", [217, 317]) == pytest.approx([0, 0.11])


@pytest.mark.every_version
def test_polish_of_version_1_is_told_apart_and_carried_over(polished):
    slide(polished["b"], 70)
    report = api.bake_dialogue(api.Settings(api.Motion(strength=0.5)))
    assert series("aa", [17, 137]) == pytest.approx([0.33, 0.22])
    assert series("TH", [63, 133]) == pytest.approx([0, 0.7])
    assert series("ih", range(60)).max() < 0.5
    assert "earlier" not in said(report)


def test_lines_of_version_1_get_todays_mouth_when_asked_and_keep_their_polish(polished):
    before = shown(range(-30, 150))
    assert api.bake_dialogue(redo=True).lines == 3
    assert abs(shown(range(-30, 150)) - before).max() > 0.2
    assert series("aa", [17, 67, 317]) == pytest.approx([0.33, 0.22, 0.11])
    assert series("TH", [63]) == pytest.approx(0.7)


def test_polish_of_version_1_that_cannot_be_told_apart_is_put_aside_and_named(polished):
    keys = all_keys()["Bob Head", 'key_blocks["viseme_aa"].value']
    report = api.bake("Bob", api.Take(TAKE.cues[:3]), start=1)
    assert "kept in the Action 'Bob Lip Sync (earlier)'" in said(report)
    assert not is_said("ih", range(60), "Bob Head")
    bpy.data.actions.remove(bpy.data.actions["Bob Lip Sync"])
    assert all_keys()["Bob Head", 'key_blocks["viseme_aa"].value'] == keys


def test_a_script_that_bakes_its_take_of_version_1_again_keeps_the_polish(polished):
    api.bake("Bob", TAKE, start=1, settings=api.Settings(api.Motion(strength=0.6)))
    assert series("aa", [17], "Bob Head") == pytest.approx(0.44)


def test_keys_of_version_1_are_known_when_they_are_moved_after_opening(scene, tmp_path):
    open_stored("version1_polished.blend")
    reopen(tmp_path)
    move_keys(3, first=0, last=300)
    assert (api.clear("Ann"), api.clear("Bob")) == (3, 1)
    assert [[key[:2] for key in keys] for keys in all_keys().values()] == [[(-20, 0.25), (20, 0.5), (400, 0.125)]]


def test_data_of_a_later_version_is_refused_by_name(saved):
    bpy.data.actions[0]["lipsync"]["version"] = 99
    with pytest.raises(api.LipSyncError, match="newer Lip Sync"):
        api.bake_dialogue()


@pytest.mark.every_version
def test_version_2_opens_with_its_polish_lock_edits_and_kept_polish(scene):
    """Ann has keys of her own on E. Her line a has polish and an edited cue, b is polished and locked, and c was
    polished and is muted. Bob has line d and his own mapping."""
    strips = open_stored("version2.blend")
    found = state.overview(bpy.context)
    assert {name: (line.status, line.polished) for name, line in found.lines.items()} == {
        "a": (Status.BAKED, True),
        "b": (Status.LOCKED, True),
        "d": (Status.BAKED, False),
    }
    assert found.kept == ["c"]
    strips["c"].mute = False
    slide(strips["a"], 10)
    assert api.bake_dialogue().lines == 2
    assert series("aa", [27, 117, 217]) == pytest.approx([0.33, 0.22, 0.11])
    assert (series("oh", [50]) > 0.4, series("ih", [50])) == (True, 0)
    assert shown(range(310, 322), "Bob", ["ぱか", "shut"]).max(axis=0) == pytest.approx([0.5, 1], abs=0.1)
    bpy.ops.lipsync.lock(line="b", locked=False)
    bpy.ops.lipsync.clear()
    assert [[key[:2] for key in keys] for keys in all_keys().values()] == [[(-20, 0.25), (20, 0.5), (400, 0.125)]]


def test_a_preset_of_version_2_has_a_shape_for_one_sound(scene, tmp_path):
    head = mesh("Head", ["lipsShut", "ぱか", "tongueTip"])
    (tmp_path / "a.lab").write_text("0.5 0.8 l\n0.8 1.1 aa\n1.1 1.4 n\n")
    api.bake(head, tmp_path / "a.lab", start=0, settings=api.Settings(preset=str(STORED / "version2.json")))
    tongue = shown(range(40), head.name, ["tongueTip"])
    assert (tongue[:20].max() > 0.5, tongue[22:].max()) == (True, 0)


@pytest.mark.parametrize("link", [False, True], ids=["appended", "linked"])
@pytest.mark.every_version
def test_edited_cues_of_version_1_come_along_with_their_scene(scene, link):
    with bpy.data.libraries.load(str(STORED / "version1.blend"), link=link) as (stored, loaded):
        loaded.scenes = stored.scenes
    _, second = strip_lines(loaded.scenes[0])
    assert [cue.viseme for cue in Takes().directions(second).cues.items] == ["PP", "aa", "ou", "oh"]
    assert Takes().heard(second)
