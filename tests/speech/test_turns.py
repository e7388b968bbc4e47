"""Who speaks when, in conversations between the two sample voices."""

import wave
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from lipsync_addon.core.timeline import Cue, Take
from lipsync_addon.speech import analyse, matrices
from lipsync_addon.speech.turns import find_turns
from lipsync_addon.speech.turns.grouping import Speech, group

SAMPLES = Path(__file__).resolve().parents[2] / "sample_assets"
RATE = 16000


def recording(name):
    with wave.open(str(SAMPLES / f"{name}.wav")) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")[:: file.getnchannels()].astype(float)
        samples = np.fft.irfft(np.fft.rfft(samples), round(len(samples) * RATE / file.getframerate()))
    return samples * 0.05 / samples.std()


@pytest.fixture(scope="module")
def talk():
    """Two women at one level and in one noise; the take; and who speaks at each sample."""
    halves = zip(*(np.array_split(recording(name), 2) for name in ("japanese", "english")), strict=True)
    lines = [np.pad(line, (0, RATE // 8)) for pair in halves for line in pair]
    samples = np.concatenate(lines)
    samples = (samples + np.random.default_rng(0).normal(0, 0.002, len(samples))).astype(np.float32)
    return samples, analyse(samples, RATE), np.repeat(list("1212"), [len(line) for line in lines])


def test_each_voice_gets_its_own_lines(talk):
    samples, take, truth = talk
    turns = find_turns(samples, RATE, take, 2)
    assert [turn.voice for turn in turns] == list("1212")
    right = [truth[round(turn.start * RATE) : round(turn.end * RATE)] == turn.voice for turn in turns]
    assert np.concatenate(right).mean() > 0.95


@pytest.mark.parametrize("voices", [1, 2, 3, 8])
def test_turns_are_in_order_and_hold_every_cue_whole(talk, voices):
    samples, take, _ = talk
    turns = find_turns(samples, RATE, take, voices)
    assert all(before.end <= after.start and before.voice != after.voice for before, after in pairwise(turns))
    assert all(any(turn.start <= cue.start and cue.end <= turn.end for turn in turns) for cue in take.cues)
    names = list(dict.fromkeys(turn.voice for turn in turns))
    assert names == list("12345678")[: len(names)]
    assert min(voices, 2) <= len(names) <= voices


def test_gain_sample_format_and_blas_change_nothing(talk, monkeypatch):
    samples, take, _ = talk
    turns = find_turns(samples, RATE, take, 2)
    assert find_turns(samples / 100, RATE, replace(take, pitch=None), 2) == turns
    assert find_turns((np.stack([samples, -samples], axis=1) * 30000).astype(np.int16), RATE, take, 2) == turns
    monkeypatch.setattr(matrices, "_faster_way", lambda: matrices.without_blas)
    assert find_turns(samples, RATE, take, 2) == turns


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cues", [0, 1, 2, 9])
@pytest.mark.parametrize("seconds", [0, 0.2, 10])
def test_cues_over_silence_or_past_the_end_go_to_one_voice(cues, seconds):
    take = Take(tuple(Cue(start, start + 0.5, "aa") for start in range(cues)))
    turns = find_turns(np.zeros(round(seconds * RATE)), RATE, take, 3)
    assert turns == (((0, cues - 0.5, "1"),) if cues else ())


@pytest.mark.parametrize("voices", [0, 9])
def test_the_number_of_voices_is_checked(voices):
    with pytest.raises(ValueError, match="from 1 to 8"):
        find_turns(np.zeros(RATE), RATE, Take(()), voices)


def test_progress_rises_to_one(talk):
    shares = []
    find_turns(talk[0], RATE, talk[1], 2, shares.append)
    assert len(shares) > 2
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_rare_voice_is_found_late_in_a_long_conversation():
    random, spread = np.random.default_rng(0), np.full(40, 2.0)
    truth = np.repeat([*[0, 1] * 150, 2, 0, 1, 2, 0, 1], 8)
    seconds = np.full(len(truth), 0.3)
    sums = random.normal(size=(3, 40))[truth] * 0.3 + random.normal(size=(len(truth), 40)) * 0.3**0.5
    groups = group(Speech(sums, seconds), np.full(len(truth), 4.0), spread, 3)
    usual = [np.bincount(groups[truth == voice]).argmax() for voice in range(3)]
    assert sorted(usual) == [0, 1, 2]
    assert (groups == np.take(usual, truth)).mean() > 0.98
