"""Names what would keep keys from being written, or from playing."""

from collections.abc import Iterable

import bpy

from ...core.messages import LipSyncError
from ...keys.record import CurveName
from .actions import Layer, animation

# Any other modifier either ignores the keys or repeats them over the whole timeline.
HARMLESS_MODIFIERS = ("NOISE", "STEPPED")


def check_not_tweaking(owner: bpy.types.ID, part: bpy.types.Object) -> None:
    if (data := animation(owner)) and data.use_tweak_mode:
        raise LipSyncError("'{name}' is tweaking an NLA strip: leave Tweak Mode first", name=part.name)


def check_unlocked(layer: Layer, names: Iterable[CurveName], part: bpy.types.Object) -> None:
    if layer.track and layer.track.lock:
        raise LipSyncError("The NLA track '{track}' of '{name}' is locked", track=layer.track.name, name=part.name)
    for curve in filter(None, map(layer.curves.get, names)):
        if curve.lock or (curve.group and curve.group.lock):
            raise LipSyncError("The curve {path} of '{name}' is locked", path=curve.data_path, name=part.name)


def check_plays(layer: Layer, names: Iterable[CurveName], part: bpy.types.Object) -> None:
    for curve in filter(None, map(layer.curves.get, names)):
        path = curve.data_path
        if curve.mute or (curve.group and curve.group.mute):
            raise LipSyncError("The curve {path} of '{name}' is muted", path=path, name=part.name)
        if curve.sampled_points:
            raise LipSyncError("The curve {path} of '{name}' holds samples, not keys", path=path, name=part.name)
        if any(not modifier.mute and modifier.type not in HARMLESS_MODIFIERS for modifier in curve.modifiers):
            raise LipSyncError(
                "The curve {path} of '{name}' has a modifier that would override new keys", path=path, name=part.name
            )
