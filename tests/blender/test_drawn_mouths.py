"""Sprite sheets and image sequences, and keys on a material."""

import math

import bpy
import pytest
from drawn_scenes import (
    SPEECH,
    add_mapping,
    cell,
    choose,
    in_turn,
    link_and_override,
    nodes,
    plane,
    rendered,
    sequence,
    sheet,
    sprite,
)
from rig_scenes import add, over
from shots import add_strip, all_keys, curves_of, cut, reopen, said, slide

from lipsync_addon import api
from lipsync_addon.api import LipSyncError, Settings

ops = bpy.ops.lipsync
pytestmark = pytest.mark.usefixtures("scene")
SPOKEN = [0, 1, 7, 1, 6, 0]


def mapped(obj, **options):
    choose(obj)
    ops.map_drawings(**{"order": "X A B C D E F G H", **options})
    return obj


def on_another_cell(_folder):
    obj = plane("Face", sheet(columns=5, rows=2), (0.6, 0), (0.2, 0.5))
    add_mapping(obj)
    return obj


def scaled_by_the_node(_folder):
    obj = plane("Face", sheet())
    add_mapping(obj, Scale=(1 / 3, 1 / 3, 1), Location=(1 / 3, 0, 0))
    return obj


def turned_as_a_texture(_folder):
    obj = plane("Face", sheet())
    add_mapping(obj, "TEXTURE", Scale=(3, 3, 1), Rotation=(0, 0, math.pi / 2))
    return obj


def warped(_folder):
    obj = plane("Face", sheet())
    obj.modifiers.new("UVWarp", "UV_WARP").scale = 1 / 3, 1 / 3
    return obj


def warped_before_a_node(folder):
    obj = plane("Face", sheet(columns=9, rows=1))
    obj.modifiers.new("UVWarp", "UV_WARP")
    add_mapping(obj, Scale=(1 / 9, 1, 1))
    return obj


def playing_sequence(folder):
    obj = plane("Face", sequence(folder, first=10))
    nodes(obj)["Image Texture"].image_user.frame_duration = 9
    return obj


@pytest.mark.parametrize(
    "build", [on_another_cell, scaled_by_the_node, turned_as_a_texture, warped, warped_before_a_node, playing_sequence]
)
def test_a_render_shows_each_sounds_drawing(build, tmp_path):
    api.bake(mapped(build(tmp_path)), SPEECH)
    assert over([-5, 16, 28], lambda: rendered(tmp_path)) == [{0}, {7}, {6}]


@pytest.mark.parametrize("settings", [Settings(), Settings(nla=True)])
@pytest.mark.every_version
def test_a_sheet_steps_and_is_put_back_by_clear(settings):
    face = mapped(sprite())
    nodes(face)["Mapping"].inputs[1].default_value[0] = 2 / 3
    for _ in range(2):
        api.bake(face, SPEECH, settings=settings)
        assert in_turn(lambda: cell(face)) == SPOKEN
        bpy.context.scene.frame_set(16)
    assert api.clear(face) == 1
    assert in_turn(lambda: cell(face)) == [2]
    assert not bpy.data.actions


@pytest.mark.parametrize("settings", [Settings(), Settings(nla=True)])
def test_a_sheet_rests_after_a_line_that_was_cut_in_a_word(tmp_path, settings):
    strip = add_strip(tmp_path, "a", cues=SPEECH.cues)
    face = strip.lipsync_speaker = mapped(sprite())
    api.bake_dialogue(settings)
    whole = over(range(-5, 90), lambda: cell(face))
    cut(strip, 16)
    api.bake_dialogue(settings)
    assert over(range(-5, 90), lambda: cell(face)) == whole


def test_polish_on_a_material_follows_its_sound_through_renames(tmp_path):
    strip = add_strip(tmp_path, "a", cues=SPEECH.cues)
    face = strip.lipsync_speaker = mapped(sprite())
    api.bake_dialogue()
    bpy.context.scene.frame_set(16)
    assert api.bake_dialogue().up_to_date == 1
    curve = curves_of(nodes(face).id_data)['nodes["Mapping"].inputs[1].default_value', 0]
    curve.keyframe_points.insert(16, 2 / 3).interpolation = "CONSTANT"
    polished = over(range(40), lambda: cell(face))
    assert polished[16] == 8
    face.material_slots[0].material.name, nodes(face)["Mapping"].name = "Lips", "Cell"
    slide(strip, 50)
    api.bake_dialogue()
    nodes(face)["Cell"].name = "Mapping"
    assert over(range(50, 90), lambda: cell(face)) == polished


@pytest.mark.parametrize("shares_mesh", [False, True])
def test_a_character_that_shares_the_material_keeps_its_own_line(shares_mesh):
    face = mapped(sprite())
    api.bake(face, SPEECH)
    twin = face.copy()
    twin.data = face.data if shares_mesh else face.data.copy()
    bpy.context.scene.collection.objects.link(twin)
    api.clear(twin)
    assert in_turn(lambda: cell(twin)) == [0]
    api.bake(twin, SPEECH, start=101)
    assert in_turn(lambda: (cell(face), cell(twin)), range(150)) == [
        *((number, 0) for number in SPOKEN),
        *((0, number) for number in SPOKEN[1:]),
    ]


