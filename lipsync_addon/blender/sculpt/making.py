"""Writes a mouth's shapes as ordinary shape keys."""

from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.messages import LipSyncError, Message
from ...core.visemes import SHAPES, TONGUE_UP
from ...sculpting.mouth import Marks
from ..rig import character_of
from ..rig.edit.store import stored_text
from .head import Head, obstacle

_STILL = 1e-3  # of the mouth's half width: an object that moves less gets no key
_OTHER_SPELLINGS = {"ih": "viseme_I", "oh": "viseme_O", "ou": "viseme_U"}


def make_mouth(head: Head, marks: Marks | None = None) -> list[Message]:
    """Returns what there is to say, the summary first. On a LipSyncError nothing has changed."""
    mouth = head.mouth(marks)
    skin = [part.obj for part in head.skin_of(mouth)]
    missing = [shape for shape in SHAPES if not any(_has_key(obj, shape) for obj in skin)]
    if not missing:
        raise LipSyncError(
            "'{name}' already has its visemes: delete those that should be made again", name=skin[0].name
        )
    sculptor = head.sculptor(mouth)
    keys: dict[Any, dict[str, Floats]] = {}
    for shape in (*missing, TONGUE_UP):
        for part, offsets in head.by_part(sculptor.offsets(shape)):
            if np.abs(offsets).max() > _STILL * mouth.half_width and not _has_key(part.obj, shape):
                keys.setdefault(part.obj, {})[shape] = part.moved(offsets)
    lead = next((obj for obj in skin if obj in keys), None)
    if lead is None:
        raise LipSyncError("'{name}' has too few vertices around the mouth: subdivide it", name=skin[0].name)
    notes = [problem for obj in keys if (problem := obstacle(obj))]
    keys = {obj: shapes for obj, shapes in keys.items() if not obstacle(obj)}

    for obj in keys:
        # Upper teeth are often a turned copy of the lower, and must not get their keys.
        if any(part.obj != obj and part.obj.data == obj.data for part in head.parts):
            obj.data = obj.data.copy()
    for obj, shapes in keys.items():
        for shape, positions in shapes.items():
            add_key(obj, key_name(shape), positions)
    for obj in keys:
        if obj not in head.character:
            _follow(obj, lead, [key_name(shape) for shape in keys[obj] if shape in keys[lead]])

    if not mouth.gaps:
        notes.append(Message("The lips are sealed, so the skin between them stretches: cut them apart for an opening"))
    if kept := [shape for shape in SHAPES if shape not in missing]:
        notes.append(Message("Left as they were: {names}", names=", ".join(kept)))
    if stored_text(character_of(lead)):
        notes.append(Message("To use the new keys, choose Detect Automatically under Mapping"))
    names = ", ".join(obj.name for obj in keys)
    return [Message("Made {count} mouth shapes on {names}", count=len(missing), names=names), *notes]


def key_name(shape: str) -> str:
    return shape if shape == TONGUE_UP else f"viseme_{shape}"


def _has_key(obj: Any, shape: str) -> bool:
    names = {name.casefold() for name in obj.data.shape_keys.key_blocks.keys()} if obj.data.shape_keys else set()  # noqa: SIM118
    return any(name.casefold() in names for name in (key_name(shape), _OTHER_SPELLINGS.get(shape, key_name(shape))))


def add_key(obj: Any, name: str, positions: Floats) -> Any:
    if not obj.data.shape_keys:
        obj.shape_key_add(name="Basis", from_mix=False)
    key = obj.shape_key_add(name=name, from_mix=False)
    key.value = 0
    key.data.foreach_set("co", positions.astype(np.float32).ravel())
    obj.data.update()
    return key


def _follow(obj: Any, lead: Any, names: list[str]) -> None:
    """A bake keys only the character's own parts, so what is loose in the mouth copies the head's keys."""
    for name in names:
        driver = obj.data.shape_keys.key_blocks[name].driver_add("value").driver
        driver.type = "AVERAGE"
        target = driver.variables.new().targets[0]
        target.id_type, target.id = "KEY", lead.data.shape_keys
        target.data_path = lead.data.shape_keys.key_blocks[name].path_from_id("value")
