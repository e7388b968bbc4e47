"""Sets up a drawn mouth: which drawing is which, and the switch between its sets."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bpy.types import Object

from ....core.messages import LipSyncError, Message
from ....mapping.library import shipped_presets
from ....mapping.mouth_sets import MOUTH, in_order, set_names
from ....mapping.preset import FRAME, INDEX, NODE_NUMBER, SEQUENCE, SHEET, UV_WARP, Preset, Target
from ...keys.ownership import Ownership
from ..character import character_of, parts_and_armatures
from ..control import Control, owners_of
from ..detect.search import apply_preset, find_mapping
from ..edit.editing import choices, editable_mapping
from ..edit.store import store_mapping
from . import set_switch
from .grease_pencil import prepare_drawings
from .keyable_mapping import shown_set
from .materials import slot_materials
from .sources import drawings_of, with_likely_grid
from .textures import chooser_of, hold_sequences


def sources(character: Object) -> dict[tuple[str, str], Target]:
    """By kind and description, all that could hold the character's numbered drawings; the likeliest first."""
    kinds = (SEQUENCE, UV_WARP, SHEET, FRAME, NODE_NUMBER, INDEX)
    found = [((kind, label), target) for kind in kinds for label, target in choices(character, kind).items()]
    switch = (set_switch.MOUTH, set_switch.MOUTH_SET) if set_switch.set_numbers(character_of(character)) else ()
    usable = (pair for pair in found if pair[1].kind != INDEX or pair[1].name not in switch)
    return dict(sorted(usable, key=lambda pair: (pair[1].kind in kinds[-2:], not MOUTH.search(pair[0][1]))))


def grid_of(character: Object, source: Target) -> tuple[int, int]:
    """The one that it is mapped with, or else the one that its UVs suggest."""
    mapped = (target for _, target in editable_mapping(character).targets() if _is_of(target, source))
    return (next(mapped, None) or with_likely_grid(source, _part(character, source))).grid


def map_drawings(character: Object, source: Target, names: Sequence[str], sets: Sequence[str]) -> list[Message]:
    """Maps the source's drawings, which `names` lists in order. With `sets`, they repeat for each."""
    if len(set(sets)) < len(sets):
        raise LipSyncError("Give each set a name of its own")
    part, before = _part(character, source), editable_mapping(character)
    pairs = in_order(drawings_of(source, part), names, sets if len(sets) > 1 else (), shipped_presets())
    kept = [pair for pair in before.targets() if not _is_of(pair[1], source)]
    mapping = replace(before, name=before.name or character.name).with_targets([*kept, *pairs])
    if source.kind == FRAME:
        if set_names(mapping):
            set_switch.check_free(character_of(character), [])
        prepare_drawings(part)
    if set_names(mapping):
        return _switch_on(character, mapping)
    store_mapping(character, mapping)
    follow_mapping(character)
    return _hold_still(character, pairs[0][1]) if source.kind == SEQUENCE else []


def set_up_sets(character: Object) -> list[Message]:
    if not set_names(mapping := editable_mapping(character)):
        raise LipSyncError("'{name}' has only one set of mouths", name=character.name)
    return _switch_on(character, mapping)


def follow_mapping(character: Object) -> None:
    """After an edit of the mapping, has the character's switch show it, or go if no sets are left."""
    whole = character_of(character)
    objects = parts_and_armatures(whole)
    own = [curve for curve in set_switch.switched(objects) if set_switch.is_read_by(whole, curve)]
    if not own or whole.library or whole.override_library:
        return
    mapping = find_mapping(character).mapping
    if not set_names(mapping):
        set_switch.remove(own)
    elif not set_switch.is_current(whole, mapping, objects):
        with suppress(LipSyncError):  # the panel and the bake then say that the sets have changed
            set_up_sets(character)


def has_switch(character: Object) -> bool:
    whole = character_of(character)
    mapping = find_mapping(character).mapping
    return bool(set_names(mapping)) and set_switch.is_current(whole, mapping, parts_and_armatures(whole))


def _switch_on(character: Object, mapping: Preset) -> list[Message]:
    whole = character_of(character)
    objects = parts_and_armatures(whole)
    located = apply_preset(mapping, objects).mapping
    if not set_names(located):
        raise LipSyncError("'{name}' has only one set of mouths", name=character.name)
    controls = list(set_switch.tables(located, objects, set_switch.numbered(whole, set_names(located))))
    set_switch.check_free(whole, controls)
    shown, notes = shown_set(located, objects), _claim(whole, controls)
    set_switch.install(whole, apply_preset(mapping, objects).mapping, objects, shown)
    store_mapping(character, mapping)
    return notes


def _hold_still(character: Object, drawing: Target) -> list[Message]:
    """So that a preview shows the right drawing. A sequence that is linked or shared waits for the bake."""
    node = chooser_of(drawing, part := _part(character, drawing))
    material = next(each for each in slot_materials(part) if each and each.node_tree == node.id_data)
    is_own = material.is_editable and material.users == getattr(part.data, "users", 1) == 1
    return hold_sequences(node.id_data, [node.image_user.path_from_id("frame_offset")]) if is_own else []


def _claim(whole: Object, controls: Sequence[Control]) -> list[Message]:
    """The drivers must not show on another character."""
    ownership = Ownership(whole)
    places = dict.fromkeys((control.user, owners_of(control.user).index(control.owner)) for control in controls)
    for place in places:
        ownership.check(*place)
    for place in places:
        ownership.claim(*place)
    return ownership.notes


def _part(character: Object, source: Target) -> Object:
    return next(obj for obj in parts_and_armatures(character) if obj.name == source.object)


def _is_of(target: Target, source: Target) -> bool:
    bare = replace(target, value=None, mouth_set="", grid=source.grid, weight=1.0)
    # A copy of a shared material has a number.
    bare = replace(bare, name=source.name) if source.name.startswith(f"{target.name}.") else bare
    return replace(bare, object=bare.object or source.object, node=bare.node or source.node) == source
