"""Finds the Actions that animate a character, and the curves in them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import bpy

from ...keys.record import CurveName
from ..rig.character import board_of, parts_and_armatures
from ..rig.control import owners_of as owners_of


class Layer(NamedTuple):
    """One slot of an Action that plays on an ID: as its current Action, or in an NLA strip."""

    action: bpy.types.Action
    slot: bpy.types.ActionSlot
    track: bpy.types.NlaTrack | None = None
    strip: bpy.types.NlaStrip | None = None

    @property
    def slid(self) -> float:
        """Frames by which it plays later than its keys stand."""
        return self.strip.frame_start - self.strip.action_frame_start if self.strip else 0.0

    @property
    def curves(self) -> dict[CurveName, bpy.types.FCurve]:
        bag = self.channelbag()
        return {(curve.data_path, curve.array_index): curve for curve in bag.fcurves} if bag else {}

    @property
    def keyed(self) -> set[CurveName]:
        return {name for name, curve in self.curves.items() if curve.keyframe_points or curve.sampled_points}

    def channelbag(self, ensure: bool = False) -> Any:
        action: Any = self.action
        if ensure and not action.layers:
            action.layers.new("Layer")
        if ensure and not action.layers[0].strips:
            action.layers[0].strips.new(type="KEYFRAME")
        strips = action.layers[0].strips if action.layers else ()
        return strips[0].channelbag(self.slot, ensure=ensure) if strips else None


def animation(owner: bpy.types.ID) -> bpy.types.AnimData | None:
    return getattr(owner, "animation_data", None)


def current_layer(owner: bpy.types.ID) -> Layer | None:
    data = animation(owner)
    return Layer(data.action, data.action_slot) if data and data.action and data.action_slot else None


def nla_layers(owner: bpy.types.ID) -> list[Layer]:
    """From the bottom track up. A strip that was split counts once."""
    found: dict[tuple[Any, float], Layer] = {}
    for layer in _strips(owner):
        found.setdefault((layer.slot, layer.slid), layer)
    return list(found.values())


def pieces_of(owner: bpy.types.ID, layer: Layer) -> list[Any]:
    return [other for other in _strips(owner) if (other.slot, other.slid) == (layer.slot, layer.slid)]


def _strips(owner: bpy.types.ID) -> Iterator[Layer]:
    """A muted strip is a version put aside, which no bake reads or changes."""
    data = animation(owner)
    for track in data.nla_tracks if data else ():
        for strip in track.strips:
            if strip.action and strip.action_slot and not (track.mute or strip.mute):
                yield Layer(strip.action, strip.action_slot, track, strip)


def layers(owner: bpy.types.ID) -> list[Layer]:
    return [*nla_layers(owner), *filter(None, [current_layer(owner)])]


def discard(layer: Layer) -> None:
    """Removes an emptied slot, and with the last one its Action."""
    layer.action.slots.remove(layer.slot)
    if not layer.action.slots and not layer.action.users:
        bpy.data.actions.remove(layer.action)


def drop_unused_animation(owner: bpy.types.ID) -> None:
    data = animation(owner)
    if data and not (data.action or data.nla_tracks or data.drivers or owner.override_library):
        owner.animation_data_clear()


def owners(character: bpy.types.Object) -> dict[bpy.types.ID, bpy.types.Object]:
    """Each ID that can hold the character's animation, and a part through which it is reached."""
    return owners_in([*parts_and_armatures(character), *filter(None, [board_of(character)])])


def owners_in(parts: Iterable[bpy.types.Object]) -> dict[bpy.types.ID, bpy.types.Object]:
    return {owner: part for part in parts for owner in owners_of(part) if owner}
