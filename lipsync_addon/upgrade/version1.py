"""Reads what format version 1 stored. Only `blender.versions` and `blender.migration` call it."""

import base64
import hashlib
import json
import math
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.messages import LipSyncError
from ..core.settings import Motion, Settings
from ..core.steps import finish
from ..core.timeline import Take, join
from ..core.visemes import VISEMES
from ..keys import keyframes as k
from ..keys.cutting import cut
from ..keys.record import (
    HOLD,
    LINE,
    OWN,
    POSE,
    REPLACES_NEXT,
    ROLE,
    SPAN,
    SPEECH,
    Baked,
    Clock,
    Curve,
    CurveName,
    Record,
)
from ..mapping.retarget import Address, Channel
from ..pipeline.bake import baked_line
from ..pipeline.line import Line
from ..pipeline.load_takes import Hearing
from ..pipeline.performing import Performance, keys_of, place, shared_among
from ..pipeline.plan import Plan
from ..pipeline.shot import Shot, digest_of
from ..playback import play
from .natural1 import play_version1
from .takes1 import CUE_ROW

_MOTION = "algorithm morph_time rise_time close_time silence advance finish_morphs strength smoothness loudness step"
_LEAST_AGREEMENT = 0.6  # of a passage's keys; below it they were made in another way than today's
# The styles as version 1 had them.
STYLES = (
    Motion(),
    Motion("natural", strength=1.4, smoothness=0.15, loudness=0.7),
    Motion("natural", strength=1.2, smoothness=0.3, loudness=0.3, step=3),
    Motion("natural", strength=0.5, smoothness=0.8, loudness=0.3),
    Motion("natural", strength=1.1, smoothness=0.7, loudness=0.8, rise_time=150, close_time=250),
)


def lines(ledger: Mapping[str, str], fps: float) -> tuple[Baked, ...]:
    """Without an id or a place, and unsure, until `identified` knows better."""
    found, everything = [], (-math.inf, math.inf)
    for stamp, _, credits, _, _ in json.loads(ledger["passages"]):
        for index, (name, digest, is_strip, speaker) in enumerate(credits):
            about = name, "", digest, is_strip, speaker, stamp, 0, ("", ""), fps, 0.0, everything
            found.append(Baked(f"{stamp}-{index}", "", *about, (Clock(-math.inf, 0.0, fps),), adds=False, unsure=True))
    return tuple(found)


def record(ledger: Mapping[str, str], curves: Mapping[CurveName, Floats], fps: float) -> Record:
    """Every key in a baked span is taken as speech, of the first line of its passage."""
    baked = lines(ledger, fps)
    numbers = {line.stamp: number for number, line in reversed(list(enumerate(baked)))}
    splices = {(path, index): fields for path, index, fields in json.loads(ledger["splices"])}
    for name in [name for name in splices if name not in curves]:
        fields = splices.pop(name)
        if renamed := next((new for new, keys in curves.items() if new not in splices and _fits(fields, keys)), None):
            splices[renamed] = fields
    return Record(baked, {name: _curve(fields, curves[name], numbers) for name, fields in splices.items()})


def _fits(splice: Mapping[str, Any], keys: Floats) -> bool:
    """A baked curve had a key on each end of each span, and its keys had no easing settings."""
    baked = keys[~keys[:, k.EASING_SETTINGS].any(axis=1), k.FRAME]
    return bool(np.isin([span[1:] for span in splice["spans"]], baked).mean() > 0.5)


def _curve(splice: Mapping[str, Any], now: Floats, numbers: Mapping[str, int]) -> Curve:
    def rows(name: str) -> Floats:
        return np.array(splice[name], np.float64).reshape(-1, k.COLUMNS)

    frames, spans = now[:, k.FRAME], sorted(splice["spans"], key=lambda span: span[1])
    stamps, firsts, lasts = map(np.array, zip(*spans, strict=True))
    span = np.searchsorted(firsts - 1, frames) - 1
    spoken = (span >= 0) & (frames < lasts[span] + 1)
    line = np.where(spoken, np.array([numbers[stamp] for stamp in stamps])[span], -1)
    runs = np.cumsum(np.insert(firsts[1:] > lasts[:-1] + 1, 0, True))[span]

    originals = {tuple(left): found for left, found in zip(splice["left"], splice["found"], strict=True)}
    is_own = ~spoken & np.array([tuple(key) in originals for key in now.tolist()], bool)
    is_hold = ~spoken & np.isin(frames, splice["added"])
    own = k.merge(np.reshape([originals[tuple(key)] for key in now[is_own].tolist()], (-1, k.COLUMNS)), rows("covered"))
    places = np.where(spoken, runs, np.searchsorted(own[:, k.FRAME], frames))
    # Any other key is left out, and so is found as one that the artist has set since.
    written = k.widened(now, line, places, np.select([spoken, is_own], [SPEECH, OWN], HOLD), 0, 0)
    channel = Channel(rest=splice["rest"], stepped=not splice["holds_rest"])
    speech = k.widened(now, line, span)[spoken]
    return Curve(channel, splice["rest"], own, speech, written[spoken | is_own | is_hold], now=now)


