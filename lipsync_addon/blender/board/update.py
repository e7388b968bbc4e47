"""Keeps a character's board and its drivers in step with the keys that a bake or Clear writes."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.arrays import Floats
from ...core.face import FACE_ROWS, PARTS
from ...core.messages import LipSyncError, Message
from ...core.numerics import transformed
from ...mapping.board.controls import FACE, SLIDERS, Slider
from ...mapping.board.formulas import formulas_of
from ...mapping.face.rig import CLOSING, ROUNDING, FaceRig
from ...mapping.retarget import Address, Channel, Control, Rig
from ...pipeline.shot import NATURAL_COLUMNS, OwnCurves
from ..keys.actions import Layer, animation, current_layer, discard
from ..keys.ownership import Ownership, check_editable
from ..rig.character import ancestors, board_of, parts_and_armatures
from ..scene.expressions import giving_way
from .armature import new_board, place, remove_board
from .outlets import Outlet, outlet_for
from .wiring import unwire, wire

if TYPE_CHECKING:
    from ..scene.reading import Reading


class Board:
    """Of one character, which may have none yet. A linked one is only keyed."""

    def __init__(self, reading: "Reading") -> None:
        self.reading, self.character = reading, reading.order.character
        self.obj: Any = board_of(self.character)
        self.is_new = False
        self._outlets: dict[Address, Outlet] = {}
        self._notes: list[Message] = []
        self._shares: dict[tuple[Address, str], float] | None = None  # from `prepare`, if it is to be wired
        self._wired_face, self._expressions = FaceRig(), list[Control]()

    @property
    def is_linked(self) -> bool:
        return bool(self.obj and (self.obj.library or self.obj.override_library))

    def made(self) -> Any:
        if not self.obj:
            self.obj, self.is_new = new_board(self.character), True
            self.reading.parts[self.obj] = self.obj
            self.reading.state.objects.append(self.obj)
        return self.obj

    def abandon(self) -> None:
        """After a bake that has failed, or had nothing to write."""
        if self.is_new:
            remove_board(self.obj)
            self.obj, self.is_new = None, False

    def sliders(self, with_face: bool) -> Collection[Slider]:
        if self.is_linked:
            return [slider for slider in SLIDERS if slider.name in self.obj.pose.bones]
        return formulas_of(self._rig, self._face if with_face else FaceRig(), {}).sliders

    def prepare(self, spoken: Collection[Address], own: OwnCurves) -> None:
        """Reads all that wiring needs, for a bake that keys these numbers."""
        paths = {address.path for address in spoken if address.owner == self.obj}
        if self.is_linked or not (paths or (spoken and self._keyed())):
            return
        paths |= {slider.path for slider in self._keyed()}
        if any(slider.path in paths for slider in FACE):
            self._wired_face = self._face
        self._shares = giving_way(self._rig, self._wired_face, own, self.reading.parts)
        for address in {address for address, _ in self._shares} - self._outlets.keys():
            control = Control(address, Channel(low=0, high=np.inf), {}, 0, self.reading.parts[address.owner])
            self._expressions += [control] * (not self._obstacle(control))

    def update(self, may_go: bool, has_kept_polish: bool) -> list[Message]:
        """Once the keys are written. The board goes when it holds none."""
        character, ownership, keyed = self.character, Ownership(self.character), self._keyed()
        objects = parts_and_armatures(character)
        if not self.obj:
            # A copy of a character, or one whose board was deleted, still has the drivers.
            if not any(map(board_of, {*objects, *ancestors(character)})):
                unwire(objects, None, ownership)
        elif may_go and not (self.is_linked or keyed or has_kept_polish):
            unwire(objects, self.obj, ownership)
            layer = current_layer(self.obj)
            remove_board(self.obj)
            self.obj, self.is_new = None, False
            if layer and not layer.slot.users():
                discard(layer)
        elif self._shares is not None:
            unwire(objects, self.obj, ownership)
            self._wire(keyed, ownership)
            if self.is_new:
                scene: Any = self.reading.order.scene
                place(self.obj, scene, self._mouth)
                scene.lipsync.controls = True  # after a script's bake, a click must not take the sliders away
            self.is_new = False
            return [*self._notes, *ownership.notes]
        return ownership.notes

    def _wire(self, keyed: Collection[Slider], ownership: Ownership) -> None:
        assert self._shares is not None
        wanted = {row for slider in FACE if slider in keyed for row in FACE[slider]}
        wanted |= {row for part in PARTS if self.reading.order.settings.face.amount(part) for row in PARTS[part]}
        face = self._wired_face.without(set(FACE_ROWS) - wanted)  # each driver costs time on every frame
        formulas = formulas_of(self._rig, face, self._shares)
        own = defaultdict[Address, dict[str, float]](dict)
        for (address, row), share in self._shares.items():
            if row in ("", ROUNDING):
                own[address][row or CLOSING] = share
        moved = {each.address for each in formulas.controls}
        controls = [*formulas.controls, *(each for each in self._expressions if each.address in own.keys() - moved)]
        wire(self.obj, formulas._replace(controls=controls), self._outlets, own, ownership)

    def _keyed(self) -> set[Slider]:
        """In any Action of the board, also one that the artist has put aside in the NLA. A modifier counts."""
        data: Any = self.obj and animation(self.obj)
        players = [data, *(strip for track in data.nla_tracks for strip in track.strips)] if data else []
        layers = (Layer(each.action, each.action_slot) for each in players if each.action_slot)
        names = {name for layer in layers for name, curve in layer.curves.items() if not curve.is_empty}
        return {slider for slider in SLIDERS if (slider.path, 0) in names}

    @cached_property
    def _rig(self) -> Rig:
        character, rig = self.character, self.reading.rig(NATURAL_COLUMNS)
        check_editable(character)
        if whole := next(filter(board_of, ancestors(character)), None):
            raise LipSyncError(
                "'{name}' is a part of '{whole}', which has the controls: bake that",
                name=character.name,
                whole=whole.name,
            )
        if any(control.channel.stepped for control in rig.controls):
            raise LipSyncError(
                "The mouth of '{name}' is drawn, so it cannot take controls: turn off Controls", name=character.name
            )
        controls = list(_drivable(rig.controls))
        if obstacle := next(filter(None, map(self._obstacle, controls)), None):
            raise LipSyncError.of(obstacle)
        face = rig.face()
        self._mouth: Floats | None = face and transformed(face.corners(), face.obj.matrix_world).mean(axis=0)
        return replace(rig, controls=controls)

    @cached_property
    def _face(self) -> FaceRig:
        """What cannot be driven is left out, and named."""
        obstacles = {each: self._obstacle(each) for each in _drivable(self.reading.face_rig().controls)}
        self._notes += list(filter(None, obstacles.values()))[:1]
        return FaceRig([control for control, obstacle in obstacles.items() if not obstacle])

    def _obstacle(self, control: Control) -> Message | None:
        found = outlet_for(control.address, control.part, self.reading.parts, self.reading.readers)
        if isinstance(found, Outlet):
            self._outlets[control.address] = found
            return None
        return found


def _drivable(controls: Collection[Control]) -> Iterator[Control]:
    """The VRM add-on's previews set the artist's shape keys, and would say all a second time."""
    return (
        each
        for each in controls
        if each.keyed and not each.channel.stepped and not each.address.path.endswith(".preview")
    )
