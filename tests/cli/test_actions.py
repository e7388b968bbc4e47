import json
import os
from pathlib import Path

import bmesh
import bpy
import numpy as np
import pytest
from bone_scenes import places, rigify_face
from drawn_scenes import sprite
from rig_scenes import OCULUS, armature, key, map_to, mesh, new_file, over, skin

from lipsync_addon.cli import main
from lipsync_addon.mapping.preset import JAW, POSE, BonePose, Target

TAKES = {"hello": ("aa", "PP"), "さよなら": ("oh", "FF")}


@pytest.fixture
def folder(tmp_path):
    """A walking character of two meshes, and takes that show one viseme at 0.5 s and another at 1 s."""
    new_file()
    rig = armature("Rig", ["root", "jaw"])
    for name in ("Head", "Teeth"):
        skin(mesh(name, OCULUS, rig), rig, "root")
    mesh("Scenery")
    for frame in (1, 20):
        rig.pose.bones["root"].location.x = frame
        rig.pose.bones["root"].keyframe_insert("location", frame=frame)
    rig.animation_data.action.name = "Walk"
    save(tmp_path)
    (tmp_path / "takes").mkdir()
    for name, (first, second) in TAKES.items():
        (tmp_path / f"takes/{name}.csv").write_text(f"time,{first},{second}\n0,0,0\n0.5,1,0\n1,0,1\n1.5,0,0\n")
    return tmp_path


def save(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "in.blend"), copy=True)


def actions(folder, output, *options, blend="in.blend"):
    paths = ["--blend", str(folder / blend), "--output", str(folder / output)]
    return main(["actions", str(folder / "takes"), "--object", "Rig", *paths, *options])


def load(path):
    new_file()
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path))
    elif path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=str(path))


def play(owner, take, *names):
    """Importers name Actions and slots after the object or its data."""
    action, slot = next(
        (action, slot)
        for action in bpy.data.actions
        for slot in action.slots
        if take in action.name.split("|")
        and slot.target_id_type == owner.id_type
        and any(name in action.name or name in slot.name_display for name in names)
    )
    data = owner.animation_data_create()
    data.action, data.use_nla = action, False
    data.action_slot = slot


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".gltf", ".fbx"])
def test_each_take_comes_back_by_name_on_every_mesh_and_in_time(folder, suffix):
    assert actions(folder, f"out/game{suffix}") == 0
    assert not list((folder / "out").glob(".*"))
    load(folder / f"out/game{suffix}")
    assert ("Scenery" in bpy.data.objects) == (suffix == ".blend")
    for take, visemes in TAKES.items():
        for name in ("Head", "Teeth"):
            part = next(obj for obj in bpy.data.objects if obj.data == bpy.data.meshes[name])
            play(part.data.shape_keys, take, name, part.data.shape_keys.name + "|")
            for frame, expected in {0: (0, 0), 6: (0.5, 0), 12: (1, 0), 24: (0, 1), 36: (0, 0)}.items():
                bpy.context.scene.frame_set(frame)
                weights = [key(part, f"viseme_{viseme}").value for viseme in visemes]
                assert weights == pytest.approx(expected, abs=0.021), (take, part.name, frame)


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_a_jaw_bone_goes_with_the_shape_keys(folder, suffix):
    jaw = Target("Open", POSE, bones=(BonePose("jaw", rotation=(np.cos(0.2), np.sin(0.2), 0, 0)),))
    map_to(bpy.data.objects["Rig"], aa=[jaw, Target("viseme_aa")], PP=[Target("viseme_PP")])
    save(folder)
    (folder / "takes/さよなら.csv").unlink()
    assert actions(folder, f"game{suffix}") == 0
    load(folder / f"game{suffix}")
    rig = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    play(rig, "hello", "Rig")
    angles = []
    for frame in (0, 12, 24):
        bpy.context.scene.frame_set(frame)
        angles.append(rig.pose.bones["jaw"].matrix_basis.to_quaternion().angle)
    assert np.array(angles) == pytest.approx([0, 0.4, 0], abs=0.02)


def test_the_characters_own_animation_stays_and_a_second_run_adds_no_takes(folder):
    assert actions(folder, "a.blend") == 0
    assert actions(folder, "b.blend", blend="a.blend") == 0
    load(folder / "b.blend")
    assert {action.name for action in bpy.data.actions} == {"Walk", *TAKES}
    assert len(bpy.data.objects["Head"].data.shape_keys.animation_data.nla_tracks) == len(TAKES)
    bpy.context.scene.frame_set(20)
    assert bpy.data.objects["Rig"].pose.bones["root"].location.x == 20


def hello(path, viseme, frames):
    load(path)
    head = bpy.data.objects["Head"]
    play(head.data.shape_keys, "hello", "Head")
    return over(frames, lambda: key(head, f"viseme_{viseme}").value)


