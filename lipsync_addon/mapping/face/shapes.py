"""Tells what the shape keys of a face do from how they move its mesh, for keys whose names do not say."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar, cast

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.mouth.movements import Lips
from ..landmarks import Landmarks, face_axes, find_landmarks
from .naming import meaning_of

_STRONG = 0.5  # of a shape's largest movement
_STRAIGHT = 0.6  # of a movement, that is up or down
# Of an eye's distance from the middle of the face.
_LID_TRAVEL, _BROW_TRAVEL, _BROW_ABOVE_LID = (0.22, 1.2), (0.05, 1.0), 0.2
_LANDING = 0.25, 0.5  # of its travel, within which the nearest point of a lid, and half its edge, find the other lid
_LEAST_WIDTH, _LEAST_LIFT = 3.0, 2.0  # millimetres
_MOUTH_REACH = 1.5  # widths of the mouth, beyond which a shape of the lips moves little
_MOUTH_WORDS = {"mouth", "lip", "corner", "horiz", "min", "o", "open", "inner", "outer", "up"}
P = ParamSpec("P")
R = TypeVar("R")


class Shape(NamedTuple):
    """One key, or a left and a right together."""

    keys: tuple[str, ...]
    vertices: Indices  # that it moves
    offsets: Floats  # [those vertices, across or down or in depth]
    sizes: Floats
    strong: Indices  # of those, the ones that move the most


def _remembered(find: "Callable[Concatenate[FaceShapes, P], R]") -> "Callable[Concatenate[FaceShapes, P], R]":
    def answer(self: "FaceShapes", /, *args: P.args, **kwargs: P.kwargs) -> R:
        if (question := (find.__name__, *args, *kwargs.items())) not in self.answers:
            self.answers[question] = find(self, *args, **kwargs)
        return cast(R, self.answers[question])

    return answer


class FaceShapes:
    def __init__(self, points: Floats, opening: Floats, names: Iterable[str], offsets: Callable[[str], Floats]) -> None:
        """`opening` [vertex, 3] opens the mouth, which gives the face its axes and its middle."""
        self._axes, self.names, self._offsets = face_axes(opening), list(names), offsets
        self.opening = opening @ self._axes.T
        self.points = (points - np.average(points, axis=0, weights=(opening**2).sum(axis=1))) @ self._axes.T
        self.answers: dict[object, object] = {}  # which may be handed on to a later look at the same mesh
        self._shapes: dict[str, Shape] = {}

    def shape(self, keys: Collection[str]) -> Shape:
        offsets = sum(map(self._offsets, keys), np.zeros(self.points.shape, np.float32))
        squares = np.einsum("vi,vi->v", offsets, offsets)
        vertices = np.flatnonzero(squares > 0.03**2 * squares.max())
        sizes = np.sqrt(squares[vertices])
        strong = np.flatnonzero(sizes > _STRONG * sizes.max(initial=0))
        return Shape(
            tuple(keys), vertices, np.asarray(offsets[vertices] @ self._axes.T.astype(np.float32)), sizes, strong
        )

    @_remembered
    def blink(self) -> tuple[str, ...]:
        """Of the shapes that bring the skin above each eye down onto skin that stays, the one that goes furthest."""
        shapes = self._candidates({"eye", "lid", "upper", "close", "blink", "down"})
        travels = {each.keys: _travel(each, 1) for each in shapes if self._shuts(each)}
        return max(travels, key=travels.__getitem__, default=())

    @_remembered
    def brows_up(self, blink: tuple[str, ...]) -> tuple[str, ...]:
        """Of the shapes that lift what is above the lids, the one that lifts the most of it."""
        if not len((lids := self.shape(blink)).vertices):
            return ()
        across, down = self._middle(lids)
        if not across:  # one eye, in the middle
            return ()
        lifts = {
            each.keys: -each.offsets[:, 1].sum()
            for each in self._candidates({"brow", "up", "inner", "outer"})
            if _BROW_TRAVEL[0] < _travel(each, -1) / across < _BROW_TRAVEL[1]
            and _BROW_ABOVE_LID < (down - self._middle(each)[1]) / across < 1.2
        }
        return max(lifts, key=lifts.__getitem__, default=())

    @_remembered
    def smile(self) -> tuple[str, ...]:
        """The shape that lifts the corners of the mouth the most, and parts the lips the least."""
        merits = {
            keys: lift - abs(lips.gap) / 2
            for keys, (lips, lift) in self.on_lips().items()
            if lift > _LEAST_LIFT and lips.width > 0
        }
        return max((keys for keys in merits if merits[keys] > 0), key=merits.__getitem__, default=())

    @_remembered
    def widening(self, way: int, named: tuple[str, ...]) -> tuple[tuple[str, ...], float]:
        """The shape that takes the corners out (1) or in (-1), and by how many millimetres.

        The `named` one will do unless it parts the lips further than that. Otherwise it is the one that does the least
        besides, if there is any.
        """
        if not self.landmarks:
            return named, 0.0
        own = self._on_lips(self.shape(named))[0]
        if way * own.width > max(_LEAST_WIDTH / 2, abs(own.gap)):
            return named, way * own.width
        measured = self.on_lips()
        merits = {keys: way * lips.width - (abs(lips.gap) + abs(lift)) / 2 for keys, (lips, lift) in measured.items()}
        best = max((keys for keys in merits if merits[keys] > _LEAST_WIDTH), key=merits.__getitem__, default=())
        return (best, way * measured[best][0].width) if best else (named if way * own.width > 0 else (), 0.0)

    @_remembered
    def gap(self) -> float:
        """Millimetres by which the mouth opens, or 0 if its lips are not found."""
        return self.landmarks.lips(self.opening).gap if self.landmarks else 0.0

    def on_lips(self) -> dict[tuple[str, ...], tuple[Lips, float]]:
        """What each shape that keeps to the mouth does to the lips, and how far it lifts their corners."""
        if not self.landmarks:
            return {}
        corners = self.points[self.landmarks.corners]
        reach = _MOUTH_REACH * np.ptp(corners[:, 0])
        return {
            each.keys: self._on_lips(each)
            for each in self._candidates(_MOUTH_WORDS)
            if np.linalg.norm(self._places(each) - corners.mean(axis=0), axis=1).max() < reach
        }

    @cached_property
    def landmarks(self) -> Landmarks | None:
        """By the shapes that most plainly move two corners apart or together. Of their mouths, the middling one."""

        def spreading(shape: Shape) -> float:
            outwards = shape.offsets[shape.strong, 0] * np.sign(self._places(shape)[:, 0])
            return float(outwards.mean() / shape.sizes[shape.strong].mean())

        shapes = self._candidates(_MOUTH_WORDS | {"pucker", "narrow", "wide", "stretch", "smile"})
        # One that narrows the whole face is taller than it is wide.
        flat = [each for each in shapes if np.subtract(*np.ptp(self._places(each)[:, :2], axis=0)) > 0]
        flat.sort(key=lambda each: -abs(spreading(each)))
        found = (
            find_landmarks(self.points, self.opening, self._whole(each) * np.sign(spreading(each))) for each in flat
        )
        mouths = sorted(islice(filter(None, found), 5), key=lambda each: np.ptp(self.points[each.corners, 0]))
        return mouths[(len(mouths) - 1) // 2] if mouths else None

    def _on_lips(self, shape: Shape) -> tuple[Lips, float]:
        assert self.landmarks
        offsets, marks = self._whole(shape), self.landmarks
        lift = (offsets[marks.upper[0]].clip(max=0) - offsets[marks.corners].mean(axis=0)) @ marks.down
        return marks.lips(offsets), float(lift)

    def _whole(self, shape: Shape) -> Floats:
        offsets = np.zeros_like(self.points)
        offsets[shape.vertices] = shape.offsets
        return offsets

    def _places(self, shape: Shape) -> Floats:
        return np.asarray(self.points[shape.vertices[shape.strong]])

    def _candidates(self, words: set[str]) -> Iterator[Shape]:
        """The shapes that move both sides alike, of the keys whose names say nothing but these words."""
        halves: list[tuple[Floats, Shape]] = []
        for name in (name for name in self.names if meaning_of(name).said <= words):
            shape = self._shapes[name] = self._shapes.get(name) or self.shape([name])
            if not len(shape.vertices):
                continue
            places, offsets = self._places(shape), shape.offsets[shape.strong]
            own = np.array([places.mean(axis=0), offsets.mean(axis=0)])
            if (lopsided := abs(np.sign(places[:, 0]).mean())) < 0.5 and abs(own[1, 0]) < 0.15 * shape.sizes.max():
                yield shape
            elif lopsided > 0.8:
                for other, twin in halves:
                    if (np.linalg.norm(own - other * (-1, 1, 1), axis=1) < 0.25 * np.linalg.norm(own, axis=1)).all():
                        yield self.shape([*twin.keys, name])
                halves.append((own, shape))

    def _middle(self, shape: Shape) -> tuple[float, float]:
        """How far to each side and how far down it acts."""
        places = self._places(shape)
        return float(np.median(np.abs(places[:, 0]))), float(np.median(places[:, 1]))

    def _shuts(self, shape: Shape) -> bool:
        """A lid is well above the mouth and clear of the nose, stretches from its fold, and lands on the lid below."""
        (across, down), travel = self._middle(shape), _travel(shape, 1)
        if down > -across or not _LID_TRAVEL[0] * across < travel < _LID_TRAVEL[1] * across:
            return False
        if np.percentile(np.abs(self._places(shape)[:, 0]), 10) < 0.3 * across or len(shape.strong) > 0.8 * len(
            shape.sizes
        ):
            return False
        offsets = self._whole(shape)
        edge, still = (self.points + offsets)[offsets[:, 1] > 0.7 * travel], self.points[offsets[:, 1] < 0.1 * travel]
        misses = [np.linalg.norm(still - point, axis=1).min(initial=np.inf) for point in edge[:: len(edge) // 16 + 1]]
        return bool((np.percentile(misses, (0, 50)) < travel * np.array(_LANDING)).all())


def _travel(shape: Shape, way: int) -> float:
    """How far it moves the skin down (1) or up (-1), or 0 if that is not what it does."""
    is_straight = np.median((way * shape.offsets[:, 1] / shape.sizes)[shape.strong]) > _STRAIGHT
    return float((way * shape.offsets[:, 1]).max()) if is_straight else 0.0
