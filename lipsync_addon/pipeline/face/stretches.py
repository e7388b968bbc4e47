"""The stretch of the timeline that each group of lines keys the face for, and who else speaks in it."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from ...core.face import EMOTIONS
from ...playback.face import LINGERING, MARGIN
from ..line import Delivery, Group, Line
from ..shot import Shot

AROUND = 0.8  # seconds for which the face lives before and after speech


class OtherSpeech(NamedTuple):
    """Someone else's line or turn."""

    start: float
    end: float
    speaker: int | None
    line: Line | None = None


class FaceStretch(NamedTuple):
    start: float  # both are endless for a file, whose length is not known until it is heard
    end: float
    joined: tuple[bool, bool] = (False, False)  # whether the next stretch goes on from each end
    others: tuple[OtherSpeech, ...] = ()
    listens: bool = False
    lingering: tuple[Line, ...] = ()  # the line before, if its emotion lasts until this stretch


def face_stretches(shot: Shot, groups: Sequence[Group]) -> dict[Group, FaceStretch]:
    """For each group that has a face. In a dialogue each lasts until the next, and together they cover it."""
    face = shot.settings.face
    is_always = face.enabled or face.emotion in EMOTIONS
    with_face = [group for group in groups if is_always or any(map(_has_emotion, group))]
    if not with_face:
        return {}
    heard = (line for line in shot.lines if not line.muted and shot.speaker_of(line) == "other")
    others = sorted(
        (OtherSpeech(line.start, line.end, line.casting.speaker, line) for line in heard), key=lambda other: other[:2]
    )
    other_starts = [other.start for other in others]
    listens = [is_always and any(shot.speaker_of(line) == "own" for line in group) for group in with_face]
    starts = [group[0].start - AROUND for group in with_face]
    ends = [max(line.end for line in group) + AROUND for group in with_face]
    joins = [False] * (len(with_face) + 1)
    for later in range(1, len(with_face)):
        joins[later] = listens[later - 1] and listens[later]
        if joins[later] or ends[later - 1] > starts[later]:
            ends[later - 1] = starts[later] = max(starts[later], (ends[later - 1] + starts[later]) / 2)
    if others and listens[0]:
        starts[0] = min(starts[0], others[0].start - AROUND)
    if others and listens[-1]:
        ends[-1] = max(ends[-1], max(other.end for other in others) + AROUND)
    latest = [max(group, key=lambda line: line.end) for group in with_face]
    stretches = {}
    for number, (group, start, end) in enumerate(zip(with_face, starts, ends, strict=True)):
        before, hears = latest[number - 1], listens[number]
        lingers = (
            joins[number]
            and before.end + LINGERING + MARGIN > start
            and before.delivery.emotions != Delivery().emotions
        )
        near = _around(others, other_starts, start, end) if hears else ()
        stretches[group] = FaceStretch(start, end, (joins[number], joins[number + 1]), near, hears, (before,) * lingers)
    return stretches


def _has_emotion(line: Line) -> bool:
    return any(name in EMOTIONS for name, _ in line.delivery.emotions)


def _around(
    others: Sequence[OtherSpeech], starts: Sequence[float], start: float, end: float
) -> tuple[OtherSpeech, ...]:
    """Those within reach and the one before, or else the first of all. Their times beyond reach do not count."""
    start, end = start - MARGIN, end + MARGIN
    near = others[max(bisect_left(starts, start) - 1, 0) : max(bisect_left(starts, end), 1)]
    return tuple(
        each._replace(start=min(max(each.start, start), end), end=min(max(each.end, start), end)) for each in near
    )
