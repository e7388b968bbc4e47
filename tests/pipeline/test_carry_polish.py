"""Polish stays on its moment of the sound."""

from dataclasses import replace

import pytest
from plain_shots import BOB, FPS, TAKE, baked, file_line, strip

from lipsync_addon.core.settings import Motion, Settings
from lipsync_addon.pipeline.line import PANEL
from lipsync_addon.pipeline.status import lost_by_clearing

A, B = strip("a"), strip("b", 30)
WEAK = Settings(Motion(strength=0.5))


@pytest.fixture
def ann():
    """With a pose in each syllable of the line a."""
    ann = baked(A, B)
    ann.set_key("aa", 17, 0.11)
    ann.set_key("oh", 60, 0.22)
    return ann


def poses(ann, first=0, second=0):
    """Whether each shows, so many frames later."""
    return [
        abs(ann.shown(*place)[0] - value) < 1e-4
        for *place, value in (("aa", [17 + first], 0.11), ("oh", [60 + second], 0.22))
    ]


def notes(report):
    return " ".join(map(str, report.notes))


def test_polish_is_up_to_date_and_moves_with_its_strip(ann):
    assert (ann.redone(A, B), lost_by_clearing(ann.plan(A, B))) == ([], ["a"])
    assert notes(ann.bake(strip("a", 4), B)) == ""
    assert (poses(ann, 100, 100), poses(ann), ann.kept) == ([True, True], [False, False], [])


def test_each_piece_takes_its_own_polish_and_a_copy_none(ann):
    pieces = strip("a", heard=(0, 1.5)), strip("piece", 4, sound="a", id="a", heard=(1.5, 3))
    ann.bake(*pieces, strip("copy", 12, sound="a", id="a"))
    assert (poses(ann, 0, 100), poses(ann, 300, 300)) == ([True, True], [False, False])


def test_two_copies_of_a_strip_keep_their_polish_apart(ann):
    ann.bake(A, strip("copy", 8, sound="a", id="a"))
    ann.set_key("aa", 217, 0.33)
    ann.bake(strip("a", 8), strip("copy", 16, sound="a", id="a"))
    assert ann.shown("aa", [217, 417]) == pytest.approx([0.11, 0.33])


def test_polish_follows_a_retimed_strip(ann):
    ann.bake(replace(A, end=6, warp=((0, 0), (3, 6))))
    assert poses(ann, 17, 60) == [True, True]


@pytest.mark.parametrize(
    "meanwhile",
    [[], [replace(A, muted=True)], [strip("a", 0, BOB)], [strip("a", sound="new")], [strip("a", heard=(1.5, 3))]],
    ids=["deleted", "muted", "given away", "another sound", "trimmed"],
)
def test_polish_without_a_place_is_named_once_and_comes_back(ann, meanwhile):
    assert "Polish of a has no place" in notes(ann.bake(*meanwhile, B))
    assert not poses(ann)[0]
    assert "no place" not in notes(ann.bake(*meanwhile, B, redo=True))
    ann.bake(strip("a", 4), B)
    assert (poses(ann, 100, 100), ann.kept) == ([True, True], [])


def test_another_strip_of_the_sound_gets_the_polish_only_once_the_first_is_deleted(ann):
    ann.bake(replace(A, muted=True), strip("c", 4, sound="a"))
    assert poses(ann, 100, 100) == [False, False]
    ann.bake(strip("c", 4, sound="a"), strip("d", 12, sound="a"))
    assert poses(ann, 300, 300) == [True, True]


def test_a_pose_within_half_a_frame_of_the_strips_end_keeps_its_place(ann):
    ann.bake(strip("a", heard=(0, 59.7 / FPS)))
    assert poses(ann) == [True, True]


def test_a_timing_file_that_was_corrected_keeps_its_polish():
    line, fixed = (file_line("a.txt", 0, PANEL, take) for take in (TAKE, replace(TAKE, cues=TAKE.cues[:3])))
    ann = baked(line, picked=[line])
    ann.set_key("aa", 17, 0.11)
    ann.bake(fixed, picked=[fixed])
    assert poses(ann)[0]


@pytest.mark.parametrize(("pause", "polished"), [(1, ["a"]), (3, [])])
def test_a_key_in_a_long_silence_is_the_artists_own(pause, polished):
    line = replace(A, end=6, warp=((0, 0), (1, 1), (2, 0.5 + pause), (3, 1.5 + pause)))
    ann = baked(line)
    ann.set_key("aa", round((1.5 + pause) / 2 * FPS), 0.5)
    assert lost_by_clearing(ann.plan(line)) == polished


def test_polish_waits_for_a_control_that_is_gone(ann):
    ann.lacking = {"oh"}
    ann.bake(A, redo=True)
    assert poses(ann) == [True, False]
    ann.lacking = set()
    ann.bake(A, redo=True)
    assert poses(ann) == [True, True]


def test_the_frames_are_named_where_the_speech_under_a_pose_changed(ann):
    assert notes(ann.bake(A, B, settings=Settings(Motion(strength=0.99)))) == ""
    assert "polish of a, on frames 17, 60." in notes(ann.bake(A, B, settings=WEAK))
    assert poses(ann) == [True, True]


def test_baking_afresh_drops_poses_kept_polish_and_the_nudge(ann):
    trimmed = strip("a", heard=(0, 1.5))
    ann.bake(trimmed)
    ann.move_keys(2)
    ann.bake(A, picked=[A], afresh=[A])
    for row in ("aa", "oh"):
        assert ann.shown(row, range(80)) == pytest.approx(baked(A).shown(row, range(80)))
    assert not ann.kept


def test_a_nudge_outlasts_a_time_without_its_strip_and_is_not_given_to_another_sound():
    ann, other = baked(A), strip("a", sound="new")
    ann.move_keys(3)
    assert ann.plan(other).nudge(other) == 0
    ann.bake(A, redo=True)
    ann.bake(B)
    ann.bake(A, B)
    assert ann.shown("aa", range(3, 43)) == pytest.approx(baked(A).shown("aa", range(40)), abs=1e-4)
