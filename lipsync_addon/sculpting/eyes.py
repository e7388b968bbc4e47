"""Finds the eyes: the openings between their lids, and the balls, lashes and brows that belong to them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Floats, Mask
from .depth import Window, front_of, regions
from .mouth import MeshMouth, triangles_near
from .surface import Surface

_STEEP, _DEEP = 0.4, 0.016  # the slope that a face has by itself, and by how much of its height a socket is deeper
_SOCKET = 4  # times as deep, beside an eyeball
_BROW = 0.22  # of the distance between the eyes, from the upper lid


@dataclass(frozen=True)
class Eye:
    """In the face's own axes."""

    lids: Floats  # (K, 2, 3) the upper and the lower lid's edge, from corner to corner by rising x
    is_open: bool  # or else it is painted on, or modelled as a part of the skin
    is_lidded: bool = False  # its lids lie on a ball
    is_plate: bool = False  # it lies on unbroken skin, and has no lids
    brow: float = 0.0  # its height
    balls: tuple[int, ...] = ()  # the pieces that turn
    lashes: tuple[int, ...] = ()
    brows: tuple[int, ...] = ()

    @property
    def centre(self) -> Floats:
        return np.asarray((self.lids.min(axis=(0, 1)) + self.lids.max(axis=(0, 1))) / 2)

    @property
    def half_width(self) -> float:
        return float(np.ptp(self.lids[..., 0])) / 2

    @property
    def height(self) -> float:
        return float(np.ptp(self.lids[..., 2]))

    def lids_at(self, x: Floats) -> Floats:
        """(2, 2, N) The upper and the lower edge's y and z."""
        lids = self.lids
        return np.array([[np.interp(x, lids[:, 0, 0], lids[:, lid, axis]) for axis in (1, 2)] for lid in (0, 1)])


class Eyes(NamedTuple):
    found: tuple[Eye, ...]  # by rising x. A cyclops has one
    skin: int  # the piece
    worn: tuple[int, ...]  # pieces that lie on it around the eyes
    window: Window
    depth: Floats  # of the skin


def find_eyes(surface: Surface, points: Floats, mouth: MeshMouth, corners: Floats | None = None) -> Eyes:
    """`points` are the surface's in the face's axes, as are the two `corners` of one eye, if they were placed."""
    face = _Face(surface, points, mouth)
    if corners is None:
        found = face.open_eyes(None) or face.drawn_eyes(*face.usual_place())
    else:
        (x, _, z), half_width = corners.mean(axis=0), float(np.ptp(corners[:, 0])) / 2
        aside, half_width = abs(x - mouth.middle[0]), max(half_width, 0.03 * face.height)
        roundness = np.interp(half_width / max(aside, half_width), (0.45, 0.7), (0.36, 0.85))
        found = face.open_eyes((aside, z, half_width)) or face.drawn_eyes(aside, z, half_width, roundness * half_width)
    worn = face.worn(found)
    return Eyes(
        tuple(face.with_pieces(eye, worn, found) for eye in found), face.piece, tuple(worn), face.window, face.skin
    )