def identified(
    plan: Plan, choices: Sequence[Settings], hearing: Hearing, edited_cues: Callable[[Line], str | None]
) -> Shot:
    """The shot with each unsure line replaced by a known one, where its stamp shows what it was baked from.

    Baking it again in the same way then tells its speech from its polish.
    """
    shot = plan.shot
    passages: dict[str, dict[str, Baked]] = {}
    for old in (old for each in shot.records for old in each.lines if not old.id and old.key not in shot.foreign):
        passages.setdefault(old.stamp, {})[old.key] = old
    records = list(shot.records)
    plan = Plan(replace(shot, records=(), kept=(), picked=None), plan.character, plan.takes)
    sources: dict[str, list[Line]] = {}
    for line in filter(plan.can_hear, shot.lines if passages else ()):
        if line.source.take or not line.source.is_sound or plan.takes.heard(line):
            sources.setdefault(_take_digest(line.source.take) if line.source.take else line.source.digest, []).append(
                line
            )
    for stamp, olds in passages.items():
        credits = sorted(olds.values(), key=lambda old: int(old.key.rpartition("-")[2]))
        if all(old.digest in sources for old in credits):
            lines = [max(sources[old.digest], key=lambda line, old=old: line.name == old.name) for old in credits]  # type: ignore[misc]
            try:
                finish(hearing.hear(lines, shot.fps))
                for settings, placed in _ways(shot, records, credits, lines, choices, hearing):
                    if stamp == _stamp(credits, placed, settings, shot.fps, edited_cues):
                        hearing.takes |= {new: hearing.takes[line] for new, line in zip(placed, lines, strict=True)}
                        # Version 1 had no amounts for the jaw and the lips, so any but the usual are a change since.
                        then = replace(settings, motion=replace(settings.motion, jaw=1.0, lips=1.0))
                        plan.shot = replace(plan.shot, settings=then)
                        records = _rebaked(plan, records, credits, placed, hearing)
                        break
            except LipSyncError:
                continue  # its source or its rig cannot be read now, so it stays unsure
    return replace(shot, records=records)


def _ways(
    shot: Shot,
    records: Sequence[Record],
    credits: Sequence[Baked],
    lines: Sequence[Line],
    choices: Sequence[Settings],
    hearing: Hearing,
) -> Iterator[tuple[Settings, Sequence[Line]]]:
    """How the lines may have been baked: where they are, or where their keys are if they have been slid since."""
    yield from ((settings, lines) for settings in choices)
    keyed = [
        curve.speech[curve.speech[:, LINE] == each.lines.index(old)]
        for each in records
        for old in each.lines
        if old.key == credits[0].key
        for curve in each.curves.values()
    ]
    first = min((keys[:, k.FRAME].min() for keys in keyed if len(keys)), default=0)
    for settings in choices[:2]:
        played = _performed(lines, hearing, settings, shot.fps).frames.first
        for slid in ((first - played + frames) / shot.fps for frames in (0, -1, 1, -2, 2)):
            yield (
                settings,
                [
                    replace(line, origin=line.origin + slid, start=line.start + slid, end=line.end + slid)
                    for line in lines
                ],
            )


def _performed(lines: Sequence[Line], hearing: Hearing, settings: Settings, fps: float) -> Performance:
    placed = [place(line, hearing.takes[line], 0.0, fps) for line in lines]
    frames = play(join(placed), settings.motion, fps, play_version1)
    return shared_among(frames, placed, [(line.start, line.end) for line in lines], fps)


def _stamp(
    credits: Sequence[Baked],
    lines: Sequence[Line],
    settings: Settings,
    fps: float,
    edited_cues: Callable[[Line], str | None],
) -> str:
    described = [
        (
            old.name,
            old.digest,
            line.source.voice,
            edited_cues(line) or line.source.reading,
            f"{line.origin:.5f} {line.start:.5f} {line.end:.5f}",
        )
        for old, line in zip(credits, lines, strict=True)
    ]
    values = (getattr(settings.motion, name) for name in _MOTION.split())
    return digest_of(
        described, fps, [value if isinstance(value, str) else f"{value:.4f}" for value in values], settings.nla
    )


