"""What a room, a studio or a bad microphone does to a sound, by chance. Sounds are float32, at about unit level."""

import numpy as np
from scipy.fft import irfft, rfft
from scipy.ndimage import gaussian_filter1d

from lipsync_addon.speech.features import BANDS, BIN_HZ, BINS, MEL_FILTERS
from training.clips import HOP, RATE

_LOG_HERTZ = np.log(np.arange(BINS) * BIN_HZ @ MEL_FILTERS / MEL_FILTERS.sum(axis=0))


def at_unit_level(sound: np.ndarray) -> np.ndarray:
    return sound / (float(np.sqrt(np.mean(sound**2))) + 1e-9)


class Effects:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def gain(self, low: float, high: float) -> float:
        """Between two levels in decibels."""
        return float(10 ** (self.rng.uniform(low, high) / 20))

    def curve(self, knots: int, length: int) -> np.ndarray:
        places = np.linspace(0, length - 1, knots)
        return np.asarray(np.interp(np.arange(length), places, self.rng.uniform(-1, 1, knots)), np.float32)

    def reverberant(self, sound: np.ndarray, seconds: float, wet: float, echo: float = 0) -> np.ndarray:
        """The reverberation falls by 60 dB in `seconds`. An echo of that gain repeats in time with some beat."""
        time = np.arange(int(min(seconds + 0.05, 1.5) * RATE)) / RATE
        tail = self.rng.normal(size=len(time)) * (time > self.rng.uniform(0.001, 0.03))
        tail *= np.abs(tail) ** self.rng.uniform(0, 2) * np.exp(-6.9 * time / seconds)
        tail += self.rng.uniform(0, 0.9) * (np.convolve(tail, np.full(5, 0.2), "same") - tail)
        response = np.zeros(len(sound), np.float32)
        response[: len(tail)] = wet * tail / np.linalg.norm(tail)
        response[int(self.rng.uniform(0.09, 0.45) * RATE) * np.arange(4)] += echo ** np.arange(4)
        return np.asarray(irfft(rfft(sound) * rfft(response / np.linalg.norm(response))))

    def compressed(self, sound: np.ndarray) -> np.ndarray:
        frames = sound.reshape(-1, HOP)
        power = gaussian_filter1d(np.mean(frames**2, axis=1), self.rng.uniform(1.5, 6))
        gain = (power + self.gain(-25, -5) ** 2) ** self.rng.uniform(-0.42, -0.15)
        return at_unit_level(sound * np.repeat(gain, HOP))

    def doubled(self, sound: np.ndarray) -> np.ndarray:
        """With a second take: a little late, and never quite in tune."""
        delay = RATE * (0.025 + self.rng.uniform(0.003, 0.02) * self.curve(25, len(sound)))
        second = np.interp(np.arange(len(sound)) - delay, np.arange(len(sound)), sound).astype(np.float32)
        return at_unit_level(sound + self.gain(-10, 0) * second)

    def hiss(self, length: int) -> np.ndarray:
        bins = length // 2 + 1
        colour = (np.arange(bins, dtype=np.float32) / bins + 0.004) ** self.rng.uniform(-1.1, 0.15)
        colour *= np.exp(self.curve(12, bins) * max(self.rng.uniform(-1, 1.5), 0))
        noise = irfft(self.rng.standard_normal(2 * bins, np.float32).view(np.complex64) * colour)
        swell = np.exp(self.curve(24, length // HOP) * max(self.rng.uniform(-3, 1.5), 0))
        return at_unit_level(noise * np.repeat(swell, HOP))

    def clipped(self, sound: np.ndarray) -> np.ndarray:
        limit = float(np.abs(sound).max()) / self.gain(3, 28)
        return at_unit_level(np.clip(sound, -limit, limit))

    def quantised(self, sound: np.ndarray) -> np.ndarray:
        """With the error of a coarse or companded quantiser."""
        size = np.abs(sound) * self.gain(-30, -14) + float(np.abs(sound).max()) * self.gain(-70, -42)
        return np.asarray(sound + (self.rng.random(len(sound), np.float32) - 0.5) * size)

    def microphone(self, telephone: bool) -> np.ndarray:
        """The power response, for each bin."""
        hertz, between = np.arange(BINS) * BIN_HZ + 1, self.rng.uniform
        low = between(200, 450) if telephone and self.chance(0.75) else np.exp(between(0, 5))
        high = between(3000, 4000) if telephone else between(5000, 25000)
        band = 1 / (1 + (low / hertz) ** between(4, 16)) / (1 + (hertz / high) ** np.exp(between(1.8, 4.5)))
        return np.asarray(band * np.exp(self.curve(8, BINS) * between(0, 2.2)), np.float32)

    def other_throat(self) -> np.ndarray:
        """[band, band]: moves each formant a little, and colours the sound."""
        bands, moved = np.arange(BANDS), _LOG_HERTZ + self.rng.uniform(-0.07, 0.07) + 0.03 * self.curve(5, BANDS)
        warp = np.maximum(1 - np.abs(bands[:, None] - np.interp(moved, _LOG_HERTZ, bands)), 0)
        return np.asarray(warp * np.exp(self.rng.uniform(0, 1.2) * self.curve(12, BANDS)), np.float32)
