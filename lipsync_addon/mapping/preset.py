"""A preset: each viseme as a weighted mix of targets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..core.mouth.movements import MOVEMENTS
from ..core.phones import PHONE_ROWS
from ..core.visemes import TONGUE_UP, VISEMES

# Files store places in this list, so add only at its end.
ROWS = (*VISEMES, TONGUE_UP, *PHONE_ROWS, *MOVEMENTS)

# Kinds of target that blend...
SHAPE_KEY = "shape_key"
PROPERTY = "property"
POSE = "pose"
ACTION = "action"
JAW = "jaw"
# ...and kinds that switch from one drawing to the next.
INDEX = "index"
FRAME = "frame"
LAYER = "layer"
OBJECT = "object"
SHEET = "sheet"
UV_WARP = "uv_warp"
SEQUENCE = "sequence"
NODE_NUMBER = "node_number"
SHEET_KINDS = (SHEET, UV_WARP)
TEXTURE_KINDS = (*SHEET_KINDS, SEQUENCE, NODE_NUMBER)
NUMBERED_KINDS = (INDEX, FRAME, *TEXTURE_KINDS)
DRAWN_KINDS = (*NUMBERED_KINDS, LAYER, OBJECT)
KINDS = (SHAPE_KEY, PROPERTY, POSE, ACTION, JAW, *DRAWN_KINDS)
# Put before a kind that blends, once the target is found to pick a drawing. No preset holds it.
HELD = "held "
STEPPED_KINDS = (*DRAWN_KINDS, HELD + SHAPE_KEY, HELD + PROPERTY, HELD + POSE, HELD + ACTION)


class BonePose(NamedTuple):
    """A bone's transform relative to its rest position. The rotation is a quaternion, w first."""

    name: str
    location: tuple[float, ...] = (0.0, 0.0, 0.0)
    rotation: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0)
    scale: tuple[float, ...] = (1.0, 1.0, 1.0)


@dataclass(frozen=True)
class Target:
    """One thing that a viseme moves."""

    name: str
    kind: str = SHAPE_KEY
    weight: float = 1.0
    object: str = ""  # empty for every part of the character that has it
    bone: str = ""  # the bone that holds a custom property
    on_data: bool = False  # a custom property of the armature or mesh, not of its object
    value: int | None = None  # the index, the cell, or the frame of a drawing or an Action
    bones: tuple[BonePose, ...] = ()
    node: str = ""  # which of a material's nodes, where several would do
    grid: tuple[int, int] = (1, 1)  # a sprite sheet's columns and rows
    mouth_set: str = ""  # empty for a drawing that shows in every set


@dataclass(frozen=True)
class Signs:
    """How a family of rigs is recognised from its names."""

    at_least: int = 1  # how many of the preset's names one mesh must have
    needs: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    rank: int = 0  # where a mesh has several families, the lowest is driven
    partial: bool = False  # whether a few of its names will do when nothing else is found
    spellings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Preset:
    """Targets by viseme. With `signs` it describes a family of rigs; without, one rig by its exact names."""

    name: str
    visemes: Mapping[str, tuple[Target, ...]]
    signs: Signs | None = None
    # Rows of the rest of the face, by exact names. One that is left out is detected, and an empty one stays still.
    face: Mapping[str, tuple[Target, ...]] = field(default_factory=dict)
    plays_movements: bool = True  # if not, those rows are only kept, and `natural` plays the visemes

    def targets(self) -> Iterator[tuple[str, Target]]:
        return ((viseme, target) for viseme, targets in self.visemes.items() for target in targets)

    def with_targets(self, pairs: list[tuple[str, Target]]) -> "Preset":
        """The same mapping of the mouth, with these (viseme, target) pairs in place of its own."""
        return replace(gathered(self.name, pairs), plays_movements=self.plays_movements)


def gathered(name: str, pairs: list[tuple[str, Target]]) -> Preset:
    """The preset of these (viseme, target) pairs, each once."""
    visemes: dict[str, tuple[Target, ...]] = {}
    for viseme, target in dict.fromkeys(pairs):
        visemes[viseme] = (*visemes.get(viseme, ()), target)
    return Preset(name, visemes)
