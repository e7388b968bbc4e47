"""What has become of a baked line's strip."""

import pytest
from plain_shots import BOB, Ann, baked, file_line, strip

from lipsync_addon.pipeline.line import PANEL, PLACED

A = strip("a")


def copy(name, at, **fields):
    """As Duplicate and Split leave a strip."""
    return strip(name, at, **{"sound": "a", "id": "a"} | fields)


def matched(ann, *lines, **fields):
    """By the name that each line was baked under, its strips now, or None if it is removed."""
    plan = ann.plan(*lines, **fields)
    return {
        old.name: None if key in plan.gone else [line.name for line in plan.matches.get(key, ())]
        for key, old in plan.baked.items()
    }


CASES = {
    "renamed and moved": ([copy("b", 10)], ["b"]),
    "a copy takes its place": ([copy("b", 0), copy("a", 10)], ["a"]),
    "renamed beside a copy": ([copy("c", 10), copy("b", 0)], ["b"]),
    "the copy that plays more of it": ([copy("b", 5, heard=(0, 1)), copy("c", 10)], ["c"]),
    "the nearer copy": ([copy("b", 20), copy("c", 10)], ["c"]),
    "cut": ([copy("a", 0, heard=(0, 1)), copy("b", 10, heard=(1, 3))], ["a", "b"]),
    "cut, and a piece copied": (
        [copy("a", 0, heard=(0, 1)), copy("c", 20, heard=(1, 3)), copy("b", 10, heard=(1, 3))],
        ["a", "b"],
    ),
    "a piece that was never heard": ([A, copy("b", 10, heard=(3, 5))], ["a"]),
    "a piece with another sound": ([copy("a", 0, heard=(0, 1)), copy("b", 0, heard=(1, 3), sound="new")], ["a"]),
    "another sound": ([copy("a", 10, sound="new")], ["a"]),
    "deleted and added again": ([strip("b", 10, sound="a")], ["b"]),
    "added again for another character": ([strip("b", 0, BOB, sound="a")], None),
    "another strip with its name": ([strip("a", sound="new", id="new")], None),
}


@pytest.mark.parametrize("case", CASES)
def test_a_line_finds_its_strip(case):
    lines, found = CASES[case]
    assert matched(baked(A), *lines) == {"a": found}


def test_two_copies_that_swap_places_keep_their_own_lines():
    ann = baked(A, copy("b", 10))
    assert matched(ann, copy("b", 0), copy("a", 10)) == {"a": ["a"], "b": ["b"]}
    assert matched(ann, copy("b", 10)) == {"a": None, "b": ["b"]}


def test_a_line_from_another_file_stays_and_is_claimed_only_by_its_sound_in_place():
    ann = baked(A)
    assert matched(ann, strip("b", 10, sound="a"), known=()) == {"a": []}
    assert matched(ann, strip("b", 0, sound="a"), known=()) == {"a": ["b"]}


def test_a_strip_in_another_scene_keeps_its_line_while_it_stays_put():
    ann = baked(A)
    assert matched(ann, elsewhere={"a": [A]}) == matched(ann, copy("a", 10), elsewhere={"a": [A]}) == {"a": []}
    assert matched(ann, A, elsewhere={"a": [copy("a", 0)]}) == {"a": ["a"]}
    assert matched(ann, copy("a", 10), elsewhere={"a": [copy("a", 20)]}) == {"a": ["a"]}


def with_files(*lines):
    ann = Ann()
    for line in lines:
        ann.bake(line, picked=[line])
    return ann


def test_a_file_from_the_panel_moves_and_a_placed_one_is_a_line_for_each_start():
    for line_id, seconds in ((PANEL, [0]), (PLACED, [0, 10])):
        ann = with_files(*(file_line("a.txt", at, line_id) for at in (0, 10, 0)))
        assert (ann.says_aa(), len(ann.record.lines)) == (seconds, len(seconds))


@pytest.mark.parametrize(("frames", "count"), [(5, 1), (100, 2)])
def test_a_placed_file_whose_keys_were_moved_far_stays_there(frames, count):
    line = file_line("a.txt", 0, PLACED)
    ann = with_files(line)
    ann.move_keys(frames)
    ann.bake(line, picked=[line])
    assert len(ann.says_aa()) == count


def test_copies_of_a_file_in_a_moved_project_are_told_apart_by_their_folders(tmp_path):
    paths = [tmp_path / "show" / shot / "a.txt" for shot in ("1", "2")]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.touch()
    ann = with_files(file_line(paths[0], 0, PANEL), file_line(paths[1], 10, PANEL))
    moved = file_line((tmp_path / "show").rename(tmp_path / "moved") / "2" / "a.txt", 20, PANEL)
    ann.bake(moved, picked=[moved])
    assert ann.says_aa() == [0, 20]
