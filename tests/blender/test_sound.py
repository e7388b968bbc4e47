import re
import shutil
import struct
import sys
import wave
from itertools import zip_longest
from pathlib import Path

import bpy  # noqa: F401  (the wheel has aud only after bpy)
import pytest

from lipsync_addon.blender.audio.decoding import BLOCK_SIZES, TAIL, analyse_file
from lipsync_addon.core.messages import LipSyncError

SAMPLE = Path(__file__).parents[2] / "sample_assets" / "english.wav"
FORMATS = {"wav": "PCM", "flac": "FLAC", "ogg": "VORBIS", "mp3": "MP3"}


def closures(path, stream=0):
    take = analyse_file(path, SAMPLE.with_suffix(".transcript").read_text("utf-8"), stream=stream)
    return [(cue.start + cue.end) / 2 for cue in take.cues if cue.viseme == "PP"]


def write_wav(path, samples, rate):
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    return path


def sample_at(rate):
    import aud

    return aud.Sound(str(SAMPLE)).resample(rate, 2).data()


def encoded(folder, kind):
    import aud

    path, container = folder / f"台詞.{kind}", getattr(aud, f"CONTAINER_{kind.upper()}")
    sound = aud.Sound.buffer(sample_at(44100), 44100)
    sound.write(str(path), 44100, 1, aud.FORMAT_S16, container, getattr(aud, f"CODEC_{FORMATS[kind]}"), 128000, 1021)
    return path


@pytest.fixture(scope="module")
def expected():
    times = closures(SAMPLE)
    assert len(times) == 8
    return pytest.approx(times, abs=0.021)


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_is_heard_in_sync(tmp_path, expected, kind):
    assert closures(encoded(tmp_path, kind)) == expected


@pytest.mark.parametrize(("rate", "gains"), [(96000, [1, -1]), (48000, [0, 0.05]), (48000, [0, 0, 1, 0, 0, 0])])
def test_the_voice_may_be_in_any_channel(tmp_path, expected, rate, gains):
    assert closures(write_wav(tmp_path / "a.wav", sample_at(rate) * gains, rate)) == expected


@pytest.mark.every_version
def test_a_length_that_fills_the_last_block_is_read_whole(tmp_path):
    length = 20 * BLOCK_SIZES[0] - TAIL
    take = analyse_file(write_wav(tmp_path / "a.wav", sample_at(16000)[:length], 16000))
    assert len(take.curves.times) == round(length / 160)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.every_version
def test_a_truncated_file_is_refused(tmp_path, kind):
    path = encoded(tmp_path, kind)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(LipSyncError, match=f"台詞.{kind}: the sound is cut short"):
        analyse_file(path)


def test_a_streamed_wav_has_no_length_and_is_whole(tmp_path, expected):
    path = write_wav(tmp_path / "a.wav", sample_at(16000), 16000)
    data = bytearray(path.read_bytes())
    data[4:8] = data[40:44] = b"\xff" * 4
    path.write_bytes(data)
    assert closures(path) == expected


@pytest.mark.parametrize(("content", "cause"), [(None, "missing"), (b"", "empty"), (b"time,aa\n" * 99, "not a sound")])
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "line.wav"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(LipSyncError, match=f"line.wav: .*{cause}"):
        analyse_file(path)


def test_five_hours_are_refused(tmp_path):
    size, path = 5 * 3600 * 8000, tmp_path / "long.wav"
    with path.open("wb") as file:
        file.write(
            struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", size + 36, b"WAVEfmt ", 16, 1, 1, 8000, 8000, 1, 8, b"data", size)
        )
        file.truncate(size + 44)
    with pytest.raises(LipSyncError, match=r"long\.wav: .*longer than 4 hours"):
        analyse_file(path)


def test_a_blender_without_aud_says_so(monkeypatch):
    monkeypatch.setitem(sys.modules, "aud", None)
    with pytest.raises(LipSyncError, match="no 'aud' module"):
        analyse_file(SAMPLE)


def test_each_track_of_a_file_is_heard_by_itself(tmp_path, expected):
    import aud

    tracks = []
    for delay in (1, 0):
        path, sound = tmp_path / f"{delay}.ogg", aud.Sound.buffer(sample_at(44100), 44100).delay(delay)
        sound.write(str(path), 44100, 1, aud.FORMAT_S16, aud.CONTAINER_OGG, aud.CODEC_VORBIS, 128000, 1021)
        tracks.append(re.split(b"(?=OggS\0)", path.read_bytes())[1:])
    # Ogg holds several tracks as their pages in turn.
    (tmp_path / "both.ogg").write_bytes(b"".join(map(b"".join, zip_longest(*tracks, fillvalue=b""))))
    assert [time - 1 for time in closures(tmp_path / "both.ogg")] == expected
    assert closures(tmp_path / "both.ogg", stream=1) == expected


def test_a_sound_longer_than_its_header_says_is_heard_to_its_end(tmp_path, expected):
    data = bytearray(encoded(tmp_path, "flac").read_bytes())
    data[22:26] = (44100).to_bytes(4)  # the count of samples
    (tmp_path / "a.flac").write_bytes(data)
    assert closures(tmp_path / "a.flac") == expected


@pytest.mark.every_version
def test_a_full_temporary_folder_is_named(monkeypatch):
    usage = shutil.disk_usage(SAMPLE)._replace(free=SAMPLE.stat().st_size - 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda _folder: usage)
    with pytest.raises(LipSyncError, match=r"english\.wav: .*temporary folder: No space"):
        analyse_file(SAMPLE)
