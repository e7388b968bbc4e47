"""Stand-ins for the properties of Keymesh and mmd_tools."""

import bpy
import pytest
from bpy.props import BoolProperty, CollectionProperty, PointerProperty, StringProperty
from rig_scenes import add, mesh, over

from lipsync_addon import api
from lipsync_addon.api import Cue, LipSyncError, Take

SPEECH = Take((Cue(0.5, 0.75, "PP"), Cue(0.75, 1, "aa")))


@pytest.fixture
def properties(scene):
    def group(name, **annotations):
        registered.append(type(name, (bpy.types.PropertyGroup,), {"__annotations__": annotations}))
        bpy.utils.register_class(registered[-1])
        return registered[-1]

    registered = []
    items = CollectionProperty(type=group("Item", block=PointerProperty(type=bpy.types.Mesh)))
    bpy.types.Object.keymesh = PointerProperty(type=group("OnObject", animated=BoolProperty(), blocks=items))
    bpy.types.Mesh.keymesh = PointerProperty(type=group("OnMesh"))
    bpy.types.Object.mmd_root = PointerProperty(
        type=group("Root", bone_morphs=items, group_morphs=items, uv_morphs=items)
    )
    bpy.types.Object.mmd_type = StringProperty()
    yield
    del bpy.types.Object.keymesh, bpy.types.Mesh.keymesh, bpy.types.Object.mmd_root, bpy.types.Object.mmd_type
    for kind in reversed(registered):
        bpy.utils.unregister_class(kind)


def test_keymesh_blocks_are_shown_by_their_names_once_it_plays_them(properties):
    mouth = mesh("Mouth")
    for number, letter in enumerate("XABCDEF"):
        item = mouth.keymesh.blocks.add()
        item.name, item.block = f"Mouth_{letter}", mouth.data.copy()
        item.block.keymesh["Data"] = 10 + number
    with pytest.raises(LipSyncError, match="key any one of its blocks"):
        api.bake(mouth, SPEECH)
    mouth.keymesh.animated, mouth.keymesh["Keymesh Data"] = True, 10
    api.bake(mouth, SPEECH)
    assert over((16, 22, 40), lambda: mouth.keymesh["Keymesh Data"]) == [11, 14, 10]


def test_bone_morphs_ask_to_be_bound(properties):
    root = add("Model")
    root.mmd_type = "ROOT"
    for vowel in "あいうえお":
        root.mmd_root.bone_morphs.add().name = vowel
    with pytest.raises(LipSyncError, match="click Bind"):
        api.bake(mesh("Body", parent=root), SPEECH)
