"""A face with bones in its lips speaks without any set-up."""

import bpy
import numpy as np
import pytest
from bone_scenes import places, rigify_face, skeleton, skinned
from mathutils import Euler, Matrix
from rig_scenes import mesh, new_file, over, play
from shots import TAKE

from lipsync_addon import api
from lipsync_addon.blender.rig import find_rig
from lipsync_addon.blender.rig.detect.search import find_mapping
from lipsync_addon.blender.rig.edit import editing
from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.core.visemes import SHAPES, TONGUE_UP

UPPER, LOWER, LEFT, RIGHT, TONGUE, CHIN, BROW = range(7)
SPOTS = [(0, -0.1, 0.006), (0, -0.1, -0.006), (0.025, -0.09, 0), (-0.025, -0.09, 0), (0, -0.08, -0.004)]
SPOTS += [(0, -0.09, -0.04), (0, -0.09, 0.08)]
NAMES = {
    "Biped": [
        "Bip01 " + name for name in ("MUpperLip", "MBottomLip", "LMouthCorner", "RMouthCorner", "MTongue", "MJaw")
    ],
    "Daz": ["lipuppermiddle", "liplowermiddle", "l_lipcorner", "r_lipcorner", "tongue01", "lowerjaw"],
    "Maya": ["ns:upperLip_M", "ns:lowerLip_M", "ns:Lip_L", "ns:Lip_R", "ns:Tongue0_M", "ns:Jaw_M"],
    "Japanese": ["上唇", "下唇", "左口角", "右口角", "舌1", "あご"],
    "numbered": ["lip", "lip.001", "lip.002", "lip.003", "tongue", "jaw"],
    "sides swapped": ["lip_top", "lip_bot", "lip.R", "lip.L", "tongue", "jaw"],
    "jaw unnamed": ["lip_top", "lip_bot", "lip.L", "lip.R", "tongue", "Bone.007"],
}


@pytest.fixture(autouse=True)
def _empty_scene():
    new_file()


def plain_face(names=NAMES["Maya"], matrix=None, fanned=False):
    """Each lip bone starts on its lip, or if `fanned` ends there, connected to a bone inside the mouth."""
    *lips, jaw = names
    bones = {"head": ("", (0, 0, 0), (0, 0, 0.1)), jaw: ("head", (0, -0.01, 0.02), SPOTS[CHIN])}
    for number, name in enumerate(lips):
        parent = jaw if number in (LOWER, TONGUE) else "head"
        bones[name] = parent, SPOTS[number], np.add(SPOTS[number], (0, 0.004, 0.01))
        if fanned and number != TONGUE:
            bones[name] = parent, (0, -0.06, 0), SPOTS[number]
    rig = skeleton(bones, matrix)
    head = skinned(rig, list(zip([*names, "head"], SPOTS, strict=True)))
    head.data.transform(matrix or Matrix())
    return rig, head


def shapes_of(rig, head, matrix=None):
    """By shape, the places of the points in the face's own axes, in widths of its mouth. The rest is "sil"."""
    names = ["sil", *SHAPES, TONGUE_UP]
    play(rig, *names[1:])
    back = np.array((matrix or Matrix()).to_3x3().inverted())
    seen = np.array(over(range(len(names)), lambda: places(head))) @ back.T
    return dict(zip(names, seen / (seen[0, LEFT, 0] - seen[0, RIGHT, 0]), strict=True))


