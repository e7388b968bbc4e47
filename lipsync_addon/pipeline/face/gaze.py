"""Where a character looks, and what stands for that and the rest of its face in a stamp."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ...core.arrays import Floats, Indices
from ...playback.face import MARGIN
from ..line import Line
from ..shot import Shot
from .stretches import FaceStretch, OtherSpeech

_REACTION = 0.15  # seconds until the eyes are on whoever has begun to speak
_OUT_OF_SIGHT = (100.0, 140.0)  # degrees over which a character gives up looking

Bearing = Callable[[Indices, Floats], Floats]  # see `Character.estimated_bearing`


def gaze(shot: Shot, bearing: Bearing, others: Sequence[OtherSpeech], times: Floats) -> Floats:
    """Degrees [left or up, time] to what the character is given to look at, or else to whoever spoke last."""
    aim, others = np.zeros((2, len(times))), _looked_at(shot, others)
    if not others:
        return aim
    latest = (np.searchsorted([other.start + _REACTION for other in others], times) - 1).clip(0)
    targets = np.array([other.speaker or 0 for other in others])[latest]
    if (rows := targets > 0).any():
        aim[:, rows] = bearing(targets[rows], times[rows] * shot.fps)
    return np.asarray(aim * np.interp(abs(aim[0]), _OUT_OF_SIGHT, (1, 0)))


def all_bearings(shot: Shot, bearing: Bearing, group: Sequence[Line], stretch: FaceStretch) -> Floats:
    """Degrees [row, frame] of the gaze over a stretch of strips, and to each other voice of the lines' recordings."""
    if not (frames := frames_around(shot, [stretch])):
        return np.zeros(0)
    times = np.arange(math.ceil(frames[0]), frames[1]) / shot.fps
    voices = dict.fromkeys(each for line in group for _, each in line.casting.voices if each not in shot.parts)
    choices = (stretch.others, *([OtherSpeech(stretch.start, stretch.end, each)] for each in voices))
    rows = [row for others in choices if _looked_at(shot, others) for row in gaze(shot, bearing, others, times)]
    return np.array(rows)


def frames_around(shot: Shot, stretches: Sequence[FaceStretch]) -> list[float]:
    """The first and the last frame of keys on which a gaze is needed. There are none for a file."""
    times = [time for stretch in stretches for time in stretch[:2] if math.isfinite(time)]
    return [(min(times) - 2 * MARGIN) * shot.fps, (max(times) + 2 * MARGIN) * shot.fps] if times else []


def face_stamp(shot: Shot, bearing: Bearing, group: Sequence[Line], stretch: FaceStretch) -> list[object]:
    """Of the settings that are not at their default, the stretch, and roughly where the character looks in it."""
    face = shot.settings.face
    values = {name: value if isinstance(value, str) else round(float(value), 4) for name, value in vars(face).items()}
    chosen = [
        (name, value) for name, value in values.items() if value != getattr(type(face), name) and name != "look_at"
    ]
    ends = (stretch.start, stretch.end) if math.isfinite(stretch.start) else (group[0].origin, group[0].origin + 4)
    moments = np.append(np.linspace(*ends, 5), [other.end for other in stretch.others])
    looks = np.floor(gaze(shot, bearing, stretch.others, moments) / 2 + 0.37).astype(int).tolist()
    times = [f"{time:.4f}" for time in (*stretch[:2], *(time for other in stretch.others for time in other[:2]))]
    return [chosen, times, stretch.joined, stretch.listens, looks]


def _looked_at(shot: Shot, others: Sequence[OtherSpeech]) -> Sequence[OtherSpeech]:
    if not shot.settings.face.amount("eyes"):
        return ()
    is_given = shot.look_at and shot.look_at not in shot.parts
    return [OtherSpeech(-math.inf, math.inf, shot.look_at)] if is_given else others
