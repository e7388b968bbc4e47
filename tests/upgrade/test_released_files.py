"""Files that releases 1.0 and 2.0 really baked, in Blender 4.5, from packed cuts of the sample's English speech.

They are never saved again. A later release may move the mouth differently once it bakes, but must lose no work.
"""

from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
import pytest
from drawn_scenes import cell
from rig_scenes import evaluated, mesh, over
from shots import all_keys, animate, block, is_said, series, shown

import lipsync_addon
from lipsync_addon import api
from lipsync_addon.ui.state import overview

ops = bpy.ops.lipsync
pytestmark = pytest.mark.usefixtures("scene")
STORED = Path(__file__).resolve().parents[1] / "stored"
FRAMES = range(-25, 440)


class Stored(NamedTuple):
    """On the mesh `mouth`, the artist has `OWN_KEYS` on E. In the line hello they lowered the key of aa on the frame
    `changed` to 0.33, added one of 0.7 to oh on frame 28, and deleted those that closed PP on frame 20."""

    name: str
    mouth: str
    changed: int
    polished: tuple[str, ...]
    untouched: tuple[str, ...]
    other_polish: tuple[tuple[str, str], ...] = ()


OWN_KEYS = {-20: 0.25, 20: 0.5, 480: 0.125}
ON_E = 'key_blocks["viseme_E"].value'
RIG_POLISH = ("Cat", "lip.L location 0"), ("Dot", "drawing")
# 1.0 baked the lines hello and voice on the sample character, which lacks the meshes that do not speak.
SPEECH = Stored("release1_speech", "Lips", 23, ("hello",), ("voice",))
# The same, after 2.0 opened and saved it.
SAVED_BY_2 = SPEECH._replace(name="release1_saved_by_2")
# Ann has shape keys and says hello and words. Bob says nudged, and they share talk. Cat's face is of bones, and Dot is
# a sprite sheet.
DIRECTED = Stored(
    "release2_directed", "Ann Head", 38, ("hello", "nudged", "bones", "drawn"), ("words", "talk"), RIG_POLISH
)
# Ann, Cat and Dot on NLA tracks. Ann's own keys are in a strip below.
NLA = Stored("release2_nla", "Ann Head", 38, ("hello", "bones", "drawn"), (), RIG_POLISH)
# With Face on, Ann says hello and voice, and Bob says watch between them.
FACE = Stored("release2_face", "Ann Head", 38, ("hello", "watch"), ("voice",), (("Bob Head", "eyeBlinkLeft"),))

every_file = pytest.mark.parametrize("stored", [SPEECH, SAVED_BY_2, NLA, FACE, DIRECTED], ids=lambda each: each.name)


def open_stored(stored):
    bpy.ops.wm.open_mainfile(filepath=str(STORED / f"{stored.name}.blend"), load_ui=False)


def standings():
    found = overview(bpy.context)
    assert (found.problem, found.kept) == (None, [])
    return {name: (line.status.name, line.polished) for name, line in found.lines.items()}


def up_to_date(stored):
    return {name: ("BAKED", name in stored.polished) for name in (*stored.polished, *stored.untouched)}


def pose():
    """What the scene evaluates to now, by object and channel."""
    seen = {}
    for obj in map(evaluated, bpy.context.scene.objects):
        if keys := getattr(obj.data, "shape_keys", None):
            seen |= {(obj.name, key.name): key.value for key in keys.key_blocks}
        for bone in obj.pose.bones if obj.pose else ():
            for part in ("location", "rotation_quaternion", "rotation_euler", "scale"):
                seen |= {(obj.name, f"{bone.name} {part} {n}"): value for n, value in enumerate(getattr(bone, part))}
        if obj.name == "Dot":
            seen["Dot", "drawing"] = cell(obj.original)
    return seen


def motion(frames=FRAMES):
    poses = over(frames, pose)
    return {channel: np.array([each[channel] for each in poses]) for channel in poses[0]}


def differing(one, other, by=1e-3):
    return {channel for channel in one if abs(one[channel] - other[channel]).max() > by}


def bake_all_again():
    assert ops.bake_all_again() == {"FINISHED"}


