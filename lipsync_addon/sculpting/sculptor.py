"""The 14 visemes as poses of a jaw, two lips and a tongue, and how far each moves every point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.visemes import TONGUE_UP
from .influence import Weights, bearings_on_skin, hinge_of, weights_of
from .mouth import MeshMouth
from .pieces import sort_pieces
from .surface import Surface, ease, transformed


class Pose(NamedTuple):
    """Distances are in half widths of the mouth."""

    jaw: float = 0  # how far it lowers the lower lip
    wide: float = 0  # each corner, outwards
    pout: float = 0
    upper: float = 0  # each lip, away from the other
    lower: float = 0
    tuck: float = 0  # the lower lip, backwards
    shut: float = 0  # how much of a gap at rest is closed
    tongue_tip: float = 0  # upwards
    tongue_out: float = 0  # of the way from its tip to between the lips


# fmt: off
POSES = {
    #            jaw   wide   pout  upper  lower   tuck  shut    tip    out
    "PP": Pose( 0.00,  0.02, -0.02, -0.03, -0.04,  0.02,  1.1,  0.00,  0.00),
    "FF": Pose( 0.04,  0.05,  0.00,  0.13, -0.09,  0.18,  0.8,  0.00,  0.00),
    "TH": Pose( 0.22,  0.00,  0.02,  0.08,  0.02,  0.00,  0.5,  0.08,  0.90),
    "DD": Pose( 0.16,  0.04,  0.00,  0.07,  0.07,  0.00,  0.5,  0.22,  0.10),
    "kk": Pose( 0.27,  0.04,  0.00,  0.06,  0.05,  0.00,  0.5,  0.00, -0.30),
    "CH": Pose( 0.07, -0.15,  0.18,  0.15,  0.15,  0.00,  0.5,  0.10,  0.00),
    "SS": Pose( 0.03,  0.13, -0.02,  0.10,  0.14,  0.00,  0.5,  0.08,  0.00),
    "nn": Pose( 0.21,  0.02,  0.00,  0.05,  0.05,  0.00,  0.5,  0.28,  0.10),
    "RR": Pose( 0.14, -0.17,  0.12,  0.08,  0.06,  0.00,  0.5,  0.18, -0.30),
    "aa": Pose( 0.64, -0.03,  0.00,  0.06,  0.04,  0.00,  0.3,  0.00,  0.00),
    "E":  Pose( 0.27,  0.13, -0.05,  0.11,  0.10,  0.00,  0.3,  0.00,  0.00),
    "ih": Pose( 0.09,  0.20, -0.08,  0.10,  0.13,  0.00,  0.3,  0.00,  0.00),
    "oh": Pose( 0.45, -0.27,  0.15,  0.07,  0.05,  0.00,  0.5,  0.00, -0.25),
    "ou": Pose( 0.10, -0.36,  0.25,  0.07,  0.06,  0.00,  0.7,  0.00, -0.25),
    TONGUE_UP: Pose(tongue_tip=0.25),
}
# fmt: on


class Sculptor:
    """Poses one mouth."""

    def __init__(self, surface: Surface, mouth: MeshMouth, names: Sequence[str]) -> None:
        """`names` has for each piece of the surface the name of its object."""
        points = transformed(surface.points, mouth.axes)
        skin = surface.triangles[surface.pieces[surface.triangles[:, 0]] == mouth.piece]
        pieces = sort_pieces(surface, points, mouth, bearings_on_skin(points, skin, mouth), names)
        weights = weights_of(pieces.roots, pieces.bearings, mouth)
        jaw = np.where(pieces.soft, weights.jaw, pieces.on_jaw)
        moving = np.flatnonzero((jaw > 0) | (pieces.soft & (weights.around > 0)))
        self.mouth, self._surface, self._moving, self._points = mouth, surface, moving, points[moving]
        self._weights = Weights(jaw[moving], *((weight * pieces.soft)[moving] for weight in weights[1:]))
        self._tip, self._tip_to_lips = np.zeros(len(moving)), np.zeros(3)
        if (tongue := pieces.tongue[moving]).any():
            depth = self._points[tongue, 1]
            self._tip[tongue] = ease(depth, depth.min() + 0.7 * np.ptp(depth) + 1e-9 * mouth.half_width, depth.min())
            tip = self._points[tongue][self._tip[tongue] > 0.95]
            self._tip_to_lips[1:] = (mouth.middle - (0, tip[:, 1].min(), tip[:, 2].mean()))[1:]
            self._tip_to_lips = np.clip(self._tip_to_lips, -0.8 * mouth.half_width, 0.4 * mouth.half_width)

    def offsets(self, pose: Pose) -> Floats:
        """(N, 3) How far each vertex that the surface was made from moves."""
        mouth, weights = self.mouth, self._weights
        width = mouth.half_width
        # A wide mouth over a small chin must not swallow it, and a small mouth in a large face must still show.
        unit = float(np.sqrt(width * min(mouth.jaw_size / 1.75, 2 * width)))
        across = (self._points[:, 0] - mouth.middle[0]) / width
        # The corners slide round the teeth: forwards as they come in, backwards as they go out.
        sideways = np.where(np.abs(across) < 1, across, np.sign(across)) * pose.wide * weights.around
        forwards = (pose.pout - 0.35 * pose.wide * np.minimum(across**2, 1)) * weights.around
        forwards += 0.4 * pose.pout * (weights.upper + weights.lower) - pose.tuck * weights.lower
        forwards -= 0.9 * max(pose.jaw + pose.upper + pose.lower, 0) * weights.sinking
        upwards = pose.upper * weights.upper - pose.lower * weights.lower
        moved = self._points + np.column_stack(
            [
                width * sideways,
                -unit * forwards,
                unit * (upwards + pose.tongue_tip * self._tip) + pose.shut * weights.closing,
            ]
        )
        moved += pose.tongue_out * self._tip[:, None] * self._tip_to_lips
        hinge = hinge_of(mouth)
        angle = weights.jaw * pose.jaw * unit / (hinge[1] - mouth.middle[1])
        y, z = moved[:, 1] - hinge[1], moved[:, 2] - hinge[2]
        moved[:, 1] += y * (np.cos(angle) - 1) - z * np.sin(angle)
        moved[:, 2] += y * np.sin(angle) + z * (np.cos(angle) - 1)
        offsets = np.zeros_like(self._surface.points)
        offsets[self._moving] = transformed(moved - self._points, mouth.axes.T)
        return np.asarray(offsets[self._surface.joined])
