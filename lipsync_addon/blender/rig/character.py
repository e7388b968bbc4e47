"""Which objects make up one character."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.numerics import transformed
from ...mapping.detect import has_mouth
from ...mapping.library import shipped_presets
from ...mapping.names import plain
from .additions import character_on, is_board
from .detect.inventory import shape_key_holders, shape_keys
from .drivers import targets_of
from .edit.store import stored_text

_FACE_PART = re.compile(r"teeth|tooth|tongue|gum|jaw|beard|mustache|moustache|brow|lash|eye|歯|舌", re.IGNORECASE)


class _Hierarchy(NamedTuple):
    children: dict[Object | None, list[Object]]
    deformed: list[tuple[Object, set[Object]]]  # each with its armatures
    boards: dict[Object | None, Object]  # of controls, by their characters. They are no parts


_read: list[_Hierarchy] = []


def _armatures(obj: Object) -> list[Object]:
    """The armatures that deform an object."""
    found = [
        getattr(modifier, "object", None)
        for modifier in obj.modifiers
        if modifier.type in ("ARMATURE", "GREASE_PENCIL_ARMATURE")
    ]
    return [armature for armature in found if armature]


@contextmanager
def hierarchy_read_once() -> Iterator[None]:
    """For looking at many characters, while no object is added, removed or given another parent."""
    _read.append(_hierarchy())
    try:
        yield
    finally:
        _read.pop()


def _hierarchy() -> _Hierarchy:
    found = _Hierarchy(defaultdict(list), [], {})
    for obj in bpy.data.objects:
        if not is_board(obj):
            found.children[obj.parent].append(obj)
        elif obj.users_collection:
            found.boards.setdefault(character_on(obj), obj)
        if obj.users and (armatures := _armatures(obj)):
            found.deformed.append((obj, set(armatures)))
    return found


def parts(character: Object) -> list[Object]:
    """The object, its descendants, and whatever an armature among them deforms."""
    children, deformed, _ = _read[-1] if _read else _hierarchy()

    def family(obj: Object) -> list[Object]:
        return [obj, *(each for child in children[obj] for each in family(child))]

    found = dict.fromkeys(family(character))
    for obj, armatures in deformed:
        if obj not in found and not found.keys().isdisjoint(armatures):
            found |= dict.fromkeys(family(obj))
    # The linked originals of overridden parts can still point at the character.
    replaced = {obj.override_library.reference for obj in found if obj.override_library}
    return [obj for obj in found if obj not in replaced]


def board_of(character: Object) -> Object | None:
    return (_read[-1] if _read else _hierarchy()).boards.get(character)


def parts_and_armatures(character: Object) -> list[Object]:
    """The parts, and for a mesh taken by itself the armature that holds its jaw, and any sliders beside it."""
    own = parts(character)
    armatures = [armature for obj in own for armature in _armatures(obj)]
    return list(dict.fromkeys([*own, *armatures, *_slider_boards(character, own, bool(armatures))]))


def ancestors(obj: Object) -> list[Object]:
    return [obj.parent, *ancestors(obj.parent)] if obj.parent else []


def _slider_boards(character: Object, own: Sequence[Object], is_skinned: bool) -> list[Object]:
    """Meshes under the same root whose shape keys are there to drive the character's, as mmd_tools binds them."""
    above = set(ancestors(character))
    boards = [
        obj
        for obj in (bpy.data.objects if above else ())
        if obj.parent in above and obj.type == "MESH" and shape_keys(obj) and obj not in own and not _armatures(obj)
        # Beside a head that has no skeleton either, a mesh that is seen may be another character.
        if obj.parent.type == "EMPTY" and (is_skinned or obj.hide_render or not getattr(obj.data, "polygons", None))
    ]
    animated = (keys.animation_data for obj in own if boards and (keys := shape_keys(obj)))
    read = {target.id for data in animated if data for target in targets_of(data.drivers)}
    return [
        obj
        for obj in boards
        if read & {obj, obj.data, shape_keys(obj)} or getattr(obj, "mmd_type", "") == "PLACEHOLDER"
    ]


def character_of(obj: Object) -> Object:
    """What a user means by clicking `obj`: the whole character that it is part of."""
    if is_board(obj) and character_on(obj):
        return cast(Object, character_on(obj))
    character, seen = obj, {obj}
    while character.type != "ARMATURE" and stored_text(character) is None:
        whole = next(iter(_armatures(character)), character.parent)
        if whole is None or whole in seen:
            break
        faces, own = _faces(whole), _faces(character)
        if faces is None or (
            character.type == "EMPTY" and own and faces == own and not _adds_face_parts(whole, character)
        ):
            break
        character = whole
        seen.add(whole)
    return character


def _faces(root: Object) -> set[Object] | None:
    """The meshes of the one face under `root`, or None if it holds several characters."""
    faces: set[Object] = set()
    for obj in parts(root):
        holders = [] if _FACE_PART.search(obj.name) else shape_key_holders([obj])
        if holders and has_mouth(holders[0], shipped_presets()):
            if any(_are_rivals(obj, face, root) for face in faces):
                return None
            faces.add(obj)
    return faces


def _adds_face_parts(whole: Object, character: Object) -> bool:
    return any(shape_keys(obj) and _FACE_PART.search(obj.name) for obj in set(parts(whole)) - set(parts(character)))


def _are_rivals(first: Object, second: Object, root: Object) -> bool:
    """Whether two faces belong to two characters, and are not a head and its oddly named teeth."""
    if _are_apart(first, second):
        return True
    if _armatures(first) and _armatures(second):
        return set(_armatures(first)).isdisjoint(_armatures(second))
    in_own_groups = first.parent != second.parent and all(
        face.parent and face.parent != root and face.parent.type != "MESH" for face in (first, second)
    )
    copies = first.data == second.data or plain(first.name) == plain(second.name)
    return in_own_groups or copies


def _are_apart(first: Object, second: Object) -> bool:
    one, other = world_box(first), world_box(second)
    gap = np.maximum(one[0] - other[1], other[0] - one[1])
    return bool(gap.max() > 0.1 * min(np.ptp(box, axis=0).max() for box in (one, other)))


def world_box(obj: Object) -> Floats:
    """[lowest or highest, axis]"""
    corners = transformed(np.array(obj.bound_box), obj.matrix_world)
    return np.array([corners.min(axis=0), corners.max(axis=0)])
