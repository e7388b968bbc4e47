"""Tells whether two analyses are of one recording, from their level and pitch. See docs/new-takes.md.

Gain, format and mild mixing change neither much, and nobody says a line twice to within a hundredth of a second.
"""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from .arrays import Floats, Mask
from .layers import ROWS_PER_SECOND
from .timeline import Signal, Take, chain
from .visemes import VISEMES

RANGE_DB = 30  # under the peak; what is fainter may be noise
LONGEST_RATIO = 4  # of the lengths of their speech
LEAST_SPEECH = 0.2  # seconds
LEAST_SHARED = 0.5  # of the shorter one's speech
WORTH_A_LOOK = 0.5  # the correlation of the levels' slopes, over all that either says
SAME_SLOPES, SAME_SLOPES_ALONE, SURE_SLOPES = (
    0.9,
    0.95,
    0.98,
)  # over what both say: with pitch, without, and beyond doubt
WORD_ROWS = 30
SAME_WORD_DB, SAME_WORD_DB_ALONE = 3, 5  # by which the levels may differ over any word
SAME_PITCH, NEAR_PITCH = 0.13, 0.3  # semitones, as a median; the second does where the slopes leave no doubt
OTHER_PITCH = 0.45  # the share of any word that may be a semitone off
OTHER_SHAPES = 0.4  # and that may have other shapes
SHORT_SLOPES = 0.97  # for under a second of speech, which has little to tell it by
SAME_CUES = 0.8  # the share of the time, where there is nothing but cues
LEAST_CUES = 12
_HISSES = [VISEMES.index(shape) for shape in ("SS", "CH", "FF", "TH")]


class Outline:
    """What a take is known by. Its rows count from time 0."""

    def __init__(self, take: Take) -> None:
        self.level, self.pitch, self.cues = take.level, take.pitch, take.cues or ()
        self.seconds = sum(cue.end - cue.start for cue in self.cues)
        end = self.level.times[-1] if self.level else self.cues[-1].end if self.cues else 0
        self.times = (np.arange(max(round(end * ROWS_PER_SECOND), 0) + 1) + 0.5) / ROWS_PER_SECOND

    @cached_property
    def slopes(self) -> Floats:
        """[1, row]"""
        assert self.level
        level = _at(self.level, self.times)
        return _slopes(np.maximum(level, np.percentile(level[self.shapes.any(axis=0)], 95) - RANGE_DB))[None]

    @cached_property
    def shapes(self) -> Any:
        """[viseme, row]: whether it sounds."""
        shapes = np.zeros((len(VISEMES), len(self.times)), bool)
        for start, end, viseme, _ in self.cues:
            shapes[VISEMES.index(viseme), slice(*np.searchsorted(self.times, (start, end)))] = True
        return shapes


def delay_of(new: Outline, old: Outline) -> float | None:
    """Seconds by which `new` plays the take of `old` later, or None if it is another."""
    shorter, longer = sorted((new.seconds, old.seconds))
    if shorter < LEAST_SPEECH or longer > LONGEST_RATIO * shorter or not new.level:
        return None
    if not old.level:
        delay, likeness = _best_delay(new.shapes, old.shapes)
        return delay if likeness > SAME_CUES and len(old.cues) >= LEAST_CUES else None
    delay, likeness = _best_delay(new.slopes, old.slopes)
    return delay if likeness > WORTH_A_LOOK * math.sqrt(shorter / longer) and _agree(new, old, delay) else None


def as_before(new: Take, old: Take, delay: float) -> Take:
    """The earlier analysis on the new file's time, so the mouth stays as it was. Only what was added is heard anew."""
    assert new.level
    assert old.level
    (start, end), (first, last) = new.level.times[[0, -1]], old.level.times[[0, -1]] + delay
    half = 0.5 / ROWS_PER_SECOND
    kept = old.shifted(delay).cropped(start - half, end + half)
    return chain(_between(new, -math.inf, first - half), kept, _between(new, last + half, math.inf))


def _between(take: Take, start: float, end: float) -> Take:
    """Without scraps of the words at its ends."""
    words = tuple(word for word in take.words if start < (word.start + word.end) / 2 < end)
    return replace(take, words=words).cropped(start, end)


