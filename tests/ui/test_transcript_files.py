"""A transcript's file gives the same words when it is opened, dropped or named in a command."""

import json
import shutil

import bpy
import pytest

from lipsync_addon import formats
from lipsync_addon.blender.sample import SPEECH
from lipsync_addon.cli import main
from lipsync_addon.pipeline.transcripts import is_transcript, transcript_beside

ops = bpy.ops.lipsync
SAID = SPEECH.with_suffix(".transcript").read_text().strip()
RECOGNISED = json.dumps({"segments": [{"start": 0, "end": 9, "text": SAID, "speaker": "SPEAKER_00"}]})


@pytest.mark.parametrize("button", ["open_transcript", "use_file"])
def test_a_file_becomes_the_strips_transcript_as_typed(scene, tmp_path, button):
    ops.add_sample()
    (tmp_path / "a.txt").write_bytes("Привет, как твои дела сегодня?".encode("cp1251"))
    getattr(ops, button)(filepath=str(tmp_path / "a.txt"))
    assert scene.sequence_editor.active_strip.sound.lipsync_transcript.as_string() == "Привет, как твои дела сегодня?"
    assert scene.lipsync.source == "STRIP"


def test_a_transcript_without_a_sound_is_refused(scene, tmp_path):
    (tmp_path / "a.json").write_text(RECOGNISED)
    with pytest.raises(RuntimeError, match="choose its sound first"):
        ops.use_file(filepath=str(tmp_path / "a.json"))
    assert (scene.lipsync.filepath, len(bpy.data.texts)) == ("", 0)


@pytest.mark.parametrize(
    ("name", "text", "holds_words"),
    [
        ("a.SRT", "", True),
        ("a.txt", "Hello there.", True),
        ("a.txt", "Ann  0:00\nHello.\n\nBob  0:03\nHi.", True),
        ("a.json", RECOGNISED, True),
        ("a.json", '{"mouthCues": [', False),
        ("a.txt", "0.5\t0.6\tPP\n", False),
        ("a.txt", "0.5\t0.4\tPP\n", False),
    ],
)
def test_words_are_told_from_timing(tmp_path, name, text, holds_words):
    (tmp_path / name).write_text(text)
    assert is_transcript(tmp_path / name) == holds_words
    assert holds_words or transcript_beside(tmp_path / "a.wav") is None


def test_convert_finds_a_recognisers_json_beside_the_sound(tmp_path, capsys):
    sound = shutil.copy(SPEECH, tmp_path / f"a{SPEECH.suffix}")
    (tmp_path / "a.json").write_text(RECOGNISED)
    options = ["--to", "labels", "--output-dir", str(tmp_path / "out"), "--transcripts", "--voice", "SPEAKER_00"]
    assert main(["convert", str(sound), *options]) == 0
    assert capsys.readouterr().out.startswith("Wrote")
    assert formats.read(tmp_path / "out" / "a.txt").cues
