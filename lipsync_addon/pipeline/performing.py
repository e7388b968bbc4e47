"""Plays the takes of a group of lines as one, and gives each frame to a line."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices, Mask, runs
from ..core.settings import Motion
from ..core.timeline import Frames, Take, join
from ..keys import keyframes as k
from ..playback import play
from .line import Line

LONG_SILENCE = 1.0  # seconds of rest that are left to the artist's own animation
MARGIN = 2  # frames of rest that stay with the speech on each side of one, since a drawing may take one
FADE = 0.125  # seconds in which the silence shape comes and goes


class Performance(NamedTuple):
    frames: Frames
    lines: Indices  # for each frame, which line of the group it belongs to; -1 in a long silence
    presence: Floats  # for each frame, from 0 outside the speech to 1 well within it


def place(line: Line, take: Take, nudge: float, fps: float) -> Take:
    """What is heard of a take, in the timeline's time, with the line's strength."""
    placed = take.retimed(lambda moments: line.played_at(moments) + nudge).cropped(line.start + nudge, line.end + nudge)
    return replace(placed, strength=line.strengths(fps) or placed.strength)


def perform(placed: Sequence[Take], heard: Sequence[tuple[float, float]], motion: Motion, fps: float) -> Performance:
    """Plays the takes as one. `heard` is where each one's strip starts and ends."""
    frames = play(join(placed), motion, fps)
    spoken = _spoken(frames, fps)
    owners = np.where(spoken, owners_of(heard, placed, frames, fps), -1)
    return Performance(frames, owners, _presence(spoken, 0 if frames.interpolation == "CONSTANT" else FADE * fps))


def _spoken(frames: Frames, fps: float) -> Mask:
    spoken = np.ones(len(frames), bool)
    for start, end in runs(~frames.moving):
        if end - start >= max(LONG_SILENCE * fps, 2 * MARGIN + 3):
            spoken[start + MARGIN * (start > 0) : end - MARGIN * (end < len(frames))] = False
    return spoken


def owners_of(heard: Sequence[tuple[float, float]], placed: Sequence[Take], frames: Frames, fps: float) -> Indices:
    """Each frame goes to the line that speaks there. A pause between two is shared where their strips meet."""
    owners = np.full(len(frames), -1)
    speaking = ((take.cues[0].start, take.cues[-1].end, number) for number, take in enumerate(placed) if take.cues)
    for start, end, number in sorted(speaking):
        first, last = (max(round(time * fps) - frames.first, 0) for time in (start, end))
        owners[first : max(last, first + 1)] = number
    if (owners < 0).all():
        return np.zeros(len(frames), np.intp)
    for start, end in runs(owners < 0):
        before, after = owners[start - 1 if start else end], owners[end if end < len(owners) else start - 1]
        meeting = (heard[before][1] + heard[after][0]) / 2 * fps - frames.first if before != after else start
        owners[start:end] = np.where(np.arange(start, end) < meeting, before, after)
    return owners


def _presence(spoken: Mask, fade: float) -> Floats:
    frames = np.arange(len(spoken), dtype=float)
    outside = np.flatnonzero(~np.pad(spoken, 1)).astype(np.float64) - 1
    depth = abs(frames - outside[k.nearest(outside, frames)])
    return np.asarray(((depth - 1) / fade if fade else depth).clip(0, 1))
