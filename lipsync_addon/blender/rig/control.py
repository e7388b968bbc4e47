"""One number on a rig that keys can be put on."""

import math
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import ID, Object, PoseBone, ShapeKey

from .drawings.materials import node_trees

GROUP = "Lip Sync"
# Stands for a bone's rotation in whatever mode: its three numbers are a rotation vector.
ROTATION = "rotation"
# Blender gives a property without limits a range beyond this.
_UNLIMITED = 1e4


@dataclass(frozen=True)
class Control:
    """Equal to any other Control of the same number."""

    owner: ID
    data_path: str
    index: int
    user: Object = field(compare=False)
    place: Any = field(compare=False)  # the shape key, bone or other struct that has the number
    name: str = field(compare=False)  # as users know it
    low: float = field(default=-math.inf, compare=False)
    high: float = field(default=math.inf, compare=False)
    rest: float = field(default=0.0, compare=False)
    full: float = field(default=1.0, compare=False)  # its value at a weight of 1

    @property
    def is_rotation(self) -> bool:
        return self.data_path.endswith(f".{ROTATION}")

    @property
    def group(self) -> str:
        return self.place.name if isinstance(self.place, PoseBone) else GROUP


def owners_of(part: Object) -> tuple[Any, ...]:
    """What can hold a part's animation, or None. Files store places in this list, so add only at its end."""
    return part, part.data, getattr(part.data, "shape_keys", None), *node_trees(part)


def animated_ids(part: Object) -> list[ID]:
    return list(dict.fromkeys(filter(None, owners_of(part))))


def has_keys(control: Control) -> bool:
    data: Any = getattr(control.owner, "animation_data", None)
    players = [data, *(strip for track in data.nla_tracks for strip in track.strips)] if data else []
    bags = (
        strip.channelbag(player.action_slot)
        for player in players
        if player.action and player.action_slot
        for layer in player.action.layers
        for strip in layer.strips
    )
    return any(bag and bag.fcurves.find(control.data_path, index=control.index) for bag in bags)


def shape_key_control(user: Object, key: ShapeKey) -> Control:
    low, high = key.slider_min, key.slider_max
    keys: Any = key.id_data
    return Control(keys, key.path_from_id("value"), 0, user, key, key.name, low, high, min(max(0, low), high))


def property_control(user: Object, place: Any, name: str) -> Control:
    """A custom property. A weight of 1 is the top of its slider, or 1 where the slider has no top."""
    limits = place.id_properties_ui(name).as_dict()
    low = max(limits.get("min", 0), limits.get("soft_min", 0))
    high = min(limits.get("max", 1), limits.get("soft_max", 1))
    path = ("" if isinstance(place, ID) else place.path_from_id()) + f'["{bpy.utils.escape_identifier(name)}"]'
    full = high if 0 < high < _UNLIMITED else 1.0
    return Control(place.id_data, path, 0, user, place, name, low, high, min(max(0, low), high), full)


def attribute_control(user: Object, place: Any, attribute: str, index: int = 0) -> Control:
    """A built-in property, such as a bone's location or an object's visibility."""
    path = attribute if isinstance(place, ID) else f"{place.path_from_id()}.{attribute}"
    return Control(place.id_data, path, index, user, place, place.name, rest=float(attribute == "scale"))


def rotation_attribute(mode: str) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(mode, "rotation_euler")
