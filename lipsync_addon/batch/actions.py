"""Makes a named Action of each take, all for one character."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..blender.board.wiring import unwire
from ..blender.keys import points
from ..blender.keys.actions import Layer, animation, current_layer, owners
from ..blender.keys.ownership import Ownership
from ..blender.keys.records import Place, lines_in, stored
from ..blender.rig.character import parts_and_armatures
from ..blender.scene.lookup import find_character
from ..blender.scene.sources import fps_of, key_rate_of
from ..blender.values import has_value
from ..core.messages import LipSyncError, Message
from ..core.steps import finish
from ..export import exporting
from ..export.copies import put_to_rest
from ..export.lines import Cut
from ..pipeline.report import Report

_IS_TAKE = "lipsync_take"


@dataclass(frozen=True)
class Clip:
    """A take as an Action. The sound's time 0 is on frame 0, where a game engine starts both."""

    action: Any
    slots: dict[Any, Any]  # by the ID that each animates


def _owners(character: bpy.types.Object) -> dict[Any, bpy.types.Object]:
    return {owner: part for each in parts_and_armatures(character) for owner, part in owners(each).items()}


@contextmanager
def unanimated(character: bpy.types.Object) -> Iterator[None]:
    """Sets the character's own animation aside, so that each take is baked into an Action by itself."""
    before: list[tuple[Any, Any, Any, bool]] = []
    for owner in _owners(character):
        if (data := animation(owner)) and owner.is_editable:
            data.use_tweak_mode = False
            before.append((owner, data.action, data.action_slot, data.use_nla))
            data.action, data.use_nla = None, False
    try:
        yield
    finally:
        for owner, action, slot, use_nla in before:
            data = owner.animation_data_create()
            data.action, data.use_nla = action, use_nla
            if action:
                data.action_slot = slot


def bake_clip(
    character: bpy.types.Object, source: Path, bake: Callable[[], Report], afresh: bool
) -> tuple[Clip, Report]:
    """Runs `bake` on an `unanimated` character and lifts its Action off.

    One from an earlier run on this file is baked into, so that its polish stays as in any bake, unless `afresh`.
    """
    name = source.stem
    earlier: Any = bpy.data.actions.get(name)
    if earlier and not earlier.get(_IS_TAKE):
        raise LipSyncError("The file already has an Action '{name}': rename it or the take", name=name)
    try:
        if earlier and not afresh:
            _play_if_made_from(source, earlier, character)
        report = bake()
    finally:
        layers = {owner: layer for owner in _owners(character) if owner.is_editable and (layer := current_layer(owner))}
        for owner in layers:
            owner.animation_data.action = None
    action: Any = (
        earlier if any(each.action == earlier for each in layers.values()) else next(iter(layers.values())).action
    )
    parts = {layer.action for layer in layers.values()} - {action}
    layers = {owner: _gathered(layer, action) for owner, layer in layers.items()}
    bpy.data.batch_remove(list(parts))
    if earlier:
        _unstash(character, earlier)
    if earlier and earlier != action:
        earlier.name, earlier.use_fake_user = f"{name}.old", not afresh
        if not afresh:
            report.notes.append(Message("The earlier take is kept as the Action '{name}'", name=earlier.name))
    action.name, action.use_fake_user, action[_IS_TAKE] = name, True, True
    if action.name != name:
        bpy.data.actions.remove(action)
        raise LipSyncError("'{name}' is too long for the name of an Action", name=name)
    if report.frames:  # a locked take has none, and stays as it is
        scene = find_character(character)[0]
        last = math.ceil(report.frames[1] * key_rate_of(scene) / fps_of(scene))
        last = max(last, math.ceil(action.curve_frame_range[1]))  # the face comes to rest after the mouth
        action.use_frame_range, action.frame_start, action.frame_end = True, 0, max(last, 1)
    return Clip(action, {owner: layer.slot for owner, layer in layers.items()}), report


def _gathered(layer: Layer, action: Any) -> Layer:
    """A VRM or MMD model is baked with an Action for each part, and a take is one."""
    if layer.action == action:
        return layer
    slot: Any = layer.slot
    own, record = Layer(action, action.slots.new(slot.target_id_type, slot.name_display)), stored(layer)
    for (path, index), curve in layer.curves.items():
        points.write(own.channelbag(ensure=True).fcurves.new(path, index=index), points.read(curve))
    Place.of(own).store(record.to_dict())
    return own


