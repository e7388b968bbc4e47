"""Decides how each number of a rig gets the sliders' motion, so that the artist can still key it."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from bpy.types import PoseBone, ShapeKey

from ...core.messages import Message
from ...mapping.retarget import Address
from ..keys.actions import layers, owners_of
from ..rig.additions import is_added_driver
from ..rig.control import shape_key_control
from ..rig.drivers import response

_TRANSFORMS = ("location", "scale", "rotation_euler", "rotation_quaternion", "rotation_axis_angle")


class Way(Enum):
    ADDED_KEY = auto()  # a driven copy of the shape key adds to it
    CONSTRAINT = auto()  # a constraint adds the pose of a driven bone of the board
    TWIN = auto()  # it is driven, and a mesh without vertices plays the artist's own keys for the driver to add
    DRIVEN = auto()  # it is driven, from the value that it had


class Outlet(NamedTuple):
    """It is reached through its part, since claiming its owner may put a copy in the place of that."""

    part: Any
    role: int  # the owner's place in `owners_of`
    path: str
    way: Way
    followers: Sequence[tuple[Any, str]] = ()  # the parts and paths of shape keys that are driven by this one alone


def outlet_for(
    address: Address, part: Any, parts: Mapping[Any, Any], readers: Mapping[Any, Sequence[Any]]
) -> Outlet | Message:
    """Or else why there can be none. `readers` has the drivers that read each shape key's or bone's own values."""
    owner, path, _ = address
    place, role = owner.path_resolve(path, False).data, owners_of(part).index(owner)
    name = {"name": getattr(place, "name", path), "object": part.name}
    if part.mode == "EDIT":
        return Message("Leave Edit Mode first: the controls add to '{object}'", object=part.name)
    if isinstance(place, PoseBone) and path.rpartition(".")[2] in _TRANSFORMS and place not in readers:
        return Outlet(part, role, path, Way.CONSTRAINT)
    is_mesh_key = isinstance(place, ShapeKey) and part.type == "MESH"
    if (
        is_mesh_key
        and _is_local(part.data)
        and all(_is_copied(each, parts, readers) for each in readers.get(place, ()))
    ):
        followers = [(parts[curve.id_data], curve.data_path) for curve in readers.get(place, ())]
        return Outlet(part, role, path, Way.ADDED_KEY, followers)
    if _loses_drivers(part, role):
        return Message(
            "Blender would lose the drivers on the linked '{object}': bake it with Controls in its own file first, or "
            "turn off Controls",
            object=part.name,
        )
    drivers = owner.animation_data.drivers if owner.animation_data else ()
    has_own = any(curve.data_path == path and curve.mute and not is_added_driver(curve) for curve in drivers)
    has_own |= not is_mesh_key and any(
        each == path for layer in layers(owner) for each, _ in layer.keyed - _baked(layer)
    )
    if has_own or path.endswith("axis_angle"):
        return Message("The controls cannot add to your own '{name}' of '{object}': turn off Controls", **name)
    return Outlet(part, role, path, Way.TWIN if is_mesh_key else Way.DRIVEN)


def _baked(layer: Any) -> set[tuple[str, int]]:
    """The curves that hold no key of the artist's."""
    return {
        name for name, curve in layer.curves.items() if all(key.type == "GENERATED" for key in curve.keyframe_points)
    }


def _is_local(data: Any) -> bool:
    return not (data.library or data.override_library)


def _is_copied(curve: Any, parts: Mapping[Any, Any], readers: Mapping[Any, Sequence[Any]]) -> bool:
    """Whether a driver sets a shape key from one other, so that a copy of it can follow the copy of that."""
    part = parts.get(curve.id_data)
    if not part or part.type != "MESH" or part.mode == "EDIT" or not _is_local(part.data):
        return False
    try:
        key = curve.id_data.path_resolve(curve.data_path, False).data
        is_simple = isinstance(key, ShapeKey) and key not in readers and len(curve.driver.variables) == 1
        return is_simple and response(curve, shape_key_control(part, key))(0) == 0
    except ValueError:
        return False


def _loses_drivers(part: Any, role: int) -> bool:
    """An override keeps new drivers only where what it overrides has no animation data at all."""
    if role > 2:  # a material, which is copied
        return False
    holder = part.data if role else part
    linked = holder.override_library.reference if holder.override_library else holder if holder.library else None
    return bool(linked and (linked.shape_keys if role == 2 else linked).animation_data)
