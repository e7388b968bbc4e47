"""Fits each shape's levers and grid to the examples, whose features are found as Make Face finds them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lipsync_addon.core.arkit import BLEND_SHAPES
from lipsync_addon.core.arrays import Floats
from lipsync_addon.core.numerics import transformed
from lipsync_addon.core.visemes import SHAPES
from lipsync_addon.sculpting.depth import Window, front_of
from lipsync_addon.sculpting.finding import find_mouth
from lipsync_addon.sculpting.lower_face import SIDEWAYS_LEVERS, LowerFace
from lipsync_addon.sculpting.movements import COLUMNS, ROWS, Movement
from lipsync_addon.sculpting.sculptor import AROUND_THE_EYES, Sculptor
from lipsync_addon.sculpting.surface import stitched
from lipsync_addon.sculpting.upper_face import EyeRegion

from .heads import Example

STIFFNESS, SHRINKING = 3e-5, 1e-6
HIDDEN = 0.03  # the weight of skin that is not seen from the front
_JAW_LEVERS = {"jawOpen": 0, "jawLeft": 1, "jawForward": 2} | dict.fromkeys(set(SHAPES) - {"PP"}, 0)


class Seen(NamedTuple):
    """One example, with its features."""

    example: Example
    sculptor: Sculptor
    weights: Floats  # of each point

    def offsets(self, name: str) -> Floats:
        offsets = np.zeros_like(self.sculptor.points)
        offsets[self.sculptor.surface.joined] = self.example.shapes[name]
        return transformed(offsets, self.sculptor.mouth.axes)


class Sample(NamedTuple):
    region: LowerFace | EyeRegion
    offsets: Floats
    weights: Floats
    is_mirrored: bool


def seen(example: Example) -> Seen:
    surface = stitched(example.points, example.triangles)
    mouth = find_mouth(surface, np.ones(len(surface.points), bool), np.eye(3)).mouth
    assert mouth
    sculptor = Sculptor(surface, mouth, [""] * len(surface.members))
    points, size, (x, _, z) = sculptor.points, mouth.size, mouth.middle
    skin = surface.triangles[surface.pieces[surface.triangles[:, 0]] == mouth.piece]
    window = Window.around(x, 5 * size, z - 5 * size, z + 8 * size, size / 30)
    front = window.sampled(front_of(points, skin, window)[0].clip(max=points[:, 1].max()), *points.T[::2])
    first, second, third = points[skin.T]
    areas = np.bincount(
        skin.ravel(), np.linalg.norm(np.cross(second - first, third - first), axis=1).repeat(3), len(points)
    )
    weights = np.sqrt(areas) * np.where(points[:, 1] < front + 0.2 * size, 1, HIDDEN)
    return Seen(example, sculptor, example.weight * weights / weights[sculptor.lower.moving].sum())


def fit(heads: Sequence[Seen]) -> dict[str, Movement]:
    names = (name for name in (*SHAPES, *BLEND_SHAPES) if not name.endswith("Right"))
    names = (name.removesuffix("Left") if name.startswith(AROUND_THE_EYES) else name for name in names)
    return {name: _fitted(name, list(_samples(name, heads))) for name in names if name not in ("eyeBlink", "tongueOut")}


def _samples(name: str, heads: Sequence[Seen]) -> Iterator[Sample]:
    for head in heads:
        if name.startswith(AROUND_THE_EYES):
            for side, region in head.sculptor.eye_regions.items():
                if name + side in head.example.shapes:
                    yield Sample(region, head.offsets(name + side)[region.moving], head.weights[region.moving], False)
            continue
        lower = head.sculptor.lower
        for own, is_mirrored in ((name, False), (name.replace("Left", "Right"), True)):
            if own in head.example.shapes:
                yield Sample(lower, head.offsets(own)[lower.moving], head.weights[lower.moving], is_mirrored)


def _levers(name: str, sample: Sample) -> Floats:
    """By the points that each moves the furthest."""
    region, count = sample.region, len(sample.offsets)
    levers = np.zeros(2 if isinstance(region, EyeRegion) else 3)
    used = range(2) if isinstance(region, EyeRegion) else [_JAW_LEVERS[name]] if name in _JAW_LEVERS else []
    for number in used:
        field = 100 * region.levered(0.01 * np.eye(len(levers))[number])[:count]
        reach = np.linalg.norm(field, axis=1)
        weights = sample.weights * (reach > 0.75 * reach[sample.weights > 0].max())
        if isinstance(region, LowerFace):  # the chin, since the lip moves by itself
            weights = weights * (abs(region.chart.shares[:count, 9:].sum(axis=1)) < 0.2)
        levers[number] = weights @ (field * sample.offsets).sum(axis=1) / (weights @ reach**2)
    return levers


def _fitted(name: str, samples: Sequence[Sample]) -> Movement:
    """Least squares, with a penalty on bending the grid."""
    layers = samples[0].region.chart.cells.shape[1] // 9
    count = layers * ROWS * COLUMNS
    signs = [SIDEWAYS_LEVERS if each.is_mirrored else 1 for each in samples]
    total = [each.weights.sum() for each in samples]
    found = [_levers(name, each) for each in samples]
    gram, wanted = np.zeros((count, count)), np.zeros((count, 3))
    for sample, levers in zip(samples, found, strict=True):
        chart, own = sample.region.chart, slice(len(sample.offsets))
        cells, shares, frames = chart.cells[own], chart.shares[own], chart.frames[own]
        rest = sample.offsets - sample.region.levered(levers)[: len(cells)]
        steps = np.linalg.solve(frames.swapaxes(1, 2), rest[..., None])[..., 0]
        if sample.is_mirrored:
            cells, steps = cells + COLUMNS - 1 - 2 * (cells % COLUMNS), steps * (-1, 1, 1)
        weighted = shares * sample.weights[:, None] / sum(total)
        pairs = (cells[:, :, None] * count + cells[:, None]).ravel()
        gram += np.bincount(pairs, (weighted[:, :, None] * shares[:, None]).ravel(), count**2).reshape(count, count)
        np.add.at(wanted, cells, weighted[..., None] * steps[:, None])
    # Padded with zeros, so that each movement fades out toward the edges.
    down, along = (np.diff(np.pad(np.eye(size), ((2, 2), (0, 0))), 2, axis=0) for size in (ROWS, COLUMNS))
    bending = np.kron(down.T @ down, np.eye(COLUMNS)) + np.kron(np.eye(ROWS), along.T @ along)
    penalty = STIFFNESS * np.kron(np.eye(layers), bending) + SHRINKING * np.eye(count)
    grid = np.linalg.solve(gram + penalty, wanted).astype(float).reshape(layers, ROWS, COLUMNS, 3)
    return Movement(
        np.average([each * sign for each, sign in zip(found, signs, strict=True)], axis=0, weights=total), grid
    )
