"""One group's face: played, given to the rig, and joined with the keys of its mouth."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...core.arrays import Floats
from ...core.face import BLINK, EMOTION_ROWS, PARTS
from ...core.messages import Message
from ...core.mouth.movements import PRESS
from ...core.steps import Steps
from ...core.timeline import Cue, Frames, Gesture, Take, Turn
from ...keys import keyframes as k
from ...keys.record import Baked
from ...mapping.board.controls import BLINK_SLIDER, face_values, slider_channels
from ...mapping.face.rig import CLOSING, ROUNDING, FaceRig
from ...mapping.retarget import Address, Channels
from ...playback.face import FaceContext, SpokenLine, captured_columns, captured_parts, directed_rows, play_face
from ..line import Group, Line
from ..lip_seal import closing_around, rounding_of
from ..load_takes import Hearing
from ..performing import Performance, owners_of, place
from ..plan import Plan
from ..report import Report
from ..thinning import FACE, FACE_SLIDERS, Speech, thinned
from .gaze import gaze
from .stretches import AROUND, OtherSpeech
from .uncut import uncut_lines, uncut_speech

_LACKING = {
    "blinks": Message("blinks"),
    "brows": Message("brows"),
    "eyes": Message("eye movement"),
    "head": Message("head movement"),
}


class FaceBake:
    def __init__(
        self, plan: Plan, group: Group, placed: Mapping[Line, Take], hearing: Hearing, report: Report, on_board: bool
    ) -> None:
        """`placed` has the takes of the group's lines on the timeline."""
        self.shot = shot = plan.shot
        self.character, self.on_board = plan.character, on_board
        self.report, face = report, shot.settings.face
        early = shot.settings.motion.advance / 1000
        self.placed = placed  # not advanced, so that a line hands over to the next on the same frame as its mouth
        placed = {line: take.shifted(-early) if early else take for line, take in placed.items()}
        self.rig = _usable(plan, plan.character.face_rig() if on_board else plan.face_rig, report)
        self.face = replace(face, **dict.fromkeys((part for part in PARTS if not self.rig.has(PARTS[part])), 0))  # type: ignore[arg-type]

        stretch = plan.face_stretches[group]
        spoken = [other for line in placed for other in _turns_of(line, hearing.turns.get(line, ()))]
        others = sorted([*stretch.others, *spoken], key=lambda other: other[:2])
        start, end = (
            (stretch.start - early, stretch.end - early) if math.isfinite(stretch.start) else _around(placed, spoken)
        )
        others = uncut_speech(other for other in others if other.speaker not in (None, *shot.parts))
        first = math.ceil(start * shot.shown_fps - 1e-4)
        if min(max(line.start, line.origin) for line in placed) >= 0:
            first = max(first, 0)  # exporters slide all keys when one is before frame 0
        context = FaceContext(
            first,
            max(math.ceil(end * shot.shown_fps - 1e-4) - 1, first + 1),
            shot.shown_fps,
            self.face,
            uncut_lines(plan, placed, hearing.takes),
            [other[:2] for other in others],
            partial(gaze, shot, plan.evaluated_bearing, others),
            stretch.joined,
            plan.listener if stretch.listens else "",
            uncut_lines(plan, placed, hearing.takes, by_emotion=True),
            [SpokenLine(Take(), emotions=line.emotions(shot.shown_fps), end=line.end) for line in stretch.lingering],
            [_as_heard(plan, hearing, other.line) for other in stretch.others if other.line and face.enabled],
            lambda times: plan.surroundings.shut_lids(self.rig, times * shot.fps),
        )
        self.frames, self._early = play_face(context), early
        self._gestures = sorted(each for some in context.by_chance.values() for each in some)
        self._closures: list[int] = []
        self._numbers = np.arange(context.first, context.last + 1)
        self._rounding = np.zeros(len(self._numbers))
        self._is_measured = True
        report.notes += (
            _lacks(shot.name, row.strip("[]")) for row in sorted(directed_rows(context)) if not self.rig.has([row])
        )

    def gestures(self, line: Line, baked: Baked) -> tuple[Gesture, ...]:
        """Those left to chance while the line is heard, in its source's time."""
        shift, take = self._early - baked.nudge, self.placed[line]
        first, last = _around({line: take}, ())
        heard = max(line.start, first) - shift, min(line.end, last) - shift
        own = self._gestures[slice(*(bisect_left(self._gestures, time, key=lambda each: each.start) for time in heard))]
        return tuple(
            Gesture(
                round(line.moment_at(start + shift), 4), round(line.moment_at(end + shift), 4), kind, round(size, 3)
            )
            for start, end, kind, size in own
        )

    def on_the_lips(self, frames: Floats) -> dict[Address, Floats]:
        """What the emotions add to shape keys on these frames of keys, for the mouth to close over or take away."""
        rows = {row: values for row, values in self.frames.channels.items() if row in EMOTION_ROWS.values()}
        if not rows or not self._is_all_shape_keys():
            return {}
        own = self._numbers * self.shot.fps / self.shot.shown_fps
        channels = FaceRig(self.rig.on_the_lips(rows)).channels(rows, {ROUNDING: self._rounding})
        return {
            address: np.interp(frames, own, values - channel.rest) for address, (channel, values) in channels.items()
        }

    def note_mouth(self, frames: Frames, is_measured: bool) -> None:
        """`is_measured` if the mouth has seen to its closures by itself."""
        shut = frames.mouth.movements[PRESS] > 0.5 if frames.mouth else frames.channels.get("PP", np.zeros(0)) > 0.25
        self._closures += (frames.first + np.flatnonzero(shut)).tolist()
        self._is_measured &= is_measured
        spoken, rounding = np.arange(frames.first, frames.last + 1), rounding_of(frames, self.shot.shown_fps)
        self._rounding = np.maximum(self._rounding, np.interp(self._numbers, spoken, rounding))

    def joined(self, mouth: Mapping[Line, Speech]) -> Steps[dict[Line, Speech]]:
        """Each line's keys with those of the face. A control that both move gets the sum."""
        shot, rate = self.shot, self.shot.fps / self.shot.shown_fps
        spoken = {address: channel for speech in mouth.values() for address, (channel, _) in speech.items()}
        channels = self._channels(spoken.keys())
        channels = {address: each for address, each in channels.items() if not (address in spoken and each[0].stepped)}
        if not channels:
            return dict(mouth)
        shared = {
            address: k.merge(*(speech[address][1] for speech in mouth.values() if address in speech))
            for address in channels
            if address in spoken
        }
        reached = [round(frame / rate) for keys in shared.values() for frame in keys[[0, -1], k.FRAME].tolist()]
        first, last = min([self.frames.first, *reached]), max([self.frames.last, *reached])
        numbers = np.arange(first, last + 1)
        for address, (channel, values) in channels.items():
            values = np.pad(values, (self.frames.first - first, last - self.frames.last), "edge")
            if address in shared:
                values = (values + k.evaluate(shared[address], numbers * rate) - channel.rest).clip(max=channel.high)
            channels[address] = channel, values

        frames = Frames(first, {"": np.zeros(len(numbers))}, "BEZIER")
        heard = [(line.start, line.end) for line in self.placed]
        owners = owners_of(heard, list(self.placed.values()), frames, shot.shown_fps)
        exact = {
            address[:2] for address in (*shared, *(each.address for each in self.rig.on_the_lips(self.frames.channels)))
        }
        closures = [frame - first for frame in self._closures if first <= frame <= last]
        performance = Performance(frames, owners, np.ones(len(numbers)))
        tolerance, poses = FACE_SLIDERS if self.on_board else FACE, list[int]()
        if self.on_board or shot.settings.key_density < 1:
            lids = (each.address[:2] for each in self.rig.controls if BLINK in each.amounts)
            exact |= {*lids, *(address[:2] for address in channels if address.path == BLINK_SLIDER.path)}
            closures += (self.frames.first - first + np.flatnonzero(self.frames.channels.get(BLINK, 0) == 1)).tolist()
            keyed = {
                round(at / rate) for each in mouth.values() for _, keys in each.values() for at in keys[:, k.FRAME]
            }
            poses = [frame - first for frame in keyed if first <= frame <= last]
        keys = yield from thinned(shot, performance, channels, len(heard), tolerance, exact, closures, poses)
        return {
            line: {address: each for address, each in mouth[line].items() if address not in shared} | own
            for line, own in zip(self.placed, keys, strict=True)
        }

    def _channels(self, spoken: Iterable[Address]) -> Channels:
        rows, take, named = self.frames.channels, next(iter(self.placed.values())), set(spoken)
        if not rows:
            return {}
        # A capture has already moved the shape keys that its columns name.
        parts = [part for part in captured_parts(take) if self.face.amount(part)]
        rig = self.rig.without([row for part in parts for row in PARTS[part]], lambda each: each.address in named)
        played = captured_columns(take, parts)
        self.report.unmatched = tuple(column for column in self.report.unmatched if column not in played)
        if self.shot.settings.nla and self.face.enabled and not self.on_board:
            # Blender resets a control for the length of any strip that lacks it.
            rows = dict.fromkeys(EMOTION_ROWS.values(), np.zeros(len(self.frames))) | dict(rows)
        is_shut = np.isin(self._numbers, self._closures)
        closing = (
            0.0 if self._is_measured and self._is_all_shape_keys() else closing_around(is_shut, self.shot.shown_fps)
        )
        channels = rig.channels(rows, {CLOSING: closing, ROUNDING: self._rounding})
        if self.on_board:
            sliders = face_values({row: values for row, values in rows.items() if rig.has([row])})
            channels = {address: each for address, each in channels.items() if each[0].stepped}
            channels |= slider_channels(self.character.board(), self.character.board_sliders(with_face=True), sliders)
        if self.shot.settings.nla or self.on_board:  # a slider that rests must still be the line's, to take polish
            return channels
        moved = {
            address[:2] for address, (each, values) in channels.items() if each.stepped or (values != each.rest).any()
        }
        return {address: each for address, each in channels.items() if address[:2] in moved}

    def _is_all_shape_keys(self) -> bool:
        return all(each.address.path.startswith("key_blocks[") for each in self.rig.on_the_lips(self.frames.channels))