def check_speech(seen):
    rest = seen["sil"]
    gap = {name: (each - rest)[UPPER, 2] - (each - rest)[LOWER, 2] for name, each in seen.items()}
    width = {name: each[LEFT, 0] - each[RIGHT, 0] for name, each in seen.items()}
    assert -0.15 < gap["PP"] < -0.04
    assert 0.5 > gap["aa"] > gap["oh"] > gap["ih"] > 0.05
    assert 0.6 < width["ou"] < 0.85
    assert 1.1 < width["ih"] < 1.3
    assert (seen["ou"] - rest)[UPPER, 1] < -0.05, "the lips pout"
    assert (seen["FF"] - rest)[LOWER, 1] > 0.04, "the lower lip goes under the teeth"
    assert (seen["aa"] - rest)[CHIN, 2] < -0.15
    assert -0.25 < (seen["aa"] - rest)[LEFT, 2] < -0.05, "the corners go part of the way"
    assert (seen["TH"] - rest)[TONGUE, 1] < -0.1
    assert (seen[TONGUE_UP] - rest)[TONGUE, 2] > 0.04
    for name, each in seen.items():
        assert each[BROW] == pytest.approx(rest[BROW], abs=1e-4)
        assert each[LEFT] - rest[LEFT] == pytest.approx((each[RIGHT] - rest[RIGHT]) * (-1, 1, 1), abs=0.01)
        assert all(np.abs(each - other).max() > 0.02 for known, other in seen.items() if known != name), name


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_rigify_face_speaks_on_the_animators_controls(upgraded):
    rig, head = rigify_face(upgraded)
    found = find_rig(head)
    assert (found.label, found.notes, found.unmatched) == ("Face Bones", (), ())
    assert all(rig.pose.bones[control.channel.group].custom_shape for control in found.controls)
    seen = shapes_of(rig, head)
    check_speech(seen)
    for name in ("DEF-chin", "DEF-tongue"):  # a face whose lips alone have weights opens as far
        head.vertex_groups.remove(head.vertex_groups[name])
    assert shapes_of(rig, head)["aa"][LOWER] == pytest.approx(seen["aa"][LOWER], abs=0.01)


def test_a_rigify_face_gets_the_same_mouth_however_it_is_posed_placed_or_edited():
    rig, head = rigify_face(upgraded=True)
    before = dict(find_mapping(rig).mapping.visemes)
    rig.matrix_world = Matrix.LocRotScale((5, 6, 7), Euler((2, 1, 3)), (3, 3, 3))
    rig.pose.bones["jaw_master"].rotation_quaternion.x = 0.2
    bpy.context.view_layer.update()
    assert find_mapping(rig).mapping.visemes == before
    for obj in (head, rig):
        bpy.context.view_layer.objects.active = obj
        bpy.ops.object.mode_set(mode="EDIT")
        assert find_mapping(rig).mapping.visemes == before
        bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.every_version
def test_a_rigify_face_bakes_and_clears(scene):
    rig, head = rigify_face(upgraded=True)
    rest = places(head)
    api.bake(rig, TAKE)
    assert max(over(range(12, 20), lambda: rest[LOWER, 2] - places(head)[LOWER, 2])) > 0.01
    api.clear(rig)
    assert over([17], lambda: places(head))[0] == pytest.approx(rest, abs=1e-6)


@pytest.mark.parametrize("names", NAMES)
def test_lips_are_told_by_their_names_and_places(names):
    check_speech(shapes_of(*plain_face(NAMES[names])))


@pytest.mark.parametrize(
    ("turn", "size"), [((np.pi / 2, 0, 0), 100), ((0, 0, np.pi), 0.1), ((0, np.pi, 0), 1), ((0.5, 0.9, -2), 7)]
)
def test_the_shapes_have_the_faces_own_size_and_axes(turn, size):
    usual = shapes_of(*plain_face())
    new_file()
    matrix = Matrix.LocRotScale(None, Euler(turn), (size,) * 3)
    turned = shapes_of(*plain_face(matrix=matrix), matrix)
    for name, each in usual.items():
        assert turned[name] == pytest.approx(each, abs=0.01), name


def test_bones_that_fan_out_to_the_lips_are_moved_by_their_tails():
    check_speech(shapes_of(*plain_face(fanned=True)))


