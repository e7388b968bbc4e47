"""Reads and writes an F-Curve's keys in bulk, as the rows of `pipeline.curves.keys`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...keys import keyframes as k
from ...keys.cutting import Evaluate
from ...keys.laying import Solve
from ...keys.record import CurveName
from .actions import Layer

_ATTRIBUTES = (
    ("co", k.POINT, np.float32),
    ("handle_left", k.LEFT, np.float32),
    ("handle_right", k.RIGHT, np.float32),
    ("interpolation", k.INTERPOLATION, np.int32),
    ("handle_left_type", k.LEFT_TYPE, np.int32),
    ("handle_right_type", k.RIGHT_TYPE, np.int32),
    ("easing", k.EASING, np.int32),
    ("type", k.KEY_TYPE, np.int32),
    ("back", k.EASING_SETTINGS.start, np.float32),
    ("amplitude", k.EASING_SETTINGS.start + 1, np.float32),
    ("period", k.EASING_SETTINGS.start + 2, np.float32),
)


def read(curve: bpy.types.FCurve) -> Floats:
    """In order of time, which a script's edit may not have left them in."""
    keys = _read(curve, _ATTRIBUTES, np.empty((len(curve.keyframe_points), k.COLUMNS)))
    return keys if (np.diff(keys[:, k.FRAME]) > 0).all() else k.merge(keys[::-1])


def write(curve: bpy.types.FCurve, keys: Floats) -> Floats:
    """Returns the keys with their handles as Blender has settled them."""
    points = curve.keyframe_points
    points.clear()
    points.add(len(keys))
    _write(curve, _ATTRIBUTES, keys)
    # Keys left selected would be dragged along by the animator's next move.
    for name in ("select_control_point", "select_left_handle", "select_right_handle"):
        points.foreach_set(name, np.zeros(len(keys), bool))
    curve.update()
    return _read(curve, _ATTRIBUTES[:3], keys.copy()) if len(points) == len(keys) else keys


def write_marks(curve: bpy.types.FCurve, keys: Floats) -> None:
    if len(keys) == len(curve.keyframe_points):
        _write(curve, _ATTRIBUTES[-3:], keys)


@contextmanager
def solver(curves: Mapping[CurveName, bpy.types.FCurve]) -> Iterator[Solve]:
    """Lets Blender work out keys that are on no curve, as they would be on the one of that name in `curves`."""
    scratch: list[Layer] = []

    def solve(name: CurveName, keys: Floats) -> tuple[Floats, Evaluate, bool]:
        if not scratch:
            action = bpy.data.actions.new(".lipsync")
            scratch.append(Layer(action, action.slots.new("OBJECT", "Scratch")))
        curve = scratch[0].channelbag(ensure=True).fcurves.new(name[0], index=name[1])
        if name in curves:
            curve.extrapolation, curve.auto_smoothing = curves[name].extrapolation, curves[name].auto_smoothing

        def evaluate(frames: Floats) -> Floats:
            return np.fromiter(map(curve.evaluate, frames.tolist()), float, len(frames))

        return write(curve, keys), evaluate, curve.extrapolation == "LINEAR"

    try:
        yield solve
    finally:
        for layer in scratch:
            bpy.data.actions.remove(layer.action)


def _read(curve: bpy.types.FCurve, attributes: Any, keys: Floats) -> Floats:
    for name, columns, kind in attributes:
        values = np.empty(keys[:, columns].shape, kind)
        curve.keyframe_points.foreach_get(name, values.ravel())
        keys[:, columns] = values
    return keys


def _write(curve: bpy.types.FCurve, attributes: Any, keys: Floats) -> None:
    for name, columns, kind in attributes:
        if name != "easing" or keys[:, columns].any():  # an enum is slow to set, and this one is nearly always 0
            curve.keyframe_points.foreach_set(name, keys[:, columns].astype(kind, order="C").ravel())
