"""How hard a voice works, a phrase at a time: -1 for a whisper, 0 for ordinary speech and 1 for a shout.

Only ratios within the sound count, never its gain. Each sign alone is also found in some ordinary voice or on some
telephone, so a phrase leaves 0 only when several agree. See docs/contributing/methods.md.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..core.arrays import Floats, Floats32, Mask
from ..core.timeline import Cue, Signal, Take
from .features import FRAME_RATE

ROWS_PER_SECOND = 10
PHRASE_PAUSE = 0.3  # seconds; a shorter gap does not end a phrase
LONGEST_PART = 3.0  # seconds; a longer phrase is judged in equal parts
VOWELS = ("aa", "E", "ih", "oh", "ou")
LOUD_DB = -12  # from the peak of a part; its fainter frames are consonants, echoes and noise
HIGHEST_VOICE = 550  # hertz; above this the tracker is often following a whisper's first formant

# Each sign counts for nothing at its first value, and in full at its second.
VOWEL_SECONDS = (0.04, 0.12)  # a breath or a hiss is no whisper
WHISPER_VOICING = (0.4, 0.2)  # the share of loud frames with the pitch of a voice
WHISPER_PERIODICITY = (0.95, 0.85)  # the share with any pitch; a squeal has one throughout
WHISPER_BASS_DB = (-5, -10)  # a creaky voice has little pitch either, but keeps its bass
WHISPER_CONTRAST_DB = (10, 16)  # from the peak to the background; noise hides the pitch of any voice
SHOUT_VOICING = (0.4, 0.6)
SHOUT_SECONDS = (0.1, 0.3)  # of loud voice; one open vowel is bright at any effort
SHOUT_HERTZ = (190, 250)
SHOUT_BRIGHTNESS_DB = (0, 8)  # at 300 Hz
BRIGHTNESS_PER_OCTAVE = 8  # decibels; the higher the pitch, the less brightness it takes

_BACKGROUND_REACH = 0.2  # seconds to each side of a part


def measure_effort(wide: Floats32, take: Take) -> Signal:
    """The effort through a sound, given its wide bands, cues and pitch. It glides from phrase to phrase."""
    times = np.arange(math.ceil(len(wide) / FRAME_RATE * ROWS_PER_SECOND) + 1) / ROWS_PER_SECOND
    if not take.cues or not take.pitch:
        return Signal(times, np.zeros(len(times)))
    vowel_edges = np.ravel([cue[:2] for cue in take.cues if cue.viseme in VOWELS])
    knots: list[tuple[float, float]] = []
    for start, end in _phrases(take.cues):
        edges = np.linspace(start, end, math.ceil((end - start) / LONGEST_PART) + 1)
        efforts = [_judge(wide, take.pitch, vowel_edges, *part) for part in pairwise(edges)]
        knots += [(start, efforts[0]), *zip((edges[1:] + edges[:-1]) / 2, efforts, strict=True), (end, efforts[-1])]
    return Signal(times, np.interp(times, *np.transpose(knots)))


def _phrases(cues: Sequence[Cue]) -> Iterator[tuple[float, float]]:
    start = cues[0].start
    for before, after in pairwise(cues):
        if after.start - before.end >= PHRASE_PAUSE:
            yield start, before.end
            start = after.start
    yield start, cues[-1].end


def _judge(wide: Floats32, pitch: Signal, vowel_edges: Floats, start: float, end: float) -> float:
    first = max(round((start - _BACKGROUND_REACH) * FRAME_RATE), 0)
    last = min(round((end + _BACKGROUND_REACH) * FRAME_RATE), len(wide))
    times = (np.arange(first, last) + 0.5) / FRAME_RATE
    within = (times >= start) & (times < end)
    if not within.any():
        return 0.0
    bands = wide[first:last].astype(float)  # [frame, band]
    level = 10 * np.log10(bands[:, 1:].sum(axis=1))
    peak = np.percentile(level[within], 90)
    loud = within & (level > peak + LOUD_DB)
    hertz = pitch.values[np.minimum(np.searchsorted(pitch.times, times), len(pitch.times) - 1)]
    voiced = loud & (hertz > 0) & (hertz < HIGHEST_VOICE)
    voicing = voiced.sum() / loud.sum()
    is_vowel = np.searchsorted(vowel_edges, times, "right") % 2 == 1

    whisper = min(
        _sign(voicing, WHISPER_VOICING),
        _sign((hertz[loud] > 0).mean(), WHISPER_PERIODICITY),
        _sign(np.median(10 * np.log10(bands[loud, 0]) - level[loud]), WHISPER_BASS_DB),
        _sign(peak - np.percentile(level, 10), WHISPER_CONTRAST_DB),
    )
    shout = min(_sign(voicing, SHOUT_VOICING), _shout(bands, hertz, voiced))
    return (shout - whisper) * _sign((is_vowel & within).sum() / FRAME_RATE, VOWEL_SECONDS)


def _shout(bands: Floats, hertz: Floats, voiced: Mask) -> float:
    """A shout is high and bright: the open jaw raises the first formant, and the pressed folds flatten the spectrum."""
    if not voiced.any():
        return 0.0
    _, low, middle, high = bands[voiced].T
    first_formant, tilt = 10 * np.log10((middle + high) / low), 10 * np.log10(high / (low + middle))
    pitch = np.median(hertz[voiced])
    brightness = np.median(first_formant + tilt) / 2 + BRIGHTNESS_PER_OCTAVE * np.log2(pitch / 300)
    seconds = voiced.sum() / FRAME_RATE
    return min(_sign(pitch, SHOUT_HERTZ), _sign(brightness, SHOUT_BRIGHTNESS_DB), _sign(seconds, SHOUT_SECONDS))


def _sign(value: float, between: tuple[float, float]) -> float:
    return min(max(float(value - between[0]) / (between[1] - between[0]), 0.0), 1.0)