class _Face:
    def __init__(self, surface: Surface, points: Floats, mouth: MeshMouth) -> None:
        self.surface, self.points, self.mouth = surface, points, mouth
        (x, _, z), self.boxes = mouth.middle, surface.boxes(points)
        low, high = self.boxes
        # Lips can be a piece of their own.
        is_face = (
            (low[:, 2] < z) & (high[:, 2] > z + 1.5 * mouth.jaw_size) & (low[:, 1] < mouth.line[0, 1] + mouth.jaw_size)
        )
        self.piece = mouth.piece if is_face[mouth.piece] else int(np.argmax(is_face * np.bincount(surface.pieces)))
        self.height = height = float(np.clip(high[self.piece, 2] - z, 2 * mouth.jaw_size, 12 * mouth.jaw_size))
        self.floor = max(z + 0.15 * height, mouth.nose or z)
        self.window = Window.around(x, 0.8 * height, z, z + 1.05 * height, height / 150)
        self.triangles = triangles_near(points, surface.triangles, np.array([x, 0, z + height / 2]), height, height)
        self.owners = surface.pieces[self.triangles[:, 0]]
        self.far = mouth.line[0, 1] + height
        self.skin = self.depth([self.piece], self.window)
        size = high - low
        is_small = (size.max(axis=1) < 0.7 * height) & (size[:, 0] > 0.01 * height) & (high[:, 2] > self.floor)
        is_small &= (abs(low[:, 0] + high[:, 0] - 2 * x) < 1.3 * height) & (low[:, 1] < self.far - 0.3 * height)
        is_small[self.piece] = False
        self.small = [int(each) for each in np.argsort(-size[:, 0] * is_small)[: min(is_small.sum(), 200)]]
        self.balls = [each for each in self.small if self._is_ball(each)]
        if not self.balls and not self._openings(self.window, self.skin)[0]:  # anime eyes can be plates on the skin
            self.balls = [each for each in self.small if self._is_ball(each, is_flat=True)]

    def depth(self, pieces: list[int], window: Window) -> Floats:
        return front_of(self.points, self.triangles[np.isin(self.owners, pieces)], window)[0].clip(max=self.far)

    def _is_ball(self, piece: int, is_flat: bool = False) -> bool:
        """Round, bulging forwards, and set into the skin."""
        low, high = (each[piece] for each in self.boxes)
        (wide, deep, tall), (x, _, z) = high - low, (low + high) / 2
        if not (
            0.5 < wide / (tall or np.inf) < (1.6 if is_flat else 2) and deep > 0.15 * wide and wide > 0.06 * self.height
        ):
            return False
        window = Window.around(x, wide / 2, low[2], high[2], wide / 16)
        own = self.depth([piece], window)
        shown, skin = own < self.far, self.window.sampled(self.skin, *np.meshgrid(window.x, window.z))
        bulges = own[len(own) // 2, own.shape[1] // 2] < np.quantile(own[shown], 0.4) if shown.any() else False
        is_set_in = np.quantile(skin, 0.2) < high[1] + 0.25 * wide and np.quantile(skin, 0.8) > low[1] - 0.3 * wide
        return bool(shown.mean() > 0.5 and (bulges or is_flat) and is_set_in and z > self.floor)

    def _openings(self, window: Window, skin: Floats) -> tuple[list[Mask], Mask]:
        """Where the skin falls far back between something above and something below, or a ball stands out of it."""
        slope = _STEEP * window.z[:, None]
        below = skin - slope - np.minimum.accumulate(skin - slope)
        above = skin + slope - np.minimum.accumulate((skin + slope)[::-1])[::-1]
        solid, sunk = skin < self.far, np.minimum(above, below) / (_DEEP * self.height)
        between = np.maximum.accumulate(solid, axis=1) & np.maximum.accumulate(solid[:, ::-1], axis=1)[:, ::-1]
        shown = self.depth(self.balls, window) < skin
        return regions(((sunk > (_SOCKET if self._is_lidded(window, skin) else 1)) & between) | shown), shown

    def _is_lidded(self, window: Window, skin: Floats) -> bool:
        """Lids that hide much of a ball lie close on it, so a mere hollow beside it is no part of the opening."""
        balls = self.depth(self.balls, window)
        return bool((balls < skin).any(axis=1).sum() < 0.8 * (balls < self.far).any(axis=1).sum())

    def _is_plate(self, window: Window, skin: Floats, opening: Mask) -> bool:
        """All of it is in view, and stands hardly off the skin."""
        balls = self.depth(self.balls, window)
        off, is_whole = (skin - balls)[opening], (balls < skin).sum() > 0.9 * (balls < self.far).sum()
        return bool(is_whole and (off > 0).mean() > 0.9 and off.max() < 0.15 * opening.any(axis=0).sum() * window.pixel)

    def open_eyes(self, near: tuple[float, float, float] | None) -> list[Eye]:
        """The likeliest pair. `near` has how far aside and how high one must be, and how nearly."""
        (openings, balls), middle, best, pair = (
            self._openings(self.window, self.skin),
            self.mouth.middle,
            0.0,
            list[Eye | None](),
        )
        for opening in openings:
            x, z = self.window.x[opening.any(axis=0)] - middle[0], self.window.z[opening.any(axis=1)]
            aside, wide = (x[0] + x[-1]) / 2, np.ptp(x)
            twins = [
                each
                for each in openings
                if (each[:, ::-1] & opening).sum() > 0.3 * (each | each[:, ::-1] | opening).sum() / 2
            ]
            if (
                not twins
                or aside < -0.2 * wide
                or z.mean() < self.floor
                or wide < max(0.06 * self.height, 0.6 * np.ptp(z))
            ):
                continue
            is_single, has_ball = twins[0] is opening, (balls & opening).sum() > 0.3 * opening.sum()
            if near and max(abs(aside - near[0]), abs(z.mean() - near[1])) > near[2]:
                continue
            eye = self._traced(opening)
            behind = (eye.centre[1] - self.mouth.line[0, 1]) / self.height if eye else 1.0  # an ear is a hollow too
            score = np.sqrt(opening.sum()) * (1 + 2 * has_ball) * (0.45 - max(behind, 0)) * (has_ball or not is_single)
            if eye and score > best:
                best, pair = score, [eye] if is_single else [self._traced(twins[0]), eye]
        found = [eye for eye in pair if eye] if all(pair) else []
        if found and not self._is_socket(found[-1]):  # but the hollow that a modelled eye lies in
            (across, _, height), half = found[-1].centre, 0.8 * found[-1].half_width
            return [] if near else self.drawn_eyes(across - middle[0], height, half, 0.36 * half)
        return found

    def _is_socket(self, eye: Eye) -> bool:
        x, y, z = eye.centre
        is_deep = self.window.sampled(self.skin, np.array(x), np.array(z)) > y + eye.half_width
        return bool(is_deep or self.with_pieces(eye, [], [eye]).balls)

    def _traced(self, rough: Mask) -> Eye | None:
        x, z = self.window.x[rough.any(axis=0)], self.window.z[rough.any(axis=1)]
        wide = float(np.ptp(x)) + self.window.pixel
        window = Window.around((x[0] + x[-1]) / 2, 0.7 * wide, z[0] - 0.3 * wide, z[-1] + 0.3 * wide, wide / 100)
        skin = self.depth([self.piece], window)
        opening = next(iter(self._openings(window, skin)[0]), None)
        if opening is None or opening[[0, -1]].any():
            return None
        columns = np.flatnonzero(opening.any(axis=0))
        rows = np.array([len(opening) - opening[::-1, columns].argmax(axis=0), opening[:, columns].argmax(axis=0) - 1])
        is_lidded, is_plate = self._is_lidded(window, skin), self._is_plate(window, skin, opening)
        if not (is_lidded or is_plate):
            # The white of an anime eye is a hollow in the skin, which begins where that bends the most.
            bend = np.pad(skin[4:] + skin[:-4] - 2 * skin[2:-2], ((2, 2), (0, 0)))
            steps = np.array([1, -1])[:, None, None] * np.arange(int(0.25 * np.ptp(rows)) + 1)[:, None]
            tried = (rows[:, None] + steps).clip(0, len(skin) - 1)  # (lid, step, column)
            rows = np.take_along_axis(tried, bend[tried, columns].argmax(axis=1)[:, None], axis=1)[:, 0]
            rows = np.median(sliding_window_view(np.pad(rows, ((0, 0), (4, 4)), "edge"), 9, axis=1), axis=2).astype(
                np.intp
            )
        outside = (rows + np.array([[2], [-2]])).clip(0, len(skin) - 1)
        y = np.minimum(skin[rows, columns], skin[outside, columns])
        lids = np.stack([np.broadcast_to(window.x[columns], y.shape), y, window.z[rows]], axis=-1).swapaxes(0, 1)
        lids = lids[(y < self.far).all(axis=0)]
        if len(lids) < 20:
            return None
        # The corners lie a little beyond what is seen of them.
        ends = lids[[0, -1]].mean(axis=1, keepdims=True) + np.array([[[-0.04, 0, 0]], [[0.04, 0, 0]]]) * wide
        return Eye(np.vstack([ends[:1].repeat(2, axis=1), lids, ends[1:].repeat(2, axis=1)]), True, is_lidded, is_plate)

    def usual_place(self) -> tuple[float, float, float, float]:
        """Aside, height, half width and half height of eyes that are no more than painted, or shut."""
        window, mouth = self.window, self.mouth
        for low, high in ((self.boxes[0][each], self.boxes[1][each]) for each in self.balls):
            (x, _, z), (half_width, _, half_height) = (low + high) / 2, (high - low) / 2
            if abs(x - mouth.middle[0]) > half_width:  # just under the skin
                return abs(x - mouth.middle[0]), z, half_width, half_height
        aside = abs(window.x - mouth.middle[0])
        usual = 0.65 * mouth.half_width + 0.36 * mouth.jaw_size
        # The face is at its deepest beside the nose, at the inner corners.
        column = self.skin[:, abs(aside - 0.55 * usual) < 0.15 * usual + window.pixel].mean(axis=1)
        hollow = column - np.maximum(np.minimum.accumulate(column), np.minimum.accumulate(column[::-1])[::-1])
        expected = np.exp(-(((window.z - mouth.middle[2]) / usual - 2.2) ** 2))
        return usual, window.z[((hollow + 0.01 * usual) * expected).argmax()], 0.44 * usual, 0.16 * usual

    def drawn_eyes(self, aside: float, z: float, half_width: float, half_height: float) -> list[Eye]:
        across = np.linspace(-1, 1, 25)[:, None]
        heights, eyes = z + half_height * np.array([1, -1]) * (1 - across**2) ** 0.6, []
        for side in (-aside, aside) if aside > half_width / 2 else (0,):
            x = np.tile(self.mouth.middle[0] + side + half_width * across, 2)
            y = self.window.sampled(self.skin, x, heights)
            eyes.append(Eye(np.stack([x, y.clip(max=y.min() + 2 * half_width), heights], axis=-1), is_open=False))
        return eyes

    def worn(self, eyes: list[Eye]) -> list[int]:
        """Unlike hair and glasses, these lie flat on the skin, and over one eye."""
        found = []
        for piece in self.small:
            own = self.points[self.surface.members[piece]]
            (wide, _, tall), centre = np.ptp(own, axis=0), own.mean(axis=0)
            eye = min(eyes, key=lambda eye: abs(eye.centre[0] - centre[0]))
            lids = eye.lids_at(own[:, 0])
            off = np.minimum(
                abs(own[:, 1] - self.window.sampled(self.skin, *own.T[::2])), abs(own[:, 1] - lids[:, 0]).min(axis=0)
            )
            is_near = (
                abs(centre - eye.centre)[::2] < (1.3 * eye.half_width, eye.height / 2 + 2.2 * eye.half_width)
            ).all()
            if is_near and np.median(off) < 0.45 * eye.half_width and tall < max(0.8 * wide, 1.3 * eye.height):
                found.append(piece)
        return found

    def with_pieces(self, eye: Eye, worn: list[int], eyes: list[Eye]) -> Eye:
        (x, y, z), half, top = eye.centre, eye.half_width, eye.lids[..., 2].max()
        balls, lashes, brows = [], [], []
        for piece in self.small:
            (low, high), own = (each[piece] for each in self.boxes), self.points[self.surface.members[piece]]
            centre, (wide, _, tall) = (low + high) / 2, high - low
            if abs(centre[0] - x) > 1.3 * half or not y - 2 * half < low[1] < y + 1.5 * half:
                continue
            upper, lower = eye.lids_at(own[:, 0])[:, 1]
            is_within = abs(centre[0] - x) < 0.6 * half and abs(centre[2] - z) < eye.height / 2
            is_iris = wide < 1.7 * half and (tall > 0.6 * wide or ((own[:, 2] < upper) & (own[:, 2] > lower)).all())
            if is_within and (piece in self.balls or is_iris) and eye.is_open:
                balls.append(piece)
            elif (
                (own[:, 2] - upper).min() < 0.15 * half
                and low[2] > z - eye.height / 2 - half
                and (piece in worn or is_within)
            ):
                lashes.append(piece)
            elif piece in worn and wide > half and centre[2] > top + 0.3 * half:
                brows.append((centre[2], piece))
        apart = max(eyes[-1].centre[0] - eyes[0].centre[0], 2.5 * half)
        brow = max(brows)[0] if brows else top + _BROW * apart
        return replace(
            eye,
            brow=max(brow, top + 0.1 * apart),
            balls=tuple(balls),
            lashes=tuple(lashes),
            brows=tuple(piece for _, piece in sorted(brows)[-1:]),
        )
