"""A capture in ARKit's blend shapes plays on any rig."""

import numpy as np
import pytest
from rig_scenes import OCULUS, add, armature, corner, evaluated, map_to, mesh, over, skin
from shots import shown

from lipsync_addon import api
from lipsync_addon.mapping.preset import POSE, BonePose, Target

ARKIT = ["jawOpen", "mouthFunnel", "mouthPucker", "mouthClose", "mouthRollUpper", "mouthRollLower"]
CREATOR = ["V_Open", "V_Explosive", "V_Dental_Lip", "V_Tight_O", "V_Tight", "V_Wide", "V_Affricate", "V_Lip_Open"]
JAW = [0, 0.4, 0.8, 0.4, 0]
FRAMES = [0, 6, 12, 18, 24]


@pytest.fixture
def bake(scene, tmp_path):
    """Bakes columns that have a row every six frames."""

    def bake(character, **columns):
        rows = (",".join(map(str, (row / 4, *each))) for row, each in enumerate(zip(*columns.values(), strict=True)))
        (tmp_path / "capture.csv").write_text("\n".join([",".join(["time", *columns]), *rows]))
        return api.bake(character, tmp_path / "capture.csv", start=0)

    return bake


def test_the_open_vowel_follows_the_jaw_and_other_columns_keep_their_keys(bake):
    report = bake(mesh("Head", [*"AIUEO", "eyeBlinkLeft"]), JawOpen=JAW, EyeBlinkLeft=JAW[::-1], CheekPuff=JAW)
    weights = shown(FRAMES, "Head", ["A", "eyeBlinkLeft", "O"])
    assert weights == pytest.approx(np.array([JAW, JAW, [0] * 5]).T, abs=0.02)
    assert (report.mapping, report.unmatched) == ("Five vowels / VRM", ("CheekPuff",))


def test_ordinary_speech_is_scaled_up_to_the_visemes(bake):
    bake(mesh("Head", "AIUEO"), jawOpen=[0, 0.1, 0.3, 0.1, 0])
    assert shown([6, 12], "Head", ["A"])[:, 0] == pytest.approx([0.23, 0.68], abs=0.02)


@pytest.mark.parametrize(
    ("face", "viseme"),
    [
        ({"jawOpen": 0.4, "mouthFunnel": 0.7}, "oh"),
        ({"mouthPucker": 0.8}, "ou"),
        ({"mouthStretch_L": 0.8, "mouthStretch_R": 0.8}, "ih"),
        ({"jawOpen": 0.3, "mouthSmileLeft": 0.8, "mouthSmileRight": 0.8}, "E"),
        ({"jawOpen": 0.5, "mouthClose": 0.5}, "PP"),
        ({"jawOpen": 0.18, "mouthRollUpper": 0.45, "mouthRollLower": 0.05, "mouthShrugLower": 0.45}, "PP"),
        ({"mouthRollLower": 0.6}, "FF"),
        ({"mouthSmileLeft": 0.8, "mouthSmileRight": 0.8, "mouthFunnel": 0.1}, "sil"),
    ],
)
def test_the_lips_choose_the_viseme(bake, face, viseme):
    columns = {name: [0, weight, 0, 0] for name, weight in face.items()}
    bake(mesh("Head", OCULUS), **columns | {"jawOpen": [0, face.get("jawOpen", 0), 0, 0.3]})
    assert shown([6], "Head", [f"viseme_{viseme}"]) > 0.8


def test_a_rig_with_arkits_keys_gets_them_and_no_visemes(bake):
    bake(mesh("Head", [*OCULUS, *ARKIT]), JawOpen=JAW, MouthFunnel=JAW)
    assert shown([12], "Head", ["jawOpen", "mouthFunnel"]) == pytest.approx(0.8)
    assert not shown([12], "Head", OCULUS).any()


def test_a_face_with_only_the_jaws_key_rounds_its_lips_with_a_viseme(bake):
    bake(mesh("Head", [*"AIUEO", "jawOpen"]), JawOpen=JAW, MouthPucker=JAW)
    assert shown([12], "Head", ["jawOpen", "U", "A"])[0] == pytest.approx([0.8, 1, 0])


def test_a_jaw_key_on_the_teeth_alone_does_not_leave_the_lips_shut(bake):
    root = add("Character")
    mesh("Head", "AIUEO", root), mesh("Teeth", ["jawOpen"], root)
    bake(root, JawOpen=JAW)
    assert shown([6], "Head", ["A"]) == shown([6], "Teeth", ["jawOpen"]) == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize(
    ("keys", "degrees"),
    [([*CREATOR, "Jaw_Open"], 28), (["A25_Jaw_Open"], 28), (CREATOR, 10.8)],
    ids=["both", "jaw key", "visemes"],
)
def test_character_creators_jaw_bone_opens(bake, keys, degrees):
    rig = armature("Rig", ["CC_Base_JawRoot"])
    head = skin(mesh("Head", keys, rig), rig, "CC_Base_JawRoot")
    for block in head.data.shape_keys.key_blocks:
        block.data[0].co.z = 0
    bake(rig, JawOpen=JAW)
    chin = over([0, 12, 24], lambda: corner(head).z)
    assert chin == pytest.approx([0, -np.sin(np.radians(degrees)), 0], abs=0.01)


def test_character_creators_quarters_of_a_pucker_all_move(bake):
    quarters = [f"Mouth_Pucker_{lip}_{side}" for lip in ("Up", "Down") for side in "LR"]
    bake(mesh("Head", [*CREATOR, "Jaw_Open", *quarters]), JawOpen=JAW, MouthPucker=JAW)
    assert shown([12], "Head", quarters) == pytest.approx(0.8)


def test_bone_poses_follow_a_capture(bake):
    rig = armature("Rig", ["chin"])
    head = skin(mesh("Head", parent=rig), rig, "chin")
    map_to(rig, aa=[Target("open", POSE, bones=(BonePose("chin", location=(0, 1, 0)),))])
    bake(rig, JawOpen=JAW)
    assert over(FRAMES, lambda: -1 - corner(head).y) == pytest.approx(JAW, abs=0.02)


def test_drawings_follow_a_capture(bake):
    root = add("Character")
    mouths = [mesh(f"Mouth_{letter}", parent=root) for letter in "XABCDEF"]
    bake(root, JawOpen=[0, 0.8, 0, 0, 0], MouthPucker=[0, 0, 0, 0.9, 0])
    seen = over([0, 6, 18, 24], lambda: [each.name[-1] for each in mouths if not evaluated(each).hide_render])
    assert seen == [["X"], ["D"], ["F"], ["X"]]
