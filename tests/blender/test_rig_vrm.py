"""A stand-in for the VRM add-on, which sets every bound shape key whenever an expression changes."""

import bpy
import numpy as np
import pytest
from bone_scenes import skeleton
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, PointerProperty, StringProperty
from face_scenes import BONES, bearings
from rig_scenes import add, key, mesh, over
from shots import said
from spoken import line_of, monologue

from lipsync_addon import api
from lipsync_addon.api import Cue, Take
from lipsync_addon.cli import main

BINDS = {"aa": {"m1": 1}, "oh": {"m1": 0.5, "m2": 0.8}, "ih": {"m3": 1}, "ou": {}, "ee": {}, "blink": {"m4": 1}}
BINDS |= {"happy": {"Mouth_Smile": 1, "Brow_Glad": 1}}


@pytest.fixture
def expressions(scene):
    registered = []

    def group(name, **annotations):
        registered.append(type(name, (bpy.types.PropertyGroup,), {"__annotations__": annotations}))
        bpy.utils.register_class(registered[-1])
        return registered[-1]

    def pointer(name, **annotations):
        return PointerProperty(type=group(name, **annotations))

    node = pointer("VrmNode", mesh_object_name=StringProperty())
    bind = group("VrmBind", node=node, index=StringProperty(), weight=FloatProperty())
    expression = pointer(
        "VrmExpression",
        morph_target_binds=CollectionProperty(type=bind),
        preview=FloatProperty(),
        is_binary=BoolProperty(),
        override_mouth=StringProperty(default="none"),
    )
    presets = pointer("VrmPresets", **dict.fromkeys(BINDS, expression))
    limit = pointer("VrmRange", output_scale=FloatProperty(default=10))
    ways = ("horizontal_inner", "horizontal_outer", "vertical_up", "vertical_down")
    look_at = pointer("VrmLook", type=StringProperty(default="bone"), **{f"range_map_{way}": limit for way in ways})
    meta = pointer("VrmMeta", vrm_name=StringProperty(default="Avatar"))
    version = pointer("VrmOne", expressions=pointer("VrmExpressions", preset=presets), look_at=look_at, meta=meta)
    bpy.types.Armature.vrm_addon_extension = pointer("Vrm", vrm1=version, spec_version=StringProperty(default="1.0"))
    rig = skeleton(BONES)
    rig.name = "Avatar"
    mesh("Face", ["m1", "m2", "m3", "m4", *BINDS["happy"]], rig)
    found = rig.data.vrm_addon_extension.vrm1.expressions.preset
    for name, weights in BINDS.items():
        for index, weight in weights.items():
            bound = getattr(found, name).morph_target_binds.add()
            bound.node.mesh_object_name, bound.index, bound.weight = "Face", index, weight
    yield found
    del bpy.types.Armature.vrm_addon_extension
    for kind in reversed(registered):
        bpy.utils.unregister_class(kind)


def test_the_expressions_say_what_the_shape_keys_do_so_a_blink_cannot_shut_the_mouth(expressions):
    face, names, frames = bpy.data.objects["Face"], ("m1", "m2", "m3"), range(10, 35)

    def from_expressions():
        return [sum(getattr(expressions, each).preview * BINDS[each].get(name, 0) for each in BINDS) for name in names]

    api.bake("Avatar", Take((Cue(0.5, 0.75, "aa"), Cue(0.75, 1, "oh"), Cue(1, 1.25, "ih"))))
    keyed = over(frames, lambda: [key(face, name).value for name in names])
    assert all(max(values) > 0.5 for values in zip(*keyed, strict=True))
    assert over(frames, from_expressions) == [pytest.approx(row, abs=0.04) for row in keyed]
    api.clear("Avatar")
    assert not any(map(any, over(frames, from_expressions)))


