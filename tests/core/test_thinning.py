"""Thinned keys, evaluated as Bezier curves from their handles."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipsync_addon.core.thinning import thin

SUBFRAMES = 8


def drawn(keys, interpolation):
    """For each pair of keys, the curve from one to the next at several points a frame."""
    for (start, low, leaving), (end, high, arriving) in pairwise(zip(*keys, strict=True)):
        t, third = np.linspace(0, 1, (end - start) * SUBFRAMES + 1), (end - start) / 3
        points = (
            [low, high] if interpolation == "LINEAR" else [low, low + leaving * third, high - arriving * third, high]
        )
        while len(points) > 1:
            points = [a + (b - a) * t for a, b in pairwise(points)]
        yield start, end, points[0]


@st.composite
def channels(draw):
    knots = draw(st.lists(st.tuples(st.integers(1, 30), st.just(0.0) | st.floats(-1, 1)), min_size=1, max_size=20))
    frames = np.cumsum([0, *(length for length, _ in knots)])
    values = np.interp(np.arange(frames[-1] + 1), frames, [0, *(value for _, value in knots)])
    noise = np.random.default_rng(0).normal(size=len(values)) * draw(st.sampled_from([0, 0.003, 0.05]))
    return values ** draw(st.sampled_from([1, 3])) + noise


@settings(max_examples=200, derandomize=True, deadline=None)
@given(channels(), st.sampled_from(["LINEAR", "BEZIER"]))
def test_within_tolerance_and_without_overshoot(values, interpolation):
    keys = thin(values, interpolation)
    assert (keys.frames[0], keys.frames[-1]) == (0, len(values) - 1)
    assert keys.slopes[0] == keys.slopes[-1] == 0
    for start, end, curve in drawn(keys, interpolation):
        assert np.abs(curve[::SUBFRAMES] - values[start : end + 1]).max() < 0.019
        assert np.abs(np.diff(curve)).sum() == pytest.approx(abs(values[end] - values[start]), abs=1e-9)


def test_a_smooth_wave_needs_only_its_extremes():
    keys = thin(0.5 - 0.5 * np.cos(np.arange(61) * np.pi / 10), "BEZIER")
    assert keys.frames.tolist() == list(range(0, 61, 10))
    assert not keys.slopes.any()


@pytest.mark.parametrize("interpolation", ["LINEAR", "BEZIER"])
def test_rests_are_flat_and_peaks_exact(interpolation):
    values = np.array([0] * 20 + [0.004, 0.01, 0.5, 0.99, 1, 0.99, 0.2, 0.005] + [0] * 20)
    keys = thin(values, interpolation)
    assert {19, 24, 28} <= set(keys.frames)
    assert keys.values.tolist() == values[keys.frames].tolist()


def test_a_ripple_within_tolerance_gets_no_keys():
    assert thin(np.tile([0, 0.01, 0, 0], 50), "BEZIER").frames.tolist() == [0, 199]


def test_constant_keys_are_the_changes():
    keys = thin(np.array([0.0, 0, 3, 3, 3, 1, 0, 0]), "CONSTANT")
    assert (keys.frames.tolist(), keys.values.tolist()) == ([0, 2, 5, 6, 7], [0, 3, 1, 0, 0])
