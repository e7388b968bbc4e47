"""Each rig gets the same mouth in its own terms, and its lips meet over any expression."""

import bpy
import numpy as np
import pytest
from bone_scenes import places, rigify_face
from lip_scenes import ARKIT, VISEMES, lips, measured
from mathutils import Euler, Vector
from rig_scenes import add, armature, key, map_to, over
from shots import all_keys, animate, curve_of, reopen, shown

from lipsync_addon import api
from lipsync_addon.api import Cue, Motion, Settings, Take
from lipsync_addon.blender import sample
from lipsync_addon.blender.rig import end_preview, find_rig
from lipsync_addon.blender.rig.edit import editing
from lipsync_addon.core.mouth.movements import JAW_OPEN, PRESS, lips_of
from lipsync_addon.core.mouth.poses import TYPICAL_LIPS
from lipsync_addon.mapping.preset import JAW, Target

SCRIPT = [
    "DD",
    "80",
    "aa",
    "200",
    "PP",
    "90",
    "E",
    "180",
    "SS",
    "110",
    "ih",
    "160",
    "kk",
    "70",
    "oh",
    "220",
    "PP",
    "90",
    "aa",
    "150",
    "nn",
    "70",
    "ou",
    "200",
]
EDGES = 0.3 + np.cumsum([0, *map(int, SCRIPT[1::2])]) / 1000
TAKE = Take(tuple(map(Cue, EDGES[:-1].tolist(), EDGES[1:].tolist(), SCRIPT[::2])))
PLAYED = api.play(TAKE)
FRAMES = np.arange(PLAYED.first, PLAYED.last + 1)
WANTED = lips_of(PLAYED.mouth.movements)
CLOSURES = FRAMES[PLAYED.mouth.movements[PRESS] == 1]
VOWELS = {
    letter: VISEMES[f"viseme_{name}"] for letter, name in zip("AEIOU", ("aa", "E", "ih", "oh", "ou"), strict=True)
}
SNARL = {"Snarl": (1, 0, 5)}

pytestmark = pytest.mark.usefixtures("scene")


def baked(obj, **settings):
    api.bake(obj, TAKE, start=0, settings=Settings(**settings))
    return measured(obj, FRAMES)


@pytest.mark.every_version
@pytest.mark.parametrize("keys", [VISEMES, VOWELS, ARKIT], ids=["visemes", "vowels", "ARKit"])
def test_every_rig_makes_the_same_lips(keys):
    head = lips("Head", keys)
    gap, width = baked(head)
    assert np.corrcoef(gap, WANTED[0])[0, 1] > 0.95
    assert np.corrcoef(width, WANTED[1])[0, 1] > 0.9
    assert gap.mean() == pytest.approx(WANTED[0].mean(), rel=0.15)
    assert len(CLOSURES) >= 2
    assert measured(head, CLOSURES)[0].max() < 0.5


@pytest.mark.parametrize("keys", [VISEMES, ARKIT], ids=["visemes", "ARKit"])
def test_strength_jaw_and_lips_each_show_on_the_rig(keys):
    head = lips("Head", keys)
    usual, strong, jaw, lip = (
        baked(head, motion=Motion(**amounts)).std(axis=1)
        for amounts in ({}, {"strength": 1.5}, {"jaw": 1.5}, {"lips": 1.5})
    )
    assert (strong / usual).min() > 1.3
    assert jaw[0] / usual[0] > 1.3 > jaw[1] / usual[1]
    assert lip[1] / usual[1] > 1.3 > lip[0] / usual[0]


def test_the_jaw_does_its_own_work_on_arkit_and_stays_open_behind_shut_lips():
    report = api.bake(lips("Head", ARKIT), TAKE, start=0)
    jaw, closing, upper = shown(FRAMES, "Head", ["jawOpen", "mouthClose", "mouthUpperUpLeft"]).T
    assert report.unmatched == ("tongue_up",)
    assert (jaw.max() > 0.35, upper.max()) == (True, 0)
    assert jaw[CLOSURES - FRAMES[0]].min() > 0.1
    assert closing[CLOSURES - FRAMES[0]] == pytest.approx(jaw[CLOSURES - FRAMES[0]], abs=0.03)