def test_each_part_has_an_action_whose_first_slot_it_plays_since_the_add_ons_exporter_reads_no_other(expressions):
    api.bake(rig := bpy.data.objects["Avatar"], Take(**monologue(4)), settings=api.Settings(face=api.Face()))
    played = [each.animation_data for each in (rig, rig.data, bpy.data.objects["Face"].data.shape_keys)]
    assert [data.action.slots[0] for data in played] == [data.action_slot for data in played]


def test_an_export_has_the_expressions_and_a_take_is_still_one_action(expressions, tmp_path):
    api.write(Take((Cue(0.5, 0.75, "aa"), Cue(0.75, 1, "oh"))), source := tmp_path / "line.txt", "labels")
    api.bake("Avatar", source, start=0)
    wanted = np.array(over(range(30), lambda: expressions.oh.preview))
    api.export("Avatar", tmp_path / "out.vmd")
    curves = api.read(tmp_path / "out_line.vmd").curves
    assert np.interp(np.arange(30) / 24, curves.times, curves.channels["oh"]) == pytest.approx(wanted, abs=0.1)
    api.clear("Avatar")
    for _ in range(2):
        assert main(["actions", str(source), "--object", "Avatar", "--output", str(tmp_path / "takes.blend")]) == 0
    assert [(each.name, len(each.slots)) for each in bpy.data.actions] == [("line", 2)]
    data = bpy.data.objects["Avatar"].data.animation_data
    data.action, data.action_slot = bpy.data.actions["line"], data.nla_tracks[0].strips[0].action_slot
    assert over(range(30), lambda: expressions.oh.preview) == pytest.approx(wanted, abs=1e-3)
    assert wanted.max() > 0.5


def test_a_blink_is_keyed_on_its_expression_too(expressions):
    api.bake("Avatar", Take(**monologue(10)), settings=api.Settings(face=api.Face()))
    lid = key(bpy.data.objects["Face"], "m4")
    shut, expressed = zip(*over(range(240), lambda: (lid.value, expressions.blink.preview)), strict=True)
    assert max(shut) == 1
    assert expressed == pytest.approx(shut)


def test_the_models_own_emotion_is_keyed_whole_and_holds_through_closures(expressions):
    api.bake("Avatar", Take(**line_of("map too map sea map")), emotion="happy")
    keys = [key(bpy.data.objects["Face"], name) for name in BINDS["happy"]]
    smile, brow, expressed = np.array(
        over(range(25, 55), lambda: [*(each.value for each in keys), expressions.happy.preview])
    ).T
    assert expressed.min() > 0.4
    assert smile == pytest.approx(expressed, abs=0.03)
    assert brow == pytest.approx(expressed, abs=0.03)


def test_an_emotion_that_would_stop_the_mouth_is_named_and_left_out(expressions):
    expressions.happy.override_mouth = "block"
    assert "set its overrides to None" in said(api.bake("Avatar", Take(**line_of("map sea")), emotion="happy"))
    smile = key(bpy.data.objects["Face"], "Mouth_Smile")
    assert not any(over(range(40), lambda: expressions.happy.preview + smile.value))


def test_binary_vowels_show_one_at_a_time(expressions):
    expressions.aa.is_binary = expressions.ih.is_binary = True
    api.bake("Avatar", Take((Cue(0.5, 0.75, "aa"), Cue(0.75, 0.9, "PP"), Cue(0.9, 1.25, "ih"))))
    face = bpy.data.objects["Face"]
    shown = over(range(40), lambda: (expressions.aa.preview, key(face, "m1").value, key(face, "m3").value))
    assert set(shown) == {(0, 0, 0), (1, 1, 0), (0, 0, 1)}


def test_the_eyes_turn_no_further_than_the_model_allows(expressions):
    add("Ball").location = 3, -3, 1.6
    api.bake("Avatar", Take(**monologue(4)), settings=api.Settings(face=api.Face(look_at="Ball")))
    eye, head = (bearings(bpy.data.objects["Avatar"], bone, range(10, 90, 4))[0] for bone in ("LeftEye", "Head"))
    assert 5 < abs(eye - head).max() <= 10
