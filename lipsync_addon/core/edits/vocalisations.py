"""Marking a laugh or its kin in a take, and moving one."""

import math

import numpy as np

from ..arrays import runs
from ..messages import LipSyncError
from ..timeline import MAX_SECONDS, SAME_TIME, Take, Vocalisation
from ..visemes import SILENT_DB
from ..vocalisations import KINDS, QUIET_DB, cues_of
from .cues import SHORTEST, cut_to
from .words import Span, replaced

_NEW_SOUND, _LONGEST_SOUND, _LONGEST_GAP = 0.5, 10.0, 30  # seconds where no level says more; to each side; rows


def marked(take: Take, sound: Vocalisation) -> Take:
    """With this sound in place of whatever was said there."""
    if sound.kind not in KINDS:
        raise LipSyncError("Unknown sound '{name}': use one of {names}", name=sound.kind, names=", ".join(KINDS))
    if not 0 <= sound.start <= sound.end - SHORTEST + SAME_TIME < MAX_SECONDS:
        raise LipSyncError("A sound must start at 0 seconds or later, and end after it starts")
    if take.level and sound.start >= take.level.times[-1]:
        raise LipSyncError("The recording has ended before that")
    return replaced(take, Span.of([sound]), Take(cues_of(sound, take), vocalisations=(sound,)))


def loud_span(take: Take, time: float, heard: Span) -> Span:
    """The vocalisation or word at this time. Between those, the stretch of sound around it."""
    start, end = max(heard.start, time - _LONGEST_SOUND, 0), min(heard.end, time + _LONGEST_SOUND)
    if not start <= time < min(end, take.level.times[-1] if take.level else math.inf):
        raise LipSyncError("Move the playhead onto the sound")
    for tier in (take.vocalisations, take.words):
        for item in cut_to(tier, start - _LONGEST_SOUND, end + _LONGEST_SOUND):
            if item.start <= time < item.end:
                return Span.of([item])
            start, end = (max(start, item.end), end) if item.end <= time else (start, min(end, item.start))
    if take.level:
        rows = slice(*np.searchsorted(take.level.times, (start, end)))
        times, level = take.level.times[rows], take.level.values[rows]
        near = level[abs(times - time) < _NEW_SOUND / 2]
        for first, last in runs(level > near.max(initial=SILENT_DB) + QUIET_DB, bridging=_LONGEST_GAP):
            if times[first] - _NEW_SOUND / 2 < time < times[last - 1] + _NEW_SOUND / 2:
                return Span(round(max(times[first] - SHORTEST / 2, start), 3), round(times[last - 1] + SHORTEST / 2, 3))
    return Span(time, min(time + _NEW_SOUND, end))


def in_step_with_its_sound(take: Take, old: Take, sound: Vocalisation, span: Span) -> Take:
    """Gives a vocalisation that was moved to the span the pulses that are heard there, unless its cues were edited."""
    cues, heard = cut_to(old.cues or (), sound.start, sound.end), cues_of(sound, old)
    is_as_heard = [cue.viseme for cue in cues] == [cue.viseme for cue in heard] and np.allclose(
        [cue.start for cue in cues], [cue.start for cue in heard], rtol=0, atol=SAME_TIME
    )
    is_in_the_recording = span.start >= 0 and (not take.level or span.start < take.level.times[-1])
    return marked(take, Vocalisation(*span, *sound[2:])) if is_as_heard and is_in_the_recording else take
