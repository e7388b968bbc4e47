"""Editing a line by its words, and its amounts, strength and style."""

import bpy
import numpy as np
import pytest
from shots import add_strip, all_keys, animate, block, curve_of, cut, is_said, person, reopen, series, shown, slide
from spoken import line_of

from lipsync_addon import api
from lipsync_addon.api import Guess, LipSyncError, Motion, Settings, Take
from lipsync_addon.blender import sample
from lipsync_addon.core.mouth.poses import TYPICAL_LIPS
from lipsync_addon.core.timeline import Signal
from lipsync_addon.core.visemes import SHAPES

ops = bpy.ops.lipsync
# Word n is on the frames from 13 + 9.6 n.
TEXT = "map sea nap too map sea nap too map sea nap too"
FRAMES = range(1, 140)
TRANSCRIPT = sample.SPEECH.with_suffix(".transcript").read_text()


@pytest.fixture
def strip(scene, tmp_path):
    strip = add_strip(tmp_path, "a", seconds=6, **line_of(TEXT))
    scene.lipsync.character = strip.lipsync_speaker = person()
    api.bake_dialogue()
    return strip


def gaps(frames=FRAMES):
    """Between the lips, in millimetres."""
    return shown(frames) @ [TYPICAL_LIPS[shape].gap for shape in SHAPES]


def word_frames(number):
    return range(round(13 + 9.6 * number), round(22 + 9.6 * number))


def closures():
    return np.flatnonzero(series("PP", FRAMES) > 0.97).tolist()


def test_the_mouth_follows_an_edit_at_once_and_keeps_its_polish(strip):
    animate(block("viseme_TH"), {100: 0.66})
    line = api.edit(strip="a")
    line.delete(line.take.words[3])
    assert not is_said("ou", word_frames(3))
    assert is_said("ou", word_frames(7))
    assert series("TH", [100]) == pytest.approx(0.66)
    assert api.bake_dialogue().up_to_date == 1


def test_an_edit_bakes_nothing_that_was_not_baked_or_is_locked(scene, strip, tmp_path):
    add_strip(tmp_path, "b", 300, seconds=6, **line_of(TEXT)).lipsync_speaker = strip.lipsync_speaker
    scene.lipsync.source = "DIALOGUE"
    ops.lock(line="a")
    before = all_keys()
    notes = [line.delete(line.take.words[3]) for line in (api.edit(strip="a"), api.edit(strip="b"))]
    assert all_keys() == before
    assert [list(map(str, each)) for each in notes] == [["Left as it is, being locked: a"], []]


def test_an_edit_that_the_mouth_cannot_follow_is_kept_and_says_so(strip):
    before, line = all_keys(), api.edit(strip="a")
    curve_of(block()).lock = True
    (note,) = line.delete(line.take.words)
    assert "could not follow it. The curve" in str(note)
    assert all_keys() == before
    assert not line.take.cues


def test_an_edit_of_one_piece_leaves_the_others_alone(strip):
    slide(cut(strip, 70), 100)
    api.bake_dialogue()
    strip.lipsync_strength = 0.5
    before, line = shown(range(1, 100)), api.edit(strip="a")
    line.delete(line.take.words[7])
    assert not is_said("ou", [frame + 100 for frame in word_frames(7)])
    assert shown(range(1, 100)) == pytest.approx(before)


@pytest.mark.parametrize("number", [4, 5, 7])
def test_an_amount_opens_its_word_by_a_fifth_and_changes_nothing_a_second_away(strip, number):
    opening, before, line = gaps(word_frames(number)).max(), shown(FRAMES), api.edit(strip="a")
    line.set_amount(line.take.words[number], 1.5)
    assert gaps(word_frames(number)).max() > 1.2 * opening
    far = abs(np.array(FRAMES) - np.mean(word_frames(number))) > 24 + 4.8
    assert shown(FRAMES)[far] == pytest.approx(before[far], abs=1e-4)


@pytest.mark.parametrize("amount", [0, 0.4, 2])
def test_closures_stay_whole_at_any_amount_and_strength(strip, amount):
    usual, line = closures(), api.edit(strip="a")
    strip.lipsync_strength = amount
    line.set_amount(line.take.words, amount)
    assert len(usual) >= 9
    assert set(usual) <= set(closures())


def test_an_amount_counts_under_another_algorithm(strip):
    line = api.edit(strip="a", settings=Settings(Motion("lookahead")))
    line.set_amount(line.take.words[4], 0.5)
    assert series("aa", word_frames(4)).max() < 0.6 * series("aa", word_frames(8)).max()


@pytest.mark.every_version
def test_directions_last_through_moves_cuts_and_saving(strip, tmp_path):
    line = api.edit(strip="a")
    line.set_amount(line.take.words[8], 0.3)
    strip.lipsync_strength, strip.lipsync_style = 0.8, "cartoon"
    api.bake_dialogue()
    directed = gaps(word_frames(8))
    slide(cut(strip, 70), 48)
    reopen(tmp_path)
    api.bake_dialogue()
    assert gaps([frame + 48 for frame in word_frames(8)]) == pytest.approx(directed, abs=0.6)
    assert directed.max() < 0.6 * gaps(word_frames(4)).max()


