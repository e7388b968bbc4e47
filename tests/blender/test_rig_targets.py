import math

import addon_utils
import bpy
import pytest
from mathutils import Euler, Quaternion
from rig_scenes import add, armature, corner, evaluated, key, map_to, mesh, new_file, over, play, skin

from lipsync_addon.blender.rig import find_rig
from lipsync_addon.blender.rig.detect.search import edited_mapping
from lipsync_addon.blender.rig.edit import editing
from lipsync_addon.blender.rig.edit.store import store_mapping
from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.mapping import preset
from lipsync_addon.mapping.preset import BonePose, Target

TURN = Euler((0.9, -0.5, 0.7)).to_quaternion()
CC4 = ["V_Open", "V_Explosive", "V_Dental_Lip", "V_Tight_O", "V_Tight", "V_Wide"]


@pytest.fixture(autouse=True)
def _empty_scene():
    new_file()


def same_rotation(first, second):
    return abs(first.dot(second)) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
@pytest.mark.every_version
def test_a_captured_pose_blends_along_the_arc_in_any_rotation_mode(mode):
    rig = armature("Rig", ['顎 "1"', "arm"])
    jaw = rig.pose.bones[0]
    jaw.rotation_quaternion, jaw.location, jaw.scale = -TURN, (0, 0.2, 0), (1, 1, 2)
    jaw.rotation_mode = mode
    rig.pose.bones["arm"].location.x = 3
    editing.capture_pose(rig, "aa", [jaw])
    for _ in range(2):
        play(rig, "aa", {"aa": 0.5})
        for weight, matrix in zip((0, 0.5, 1), over([0, 2, 1], lambda: jaw.matrix_basis.copy()), strict=True):
            location, rotation, scale = matrix.decompose()
            assert same_rotation(rotation, Quaternion().slerp(TURN, weight))
            assert (location.y, scale.z) == pytest.approx((0.2 * weight, 1 + weight), abs=1e-5)
    assert rig.pose.bones["arm"].location.x == 3


def pose_action(rig, name, angle):
    bone = rig.pose.bones["jaw"]
    bone.rotation_mode, bone.rotation_euler.x = "XYZ", angle
    bone.keyframe_insert("rotation_euler", frame=7)
    action = rig.animation_data.action
    action.name, action.use_fake_user = name, True
    rig.animation_data.action, bone.rotation_euler.x = None, 0
    return action


@pytest.mark.every_version
def test_actions_named_after_visemes_are_found_and_mixed():
    rig = armature("Rig", ["jaw"])
    for name, angle in {"AI": 0.4, "O": 0.2, "E": 0.1, "U": 0.05, "MBP": -0.02}.items():
        pose_action(rig, f"Mouth {name}", angle)
    play(rig, "aa", {"aa": 0.5, "oh": 0.5}, "PP")
    angles = over(range(5), lambda: rig.pose.bones["jaw"].rotation_euler.x)
    assert angles == pytest.approx([0, 0.4, 0.3, -0.02, 0], abs=1e-5)


def test_a_pose_is_not_baked_into_its_own_action():
    rig = armature("Rig", ["jaw"])
    rig.animation_data_create().action = pose_action(rig, "Gape", 0.4)
    editing.add_target(rig, "aa", editing.choices(rig, preset.ACTION)["Gape"])
    with pytest.raises(LipSyncError, match="'Gape' is both a mouth pose and the current Action"):
        find_rig(rig)


@pytest.mark.parametrize("roll", [0, math.pi / 2])
def test_character_creators_jaw_bone_opens_with_its_shape_keys(roll):
    rig = armature("Rig", ["CC_Base_JawRoot"], roll)
    body, teeth = mesh("Body", CC4, rig), skin(mesh("Teeth"), rig, "CC_Base_JawRoot")
    play(rig, "aa", "PP")
    assert over([1], lambda: key(body, "V_Open").value) == [0.75]
    assert over(range(3), lambda: corner(teeth).z) == pytest.approx([0, -math.sin(math.radians(13.5)), 0], abs=1e-4)


def test_a_bone_that_cannot_move_is_named():
    rig = armature("Rig", ["jaw", "master"])
    map_to(rig, aa=[Target("jaw", preset.JAW)])
    rig.data.pose_position = "REST"
    with pytest.raises(LipSyncError, match="Rest Position"):
        find_rig(rig)
    rig.data.pose_position = "POSE"
    constraint = rig.pose.bones["jaw"].constraints.new("COPY_TRANSFORMS")
    constraint.target, constraint.subtarget = rig, "master"
    with pytest.raises(LipSyncError, match="held by its constraint"):
        find_rig(rig)


