"""Decides where an ID's new keys go so that they play: into its current Action, or onto an NLA track."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import bpy

from ...core.messages import LipSyncError
from ...keys.record import CurveName, Record
from ...mapping.retarget import Channel
from .actions import Layer, animation, current_layer, nla_layers

_TRANSFORMS = ("location", "scale", "rotation_euler", "rotation_quaternion")


class Route(NamedTuple):
    blends: dict[CurveName, str]  # for each curve that goes on a track, how its strip blends
    above: int = -1  # the index of the track on or just above which those strips go
    floor: int = -1  # and that of the highest track of the artist's that stays under them


def route(
    owner: bpy.types.ID,
    part: bpy.types.Object,
    channels: Mapping[CurveName, Channel],
    staying: Mapping[Layer, Record],
    nla: bool,
    frames: Sequence[float] = (),
) -> Route:
    """`staying` holds the ID's records without the lines that come out. Raises if the keys would not play."""
    data, names = animation(owner), set(channels)
    if data is None:
        return Route(dict.fromkeys(names if nla else (), "REPLACE"))
    if nla and not data.use_nla:
        raise LipSyncError("The NLA of '{name}' is switched off", name=part.name)
    if solo := next((track for track in data.nla_tracks if track.is_solo and data.use_nla), None):
        raise LipSyncError(
            "The NLA track '{track}' of '{name}' is solo, so nothing else plays", track=solo.name, name=part.name
        )

    heights = {track: height for height, track in enumerate(data.nla_tracks)}
    strips = [
        (heights[layer.track], layer, *_animated(layer, staying.get(layer)))
        for layer in nla_layers(owner)
        if data.use_nla and layer.track
    ]
    # A new bake goes where the last one was, so that the tracks above it, which polish it, stay on top.
    above = max((height for height, layer, _, _ in strips if layer in staying), default=-1)
    hidden = {
        name for height, layer, own, _ in strips if height > above and _covers(layer.strip, frames) for name in own
    }
    is_rebake = above >= 0 and not names <= hidden
    above = above if is_rebake else len(heights) - 1

    current = current_layer(owner)
    in_current = names & _animated(current, staying.get(current))[1] if current else set()
    replaces = not data.use_nla or data.action_blend_type == "REPLACE"
    weakened = data.use_nla and (data.action_influence < 1 or not replaces)
    if current and in_current and replaces and not (is_rebake and in_current < names):
        if nla:
            raise LipSyncError(
                "The Action '{action}' of '{name}' animates the face and would hide an NLA track: push it down first",
                action=current.action.name,
                name=part.name,
            )
        if weakened:
            raise LipSyncError(
                "The Action of '{name}' is blended in the NLA: set it to Replace, with Influence 1", name=part.name
            )
    if nla or weakened:
        on_track = names
    elif strips and data.action_extrapolation != "HOLD":
        on_track = names - in_current
    else:
        # The current Action holds its end values for ever, which would hide the same curves on the tracks below.
        on_track = {name for _, _, _, lasting in strips for name in lasting} & (names - in_current)
    under = [(height, own & on_track) for height, _, own, _ in strips if height <= above]
    beneath = {name for _, own in under for name in own}
    blends = {name: _blend(name, channels[name]) if name in beneath else "REPLACE" for name in on_track}
    return Route(blends, above, max((height for height, own in under if own), default=-1))


def _animated(layer: Layer, record: Record | None) -> tuple[set[CurveName], set[CurveName]]:
    """The curves that hold keys of the artist's own, and those that will hold any keys."""
    recorded = record.curves if record else {}
    own = {name for name in layer.keyed if name not in recorded or len(recorded[name].own)}
    return own, own | {name for name, curve in recorded.items() if len(curve.speech)}


def _covers(strip: Any, frames: Sequence[float]) -> bool:
    starts = strip.extrapolation == "HOLD" or strip.frame_start <= min(frames, default=strip.frame_start)
    ends = strip.extrapolation != "NOTHING" or strip.frame_end >= max(frames, default=strip.frame_end)
    return bool(strip.blend_type == "REPLACE" and not strip.use_animated_influence and starts and ends)


def _blend(name: CurveName, channel: Channel) -> str:
    """Combine composes rotations properly, but counts from a property's default, which need not be its rest."""
    return "REPLACE" if channel.stepped else "COMBINE" if name[0].rpartition(".")[2] in _TRANSFORMS else "ADD"
