"""Follows a driver back to the control that an animator would key, and works out what to set that to."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID, DriverTarget, DriverVariable, FCurve, Object, PoseBone, ShapeKey

from ...core.messages import Message
from ...mapping.driver_expressions import calculate
from .additions import is_added_driver
from .control import (
    ROTATION,
    Control,
    animated_ids,
    attribute_control,
    property_control,
    rotation_attribute,
    shape_key_control,
)
from .detect.inventory import shape_keys

_PATH = re.compile(
    r'(?P<place>.*?)(?:\["(?P<custom>(?:[^"\\]|\\.)*)"\]'
    r"|\.?(?P<attribute>value|location|scale|rotation_euler)(?:\[(?P<index>\d)\]|\.(?P<axis>[xyz]))?)"
)
_ITEM = re.compile(r"(\[\d\]|\.[wxyz])$")
_TRANSFORMS = {"LOC": "location", "ROT": "rotation_euler", "SCALE": "scale"}
_STEPS = [sign * 1e-4 * 1.5**power for power in range(42) for sign in (1, -1)]


def _drivers(owner: Any) -> Any:
    return owner.animation_data.drivers if owner.animation_data else None


def all_drivers(objects: Sequence[Object]) -> list[FCurve]:
    curves = (curve for obj in objects for owner in animated_ids(obj) for curve in _drivers(owner) or ())
    return list(filter(_is_the_rigs, curves))


def _is_the_rigs(curve: FCurve) -> bool:
    return not curve.mute and not is_added_driver(curve)


def readers(objects: Sequence[Object]) -> dict[Any, list[FCurve]]:
    """By shape key or bone, the drivers that read its own values, as they are before any constraint."""
    found = defaultdict(list)
    for curve in dict.fromkeys(all_drivers(objects)):
        variables: Any = curve.driver.variables if curve.driver else ()
        for kind, target in ((each.type, each.targets[0]) for each in variables if each.targets[0].id):
            with suppress(ValueError, AttributeError, KeyError):
                if kind == "TRANSFORMS" and target.transform_space == "TRANSFORM_SPACE":
                    found[target.id.pose.bones[target.bone_target]].append(curve)
                elif kind == "SINGLE_PROP" and not target.data_path.endswith('"]'):
                    found[target.id.path_resolve(_ITEM.sub("", target.data_path), False).data].append(curve)
    return {place: curves for place, curves in found.items() if curves}


def targets_of(curves: Iterable[FCurve]) -> list[DriverTarget]:
    """All that the drivers read."""
    drivers = (curve.driver for curve in curves if curve.driver)
    return [target for driver in drivers for variable in driver.variables for target in variable.targets]


def outside_controllers(objects: Sequence[Object]) -> list[Object]:
    """The other objects that their drivers read, directly or through each other."""
    found, newest = dict.fromkeys(objects), list(objects)
    while newest:
        read = (target.id for target in targets_of(all_drivers(newest)))
        newest = list(dict.fromkeys(each for each in read if isinstance(each, Object) and each not in found))
        found |= dict.fromkeys(newest)
    return list(found)[len(objects) :]


def driver_of(control: Control) -> FCurve | None:
    if not (drivers := _drivers(control.owner)):
        return None
    if control.is_rotation:
        path = control.place.path_from_id(rotation_attribute(control.place.rotation_mode))
        curves = [drivers.find(path, index=index) for index in range(4)]
    else:
        curves = [drivers.find(control.data_path, index=control.index)]
    return next((curve for curve in curves if curve and _is_the_rigs(curve)), None)


def obstacle(control: Control) -> Message:
    return Message(
        "'{name}' of '{object}' is set by a driver: map the controls that drive it, or remove the driver",
        name=control.name,
        object=control.user.name,
    )


def inputs(curve: FCurve, objects: Sequence[Object]) -> list[Control | None]:
    """The control behind each variable of a driver; None for one that is no plain control among `objects`."""
    return [_input(variable, objects) for variable in curve.driver.variables] if curve.driver else []


def _input(variable: DriverVariable, objects: Sequence[Object]) -> Control | None:
    target = variable.targets[0]
    source: Any = target.id
    if variable.type == "SINGLE_PROP" and source:
        return control_at(source, target.data_path, objects)
    if variable.type == "TRANSFORMS" and source:
        bone = source.pose.bones.get(target.bone_target) if source.pose else None
        kind, _, axis = target.transform_type.partition("_")
        is_local = target.transform_space != "WORLD_SPACE" or not (bone or source.parent)
        if is_local and axis in ("X", "Y", "Z") and not (kind == "ROT" and target.rotation_mode == "QUATERNION"):
            path = (bone or source).path_from_id(_TRANSFORMS[kind])
            return control_at(source, f"{path}.{axis.lower()}", objects)
    return None


def control_at(root: Any, data_path: str, objects: Sequence[Object]) -> Control | None:
    """The shape key, custom property or transform that a data path leads to."""
    if not (path := _PATH.fullmatch(data_path)):
        return None
    try:
        place = root.path_resolve(path["place"]) if path["place"] else root
        owner = place.id_data
    except (ValueError, AttributeError):
        return None
    user = next((obj for obj in objects if owner in animated_ids(obj)), None) or free_controller(owner)
    if user is None:
        return None
    if path["custom"] is not None:
        name = bpy.utils.unescape_identifier(path["custom"])
        with suppress(TypeError):
            return property_control(user, place, name) if isinstance(place.get(name), int | float) else None
    elif isinstance(place, ShapeKey):
        return shape_key_control(user, place)
    elif isinstance(place, Object | PoseBone) and (path["index"] or path["axis"]):
        index = int(path["index"]) if path["index"] else "xyz".index(path["axis"])
        if path["attribute"] == "rotation_euler" and isinstance(place, PoseBone):
            return attribute_control(user, place, ROTATION, index)
        if path["attribute"] != "rotation_euler" or rotation_attribute(place.rotation_mode) == "rotation_euler":
            return attribute_control(user, place, path["attribute"], index)
    return None


def free_controller(owner: ID) -> Object | None:
    """An object outside the character, such as a board of sliders, unless it is part of another character."""
    if not isinstance(owner, Object) or shape_keys(owner):
        return None
    has_body = any(
        shape_keys(obj) and (obj.find_armature() == owner or obj.parent == owner) for obj in bpy.data.objects
    )
    return None if has_body else owner


def response(curve: FCurve, driven: Control) -> Callable[[float], float]:
    """What a driver with one variable makes of that variable's value. It may raise ValueError."""
    driver: Any = curve.driver
    name = driver.variables[0].name
    try:
        tree = ast.parse(driver.expression.strip() if driver.type == "SCRIPTED" else "value", mode="eval").body
    except SyntaxError as error:
        raise ValueError(driver.expression) from error

    def respond(value: float) -> float:
        try:
            result = float(calculate(tree, {name if driver.type == "SCRIPTED" else "value": value}))
        except (ArithmeticError, TypeError) as error:
            raise ValueError(driver.expression) from error
        if curve.keyframe_points or curve.modifiers:
            result = curve.evaluate(result)
        return min(max(result, driven.low), driven.high)

    return respond


def setting_for(wanted: float, respond: Callable[[float], float], control: Control, start: float) -> float:
    """The value of `control` nearest to `start` at which the response is `wanted`, or as near to it as it gets."""
    direction = 1 if wanted >= respond(start) else -1
    tries = [start, *(min(max(start + step, control.low), control.high) for step in _STEPS)]
    reached = [direction * respond(value) for value in tries]
    goal = min(direction * wanted, max(reached)) - 1e-7
    near, far = start, next(value for value, result in zip(tries, reached, strict=True) if result >= goal)
    for _ in range(30):
        middle = (near + far) / 2
        near, far = (near, middle) if direction * respond(middle) >= goal else (middle, far)
    return round(far, 6)
