"""The character as an export sees it: what is shown, what is its face, and what each row of its mappings moves."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..blender.rig.character import ancestors, parts_and_armatures
from ..blender.rig.detect.face import heads
from ..blender.rig.detect.inventory import shape_keys
from ..blender.rig.drivers import targets_of
from ..blender.scene.reading import Reading
from ..blender.values import get_value, has_value, set_value
from ..core.face import BLINK, EMOTION_ROWS, FACE_ROWS, PARTS
from ..core.messages import LipSyncError
from ..core.steps import Steps, finish
from ..mapping.face.rig import CLOSING, ROUNDING
from ..mapping.retarget import Address, Channels, Control, Rig, keyed_channels
from ..pipeline.shot import NATURAL_COLUMNS, USUAL_COLUMNS
from .copies import copied
from .sampling import Sampler, all_animated
from .tracks import NUMBER, TRANSFORM, WEIGHT, Animated, Tracks, differ

_DRAWN_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "GREASEPENCIL", "POINTCLOUD", "VOLUME")


class Poses(NamedTuple):
    """What rows of a mapping do. The tracks have a first frame at rest, and then one for each row."""

    rows: Sequence[tuple[str, float]]  # each with the weight that it was played at
    tracks: Tracks

    @property
    def moved(self) -> set[Animated]:
        return {each for each, values in self.tracks.items() if differ(values, values[0])}


@contextmanager
def studied(reading: Reading, is_model: bool) -> Iterator["Character"]:
    with ExitStack() as undo:
        yield Character(reading, is_model, undo)


class Character:
    """It poses a copy to find its rest, and what the rows do."""

    def __init__(self, reading: Reading, is_model: bool, undo: ExitStack) -> None:
        self.scene, self.name, self.fps = reading.order.scene, reading.shot.name, reading.shot.shown_fps
        self.objects = _shown_objects(self.scene, reading.order.character)
        if editing := [obj.name for obj in self.objects if obj.mode == "EDIT"]:
            raise LipSyncError("Leave Edit Mode of '{name}' first", name=editing[0])
        mouth_rigs, self.face_rig = _mouth_rigs(reading), reading.face_rig()
        controls = [*(each for rig in mouth_rigs for each in rig.controls), *self.face_rig.controls]
        # With whether each switches between drawings.
        self.controls = {
            each: own.channel.stepped and each.kind != WEIGHT for own in controls for each in _animated_by(own)
        }
        shown = all_animated(self.objects)
        self.every = list(dict.fromkeys([*shown, *(each for each in self.controls if each.kind != NUMBER)]))

        rests = {address: rest[0] for address, rest in reading.state.rests.items()}
        self.copies = undo.enter_context(copied([*self.objects, *(each.part for each in controls)], rests))
        self.rest = {each: values[0] for each, values in finish(self.play({}, 1)).items()}
        self.mouth_poses, self.face_poses = list(map(self._mouth_poses, mouth_rigs)), self._face_poses()
        for poses in (*self.mouth_poses, self.face_poses):
            self.rest |= {each: values[0] for each, values in poses.tracks.items() if each.kind == NUMBER}
        self.mouth = {each for poses in self.mouth_poses for each in poses.moved}
        self.posed = self.mouth | self.face_poses.moved
        baked = {record.owner for record in reading.shot.records}
        self.face = _in_the_face(self.every, self.posed, baked) | self.controls.keys()
        # What the format is given.
        shapes = (each for each in shown if each.kind == WEIGHT and each in self.face)
        self.held = _deforming(shown, self.objects) if is_model else list(dict.fromkeys([*self.controls, *shapes]))

    def play(self, channels: Channels, count: int) -> Steps[Tracks]:
        """What the copy does with these values of its controls, on top of its rest."""
        copies, sampler = self.copies, Sampler(self.every, self.objects, self.copies)
        own = {Address(copies[each.owner], *each[1:]): channels[each] for each in channels if each.owner in copies}
        rests = {address: get_value(*address) for address in own if has_value(*address)}

        def pose(place: int) -> None:
            for address, rest in rests.items():
                channel, values = own[address]
                if not place or values[place] != values[place - 1]:
                    set_value(*address, values[place] + (0 if channel.stepped else rest - channel.rest))

        with sampler.in_scene(self.scene):
            tracks = yield from sampler.sample([0] * count, pose)
        for address, rest in rests.items():
            set_value(*address, rest)
        return tracks | {Animated(each.owner, NUMBER, *each[1:]): channels[each][1][:, None] for each in channels}

    def _mouth_poses(self, rig: Rig) -> Poses:
        rows = list(dict.fromkeys(row for control in rig.controls for row in control.amounts))
        values = {
            each: each.start + np.array([0, *(each.amounts.get(row, 0) for row in rows)]) for each in rig.controls
        }
        return Poses(
            [(row, 1.0) for row in rows], finish(self.play(keyed_channels(values, len(rows) + 1), len(rows) + 1))
        )

    def _face_poses(self) -> Poses:
        """An emotion also comes as it gives way to the lips, and to a blink."""
        poses = [(row, 1.0, "") for row in FACE_ROWS] + [(row, -1.0, "") for row in PARTS["head"]]
        poses += [(row, 1.0, signal) for signal in (CLOSING, ROUNDING, BLINK) for row in EMOTION_ROWS.values()]
        rows = {name: np.array([0, *(weight * (row == name) for row, weight, _ in poses)]) for name in FACE_ROWS}
        signals = {name: np.array([0.0, *(name == each for *_, each in poses)]) for name in (CLOSING, ROUNDING, BLINK)}
        return Poses(
            [pose[:2] for pose in poses], finish(self.play(self.face_rig.channels(rows, signals), len(poses) + 1))
        )


def _shown_objects(scene: Any, character: Any) -> list[Any]:
    """What the viewport shows of it, with the armatures and parents that this needs."""
    objects: Any = parts_and_armatures(character)
    drawn = [obj for obj in objects if obj.type in _DRAWN_TYPES and (obj.type != "MESH" or obj.data.polygons)]
    layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    shown = [obj for obj in drawn if obj.visible_get(view_layer=layer)] or [obj for obj in drawn if not obj.hide_render]
    skeletons = [each.object for obj in shown for each in obj.modifiers if each.type == "ARMATURE"]
    needed = {each for obj in filter(None, (character, *shown, *skeletons)) for each in (obj, *ancestors(obj))}
    needed |= {obj for obj in objects if obj.type == "EMPTY" and obj.visible_get(view_layer=layer)}
    return [obj for obj in objects if obj in (shown if obj.type in _DRAWN_TYPES else needed)]


def _mouth_rigs(reading: Reading) -> list[Rig]:
    """Each way in which its lines may have been baked. A capture plays ARKit's keys, whatever the mapping is."""
    rigs: dict[object, Rig] = {}
    ways = (None, NATURAL_COLUMNS), (None, USUAL_COLUMNS), (reading.state.last_mapping(), NATURAL_COLUMNS)
    for preset, columns in (*ways, ("arkit", NATURAL_COLUMNS)):
        with suppress(LipSyncError):
            rig = reading.rig_with(preset, columns)
            rigs.setdefault(frozenset((each.address, *sorted(each.amounts.items())) for each in rig.controls), rig)
    return list(rigs.values())


