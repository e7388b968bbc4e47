"""Writes prepared keys. Everything has been checked by then, so there is no reason left to stop half way."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.messages import Message
from ...core.steps import Pause, Steps
from ...keys import keyframes as k
from ...keys.marks import marked
from ...keys.record import LINE, Record
from ..rig.detect.other_addons import has_own_exporter
from ..rig.drawings.textures import hold_sequences
from ..values import set_value
from . import points, records
from .actions import Layer, animation, current_layer, discard, drop_unused_animation, nla_layers, owners_of, pieces_of
from .nla_settings import NlaSettings
from .ownership import Ownership
from .preparing import Target
from .tracks import TRACK_NAME, Tracks

Settings = dict[tuple[str, str], NlaSettings]  # by a line's id and its strip's blend mode


class Writer:
    def __init__(self, character: bpy.types.Object, ownership: Ownership) -> None:
        self.character, self.ownership, self.notes = character, ownership, ownership.notes
        self.new_actions: dict[object, bpy.types.Action] = {}
        self.keeps_apart = has_own_exporter(character)

    def write(self, targets: Iterable[Target]) -> Steps[None]:
        for target in targets:
            owner = self.ownership.claim(target.part, target.role)
            spoken = (name for record in target.records for name, curve in record.curves.items() if len(curve.speech))
            self.notes += hold_sequences(owner, (path for path, _ in spoken))
            settings: Settings = {}
            emptied = self._write_strips(owner, target, settings)
            if target.current:
                self._write_current(owner, target, target.current)
            if target.new_strips:
                self._add_strips(owner, target, settings)
            data: Any = animation(owner)
            for track in (track for track in emptied if not track.strips):
                data.nla_tracks.remove(track)
            drop_unused_animation(owner)
            owner.update_tag()
            yield Pause.PAST_STOPPING

    def put_aside(self, actions: Iterable[bpy.types.Action]) -> None:
        """Keeps a copy of keys whose polish cannot be told apart, before they are replaced."""
        for action in dict.fromkeys(actions):
            copy: Any = action.copy()
            copy.name, copy.use_fake_user = f"{action.name} (earlier)", True
            del copy[records.PROPERTY]
            self.notes.append(
                Message(
                    "Any polish on keys from an earlier Lip Sync could not be told apart. "
                    "They are kept in the Action '{name}'",
                    name=copy.name,
                )
            )

    def _write_current(self, owner: bpy.types.ID, target: Target, record: Record) -> None:
        self.ownership.claim_action(owner)
        data: Any = animation(owner) or owner.animation_data_create()
        if not data.action:
            purpose, named = (owner, target.part) if self.keeps_apart else ("", self.character)
            data.action = self._action(purpose, f"{named.name} {TRACK_NAME}")
            data.action_slot = None
        if not data.action_slot:
            data.action_slot = data.action.slots.new(owner.id_type, target.part.name)
        layer = Layer(data.action, data.action_slot)
        _write(owner, layer, record)
        if not layer.curves:
            data.action = None
            discard(layer)

    def _write_strips(self, owner: bpy.types.ID, target: Target, settings: Settings) -> list[Any]:
        """Takes lines out of strips, which may be the animator's own, pushed down with baked keys among theirs."""
        strips, tracks = nla_layers(owner) if target.strips else [], []
        new = {(line.id, blend) for line, blend, _ in target.new_strips}
        # All are claimed first, since a strip that has been removed can no longer be looked at.
        pieces = {place: pieces_of(owner, strips[place]) for place in target.strips}
        claimed: Any = {place: self.ownership.claim_strip(owner, strips[place], strips) for place in target.strips}
        for place, record in target.strips.items():
            layer, lines = claimed[place], target.leaving[place]
            if again := {(line.id, layer.strip.blend_type) for line in lines} & new:
                settings |= dict.fromkeys(again, NlaSettings(layer))
            _write(owner, layer, record, keeps_modifiers=not again)
            if not layer.curves:
                for piece in pieces[place]:
                    tracks.append(piece.track)
                    piece.track.strips.remove(piece.strip)
                discard(layer)
        return list(dict.fromkeys(tracks))

    def _add_strips(self, owner: bpy.types.ID, target: Target, settings: Settings) -> None:
        tracks = Tracks(owner, target.route)
        # A line that interrupts another goes above it.
        strips = sorted(target.new_strips, key=lambda strip: _span(strip[2])[0])
        spans = [_span(record) for _, _, record in strips]
        firsts, lasts = ({span[side] for span in spans} for side in (0, 1))
        for (line, blend, record), (first, last) in zip(strips, spans, strict=True):
            action: Any = self._action(line.key, line.name)
            layer = Layer(action, action.slots.new(owner.id_type, target.part.name))
            _write(owner, layer, record)
            free_ends = lasts.isdisjoint((first - 1, first - 2)), firsts.isdisjoint((last + 1, last + 2))
            strip = tracks.add(layer, line.name, blend, (first, last), free_ends)
            if (line.id, blend) in settings:
                settings[line.id, blend].put_on(layer._replace(strip=strip))

    def _action(self, purpose: object, name: str) -> bpy.types.Action:
        """One new Action serves all the parts, a slot each, so exporters make one animation of it."""
        if purpose not in self.new_actions:
            self.new_actions[purpose] = bpy.data.actions.new(name)
        return self.new_actions[purpose]


