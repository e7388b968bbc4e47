"""The types of arrays, and the runs in a mask."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]


def runs(mask: Mask, bridging: int = 0) -> list[tuple[int, int]]:
    """The start and end of each stretch of true values. Gaps of up to `bridging` do not end one."""
    starts, ends = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).T
    bridged = np.flatnonzero(starts[1:] - ends[:-1] <= bridging)
    return list(zip(np.delete(starts, bridged + 1).tolist(), np.delete(ends, bridged).tolist(), strict=True))