def _animated_by(control: Control) -> list[Animated]:
    """What a control is read from."""
    owner, path, item = control.address
    if not control.keyed:
        return []
    place = owner.path_resolve(path, False).data
    if isinstance(place, bpy.types.ShapeKey) and control.part.type == "MESH":
        return [Animated(control.part, WEIGHT, place.name)]
    if isinstance(place, bpy.types.PoseBone) and not path.endswith("]"):
        return [Animated(owner, kind, place.name) for kind in TRANSFORM]
    return [] if control.bound else [Animated(owner, NUMBER, path, item)]  # a VRM's expression repeats its keys


def _in_the_face(every: Sequence[Animated], moved: Collection[Animated], baked: Collection[Any]) -> set[Animated]:
    """What a line's clip may hold: what its rows move, the bones on those and on the head, and their meshes' shapes.

    `baked` are the shape keys that have baked curves. Some rigs hang the arms on the neck.
    """
    found = heads(list(dict.fromkeys(each.owner for each in every)))[:1]
    bones = {(each.owner, each.name) for each in moved if each.kind in TRANSFORM}
    bones |= {(obj, head.bone) for obj, _, head in found if head.bone}
    carrying = bones - {(obj, head.neck) for obj, _, head in found}
    for obj in {obj for obj, name in carrying if name}:
        bones |= {
            (obj, bone.name)
            for bone in obj.data.bones
            if any((obj, each.name) in carrying for each in bone.parent_recursive)
        }
    meshes = {each.owner for each in moved if each.kind == WEIGHT}
    meshes |= {each.owner for each in every if each.kind == WEIGHT and shape_keys(each.owner) in baked}
    correctives = {each for obj in meshes for each in _driven_by_others(obj, bones)} - set(moved)
    return {
        each
        for each in every
        if (
            each.owner in meshes and each not in correctives
            if each.kind == WEIGHT
            else (each.owner, each.name) in bones
        )
    }


def _deforming(every: Sequence[Animated], objects: Collection[Any]) -> list[Animated]:
    """All but the bones that carry nothing, such as a rig's controls."""
    carrying = {(obj.parent, obj.parent_bone) for obj in objects if obj.parent_type == "BONE"}
    for obj in (obj for obj in objects if obj.pose):
        used = (bone for bone in obj.data.bones if bone.use_deform or (obj, bone.name) in carrying)
        carrying |= {(obj, each.name) for bone in used for each in (bone, *bone.parent_recursive)}
    return [each for each in every if each.kind == WEIGHT or not each.name or (each.owner, each.name) in carrying]


def _driven_by_others(obj: Any, bones: Collection[tuple[Any, str]]) -> Iterator[Animated]:
    keys = shape_keys(obj)
    paths: Mapping[str, str] = {key.path_from_id("value"): key.name for key in keys.key_blocks}
    for curve in keys.animation_data.drivers if keys.animation_data else ():
        if any(each.bone_target and (each.id, each.bone_target) not in bones for each in targets_of([curve])):
            yield Animated(obj, WEIGHT, paths.get(curve.data_path, ""))