def save_records(
    character: bpy.types.Object, parts: Mapping[bpy.types.ID, bpy.types.Object], changed: Mapping[Layer, Record]
) -> None:
    """Changes what the records say of their lines, and no key."""
    ownership, places = Ownership(character), []
    for layer, record in changed.items():
        part = parts[record.owner]
        ownership.check(part, role := owners_of(part).index(record.owner))
        places.append((part, role, nla_layers(record.owner).index(layer) if layer.strip else None, record))
    for part, role, place, record in places:
        strips = nla_layers(owner := ownership.claim(part, role))
        if place is None:
            ownership.claim_action(owner)
        own: Any = current_layer(owner) if place is None else ownership.claim_strip(owner, strips[place], strips)
        records.save(own, record)


def _write(owner: bpy.types.ID, layer: Layer, record: Record, keeps_modifiers: bool = True) -> None:
    bag, curves, spoken = layer.channelbag(ensure=True), layer.curves, {}
    for name, curve in record.curves.items():
        written, group = curve.written, curve.channel.group
        if not len(written):
            if name in curves and curves[name].modifiers and keeps_modifiers:
                # The artist's modifier needs a curve, and that a key to hold its value.
                key = k.single(curves[name].range()[0], curve.base, k.BEZIER)
                key[:, k.KEY_TYPE] = k.KEYFRAME
                points.write(curves[name], key)
            elif name in curves:
                bag.fcurves.remove(curves[name])
            if not record.relative:
                with suppress(ValueError):  # the property may have been deleted since
                    set_value(owner, *name, curve.base)
            continue
        if name not in curves:
            curves[name] = bag.fcurves.new(name[0], index=name[1])
            curves[name].group = (bag.groups.get(group) or bag.groups.new(group)) if group else None
        if (written[:, LINE] < 0).all():
            points.write(curves[name], written)
        else:
            settled = points.write(curves[name], marked(written, curve.mark, np.arange(len(written))))
            columns = settled[:, : k.KEY_TYPE + 1], written[:, k.KEY_TYPE + 1 :]
            spoken[name] = replace(curve, written=np.hstack(columns, dtype="<f4"))  # as it is stored
    records.save(layer, replace(record, curves=spoken, others=records.others(layer.curves, spoken)), not record.polish)
    layer.action.update_tag()


def _span(record: Record) -> tuple[float, float]:
    frames = np.concatenate([curve.written[curve.written[:, LINE] >= 0, k.FRAME] for curve in record.curves.values()])
    return float(frames.min()), float(frames.max())
