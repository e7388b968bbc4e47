"""Moves the jaw, the lips and the cheeks, and what is in the mouth."""

import numpy as np

from ..core.arrays import Floats, Mask
from ..core.numerics import ease
from ..core.visemes import SHAPES, TONGUE_UP
from . import pits
from .influence import Bearings, bearings_on_skin, below_lips, hinge_of, under_the_nose, weights_of
from .mouth import MeshMouth
from .movements import Chart, Movement, learned, mirrored
from .pieces import sort_pieces
from .surface import Surface

SIDEWAYS_LEVERS = np.array([1, -1, 1])  # the jaw's: open, left and forwards
# How much of a gap at rest a viseme closes, where that is not half.
_SHUT = {"FF": 0.8, "ou": 0.7, "aa": 0.3, "E": 0.3, "ih": 0.3}
_OVERLAP = 0.03  # of the mouth's size, by which lips that are shut pass each other
# How far the tongue's tip goes: a share of its way to the lips, and up in sizes of the mouth.
_TONGUE = {"TH": (1.0, 0.1), "DD": (0.15, 0.2), "nn": (0.15, 0.3), "kk": (-0.45, 0), "RR": (-0.3, 0.2), "CH": (0, 0.1)}
_TONGUE |= {"oh": (-0.2, 0), "ou": (-0.2, 0), TONGUE_UP: (0.1, 0.22), "tongueOut": (1.0, 0)}
_WIDEST = 1.4  # of the jaw, in sizes of the mouth, unless all is turned up
_STICKING_OUT = 0.7


class LowerFace:
    def __init__(self, surface: Surface, points: Floats, mouth: MeshMouth, names: list[str]) -> None:
        """`points` are the surface's in the face's axes, and `names` has for each piece the name of its object."""
        self.mouth, skin = mouth, surface.triangles[surface.pieces[surface.triangles[:, 0]] == mouth.piece]
        self.pieces = pieces = sort_pieces(surface, points, mouth, bearings_on_skin(points, skin, mouth), names)
        is_near = weights_of(pieces.roots, pieces.bearings, mouth).alive > 0
        self.moving = moving = np.flatnonzero(np.where(pieces.soft, is_near, pieces.on_jaw > 0))
        self._swing = mouth.size * mouth.smallness**0.6

        # The lips' own edges are posed along with the rest, which tells how far apart they are.
        edges, count = mouth.lips.swapaxes(0, 1).reshape(-1, 3), len(mouth.lips)
        self._points, roots = np.vstack([points[moving], edges]), np.vstack([pieces.roots[moving], edges])
        side, distance, teeth = (each[moving] for each in pieces.bearings)
        bearings = Bearings(
            np.append(side, np.repeat([-1, 1], count)), *(np.pad(each, (0, 2 * count)) for each in (distance, teeth))
        )
        soft, weights = np.append(pieces.soft[moving], np.ones(2 * count, bool)), weights_of(roots, bearings, mouth)
        self._soft, self._side = soft, bearings.side[soft]
        self._jaw = np.where(soft, weights.jaw, np.append(pieces.on_jaw[moving], np.zeros(2 * count)))
        self._closing, self._sinking = weights.closing * soft, weights.sinking * soft
        self._under_the_nose = under_the_nose(roots, mouth)
        away = np.linalg.norm(roots - mouth.line_at(roots[:, 0]), axis=1)
        self._round_the_lips = ease(away, 2 * mouth.size, 0.5 * mouth.size)
        self._tongue = np.append(pieces.tongue[moving], np.zeros(2 * count, bool))
        self.chart = _chart(roots, weights.alive * soft * (1 - bearings.teeth), weights.lips, mouth)

    def offsets(self, shape: str, size: float = 1.0) -> Floats:
        """(M, 3) Of the points that are `moving`. Lips that are to shut do so at any `size`."""
        lips = self.mouth.lips
        at_rest, moved = lips[:, 0] - lips[:, 1], self._unsealed(shape, size)
        opened = self._unsealed("jawOpen", size) if shape == "mouthClose" else np.zeros_like(moved)
        apart = at_rest + np.subtract(*(moved + opened)[-2 * len(lips) :].reshape(2, -1, 3))
        if shape in ("PP", "mouthClose"):
            surplus = (apart - at_rest) * (0, 1, 1)
            surplus[1:-1, 2] += 1.25 * at_rest[1:-1, 2] * (shape == "PP") + _OVERLAP * self.mouth.size
        else:
            closed = at_rest[:, 2] * _SHUT.get(shape, 0.5) * (shape in SHAPES)
            surplus = np.minimum(closed, apart[:, 2] - np.minimum(at_rest[:, 2], 0))[:, None] * (0, 0, 1)
        for axis in (1, 2):
            moved[:, axis] += self._closing * np.interp(self._points[:, 0], self.mouth.line[:, 0], surplus[:, axis])
        if shape == "mouthClose":  # the lower lip goes up over the teeth, and not through them
            share = (self._closing / self._closing.max()).clip(0)
            moved[:, 1] -= 0.5 * np.median(apart[:, 2]) * share * (1 - share)
        moved[:, 1] += self._sinking * 0.9 * max(np.median(apart[:, 2] - surplus[:, 2] - at_rest[:, 2]), 0)
        moved[self._soft] += pits.skin_offsets(self.mouth, shape, self._points[self._soft], self._side)
        return moved[: len(self.moving)]

    def on_jaw(self, shape: str, points: Floats, share: Floats, tongue: Mask, size: float = 1.0) -> Floats:
        """The offsets of what has no part in the skin's movements."""
        tip = self._tip(shape, points, tongue)
        offsets = tip + self._swung(points + tip, share, size * _movement(shape).levers)
        if shape == "mouthClose":  # makes way for the lower lip
            offsets[:, 1] += 0.25 * size * self.mouth.smallness**2 * self.mouth.size * share
        return np.asarray(offsets + pits.inside_offsets(self.mouth, shape, points, share))

    def levered(self, levers: Floats) -> Floats:
        offsets = self._swung(self._points, self._jaw, levers)
        # A deep, short jaw would swing back over the throat, and fold it.
        room = hinge_of(self.mouth)[1] - 0.3 * self.mouth.jaw_length - self._points[:, 1]
        offsets[:, 1] = offsets[:, 1].clip(max=0.6 * room.clip(0))
        return offsets

    def _unsealed(self, shape: str, size: float) -> Floats:
        skin = size * self.chart.offsets(_movement(shape).grid)
        if _movement(shape).levers.any():  # what was learned along one jaw line would crumple another
            skin *= self._round_the_lips[:, None]
        if shape in SHAPES:
            skin *= self._under_the_nose[:, None]
        skin += self.levered(size * _movement(shape).levers)
        hard = np.flatnonzero(~self._soft)
        skin[hard] = self.on_jaw(shape, self._points[hard], self._jaw[hard], self._tongue[hard], size)
        return skin

    def _swung(self, points: Floats, share: Floats, levers: Floats) -> Floats:
        hinge, (drop, left, forwards) = hinge_of(self.mouth), levers * self._swing
        drop = min(drop, _WIDEST * self.mouth.size * max(levers[0] / 1.25, 1))
        reach = hinge[1] - self.mouth.middle[1]
        angle, (_, y, z) = share * drop / reach, (points - hinge).T
        cos, sin = np.cos(angle) - 1, np.sin(angle)
        return np.column_stack([share * left * -y / reach, y * cos - z * sin - share * forwards, y * sin + z * cos])

    def _tip(self, shape: str, points: Floats, tongue: Mask) -> Floats:
        """The tongue bends from its tip back. It never sinks, since it lies on the floor of the mouth."""
        mouth, offsets = self.mouth, np.zeros_like(points)
        if shape in _TONGUE and tongue.any():
            depth, (out, up) = points[tongue, 1], _TONGUE[shape]
            share = ease(depth, depth.min() + 0.7 * np.ptp(depth) + 1e-9 * mouth.half_width, depth.min())
            way = (mouth.middle - (0, depth.min(), points[tongue, 2][share > 0.95].mean())) * (0, 1, 1)
            way = way.clip(-1.2 * mouth.half_width, 0.4 * mouth.half_width) * (1, out, max(out, 0))
            beyond = np.array([0, -_STICKING_OUT * (shape == "tongueOut"), up * (out < 1)])
            offsets[tongue] = np.outer(share, way + mouth.size * beyond)
        return offsets


