"""Which lines are redone, left, removed and played together."""

from dataclasses import replace

import numpy as np
import pytest
from plain_shots import BOB, FPS, Ann, baked, strip

from lipsync_addon.core.messages import LipSyncError, Message
from lipsync_addon.core.settings import Motion, Settings
from lipsync_addon.pipeline.bake import clear
from lipsync_addon.pipeline.line import Casting, Delivery, Level

A, B, C = strip("a"), strip("b", 10), strip("c", 20)
WEAK = Settings(Motion(strength=0.5))


def test_only_her_own_lines_that_are_heard_are_baked():
    ann = baked(A, strip("b", 10, BOB), strip("c", 20, None), strip("d", 30, muted=True), strip("e", 40))
    assert ann.says_aa() == [0, 40]


def test_only_what_is_new_or_changed_is_redone():
    ann, lines = baked(A, B), (A, strip("b", 12), C)
    assert ann.redone(A, B) == []
    assert ann.redone(A, B, redo=True) == ["a", "b"]
    assert ann.statuses(*lines) == {"a": "BAKED", "b": "OUT_OF_DATE", "c": "NEW"}
    report = ann.bake(*lines)
    assert (report.lines, report.up_to_date, report.removed, ann.says_aa()) == (2, 1, 0, [0, 12, 20])


@pytest.mark.parametrize(
    "left", [[], [replace(B, muted=True)], [strip("b", 10, BOB)], [strip("b", 10, None)]], ids=range(4)
)
def test_a_line_that_is_deleted_muted_or_given_away_is_removed(left):
    ann = baked(A, B)
    assert ann.statuses(A, *left)["b"] == "OUT_OF_DATE"
    assert (ann.bake(A, *left).removed, ann.says_aa()) == (1, [0])


def test_a_line_that_was_picked_stays_hers_until_it_is_given_away():
    free = strip("b", 10, None)
    ann = baked(A, free, picked=[free])
    assert ann.says_aa() == [10]
    ann.bake(A, strip("b", 12, None))
    assert ann.says_aa() == [0, 12]
    ann.bake(A, strip("b", 12, BOB))
    assert ann.says_aa() == [0]


@pytest.mark.parametrize(("pause", "groups"), [(-1, ["ab"]), (0.95, ["ab"]), (1.05, ["a", "b"])])
def test_lines_within_a_second_are_played_as_one(pause, groups):
    assert Ann().redone(strip("b", 3 + pause), A) == groups


def test_a_longer_silence_and_a_long_line_reach_further():
    assert Ann().redone(A, strip("b", 5), settings=Settings(Motion(silence=2000))) == ["ab"]
    styled = strip("b", 5, delivery=Delivery(style="anime"))
    assert Ann().redone(A, styled, settings=Settings(Motion(silence=2000))) == ["ab"]
    assert Ann().redone(strip("a", heard=(0, 20)), strip("b", 2), strip("c", 15)) == ["abc"]


def test_a_neighbour_is_redone_when_a_line_joins_or_leaves_it():
    ann, near = baked(A, C), strip("b", 3.5)
    assert ann.redone(A, near, C) == ["ab"]
    ann.bake(A, near, C)
    assert ann.redone(A, B, C) == ["a", "b"]
    assert ann.redone(A, C) == ["a"]


def test_picking_a_line_redoes_those_that_it_was_played_with_and_leaves_the_rest():
    ann = baked(A, strip("b", 3.5), C, strip("d", 30))
    assert ann.redone(A, B, strip("c", 25), picked=[B]) == ["a", "b"]
    ann.bake(A, B, strip("c", 25), picked=[B])
    assert ann.says_aa() == [0, 10, 20, 30]


def test_picking_a_line_does_not_bake_a_new_neighbour():
    assert Ann().redone(A, strip("b", 3), picked=[A]) == ["a"]


def test_a_line_is_redone_for_a_new_strip_scaled_keys_or_a_new_pose_under_it():
    assert baked(A).redone(strip("again", sound="a")) == ["again"]
    scaled, posed = baked(A), baked(A)
    scaled.move_keys(-0.2 * 1.5 * FPS, scale=1.2)
    posed.set_key("aa", -50, 0.1)
    posed.delete_keys(after=-1)
    posed.bake(A, redo=True)
    posed.set_key("aa", -50, 0.4)
    assert scaled.redone(A) == posed.redone(A) == ["a"]


def test_a_picked_line_replaces_a_deleted_one_that_it_covers():
    ann, new = baked(A, B), strip("c", 1)
    assert (ann.bake(new, picked=[new]).removed, ann.says_aa()) == (1, [1, 10])


def test_following_an_edit_bakes_nothing_new_or_locked():
    ann = baked(A, B)
    ann.lock("b")
    plan = ann.plan(A, B, C, settings=WEAK)
    plan.follow(lambda _: True)
    assert plan.redone == [(A,)]


