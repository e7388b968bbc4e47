"""The language of a transcript, where the artist sets it."""

from pathlib import Path

import bpy
import pytest
from shots import person, reopen

from lipsync_addon import api
from lipsync_addon.blender.scene.strips import own_lines
from lipsync_addon.blender.storage.takes import Takes
from lipsync_addon.cli import main

SAMPLE = Path(__file__).parents[2] / "sample_assets/japanese.wav"
WORDS = SAMPLE.with_suffix(".transcript").read_text("utf-8")


def followed(scene):
    (line,) = own_lines(scene)
    return any(not isinstance(word, api.Guess) for word in Takes().heard(line)().words)


def test_a_language_that_is_set_outdates_the_line_and_is_saved(scene, tmp_path):
    strip = scene.sequence_editor_create().strips.new_sound("Line", str(SAMPLE), 1, 1)
    strip.lipsync_speaker = person()
    text = strip.sound.lipsync_transcript = bpy.data.texts.new("Words")
    text.from_string(WORDS)
    assert (api.bake_dialogue().lines, followed(scene)) == (1, True)
    text.lipsync_language = "ja"
    assert (api.bake_dialogue().lines, followed(scene)) == (1, True)
    reopen(tmp_path)
    assert (bpy.data.texts["Words"].lipsync_language, api.bake_dialogue().lines) == ("ja", 0)


def test_the_language_reaches_the_reading_from_every_way_in(scene, tmp_path, monkeypatch):
    from lipsync_addon.speech import analysis

    asked, read = [], analysis.read
    monkeypatch.setattr(analysis, "read", lambda text, language: (asked.append(language), read(text, language))[1])
    person()
    api.bake("Ann", SAMPLE, transcript=WORDS, language="zh")
    options = ["--to", "labels", "--output-dir", str(tmp_path), "--transcripts", "--transcript-language", "JA"]
    assert main(["convert", str(SAMPLE), *options]) == 0
    options = ["--output", str(tmp_path / "a.blend"), "--transcript", str(SAMPLE.with_suffix(".transcript"))]
    assert main(["bake", str(SAMPLE), "--object", "Ann", *options, "--transcript-language", "ko"]) == 0
    assert asked == ["zh", "ja", "ko"]


def test_an_unknown_language_is_named(scene):
    person()
    with pytest.raises(api.LipSyncError, match="Unknown transcript language klingon"):
        api.bake("Ann", SAMPLE, transcript=WORDS, language="klingon")
    assert not bpy.data.actions
