"""`make_mouth` on objects: what the scene then evaluates to, and what is refused."""

import bpy
import heads
import numpy as np
import pytest
from heads import CHIN, CORNERS, HALF_WIDTH, LOWER_TEETH, TONGUE, UPPER_TEETH, head, lips
from mathutils import Euler, Matrix
from rig_scenes import add, armature, key
from sculpt_scenes import model, names, seen

from lipsync_addon import api
from lipsync_addon.blender import sample
from lipsync_addon.blender.rig import find_rig
from lipsync_addon.cli import main
from lipsync_addon.core.visemes import SHAPES

pytestmark = pytest.mark.usefixtures("scene")
UPPER, LOWER = lips()[:2]
AA = api.Take(cues=(api.Cue(0, 1, "aa"),))


def motion(obj, shape="aa", lead=None):
    rest, block = seen(obj), key(lead or obj, f"viseme_{shape}")
    block.value = 1
    moved = seen(obj) - rest
    block.value = 0
    return moved


def test_the_keys_are_found_rest_at_zero_and_bake():
    obj = model()
    rest = seen(obj)
    assert str(api.make_mouth("Head")[0]) == "Made 14 shapes on Head"
    assert seen(obj) == pytest.approx(rest)
    assert set(find_rig(obj, columns=SHAPES).unmatched) == set()
    api.bake(obj, AA)
    bpy.context.scene.frame_set(12)
    assert (seen(obj) - rest)[LOWER, 2] < -0.3 * HALF_WIDTH


@pytest.mark.parametrize("parented", [True, False])
def test_teeth_and_tongue_in_other_objects_follow_a_bake(parented):
    obj = model()
    root = obj.parent = add("Root") if parented else None
    upper, lower, tongue = (model("Cube", mesh, root) for mesh in (UPPER_TEETH, LOWER_TEETH, TONGUE))
    rests = [seen(each) for each in (lower, tongue)]
    api.make_mouth(obj)
    api.bake(root or obj, AA)
    bpy.context.scene.frame_set(12)
    assert names(upper) == []
    assert all((seen(each) - rest)[:, 2].mean() < -0.03 for each, rest in zip((lower, tongue), rests, strict=True))


def test_upper_teeth_that_share_a_mesh_with_the_lower_stay():
    obj = model()
    lower = model("Cube", LOWER_TEETH, obj)
    upper = add("Cube", lower.data, obj, (0, -0.05, 0.1))
    api.make_mouth(obj)
    assert motion(lower)[:, 2].max() < -0.1
    assert names(upper) == []


def test_a_backup_copy_in_the_same_place_is_left_alone():
    obj, backup = model(), model("Backup")
    api.make_mouth(obj)
    assert names(backup) == []


def test_the_objects_transform_does_not_matter():
    plain, moved = model(), model("Moved")
    moved.matrix_world = Matrix.LocRotScale((40, 2, 1), Euler((1, 2, 0.4)), (-3, 3, 3))
    for obj in (plain, moved):
        api.make_mouth(obj)
    assert motion(moved) == pytest.approx(motion(plain) @ np.array(moved.matrix_world)[:3, :3].T, abs=0.01)


def test_marks_are_where_the_posed_head_is_seen():
    obj, rig = model(), armature("Rig", ["neck"])
    teeth = model("Cube", LOWER_TEETH)
    teeth.parent, teeth.parent_type, teeth.parent_bone = rig, "BONE", "neck"
    teeth.matrix_world = Matrix()
    obj.modifiers.new("Armature", "ARMATURE").object = rig
    obj.vertex_groups.new(name="neck").add(range(len(obj.data.vertices)), 1, "REPLACE")
    rig.pose.bones["neck"].matrix = Matrix.Translation((5, 0, 0)) @ rig.data.bones["neck"].matrix_local
    *corners, chin = np.array([*CORNERS, CHIN]) + np.array([5, 0, 0])
    api.make_mouth(rig, corners=corners, chin=chin)
    assert motion(obj)[LOWER, 2] < -0.5 * HALF_WIDTH
    assert motion(teeth)[:, 2].max() < -0.1


def test_half_a_head_under_a_mirror_opens_and_stays_joined():
    mesh = head()
    kept = mesh.faces[mesh.points[mesh.faces, 0].min(axis=1) > -1e-9]
    used = np.unique(kept)
    obj = model(mesh=heads.Mesh(mesh.points[used], np.searchsorted(used, kept)))
    obj.modifiers.new("Mirror", "MIRROR")
    api.make_mouth(obj)
    whole = model("Whole")
    whole.location.x = 9
    api.make_mouth(whole)
    for shape in ("aa", "ou"):
        assert motion(obj, shape)[: len(used)] == pytest.approx(motion(whole, shape)[used], abs=0.01)


@pytest.mark.every_version
def test_a_multires_head_opens():
    obj = model()
    obj.modifiers.new("Multires", "MULTIRES")
    bpy.ops.object.multires_subdivide(modifier="Multires")
    api.make_mouth(obj)
    assert motion(obj)[:, 2].min() < -0.5 * HALF_WIDTH


