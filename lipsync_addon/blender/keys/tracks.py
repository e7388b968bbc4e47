"""Puts a line's Action on an NLA track."""

from collections.abc import Collection
from typing import Any

import bpy

from ...keys.record import CurveName
from .actions import Layer, animation, nla_layers
from .routing import Route

TRACK_NAME = "Lip Sync"


class Tracks:
    """The NLA of one ID, while strips are added to it."""

    def __init__(self, owner: bpy.types.ID, route: Route) -> None:
        data: Any = animation(owner) or owner.animation_data_create()
        self.data = data
        tracks = list(self.data.nla_tracks)
        self.top = tracks[route.above] if route.above >= 0 else None
        self.ours = [track for track in tracks[route.floor + 1 : route.above + 1] if _is_ours(track)]
        self.spans = {
            track: [(strip.frame_start, strip.frame_end, strip.blend_type) for strip in track.strips]
            for track in self.ours
        }
        self.curves: dict[Any, set[CurveName]] = {}
        for layer in (layer for layer in nla_layers(owner) if layer.track in tracks[: route.above + 1]):
            self.curves.setdefault(layer.track, set()).update(layer.curves)

    def add(
        self, layer: Layer, name: str, blend: str, frames: tuple[float, float], free_ends: tuple[bool, bool]
    ) -> Any:
        """Returns the strip. `free_ends` says at which ends no other line touches this one."""
        names = layer.curves.keys()
        track = self._with_room(frames[0] - free_ends[0], frames[1] + free_ends[1], blend)
        # A curve that no strip plays falls to its property's default: 1 for a shape key in Blender 5.0.
        # So unless another track has it, the strip takes in the keys that hold its value, and extends them.
        holds = blend == "REPLACE" and not self._plays_elsewhere(track, names)
        first, last = frames[0] - (holds and free_ends[0]), frames[1] + (holds and free_ends[1])
        last = max(last, first + 0.5)
        action: Any = layer.action
        # A new strip takes its Action's range, and needs room for all of it.
        action.use_frame_range, action.frame_range = True, (first, last)
        strip = track.strips.new(name, int(-(-first // 1)), action)
        action.use_frame_range = False
        strip.action_slot, strip.blend_type = layer.slot, blend
        strip.extrapolation, strip.use_sync_length = "HOLD" if holds else "NOTHING", all(free_ends)
        for prefix in ("action_frame", "frame"):
            # Blender keeps each end on its own side of the other, so the start may take two goes.
            for edge, frame in (("start", first), ("end", last), ("start", first)):
                setattr(strip, f"{prefix}_{edge}", frame)
        strip.select = False
        self.spans[track].append((first, last, blend))
        self.curves.setdefault(track, set()).update(names)
        return strip

    def _with_room(self, first: float, last: float, blend: str) -> Any:
        """The lowest track of ours on which nothing would cover the strip; else a new one above them."""
        found = None
        for track in reversed(self.ours):
            if any(start <= last and end >= first and kind == blend for start, end, kind in self.spans[track]):
                break
            if all(kind == blend for _, _, kind in self.spans[track]):
                found = track
        if found is None:
            found = self.top = self.data.nla_tracks.new(prev=self.top)
            found.name, self.spans[found] = TRACK_NAME, []
            self.ours.append(found)
        return found

    def _plays_elsewhere(self, track: Any, names: Collection[CurveName]) -> bool:
        """Only tracks below count: the first of ours holds for all of them."""
        order = list(self.data.nla_tracks)
        return any(not self.curves.get(other, set()).isdisjoint(names) for other in order[: order.index(track)])


def _is_ours(track: Any) -> bool:
    return bool(track.name.startswith(TRACK_NAME) and not track.mute and not track.lock)
