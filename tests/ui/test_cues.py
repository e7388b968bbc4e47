import bpy
import pytest
from shots import add_strip, is_said, person, reopen, series, set_strip

from lipsync_addon.blender import sample
from lipsync_addon.ui.cues.shown_line import shown_line

ops = bpy.ops.lipsync


@pytest.fixture
def strip(scene, tmp_path):
    scene.lipsync.character = person()
    return add_strip(tmp_path, "a")


def cues():
    return [(round(cue.start, 3), round(cue.end, 3), cue.viseme) for cue in shown_line(bpy.context).cues]


def test_an_edit_survives_baking_moving_and_reopening(scene, strip, tmp_path):
    ops.bake()
    ops.go_to_cue(index=1)
    assert scene.frame_current == 17
    ops.set_viseme(viseme="oh")
    set_strip(strip, content_start=101)
    strip.sound.lipsync_transcript = bpy.data.texts.new("Words")
    strip.sound.lipsync_transcript.write("pow")
    reopen(tmp_path)
    ops.bake()
    assert series("oh", [117]) > 0.5
    assert not is_said("aa", range(160))


def test_nudge_split_join_delete_and_add(scene, strip):
    ops.go_to_cue(index=1)
    ops.nudge_cue(start=0.02, end=0.02)
    assert cues()[:3] == [(0.5, 0.58, "PP"), (0.58, 0.78, "aa"), (0.78, 0.9, "ou")]
    scene.frame_current = 19
    ops.split_cue()
    ops.set_viseme(viseme="E")
    assert cues()[1:3] == [(0.58, 0.75, "aa"), (0.75, 0.78, "E")]
    ops.join_cues()
    assert cues()[2] == (0.75, 0.9, "E")
    ops.delete_cue()
    scene.frame_current = 25
    ops.add_cue()
    assert cues()[2:] == [(1.0, 1.1, "aa"), (1.5, 1.7, "ih")]


def test_next_unsure_finds_doubtful_cues_until_they_are_settled(scene, strip):
    ops.next_unsure()
    assert shown_line(bpy.context).active == 2
    ops.set_viseme(viseme="ou")
    scene.frame_current = 1
    ops.next_unsure()
    assert scene.frame_current == 1


def test_a_new_analysis_replaces_edits_only_when_told_to(scene):
    scene.lipsync.filepath = str(sample.SPEECH)
    ops.analyse()
    heard = cues()
    ops.delete_cue()
    ops.analyse()
    assert cues() == heard[1:]
    ops.analyse(replace_edits=True)
    assert cues() == heard
    assert len(scene.lipsync_store.lipsync_takes) == 1