def test_without_mouth_close_the_jaw_shuts_for_a_closure():
    head = lips("Head", {name: sizes for name, sizes in ARKIT.items() if name != "mouthClose"})
    baked(head)
    assert shown(CLOSURES, "Head", ["jawOpen"]).max() == 0


def test_the_other_algorithms_play_arkits_visemes():
    api.bake(lips("Head", ARKIT), Take((Cue(0.5, 1.5, "aa"),)), start=0, settings=Settings(Motion("sequential")))
    assert shown([24], "Head", ["jawOpen"]) == pytest.approx(0.44)
    assert not any("mouthClose" in path for _, path in all_keys())


def test_a_movement_is_previewed_and_edited_until_a_viseme_is_changed():
    head = lips("Head", ARKIT)
    usual = baked(head)[0].max()
    editing.change_targets(head, JAW_OPEN, "weight", [0.29])
    editing.preview(head, JAW_OPEN)
    assert key(head, "jawOpen").value == pytest.approx(0.29)
    end_preview()
    assert baked(head)[0].max() == pytest.approx(usual / 2, rel=0.15)
    editing.change_targets(head, "aa", "weight", [0.9])
    assert baked(head)[0].max() > 1.4 * usual


def test_shapes_are_measured_however_the_mesh_lies():
    head = lips("Head", VISEMES)
    head.data.transform(Euler((np.pi / 2, np.pi, 0)).to_matrix().to_4x4() * 100, shape_keys=True)
    sizes = find_rig(head).sizes()
    assert np.array([sizes[name] for name in ("aa", "ih", "ou")]) == pytest.approx(
        np.array([TYPICAL_LIPS[name] for name in ("aa", "ih", "ou")]), abs=0.01
    )


def test_the_samples_lips_are_found_among_its_parts(scene):
    rig = find_rig(sample.add_character(scene))
    sizes = rig.sizes()
    assert rig.face().obj.name == "Lips"
    assert sizes["aa"].gap > sizes["E"].gap > sizes["SS"].gap > 0 > sizes["PP"].gap
    assert sizes["ih"].width > 0 > sizes["oh"].width


def test_a_shape_that_is_sculpted_too_large_is_used_less_and_still_leads():
    during = np.flatnonzero(PLAYED.mouth.shapes["E"] > 0.7)
    gaps = baked(lips("Large", VISEMES | {"viseme_E": (22, 7, 0)}))[0]
    assert gaps[during] == pytest.approx(WANTED[0, during], abs=2)
    assert shown(FRAMES[during], "Large").argmax(axis=1).tolist() == [list(TYPICAL_LIPS).index("E")] * len(during)


def test_half_of_a_rigs_size_is_its_style():
    usual, large = (baked(lips(f"Size {size}", VISEMES, size))[0].mean() for size in (1, 2))
    assert 1.25 < large / usual < 1.6


def test_a_weight_that_the_artist_lowers_is_not_made_up_for():
    full, half = (lips(name, VOWELS) for name in ("Full", "Half"))
    map_to(
        half,
        **{row: [Target(name, weight=0.5)] for row, name in zip(("aa", "E", "ih", "oh", "ou"), VOWELS, strict=True)},
    )
    assert baked(half)[0] == pytest.approx(baked(full)[0] / 2, abs=0.4)


