"""What holds a character's numbered drawings, and which numbers it has."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ....mapping.preset import FRAME, SEQUENCE, SHEET_KINDS, UV_WARP, Target
from ....mapping.sheets import likely_grid
from ..detect.inventory import texture_holders
from .grease_pencil import mouth_frames
from .materials import choosers, slot_materials
from .textures import chooser_of, placement_of

_MANY = 1000  # stands in for the number of drawings where nothing says it
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)")


def texture_sources(objects: Sequence[Object], kind: str) -> list[Target]:
    """A target without a drawing for each modifier or node of this kind."""
    by_name, found = {obj.name: obj for obj in objects}, []
    for holder in (holder for holder in texture_holders(objects) if holder.kind == kind):
        materials = {material.name: material for material in slot_materials(by_name[holder.object]) if material}
        for name in holder.names:
            nodes = [""] if kind == UV_WARP else list(choosers(materials[name], kind))
            found += [Target(name, kind, object=holder.object, node=node) for node in nodes]
    return found


def with_likely_grid(source: Target, obj: Object) -> Target:
    if source.kind not in SHEET_KINDS:
        return source
    return replace(source, grid=likely_grid(placement_of(chooser_of(source, obj), obj)))


def drawings_of(source: Target, obj: Object) -> list[Target]:
    """A target for each of its drawings, in order."""
    numbers: Sequence[int] = range(_MANY)
    if source.kind in SHEET_KINDS:
        numbers = range(source.grid[0] * source.grid[1])
    elif source.kind == SEQUENCE:
        numbers = _frames(chooser_of(source, obj).image) or range(1, _MANY)
    elif source.kind == FRAME:
        numbers = mouth_frames(obj)
    return [replace(source, value=number) for number in numbers]


def _frames(image: Any) -> Sequence[int]:
    """A movie's frames, or the numbers in the names of a sequence's files."""
    if image.source == "MOVIE":
        return range(1, image.frame_duration + 1)
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    if not (own := _NUMBERED.fullmatch(path.stem)):
        return []
    try:
        others = [_NUMBERED.fullmatch(file.stem) for file in path.parent.iterdir() if file.suffix == path.suffix]
    except OSError:
        return []
    return sorted({int(other[2]) for other in others if other and other.group(1, 3) == own.group(1, 3)})
