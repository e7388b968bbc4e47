"""Each state of the main panel has its button, and the one that bakes says what it will do."""

import bpy
import pytest
from rig_scenes import add, mesh
from shots import add_strip, person, series, slide
from spoken import line_of

from lipsync_addon import api
from lipsync_addon.blender import sample
from lipsync_addon.blender.compat import strip_frames
from lipsync_addon.blender.rig.character import world_box
from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.ui import state
from lipsync_addon.ui.context import current_character
from lipsync_addon.ui.main_panel import next_bake

ops = bpy.ops.lipsync


def promised():
    return str(next_bake(bpy.context, state.overview(bpy.context)))


def test_the_selected_characters_new_parent_or_name_is_noticed(scene):
    head = mesh("Head", ["viseme_aa", "viseme_PP", "viseme_oh"])
    bpy.context.view_layer.objects.active = head
    assert current_character(bpy.context) == head
    head.parent = root = add("Root")
    bpy.context.view_layer.update()
    assert current_character(bpy.context) == root
    root.name = "Ann"
    assert current_character(bpy.context) == root


def test_a_sound_is_added_at_the_playhead_and_is_the_one_to_bake(scene, tmp_path):
    add_strip(tmp_path, "earlier")
    scene.lipsync.character, scene.lipsync.strip, scene.frame_current = person(), "earlier", 100
    ops.add_sound(filepath=str(sample.SPEECH))
    assert strip_frames(scene.sequence_editor.strips["english"]).left == 100
    assert promised() == "Will bake english on Ann"
    ops.bake()
    assert series("PP", range(90), "Ann Head").max() == 0 < 0.9 < series("PP", range(100, 250), "Ann Head").max()
    assert promised() == "Will bake english again, and keep your polish"
    ops.lock()
    assert "it is locked" in promised()


@pytest.mark.every_version
def test_a_file_that_is_no_sound_adds_nothing_and_its_error_stays_in_the_panel(scene, tmp_path):
    (tmp_path / "notes.wav").write_text("not a sound")
    with pytest.raises(RuntimeError, match="not a sound that Blender can play"):
        ops.add_sound(filepath=str(tmp_path / "notes.wav"))
    assert not bpy.data.sounds
    assert [type(each) for each in state.last_messages] == [LipSyncError]


def test_find_character_goes_round_those_that_have_a_mouth(scene):
    mesh("Chair", [])
    with pytest.raises(RuntimeError, match="Nothing here has a mouth"):
        ops.find_character()
    scene.lipsync.character = bpy.data.objects["Chair"]
    for name in ("Ann", "Bob"):
        person(name)
    found = [(ops.find_character(), current_character(bpy.context).name)[1] for _ in range(3)]
    assert found == ["Ann", "Bob", "Ann"]


def test_the_sample_stands_beside_a_new_files_cube(scene):
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.active_object
    ops.add_sample()
    assert 0 < sample.box_of(current_character(bpy.context))[0, 0] - world_box(cube)[1, 0] < 1


def test_a_dialogue_says_how_many_lines_it_will_bake(scene, tmp_path):
    ann, strips = person(), [add_strip(tmp_path, name, 1 + 200 * turn) for turn, name in enumerate("abc")]
    scene.lipsync.source = "DIALOGUE"
    for strip in strips:
        strip.lipsync_speaker = ann
    assert promised() == "Will bake 3 of 3 line(s)"
    scene.lipsync.scope, scene.frame_current = "LINE", 210
    assert promised() == "Will bake b"
    ops.bake_again()
    assert series("PP", range(190), "Ann Head").max() == 0 < 0.9 < series("PP", range(200, 250), "Ann Head").max()
    scene.lipsync.scope = "CHANGED"
    assert promised() == "Will bake 2 of 3 line(s)"
    ops.bake()
    assert str(state.last_messages[0]).startswith("Baked 2 line(s)")
    slide(strips[2], 9)
    assert promised() == "Will bake 1 of 3 line(s)"
    scene.lipsync.scope = "ALL"
    assert "all 3 unlocked" in promised()
    ops.bake()
    strips[0].mute, scene.lipsync.scope = True, "CHANGED"
    assert promised() == "Will bake 0 line(s), and remove 1 that are no longer heard"


def test_words_follows_the_playhead_to_another_baked_line_and_the_bake_does_not(scene, tmp_path):
    scene.lipsync.character = person()
    for name, frame in (("first", 1), ("second", 200)):
        scene.sequence_editor_create().active_strip = add_strip(tmp_path, name, frame, **line_of("map too"))
        ops.bake()
    scene.frame_current = 15
    ops.set_amount(amount=1.5)
    assert [len(api.edit(strip=name).take.amounts) for name in ("first", "second")] == [1, 0]
    assert "second" in promised()


@pytest.mark.parametrize(("frame", "is_hidden"), [(1, True), (100, False)])
def test_a_bake_says_when_a_locked_line_hides_its_speech(scene, tmp_path, frame, is_hidden):
    scene.lipsync.character = ann = person()
    add_strip(tmp_path, "first", seconds=3, **line_of("map too map sea map"))
    ops.bake()
    ops.lock()
    notes = api.bake(ann, sample.FOLDER / "english.csv", start=frame).notes
    assert [str(note).partition(": ")[2] for note in notes if "locked" in str(note)] == ["first"] * is_hidden
