"""VRM Animation as three-vrm plays it, and MMD's motions."""

import bpy
import numpy as np
import pytest
from drawn_scenes import sprite
from face_scenes import ALIVE, bearings
from players import play
from rig_scenes import add, key, mesh
from shots import add_strip, shown
from spoken import line_of

from lipsync_addon import api
from lipsync_addon.api import Cue, Face, Settings
from lipsync_addon.cli import main
from lipsync_addon.core.arkit import BLEND_SHAPES
from lipsync_addon.formats.readers.vmd import BONE_KEY

pytestmark = pytest.mark.program
FRAMES = np.arange(19, 83)
VOWELS = {"aa": "aa", "ih": "ih", "ou": "ou", "E": "ee", "oh": "oh"}
SLOWLY = tuple(Cue(0.3 + 0.4 * place, 0.7 + 0.4 * place, name) for place, name in enumerate([*VOWELS, "PP"]))


def seen_in(path, times):
    seen = play(path, times=list(times))["seen"]
    return {name: np.array([row[name] for row in seen]) for name in seen[0]}


def bone_keys(path, name):
    content = path.read_bytes()
    keys = np.frombuffer(content, BONE_KEY, int.from_bytes(content[50:54], "little"), 54)
    return keys[keys["name"] == name.encode("cp932")]


@pytest.mark.parametrize("controls", [False, True])
def test_a_vrm_blinks_looks_nods_and_frowns_as_blender_does(ann, strips, tmp_path, controls):
    ann.rotation_euler.z, strips[0].lipsync_emotion = 0, "angry"
    add("Lamp", location=(2, -3, 2.2))
    api.edit(strip="hello").add_gesture("blinks", 1.5)
    api.bake_dialogue(Settings(face=Face(look_at="Lamp"), controls=controls))
    api.export(ann, tmp_path / "ann.vrma")
    names = {path.name for path in tmp_path.glob("*.vrma")}
    assert names == {f"ann_{name}.vrma" for name in ("hello", "bye", "idle", "listening")}
    seen, head = seen_in(tmp_path / "ann_hello.vrma", (FRAMES - 11) / 24), bearings(ann, "Head", FRAMES.tolist())
    assert pytest.approx(head, abs=0.5) == seen["head"].T
    assert pytest.approx(bearings(ann, "LeftEye", FRAMES.tolist()), abs=1.5) == (seen["head"] + seen["gaze"]).T
    assert seen["gaze"][:, 0].min() > 5
    tops = [(bpy.context.scene.frame_set(int(frame)), ann.pose.bones["Head"].y_axis.x)[1] for frame in FRAMES]
    assert seen["top"] == pytest.approx(tops, abs=0.01)
    assert seen["blink"].max() > 0.9
    assert seen["angry"][10:40].min() > 0.6 > 0.05 > seen["happy"].max()
    if not controls:
        assert seen["blink"] + seen["blinkLeft"] == pytest.approx(
            shown(FRAMES.tolist(), names=["eyeBlinkLeft"])[:, 0], abs=0.02
        )


def test_five_vowels_go_out_as_they_are_with_their_polish(scene, tmp_path):
    head = mesh("Ann Head", [*"あいうえお", "まばたき", "照れ"])
    add_strip(tmp_path, "hello", 1, seconds=3, **line_of("map too map sea map"))
    scene.render.fps = 30
    api.bake(head, strip="hello")
    for name, frame, value in (("お", 30, 0.8), ("照れ", 10, 0), ("照れ", 30, 1), ("照れ", 50, 0)):
        key(head, name).value = value
        key(head, name).keyframe_insert("value", frame=frame)
    wanted, times = shown(range(1, 70), names=[*"あいうえお", "照れ"]), np.arange(69) / 30
    assert "no place for: 照れ" in str(api.export(head, tmp_path / "ann.vrma")[1])
    seen = seen_in(tmp_path / "ann_hello.vrma", times)
    assert np.transpose([seen[name] for name in VOWELS.values()]) == pytest.approx(wanted[:, :5], abs=0.01)
    assert len(api.export(head, tmp_path / "ann.vmd")) == 1
    curves = api.read(tmp_path / "ann_hello.vmd").curves
    read = [np.interp(times, curves.times, curves.channels.get(name, 0 * curves.times)) for name in (*VOWELS, "照れ")]
    assert np.transpose(read) == pytest.approx(wanted, abs=0.01)


@pytest.mark.parametrize("rig", ["arkit", "visemes", "drawn"])
def test_any_rig_says_its_vowels_and_closes(scene, tmp_path, rig):
    keys = {"arkit": BLEND_SHAPES, "visemes": [f"viseme_{name}" for name in ("PP", "SS", "DD", *VOWELS)]}
    head = sprite(image="mouth_XABCDEFGH.png") if rig == "drawn" else mesh("Head", keys[rig])
    add_strip(tmp_path, "hello", 1, cues=SLOWLY, seconds=3)
    api.bake(head, strip="hello")
    api.export(head, tmp_path / "ann.vrma")
    seen = seen_in(tmp_path / "ann_hello.vrma", [(cue.start + cue.end) / 2 for cue in SLOWLY])
    weights = np.array([seen[name] for name in VOWELS.values()])
    told = [0, 2, 3, 4] if rig == "drawn" else range(5)  # Rhubarb's "ee" is also its consonant
    assert [weights[:, place].argmax() for place in told] == list(told)
    assert weights[:, :5].max(axis=0).min() > 0.3
    assert weights[:, 5].max() < 0.05


