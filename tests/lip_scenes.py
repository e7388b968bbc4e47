"""A mesh that is only a pair of lips, with shape keys whose sizes are known."""

import bpy
import numpy as np
from rig_scenes import add, evaluated, over

from lipsync_addon.core.mouth.poses import TYPICAL_LIPS

ACROSS = np.linspace(-1, 1, 9)
HEIGHTS = (8, 0.1, -0.1, -8)  # millimetres: the upper lip's two edges, then the lower lip's
UPPER, LOWER, LEFT, MIDDLE, RIGHT = 1, 2, 0, 4, 8
# How far each key lowers the lower lip, widens the mouth and raises the upper lip.
VISEMES = {f"viseme_{name}": (*lips, 0) for name, lips in TYPICAL_LIPS.items()} | {"viseme_PP": (-0.5, 1, 0)}
ARKIT = {"jawOpen": (34, -5, 0), "mouthClose": (-34, 5, 0), "mouthPucker": (0, -9, 0), "mouthFunnel": (7, -4, 7)}
ARKIT |= {"mouthRollLower": (-3, 0, 0), "mouthShrugUpper": (0, 0, 4)}
for side in ("Left", "Right"):
    ARKIT |= {f"mouthStretch{side}": (0, 5, 0), f"mouthLowerDown{side}": (2, 0, 0), f"mouthUpperUp{side}": (0, 0, 2.5)}


def lips(name, keys, size=1.0, parent=None):
    """A mouth 50 mm wide. `size` multiplies all its shapes."""
    x, z = np.meshgrid(ACROSS, HEIGHTS)
    arch = 1 - x**2
    points = np.stack([25 * x, -8 * arch, z * arch], axis=-1) / 1000
    data = bpy.data.meshes.new(name)
    quads = [(at, at + 1, at + 10, at + 9) for row in (0, 2) for at in range(9 * row, 9 * row + 8)]
    data.from_pydata(points.reshape(-1, 3), [], quads)
    obj = add(name, data, parent)
    obj.shape_key_add(name="Basis")
    for key, (lower, wider, upper) in keys.items():
        offsets = np.stack([wider * x / 2, wider * arch / 3, arch * np.where(z > 0, upper, -lower)], axis=-1)
        block = obj.shape_key_add(name=key, from_mix=False)
        block.data.foreach_set("co", (points + size * offsets / 1000).ravel())
        block.value = 0
    return obj


def measured(obj, frames):
    """The gap between the lips on each frame, and the change of their width, in millimetres."""

    def look():
        points = np.array([vertex.co for vertex in evaluated(obj).data.vertices]).reshape(4, 9, 3) * 1000
        return points[UPPER, MIDDLE, 2] - points[LOWER, MIDDLE, 2], points[UPPER, RIGHT, 0] - points[
            UPPER, LEFT, 0
        ] - 50

    return np.array(over(frames, look)).T
