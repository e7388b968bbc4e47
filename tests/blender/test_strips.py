"""Where a strip's sound falls, and what a bake of it replaces."""

import shutil
import time
from pathlib import Path

import aud
import bpy
import numpy as np
import pytest
from shots import (
    add_strip,
    all_keys,
    animate,
    block,
    is_said,
    person,
    reopen,
    series,
    set_strip,
    shown,
    slide,
    write_wave,
)

from lipsync_addon import api
from lipsync_addon.api import Cue, LipSyncError
from lipsync_addon.blender import sample
from lipsync_addon.blender.compat import show_in_sequencer, strip_frames
from lipsync_addon.blender.scene.sources import fps_of
from lipsync_addon.blender.scene.strips import found_tracks, found_warps, strip_lines
from lipsync_addon.blender.storage.takes import Takes

FRAMES = range(-5, 170)


@pytest.fixture(autouse=True)
def ann(scene):
    return person()


def closure_frame():
    return FRAMES[int(series("PP", FRAMES).argmax())]


def in_sequencer(scene, strip):
    """A context in which the Sequencer's operators act on this strip."""
    scene.sequence_editor.active_strip, strip.select = strip, True
    show_in_sequencer(scene)
    window = bpy.context.window_manager.windows[0]
    window.screen.areas[0].type = "SEQUENCE_EDITOR"
    return bpy.context.temp_override(window=window, area=window.screen.areas[0])


def make_meta(scene, strip):
    with in_sequencer(scene, strip):
        bpy.ops.sequencer.meta_make()
    meta = scene.sequence_editor.active_strip
    meta.name = "Meta"
    return meta


def heard_click(scene, path):
    """Seconds on the timeline at which Blender itself plays the click."""
    scene.frame_start, scene.frame_end = 0, 150
    bpy.ops.sound.mixdown(filepath=str(path), container="WAV", codec="PCM", format="S16", accuracy=32)
    whole = 150 / fps_of(scene) * 48000 * 4
    deadline = time.monotonic() + 20
    while not (path.exists() and path.stat().st_size >= whole) and time.monotonic() < deadline:
        time.sleep(0.05)  # 5.x writes it on another thread
    time.sleep(0.2)
    return np.argmax(np.abs(aud.Sound(str(path)).data()[:, 0]) > 0.1) / 48000


@pytest.mark.every_version
def test_a_line_falls_where_blender_plays_it(scene, tmp_path):
    click = np.zeros(48000 * 4)
    click[96000:96048] = 30000
    strip = scene.sequence_editor_create().strips.new_sound(
        "a", str(write_wave(tmp_path / "a.wav", click, 48000)), 1, 10
    )
    set_strip(strip, left_handle=17, content_trim_start=5, sound_offset=0.26)
    scene.render.fps, scene.render.fps_base = 30, 1.001
    assert strip_lines(scene)[0].origin + 2 == pytest.approx(heard_click(scene, tmp_path / "mix.wav"), abs=0.003)


def test_a_moved_strip_leaves_no_keys_behind(scene, tmp_path):
    strip = add_strip(tmp_path, "a", frame=101)
    api.bake("Ann", strip="a")
    there = all_keys()
    set_strip(strip, content_start=1)
    api.bake("Ann", strip="a")
    assert closure_frame() in (13, 14)
    assert max(key[0] for keys in all_keys().values() for key in keys) < 55
    set_strip(strip, content_start=101)
    strip.name = "renamed"
    api.bake("Ann", strip="renamed")
    assert all_keys() == there


@pytest.mark.every_version
def test_only_what_is_heard_of_a_trimmed_strip_is_baked(scene, tmp_path):
    strip = add_strip(tmp_path, "a")
    api.bake("Ann", strip="a")
    assert series("ih", FRAMES).max() > 0.5
    set_strip(strip, left_handle=16, right_handle=30)
    api.bake("Ann", strip="a")
    assert not is_said("ih", FRAMES)
    assert not series("PP", FRAMES).any()
    assert series("aa", FRAMES).max() > 0.5
    assert max(key[0] for keys in all_keys().values() for key in keys) < 32


