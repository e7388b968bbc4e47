"""Easing, smoothing and a little geometry, on arrays."""

from typing import Any

import numpy as np

from .arrays import Floats


def ease(values: Floats, start: Floats | float = 0.0, end: Floats | float = 1.0) -> Floats:
    """Smoothstep: 0 at `start` and 1 at `end`, which may be the lower."""
    share = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def smoothed(values: Floats, seconds: float, rate: float) -> Floats:
    """Each step becomes a move that takes this long, half of it before the step. `rate` is values a second."""
    half = round(seconds * rate / 2)
    window = np.hanning(2 * half + 3)[1:-1]
    return np.asarray(np.convolve(np.pad(values, half, "edge"), window / window.sum(), "valid"), np.float64)


def unit(vectors: Floats) -> Floats:
    """Along the last axis. A vector of no length stays so."""
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-300))


def transformed(points: Any, matrix: Any) -> Floats:
    """(..., 3) points through a 3 by 3 or 4 by 4 matrix."""
    matrix = np.asarray(matrix, float)
    turned = np.einsum("ij,...j->...i", matrix[:3, :3], points)
    return np.asarray(turned + matrix[:3, 3] if len(matrix) == 4 else turned)


def without_holds(times: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Leaves out the keys within each stretch in which nothing changes."""
    changes = abs(np.diff(values, axis=0)).max(axis=1) > 1e-6
    is_needed = np.append(True, changes) | np.append(changes, True)
    return times[is_needed], values[is_needed]
