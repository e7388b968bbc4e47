"""glTF and FBX, as three.js plays them."""

import json

import bmesh
import bpy
import numpy as np
import pytest
from bone_scenes import rigify_face
from drawn_scenes import link_and_override, sprite
from face_scenes import ALIVE
from players import apart, miss, play, vertices
from rig_scenes import add, key, mesh
from shots import add_strip
from spoken import line_of

from lipsync_addon import api
from lipsync_addon.api import Face, LipSyncError, Settings
from lipsync_addon.formats.writers.gltf import Gltf

pytestmark = pytest.mark.program
HELLO, BYE = range(19, 83, 3), range(139, 200, 3)  # past the easing at their starts
CLOSE = 2e-4


def polish(frame=40):
    block = key(bpy.data.objects["Ann Head"], "viseme_oh")
    block.value = 0.9
    block.keyframe_insert("value", frame=frame)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_each_line_plays_as_in_blender_with_its_polish(baked, tmp_path, suffix):
    polish()
    api.export(baked, path := tmp_path / f"ann{suffix}")
    assert apart(vertices(40), vertices(46)) > 0.01
    assert miss(path, "hello", HELLO, 11) < CLOSE
    assert miss(path, "bye", BYE, 131) < CLOSE


@pytest.mark.parametrize("settings", [Settings(face=Face(), controls=True), Settings(face=Face(), nla=True)])
def test_controls_and_the_nla_play_on_the_characters_own_shapes(ann, strips, tmp_path, settings):
    names = bpy.data.objects["Ann Head"].data.shape_keys.key_blocks.keys()[1:]
    api.bake_dialogue(settings)
    api.export(ann, path := tmp_path / "ann.glb")
    assert miss(path, "hello", HELLO, 11, objects=ann.children) < CLOSE
    document = Gltf.read(path).document
    assert [(each["name"], each["extras"]["targetNames"]) for each in document["meshes"]] == [("Face", names)]
    assert {each["name"] for each in document["nodes"]} == {"Ann", "Ann Head", *ann.pose.bones.keys()}


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_the_clips_alone_play_on_a_character_that_the_engine_has(baked, tmp_path, suffix):
    head = bpy.data.objects["Ann Head"]
    for name in ("Skin", "Lips"):
        head.data.materials.append(bpy.data.materials.new(name))
    head.data.polygons[1].material_index = 1
    api.export(baked, model := tmp_path / f"ann{suffix}")
    polish()
    api.export(baked, clips := tmp_path / f"clips{suffix}", clips_only=True)
    assert miss(model, "hello", [40], 11) > 0.005
    assert miss(model, "hello", [*HELLO, 40], 11, clips) < CLOSE
    assert suffix == ".fbx" or "TEXCOORD_0" in Gltf.read(clips).document["meshes"][0]["primitives"][0]["attributes"]
    assert len(play(clips, "hello", [0])["seen"][0]) == 6


@pytest.mark.parametrize("name", ["hello", "bye", "idle", "listening"])
def test_every_clip_starts_and_ends_at_rest_and_does_not_jump_there(baked, tmp_path, name):
    api.export(baked, path := tmp_path / "ann.glb")
    length = play(path, name)["length"]
    first, second, *middle, before, last = np.array(
        play(path, name, [0, 1 / 24, 1, 2, length - 1 / 24, length])["seen"]
    )
    api.clear(baked)
    assert max(apart(first, vertices(1)), apart(last, vertices(1))) < CLOSE
    assert max(abs(second - first).max(), abs(last - before).max()) < 0.006
    assert abs(np.array(middle) - first).max() > 0.005


def test_a_line_that_speaks_at_once_keeps_its_first_sound(ann, tmp_path):
    add_strip(tmp_path, "ah", 11, cues=(api.Cue(0, 0.3, "aa"), api.Cue(1.8, 2, "oh")))
    api.bake(ann, strip="ah")
    api.export(ann, path := tmp_path / "ann.glb")
    assert miss(path, "ah", range(12, 59), 11) < CLOSE
    first, last = play(path, "ah", [0, 9])["seen"]
    assert max(apart(first, vertices(200)), apart(last, vertices(200))) < CLOSE < 0.005 < apart(first, vertices(11))
    assert [each["name"] for each in Gltf.read(path).document["animations"]] == ["ah"]


