import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent

pytestmark = pytest.mark.program


def run(script):
    return runpy.run_path(str(HERE.parents[1] / "tools" / "window.py"))["run"](HERE / script)


def test_a_first_use_from_adding_a_strip_to_playing_the_result():
    assert "all clicked" in run("window_clicks.py")


def test_keys_and_strips_are_edited_just_as_without_the_add_on():
    assert "all alike" in run("window_keys.py")


def test_dragging_words_cues_and_turns_with_the_mouse():
    assert "all dragged" in run("window_drags.py")


def test_a_creatures_mouth_is_placed_previewed_cancelled_made_and_undone():
    assert "all clicked" in run("window_mouth.py")


def test_an_export_shows_its_progress_and_esc_stops_it():
    assert "all exported" in run("window_export.py")


def test_looking_at_a_driven_object_leaves_its_unkeyed_pose():
    assert "the ball is at 3.0" in run("window_poses.py")
