"""An F-Curve's keys as one array with a row for each, in order of time. Columns past `COLUMNS` are the caller's."""

import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.thinning import Keys
from ..core.timeline import Interpolation

# Records store these rows, so their order is stored data.
FRAME, VALUE, LEFT_FRAME, LEFT_VALUE, RIGHT_FRAME, RIGHT_VALUE, INTERPOLATION = range(7)
LEFT_TYPE, RIGHT_TYPE, EASING, KEY_TYPE, COLUMNS = 7, 8, 9, 10, 14
POINT, LEFT, RIGHT, HANDLES, HANDLE_TYPES = slice(0, 2), slice(2, 4), slice(4, 6), slice(2, 6), slice(7, 9)
FRAMES, VALUES, EASING_SETTINGS = slice(0, 6, 2), slice(1, 6, 2), slice(11, 14)

# Blender's numbers for its enums, and its settings for the Back and Elastic easings.
CONSTANT, LINEAR, BEZIER, BACK, ELASTIC = 0, 1, 2, 3, 7
FREE, AUTO, VECTOR, ALIGNED, AUTO_CLAMPED = range(5)
KEYFRAME, GENERATED = 0, 5
USUAL_EASING = (1.70158, 0.8, 4.1)
_INTERPOLATIONS = {"CONSTANT": CONSTANT, "LINEAR": LINEAR, "BEZIER": BEZIER}

SAME_FRAME = 0.01  # Blender's own threshold
NONE = np.zeros((0, COLUMNS))


def build(frames: Floats, values: Floats, slopes: Floats, interpolation: int) -> Floats:
    """Keys whose handles reach a third of the way to their neighbours, along the slope."""
    keys = np.zeros((len(frames), COLUMNS))
    reach = np.diff(frames, prepend=frames[0] - 1, append=frames[-1] + 1) / 3
    keys[:, FRAME], keys[:, VALUE] = frames, values
    keys[:, LEFT_FRAME], keys[:, LEFT_VALUE] = frames - reach[:-1], values - slopes * reach[:-1]
    keys[:, RIGHT_FRAME], keys[:, RIGHT_VALUE] = frames + reach[1:], values + slopes * reach[1:]
    keys[:, INTERPOLATION], keys[:, HANDLE_TYPES] = interpolation, ALIGNED
    keys[:, KEY_TYPE], keys[:, EASING_SETTINGS] = GENERATED, USUAL_EASING
    return keys


def single(frame: float, value: float, interpolation: int, slope: float = 0.0) -> Floats:
    return build(np.array([frame], float), np.array([value]), np.array([slope]), interpolation)


def from_thinned(thinned: Keys, first: float, interpolation: Interpolation) -> Floats:
    keys = build(
        thinned.frames.astype(np.float64) + first, thinned.values, thinned.slopes, _INTERPOLATIONS[interpolation]
    )
    if interpolation != "BEZIER":
        keys[:, HANDLE_TYPES] = AUTO_CLAMPED
    return keys


def widened(keys: Floats, *columns: Floats | Indices | Mask | float) -> Floats:
    """The keys with these columns after `COLUMNS`."""
    rows = np.empty((len(keys), COLUMNS + len(columns)))
    rows[:, :COLUMNS] = keys[:, :COLUMNS]
    for index, column in enumerate(columns, COLUMNS):
        rows[:, index] = column
    return rows


def retimed(keys: Floats, scale: Floats | float, shift: Floats | float) -> Floats:
    keys = keys.copy()
    keys[:, FRAMES] = (keys[:, FRAMES].T * scale + shift).T
    return keys


def merge(*groups: Floats) -> Floats:
    """All the keys in order. Of two on one frame, the one from the earlier group stays."""
    keys = np.concatenate(groups)
    return keys[np.unique(keys[:, FRAME].round(3), return_index=True)[1]]


def nearest(frames: Floats, wanted: Floats) -> Indices:
    """For each wanted frame, the index of the closest of `frames`, which are in order."""
    return np.asarray(np.searchsorted((frames[:-1] + frames[1:]) / 2, wanted))


def inside(frames: Floats, stretches: Floats) -> Mask:
    """Which frames lie strictly within any of the stretches [stretch, (first, last)], which may overlap."""
    opened = np.searchsorted(np.sort(stretches[:, 0]), frames - 1e-3)
    return np.asarray(opened > np.searchsorted(np.sort(stretches[:, 1]), frames + 1e-3))


def bezier_controls(left: Floats, right: Floats) -> Floats:
    """[control, segment, (frame, value)]. Blender shortens a handle that reaches past the other key."""
    start, end = left[:, POINT], right[:, POINT]
    length = (end - start)[:, :1].clip(1e-9)
    reaches = (left[:, RIGHT] - start, right[:, LEFT] - end)
    leaving, arriving = (reach * length / np.maximum(length, abs(reach[:, :1])) for reach in reaches)
    return np.array([start, start + leaving, end + arriving, end])


def bezier_shares(controls: Floats, frames: Floats) -> Floats:
    """The parameter at which each segment reaches its frame, by bisection."""
    start, end = controls[0, :, 0], controls[3, :, 0]
    if (abs(np.diff(controls[..., 0], axis=0) - (end - start) / 3) < 1e-7).all() and (end > start).all():
        return np.asarray(((frames - start) / (end - start)).clip(0, 1))  # baked speech runs evenly through time
    shares, step = np.full(len(frames), 0.5), 0.25
    for _ in range(26):
        shares += np.where(_cubic(controls[..., 0], shares) < frames, step, -step)
        step /= 2
    return shares


def evaluate(keys: Floats, frames: Floats) -> Floats:
    """The curve's values, held beyond its ends. An easing such as Bounce is taken as straight."""
    values = np.interp(frames, keys[:, FRAME], keys[:, VALUE])
    before = np.searchsorted(keys[:, FRAME], frames + 1e-4) - 1
    between = (before >= 0) & (before < len(keys) - 1) & (frames > keys[before, FRAME] + 1e-4)
    held = between & (keys[before, INTERPOLATION] == CONSTANT)
    values[held] = keys[before[held], VALUE]
    if (curved := between & (keys[before, INTERPOLATION] == BEZIER)).any():
        controls = bezier_controls(keys[before[curved]], keys[before[curved] + 1])
        values[curved] = _cubic(controls[..., 1], bezier_shares(controls, frames[curved]))
    return values


def _cubic(controls: Floats, shares: Floats) -> Floats:
    a, b, c, d = controls
    return np.asarray(a + shares * (3 * (b - a) + shares * (3 * (a - 2 * b + c) + shares * (d - a + 3 * (b - c)))))


def is_aligned(keys: Floats) -> Mask:
    """Whether the two handles of each key lie on one line, each on its own side."""
    left, right = keys[:, POINT] - keys[:, LEFT], keys[:, RIGHT] - keys[:, POINT]
    bend = abs(left[:, 0] * right[:, 1] - left[:, 1] * right[:, 0])
    return np.asarray((bend <= 1e-3 * abs(left[:, 0] * right[:, 0])) & (left[:, 0] >= 0) & (right[:, 0] >= 0))
