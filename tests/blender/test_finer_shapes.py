"""A shape that a rig has for a sound is used for it."""

from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from rig_scenes import add, evaluated, map_to, mesh, over
from shots import reopen, shown

from lipsync_addon import api
from lipsync_addon.blender.rig import end_preview
from lipsync_addon.blender.rig.edit import editing
from lipsync_addon.core.edits import cues as cue_editing
from lipsync_addon.core.timeline import Cue, Phone, Take
from lipsync_addon.mapping.preset import Target

SOUND = Path(__file__).resolve().parents[2] / "sample_assets" / "english.wav"
RHUBARB = list("XABCDEFGH")
BLAIR = ["rest", "AI", "E", "O", "U", "WQ", "L", "FV", "MBP", "etc"]
MICROSOFT = [f"viseme_{number}" for number in range(22)]
LONG_L = "0.00\tX\n0.25\tD\n0.50\tH\n1.00\tD\n1.25\tB\n1.75\tX\n"
N_THEN_L = Take(
    (Cue(0.5, 1.5, "nn"), Cue(1.5, 2, "aa")), phones=(Phone(0.5, 1, "n"), Phone(1, 1.5, "l"), Phone(1.5, 2, "aa"))
)


def bake_text(character, text, folder, motion=None):
    (folder / "take.txt").write_text(text, encoding="utf-8")
    return api.bake(character, folder / "take.txt", start=0, settings=api.Settings(motion or api.Motion()))


def strongest(frames, names, obj="Head"):
    return [names[index] for index in shown(frames, obj, names).argmax(axis=1)]


@pytest.mark.parametrize("motion", [api.Motion(), api.Motion("curves"), api.Motion("sequential"), api.STYLES["anime"]])
def test_rhubarbs_h_plays_under_any_algorithm(scene, tmp_path, motion):
    bake_text(mesh("Head", RHUBARB), LONG_L, tmp_path, motion)
    assert strongest([18, 35], RHUBARB) == ["H", "B"]
    assert shown([18], "Head", ["B"]) == shown([37], "Head", ["H"]) == 0


def test_two_mouths_of_one_viseme_follow_each_other(scene, tmp_path):
    bake_text(mesh("Head", BLAIR), "MohoSwitch1\n1 rest\n7 U\n19 WQ\n31 AI\n37 rest\n", tmp_path)
    assert strongest([12, 24], BLAIR) == ["U", "WQ"]
    assert shown(range(10, 26), "Head", ["U", "WQ"]).sum(axis=1).min() > 0.55


def test_each_of_azures_visemes_moves_its_own_key(scene, tmp_path):
    events = "".join(f"{500 * number},{number % 22}\n" for number in range(23))
    bake_text(mesh("Head", MICROSOFT), "AudioOffset,VisemeId\n" + events, tmp_path)
    assert strongest([12 * number + 4 for number in range(1, 22)], MICROSOFT) == MICROSOFT[1:]


def test_a_drawing_is_shown_for_its_sound(scene, tmp_path):
    root = add("Character")
    mouths = [mesh(f"Mouth_{letter}", parent=root) for letter in RHUBARB]
    bake_text(root, LONG_L, tmp_path)
    seen = over(range(48), lambda: "".join(each.name[-1] for each in mouths if not evaluated(each).hide_render))
    assert {len(letters) for letters in seen} == {1}
    assert seen[15:21] == ["H"] * 6
    assert "H" not in seen[26:]


def test_a_part_with_nothing_for_a_sound_plays_its_viseme(scene):
    root = add("Character")
    mesh("Head", ["n", "a"], root), mesh("Tongue", ["up", "curl"], root)
    map_to(root, nn=[Target("n"), Target("up")], aa=[Target("a")], **{"/l/": [Target("curl")]})
    api.bake(root, N_THEN_L, start=0, settings=api.Settings(api.Motion("sequential")))
    assert shown([18, 30], "Head", ["n"]).tolist() == [[1], [1]]
    assert shown([18, 30], "Tongue", ["up", "curl"]).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("edit", "frames", "expected"),
    [
        (lambda cues: cue_editing.changed(cues, 1, "oh"), [18, 30, 42], "BHE"),
        (lambda cues: cue_editing.changed(cues, 0, "ou"), [18, 30], "FF"),
        (lambda cues: cue_editing.nudged(cues, 0, 0, 0.35), [18, 30, 39], "BHH"),
    ],
    ids=["another cue", "its own cue", "stretched"],
)
def test_sounds_are_stored_with_the_take_and_follow_edited_cues(scene, edit, frames, expected):
    stored = Take.unpacked(N_THEN_L.packed())
    edited = cue_editing.Edits().after(stored.cues, edit(stored.cues)).over(stored)
    api.bake(mesh("Head", RHUBARB), edited, start=0, settings=api.Settings(api.Motion("sequential")))
    assert "".join(strongest(frames, RHUBARB)) == expected


def test_a_sound_moves_every_mouth_of_these_rigs_from_its_stored_analysis(scene, tmp_path):
    rigs = {
        "Fleming": ["AA", "EHSZ", "FV", "IY", "MBP", "NLTDR", "O", "SH", "TH"],
        "Blair": BLAIR,
        "Artist": ["AA", "EE", "IH", "OO", "UU", "B-M", "F-V", "CH", "R"],
    }
    for name, keys in rigs.items():
        mesh(name, keys)
    api.bake("Fleming", SOUND)
    reopen(tmp_path)
    for name, keys in rigs.items():
        api.bake(name, SOUND)
        peaks = shown(range(170), name, keys).max(axis=0)
        assert [key for key, peak in zip(keys, peaks, strict=True) if peak < 0.2] == []


def test_phones_leave_the_study_as_it_was():
    motion = api.Motion("lookahead")
    with_phones, without = api.play(N_THEN_L, motion), api.play(replace(N_THEN_L, phones=()), motion)
    assert list(with_phones.channels) == list(without.channels)
    assert all(np.array_equal(with_phones.channels[name], without.channels[name]) for name in without.channels)


@pytest.mark.parametrize("start", np.arange(4) / 96)
def test_a_short_l_shows_its_own_shape(scene, start):
    cues = (Cue(0.5, 0.7, "E"), Cue(0.7, 0.75, "nn"), Cue(0.75, 1.0, "oh"))
    api.bake(mesh("Head", BLAIR), Take(cues, phones=(Phone(0.7, 0.75, "l"),)).shifted(start), start=0)
    assert shown(range(15, 20), "Head", ["L"]).max() > 0.5


def test_the_row_of_a_sound_is_previewed_and_edited(scene):
    head = bpy.context.view_layer.objects.active = mesh("Head", [*RHUBARB, "tongue"])
    head.select_set(True)
    scene.lipsync_mapping_editor.viseme = "/l/"
    bpy.ops.lipsync.add_target(kind="shape_key", target="tongue")
    editing.preview(head, "/l/")
    assert [key.name for key in evaluated(head).data.shape_keys.key_blocks[1:] if key.value] == ["H", "tongue"]
    end_preview()
