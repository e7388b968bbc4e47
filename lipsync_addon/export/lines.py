"""The stretches of the timeline that become clips, and what is said and felt in each."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import formats
from ..blender.storage.takes import Takes
from ..core.arrays import Floats
from ..core.face import EMOTIONS, Face
from ..core.messages import LipSyncError
from ..core.timeline import Mood, Take
from ..core.warps import moments_at
from ..keys import keyframes as k
from ..keys.record import LINE, Baked
from ..pipeline.line import Line, Source
from ..pipeline.load_takes import own_part
from ..pipeline.plan import Plan
from ..playback.face.emotion import LONGEST_PAUSE
from ..playback.table import cue_table

_AROUND_SPEECH = 0.15  # seconds in which the mouth gets ready, or comes to rest


class Heard(NamedTuple):
    """A sound in a clip, from `start` to `end` of the clip's time. It is then `offset` seconds into its file."""

    name: str
    sound: Path | None
    start: float
    end: float
    offset: float


@dataclass(frozen=True, eq=False)
class Cut:
    """What a clip is sampled from. The take has its words, cues and moods, in the clip's time."""

    name: str
    frames: Floats  # of keys
    times: Floats  # of those frames in the clip
    take: Take = field(default_factory=Take)
    heard: Sequence[Heard] = ()
    face: Face | None = None  # the settings that it was baked with
    playing: Callable[[], AbstractContextManager[object]] = nullcontext  # puts it on the character, if it is not


def line_cuts(plan: Plan, takes: Takes, usual: Face) -> list[Cut]:
    """In order of time. `usual` is for lines whose records do not hold their settings."""
    pairs: list[tuple[Line | None, Baked]] = [(line, old) for line, old in plan.past.items() if not line.muted]
    pairs += ((None, old) for key, old in plan.baked.items() if not plan.matches.get(key))
    ends, step = _last_frames(plan), plan.shot.fps / plan.shot.shown_fps
    cuts = [_cut(plan, takes, line, old, usual, ends[old.key], step) for line, old in pairs if old.key not in plan.gone]
    cuts = sorted((cut for cut in cuts if len(cut.frames) > 1), key=lambda cut: _speech(cut)[0])
    return list(_apart(cuts, _AROUND_SPEECH * plan.shot.fps))


def scene_cut(name: str, cuts: Sequence[Cut], span: tuple[float, float], step: float, fps: float) -> Cut:
    """The frames of the `span`, and any speech beyond them. `fps` and `step` are in frames of keys."""
    first = min(span[0], *(_speech(cut)[0] for cut in cuts))
    last = max(span[1], *(cut.frames[-1] for cut in cuts))
    frames = np.arange(math.floor(first / step), math.ceil(last / step) + 1) * step
    takes, heard = [], list[Heard]()
    for cut in cuts:
        when: Any = partial(np.interp, xp=cut.times, fp=(cut.frames - frames[0]) / fps)
        takes.append(cut.take.retimed(when))
        heard += (each._replace(start=when(each.start), end=when(each.end)) for each in cut.heard)
    layers: Any = {
        name: tuple(sorted(each for take in takes for each in getattr(take, name) or ()))
        for name in ("cues", "words", "moods")
    }
    return Cut(name, frames, (frames - frames[0]) / fps, Take(**layers), heard, cuts[-1].face)


def _cut(plan: Plan, takes: Takes, line: Line | None, old: Baked, usual: Face, last: float, step: float) -> Cut:
    origin, (start, end) = old.origin + plan.moved(old.key, line), line.heard if line else old.heard
    end = end if math.isfinite(end) else float(old.times_at(np.array([last]))[0]) + max(old.nudge, 0)
    first, final = (old.played_at(np.array([max(start, 0), end])) - old.origin + origin) * old.fps / step
    frames = np.arange(math.ceil(first - 1e-3), math.ceil(final - 1e-3) + 1) * step
    times = moments_at(old.warp, frames / old.fps - origin).clip(0)
    face, take = Face(*old.face) if old.face else usual, _take(takes, line, old)
    take = replace(take, cues=cue_table(take), curves=None).cropped(start, end)
    take = Take(take.cues, words=take.words, moods=_moods(take, line, face, plan.shot.shown_fps))
    path = line.source.path if line else Path(old.path)
    is_sound = old.is_strip or (path.suffix and not formats.is_timing_file(path))
    name = line.name if line else old.name if old.is_strip else path.stem
    return Cut(
        name, frames, times, take, [Heard(name, path if is_sound else None, max(start, 0), end, max(start, 0))], face
    )


