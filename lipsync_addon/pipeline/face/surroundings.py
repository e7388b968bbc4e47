"""What a face depends on besides its own lines, as digests that tell when it is out of date."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from ...core.arrays import Floats
from ..line import Group, Line
from ..shot import Character, OwnCurves, Shot, Takes, digest_of
from .gaze import frames_around
from .stretches import FaceStretch


class Surroundings:
    def __init__(
        self,
        shot: Shot,
        character: Character,
        takes: Takes,
        stretches: Mapping[Group, FaceStretch],
        own_curves: Callable[[], OwnCurves],
    ) -> None:
        self.shot, self.character, self.takes = shot, character, takes
        self.stretches, self.own_curves = stretches, own_curves

    def digest(self, group: Group) -> str:
        return f"{self._of_lines(group)} {self._of_lids(group)}"

    def seem_the_same(self, group: Group, digest: str) -> bool:
        """Quick enough for the panel, since it leaves out the lids. A line without a face has no digest."""
        return not digest or digest.startswith(f"{self._of_lines(group)} ")

    def _of_lines(self, group: Group) -> str:
        """The emotion that lingers into its face, and all in others' lines that it reacts to."""
        if not (stretch := self.stretches.get(group)):
            return ""

        def felt(line: Line) -> object:
            return [(name, each.values.tolist()) for name, each in line.emotions(self.shot.shown_fps, evaluated=False)]

        heard = (other.line for other in stretch.others if other.line and self.shot.settings.face.enabled)
        reacted = [
            (felt(line), line.source.reading, line.can_be_read and self.takes.directions(line).vocalisations)
            for line in heard
        ]
        return digest_of([(felt(line), f"{line.end:.4f}") for line in stretch.lingering], reacted)

    def _of_lids(self, group: Group) -> str:
        """How far the artist has shut the eyes, which the blinks give way to."""
        (frames, lids), ends = self._lids, self.stretches.get(group, (0, 0))[:2]
        own = lids[slice(*np.searchsorted(frames, np.multiply(ends, self.shot.fps)))]
        return digest_of(own.round(2).tolist()) if own.any() else ""

    @cached_property
    def _lids(self) -> tuple[Floats, Floats]:
        if not (ends := frames_around(self.shot, list(self.stretches.values()))):
            return np.zeros(0), np.zeros(0)
        frames, own = np.arange(np.ceil(ends[0]), ends[1], dtype=float), self.own_curves()
        lids = self.character.shut_lids(self.character.face_rig(), lambda each: own.values(each, frames))
        return frames, np.zeros(len(frames)) + lids