def _play_if_made_from(source: Path, action: Any, character: bpy.types.Object) -> None:
    """Another file would be baked as a second line beside the first."""
    slots = {owner: slot for owner, part in _owners(character).items() if (slot := _slot_of(owner, part, action))}
    layers = (Layer(action, slot) for slot in slots.values())
    if any(Path(line.path).name == source.name for layer in layers if stored(layer) for line in lines_in(layer)):
        for owner in (owner for owner in slots if owner.is_editable):
            owner.animation_data_create().action = action
            owner.animation_data.action_slot = slots[owner]


def _slot_of(owner: Any, part: bpy.types.Object, action: Any) -> Any:
    """The slot that a strip plays on the ID, or else the one that is named after its part."""
    tracks = owner.animation_data.nla_tracks if animation(owner) else ()
    played = (strip.action_slot for track in tracks for strip in track.strips if strip.action == action)
    named = (slot for slot in action.slots if (slot.target_id_type, slot.name_display) == (owner.id_type, part.name))
    return next(played, None) or next(named, None)


def stash(clips: list[Clip]) -> None:
    """Each on a muted NLA track, which is how Blender and its glTF exporter know whose an Action is."""
    for clip in clips:
        for owner, slot in clip.slots.items():
            track = owner.animation_data_create().nla_tracks.new()
            strip = track.strips.new(clip.action.name, 0, clip.action)
            strip.name, strip.action_slot, strip.extrapolation = clip.action.name, slot, "NOTHING"
            track.name, track.mute = clip.action.name, True


def _unstash(character: bpy.types.Object, action: bpy.types.Action) -> None:
    for owner in _owners(character):
        for track in list(owner.animation_data.nla_tracks) if animation(owner) else ():
            if track.mute and [strip.action for strip in track.strips] == [action]:
                owner.animation_data.nla_tracks.remove(track)


def ready_for_export(scene: Any, character: bpy.types.Object) -> None:
    """A game knows nothing of Time Stretching, of Controls, or of the frame that the file was saved on."""
    scene.render.frame_map_new = scene.render.frame_map_old
    unwire(parts_and_armatures(character), None, Ownership(character))
    for owner in (owner for owner in _owners(character) if owner.is_editable):
        put_to_rest(owner, owner, {})


def export(
    scene: Any,
    character: bpy.types.Object,
    clips: Sequence[Clip],
    sounds: Mapping[str, Path | None],
    path: Path,
    options: exporting.Options,
) -> list[Message]:
    """The takes, and the character's other Actions. `sounds` has the file that goes with each take."""
    others, cuts = list(_other_actions(character, {clip.action for clip in clips}, fps_of(scene))), []
    with unanimated(character):
        for clip in clips:
            with _playing(clip.slots, clip.action):
                reading, (cut, *_) = exporting.read(scene, character)
            name, sound = clip.action.name, sounds[clip.action.name]
            heard = [each._replace(name=name, sound=sound and sound.absolute()) for each in cut.heard]
            cuts.append(replace(cut, name=name, heard=heard, playing=partial(_playing, clip.slots, clip.action)))
        return finish(exporting.write(reading, cuts, path, options, others))


@contextmanager
def _playing(slots: Mapping[Any, Any], action: Any) -> Iterator[None]:
    for owner, slot in slots.items():
        data = owner.animation_data_create()
        data.action, data.action_slot, data.use_nla = action, slot, False
    try:
        yield
    finally:
        for owner in slots:
            owner.animation_data.action = None


def _other_actions(character: bpy.types.Object, takes: set[Any], fps: float) -> Iterator[Cut]:
    """Those that it plays or has stashed, and unused ones that pose its bones."""
    parts = {owner: part for owner, part in _owners(character).items() if owner.is_editable}
    for action in (action for action in bpy.data.actions if action not in takes):
        slots = {}
        for owner, slot in ((owner, slot) for owner in parts for slot in action.slots):
            users: Any = slot.users()
            bones = [name for name in Layer(action, slot).curves if name[0].startswith("pose.bones[")]
            if owner in users or (not users and bones and all(has_value(owner, *name) for name in bones)):
                slots[owner] = slot
        if slots and any(Layer(action, slot).keyed for slot in slots.values()):
            first, last = action.frame_range[0], action.frame_range[1]
            frames = np.arange(math.floor(first), max(last, math.floor(first) + 1) + 1, dtype=float)
            yield Cut(action.name, frames, (frames - frames[0]) / fps, playing=partial(_playing, slots, action))
