"""What a scene remembers of a character outside its Actions, which can be emptied, swapped or deleted.

It is JSON on the scene's cast. The parts are named, not pointed at: a pointer would keep a deleted mesh alive.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...keys import keyframes as k
from ...keys.record import Polish, Record
from ...mapping.preset import Preset
from ...mapping.preset_json import dump_preset, parse_preset
from ...mapping.retarget import Address
from ...upgrade import versions
from ..keys.actions import owners_in, owners_of
from ..keys.records import recorded_layers
from ..rig import character_of, parts
from ..rig.character import ancestors, parts_and_armatures
from ..rig.edit.renames import Renames, identity, names_of, same_parts
from ..rig.edit.store import stored_text


def known_lines(character: Object) -> set[str]:
    return {key for member in _members([character]) for key in _lines_of(member)}


def _lines_of(member: Any) -> list[str]:
    return list(json.loads(member.memory or "{}").get("lines", ()))


def _members(characters: Collection[Object]) -> list[Any]:
    scenes: Any = bpy.data.scenes
    return [member for scene in scenes for member in scene.lipsync_cast if member.character in characters]


class CharacterState:
    def __init__(self, scene: bpy.types.Scene, character: Object, controllers: Sequence[Object]) -> None:
        self.scene, self.character = scene, character
        whole = character_of(character)
        self.objects = list(dict.fromkeys([*parts_and_armatures(whole), *parts_and_armatures(character), *controllers]))
        self.related = {whole, *parts(whole), *parts(character)}
        self.known: set[str] = set()  # the lines that were baked on it from this scene
        self.known_anywhere = {key for ancestor in ancestors(character) for key in known_lines(ancestor)}
        self.kept: list[Polish] = []
        self.rests: dict[Address, list[float]] = {}  # each baked number's value without keys, and its keys' range
        self.seen: dict[str, Any] = {}  # the names and the mapping at the last bake
        self.renames = Renames([], [])
        read = []
        for member in _members(self.related):
            versions.check(member.version, character.name)
            stored = json.loads(member.memory or "{}")
            self.known_anywhere.update(stored.get("lines", ()))
            if member.id_data == scene:
                self.known.update(stored.get("lines", ()))
            if stored.get("seen"):
                self.seen = stored["seen"]
                self.renames = Renames(self.seen["parts"], self.objects)
            if (held := stored.get("parts", [])) not in read:
                self._read_parts(held)
                read.append(held)

    def mapping(self) -> Preset | None:
        """The last bake's mapping with its targets under their new names, if any has been renamed."""
        return self.last_mapping() if self.renames and self.seen.get("edited") == stored_text(self.character) else None

    def last_mapping(self) -> Preset | None:
        text = self.seen.get("mapping")
        return self.renames.in_mapping(parse_preset(text, self.character.name)) if text else None

    def note(self, records: Iterable[Record]) -> None:
        """Takes the rests from records that are about to be written."""
        ranges: dict[Address, list[float]] = {}
        for record in (record for record in records if not record.relative):
            for name, curve in record.curves.items():
                self.rests.pop(address := Address(record.owner, *name), None)
                if len(curve.speech):
                    values = np.append(curve.written[:, k.VALUE], ranges.get(address, [])[1:])
                    ranges[address] = [curve.base, float(values.min()), float(values.max())]
        self.rests |= ranges

    def packed(self, known: Collection[str], mapping: Preset | None) -> dict[str, Any]:
        """`mapping` is the one that was just baked with, if any. Call it while the records' owners are still there."""
        seen = self.seen
        if mapping is not None:
            dump = dump_preset(replace(mapping, name=mapping.name or self.character.name)) if mapping.visemes else ""
            seen = {
                "parts": [names_of(part) for part in self.objects],
                "mapping": dump,
                "edited": stored_text(self.character),
            }
        return {"lines": sorted(known), "seen": seen, "parts": list(self._packed_parts())}

    def save(self, packed: Mapping[str, Any], from_strips: bool) -> None:
        """Every scene that has the character gets all but the list of lines, so that any of them may be deleted."""
        scenes: Any = [scene for scene in (self.scene, *self.character.users_scene) if not scene.library]
        if self.scene not in scenes:
            return
        for member in _members(self.related):
            if not member.id_data.library and member.version > 1:
                member.memory = json.dumps({"lines": _lines_of(member) if member.id_data != self.scene else []})
        for scene in reversed(scenes):
            member = next((member for member in scene.lipsync_cast if member.character == self.character), None)
            if member is None:
                member = scene.lipsync_cast.add()
                member.character, member.from_strips, member.version = self.character, False, versions.VERSION
            if scene == self.scene or member.version > 1:
                lines = packed["lines"] if scene == self.scene else _lines_of(member)
                member.version, member.memory = versions.VERSION, json.dumps({**packed, "lines": lines})
        member.from_strips |= from_strips
        self.release_actions()
        for action in {layer.action for owner in owners_in(self.objects) for layer in recorded_layers(owner)}:
            if not action.library:
                member.actions.add().action = action

    def release_actions(self) -> None:
        for member in _members(self.related):
            if not member.id_data.library:
                member.actions.clear()

    def _read_parts(self, stored: Sequence[Mapping[str, Any]]) -> None:
        for part, entry in same_parts(stored, self.objects):
            owners = defaultdict(lambda: None, enumerate(owners_of(part)))  # a material slot may have gone
            for role, path, item, *rest in (each for each in entry["rests"] if owners[each[0]]):
                self.rests[Address(owners[role], self.renames.in_path(part, path), item)] = rest
            for role, packed in (each for each in entry["polish"] if owners[each[0]]):
                polish = Polish.unpacked(owners[role], packed)
                address = polish.address and polish.address._replace(
                    path=self.renames.in_path(part, polish.address.path)
                )
                self.kept.append(replace(polish, address=address))

    def _packed_parts(self) -> Iterator[dict[str, Any]]:
        places = {
            owner: (part, role)
            for part in reversed(self.objects)
            for role, owner in enumerate(owners_of(part))
            if owner
        }
        entries: dict[Object, Any] = {part: identity(part) | {"rests": [], "polish": []} for part in self.objects}
        for (owner, *name), rest in self.rests.items():
            if owner in places:
                entries[places[owner][0]]["rests"].append([places[owner][1], *name, *rest])
        for polish in self.kept:
            if place := places.get(polish.address.owner if polish.address else self.character):
                entries[place[0]]["polish"].append([place[1], polish.packed()])
        yield from entries.values()