def test_two_speakers_that_share_a_material_are_baked_at_once(tmp_path):
    faces = [mapped(sprite())]
    faces.append(faces[0].copy())
    bpy.context.scene.collection.objects.link(faces[1])
    for turn, face in enumerate(faces):
        add_strip(tmp_path, face.name, 1 + 100 * turn, cues=SPEECH.cues).lipsync_speaker = face
    api.bake_dialogue()
    assert api.bake_dialogue().up_to_date == 2
    assert [in_turn(lambda face=face: cell(face), range(95, 150)) for face in faces] == [[0], SPOKEN]


def test_a_sheet_is_mapped_while_its_uvs_are_being_edited():
    face = choose(sprite())
    bpy.ops.object.mode_set(mode="EDIT")
    api.bake(mapped(face), SPEECH)
    assert in_turn(lambda: cell(face)) == SPOKEN


@pytest.mark.every_version
def test_a_linked_character_keeps_talking_after_its_library_changes(tmp_path):
    mapped(sprite(parent=add("Root")))
    link_and_override(tmp_path)
    assert "a copy was keyed" in said(api.bake("Root", SPEECH))
    reopen(tmp_path)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.data.collections["Character"].objects.link(add("Hat", parent=bpy.data.objects["Root"]))
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert in_turn(lambda: cell(bpy.data.objects["Face", None])) == SPOKEN
    assert api.clear("Root") == 1


def test_a_bake_goes_on_after_the_keyed_materials_slot_has_gone():
    face = sprite()
    face.data.materials.append(face.data.materials[0])
    face.data.materials[0], face.data.polygons[0].material_index = None, 1
    api.bake(mapped(face), SPEECH)
    face.data.materials.pop(index=0)
    api.bake(face, SPEECH)
    assert in_turn(lambda: cell(face)) == SPOKEN


@pytest.mark.parametrize(
    ("image", "spoken"),
    [
        ("mouth_XABCDEFGH.png", SPOKEN),
        ("Rhubarb mouths.png", [8, 0, 6, 0, 5, 8]),
        ("bob rest-AI-E-O-U-MBP-FV-L.png", [0, 5, 6, 5, 4, 0]),
    ],
)
def test_a_sheet_that_is_named_after_its_drawings_needs_no_mapping(image, spoken):
    face = sprite(image=image)
    api.bake(face, SPEECH)
    assert in_turn(lambda: cell(face)) == spoken


@pytest.mark.parametrize(("image", "columns"), [("mouths.png", 3), ("mouth_XABCDEFGH.png", 5)])
def test_the_order_of_any_other_sheet_is_not_guessed(image, columns):
    with pytest.raises(LipSyncError, match="click Map Drawings"):
        api.bake(sprite(image=image, columns=columns), SPEECH)


@pytest.mark.parametrize(
    ("options", "says"),
    [({"order": "one two three"}, "not known"), ({"rows": 2}, "9 drawings are named, but there are 6")],
)
def test_drawings_that_do_not_fit_are_refused(options, says):
    face = sprite()
    with pytest.raises(RuntimeError, match=says):
        mapped(face, **options)
    assert not face.keys()


def test_a_sheet_is_edited_one_viseme_at_a_time_and_saved_as_a_preset(tmp_path):
    choose(sprite())
    editor = bpy.context.scene.lipsync_mapping_editor
    for editor.viseme in ("sil", "PP", "FF", "ou"):
        ops.add_target(kind="sheet", target="Face: Mouth: Mapping")
    editor.numbers[0] = 99
    ops.export_preset(filepath=str(tmp_path / "sheet.json"))
    other = sprite("Other")
    api.bake(other, SPEECH, settings=Settings(preset=str(tmp_path / "sheet.json")))
    assert in_turn(lambda: cell(other)) == [0, 1, 2, 1, 8, 0]


@pytest.mark.every_version
def test_a_sequence_is_found_by_its_name_and_held_still_by_the_bake(tmp_path):
    face = plane("Face", sequence(tmp_path, "mouth_XABCDEFGH"))
    assert "holds one frame at a time" in said(api.bake(face, SPEECH))
    assert over([-5, 16], lambda: rendered(tmp_path)) == [{0}, {7}]
    nodes(face).remove(nodes(face)["Image Texture"])
    assert api.clear(face) == 1


def test_a_number_in_the_artists_own_nodes_chooses_the_drawing():
    face = sprite()
    value = nodes(face).new("ShaderNodeValue")
    value.id_data.links.new(value.outputs[0], nodes(face)["Mapping"].inputs[1])
    api.bake(mapped(face), SPEECH)
    assert in_turn(lambda: value.outputs[0].default_value) == SPOKEN
    assert len(all_keys()) == 1