def _last_frames(plan: Plan) -> dict[str, float]:
    """Of each line's keys."""
    found: dict[str, float] = defaultdict(lambda: -1e9)
    for record in plan.records:
        last = np.full(len(record.lines), -1e9)
        for curve in record.curves.values():
            np.maximum.at(last, curve.speech[:, LINE].astype(np.intp), curve.speech[:, k.FRAME])
        found |= {old.key: max(found[old.key], frame) for old, frame in zip(record.lines, last.tolist(), strict=True)}
    return found


def _take(takes: Takes, line: Line | None, old: Baked) -> Take:
    """As it was directed. The .blend keeps no file of curves, which is read again if it is still there."""
    with suppress(LipSyncError):
        voiced = line or Line(old.name, Source(Path(old.path), voice=old.voice), 0, 0)
        if stored := takes.stored(old.digest, old.voice):
            is_same = line and line.can_be_read and line.source.digest == old.digest
            whole = (takes.shown(voiced) if is_same else None) or stored[1].over(stored[0])
            return own_part(voiced, whole, stored[1].voices_of(stored[0]))
        if not voiced.source.is_sound and voiced.source.digest == old.digest:
            return formats.read(voiced.source.path, fps=old.fps, voice=old.voice or None)
    return Take()


def _moods(take: Take, line: Line | None, face: Face, fps: float) -> tuple[Mood, ...]:
    """The line's emotions while it speaks, and in their place those that a transcript's tags give."""
    if not take.cues:
        return ()
    start, end = take.cues[0].start, take.cues[-1].end
    amounts = [(name, float(each.values.max())) for name, each in line.emotions(fps)] if line else [("", 1.0)]
    tagged: list[Mood] = []
    for mood in take.moods or () if face.enabled else ():
        goes_on = tagged and tagged[-1].emotion == mood.emotion and mood.start - tagged[-1].end < LONGEST_PAUSE
        tagged.append(
            tagged.pop()._replace(end=mood.end) if goes_on else mood._replace(amount=mood.amount * amounts[0][1])
        )
    gaps = zip([start, *(mood.end for mood in tagged)], [*(mood.start for mood in tagged), end], strict=True)
    own = (
        Mood(*gap, name or face.emotion, amount) for gap in gaps if gap[1] - gap[0] > 0.05 for name, amount in amounts
    )
    moods = (mood._replace(amount=mood.amount * face.emotion_amount) for mood in sorted([*own, *tagged]))
    return tuple(mood for mood in moods if mood.emotion in EMOTIONS and mood.amount)


def _speech(cut: Cut) -> Floats:
    """Its first and last frames."""
    cues = cut.take.cues
    return np.interp([cues[0].start, cues[-1].end], cut.times, cut.frames) if cues else cut.frames[[0, -1]]


def _apart(cuts: Sequence[Cut], margin: float) -> Iterator[Cut]:
    """Where the silent end of one sound lies over the next, that one's speech is no part of its clip."""
    spoken: list[Any] = [(-math.inf, -math.inf), *map(_speech, cuts), (math.inf, math.inf)]
    for cut, (_, before), (first, last), (after, _) in zip(cuts, spoken, spoken[1:], spoken[2:], strict=False):
        is_own = (cut.frames >= min(before + margin, first - margin)) & (
            cut.frames <= max(after - margin, last + margin)
        )
        yield replace(cut, frames=cut.frames[is_own], times=cut.times[is_own])
