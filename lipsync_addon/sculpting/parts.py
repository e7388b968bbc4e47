"""The parts of a face that Make Face makes, any of which can be left out."""

from ..core.arkit import BLEND_SHAPES
from ..core.face import HEAD_KEYS
from ..core.visemes import SHAPES

PART_SHAPES = {
    "visemes": SHAPES,
    "mouth": tuple(name for name in BLEND_SHAPES if not name.startswith(("eye", "brow"))),
    "eyes": tuple(name for name in BLEND_SHAPES if name.startswith("eye")),
    "brows": tuple(name for name in BLEND_SHAPES if name.startswith("brow")),
    "neck": tuple(HEAD_KEYS.values()),
}
PARTS = (*PART_SHAPES, "cut", "inside")
SIZES = (0.25, 2.0)
