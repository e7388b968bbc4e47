"""What has become of a baked line's strip."""

import pytest
from plain_shots import BOB, baked, strip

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
