"""The bake: plan, hear, perform, place, retarget, thin, and carry the polish over. It writes nothing."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.messages import LipSyncError, Message, listed
from ..core.steps import Steps, aside
from ..core.timeline import Take
from ..keys.record import Baked, Clock, Polish, Record, Spoken
from ..mapping.retarget import Address, Channels
from .carry_polish import carry
from .face.face_bake import FaceBake
from .line import Line
from .lip_seal import sealed
from .load_takes import Hearing, check_sources
from .performing import Performance, Speech, perform, place, thinned
from .plan import Group, Plan
from .report import Report, kept_polish

LAST_FRAME = 1_048_574  # Blender's own limit
MANY_CUES = 10_000  # a quarter of an hour of speech


@dataclass
class Change:
    """What is to be written on one character."""

    records: Sequence[Record]  # the shot's, taken apart
    dropped: set[str]
    spoken: list[Spoken] = field(default_factory=list)
    returning: list[Polish] = field(default_factory=list)  # for lines that stay, in case what hid it goes
    kept: list[Polish] = field(default_factory=list)
    claimed: set[str] = field(default_factory=set)  # the lines that this scene has strips or files for
    face: set[Address] = field(default_factory=set)  # what the lines key besides the mouth

    @property
    def mouths(self) -> list[Spoken]:
        """The lines without the rest of the face, which must not pass for a mouth that moves."""
        return [
            line._replace(speech={address: keys for address, keys in line.speech.items() if address not in self.face})
            for line in self.spoken
        ]


def bake(plans: Sequence[Plan], hearing: Hearing, check: Callable[[Plan], Any]) -> Steps[tuple[list[Change], Report]]:
    """A change for each plan. `check` may refuse one before any time goes on analysis."""
    for plan in plans:
        yield from check_sources([line for group in plan.groups for line in group if not plan.is_locked(line)])
        check(plan)
    unheard = [line for plan in plans for group in plan.redone for line in _heard_of(plan, group)]
    if unheard:
        yield from hearing.hear(unheard, plans[0].shot.shown_fps)

    changes, report = [], Report(notes=list(hearing.notes))
    for plan in plans:
        spoken, mouth = dict[Line, Spoken](), set[Address]()
        for group in plan.redone:
            fps = plan.shot.shown_fps
            placed = {line: place(line, hearing.takes[line], plan.nudge(line), fps) for line in _heard_of(plan, group)}
            face = FaceBake(plan, group, placed, hearing.turns, report) if group in plan.face_stretches else None
            speech = yield from _speech(plan, placed, face, hearing, report)
            mouth.update(address for keys in speech.values() for address in keys)
            report.lines += sum(bool(keys) for line, keys in speech.items() if not plan.is_locked(line))
            spoken |= _spoken(plan, group, (yield from face.joined(speech)) if face else speech)
        changes.append(change := _with_polish(plan, spoken, report))
        change.face = {address for line in change.spoken for address in line.speech} - mouth
    _refuse_a_still_mouth(plans, hearing, report)
    return changes, report


def clear(plan: Plan) -> Change:
    """Takes out every line that is not locked, with its polish."""
    locked = {key for key, line in plan.baked.items() if line.locked}
    kept = [each for each in plan.shot.kept if each.line.key in locked]
    return Change(plan.records, plan.baked.keys() - locked, returning=kept)


def _heard_of(plan: Plan, group: Group) -> list[Line]:
    """A locked line still shapes how its neighbours begin and end, unless its source is out of reach."""
    return [line for line in group if not plan.is_locked(line) or plan.can_hear(line)]


def _speech(
    plan: Plan,
    takes: Mapping[Line, Take],
    face: FaceBake | None,
    hearing: Hearing,
    report: Report,
) -> Steps[dict[Line, Speech]]:
    """The lines are played as one in each of their styles, and each takes its keys from its own."""
    shot, speech, lines, placed = plan.shot, dict[Line, Speech](), list(takes), list(takes.values())
    motions = [line.motion(shot.settings.motion) for line in lines]
    for motion in dict.fromkeys(motions):
        work = partial(perform, placed, [(line.start, line.end) for line in lines], motion, shot.shown_fps)
        performance = yield from aside(work, is_slow=sum(len(take.cues or ()) for take in placed) > MANY_CUES)
        channels = _retargeted(plan, lines, performance, face, hearing, report)
        sealing = plan.character.rig(performance.frames.columns).sealing if channels else ()
        keys = yield from thinned(performance, channels, len(lines), shot.fps / shot.shown_fps, sealing)
        speech |= {line: own for line, own, its in zip(lines, keys, motions, strict=True) if its == motion}
    return speech


def _retargeted(
    plan: Plan,
    lines: Sequence[Line],
    performance: Performance,
    face: FaceBake | None,
    hearing: Hearing,
    report: Report,
) -> Channels:
    """The rig's values, or none where the lines leave the mouth at rest."""
    shot, frames, silent = plan.shot, performance.frames, [line for line in lines if hearing.is_silent(line)]
    report.notes += map(_no_speech, silent)
    if len(silent) == len(lines):
        return {}
    if max(-frames.first, frames.last) > LAST_FRAME:
        raise LipSyncError("{file} would reach past Blender's last frame", file=lines[0].label)
    rig = plan.character.rig(frames.columns)
    if frames.mouth:
        keyed_on = np.arange(frames.first, frames.last + 1) * shot.fps / shot.shown_fps
        added = face.on_the_lips(keyed_on) if face else {}
        expression = plan.character.expression(
            rig, lambda address: plan.own_curves.values(address, keyed_on) + added.get(address, 0.0)
        )
        channels = sealed(rig, frames, performance.presence, expression)
    else:
        channels = rig.channels(frames, performance.presence)
    if face:
        face.note_mouth(frames, is_measured=bool(frames.mouth and rig.face()))
    # The silence shape comes and goes with any line, which does not show that this one moves anything.
    moved = rig.channels(replace(frames, mouth=None)) if rig.shows_silence else channels
    if not any(np.ptp(values) > 1e-3 * channel.travel for channel, values in moved.values()):
        still = Message("Nothing in {file} moves a target of '{name}'", file=lines[0].label, name=shot.name)
        if shot.picked is not None:
            raise LipSyncError.of(still)
        report.notes.append(still)
        return {}
    first, last = report.frames or (frames.first, frames.last)
    report.frames = min(first, frames.first), max(last, frames.last)
    report.mapping, report.unmatched = rig.label, tuple(dict.fromkeys(report.unmatched + rig.unmatched))
    report.notes += rig.notes
    if frames.last > shot.last_frame + shot.shown_fps / 2:
        report.notes.append(Message("The speech goes on past the scene's end, frame {frame}", frame=shot.last_frame))
    return channels


