"""Keeps a record on each slot of an Action that holds baked keys, and finds its curves again after any renaming."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import bpy

from ...core.arrays import Floats
from ...keys import keyframes as k
from ...keys.marks import marks_of
from ...keys.record import Baked, CurveName, Record
from ...upgrade import versions
from ..values import has_value
from . import points
from .actions import Layer, layers

PROPERTY = "lipsync"


def stored(layer: Layer) -> Any:
    """The layer's record as it is saved, or None."""
    if (records := layer.action.get(PROPERTY)) is None:
        return None
    versions.check(records["version"], layer.action.name)
    return records.get(str(layer.slot.handle))


def recorded_layers(owner: bpy.types.ID) -> list[Layer]:
    """Of strips that play the same keys, the one that is nearest to where they were baked."""
    found: dict[tuple[Any, int], Layer] = {}
    for layer in (layer for layer in layers(owner) if stored(layer)):
        other = found.setdefault((layer.action, layer.slot.handle), layer)
        found[layer.action, layer.slot.handle] = min(other, layer, key=lambda each: abs(each.slid))
    return list(found.values())


def lines_in(layer: Layer) -> tuple[Baked, ...]:
    """Without reading any keys."""
    return versions.lines(stored(layer))


def load(layer: Layer, owner: bpy.types.ID, fps: float) -> Record:
    """The record, with each curve under its present name and with the keys that it has now."""
    curves = layer.curves
    keys: dict[CurveName, Floats] = {}

    def read(names: Iterable[CurveName] = curves) -> Mapping[CurveName, Floats]:
        keys.update({name: points.read(curves[name]) for name in names if name in curves and name not in keys})
        return keys

    record = versions.record(stored(layer), read, fps)
    read(record.curves)
    names = {
        name: name
        for name, curve in record.curves.items()
        if curve.mark < 0 or curve.mark in marks_of(keys.get(name, k.NONE))[0]
    }
    if lost := [name for name in record.curves if name not in names]:
        carriers = {name: Counter(marks_of(each)[0].tolist()) for name, each in read().items() if name not in names}
        for name in lost:
            mark = record.curves[name].mark
            if found := [other for other, counts in carriers.items() if counts[mark]]:
                names[name] = max(found, key=lambda other: carriers[other][mark])
                del carriers[names[name]]
        # A curve that the artist has emptied or deleted is polish, unless its property has gone too.
        taken = set(names.values())
        names |= {name: name for name in lost if name not in names and name not in taken and has_value(owner, *name)}
    present = {
        names[name]: replace(curve, now=keys.get(names[name], k.NONE))
        for name, curve in record.curves.items()
        if name in names
    }
    return replace(record, curves=present, owner=owner, slid=layer.slid)


def save(layer: Layer, record: Record) -> None:
    action, slot = layer.action, str(layer.slot.handle)
    if record.lines and record.curves:
        if action.get(PROPERTY) is None:
            action[PROPERTY] = {}
        action[PROPERTY]["version"], action[PROPERTY][slot] = versions.VERSION, record.packed()
    elif (records := action.get(PROPERTY)) is not None:
        records.pop(slot, None)
        if list(records) == ["version"]:
            del action[PROPERTY]
