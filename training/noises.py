"""Sounds without a voice, to mix under speech and to play alone."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import binary_erosion
from scipy.signal import butter, lfilter

from lipsync_addon.core.arrays import runs
from lipsync_addon.speech.phones import PAUSE
from training.clips import CERTAIN, HOP, RATE, Clip, to_int16

_TIME = np.arange(8 * RATE) / RATE


def _band(rng: np.random.Generator, size: int, low: float, high: float) -> np.ndarray:
    return lfilter(*butter(rng.integers(1, 3), [low, min(high, 7900)], "band", fs=RATE), rng.normal(size=size))


def _tone(rng: np.random.Generator, cycles: np.ndarray, pitch: float, timbre: np.ndarray) -> np.ndarray:
    partials = timbre[: int(7500 / pitch)]
    table = np.fft.irfft(np.r_[0, partials * np.exp(2j * np.pi * rng.random(len(partials)))], 4096)
    return table[(cycles * 4096).astype(int) % 4096] / table.std()


def _timbre(rng: np.random.Generator) -> np.ndarray:
    harmonics = np.arange(1, 61)
    levels = harmonics ** -rng.uniform(0.5, 2.5) * np.exp(rng.normal(size=60) * rng.choice([0, 1]))
    return levels * (harmonics <= rng.choice([1, 3, 6, 12, 60, 60])) * np.where(harmonics % 2, 1, rng.choice([0, 1, 1]))


def _hum(rng: np.random.Generator) -> np.ndarray:
    pitch = rng.choice([50, 60, 100, 120, np.exp(rng.uniform(4, 8))])
    return _tone(rng, pitch * _TIME, pitch, _timbre(rng))


def _knocks(rng: np.random.Generator) -> np.ndarray:
    sound, low = np.zeros(len(_TIME)), np.exp(rng.uniform(4.5, 7.4))
    start = 0
    while (start := start + int(rng.uniform(0.1, 1.5) * RATE)) < len(sound) - RATE:
        resonances = sum(rng.random() * _band(rng, RATE, hertz, 1.2 * hertz) for hertz in rng.uniform(500, 3500, 3))
        fading = np.exp(-_TIME[:RATE] * rng.uniform(15, 300))
        sound[start : start + RATE] += fading * (_band(rng, RATE, low, low * rng.uniform(2, 12)) + resonances)
    return sound


def _tune(rng: np.random.Generator) -> np.ndarray:
    """One to three synthesiser parts, some with drums."""
    sound, beat = np.zeros(len(_TIME)), int(rng.uniform(0.12, 0.5) * RATE)
    for _ in range(rng.integers(1, 4)):
        timbre, root, chord = _timbre(rng), np.exp(rng.uniform(4.3, 6.3)), [0, 4, 7][: rng.choice([1, 1, 3])]
        time = _TIME[: beat * rng.choice([1, 1, 2, 4])]
        shape = np.exp(-time * rng.choice([0, 2, 6, 15])) * np.minimum(1, np.minimum(time, time[::-1]) * 100)
        wobbling = time + rng.choice([0, 0, 3e-4]) * np.sin(35 * time)
        for start in range(0, len(sound) - len(time), len(time)):
            for pitch in root * 2 ** ((rng.integers(12) + np.array(chord)) / 12):
                sound[start : start + len(time)] += shape * _tone(rng, pitch * wobbling, pitch, timbre)
    for start in range(0, (len(sound) - beat) * rng.integers(2), beat):
        low = rng.choice([50, 300, 4000])
        sound[start : start + beat] += 5 * _band(rng, beat, low, 4 * low) * np.exp(-30 * _TIME[:beat])
    return sound


def synthetic(rng: np.random.Generator, count: int = 400) -> list[Clip]:
    makers, kinds = (_hum, _knocks, _tune), rng.choice(3, count, p=[0.3, 0.2, 0.5])
    return [Clip("noise", to_int16(makers[kind](rng), RATE)).label([]) for kind in kinds]


def pauses(clips: Sequence[Clip]) -> list[Clip]:
    """Real room tone, from between the words, brought up to full level."""
    found = []
    for clip in clips:
        quiet = binary_erosion(clip.targets[:, PAUSE] == CERTAIN, iterations=12, border_value=1)
        for start, end in runs(quiet):
            if end - start > 30:
                part = clip.samples[start * HOP : end * HOP]
                found.append(Clip("pause", to_int16(part * np.minimum(4 * np.hanning(len(part)), 1), RATE)).label([]))
    return found
