"""A bake that would move nothing is refused, and no other."""

import bpy
import pytest
from rig_scenes import OCULUS, add, armature, key, map_to, mesh, skin
from shots import TAKE, add_strip, animate

from lipsync_addon import api
from lipsync_addon.blender.keys import mouth_check
from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.mapping.preset import JAW, PROPERTY, Target

pytestmark = pytest.mark.usefixtures("scene")


def jawed(weighted=True):
    rig = armature("Rig", ["jaw", "root"])
    map_to(rig, aa=[Target("jaw", JAW)])
    return rig, skin(mesh("Head", parent=rig), rig, "jaw" if weighted else "root")


def drive(owner, path, source, source_path, index=-1):
    driver = owner.driver_add(path, index).driver
    target, driver.expression = driver.variables.new().targets[0], "var"
    target.id, target.data_path = source, source_path
    return driver


def nodes_of(obj):
    material = bpy.data.materials.new("Mouth")
    if not material.node_tree:  # Blender 4.5
        material.use_nodes = True
    obj.data.materials.append(material)
    return material.node_tree.nodes


def empty_keys():
    head = mesh("Head", OCULUS)
    for block in head.data.shape_keys.key_blocks:
        block.data[0].co.z = 0
    return head


def masked_keys():
    head = mesh("Head", OCULUS)
    head.vertex_groups.new(name="Ear").add([2], 1, "REPLACE")
    for block in head.data.shape_keys.key_blocks:
        block.vertex_group = "Ear"
    return head


def idle_control():
    return jawed(weighted=False)[0]


def weights_of_nothing():
    rig, head = jawed()
    head.vertex_groups["jaw"].add([0], 0, "REPLACE")
    return rig


def modifier_off():
    rig, head = jawed()
    head.modifiers[0].show_viewport = head.modifiers[0].show_render = False
    return rig


def limited_to_rest():
    rig, _ = jawed()
    limit = rig.pose.bones["jaw"].constraints.new("LIMIT_ROTATION")
    limit.use_limit_x, limit.owner_space = True, "LOCAL"
    return rig


def unread_property():
    head = mesh("Head")
    head["open"] = 0.0
    map_to(head, aa=[Target("open", PROPERTY)])
    return head


def hidden_idle_control():
    rig, head = jawed(weighted=False)
    rig.hide_viewport = head.hide_viewport = True
    return rig


def state():
    objects = [
        (obj.name, obj.hide_viewport, obj.users, [each.show_viewport for each in obj.modifiers])
        for obj in bpy.data.objects
    ]
    poses = [bone.matrix_basis.copy() for obj in bpy.data.objects if obj.pose for bone in obj.pose.bones]
    values = [block.value for keys in bpy.data.shape_keys for block in keys.key_blocks]
    return objects, poses, values, bpy.data.scenes.keys(), bpy.data.actions.keys(), bpy.context.scene.frame_current


@pytest.mark.parametrize(
    ("build", "control"),
    [
        (empty_keys, "viseme_aa"),
        (masked_keys, "viseme_aa"),
        (idle_control, "jaw"),
        (weights_of_nothing, "jaw"),
        (modifier_off, "jaw"),
        (limited_to_rest, "jaw"),
        (hidden_idle_control, "jaw"),
    ],
)
@pytest.mark.every_version
def test_a_control_that_moves_nothing_is_named_and_nothing_changes(build, control):
    character = build()
    before = state()
    with pytest.raises(LipSyncError, match=f"'{character.name}' would not move: nothing follows .*{control}"):
        api.bake(character, TAKE)
    assert state() == before


def test_a_value_that_the_artist_has_not_keyed_yet_outlives_a_refusal():
    head = empty_keys()
    animate(key(head, "viseme_sil"), {1: 0.2, 9: 0.4})
    bpy.context.view_layer.update()
    key(head, "viseme_sil").value = 0.75
    with pytest.raises(LipSyncError, match="would not move"):
        api.bake(head, TAKE)
    bpy.context.view_layer.update()
    assert key(head, "viseme_sil").value == 0.75


def hidden():
    rig, head = jawed()
    rig.hide_viewport = head.hide_viewport = True
    return rig


def hidden_by_keys():
    rig, head = jawed()
    head.hide_viewport = True
    head.keyframe_insert("hide_viewport", frame=1)
    return rig


def in_an_excluded_collection_of_another_scene():
    rig, head = jawed()
    other, collection = bpy.data.scenes.new("Other"), bpy.data.collections.new("Cast")
    other.collection.children.link(collection)
    for obj in (rig, head):
        collection.objects.link(obj)
        bpy.context.scene.collection.objects.unlink(obj)
    other.view_layers[0].update()
    other.view_layers[0].layer_collection.children[0].exclude = True
    return rig


def skinned_only_in_renders():
    rig, head = jawed()
    head.modifiers[0].show_viewport = False
    return rig


