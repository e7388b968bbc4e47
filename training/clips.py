"""Clips of sound with what is known of their phones."""

import subprocess
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile
import soxr

from lipsync_addon.core.vocalisations import KINDS
from lipsync_addon.speech.features import FRAME_RATE
from lipsync_addon.speech.phones import NUMBER, PHONES, Word

RATE = 16000
HOP = RATE // FRAME_RATE
UNKNOWN = -1
HELD_OUT_ONE_IN = 20
CLASSES = (*PHONES, *KINDS)
CERTAIN = 255  # a target's probability of 1
_ONE_HOT = CERTAIN * np.eye(len(CLASSES) + 1, len(CLASSES), dtype=np.uint8)  # the last row is UNKNOWN's
_MANY_SPEAKERS = ("librispeech", "speechocean", "common_voice")


@dataclass
class Clip:
    speaker: str
    samples: np.ndarray  # int16, a whole number of frames
    text: str = ""
    words: Sequence[Word] = ()  # to be aligned, where the corpus has no times
    labels: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int8))  # a phone or UNKNOWN per frame
    odds: np.ndarray | None = None  # uint8 [frame, class], where more is known than the labels say

    def __post_init__(self) -> None:
        self.samples = self.samples[: len(self.samples) // HOP * HOP]
        if not len(self.labels):
            self.labels = np.full(len(self.samples) // HOP, UNKNOWN, np.int8)

    @property
    def held_out(self) -> bool:
        """Whole speakers where a corpus has many; otherwise sentences."""
        key = self.speaker if self.speaker.startswith(_MANY_SPEAKERS) else self.text
        return bool(key) and zlib.crc32(key.encode()) % HELD_OUT_ONE_IN == 0

    @property
    def targets(self) -> np.ndarray:
        """What the network is to say, [frame, class]. Nothing is learnt from a row of zeros."""
        return one_hot(self.labels) if self.odds is None else self.odds

    def label(self, spans: Iterable[tuple[float, float, Sequence[str]]]) -> "Clip":
        """Each span, in seconds, is a phone, or two of which the second is a glide."""
        self.labels[:] = NUMBER["sil"]
        for start, end, phones in spans:
            first, last = round(start * FRAME_RATE), round(end * FRAME_RATE)
            self.labels[first:last] = NUMBER[phones[-1]]
            self.labels[first : first + round(0.6 * (last - first))] = NUMBER[phones[0]]
        return self


def one_hot(labels: np.ndarray) -> np.ndarray:
    return np.asarray(_ONE_HOT[labels])


def decibels(samples: np.ndarray) -> np.ndarray:
    """The level of each frame."""
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP).astype(np.float32)
    return np.asarray(10 * np.log10(frames.var(axis=1) + 1e-2))


def trimmed(samples: np.ndarray) -> np.ndarray:
    """Without long quiet at its ends, which takes as long to hear as speech does."""
    level = decibels(samples)
    loud = np.flatnonzero(level > level.max() - 25)
    return samples[max(loud[0] - 35, 0) * HOP : (loud[-1] + 35) * HOP]


def to_int16(samples: np.ndarray, rate: int) -> np.ndarray:
    mono = samples.reshape(len(samples), -1).mean(axis=1, dtype=np.float32)
    mono = soxr.resample(mono, rate, RATE) if rate != RATE else mono
    return (mono * (24000 / max(np.abs(mono).max(), 1e-6))).astype(np.int16)


def read_sound(file: Path | BinaryIO) -> np.ndarray:
    return to_int16(*soundfile.read(file, dtype="float32"))


def ffmpeg(data: bytes, reading: str, writing: str) -> bytes:
    command = ["ffmpeg", "-v", "error", *reading.split(), "-i", "-", *writing.split(), "-"]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout
