"""Make Face: cuts the lips, fills the mouth, and writes each shape as an ordinary shape key."""

import re
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np

from ...core.arkit import BLEND_SHAPES
from ...core.arrays import Floats
from ...core.face import HEAD_KEYS
from ...core.messages import LipSyncError, Message, check_range, listed
from ...core.numerics import transformed
from ...core.visemes import SHAPES, TONGUE_UP
from ...mapping.detect import portable
from ...mapping.preset import SHAPE_KEY, Preset
from ...sculpting.inside import Organ, organs_for
from ...sculpting.mouth import Marks, MeshMouth
from ...sculpting.parts import PART_SHAPES, PARTS, SIZES
from ...sculpting.sculptor import AROUND_THE_EYES, Sculptor
from ..rig import character_of
from ..rig.character import parts_and_armatures
from ..rig.detect.face import heads
from ..rig.detect.inventory import all_holders
from ..rig.detect.search import find_mapping
from ..rig.edit.store import store_mapping, stored_text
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
    parts, marks = set(PARTS) - set(without), marks or head.remembered
    mouth, eye = head.mouth(marks), head.eye_at_rest(marks)
    skin = [part.obj for part in head.skin_of(mouth)]
    wanted = [shape for part in PART_SHAPES if part in parts for shape in PART_SHAPES[part]]
    bones, own_mouth = [found for *_, found in heads(parts_and_armatures(character_of(skin[0])))], _mouth_of(skin[0])
    if any(found.bone for found in bones):
        wanted = [shape for shape in wanted if shape not in HEAD_KEYS.values()]
    missing = [shape for shape in wanted if not any(_key_of(obj, shape) for obj in skin)]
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
        # Lids that follow the gaze may have come without eyeballs that turn.
        for shape in (shape for shape in wanted if shape.startswith("eyeLook") and shape not in missing):
            if (
                not any(found.eyes for found in bones)
                and sum(bool(_key_of(each.obj, shape)) for each in head.parts) == 1
            ):
                for part, offsets in head.by_part(sculptor.offsets(shape, size)):
                    writer.add(part, shape, offsets)
        if missing and writer.moved.isdisjoint(skin):
            raise LipSyncError("'{name}' has too few vertices around the mouth: subdivide it", name=skin[0].name)
        for organ in organs:
            _add_organ(organ, sculptor, size, writer, undo)
        writer.drive_loose_parts()
        undo.pop_all()
    if marks or mouth.rim is not None:  # a pit is no longer found once it is cut
        head.remember(marks or head.as_posed(mouth.marks()), lead, mouth)
    if own_mouth and len(_keys_in(own_mouth) - _keys_in(_mouth_of(lead.obj))) > len(_keys_in(own_mouth)) / 2:
        store_mapping(character_of(lead.obj), own_mouth)  # or a bake would play the new shapes in place of the artist's
    notes += writer.notes.values()
    if organs:
        notes.append(Message("Added inside the mouth: {names}", names=", ".join(organ.name for organ in organs)))
    if kept := [shape for shape in wanted if shape not in missing]:
        notes.append(Message("Left as they were: {names}", names=listed(map(key_name, kept))))
    if stored_text(character_of(lead.obj)):
        notes.append(Message("To use the new keys, choose Detect Automatically under Mapping"))
    names = ", ".join(obj.name for obj in writer.keyed) or lead.obj.name
    return [
        Message("Made {count} shapes on {names}", count=len(missing), names=names),
        *_doubts(sculptor, missing, organs),
        *notes,
    ]


def _add_organ(organ: Organ, sculptor: Sculptor, size: float, writer: "_Keys", undo: ExitStack) -> None:
    part, shapes = add_organ(organ, writer.lead, sculptor.mouth, undo), (*SHAPES, *BLEND_SHAPES, *HEAD_KEYS.values())
    for shape in (*(shape for shape in shapes if _key_of(writer.lead.obj, shape)), TONGUE_UP):
        offsets = sculptor.on_jaw(shape, organ.points, organ.on_jaw, organ.name == "Tongue", size)
        writer.add(part, shape, transformed(offsets, sculptor.mouth.axes.T))


