"""Which lines a bake may replace or remove, and when one is out of date."""

import shutil
from dataclasses import dataclass, replace

import bpy
import numpy as np
import pytest
from rig_scenes import OCULUS, add, armature, corner, mesh, new_file, over, skin
from shots import LINE, TAKE, add_strip, all_keys, animate, block, is_said, person, reopen, said, series, shown, slide

from lipsync_addon import api
from lipsync_addon.api import Cue, Motion, Settings, Take
from lipsync_addon.blender.audio import analysis
from lipsync_addon.blender.rig.detect import search
from lipsync_addon.cli import main
from lipsync_addon.core.visemes import SHAPES
from lipsync_addon.mapping.library import shipped_presets
from lipsync_addon.pipeline import plan

ops = bpy.ops.lipsync


@pytest.fixture
def strip(scene, tmp_path):
    strip = add_strip(tmp_path, "a")
    scene.lipsync.character = strip.lipsync_speaker = person()
    api.bake_dialogue()
    return strip


def turns(obj="Ann Head"):
    """The hundreds of frames in which the lips close."""
    return sorted({frame // 100 for frame in (series("PP", range(420), obj) > 0.9).nonzero()[0].tolist()})


def enter(scene):
    bpy.context.window_manager.windows[0].scene = scene
    return bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0])


def second_scene():
    other = bpy.data.scenes.new("Second")
    for obj in bpy.data.objects:
        other.collection.objects.link(obj)
    return other


@pytest.mark.parametrize("is_copy", [False, True])
def test_a_bake_in_a_second_scene_leaves_the_first_scenes_lines(scene, strip, tmp_path, is_copy):
    other = scene.copy() if is_copy else second_scene()
    if is_copy:
        other.sequence_editor.strips.remove(other.sequence_editor.strips[0])
    add_strip(tmp_path, "b", frame=201, scene=other).lipsync_speaker = strip.lipsync_speaker
    with enter(other):
        assert api.bake_dialogue().removed == 0
    with enter(scene):
        report = api.bake_dialogue()
        assert (report.lines, report.removed, turns()) == (0, 0, [0, 2])
        scene.sequence_editor.strips.remove(strip)
        assert said(api.bake_dialogue()).startswith("Removed 1 line(s)")
        assert turns() == [2]


def test_a_strip_that_is_moved_in_a_copy_of_the_scene_is_a_line_of_its_own(scene, strip):
    other = scene.copy()
    slide(other.sequence_editor.strips[0], 200)
    for each in (other, scene, other):
        with enter(each):
            api.bake_dialogue()
            assert turns() == [0, 2]


@pytest.mark.every_version
def test_an_appended_character_keeps_its_lines(strip, tmp_path):
    animate(block(), {17: 0.33})
    reopen(tmp_path)
    new_file()
    with bpy.data.libraries.load(str(tmp_path / "shot.blend")) as (there, appended):
        appended.objects = there.objects
    for obj in appended.objects:
        bpy.context.scene.collection.objects.link(obj)
    add_strip(tmp_path, "b", frame=201).lipsync_speaker = bpy.data.objects["Ann"]
    for _ in range(2):
        api.bake_dialogue()
    assert (turns(), series("aa", [17])) == ([0, 2], pytest.approx(0.33))
    again = add_strip(tmp_path, "a")
    again.lipsync_speaker = bpy.data.objects["Ann"]
    api.bake_dialogue()
    slide(again, 300)
    api.bake_dialogue()
    assert (turns(), series("aa", [317])) == ([2, 3], pytest.approx(0.33))


@pytest.mark.program
def test_lines_stay_when_the_sequencer_is_switched_to_another_scene(scene, tmp_path):
    ann = person()
    for number, name in enumerate("ab"):
        edit = bpy.data.scenes.new(name)
        add_strip(tmp_path, name, frame=1 + 200 * number, scene=edit).lipsync_speaker = ann
        if bpy.app.version < (5, 0):
            return
        bpy.context.workspace.sequencer_scene = edit
        api.bake_dialogue()
    assert turns() == [0, 2]


