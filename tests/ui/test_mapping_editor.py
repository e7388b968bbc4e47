import bpy
import pytest
from rig_scenes import OCULUS, armature, corner, key, mesh, new_file, over, play

import lipsync_addon
from lipsync_addon import api
from lipsync_addon.blender.rig import end_preview, find_rig, preset_names
from lipsync_addon.ui.mapping.state import state_of

ops = bpy.ops.lipsync


@pytest.fixture(autouse=True)
def _enabled(tmp_path, monkeypatch):
    (tmp_path / "config").mkdir()
    monkeypatch.setenv("BLENDER_USER_CONFIG", str(tmp_path / "config"))
    new_file()
    lipsync_addon.register()
    yield
    lipsync_addon.unregister()


def chosen(obj):
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)
    return obj


def editor():
    return bpy.context.scene.lipsync_mapping_editor


def map_unknown_rig():
    head = chosen(mesh("Head", ['ぱか "1"', "smile"]))
    editor().viseme = "aa"
    ops.add_target(kind="shape_key", target='ぱか "1"')
    editor().weights[0] = 0.5
    return head


@pytest.mark.every_version
def test_an_unknown_rig_is_mapped_in_the_panel_and_stays_mapped_after_a_reload(tmp_path):
    map_unknown_rig()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    head = bpy.data.objects["Head"]
    play(head, "aa", "E")
    assert over([0, 1, 2], lambda: corner(head).z) == pytest.approx([0, 0.5, 0.3])


def test_an_edit_starts_from_what_was_detected_and_can_be_dropped():
    head = chosen(mesh("Head", OCULUS))
    editor().viseme = "E"
    ops.remove_target(index=0)
    assert find_rig(head).unmatched == ("E", "tongue_up")
    ops.detect_mapping()
    assert find_rig(head).unmatched == ("tongue_up",)


@pytest.mark.parametrize("then", ["reload", "export", "rename"])
def test_an_edited_movement_is_kept_while_an_edited_viseme_plays(tmp_path, then):
    head = chosen(mesh("Head", ["jawOpen", "mouthClose", "mouthFunnel", "mouthPucker"]))
    ops.use_preset(name="ARKit 52")
    jaw, take = "jawOpen", api.Take(cues=(api.Cue(0.2, 0.8, "aa"),))

    def widest():
        api.bake(head, take, start=0)
        return max(over(range(24), lambda: key(head, jaw).value))

    editor().viseme = "[jaw]"
    editor().weights[0] = 0.2
    by_movements = widest()
    editor().viseme = "aa"
    editor().weights[0] = 0.9
    by_visemes = widest()
    assert by_visemes > 2 * by_movements > 0

    if then == "reload":
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
        head = bpy.data.objects["Head"]
    elif then == "export":
        ops.export_preset(filepath=str(tmp_path / "Mine.json"))
        ops.detect_mapping()
        ops.import_preset(filepath=str(tmp_path / "Mine.json"))
    else:
        key(head, "jawOpen").name = jaw = "gape"
    assert widest() == pytest.approx(by_visemes)
    ops.preview_viseme(viseme="[jaw]")
    assert key(head, jaw).value == pytest.approx(0.2)
    editor().plays_movements = True
    assert widest() == pytest.approx(by_movements)


def test_a_preset_that_matches_nothing_leaves_the_mapping_alone():
    head = chosen(mesh("Head", [*OCULUS, "jawOpen"]))
    ops.use_preset(name="Jaw only")
    with pytest.raises(RuntimeError, match="looked for ん"):
        ops.use_preset(name="MMD")
    assert find_rig(head).label == "Jaw only"


def test_a_saved_preset_finds_its_rig_in_another_file(tmp_path):
    map_unknown_rig()
    ops.save_preset(name="Kaori / 口")
    assert len(list((tmp_path / "config" / "lipsync_presets").iterdir())) == 1
    new_file()
    assert find_rig(mesh("Face", ['ぱか "1"'])).label == "Kaori / 口"
    assert find_rig(mesh("Known", ['ぱか "1"', *OCULUS])).label == "Oculus / Ready Player Me"


def test_importing_never_replaces_a_different_preset_of_the_same_name(tmp_path):
    head = map_unknown_rig()
    ops.export_preset(filepath=str(tmp_path / "Mine.json"))
    editor().weights[0] = 0.9
    ops.save_preset(name="Mine")
    for _ in range(2):
        ops.import_preset(filepath=str(tmp_path / "Mine.json"))
    assert [name for name in preset_names() if name.startswith("Mine")] == ["Mine", "Mine 2"]
    assert (find_rig(head).label, editor().weights[0]) == ("Mine 2", 0.5)


def test_importing_a_bad_file_names_the_field(tmp_path):
    chosen(mesh("Head", OCULUS))
    (tmp_path / "bad.json").write_text('{"version": 1, "visemes": {"aa": {"x": "wide"}}}')
    with pytest.raises(RuntimeError, match=r"bad\.json: visemes\.aa\.x must be a number"):
        ops.import_preset(filepath=str(tmp_path / "bad.json"))
    assert "bad" not in preset_names()


@pytest.mark.every_version
def test_capturing_takes_the_selected_bones_pose_and_puts_them_back():
    rig = chosen(armature("Rig", ["lip"]))
    assert not ops.capture_pose.poll()
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="SELECT")
    with pytest.raises(RuntimeError, match="No selected bone of 'Rig' is posed"):
        ops.capture_pose()
    rig.pose.bones["lip"].location.x = 0.25
    ops.capture_pose()
    ops.preview_viseme(viseme="aa")
    assert rig.pose.bones["lip"].location.x == 0.25
    end_preview()
    assert rig.pose.bones["lip"].location.x == 0


@pytest.mark.every_version
def test_a_preview_shows_over_baked_keys_and_is_gone_on_the_next_frame():
    head = chosen(mesh("Head", OCULUS[1:]))
    play(head, {"oh": 0.25}, {"oh": 0.5})
    bpy.context.scene.frame_set(1)
    ops.preview_viseme(viseme="aa")
    assert (corner(head).z, key(head, "viseme_oh").value) == (1, 0)
    assert over([2], lambda: corner(head).z) == [0.5]


def test_a_preview_is_not_saved(tmp_path):
    head = chosen(mesh("Head", OCULUS))
    key(head, "viseme_oh").value = 0.25
    ops.preview_viseme(viseme="aa")
    ops.preview_viseme(viseme="PP")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    keys = bpy.data.shape_keys[0]
    assert {block.name: block.value for block in keys.key_blocks[1:] if block.value} == {"viseme_oh": 0.25}
    assert keys.animation_data is None


def test_a_preview_does_not_get_into_a_bake(tmp_path):
    head = chosen(mesh("Head", OCULUS[1:]))
    (tmp_path / "line.csv").write_text("time,oh\n0,0\n0.5,1\n1,0\n")
    ops.preview_viseme(viseme="aa")
    api.bake(head, tmp_path / "line.csv")
    assert key(head, "viseme_aa").value == 0
    assert over([-10, 13, 100], lambda: corner(head).z) == pytest.approx([0, 1, 0], abs=0.02)


def test_the_panel_reports_a_damaged_mapping_instead_of_raising():
    head = chosen(mesh("Head", OCULUS))
    head["lipsync_mapping"] = "{"
    assert "not valid JSON" in str(state_of(head).error)
    ops.detect_mapping()
    assert state_of(head).error is None
