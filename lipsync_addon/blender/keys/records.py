"""Keeps a record on each slot of an Action that holds baked keys, and finds it again wherever the curves have gone."""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats
from ...keys import keyframes as k
from ...keys.marks import marks_of
from ...keys.record import Baked, Curve, CurveName, Record
from ...keys.resampled import find_by_shape
from ...upgrade import versions
from ..rig.additions import is_or_will_be
from ..values import read_all
from . import points
from .actions import Layer, layers

PROPERTY = "lipsync"
_OTHER_CURVES = 32  # that `Record.others` is taken from


class Place(NamedTuple):
    """Where a record is stored. Merge Animation and its kin move the slot away, and leave the record."""

    action: Any
    handle: str

    @classmethod
    def of(cls, layer: Layer) -> "Place":
        return cls(layer.action, str(layer.slot.handle))

    @property
    def stored(self) -> Any:
        if (records := self.action.get(PROPERTY)) is None:
            return None
        versions.check(records["version"], self.action.name)
        return records.get(self.handle)

    @property
    def layer(self) -> Layer | None:
        return next((Layer(self.action, slot) for slot in self.action.slots if str(slot.handle) == self.handle), None)

    def store(self, packed: Mapping[str, str] | None) -> None:
        action = self.action
        if packed:
            if action.get(PROPERTY) is None:
                action[PROPERTY] = {}
            action[PROPERTY]["version"], action[PROPERTY][self.handle] = versions.VERSION, packed
        elif (records := action.get(PROPERTY)) is not None:
            records.pop(self.handle, None)
            if list(records) == ["version"]:
                del action[PROPERTY]


class Found(NamedTuple):
    layer: Layer
    place: Place
    record: Record


def stored(layer: Layer) -> Any:
    """The layer's record as it is saved, or None."""
    return Place.of(layer).stored


def places_by_line() -> dict[str, list[Place]]:
    """Every record in the file, by the keys of its lines."""
    found = defaultdict(list)
    for action in bpy.data.actions:
        records = action.get(PROPERTY)
        for handle in records if records and records["version"] <= versions.VERSION else ():
            for line in versions.lines(records[handle]) if handle != "version" else ():
                found[line.key].append(Place(action, handle))
    return dict(found)


def unplayed(places: Iterable[Place], owners: Collection[bpy.types.ID]) -> list[Place]:
    """Those whose slots play on none of these IDs, and belong to no other."""
    played = {Place.of(layer) for owner in owners for layer in layers(owner)}
    left = ((place, place.layer) for place in dict.fromkeys(places) if place not in played)
    return [place for place, layer in left if not layer or set(layer.slot.users()) <= set(owners)]


def recorded_layers(owner: bpy.types.ID) -> list[Layer]:
    """Of NLA strips that play the same keys, those nearest to where they were baked. The others are the artist's."""
    found = list(filter(stored, layers(owner)))
    keys = [(stored(layer).get("lines"), stored(layer).get("curves") or layer.slot) for layer in found]
    nearest = {
        key: layer.slid for key, layer in sorted(zip(keys, found, strict=True), key=lambda each: -abs(each[1].slid))
    }
    return list(
        {Place.of(layer): layer for key, layer in zip(keys, found, strict=True) if layer.slid == nearest[key]}.values()
    )


def lines_in(layer: Layer) -> tuple[Baked, ...]:
    """Without reading any keys."""
    return versions.lines(stored(layer))


def find(owners: Iterable[bpy.types.ID], strays: Sequence[Place], fps: float, skim: bool = False) -> list[Found]:
    """The record of each layer: its own, or else the one among the `strays` whose lines are on its curves.

    With `skim`, one that is as it was baked and has no polish comes without its curves, which take long to read.
    """
    found, candidates, recorded = list[Found](), list[Found](), {owner: recorded_layers(owner) for owner in owners}
    changed = {
        each for some in recorded.values() for each in some if not skim or stored(each).get("digest") != _digest(each)
    }
    # The polish of one mesh's shapes reaches those of the others.
    polished = {
        line.key for layer in changed if skim and layer.slot.target_id_type == "KEY" for line in lines_in(layer)
    }
    for owner, some in recorded.items():
        for layer in some:
            if layer not in changed and not (
                owner.id_type == "KEY" and any(each.key in polished for each in lines_in(layer))
            ):
                found.append(Found(layer, Place.of(layer), Record(lines_in(layer), owner=owner, slid=_slid(layer))))
            else:
                found.append(load(Place.of(layer), layer, owner, fps))
        bare = [layer for layer in layers(owner) if not stored(layer)] if strays else []
        candidates += (load(place, layer, owner, fps) for layer in bare for place in strays)
    taken: set[object] = set()
    for each in sorted(candidates, key=lambda each: -_fit(each.record, each.place, fps)):
        if taken.isdisjoint(each[:2]) and _holds_lines(each.record):
            found.append(each)
            taken.update(each[:2])
    return found


