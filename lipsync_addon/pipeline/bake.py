"""The bake: plan, hear, perform, place, retarget, thin, and carry the polish over. It writes nothing."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..core.face import FACE_LIMITS
from ..core.messages import LipSyncError, Message
from ..core.steps import Steps, aside
from ..core.timeline import Frames, Take
from ..keys.record import Baked, Clock, Polish, Record, Spoken
from ..mapping.board.controls import PRESS_SLIDER, mouth_values, slider_channels
from ..mapping.board.formulas import fitted_to_visemes
from ..mapping.retarget import Address, Channels, Rig
from .board_cover import covering
from .board_polish import without_sliders
from .carry_polish import Carried, carry
from .face.face_bake import FaceBake
from .line import Group, Line
from .lip_seal import sealed
from .load_takes import Hearing, check_sources
from .performing import Performance, perform, place
from .plan import Plan
from .repeats import left_speaking, without_repeats
from .report import Report, no_speech
from .slider_memory import remembering
from .thinning import MOUTH, MOUTH_SLIDERS, Speech, closures_of, thinned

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


class _Played(NamedTuple):
    """A group of lines in one style."""

    speech: dict[Line, Speech]  # of the lines that have that style
    rig: Rig
    frames: Frames
    moves: bool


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
        spoken, mouth = yield from _keyed(plan, hearing, report, on_board=bool(plan.redone and plan.on_board))
        report.add_lines(plan, spoken)
        if spoken and plan.shot.settings.controls and not plan.on_board:
            report.notes.append(Message("The mouth of '{name}' is drawn, so it has plain keys", name=plan.shot.name))
        leaves_board = not plan.shot.settings.controls and any(each.owner == plan.shot.board for each in plan.polished)
        if leaves_board:  # so that the polish finds its place on the sliders first
            sliders, _ = yield from _keyed(plan, hearing, Report(), on_board=True)
            spoken = {
                line: each._replace(speech={**sliders[line].speech, **each.speech}) for line, each in spoken.items()
            }
        in_place = {old.key for line, old in plan.past.items() if line in spoken and line.origin == old.origin}
        report.notes += left_speaking(plan, plan.dropped - in_place)
        carried = carry(plan, spoken)
        report.add_polish(plan.shot, carried)
        changes.append(change := _with_polish(plan, spoken, carried))
        if leaves_board:
            change.spoken = [without_sliders(plan, line) for line in change.spoken]
        if plan.redone and not plan.on_board:
            change.spoken = [remembering(line, plan.shot.board) for line in change.spoken]
        change.spoken = covering(plan, change.spoken, mouth)
        change.face = {address for line in change.spoken for address in line.speech} - mouth
    _refuse_a_still_mouth(plans, hearing, report)
    return changes, report


def clear(plan: Plan) -> Change:
    """Takes out every line that is not locked, with its polish."""
    locked = {key for key, line in plan.baked.items() if line.locked}
    kept = [each for each in plan.shot.kept if each.line.key in locked]
    return Change(plan.records, plan.baked.keys() - locked, returning=kept)


def _keyed(
    plan: Plan, hearing: Hearing, report: Report, on_board: bool
) -> Steps[tuple[dict[Line, Spoken], set[Address]]]:
    """The keys of each line that is redone, and the numbers that are the mouth's."""
    spoken, mouth, fps = dict[Line, Spoken](), set[Address](), plan.shot.shown_fps
    for group in plan.redone:
        placed = {line: place(line, hearing.takes[line], plan.nudge(line), fps) for line in _heard_of(plan, group)}
        face = FaceBake(plan, group, placed, hearing, report, on_board) if group in plan.face_stretches else None
        silent = list(filter(hearing.is_silent, placed))
        report.notes += map(no_speech, silent)
        speech = {line: Speech() for line in placed}
        for part in (yield from _played(plan, placed, face, on_board)) if len(silent) < len(placed) else ():
            speech |= part.speech
            report.add_mouth(plan.shot, next(iter(placed)), part.rig, part.frames if part.moves else None)
        mouth.update(address for keys in speech.values() for address in keys)
        whole = without_repeats(plan, (yield from face.joined(speech)) if face else speech, report)
        report.lines += sum(bool(speech[line] and whole[line]) for line in speech if not plan.is_locked(line))
        spoken |= _spoken(plan, group, whole, face)
    return spoken, mouth


def _heard_of(plan: Plan, group: Group) -> list[Line]:
    """A locked line still shapes how its neighbours begin and end, unless its source is out of reach."""
    return [line for line in group if not plan.is_locked(line) or plan.can_hear(line)]