def test_a_vmd_turns_the_head_and_the_eyes_and_has_mmds_morphs(ann, strips, tmp_path):
    ann.rotation_euler.z, strips[0].lipsync_emotion = 0, "angry"
    add("Lamp", location=(2, -3, 2.2))
    api.edit(strip="hello").add_gesture("blinks", 1.5)
    api.bake_dialogue(Settings(face=Face(look_at="Lamp")))
    api.export(ann, tmp_path / "ann.vmd")
    path = tmp_path / "ann_hello.vmd"
    channels = api.read(path).curves.channels
    assert min(channels[name].max() for name in ("aa", "ou", "怒り")) > 0.4
    assert max(channels.get(name, np.zeros(1)).max() for name in ("まばたき", "ウィンク２")) > 0.85
    assert [values[[0, -1]].max() for values in channels.values()] == [0] * len(channels)
    # MMD is left-handed, so a turn to the left is about -Y, and one upwards about X.
    keys = [bone_keys(path, name) for name in ("首", "頭", "両目")]
    turns = [[np.interp(45, each["frame"], each["rotation"][:, axis]) for each in keys] for axis in (1, 0)]
    left, up = np.degrees(2 * np.sum(turns, axis=1)) * (-1, 1)
    assert (left, up) == pytest.approx(bearings(ann, "LeftEye", [47])[:, 0], abs=1.5)


@pytest.fixture
def capture(tmp_path):
    rows = {"jawOpen": (0, 0.6, 0.05, 0, 0), "mouthPucker": (0, 0, 0.8, 0, 0), "eyeBlinkLeft": (0, 0, 1, 1, 0)}
    rows |= {"eyeBlinkRight": (0, 0, 1, 0, 0), "browInnerUp": (0, 0.9, 0, 0, 0)}
    lines = [["time", *rows], *([place / 2, *(row[place] for row in rows.values())] for place in range(5))]
    (path := tmp_path / "take.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    return path


def test_a_capture_that_is_converted_speaks_and_blinks(capture, tmp_path):
    for kind in ("vmd", "vrma", "vrma"):
        assert main(["convert", str(capture), "--to", kind, "--output-dir", str(tmp_path)]) == 0
    seen = seen_in(tmp_path / "take.vrma", [0.5, 1])
    assert min(seen["aa"][0], seen["ou"][1], seen["blink"][1]) > 0.6
    content = (tmp_path / "take.vmd").read_bytes().replace(b"Lip Sync", b"Any Model"[:8])
    (tmp_path / "other.vmd").write_bytes(content)
    channels = api.read(tmp_path / "other.vmd").curves.channels
    assert min(channels[name].max() for name in ("aa", "ou", "まばたき", "上", "jawOpen")) > 0.5
    assert "aa" not in api.read(tmp_path / "take.vmd").curves.channels


def test_a_capture_on_a_face_that_also_has_visemes(scene, capture, tmp_path):
    head = mesh("Head", [*BLEND_SHAPES, *(f"viseme_{name}" for name in ("PP", "SS", "DD", *VOWELS))])
    api.bake(head, capture, settings=ALIVE)
    assert "no place for: brows_up" in str(api.export(head, tmp_path / "ann.vrma")[1])
    seen = seen_in(tmp_path / "ann_take.vrma", [0.5, 1, 1.5])
    assert min(seen["aa"][0], seen["ou"][1] + seen["oh"][1], seen["blink"][1], seen["blinkLeft"][2]) > 0.5
    assert max(seen["blink"][2], seen["blinkRight"][2]) < 0.1


def test_both_lids_are_one_blink_and_a_smile_keyed_by_hand_is_happy(scene, tmp_path):
    head = mesh("Head", BLEND_SHAPES)
    add_strip(tmp_path, "hello", 1, cues=SLOWLY, seconds=5)
    api.bake(head, strip="hello")
    for names, shown_from in ((("mouthSmileLeft", "mouthSmileRight"), 80), (("eyeBlinkLeft", "eyeBlinkRight"), 20)):
        for block in (key(head, name) for name in names):
            for later, block.value in ((-4, 0), (0, 1), (20, 1), (24, 0)):
                block.keyframe_insert("value", frame=shown_from + later)
    api.export(head, tmp_path / "ann.vrma")
    seen = seen_in(tmp_path / "ann_hello.vrma", [30 / 24, 90 / 24])
    assert (seen["blink"][0], seen["blinkLeft"][0], seen["happy"][0]) == pytest.approx((1, 0, 0), abs=0.03)
    assert seen["happy"][1] > 0.6 > 0.1 > seen["ee"][1] + seen["ih"][1]


def test_an_mmd_wink_is_a_vrm_wink(scene, tmp_path):
    head = mesh("Head", [*"あいうえお", "まばたき", "ウィンク右"])
    add_strip(tmp_path, "hello", 1, cues=SLOWLY, seconds=3)
    api.bake(head, strip="hello")
    for frame, key(head, "ウィンク右").value in ((20, 0), (25, 1), (30, 0)):
        key(head, "ウィンク右").keyframe_insert("value", frame=frame)
    assert len(api.export(head, tmp_path / "ann.vrma")) == 1
    assert seen_in(tmp_path / "ann_hello.vrma", [1])["blinkRight"] == pytest.approx([1], abs=0.01)
