"""Reads a scene once, into the plain values that the pipeline plans from."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import bpy
from bpy.app.handlers import persistent
from bpy.types import Object, Scene

from ...core.arrays import Floats, Indices
from ...core.messages import LipSyncError
from ...core.settings import Settings
from ...keys.record import Baked, Record
from ...mapping.board.controls import Slider
from ...mapping.detect import portable
from ...mapping.face.rig import FaceRig
from ...mapping.preset import Preset
from ...mapping.retarget import Address, Rig
from ...pipeline.line import Line
from ...pipeline.lip_seal import Expression
from ...pipeline.plan import Plan
from ...pipeline.shot import Shot
from ...upgrade import versions
from ..board.update import Board
from ..keys import records
from ..keys.actions import owners, owners_in
from ..keys.offsets import on_constraints
from ..keys.records import Place
from ..rig import find_rig, parts
from ..rig.additions import is_or_will_be
from ..rig.character import parts_and_armatures
from ..rig.detect.face import find_face_rig
from ..rig.detect.inventory import all_holders
from ..rig.detect.measuring import moves_nothing
from ..rig.detect.search import find_mapping
from ..rig.drivers import free_controller, outside_controllers, readers
from ..rig.edit.mapping_digest import setup_digest
from ..storage.character_state import CharacterState, known_lines
from ..storage.takes import Takes
from .expressions import read_expression, shut_lids
from .head_positions import HeadPositions
from .own_curves import OwnCurves
from .sliders import Sliders
from .sources import by_uid, fps_of, key_rate_of
from .strip_settings import Sampling
from .strips import own_lines, sound_track_of, strip_lines


class Order(NamedTuple):
    """What to bake on one character."""

    scene: Scene
    character: Object
    settings: Settings
    lines: Sequence[Line] | None = None  # None is all its dialogue, of which only what is out of date is redone


def baked_lines(character: Object) -> list[Baked]:
    """Quick enough for a button's poll: it reads no keys, so it also gives lines whose curves may have been removed."""
    places = _places_on(owners(character)) or _places_on(
        owners_in(filter(free_controller, outside_controllers(parts_and_armatures(character))))
    )
    places = places or Sources().strays(known_lines(character), owners(character))
    return list({line.key: line for place in places for line in versions.lines(place.stored)}.values())


def _places_on(holders: Collection[bpy.types.ID]) -> list[Place]:
    return [Place.of(layer) for owner in holders for layer in records.recorded_layers(owner)]


@persistent  # type: ignore[untyped-decorator]
def settle_records(*_arguments: object) -> None:
    """Before a save, so that a character whose curves were moved brings its records along when it is appended."""
    scenes: Any = bpy.data.scenes
    sources = Sources()
    for scene, character in [(each, member.character) for each in scenes for member in each.lipsync_cast]:
        with suppress(LipSyncError):  # what a newer release stored
            if character and (strays := sources.strays(known_lines(character), owners(character))):
                records.settle(records.find(owners(character), strays, key_rate_of(scene)))


def _looked_at(settings: Settings) -> int | None:
    if not (name := settings.face.look_at) or not settings.face.amount("eyes"):
        return None
    if name not in bpy.data.objects:
        raise LipSyncError("There is no object '{name}' to look at", name=name)
    return bpy.data.objects[name].session_uid