def _played(plan: Plan, takes: Mapping[Line, Take], face: FaceBake | None, on_board: bool) -> Steps[list[_Played]]:
    """The lines are played as one in each of their styles, and each takes its keys from its own."""
    shot, played, lines, placed = plan.shot, [], list(takes), list(takes.values())
    motions = [line.motion(shot.settings.motion) for line in lines]
    for motion in dict.fromkeys(motions):
        work = partial(perform, placed, [(line.start, line.end) for line in lines], motion, shot.shown_fps)
        performance = yield from aside(work, is_slow=sum(len(take.cues or ()) for take in placed) > MANY_CUES)
        frames = performance.frames
        if max(-frames.first, frames.last) > LAST_FRAME:
            raise LipSyncError("{file} would reach past Blender's last frame", file=lines[0].label)
        rig = plan.character.rig(frames.columns)
        if face:
            face.note_mouth(frames, is_measured=bool(frames.mouth and rig.face()))
        if on_board:
            channels, tolerance = _on_sliders(plan, rig, frames), MOUTH_SLIDERS
            sealing = {address[:2] for address in channels if address.path == PRESS_SLIDER.path}
        else:
            channels, tolerance = _retargeted(plan, rig, performance, face), MOUTH
            sealing = rig.sealing if shot.settings.key_density == 1 else {address[:2] for address in channels}
        speech = {}
        if moves := _moves(rig, frames, channels):
            keys = yield from thinned(shot, performance, channels, len(lines), tolerance, sealing, closures_of(frames))
            speech = {line: own for line, own, its in zip(lines, keys, motions, strict=True) if its == motion}
        played.append(_Played(speech, rig, frames, moves))
    return played


def _on_sliders(plan: Plan, rig: Rig, frames: Frames) -> Channels:
    values, sliders = (
        fitted_to_visemes(rig, frames, mouth_values(frames)),
        plan.character.board_sliders(with_face=False),
    )
    return slider_channels(plan.character.board(), sliders, values)


def _retargeted(plan: Plan, rig: Rig, performance: Performance, face: FaceBake | None) -> Channels:
    """The rig's values, with the lips sealed over the artist's expression."""
    shot, frames = plan.shot, performance.frames
    if not frames.mouth:
        return rig.channels(frames, performance.presence)
    keyed_on = np.arange(frames.first, frames.last + 1) * shot.fps / shot.shown_fps
    added = face.on_the_lips(keyed_on) if face else {}
    expression = plan.character.expression(
        rig, lambda address: plan.own_curves.values(address, keyed_on) + added.get(address, 0.0)
    )
    return sealed(rig, frames, performance.presence, expression, shot.shown_fps)


def _moves(rig: Rig, frames: Frames, channels: Channels) -> bool:
    # The silence shape comes and goes with any line, which does not show that this one moves anything.
    moved = rig.channels(replace(frames, mouth=None)) if rig.shows_silence else channels
    return any(np.ptp(values) > 1e-3 * channel.travel for channel, values in moved.values())


def _spoken(plan: Plan, group: Group, speech: dict[Line, Speech], face: FaceBake | None) -> dict[Line, Spoken]:
    lines = [line for line in group if not plan.is_locked(line)]
    stamp, size = plan.evaluated_stamp(group), sum(len({address.owner for address in speech[line]}) for line in lines)
    around = plan.surroundings.digest(group)
    baked = {line: replace(baked_line(plan, line, stamp, size), surroundings=around) for line in lines}
    if face:
        baked = {line: replace(each, gestures=face.gestures(line, each)) for line, each in baked.items()}
    return {line: Spoken(baked[line], speech[line]) for line in lines}


def baked_line(plan: Plan, line: Line, stamp: str, size: int) -> Baked:
    shot, nudge, face = plan.shot, plan.nudge(line), plan.shot.settings.face
    if not line.is_strip:
        amount = min(face.emotion_amount * line.delivery.emotion_amount.value, FACE_LIMITS["emotion_amount"][1])
        face = replace(face, emotion=line.delivery.emotion or face.emotion, emotion_amount=amount)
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
        shares_polish=True,
        face=astuple(face),
        voice=line.source.voice,
    )


def _clocks(line: Line, nudge: float, fps: float) -> tuple[Clock, ...]:
    points = [(moment, (line.origin + nudge + time) * fps) for moment, time in line.warp or [(0.0, 0.0)]]
    rates = [*((last - first) / (end - start) for (start, first), (end, last) in pairwise(points)), fps]
    clocks = [Clock(moment, frame - moment * rate, rate) for (moment, frame), rate in zip(points, rates, strict=True)]
    before = Clock(-np.inf, points[0][1] - points[0][0] * fps, fps)
    return (before, *clocks) if line.warp else (before,)


def _with_polish(plan: Plan, spoken: Mapping[Line, Spoken], carried: Carried) -> Change:
    by_line: dict[str, list[Polish]] = {}
    for polish in carried.placed:
        by_line.setdefault(polish.line.key, []).append(polish)
    ready = [line._replace(polish=tuple(by_line.pop(line.line.key, ()))) for line in spoken.values()]
    returning = [polish for rest in by_line.values() for polish in rest]
    spoken_lines = [line for line in ready if line.speech or line.polish]
    return Change(plan.records, plan.dropped, spoken_lines, returning, carried.kept, set(plan.matches))


def _refuse_a_still_mouth(plans: Sequence[Plan], hearing: Hearing, report: Report) -> None:
    picked = [line for plan in plans for line in plan.shot.picked or () if not plan.is_locked(line)]
    if picked and all(map(hearing.is_silent, picked)):
        raise no_speech(picked[0])
    if report.frames or report.up_to_date or report.removed:
        return
    report.removed = sum(len(plan.dropped) for plan in plans)  # all their words were deleted
    if not report.removed:
        if redone := [group for plan in plans for group in plan.redone]:
            raise no_speech(redone[0][0])
        raise LipSyncError("No strip is heard that has a speaker: assign strips or channels to characters")
