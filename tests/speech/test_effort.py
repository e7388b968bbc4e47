"""The effort of the sample voices, and of made-up whispers and shouts."""

import wave
from pathlib import Path

import numpy as np
import pytest

from lipsync_addon.core.timeline import Cue, Take
from lipsync_addon.speech import analyse
from lipsync_addon.speech.effort import measure_effort
from lipsync_addon.speech.features import measure, wide_bands
from lipsync_addon.speech.pitch import track

SAMPLES = Path(__file__).resolve().parents[2] / "sample_assets"
RATE = 16000


def syllables(hertz, formants, tilt, rate=RATE):
    """A second of three syllables and half a second of quiet. No pitch makes them breath. `tilt` is in dB an octave."""
    times, bins = np.arange(rate) / rate, np.arange(rate // 2 + 1)
    if hertz:
        source = (bins % hertz == 0) * (bins > 0)
    else:
        source = np.fft.rfft(np.random.default_rng(0).normal(size=rate)) * (bins > 300)
    resonances = sum(1 / (1 + ((bins - formant) / 200) ** 2) for formant in formants)
    sound = np.fft.irfft(source * resonances * np.maximum(bins, 100) ** (tilt / 6)) * np.sin(3 * np.pi * times) ** 2
    return np.pad(sound * 0.05 / sound.std(), (0, rate // 2))


WHISPER = (0, (800, 1500, 2700), 0)
SPOKEN = (120, (500, 1400, 2500), -6)
CHILD = (300, (600, 1900, 3200), -9)
SHOUT = (320, (900, 1500, 2700), 0)


def effort_of(samples, rate, take):
    wide = wide_bands(measure(samples, rate, 0, round(100 * len(samples) / rate))[0])
    return measure_effort(wide, Take(take.cues, pitch=track(samples, rate)))


def efforts(samples, rate=RATE):
    """In the middle of each phrase of `syllables`."""
    starts = np.arange(0, len(samples) / rate, 1.5)
    effort = effort_of(samples, rate, Take(tuple(Cue(start, start + 1, "aa") for start in starts)))
    return np.interp(starts + 0.5, effort.times, effort.values).tolist()


@pytest.mark.parametrize(("gain", "rate"), [(1, RATE), (0.01, RATE), (1, 8000), (1, 44100)])
def test_each_phrase_is_judged_by_its_voice_and_not_its_gain(gain, rate):
    samples = np.concatenate([syllables(*voice, rate) for voice in (SPOKEN, WHISPER, SHOUT, CHILD)])
    assert efforts(samples * gain, rate) == pytest.approx([0, -1, 1, 0], abs=0.05)


def test_a_voice_drowned_in_hiss_is_no_whisper():
    samples = syllables(*SPOKEN)
    assert efforts(samples + np.random.default_rng(0).normal(0, 0.2, len(samples))) == [0]


def test_a_lone_hiss_is_no_whisper():
    assert not effort_of(syllables(*WHISPER), RATE, Take((Cue(0, 1, "SS"),))).values.any()


@pytest.mark.parametrize("name", ["english", "japanese"])
@pytest.mark.parametrize("band", [(0, 24000), (300, 3400)])
def test_ordinary_speech_stays_at_zero_by_telephone_too(name, band):
    with wave.open(str(SAMPLES / f"{name}.wav")) as file:
        samples, rate = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768, file.getframerate()
    hertz = np.fft.rfftfreq(len(samples), 1 / rate)
    samples = np.fft.irfft(np.fft.rfft(samples) * ((hertz >= band[0]) & (hertz <= band[1])))
    effort = analyse(samples, rate).effort
    assert effort.times[-1] >= len(samples) / rate
    assert np.abs(effort.values).max() < 0.1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cues", [None, (), (Cue(0, 0.001, "aa"),), (Cue(0, 5, "aa"), Cue(9, 10, "E"))])
@pytest.mark.parametrize("seconds", [0, 1])
def test_silence_has_no_effort(cues, seconds):
    assert set(effort_of(np.zeros(seconds * RATE), RATE, Take(cues)).values) == {0}
