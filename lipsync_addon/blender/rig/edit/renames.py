"""Follows a character's objects, shape keys, bones, layers and materials through renaming. They have no lasting ids."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import bpy
from bpy.types import Object

from ....mapping.names import unnumbered
from ....mapping.preset import FRAME, JAW, LAYER, OBJECT, SHAPE_KEY, TEXTURE_KINDS, UV_WARP, Preset, Target
from ..detect.inventory import drawing_layers, shape_keys
from ..drawings.materials import slot_materials

_IN_PATH = re.compile(r'(key_blocks|bones|layers|modifiers)\["((?:[^"\\]|\\.)*)"\]')
_KINDS = {"key_blocks": SHAPE_KEY, "bones": JAW, "layers": LAYER, "modifiers": UV_WARP}
_MATERIAL = "material"


def identity(part: Object) -> dict[str, Any]:
    return {"name": part.name, "data": part.data and part.data.name}


def names_of(part: Object) -> dict[str, Any]:
    keys, layers = shape_keys(part), drawing_layers(part)
    return identity(part) | {
        SHAPE_KEY: keys.key_blocks.keys() if keys else [],
        JAW: part.pose.bones.keys() if part.pose else [],
        LAYER: layers.keys() if layers else [],
        UV_WARP: [modifier.name for modifier in part.modifiers if modifier.type == "UV_WARP"],
        _MATERIAL: [material.name for material in slot_materials(part) if material],
    }


def same_parts(earlier: Sequence[Mapping[str, Any]], parts: Sequence[Object]) -> list[tuple[Object, Mapping[str, Any]]]:
    """Each earlier part with the object that has its name, or else its data's name, or else is the only one left.

    In a copy of the character, the names end in other numbers.
    """
    pairs, left = [], list(earlier)
    free = dict.fromkeys(parts)
    spellings: list[Callable[[str], str]] = [str, unnumbered]
    for name_of, field in product(spellings, ("name", "data")):
        named = {name_of(str(identity(part)[field])): part for part in reversed(free)}
        for entry in list(left):
            if (part := named.pop(name_of(str(entry[field])), None)) is not None:
                pairs.append((part, entry))
                left.remove(entry)
                del free[part]
    return [*pairs, (next(iter(free)), left[0])] if len(left) == len(free) == 1 else pairs


class Renames:
    """A name that has gone was renamed if a new one stands in its place in the list."""

    def __init__(self, earlier: Sequence[Mapping[str, Any]], parts: Sequence[Object]) -> None:
        self.objects: dict[str, str] = {}
        self.names: dict[tuple[str, str, str], str] = {}  # by the object's present name, the kind and the old name
        for part, before in same_parts(earlier, parts):
            if part.name != before["name"]:
                self.objects[before["name"]] = part.name
            now = names_of(part)
            for kind in before.keys() & {*_KINDS.values(), _MATERIAL}:
                gone, come = set(before[kind]) - set(now[kind]), set(now[kind]) - set(before[kind])
                pairs = zip(before[kind], now[kind], strict=False)
                self.names |= {(part.name, kind, old): new for old, new in pairs if old in gone and new in come}

    def __bool__(self) -> bool:
        return bool(self.objects or self.names)

    def in_path(self, part: Object, path: str) -> str:
        def renamed(found: re.Match[str]) -> str:
            name = bpy.utils.unescape_identifier(found[2])
            name = self.names.get((part.name, _KINDS[found[1]], name), name)
            return f'{found[1]}["{bpy.utils.escape_identifier(name)}"]'

        return _IN_PATH.sub(renamed, path) if self.names else path

    def in_mapping(self, mapping: Preset) -> Preset:
        return mapping.with_targets([(viseme, self._in_target(target)) for viseme, target in mapping.targets()])

    def _in_target(self, target: Target) -> Target:
        part = self.objects.get(target.object, target.object)
        names = self.objects if target.kind in (OBJECT, FRAME) else {}
        kind = _MATERIAL if target.kind in TEXTURE_KINDS and target.kind != UV_WARP else target.kind
        name = self.names.get((part, kind, target.name)) or names.get(target.name, target.name)
        bones = tuple(bone._replace(name=self.names.get((part, JAW, bone.name), bone.name)) for bone in target.bones)
        return replace(
            target, name=name, object=part, bone=self.names.get((part, JAW, target.bone), target.bone), bones=bones
        )
