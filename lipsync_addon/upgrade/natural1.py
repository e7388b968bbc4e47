"""`natural` as format version 1 baked it. It is only played to tell the polish of such lines from their speech.

So it must stay exact, and with it the passes that it shares with today's.
"""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from ..core.mouth.nearest_mix import visible
from ..core.settings import Motion
from ..core.timeline import Cue, Frames, Signal, Take
from ..core.visemes import CONSONANTS, SHAPES, TONGUE_UP
from ..playback.natural.beats import LEAD, Beats, find_beats, pulled, retimed, with_vowels
from ..playback.natural.coarticulation import BLEND, coarticulate, firmed
from ..playback.natural.pauses import poses, relaxation
from ..playback.natural.sounds import Sounds
from ..playback.natural.stress import levelling, over_vowels, smoothed
from ..playback.natural.tongue import flicks
from ..playback.table import TONGUE_TIP_SHAPES

_CONTACT = np.array([{"PP": 1.0, "FF": 0.95}.get(name, 0) for name in SHAPES])
_TOUCHING = _CONTACT > 0
_CONTACT_MOVING, _CONTACT_PACE = 0.09, 1.2
_OVERLAP = 0.02
_COARSENESS = ((12, 24), (2, 1))  # by poses a second
_USUAL_OPENING, _QUIET_RANGE = 0.85, 0.62
_QUIET_DB, _LOUD_DB = 10.0, 3.0


def play_version1(cues: Sequence[Cue], take: Take, motion: Motion, fps: float) -> Frames:
    spoken, step = Sounds.of(cues), max(motion.step, 1)
    first, times = poses(spoken, motion, fps)
    blend = float(np.interp(motion.smoothness, (0, 1), BLEND))
    opening = _openings(spoken, take.level, times, motion.loudness)
    beats = find_beats(spoken, times, fps)
    sounds = retimed(spoken, beats, times)

    weights = coarticulate(sounds, times, blend, motion.silence / 1000)
    weights[len(CONSONANTS) :] *= firmed(opening, np.arange(len(CONSONANTS), len(SHAPES))[:, None])
    weights *= 1 - relaxation(sounds, times, motion, _OVERLAP, _OVERLAP)
    weights = _with_contacts(weights, sounds, beats, times, blend * _CONTACT_PACE)
    weights = with_vowels(weights, sounds, beats, times, opening, blend)
    coarseness = float(np.interp(fps / step, *_COARSENESS))
    weights = _strengthened(np.array([visible(row, coarseness) for row in weights]), motion.strength)

    channels = dict(zip(SHAPES, weights, strict=True))
    channels[TONGUE_UP] = flicks(sounds, TONGUE_TIP_SHAPES, times) * min(motion.strength, 1) * (1 - channels["PP"])
    channels = {name: np.repeat(values.round(6).clip(0, 1), step) for name, values in channels.items()}
    return Frames(first, channels, "CONSTANT" if motion.step else "BEZIER")


def _openings(sounds: Sounds, level: Signal | None, times: Floats, influence: float) -> Floats:
    moments, levels = over_vowels(sounds, level)
    if not len(moments):
        return np.full(len(times), _USUAL_OPENING)
    above = levels - np.median(levels)
    wider = (1 - _USUAL_OPENING) * levelling(influence * above.clip(0) / _LOUD_DB)
    narrower = _QUIET_RANGE * influence * levelling(-above.clip(None, 0) / _QUIET_DB)
    return np.asarray(_USUAL_OPENING + np.interp(times, moments - LEAD, smoothed(wider - narrower)))


def _with_contacts(weights: Floats, sounds: Sounds, beats: Beats, times: Floats, travel: float) -> Floats:
    needed = _CONTACT[sounds.shapes[beats.sounds]]
    own, hold = needed > 0, (sounds.lengths[beats.sounds] - _CONTACT_MOVING).clip(0) / 2
    return pulled(weights, sounds, Beats(beats.sounds[own], beats.poses[own]), times, needed[own], hold[own], travel)


def _strengthened(weights: Floats, strength: float) -> Floats:
    total = weights[~_TOUCHING].sum(0)
    room = (1 - weights[_TOUCHING].sum(0)).clip(0)
    if strength > 1:
        wanted = room * (1 - (1 - total / room.clip(1e-9)).clip(0) ** (strength**2))
    else:
        wanted = np.minimum(total * strength, room)
    weights[~_TOUCHING] *= wanted / total.clip(1e-9)
    return weights
