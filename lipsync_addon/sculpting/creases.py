"""Finds lips that are sealed: a crease across the middle of the profile, followed sideways until it fades."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats, Indices, runs
from .depth import Window, blurred, front_of
from .mouth import triangles_near
from .profiles import Profile

_SCALES = (0.015, 0.035)  # of the height up to the crown
_FAINTEST, _MOST = 0.15, 5  # a slope
_FADED, _DENT = 0.3, 0.12


def creases(points: Floats, skin: Indices, profile: Profile, top: float) -> Iterator[tuple[Floats, float]]:
    """(K, 3) The bottom of each from end to end, and its sharpness. `profile` is through the middle of the face."""
    y, z = profile.points[:, 1], profile.points[:, 2]
    if len(z) < 2:
        return
    slopes = []
    for reach in np.outer(_SCALES, top - z) + np.ptp(z) / len(z):
        above, below = ((y - np.interp(-z + each, -z, y)) / reach for each in (-reach, reach))
        slopes.append(np.minimum(np.minimum(above, below) + _FAINTEST, (above + below) / 2))
    sharpness = np.max(slopes, axis=0)
    deepest = [start + int(sharpness[start:end].argmax()) for start, end in runs(sharpness > _FAINTEST)]
    for row in sorted(deepest, key=lambda row: -sharpness[row])[: 2 * _MOST]:
        if (line := _followed(points, skin, profile.points[row], top - z[row])) is not None:
            yield line, float(sharpness[row])


def _followed(points: Floats, skin: Indices, start: Floats, crown: float) -> Floats | None:
    window = Window.around(start[0], 0.5 * crown, start[2] - 0.2 * crown, start[2] + 0.2 * crown, crown / 250)
    depth = front_of(points, triangles_near(points, skin, start, crown, 0.3 * crown), window)[0]
    far = start[1] + 0.6 * crown
    soft, reach = blurred(depth.clip(max=far), 1), 5
    hollow = np.zeros_like(soft)
    hollow[reach:-reach] = soft[reach:-reach] - (soft[: -2 * reach] + soft[2 * reach :]) / 2
    hollow[blurred((depth > far) * 1.0, 2) > 0.02] = np.nan
    halves = []
    for columns in (range(len(window.x) // 2 - 1, -1, -1), range(len(window.x) // 2, len(window.x))):
        row, half, strengths = len(window.z) // 2, list[tuple[float, ...]](), []
        for column in columns:
            step = 2 if half else 6
            beside = hollow[max(row - step, 0) : row + step + 1, column]
            if np.isnan(beside).any():  # it runs round the head, as the fold under a chin does
                return None
            row = max(row - step, 0) + int(beside.argmax())
            strengths.append(beside.max())
            if strengths[-1] < max(_FADED * np.median(strengths), 0.02 * reach * window.pixel):
                break
            half.append((window.x[column], depth[row, column], window.z[row]))
        else:
            return None
        halves.append(half)
    line = np.array([*halves[0][::-1], *halves[1]])
    shorter, longer = sorted(map(len, halves))
    if shorter < max(8, 0.6 * longer) or np.ptp(line[:, 2]) > 0.35 * np.ptp(line[:, 0]):
        return None
    if np.ptp(line[:, 0]) < _DENT * crown:  # it is judged as a mouth of a likelier size
        x, z = start[0] + 0.95 * np.ptp(line[:, 0]) * np.linspace(-1, 1, 3), np.full(3, line[:, 2].mean())
        return np.column_stack([x, window.sampled(depth.clip(max=far), x, z), z])
    return line