class Sources:
    """The file's strips and takes, read once for all the characters of a bake."""

    def __init__(self, sampling: Sampling = "keys", takes: Takes | None = None) -> None:
        self.takes, self.heads, self._sampling = takes or Takes(), cache(HeadPositions), sampling
        self._new_ids: dict[tuple[int, str], str] = defaultdict(lambda: uuid.uuid4().hex[:16])
        self.strips = cache(self._strips)
        self.elsewhere = cache(self._elsewhere)
        self._places = cache(records.places_by_line)

    def strays(self, lines: Collection[str], holders: Collection[bpy.types.ID]) -> list[Place]:
        """The records of these lines that no longer play where they are stored."""
        return records.unplayed((place for key in sorted(lines) for place in self._places().get(key, ())), holders)

    def keep_ids(self, used: Collection[str]) -> None:
        """Gives the strips that were baked for the first time their ids."""
        for (home, name), new in self._new_ids.items():
            if new in used:
                by_uid(bpy.data.scenes, home).sequence_editor.strips_all[name].lipsync_id = new

    def _strips(self, scene: Scene) -> list[Line]:
        return [
            line if line.id else replace(line, id=self._new_ids[line.home, line.name])
            for line in strip_lines(scene, self._sampling)
        ]

    def _elsewhere(self, scene: Scene) -> dict[Scene, list[Line]]:
        heard = scene, sound_track_of(scene)
        return {other: list(own_lines(other)) for other in bpy.data.scenes if other not in heard}