@pytest.mark.every_version
def test_a_keyed_strength_plays_and_outdates_its_line_when_changed(scene, strip):
    usual = gaps()
    for frame, value in ((60, 1), (80, 0.3)):
        strip.lipsync_strength = value
        strip.keyframe_insert("lipsync_strength", frame=frame)
    assert api.bake_dialogue().lines == 1
    assert gaps()[:50] == pytest.approx(usual[:50], abs=0.4)
    assert gaps()[85:].max() < 0.5 * usual[85:].max()
    scene.frame_set(70)
    assert api.bake_dialogue().up_to_date == 1


def test_lines_that_are_played_together_keep_their_own_style_and_strength(scene, strip):
    usual = shown(FRAMES)
    piece = cut(strip, 61)
    piece.lipsync_style = "anime"
    api.bake_dialogue()
    assert shown(FRAMES)[:55] == pytest.approx(usual[:55], abs=0.04)
    assert np.mean(~np.diff(shown(range(62, 125)), axis=0).any(axis=1)) > 0.6  # held on threes
    opening = gaps(word_frames(0)).max()
    piece.lipsync_style, piece.lipsync_strength = "usual", 0.4
    api.bake_dialogue()
    assert gaps(word_frames(8)).max() < 0.6 * opening
    assert gaps(word_frames(0)).max() == pytest.approx(opening, abs=0.4)


def test_a_whisper_is_smaller_and_a_shout_bigger_unless_loudness_has_no_influence(scene):
    person()

    def opening(effort, motion):
        take = Take(**line_of(TEXT), effort=Signal(np.array([0.0, 6]), np.full(2, effort)))
        api.clear("Ann")
        api.bake("Ann", take, settings=Settings(motion))
        return gaps(word_frames(4)).max()

    whisper, usual, shout = (opening(effort, Motion()) for effort in (-1.0, 0.0, 1.0))
    assert whisper < 0.8 * usual < 1.15 * usual < shout
    assert opening(1.0, Motion(loudness=0)) == opening(-1.0, Motion(loudness=0))


def test_a_script_s_strength_and_style_stay_on_the_strip_only_if_the_bake_succeeds(strip):
    with pytest.raises(LipSyncError, match="preset"):
        api.bake("Ann", strip="a", line_strength=0.5, settings=Settings(preset="no such"))
    assert strip.lipsync_strength == 1
    api.bake("Ann", strip="a", line_strength=0.5, line_style="mumble")
    assert (strip.lipsync_strength, strip.lipsync_style) == (0.5, "mumble")
    assert api.bake_dialogue().up_to_date == 1


def test_the_panel_s_buttons_work_on_the_selection_or_the_word_at_the_playhead(scene, strip):
    line = api.edit(strip="a")
    scene.frame_current = 27
    ops.set_amount(amount=1.25)
    assert [tuple(each) for each in line.take.amounts] == [(0.9, 1.3, 1.25)]
    ops.go_to_word(index=10, last=11)
    ops.move_selection(start=0, end=0.4)
    assert line.take.words[11][:2] == pytest.approx((5.1, 5.7))
    ops.delete_selection()
    assert len(line.take.words) == 10
    assert not shown(range(118, 140)).any()


def test_guesses_become_a_transcript_with_one_click(scene, tmp_path):
    layers = line_of("map sea , too")
    strip = add_strip(tmp_path, "a", seconds=3, **layers | {"words": tuple(Guess(*word) for word in layers["words"])})
    ops.make_transcript()
    assert strip.sound.lipsync_transcript.as_string() == "map sea\ntoo\n"
    assert not ops.make_transcript.poll()


def test_asterisks_in_a_transcript_open_that_word(scene):
    person()
    api.bake("Ann", sample.SPEECH, transcript=TRANSCRIPT)
    word = next(word for word in api.edit(sample.SPEECH, transcript=TRANSCRIPT).take.words if word.text == "watch")
    frames, far = range(round(1 + 24 * word.start), round(1 + 24 * word.end)), range(1, round(24 * word.start) - 23)
    opening, before = gaps(frames).max(), shown(far)
    api.bake("Ann", sample.SPEECH, transcript=TRANSCRIPT.replace("watch", "*watch*"))
    assert gaps(frames).max() > 1.2 * opening
    assert shown(far) == pytest.approx(before, abs=1e-4)


def test_a_retyped_word_changes_only_its_own_cues_and_outlasts_a_new_analysis(scene):
    ops.add_sample()
    ops.bake()
    line = api.edit(strip="english")
    before, word = line.take, next(word for word in line.take.words if word.text == "name")
    for text in ("", "…", "ไทย"):
        with pytest.raises(LipSyncError, match="Cannot read"):
            line.retype(word, text)
    line.retype(word, "*fame*")
    ops.analyse()
    after = line.take
    assert [each.text for each in after.words] == [each.text.replace("name", "fame") for each in before.words]
    inside = [cue.viseme for cue in after.cropped(word.start + 1e-3, word.end - 1e-3).cues]
    assert (inside[0], inside[-1]) == ("FF", "PP")
    assert [each.amount for each in after.amounts] == [1.5]
    for outside in ((0, word.start), (word.end, 99)):
        assert after.cropped(*outside).cues == before.cropped(*outside).cues
    assert series("FF", range(round(24 * word.start) - 1, round(24 * word.end)), "Lips").max() > 0.9


def test_deleting_every_word_brings_the_mouth_to_rest(strip):
    line = api.edit(strip="a")
    line.delete(line.take.words)
    assert not shown(FRAMES).any()
