"""How far the pose of each viseme moves every point of a head."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from ..core.mouth.movements import TONGUE_OUT
from ..core.mouth.poses import POSES
from ..core.numerics import ease, transformed
from ..core.visemes import TONGUE_UP
from .influence import Weights, bearings_on_skin, hinge_of, weights_of
from .mouth import MeshMouth
from .pieces import sort_pieces
from .surface import Surface

# How much of a gap at rest each shape closes, where that is not half.
_SHUT = {"PP": 1.05, "FF": 0.8, "ou": 0.7, "aa": 0.3, "E": 0.3, "ih": 0.3, TONGUE_UP: 0.0}
# Skin takes a pose somewhat otherwise than bones do. These shares are fitted to two artists' visemes.
_SIZE, _JAW, _POUT, _SLIDE, _LIFT = 0.9, 1.1, 0.25, 0.35, 0.8
_TONGUE_RISE = 1.8  # its weight falls off behind the tip; it never sinks, since it lies on the floor of the mouth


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

    def offsets(self, shape: str) -> Floats:
        """(N, 3) How far each vertex that the surface was made from moves."""
        mouth, weights, pose = self.mouth, self._weights, POSES[shape]
        width = mouth.half_width
        # A wide mouth over a small chin must not swallow it, and a small mouth in a large face must still show.
        unit = 2 * _SIZE * float(np.sqrt(width * min(mouth.jaw_size / 1.75, 2 * width)))
        across = (self._points[:, 0] - mouth.middle[0]) / width
        corners = np.minimum(across**2, 1) * weights.around
        forwards, upwards = np.outer(pose.upper, weights.upper) + np.outer(pose.lower, weights.lower)
        # The lips pull the skin along, and the corners slide round the teeth: forwards as they come in.
        forwards += _POUT * (pose.upper[0] + pose.lower[0]) * weights.around - _SLIDE * pose.widen * corners
        forwards -= 0.9 * max(_JAW * pose.drop + pose.upper[1] - pose.lower[1], 0) * weights.sinking
        upwards += _LIFT * pose.corners[1] * corners + _TONGUE_RISE * max(pose.tongue[1], 0) * self._tip
        sideways = _SIZE * width * pose.widen * across.clip(-1, 1) * weights.around
        closing = _SHUT.get(shape, 0.5) * weights.closing
        moved = self._points + np.column_stack([sideways, -unit * forwards, unit * upwards + closing])
        moved += pose.tongue[0] / POSES[TONGUE_OUT].tongue[0] * self._tip[:, None] * self._tip_to_lips

        hinge = hinge_of(mouth)
        angle = weights.jaw * _JAW * pose.drop * unit / (hinge[1] - mouth.middle[1])
        y, z = moved[:, 1] - hinge[1], moved[:, 2] - hinge[2]
        moved[:, 1] += y * (np.cos(angle) - 1) - z * np.sin(angle)
        moved[:, 2] += y * np.sin(angle) + z * (np.cos(angle) - 1)
        offsets = np.zeros_like(self._surface.points)
        offsets[self._moving] = transformed(moved - self._points, mouth.axes.T)
        return np.asarray(offsets[self._surface.joined])
