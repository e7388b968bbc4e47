"""Telling one take from another by the sample's real speech, and keeping its analysis."""

import wave
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from lipsync_addon.core.same_take import Outline, as_before, delay_of
from lipsync_addon.core.timeline import Signal, Take
from lipsync_addon.speech.analysis import analyse

with wave.open(str(Path(__file__).resolve().parents[2] / "sample_assets" / "english.wav")) as file:
    RATE = file.getframerate()
    SPEECH = np.frombuffer(file.readframes(-1), "<i2")[:: file.getnchannels()] / 32768
LINE, OTHER_LINE = SPEECH[: 3 * RATE], SPEECH[3 * RATE : 6 * RATE]
SAMPLES = np.arange(len(LINE))


def heard(samples):
    return Take.unpacked(analyse(samples.astype(np.float32), RATE).packed())


@cache
def first():
    return heard(LINE)


def delay(new, old=None):
    return delay_of(Outline(new), Outline(old or first()))


def compressed():
    loudness = np.sqrt(np.convolve(LINE**2, np.ones(RATE // 50) * 50 / RATE, "same"))
    return LINE / np.maximum(loudness / 0.03, 1) ** 0.5


@pytest.mark.parametrize(
    ("samples", "later"),
    [
        (LINE / 4, 0),
        (np.append(np.zeros(round(0.337 * RATE)), LINE), 0.337),
        (np.append(OTHER_LINE, LINE), 3),
        (LINE[RATE // 2 :], -0.5),
        (np.convolve(LINE, [0.3, 0.4, 0.3], "same"), 0),
        (compressed(), 0),
    ],
    ids=["quieter", "lead-in", "after other words", "cut into", "without its hisses", "compressed"],
)
def test_the_same_take_is_found_to_two_milliseconds(samples, later):
    assert delay(heard(samples)) == pytest.approx(later, abs=0.002)


@pytest.mark.parametrize(
    "samples",
    [
        OTHER_LINE,
        np.interp(SAMPLES / 1.03, SAMPLES, LINE),
        np.interp(SAMPLES + 0.03 * RATE * np.sin(4 * SAMPLES / RATE), SAMPLES, LINE),
        np.where(abs(SAMPLES / RATE - 1.6) < 0.2, OTHER_LINE, LINE),
        np.insert(LINE, 2 * RATE, np.zeros(RATE // 5)),
        0 * LINE,
    ],
    ids=["another line", "slower", "uneven", "one word replaced", "a longer pause", "silence"],
)
def test_no_other_reading_passes_for_it(samples):
    assert delay(heard(samples)) is None


def test_the_same_level_at_another_pitch_is_another_take():
    pitch = first().pitch
    assert delay(replace(first(), pitch=Signal(pitch.times, pitch.values * 1.03))) is None


@pytest.mark.parametrize("layers", [("cues", "curves"), ("cues",)])
def test_a_take_of_the_first_release_is_known_by_the_layers_that_it_has(layers):
    old = Take(**{name: getattr(first(), name) for name in layers})
    assert delay(heard(np.append(np.zeros(RATE // 2), LINE)), old) == pytest.approx(0.5, abs=0.005)
    assert delay(heard(OTHER_LINE), old) is None


def test_the_earlier_analysis_stays_between_what_was_added():
    new = heard(np.concatenate([np.zeros(round(0.337 * RATE)), LINE, OTHER_LINE]))
    kept = Take.unpacked(as_before(new, first(), 0.337).packed())
    assert kept.cues[: len(first().cues) - 1] == first().shifted(0.337).cues[:-1]
    assert kept.words[-1] == new.words[-1]
    for signal in (kept.curves, kept.level, kept.pitch, kept.effort):
        assert (np.diff(signal.times) > 0).all()
        assert signal.times[[0, -1]] == pytest.approx([0, 6.337], abs=0.11)
