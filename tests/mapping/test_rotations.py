"""Rotations without mathutils, held against it."""

import bpy  # noqa: F401  the wheel has mathutils only once this is imported
import numpy as np
import pytest
from mathutils import Quaternion

from lipsync_addon.mapping.rotations import in_mode


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_a_turn_about_all_three_axes_has_blenders_euler_angles(order):
    vector = (0.3, -0.5, 0.4)
    assert in_mode(np.array(vector)[:, None], order)[:, 0] == pytest.approx(
        Quaternion(vector).to_euler(order)[:], abs=1e-5
    )