def bake_afresh():
    ops.clear()
    assert ops.bake() == {"FINISHED"}


@pytest.fixture(params=["as saved", "baked again"])
def opened(request):
    """Opens a file, and in the second case presses Bake All Again."""

    def open_it(stored):
        open_stored(stored)
        if request.param == "baked again":
            bake_all_again()

    return open_it


@every_file
@pytest.mark.every_version
def test_it_opens_up_to_date_and_neither_that_nor_a_bake_changes_a_key(stored):
    lipsync_addon.unregister()
    open_stored(stored)
    as_saved = all_keys()
    lipsync_addon.register()
    open_stored(stored)
    assert all_keys() == as_saved
    assert standings() == up_to_date(stored)
    assert api.bake_dialogue().lines == 0
    assert all_keys() == as_saved


@every_file
def test_changed_added_and_deleted_keys_stay(stored, opened):
    opened(stored)
    assert series("aa", [stored.changed], stored.mouth) == pytest.approx(0.33)
    assert series("oh", [28], stored.mouth) == pytest.approx(0.7)
    assert not is_said("PP", [20], stored.mouth)
    assert is_said("PP", range(30, 45), stored.mouth)
    assert standings() == up_to_date(stored)


@every_file
def test_nothing_but_the_polished_curves_counts_as_polish(stored):
    """Baked again, all else moves as if the file had never been baked. The nudged line lies after these frames."""
    open_stored(stored)
    bake_all_again()
    again = motion(range(-25, 380))
    bake_afresh()
    polished = {(stored.mouth, f"viseme_{shape}") for shape in ("aa", "oh", "PP")}
    assert differing(again, motion(range(-25, 380))) == {*polished, *stored.other_polish}


@every_file
def test_clear_gives_back_the_artists_own_keys(stored, opened):
    """Beside those on E, the Face file has keys that turn Ann's head, and the directed one a keyed Line Strength."""
    opened(stored)
    ops.clear()
    left, seen = all_keys(), motion()
    others = {
        FACE: {'pose.bones["Head"].rotation_euler': [(1, -0.125), (200, 0.25)]},
        DIRECTED: {'sequence_editor.strips_all["words"].lipsync_strength': [(145, 1), (155, pytest.approx(0.3))]},
    }
    (own,) = (left.pop(name) for name in list(left) if name[1] == ON_E)
    assert {path: [key[:2] for key in keys] for (_, path), keys in left.items()} == others.get(stored, {})
    moving = {channel for channel, values in seen.items() if np.ptp(values)}
    assert moving - {("Ann", "Head rotation_euler 1")} == {(stored.mouth, "viseme_E")}

    mesh("Never Baked", ["viseme_E"]).data.shape_keys.name = "Never Baked"
    animate(block("viseme_E", "Never Baked"), OWN_KEYS)
    assert own == [pytest.approx(key) for key in all_keys()["Never Baked", ON_E]]
    assert seen[stored.mouth, "viseme_E"] == pytest.approx(series("E", FRAMES, "Never Baked"), abs=1e-6)


@pytest.mark.parametrize("stored", [DIRECTED, NLA], ids=lambda each: each.name)
def test_bones_and_drawings_speak_and_keep_their_polish(stored, opened):
    """Cat's lip corner was pulled to 0.02 on frame 23, and Dot's drawing on frame 11 put in the first column."""
    opened(stored)
    seen = motion(range(45))
    assert seen["Cat", "lip.L location 0"][23] == pytest.approx(0.02)
    assert seen["Dot", "drawing"][11] % 3 == 0
    assert len(set(seen["Dot", "drawing"])) > 3
    assert max(np.ptp(values) for (_, channel), values in seen.items() if channel.startswith("jaw rotation")) > 0.02


def test_lines_on_nla_tracks_stay_there(opened):
    opened(NLA)
    for owner in (block().id_data, bpy.data.objects["Cat"], bpy.data.materials["Mouth"].node_tree):
        assert (owner.animation_data.action, bool(owner.animation_data.nla_tracks)) == (None, True)


