"""Make Face: cuts the lips, fills the mouth, and writes each shape as an ordinary shape key."""

import re
from collections.abc import Collection
from contextlib import ExitStack
from typing import Any

import numpy as np

from ...core.arkit import BLEND_SHAPES
from ...core.arrays import Floats
from ...core.face import HEAD_KEYS
from ...core.messages import LipSyncError, Message, check_range, listed
from ...core.numerics import transformed
from ...core.visemes import SHAPES, TONGUE_UP
from ...sculpting.inside import organs_for
from ...sculpting.mouth import Marks, MeshMouth
from ...sculpting.parts import PART_SHAPES, PARTS, SIZES
from ...sculpting.sculptor import AROUND_THE_EYES, Sculptor
from ..rig import character_of
from ..rig.character import parts_and_armatures
from ..rig.detect.face import heads
from ..rig.edit.store import stored_text
from .cutting import cut_lips
from .head import Head, obstacle
from .meshes import Part
from .organs import add_organ

_STILL = 1e-3  # of the mouth's half width: an object that moves less gets no key
_OTHER_SPELLINGS = {"ih": "viseme_I", "oh": "viseme_O", "ou": "viseme_U"}


def make_face(
    head: Head, marks: Marks | None = None, without: Collection[str] = (), size: float = 1.0
) -> list[Message]:
    """Returns what there is to say, the summary first. On any failure nothing has changed."""
    check_range("size", size, *SIZES)
    if unknown := set(without) - set(PARTS):
        raise LipSyncError("Unknown part '{name}': use one of {names}", name=min(unknown), names=", ".join(PARTS))
    parts = set(PARTS) - set(without)
    mouth, eye = head.mouth(marks), head.eye_at_rest(marks)
    skin = [part.obj for part in head.skin_of(mouth)]
    wanted = [shape for part in PART_SHAPES if part in parts for shape in PART_SHAPES[part]]
    if any(found.bone for _, _, found in heads(parts_and_armatures(character_of(skin[0])))):
        wanted = [shape for shape in wanted if shape not in HEAD_KEYS.values()]
    missing = [shape for shape in wanted if not any(_has_key(obj, shape) for obj in skin)]
    with ExitStack() as undo:
        notes, sculptor = [], head.sculptor(mouth, eye)
        if "cut" in parts and mouth.is_sealed and not sculptor.lower.pieces.has_teeth and _cut(head, mouth, undo):
            sculptor = head.sculptor(mouth := head.read_again(mouth), eye)
            notes.append(Message("The lips were sealed, and have been cut open"))
        organs = organs_for(sculptor, size, was_cut=bool(notes)) if "inside" in parts and mouth.gaps else []
        if not (missing or organs or notes):
            raise LipSyncError(
                "'{name}' already has its shapes: delete those that should be made again", name=skin[0].name
            )
        lead = max(head.skin_of(mouth), key=lambda part: len(part.basis))
        writer = _Keys(head, lead, mouth, undo)
        for shape in (*missing, *[TONGUE_UP] * ("visemes" in parts)):
            for part, offsets in head.by_part(sculptor.offsets(shape, size)):
                writer.add(part, shape, offsets)
        if missing and writer.moved.isdisjoint(skin):
            raise LipSyncError("'{name}' has too few vertices around the mouth: subdivide it", name=skin[0].name)
        for organ in organs:
            part = add_organ(organ, lead, mouth, undo)
            for shape in (
                *(shape for shape in (*SHAPES, *BLEND_SHAPES, *HEAD_KEYS.values()) if _has_key(lead.obj, shape)),
                TONGUE_UP,
            ):
                writer.add(
                    part,
                    shape,
                    transformed(
                        sculptor.on_jaw(shape, organ.points, organ.on_jaw, organ.name == "Tongue", size), mouth.axes.T
                    ),
                    is_own=True,
                )
        undo.pop_all()
    notes += writer.notes.values()
    if organs:
        notes.append(Message("Added inside the mouth: {names}", names=", ".join(organ.name for organ in organs)))
    if kept := [shape for shape in wanted if shape not in missing]:
        notes.append(Message("Left as they were: {names}", names=listed(kept)))
    if stored_text(character_of(lead.obj)):
        notes.append(Message("To use the new keys, choose Detect Automatically under Mapping"))
    names = ", ".join(obj.name for obj in writer.keyed) or lead.obj.name
    return [
        Message("Made {count} shapes on {names}", count=len(missing), names=names),
        *_doubts(sculptor, missing),
        *notes,
    ]


