"""Telling what a face's keys do from its mesh alone."""

import numpy as np
import pytest

from lipsync_addon.mapping.face.shapes import FaceShapes

# A face in millimetres from the middle of its mouth: x to its left and z up, with a slit for the mouth and each eye.
X, Z = (each.ravel() for each in np.meshgrid(np.arange(-60, 61, 2.0), np.arange(-41, 120, 2.0)))
SKIN = ~((abs(abs(X) - 32) < 12) & (abs(Z - 70) < 4))
X, Z = X[SKIN], Z[SKIN]


def around(x, z, wide, high):
    return np.exp(-(((abs(X) - x) / wide) ** 2) - ((Z - z) / high) ** 2)


def moved(out=0, up=0):
    return np.column_stack([np.sign(X) * out + 0 * X, 0 * X, up + 0 * X])


CORNERS = np.minimum(abs(X) / 24, np.exp(-(((abs(X) - 24) / 10).clip(0) ** 2))) * np.exp(-((Z / 14) ** 2))
OPENING = moved(up=-18 * (Z < 0) * around(0, -10, 30, 60)) + np.outer(Z < 0, (0, 1, 0))
BLINK = moved(up=-10 * (Z > 70) * around(32, 75, 12, 6))
SHAPES = {
    "brows down": moved(up=-12 * around(32, 92, 20, 14)),
    "eyes wide": moved(up=4 * (Z > 70) * around(32, 75, 12, 6)),
    "look down": 0.3 * BLINK,
    "thin face": moved(out=-0.2 * abs(X)),
    "mouth aside": np.outer(around(0, 0, 25, 14), (9, 0, 0)),
    "blink left": BLINK * (X > 0)[:, None],
    "blink right": BLINK * (X < 0)[:, None],
    "brows up": moved(up=7 * around(32, 92, 20, 10)),
    "smile": moved(out=4 * CORNERS, up=7 * CORNERS),
    "spread": moved(out=6 * CORNERS),
    "round": moved(out=-7 * CORNERS),
}


def found(names, order=(0, 1, 2), size=1.0):
    """The keys are only numbered."""
    keys = {f"Key {number}": name for number, name in enumerate(names)}
    points, opening = (size * each[:, order] for each in (np.column_stack([X, 0 * X, Z]), OPENING))
    face = FaceShapes(points, opening, keys, lambda key: size * SHAPES[keys[key]][:, order])
    lids = face.blink()
    shapes = lids, face.brows_up(lids), face.smile(), face.widening(1, ())[0], face.widening(-1, ())[0]
    return [" + ".join(keys[key] for key in each) for each in shapes]


@pytest.mark.parametrize(("order", "size"), [((0, 1, 2), 0.001), ((2, 0, 1), 1.0)])
def test_keys_without_names_are_told_apart_in_any_axes_and_units(order, size):
    assert found(SHAPES, order, size) == ["blink left + blink right", "brows up", "smile", "spread", "round"]


def test_nothing_stands_in_for_a_key_that_is_lacking():
    assert found(list(SHAPES)[:6]) == [""] * 5
