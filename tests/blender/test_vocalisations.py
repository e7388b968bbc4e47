"""Laughs, screams and their kin: what the mouth does, and marking, moving, renaming and deleting them."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from shots import add_strip, all_keys, person, reopen, series, shown
from spoken import line_of

from lipsync_addon import api
from lipsync_addon.api import LipSyncError, Motion, Settings, Vocalisation
from lipsync_addon.core.arrays import runs
from lipsync_addon.core.mouth.poses import TYPICAL_LIPS
from lipsync_addon.core.timeline import Signal
from lipsync_addon.core.visemes import SHAPES
from lipsync_addon.core.vocalisations import MANNERS

SOUNDS = Path(__file__).parents[1] / "speech/vocalisations"
TIMES = np.arange(600) / 100 + 0.005
# "map" is said at 0.5 s and at 4.9 s. Four pulses a second are heard from 2 s to 4 s.
PULSES = np.where(abs(TIMES - 3) < 1, -22 - 10 * np.cos(2 * np.pi * 4 * TIMES), -70)
FRAMES = range(52, 95)


def gaps(frames=FRAMES):
    """Between the lips, in millimetres."""
    return shown(frames) @ [TYPICAL_LIPS[shape].gap for shape in SHAPES]


def pulses(frames=FRAMES):
    opening = gaps(frames)
    return len(runs(opening > (opening.max() + np.percentile(opening, 10)) / 2))


@pytest.fixture
def line(scene, tmp_path):
    level = Signal(TIMES, np.where(abs(abs(TIMES - 2.9) - 2.2) < 0.2, -20, PULSES))
    strip = add_strip(tmp_path, "a", seconds=6, **line_of("map" + " ," * 10 + " map") | {"level": level})
    scene.lipsync.character = strip.lipsync_speaker = person()
    api.bake_dialogue()
    return api.edit(strip="a")


def test_a_laugh_pulses_a_scream_holds_wide_and_a_sigh_parts_the_lips(line):
    spoken, rest = gaps(range(10, 26)).max(), gaps([40])[0]
    assert gaps().max() == pytest.approx(rest)
    line.mark(2, 4, "laugh")
    assert pulses() in (7, 8)
    assert gaps().max() - gaps().min() > 0.35 * (spoken - rest)
    line.mark(2, 4, "scream")
    assert gaps().min() > spoken
    assert gaps().max() - gaps().min() < 0.2 * (spoken - rest)
    line.mark(2, 4, "sigh")
    assert rest + 0.2 * (spoken - rest) < gaps().min() <= gaps().max() < rest + 0.7 * (spoken - rest)
    assert line.take.vocalisations == (Vocalisation(2, 4, "sigh"),)


@pytest.mark.parametrize("kind", MANNERS)
@pytest.mark.parametrize("algorithm", ["natural", "curves"])
def test_no_sound_presses_the_lips_shut(line, kind, algorithm):
    line.mark(2, 4, kind)
    api.bake_dialogue(settings=Settings(Motion(algorithm=algorithm)))
    assert series("PP", FRAMES).max() < 0.01
    assert gaps().min() > gaps([40])[0] + 1


def test_a_laugh_too_fast_for_the_frames_does_not_buzz(scene, tmp_path):
    level = Signal(TIMES, -22 - 10 * np.cos(2 * np.pi * 11 * TIMES))
    add_strip(tmp_path, "a", seconds=6, **line_of("map") | {"level": level}).lipsync_speaker = person()
    (note,) = api.edit(strip="a").mark(2, 4, "laugh")
    assert "Click Bake Lip Sync" in str(note)
    api.bake_dialogue()
    assert np.abs(np.diff(gaps())).max() < 0.15 * gaps().mean()


def test_a_dark_sound_rounds_the_lips(scene, tmp_path):
    brightness = Signal(TIMES, np.where(TIMES < 3, -25.0, 0))
    add_strip(
        tmp_path, "a", seconds=6, brightness=brightness, **line_of("map" + " ," * 10 + " map")
    ).lipsync_speaker = person()
    api.bake_dialogue()
    api.edit(strip="a").mark(2, 4, "yawn")
    rounded = series("oh", [60, 84]) + series("ou", [60, 84])
    assert rounded[0] > 0.4 > 0.1 > rounded[1]


def test_a_breath_parts_the_lips_and_deleting_a_laugh_leaves_the_line_as_it_was(line):
    line.mark(4.4, 4.8, "breath")
    assert 1.5 < gaps([112])[0] < 5
    before = shown(range(140))
    line.mark(2, 4, "laugh")
    line.delete(line.take.vocalisations[0])
    assert line.take.vocalisations == (Vocalisation(4.4, 4.8, "breath"),)
    assert shown(range(140)) == pytest.approx(before)
    line.delete(line.take.vocalisations[0])
    assert not line.take.vocalisations


def test_a_dragged_laugh_keeps_in_step_with_the_sound(line):
    line.mark(2, 4, "laugh")
    whole = gaps()
    line.mark(2, 4, "breath")
    line.delete(line.take.vocalisations)
    line.mark(2, 2.6, "laugh")
    line.move_edges(line.take.vocalisations[0], end_by=1.4)
    assert gaps() == pytest.approx(whole, abs=0.01)


def test_dragging_a_laugh_keeps_a_cue_that_was_edited_in_it(line):
    line.mark(2, 4, "laugh")
    line.set_viseme(line.take.cues[8], "ou")
    line.move(line.take.vocalisations[0], 0.1)
    assert "ou" in [cue.viseme for cue in line.take.cues]


def test_a_word_and_a_laugh_can_be_retyped_as_each_other(line):
    line.retype(line.take.words[0], "[laughs]")
    assert (len(line.take.words), line.take.vocalisations) == (1, (Vocalisation(0.5, 0.9, "laugh"),))
    assert series("PP", range(5, 30)).max() < 0.01
    line.retype(line.take.vocalisations[0], "map")
    assert (len(line.take.words), line.take.vocalisations) == (2, ())
    assert series("PP", range(5, 30)).max() > 0.9


def test_the_button_marks_what_is_heard_at_the_playhead_and_the_mark_is_saved(scene, line, tmp_path):
    scene.lipsync.source, scene.frame_current = "DIALOGUE", 70
    bpy.ops.lipsync.mark_sound(kind="sob")
    bpy.ops.lipsync.mark_sound(kind="laugh")
    baked = all_keys()
    reopen(tmp_path)
    (laugh,) = api.edit(strip="a").take.vocalisations
    assert (laugh.kind, laugh[:2]) == ("laugh", pytest.approx((2, 4), abs=0.05))
    assert api.bake_dialogue().up_to_date == 1
    assert all_keys() == baked
    assert pulses() in (7, 8)


@pytest.mark.parametrize(
    ("start", "end", "kind"), [(2, 4, "hiccup"), (4, 2, "laugh"), (50, 51, "laugh"), (2, float("nan"), "laugh")]
)
def test_a_bad_mark_is_refused(line, start, end, kind):
    with pytest.raises(LipSyncError, match=r"sound|recording"):
        line.mark(start, end, kind)
    assert not line.take.vocalisations


@pytest.mark.parametrize("kind", ["laugh", "scream", "sigh"])
@pytest.mark.parametrize("is_named", [False, True])
def test_a_sound_without_words_is_baked(scene, kind, is_named):
    take = api.analyse(SOUNDS / f"{kind}.flac", f"[{kind}s]" if is_named else None)
    api.bake(person(), take)
    loud = take.level.times[take.level.values > take.level.values.max() - 15]
    frames = np.unique(np.round(1 + 24 * loud).astype(int)).tolist()
    assert np.mean(gaps(frames) > gaps([-20])[0] + 2) > 0.85
    assert series("PP", frames).max() < 0.01
    assert not take.words
    assert {sound.kind for sound in take.vocalisations} == {kind}
