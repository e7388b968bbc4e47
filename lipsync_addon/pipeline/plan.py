"""Works out which of a character's lines are to be baked, which are up to date, and which are to be taken out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import asdict, replace
from functools import cache, cached_property, partial

import numpy as np

from ..core.arrays import Floats
from ..core.settings import Motion
from ..keys.moves import NUDGE
from ..keys.record import Baked
from ..keys.share_polish import share_polish
from ..keys.take_apart import take_apart
from ..mapping.face.rig import FaceRig
from ..mapping.retarget import Address, Control
from .face.gaze import Bearing, all_bearings, face_stamp, frames_around
from .face.stretches import face_stretches
from .line import Group, Line
from .match_strips import SAME_PLACE, has_sound_of, match_strips, placed_matches, says_the_same
from .shot import NATURAL_COLUMNS, USUAL_COLUMNS, Character, OwnCurves, Shot, Takes, digest_of
from .surroundings import Surroundings

# Seconds of pause, beyond the settings' own, within which one line's motion can still reach the next's.
REACH = 0.4
SAME_GAZE = 2.0  # degrees


class Plan:
    """A shot, held against what was baked on it. Making one changes nothing, and needs no source to be there."""

    def __init__(
        self, shot: Shot, character: Character, takes: Takes, afresh: Collection[Line] = (), redo: bool = False
    ) -> None:
        """The lines in `afresh` are to lose their polish. With `redo`, lines that are up to date are baked too."""
        self.stamp = cache(self._stamp)
        self.shot, self.character, self.takes, self.afresh, self._redo = shot, character, takes, afresh, redo
        stored = {old.key: old for record in shot.records for old in record.lines if old.key not in shot.foreign}
        self.matches, deleted = match_strips(shot, list(stored.values()))
        shifts = {key: {_slide(stored[key], line) * shot.fps for line in lines} for key, lines in self.matches.items()}
        taken_apart = [take_apart(record, shifts) for record in shot.records]
        self.records, behind = share_polish([each.record for each in taken_apart])
        self._incomplete = behind.union(*(each.incomplete for each in taken_apart))

        # The part with the most speech says where a line's keys are. One that was only skimmed has not moved.
        self._places: dict[str, list[tuple[Baked, float]]] = defaultdict(list)
        for record in sorted(
            self.records, key=lambda record: -sum(len(curve.speech) for curve in record.curves.values())
        ):
            for old in record.lines:
                self._places[old.key].append((old, record.slid))
        self.baked = {key: self._places[key][0][0] if key in self._places else old for key, old in stored.items()}
        if shot.picked and not shot.lines[0].is_strip:
            self.matches |= placed_matches(shot, self.baked.values())
        # A line has several pasts if parts of the character were baked by themselves.
        self._pasts: dict[Line, list[Baked]] = defaultdict(list)
        for key, lines in self.matches.items():
            for line in lines:
                self._pasts[line].append(self.baked[key])
        self.past = {line: max(olds, key=lambda old: old.locked) for line, olds in self._pasts.items()}
        self._sizes = Counter(
            stamp
            for stamp, *_ in {(old.stamp, old.key, record.owner) for record in self.records for old in record.lines}
        )

        spoken = {line for line in shot.lines if self._is_spoken(line)}
        unheard = {key for key, lines in self.matches.items() if spoken.isdisjoint(lines)}
        self.gone = {key for key in deleted | unheard if not self.baked[key].locked}
        self.groups = self._grouped(spoken)
        self.face_stretches = face_stretches(shot, self.groups)
        self.surroundings = Surroundings(self)
        if shot.picked is not None:
            self._narrow_to(shot.picked)

    def follow(self, is_edited: Callable[[Line], bool]) -> None:
        """Leaves only the edited lines that are baked already, and what they are played with."""
        baked = (line for group in self.groups for line in group if line in self.past and not self.is_locked(line))
        self._narrow_to(list(filter(is_edited, baked)))

    @cached_property
    def own_curves(self) -> OwnCurves:
        return self.character.own_curves(self.records)

    @cached_property
    def polished(self) -> set[Address]:
        """The numbers that have polish, with a place or without."""
        polish = (*self.shot.kept, *(each for record in self.records for each in record.polish))
        return {each.address for each in polish if each.address}

    @cached_property
    def on_board(self) -> bool:
        """Whether sliders are keyed. A drawn mouth must not keep the rest of a dialogue's cast from them."""
        if not self.shot.settings.controls or self.shot.picked is not None:
            return self.shot.settings.controls
        return not any(control.channel.stepped for control in self.character.rig(NATURAL_COLUMNS).controls)

    @cached_property
    def face_rig(self) -> FaceRig:
        """For plain keys. Polish on the curves of the head's own bones holds their motion, so that stays with it."""
        rig = self.character.face_rig()
        apart, polished = self.character.on_constraints(rig), {address[:2] for address in self.polished}
        moved = {each.address[:2] for each in rig.controls} - {each.address[:2] for each in apart.controls}
        on_bones = (
            record.owner for record in self.records for path, _ in record.curves if (record.owner, path) in moved
        )
        return rig if moved & polished and any(on_bones) else apart

    @cached_property
    def evaluated_bearing(self) -> Bearing:
        stretches = [self.face_stretches[group] for group in self.groups if group in self.face_stretches]
        return partial(self.character.evaluated_bearing, later=frames_around(self.shot, stretches))

    @cached_property
    def listener(self) -> str:
        """Tells this character's idle face from another's. It is the name that it was first baked under."""
        return min((old.listener for old in self.baked.values() if old.listener), default=self.shot.name)

    def is_locked(self, line: Line) -> bool:
        return line in self.past and self.past[line].locked

    def keys_named(self, name: str) -> set[str]:
        """The baked lines of the strip or file of this name, or those that had the name if it is gone."""
        matches = {key for key, lines in self.matches.items() if any(line.name == name for line in lines)}
        return matches or {key for key, old in self.baked.items() if old.name == name and key not in self.matches}

    def can_hear(self, line: Line) -> bool:
        return line.can_be_read

    def is_current(self, group: Group) -> bool:
        """Whether the keys are what a bake would make, but for the mapping and what only a bake can evaluate."""
        stamp, baked = self.stamp(group), [line for line in group if line in self.past and not self.is_locked(line)]
        if not baked:
            return all(map(self.is_locked, group))
        olds = [old for line in baked for old in self._pasts[line]]
        is_whole = all(old.stamp.startswith(stamp) and self._sizes[old.stamp] >= old.size for old in olds)
        is_whole &= all(self.surroundings.seem_the_same(group, old.surroundings) for old in olds)
        is_in_place = all(
            self.past[line].id == line.id and self._drift(line, all_parts=True) is not None for line in baked
        )
        return is_whole and is_in_place and not any(old.key in self._incomplete for old in olds)

    @cached_property
    def redone(self) -> list[Group]:
        """The groups to bake."""
        unlocked = [group for group in self.groups if not all(map(self.is_locked, group))]
        if self._redo or self.shot.picked is not None:
            return unlocked
        reread = {digest for digest, _ in self.shot.rereadings.values()}
        return [
            group
            for group in unlocked
            if not self.is_current(group)
            or self._is_remapped(group)
            or self._evaluates_otherwise(group)
            or self._has_other_surroundings(group)
            or any(line.source.digest in reread for line in group if not self.is_locked(line))
        ]

    @cached_property
    def dropped(self) -> set[str]:
        """The baked lines whose keys come out: those that are gone, and those that are baked again."""
        redone = {line for group in self.redone for line in group}
        again = (key for key, lines in self.matches.items() if not redone.isdisjoint(lines))
        return self.gone | {key for key in again if not self.baked[key].locked}

    @cached_property
    def mapping(self) -> tuple[str, str]:
        """Digests of what the artist can set of it, and of what that comes to: visemes, movements, and the face."""
        wirings = [self.character.rig(each).controls for each in (USUAL_COLUMNS, NATURAL_COLUMNS)]
        wirings += [self.character.face_rig().controls] if self.face_stretches else []
        return self.character.mapping_digest(), "".join(map(_wiring, wirings))

    def _stamp(self, group: Group) -> str:
        """Of the lines' content and place, and of those settings that are not at their default."""
        shot, usual = self.shot, asdict(Motion())
        lines = [
            (
                line.source.digest,
                line.source.voice,
                line.source.reading,
                self.takes.revision(line),
                f"{line.origin:.5f} {line.start:.5f} {line.end:.5f}",
                line.warp or (),
                *_directed(line, shot.shown_fps),
            )
            for line in group
            if not self.is_locked(line) or self.can_hear(line)
        ]
        # The panel's numbers are 32-bit floats, and must equal the same numbers from a script.
        motion = {
            name: value if isinstance(value, str) else round(float(value), 4)
            for name, value in asdict(shot.settings.motion).items()
        }
        chosen = sorted((name, value) for name, value in motion.items() if value != usual[name])
        face = (
            face_stamp(shot, self.character.estimated_bearing, group, self.face_stretches[group])
            if group in self.face_stretches
            else []
        )
        chosen += [("controls", 1)] * shot.settings.controls
        chosen += [("key_density", round(float(shot.settings.key_density), 4))] * (shot.settings.key_density != 1)
        return digest_of(sorted(lines), float(shot.fps), float(shot.shown_fps), chosen, shot.settings.nla, *face)

    def evaluated_stamp(self, group: Group) -> str:
        """The stamp, and after it a digest of any strengths and bearings that had to be evaluated."""
        fps = self.shot.shown_fps
        signals = [line.strengths(fps) for line in group if line.delivery.strength.is_evaluated]
        signals += (
            line.signal_of(each, fps) for line in group for each in line.delivery.levels[1:] if each.is_evaluated
        )
        evaluated = [each.values.tolist() for each in signals if each]
        evaluated += np.floor(self._bearings(group, self.evaluated_bearing) * 2 + 0.37).astype(int).tolist()
        return self.stamp(group) + (digest_of(evaluated) if evaluated else "")

    def nudge(self, line: Line) -> float:
        """Seconds by which the artist has moved all of the line's keys off its sound."""
        if line in self.afresh:
            return 0.0
        shot, old, own = self.shot, self.past.get(line), 0.0
        earlier = [each.line for each in shot.kept]
        if old:
            own = self.nudge_of(line)
            if not says_the_same(shot, old, line):
                earlier, old, own = [replace(old, nudge=own), *earlier], None, 0.0
        for each in earlier if not own and self.can_hear(line) else ():
            is_reread = each.digest in shot.rereadings and shot.rereadings[each.digest][0] == line.source.digest
            is_free = line.is_strip and each.is_strip and all(other.id != each.id for other in shot.lines)
            if is_reread or (not old and (each.id == line.id or is_free) and has_sound_of(shot, each, line)):
                return each.nudge
        return own

    def nudge_of(self, line: Line) -> float:
        """That of the keys which it has now, whichever take they were baked from."""
        return round(self.past[line].nudge + (self._drift(line) or 0.0), 6)

    def nudge_without_strip(self, key: str) -> float:
        old = self.baked[key]
        moment = np.array([max(old.heard[0], 0.0)])
        moved = float((old.frames_at(moment) / old.fps - old.played_at(moment))[0])
        return round(moved, 6) if abs(moved - old.nudge) <= NUDGE and old.clocks[0].rate == old.fps else old.nudge

    def moved(self, key: str, line: Line | None) -> float:
        """Seconds by which a line's keys have been moved since its bake, less any nudge off its sound."""
        old, slid = next(iter(self._places[key]), (self.baked[key], 0.0))
        moment = _middle(line) if line else np.array([max(old.heard[0], 0.0)])
        apart = (old.frames_at(moment) + (slid if np.isfinite(slid) else 0.0)) / old.fps - old.played_at(moment)
        return round(float(apart[0]) - (self.nudge_of(line) if line else self.nudge_without_strip(key)), 5)

    def is_astray(self, line: Line) -> bool:
        """Whether its keys were moved far from its sound, or scaled."""
        return line in self.past and bool(self.past[line].id) and self._drift(line) is None

    def has_left_its_keys(self, line: Line) -> bool:
        """Whether its sound was moved without them."""
        return abs(self.moved(self.past[line].key, line) - _slide(self.past[line], line)) > SAME_PLACE

    def _drift(self, line: Line, all_parts: bool = False) -> float | None:
        """Seconds by which the keys were nudged since the bake, or None if they were moved further or scaled."""
        drifts = []
        for old, slid in self._places[self.past[line].key][: None if all_parts else 1]:
            moment = _middle(line)
            moved = float(((old.frames_at(moment) + slid) / old.fps - old.played_at(moment))[0]) - old.nudge
            apart = moved - _slide(old, line)
            # Keys that went most of the way with their strip were rippled, and the strip was slid a little further.
            is_nudge = abs(moved) <= min(NUDGE, abs(apart) + SAME_PLACE)
            if not old.id or abs(old.clocks[0].rate - old.fps) > 1e-6 or not (is_nudge or abs(apart) < SAME_PLACE):
                return None
            drifts.append(moved if is_nudge and abs(apart) >= SAME_PLACE else 0.0)
        return drifts[0] if drifts else 0.0

    def _is_remapped(self, group: Group) -> bool:
        """Only a change that the artist made counts, so that a release with better presets redoes nothing."""
        olds = (self.past[line].mapping for line in group if line in self.past and not self.is_locked(line))
        # A line from before there were movements has only the first part of the wiring.
        return any(
            setup != self.mapping[0] and not (wiring and self.mapping[1].startswith(wiring)) for setup, wiring in olds
        )

    def _has_other_surroundings(self, group: Group) -> bool:
        olds = {self.past[line].surroundings for line in group if line in self.past and not self.is_locked(line)}
        return any(old != self.surroundings.digest(group) for old in olds if old)

    def _evaluates_otherwise(self, group: Group) -> bool:
        baked = {self.past[line].stamp for line in group if line in self.past and not self.is_locked(line)}
        if baked != {self.stamp(group)} or any(line.is_evaluated for line in group):
            return baked != {self.evaluated_stamp(group)}
        # Where nothing was evaluated, any gaze was baked from the estimate.
        apart = self._bearings(group, self.evaluated_bearing) - self._bearings(group, self.character.estimated_bearing)
        return bool((abs(apart) > SAME_GAZE).any())

    def _bearings(self, group: Group, bearing: Bearing) -> Floats:
        stretch = self.face_stretches.get(group)
        return all_bearings(self.shot, bearing, group, stretch) if stretch else np.zeros(0)

    def _is_spoken(self, line: Line) -> bool:
        """Whether a line is the character's: assigned to it, or once picked for it and not given away since."""
        shot, old = self.shot, self.past.get(line)
        if line in (shot.picked or ()):
            return True
        speaker = shot.speaker_of(line)
        is_assigned = speaker == "own" and (old is not None or shot.picked is None)
        return not line.muted and (is_assigned or (old is not None and old.speaker == speaker))

    def _grouped(self, lines: Iterable[Line]) -> list[Group]:
        groups: list[list[Line]] = []
        end = reach = 0.0
        for line in sorted(lines, key=lambda line: (line.start, line.end, str(line.source.path), line.name)):
            motion = line.motion(self.shot.settings.motion)
            pause = (motion.silence + motion.rise_time + motion.close_time) / 1000 + REACH
            if groups and line.start < end + max(pause, reach):
                groups[-1].append(line)
                end = max(end, line.end)
            else:
                groups.append([line])
                end = line.end
            reach = pause
        return [tuple(group) for group in groups]

    def _narrow_to(self, picked: Collection[Line]) -> None:
        """Leaves the picked lines, and every baked line that they join now or were joined to before."""
        links: dict[object, list[object]] = defaultdict(list)

        def link(first: object, others: Sequence[object]) -> None:
            for other in others:
                links[first].append(other)
                links[other].append(first)

        for group in self.groups:
            link(group[0], group)
        for key, old in self.baked.items():
            link(key, [*self.matches.get(key, ()), ("played with", old.stamp)])
        for old in (self.baked[key] for key in self.gone):
            start, end = old.played_at(np.array(old.heard))
            link(old.key, [line for line in picked if line.start < end and line.end > start])
        reached: set[object] = set()
        waiting: list[object] = list(picked)
        while waiting:
            if (each := waiting.pop()) not in reached:
                reached.add(each)
                waiting += links[each]
        self.groups = [group for group in self.groups if group[0] in reached]
        self.gone &= reached