def _mouth_of(obj: Any) -> Preset | None:
    """The mapping that its character speaks with, if that is more than a jaw."""
    with suppress(LipSyncError):
        if len(_keys_in(mapping := find_mapping(character := character_of(obj)).mapping)) > 3:
            return portable(mapping, all_holders(parts_and_armatures(character)))
    return None


def _keys_in(mapping: Preset | None) -> set[str]:
    return {target.name for _, target in mapping.targets() if target.kind == SHAPE_KEY} if mapping else set()


def _cut(head: Head, mouth: MeshMouth, undo: ExitStack) -> bool:
    """The detail of a Multiresolution modifier would be lost."""
    skin = head.skin_of(mouth)
    if any(each.type == "MULTIRES" for part in skin for each in part.obj.modifiers):
        return False
    for part in skin:
        _own_mesh(part.obj, head, undo)
        cut_lips(part, head.vertices_of(mouth.piece, part), mouth, undo)
    return True


def _doubts(sculptor: Sculptor, made: Collection[str], organs: Sequence[Organ]) -> list[Message]:
    notes = []
    if not sculptor.mouth.gaps:
        notes.append(Message("The lips are sealed, so the skin between them stretches: cut them apart for an opening"))
    if "tongueOut" in made and not (
        sculptor.lower.pieces.tongue.any() or any(each.name == "Tongue" for each in organs)
    ):
        notes.append(Message("No separate tongue was found, so tongueOut moves nothing"))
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
        self.head, self.lead, self.least, self.undo = head, lead, _STILL * mouth.half_width, undo
        self.keyed: dict[Any, list[str]] = {}
        self.moved: set[Any] = set()
        self.notes: dict[Any, Message] = {}

    def add(self, part: Part, shape: str, offsets: Floats) -> None:
        """The head has all of ARKit's names, as engines expect, even where the tongue alone moves."""
        obj, moves = part.obj, bool(np.abs(offsets).max() > self.least)
        if not (moves or (obj == self.lead.obj and shape in BLEND_SHAPES)) or _key_of(obj, shape):
            return
        if problem := obstacle(obj):
            self.notes[obj] = problem
            return
        _own_mesh(obj, self.head, self.undo)
        key = add_key(obj, key_name(shape), part.moved(offsets), self.undo)
        key.slider_min = -1.0 * (shape in HEAD_KEYS.values())
        self.keyed.setdefault(obj, []).append(shape)
        self.moved.update([obj] * moves)

    def drive_loose_parts(self) -> None:
        """A bake keys only the character's own parts, so what is loose in the head copies its keys."""
        own = parts_and_armatures(character_of(self.head.obj))
        for obj, shape in ((obj, shape) for obj, shapes in self.keyed.items() if obj not in own for shape in shapes):
            if source := _key_of(self.lead.obj, shape):
                driver = _key_of(obj, shape).driver_add("value").driver
                driver.type, target = "AVERAGE", driver.variables.new().targets[0]
                target.id_type, target.id, target.data_path = "KEY", source.id_data, source.path_from_id("value")


def key_name(shape: str) -> str:
    return f"viseme_{shape}" if shape in SHAPES else shape


def _key_of(obj: Any, shape: str) -> Any:
    spellings = key_name(shape), _OTHER_SPELLINGS.get(shape) or re.sub("(L)eft$|(R)ight$", r"_\1\2", key_name(shape))
    names = {name.casefold() for name in spellings}
    keys = obj.data.shape_keys.key_blocks if obj.data.shape_keys else ()
    return next((key for key in keys if key.name.rpartition(".")[2].casefold() in names), None)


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
