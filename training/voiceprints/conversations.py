"""Conversations assembled from recordings of single speakers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lipsync_addon.core.arrays import Floats32, Mask, runs
from lipsync_addon.core.timeline import Turn
from training.voiceprints.speakers import RATE

FRAME_RATE = 100
HOP = RATE // FRAME_RATE
SHORTEST, LONGEST = 150, 500  # frames in a turn
GAPS = (0.1, 0.8)  # seconds, evenly spread on a logarithmic scale
_SPEECH_DB = -28  # from a speaker's loud frames
_LONGEST_PAUSE = 50  # frames within a turn
_LEVEL = 0.05


class Conversation(NamedTuple):
    samples: Floats32
    turns: list[Turn]
    speaking: Mask  # [voice, frame]


def _level(samples: Floats32) -> Floats32:
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    return np.asarray(10 * np.log10(frames.var(axis=1) + 1e-12))


def lines(samples: Floats32, random: Generator) -> list[tuple[Floats32, Mask]]:
    """One speaker's sound cut at quiet moments into turns, each with its frames of speech."""
    level = _level(samples)
    speech = level > np.percentile(level, 95) + _SPEECH_DB
    kept = np.flatnonzero(np.convolve(speech, np.ones(_LONGEST_PAUSE), "same"))
    frames, level, speech = samples[: len(level) * HOP].reshape(-1, HOP)[kept], level[kept], speech[kept]
    loudness, found, start = np.convolve(level, np.ones(5), "same"), [], 0
    while start < len(level) - SHORTEST:
        start += int(speech[start:].argmax())
        earliest = start + int(random.integers(SHORTEST, LONGEST - 60))
        end = earliest + int(loudness[earliest : earliest + 60].argmin()) if earliest < len(level) else len(level)
        if (spoken := runs(speech[start:end])) and spoken[-1][1] >= SHORTEST:
            turn = slice(start, start + spoken[-1][1])
            found.append((frames[turn].ravel(), speech[turn]))
        start = end
    return found


def assemble(voices: Sequence[Floats32], random: Generator, *, overlap: float = 0) -> Conversation:
    """All that `voices` say, each turn at one level. With `overlap`, a new voice starts that many seconds early."""
    waiting = [lines(samples, random) for samples in voices]
    placed, end, voice = [], 20, -1
    while any(waiting):
        left = np.array([len(turns) for turns in waiting], float)
        # The others go first, unless one voice has more to say than all of them together.
        if voice >= 0 and left[voice] <= left.sum() / 2:
            left[voice] = 0
        previous, voice = voice, int(random.choice(len(left), p=left / left.sum()))
        gap = -overlap if overlap and previous not in (-1, voice) else np.exp(random.uniform(*np.log(GAPS)))
        sound, speech = waiting[voice].pop(0)
        start = end + round(gap * FRAME_RATE)
        placed.append((start, voice, sound, speech))
        end = start + len(speech)
    samples, speaking = np.zeros((end + 20) * HOP, np.float32), np.zeros((len(voices), end + 20), np.bool_)
    turns = []
    for start, voice, sound, speech in placed:
        samples[start * HOP :][: len(sound)] += sound * (_LEVEL / sound.std())
        speaking[voice, start:][: len(speech)] |= speech
        turns.append(Turn(start / FRAME_RATE, (start + len(speech)) / FRAME_RATE, str(voice)))
    return Conversation(samples, turns, speaking)


def _filtered(samples: Floats32, response: Floats32) -> Floats32:
    """Convolution by overlap-add."""
    size = 1 << 15
    step, spectrum = size - len(response), np.fft.rfft(response.astype(np.float32), size)
    result = np.zeros(len(samples) + size, np.float32)
    for first in range(0, len(samples), step):
        result[first : first + size] += np.fft.irfft(np.fft.rfft(samples[first : first + step], size) * spectrum)
    return result[: len(samples)]


def in_a_room(samples: Floats32, random: Generator) -> Floats32:
    """With echoes 3 to 9 dB below the direct sound that die in 0.25 to 0.6 s, and noise 15 to 25 dB down."""
    times = np.arange(RATE // 2) / RATE
    response = random.normal(size=len(times)) * 1000 ** (-times / random.uniform(0.25, 0.6))
    response *= 10 ** (-random.uniform(3, 9) / 20) / np.linalg.norm(response)
    response[0] = 1
    heard = _filtered(samples, response.astype(np.float32))
    # A decaying response tilts white noise down, as a room's hum is.
    noise = _filtered(random.standard_normal(len(heard), np.float32), random.uniform(0.6, 0.95) ** np.arange(100))
    return np.asarray(heard + noise * (heard.std() / noise.std() * 10 ** (-random.uniform(15, 25) / 20)), np.float32)


def of_one_colour(voices: Sequence[Floats32]) -> list[Floats32]:
    """Equalised to one long-term spectrum. That hides each microphone, and a part of each voice with it."""
    size, spectra = 128, []
    for samples in voices:
        frames = samples[: len(samples) // size * size].reshape(-1, size) * np.hanning(size).astype(np.float32)
        louder = frames[frames.var(axis=1) >= np.median(frames.var(axis=1))]
        spectra.append(np.log(np.abs(np.fft.rfft(louder)) + 1e-7).mean(axis=0))
    gains = np.exp(np.mean(spectra, axis=0) - spectra)
    responses = np.fft.fftshift(np.fft.irfft(gains), axes=1) * np.hanning(size)
    return [_filtered(samples, response) for samples, response in zip(voices, responses, strict=True)]
