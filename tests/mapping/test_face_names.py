"""Finding the rest of the face by name, and keeping it in a preset."""

import pytest

from lipsync_addon.core.arkit import BLEND_SHAPES
from lipsync_addon.core.face import BLINK, BROWS_UP, EMOTION_ROWS, EYES_OPEN, LOOK_LEFT
from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.mapping.detect import Holder
from lipsync_addon.mapping.face.detect import detect_face
from lipsync_addon.mapping.preset import LAYER, SHAPE_KEY, Preset, Target
from lipsync_addon.mapping.preset_json import dump_preset, parse_preset

# The keys of a blink, of raised brows and of a smile.
FAMILIES = {
    "ARKit": ("eyeBlinkLeft eyeBlinkRight", "browInnerUp browOuterUpLeft", "mouthSmileLeft"),
    "CC3": ("A14_Eye_Blink_Left", "A01_Brow_Inner_Up", "A38_Mouth_Smile_Left"),
    "CC4": ("Eye_Blink_L Eye_Blink_R", "Brow_Raise_Inner_L Brow_Raise_Outer_R", "Mouth_Smile_R Cheek_Raise_L"),
    "Daz 8": ("eCTRLEyesClosedL eCTRLEyesClosedR", "eCTRLBrowUp-Down", "eCTRLMouthSmile"),
    "Daz 9": ("facs_bs_EyeBlinkLeft", "facs_ctrl_BrowInnerUp", "facs_ctrl_MouthSmile"),
    "VRoid": ("Fcl_EYE_Close", "Fcl_BRW_Surprised", "Fcl_BRW_Joy Fcl_MTH_Fun"),
    "VRM": ("blink", "", "happy"),
    "MMD": ("まばたき", "上", "にこり 口角上げ"),
    "CC5": ("Eye_Blink_L Eye_Blink_R", "Brow_Raise_In_L Brow_Raise_Outer_L", "Mouth_Corner_Pull_L Eye_Squint_Inner_L"),
    "MB-Lab": ("Expressions_eyeClosedL_max", "Expressions_browsMidVert_max", "Expressions_mouthSmile_max"),
    "Fuse": ("Blink_Left Blink_Right", "BrowsUp_Left BrowsUp_Right", "Smile_Left Smile_Right"),
    "FACS": ("AU_45_Blink", "AU_01_InnerBrowRaiser AU_02_OuterBrowRaiser", "AU_12_LipCornerPuller"),
    "VALID": ("h_expressions.LeyeClose_h", "h_expressions.LbrowUp_h h_expressions.LLbrowUp_h", "h_e.RsmileClose_h"),
}
DECOYS = ("Fcl_EYE_Close_L", "Fcl_ALL_Joy", "ウィンク", "eyeSquash", "Brow_Thickness")


def found(names):
    rows = detect_face([Holder(SHAPE_KEY, "Head", tuple(names))], [], {})
    return {row: {target.name for target in targets} for row, targets in rows.items()}


@pytest.mark.parametrize("spelt", ["{}", "blendShape1.{}", "Body__{}", "Kim{}Shape"])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_found(family, spelt):
    if spelt == "Kim{}Shape" and family not in ("ARKit", "CC4", "VRoid", "MMD"):
        spelt = "{}.001"
    blink, brows, smile = ({spelt.format(name) for name in names.split()} for names in FAMILIES[family])
    rows = found([*blink, *brows, *smile, *map(spelt.format, DECOYS)])
    assert (rows[BLINK], rows.get(BROWS_UP, set()), rows["[happy]"] - brows) == (blink, brows, smile)


@pytest.mark.parametrize(
    "names",
    [
        "Eye_Closed.L,Eye_Closed.R",
        "Eyelid_Close_L,Eyelid_Close_R",
        "LeftBlink,RightBlink",
        "Close Eyes",
        "目閉じ",
        "eye.shut.L",
        "闭眼",
        "EyeClosedLeft,EyeClosedRight",
        "eyeBlinking_Left,eyeBlinking_Right",
        "Eye_Left_Blink",
        "EYESCLOSED",
        "Kim_Blink",
    ],
)
def test_a_blink_is_known_by_its_words(names):
    others = ["A", "Eyes_Half_Closed", "eyeClosedL_min", "eyeClosedPressureL", "Mouth_Close", "Blink_Happy", "Close"]
    assert found([*others, *names.split(",")])[BLINK] == set(names.split(","))
    assert BLINK not in found(others)


@pytest.mark.parametrize("spelt", ["Eye_{eye}_{way}", "Eye_{eye[0]}_Look_{way[0]}", "Eye_Look_{way}_{eye[0]}"])
def test_the_way_of_a_look_is_told_from_its_eye(spelt):
    names = {way: {spelt.format(eye=eye, way=way) for eye in ("Left", "Right")} for way in ("Left", "Right")}
    assert found([*names["Left"], *names["Right"]])[LOOK_LEFT] == names["Left"]


def test_keys_that_place_the_eyes_or_turn_one_alone_are_no_looks():
    assert not found(["Eye_Up", "Eye_Down", "lookLeft_Leye", "A"])


def test_arkit_has_every_emotion_and_an_artists_key_comes_first():
    rows = found([*BLEND_SHAPES, "Angry"])
    assert rows.keys() >= set(EMOTION_ROWS.values())
    assert rows["[angry]"] == {"Angry"}
    assert rows[LOOK_LEFT] == {"eyeLookOutLeft", "eyeLookInRight"}


def test_drawings_blink():
    rows = detect_face([], [Holder(LAYER, "Toon", ("Eyes Open", "Eyes Closed", "Mouth_A"))], {})
    assert {row: targets[0].name for row, targets in rows.items()} == {BLINK: "Eyes Closed", EYES_OPEN: "Eyes Open"}


def test_a_preset_keeps_its_face_and_names_a_wrong_row():
    preset = Preset("Kim", {"aa": (Target("a"),)}, face={BLINK: (Target("lids", weight=0.5),), BROWS_UP: ()})
    assert parse_preset(dump_preset(preset), "kim.json").face == preset.face
    with pytest.raises(LipSyncError, match=r"face.\[wink\] is unknown"):
        parse_preset(dump_preset(preset).replace("[blink]", "[wink]"), "kim.json")
