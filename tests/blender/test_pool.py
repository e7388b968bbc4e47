"""Long sounds and scenes of many are heard in several Blenders, with the result that one gives."""

import sys
import wave
from pathlib import Path

import bpy
import pytest
from shots import person

from lipsync_addon import api
from lipsync_addon.blender.process import pool, worker
from lipsync_addon.blender.scene.strips import own_lines
from lipsync_addon.blender.storage.takes import Takes

SAMPLES = Path(__file__).parents[2] / "sample_assets"


@pytest.fixture
def started(monkeypatch):
    """The workers that were started, where two seconds of sound are worth one."""
    workers, start = [], worker.Worker.__init__
    monkeypatch.setattr(pool, "SECONDS_A_WORKER", 2)
    monkeypatch.setattr(pool, "cores", lambda: 2)

    def record(self, *given, **named):
        start(self, *given, **named)
        workers.append(self)

    monkeypatch.setattr(worker.Worker, "__init__", record)
    return workers


@pytest.fixture(scope="module")
def alone():
    return {name: api.analyse(SAMPLES / f"{name}.wav").cues for name in ("english", "japanese")}


def cast(scene, *paths):
    character = person()
    for number, path in enumerate(paths):
        strip = scene.sequence_editor_create().strips.new_sound(path.stem, str(path), 1, 1 + 300 * number)
        strip.lipsync_speaker = character


@pytest.mark.program
def test_a_long_sound_is_shared_by_its_windows(started, tmp_path, monkeypatch):
    with wave.open(str(SAMPLES / "english.wav")) as line, wave.open(str(tmp_path / "long.wav"), "w") as long:
        long.setparams(line.getparams())
        long.writeframes(3 * line.readframes(line.getnframes()))
    shared = api.analyse(tmp_path / "long.wav").cues
    monkeypatch.setattr(pool, "cores", lambda: 1)
    assert shared == api.analyse(tmp_path / "long.wav").cues
    assert len(started) == 2
    assert not any(each.folder.exists() for each in started)


@pytest.mark.program
def test_a_scene_is_shared_by_its_sounds(scene, alone, started):
    cast(scene, *(SAMPLES / f"{name}.wav" for name in alone))
    assert api.bake_dialogue().lines == 2
    assert {line.name: Takes().cues(line) for line in own_lines(scene)} == alone
    assert len(started) == 2


@pytest.mark.program
def test_a_bad_sound_in_a_worker_is_named_and_nothing_is_baked(scene, tmp_path, started):
    cut = tmp_path / "cut.wav"
    cut.write_bytes((SAMPLES / "japanese.wav").read_bytes()[:-40_000])
    cast(scene, SAMPLES / "english.wav", cut)
    with pytest.raises(api.LipSyncError, match=r"cut\.wav: the sound is cut short"):
        api.bake_dialogue()
    assert len(started) == 2
    assert not bpy.data.actions
    assert not any(each.folder.exists() for each in started)


@pytest.mark.parametrize("command", [["no such program"], [sys.executable, "--version"]])
def test_where_no_second_blender_starts_one_does_it_all(scene, alone, started, monkeypatch, command):
    tried = []
    monkeypatch.setattr(worker, "_command", lambda _: tried.append(command) or command)
    cast(scene, *(SAMPLES / f"{name}.wav" for name in alone))
    assert api.bake_dialogue().lines == 2
    assert {line.name: Takes().cues(line) for line in own_lines(scene)} == alone
    assert tried


def test_a_batch_worker_keeps_to_its_one_core(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert pool.cores() == 1