def test_a_clip_holds_only_what_moves_in_the_face_and_the_whole_scene_holds_the_body_too(baked, tmp_path):
    cape = mesh("Cape", ["flutter"], baked)
    for frame in (1, 100):
        baked.location.y, baked.rotation_euler.z, key(cape, "flutter").value = frame / 100, frame / 20, frame / 100
        for holder, name in ((baked, "location"), (baked, "rotation_euler"), (key(cape, "flutter"), "value")):
            holder.keyframe_insert(name, frame=frame)
    api.export(baked, path := tmp_path / "lines.glb")
    turned = {f"{bone}.quaternion" for bone in baked.pose.bones.keys()}  # noqa: SIM118
    assert set(play(path, "hello")["tracks"]) == {*turned, "Ann_Head.morphTargetInfluences"}
    for suffix in (".glb", ".fbx"):
        api.export(baked, path := tmp_path / f"scene{suffix}", whole_scene=True)
        assert miss(path, "Scene", range(10, 250, 7), 1) < CLOSE


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
@pytest.mark.parametrize("kind", ["MIRROR", "SUBSURF", "SOLIDIFY", "mask", "relative"])
def test_the_mesh_is_what_the_viewport_shows(ann, strips, tmp_path, kind, suffix):
    head = bpy.data.objects["Ann Head"]
    if kind == "mask":
        head.vertex_groups.new(name="mouth").add(range(3, 60), 0.5, "REPLACE")
        for block in head.data.shape_keys.key_blocks[1:]:
            block.data[0].co.z += 0.05
            block.vertex_group = "mouth"
    elif kind == "relative":
        key(head, "viseme_aa").relative_key = key(head, "viseme_PP")
    else:
        head.modifiers.new("", kind).show_viewport = True
        head.modifiers.move(1, 0)
    if kind == "MIRROR":
        key(head, "viseme_aa").data[0].co.x += 0.0005  # on the seam
    mesh("Hidden", ["viseme_aa"], ann).hide_set(True)
    api.bake_dialogue()
    api.export(ann, path := tmp_path / f"ann{suffix}")
    assert miss(path, "hello", HELLO, 11) < (0.004 if kind == "SOLIDIFY" else 0.001)


def test_what_the_artist_has_set_without_keys_stays(ann, strips, tmp_path):
    ann.pose.bones["LeftEye"].rotation_quaternion = (0.9, 0.1, 0.2, 0.3)
    ann.pose.bones["Neck"].scale = (1.1,) * 3
    hat = mesh("Hat", parent=ann)
    hat.parent_type, hat.parent_bone, hat.scale = "BONE", "Head", (0.1,) * 3
    api.bake_dialogue(Settings(face=Face(eyes=0, brows=0)))
    for suffix, frown in ((".fbx", 0), (".glb", 0.6)):  # three.js reads no weights from FBX but those of a take
        key(bpy.data.objects["Ann Head"], "browDownLeft").value = frown
        api.export(ann, path := tmp_path / f"ann{suffix}")
        assert miss(path, "hello", HELLO, 11) < CLOSE
        assert not [name for name in play(path, "hello")["tracks"] if "Eye" in name or "Hat" in name]


def test_a_trimmed_cut_and_nudged_strip_is_in_its_sounds_own_time(ann, strips, tmp_path):
    strips[0].frame_offset_start = 24
    api.bake_dialogue()
    for curve in bpy.data.actions[0].layers[0].strips[0].channelbags[0].fcurves:
        for point in curve.keyframe_points:
            for place in (point.co, point.handle_left, point.handle_right):
                place.x += 1
    api.export(ann, path := tmp_path / "ann.glb")
    assert miss(path, "hello", range(37, 83), 11) < CLOSE
    assert np.ptp(play(path, "hello", [0, 0.5, 0.95])["seen"], axis=0).max() < CLOSE
    (line,) = json.loads(path.with_suffix(".json").read_bytes())["clips"][0]["lines"]
    assert line == {"name": "hello", "sound": "hello.wav", "start": 1, "end": 3, "offset": 1}


def test_a_strip_that_has_moved_since_its_bake_still_gets_its_own_keys(baked, strips, tmp_path):
    strips[1].frame_start += 200
    api.export(baked, path := tmp_path / "ann.glb")
    assert miss(path, "bye", BYE, 131) < CLOSE


def test_the_next_line_is_no_part_of_a_clip_whose_silent_end_it_overlaps(ann, tmp_path):
    add_strip(tmp_path, "first", 1, 1, (api.Cue(0.2, 0.5, "aa"),), seconds=3).lipsync_speaker = ann
    add_strip(tmp_path, "second", 30, 2, (api.Cue(0.4, 0.8, "oh"),)).lipsync_speaker = ann
    api.bake_dialogue()
    api.export(ann, path := tmp_path / "ann.glb")
    assert np.ptp(play(path, "first", [0, 1.7, 1.9])["seen"], axis=0).max() < CLOSE
    assert miss(path, "second", range(32, 70), 30) < CLOSE


def test_a_linked_character(ann, scene, tmp_path):
    link_and_override(tmp_path)
    ann = bpy.data.objects["Ann", None]
    add_strip(tmp_path, "hello", 11, seconds=3, **line_of("map too map sea map"))
    api.bake(ann, strip="hello", settings=ALIVE)
    before = set(bpy.data.user_map())
    api.export(ann, path := tmp_path / "ann.glb")
    assert set(bpy.data.user_map()) == before
    assert miss(path, "hello", HELLO, 11) < CLOSE


