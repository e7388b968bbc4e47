"""Make Face, by what rays meet on the head as the scene evaluates it."""

from itertools import product

import bpy
import heads
import numpy as np
import pytest
from heads import CHIN, CORNERS, EYE, EYE_SIZE, EYEBALLS, HALF_WIDTH, LEVEL, scan
from mathutils import Matrix, Vector
from rig_scenes import add, armature, key, over
from sculpt_scenes import model, names, seen
from shots import said
from spoken import monologue

from lipsync_addon import api
from lipsync_addon.blender import sample
from lipsync_addon.blender.rig import character_of
from lipsync_addon.blender.sculpt import making
from lipsync_addon.cli import main
from lipsync_addon.core.arkit import BLEND_SHAPES
from lipsync_addon.core.visemes import SHAPES
from lipsync_addon.sculpting.surface import connected, nearest
from lipsync_addon.sculpting.unfolding import Unfolder, normals_of

pytestmark = pytest.mark.usefixtures("scene")
VISEMES, ORGANS = [f"viseme_{shape}" for shape in SHAPES], {"Upper Teeth", "Lower Teeth", "Tongue", "Mouth Bag"}
MOUTH, LEFT_EYE = ((0, LEVEL - 0.08), (0.4, 0.25)), (EYE, (0.25, 0.15))


def bare_head(mesh=None):
    obj = model(mesh=mesh or scan())
    for eyeball in EYEBALLS:
        model("Eyeball", eyeball, obj)
    bpy.context.view_layer.objects.active = obj
    return obj


def pose(**values):
    for block in (block for keys in bpy.data.shape_keys for block in keys.key_blocks):
        block.value = values.get(block.name.removeprefix("viseme_"), 0)


def in_view(place, turn=0, count=21):
    """What each ray meets first, over a rectangle that is seen from the front, or from so far round the lips."""
    (x, z), (wide, high), depsgraph = *place, bpy.context.evaluated_depsgraph_get()
    view = Matrix.Translation((0, -0.7, 0)) @ Matrix.Rotation(turn, 4, "Z")
    spots = (
        (x + wide * u + 1e-3, -3, z + high * v + 1e-3)
        for u in np.linspace(-1, 1, count)
        for v in np.linspace(-1, 1, count)
    )
    hits = (
        bpy.context.scene.ray_cast(depsgraph, view @ Vector(spot), view.to_3x3() @ Vector((0, 1, 0))) for spot in spots
    )
    return [(obj.name.split(".")[0], spot) for found, spot, _, _, obj, _ in hits if found]


def shown(place, turn=0):
    return {name for name, _ in in_view(place, turn)}


def turns_a_face_over(obj, rest):
    corners = np.array([each.vertices[:] for each in obj.data.loop_triangles])
    return ((normals_of(seen(obj), corners) * normals_of(rest, corners)).sum(axis=1) < 0).any()


def all_there_is():
    meshes = [(len(each.vertices), len(each.polygons), bool(each.shape_keys)) for each in bpy.data.meshes]
    return bpy.data.objects.keys(), bpy.data.materials.keys(), meshes


def test_a_bare_head_gets_a_face_that_talks_blinks_looks_and_nods():
    obj = bare_head()
    rest = seen(obj)
    assert "cut open" in "\n".join(map(str, api.make_face(obj)))
    assert {*VISEMES, *BLEND_SHAPES} <= set(names(obj))
    assert seen(obj)[: len(rest)] == pytest.approx(rest, abs=1e-6)
    assert (shown(MOUTH), shown(LEFT_EYE)) == ({"Head"}, {"Head", "Eyeball"})
    report = api.bake(obj, api.Take(**monologue(6)), settings=api.Settings(face=api.Face(emotion="happy")))
    assert "Skipped" not in said(report)
    frames = range(1, 140)
    assert {name for each in over(frames[::3], lambda: shown(MOUTH)) for name in each} >= ORGANS
    is_open = over(frames, lambda: any(name == "Eyeball" for name, _ in in_view(LEFT_EYE, count=9)))
    assert 0.8 < np.mean(is_open) < 1
    assert np.ptp(over(frames[::5], lambda: seen(obj)[0]), axis=0).max() > 0.03  # the crown


