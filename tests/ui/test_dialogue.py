"""A scene of two speakers, worked through the panel's operators."""

import bpy
import pytest
from shots import add_strip, all_keys, block, person, reopen, series, set_strip, shown, write_wave

from lipsync_addon.pipeline.status import Status
from lipsync_addon.ui import state

ops = bpy.ops.lipsync
FRAMES = range(420)


def select(obj):
    bpy.context.view_layer.objects.active = obj
    for other in bpy.data.objects:
        other.select_set(other == obj)


@pytest.fixture
def strips(scene, tmp_path):
    """Ann has channel 1 and Bob channel 2. They take turns every 100 frames."""
    for channel, name in enumerate(("Ann", "Bob"), 1):
        select(person(name))
        ops.assign_channel(channel=channel)
    found = [add_strip(tmp_path, name, 1 + 100 * turn, 1 + turn % 2) for turn, name in enumerate("abcd")]
    ops.bake()
    return found


def turns(name):
    """The hundreds of frames in which a character's lips close."""
    return sorted({frame // 100 for frame in (series("PP", FRAMES, f"{name} Head") > 0.9).nonzero()[0]})


def stale():
    return {name for name, line in state.overview(bpy.context).lines.items() if line.status != Status.BAKED}


@pytest.mark.every_version
def test_with_a_part_selected_and_one_strip_nothing_else_is_needed(scene, tmp_path):
    assert not ops.bake.poll()
    person()
    select(bpy.data.objects["Ann Head"])
    with pytest.raises(RuntimeError, match="click Add Sound"):
        ops.bake()
    add_strip(tmp_path, "a")
    assert ops.bake() == {"FINISHED"}
    assert series("PP", range(40), "Ann Teeth").max() > 0.9


def test_picking_a_part_picks_its_character(scene, tmp_path):
    ann, strip = person(), add_strip(tmp_path, "a")
    scene.lipsync.character = strip.lipsync_speaker = bpy.data.objects["Ann Teeth"]
    assert scene.lipsync.character == strip.lipsync_speaker == ann


def test_the_sample_bakes_in_an_empty_scene(scene):
    ops.add_sample()
    ops.bake()
    assert series("PP", range(120), "Lips").max() > 0.9


def test_one_click_bakes_every_speaker(strips):
    assert (turns("Ann"), turns("Bob"), stale()) == ([0, 2], [1, 3], set())


def test_only_the_line_that_moved_is_redone(strips):
    data = block().id_data.animation_data
    curve = data.action.layers[0].strips[0].channelbag(data.action_slot).fcurves.find(block().path_from_id("value"))
    max(curve.keyframe_points[:6], key=lambda key: key.co.y).co_ui.y = 0.33
    assert stale() == {"a"}  # until the teeth have the polish too
    ops.bake()
    polished = series("aa", range(60))
    set_strip(strips[2], content_start=301)
    assert stale() == {"c"}
    ops.bake()
    assert (turns("Ann"), stale()) == ([0, 3], set())
    assert series("aa", range(60)) == pytest.approx(polished, abs=1e-6)


@pytest.mark.parametrize(
    ("change", "names"),
    [
        (lambda scene, strips: set_strip(strips[1], right_handle=130), "b"),
        (lambda scene, strips: setattr(scene.render, "fps", 30), "abcd"),
        (lambda scene, strips: setattr(scene.lipsync.motion, "strength", 0.5), "abcd"),
        (lambda scene, strips: setattr(strips[0], "mute", True), "a"),
        (lambda scene, strips: scene.sequence_editor.strips.remove(strips[3]), "d"),
        (lambda scene, strips: setattr(strips[0].sound, "filepath", strips[1].sound.filepath), "a"),
    ],
)
def test_a_change_shows_as_out_of_date_until_it_is_baked(scene, strips, change, names):
    change(scene, strips)
    assert stale() == set(names)
    ops.bake()
    assert not stale()


def test_a_muted_channel_falls_silent(scene, strips):
    scene.sequence_editor.channels[2].mute = True
    ops.bake()
    assert (turns("Ann"), turns("Bob")) == ([0, 2], [])


def test_a_recast_strip_changes_mouths(strips):
    for strip in strips:
        strip.select = strip.name == "a"
    ops.assign_strips()
    ops.bake()
    assert (turns("Ann"), turns("Bob")) == ([2], [0, 1, 3])


def test_a_line_lent_to_a_second_character_follows_its_strip(scene, strips):
    scene.lipsync.source, scene.lipsync.strip, scene.lipsync.character = "STRIP", "a", person("Cat")
    ops.bake()
    set_strip(strips[0], content_start=101)
    scene.lipsync.source = "DIALOGUE"
    ops.bake()
    assert (turns("Ann"), turns("Cat")) == ([1, 2], [1])


def test_a_character_can_have_its_own_style(strips):
    ann = shown(FRAMES)
    ops.own_motion()
    ops.use_style(style="mumble")
    assert stale() == {"b", "d"}
    ops.bake()
    assert (shown(FRAMES) == ann).all()
    assert series("aa", FRAMES, "Bob Head").max() < 0.8 * series("aa", FRAMES).max()


def test_deleted_keys_come_back_although_nothing_else_changed(strips):
    data = block().id_data.animation_data
    data.action.layers[0].strips[0].channelbag(data.action_slot).fcurves.clear()
    ops.bake()
    assert turns("Ann") == [0, 2]


def test_one_bad_strip_fails_the_whole_bake(scene, strips, tmp_path):
    before = all_keys()
    set_strip(strips[0], content_start=21)
    (tmp_path / "d.wav").write_text("not a sound")
    with pytest.raises(RuntimeError, match=r"d\.wav"):
        ops.bake()
    assert all_keys() == before


def test_a_silent_strip_does_not_stop_the_others(scene, strips, tmp_path):
    write_wave(tmp_path / "d.wav", [0] * 16001)
    ops.bake()
    assert turns("Bob") == [1]
    assert state.overview(bpy.context).lines["d"].status == Status.SILENT


def test_it_is_all_up_to_date_after_reopening_and_clears_to_nothing(strips, tmp_path):
    reopen(tmp_path)
    assert not stale()
    ops.clear()
    assert not all_keys()
    assert not shown(FRAMES).any()
    assert not ops.clear.poll()


def test_a_new_start_frame_moves_a_file_and_export_writes_what_is_shown(scene, tmp_path):
    select(person())
    (tmp_path / "a.txt").write_text("0.5\t0.6\tPP\n0.6\t1\taa\n")
    ops.use_file(filepath=str(tmp_path / "a.txt"))
    assert turns("Ann") == [0]
    ops.export(filepath=str(tmp_path / "a.csv"), kind="csv")
    baked = shown(range(40))
    scene.lipsync.use_start, scene.lipsync.start = True, 201
    ops.bake()
    assert turns("Ann") == [2]
    scene.lipsync.use_start, scene.lipsync.filepath = False, str(tmp_path / "a.csv")
    ops.bake()
    assert shown(range(40)) == pytest.approx(baked, abs=0.06)
