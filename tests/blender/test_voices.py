"""One recording, several characters."""

import wave

import bpy
import numpy as np
import pytest
from shots import add_strip, all_keys, cut, is_said, person, reopen, shown, slide
from spoken import two_voices

from lipsync_addon import api, cli
from lipsync_addon.api import LipSyncError
from lipsync_addon.batch.jobs import read_jobs
from lipsync_addon.blender import sample
from lipsync_addon.cli.batch import bake_parser

ops = bpy.ops.lipsync
TURNS = (range(14, 30), range(62, 78), range(110, 118))
RATE = 16000


def talks(name, turns=TURNS):
    return [bool(shown(frames, f"{name} Head").max() > 0.3) for frames in turns]


@pytest.fixture
def strip(scene, tmp_path):
    person("Ann"), person("Bob")
    return add_strip(tmp_path, "talk", seconds=6, **two_voices())


@pytest.fixture
def line(strip):
    line = api.edit(strip="talk")
    line.cast(1, "Ann")
    line.cast(2, "Bob")
    api.bake_dialogue()
    return line


def speech(name, seconds):
    with wave.open(str(sample.FOLDER / f"{name}.wav")) as file:
        samples, rate = np.frombuffer(file.readframes(file.getnframes()), "<i2"), file.getframerate()
    return np.interp(np.arange(seconds * RATE) * rate / RATE, np.arange(len(samples)), samples, right=0)


def write(path, *channels):
    with wave.open(str(path), "wb") as file:
        file.setparams((len(channels), 2, RATE, 0, "NONE", ""))
        file.writeframes(np.column_stack(channels).astype("<i2").tobytes())
    return path


@pytest.mark.every_version
def test_each_character_says_its_own_turns_through_cuts_and_saving(strip, line, tmp_path):
    assert (talks("Ann"), talks("Bob")) == ([True, False, True], [False, True, False])
    slide(cut(strip, 50), 100)
    reopen(tmp_path)
    api.bake_dialogue()
    turns = (TURNS[0], *([frame + 100 for frame in frames] for frames in TURNS[1:]))
    assert (talks("Ann", turns), talks("Bob", turns)) == ([True, False, True], [False, True, False])
    assert api.bake_dialogue().lines == 0


def test_a_turn_or_a_word_given_to_the_other_voice_moves_to_the_other_mouth_at_once(scene, line):
    scene.frame_current = 112
    ops.give_turn(voice="2")
    assert (talks("Ann"), talks("Bob")) == ([True, False, False], [False, True, True])
    line.give(line.take.words[2], 1)
    assert is_said("ou", range(62, 70))
    assert not is_said("ou", range(74, 82))
    assert api.bake_dialogue().lines == 0


def test_a_character_that_loses_its_last_turn_falls_still(line):
    line.give(line.take.turns[1], 1)
    assert (talks("Ann"), talks("Bob")) == ([True] * 3, [False] * 3)
    line.give(line.take.turns[1], 2)
    api.bake_dialogue()
    assert (talks("Ann"), talks("Bob")) == ([True, False, True], [False, True, False])


def test_the_strip_s_speaker_says_what_is_left_over_and_all_once_the_voices_are_joined(strip):
    strip.lipsync_speaker = bpy.data.objects["Ann"]
    api.edit(strip="talk").cast(2, "Bob")
    api.bake_dialogue()
    assert (talks("Ann"), talks("Bob")) == ([True, False, True], [False, True, False])
    ops.unsplit()
    api.bake_dialogue()
    assert (talks("Ann"), talks("Bob")) == ([True] * 3, [False] * 3)


def test_hearing_a_voice_goes_from_turn_to_turn(scene, line):
    frames = [ops.hear_voice(voice="1") and scene.frame_current for _ in range(3)]
    assert frames == [23, 114, 23]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"voices": 2}, "from 1 to 2"),
        ({"voices": 2, "voice": 3}, "from 1 to 2"),
        ({"voices": 99, "voice": 1}, "from 1 to 8"),
        ({"voice": "Eve"}, "no voice 'Eve': it has 1, 2"),
        ({"channel": "top"}, "left, right or both"),
        ({"line_style": "loud"}, "Unknown style"),
        ({"line_strength": float("nan")}, "from 0 to 2"),
    ],
)
def test_a_wrong_direction_is_named_and_changes_nothing(line, options, cause):
    before = all_keys()
    with pytest.raises(LipSyncError, match=cause):
        api.bake("Ann", strip="talk", **options)
    assert api.bake_dialogue().lines == 0
    assert all_keys() == before


def test_names_in_the_transcript_give_the_turns_to_the_characters_of_those_names(scene):
    person("Ann"), person("Bob")
    strip = scene.sequence_editor_create().strips.new_sound("talk", str(sample.SPEECH), 1, 1)
    first, second = sample.SPEECH.with_suffix(".transcript").read_text().split("Give")
    strip.sound.lipsync_transcript = bpy.data.texts.new("Words")
    strip.sound.lipsync_transcript.write(f"BOB: {first}\nANN: Give{second}")
    ops.split_by_speaker()
    ops.bake()
    turns = range(8, 44), range(60, 150)
    assert (talks("Bob", turns), talks("Ann", turns)) == ([True, False], [False, True])


def test_the_command_line_splits_a_sound_by_its_voices(scene, tmp_path):
    person("Ann"), person("Bob")
    sound = write(tmp_path / "talk.wav", np.concatenate([speech("english", 7), speech("japanese", 7)]))
    for name, voice in (("Ann", "1"), ("Bob", "2")):
        arguments = ["bake", str(sound), "--object", name, "--voices", "2", "--voice", voice]
        assert cli.main([*arguments, "--output", str(tmp_path / "out.blend")]) == 0
    turns = range(8, 150), range(175, 290)
    assert (talks("Ann", turns), talks("Bob", turns)) == ([True, False], [False, True])
    assert cli.main([*arguments[:-2], "--output", str(tmp_path / "out.blend")]) == 2


def test_two_strips_of_one_stereo_sound_each_take_a_side(scene, tmp_path):
    hello, silence = speech("english", 2), np.zeros(2 * RATE)
    sound = write(tmp_path / "sides.wav", np.concatenate([hello, silence]), np.concatenate([silence, hello]))
    for number, (name, side) in enumerate((("Ann", "left"), ("Bob", "right")), 1):
        strip = scene.sequence_editor_create().strips.new_sound(side, str(sound), number, 1)
        strip.lipsync_speaker, strip.lipsync_channel = person(name), side
    api.bake_dialogue()
    turns = range(8, 44), range(58, 92)
    assert (talks("Ann", turns), talks("Bob", turns)) == ([True, False], [False, True])


def test_a_jobs_file_has_a_column_for_each_direction(tmp_path):
    header = "Blend,Source,Object,Output,Voices,Voice,Channel,Line Strength,Line Style"
    (tmp_path / "jobs.csv").write_text(f"{header}\nin.blend,a.wav,Ann,out.blend,2,1,Left,0.5,Anime\n")
    (job,), notes = read_jobs(tmp_path / "jobs.csv", bake_parser(), None)
    options = bake_parser().parse_args(job.arguments)
    given = options.voices, options.voice, options.channel, options.line_strength, options.line_style
    assert (given, notes) == ((2, "1", "left", 0.5, "anime"), [])
