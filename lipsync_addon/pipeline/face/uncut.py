"""Pieces of a strip that lie end to end are joined again, so that a cut changes nobody's face."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ...core.timeline import SAME_TIME, Take
from ...playback.face import SpokenLine
from ..line import Line
from ..performing import place
from ..plan import Plan
from .stretches import OtherSpeech


def uncut_lines(
    plan: Plan, placed: Mapping[Line, Take], whole: Mapping[Line, Take], by_emotion: bool = False
) -> list[SpokenLine]:
    """`whole` has the takes in their own time. `by_emotion` leaves a cut at which the emotion changes."""
    shot, runs, latest = plan.shot, list[list[Line]](), dict[object, list[Line]]()
    for line in placed:
        emotion = by_emotion and line.delivery.emotions
        sound = whole[line], round(line.origin + plan.nudge(line), 4), line.warp, emotion
        if sound not in latest or abs(line.start - latest[sound][-1].end) > SAME_TIME:
            latest[sound] = []
            runs.append(latest[sound])
        latest[sound].append(line)

    spoken, early = [], shot.settings.motion.advance / 1000
    for line, *rest in runs:
        take, nudge = placed[line], plan.nudge(line) - early
        if rest:
            take = place(replace(line, end=rest[-1].end), whole[line], nudge, shot.shown_fps)
        version = shot.version(line.source.digest)  # another file of a take gets the same face
        origin, end = line.origin + version.delay + nudge, [line, *rest][-1].end
        spoken.append(SpokenLine(take, origin, version.first, line.emotions(shot.shown_fps), end))
    return spoken


def uncut_speech(others: Iterable[OtherSpeech]) -> list[OtherSpeech]:
    """They are in order. A speaker who goes straight on has not ended."""
    joined, latest = list[OtherSpeech](), dict[int | None, int]()
    for other in others:
        if (row := latest.get(other.speaker)) is not None and other.start < joined[row].end + SAME_TIME:
            joined[row] = joined[row]._replace(end=max(joined[row].end, other.end))
        else:
            latest[other.speaker] = len(joined)
            joined.append(other)
    return joined