def _usable(plan: Plan, rig: FaceRig, report: Report) -> FaceRig:
    """The rig, without drawn eyelids that the artist has keyed, which cannot be added to. It says what is skipped."""
    shot = plan.shot
    wanted = [part for part in PARTS if shot.settings.face.amount(part)]
    report.notes += rig.notes
    report.notes += (_lacks(shot.name, _LACKING[part]) for part in wanted if not rig.has(PARTS[part][:1]))
    lids = [control for control in rig.controls if BLINK in control.amounts and control.channel.stepped]
    if not (keyed := {control.address for control in lids if len(plan.own_curves.keys(control.address))}):
        return rig
    if "blinks" in wanted:
        report.notes.append(Message("You have keyed the eyelids of '{name}', so no blinks were added", name=shot.name))
    return replace(rig, controls=[each for each in rig.controls if each.address not in keyed]).without(PARTS["blinks"])


def _as_heard(plan: Plan, hearing: Hearing, line: Line) -> SpokenLine:
    """Someone else's line. One that has not been analysed has only its strip to go by."""
    take = hearing.by_name.get(line.name) or (plan.takes.shown(line) if line.can_be_read else None)
    known = (
        Take(take.cues, moods=take.moods, vocalisations=take.vocalisations) if take else Take((Cue(*line.heard, "aa"),))
    )
    return SpokenLine(
        place(line, known, 0, plan.shot.shown_fps), emotions=line.emotions(plan.shot.shown_fps), end=line.end
    )


def _lacks(name: str, part: Message | str) -> Message:
    return Message("Skipped {part}: '{name}' has no control for that. Add one under Mapping", name=name, part=part)


def _turns_of(line: Line, turns: Sequence[Turn]) -> list[OtherSpeech]:
    """Of all the voices of a recording that is shared."""
    if not line.takes_turns or not turns:
        return []
    cast, times = dict(line.casting.voices), line.played_at(np.array([turn[:2] for turn in turns])).tolist()
    found = (OtherSpeech(start, end, cast.get(turn.voice)) for (start, end), turn in zip(times, turns, strict=True))
    return [other for other in found if other.end > line.start and other.start < line.end]


def _around(placed: Mapping[Line, Take], turns: Sequence[OtherSpeech]) -> tuple[float, float]:
    """The stretch that a file's face lasts."""
    times = [time for turn in turns for time in turn[:2]]
    for line, take in placed.items():
        if take.cues:
            times += take.cues[0].start, take.cues[-1].end
        else:
            times += take.curves.times[[0, -1]].tolist() if take.curves else [line.origin]
    return min(times) - AROUND, max(times) + AROUND