def test_a_rigify_face(scene, tmp_path):
    rig, head = rigify_face(upgraded=True)
    lips = bmesh.new()
    lips.from_mesh(head.data)
    for first in range(len(lips.verts) - 2):
        lips.faces.new(list(lips.verts)[first : first + 3])
    lips.to_mesh(head.data)
    add_strip(tmp_path, "hello", 11, seconds=3, **line_of("map too map sea map"))
    api.bake(rig, strip="hello", settings=ALIVE)
    notes = api.export(rig, path := tmp_path / "ann.glb")
    assert "bendy bones" in str(notes[1])
    for bone in rig.data.bones:
        bone.bbone_segments = 1
    assert apart(vertices(19, [head]), vertices(28, [head])) > 0.005
    assert miss(path, "hello", HELLO, 11, objects=[head]) < 0.001


def test_an_image_without_a_suffix_gets_one_in_an_fbx_file(baked, tmp_path):
    face = sprite(image="skin", parent=baked)
    nodes = face.material_slots[0].material.node_tree
    texture = next(node for node in nodes.nodes if node.type == "TEX_IMAGE")
    shader = nodes.nodes["Principled BSDF"]
    nodes.links.new(texture.outputs[0], shader.inputs[0])
    nodes.links.new(shader.outputs[0], nodes.nodes["Material Output"].inputs[0])
    texture.image.pack()
    texture.image.filepath_raw = ""
    api.export(baked, path := tmp_path / "ann.fbx")
    assert play(path, "hello")["complaints"] == []
    assert b"skin.png" in path.read_bytes()


def test_what_a_model_cannot_hold_is_named(baked, tmp_path):
    add("Hair", bpy.data.hair_curves.new("Hair"), baked)
    mesh("Beard", parent=baked).modifiers.new("Follow", "SHRINKWRAP").target = bpy.data.objects["Ann Head"]
    said = " ".join(map(str, api.export(baked, tmp_path / "ann.glb")))
    assert ("no mesh: Hair" in said, "'Beard' will not move by its modifier 'Follow'" in said) == (True, True)
    bpy.data.objects["Ann Head"].modifiers.new("Remesh", "REMESH").voxel_size = 0.004
    with pytest.raises(LipSyncError, match="'Ann Head' builds another mesh"):
        api.export(baked, tmp_path / "other.glb")


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_shapes_that_are_set_and_not_animated_show_in_every_clip(baked, tmp_path, suffix):
    head = bpy.data.objects["Ann Head"]
    fat = head.shape_key_add(name="Fat", from_mix=False)
    fat.slider_max, fat.value, fat.data[1].co.x = 2, 1.5, 0.1
    api.export(baked, path := tmp_path / f"ann{suffix}")
    assert miss(path, "hello", HELLO, 11) < CLOSE


def test_a_toon_material_keeps_its_name_and_its_image(baked, tmp_path):
    toon = bpy.data.materials.new("Toon")
    if not toon.node_tree:
        toon.use_nodes = True
    toon.node_tree.nodes.clear()
    image, shader, output = (
        toon.node_tree.nodes.new(f"ShaderNode{kind}") for kind in ("TexImage", "BsdfToon", "OutputMaterial")
    )
    image.image = bpy.data.images.new("Skin", 4, 4)
    toon.node_tree.links.new(image.outputs[0], shader.inputs[0])
    toon.node_tree.links.new(shader.outputs[0], output.inputs[0])
    bpy.data.objects["Ann Head"].data.materials.append(toon)
    bpy.data.objects["Ann Head"].data.uv_layers.new()
    api.export(baked, path := tmp_path / "ann.glb")
    (material,) = Gltf.read(path).document["materials"]
    assert (material["name"], "baseColorTexture" in material["pbrMetallicRoughness"]) == ("Toon", True)
    assert list(bpy.data.materials) == list(bpy.data.objects["Ann Head"].data.materials) == [toon]


def test_a_prop_that_only_a_constraint_holds_is_named(baked, tmp_path):
    mesh("Hat", []).constraints.new("CHILD_OF").target = baked
    assert "not parented to the character: Hat" in str(api.export(baked, tmp_path / "ann.glb")[1])


def test_a_shape_stores_only_the_normals_that_it_turns(scene, tmp_path):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=32)
    head = bpy.context.active_object
    head.data.shade_smooth()
    head.data.normals_split_custom_set_from_vertices([(*each.co.xy, each.co.z + 0.05) for each in head.data.vertices])
    head.shape_key_add(name="Basis")
    for number, name in enumerate("あいうえお"):
        (block := head.shape_key_add(name=name, from_mix=False)).value = 0
        block.data[500 + number].co *= 1.2
    add_strip(tmp_path, "hello", 11, seconds=3, **line_of("map too map sea map"))
    api.bake(head, strip="hello")
    api.export(head, path := tmp_path / "ann.glb")
    document = Gltf.read(path).document
    normals = [document["accessors"][each["NORMAL"]] for each in document["meshes"][0]["primitives"][0]["targets"]]
    assert all(1 < each["sparse"]["count"] < 30 for each in normals)
    assert miss(path, "hello", HELLO, 11) < CLOSE
