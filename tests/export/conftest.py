import bpy
import pytest
from face_scenes import ALIVE, BONES, actor
from rig_scenes import add
from shots import add_strip
from spoken import line_of

from lipsync_addon import api


def flesh(rig):
    """Gives each shape key of an `actor` a vertex of its own, and each of its bones a triangle."""
    head = bpy.data.objects[f"{rig.name} Head"]
    names = head.data.shape_keys.key_blocks.keys()[1:]
    corners = [(0, 0, 0), (0.02, 0, 0), (0, -0.02, 0.02)]
    places = [(0.05 * (number % 5), -0.3, 1.5 + 0.06 * (number // 5)) for number in range(len(names))]
    places += [(tail[0] * 5, tail[1] - 0.1, tail[2] + 0.3) for *_, tail in BONES.values()]
    head.data = bpy.data.meshes.new("Face")
    points = [[a + b for a, b in zip(place, corner, strict=True)] for place in places for corner in corners]
    head.data.from_pydata(points, [], [range(first, first + 3) for first in range(0, len(points), 3)])
    head.shape_key_add(name="Basis")
    for number, name in enumerate(names):
        key = head.shape_key_add(name=name, from_mix=False)
        key.value = 0
        key.data[3 * number].co.y -= 0.02
    head.modifiers.new("Armature", "ARMATURE").object = rig
    for number, bone in enumerate(BONES, len(names)):
        own = [*range(3 * number, 3 * number + 3), *(range(3 * len(names)) if bone == "Head" else ())]
        head.vertex_groups.new(name=bone).add(own, 1, "REPLACE")
    add("Scenery", bpy.data.meshes.new("Scenery"))
    return rig


@pytest.fixture
def ann(scene):
    return flesh(actor(x=0.5, turn=20))


@pytest.fixture
def strips(ann, tmp_path):
    """Ann's two lines, of three seconds from frames 11 and 131. They are not baked."""
    texts = {"hello": "map too map sea map", "bye": "sea map too"}
    found = [add_strip(tmp_path, name, 11 + 120 * (name == "bye"), seconds=3, **line_of(texts[name])) for name in texts]
    for strip in found:
        strip.lipsync_speaker = ann
    return found


@pytest.fixture
def baked(ann, strips):
    strips[0].lipsync_emotion = "angry"
    api.bake_dialogue(ALIVE)
    return ann