def _directed(line: Line, fps: float) -> list[str]:
    """Stands for the line's own directions. There is nothing for one without any."""
    strengths, delivery = line.strengths(fps, evaluated=False), line.delivery
    emotion, emotions = (delivery.emotion, round(delivery.emotion_amount.value, 4)), line.emotions(fps, evaluated=False)
    named = {
        "strength": strengths and strengths.values.tolist(),
        "evaluated": line.is_evaluated,
        "style": delivery.style,
        "emotion": emotion if emotion != ("", 1) else (),
        "emotions": [
            (name, each.values.tolist())
            for name, each in emotions
            if name == delivery.second_emotion != "" or len(each.values) > 1
        ],
        "own voices": line.casting.own_voices,
        "other voices": line.casting.other_voices,
    }
    return [digest_of(name, value) for name, value in named.items() if value]


def _wiring(controls: Sequence[Control]) -> str:
    amounts = ((each, sorted((name, round(amount, 4)) for name, amount in each.amounts.items())) for each in controls)
    return digest_of(sorted((*each.address[1:], each.channel[1:5], moves) for each, moves in amounts if each.keyed))


def _middle(line: Line) -> Floats:
    return np.array([sum(line.heard) / 2 if line.is_strip else 0.0])


def _slide(old: Baked, line: Line) -> float:
    """Seconds by which a line's sound has moved since it was baked."""
    return float((line.played_at(_middle(line)) - old.played_at(_middle(line)))[0])