@pytest.mark.parametrize("same_content", [False, True])
def test_files_of_one_name_in_two_shots_both_play_and_a_moved_project_is_the_same(scene, tmp_path, same_content):
    settings = scene.lipsync
    settings.character, settings.use_start = person(), True
    for number in range(2):
        path = tmp_path / "show" / f"sh0{number}" / "audio" / "dialogue.txt"
        path.parent.mkdir(parents=True)
        path.write_text(f"0.5\t0.6\tPP\n0.6\t{1 if same_content else 1 + number}\taa\n")
        settings.filepath, settings.start = str(path), 1 + 100 * number
        ops.bake()
    assert turns() == [0, 1]
    shutil.move(tmp_path / "show", tmp_path / "moved")
    settings.filepath, settings.start = settings.filepath.replace("show", "moved"), 301
    ops.bake()
    assert turns() == [0, 3]


def test_a_line_is_whole_again_when_the_file_over_it_has_moved(scene, strip, tmp_path):
    whole = shown(range(60))
    (tmp_path / "over.txt").write_text("0\t0.8\toh\n")
    scene.lipsync.filepath = str(tmp_path / "over.txt")
    ops.bake()
    assert (series("oh", [15]) > 0.5, series("ih", [39]) > 0.5) == (True, True)
    scene.lipsync.use_start, scene.lipsync.start = True, 201
    ops.bake()
    assert shown(range(60)) == pytest.approx(whole, abs=1e-4)
    assert api.bake_dialogue().up_to_date == 1


def test_each_start_is_a_line_unless_the_line_is_named(scene):
    person()
    for start in (1, 101, 1):
        api.bake("Ann", TAKE, start=start)
    for start in (201, 301):
        api.bake("Ann", TAKE, start=start, line="row 2")
    assert turns() == [0, 1, 3]
    assert api.clear("Ann") == 3


def test_the_command_bakes_a_dialogue_with_the_files_settings(scene, strip, tmp_path, capsys):
    ops.use_style(style="anime")
    api.bake_dialogue()
    anime, path = all_keys(), str(tmp_path / "shot.blend")
    reopen(tmp_path)
    assert main(["bake", "--dialogue", "--blend", path, "--output", path]) == 0
    assert "Up to date: 1" in capsys.readouterr().out
    assert all_keys() == anime
    assert main(["bake", "--dialogue", "--strength", "0.5", "--blend", path, "--output", path]) == 0
    assert all_keys() != anime
    assert api.bake_dialogue(Settings(replace(api.STYLES["anime"], strength=0.5))).up_to_date == 1


