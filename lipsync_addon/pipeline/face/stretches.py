"""The stretch of the timeline that each group of lines keys the face for, and who else speaks in it."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.face import EMOTIONS
from ...playback.face import MARGIN
from ..line import Line
from ..shot import OwnAnimation, Shot

AROUND = 0.8  # seconds for which the face lives before and after speech
_REACTION = 0.15  # seconds until the eyes are on whoever has begun to speak
_OUT_OF_SIGHT = (100.0, 140.0)  # degrees over which a character gives up looking


class Other(NamedTuple):
    """Someone else's line or turn."""

    start: float
    end: float
    speaker: int | None


class FaceStretch(NamedTuple):
    start: float  # both are endless for a file, whose length is not known until it is heard
    end: float
    joined: tuple[bool, bool] = (False, False)  # whether the next stretch goes on from each end
    others: tuple[Other, ...] = ()
    listens: bool = False


def face_stretches(shot: Shot, groups: Sequence[tuple[Line, ...]]) -> dict[tuple[Line, ...], FaceStretch]:
    """For each group that has a face. In a dialogue each lasts until the next, and together they cover it."""
    face = shot.settings.face
    is_always = face.enabled or face.emotion in EMOTIONS
    acted = [group for group in groups if is_always or any(line.delivery.emotion in EMOTIONS for line in group)]
    if not acted:
        return {}
    heard = (line for line in shot.lines if not line.muted and shot.speaker_of(line) == "other")
    others = sorted((Other(line.start, line.end, line.casting.speaker) for line in heard), key=lambda other: other[:2])
    other_starts = [other.start for other in others]
    listens = [is_always and any(shot.speaker_of(line) == "own" for line in group) for group in acted]
    starts = [group[0].start - AROUND for group in acted]
    ends = [max(line.end for line in group) + AROUND for group in acted]
    joins = [False] * (len(acted) + 1)
    for later in range(1, len(acted)):
        joins[later] = listens[later - 1] and listens[later]
        if joins[later] or ends[later - 1] > starts[later]:
            ends[later - 1] = starts[later] = max(starts[later], (ends[later - 1] + starts[later]) / 2)
    if others and listens[0]:
        starts[0] = min(starts[0], others[0].start - AROUND)
    if others and listens[-1]:
        ends[-1] = max(ends[-1], max(other.end for other in others) + AROUND)
    return {
        group: FaceStretch(
            start, end, (before, after), _around(others, other_starts, start, end) if hears else (), hears
        )
        for group, start, end, before, after, hears in zip(acted, starts, ends, joins, joins[1:], listens, strict=False)
    }


def _around(others: Sequence[Other], starts: Sequence[float], start: float, end: float) -> tuple[Other, ...]:
    """Those within reach and the one before, or else the first of all. Their times beyond reach do not count."""
    start, end = start - MARGIN, end + MARGIN
    near = others[max(bisect_left(starts, start) - 1, 0) : max(bisect_left(starts, end), 1)]
    return tuple(
        Other(min(max(first, start), end), min(max(last, start), end), speaker) for first, last, speaker in near
    )


def attention(shot: Shot, own: OwnAnimation, others: Sequence[Other], times: Floats) -> Floats:
    """Degrees [left or up, time] to what the character is given to look at, or else to whoever spoke last."""
    face, aim = shot.settings.face, np.zeros((2, len(times)))
    if shot.look_at and shot.look_at not in shot.parts:
        others = [Other(-math.inf, math.inf, shot.look_at)]
    if not others or not face.amount("eyes"):
        return aim
    speakers = list(dict.fromkeys(other.speaker for other in others))
    latest = (np.searchsorted([other.start + _REACTION for other in others], times) - 1).clip(0)
    watched = np.array([speakers.index(other.speaker) for other in others])[latest]
    for number, speaker in enumerate(speakers):
        if speaker and (rows := watched == number).any():
            aim[:, rows] = own.bearing(speaker, times[rows] * shot.fps)
    return np.asarray(aim * np.interp(abs(aim[0]), _OUT_OF_SIGHT, (1, 0)))


def face_stamp(shot: Shot, own: OwnAnimation, group: tuple[Line, ...], stretch: FaceStretch) -> list[object]:
    """Of the settings that are not at their default, the stretch, and roughly where the character looks in it."""
    face = shot.settings.face
    values = {name: value if isinstance(value, str) else round(float(value), 4) for name, value in vars(face).items()}
    chosen = [
        (name, value) for name, value in values.items() if value != getattr(type(face), name) and name != "look_at"
    ]
    ends = (stretch.start, stretch.end) if math.isfinite(stretch.start) else (group[0].origin, group[0].origin + 4)
    moments = np.append(np.linspace(*ends, 5), [other.end for other in stretch.others])
    looks = np.floor(attention(shot, own, stretch.others, moments) / 2 + 0.37).astype(int).tolist()
    times = [f"{time:.4f}" for time in (*stretch[:2], *(time for other in stretch.others for time in other[:2]))]
    return [chosen, times, stretch.joined, stretch.listens, looks]