def _cut(head: Head, mouth: MeshMouth, undo: ExitStack) -> bool:
    """The detail of a Multiresolution modifier would be lost."""
    skin = head.skin_of(mouth)
    if any(each.type == "MULTIRES" for part in skin for each in part.obj.modifiers):
        return False
    for part in skin:
        _own_mesh(part.obj, head, undo)
        cut_lips(part, head.vertices_of(mouth.piece, part), mouth, undo)
    return True


def _doubts(sculptor: Sculptor, made: Collection[str]) -> list[Message]:
    notes = []
    if not sculptor.mouth.gaps:
        notes.append(Message("The lips are sealed, so the skin between them stretches: cut them apart for an opening"))
    if any(shape.startswith(AROUND_THE_EYES) for shape in made) and not sculptor.eyes.found[0].is_open:
        notes.append(
            Message(
                "The eyes are painted on or modelled shut, so they cannot turn, and a blink draws the skin over them"
            )
        )
    return notes


def _own_mesh(obj: Any, head: Head, undo: ExitStack) -> None:
    """Upper teeth are often a turned copy of the lower, and must not get their keys."""
    if any(part.obj != obj and part.obj.data == obj.data for part in head.parts):
        undo.callback(setattr, obj, "data", obj.data)
        obj.data = obj.data.copy()


class _Keys:
    """Adds shape keys, and takes them off again if `undo` is unwound."""

    def __init__(self, head: Head, lead: Part, mouth: MeshMouth, undo: ExitStack) -> None:
        self.head, self.lead, self.least, self.undo = head, lead.obj, _STILL * mouth.half_width, undo
        self.keyed: dict[Any, None] = {}
        self.moved: set[Any] = set()
        self.notes: dict[Any, Message] = {}

    def add(self, part: Part, shape: str, offsets: Floats, is_own: bool = False) -> None:
        """The head has all of ARKit's names, as engines expect, even where the tongue alone moves."""
        obj, moves = part.obj, bool(np.abs(offsets).max() > self.least)
        if not (moves or (obj == self.lead and shape in BLEND_SHAPES)) or _has_key(obj, shape):
            return
        if problem := obstacle(obj):
            self.notes[obj] = problem
            return
        _own_mesh(obj, self.head, self.undo)
        key = add_key(obj, key_name(shape), part.moved(offsets), self.undo)
        key.slider_min = -1.0 * (shape in HEAD_KEYS.values())
        self.keyed[obj] = None
        self.moved.update([obj] * moves)
        if not is_own and obj not in self.head.character and _has_key(self.lead, shape):
            # A bake keys only the character's own parts, so what is loose in the head copies its keys.
            driver, keys = key.driver_add("value").driver, self.lead.data.shape_keys
            driver.type = "AVERAGE"
            target = driver.variables.new().targets[0]
            target.id_type, target.id, target.data_path = "KEY", keys, key.path_from_id("value")


def key_name(shape: str) -> str:
    return f"viseme_{shape}" if shape in SHAPES else shape


def _has_key(obj: Any, shape: str) -> bool:
    names = {key.name.casefold() for key in obj.data.shape_keys.key_blocks} if obj.data.shape_keys else set()
    spellings = key_name(shape), _OTHER_SPELLINGS.get(shape) or re.sub("(L)eft$|(R)ight$", r"_\1\2", key_name(shape))
    return any(name.casefold() in names for name in spellings)


def add_key(obj: Any, name: str, positions: Floats, undo: ExitStack) -> Any:
    undo.callback(setattr, obj, "active_shape_key_index", obj.active_shape_key_index)
    if not obj.data.shape_keys:
        obj.shape_key_add(name="Basis", from_mix=False)
        undo.callback(obj.shape_key_clear)
    key = obj.shape_key_add(name=name, from_mix=False)
    undo.callback(obj.shape_key_remove, key)
    key.value = 0
    key.points.foreach_set("co", positions.astype(np.float32).ravel())
    obj.data.update()
    return key