def test_a_locked_line_stays_through_changes_deletion_and_clearing():
    ann = baked(A, B)
    ann.lock("a")
    assert ann.statuses(strip("a", 5), B) == ann.statuses(B) == {"a": "LOCKED", "b": "BAKED"}
    assert "being locked: a" in str(ann.bake(strip("a", 5), strip("b", 12), redo=True).notes[0])
    assert (ann.bake(strip("b", 12)).removed, ann.says_aa()) == (0, [0, 12])
    plan = ann.plan(A, B)
    assert [plan.baked[key].name for key in clear(plan).dropped] == ["b"]


def test_a_locked_line_keeps_its_keys_when_its_neighbour_is_redone():
    ann = baked(A, strip("b", 3))
    ann.lock("a")
    before = ann.shown("aa", [17, 92])
    assert ann.bake(A, strip("b", 3), settings=WEAK).lines == 1
    assert (ann.shown("aa", [17, 92]) < before - 0.1).tolist() == [False, True]


def test_a_mapping_counts_only_if_the_artist_changed_it_and_it_comes_to_something_else():
    ann = baked(A)
    for ann.setup, ann.weight, redone in (("", 0.5, []), ("edited", 1.0, []), ("edited", 0.5, ["a"])):
        assert ann.redone(A) == redone


def test_a_group_is_redone_when_all_keys_of_one_of_its_lines_are_deleted():
    ann = baked(A, strip("b", 3))
    ann.delete_keys(after=74)
    assert ann.redone(A, strip("b", 3)) == ["ab"]


def test_another_characters_line_on_a_shared_control_is_left_alone():
    ann = baked(A, B)
    assert ann.bake(A, foreign={ann.record.lines[1].key}).removed == 0


def test_what_cannot_be_baked_is_named():
    ann, retimed = baked(A), replace(A, problem=Message("Reset it"))
    assert ann.statuses(retimed, strip("b", 10, heard=(1, 2))) == {"a": "BLOCKED", "b": "SILENT"}
    assert ann.statuses(replace(A, warp=None)) == {"a": "OUT_OF_DATE"}
    for line, cause in (
        (retimed, "Reset it"),
        (strip("a", heard=(1, 2)), "No speech"),
        (strip("a", 1e5), "last frame"),
    ):
        with pytest.raises(LipSyncError, match=cause):
            Ann().bake(line)


@pytest.mark.parametrize(("frames", "nudge"), [(-2, -2), (12, 12), (13, 0), (-40, 0)])
def test_keys_moved_by_up_to_half_a_second_are_a_nudge_and_further_ones_go_back(frames, nudge):
    ann, wanted = baked(B), baked(B, settings=WEAK).shown("aa", range(250, 300))
    ann.move_keys(frames)
    assert ann.redone(B) == ([] if nudge else ["b"])
    notes = ann.bake(B, settings=WEAK).notes
    assert ann.shown("aa", range(250 + nudge, 300 + nudge)) == pytest.approx(wanted, abs=1e-4)
    assert ["on the sound again" in str(note) for note in notes] == ([] if nudge else [True])


def test_keys_that_moved_with_their_strip_are_no_nudge():
    ann, moved = baked(A), strip("a", 4 / FPS)
    ann.move_keys(4)
    assert ann.plan(moved).nudge(moved) == 0


def test_a_strength_multiplies_the_speech_of_its_own_line():
    ann = baked(replace(A, delivery=Delivery(strength=Level(0.5))), strip("b", 3))
    assert ann.shown("aa", [17]) < 0.7 * ann.shown("aa", [92])


def test_only_what_is_heard_is_said():
    ann = baked(strip("a", heard=(1.5, 3)))
    assert (ann.says_aa(), ann.shown("oh", [60]) > 0.5) == ([], True)


def test_each_line_of_a_group_plays_in_its_own_style_with_the_characters_advance():
    frames, early = np.arange(80, 145), Settings(Motion(advance=200))
    styled, plain = strip("b", 3, delivery=Delivery(style="mumble")), baked(A).shown("aa", range(40))
    ann = baked(A, styled, settings=early)
    assert ann.shown("aa", range(-5, 35)) == pytest.approx(plain, abs=0.04)
    assert ann.shown("aa", frames - 5) == pytest.approx(baked(styled).shown("aa", frames), abs=0.04)
    assert ann.shown("aa", frames - 5).max() < 0.9 * plain.max()


def test_a_character_says_her_own_voices_or_those_that_nobody_has():
    def casting(speaker, **voices):
        said = strip("a", casting=Casting(speaker, tuple(voices.items()))).as_said_by({1}).casting
        return said.speaker, said.own_voices, said.other_voices

    assert casting(BOB, x=1, y=BOB) == (1, ("x",), ())
    assert casting(1, y=BOB) == (1, (), ("y",))
    assert casting(None, y=BOB) == (BOB, (), ())
