"""Products of matrices that are fast on every numpy.

blender.org builds numpy without BLAS. There `@` is a plain loop, some twenty times slower than `einsum`, which has
vector code of its own. With BLAS, `@` is the faster by nearly three times.
"""

from collections.abc import Callable
from functools import cache
from timeit import repeat

import numpy as np

from ..core.arrays import Floats32

_TRIAL_ROWS, _TRIAL_SIZE = 12, 128  # as wide as the network, but too little for OpenBLAS to wait on other threads
_TRIALS = 5
_CLEARLY_SLOWER = 2  # so that a near tie does not fall differently from one run to the next


def product(left: Floats32, right: Floats32) -> Floats32:
    """`left @ right` for two matrices."""
    return _faster_way()(left, right)


def with_blas(left: Floats32, right: Floats32) -> Floats32:
    return left @ right


def without_blas(left: Floats32, right: Floats32) -> Floats32:
    # einsum takes its order of loops from the layout, and only that of rows leads to the vector code.
    return np.asarray(np.einsum("ti,io->to", np.ascontiguousarray(left), np.ascontiguousarray(right)))


@cache
def _faster_way() -> Callable[[Floats32, Floats32], Floats32]:
    """Found by trial, since numpy's account of its build differs with the tool that built it."""
    return without_blas if _seconds(with_blas) > _CLEARLY_SLOWER * _seconds(without_blas) else with_blas


def _seconds(way: Callable[[Floats32, Floats32], Floats32]) -> float:
    square = np.ones((_TRIAL_SIZE, _TRIAL_SIZE), np.float32)
    return min(repeat(lambda: way(square[:_TRIAL_ROWS], square), number=1, repeat=_TRIALS))
