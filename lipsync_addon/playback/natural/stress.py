"""How much each vowel stands out from the speaker's others: by its loudness, its pitch and its length."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.numerics import smoothed
from ...core.timeline import Signal, Take
from ...core.visemes import SILENT_DB, VOWELS
from ..table import ROW_SECONDS
from .beats import LEAD
from .sounds import Sounds

# What counts as standing well out: decibels, semitones, and doublings of the usual length in seconds.
LOUDER, HIGHER, LONGER = 8.0, 4.0, 1.0
USUAL_LENGTH = 0.09
# The jaw follows syllables and swells, not the flutter of the voice.
SMOOTHING = 0.18  # seconds


class Stress(NamedTuple):
    """For each pose, from -1 to 1. What a take does not tell is 0."""

    loud: Floats
    high: Floats
    long: Floats


def stress_of(sounds: Sounds, take: Take, times: Floats) -> Stress:
    def standing_out(moments: Floats, values: Floats) -> Floats:
        if not len(moments):
            return np.zeros(len(times))
        swells = smoothed(_levelling(values - np.median(values)), SMOOTHING, 1 / ROW_SECONDS)
        return np.asarray(np.interp(times, moments - LEAD, swells))

    moments, levels = _over_vowels(sounds, take.level)
    voiced, hertz = _over_vowels(sounds, _voiced(take.pitch))
    vowels = sounds.among(VOWELS)
    edges = np.column_stack([sounds.starts, sounds.ends])[vowels].ravel() - LEAD
    lengths = np.repeat(_levelling(np.log2(sounds.lengths[vowels].clip(ROW_SECONDS) / USUAL_LENGTH) / LONGER), 2)
    return Stress(
        standing_out(moments, levels / LOUDER),
        standing_out(voiced, 12 * np.log2(hertz) / HIGHER),
        np.interp(times, edges, lengths) if len(edges) else np.zeros(len(times)),
    )


def _over_vowels(sounds: Sounds, signal: Signal | None) -> tuple[Floats, Floats]:
    """Moments within the vowels, and the signal there.

    Only vowels count: a consonant is quiet at any effort, and the level can read silence while the mouth moves.
    """
    vowels = sounds.among(VOWELS)
    if signal is None or not len(signal.times):
        return np.zeros(0), np.zeros(0)
    counts = np.ceil(sounds.lengths[vowels] / ROW_SECONDS - 0.01).clip(1).astype(np.intp)
    rows = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    moments = np.repeat(sounds.starts[vowels], counts) + rows * ROW_SECONDS
    values = np.interp(moments, signal.times, signal.values)
    heard = values > SILENT_DB + 1e-3
    return moments[heard], values[heard]


def _levelling(values: Floats) -> Floats:
    """Like the value at first, and never past 1. numpy's tanh is wrong under QEMU, where Arm runs the 4.5 wheel."""
    return np.asarray(values / np.sqrt(1 + values * values))


def _voiced(pitch: Signal | None) -> Signal | None:
    return pitch and Signal(pitch.times[pitch.values > 0], pitch.values[pitch.values > 0])