def test_strips_baked_one_by_one_join_as_if_baked_together(scene, tmp_path):
    first = add_strip(tmp_path, "a", cues=[Cue(0.2, 2, "aa")])
    second = add_strip(tmp_path, "b", frame=40, channel=2, cues=[Cue(0, 1, "oh")])
    api.bake("Ann", strip="a")
    api.bake("Ann", strip="b")
    first.lipsync_speaker = second.lipsync_speaker = person("Bob")
    api.bake_dialogue()
    api.bake("Ann", strip="b")
    assert shown(FRAMES, "Bob Head")[12:60].sum(axis=1).min() > 0.6
    assert series("aa", [30, 50], "Bob Head").round().tolist() == [1, 0]
    api.bake("Ann", strip="a")
    assert (shown(FRAMES) == shown(FRAMES, "Bob Head")).all()


@pytest.mark.every_version
def test_a_meta_strip_moves_crops_and_mutes_what_it_holds(scene, tmp_path):
    meta = make_meta(scene, add_strip(tmp_path, "a"))
    set_strip(meta, content_start=51)
    set_strip(meta, right_handle=80)
    api.bake("Ann", strip="Meta")
    assert closure_frame() in (63, 64)
    assert not is_said("ih", FRAMES)
    meta.mute = True
    with pytest.raises(LipSyncError, match="muted"):
        api.bake("Ann", strip="a")


@pytest.mark.parametrize("change", ["frame rate", "hard split"])
@pytest.mark.every_version(all_cases=True)
def test_a_meta_strip_that_no_longer_matches_its_contents_is_baked_as_it_plays(scene, tmp_path, change):
    strip = add_strip(tmp_path, "a")
    meta = make_meta(scene, strip)
    set_strip(meta, left_handle=5)
    if change == "frame rate":
        scene.render.fps = 48
    else:
        slide(meta.split(30, "HARD"), 60)
    for each in scene.sequence_editor.strips:
        each.lipsync_speaker = bpy.data.objects["Ann"]
    api.bake_dialogue()
    origin = strip_lines(scene)[0].origin * fps_of(scene)
    assert closure_frame() - origin == pytest.approx(0.52 * fps_of(scene), abs=1.5)
    assert is_said("ih", range(96, 103)) == is_said("ih", FRAMES) == (change == "hard split")


@pytest.mark.parametrize(("name", "slower"), [("a", 2), ("Meta", 0.8)])
@pytest.mark.every_version(all_cases=True)
def test_a_retimed_strip_is_baked_as_it_plays_with_its_polish(scene, tmp_path, name, slower):
    strip = add_strip(tmp_path, "a", frame=-4 if name == "a" else 1)
    api.bake("Ann", strip="a")
    start = strip_frames(strip).left
    animate(block(), {start + 16: 0.33})
    with in_sequencer(scene, strip if name == "a" else make_meta(scene, strip)):
        bpy.ops.sequencer.retiming_segment_speed_set(speed=100 / slower)
    names = [each.name for each in (*bpy.data.scenes, *bpy.data.sounds)]
    api.bake("Ann", strip="a")
    assert names == [each.name for each in (*bpy.data.scenes, *bpy.data.sounds)]
    assert closure_frame() - start == pytest.approx(12.5 * slower, abs=1.5)
    assert series("ih", [start + 38, start + round(38 * slower)]).round().tolist() == [0, 1]
    assert 0.33 in series("aa", [start + round(16 * slower) + off for off in (-1, 0, 1)]).round(3)
    found_warps.clear()
    slide(reopen(tmp_path).sequence_editor.strips[0], 40)
    assert strip_lines(bpy.context.scene)[0].warp is not None
    api.bake("Ann", strip="a")
    assert closure_frame() - start == pytest.approx(40 + 12.5 * slower, abs=1.5)


def test_a_retimed_meta_strip_that_is_as_long_as_its_contents_is_followed(scene, tmp_path):
    meta = make_meta(scene, strip := add_strip(tmp_path, "a"))
    api.bake("Ann", strip="a")
    scene.frame_set(5)
    with in_sequencer(scene, meta):
        bpy.ops.sequencer.retiming_freeze_frame_add(duration=12)
    assert strip_frames(meta).content_length == strip_frames(strip).content_length
    api.bake("Ann", strip="a")
    assert closure_frame() == pytest.approx(22, abs=2)  # and not 13


@pytest.mark.program
def test_a_strip_with_two_speeds_is_followed_through_both(scene, tmp_path):
    if bpy.app.version < (5, 1):
        return  # adding a retiming key from Python crashes
    strip = add_strip(tmp_path, "a")
    strip.retiming_keys.add(timeline_frame=25).timeline_frame = 37
    api.bake("Ann", strip="a")
    assert closure_frame() == pytest.approx(1 + 1.5 * 12.5, abs=1.5)
    assert series("ih", [39, 44]).round().tolist() == [0, 1]


