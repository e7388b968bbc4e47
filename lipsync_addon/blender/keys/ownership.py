"""Makes linked or shared data the character's own before it is keyed, so that no one else changes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy

from ...core.messages import LipSyncError, Message
from ...keys.record import Record
from ..rig import parts
from ..rig.additions import TWIN
from ..rig.drawings.materials import slot_materials
from . import records
from .actions import Layer, animation, owners_of, pieces_of

_FIRST_MATERIAL = 3  # its place in `owners_of`


def check_editable(part: bpy.types.Object) -> None:
    if part.library:
        raise LipSyncError("'{name}' is linked: make a library override of the character first", name=part.name)


class Ownership:
    """Hands out IDs and Actions that only one character uses, and notes each copy that this took."""

    def __init__(self, character: bpy.types.Object) -> None:
        self.parts = parts(character)
        self.notes: list[Message] = []
        self.copied_actions: dict[bpy.types.Action, bpy.types.Action] = {}

    def check(self, part: bpy.types.Object, role: int) -> None:
        check_editable(part)
        if 0 < role < _FIRST_MATERIAL and part.mode == "EDIT" and self._is_shared(part):
            raise LipSyncError("'{name}' shares its data with another object: leave Edit Mode first", name=part.name)

    def claim(self, part: bpy.types.Object, role: int) -> bpy.types.ID:
        """The part itself, its data, its shape keys or a material's nodes, by their place in `owners_of`."""
        _open_override(part)
        if part not in self.parts:
            self.parts.append(part)  # sliders beside the character
        if role >= _FIRST_MATERIAL:
            return self._claim_material(part, role - _FIRST_MATERIAL)
        data: Any = part.data
        if role and data.library:
            with _override_of_data(part) as own:
                self._hand_out(data, own)
        elif role and self._is_shared(part):
            self._hand_out(data, data.copy())
            self.notes.append(Message("'{name}' shared its data, and now has its own copy", name=part.name))
        if role:
            _open_override(part.data)
        owner: bpy.types.ID = owners_of(part)[role]
        return owner

    def claim_action(self, owner: bpy.types.ID) -> None:
        """Leaves the ID with a current Action and slot that nothing else plays, if it has an Action."""
        data = animation(owner)
        if not data or not data.action:
            return
        action, slot = data.action, data.action_slot
        if action.is_editable and not action.override_library and not (slot and _is_shared_slot(slot, owner)):
            return
        if action not in self.copied_actions or (slot and self.copied_actions[action].slots[slot.identifier].users()):
            copy: Any = action.copy()
            self.copied_actions[action] = copy
            self.notes.append(Message("The Action '{name}' is shared or linked, so a copy was keyed", name=action.name))
        data.action = self.copied_actions[action]
        data.action_slot = self.copied_actions[action].slots[slot.identifier] if slot else None

    def claim_strip(self, owner: bpy.types.ID, layer: Layer, strips: Sequence[Layer]) -> Layer:
        """The strip, with a slot that nothing else plays. A copy of it that the artist made keeps its keys."""
        strip: Any = layer.strip
        is_repeated = any(other.slot == layer.slot and other.slid != layer.slid for other in strips)
        is_shared = _is_shared_slot(layer.slot, owner) or not layer.action.is_editable
        if is_repeated or is_shared:
            copy: Any = layer.action.copy()
            for piece in pieces_of(owner, layer):
                piece.strip.action, piece.strip.action_slot = copy, copy.slots[layer.slot.identifier]
            if not is_shared:
                records.save(layer, Record())
        return Layer(strip.action, strip.action_slot, layer.track, strip)

    def _claim_material(self, part: bpy.types.Object, slot: int) -> bpy.types.ID:
        """A linked material is copied too, since Blender cannot override one."""
        material = slot_materials(part)[slot]
        others = (user for user in bpy.data.objects if user not in self.parts)
        if material.library or material.override_library or any(material in slot_materials(user) for user in others):
            own = material.copy()
            for user in (user for user in self.parts if not user.library):
                data: Any = user.data
                for place in (place for place in user.material_slots if place.material == material):
                    _open_override(user)
                    if data.library or data.override_library or self._is_shared(user):
                        place.link = "OBJECT"
                    place.material = own
            self.notes.append(
                Message("The material '{name}' is shared or linked, so a copy was keyed", name=material.name)
            )
        tree: bpy.types.ID = slot_materials(part)[slot].node_tree
        return tree

    def _hand_out(self, data: Any, own: Any) -> None:
        for user in self.parts:
            if user.data == data and not user.library:
                _open_override(user)
                user.data = own

    def _is_shared(self, part: bpy.types.Object) -> bool:
        data: Any = part.data
        return data.users > 1 and any(user.data == data and user not in self.parts for user in bpy.data.objects)


@contextmanager
def _override_of_data(part: Any) -> Iterator[Any]:
    """An override that belongs to the character's hierarchy. Any other is dropped when its library changes.

    Python cannot add to a hierarchy, but a resync takes in what is tagged. So a stand-in for the part is resynced and,
    once the part has the new override, removed. That leaves the override without a root, and it gets the character's.
    """
    data, made = part.data, []
    if part.override_library and part.override_library.is_in_hierarchy and part.users_scene:
        scene, before = part.users_scene[0], set(bpy.data.user_map())
        for each in before:
            each.tag = False  # whatever else is tagged would be taken in too
        stand_in = part.override_library.reference.override_create(remap_local_usages=False)
        stand_in.override_library.is_in_hierarchy, data.tag = True, True
        stand_in.override_library.resync(scene, view_layer=scene.view_layers[0])
        data.tag = False
        made = [each for each in bpy.data.user_map() if each not in before and not isinstance(each, bpy.types.Key)]
    own = next((each for each in made if each.override_library and each.override_library.reference == data), None)
    yield own or data.override_create(remap_local_usages=False)
    bpy.data.batch_remove([each for each in made if each != own])


def _is_shared_slot(slot: bpy.types.ActionSlot, owner: bpy.types.ID) -> bool:
    users: Any = slot.users()
    return any(user != owner and not (isinstance(user, bpy.types.Key) and user.user.get(TWIN)) for user in users)


def _open_override(overridden: Any) -> None:
    """Blender resets a system override whenever the file is opened."""
    if overridden.override_library and overridden.override_library.is_system_override:
        overridden.override_library.is_system_override = False
