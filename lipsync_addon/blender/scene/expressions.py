"""Reads what the artist has a face do under a line, and how far that parts its lips."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.messages import LipSyncError
from ...core.mouth.movements import JAW_OPEN, JAW_SEALED, PRESS
from ...keys import keyframes as k
from ...keys.record import Record
from ...mapping.retarget import Address, Channel, Rig
from ...pipeline.lip_seal import Expression, Shape
from ..keys import obstacles, points
from ..keys.actions import Layer, animation, current_layer, layers
from ..rig.control import GROUP, shape_key_control
from ..rig.detect.measuring import Face, key_offsets, rest_points
from ..rig.drivers import driver_of

# Of a shape key's furthest movement. One that does more elsewhere, such as a build of body, is no expression.
_ON_THE_LIPS = 0.2


class Expressions:
    def __init__(
        self,
        parts: Mapping[Any, Any],
        records: Mapping[Layer, Record],
        unanimated: Callable[[Address], float],
        nla: bool,
    ) -> None:
        """`parts` has an object for each owner of animation. The `records` are taken apart."""
        self.parts, self.records, self.unanimated, self.nla = parts, records, unanimated, nla
        self._layers = cache(lambda owner: [(layer, layer.curves) for layer in layers(owner)])
        self._own_keys = cache(self._read_own_keys)

    def under(self, rig: Rig, frames: Floats, added: Mapping[Address, Floats]) -> Expression:
        def own(address: Address) -> Floats:
            return self.values(address, frames) + added.get(address, 0.0)

        face: Face | None = rig.face()
        if face is None:
            return Expression(own)
        keys, gaps = face.obj.data.shape_keys, face.landmarks.gaps
        shapes = [shape for key in keys.key_blocks[1:] if (shape := self._shape(face, key, own))]
        if not shapes:
            return Expression(own)
        closed = gaps(rest_points(face.obj) + face.offsets(PRESS if PRESS in face.rows else "PP"))
        sealing = gaps(face.offsets(JAW_OPEN) - face.offsets(JAW_SEALED)) * (JAW_SEALED in face.rows)
        return Expression(own, shapes, (-closed).clip(0), sealing)

    def _shape(self, face: Face, key: Any, own: Callable[[Address], Floats]) -> Shape | None:
        values = own(_address(key))
        if key.mute or not values.any() or driver_of(shape_key_control(face.obj, key)):
            return None
        offsets = key_offsets(face.obj, key)
        gaps, furthest = face.landmarks.gaps(offsets), np.abs(offsets).max() * np.abs(face.landmarks.down).max()
        if not np.abs(gaps).max() > _ON_THE_LIPS * furthest:
            return None
        alike = (owner.key_blocks.get(key.name) for owner in self.parts if hasattr(owner, "key_blocks"))
        yielding = {
            _address(each): (Channel(GROUP, 0.0, each.slider_min, each.slider_max), own(_address(each)))
            for each in filter(None, alike)
            if self._is_free(each)
        }
        return Shape(gaps, values, yielding if _address(key) in yielding else {})

    def values(self, address: Address, frames: Floats) -> Floats:
        """The topmost of the artist's own curves that plays, or else the value without any."""
        keys, slid, base = self._own_keys(address)
        return k.evaluate(keys, frames - slid) if len(keys) else np.full(len(frames), base)

    def is_keyed(self, address: Address) -> bool:
        """By the artist."""
        return bool(len(self._own_keys(address)[0]))

    def has_curve(self, address: Address) -> bool:
        return any(address[1:] in curves for _, curves in self._layers(address.owner))

    def _read_own_keys(self, address: Address) -> tuple[Floats, float, float]:
        """The keys, how far their strip has slid, and the value without them."""
        name, topmost, slid, base = address[1:], k.NONE, 0.0, None
        for layer, curves in self._layers(address.owner):
            record = self.records.get(layer)
            if record and name in record.curves:
                keys = record.curves[name].own
                if base is None and not record.relative:
                    base = record.curves[name].base
            else:
                keys = points.read(curves[name]) if name in curves and not curves[name].mute else k.NONE
            if len(keys):
                topmost, slid = keys, layer.slid
        return topmost, slid, self.unanimated(address) if base is None else base

    def _is_free(self, key: Any) -> bool:
        """Whether a shape key can take keys. An expression must never be why a bake is refused."""
        owner, name = key.id_data, _address(key)[1:]
        part, current, data = self.parts[owner], current_layer(owner), animation(owner)
        if driver_of(shape_key_control(part, key)):
            return False
        if not (current and data and name in current.curves):
            return True
        try:
            obstacles.check_unlocked(current, [name], part)
            obstacles.check_plays(current, [name], part)
        except LipSyncError:
            return False
        return not self.nla and data.action_influence == 1 and data.action_blend_type == "REPLACE"


def _address(key: Any) -> Address:
    return Address(key.id_data, key.path_from_id("value"), 0)
