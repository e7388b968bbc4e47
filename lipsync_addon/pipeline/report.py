"""What a bake tells the user."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ..core.arrays import Floats
from ..core.edits.rereading import Rereading
from ..core.messages import LipSyncError, Message, listed
from ..core.timeline import Frames
from ..keys.keyframes import FRAME
from ..keys.record import END_SOUND, LINE, SOUND, Spoken
from ..mapping.retarget import Rig
from .carry_polish import Carried
from .line import Line
from .match_strips import is_other_version
from .plan import Plan
from .shot import Shot

MOST_WORDS = 40  # in one note


@dataclass
class Report:
    """What a bake did."""

    lines: int = 0
    up_to_date: int = 0  # lines of a dialogue that were left as they were
    removed: int = 0  # lines whose strips were muted, deleted or given away
    keys: int = 0
    frames: tuple[int, int] | None = None  # the first and last of the speech
    mapping: str = ""
    unmatched: tuple[str, ...] = ()
    notes: list[Message] = field(default_factory=list)

    def add_mouth(self, shot: Shot, line: Line, rig: Rig, frames: Frames | None) -> None:
        """Of a group that begins with this line. It has no frames if it moves nothing, which a picked one must."""
        if frames is None:
            still = Message("Nothing in {file} moves a target of '{name}'", file=line.label, name=shot.name)
            if shot.picked is not None:
                raise LipSyncError.of(still)
            self.notes.append(still)
            return
        first, last = self.frames or (frames.first, frames.last)
        self.frames = min(first, frames.first), max(last, frames.last)
        self.mapping, self.unmatched = rig.label, tuple(dict.fromkeys(self.unmatched + rig.unmatched))
        self.notes += rig.notes
        if frames.last > shot.last_frame + shot.shown_fps / 2:
            self.notes.append(Message("The speech goes on past the scene's end, frame {frame}", frame=shot.last_frame))

    def add_polish(self, shot: Shot, carried: Carried) -> None:
        self.notes += map(same_take, dict.fromkeys(carried.followed))
        moments: dict[tuple[Line, str], list[Floats]] = defaultdict(list)
        for line, polish in carried.wordless:
            moments[line, polish.line.digest] += [
                polish.poses[:, SOUND],
                polish.stretches[:, :, END_SOUND].mean(axis=1),
            ]
        for (line, digest), parts in moments.items():
            self.notes += without_a_word(line, shot.rereadings[digest][1], np.concatenate(parts), shot.shown_fps)
        if carried.newly_kept:
            self.notes.append(kept_polish(carried.newly_kept))
        if carried.set_aside:
            self.notes.append(
                Message(
                    "Your polish on the plain keys of {names} is kept, and comes back when you turn off Controls",
                    names=listed(carried.set_aside),
                )
            )
        if frames := sorted({frame for frames in carried.changed.values() for frame in frames}):
            self.notes.append(
                Message(
                    "The speech changed under your polish of {names}, on frames {frames}. Your poses were kept",
                    names=listed(carried.changed),
                    frames=listed(frames),
                )
            )

    def add_lines(self, plan: Plan, spoken: Mapping[Line, Spoken]) -> None:
        lines = [line for group in plan.groups for line in group]
        self.keys += sum(len(keys) for line in spoken.values() for _, keys in line.speech.values())
        self.up_to_date += len(lines) - len(spoken)
        self.removed += len(plan.gone)
        nudged = (line for line in spoken if line in plan.past and spoken[line].line.nudge)
        self.notes += (same_take(line.label) for line in nudged if is_other_version(plan.shot, plan.past[line], line))
        if astray := [line.label for line in spoken if plan.is_astray(line)]:
            self.notes.append(
                Message("The keys of {names} had been moved, and are on the sound again", names=listed(astray))
            )
        if locked := [line.label for line in lines if plan.is_locked(line)]:
            self.notes.append(left_locked(locked))
        if plan.shot.picked and spoken and self.frames and (over := list(_locked_within(plan, *self.frames))):
            self.notes.append(Message("Some of this speech is hidden under a locked line: {names}", names=listed(over)))

    def messages(self) -> list[Message]:
        """A summary, then whatever else the user should know."""
        messages = []
        if self.frames:
            first, last = self.frames
            messages.append(
                Message(
                    "Baked {lines} line(s): {keys} keys on frames {first} to {last}",
                    lines=self.lines,
                    keys=self.keys,
                    first=first,
                    last=last,
                )
            )
        if self.removed:
            messages.append(
                Message("Removed {lines} line(s) that were muted, deleted or given away", lines=self.removed)
            )
        if not messages:
            messages.append(Message("Up to date: {lines} line(s)", lines=self.up_to_date))
        messages += {str(note): note for note in self.notes}.values()
        if self.unmatched:
            messages.append(Message("No target of their own: {names}", names=", ".join(self.unmatched)))
        return messages


def _locked_within(plan: Plan, first: float, last: float) -> Iterator[str]:
    """The locked lines that are heard for a good part of these frames, and have keys there."""
    margin = plan.shot.fps / 2
    for record in plan.records:
        for number, old in ((number, old) for number, old in enumerate(record.lines) if old.locked):
            start, end = old.frames_at(np.array(old.heard))
            keyed = (curve.speech[curve.speech[:, LINE] == number, FRAME] for curve in record.curves.values())
            if any(
                ((frames > max(first + margin, start)) & (frames < min(last - margin, end))).any() for frames in keyed
            ):
                yield old.name


def no_speech(line: Line) -> LipSyncError:
    return LipSyncError("No speech found in {file}", file=line.label)


def kept_polish(names: Iterable[str]) -> Message:
    return Message("Polish of {names} has no place now. It is kept until its sound plays again", names=listed(names))


def left_locked(names: Iterable[str]) -> Message:
    return Message("Left as it is, being locked: {names}", names=listed(names))


def same_take(name: str) -> Message:
    return Message("{name} is the same take as before, so its polish and edits have followed it", name=name)


def waiting_edits(names: Iterable[str]) -> Message:
    return Message("{file} has changed, so the cues edited for it were not used", file=listed(names))


def without_a_word(line: Line, rereading: Rereading, moments: Floats, fps: float) -> list[Message]:
    """Names the earlier take's words at these moments, and the frames where they would be in the line."""
    words = [rereading.words[number] for number in np.unique(rereading.word_at(moments)) if not rereading.found[number]]
    frames = line.played_at(rereading.moved(np.array([word.start for word in words]))) * fps
    places = listed((f"{word.text} ({round(frame)})" for word, frame in zip(words, frames, strict=True)), MOST_WORDS)
    return [
        Message(
            "Not found in {name}, so what you did there is kept. Word (frame): {words}", name=line.label, words=places
        )
    ] * bool(words)