def _fit(record: Record, place: Place, fps: float) -> float:
    """The head and the teeth have much the same curves, and only those that differ tell their records apart."""

    def likeness(curve: Curve) -> float:
        if not len(curve.now) or _has_mark(curve.now, curve.mark):
            return float(bool(len(curve.now)))
        now, written = ([keys[:, k.VALUE].min(), keys[:, k.VALUE].max()] for keys in (curve.now, curve.written))
        return 0.9 - min(float(abs(np.subtract(now, written)).sum()) / curve.channel.travel, 0.3)

    return 2 * sum(map(likeness, record.curves.values())) - len(unpacked(place, fps).curves)


def _holds_lines(record: Record) -> bool:
    has_marks = any(curve.mark >= 0 and _has_mark(curve.now, curve.mark) for curve in record.curves.values())
    # What a strip adds to the tracks below is never resampled into another Action by itself.
    return has_marks or bool(not record.relative and find_by_shape(record, range(len(record.lines))))


def unpacked(place: Place, fps: float) -> Record:
    return versions.record(place.stored, dict, fps)


def last_played(place: Place, fps: float) -> dict[CurveName, Floats]:
    """The keys of a record that no longer plays."""
    curves = layer.curves if (layer := place.layer) else {}
    return {
        name: points.read(curves[name]) if name in curves and curves[name].keyframe_points else curve.written
        for name, curve in unpacked(place, fps).curves.items()
    }


def load(place: Place, layer: Layer, owner: bpy.types.ID, fps: float) -> Found:
    """The record, with each curve under its present name and with the keys that it has now."""
    curves = layer.curves
    keys: dict[CurveName, Floats] = {}

    def read(names: Iterable[CurveName] = curves) -> Mapping[CurveName, Floats]:
        keys.update({name: points.read(curves[name]) for name in names if name in curves and name not in keys})
        return keys

    record = versions.record(place.stored, read, fps)
    read(record.curves)
    names = {name: name for name, curve in record.curves.items() if _has_mark(keys.get(name, k.NONE), curve.mark)}
    lost = [name for name in record.curves if name not in names]
    # Keys were cut and pasted, and are the artist's, unless their property has gone or swapped its name with another.
    if renamed := [
        name for name in lost if not is_or_will_be(owner, *name) or (marks_of(keys.get(name, k.NONE))[0] >= 0).any()
    ]:
        carriers = {name: Counter(marks_of(each)[0].tolist()) for name, each in read().items() if name not in names}
        for name in renamed:
            mark = record.curves[name].mark
            if found := [other for other, counts in carriers.items() if counts[mark]]:
                names[name] = max(found, key=lambda other: carriers[other][mark])
                del carriers[names[name]]
    # A curve that the artist has emptied or deleted is polish, unless its property has gone too.
    taken = set(names.values())
    names |= {name: name for name in lost if name not in names and name not in taken and is_or_will_be(owner, *name)}
    present = {
        names[name]: replace(curve, now=keys.get(names[name], k.NONE))
        for name, curve in record.curves.items()
        if name in names
    }
    record = replace(record, curves=present, owner=owner, slid=_slid(layer), others_now=others(curves, present))
    return Found(layer, place, record)


def _slid(layer: Layer) -> float:
    """No shift describes a strip that is scaled or reversed."""
    return math.inf if layer.strip and (abs(layer.strip.scale - 1) > 1e-3 or layer.strip.use_reverse) else layer.slid


def _has_mark(keys: Floats, mark: int) -> bool:
    return mark < 0 or mark in marks_of(keys[:1])[0] or mark in marks_of(keys)[0]


def others(curves: Mapping[CurveName, bpy.types.FCurve], baked: Collection[CurveName]) -> Floats:
    some = [curve for name, curve in curves.items() if name not in baked][:_OTHER_CURVES]
    return np.concatenate([k.NONE[:, k.POINT], *(read_all(each.keyframe_points, "co", 2, np.float32) for each in some)])


def settle(found: Sequence[Found]) -> None:
    """Stores each stray record with its curves, and takes the records off the artist's copies of NLA strips."""
    own = {Place.of(each.layer) for each in found}
    for layer, place, _ in found:
        if place != Place.of(layer) and layer.action.is_editable:
            Place.of(layer).store(place.stored.to_dict())
            if not place.layer:
                place.store(None)
    for owner in {each.record.owner for each in found}:
        for layer in layers(owner):
            # Blender may not count the user of a strip that has just been duplicated.
            if Place.of(layer) not in own and layer.action.is_editable and set(layer.slot.users()) <= {owner}:
                Place.of(layer).store(None)


def save(layer: Layer, record: Record, is_as_baked: bool = False) -> None:
    packed = record.packed() if record.lines and record.curves else None
    Place.of(layer).store(packed | {"digest": _digest(layer)} if packed and is_as_baked else packed)


def _digest(layer: Layer) -> str:
    """Of the shape of all the slot's curves."""
    digest = 0
    for (path, _), curve in layer.curves.items():
        keys, digest = curve.keyframe_points, zlib.crc32(path.encode(), digest)
        numbers, kinds = np.empty(2 * len(keys), np.float32), np.empty(len(keys), np.int32)
        for name, values in (
            ("co", numbers),
            ("handle_left", numbers),
            ("handle_right", numbers),
            ("interpolation", kinds),
        ):
            keys.foreach_get(name, values)
            digest = zlib.crc32(values.data, digest)
    return str(digest)