def test_a_rigify_face_that_has_lost_its_constraints_speaks_on_the_bones_that_have_weights():
    """As after an export: every bone deforms and has a vertex group, and the one named `jaw` is under the chin."""
    rig, head = rigify_face(upgraded=True)
    rig.animation_data_clear()
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in rig.data.edit_bones:
        bone.use_connect, bone.use_deform, bone.parent = False, True, None
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        bone.custom_shape, bone.lock_location = None, (False,) * 3
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
        if bone.name not in head.vertex_groups:
            head.vertex_groups.new(name=bone.name)
    others = ["DEF-jaw", "DEF-lip.T.R", "DEF-lip.B.R", "DEF-lip.T.L.001", "DEF-lip.T.R.001"]
    skinned(rig, [(name, rig.data.bones[name].head_local) for name in others], name="More")
    seen = shapes_of(rig, head)
    assert all(channel.group.startswith("DEF-") for channel in find_rig(rig).keyed().values())
    assert (seen["aa"] - seen["sil"])[[LOWER, TONGUE, CHIN], 2].max() < -0.15
    assert seen["ou"][LEFT, 0] - seen["ou"][RIGHT, 0] < 0.85


def test_lip_bones_that_can_only_turn_are_swung():
    rig, head = plain_face(fanned=True)
    for bone in rig.pose.bones:
        bone.lock_location = True, True, True
    seen = shapes_of(rig, head)
    assert not any("location" in address.path for address in find_rig(rig).keyed())
    assert seen["ou"][LEFT, 0] - seen["ou"][RIGHT, 0] < 0.85
    assert (seen["PP"] - seen["sil"])[LOWER, 2] > 0.02


@pytest.mark.parametrize("parted", [0.0, 0.008])
def test_pp_seals_lips_that_are_modelled_apart(parted):
    rig, _ = plain_face()
    upper, lower = NAMES["Maya"][:2]
    heights = [(upper, 0.012), (upper, parted / 2), (lower, -parted / 2), (lower, -0.012)]
    teeth = [("head", (0, -0.095, height)) for height in (0.01, -0.01)]
    points = [*((bone, (0, -0.1, height)) for bone, height in heights), *teeth]
    lips = skinned(rig, points, [(0, 1), (2, 3), (4, 5)], "Lips")
    play(rig, "PP", "aa")
    shut, opened = over([1, 2], lambda: places(lips)[1, 2] - places(lips)[2, 2])
    assert -0.005 < shut < 0
    assert opened == pytest.approx(0.019, abs=0.002)


def test_a_control_is_keyed_and_not_the_bone_that_copies_it():
    rig, head = plain_face()
    bpy.ops.object.mode_set(mode="EDIT")
    for name in NAMES["Maya"][:4]:
        bone, control = rig.data.edit_bones[name], rig.data.edit_bones.new(f"{name}_ctrl")
        control.head, control.tail, control.parent, control.use_deform = bone.head, bone.tail, bone.parent, False
    bpy.ops.object.mode_set(mode="OBJECT")
    for name in NAMES["Maya"][:4]:
        constraint = rig.pose.bones[name].constraints.new("COPY_LOCATION")
        constraint.target, constraint.subtarget = rig, f"{name}_ctrl"
    check_speech(shapes_of(rig, head))
    assert not {channel.group for channel in find_rig(rig).keyed().values()} & {*NAMES["Maya"][:4]}


def test_shape_keys_come_first_and_face_bones_that_move_no_skin_are_no_mouth():
    rig, head = plain_face()
    keyed = mesh("Face", "AIUEO", rig)
    assert "Bones" not in find_rig(rig).label
    bpy.data.objects.remove(keyed)
    head.vertex_groups.clear()
    with pytest.raises(LipSyncError, match="has no shape keys"):
        find_rig(rig)


def test_the_mouth_is_an_ordinary_mapping_that_can_be_edited(scene):
    rig, head = plain_face()
    editing.change_targets(rig, "ou", "weight", [0.5])
    seen = shapes_of(rig, head)
    widths = [seen[name][LEFT, 0] - seen[name][RIGHT, 0] for name in ("ou", "ih")]
    assert widths == pytest.approx([0.84, 1.17], abs=0.01)