def test_existing_keys_are_left_alone_and_only_missing_ones_are_made():
    obj = model()
    for name in ("Basis", "Smile", "viseme_O"):
        obj.shape_key_add(name=name, from_mix=False).value = 0
    key(obj, "Smile").data[UPPER].co.z += 1
    key(obj, "Smile").value = 0.5
    rest = seen(obj)
    assert "Left as they were: viseme_oh" in map(str, api.make_mouth(obj))
    assert seen(obj) == pytest.approx(rest)
    assert not motion(obj, "O").any()
    assert abs(motion(obj)[UPPER, 2]) < 0.05
    made = names(obj)
    with pytest.raises(api.LipSyncError, match="already has"):
        api.make_mouth(obj)
    assert names(obj) == made


def test_the_sample_made_of_many_objects_speaks_again(scene):
    character = sample.add_character(scene)
    objects = {obj.name: obj for obj in character.children}
    artist = motion(objects["Lips"])
    for obj in objects.values():
        obj.shape_key_clear()
    api.make_mouth(character)
    made = motion(objects["Lips"])
    assert (made * artist).sum() / np.linalg.norm(made) / np.linalg.norm(artist) > 0.8
    assert [name for name in ("Face", "Mouth", "Teeth", "Tongue") if not names(objects[name])] == []
    assert [name for name in ("Eyes", "Hair", "Body") if names(objects[name])] == []


def test_a_placed_dent_opens_and_shuts():
    bpy.ops.mesh.primitive_monkey_add(rotation=(0, 0, np.pi))
    monkey = bpy.context.object
    api.make_mouth(monkey, corners=((-0.12, 0.72, -0.79), (0.12, 0.72, -0.79)), chin=(0, 0.62, -0.96))
    rest = seen(monkey)
    lips = [np.linalg.norm(rest - lip, axis=1).argmin() for lip in ((0, 0.73, -0.77), (0, 0.69, -0.875))]
    gaps = {shape: np.subtract(*(rest + motion(monkey, shape))[lips, 2]) for shape in ("aa", "PP")}
    assert gaps["PP"] < 0.02 < 0.13 < gaps["aa"]


def _absolute(obj):
    obj.shape_key_add()
    obj.data.shape_keys.use_relative = False


@pytest.mark.parametrize(
    ("mesh", "prepare", "reason"),
    [
        (head(0, sealed=True), None, "cut sealed lips apart"),
        (heads.box((0, 0, 0), 1), None, "No open lips"),
        (heads.box((0, 0, 0), 1), lambda obj: obj.modifiers.new("Multires", "MULTIRES"), "Multiresolution"),
        (None, lambda obj: obj.data.clear_geometry(), "has no mesh"),
        (None, lambda obj: setattr(obj.modifiers.new("Blob", "REMESH"), "show_viewport", False), "modifier 'Blob'"),
        (None, _absolute, "absolute"),
        (None, lambda obj: bpy.ops.object.mode_set(mode="EDIT"), "Object Mode"),
    ],
)
def test_what_cannot_be_done_is_said_and_nothing_changes(mesh, prepare, reason):
    obj = model(mesh=mesh)
    if prepare:
        prepare(obj)
    before = names(obj)
    with pytest.raises(api.LipSyncError, match=reason):
        api.make_mouth(obj)
    assert names(obj) == before


def test_a_linked_head_is_refused(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "head.blend"), {model().data})
    with bpy.data.libraries.load(str(tmp_path / "head.blend"), link=True) as (_, linked):
        linked.meshes = ["Head"]
    bpy.data.objects["Head"].data = linked.meshes[0]
    with pytest.raises(api.LipSyncError, match="linked"):
        api.make_mouth("Head")


@pytest.mark.parametrize("marks", [{"chin": CHIN}, {"corners": CORNERS}, {"corners": CORNERS, "chin": (0, np.nan, 0)}])
def test_incomplete_marks_are_refused(marks):
    with pytest.raises(api.LipSyncError, match="three numbers"):
        api.make_mouth(model(), **marks)


def test_the_command_refuses_sealed_lips_until_they_are_placed(tmp_path, capsys):
    model(mesh=head(0, sealed=True))
    bpy.ops.object.mode_set(mode="EDIT")
    source, output = str(tmp_path / "in.blend"), tmp_path / "out.blend"
    bpy.ops.wm.save_as_mainfile(filepath=source, copy=True)
    command = ["make-mouth", "--blend", source, "--object", "Head", "--output", str(output)]
    corners = [word for corner in CORNERS for word in ("--corner", *map(str, corner))]
    assert (main(command), main([*command, *corners])) == (1, 2)
    assert len(capsys.readouterr().err.splitlines()) == 2
    assert not output.exists()
    assert main([*command, *corners, "--chin", *map(str, CHIN)]) == 0
    assert "sealed" in capsys.readouterr().out
    bpy.ops.wm.open_mainfile(filepath=str(output))
    assert motion(bpy.data.objects["Head"])[:, 2].min() < -0.5 * HALF_WIDTH
