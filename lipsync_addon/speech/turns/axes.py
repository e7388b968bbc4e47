"""The eigenvectors of a small symmetric matrix by Jacobi's method, since Blender's numpy has no BLAS to lean on."""

import numpy as np

from ...core.arrays import Floats

MOST_SWEEPS = 12
SETTLED = 1e-9  # the largest entry off the diagonal, as a share of the largest on it


def principal_axes(symmetric: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues in no order, and the eigenvectors as columns."""
    matrix, axes = symmetric.astype(float), np.eye(len(symmetric))
    rounds = _pairings(len(matrix))
    for _ in range(MOST_SWEEPS):
        if abs(np.triu(matrix, 1)).max() <= SETTLED * abs(matrix.diagonal()).max():
            break
        for first, second in rounds:
            apart = matrix[first, first] - matrix[second, second]
            angles = np.arctan2(2 * matrix[first, second] * np.where(apart < 0, -1, 1), abs(apart)) / 2
            cos, sin = np.cos(angles), np.sin(angles)
            for columns in (matrix, matrix.T, axes):
                left, right = columns[:, first], columns[:, second]
                columns[:, first], columns[:, second] = cos * left + sin * right, cos * right - sin * left
    return matrix.diagonal().copy(), axes


def _pairings(size: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Every two places once, in rounds within which no place comes twice, so that a round turns all at once."""
    first, second = np.triu_indices(size, 1)
    rounds = (first + second) % size
    return [(first[rounds == number], second[rounds == number]) for number in range(size)]
