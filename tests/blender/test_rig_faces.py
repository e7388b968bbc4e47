"""Faces that follow none of the known conventions."""

import math

import numpy as np
import pytest
from bone_scenes import places, skeleton, skinned
from face_scenes import ALIVE
from lip_scenes import lips, measured
from mathutils import Matrix
from rig_scenes import key, mesh, over
from spoken import monologue

from lipsync_addon import api
from lipsync_addon.api import Cue, Take
from lipsync_addon.blender.rig import end_preview
from lipsync_addon.blender.rig.edit import editing

VOWELS = Take((Cue(0.5, 1, "aa"), Cue(1, 1.5, "ou"), Cue(1.5, 1.7, "PP"), Cue(1.7, 2, "ou"), Cue(2, 2.5, "ih")))
AH, OO, P, EE = 19, 31, 39, 55
JAW, ROUND, SMILE, WIDE = (20, 0, 0), (0, -10, 0), (0, 5, 0), (0, 9, 0)


@pytest.mark.parametrize(
    "keys",
    [
        {"Jaw_Open": JAW, "Mouth_Pout": ROUND, "Mouth_Smile_Left": SMILE, "Mouth_Smile_Right": SMILE},
        {"MouthOpen": JAW, "MouthNarrow_Left": (0, -5, 0), "MouthNarrow_Right": (0, -5, 0), "Smile": WIDE},
        {"mouthOpen_max": JAW, "mouthOpenO_max": (25, -8, 0), "mouthOpenLarge_min": ROUND, "mouthSmile_max": WIDE},
        {"MouthOpen": (60, 0, 0), "Key 2": WIDE, "Key 3": ROUND},
        {"MouthOpen": JAW, "Mouth_Kiss_Left": SMILE, "Key 2": WIDE, "Key 3": ROUND},
    ],
)
def test_a_jaws_key_is_joined_by_those_that_round_and_spread_the_lips(scene, keys):
    mouth = lips("Lips", keys)
    api.bake(mouth, VOWELS)
    (ah, oo, p, _), (_, rounded, _, spread) = measured(mouth, (AH, OO, P, EE))
    assert 12 < ah < 30
    assert oo < ah / 2
    assert p < 0.5
    assert rounded < -6
    assert spread > 1


def test_a_key_is_measured_again_once_it_is_sculpted(scene):
    for rounding in ("Key 2", "Key 3"):
        mouth = lips("Lips", {"MouthOpen": JAW, "Key 2": WIDE, "Key 3": WIDE} | {rounding: ROUND})
        assert [target.name for target in editing.editable_mapping(mouth).visemes["[round]"]] == [rounding]


@pytest.mark.parametrize("has_bone", [False, True])
def test_a_jaw_alone_parts_a_little_for_oo_and_shuts_between_two(scene, has_bone):
    if has_bone:
        rig = skeleton({"Jaw": ("", (0, 0, 0), (0, -0.03, 0))})
        head = skinned(rig, [("", (0, -0.1, 0)), ("Jaw", (0.03, -0.1, -0.02)), ("Jaw", (-0.03, -0.1, -0.02))])
    else:
        rig = head = mesh("Head", ["mouthOpen"])
    rest = places(head)
    api.bake(rig, VOWELS)
    ah, oo, p = over((AH, OO, P), lambda: abs(places(head) - rest).max())
    assert 0.2 < oo / ah < 0.4
    assert p < 0.02 * ah


