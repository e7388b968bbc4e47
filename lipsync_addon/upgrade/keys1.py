"""Brings an open file's baked keys up to today's format, without changing how anything moves.

`versions` reads any stored data. Keys need more: they get their marks here, before anyone can move them, and their
lines are recognised while the panel still has the settings that they were baked with.
"""

import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import bpy

from ..blender.keys import points, records
from ..blender.keys.actions import Layer, owners_in
from ..blender.rig import character_of, find_rig
from ..blender.scene.reading import Order, Reading, Sources, baked_lines
from ..blender.scene.strips import speakers
from ..blender.storage.settings import file_line, saved_settings
from ..core.messages import LipSyncError
from ..keys.comparing import rows_of
from ..keys.marks import marked, new_mark
from ..keys.record import Record
from ..pipeline.shot import Shot
from . import polish1, versions


def migrate() -> None:
    """Does nothing to a file that is up to date. What is newer, or linked, is left for a bake to name."""
    _list_lines()
    if not any(map(_is_outdated, bpy.data.actions)):
        return
    for scene in (scene for scene in bpy.data.scenes if not scene.library):
        with suppress(LipSyncError):
            for own, character in speakers(scene):
                _migrate(own, character, scene)
    for scene in (scene for scene in bpy.data.scenes if not scene.library):
        for part in scene.objects:
            with suppress(LipSyncError):
                if _outdated_layers([part]):
                    _migrate(scene, character_of(part), scene)


def recognised(reading: Reading, panel: Any) -> Shot:
    """The shot, with those lines of version 1 recognised that its sources and settings, or the panel's, explain."""
    shot, character = reading.shot, reading.order.character
    if all(line.id for record in shot.records for line in record.lines):
        return shot
    choices = shot.settings, saved_settings(panel, character)
    return polish1.recognised(reading.plan(), choices, partial(find_rig, character))


def _list_lines() -> None:
    """Version 1 noted who was baked in a scene but not which lines, so all that they have is taken as that scene's."""
    scenes: Any = bpy.data.scenes
    for member in (each for scene in scenes for each in scene.lipsync_cast if each.version == 1 and each.character):
        with suppress(LipSyncError):
            if lines := [line.key for line in baked_lines(member.character) if not line.adds]:
                member.version, member.memory = 2, json.dumps({"lines": lines})


def _is_outdated(action: bpy.types.Action) -> bool:
    stored = action.get(records.PROPERTY)
    slots = (stored[name] for name in stored if name != "version") if stored and action.is_editable else ()
    return not all(map(versions.is_current, slots))


def _outdated_layers(parts: list[bpy.types.Object]) -> list[Layer]:
    found = (layer for owner in owners_in(parts) for layer in records.recorded_layers(owner))
    return [layer for layer in found if layer.action.is_editable and not versions.is_current(records.stored(layer))]


def _migrate(scene: bpy.types.Scene, character: bpy.types.Object, panel: Any) -> None:
    sources, order = Sources(), Order(scene, character, saved_settings(panel, character))
    reading = Reading(order, sources)
    outdated = _outdated_layers(list(reading.parts.values()))
    if not outdated:
        return
    reading.shot = recognised(reading, panel)
    if panel.lipsync.filepath:
        reading.shot = replace(reading.shot, lines=[file_line(panel.lipsync, scene)])
        reading.shot = recognised(reading, panel)
    for layer, record in zip(reading.layers, reading.shot.records, strict=True):
        if layer in outdated:
            records.save(layer, _marked(layer, record))
    lines = [line for record in reading.shot.records for line in record.lines if line.key not in reading.shot.foreign]
    sources.keep_ids({line.id for line in lines})
    known = {line.key for line in lines if line.id}
    reading.state.note(reading.shot.records)
    reading.state.save(reading.state.packed(known | reading.state.known, reading.mapping), from_strips=False)


def _marked(layer: Layer, record: Record) -> Record:
    curves, marks = dict(record.curves), set[int]()
    for name, curve in record.curves.items():
        marks.add(mark := new_mark(curve.written, marks))
        points.write_marks(layer.curves[name], marked(curve.now, mark, rows_of(curve)))
        curves[name] = replace(curve, mark=mark)
    return replace(record, curves=curves)
