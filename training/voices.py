"""Turns labelled speech into song, whispers, shouts and hums with the WORLD vocoder. The labels follow along."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d, map_coordinates

from lipsync_addon.speech.decoding import run_edges
from lipsync_addon.speech.features import FRAME_RATE
from lipsync_addon.speech.phones import NUMBER, PAUSE, PHONES
from training.clips import HOP, RATE, Clip, to_int16

_SUSTAINED = [NUMBER["nq"], *(NUMBER[phone] for phone in PHONES[NUMBER["aa"] :] if not phone.endswith("2"))]
SCALE = np.array([-5, -3, -1, 0, 2, 4, 5, 7, 9])  # semitones


class Voice:
    def __init__(self, clip: Clip, rng: np.random.Generator) -> None:
        import pyworld

        samples = clip.samples / 32768
        self.clip, self.rng = clip, rng
        pitch, times = pyworld.dio(samples, RATE, frame_period=1000 / FRAME_RATE, allowed_range=0.2)
        self.pitch = pyworld.stonemask(samples, pitch, times, RATE)
        self.envelope = np.log(pyworld.cheaptrick(samples, self.pitch, times, RATE))
        self.noisiness = pyworld.d4c(samples, self.pitch, times, RATE, threshold=0.5)
        self.usual_pitch = np.median(self.pitch[self.pitch > 0]) if self.pitch.any() else 150

    def wander(self, frames: int, slowness: float) -> np.ndarray:
        """Smooth noise of about unit size."""
        return gaussian_filter1d(self.rng.normal(size=frames), slowness) * 2 * slowness**0.5

    def render(self, sources: np.ndarray, pitch: np.ndarray, formants: float, tilt: float) -> Clip:
        """Frame n of the result is frame `sources[n]` of the clip, at `pitch[n]` where that is voiced."""
        import pyworld

        nearest = np.minimum(np.round(sources).astype(int), len(self.clip.labels) - 1)
        bins = np.arange(self.envelope.shape[1])
        height = bins / len(bins)
        grid = np.meshgrid(sources, bins / formants, indexing="ij")
        envelope = map_coordinates(self.envelope, grid, order=1, mode="nearest") + tilt * np.minimum(3 * height, 1)
        for ripple in range(0, 24, 4):  # a held note is never quite still
            envelope += np.outer(self.wander(len(sources), 8), 0.2 * np.cos(ripple * np.pi * height))
        if not pitch.any():
            envelope -= 7 * np.exp(-((height / self.rng.uniform(0.04, 0.09)) ** 2))  # a whisper has no bass
        noisiness = self.noisiness[nearest] ** self.rng.uniform(0.6, 1.5)
        samples = pyworld.synthesize(pitch * (self.pitch[nearest] > 0), np.exp(envelope), noisiness, RATE, 10.0)
        samples = np.pad(samples, (HOP // 2, HOP))[: len(sources) * HOP]
        return Clip(self.clip.speaker, to_int16(samples, RATE), self.clip.text, (), self.clip.labels[nearest])

    def formants_for(self, pitch: float) -> float:
        return float(np.clip((pitch / self.usual_pitch) ** 0.2, 0.84, 1.1) * self.rng.uniform(0.92, 1.04))


def next_degree(degree: int, rng: np.random.Generator) -> int:
    """The next note of a melody, as a place in SCALE."""
    return int(np.clip(degree + rng.integers(-2, 3), 0, len(SCALE) - 1))


def _runs(labels: np.ndarray) -> list[tuple[int, int]]:
    return list(pairwise(run_edges(labels)))


def _stretch(start: int, end: int, frames: int) -> np.ndarray:
    """The way in and out of a phone keep near their speed; its middle is held."""
    edge = 0.35 * (end - start)
    ramp = min(1.8 * edge, 0.35 * frames)
    knots = np.array([start, start + edge, end - edge, end]) - 0.5
    return np.clip(np.interp(np.arange(frames) + 0.5, [0, ramp, frames - ramp, frames], knots), start, end - 1)


def sing(clip: Clip, rng: np.random.Generator) -> Clip:
    voice = Voice(clip, rng)
    beat, drawl, degree = np.exp(rng.uniform(np.log(13), np.log(40))), rng.uniform(0.9, 1.6), 3
    sources, notes = [], []
    for start, end in _runs(clip.labels):
        frames = round((end - start) * drawl * rng.uniform(0.8, 1.2))
        last_of_phrase = end == len(clip.labels) or clip.labels[end] == PAUSE
        if clip.labels[start] in _SUSTAINED and (voice.pitch[start:end] > 0).mean() > 0.5:
            beats = rng.choice([2, 3, 4, 6] if last_of_phrase else [1, 1, 1, 1, 1, 2, 2, 3])
            frames = max(round(beat * beats) - 6, 6)
            degree = next_degree(degree, rng)
        sources.append(_stretch(start, end, frames))
        notes.append(np.full(frames, float(SCALE[degree])))
        if frames > 40 and rng.random() < 0.3:  # two notes on one syllable
            notes[-1][frames // 2 :] += rng.choice([-2, -1, 2, 3])
    melody = gaussian_filter1d(np.concatenate(notes), rng.uniform(1.5, 5))
    held = gaussian_filter1d(np.concatenate([np.clip(np.arange(len(n)) / 25 - 0.5, 0, 1) for n in notes]), 3)
    vibrato = rng.uniform(0, 0.9) * held * np.sin(np.arange(len(melody)) * 2 * np.pi * rng.uniform(0.045, 0.07))
    melody += vibrato + 0.2 * voice.wander(len(melody), 10) + 0.06 * voice.wander(len(melody), 1)
    key = 440 * 2 ** (int(rng.integers(-22, 0)) / 12)  # in tune with the band, whose partials then hide its own
    return voice.render(np.concatenate(sources), key * 2 ** (melody / 12), voice.formants_for(key), rng.uniform(-1, 2))


def disguise(clip: Clip, rng: np.random.Generator) -> Clip:
    """A whisper, or another pitch, from a growl to a shout."""
    voice = Voice(clip, rng)
    sources = np.arange(0, len(clip.labels), rng.uniform(0.85, 1.15))
    if rng.random() < 0.45:
        return voice.render(sources, 0 * sources, rng.uniform(1, 1.1), rng.uniform(0, 2))
    key = np.exp(rng.uniform(np.log(80), np.log(450)))
    pitch = voice.pitch[np.round(sources).astype(int)] * key / voice.usual_pitch
    return voice.render(sources, pitch, voice.formants_for(key), rng.uniform(-1, 3))


def hum(clip: Clip, rng: np.random.Generator) -> Clip:
    """The clip's longest m, drawn out into "Hm!"."""
    voice = Voice(clip, rng)
    start, end = max(_runs(clip.labels), key=lambda run: (clip.labels[run[0]] == NUMBER["m"]) * (run[1] - run[0]))
    frames = int(rng.integers(20, 90))
    first, last = rng.uniform(-0.3, 0.7, 2)
    pitch = voice.usual_pitch * 2 ** (np.linspace(first, last, frames) + 0.04 * voice.wander(frames, 5))
    sound = voice.render(np.linspace(0.7 * start + 0.3 * end, 0.4 * start + 0.6 * end, frames), pitch, 1, 0)
    swell = np.minimum(3 * np.hanning(len(sound.samples)), 1)
    samples = np.pad(sound.samples * swell, 100 * HOP).astype(np.int16)
    return Clip(clip.speaker, samples, "", (), np.pad(sound.labels, 100))
