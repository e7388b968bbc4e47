"""Recognises the lines of format version 1 by their stamps, and tells their polish from their speech.

That version put each key exactly on the motion that it played, and kept the curve between two keys within a tolerance
of it. So a key off that motion, or a stretch that strays further, is the artist's: which frames it keyed is no matter.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from .. import formats
from ..core.arrays import Floats, Indices, Mask
from ..core.messages import LipSyncError
from ..core.settings import Motion, Settings
from ..keys import keyframes as k
from ..keys.cutting import cut
from ..keys.record import LINE, POSE, REPLACES_NEXT, ROLE, SPAN, Baked, Curve, Record
from ..mapping.preset import Preset
from ..mapping.preset_json import parse_preset
from ..mapping.retarget import Address, Channels, Rig, keyed_channels
from ..pipeline.bake import baked_line
from ..pipeline.line import Line
from ..pipeline.plan import Plan
from ..pipeline.shot import Shot
from . import takes1
from .replay1 import player, retarget
from .replay1 import take as old

FindRig = Callable[[Preset | str | None, tuple[str, ...]], Rig]

_LEAST_AGREEMENT = 0.6  # of a passage's keys; below it they were made from something else
_TOLERANCE = 0.0201  # of a channel's travel


def recognised(plan: Plan, choices: Sequence[Settings], find_rig: FindRig) -> Shot:
    """The shot with each unsure line replaced by a known one, where one of the `choices` or a style fits its stamp."""
    shot, records, stored = plan.shot, list(plan.shot.records), takes1.stored()
    passages: dict[str, dict[str, Baked]] = defaultdict(dict)
    for line in (line for each in records for line in each.lines if not line.id and line.key not in shot.foreign):
        passages[line.stamp][line.key] = line
    plan = Plan(replace(shot, records=(), kept=(), picked=None), plan.character, plan.takes)
    sources = defaultdict(list)
    for source in filter(plan.can_hear, shot.lines):
        sources[takes1.digest(source)].append(source)
    ways = [
        (old.Motion(*(getattr(each.motion, name) for name in old.Motion._fields)), each.nla, each.preset)
        for each in choices
    ]
    ways += [(motion, nla, shot.settings.preset) for motion in old.STYLES for nla in (False, True)]
    endings = {_stamp_ending(shot.fps, *way[:2]): way for way in reversed(ways)}
    rigs = cache(lambda columns: list(_rigs(find_rig, shot.settings.preset, columns)))

    for stamp, olds in passages.items():
        credits = sorted(olds.values(), key=lambda line: int(line.key.rpartition("-")[2]))
        if not all(sources[line.digest] for line in credits):
            continue
        lines = [{each.name: each for each in sources[c.digest]}.get(c.name, sources[c.digest][0]) for c in credits]
        with suppress(LipSyncError):  # a source or a rig that cannot be read now leaves it unsure
            heard = [each for line in lines if (each := _take(line, stored, shot.fps))]
            if len(heard) < len(lines) or not len(frames := _keyed_frames(records, credits[0].key)):
                continue
            takes, readings = zip(*heard, strict=True)
            for then in _placings(lines, takes, frames[0], shot.fps):
                start = _stamp_start(credits, then, readings)
                if way := next((way for end, way in endings.items() if _digest(start + end) == stamp), None):
                    motion, nla, preset = way
                    plan.shot = replace(plan.shot, settings=Settings(Motion(**motion._asdict()), preset, nla))
                    told = _told_apart(records, credits[0].key, _placed(takes, then), motion, shot.fps, frames, rigs)
                    records = _known(plan, told or records, credits, then, unsure=not told)
                    break
    return replace(shot, records=records)


@cache
def _presets() -> list[Preset]:
    path = Path(old.__file__).with_name("presets.jsonl")
    return [parse_preset(text, path.name) for text in path.read_text(encoding="utf-8").splitlines()]


def _rigs(find_rig: FindRig, chosen: str | None, columns: tuple[str, ...]) -> Iterator[Rig]:
    """As the character is mapped now, and as each preset of that version would map it."""
    for preset in (chosen, *_presets()):
        with suppress(LipSyncError):
            yield find_rig(preset, columns)


def _take(line: Line, stored: takes1.Stored, fps: float) -> tuple[old.Take, str] | None:
    """And what stood for it in a stamp. A curve file was not kept in the .blend."""
    source = line.source
    take, reading = takes1.as_played(line, stored)
    if take is None and source.is_sound:
        return None
    take = take or formats.read(source.path, fps=source.file_fps or fps, voice=source.voice or None)
    cues = None if take.cues is None else [cue[:3] for cue in take.cues]
    played = old.Take(cues, take.curves.times, take.curves.channels) if take.curves else old.Take(cues)
    return played, reading


def _keyed_frames(records: Sequence[Record], key: str) -> Floats:
    """Each frame from the first that a passage had keys on to the last, before any move."""
    frames = [
        curve.speech[curve.speech[:, LINE] == number, k.FRAME] - line.clocks[0].zero
        for record in records
        for number, line in enumerate(record.lines)
        if line.key == key
        for curve in record.curves.values()
    ]
    keyed = np.concatenate([np.zeros(0), *frames]).round()
    return np.arange(keyed.min(), keyed.max() + 1) if len(keyed) else keyed


def _placed(takes: Sequence[old.Take], lines: Sequence[Line]) -> list[old.Take]:
    return [take.placed(line.origin, line.start, line.end) for take, line in zip(takes, lines, strict=True)]


def _placings(lines: list[Line], takes: Sequence[old.Take], first: float, fps: float) -> Iterator[list[Line]]:
    """The lines where they are, then in each place where their speech starts near the `first` frame of their keys."""
    yield lines
    starts = [
        take.times[:1] if take.cues is None else [cue[0] for cue in take.cues[:1]] for take in _placed(takes, lines)
    ]
    near = round(first - min(np.concatenate(starts), default=0) * fps)
    for slid in (frames / fps for frames in range(near - round(fps / 4), near + round(fps * 0.6))):
        yield [replace(line, origin=line.origin + slid, start=line.start + slid, end=line.end + slid) for line in lines]


def _stamp_start(credits: Sequence[Baked], lines: Sequence[Line], readings: Sequence[str]) -> str:
    """A stamp was the digest of the `repr` of a tuple: the lines, the frame rate, the motion, and `nla`."""
    described = [
        (credit.name, credit.digest, line.source.voice, reading, f"{line.origin:.5f} {line.start:.5f} {line.end:.5f}")
        for credit, line, reading in zip(credits, lines, readings, strict=True)
    ]
    return f"({described}, "


def _stamp_ending(fps: float, motion: old.Motion, nla: bool) -> str:
    return f"{fps}, {[value if isinstance(value, str) else f'{value:.4f}' for value in motion]}, {nla})"


def _digest(text: str) -> str:
    return hashlib.sha1(text.encode()).hexdigest()[:16]


def _known(
    plan: Plan, records: Sequence[Record], credits: Sequence[Baked], lines: Sequence[Line], unsure: bool
) -> list[Record]:
    """The records with the passage's lines as today's bake would note them, and as far moved as their keys are."""
    size = len({(line.key, each.owner) for each in records for line in each.lines if line.stamp == credits[0].stamp})
    stamp = plan.stamp(tuple(lines))
    baked = {credit.key: baked_line(plan, line, stamp, size) for credit, line in zip(credits, lines, strict=True)}

    def known(was: Baked) -> Baked:
        line = replace(baked[was.key], key=was.key, speaker=was.speaker, adds=False, unsure=unsure, locked=was.locked)
        return replace(line, clocks=tuple(each._replace(zero=each.zero + was.clocks[0].zero) for each in line.clocks))

    return [
        replace(each, lines=tuple(known(was) if was.key in baked else was for was in each.lines)) for each in records
    ]


def _told_apart(
    records: Sequence[Record],
    key: str,
    placed: Sequence[old.Take],
    motion: old.Motion,
    fps: float,
    frames: Floats,
    rigs: Callable[[tuple[str, ...]], Sequence[Rig]],
) -> list[Record]:
    """The records with the keys of a passage as speech or as polish, or none if too few lie on its motion."""
    weights, interpolation = player.play(old.joined(placed), motion, fps, frames)
    values = (
        retarget.values_of(rig, weights, interpolation == "CONSTANT", len(frames)) for rig in rigs(tuple(weights))
    )
    mapped = [keyed_channels(each, len(frames)) for each in values]
    passage = [
        (index, Address(record.owner, *name), number, keys, frames + line.clocks[0].zero)
        for index, record in enumerate(records)
        for number, line in enumerate(record.lines)
        if line.key == key
        for name, curve in record.curves.items()
        if len(keys := curve.written[curve.written[:, LINE] == number])
    ]

    def agreeing(channels: Channels) -> int:
        found = (_lie_on(keys, at, channels[address][1]) for _, address, _, keys, at in passage if address in channels)
        return sum(map(np.count_nonzero, found))

    # Each curve goes by the mapping that explains the most keys, of those that have it.
    channels = {address: each for rig in sorted(mapped, key=agreeing) for address, each in rig.items()}
    if agreeing(channels) <= _LEAST_AGREEMENT * sum(len(keys) for *_, keys, _ in passage):
        return []
    speakers, curves = _speakers(placed, frames / fps), [dict(record.curves) for record in records]
    for index, address, number, keys, at in passage:
        if address in channels:
            channel, played = channels[address]
            kind = k.CONSTANT if channel.stepped else getattr(k, interpolation)
            speech = k.widened(k.build(at, played, 0 * played, kind), number + speakers, 0)
            curve = replace(curves[index][address[1:]], channel=channel)
            curves[index][address[1:]] = _with_polish(curve, number, speech)
        elif np.ptp(keys[:, k.VALUE]):
            return []  # it moves, and no mapping says how it should
    return [replace(record, curves=own) for record, own in zip(records, curves, strict=True)]


def _speakers(placed: Sequence[old.Take], times: Floats) -> Indices:
    """For each time, the line that speaks then, or nearest to it."""
    speakers = np.full(len(times), -1)
    for start, end, number in sorted((t.cues[0][0], t.cues[-1][1], n) for n, t in enumerate(placed) if t.cues):
        speakers[slice(*np.searchsorted(times, (start, end)))] = number
    spoken = speakers >= 0
    return speakers[spoken][k.nearest(times[spoken], times)] if spoken.any() else speakers + 1


def _lie_on(keys: Floats, frames: Floats, values: Floats) -> Mask:
    near = k.nearest(frames, keys[:, k.FRAME])
    return np.asarray(
        (abs(keys[:, k.FRAME] - frames[near]) < k.SAME_FRAME) & (abs(keys[:, k.VALUE] - values[near]) < 1e-4)
    )


def _with_polish(curve: Curve, number: int, played: Floats) -> Curve:
    """For the passage whose first line is `number`. `played` is its speech, with a key on each frame."""
    written, rows = curve.written.copy(), np.flatnonzero(curve.written[:, LINE] == number)
    keys, (frames, values, kinds) = written[rows], played[:, [k.FRAME, k.VALUE, k.INTERPOLATION]].T
    allowed = 1e-4 if kinds[0] == k.CONSTANT else _TOLERANCE * min(curve.channel.travel, 1)
    astray = frames[abs(k.evaluate(keys, frames) - values) > allowed]
    strays = np.diff(np.searchsorted(astray, keys[:, k.FRAME])) > 0
    # A handle reached a third of the way to the next key. A new key beside it shortens one, and a turn changes both.
    thirds = 3 * (keys[:, [k.LEFT_FRAME, k.RIGHT_FRAME]] - keys[:, [k.FRAME]])
    turned = (abs(thirds - thirds.round()) > 0.03).all(axis=1) | (keys[:, k.HANDLE_TYPES] != k.ALIGNED).any(axis=1)
    turned &= (kinds[0] == k.BEZIER) & (np.append(strays, False) | np.insert(strays, 0, False))
    posed = turned | ~_lie_on(keys, frames, values) | (keys[:, k.INTERPOLATION] != kinds[0])
    replaced = strays | posed[:-1] | posed[1:]
    written[rows[posed], ROLE], written[rows[:-1], REPLACES_NEXT] = POSE, replaced

    def line_at(moments: Floats) -> Floats:
        return np.asarray(played[k.nearest(frames, moments), LINE])

    written[rows, LINE] = line_at(keys[:, k.FRAME])
    stretches = np.column_stack([keys[:-1, k.FRAME] - 0.5, keys[1:, k.FRAME] + 0.5])[replaced]
    speech = k.merge(keys[~posed, : SPAN + 1], played[k.inside(frames, stretches)], played[[0, -1]])
    borders = frames[:-1][np.diff(played[:, LINE]) != 0]
    speech = cut(speech, np.append(borders, borders + 1))
    lines = line_at(speech[:, k.FRAME])
    spans = curve.speech[:, SPAN].max(initial=0) + np.cumsum(np.diff(lines, prepend=-1) != 0)
    speech = np.concatenate([curve.speech[curve.speech[:, LINE] != number], k.widened(speech, lines, spans)])
    return replace(curve, speech=speech, written=written)