def bone_face(upper, lower, pivots, matrix=None):
    """The mesh's points are the jaw, and then for each side the upper lid, the lower lid, the brow and the corner."""
    bones = {"Head": ("", (0, 0, -0.05), (0, 0, 0.1)), "Jaw": ("Head", (0, -0.02, -0.02), (0, -0.09, -0.04))}
    points = [("Jaw", (0, -0.1, -0.04))]
    for side, x in (("L", 0.03), ("R", -0.03)):
        centre = (x, -0.08, 0.05)
        parts = {upper: (x, -0.093, 0.056), lower: (x, -0.093, 0.044), "{}InnerEyebrow": (x, -0.1, 0.08)}
        parts["{}MouthCorner"] = (0.8 * x, -0.095, -0.02)
        bones[f"Eye.{side}"] = "Head", centre, (x, -0.1, 0.05)
        for name, place in parts.items():
            head = centre if pivots and name in (upper, lower) else place
            bones[name.format(side)] = "Head", head, np.add(head, (0, -0.01, 0))
            points.append((name.format(side), place))
    rig = skeleton(bones, matrix)
    head = skinned(rig, points)
    head.data.transform(matrix or Matrix())
    rig.matrix_world = (matrix or Matrix()).inverted()
    return rig, head


@pytest.mark.parametrize(
    ("upper", "lower", "pivots"),
    [
        ("UpperEyelid.{}", "LowerEyelid.{}", True),
        ("Bip01 {}EyeBlinkTop", "Bip01 {}EyeBlinkBottom", False),
        ("lid_a_{}", "lid_b_{}", False),
        ("orbicularis03.{}", "orbicularis04.{}", True),
    ],
)
@pytest.mark.parametrize("matrix", [None, Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(100, 4)])
def test_bones_shut_the_lids_lift_the_brows_and_smile(scene, upper, lower, pivots, matrix):
    rig, head = bone_face(upper, lower, pivots, matrix)

    def shown_by(row):
        editing.preview(rig, row)
        heights = places(head)[1:, 2].reshape(2, 4).T * 1000
        end_preview()
        return heights

    rest, shut = shown_by("[eyes_open]"), shown_by("[blink]")
    assert shut[0] == pytest.approx(rest[1] - 1, abs=1)
    assert shut[1:] == pytest.approx(rest[1:])
    assert (shown_by("[brows_up]")[2] > rest[2] + 4).all()
    assert (shown_by("[happy]")[3] > rest[3] + 3).all()


def test_lips_whose_bones_point_sideways_round_by_bare_corners(scene):
    lips_at = {"UpperLip": (0, -0.1, 0), "LowerLip": (0, -0.1, -0.01), "KimLeftCorner": (0.025, -0.09, -0.005)}
    lips_at |= {"KimRightCorner": (-0.025, -0.09, -0.005), "Skirt_Corner_L": (0.3, 0, -1)}
    lips_at |= {"LeftUpperLip": (0.012, -0.097, 0), "RightUpperLip": (-0.012, -0.097, 0)}
    bones = {name: ("", at, np.add(at, (math.copysign(0.1, at[0]), 0, 0))) for name, at in lips_at.items()}
    rig = skeleton(bones)
    head = skinned(rig, list(lips_at.items()))
    rest = places(head)
    editing.preview(rig, "ou")
    moved = (places(head) - rest) * 1000
    end_preview()
    assert moved[2:5, 0] == pytest.approx([-8, 8, 0], abs=1)
    assert abs(moved).max() < 10


def test_lid_bones_blink_in_a_bake(scene):
    rig, head = bone_face("UpperEyelid.{}", "LowerEyelid.{}", True)
    api.bake(rig, Take(**monologue(10)), settings=ALIVE)
    gaps = over(range(240), lambda: places(head)[1, 2] - places(head)[2, 2])
    assert min(gaps) < 0.001
    assert np.median(gaps) > 0.01


def test_character_creator_5_keeps_its_lips_together_over_a_captured_jaw(scene, tmp_path):
    quarters = [f"Mouth_Lips_Together_{part}" for part in ("UL", "UR", "DL", "DR")]
    head = mesh("Head", ["Jaw_Open", "Mouth_Corner_Pull_L", *quarters])
    (path := tmp_path / "take.csv").write_text("time,jawOpen,mouthClose,mouthSmileLeft\n0,0,0,0\n0.5,0.5,0.5,0.5\n")
    api.bake(head, path)
    scene.frame_set(13)
    assert [key(head, name).value for name in ("Mouth_Corner_Pull_L", *quarters)] == pytest.approx([0.5] * 5, abs=0.05)
