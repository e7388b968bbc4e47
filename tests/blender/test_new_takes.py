"""A line's sound is replaced: by the same take in another file, or by another reading."""

import wave
from pathlib import Path

import aud
import bpy
import numpy as np
import pytest
from face_scenes import actor
from rig_scenes import over
from shots import add_strip, all_keys, animate, block, move_keys, person, reopen, said, series, shown, write_wave
from spoken import line_of, two_voices

from lipsync_addon import api
from lipsync_addon.blender.scene.strips import own_lines
from lipsync_addon.blender.storage.takes import Takes
from lipsync_addon.cli import main
from lipsync_addon.core.edits.directions import Directions
from lipsync_addon.pipeline import line as lines
from lipsync_addon.ui import state
from lipsync_addon.ui.state import overview

SAMPLE = Path(__file__).resolve().parents[2] / "sample_assets" / "english.wav"
FRAMES = np.arange(1, 80)
POSE = 40
SAME_TAKE = "is the same take as before"

with wave.open(str(SAMPLE)) as file:
    RATE = file.getframerate()
    SPEECH = np.frombuffer(file.readframes(-1), "<i2")[:: file.getnchannels()].astype(float)
LINE, OTHER_LINE = np.pad(SPEECH[: 3 * RATE], RATE // 4), SPEECH[3 * RATE : 6 * RATE]


def write(path, samples=LINE):
    return write_wave(path, samples, RATE)


def tagged(path):
    write(path).write_bytes(path.read_bytes() + b"LIST\x10\0\0\0INFOINAM\4\0\0\0One\0")


def quieter(path):
    write(path, LINE * 0.79)


def lead_in(path):
    hiss = np.random.default_rng(0).normal(0, 10, RATE // 2)
    write(path, np.concatenate([hiss, LINE, hiss]))
    return 12


def cut_short(path):
    write(path, LINE[RATE // 6 : -RATE // 5])
    return -4


def stereo_ogg(path):
    sound = aud.Sound(str(write(path.with_name("plain.wav")))).resample(44100, 1).rechannel(2)
    sound.write(str(path), 44100, aud.CHANNELS_STEREO, aud.FORMAT_FLOAT32, aud.CONTAINER_OGG, aud.CODEC_VORBIS, 96000)


def only_strip():
    return bpy.context.scene.sequence_editor.strips[0]


def add(path, speaker=None, frame=1):
    strip = bpy.context.scene.sequence_editor_create().strips.new_sound(path.stem, str(path), 1, frame)
    strip.lipsync_speaker = speaker
    return strip


def overwrite(make, folder):
    return make(folder / "a.wav")


def repoint(make, folder):
    frames = make(folder / "b.wav")
    only_strip().sound = bpy.data.sounds.load(str(folder / "b.wav"))
    return frames


def add_again(make, folder):
    frames, speaker = make(folder / "b.wav"), only_strip().lipsync_speaker
    bpy.context.scene.sequence_editor.strips.remove(only_strip())
    reopen(folder)
    add(folder / "b.wav", speaker and bpy.data.objects["Ann"])
    return frames


def work_on(editor):
    words = editor.take.words
    editor.set_amount(words[1], 0.3)
    editor.delete(words[3])
    editor.move(words[-2], 0.03)
    animate(block("viseme_TH"), {POSE - 3: 0, POSE: 0.77, POSE + 3: 0})


@pytest.fixture
def worked_on(scene, tmp_path):
    """What the mouth does in a line that has edits and polish."""
    add(write(tmp_path / "a.wav"), person())
    api.bake_dialogue()
    plain = shown(FRAMES)
    work_on(api.edit(strip="a"))
    assert abs(shown(FRAMES) - plain)[: POSE - 5].max() > 0.2
    return shown(FRAMES)


@pytest.mark.parametrize(
    ("make", "swap"),
    [(tagged, overwrite), (cut_short, overwrite), (stereo_ogg, repoint), (quieter, add_again), (lead_in, add_again)],
)
def test_the_same_take_in_another_file_moves_the_mouth_as_before(worked_on, tmp_path, make, swap):
    later = swap(make, tmp_path) or 0
    assert SAME_TAKE in said(api.bake_dialogue())
    assert shown(FRAMES + later) == pytest.approx(worked_on, abs=0.03)
    reopen(tmp_path)
    assert not api.bake_dialogue().lines
    bpy.context.scene.lipsync.source = "DIALOGUE"
    found = overview(bpy.context)
    assert (found.kept, found.can_carry) == ([], False)


def test_work_on_a_later_file_is_there_when_the_first_comes_back(worked_on, tmp_path):
    add_again(lead_in, tmp_path)
    move_keys(2)
    api.bake("Ann", strip="b")
    assert series("TH", [POSE + 14]) == pytest.approx(0.77)
    editor = api.edit(strip="b")
    editor.delete(editor.take.words[0])
    later = shown(FRAMES + 12)
    only_strip().sound.filepath = str(tmp_path / "a.wav")
    api.bake_dialogue()
    assert shown(FRAMES) == pytest.approx(later, abs=0.03)


def test_the_command_line_says_that_the_take_is_the_same(worked_on, tmp_path, capsys):
    reopen(tmp_path)
    quieter(tmp_path / "a.wav")
    assert main(["bake", "--dialogue", "--blend", bpy.data.filepath, "--output", bpy.data.filepath]) == 0
    assert SAME_TAKE in "".join(capsys.readouterr())
    assert shown(FRAMES) == pytest.approx(worked_on, abs=1e-3)


def test_a_piece_of_a_take_that_still_plays_shares_nothing_with_it(worked_on, tmp_path):
    add(write(tmp_path / "piece.wav", LINE[: 2 * RATE]), bpy.data.objects["Ann"], frame=200)
    assert SAME_TAKE not in said(api.bake_dialogue())
    assert not api.edit(strip="piece").take.amounts


def test_words_in_a_longer_tail_are_heard(worked_on, tmp_path):
    add_again(lambda path: write(path, np.append(LINE, OTHER_LINE)), tmp_path)
    api.bake_dialogue()
    assert series("TH", [POSE]) == pytest.approx(0.77)
    assert shown(range(100, 150)).max() > 0.5


@pytest.mark.parametrize(("name", "start"), [("a.wav", 20), ("b.wav", 20), ("b.wav", 8)])
def test_a_file_keeps_its_work_where_it_is_baked_again(scene, tmp_path, name, start):
    api.bake(person(), write(tmp_path / "a.wav"), start=20)
    work_on(api.edit(tmp_path / "a.wav", character="Ann", start=20))
    before = shown(range(130))
    lead_in(tmp_path / name)
    assert SAME_TAKE in said(api.bake("Ann", tmp_path / name, start=start))
    assert shown(np.arange(130) + start - 8) == pytest.approx(before, abs=0.03)


@pytest.fixture
def two_voiced(scene, tmp_path):
    strip = add(write(tmp_path / "a.wav"))
    strip.sound.lipsync_transcript = bpy.data.texts.new("Words")
    strip.sound.lipsync_transcript.write(SAMPLE.with_suffix(".transcript").read_text())
    editor = api.edit(strip="a")
    editor.split(2)
    editor.give(editor.take.words[:3], 1)
    editor.give(editor.take.words[3:], 2)
    editor.cast(1, person())
    editor.cast(2, person("Bob"))
    api.bake_dialogue()


def test_turns_voices_and_transcript_follow_the_take_to_a_new_strip(two_voiced, tmp_path):
    before = [shown(FRAMES, head) for head in ("Ann Head", "Bob Head")]
    add_again(lead_in, tmp_path)
    assert api.bake_dialogue().lines == 2
    assert only_strip().sound.lipsync_transcript.name == "Words"
    for head, then in zip(("Ann Head", "Bob Head"), before, strict=True):
        assert then.max() > 0.5
        assert shown(FRAMES + 12, head) == pytest.approx(then, abs=0.03)
    only_strip().sound.lipsync_transcript = None
    api.bake_dialogue()
    assert not only_strip().sound.lipsync_transcript


def test_a_bake_that_fails_keeps_nothing_of_what_it_recognised(two_voiced, tmp_path):
    add_again(lead_in, tmp_path)
    before = all_keys(), Takes().digests
    with pytest.raises(api.LipSyncError):
        api.bake_dialogue(api.Settings(preset="none such"))
    assert (all_keys(), Takes().digests) == before
    assert not only_strip().sound.lipsync_voices
    assert not only_strip().sound.lipsync_transcript


def slower(path):
    """A tenth slower and so lower, as another reading might be."""
    write(path, np.interp(np.arange(0, len(LINE), 1 / 1.1), np.arange(len(LINE)), LINE))


def test_another_reading_waits_for_carry_over(worked_on, tmp_path):
    add_again(slower, tmp_path)
    report = said(api.bake_dialogue())
    assert SAME_TAKE not in report
    assert "has no place now" in report
    assert "b has changed" in report
    assert series("TH", FRAMES).max() < 0.7
    (tmp_path / "a.wav").unlink()
    reopen(tmp_path)
    api.edit(strip="b").carry_over()
    assert series("TH", range(POSE + 3, POSE + 6)).max() == pytest.approx(0.77)
    assert [each.amount for each in api.edit(strip="b").take.amounts] == [0.3]


def test_another_line_gets_nothing_even_from_carry_over(worked_on, tmp_path):
    overwrite(lambda path: write(path, OTHER_LINE), tmp_path)
    assert "Not found in a" in " ".join(map(str, api.edit(strip="a").carry_over()))
    assert series("TH", FRAMES).max() < 0.7
    assert not api.edit(strip="a").take.amounts
    write(tmp_path / "a.wav")
    api.bake_dialogue()
    assert shown(FRAMES) == pytest.approx(worked_on, abs=1e-3)


def read_again(folder, text, start=0.5, **layers):
    """Overwrites the file of the only strip with one that has been analysed as these words."""
    write_wave(folder / "a.wav", np.append([len(text), *map(ord, text)], np.zeros(8000 * 6)))
    Takes().store({next(own_lines(bpy.context.scene)): api.Take(**line_of(text, start) | layers).packed()})


@pytest.fixture
def read_once(scene, tmp_path):
    """The words start on frames 13, 23, 32 and 42."""
    add_strip(tmp_path, "a", seconds=6, **line_of("map too sea nap")).lipsync_speaker = person()
    scene.lipsync.source = "DIALOGUE"
    api.bake_dialogue()
    editor = api.edit(strip="a")
    editor.set_amount(editor.take.words[2], 0.2)
    editor.set_viseme(editor.take.cues[-2], "oh")
    animate(block("viseme_TH"), {15: 0, 17: 0.6, 19: 0, 25: 0, 27: 0.8, 29: 0})


@pytest.mark.every_version
@pytest.mark.parametrize("baked_first", [True, False])
def test_carry_over_moves_what_has_a_word_and_keeps_the_rest(read_once, tmp_path, baked_first):
    read_again(tmp_path, "map , , sea nap", start=1.5)
    if baked_first:
        api.bake_dialogue()
        reopen(tmp_path)
        assert overview(bpy.context).can_carry
    assert bpy.ops.lipsync.carry_over() == {"FINISHED"}
    assert series("TH", [17, 27, 41, 51]) == pytest.approx([0, 0, 0.6, 0])
    assert series("oh", range(76, 84)).max() > 0.5
    assert [tuple(each) for each in api.edit(strip="a").take.amounts] == [pytest.approx((2.7, 3.1, 0.2))]
    assert "Word (frame): too (" in " ".join(map(str, state.last_messages))
    assert not api.bake_dialogue().lines
    assert not overview(bpy.context).replaced

    read_again(tmp_path, "map too sea nap , too", start=1)
    bpy.ops.lipsync.carry_over(line="a")
    assert series("TH", [29, 39]) == pytest.approx([0.6, 0.8])
    found = overview(bpy.context)
    assert (found.kept, found.can_carry) == ([], False)


def test_carry_over_moves_a_nudge_and_leaves_what_was_done_to_the_new_take(read_once, tmp_path):
    move_keys(2)
    read_again(tmp_path, "map too sea nap", start=1.5)
    write_wave(tmp_path / "a.wav", np.arange(48000) % 7)
    Takes().store({next(own_lines(bpy.context.scene)): api.Take(**line_of("map too sea nap", 1.5)).packed()})
    api.bake_dialogue()
    editor = api.edit(strip="a")
    editor.set_amount(editor.take.words[2], 1.8)
    animate(block("viseme_TH"), {68: 0, 70: 0.4, 72: 0})
    editor.carry_over()
    assert series("TH", [43, 53, 72]) == pytest.approx([0.6, 0.8, 0.4])
    assert [each.amount for each in editor.take.amounts] == [1.8]


def test_carry_over_is_one_undo_step(read_once, tmp_path):
    read_again(tmp_path, "map too , sea nap")
    api.bake_dialogue()
    before = all_keys()
    bpy.ops.ed.undo_push()
    bpy.ops.lipsync.carry_over("EXEC_DEFAULT", True)
    assert not overview(bpy.context).can_carry
    bpy.ops.ed.undo()
    assert all_keys() == before
    assert overview(bpy.context).replaced


def test_carry_over_refuses_a_locked_line_and_one_without_a_past(read_once, tmp_path):
    with pytest.raises(api.LipSyncError, match="Nothing to carry over"):
        api.edit(strip="a").carry_over()
    read_again(tmp_path, "map too , sea nap")
    api.bake_dialogue()
    bpy.ops.lipsync.lock(line="a")
    with pytest.raises(api.LipSyncError, match="locked"):
        api.edit(strip="a").carry_over()
    bpy.ops.lipsync.leave_edits()
    assert not overview(bpy.context).replaced


def test_a_new_take_that_was_added_elsewhere_is_found_by_its_words(read_once, scene, tmp_path):
    scene.sequence_editor.strips.remove(only_strip())
    for name, frame, text in (("other", 300, "sea sea too too"), ("again", 601, "map too sea nap")):
        add_strip(tmp_path, name, frame, seconds=4, **line_of(text)).lipsync_speaker = bpy.data.objects["Ann"]
    bpy.ops.lipsync.carry_over()
    assert series("TH", [17, 317, 617, 627]) == pytest.approx([0, 0, 0.6, 0.8])


def test_no_edits_wait_for_a_line_that_only_played_at_the_same_time(read_once, scene, tmp_path):
    add_strip(tmp_path, "b", channel=2, **line_of("map too")).lipsync_speaker = person("Bob")
    api.bake_dialogue()
    scene.sequence_editor.strips.remove(scene.sequence_editor.strips["a"])
    api.bake_dialogue()
    assert not overview(bpy.context).replaced
    add_strip(tmp_path, "c", **line_of("map too sea")).lipsync_speaker = bpy.data.objects["Ann"]
    api.bake_dialogue()
    assert list(overview(bpy.context).replaced) == ["c"]


def test_the_file_of_a_strip_that_nobody_says_is_never_read(read_once, tmp_path, monkeypatch):
    add_strip(tmp_path, "music", channel=2, cues=None)
    read_again(tmp_path, "map too , sea nap")
    read, digest = set(), lines.file_digest
    monkeypatch.setattr(lines, "file_digest", lambda path: read.add(path.name) or digest(path))
    api.bake_dialogue()
    assert overview(bpy.context).can_carry
    bpy.ops.lipsync.carry_over()
    assert read == {"a.wav"}


def test_carry_over_gives_a_new_reading_its_turns(scene, tmp_path):
    layers = two_voices()
    turns = layers.pop("turns")
    add_strip(tmp_path, "a", seconds=6, **layers)
    scene.lipsync.source, editor = "DIALOGUE", api.edit(strip="a")
    Takes().store_directions(editor.line, Directions(voices=("1", "2"), turns=turns))
    editor.cast(1, person())
    editor.cast(2, person("Bob"))
    api.bake_dialogue()
    read_again(tmp_path, "map nap too too , , , , , map")
    assert overview(bpy.context).can_carry
    bpy.ops.lipsync.carry_over()
    assert series("ou", range(33, 50), "Bob Head").max() > 0.5
    assert not shown(range(40, 80)).any()


@pytest.fixture
def edited_in_second_scene(scene, tmp_path):
    add_strip(tmp_path, "a", **line_of("map too"))
    second = bpy.context.window.scene = bpy.data.scenes.new("Second")
    add(tmp_path / "a.wav")
    editor = api.edit(strip="a")
    editor.delete(editor.take.words[0])
    return second


def words_in(scene):
    return [word.text for word in Takes().shown(next(own_lines(scene))).words]


@pytest.mark.every_version
def test_edits_outlast_every_scene_a_purge_and_a_save(scene, edited_in_second_scene, tmp_path):
    bpy.data.scenes.remove(scene)
    assert words_in(edited_in_second_scene) == ["too"]
    bpy.ops.scene.new(type="FULL_COPY")
    bpy.context.window.scene = bpy.data.scenes.new("Empty")
    bpy.data.batch_remove([each for each in bpy.data.scenes if each.name != "Empty"])
    bpy.data.orphans_purge(do_recursive=True)
    reopen(tmp_path)
    add(tmp_path / "a.wav")
    assert words_in(bpy.context.scene) == ["too"]


def test_the_edits_of_a_timing_file_outlast_their_scene(scene, tmp_path):
    path = tmp_path / "line.txt"
    api.write(api.Take(**line_of("map too")), path, "labels")
    editor = api.edit(path)
    editor.set_viseme(editor.take.cues[1], "oh")
    bpy.context.window.scene = bpy.data.scenes.new("Second")
    bpy.data.scenes.remove(scene)
    assert api.edit(path).take.cues[1].viseme == "oh"


@pytest.mark.every_version(all_cases=True)
@pytest.mark.parametrize("link", [False, True])
def test_edits_come_along_with_a_scene_from_another_file(edited_in_second_scene, tmp_path, link):
    reopen(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    if not link:
        add_strip(tmp_path, "a", **line_of("map too"))
        editor = api.edit(strip="a")
        editor.set_amount(editor.take.words[1], 0.5)
    load = bpy.ops.wm.link if link else bpy.ops.wm.append
    load(directory=str(tmp_path / "shot.blend" / "Scene"), filename="Second")
    assert words_in(bpy.data.scenes["Second"]) == ["too"]
    if not link:
        bpy.data.scenes.remove(bpy.data.scenes["Second"])
        bpy.data.orphans_purge(do_recursive=True)
        assert words_in(bpy.context.scene) == ["too"]
        assert api.edit(strip="a").take.amounts
        assert len(bpy.data.texts) == 1


def test_another_file_of_the_take_gets_the_same_face(scene, tmp_path):
    alive, head = api.Settings(face=api.Face()), actor().pose.bones["Head"]
    strip = add(write(tmp_path / "a.wav"), bpy.data.objects["Ann"])
    api.bake_dialogue(alive)
    before = over(range(12, 70), lambda: head.matrix.to_quaternion()[:])
    delay = lead_in(tmp_path / "b.wav")
    strip.sound.filepath, strip.sound_offset = str(tmp_path / "b.wav"), -delay / 24
    assert api.bake_dialogue(alive).lines == 1
    assert np.ptp(before, axis=0).max() > 0.01
    assert np.allclose(over(range(12, 70), lambda: head.matrix.to_quaternion()[:]), before, atol=0.004)


def test_a_head_pose_just_after_a_line_is_carried_over_to_a_later_reading(scene, tmp_path):
    add_strip(tmp_path, "a", seconds=3, **line_of("map too sea nap")).lipsync_speaker = actor()
    scene.lipsync.source, scene.lipsync.face.enabled = "DIALOGUE", True
    api.bake_dialogue()
    turn = bpy.data.objects["Ann"].pose.bones["Head"].constraints["Lip Sync Rotation"]
    turn.to_min_y_rot = 0.28
    turn.keyframe_insert("to_min_y_rot", frame=78)
    read_again(tmp_path, "map too sea nap", start=1)
    bpy.ops.lipsync.carry_over()
    assert over([90], lambda: turn.to_min_y_rot) == pytest.approx([0.28])
