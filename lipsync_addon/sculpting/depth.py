"""A head as seen from its front, as images of depth. Their rows go up and their columns across."""

from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from .surface import connected


class Window(NamedTuple):
    x: Floats  # (C,) the middle of each column
    z: Floats  # (R,) and of each row

    @classmethod
    def around(cls, x: float, half_width: float, bottom: float, top: float, pixel: float) -> "Window":
        """Its columns lie alike to each side of `x`, and none on it, where vertices are."""
        half = int(half_width / pixel) + 1
        return cls(x + (np.arange(-half, half) + 0.5) * pixel, np.arange(bottom, top + pixel, pixel))

    @property
    def pixel(self) -> float:
        return float(self.x[1] - self.x[0])

    def sampled(self, image: Floats, x: Floats, z: Floats) -> Floats:
        """Bilinear, and beyond the window as at its edge."""
        (column, right), (row, up) = (
            np.divmod(((at - axis[0]) / self.pixel).clip(0, len(axis) - 1.001), 1)
            for at, axis in ((x, self.x), (z, self.z))
        )
        column, row = column.astype(np.intp), row.astype(np.intp)
        low, high = (image[each, column] * (1 - right) + image[each, column + 1] * right for each in (row, row + 1))
        return np.asarray(low * (1 - up) + high * up)


def front_of(points: Floats, triangles: Indices, window: Window) -> tuple[Floats, Indices]:
    """For each pixel the least y, and the triangle that has it. Infinity and -1 where there is none."""
    shape = len(window.z), len(window.x)
    x, z = (((points[:, axis] - at[0]) / window.pixel)[triangles.T] for axis, at in ((0, window.x), (2, window.z)))
    left, right, bottom, top = (
        np.ceil(end(each, axis=0)).clip(0, most).astype(np.intp)
        for each, most in ((x, shape[1]), (z, shape[0]))
        for end in (np.min, np.max)
    )
    # Each triangle is listed once for every pixel of its box.
    counts = (right - left) * (top - bottom)
    owner = np.repeat(np.arange(len(triangles)), counts)
    row, column = np.divmod(np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner], (right - left)[owner])
    row, column = row + bottom[owner], column + left[owner]
    x, z = x.take(owner, axis=1) - column, z.take(owner, axis=1) - row
    areas = np.array([x[one] * z[other] - z[one] * x[other] for one, other in ((1, 2), (2, 0), (0, 1))])  # barycentric
    total = areas.sum(axis=0)
    hit = np.flatnonzero((areas * np.sign(total) >= -1e-9).all(axis=0) & (abs(total) > 1e-12))
    owner, pixel = owner[hit], row[hit] * shape[1] + column[hit]
    y = (areas.take(hit, axis=1) * points[:, 1].take(triangles.T.take(owner, axis=1))).sum(axis=0) / total[hit]
    depth, seen = np.full(shape, np.inf), np.full(shape, -1)
    np.minimum.at(depth.ravel(), pixel, y)
    is_first = y == depth.take(pixel)
    seen.put(pixel[is_first], owner[is_first])
    return depth, seen


def regions(mask: Mask) -> list[Mask]:
    """Its largest connected parts."""
    number = np.arange(mask.size).reshape(mask.shape)
    upright, level = number[:-1][mask[:-1] & mask[1:]], number[:, :-1][mask[:, :-1] & mask[:, 1:]]
    edges = np.column_stack([np.append(upright, level), np.append(upright + mask.shape[1], level + 1)])
    labels = connected(mask.size, edges).reshape(mask.shape)
    sizes = np.bincount(labels[mask])
    return [labels == label for label in np.argsort(-sizes)[:16] if sizes[label] > 3]


def blurred(image: Floats, pixels: float) -> Floats:
    """By a Gaussian of this standard deviation."""
    half = int(3 * pixels) + 1
    kernel = np.exp(-0.5 * (np.arange(-half, half + 1) / pixels) ** 2)
    for _ in range(2):
        padded = np.pad(image, ((half, half), (0, 0)), "edge")
        image = np.einsum("rck,k->cr", np.lib.stride_tricks.sliding_window_view(padded, len(kernel), 0), kernel)
    return np.asarray(image / kernel.sum() ** 2)
