"""Training examples: random stretches of the corpus, roughened as recordings are or mixed as songs are."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, rfft

from lipsync_addon.speech.decoding import run_edges
from lipsync_addon.speech.features import BANDS, BIN_HZ, MEL_FILTERS, normalise
from lipsync_addon.speech.network import WINDOW
from lipsync_addon.speech.phones import ENGLISH_VOWELS, PAUSE
from training.clips import HOP, RATE, Clip, one_hot
from training.effects import Effects, at_unit_level

_SPAN = WINDOW * 7 // 5  # frames of sound behind a scene: enough to speed it up
_PITCHES = (27, 28, 30, 30, 31, 31, 32, 32, 32, 32, 32, 32, 32, 32, 33, 33, 34, 35, 36, 38, 40, 42, 45)  # in 32nds
_SUNG_PITCHES = (28, 30, 32, 32, 32, 34, 36)
_FFT = RATE // BIN_HZ
_HANN = np.hanning(_FFT + 1)[:-1].astype(np.float32)


class Bank:
    """Clips end to end. Each source is drawn from in proportion to its share."""

    def __init__(self, sources: Mapping[str, Sequence[Clip]], shares: Mapping[str, float]) -> None:
        clips = [clip for source in sources.values() for clip in source]
        self.samples = np.concatenate([clip.samples for clip in clips]).reshape(-1, HOP)
        self.labels = np.concatenate([clip.labels for clip in clips])
        self.targets = np.concatenate([clip.targets for clip in clips])
        self.clip_numbers = np.repeat(np.arange(len(clips), dtype=np.int32), [len(clip.labels) for clip in clips])
        self.bounds = np.cumsum([0, *(sum(len(clip.labels) for clip in source) for source in sources.values())])
        self.shares = np.array([shares[name] for name in sources]) / sum(shares[name] for name in sources)

    def draw(self, frames: int, rng: np.random.Generator) -> np.ndarray:
        """Frame numbers in a row."""
        start, end = self.bounds[rng.choice(len(self.shares), p=self.shares) :][:2]
        return np.asarray(start + (rng.integers(end - start) + np.arange(frames)) % (end - start))

    def sound(self, frames: np.ndarray) -> np.ndarray:
        return at_unit_level(self.samples[frames].ravel().astype(np.float32))


class Banks(NamedTuple):
    speech: Bank
    song: Bank
    vocalisations: Bank
    backgrounds: Bank
    backings: Bank
    solos: Bank


class Voice(NamedTuple):
    sound: np.ndarray
    labels: np.ndarray
    targets: np.ndarray
    kept: np.ndarray  # for each frame: the rest were silenced
    pitch: float


class Scenes:
    """Each is features [frame, band] and targets [frame, class], a window long."""

    def __init__(self, banks: Banks, rng: np.random.Generator) -> None:
        self.banks, self.rng, self.effects = banks, rng, Effects(rng)
        self.chance, self.gain = self.effects.chance, self.effects.gain

    def __call__(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        """`kind` is talk, vocalisations, music, sung, or drawled: speech with its vowels held, as a song."""
        if kind in ("sung", "drawled"):
            mel, targets = self.song(drawled=kind == "drawled")
        elif kind == "music":
            mel, targets = self.music()
        else:
            mel, targets = self.talk(self.banks.speech if kind == "talk" else self.banks.vocalisations)
        features = normalise(mel @ self.effects.other_throat())
        if self.chance(0.4):  # a few bands and moments are blanked, so that the network leans on no single clue
            features[:, np.abs(np.arange(BANDS) - self.rng.integers(BANDS)) < self.rng.integers(1, 7)] = 0
            features[np.repeat(self.rng.random(WINDOW // 4) < 0.02, 4)] = 0
        return features, targets

    def talk(self, bank: Bank) -> tuple[np.ndarray, np.ndarray]:
        voice, effects, rough = self._voice(bank, _PITCHES), self.effects, self.chance(0.62)
        sound, alone = voice.sound, not voice.kept.any()
        if rough and self.chance(0.4):
            sound = effects.reverberant(sound, np.exp(self.rng.uniform(-1.9, 0.25)), self.gain(-14, 9))
        loudness = self.gain(-25, 0) if rough and self.chance(0.4) else self.gain(-80, -30)
        sound = sound + loudness * effects.hiss(len(sound))
        if self.chance(0.85 if alone else 0.3 * rough):
            sound += self.gain(-24, 0) * self._any(self.banks.backgrounds)
        if rough and voice.kept.all() and self.chance(0.08):
            sound += self.gain(-34, -14) * np.sum([self._any(self.banks.speech)[::-1] for _ in range(5)], axis=0)
        if rough and self.chance(0.15):
            sound = effects.clipped(sound)
        if rough and self.chance(0.2):
            sound = effects.quantised(sound)
        if not alone and self.chance(0.5):  # digital silence, as at the ends of a file
            sound *= np.repeat(voice.kept, HOP)
        centres = self._centres(voice, self._quickened(voice.labels) if self.chance(0.25) else None)
        mel = _mel(_windows(sound, centres), effects.microphone(telephone=rough and self.chance(0.17)))
        return mel, voice.targets[centres // HOP]

    def song(self, *, drawled: bool) -> tuple[np.ndarray, np.ndarray]:
        effects, mixed = self.effects, self.chance(0.8)
        voice = self._voice(self.banks.speech, _PITCHES[6:]) if drawled else self._voice(self.banks.song, _SUNG_PITCHES)
        sound = effects.compressed(voice.sound) if self.chance(0.7) else voice.sound
        if mixed and self.chance(0.3):
            sound = effects.doubled(sound)
        if self.chance(0.8 if mixed else 0.3):
            echo = self.gain(-22, -9) * self.chance(0.3)
            sound = effects.reverberant(sound, self.rng.uniform(0.4, 2.2), self.gain(-18, -3), echo)
        sound = sound + self.gain(-70, -30) * effects.hiss(len(sound))
        sound[1:] -= self.rng.uniform(0, 0.9) * mixed * sound[:-1]  # a voice in a mix is bright
        sung = np.repeat(voice.labels != PAUSE, HOP)
        sound /= float(np.sqrt(np.mean(sound[sung] ** 2))) + 1e-9 if sung.any() else 1
        centres = self._centres(voice, self._drawled(voice.labels) if drawled else None)
        windows = _windows(sound, centres)
        if mixed:  # the band keeps its own time
            band = self._any(self.banks.backings, _SUNG_PITCHES)
            band += self.chance(0.3) * self.gain(-12, 0) * self._any(self.banks.backings)
            beat = HOP * self.rng.uniform(0.9, 1.1)
            windows += self.gain(-12, 5) * _windows(band, (np.arange(WINDOW) * beat).astype(int))
        return _mel(windows, effects.microphone(telephone=False)), voice.targets[centres // HOP]

    def music(self) -> tuple[np.ndarray, np.ndarray]:
        """A band whose singer is an instrument: a solo is treated as a voice is, so that the effects tell nothing."""
        sound = self._any(self.banks.backings, _SUNG_PITCHES)
        if self.chance(0.5):
            solo = self.effects.compressed(self._any(self.banks.solos, _SUNG_PITCHES))
            sound += self.gain(-5, 12) * self.effects.reverberant(solo, self.rng.uniform(0.4, 2.2), self.gain(-18, -3))
        mel = _mel(_windows(sound, np.arange(WINDOW) * HOP), self.effects.microphone(telephone=False))
        return mel, one_hot(np.full(WINDOW, PAUSE))

    def _any(self, bank: Bank, pitches: Sequence[int] = (32,)) -> np.ndarray:
        return self._pitched(bank, pitches)[0]

    def _pitched(self, bank: Bank, pitches: Sequence[int]) -> tuple[np.ndarray, np.ndarray, float]:
        """A stretch of sound at one of `pitches`, the bank's frame behind each of its frames, and the pitch."""
        pitch = float(self.rng.choice(pitches)) / 32
        frames = bank.draw(round(_SPAN * pitch), self.rng)
        sound = bank.sound(frames) if pitch == 1 else at_unit_level(irfft(rfft(bank.sound(frames)), _SPAN * HOP))
        return sound, frames[((np.arange(_SPAN) + 0.5) * pitch).astype(int)], pitch

    def _voice(self, bank: Bank, pitches: Sequence[int]) -> Voice:
        sound, frames, pitch = self._pitched(bank, pitches)
        kept = self._kept(bank.clip_numbers[frames])
        targets = np.where(kept[:, None], bank.targets[frames], one_hot(np.array(PAUSE)))
        return Voice(sound * np.repeat(kept, HOP), np.where(kept, bank.labels[frames], PAUSE), targets, kept, pitch)

    def _kept(self, clips: np.ndarray) -> np.ndarray:
        """Which frames keep their voice: those of some clips, of scraps, none, or all."""
        kind = self.rng.random()
        if kind < 0.12:
            return np.asarray((self.rng.random(clips.max() + 1) < 0.5)[clips])
        if kind < 0.16:
            return np.asarray(np.arange(_SPAN) % self.rng.integers(200, 600) < np.exp(self.rng.uniform(3.5, 5.5)))
        return np.full(_SPAN, kind > 0.21)

    def _quickened(self, labels: np.ndarray) -> np.ndarray:
        """How long each frame lasts once long phones are brought to the pace of talk."""
        lengths = np.diff(run_edges(labels))
        quick = np.minimum(1, self.rng.uniform(4, 8, len(lengths)) / lengths + 0.2)
        return np.where(labels > PAUSE, np.repeat(quick, lengths), 1)

    def _drawled(self, labels: np.ndarray) -> np.ndarray:
        """How long each frame lasts once vowels are held, with no vocoder for the network to recognise."""
        lengths = np.diff(run_edges(labels))
        held = 1 + self.rng.exponential(self.rng.uniform(2, 22), len(lengths)) / lengths
        middle = np.concatenate([np.hanning(length + 2)[1:-1] for length in lengths])
        return np.where(labels >= ENGLISH_VOWELS.start, 1 + 2 * middle * np.repeat(held - 1, lengths), 1.1)

    def _centres(self, voice: Voice, lasts: np.ndarray | None) -> np.ndarray:
        """The sample at which each frame is taken. Their spacing sets the tempo, apart from the pitch."""
        ends = np.arange(_SPAN + 1.0) if lasts is None else np.cumsum(np.r_[0, lasts])
        spacing = min(np.exp(self.rng.uniform(-0.18, 0.22)) / voice.pitch, ends[-1] / WINDOW)
        return np.asarray(HOP * np.interp((np.arange(WINDOW) + 0.5) * spacing, ends, np.arange(_SPAN + 1)), int)


def _windows(sound: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.asarray(sliding_window_view(np.pad(sound, _FFT // 2), _FFT)[centres])


def _mel(windows: np.ndarray, response: np.ndarray) -> np.ndarray:
    power = np.abs(rfft(windows * _HANN)) ** 2 * response
    power[:, :2] = 0
    return np.asarray(power @ MEL_FILTERS)