def already_animated():
    head = mesh("Head", ["viseme_aa", "viseme_PP", "viseme_O"])
    for block in head.data.shape_keys.key_blocks[1:]:
        animate(block, {1: 0.1, 90: 0.1})
    return head


def already_posed():
    rig, _ = jawed()
    rig.pose.bones["jaw"].keyframe_insert("rotation_quaternion", frame=1)
    return rig


def keys_that_cancel():
    head = mesh("Head", ["up", "down"])
    key(head, "down").data[0].co.z = -1
    map_to(head, aa=[Target("up"), Target("down", weight=0)], PP=[Target("down")])
    return head


def bone_drives_a_material():
    rig, head = jawed(weighted=False)
    drive(
        nodes_of(head).new("ShaderNodeValue").outputs[0],
        "default_value",
        rig,
        'pose.bones["jaw"].rotation_quaternion[1]',
    )
    return rig


def bone_warps_the_uvs():
    rig, head = jawed(weighted=False)
    head.data.uv_layers.new()
    warp = head.modifiers.new("Warp", "UV_WARP")
    warp.object_from, warp.object_to, warp.bone_from, warp.bone_to = rig, rig, "root", "jaw"
    return rig


def bone_moves_a_drawing():
    rig, _ = jawed(weighted=False)
    drawing = add(
        "Drawing",
        bpy.data.grease_pencils_v3.new("Drawing") if bpy.app.version < (5,) else bpy.data.grease_pencils.new("Drawing"),
        rig,
    )
    layer = drawing.data.layers.new("Mouth")
    strokes = layer.frames.new(1).drawing
    strokes.add_strokes([2])
    strokes.strokes[0].points[1].position = (0, -1, 0)
    layer.parent, layer.parent_bone = rig, "jaw"
    return rig


def bone_hooks_a_stranger():
    rig, _ = jawed(weighted=False)
    hook = mesh("Lips").modifiers.new("Hook", "HOOK")
    hook.object, hook.subtarget = rig, "jaw"
    hook.vertex_indices_set([0])
    return rig


def property_in_a_material():
    head = unread_property()
    node = nodes_of(head).new("ShaderNodeAttribute")
    node.attribute_type, node.attribute_name = "OBJECT", "open"
    return head


def property_drives_a_key():
    head = mesh("Head", ["gape"])
    head["open"] = 0.0
    drive(key(head, "gape"), "value", head, '["open"]')
    map_to(head, aa=[Target("open", PROPERTY)])
    return head


def number_for_a_game():
    head = unread_property()
    head["open"] = 0
    return head


def without_a_mesh():
    rig, head = jawed()
    bpy.data.objects.remove(head)
    return rig


def being_edited():
    rig, _ = jawed()
    bpy.ops.object.mode_set(mode="EDIT")
    return rig


@pytest.mark.parametrize(
    "build",
    [
        hidden,
        hidden_by_keys,
        in_an_excluded_collection_of_another_scene,
        skinned_only_in_renders,
        already_animated,
        already_posed,
        keys_that_cancel,
        bone_drives_a_material,
        bone_warps_the_uvs,
        bone_moves_a_drawing,
        bone_hooks_a_stranger,
        property_in_a_material,
        property_drives_a_key,
        number_for_a_game,
        without_a_mesh,
        being_edited,
    ],
)
@pytest.mark.every_version
def test_a_character_that_does_move_is_baked(build):
    character = build()
    objects, _, _, scenes, _, _ = state()
    assert api.bake(character, TAKE).lines == 1
    assert ([each[:2] + each[3:] for each in state()[0]], state()[3]) == (
        [each[:2] + each[3:] for each in objects],
        scenes,
    )


def test_a_character_is_tried_once_for_all_its_lines_and_not_when_they_are_up_to_date(tmp_path, monkeypatch):
    head, stages, stage = mesh("Head", OCULUS), [], mouth_check._stage
    monkeypatch.setattr(mouth_check, "_stage", lambda *given: (stages.append(given), stage(*given))[1])
    for number in range(3):
        add_strip(tmp_path, f"line {number}", 1 + 200 * number).lipsync_speaker = head
    assert [api.bake_dialogue().lines, api.bake_dialogue().lines, len(stages)] == [3, 0, 1]


def test_a_property_that_the_artist_chose_and_nothing_reads_is_keyed_with_a_note(scene):
    head = unread_property()
    assert "Nothing in the scene reads open" in str(api.bake(head, TAKE).notes)
    scene.frame_set(17)
    assert head["open"] > 0.5


def test_properties_that_were_only_detected_and_that_nothing_reads_are_refused(scene):
    head = mesh("Head")
    for name in ("viseme_aa", "viseme_PP", "viseme_oh", "viseme_ou", "viseme_E"):
        head[name] = 0.0
    with pytest.raises(LipSyncError, match="nothing follows"):
        api.bake(head, TAKE)
