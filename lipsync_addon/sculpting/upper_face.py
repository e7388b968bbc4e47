"""Moves the lids, the eyeballs and the brows, one eye at a time."""

from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Floats, Indices
from ..core.face import FULL_TURN
from ..core.numerics import ease, transformed
from .depth import Window, blurred, front_of
from .eyes import Eye, Eyes
from .mouth import triangles_near
from .movements import Chart, learned
from .surface import Surface

_LOOKS = {"eyeLookUp": (0, 1), "eyeLookDown": (0, -1), "eyeLookOut": (1, 0), "eyeLookIn": (-1, 0)}
_MEETING, _OVERLAP = 0.11, 0.12  # of the opening: how high the lids meet, and by how much the upper one passes that
_THICKNESS = 0.1  # of a lid, in half widths of its eye


class EyeRegion:
    """`side` is 1 for the left eye and -1 for the right."""

    def __init__(self, surface: Surface, points: Floats, eyes: Eyes, eye: Eye, side: int) -> None:
        self.eye, self.side, centre, half = eye, side, eye.centre, eye.half_width
        self._middle = np.mean([each.centre[0] for each in eyes.found])
        self._unit = unit = max(abs(centre[0] - self._middle), 1.25 * half)
        is_near = (abs(points - centre) < 2.5 * unit + eye.height).all(axis=1)
        pieces = [eyes.skin, *eyes.worn, *eye.lashes, *eye.balls]
        self.moving = moving = np.flatnonzero(is_near & np.isin(surface.pieces, pieces))
        self._points, self._pieces = points[moving], surface.pieces[moving]
        self._is_ball = np.isin(self._pieces, eye.balls)

        top = eye.lids[..., 2].max()
        self._reach = max(min(0.9 * (eye.brow - top), 0.85 * eye.height), 0.5 * half)
        self._window = Window.around(
            centre[0], 1.5 * half, centre[2] - eye.height / 2 - half, top + self._reach, half / 40
        )
        near = triangles_near(points, surface.triangles, centre, 1.5 * half, eye.height + 2 * half)
        near = np.searchsorted(moving, near[np.isin(near, moving).all(axis=1)])
        self._skin_triangles, self._ball_triangles = (
            near[self._pieces[near[:, 0]] == eyes.skin],
            near[self._is_ball[near[:, 0]]],
        )
        self._far = centre[1] + 3 * half
        self._skin, self._ball = (
            self._depth(self._points, each) for each in (self._skin_triangles, self._ball_triangles)
        )
        self._eyes, self._has_drawn_brow = eyes, bool(eye.brows and not eye.is_lidded)
        self._lids = self._folding() if eye.is_plate else self._shutting(eyes)
        self.chart = self._chart()

    def offsets(self, shape: str, size: float = 1.0) -> Floats:
        """(M, 3) Of the points that are `moving`. `shape` has no side in its name. A blink shuts at any `size`."""
        if shape == "eyeBlink":
            return self.levered(np.ones(2))
        (levers, grid), eye = learned()[shape], self.eye
        levers = levers * min(np.sqrt(0.75 * eye.half_width / eye.height), 1)  # a tall eye needs less
        levers = levers * (1, 0.35 if eye.is_plate else 1)  # whose lower edge goes further in a blink
        offsets = size * (self.levered(levers) + self.chart.offsets(grid))
        if self._has_drawn_brow:  # it slides over skin that stays
            brow = np.isin(self._pieces, eye.brows)
            before, after = (
                self._eyes.window.sampled(self._eyes.depth, *each[brow].T[::2])
                for each in (self._points, self._points + offsets)
            )
            offsets[brow, 1] = (after - before).clip(-0.3 * self._unit, 0.3 * self._unit)
        offsets += self._turned(*_LOOKS[shape]) if shape in _LOOKS else 0
        if eye.is_lidded and eye.balls:
            offsets[:, 1] -= self._sunk(offsets)
        if shape.startswith("eye") and not eye.is_plate:
            offsets[self._is_ball, 1] += self._showing_more(offsets)
        return offsets

    def levered(self, levers: Floats) -> Floats:
        """They are the upper and the lower lid. Both at 1 shut the eye."""
        return np.asarray(levers[0] * self._lids[0] + levers[1] * self._lids[1])

    def chink(self, blink: Floats) -> int:
        """In how many pixels no lid is near the eyeball."""
        skin = self._depth(self._points + blink, self._skin_triangles)
        return int((skin > self._ball + self.eye.half_width).sum())

    def with_ball_hidden(self, blink: Floats) -> Floats:
        """Half way too, where the lids cut the corner of their arc."""
        blink[self._is_ball, 1] += max(self._showing(blink, self._skin_triangles), 2 * self._showing_more(blink / 2))
        return blink

    def on_still_skin(self, offsets: Floats) -> Floats:
        """For a plate: the skin stays under it, and it slides on that."""
        is_own, (x, _, z) = np.isin(self._pieces, [*self.eye.balls, *self.eye.lashes]), self._points.T
        offsets[self._pieces == self._eyes.skin] *= ease(self._away, 0, self.eye.half_width)[
            self._pieces == self._eyes.skin, None
        ]
        after = self._window.sampled(self._skin, x + offsets[:, 0], z + offsets[:, 2])
        offsets[is_own, 1] = (after - self._window.sampled(self._skin, x, z))[is_own]
        return offsets

    @cached_property
    def _away(self) -> Floats:
        """From the opening, as seen from the front."""
        eye, (x, _, z) = self.eye, self._points.T
        (_, upper), (_, lower) = eye.lids_at(x)
        return np.asarray(np.hypot((abs(x - eye.centre[0]) - eye.half_width).clip(0), z - z.clip(lower, upper)))

    def _folding(self) -> tuple[Floats, Floats]:
        """What stands for each lid of a plate: it is pressed into a line, and its lashes come to lie on that."""
        x, y, z = self._points.T
        top, bottom = self.eye.lids_at(x)[:, 1]
        is_lash, place = np.isin(self._pieces, self.eye.lashes), (z - bottom) / (top - bottom).clip(1e-9)
        place = np.where(is_lash, place > 0.35, place.clip(0, 1))
        across = ((x - self.eye.centre[0]) / self.eye.half_width).clip(-1, 1)
        line = self.eye.centre[2] - 0.22 * self.eye.height * (1 - across**2)
        upper, lower = np.zeros((2, len(x), 3))
        upper[:, 2], lower[:, 2] = np.array([place, 1 - place]) * (line - [top, bottom]) * (is_lash | self._is_ball)
        self._depths = (y - self._window.sampled(self._skin, x, z)) / self.eye.half_width
        return upper, lower

    def _sunk(self, offsets: Floats) -> Floats:
        """How far skin that lay over the eyeball would go into it. A large ball reaches up under the brow."""
        ball, half = self._points[self._is_ball], self.eye.half_width
        window = Window.around(
            ball[:, 0].mean(), np.ptp(ball[:, 0]), ball[:, 2].min() - half, ball[:, 2].max() + half, half / 15
        )
        before, after = (
            window.sampled(front_of(each, self._ball_triangles, window)[0].clip(max=self._far), *each.T[::2])
            - each[:, 1]
            for each in (self._points, self._points + offsets)
        )
        is_over = (before > 0) & (self._pieces == self._eyes.skin) & (self._points[:, 1] < ball[:, 1].max())
        return np.asarray(
            (np.minimum(before, 3 * _THICKNESS * half) - after).clip(0, half) * is_over * offsets.any(axis=1)
        )

    def _showing(self, offsets: Floats, lids: Indices) -> float:
        """How far the eyeball must draw back, not to show through lids of few faces."""
        half = self.eye.half_width
        skin, ball = (self._depth(self._points + offsets, each) for each in (lids, self._ball_triangles))
        through = (skin - ball)[(ball < self._far) & (skin < self._far - half)]
        return float(np.clip(through.max(initial=-half) + 0.02 * half, 0, 2 * half))

    def _showing_more(self, offsets: Floats) -> float:
        """Than at rest, for an eye that is still open."""
        lids = self._skin_triangles[(self._depths[self._skin_triangles] < 0.2).all(axis=1)]
        return max(self._showing(offsets, lids) - self._showing(0 * offsets, lids), 0)

    def _depth(self, points: Floats, triangles: Indices) -> Floats:
        return front_of(points, triangles, self._window)[0].clip(max=self._far)

    def _shutting(self, eyes: Eyes) -> tuple[Floats, Floats]:
        """What each lid does in a blink. Its skin is drawn along, and lifted over the eyeball."""
        eye, window, half = self.eye, self._window, self.eye.half_width
        across, up = np.meshgrid(window.x, window.z)
        edges = eye.lids_at(across)
        outside = np.where(up > edges[:, 1].mean(axis=0), np.maximum(up, edges[0, 1]), np.minimum(up, edges[1, 1]))
        is_inside = (outside != up) & eye.is_open
        front = np.where(is_inside, np.where(outside > up, edges[0, 0], edges[1, 0]), self._skin)
        # How far forward the skin in each pixel must come, once it has been drawn along.
        back, rise, share = (np.sum(each, axis=0) for each in self._drawn(across, up, 0.0))
        under = self._ball - _THICKNESS * half * share * ease(abs(rise), 0, 0.2 * half)
        lift = (
            (front + back - window.sampled(under, across, up + rise)).clip(0, 1.2 * half)
            * (share > 0)
            * (front < self._far)
        )
        lift = 1.15 * blurred(lift * ease(share, 0, 0.15), 3)

        x, y, z = self._points.T
        is_lash, depth = (
            np.isin(self._pieces, eye.lashes),
            y - window.sampled(np.where(front < self._far, front, edges[:, 0].max(axis=0)), x, z),
        )
        is_lid = ~self._is_ball & (
            is_lash | (self._pieces == eyes.skin) | (z < eye.lids[..., 2].max() + self._reach / 2)
        )
        self._depths = depth / half
        # Lids on a ball are thick. What is behind any others is the white of the eye, which stays.
        thick = np.where(is_lash | eye.is_lidded | (not eye.is_open), 0.8, 0.25) * half
        alive = is_lid * ease(depth, 2.5 * thick, thick)
        backs, rises, shares = self._drawn(x, z, is_lash * (depth < 0.3 * half))
        lifts = window.sampled(lift, x, np.where(is_lash, z.clip(*eye.lids_at(x)[::-1, 1]), z)) * ease(
            abs(x - eye.centre[0]), 1.5 * half, 1.2 * half
        )
        backs = backs - lifts * shares / shares.sum(axis=0).clip(1e-9)
        if not eye.is_open:  # the skin slides over the eye's own form, and is smoothed as it goes
            form = blurred(self._skin.clip(max=edges[:, 0].max()), 8)
            backs = shares * (window.sampled(form, x, z + rises.sum(axis=0)) - window.sampled(form, x, z))
            backs += (
                shares
                * (window.sampled(form, x, z) - y).clip(-0.3 * half, 0.3 * half)
                * ease(abs(rises), 0, 0.3 * eye.height)
            )
            backs -= is_lash * _THICKNESS * half * shares * (1 + (depth < 0))
        upper, lower = np.stack([0 * backs, backs, rises], axis=-1) * alive[:, None]
        return upper, lower

    def _drawn(self, x: Floats, z: Floats, is_rigid: Floats | float) -> Floats:
        """[back, rise or share, lid, ...] of the points at these places. What lies between the lids is pressed flat."""
        (top_y, top), (bottom_y, bottom) = self.eye.lids_at(x)
        tall, half = (top - bottom).clip(1e-9), self.eye.half_width
        place, centre = (z - bottom) / tall, self.eye.centre[0]
        # The further from its edge, the wider a lid's pull spreads, or the skin would catch at the corners.
        spread = 1 + 1.1 * abs(z - z.clip(bottom, top)) * (1 - 0.7 * is_rigid) / half
        wider = np.subtract(*self.eye.lids_at(centre + (x - centre) / spread)[:, 1]) - tall
        # Painted lids stop short of each other, so that no face turns over.
        passing = _OVERLAP * np.sqrt(tall * self.eye.height) if self.eye.is_open else -0.08 * tall
        in_upper = ease(place, 0.2, 0.8) if self.eye.is_open else place.clip(0, 1)
        beyond = np.array([(z - top) / self._reach, (bottom - z) / (0.55 * half)])
        shares = np.array([in_upper, 1 - in_upper]) * np.maximum(
            ease(beyond, 1, -0.15) / ease(np.array(1 / 1.15)), is_rigid
        ).clip(max=1)
        rise = bottom + _MEETING * tall - passing * place.clip(0, 1) - z.clip(bottom, top)
        rise += wider * (_MEETING - place.clip(0, 1))
        if not self.eye.is_open:  # so that one lid by itself presses the eye evenly too
            rise = np.array([(_MEETING - 1) * (tall + wider) - passing, _MEETING * (tall + wider)])
        back = np.array([(bottom_y - top_y) * (1 - _MEETING) - passing.clip(0) / 2, (top_y - bottom_y) * _MEETING])
        return np.array([back * shares, rise * shares, shares])

    def _chart(self) -> Chart:
        """Across is 0 between the eyes and 1 at this one. Up is 1 at the brow, 0 at the lid and -1 on the cheek."""
        eye, unit, (x, y, z) = self.eye, self._unit, self._points.T
        behind = (y - eye.centre[1] - 0.3 * unit).clip(0)
        across = (self.side * (x - eye.centre[0]) + behind) / unit + 1
        top, bottom, gap = eye.lids[..., 2].max(), eye.lids[..., 2].min(), eye.brow - eye.lids[..., 2].max()
        heights = [bottom - 2 * unit, bottom, top, eye.brow, eye.brow + 2.2 * unit]
        up = np.interp(z, heights, [-1.15, -0.25, -0.05, 0.3, 1.15])
        away = self._away
        alive = (
            ease(away, 0, 0.7 * gap)
            * ~np.isin(self._pieces, [*eye.balls, *eye.lashes])
            * ease(behind, 1.8 * unit, unit)
        )
        alive *= 1 - ease(self._depths, 0.2, 0.6) * ease(away, self._reach, 0.7 * self._reach)  # the socket
        if self._has_drawn_brow:
            alive = np.isin(self._pieces, eye.brows).astype(float)
        frames = np.broadcast_to(np.diag([self.side * unit, unit, min(unit, 3 * gap)]), (len(x), 3, 3))
        return Chart.at((across - 0.9) / 1.9, up, [alive], frames)

    def _turned(self, out: float, up: float) -> Floats:
        """A ball turns about its middle. An iris that is nearly flat slides."""
        offsets, ball, half = np.zeros_like(self._points), self._points[self._is_ball], self.eye.half_width
        if not len(ball):
            return offsets
        largest = max(
            (self._points[self._pieces == piece] for piece in self.eye.balls),
            key=lambda own: np.ptp(own[:, 0]) if len(own) else 0,
        )
        middle = largest.mean(axis=0)
        own = (largest - middle) / half
        *centre, rest = np.linalg.lstsq(
            np.column_stack([2 * own, np.ones(len(own))]), (own**2).sum(axis=1), rcond=None
        )[0]
        radius, angle = np.sqrt(max(rest + np.sum(np.square(centre)), 1e-9)), np.radians(FULL_TURN)
        pivot = middle + half * np.array(centre)
        if pivot[1] <= largest[:, 1].min() or radius > 1.6:
            angle, reach = angle * 0.7 / 6, 6 * half
            slope = np.linalg.lstsq(own[:, ::2], own[:, 1], rcond=None)[0].clip(-1, 1)
            pivot = middle + reach * np.array([-slope[0], 1, -slope[1]]) / np.hypot(1, np.hypot(*slope))
        cos, sin = np.cos(angle), np.sin(angle) * (out * self.side or up)
        turn: Any = [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]] if out else [[1, 0, 0], [0, cos, sin], [0, -sin, cos]]
        if oval := _ellipsoid(own, np.linalg.norm(own - centre, axis=1) / radius):  # which turns within its own form
            pivot, turn = middle + half * oval[0], np.linalg.inv(oval[1]) @ turn @ oval[1]
        offsets[self._is_ball] = transformed(ball - pivot, turn) + pivot - ball
        if self.eye.is_plate and len(self.eye.balls) > 1:  # the widest is the white, which the iris keeps within
            offsets *= 0.5 * (self._pieces != self.eye.balls[0])[:, None]
        return offsets


def _ellipsoid(points: Floats, in_a_sphere: Floats) -> tuple[Floats, Floats] | None:
    """Its centre and the matrix that makes it round, if it fits much better than a sphere with these relative radii."""
    rows, columns = np.triu_indices(3)
    terms = np.column_stack([points[:, rows] * points[:, columns], points])
    fitted, form = np.linalg.lstsq(terms, np.ones(len(points)), rcond=None)[0], np.zeros((3, 3))
    form[rows, columns] = fitted[:6] / 2
    squares, axes = np.linalg.eigh(form := form + form.T)
    if len(points) < 30 or squares[0] < squares[2] / 5:
        return None
    centre, rounding = -np.linalg.solve(form, fitted[6:]) / 2, axes * np.sqrt(squares) @ axes.T
    radii = np.linalg.norm(transformed(points - centre, rounding), axis=1)
    return (centre, rounding) if radii.std() / radii.mean() < in_a_sphere.std() / 2 - 0.002 else None
