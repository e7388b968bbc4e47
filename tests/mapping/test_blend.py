from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipsync_addon.core.mouth.stand_ins import stand_in
from lipsync_addon.core.timeline import Frames
from lipsync_addon.core.visemes import SHAPES, VISEMES, VOWELS
from lipsync_addon.mapping.blend import mixed, share_out
from lipsync_addon.mapping.choose_drawings import choose_drawings

EVERY_DRAWING = {viseme: viseme for viseme in VISEMES}


def shares(present, lips_press=False, **weights):
    channels = {name: np.array([weight]) for name, weight in weights.items()}
    return {name: values[0] for name, values in share_out(channels, present, lips_press).items()}


@pytest.mark.parametrize("present", [VOWELS, ("aa",), ("aa", "ou"), ("PP", "oh")])
def test_every_shape_but_a_closure_moves_a_rig_with_few_shapes(present):
    for shape in SHAPES:
        mix = stand_in(shape, present)
        assert set(mix) <= set(present)
        assert sum(mix.values()) <= 1
        assert bool(mix) == (shape != "PP" or "PP" in present)


def test_a_full_rig_gets_the_weights_as_given_and_sil_gets_the_rest():
    assert shares(SHAPES, True, PP=0.8, aa=0.7) == {"PP": 0.8, "aa": 0.7, "sil": 0}
    assert shares(SHAPES, True, aa=0.25) == {"aa": 0.25, "sil": 0.75}


def test_vowels_give_way_to_a_closure_that_the_rig_cannot_press():
    assert shares(VOWELS, PP=1, aa=0.6) == {"aa": 0, "sil": 1}
    assert shares(VOWELS, PP=0.5, aa=0.5) == {"aa": 0.5, "sil": 0.5}


def test_overlapping_visemes_take_a_target_no_further_than_one_of_them():
    ones = np.ones(1)
    assert mixed({"aa": 0.5, "oh": 0.3}, {"aa": ones, "oh": ones}, ones) == 0.5


def drawn(spoken, drawings=EVERY_DRAWING, interpolation="LINEAR"):
    channels = {shape: np.array([float(viseme == shape) for viseme in spoken]) for shape in SHAPES}
    return choose_drawings(Frames(0, channels, interpolation), drawings)


@pytest.mark.parametrize(
    ("spoken", "shown"),
    [
        ("sil aa aa E oh oh sil", "sil aa aa aa oh oh sil"),
        ("sil aa aa aa PP oh oh sil", "sil aa aa PP PP oh oh sil"),
        ("sil DD kk aa aa sil", "sil DD DD aa aa sil"),
        ("sil PP PP aa PP PP sil", "sil PP PP aa PP PP sil"),
    ],
)
def test_flicker_goes_and_closures_stay(spoken, shown):
    assert drawn(spoken.split()) == shown.split()


def test_frames_stepped_on_ones_are_left_as_they_are():
    spoken = ["sil", "aa", "E", "oh", "sil"]
    assert drawn(spoken, interpolation="CONSTANT") == spoken


def test_a_missing_drawing_is_the_nearest_and_rest_is_the_closed_mouth():
    shown = drawn(["sil", "E", "E", "SS", "SS", "sil"], {"PP": "shut", "aa": "open"})
    assert shown == ["PP", "aa", "aa", "PP", "PP", "PP"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(["sil", "PP", "aa", "E", "oh"]), max_size=20))
def test_every_closure_shows_and_only_closures_cause_single_frames(middle):
    spoken = ["sil", *middle, "sil"]
    shown = drawn(spoken)
    assert len(shown) == len(spoken)
    assert shown[0] == shown[-1] == "sil"
    assert all(shown[frame] == "PP" for frame, viseme in enumerate(spoken) if viseme == "PP")
    runs = [(viseme, len(list(same))) for viseme, same in groupby(shown)]
    for before, (viseme, length), after in zip(runs, runs[1:], runs[2:], strict=False):
        assert length > 1 or viseme == "PP" or before[0] == after[0] == "PP"