class Reading:
    """An order as a `Shot` and as a `Character`, and the way back from those to Blender's data."""

    def __init__(self, order: Order, sources: Sources, skim: bool = False) -> None:
        """With `skim` it is quicker, but only good for looking."""
        self.order, self.sources = order, sources
        scene, character, fps = order.scene, order.character, key_rate_of(order.scene)
        controllers = outside_controllers(parts_and_armatures(character))
        self.controls = Board(self)
        boards = [self.controls.obj] if self.controls.obj else []
        self.state = state = CharacterState(scene, character, [*controllers, *boards])
        self.heads = sources.heads(scene)
        own = owners(character)
        self.parts = owners_in(controllers) | own
        self.strays = sources.strays(state.known_anywhere, self.parts)
        self.found = records.find(self.parts, self.strays, fps, skim)
        self.sliders = Sliders(scene, state.rests, [*self.strays, *(each.place for each in self.found)])
        self.heads.unanimated |= dict.fromkeys(state.rests, self.sliders.value)
        found = [(layer, self.sliders.under(record)) for layer, _, record in self.found]
        self.heads.loaded |= {(layer, record.owner): record for layer, record in found}
        lines = [(line, record.owner) for _, record in found for line in record.lines]
        # An armature or a board of sliders outside the character may hold the lines of others too.
        inner = owners_in([*parts(character), *boards])
        ours = {line.key for line, owner in lines if owner in inner}
        ours |= {line.key for line, owner in lines if not line.id and (owner in own or free_controller(owner))}
        foreign = {line.key for line, _ in lines} - ours - state.known_anywhere
        self.layers = [layer for layer, _ in found]
        self.rig, self.face_rig = cache(partial(self.rig_with, None)), cache(self._face_rig)
        own_parts = {part.session_uid for part in parts(character)}
        strips, picked = self._lines(own_parts)
        self.shot = Shot(
            name=character.name,
            fps=fps,
            shown_fps=fps_of(scene),
            last_frame=scene.frame_end,
            settings=order.settings,
            parts=own_parts,
            lines=strips,
            picked=picked,
            look_at=_looked_at(order.settings),
            board=self.controls.obj,
            records=[record for _, record in found],
            kept=state.kept,
            known=state.known,
            foreign=foreign,
            elsewhere=self._elsewhere(own_parts),
            versions=sources.takes.versions,
            rereadings=sources.takes.rereadings,
        )

    def plan(self, afresh: bool = False, redo: bool = False) -> Plan:
        return Plan(self.shot, self, self.sources.takes, (self.shot.picked or ()) if afresh else (), redo)

    @cached_property
    def followed(self) -> Preset | None:
        """The mapping that the character needs from now on, if renaming has lost it a target of its last bake."""
        character = self.order.character
        if self.order.settings.preset or not (renamed := self.state.mapping()):
            return None
        found = find_mapping(character).mapping
        still_there = set(find_mapping(character, renamed).mapping.targets())
        if still_there <= set(found.targets()):
            return None
        new = [pair for pair in found.targets() if found.name == renamed.name and pair[0] not in renamed.visemes]
        whole = renamed.with_targets([*(pair for pair in renamed.targets() if pair in still_there), *new])
        return portable(whole, all_holders(parts_and_armatures(character)))

    @cached_property
    def mapping(self) -> Preset:
        return find_mapping(self.order.character, self.followed or self.order.settings.preset).mapping

    def rig_with(self, preset: str | Preset | None, columns: tuple[str, ...]) -> Rig:
        rig = find_rig(self.order.character, preset or self.followed or self.order.settings.preset, columns)
        self.parts |= {control.address.owner: control.part for control in rig.controls}
        empty = {each for each in rig.controls if each.keyed and moves_nothing(each, self.readers)}
        if all(each in empty for each in rig.controls if each.keyed):  # the check of the mouth says what is wrong
            return rig
        return replace(rig, controls=[replace(each, keyed=False) if each in empty else each for each in rig.controls])

    def _face_rig(self) -> FaceRig:
        rig = find_face_rig(self.order.character, self.order.settings.preset)
        self.parts |= {control.address.owner: control.part for control in rig.controls}
        return replace(rig, controls=[each for each in rig.controls if not moves_nothing(each, self.readers)])

    @cached_property
    def readers(self) -> dict[Any, list[Any]]:
        return readers(list(dict.fromkeys(self.parts.values())))

    def on_constraints(self, rig: FaceRig) -> FaceRig:
        return on_constraints(rig, self.readers)

    def board(self) -> object:
        return self.controls.made()

    def board_sliders(self, with_face: bool) -> Collection[Slider]:
        return self.controls.sliders(with_face)

    def mapping_digest(self) -> str:
        return setup_digest(self.order.character, self.order.settings.preset, self.mapping)

    def own_curves(self, taken_apart: Sequence[Record]) -> OwnCurves:
        by_layer = dict(zip(self.layers, taken_apart, strict=True))
        return OwnCurves(lambda layer, _: by_layer.get(layer), self.sliders.value)

    def expression(self, rig: Rig, own: Callable[[Address], Floats]) -> Expression:
        return read_expression(rig, own, self.parts, self.order.settings.nla)

    def shut_lids(self, rig: FaceRig, own: Callable[[Address], Floats]) -> Floats | float:
        return shut_lids(rig, own)

    def estimated_bearing(self, targets: Indices, frames: Floats) -> Floats:
        return self.heads.estimated_bearing(self.order.character.session_uid, targets, frames)

    def evaluated_bearing(self, targets: Indices, frames: Floats, later: Collection[float] = ()) -> Floats:
        return self.heads.evaluated_bearing(self.order.character.session_uid, targets, frames, later)

    def has(self, address: Address) -> bool:
        return address.owner in self.parts and is_or_will_be(*address)

    def _elsewhere(self, own_parts: Collection[int]) -> dict[str, list[Line]]:
        """A full copy of a scene has the same strips, but for other characters."""
        found, scenes = defaultdict(list), self.order.character.users_scene
        for scene, lines in self.sources.elsewhere(self.order.scene).items():
            is_shared = scene in scenes or not scene.objects
            for line in (
                line for line in lines if is_shared or any(each in own_parts for each in line.casting.speakers)
            ):
                for name in filter(None, (line.id, line.name)):
                    found[name].append(line)
        return dict(found)

    def _lines(self, own_parts: Collection[int]) -> tuple[list[Line], list[Line] | None]:
        picked = self.order.lines
        if picked and not picked[0].is_strip:
            return list(picked), list(picked)
        strips = [line.as_said_by(own_parts) for line in self.sources.strips(self.order.scene)]
        if picked is None:
            return strips, None
        given = {(line.home, line.name): line for line in picked}
        own = {
            line: line.read_with(transcript=same.source.transcript, language=same.source.language)
            for line in strips
            if (same := given.get((line.home, line.name))) and not line.muted
        }
        if not own:
            raise LipSyncError("The strip '{name}' is muted or trimmed away, so it is not heard", name=picked[0].name)
        return [own.get(line, line) for line in strips], list(own.values())