def test_lids_shut_over_each_eyeball_by_itself_and_the_eyeballs_turn():
    obj = bare_head()
    api.make_face(obj)
    pose(eyeBlinkLeft=1)
    assert [shown(LEFT_EYE, turn) for turn in (0, 0.3)] == [{"Head"}] * 2
    assert "Eyeball" in shown(((-EYE[0], EYE[1]), EYE_SIZE))
    left, right = obj.children[:2]
    pose()
    rests = seen(left), seen(right)
    pupil = rests[0][:, 1].argmin()
    pose(eyeLookOutLeft=1)
    assert (seen(left) - rests[0])[pupil, 0] == pytest.approx(0.2 * np.sin(np.radians(30)), abs=0.02)
    assert seen(left).mean(axis=0) == pytest.approx(rests[0].mean(axis=0), abs=0.02)
    assert seen(right) == pytest.approx(rests[1])


def test_the_left_is_the_characters_and_each_shape_moves_its_own_feature():
    obj = bare_head()
    api.make_face(obj)
    rest = seen(obj)

    def moves(shape, x, z):
        pose(**{shape: 1})
        return (seen(obj) - rest)[np.linalg.norm(rest - (x, -np.sqrt(1 - x**2 - z**2), z), axis=1).argmin()]

    assert (moves("mouthSmileLeft", HALF_WIDTH, LEVEL)[::2] > 0.04).all()
    assert np.linalg.norm(moves("mouthSmileRight", HALF_WIDTH, LEVEL)) < 0.03
    assert moves("mouthFrownLeft", HALF_WIDTH, LEVEL)[2] < -0.02
    assert moves("mouthPucker", HALF_WIDTH, LEVEL)[0] < -0.03
    assert moves("browOuterUpLeft", 0.5, 0.52)[2] > 0.02 > -0.02 > moves("browDownLeft", 0.3, 0.52)[2]
    assert not moves("browDownLeft", 0, LEVEL).any()


def test_nothing_pokes_through_and_the_lips_shut():
    obj = bare_head()
    api.make_face(obj)
    for shape in (
        *SHAPES,
        *(name for name in BLEND_SHAPES if name.startswith(("jaw", "mouth")) and name != "mouthClose"),
    ):
        pose(**{shape: 1})
        skin = seen(obj)[len(scan().points) :]  # what the cut has added lies along the lips
        low, high = np.sort(skin[:, 2])[[0, -1]]
        inside = [
            spot
            for turn in (-0.9, 0, 0.9)
            for name, spot in in_view(((0, LEVEL), (0.6, 0.45)), turn, 13)
            if name in ORGANS
        ]
        assert all(low < spot.z < high and abs(spot.x) < 0.55 for spot in inside), shape
    for shut in ({"PP": 1}, {"jawOpen": 0.6, "mouthClose": 0.6}):
        pose(**shut)
        assert {name for name, _ in in_view(((0, LEVEL - 0.03), (0.22, 0.1)), count=41)} == {"Head"}