def _take_digest(take: Take) -> str:
    rows = np.array([(*cue[:2], VISEMES.index(cue.viseme), cue.confidence) for cue in take.cues or ()], CUE_ROW)
    digest = hashlib.sha1(base64.b64encode(zlib.compress(rows.tobytes(), 1)))
    for values in (take.curves.times, *take.curves.channels.values()) if take.curves else ():
        digest.update(values.tobytes())
    return digest.hexdigest()


def _rebaked(
    plan: Plan, records: Sequence[Record], credits: Sequence[Baked], lines: Sequence[Line], hearing: Hearing
) -> list[Record]:
    """The records with the passage's lines known, and its keys told apart if most of them come out the same."""
    shot = plan.shot
    performance = _performed(lines, hearing, shot.settings, shot.fps)
    # Version 1 played no phones.
    channels = plan.character.rig(tuple(performance.frames.channels)).channels(replace(performance.frames, phones={}))
    told, agreeing = {}, []
    for index, each in enumerate(records):
        keys = [old.key for old in each.lines]
        for name, curve in each.curves.items() if credits[0].key in keys else ():
            if found := channels.get(Address(each.owner, *name)):
                speech = keys_of(found[1], found[0], performance.frames, as_version1=True)
                told[index, name], same = _told_apart(curve, found[0], speech, keys.index(credits[0].key), performance)
                agreeing.append(same)
    is_sure = bool(agreeing) and np.concatenate([[True], *agreeing]).mean() >= _LEAST_AGREEMENT
    stamp = plan.stamp(tuple(lines))
    size = len({(old.key, each.owner) for each in records for old in each.lines if old.stamp == credits[0].stamp})
    known = {
        old.key: replace(
            baked_line(plan, line, stamp, size), key=old.key, speaker=old.speaker, adds=False, unsure=not is_sure
        )
        for old, line in zip(credits, lines, strict=True)
    }
    return [
        replace(
            each,
            lines=tuple(known.get(old.key, old) for old in each.lines),
            curves={name: told.get((index, name), curve) if is_sure else curve for name, curve in each.curves.items()},
        )
        for index, each in enumerate(records)
    ]


def _told_apart(
    curve: Curve, channel: Channel, speech: Floats, number: int, performance: Performance
) -> tuple[Curve, Mask]:
    """The curve with the keys of one passage, whose first line is `number`, as speech or as polish."""
    written = curve.written.copy()
    rows = np.flatnonzero(written[:, LINE] == number)
    keys, near = written[rows], k.nearest(speech[:, k.FRAME], written[rows, k.FRAME])
    columns = [k.FRAME, k.VALUE, k.INTERPOLATION]
    same = np.asarray((abs(speech[near][:, columns] - keys[:, columns]) < 1e-4).all(axis=1))
    for handle, frame in ((k.LEFT_VALUE, k.LEFT_FRAME), (k.RIGHT_VALUE, k.RIGHT_FRAME)):
        slopes = [
            (each[:, handle] - each[:, k.VALUE]) / (each[:, frame] - each[:, k.FRAME] + 1e-9)
            for each in (keys, speech[near])
        ]
        same &= np.isclose(slopes[0], slopes[1], rtol=0.05, atol=1e-3) | (keys[:, k.INTERPOLATION] != k.BEZIER)
    written[rows[~same], ROLE] = POSE
    written[rows[:-1], REPLACES_NEXT] = ~same[:-1] | ~same[1:] | (np.diff(near) != 1)

    first, owners = performance.frames.first, performance.lines
    spoken = np.flatnonzero(owners >= 0).astype(float)

    def line_at(frames: Floats) -> Indices:
        return np.asarray(number + owners[spoken[k.nearest(spoken, frames - first)].astype(np.intp)])

    written[rows, LINE] = line_at(keys[:, k.FRAME])
    borders = np.flatnonzero(np.diff(line_at(np.arange(len(owners), dtype=float) + first))) + float(first)
    speech = cut(speech, np.append(borders, borders + 1))
    lines = line_at(speech[:, k.FRAME])
    spans = curve.speech[:, SPAN].max(initial=0) + np.cumsum(np.diff(lines, prepend=-1) != 0)
    speech = np.concatenate([curve.speech[curve.speech[:, LINE] != number], k.widened(speech, lines, spans)])
    return replace(curve, channel=channel, speech=speech, written=written), same
