"""What 3.0 saved in Blender 4.5, with Controls and Face.

Ann says a, with a blink and a laugh that were directed, two emotions, and a polished Jaw on frame 30. Suzanne got her
face from marks, and her line b is locked.
"""

from pathlib import Path

import bpy
import pytest
from rig_scenes import evaluated

from lipsync_addon import api
from lipsync_addon.blender.rig.character import board_of
from lipsync_addon.mapping.library import read_preset
from lipsync_addon.pipeline.status import Status
from lipsync_addon.ui.state import overview

STORED = Path(__file__).resolve().parents[1] / "stored"


@pytest.fixture
def saved(scene):
    bpy.ops.wm.open_mainfile(filepath=str(STORED / "release3_controls.blend"), load_ui=False)
    return bpy.context.scene


def at(frame, obj):
    bpy.context.scene.frame_set(frame)
    return evaluated(obj)


@pytest.mark.every_version
def test_settings_directions_and_polish_open_and_last_through_a_bake(saved):
    settings, strip = saved.lipsync, saved.sequence_editor.strips["a"]
    assert (settings.scope, settings.controls, settings.key_density) == ("LINE", True, 0.75)
    assert (strip.lipsync_emotion, strip.lipsync_second_emotion, strip.lipsync_second_amount) == ("angry", "sad", 0.5)
    lines = {name: (line.status, line.polished) for name, line in overview(bpy.context).lines.items()}
    assert lines == {"a": (Status.BAKED, True), "b": (Status.LOCKED, False)}
    assert api.bake_dialogue(redo=True).lines == 1
    board, take = board_of(bpy.data.objects["Ann"]), api.edit(strip="a").take
    assert at(30, board).pose.bones["Jaw"].location.x == pytest.approx(0.875)
    assert max(at(frame, board).pose.bones["Blink"].location.x for frame in range(47, 54)) > 0.9
    assert [each.kind for each in take.vocalisations] == ["laugh"]


def test_a_made_face_speaks_and_keeps_its_marks(saved):
    head = bpy.data.objects["Suzanne"]
    keys = head.data.shape_keys
    assert max(at(frame, keys).key_blocks["Controls: viseme_PP"].value for frame in range(111, 160)) > 0.9
    assert len(head["lipsync_marks"]) > 0


def test_a_preset_keeps_its_sounds_and_its_face():
    preset = read_preset(STORED / "version3.json")
    assert [target.name for target in (*preset.visemes["/l/"], *preset.face["[blink]"])] == ["tongueTip", "lidsShut"]
    assert preset.face["[head_tilt]"] == ()