@pytest.mark.parametrize("kind", ["quads", "triangles", "split", "mirrored"])
def test_the_cut_keeps_uvs_weights_materials_and_keys(kind):
    mesh = scan()
    if kind == "triangles":
        mesh = mesh._replace(faces=np.vstack([mesh.faces[:, :3], mesh.faces[:, [0, 2, 3]]]))
    if kind == "mirrored":
        kept = mesh.faces[mesh.points[mesh.faces, 0].min(axis=1) > -1e-9]
        mesh = heads.Mesh(mesh.points[np.unique(kept)], np.searchsorted(np.unique(kept), kept))
    obj = bare_head(heads.split(mesh) if kind == "split" else mesh)
    data, old = obj.data, seen(obj)
    if kind == "mirrored":
        obj.modifiers.new("Mirror", "MIRROR")
    data.uv_layers.new().data.foreach_set("uv", old[[corner.vertex_index for corner in data.loops]][:, ::2].ravel())
    obj.vertex_groups.new(name="All").add(range(len(old)), 0.75, "REPLACE")
    data.materials.append(None)
    data.materials.append(bpy.data.materials.new("Skin"))
    data.polygons.foreach_set("material_index", [1] * len(data.polygons))
    obj.shape_key_add(name="Basis")
    obj.shape_key_add(name="Tall").data.foreach_set("co", (old + np.array([0, 0, 0.5])).ravel())
    key(obj, "Tall").value, obj.active_shape_key_index = 0, 1
    api.make_face(obj)
    basis, tall = (np.array([each.co for each in key(obj, name).data]) for name in ("Basis", "Tall"))
    assert len(basis) > len(old)
    assert basis[: len(old)] == pytest.approx(old, abs=1e-6)
    assert tall - basis == pytest.approx(np.tile([0, 0, 0.5], (len(basis), 1)), abs=1e-5)
    uvs = np.array([each.uv for each in data.uv_layers[0].data])
    assert uvs == pytest.approx(basis[[corner.vertex_index for corner in data.loops]][:, ::2], abs=0.08)
    assert [each.groups[0].weight for each in data.vertices] == pytest.approx([0.75] * len(basis))
    assert {each.material_index for each in data.polygons} == {1}
    pose(aa=1)
    assert shown(MOUTH) >= {"Tongue", "Mouth Bag"}
    assert shown(((0, LEVEL + 0.2), (0.5, 0.1))) == {"Head"}


def test_a_head_without_mouth_or_eyes_gets_them_where_they_are_placed():
    obj = model(mesh=scan(crease=0, has_eyeballs=False))
    with pytest.raises(api.LipSyncError, match="place"):
        api.make_face(obj)
    rest, eye = seen(obj), [(EYE[0] + side * EYE_SIZE[0], -0.85, EYE[1]) for side in (-1, 1)]
    assert "painted on" in str(api.make_face(obj, corners=CORNERS, chin=CHIN, eye=eye)[1])
    pose(aa=1, eyeBlinkRight=1)
    assert "Mouth Bag" in shown(MOUTH)
    lid = np.linalg.norm(rest - (-EYE[0], -0.87, EYE[1] + 0.08), axis=1).argmin()
    assert seen(obj)[lid, 2] < rest[lid, 2] - EYE_SIZE[1]


def test_a_rigged_head_keeps_its_neck_and_its_teeth_go_with_the_bone():
    obj, rig = bare_head(), armature("Rig", ["Head"])
    obj.parent = obj.modifiers.new("Armature", "ARMATURE").object = rig
    obj.vertex_groups.new(name="Head").add(range(len(obj.data.vertices)), 1, "REPLACE")
    api.make_face(rig)
    assert not [name for name in names(obj) if name.startswith("head")]
    rest = seen(teeth := bpy.data.objects["Upper Teeth"])
    rig.pose.bones["Head"].location.x = 2
    assert np.linalg.norm(seen(teeth) - rest, axis=1) == pytest.approx(2)


def test_a_head_keeps_its_own_teeth_and_visemes_and_gains_the_rest():
    obj = model(mesh=heads.joined(heads.head(), heads.UPPER_TEETH, heads.LOWER_TEETH))
    api.make_mouth(obj)
    key(obj, "viseme_aa").data[0].co.z += 1
    own = key(obj, "viseme_aa").data[0].co.copy()
    api.make_face(obj)
    assert (bpy.data.objects.keys(), key(obj, "viseme_aa").data[0].co) == (["Head"], own)
    assert set(BLEND_SHAPES) <= set(names(obj))
    with pytest.raises(api.LipSyncError, match="already has"):
        api.make_face(obj)


