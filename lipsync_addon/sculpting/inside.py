"""Teeth, a tongue and a mouth bag for a head that has none, kept within its skin in every shape."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.numerics import ease
from .depth import Window, blurred, front_of
from .mouth import triangles_near
from .pits import widening
from .sculptor import Sculptor

# Lengths are in sizes of the mouth, which is 25 mm on a person.
_CLEARANCE, _BEHIND_THE_LIPS, _OVERBITE = 0.12, 0.2, 0.1
_DRAWN = 1.4  # a mouth this small for its head is a stylised one, whose teeth are one band
_TOOTH_WIDTHS = {1: (8.6, 6.7, 7.5, 7, 7, 10), -1: (5.6, 6.2, 7, 7, 7.2, 11)}  # of the upper and the lower, in mm
_TIGHT = ("PP", "FF", "ou", "ih", "mouthPucker", "mouthRollLower", "mouthRollUpper", "jawOpen")
_TIGHT_ON_A_SIDE = ("mouthSmile", "mouthDimple", "mouthStretch", "mouthPress", "mouth")


class Organ(NamedTuple):
    """In the face's axes."""

    name: str
    points: Floats
    quads: Indices
    materials: list[str]  # of each quad
    on_jaw: Floats  # each point's share in the jaw's swing


def organs_for(sculptor: Sculptor, size: float = 1.0, was_cut: bool = False) -> list[Organ]:
    """A head that has teeth gets at most a bag, if one would see out of it."""
    has_teeth, is_hollow = not was_cut and _has_teeth(sculptor), _is_hollow(sculptor)
    if has_teeth and not is_hollow:
        return []
    room = _Room(sculptor, size, is_hollow)
    organs = [] if has_teeth else [room.teeth(1), room.teeth(-1), room.tongue()]
    middle, stretch = sculptor.mouth.middle, (1 + 0.7 * widening(sculptor.mouth), 1, 1)
    organs = [each._replace(points=middle + (each.points - middle) * stretch) for each in organs]
    return [room.off_the_floor(each) for each in organs + [room.bag()] * (is_hollow or not room.is_drawn)]


def _has_teeth(sculptor: Sculptor) -> bool:
    """As pieces, or as a part of the skin, which a line through a lip then meets twice more."""
    mouth, surface, crossings = sculptor.mouth, sculptor.surface, []
    for height in np.array([-0.3, -0.15, 0.15, 0.3]) * mouth.size:
        spot = mouth.middle + np.array([0.13 * mouth.size, 0, height])
        triangles = triangles_near(sculptor.points, surface.triangles, spot, 1e-6 * mouth.size, 1e-6 * mouth.size)
        window = Window(spot[0] + np.array([0, 10 * mouth.size]), spot[2:])
        depths = (front_of(sculptor.points, each[None], window)[0][0, 0] for each in triangles)
        crossings.append(sum(abs(depth - spot[1]) < 0.9 * mouth.size for depth in depths))
    return sculptor.lower.pieces.has_teeth or bool(sorted(crossings)[-2] >= 3 and not mouth.is_sealed)


def _is_hollow(sculptor: Sculptor) -> bool:
    """Whether the open mouth shows the back of the head, or what is behind it."""
    mouth, (x, y, z) = sculptor.mouth, sculptor.mouth.middle
    points = sculptor.points + sculptor.local_offsets("jawOpen")
    window = Window.around(x, 0.6 * mouth.half_width, z - 1.2 * mouth.size, z, mouth.size / 20)
    triangles = triangles_near(points, sculptor.surface.triangles, mouth.middle, mouth.half_width, 1.5 * mouth.size)
    depth, seen = front_of(points, triangles, window)
    first, second, third = points[triangles[seen].transpose(2, 0, 1)]
    facing = np.sign(np.cross(second - first, third - first)[..., 1])
    is_inside_out = facing != np.sign(facing[depth < y + 0.3 * mouth.size].sum())
    return bool((np.isinf(depth) | ((depth > y + 1.5 * mouth.size) & is_inside_out)).mean() > 0.04)