def polish_hello(path, keeps_playing=False):
    """A pose on a baked curve, and a curve of the artist's own."""
    hello(path, "aa", [0])
    keys = bpy.data.objects["Head"].data.shape_keys
    for name, frame in (("viseme_aa", 12), ("viseme_sil", 5)):
        keys.key_blocks[name].value = 0.4
        keys.key_blocks[name].keyframe_insert("value", frame=frame)
    if not keeps_playing:
        keys.animation_data.action = None
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)


@pytest.mark.parametrize("keeps_playing", [False, True])
def test_a_second_run_keeps_the_polish_and_follows_the_new_timing(folder, keeps_playing):
    assert actions(folder, "a.blend") == 0
    polish_hello(folder / "a.blend", keeps_playing)
    (folder / "takes/hello.csv").write_text("time,aa,PP\n0,0,0\n0.5,1,0\n1,0,0\n1.5,0,1\n2,0,0\n")
    for _ in range(2):
        assert actions(folder, "a.blend", blend="a.blend") == 0
        assert hello(folder / "a.blend", "aa", [12]) == pytest.approx([0.4], abs=0.01)
        assert hello(folder / "a.blend", "sil", [5]) == pytest.approx([0.4], abs=0.01)
        assert hello(folder / "a.blend", "PP", [24, 36]) == pytest.approx([0, 1], abs=0.021)
        assert {action.name for action in bpy.data.actions} == {"Walk", *TAKES}
    assert actions(folder, "b.blend", "--force", blend="a.blend") == 0
    assert hello(folder / "b.blend", "aa", [12]) == pytest.approx([1], abs=0.021)


def test_a_take_whose_file_has_another_format_now_is_said_once(folder):
    assert actions(folder, "a.blend") == 0
    (folder / "takes/hello.csv").unlink()
    (folder / "takes/hello.txt").write_text("1.5\t2\toh\n")
    assert actions(folder, "a.blend", blend="a.blend") == 0
    assert hello(folder / "a.blend", "aa", [12]) == pytest.approx([0], abs=0.021)
    assert hello(folder / "a.blend", "oh", [42])[0] > 0.5
    assert "hello.old" in bpy.data.actions


def test_a_take_that_the_artist_has_put_on_a_track_stays_there_and_is_said_once(folder):
    assert actions(folder, "a.blend") == 0
    polish_hello(folder / "a.blend")
    data = bpy.data.objects["Head"].data.shape_keys.animation_data
    strip = data.nla_tracks.new().strips.new("hello", 100, bpy.data.actions["hello"])
    strip.action_slot, strip.extrapolation = data.nla_tracks["hello"].strips[0].action_slot, "NOTHING"
    data.use_nla = True
    save(folder)
    (folder / "takes/hello.csv").write_text("time,aa,PP\n0,0,0\n0.5,1,0\n1,0,0\n1.25,0,1\n1.5,0,0\n")
    assert actions(folder, "b.blend") == 0
    load(folder / "b.blend")
    assert {action.name for action in bpy.data.actions} == {"Walk", *TAKES}
    played = over([30, 130], lambda: key(bpy.data.objects["Head"], "viseme_PP").value)
    assert played == pytest.approx([0, 1], abs=0.021)
    assert hello(folder / "b.blend", "aa", [12]) == pytest.approx([0.4], abs=0.01)
    assert hello(folder / "b.blend", "PP", [24, 30]) == pytest.approx([0, 1], abs=0.021)


def test_a_polished_output_is_not_made_again_from_the_first_file_unless_forced(folder, capsys):
    assert (actions(folder, "a.blend"), actions(folder, "a.blend")) == (0, 0)
    polish_hello(folder / "a.blend")
    assert actions(folder, "a.blend", blend="a.blend") == 0
    assert actions(folder, "a.blend") == 1
    assert "a.blend may hold polish" in capsys.readouterr().err
    assert hello(folder / "a.blend", "aa", [12]) == pytest.approx([0.4], abs=0.01)
    assert actions(folder, "a.blend", "--force") == 0


def test_an_export_over_the_artists_model_keeps_that(folder):
    (folder / "ann.fbx").write_text("the artist's")
    assert (actions(folder, "ann.fbx"), actions(folder, "ann.fbx")) == (0, 0)
    assert [path.read_text() for path in folder.glob("ann.fbx.*")] == ["the artist's"]