def _slopes(level: Floats) -> Floats:
    padded = np.pad(level, 2, "edge")
    return np.asarray(padded[4:] + padded[3:-1] - padded[1:-3] - padded[:-4])


def _best_delay(new: Floats, old: Floats) -> tuple[float, float]:
    """The peak of the cross-correlation of two [channel, row], and its height from 0 to 1."""
    size = 2 ** math.ceil(math.log2(new.shape[1] + old.shape[1]))
    scores = np.fft.irfft(
        sum(np.fft.rfft(a, size) * np.fft.rfft(b, size).conj() for a, b in zip(new, old, strict=True)), size
    )
    best = int(scores.argmax())
    before, at, after = scores[[best - 1, best, (best + 1) % size]]
    rows = best - size * (best >= new.shape[1]) + (after - before) / max(4 * at - 2 * (before + after), 1e-9)
    return round(float(rows) / ROWS_PER_SECOND, 3), _likeness(new, old, at)


def _agree(new: Outline, old: Outline, delay: float) -> bool:
    """Over all that both hold, and over each word of it: one that was replaced makes another take."""
    assert new.level
    assert old.level
    rows = (old.times + delay >= new.level.times[0]) & (old.times + delay <= new.level.times[-1])
    times, spoken = old.times[rows], old.shapes.any(axis=0)[rows]
    if spoken.sum() < LEAST_SHARED * min(new.seconds, old.seconds) * ROWS_PER_SECOND:
        return False
    levels = _at(old.level, times), _at(new.level, times + delay)
    then, now = (np.maximum(each - np.percentile(each[spoken], 95), -RANGE_DB) for each in levels)
    # A filter or a lower rate takes out hisses, and a compressor bends the scale of levels.
    counts = np.convolve(old.shapes[_HISSES].any(axis=0), np.ones(5), "same")[rows] == 0
    powers = np.vander(now, 3) * counts[:, None]
    strays = then * counts - powers @ np.linalg.lstsq(powers, then * counts, rcond=None)[0]
    likeness = _likeness(_slopes(then) * counts, _slopes(now) * counts)
    is_off = _by_word(strays**2) > (SAME_WORD_DB if old.pitch else SAME_WORD_DB_ALONE) ** 2
    least = SAME_SLOPES_ALONE
    if old.pitch and new.pitch:
        apart = _at(_semitones(old.pitch), times) - _at(_semitones(new.pitch), times + delay)
        apart = np.where(then > -RANGE_DB / 2, abs((apart + 6) % 12 - 6), np.nan)  # the tracker may leap an octave
        is_off |= _by_word(apart > 1) > OTHER_PITCH
        if len(voiced := apart[~np.isnan(apart)]):
            if (pitch := np.median(voiced)) > NEAR_PITCH:
                return False
            least = SAME_SLOPES if pitch < SAME_PITCH else SURE_SLOPES
    # Mixing may upset the level or the pitch of a word, but leaves its shapes.
    new_rows = np.searchsorted(new.times, times + delay - 0.5 / ROWS_PER_SECOND).clip(max=len(new.times) - 1)
    is_off &= _by_word((old.shapes[:, rows] != new.shapes[:, new_rows]).any(axis=0)) > OTHER_SHAPES
    return likeness > (max(least, SHORT_SLOPES) if spoken.sum() < ROWS_PER_SECOND else least) and not is_off.any()


def _at(signal: Signal, times: Floats) -> Floats:
    return np.asarray(np.interp(times, signal.times, signal.values))


def _semitones(pitch: Signal) -> Signal:
    return Signal(pitch.times, 12 * np.log2(np.where(pitch.values > 0, pitch.values, np.nan)))


def _by_word(values: Floats | Mask) -> Floats:
    """The mean over each stretch as long as a word."""
    return np.asarray(np.convolve(values, np.ones(WORD_ROWS)) / WORD_ROWS)


def _likeness(first: Floats, second: Floats, product: float | None = None) -> float:
    shared = (first * second).sum() if product is None else product
    return float(shared / max(math.sqrt(np.square(first).sum() * np.square(second).sum()), 1e-9))