@pytest.mark.parametrize(("old", "new"), [(100, 200), (100, 50), (100, 130)])
@pytest.mark.every_version
def test_the_mouth_stays_on_the_sound_under_time_stretching(scene, tmp_path, old, new):
    strip = add_strip(tmp_path, "a", frame=25)
    api.bake("Ann", strip="a")
    plain = shown(FRAMES)
    scene.render.frame_map_old, scene.render.frame_map_new = old, new
    strip.lipsync_speaker = bpy.data.objects["Ann"]
    assert api.bake_dialogue().lines == 1
    assert shown(FRAMES) == pytest.approx(plain, abs=2e-3)
    assert api.bake_dialogue().lines == 0


@pytest.mark.program
def test_each_audio_track_of_a_movie_has_its_own_mouth(scene, tmp_path):
    if bpy.app.version < (5, 0):
        return  # only the first track is added
    movie = shutil.copy(Path(__file__).with_name("two_tracks.mkv"), tmp_path)
    scene.sequence_editor_create()
    with in_sequencer(scene, add_strip(tmp_path, "a", frame=500)):
        bpy.ops.sequencer.movie_strip_add(filepath=movie, frame_start=1, use_framerate=False, move_strips=False)
    tracks = [each for each in scene.sequence_editor.strips if each.type == "SOUND" and each.name != "a"]
    for track, name in zip(sorted(tracks, key=lambda each: each.name), ("Ann", person("Bob").name), strict=True):
        track.lipsync_speaker = bpy.data.objects[name]
    api.bake_dialogue()
    speaking = [shown(range(120), f"{name} Head").any(axis=1).nonzero()[0] for name in ("Ann", "Bob")]
    first, second = sorted(speaking, key=min)
    assert first.max() < second.min()
    found_tracks.clear()
    reopen(tmp_path)
    assert sorted(line.source.track for line in strip_lines(bpy.context.scene)) == [0, 0, 1]


def test_a_missing_sound_is_named(scene, tmp_path):
    add_strip(tmp_path, "a")
    (tmp_path / "a.wav").unlink()
    with pytest.raises(LipSyncError, match=r"not found: .*a\.wav"):
        api.bake("Ann", strip="a")


def test_silence_is_a_failure_that_stores_nothing(scene, tmp_path):
    add_strip(tmp_path, "a", cues=None)
    with pytest.raises(LipSyncError, match="No speech found in a"):
        api.bake("Ann", strip="a")
    assert not Takes().digests


def test_relative_and_packed_sounds_bake_like_the_file(scene, tmp_path):
    api.bake(person("Bob"), sample.SPEECH)
    from_file = shown(FRAMES, "Bob Head")
    assert from_file[:, 0].max() > 0.9
    (tmp_path / "line.wav").write_bytes(sample.SPEECH.read_bytes())
    scene = reopen(tmp_path)
    strip = scene.sequence_editor_create().strips.new_sound("a", "//line.wav", 1, 1)
    strip.sound.filepath = "//line.wav"
    scene.lipsync_store.lipsync_takes.clear()
    api.bake("Ann", strip="a")
    assert shown(FRAMES) == pytest.approx(from_file, abs=0.04)
    strip.sound.pack()
    (tmp_path / "line.wav").unlink()
    scene.lipsync_store.lipsync_takes.clear()
    api.clear("Ann")
    api.bake("Ann", strip="a")
    assert shown(FRAMES) == pytest.approx(from_file, abs=0.04)


@pytest.mark.program
def test_the_sequencer_may_show_a_scene_of_its_own(scene, tmp_path):
    edit = bpy.data.scenes.new("Edit")
    add_strip(tmp_path, "a", frame=101, scene=edit)
    if bpy.app.version < (5, 0):
        assert not strip_lines(scene)
        return
    bpy.context.workspace.sequencer_scene = edit
    api.bake("Ann", strip="a")
    assert closure_frame() in (113, 114)
    # A scene strip says which frames of the shot are on screen while the line plays.
    edit.sequence_editor.strips.new_scene("Shot", scene, 2, 81)
    api.bake("Ann", strip="a")
    assert closure_frame() in (33, 34)
