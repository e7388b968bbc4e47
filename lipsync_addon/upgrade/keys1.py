"""Brings an open file's baked keys up to today's format, without changing how anything moves.

`versions` reads any stored data. Keys need more: they get their marks here, before anyone can move them, and their
lines are recognised while the panel still has the settings that they were baked with.
"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy

from ..blender.audio.analysis import hearing_of
from ..blender.keys import points, records
from ..blender.keys.actions import Layer, owners_in
from ..blender.rig import character_of
from ..blender.scene.reading import Order, Reading, Sources
from ..blender.scene.speakers import cast
from ..blender.scene.strips import speakers
from ..blender.storage.settings import file_line, saved_settings
from ..core.messages import LipSyncError
from ..core.settings import Settings
from ..keys.comparing import rows_of
from ..keys.marks import marked, new_mark
from ..keys.record import Record
from ..pipeline.shot import Shot
from ..playback import STUDY_SETUPS
from . import takes1, version1, versions


def migrate() -> None:
    """Does nothing to a file that is up to date. What is newer, or linked, is left for a bake to name."""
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
    shot, takes = reading.shot, reading.sources.takes
    if all(line.id for record in shot.records for line in record.lines):
        return shot
    choices = [shot.settings, saved_settings(panel, reading.order.character)]
    for nla in (False, True):
        choices += [
            Settings(motion, shot.settings.preset, nla) for motion in (*version1.STYLES, *STUDY_SETUPS.values())
        ]
    return version1.identified(reading.plan(), choices, hearing_of(takes), takes1.edited_cues)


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
    # A line that no strip here explains was deleted only if the character was baked here, not appended.
    known = {line.key for line in lines if line.id or character in cast(scene)}
    reading.state.note(reading.shot.records)
    reading.state.save(reading.state.packed(known | reading.state.known, reading.mapping), from_strips=False)


def _marked(layer: Layer, record: Record) -> Record:
    curves, marks = dict(record.curves), set[int]()
    for name, curve in record.curves.items():
        marks.add(mark := new_mark(curve.written, marks))
        points.write_marks(layer.curves[name], marked(curve.now, mark, rows_of(curve)))
        curves[name] = replace(curve, mark=mark)
    return replace(record, curves=curves)
