"""What a line's keys depend on besides the line, and digests of that which tell when they are out of date."""

import math
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..core.arrays import Floats
from ..core.face import BLINK
from ..keys import keyframes as k
from ..keys.record import END_TIME
from ..mapping.face.rig import FaceRig
from ..mapping.retarget import Address
from .line import Group, Line
from .lip_seal import posed_bones
from .shot import NATURAL_COLUMNS, digest_of

if TYPE_CHECKING:
    from .plan import Plan


class Surroundings:
    def __init__(self, plan: "Plan") -> None:
        self.plan, self.shot = plan, plan.shot

    def digest(self, group: Group) -> str:
        start, end = np.multiply(self._span(group), self.shot.fps)
        frames, poses = self._poses
        own = (each[slice(*np.searchsorted(frames, (start, end)))].round(2) for each in poses)
        return f"{self._of_lines(group)} {digest_of([each.tolist() for each in own if each.any()])}"

    def seem_the_same(self, group: Group, digest: str) -> bool:
        """Quick enough for the panel, since it leaves out the artist's poses. A line from 2.0 has no digest."""
        return not digest or digest.startswith(f"{self._of_lines(group)} ")

    def shut_lids(self, rig: FaceRig, frames: Floats) -> Floats:
        """How far the artist has shut the eyes, which the blinks give way to. Polish of a blink is still that blink."""
        polished = self.plan.polished & {each.address for each in rig.controls if BLINK not in each.amounts}

        def posed(address: Address) -> Floats:
            values = self.plan.own_curves.values(address, frames)
            return self._polished(address, frames, values) if address in polished else values

        return np.zeros(len(frames)) + self.plan.character.shut_lids(rig, posed)

    def _polished(self, address: Address, frames: Floats, values: Floats) -> Floats:
        """With the poses of the polish, where they will be once their lines are baked."""
        plan = self.plan
        for polish in (each for record in plan.records for each in record.polish if each.address == address):
            for line in plan.matches.get(polish.line.key, ())[:1] if len(polish.poses) else ():
                times, ends = polish.poses[:, k.FRAME], polish.stretches[:, :, END_TIME]
                times, ends = ((line.played_at(each) + plan.nudge(line)) * self.shot.fps for each in (times, ends))
                values = np.where(
                    k.inside(frames, ends + np.array([-0.01, 0.01])),
                    np.interp(frames, times, polish.poses[:, k.VALUE]),
                    values,
                )
        return values

    def _of_lines(self, group: Group) -> str:
        """The emotion that lingers into its face, and all in others' lines that it reacts to."""
        if not (stretch := self.plan.face_stretches.get(group)):
            return ""

        def felt(line: Line) -> object:
            return [(name, each.values.tolist()) for name, each in line.emotions(self.shot.shown_fps, evaluated=False)]

        heard = (other.line for other in stretch.others if other.line and self.shot.settings.face.enabled)
        reacted = [
            (felt(line), line.source.reading, line.can_be_read and self.plan.takes.directions(line).vocalisations)
            for line in heard
        ]
        return digest_of([(felt(line), f"{line.end:.4f}") for line in stretch.lingering], reacted)

    def _span(self, group: Group) -> tuple[float, float]:
        stretch = self.plan.face_stretches.get(group)
        return stretch[:2] if stretch else (group[0].start, max(line.end for line in group))

    @cached_property
    def _poses(self) -> tuple[Floats, list[Floats]]:
        """Frames, and on them all that the speech or the blinks give way to. A file is baked whenever it is picked."""
        plan = self.plan
        ends = [time * self.shot.fps for group in plan.groups for time in self._span(group) if math.isfinite(time)]
        if not ends:
            return np.zeros(0), []
        frames = np.arange(math.ceil(min(ends)), max(ends), dtype=float)
        rig = plan.character.rig(NATURAL_COLUMNS)
        expression = plan.character.expression(rig, lambda address: plan.own_curves.values(address, frames))
        poses = [shape.values for shape in expression.shapes]
        poses += (values for _, values in posed_bones(rig, expression).values())
        return frames, [*poses, self.shut_lids(plan.character.face_rig(), frames)] if plan.face_stretches else poses
