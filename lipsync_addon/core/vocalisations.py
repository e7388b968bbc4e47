"""The sounds of a voice that are not words, and the cues that their loudness and brightness give them."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, runs
from .layers import ROWS_PER_SECOND, Cue, Signal, Vocalisation
from .numerics import smoothed
from .timeline import Take


class Manner(NamedTuple):
    """How a kind moves the mouth. A size of 1 is that of a spoken vowel."""

    loud_size: float
    quiet_size: float
    between_pulses: str = ""  # the shape, if it pulses


MANNERS = {
    "laugh": Manner(1.2, 0.45, "E"),
    "scream": Manner(1.45, 1.1),
    "sob": Manner(0.85, 0.5, "E"),
    "sigh": Manner(0.5, 0.35),
    "gasp": Manner(0.9, 0.6),
    "pant": Manner(0.8, 0.5, "E"),
    "yawn": Manner(1.5, 1.0),
    "cough": Manner(0.9, 0.5, "oh"),
    "grunt": Manner(0.85, 0.55),
    "roar": Manner(1.45, 1.0),
}
BREATH = "breath"  # between phrases. It is marked for the face, and has no cues
KINDS = (*MANNERS, BREATH)  # in the order of the network's outputs. Their names are stored data
CONFIDENCE = 0.9
QUIET_DB, BETWEEN_PULSES_DB = -18, -13  # from the peak nearby
DARK_DB = -16  # of brightness, under which the lips are round
SHORTEST_PULSE, SHORTEST_VOWEL = 6, 15  # rows
# Seconds. No jaw keeps up with more than about seven pulses a second, and at 24 fps it would buzz.
_SHARP, _PULSE, _NEARBY = 0.14, 0.4, 1.0


def cues_of(sound: Vocalisation, take: Take) -> tuple[Cue, ...]:
    if sound.kind == BREATH:
        return ()
    times, level = _level(sound, take)
    is_dark = smoothed(_rows(take.brightness, times), _PULSE, ROWS_PER_SECOND) < DARK_DB
    shapes, between = np.full(len(times), "aa", "U2"), MANNERS[sound.kind].between_pulses
    for start, end in runs(is_dark, bridging=SHORTEST_VOWEL):
        shapes[start:end] = "oh" if end - start >= min(SHORTEST_VOWEL, len(times)) else "aa"
    for start, end in runs(level < smoothed(level, _PULSE, ROWS_PER_SECOND) - 1, bridging=SHORTEST_PULSE - 1):
        if between and end - start >= SHORTEST_PULSE:
            shapes[start:end] = between
    firsts = np.flatnonzero(np.r_[True, shapes[1:] != shapes[:-1]])
    edges = [sound.start, *times[firsts[1:]].tolist(), sound.end]
    return tuple(Cue(edges[n], edges[n + 1], str(shape), CONFIDENCE) for n, shape in enumerate(shapes[firsts]))


def sizes_of(sound: Vocalisation, take: Take) -> Signal:
    """How big the mouth is through the sound."""
    times, level = _level(sound, take)
    manner = MANNERS[sound.kind]
    # A pulse is measured against the pulses around it, and a held sound follows its swell alone.
    power = smoothed(10 ** (level / 10), _NEARBY, ROWS_PER_SECOND)
    peak = 10 * np.log10(power) + 4 if manner.between_pulses else level.max()
    level = level if manner.between_pulses else smoothed(level, _PULSE, ROWS_PER_SECOND)
    quiet = BETWEEN_PULSES_DB if manner.between_pulses else QUIET_DB
    return Signal(times, np.interp(level - peak, (quiet, 0), (manner.quiet_size, manner.loud_size)))


def _level(sound: Vocalisation, take: Take) -> tuple[Floats, Floats]:
    rows = np.arange(max(round((sound.end - sound.start) * ROWS_PER_SECOND), 1))
    times = (sound.start + rows / ROWS_PER_SECOND).round(6)
    return times, smoothed(_rows(take.level, times), _SHARP, ROWS_PER_SECOND)


def _rows(signal: Signal | None, starts: Floats) -> Floats:
    """Rounded as a stored take is, so that both give the same cues."""
    if signal is None:
        return np.zeros(len(starts))
    near = slice(max(np.searchsorted(signal.times, starts[0]) - 1, 0), np.searchsorted(signal.times, starts[-1]) + 2)
    return np.interp(starts + 0.5 / ROWS_PER_SECOND, signal.times[near], signal.values[near].round(1)).round(3)