def test_a_deleted_key_is_made_again_on_the_added_teeth_too():
    obj = bare_head()
    api.make_face(obj)
    pose(aa=1)
    before, teeth = all_there_is(), bpy.data.objects["Lower Teeth"]
    opened = seen(teeth)
    for each in (obj, teeth):
        each.shape_key_remove(key(each, "viseme_aa"))
    api.make_face(obj)
    pose(aa=1)
    assert all_there_is() == before
    assert seen(teeth) == pytest.approx(opened, abs=0.03)


def test_parts_can_be_left_out_and_the_size_spares_what_must_shut():
    drops = []
    for size in (0.5, 1.5):
        bpy.data.batch_remove(list(bpy.data.objects))
        obj = bare_head()
        assert bpy.ops.lipsync.make_face(size=size, brows=False, inside=False, neck=False) == {"FINISHED"}
        assert set(names(obj)) == {"Basis", *VISEMES, *(name for name in BLEND_SHAPES if not name.startswith("brow"))}
        rest = seen(obj)
        pose(aa=1, eyeBlinkLeft=1)
        drops.append((rest - seen(obj))[rest[:, 2] < 0, 2].max())
        assert (len(obj.children), shown(LEFT_EYE)) == (2, {"Head"})
    assert drops[1] == pytest.approx(3 * drops[0], rel=0.15)


def test_a_failure_after_the_cut_changes_nothing(monkeypatch):
    obj, add_organ = bare_head(), making.add_organ
    before, rest = all_there_is(), seen(obj)
    monkeypatch.setattr(
        making, "add_organ", lambda organ, *rest: add_organ(organ, *rest) if organ.name != "Tongue" else 1 / 0
    )
    with pytest.raises(ZeroDivisionError):
        api.make_face(obj)
    assert all_there_is() == before
    assert seen(obj) == pytest.approx(rest)


@pytest.mark.parametrize("kind", ["cube", "uv_sphere", "torus", "cylinder", "grid"])
def test_what_is_no_head_gets_one_line(kind):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")()
    before = all_there_is()
    with pytest.raises(api.LipSyncError, match="No mouth found"):
        api.make_face(bpy.context.object)
    assert all_there_is() == before


def test_the_command_gives_suzanne_a_face(tmp_path, capsys):
    bpy.ops.mesh.primitive_monkey_add()
    source, output = str(tmp_path / "in.blend"), str(tmp_path / "out.blend")
    bpy.ops.wm.save_as_mainfile(filepath=source, copy=True)
    command = ["make-face", "--blend", source, "--object", "Suzanne", "--output", output]
    assert (main([*command, "--size", "9"]), main([*command, "--eye", "0", "0", "0"])) == (1, 2)
    assert len(capsys.readouterr().err.splitlines()) == 2
    assert main([*command, "--without", "neck"]) == 0
    bpy.ops.wm.open_mainfile(filepath=output)
    pose(aa=1)
    opening = np.array([spot for name, spot in in_view(((0, -0.85), (0.3, 0.2)), count=61) if name in ORGANS])
    assert (np.ptp(opening[:, ::2], axis=0) > (0.25, 0.07)).all()
    for shape, is_open in (("ou", True), ("FF", True), ("PP", False)):
        pose(**{shape: 1})
        aside = [abs(spot.x) for name, spot in in_view(((0, -0.8), (0.25, 0.06)), count=61) if name in ORGANS]
        assert (bool(aside), max(aside, default=0) < 0.13) == (is_open, True)
    obj = bpy.data.objects["Suzanne"]
    for name in ("aa", "PP"):
        pose(**{name: 1})
        first = seen(obj)
        obj.shape_key_remove(key(obj, f"viseme_{name}"))
        api.make_face(obj)
        pose(**{name: 1})
        assert abs(seen(obj) - first).max() < 0.005