def test_a_generated_rigify_face_opens_its_jaw_unmapped_and_takes_captured_lips():
    handlers = list(bpy.app.handlers.load_post)
    addon_utils.enable("rigify", default_set=True)
    try:
        from rigify.rigs.faces import super_face

        metarig = armature("metarig", [])
        bpy.ops.object.mode_set(mode="EDIT")
        super_face.create_sample(metarig)
        bpy.ops.object.mode_set(mode="OBJECT")
        metarig.data.collections.new("Face").rigify_ui_row = 1
        bpy.ops.pose.rigify_generate()
    finally:
        addon_utils.disable("rigify", default_set=True)
        bpy.app.handlers.load_post[:] = handlers  # Rigify leaves one behind, which fails in later tests
    rig = bpy.data.objects["rig"]
    skin(mesh("Head"), rig, "DEF-jaw")
    bones = rig.pose.bones
    rest_gap, rest_x = bones["DEF-lip.T.L"].head.z - bones["DEF-lip.B.L"].head.z, bones["DEF-lip.T.L.001"].tail.x
    assert "Only the jaw bone" in str(find_rig(rig).notes[0])
    bones["lips.L"].matrix = bones["lips.L"].matrix.Translation((0.01, 0, 0)) @ bones["lips.L"].matrix
    editing.capture_pose(rig, "ih", [bones["lips.L"]])
    play(rig, "aa", "ih")
    gaps = over(range(3), lambda: bones["DEF-lip.T.L"].head.z - bones["DEF-lip.B.L"].head.z - rest_gap)
    corners = over([0, 2], lambda: bones["DEF-lip.T.L.001"].tail.x - rest_x)
    assert gaps[1] > 0.015
    assert (gaps[0], *corners) == pytest.approx((0, 0, 0.01), abs=2e-3)


@pytest.mark.every_version
def test_custom_properties_move_over_their_own_ranges():
    rig = armature("Rig", ["face"])
    places = [rig, rig.data, rig.pose.bones["face"], rig.data.bones["face"]]
    for place in places:
        place['開く "a"'] = 0.0
        place.id_properties_ui('開く "a"').update(min=0, max=10, soft_min=0, soft_max=10)
    for target in editing.choices(rig, preset.PROPERTY).values():
        editing.add_target(rig, "aa", target)
    play(rig, {"aa": 0.5}, {"aa": 1.5})
    assert over(range(3), lambda: [place['開く "a"'] for place in places]) == [[0] * 4, [5] * 4, [10] * 4]


def test_a_sprite_index_steps_beside_a_shape_key_that_blends():
    head = mesh("Head", ["jaw"])
    head["sprite"] = 9
    index = {name: Target("sprite", preset.INDEX, value=value) for name, value in {"sil": 2, "aa": 7, "PP": 0}.items()}
    map_to(head, sil=[index["sil"]], aa=[index["aa"], Target("jaw")], PP=[index["PP"]])
    rig = play(head, {"aa": 0.6}, "aa", {"PP": 0.6, "aa": 0.4}, "PP")
    assert over(range(6), lambda: head["sprite"]) == [2, 7, 7, 0, 0, 2]
    assert over([1], lambda: corner(head).z) == pytest.approx([0.6])
    assert {address.path: channel.stepped for address, channel in rig.keyed().items()}['["sprite"]']


def test_mouth_objects_are_found_and_show_one_at_a_time():
    root = add("Puppet")
    mouths = [mesh(f"Mouth_{letter}", parent=root) for letter in "ABCDEFHX"]
    body = mesh("Body", parent=root)
    play(root, "aa", "aa", "PP", "PP")
    rendered = over(range(6), lambda: "".join(mouth.name[-1] for mouth in mouths if not mouth.hide_render))
    visible = over(range(6), lambda: "".join(mouth.name[-1] for mouth in mouths if mouth.visible_get()))
    assert rendered == visible == list("XDDAAX")
    assert body.animation_data is None


def grease_pencil():
    bpy.ops.object.grease_pencil_add(type="EMPTY")
    obj = bpy.context.object
    obj.data.layers.remove(obj.data.layers[0])
    return obj


@pytest.mark.every_version
def test_grease_pencil_layers_are_found_and_show_one_at_a_time():
    obj = grease_pencil()
    for name in ("rest", "あ", "AI", "E", "O", "U", "MBP"):
        obj.data.layers.new(name)
    play(obj, "aa", "aa", "PP", "PP")
    shown = over([0, 1, 3], lambda: {layer.name for layer in evaluated(obj).data.layers if not layer.hide})
    assert shown == [{"あ", "rest"}, {"あ", "AI"}, {"あ", "MBP"}]


@pytest.mark.every_version
def test_grease_pencil_frames_show_through_a_time_offset():
    obj = grease_pencil()
    layer = obj.data.layers.new("Mouth")
    for strokes, frame in enumerate((1, 2, 5), 1):
        layer.frames.new(frame).drawing.add_strokes([2] * strokes)
    for viseme in ("sil", "aa", "oh"):
        editing.add_target(obj, viseme, editing.choices(obj, preset.FRAME)[obj.name])
    play(obj, "oh", "oh", "aa", "aa")
    strokes = over(range(1, 6), lambda: len(evaluated(obj).data.layers[0].current_frame().drawing.strokes))
    assert strokes == [3, 3, 2, 2, 1]


@pytest.mark.parametrize("edit_before_override", [True, False])
@pytest.mark.every_version
def test_a_mapping_made_on_a_linked_character_survives_a_reload(tmp_path, edit_before_override):
    armature("Rig", ["jaw"])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    new_file()
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["Rig"]
    rig = linked.objects[0]
    bpy.context.scene.collection.objects.link(rig)
    pose = Target("aa", preset.POSE, bones=(BonePose("jaw", location=(0, 0, 1)),))
    if edit_before_override:
        map_to(rig, aa=[pose])
    rig = rig.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, do_fully_editable=True)
    if not edit_before_override:
        map_to(rig, aa=[pose])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    rig = bpy.data.objects["Rig", None]
    play(rig, "aa")
    assert over([0, 1], lambda: rig.pose.bones["jaw"].location.z) == [0, 1]
    store_mapping(rig, None)
    assert edited_mapping(rig) is None
