"""Tells the controls that pick a drawing. Between two of their values lies a third drawing, not a mix of the two."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from bpy.types import FCurve, Object, PoseBone

from .. import drivers
from ..control import Control

_ROUNDS = re.compile(r"\b(round|floor|ceil|int|trunc|fmod)\s*\(|//|%")
_SHOWS_A_DRAWING = re.compile(r"(\.offset|\.inputs\[1\]\.default_value)$")


def picks_a_drawing(controls: Collection[Control], objects: Sequence[Object]) -> bool:
    """Whether any of the controls does so, by itself or through drivers."""
    if any(_is_stepped(control.owner, control.data_path) or _warps_uvs(control, objects) for control in controls):
        return True
    reached = {_spot(control.owner, control.data_path) for control in controls}
    waiting = [(curve, set(_read_by(curve))) for curve in drivers.all_drivers(objects)] if controls else []
    while driven := [curve for curve, read in waiting if read & reached]:
        if any(_steps(curve) or _is_stepped(curve.id_data, curve.data_path) for curve in driven):
            return True
        waiting = [(curve, read) for curve, read in waiting if not read & reached]
        reached |= {_spot(curve.id_data, curve.data_path) for curve in driven}
    return False


def _spot(owner: Any, path: str) -> tuple[Any, str]:
    """A property, whichever of its numbers and rotation modes is meant, and whichever ID it is reached from."""
    for step in ("data", "shape_keys"):
        if path.startswith((f"{step}.", f"{step}[")):
            owner, path = getattr(owner, step, None), path.removeprefix(step).removeprefix(".")
    return owner, re.sub(r"rotation_\w+$", "rotation", re.sub(r"(\[\d\]|\.[xyzw])$", "", path))


def _read_by(curve: FCurve) -> Iterator[tuple[Any, str]]:
    for variable in curve.driver.variables if curve.driver else ():
        for target in variable.targets:
            if variable.type == "SINGLE_PROP":
                yield _spot(target.id, target.data_path)
                continue
            pose = getattr(target.id, "pose", None)
            bone = pose and pose.bones.get(target.bone_target)
            prefix = f"{bone.path_from_id()}." if bone else ""
            yield from ((target.id, prefix + name) for name in ("location", "rotation", "scale"))


def _steps(curve: FCurve) -> bool:
    driver, keys = curve.driver, curve.keyframe_points[:-1]
    return (
        bool(driver and driver.type == "SCRIPTED" and _ROUNDS.search(driver.expression))
        or (bool(keys) and all(key.interpolation == "CONSTANT" for key in keys))
        or any(modifier.type == "STEPPED" for modifier in curve.modifiers)
    )


def _is_stepped(owner: Any, path: str) -> bool:
    """A whole number, a switch, a choice from a list, or the offset of a texture."""
    try:
        value = owner.path_resolve(path)
    except ValueError:
        return False
    if not _SHOWS_A_DRAWING.search(path):
        return isinstance(value, int | str)
    place = owner.path_resolve(path, False).data
    return getattr(place, "node", place).type in ("MAPPING", "UV_WARP", "GREASE_PENCIL_TIME")


def _warps_uvs(control: Control, objects: Sequence[Object]) -> bool:
    bone = control.place.name if isinstance(control.place, PoseBone) else ""
    warps: Any = (modifier for obj in objects for modifier in obj.modifiers if modifier.type == "UV_WARP")
    return not control.data_path.endswith("]") and any(
        (control.owner, bone) in ((warp.object_from, warp.bone_from), (warp.object_to, warp.bone_to)) for warp in warps
    )