def _movement(shape: str) -> Movement:
    if shape.endswith("Right") and shape.replace("Right", "Left") in learned():
        return mirrored(learned()[shape.replace("Right", "Left")], SIDEWAYS_LEVERS)
    return learned().get(shape) or Movement(np.zeros(3), 0 * learned()["aa"].grid)


def _chart(points: Floats, alive: Floats, lips: Floats, mouth: MeshMouth) -> Chart:
    """Across goes round the teeth, so that the corners of a muzzle slide along it."""
    size, (angle, radius, _), line = mouth.size, mouth.polar(points).T, mouth.polar(mouth.line)
    corner, corner_radius = np.ptp(line[:, 0]) / 2, line[[0, -1], 1].mean()
    along = angle / corner * np.maximum(radius / corner_radius, 1) ** ease(abs(angle), 0.5 * corner, 1.2 * corner)
    gap = np.interp(points[:, 0], mouth.line[:, 0], mouth.lips[:, 0, 2] - mouth.lips[:, 1, 2])
    height = -below_lips(points, mouth)
    height -= height.clip(-abs(gap) / 2, abs(gap) / 2)
    above, below = np.clip(mouth.nose_height, 1.2 * size, 2 * size), min(mouth.jaw_size, 2.6 * size)
    up = height / (below + (above - below) * ease(height, -0.3 * size, 0.3 * size))
    alive = alive * ease(radius / min(corner_radius, line[:, 1].min()), 0.3, 0.8)
    # A stylised mouth moves on a face that stays smooth.
    away = np.hypot((abs(along) - 1).clip(0) * mouth.half_width, height) / size
    alive *= 1 - (1 - mouth.smallness**-3) * ease(away, 0.15, 1.2)

    bow = np.clip((mouth.line[[0, -1], 1].mean() - mouth.middle[1]) / mouth.half_width, 0.1, 1.2)
    turn = np.arctan(2 * bow * np.tanh(along / 1.5))
    relief = min(1.15 * size / mouth.half_width, 1) ** 2 / mouth.smallness**1.5  # a muzzle has no cheeks to bulge
    cos, sin, zero = np.cos(turn), np.sin(turn), 0 * turn
    frames = np.stack([[cos, sin, zero], [-sin, cos, zero], [zero, zero, zero + 1]]).transpose(2, 0, 1)
    frames *= np.array([np.sqrt(mouth.half_width * min(mouth.half_width, 1.3 * size)), relief * size, size])[:, None]
    return Chart.at(
        np.arcsinh(along) / np.arcsinh(3.4), np.arcsinh(2.5 * up) / np.arcsinh(5), [alive, alive * lips], frames
    )
