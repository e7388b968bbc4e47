"""The values that the artist has set without keys, as against those that removed baked keys left behind."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

from bpy.types import Scene

from ...core.arrays import Floats
from ...keys.record import CurveName, Record
from ...keys.unrecorded import left_behind
from ...mapping.retarget import Address
from ..keys import records
from ..keys.actions import layers
from ..rig.additions import own_value
from ..values import get_value, has_value
from .sources import fps_of, key_rate_of


class Sliders:
    def __init__(self, scene: Scene, rests: Mapping[Address, Sequence[float]], places: Sequence[records.Place]) -> None:
        """`rests` has each baked number's value without keys, and its keys' range. `places` hold its records."""
        self.scene, self.rests, self.places = scene, dict(rests), places
        self._keyed = cache(lambda owner: {name for layer in layers(owner) for name in layer.keyed})

    def value(self, address: Address) -> float:
        if (own := own_value(*address)) is not None:
            return own
        return self.rests[address][0] if address in self._left_behind else get_value(*address)

    def under(self, record: Record) -> Record:
        """Where the artist has deleted a curve and then set its slider, the speech goes on top of that."""
        emptied = (Address(record.owner, *name) for name, curve in record.curves.items() if not len(curve.now))
        free = (each for each in emptied if each in self.rests and each[1:] not in self._keyed(each.owner))
        curves = {each[1:]: replace(record.curves[each[1:]], base=self.value(each)) for each in free}
        return record if record.relative else replace(record, curves={**record.curves, **curves})

    @cached_property
    def _left_behind(self) -> set[Address]:
        free = (each for each in self.rests if each[1:] not in self._keyed(each.owner) and has_value(*each))
        values, found = {each: get_value(*each) for each in free}, set[Address]()
        changed = [each for each, value in values.items() if abs(value - self.rests[each][0]) > 1e-6]
        removed: dict[CurveName, list[Floats]] = defaultdict(list)
        for place in self.places if changed else ():
            for name, keys in records.last_played(place, key_rate_of(self.scene)).items():
                removed[name].append(keys)
        for owner in {each.owner for each in changed}:
            if curves := {each: removed[each[1:]] for each in values if each.owner == owner and each[1:] in removed}:
                found |= left_behind(values, curves, key_rate_of(self.scene) / fps_of(self.scene))
        # With the Action deleted only the keys' range is known, and that people type round numbers.
        for each in (each for each in changed if each[1:] not in removed):
            value, (_, low, high) = values[each], self.rests[each]
            if value == high or (low <= value < high and round(value, 6) != round(value, 3)):
                found.add(each)
        return found