def test_bad_takes_are_named_and_the_rest_are_saved(folder, capsys):
    for name, text in {
        "broken.csv": "time,aa\n0,x\n",
        "Walk.txt": "0\t1\taa\n",
        "hello.txt": "Hello there.\n",
        "hello.wav": "RIFF....WAVE",
        "hello.vvproj": "{}",
        "twice.txt": "0\t1\taa\n",
        "twice.tsv": "0\tD\n1\tX\n",
    }.items():
        (folder / "takes" / name).write_text(text)
    assert actions(folder, "a.blend") == 1
    errors = capsys.readouterr().err.splitlines()
    for error, cause in zip(errors, ["already has an Action 'Walk'", "row 2", "several files"], strict=True):
        assert cause in error
    load(folder / "a.blend")
    assert {action.name for action in bpy.data.actions} == {"Walk", *TAKES}


def test_a_gltf_keeps_its_images_apart_and_no_file_is_moved_out_of_a_private_folder(folder, monkeypatch):
    """On Windows a file keeps the permissions of the folder that it was made in."""
    material = bpy.data.materials.new("Skin")
    if not material.node_tree:  # Blender 4.5
        material.use_nodes = True
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("skin", 4, 4)
    material.node_tree.links.new(texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
    bpy.data.meshes["Head"].materials.append(material)
    save(folder)
    (folder / "skin.png").write_text("the artist's")
    moves, replace = [], os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: (moves.append(tuple(map(Path, paths))), replace(*paths)))
    assert actions(folder, "game.gltf") == 0
    (image,) = json.loads((folder / "game.gltf").read_bytes())["images"]
    assert (folder / image["uri"]).read_bytes().startswith(b"\x89PNG")
    assert (folder / "skin.png").read_text() == "the artist's"
    assert [source.parent == target.parent for source, target in moves] == [True] * 4


def curves_of(take):
    """The data paths that an imported take animates."""
    layers = (layer for action in bpy.data.actions if take in action.name.split("|") for layer in action.layers)
    return {curve.data_path for layer in layers for bag in layer.strips[0].channelbags for curve in bag.fcurves}


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".fbx"])
def test_a_take_leaves_the_body_to_other_animations_unless_all_channels_are_asked_for(folder, suffix):
    rig = bpy.data.objects["Rig"]
    skin(mesh("Chin", ["blink"], rig), rig, "jaw")
    map_to(rig, aa=[Target("jaw", JAW), Target("viseme_aa")], oh=[Target("viseme_oh")])
    walk = rig.animation_data.action
    rig.animation_data.nla_tracks.new().strips.new("Walk", 1, walk)
    save(folder)
    for options in ([], ["--all-channels"]):
        assert actions(folder, f"game{suffix}", *options) == 0
        load(folder / f"game{suffix}")
        for take in TAKES:
            bones = {path.split('"')[1] for path in curves_of(take) if path.startswith("pose")}
            assert bones == ({"jaw", "root"} if options else {"jaw"})
            assert 'key_blocks["viseme_aa"].value' in curves_of(take)
            assert options or 'key_blocks["blink"].value' not in curves_of(take)
        assert {'pose.bones["root"].location', 'pose.bones["jaw"].location'} <= curves_of("Walk")


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_a_rigify_take_holds_the_bones_that_its_controls_move_and_no_others(folder, suffix):
    rig, head = rigify_face(upgraded=True)
    rig.name = "Rig"
    lips = bmesh.new()
    lips.from_mesh(head.data)
    lips.faces.new(list(lips.verts)[:3])
    bmesh.ops.delete(lips, geom=list(lips.verts)[3:])
    lips.to_mesh(head.data)
    save(folder)
    (folder / "takes/さよなら.csv").unlink()
    assert actions(folder, f"game{suffix}") == 0
    load(folder / f"game{suffix}")
    play(next(obj for obj in bpy.data.objects if obj.type == "ARMATURE"), "hello", "Rig")
    rest, opened, shut = over([0, 12, 24], lambda: np.ptp(places(bpy.data.objects["Head"])[:, 2]))
    assert (0.01 < opened - rest < 0.03, shut < rest - 0.002) == (True, True)
    assert not [path for path in curves_of("hello") if "forehead" in path or "brow.T" in path]


def test_a_take_for_a_game_is_not_stretched_with_its_scene(folder):
    bpy.context.scene.render.frame_map_new = 200
    save(folder)
    assert actions(folder, "a.glb") == 0
    new_file()
    bpy.ops.import_scene.gltf(filepath=str(folder / "a.glb"))
    assert bpy.data.actions["hello"].frame_range[1] == pytest.approx(37, abs=1.5)


def test_a_mouth_in_a_material_is_not_called_exported(folder, capsys):
    new_file()
    sprite(image="mouth_XABCDEFGH.png").name = "Rig"
    save(folder)
    assert actions(folder, "a.glb") == 1
    assert "save a .blend" in capsys.readouterr().err
    assert not (folder / "a.glb").exists()
