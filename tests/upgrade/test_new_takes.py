"""Takes that earlier formats stored are known again when their sound comes back in another file."""

from pathlib import Path

import aud
import bpy
import numpy as np
import pytest
from shots import is_said, said, series, write_wave

from lipsync_addon import api
from lipsync_addon.blender.compat import strip_frames
from lipsync_addon.blender.storage.takes import Takes
from lipsync_addon.ui.state import overview

pytestmark = pytest.mark.usefixtures("scene")
STORED = Path(__file__).resolve().parents[1] / "stored"


def open_stored(name):
    bpy.ops.wm.open_mainfile(filepath=str(STORED / f"{name}.blend"), load_ui=False)
    return bpy.context.scene.sequence_editor.strips_all


def send_back(strip, folder):
    """A new strip in place of one with a packed sound: quieter, and a quarter of a second, or six frames, later."""
    packed = folder / Path(strip.sound.filepath).name
    packed.write_bytes(strip.sound.packed_file.data)
    samples = aud.Sound(str(packed)).rechannel(1).resample(16000, 1).data()[:, 0]
    path = write_wave(folder / "again.wav", np.append(np.zeros(4000), samples * 26000), 16000)
    strips, name, speaker = bpy.context.scene.sequence_editor.strips, strip.name, strip.lipsync_speaker
    place = strip.channel, round(strip_frames(strip).content_start)
    strips.remove(strip)
    strips.new_sound(name, str(path), *place).lipsync_speaker = speaker


@pytest.mark.parametrize(
    ("name", "mouth", "frame"), [("release1_speech", "Lips", 23), ("release2_directed", "Ann Head", 38)]
)
def test_polish_follows(tmp_path, name, mouth, frame):
    send_back(open_stored(name)["hello"], tmp_path)
    assert "hello is the same take as before" in said(api.bake_dialogue())
    assert series("aa", [frame + 6], mouth) == pytest.approx(0.33)
    assert series("oh", [34], mouth) == pytest.approx(0.7)
    assert not is_said("PP", [26], mouth)


def test_word_edits_turns_and_voices_follow(tmp_path):
    strips = open_stored("release2_directed")
    before = {name: api.edit(strip=name).take for name in ("words", "talk")}
    for name in before:
        (tmp_path / name).mkdir()
        send_back(strips[name], tmp_path / name)
    api.bake_dialogue()
    assert [voice.character.name for voice in strips["talk"].sound.lipsync_voices] == ["Ann", "Bob"]
    for name, take in before.items():
        now = api.edit(strip=name).take.shifted(-0.25)
        for tier in ("cues", "words", "amounts", "turns"):
            assert list(getattr(now, tier)) == [pytest.approx(each, abs=2e-3) for each in getattr(take, tier)]


def test_the_edits_of_a_scene_of_version_2_outlast_it():
    open_stored("release2_directed")
    before, old = Takes().digests, bpy.context.scene
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    bpy.data.scenes.remove(old)
    bpy.data.orphans_purge(do_recursive=True)
    assert Takes().digests == before
    assert any(Takes().stored(digest)[1].has_edits for digest in before)


@pytest.mark.every_version
def test_version_3_opens_with_its_takes_and_what_waits():
    """Ann's line a came back with a lead-in, with a pose on frame 32 now. Her line b was read again, a second later,
    and its pose from frame 117 and the amount of its second word wait. No earlier file is there."""
    open_stored("version3")
    found = overview(bpy.context)
    assert (found.kept, list(found.replaced), len(Takes().versions)) == (["b"], ["b"], 2)
    assert api.bake_dialogue().lines == 0
    assert series("TH", [32]) == pytest.approx(0.7)
    bpy.ops.lipsync.carry_over()
    assert series("TH", [32, 117, 141]) == pytest.approx([0.7, 0, 0.6])
    assert [each.amount for each in api.edit(strip="b").take.amounts] == [0.2]