def test_a_nudge_stays():
    """All keys of Bob's line nudged, which starts on frame 401, were moved two frames earlier."""
    open_stored(DIRECTED)
    bake_all_again()
    nudged = shown(range(388, 438), "Bob Head")
    bake_afresh()
    assert nudged.max() > 0.9
    assert nudged == pytest.approx(shown(range(390, 440), "Bob Head"), abs=1e-3)


def test_word_edits_stay(opened):
    """From frame 101 Ann says "and watch my mouth move to follow every word". "watch" was retyped as "was", the TH of
    "mouth" set to FF, "move" given an amount of 0.5, and "word" moved from 2.33 s by 0.125 s."""
    opened(DIRECTED)
    take = api.edit(strip="words").take
    assert " ".join(word.text for word in take.words) == "and was my mouth move to follow every word"
    assert take.words[-1].start == pytest.approx(2.455)
    assert take.amounts == (api.Amount(take.words[4].start, take.words[4].end, 0.5),)
    assert (is_said("SS", range(110, 117)), is_said("CH", range(110, 117))) == (True, False)
    assert (is_said("FF", range(123, 129)), is_said("TH", range(123, 129))) == (True, False)


def test_the_mouth_still_follows_the_amount_the_move_and_the_keyed_strength():
    """The Line Strength of words falls from 1 on frame 145 to 0.3 on frame 155. Each is undone in turn."""
    open_stored(DIRECTED)
    bake_all_again()
    line, move, word = api.edit(strip="words"), range(130, 135), range(155, 175)

    half = shown(move)
    line.set_amount(line.take.words[4], 1)
    assert abs(shown(move) - half).max() > 0.1

    weak = series("RR", word).max()
    bpy.context.scene.animation_data_clear()
    bpy.context.scene.sequence_editor.strips["words"].lipsync_strength = 1
    assert api.bake_dialogue().lines == 1
    assert series("RR", word).max() > 1.5 * weak

    late = np.average(word, weights=series("RR", word))
    line.move(line.take.words[-1], -0.125)
    assert late - np.average(word, weights=series("RR", word)) == pytest.approx(3, abs=1.5)


def test_turns_stay(opened):
    """From frame 201, talk was split by its sound into Ann, Bob and Ann. Then her last word was given to Bob."""
    opened(DIRECTED)
    turns = range(210, 245), range(272, 310), range(327, 343), range(351, 358)

    def talks(head):
        return [any(is_said(shape, frames, head) for shape in ("PP", "FF", "RR")) for frames in turns]

    assert [turn.voice for turn in api.edit(strip="talk").take.turns] == list("1212")
    assert (talks("Ann Head"), talks("Bob Head")) == ([True, False, True, False], [False, True, False, True])


def test_the_face_keeps_its_emotion_its_gaze_and_its_polish(opened):
    """Ann's hello is happy by 0.6, and she looks at Bob. He has settings of his own and looks at Ball, which is behind
    her and to his right. His blink on frame 197 was lowered to 0.55."""
    opened(FACE)
    seen = motion(range(200))
    smile = seen["Ann Head", "mouthSmileLeft"]
    assert (smile[25], smile[190:].max()) == (pytest.approx(0.42, abs=0.05), 0)
    # All her keys move one vertex, so her own "E" of 0.4 leaves a new blink only the rest.
    assert round(seen["Ann Head", "eyeBlinkLeft"].max(), 2) in (1, 0.6)
    assert seen["Bob Head", "eyeBlinkLeft"][197] == pytest.approx(0.55)
    head = bpy.data.objects["Ann"].pose.bones["Head"]
    assert np.ptp(over(range(200), lambda: head.matrix.to_euler().x)) > 0.01

    def bearing(name):
        """Degrees from the world's Y axis. At rest, an eye's bone points straight ahead."""
        rig = evaluated(bpy.data.objects[name])
        x, y, _ = rig.matrix_world.to_3x3() @ rig.pose.bones["LeftEye"].y_axis
        return np.degrees(np.arctan2(x, abs(y)))

    listening = range(75, 145)
    assert np.median(over(listening, lambda: bearing("Ann"))) == pytest.approx(16.6, abs=3)
    assert np.median(over(listening, lambda: bearing("Bob"))) == pytest.approx(14.4, abs=3)