@pytest.mark.every_version
@pytest.mark.parametrize(("is_keyed", "nla"), [(False, True), (False, False), (True, False)])
def test_a_snarl_gives_way_only_around_the_closures_and_comes_back_whole(tmp_path, is_keyed, nla):
    root = add("Ann")
    head, teeth = lips("Head", VISEMES | SNARL, parent=root), lips("Teeth", SNARL, parent=root)
    for obj in (head, teeth):
        key(obj, "Snarl").value = 0.9
        if is_keyed:
            animate(key(obj, "Snarl"), {0: 0.7, 25: 1, 60: 0.8})
    own, keys = shown(FRAMES, "Head", ["Snarl"]), all_keys()
    for _ in range(2):
        api.bake("Ann", TAKE, start=0, settings=Settings(nla=nla))
        reopen(tmp_path)
        assert measured(bpy.data.objects["Head"], CLOSURES)[0] == pytest.approx(0, abs=0.3)
    snarl, apart = shown(FRAMES, "Head", ["Snarl"]), abs(np.subtract.outer(FRAMES, CLOSURES)).min(axis=1) > 4
    assert abs(np.diff(snarl[:, 0])).max() < 0.3
    assert snarl[apart] == pytest.approx(own[apart], abs=0.03)
    assert shown(FRAMES, "Teeth", ["Snarl"]) == pytest.approx(snarl)
    api.clear("Ann")
    assert (all_keys(), shown(FRAMES, "Head", ["Snarl"])) == (keys, pytest.approx(own))


@pytest.mark.parametrize("name", ["Snarl", "mouthUpperUpLeft", "jawOpen"])
def test_arkit_lips_close_over_an_expression_and_leave_it_whole(name):
    head = lips("Head", ARKIT | SNARL)
    animate(key(head, name), {0: 0.3 if name == "jawOpen" else 0.8})
    own = key(head, name).value
    baked(head)
    assert measured(head, CLOSURES)[0] == pytest.approx(0, abs=0.5)
    assert shown(FRAMES, "Head", [name]).min() == pytest.approx(own, abs=0.01)


def test_shapes_that_leave_the_lips_together_and_curves_that_are_locked_get_no_keys():
    head = lips("Head", VISEMES | SNARL | {"Smile": (0, 12, 0), "Broad": (2, 40, 0)})
    key(head, "Smile").value = key(head, "Broad").value = 1
    animate(key(head, "Snarl"), {0: 1}).lock = True
    api.bake(head, Take((Cue(0.5, 0.6, "PP"), Cue(0.6, 0.9, "aa"), Cue(0.9, 1, "PP"))))
    assert len(curve_of(key(head, "Snarl")).keyframe_points) == 1
    assert not any("Smile" in path or "Broad" in path for _, path in all_keys())


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_bone_face_seals_its_lips_over_an_open_jaw_and_over_a_snarl(upgraded):
    rig, head = rigify_face(upgraded)
    rest = places(head)
    unit = 50 / (rest[2, 0] - rest[3, 0])

    def gap_and_chin():
        moved = (places(head) - rest)[:, 2] * unit
        return moved[0] - moved[1], -moved[5]

    api.bake(rig, TAKE, start=0)
    gap, chin = np.array(over(FRAMES, gap_and_chin)).T
    assert np.corrcoef(gap, WANTED[0])[0, 1] > 0.95
    assert gap[CLOSURES - FRAMES[0]].max() < 0
    assert chin[CLOSURES - FRAMES[0]].min() > 2
    api.clear(rig)
    lip = rig.pose.bones["lip.T"]
    lip.location = lip.bone.matrix_local.to_3x3().inverted() @ Vector((0, 0, 6 / unit))
    assert over([0], gap_and_chin)[0][0] > 5
    api.bake(rig, TAKE, start=0)
    assert max(gap for gap, _ in over(CLOSURES, gap_and_chin)) < 0
    assert over([0], gap_and_chin)[0][0] > 5


@pytest.mark.parametrize(("mode", "sign"), [("QUATERNION", 1), ("QUATERNION", -1), ("XYZ", 1)])
def test_a_jaw_bone_that_the_artist_holds_open_shuts_for_each_closure(mode, sign):
    rig = armature("Rig", ["jaw"])
    map_to(rig, aa=[Target("jaw", JAW)])
    jaw = rig.pose.bones["jaw"]
    editing.preview(rig, "aa")
    opened = jaw.rotation_quaternion.copy()
    end_preview()
    jaw.rotation_quaternion, jaw.rotation_mode = opened * sign, mode
    api.bake(rig, TAKE, start=0)
    held, *shut = over([0, *CLOSURES], lambda: abs(jaw.matrix_basis.to_quaternion().w))
    assert held == pytest.approx(opened.w)
    assert shut == pytest.approx([1] * len(shut), abs=1e-4)