def test_marks_beside_suzannes_lips_do_not_tear_her_cheeks():
    bpy.ops.mesh.primitive_monkey_add()
    api.make_face(bpy.context.object, corners=[(-0.15, -0.71, -0.79), (0.15, -0.71, -0.79)], chin=(0, -0.64, -0.94))
    pose(ou=1)
    assert 0 < max(abs(spot.x) for name, spot in in_view(((0, -0.8), (0.25, 0.06)), count=61) if name in ORGANS) < 0.09


def test_make_mouth_keeps_to_marks_beside_her_lips_since_it_cuts_nothing():
    bpy.ops.mesh.primitive_monkey_add()
    obj = bpy.context.object
    rest = seen(obj)
    api.make_mouth(obj, corners=[(-0.17, -0.71, -0.8), (0.17, -0.71, -0.8)], chin=(0, -0.64, -0.95))
    pose(aa=1)
    assert np.linalg.norm(seen(obj) - rest, axis=1).max() > 0.12


def test_mending_turned_faces_hardly_changes_the_lips(monkeypatch):
    shapes = []
    for _ in range(2):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.mesh.primitive_monkey_add()
        head = bpy.context.object
        head.modifiers.new("Finer", "SUBSURF").levels = 2
        bpy.ops.object.convert(target="MESH")
        api.make_face(head, without=["visemes", "eyes", "brows", "inside"])
        pose(jawOpen=1)
        shapes.append(seen(head))
        monkeypatch.setattr(Unfolder, "unfolded", lambda _, offsets, *give: offsets)
    assert 0 < abs(np.subtract(*shapes)).max() < 0.1 * HALF_WIDTH


@pytest.mark.parametrize("levels", [0, 2])
def test_no_shape_turns_a_face_of_suzanne_over_and_her_lids_shut(levels):
    bpy.ops.mesh.primitive_monkey_add()
    obj = bpy.context.object
    obj.modifiers.new("Finer", "SUBSURF").levels = levels
    bpy.ops.object.convert(target="MESH")
    api.make_face(obj, without=["neck"])
    rest = seen(obj)
    for name in {*VISEMES, *BLEND_SHAPES} - {"mouthClose"}:
        pose(**{name.removeprefix("viseme_"): 1})
        assert not turns_a_face_over(obj, rest), name
    pieces = connected(len(rest), np.array([each.vertices for each in obj.data.edges]))
    for blink in (0, 1):
        pose(eyeBlinkLeft=blink)
        shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        spots = product(np.linspace(0.15, 0.55, 60), [-2], np.linspace(0.05, 0.45, 60))
        faces = {shown.ray_cast(spot, (0, 1, 0))[3] for spot in spots} - {-1}
        assert len({pieces[obj.data.polygons[face].vertices[0]] for face in faces}) == 2 - blink


def test_parts_under_empties_of_their_own_and_a_loose_hat_nod_with_the_head():
    root = add("Imported")
    head = model(mesh=scan(), parent=add("Head Node", parent=root))
    eyes = [model("Mesh", each, add("Node", parent=root)) for each in EYEBALLS]
    hat = model("Hat", heads.ball((0, 0, 0.9), 0.8))
    api.make_face(head)
    api.bake(character_of(head), api.Take(**monologue(4)), settings=api.Settings(face=api.Face()))
    nods = np.array(over(range(1, 90, 4), lambda: [key(each, "headNodDown").value for each in (head, *eyes, hat)]))
    assert np.ptp(nods[:, 0]) > 0.05
    assert np.ptp(nods, axis=1).max() < 1e-4


