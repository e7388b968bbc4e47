"""Reads what the artist has a face do under a line, and how far that parts its lips."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.messages import LipSyncError
from ...core.mouth.movements import JAW_OPEN, JAW_SEALED, PRESS
from ...mapping.retarget import Address, Channel, Rig
from ...pipeline.lip_seal import Expression, Shape
from ..keys import obstacles
from ..keys.actions import animation, current_layer
from ..rig.control import GROUP, shape_key_control
from ..rig.detect.measuring import Face, key_offsets, rest_points
from ..rig.drivers import driver_of

# Of a shape key's furthest movement. One that does more elsewhere, such as a build of body, is no expression.
_ON_THE_LIPS = 0.2


def read_expression(rig: Rig, own: Callable[[Address], Floats], parts: Mapping[Any, Any], nla: bool) -> Expression:
    """`own` gives a number's value on each frame, and `parts` has an object for each owner of animation."""
    face: Face | None = rig.face()
    if face is None:
        return Expression(own)
    keys, gaps = face.obj.data.shape_keys, face.landmarks.gaps
    shapes = [shape for key in keys.key_blocks[1:] if (shape := _shape(face, key, own, parts, nla))]
    if not shapes:
        return Expression(own)
    closed = gaps(rest_points(face.obj) + face.offsets(PRESS if PRESS in face.rows else "PP"))
    sealing = gaps(face.offsets(JAW_OPEN) - face.offsets(JAW_SEALED)) * (JAW_SEALED in face.rows)
    return Expression(own, shapes, (-closed).clip(0), sealing)


def _shape(face: Face, key: Any, own: Callable[[Address], Floats], parts: Mapping[Any, Any], nla: bool) -> Shape | None:
    values = own(_address(key))
    if key.mute or not values.any() or driver_of(shape_key_control(face.obj, key)):
        return None
    offsets = key_offsets(face.obj, key)
    gaps, furthest = face.landmarks.gaps(offsets), np.abs(offsets).max() * np.abs(face.landmarks.down).max()
    if not np.abs(gaps).max() > _ON_THE_LIPS * furthest:
        return None
    alike = (owner.key_blocks.get(key.name) for owner in parts if hasattr(owner, "key_blocks"))
    yielding = {
        _address(each): (Channel(GROUP, 0.0, each.slider_min, each.slider_max), own(_address(each)))
        for each in filter(None, alike)
        if _is_free(each, parts[each.id_data], nla)
    }
    return Shape(gaps, values, yielding if _address(key) in yielding else {})


def _is_free(key: Any, part: Any, nla: bool) -> bool:
    """Whether a shape key can take keys. An expression must never be why a bake is refused."""
    name, current, data = _address(key)[1:], current_layer(key.id_data), animation(key.id_data)
    if driver_of(shape_key_control(part, key)):
        return False
    if not (current and data and name in current.curves):
        return True
    try:
        obstacles.check_unlocked(current, [name], part)
        obstacles.check_plays(current, [name], part)
    except LipSyncError:
        return False
    return not nla and data.action_influence == 1 and data.action_blend_type == "REPLACE"


def _address(key: Any) -> Address:
    return Address(key.id_data, key.path_from_id("value"), 0)
