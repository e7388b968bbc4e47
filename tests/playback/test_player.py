"""What holds for every algorithm, setting and take."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipsync_addon.core.settings import ALGORITHMS, LIMITS, Motion
from lipsync_addon.core.timeline import Amount, Cue, Curves, Take, tidy
from lipsync_addon.core.visemes import SHAPES, VISEMES
from lipsync_addon.playback import play


@st.composite
def takes(draw):
    lengths = st.sampled_from([0.001, 0.01, 0.04, 0.1, 0.4]) | st.floats(0.001, 1)
    spoken = draw(st.lists(st.tuples(st.sampled_from(VISEMES), lengths), min_size=1, max_size=25))
    edges = draw(st.floats(-100, 14000)) + np.cumsum([0, *(length for _, length in spoken)])
    cues = tidy(Cue(edges[i], edges[i + 1], viseme) for i, (viseme, _) in enumerate(spoken))
    columns = {name: np.array([float(viseme == name) for viseme, _ in spoken]) for name in SHAPES}
    level = {"Vol": np.array(draw(st.lists(st.floats(-96, 0), min_size=len(spoken), max_size=len(spoken))))}
    full, only_level = Curves(edges[:-1], columns | level), Curves(edges[:-1], level)
    return draw(st.sampled_from([Take(cues), Take(cues, full), Take(cues, only_level), Take(None, full)]))


motions = st.builds(
    Motion,
    algorithm=st.sampled_from([*ALGORITHMS, "natural", "natural"]),
    finish_morphs=st.booleans(),
    step=st.integers(0, 3),
    **{
        name: st.sampled_from([getattr(Motion(), name), *limits]) | st.floats(*limits)
        for name, limits in LIMITS.items()
        if name != "step"
    },
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(takes(), motions, st.sampled_from([1, 8, 12, 24000 / 1001, 24, 60, 100]))
def test_neutral_to_neutral_and_never_overdriven(take, motion, fps):
    frames = play(take, motion, fps)
    weights = np.array(list(frames.channels.values()))
    assert not weights[:, [0, -1]].any()
    assert 0 <= weights.min() <= weights.max() <= 1
    assert sum(frames.channels[name] for name in SHAPES).max() <= 1 + 1e-5
    assert "Vol" not in frames.channels
    if take.cues and weights.any():
        assert frames.moving[[1, -2]].all()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    "take",
    [
        Take(),
        Take(()),
        Take((Cue(0, 1, "sil"),)),
        Take(None, Curves(np.zeros(0), {"aa": np.zeros(0)})),
        Take(None, Curves(np.zeros(1), {"aa": np.zeros(1)})),
        Take(None, Curves(np.arange(3.0), {"Vol": np.zeros(3)})),
    ],
)
def test_nothing_to_play_is_a_neutral_mouth(take, algorithm):
    frames = play(take, Motion(algorithm), 24)
    assert len(frames) >= 2
    assert not np.any(list(frames.channels.values()))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_advance_moves_every_algorithm(algorithm):
    take = Take((Cue(1, 1.1, "PP"), Cue(1.1, 1.4, "aa")))
    plain, early = (play(take, Motion(algorithm, advance=advance), 24) for advance in (0, 250))
    assert early.first == plain.first - 6
    assert early.channels["aa"] == pytest.approx(plain.channels["aa"], abs=1e-5)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_lips_still_meet_in_a_word_that_is_turned_down(algorithm):
    cues = Cue(0, 0.5, "aa"), Cue(0.5, 1, "PP"), Cue(1, 1.5, "aa")
    usual, small = (play(Take(cues, amounts=each), Motion(algorithm), 24) for each in ((), (Amount(-1, 3, 0.3),)))
    assert small.channels["aa"].max() < 0.6 * usual.channels["aa"].max()
    assert small.channels["PP"].max() == pytest.approx(1)