class _Room:
    """How far from the centre of the arch the skin stays, at each angle and height."""

    def __init__(self, sculptor: Sculptor, size: float, is_hollow: bool) -> None:
        self.mouth = mouth = sculptor.mouth
        self.unit, self.line = mouth.size, mouth.polar(mouth.line)
        self.is_drawn = mouth.smallness > _DRAWN
        self.corner, surface = np.ptp(self.line[:, 0]) / 2, sculptor.surface
        self.scale = scale = float(self.line[:, 1].mean())  # of an angle, as a length

        def unrolled(points: Floats) -> Floats:
            return np.asarray(mouth.polar(points) * (scale, -1, 1))

        level, flat = mouth.middle[2], unrolled(sculptor.points)
        self.window = window = Window.around(
            0, 2.3 * self.corner * scale, level - 1.3 * self.unit, level + 1.3 * self.unit, self.unit / 12
        )
        is_front = (abs(flat[:, 0]) < 2.3 * scale) & sculptor.lower.pieces.soft & (surface.pieces == mouth.piece)
        skin = surface.triangles[is_front[surface.triangles].all(axis=1)]
        depth, seen = front_of(flat, skin, window)
        x, z = np.meshgrid(window.x, window.z)
        edges = [np.interp(x, self.line[:, 0] * scale, mouth.lips[:, lip, 2]) for lip in (0, 1)]
        # The lips' own edges may tuck under the teeth.
        is_outer = np.isfinite(depth) & (
            (z > edges[0] + 0.2 * self.unit) | (z < edges[1] - 0.2 * self.unit) | (abs(x) > 1.15 * self.corner * scale)
        )
        outer, corners = self._points(x[is_outer] / scale, -depth[is_outer], z[is_outer]), skin[seen[is_outer]]
        self.radius = np.full(depth.shape, np.inf)
        sided = (shape + side for shape in _TIGHT_ON_A_SIDE for side in ("Left", "Right"))
        for shape in ("", *_TIGHT, *sided):
            posed = unrolled(outer + sculptor.local_offsets(shape, size)[corners].mean(axis=1))
            cells = (
                ((posed[:, axis] - start[0]) / window.pixel).round().astype(np.intp).clip(0, len(start) - 1)
                for axis, start in ((2, window.z), (0, window.x))
            )
            np.minimum.at(self.radius, tuple(cells), -posed[:, 1])
        at_the_lips = np.interp(x, self.line[:, 0] * scale, self.line[:, 1])
        self.radius = np.minimum(self.radius.clip(0.45 * at_the_lips), at_the_lips)
        self.back = mouth.arch_centre[1] + 0.45 * self.unit
        if is_hollow:  # a muzzle may have its far side just behind the lips
            behind = triangles_near(sculptor.points, surface.triangles, mouth.middle, mouth.half_width, self.unit)
            behind = behind[(sculptor.points[behind, 1] > mouth.line[:, 1].max() + 0.6 * self.unit).all(axis=1)]
            window = Window.around(
                mouth.middle[0], 0.7 * mouth.half_width, level - 0.4 * self.unit, level + 0.4 * self.unit, self.unit / 8
            )
            self.back = min(self.back, front_of(sculptor.points, behind, window)[0].min() - _CLEARANCE * self.unit)

        (x, y, _), reach = mouth.middle, 2.5 * mouth.half_width
        self.plan = Window.around(x, reach, y - self.unit, y + reach + self.unit, self.unit / 10)
        under = triangles_near(sculptor.points, surface.triangles, mouth.middle, reach, 1.5 * self.unit)
        under = under[surface.pieces[under[:, 0]] == mouth.piece]
        floor = front_of(sculptor.points[:, [0, 2, 1]], under, self.plan)[0]
        self.floor = np.where((floor < level - 0.25 * self.unit) & is_hollow, floor, level - 2 * self.unit)

    def off_the_floor(self, organ: Organ) -> Organ:
        """A muzzle's chin can be thinner than a lower tooth is long."""
        x, y, z = organ.points.T
        lowest = self.plan.sampled(self.floor, x, y) + _CLEARANCE * self.unit
        return organ._replace(points=np.column_stack([x, y, np.maximum(z, lowest)]))

    def _points(self, angle: Floats, radius: Floats, z: Floats) -> Floats:
        x, y, _ = self.mouth.arch_centre
        return np.stack(np.broadcast_arrays(x + radius * np.sin(angle), y - radius * np.cos(angle), z), axis=-1)

    def _level(self, angle: Floats) -> Floats:
        """Teeth follow a mouth that is modelled smiling, but only half way."""
        return np.asarray((np.interp(angle, self.line[:, 0], self.line[:, 2]) + self.mouth.middle[2]) / 2)

    def _arch(self, angle: Floats) -> Floats:
        """The front of the upper teeth: the widest oval that fits."""
        angles, rows = self.window.x / self.scale, abs(self.window.z - self.mouth.middle[2]) < 0.6 * self.unit
        lips = np.interp(angles, self.line[:, 0], self.line[:, 1]) - _BEHIND_THE_LIPS * self.unit
        room = np.minimum(self.radius[rows].min(axis=0) - _CLEARANCE * self.unit, lips)
        used = abs(angles) < 1.6 * self.corner
        squares, room = (angles[used] / self.corner) ** 2, room[used]
        ovals = [((room / (1 - bend * squares)).min(), bend) for bend in np.linspace(0.07, 0.25, 10)]
        front, bend = max(ovals, key=lambda oval: oval[0] * (1 - 0.6 * oval[1]))
        return np.asarray(front * (1 - bend * (angle / self.corner) ** 2))

    def teeth(self, row: int) -> Organ:
        """`row` is 1 for the upper and -1 for the lower."""
        unit, is_lower, tubes = self.unit, row < 0, []
        ends = np.cumsum([0, *_TOOTH_WIDTHS[row]]) / sum(_TOOTH_WIDTHS[1]) * 1.6 * self.corner
        ends = np.append(-ends[:0:-1], ends)
        across, deep = (np.sign(each) * abs(each) ** 0.45 for each in _ring(12))
        # From the biting edge to the root: height, width and thickness.
        rings = np.array([(0, 0, 0), (0, 0.8, 0.5), (0.04, 0.97, 0.75), (0.22, 1.02, 1), (0.45, 0.8, 1)])[:, :, None]
        for start, end in () if self.is_drawn else pairwise(ends):
            middle, back = (start + end) / 2, abs(start + end) / ends[-1] / 2
            angle, thick = middle + (end - start) / 2 * rings[:, 1] * across, (0.06 + 0.1 * back**2) * unit
            radius = self._arch(angle) - _OVERBITE * unit * is_lower - thick * (1 - rings[:, 2] * deep)
            height = (rings[:, 0] - (-0.05 if is_lower else 0.15 - 0.1 * back)) * unit
            tubes.append(self._points(angle, radius, self._level(angle) + row * height)[::-row])
        angle, (out, up) = np.linspace(-1.03, 1.03, 25)[:, None] * ends[-1], _ring(8)
        girth = np.append(np.append(0, np.ones(23)), 0)[:, None] * unit
        radius = self._arch(angle) - (_OVERBITE * is_lower + 0.13) * unit + 0.15 * girth * out
        gum = self._points(angle, radius, self._level(angle) + (0.37 if row > 0 else -0.52) * unit + 0.24 * girth * up)[
            ::-1
        ]
        if self.is_drawn:
            height = 0.22 * girth * np.sign(up) * abs(up) ** 0.4 + row * (0.27 if is_lower else 0.07) * unit
            tubes.append(
                self._points(angle, radius + 0.04 * unit - 0.07 * girth * out, self._level(angle) + height)[::-1]
            )
        points, quads = _tubes([*tubes, gum])
        materials = ["Teeth"] * (len(quads) - 24 * 8) + ["Gums"] * 24 * 8
        return Organ(
            "Lower Teeth" if is_lower else "Upper Teeth", points, quads, materials, np.full(len(points), is_lower * 1.0)
        )

    def tongue(self) -> Organ:
        unit, (across, up), along = self.unit, _ring(12), np.linspace(0, np.pi, 11)[:, None]
        tip, side = (
            self._points(angle, self._arch(angle), self._level(angle)) for angle in np.array([0, 1.3 * self.corner])
        )
        length, girth = max(self.back - tip[1] - 0.45 * unit, 0.3 * unit), np.sin(along) ** 0.6
        wide, groove = 0.68 * (side[0] - tip[0]), 0.3 * np.exp(-((3 * across) ** 2)) * (up > 0)
        x, y = wide * girth * across, 0.3 * unit + length * (1 - np.cos(along)) / 2
        z = unit * (0.17 * girth * (up - groove) - 0.22)
        points, quads = _tubes([tip + np.stack(np.broadcast_arrays(x, y, z), axis=-1)])
        return Organ("Tongue", points, quads, ["Tongue"] * len(quads), np.ones(len(points)))

    def bag(self) -> Organ:
        """Its rim lies just within the skin, all round the lips."""
        unit, mouth, (across, up) = self.unit, self.mouth, (np.sign(each) * abs(each) ** 0.6 for each in _ring(24))
        angle = 1.95 * self.corner * across
        z = self._level(angle) + up * np.where(up > 0, 0.8 * unit, min(0.8 * unit, 0.55 * mouth.jaw_size))
        room = np.min([np.roll(self.radius, shift, axis) for shift in range(-2, 3) for axis in (0, 1)], axis=0)
        radius = self.window.sampled(np.minimum(room, blurred(room, 2)), angle * self.scale, z) - _CLEARANCE * unit
        rim, along = self._points(angle, radius, z), np.linspace(0, np.pi / 2, 6)[:, None, None]
        throat = np.array([mouth.middle[0], self.back, mouth.middle[2]])
        shrinking = np.where([True, False, True], np.cos(along).clip(0) ** 0.6, 1 - np.sin(along))
        points, quads = _tubes([(throat + (rim - throat) * shrinking)[::-1]])
        on_jaw = ease(mouth.middle[2] - points[:, 2], -0.45 * unit, 0.55 * unit)
        return Organ("Mouth Bag", points, quads, ["Mouth"] * len(quads), on_jaw)


def _ring(count: int) -> tuple[Floats, Floats]:
    turn = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.cos(turn).round(9), np.sin(turn).round(9)


def _tubes(tubes: list[Floats]) -> tuple[Floats, Indices]:
    """The points and quads of some (ring, point, 3)."""
    quads, start = [], 0
    for tube in tubes:
        number = start + np.arange(tube.size // 3).reshape(tube.shape[:2])
        beside, start = np.roll(number, -1, axis=1), start + number.size
        quads.append(np.stack([number[:-1], number[1:], beside[1:], beside[:-1]], axis=-1).reshape(-1, 4))
    return np.vstack([tube.reshape(-1, 3) for tube in tubes]), np.vstack(quads)
