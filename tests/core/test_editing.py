from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lipsync_addon.core.edits import cues as cue_edits
from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.core.timeline import Cue, Take

CUES = [Cue(0.5, 0.56, "PP"), Cue(0.56, 0.76, "aa"), Cue(0.76, 0.9, "ou"), Cue(1.0, 1.2, "ih")]
SHIFTS = st.sampled_from([-0.3, -0.02, 0, 0.02, 0.3])


@settings(derandomize=True, database=None, deadline=None)
@example([(0, 0.0, -0.02, 0.3), (0, 0.0, 0.3, 0.02)])
@given(st.lists(st.tuples(st.integers(0, 3), st.floats(0, 1.5), SHIFTS, SHIFTS), max_size=12))
def test_any_edits_leave_the_cues_in_order_and_apart(edits):
    cues = CUES
    for kind, time, start_by, end_by in edits:
        index = cue_edits.nearest(cues, time)
        with suppress(LipSyncError):
            if kind == 0:
                cues = cue_edits.nudged(cues, index, start_by, end_by)
            elif kind == 1:
                cues = cue_edits.split(cues, index, time)
            else:
                cues = cue_edits.joined(cues, index) if kind == 2 else cue_edits.inserted(cues, time, "E")
        assert all(cue.end - cue.start > cue_edits.SHORTEST / 2 for cue in cues)
        assert all(before.end <= after.start + 1e-3 for before, after in pairwise(cues))


def test_a_neighbour_follows_an_edge_only_if_they_touch():
    moved = cue_edits.nudged(CUES, 2, -0.02, -0.02)
    assert (moved[1].end, moved[2].end, moved[3].start) == pytest.approx((0.74, 0.88, 1.0))


def test_nearest_looks_across_a_gap():
    assert [cue_edits.nearest(CUES, time) for time in (0, 0.6, 0.92, 0.98, 9)] == [0, 1, 2, 3, 3]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 9), SHIFTS), max_size=8))
def test_edits_kept_apart_give_the_edited_cues_over_the_same_analysis(steps):
    heard = Take(tuple(Cue(index / 5, (index + 1) / 5, ("aa", "PP")[index % 2]) for index in range(10)))
    cues, edits = heard.cues, cue_edits.Edits()
    for kind, index, shift in steps:
        index %= len(cues)
        ways = (
            cue_edits.changed(cues, index, "oh"),
            cue_edits.deleted(cues, index),
            cue_edits.nudged(cues, index, shift, shift),
        )
        cues, edits = tuple(ways[kind]), edits.after(cues, ways[kind])
        assert edits.over(heard).cues == cues


def test_edits_fit_over_a_new_analysis():
    shown = (Cue(0, 1, "aa"), Cue(1, 2, "nn"), Cue(2, 3, "E"))
    edits = cue_edits.Edits().after(shown, cue_edits.changed(shown, 1, "PP"))
    again = Take((Cue(0, 1.2, "oh"), Cue(1.2, 1.8, "DD"), Cue(1.8, 3, "ih")))
    assert edits.over(again).cues == (Cue(0, 1, "oh"), Cue(1, 2, "PP"), Cue(2, 3, "ih"))


def test_a_cue_that_the_artist_has_changed_is_no_longer_in_doubt():
    assert cue_edits.changed([Cue(0, 1, "aa", 0.2)], 0, "oh") == [Cue(0, 1, "oh", 1.0)]
