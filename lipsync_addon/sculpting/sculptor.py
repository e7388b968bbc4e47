"""How far each shape moves every point of a head."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..core.arrays import Floats
from ..core.face import FULL_TURN, HEAD_KEYS
from ..core.numerics import ease, transformed
from .eyes import Eyes, find_eyes
from .influence import hinge_of
from .lower_face import LowerFace
from .mouth import MeshMouth
from .surface import Surface
from .unfolding import Unfolder
from .upper_face import EyeRegion

AROUND_THE_EYES = ("eye", "brow", "cheekSquint")
_UP_TO_THE_EYES = (*AROUND_THE_EYES, "cheek", "nose", "mouthSmile")


class Sculptor:
    """Poses one face. `names` has for each piece of the surface the name of its object."""

    def __init__(self, surface: Surface, mouth: MeshMouth, names: list[str], eye_corners: Floats | None = None) -> None:
        self.surface, self._eye_corners = surface, eye_corners
        self.points = transformed(surface.points, mouth.axes)
        x, _, z = (self.points[surface.members[mouth.piece]] - mouth.middle).T
        width = np.ptp(x[(z > -mouth.jaw_size) & (z < z.max() / 2 + mouth.size)])  # which is less under a tall hat
        self.mouth = replace(mouth, head=float(min(z.max(), width)))
        self.lower = LowerFace(surface, self.points, self.mouth, names)

    @cached_property
    def eyes(self) -> Eyes:
        corners = None if self._eye_corners is None else transformed(self._eye_corners, self.mouth.axes)
        return find_eyes(self.surface, self.points, self.mouth, corners)

    @cached_property
    def eye_regions(self) -> dict[str, EyeRegion]:
        """Both sides have the eye of a cyclops."""
        right, left = self.eyes.found[0], self.eyes.found[-1]
        sides = {"Left": (left, 1), "Right": (right, -1)}
        return {name: EyeRegion(self.surface, self.points, self.eyes, *each) for name, each in sides.items()}

    def offsets(self, shape: str, size: float = 1.0) -> Floats:
        """(N, 3) How far each vertex that the surface was made from moves."""
        return transformed(self.local_offsets(shape, size), self.mouth.axes.T)[self.surface.joined]

    def local_offsets(self, shape: str, size: float = 1.0) -> Floats:
        """(V, 3) In the face's axes."""
        if shape in HEAD_KEYS.values():
            return self._unfolder.unfolded(self.head_turn(shape, self.points))
        offsets = np.zeros_like(self.points)
        if not shape.startswith(AROUND_THE_EYES):
            offsets[self.lower.moving] = self.lower.offsets(shape, size)
        for side, region in self.eye_regions.items() if shape.startswith(AROUND_THE_EYES) else ():
            if shape.endswith(side) or not shape.endswith(tuple(self.eye_regions)):
                offsets[region.moving] += region.offsets(shape.removesuffix(side), size) * len(self.eyes.found) / 2
        if shape.startswith(_UP_TO_THE_EYES) and self.eyes.found[0].is_plate:
            for region in self.eye_regions.values():
                offsets[region.moving] = region.on_still_skin(offsets[region.moving])
            return offsets
        under = self.local_offsets("jawOpen", size) if shape == "mouthClose" else 0  # it is never used without that
        if shape.startswith("eyeBlink"):
            return self._unfolded_blink(offsets, self.eye_regions[shape.removeprefix("eyeBlink")])
        return np.asarray(self._unfolder.unfolded(offsets + under) - under)

    def _unfolded_blink(self, wanted: Floats, region: EyeRegion) -> Floats:
        """Where that would open a chink, the lids give only in depth."""
        blink = self._unfolder.unfolded(wanted)
        if region.chink(blink[region.moving]) > region.chink(wanted[region.moving]):
            blink = self._unfolder.unfolded(wanted, give=(0.001, 1, 0.001))
        blink[region.moving] = region.with_ball_hidden(blink[region.moving])
        return blink

    def on_jaw(self, shape: str, points: Floats, share: Floats, is_tongue: bool, size: float = 1.0) -> Floats:
        """The same for other points, which have this share in the jaw's swing."""
        if shape in HEAD_KEYS.values():
            return self.head_turn(shape, points)
        if shape.startswith(AROUND_THE_EYES):
            return np.zeros_like(points)
        return self.lower.on_jaw(shape, points, share, np.full(len(points), is_tongue), size)

    def head_turn(self, shape: str, points: Floats) -> Floats:
        """Along the tangent, so that a key below 0 turns the other way. The neck takes it up under the jaw."""
        mouth, hinge = self.mouth, hinge_of(self.mouth)
        size = mouth.jaw_length
        pivot = np.array([hinge[0], mouth.middle[1] + 2.3 * size, mouth.middle[2]])
        behind = (points[:, 1] - mouth.chin[1]) / size
        share = ease(points[:, 2] - mouth.chin[2] - 0.25 * size * (behind - 1).clip(0, 4), -1.3 * size, -0.2 * size)
        share *= ease(behind, 8, 5.5)  # an animal's body is behind its head
        if self.points[:, 2].min() > mouth.chin[2] - 0.5 * size:
            share[:] = 1  # there is no neck
        axis = dict(zip(HEAD_KEYS.values(), np.eye(3)[[2, 0, 1]], strict=True))[shape]
        return np.asarray(np.cross(np.radians(FULL_TURN) * axis, points - pivot) * share[:, None])

    @cached_property
    def _unfolder(self) -> Unfolder:
        return Unfolder(self.points, self.surface.triangles)
