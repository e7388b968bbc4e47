"""Actions that are poses of a character: in this file, or still in the library that it is linked from."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, Action, Library, Object

from ....mapping.detect import Holder
from ....mapping.mouth_sets import MOUTH
from ....mapping.preset import ACTION
from ...values import has_value
from ..control import animated_ids
from ..drawings.materials import slot_materials

Values = Mapping[tuple[str, int], float]  # by data path and index
_TRANSFORMS = ("location", "rotation_", "scale", "delta_")


class _Slot(NamedTuple):
    id_type: str
    name: str
    curves: Any  # F-Curves, or `_Value`s that were read from them


class _Place(NamedTuple):
    part: Object
    owner: Any
    name: str  # a node tree goes by its material's


class _Value(NamedTuple):
    data_path: str
    array_index: int
    value: float


def action_holders(objects: Sequence[Object]) -> list[Holder]:
    """For each object, the Actions that pose it, its data, its shape keys or its materials."""
    actions = [(action.name, _slots(action)) for action in bpy.data.actions if not _is_speech(action)]
    for library in dict.fromkeys(map(_library_of, objects)):
        actions += _left_behind(library).items()
    places = _places(objects)
    names: dict[Object, dict[str, None]] = {obj: {} for obj in objects}
    for name, slots in actions:
        for place in _posed(slots, places):
            names[place.part][name] = None
    return [Holder(ACTION, obj.name, tuple(found)) for obj, found in names.items() if found]


def actions_named(name: str, obj: Object) -> list[Action]:
    """Those from the object's own library first: another character's may have the same names."""
    library = _library_of(obj)
    named = [action for action in bpy.data.actions if action.name == name]
    return sorted(named, key=lambda action: (action.library != library, action.library is not None))


def action_values(name: str, obj: Object, objects: Sequence[Object], frame: int | None) -> dict[ID, Values]:
    """What an Action sets on each ID of one of the character's `objects` at `frame`, by default its first."""
    library, places, actions = _library_of(obj), _places(objects), actions_named(name, obj)
    own = [_slots(action) for action in actions if action.library in (None, library)]
    others = [_slots(action) for action in actions if action.library not in (None, library)]
    libraries = dict.fromkeys([library, *map(_library_of, objects)])
    for slots in (*own, *(_left_behind(each, frame).get(name, []) for each in libraries), *others):
        if posed := {place.owner: slot for place, slot in _posed(slots, places).items() if place.part == obj}:
            return {owner: {each[:2]: each.value for each in _at(slot.curves, frame)} for owner, slot in posed.items()}
    return {}


def _is_speech(action: Action) -> bool:
    """A take that is called `a` or `o` is no vowel."""
    return action.get("lipsync") is not None or bool(action.get("lipsync_take"))


def _slots(action: Any) -> list[_Slot]:
    strips = [strip for layer in action.layers for strip in layer.strips]
    bags = ((slot, strip.channelbag(slot)) for slot in action.slots for strip in strips)
    return [_Slot(slot.target_id_type, slot.name_display, bag.fcurves) for slot, bag in bags if bag and bag.fcurves]


def _at(curves: Any, frame: int | None) -> Sequence[_Value]:
    if isinstance(curves, list):
        return curves
    keyed = [curve for curve in curves if curve.keyframe_points and not curve.mute]
    moment = min((curve.range()[0] for curve in keyed), default=0) if frame is None else frame
    return [_Value(curve.data_path, curve.array_index, curve.evaluate(moment)) for curve in keyed]


def _places(objects: Sequence[Object]) -> list[_Place]:
    places = []
    for obj in objects:
        materials = {material.node_tree: material.name for material in slot_materials(obj) if material}
        places += [_Place(obj, owner, materials.get(owner, owner.name)) for owner in animated_ids(obj)]
    return places


def _posed(slots: Sequence[_Slot], places: Sequence[_Place]) -> dict[_Place, _Slot]:
    """A slot goes to the ID that it is named after. Failing that, to those that it suits, unless that is a guess."""
    by_name: dict[_Place, _Slot] = {}
    by_paths: dict[_Place, _Slot] = {}
    for slot in slots:
        suited = [each for each in places if slot.id_type in (each.owner.id_type, "UNSPECIFIED")]
        suited = [each for each in suited if _suits(slot, each.owner)]
        named = [each for each in suited if slot.name == each.name]
        named = named or [each for each in suited if slot.name == each.part.name]
        # Bones and shape keys have telling names, but the eyes have a node called Mapping too.
        is_telling = bool(suited) and slot.curves[0].data_path.startswith(("pose.", "key_blocks"))
        likely = named or suited
        if not is_telling and len({each.owner for each in likely}) > 1:
            likely = [each for each in likely if MOUTH.search(each.name)]
        for place in likely:
            (by_name if named else by_paths).setdefault(place, slot)
    return by_paths | by_name


def _suits(slot: _Slot, owner: Any) -> bool:
    if slot.curves and slot.curves[0].data_path.startswith("pose.") and not getattr(owner, "pose", None):
        return False  # spares reading thousands of curves for each mesh
    # Every object has a location and can be hidden, so those count only in a slot of its own.
    return any(
        ("[" in curve.data_path or (slot.name == owner.name and curve.data_path.startswith(_TRANSFORMS)))
        and has_value(owner, curve.data_path, curve.array_index)
        for curve in slot.curves
    )


def _library_of(obj: Object) -> Library | None:
    reference = obj.override_library and obj.override_library.reference
    return (reference or obj).library


def _left_behind(library: Library | None, frame: int | None = None) -> Mapping[str, list[_Slot]]:
    """Linking a character brings only the Actions that it plays."""
    if not library:
        return {}
    path = Path(bpy.path.abspath(library.filepath))
    try:
        return _read_library(path, path.stat().st_mtime_ns, frame)
    except OSError:
        return {}


@lru_cache(maxsize=32)
def _read_library(path: Path, _modified: int, frame: int | None) -> dict[str, list[_Slot]]:
    """Into data of its own, so that the open file does not change."""
    temporary: Any = bpy.data.temp_data()
    with temporary as data:
        with data.libraries.load(str(path)) as (offered, taken):
            taken.actions = list(offered.actions)
        return {
            action.name: [slot._replace(curves=_at(slot.curves, frame)) for slot in _slots(action)]
            for action in taken.actions
            if action and not _is_speech(action)
        }
