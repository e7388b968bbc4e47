"""Every container that Blender plays bakes as a strip, in time with its sound."""

import lzma
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from shots import person, shown

from lipsync_addon import api
from lipsync_addon.blender import sample
from lipsync_addon.blender.compat import show_in_sequencer

STORED = Path(__file__).with_name("containers")
WRITTEN = {"wav": "PCM", "flac": "FLAC", "ogg": "VORBIS", "mp3": "MP3"}  # by aud
CONTAINERS = [*WRITTEN, *sorted(path.suffixes[0][1:] for path in STORED.glob("line.*"))]
OTHER_NAMES = {
    "aif": "aiff", "oga": "ogg", "divx": "avi", "xvid": "avi", "m2t": "ts", "mts": "m2ts", "m4v": "mp4",
    "movie": "mov", "mpeg": "mpg", "mpg2": "vob",
}  # fmt: skip
# Pictures alone, a script, and two that ffmpeg cannot write.
LEFT_OUT = {"flc", "gif", "m2v", "avs", "mv", "r3d"}
# Frames by which Blender itself plays a file early. Other codecs delay the sound by a frame at most.
EARLY = {"wma": 1, "wmv": 1.5}
START, FRAMES = 21, range(11, 81)


def made(folder, extension):
    import aud

    path, kind = folder / f"line.{extension}", OTHER_NAMES.get(extension, extension)
    if kind in WRITTEN:
        container, codec = getattr(aud, f"CONTAINER_{kind.upper()}"), getattr(aud, f"CODEC_{WRITTEN[kind]}")
        sound = aud.Sound(str(sample.SPEECH)).limit(0, 2).resample(44100, 1)
        sound.write(str(path), 44100, 1, aud.FORMAT_S16, container, codec, 128000, 1021)
    else:
        (stored,) = STORED.glob(f"line.{kind}*")
        path.write_bytes(lzma.decompress(stored.read_bytes()) if stored.suffix == ".xz" else stored.read_bytes())
    return path


def added(scene, path, as_movie):
    """The sound strips that Add > Movie or Add > Sound makes."""
    scene.render.fps = 25
    scene.sequence_editor_create()
    show_in_sequencer(scene)
    window = bpy.context.window_manager.windows[0]
    window.screen.areas[0].type = "SEQUENCE_EDITOR"
    add = bpy.ops.sequencer.movie_strip_add if as_movie else bpy.ops.sequencer.sound_strip_add
    with bpy.context.temp_override(window=window, area=window.screen.areas[0]):
        add(filepath=str(path), frame_start=START)
    return [strip for strip in scene.sequence_editor.strips if strip.type == "SOUND"]


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    return api.analyse(made(tmp_path_factory.mktemp("wav"), "wav"))


def assert_bakes_in_time(strip, take, extension):
    api.bake(person("Ann"), strip=strip.name)
    api.bake(person("Bob"), take, start=START)
    baked, expected = shown(FRAMES), shown(FRAMES, "Bob Head")
    likeness = {early: np.corrcoef(np.roll(baked, early, 0).flat, expected.flat)[0, 1] for early in range(-8, 9)}
    assert max(likeness, key=likeness.get) == pytest.approx(EARLY.get(extension, 0), abs=1)
    assert max(likeness.values()) > 0.7


def test_no_extension_that_blender_lists_is_forgotten():
    listed = {extension[1:] for extension in bpy.path.extensions_audio | bpy.path.extensions_movie}
    assert listed <= {*CONTAINERS, *OTHER_NAMES, *LEFT_OUT}


@pytest.mark.parametrize("extension", [*OTHER_NAMES, *CONTAINERS])
def test_a_strip_bakes(scene, tmp_path, take, extension):
    is_movie = f".{extension}" in bpy.path.extensions_movie - bpy.path.extensions_audio
    (strip,) = added(scene, made(tmp_path, extension), is_movie)
    assert_bakes_in_time(strip, take, extension)


@pytest.mark.parametrize("extension", CONTAINERS)
def test_a_packed_strip_bakes_without_its_file(scene, tmp_path, take, extension):
    (strip,) = added(scene, path := made(tmp_path, extension), as_movie=False)
    strip.sound.pack()
    path.unlink()
    assert_bakes_in_time(strip, take, extension)


@pytest.mark.program
def test_each_track_of_a_packed_movie_has_its_own_mouth(scene, tmp_path):
    path = Path(shutil.copy(STORED.with_name("two_tracks.mkv"), tmp_path))
    strips = added(scene, path, as_movie=True)  # Blender 4.5 adds only the first
    for strip in strips:
        strip.lipsync_speaker = person(strip.name)
        strip.sound.pack()
    path.unlink()
    api.bake_dialogue()
    speaking = np.array([shown(range(150), f"{strip.name} Head").any(axis=1) for strip in strips])
    assert speaking.any(axis=1).all()
    assert speaking.sum(axis=0).max() == 1