def _spoken(plan: Plan, group: Group, speech: dict[Line, Speech]) -> dict[Line, Spoken]:
    lines = [line for line in group if not plan.is_locked(line)]
    stamp, size = plan.evaluated_stamp(group), sum(len({address.owner for address in speech[line]}) for line in lines)
    return {line: Spoken(baked_line(plan, line, stamp, size), speech[line]) for line in lines}


def baked_line(plan: Plan, line: Line, stamp: str, size: int) -> Baked:
    shot, nudge = plan.shot, plan.nudge(line)
    return Baked(
        key=uuid.uuid4().hex[:16],
        id=line.id,
        name=line.label,
        path=str(line.source.path),
        digest=line.source.digest,
        is_strip=line.is_strip,
        speaker=shot.speaker_of(line),
        stamp=stamp,
        size=size,
        mapping=plan.mapping if line.is_strip else ("", ""),
        fps=shot.fps,
        origin=line.origin,
        heard=line.heard,
        clocks=_clocks(line, nudge, shot.fps),
        nudge=nudge,
        warp=line.warp or (),
        listener=plan.listener if plan.face_stretches else "",
    )


def _clocks(line: Line, nudge: float, fps: float) -> tuple[Clock, ...]:
    points = [(moment, (line.origin + nudge + time) * fps) for moment, time in line.warp or [(0.0, 0.0)]]
    rates = [*((last - first) / (end - start) for (start, first), (end, last) in pairwise(points)), fps]
    clocks = [Clock(moment, frame - moment * rate, rate) for (moment, frame), rate in zip(points, rates, strict=True)]
    before = Clock(-np.inf, points[0][1] - points[0][0] * fps, fps)
    return (before, *clocks) if line.warp else (before,)


def _with_polish(plan: Plan, spoken: dict[Line, Spoken], report: Report) -> Change:
    carried = carry(plan, spoken)
    by_line: dict[str, list[Polish]] = {}
    for polish in carried.placed:
        by_line.setdefault(polish.line.key, []).append(polish)
    ready = [line._replace(polish=tuple(by_line.pop(line.line.key, ()))) for line in spoken.values()]
    returning = [polish for rest in by_line.values() for polish in rest]

    lines = [line for group in plan.groups for line in group]
    report.keys += sum(len(keys) for line in ready for _, keys in line.speech.values())
    report.up_to_date += len(lines) - len(spoken)
    report.removed += len(plan.gone)
    if carried.newly_kept:
        report.notes.append(kept_polish(carried.newly_kept))
    if frames := sorted({frame for frames in carried.changed.values() for frame in frames}):
        report.notes.append(
            Message(
                "The speech changed under your polish of {names}, on frames {frames}. Your poses were kept",
                names=listed(carried.changed),
                frames=listed(frames),
            )
        )
    if astray := [line.label for line in spoken if plan.is_astray(line)]:
        report.notes.append(
            Message("The keys of {names} had been moved, and are on the sound again", names=listed(astray))
        )
    if locked := [line.label for line in lines if plan.is_locked(line)]:
        report.notes.append(Message("Left as it is, being locked: {names}", names=listed(locked)))
    spoken_lines = [line for line in ready if line.speech or line.polish]
    return Change(plan.records, plan.dropped, spoken_lines, returning, carried.kept, set(plan.matches))


def _no_speech(line: Line) -> LipSyncError:
    return LipSyncError("No speech found in {file}", file=line.label)


def _refuse_a_still_mouth(plans: Sequence[Plan], hearing: Hearing, report: Report) -> None:
    picked = [line for plan in plans for line in plan.shot.picked or () if not plan.is_locked(line)]
    if picked and all(map(hearing.is_silent, picked)):
        raise _no_speech(picked[0])
    if not report.frames and not report.up_to_date and not report.removed:
        if redone := [group for plan in plans for group in plan.redone]:
            raise _no_speech(redone[0][0])
        raise LipSyncError("No strip is heard that has a speaker: assign strips or channels to characters")