def test_redo_bakes_what_is_up_to_date_and_jaw_and_lips_are_options(strip, tmp_path, capsys):
    path = str(tmp_path / "shot.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    usual, arguments = shown(range(60)), ["bake", "--dialogue", "--blend", path, "--output", path]
    for options, is_baked in (([], False), (["--redo"], True)):
        assert main([*arguments, *options]) == 0
        assert ("Baked 1 line" in capsys.readouterr().out) == is_baked
    assert shown(range(60)) == pytest.approx(usual)
    assert main([*arguments, "--jaw", "0.5"]) == 0
    assert series("aa", range(60)).max() < 0.7 * usual[:, SHAPES.index("aa")].max()
    assert main([*arguments, "--lips", "0.3"]) == 0
    assert series("ih", range(60)).max() < 0.7 * usual[:, SHAPES.index("ih")].max()


def test_edited_cues_are_used_in_a_second_scene(scene, strip, tmp_path):
    ops.go_to_cue(index=1)
    ops.set_viseme(viseme="oh")
    other = second_scene()
    other.sequence_editor_create().strips.new_sound("b", strip.sound.filepath, 1, 201)
    with enter(other):
        api.bake("Ann", strip="b")
        assert (series("oh", [217]) > 0.5, is_said("aa", [217])) == (True, False)


def test_analysing_again_puts_a_line_out_of_date_and_keeps_its_edits(scene, strip, monkeypatch):
    ops.go_to_cue(index=3)
    ops.set_viseme(viseme="E")
    api.bake_dialogue()
    newer = Take((LINE[0], Cue(0.56, 0.9, "oh"), Cue(1.4, 1.7, "ih")))
    monkeypatch.setattr(analysis, "analyse_file", lambda *_arguments, **_options: newer)
    assert api.bake_dialogue().lines == 0
    ops.analyse()
    assert api.bake_dialogue().lines == 1
    assert (series("oh", [19]) > 0.5, series("E", [40]) > 0.5, is_said("aa", range(60))) == (True, True, False)


def test_a_new_setting_or_preset_in_a_release_puts_nothing_out_of_date(strip, monkeypatch):
    @dataclass(frozen=True)
    class Later(Motion):
        mumbling: float = 0.25

    def weaker(each):
        visemes = {name: tuple(replace(target, weight=0.5) for target in mix) for name, mix in each.visemes.items()}
        return replace(each, visemes=visemes)

    monkeypatch.setattr(plan, "Motion", Later)
    monkeypatch.setattr(search, "shipped_presets", lambda: tuple(map(weaker, shipped_presets())))
    assert api.bake_dialogue(Settings(Later())).lines == 0
    assert api.bake_dialogue(Settings(Later(mumbling=1))).lines == 1
    assert series("PP", range(60)).max() == pytest.approx(0.5)


def test_a_renamed_strip_or_character_is_up_to_date_and_new_teeth_are_not(strip):
    strip.name, strip.lipsync_speaker.name, bpy.data.objects["Ann Teeth"].name = "b", "Anne", "Gums"
    assert api.bake_dialogue().lines == 0
    mesh("Tongue", ["viseme_aa"], strip.lipsync_speaker)
    assert api.bake_dialogue().lines == 1
    assert series("aa", range(60), "Tongue").max() > 0.5


@pytest.mark.parametrize("settings", [Settings(), Settings(nla=True)])
@pytest.mark.every_version
def test_an_override_still_talks_when_its_library_has_changed(scene, tmp_path, settings):
    library, shot = str(tmp_path / "library.blend"), str(tmp_path / "shot.blend")
    rig, cast = armature("Rig", ["root"]), bpy.data.collections.new("Cast")
    for part in (rig, skin(mesh("Face", OCULUS, rig), rig, "root")):
        cast.objects.link(part)
    scene.collection.children.link(cast)
    bpy.ops.wm.save_as_mainfile(filepath=library)
    new_file()
    with bpy.data.libraries.load(library, link=True) as (_, linked):
        linked.collections = ["Cast"]
    for _ in range(2):
        linked.collections[0].override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
    objects = sorted(obj.name for obj in bpy.data.objects)
    api.bake("Rig", TAKE, settings=settings)
    assert sorted(obj.name for obj in bpy.data.objects) == objects

    def lifts(name):
        return over(range(50), lambda: corner(bpy.data.objects[name, None]).z)

    speaking = lifts("Face")
    assert (max(speaking) > 0.5, max(lifts("Face.001"))) == (True, 0)
    bpy.ops.wm.save_as_mainfile(filepath=shot)
    for width in (2, 3):
        bpy.ops.wm.open_mainfile(filepath=library)
        bpy.data.collections["Cast"].objects.link(add("Hat", parent=bpy.data.objects["Rig"]))
        bpy.data.objects["Face"].data.vertices[1].co.x = width
        bpy.ops.wm.save_mainfile()
        bpy.ops.wm.open_mainfile(filepath=shot)
        assert (lifts("Face"), max(lifts("Face.001"))) == (pytest.approx(speaking), 0)
        assert bpy.data.objects["Face", None].data.vertices[1].co.x == width
        bpy.ops.wm.save_mainfile()
    assert api.clear("Rig") == 1
    assert not np.any(lifts("Face"))


def test_two_characters_on_one_board_of_sliders_keep_their_lines_apart(scene, tmp_path):
    board = add("Board")
    for number, name in enumerate(("Ann", "Bob")):
        head = mesh(name, ["viseme_aa", "viseme_PP"])
        for shape in ("aa", "PP"):
            board[name + shape] = 0.0
            board.update_tag()
            driver = block(f"viseme_{shape}", name).driver_add("value").driver
            driver.type, target = "SUM", driver.variables.new().targets[0]
            target.id, target.data_path = board, f'["{name}{shape}"]'
        add_strip(tmp_path, name, frame=1 + 100 * number).lipsync_speaker = head
    assert (api.bake_dialogue().lines, api.bake_dialogue().lines) == (2, 0)
    assert (turns("Ann"), turns("Bob")) == ([0], [1])
    assert api.clear("Ann") == 1
    assert (turns("Ann"), turns("Bob")) == ([], [1])


def test_a_sound_that_two_characters_say_is_analysed_once(scene, tmp_path, monkeypatch):
    heard = []
    monkeypatch.setattr(analysis, "analyse_file", lambda path, *_others, **_options: heard.append(path) or TAKE)
    first = add_strip(tmp_path, "a", cues=None)
    second = scene.sequence_editor.strips.new_sound("b", first.sound.filepath, 2, 101)
    first.lipsync_speaker, second.lipsync_speaker = person(), person("Bob")
    assert (api.bake_dialogue().lines, len(heard)) == (2, 1)