def test_a_head_that_has_its_own_vowels_goes_on_speaking_with_them():
    head = bare_head()
    api.make_mouth(head, corners=CORNERS, chin=CHIN)
    for shape, vowel in zip(SHAPES, [*[""] * 9, *"AEIOU"], strict=True):
        if vowel:
            key(head, f"viseme_{shape}").name = vowel
        else:
            head.shape_key_remove(key(head, f"viseme_{shape}"))
    api.make_face(head)
    api.bake(head, api.Take(**monologue(4)))
    played = np.array(over(range(1, 90), lambda: [key(head, name).value for name in ("A", "viseme_aa", "jawOpen")]))
    assert (played[:, 0].max() > 0.3, played[:, 1:].max()) == (True, 0)


def test_a_key_that_is_made_again_keeps_to_the_marks():
    head = model(mesh=scan(crease=0, has_eyeballs=False))
    api.make_face(head, corners=CORNERS, chin=CHIN, eye=[(0.15, -0.9, 0.45), (0.5, -0.75, 0.45)])
    pose(eyeBlinkLeft=1)
    head.location.x = 3
    before = seen(head)
    head.shape_key_remove(key(head, "eyeBlinkLeft"))
    api.make_face(head)
    pose(eyeBlinkLeft=1)
    assert abs(seen(head) - before).max() < 0.01


def test_eyeballs_are_made_to_turn_under_lids_that_have_their_keys():
    head = bare_head()
    api.make_face(head, without=["inside"])
    for eyeball in head.children:
        eyeball.shape_key_clear()
    head.shape_key_remove(key(head, "browInnerUp"))
    api.make_face(head, without=["inside"])
    assert {name for each in head.children for name in names(each)} >= {"eyeLookOutLeft", "eyeLookUpRight"}


@pytest.mark.parametrize("shape", ["browDownLeft", "eyeLookOutLeft", "eyeLookUpLeft"])
def test_an_oval_eyeball_stays_under_the_skin(shape):
    head = model(mesh=scan())
    for points, faces in EYEBALLS:
        centre = points.mean(axis=0)
        model("Eyeball", heads.Mesh(centre + (points - centre) * (1.35, 1, 1.2), faces), head)
    api.make_face(head)
    around = EYE, (0.35, 0.35)
    at_rest = np.array([spot[::2] for name, spot in in_view(around, count=41) if name == "Eyeball"])
    pose(**{shape: 1})
    posed = np.array([spot[::2] for name, spot in in_view(around, count=41) if name == "Eyeball"])
    assert nearest(posed, at_rest)[1].max() < 0.05


def test_the_jaw_line_stays_smooth_as_the_jaw_drops():
    head = bare_head()
    api.make_face(head, without=["inside"])
    rest, edges = seen(head), np.array([each.vertices for each in head.data.edges])
    pose(jawOpen=1)
    sideways = (seen(head) - rest)[:, 0]
    is_far = np.linalg.norm(rest - (0, -0.9, LEVEL), axis=1) > 3.2 * HALF_WIDTH
    assert abs(np.diff(sideways[edges[is_far[edges].all(axis=1)]])).max() < 0.002
    assert not turns_a_face_over(head, rest)


def test_eyes_that_lie_on_the_skin_close_into_a_line_and_leave_the_brows_alone(scene):
    character = sample.add_character(scene)
    for part in (part for part in character.children if part.data.shape_keys):
        part.shape_key_clear()
    api.make_face(character)

    def shapes(name):
        keys = bpy.data.objects[name].data.shape_keys.key_blocks
        rest, shut = (
            np.array([each.co for each in keys.get(key, keys[0]).data]) for key in (keys[0].name, "eyeBlinkLeft")
        )
        return rest[rest[:, 0] > 0], shut[rest[:, 0] > 0]

    rest, shut = shapes("Eyes")
    middle = abs(rest[:, 0] - rest[:, 0].mean()) < 0.1 * np.ptp(rest[:, 0])
    assert np.ptp(shut[middle, 2]) < 0.05 * np.ptp(rest[middle, 2])
    assert all(np.array_equal(*shapes(name)) for name in ("Brows", "Face"))
