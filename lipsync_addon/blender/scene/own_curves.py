"""Reads the artist's own animation from its keys, without the keys of any bake and whatever frame is shown."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...keys import keyframes as k
from ...keys.record import CurveName, Record
from ...mapping.retarget import Address
from ..keys import points
from ..keys.actions import Layer, animation, layers


def playing_curves(players: Iterable[Any]) -> Iterator[Any]:
    """The F-Curves of NLA strips, of the strips in meta strips, or of an ID's current Action."""
    for player in (player for player in players if not getattr(player, "mute", False)):
        if player.action and player.action_slot:
            curves = Layer(player.action, player.action_slot).curves.values()
            yield from (curve for curve in curves if not curve.mute and not curve.is_empty)
        yield from playing_curves(getattr(player, "strips", ()))


def indirect_curves(data: Any) -> list[Any]:
    """The drivers and the NLA's curves, whose result only Blender can work out."""
    strips = (strip for track in data.nla_tracks if data.use_nla and not track.mute for strip in track.strips)
    return [*(driver for driver in data.drivers if not driver.mute), *playing_curves(strips)]


class OwnCurves:
    def __init__(
        self, record_of: Callable[[Layer, Any], Record | None], unanimated: Callable[[Address], float]
    ) -> None:
        """`record_of` gives the record on an owner's layer, taken apart."""
        self._record_of, self._unanimated = record_of, unanimated
        self._layers = cache(lambda owner: [(layer, layer.curves) for layer in layers(owner)])
        self._own_keys = cache(self._read_own_keys)
        self.animated = cache(animated_names)

    def values(self, address: Address, frames: Floats) -> Floats:
        """The topmost of the artist's own curves that plays, or else the value without any."""
        keys, slid, base = self._own_keys(address)
        return k.evaluate(keys, frames - slid) if len(keys) else np.full(len(frames), base)

    def keys(self, address: Address) -> Floats:
        """On the frames where they play."""
        keys, slid, _ = self._own_keys(address)
        return k.retimed(keys, 1, slid) if slid else keys

    def _read_own_keys(self, address: Address) -> tuple[Floats, float, float]:
        """The keys, how far their strip has slid, and the value without them."""
        name, topmost, slid, base = address[1:], k.NONE, 0.0, None
        for layer, curves in self._layers(address.owner):
            record = self._record_of(layer, address.owner)
            if record and name in record.curves:
                keys = record.curves[name].own
                if base is None and not record.relative:
                    base = record.curves[name].base
            else:
                keys = points.read(curves[name]) if name in curves and not curves[name].mute else k.NONE
            if len(keys):
                topmost, slid = keys, layer.slid
        if base is None and name in self.animated(address.owner):
            # Its present value is that of the playhead's frame, so it counts as at rest.
            base = float(address.path.endswith("scale") or (address.path.endswith("quaternion") and not address.item))
        return topmost, slid, self._unanimated(address) if base is None else base


def animated_names(owner: Any) -> set[CurveName]:
    data = animation(owner)
    curves = (*indirect_curves(data), *playing_curves([data])) if data else ()
    return {(curve.data_path, curve.array_index) for curve in curves}
