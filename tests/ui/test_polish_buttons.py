"""Polish as the panel shows it: its mark, Lock and Discard Polish."""

import bpy
import pytest
from shots import add_strip, animate, block, move_keys, person, reopen, series, shown, slide

from lipsync_addon.blender.bake import plans_of
from lipsync_addon.pipeline.status import Status, lost_by_clearing
from lipsync_addon.playback.natural.phonetics import fitted
from lipsync_addon.ui import state
from lipsync_addon.ui.context import orders

ops = bpy.ops.lipsync
FIRST, SECOND = range(48), range(52, 110)


@pytest.fixture
def strips(scene, tmp_path):
    """Two lines that are played as one, each with a polished aa."""
    scene.lipsync.character = person()
    ops.assign_channel(channel=1)
    found = [add_strip(tmp_path, "a"), add_strip(tmp_path, "b", frame=51)]
    ops.bake()
    assert not polished()
    animate(block(), {17: 0.33, 67: 0.22})
    return found


def lines():
    return state.overview(bpy.context).lines


def polished():
    return {name for name, line in lines().items() if line.polished}


def asked_about():
    return [name for plan in plans_of(orders(bpy.context)) for name in lost_by_clearing(plan)]


@pytest.mark.every_version
def test_polished_lines_are_marked_and_still_up_to_date(strips):
    ops.bake()  # gives the teeth the polish
    assert (polished(), {line.status for line in lines().values()}) == ({"a", "b"}, {Status.BAKED})
    assert asked_about() == ["a", "b"]


def test_keys_outside_the_speech_are_no_polish_and_a_nudge_is(strips):
    for name in "ab":
        ops.discard_polish(line=name)
    animate(block(), {200: 0, 210: 1, 220: 0})
    assert (polished(), asked_about()) == (set(), [])
    move_keys(-2, last=150)
    assert polished() == {"a", "b"}
    ops.discard_polish(line="a")
    assert polished() == {"b"}


def test_discard_polish_takes_the_line_under_the_playhead(scene, strips):
    scene.frame_current = 60
    ops.discard_polish()
    assert polished() == {"a"}
    assert series("aa", [17]) == pytest.approx(0.33)
    assert series("aa", [67]) > 0.5


@pytest.mark.parametrize("placement", ["ACTION", "NLA"])
def test_a_locked_line_stays_through_bakes_deletion_and_clear(scene, strips, tmp_path, placement):
    scene.lipsync.placement = placement
    ops.bake()
    first, second = shown(FIRST), shown(SECOND)
    ops.lock(line="a")
    scene = reopen(tmp_path)
    scene.lipsync.motion.strength = 0.5
    ops.bake()
    assert (lines()["a"].status, lines()["b"].status) == (Status.LOCKED, Status.BAKED)
    assert shown(FIRST) == pytest.approx(first, abs=1e-4)
    assert abs(shown(SECOND) - second).max() > 0.2
    with pytest.raises(RuntimeError, match="unlock it first"):
        ops.discard_polish(line="a")
    scene.sequence_editor.strips.remove(scene.sequence_editor.strips["a"])
    ops.bake()
    ops.clear()
    assert shown(FIRST) == pytest.approx(first, abs=1e-4)
    assert not shown(SECOND).any()
    ops.lock(line="a", locked=False)
    ops.bake()
    assert not shown(FIRST).any()


def test_an_unlocked_line_catches_up_with_its_strip(strips):
    ops.lock(line="b")
    slide(strips[1], 200)
    ops.bake()
    assert series("aa", [67, 267]) == pytest.approx([0.22, 0])
    ops.lock(line="b", locked=False)
    assert lines()["b"].status == Status.OUT_OF_DATE
    ops.bake()
    assert series("aa", [67, 267]) == pytest.approx([0, 0.22])


def test_kept_polish_is_named_until_it_is_discarded(strips):
    strips[0].mute = True
    ops.bake()
    assert (state.overview(bpy.context).kept, asked_about()) == (["a"], ["b", "a"])
    ops.forget_polish()
    strips[0].mute = False
    ops.bake()
    assert (state.overview(bpy.context).kept, polished()) == ([], {"b"})


def test_the_strip_that_the_panel_names_is_followed_through_a_rename(scene, strips):
    scene.lipsync.source, scene.lipsync.strip, strips[1].name = "STRIP", "b", "second"
    slide(strips[1], 100)
    for _ in range(2):
        ops.bake()
    assert (scene.lipsync.strip, series("aa", [167])) == ("second", pytest.approx(0.22))


def test_polish_of_a_timing_file_outlasts_a_new_start_and_a_fix_in_the_file(scene, tmp_path):
    scene.lipsync.character, path = person(), tmp_path / "a.txt"
    path.write_text("0.5\t0.6\tPP\n0.6\t1\taa\n1\t1.4\toh\n")
    ops.use_file(filepath=str(path))
    animate(block(), {19: 0.33})
    path.write_text("0.5\t0.6\tPP\n0.6\t1\taa\n1\t1.4\tE\n")
    scene.lipsync.use_start, scene.lipsync.start = True, 101
    ops.bake()
    assert (series("aa", [19, 119]), series("E", [130]) > 0.5) == (pytest.approx([0, 0.33]), True)


@pytest.mark.parametrize("button", ["bake_again", "bake_all_again"])
def test_a_line_that_is_up_to_date_is_baked_again_only_when_asked(scene, tmp_path, monkeypatch, button):
    scene.lipsync.character = person()
    ops.assign_channel(channel=1)
    for name, frame in (("a", 1), ("b", 201), ("c", 401)):
        add_strip(tmp_path, name, frame=frame)
    with monkeypatch.context() as earlier_release:
        earlier_release.setitem(fitted(), "jaw aa", 0.2)
        ops.bake()
    animate(block("viseme_TH"), {15: 0, 18: 0.7, 21: 0})
    ops.lock(line="c")
    before = series("aa", [17, 217, 417])
    ops.bake()
    assert (series("aa", [17, 217, 417]) == before).all()
    scene.frame_current = 10
    getattr(ops, button)()
    assert list(series("aa", [17, 217, 417]) > before + 0.05) == [True, button == "bake_all_again", False]
    assert series("TH", [18]) == pytest.approx(0.7)
