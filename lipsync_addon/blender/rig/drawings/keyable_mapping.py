"""A mapping as it is keyed: poses that pick a drawing are held, and of several sets of mouths one plays."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bpy.types import Object

from ....core.messages import LipSyncError
from ....core.visemes import TONGUE_UP
from ....mapping import preset
from ....mapping.choose_drawings import resting_viseme
from ....mapping.mouth_sets import in_set, set_names
from ....mapping.preset import ROWS, STEPPED_KINDS, Preset, Target
from ..character import character_of, parts_and_armatures
from ..control import Control, has_keys
from ..detect.inventory import drawing_layers
from ..target_controls import TargetControls
from ..vrm import MOUTH_EXPRESSIONS, held_if_binary
from . import set_switch
from .pickers import picks_a_drawing

_LEAST_WEIGHT = 0.3  # a weaker share of a pose does not bring on its drawing


def as_keyed(mapping: Preset, character: Object) -> Preset:
    whole = character_of(character)
    objects = list(dict.fromkeys([*parts_and_armatures(character), *parts_and_armatures(whole)]))
    if set_names(mapping):
        mapping = _through_switch(mapping, whole, objects) or _as_shown(mapping, objects)
    for kinds in ((preset.POSE, preset.ACTION), (preset.PROPERTY,)):
        mapping = _held(mapping, kinds, objects)
    return held_if_binary(mapping, objects, MOUTH_EXPRESSIONS)


def _held(mapping: Preset, kinds: Sequence[str], objects: Sequence[Object]) -> Preset:
    """All the targets of these kinds step if any must: a jaw that glides under a drawing that snaps looks wrong."""
    pairs = [(viseme, target) for viseme, target in mapping.targets() if target.kind in kinds and viseme != TONGUE_UP]
    moves = TargetControls([target for _, target in pairs], objects)
    amounts: dict[Control, set[float]] = {}
    for target in dict.fromkeys(replace(target, weight=1.0) for _, target in pairs):
        for control, amount in moves.of(target):
            amounts.setdefault(control, set()).add(amount)
    if preset.PROPERTY in kinds:
        # A whole number from 0 to 100 is a slider like any other.
        telling = [control for control in amounts if control.full == 1]
    else:
        # A switch that the poses agree on, such as IK/FK, is no choice between them.
        telling = [each for each, seen in amounts.items() if len(seen) > 1 or not each.data_path.endswith('"]')]
        telling = telling or list(amounts)
    if not picks_a_drawing(telling, objects):
        return mapping
    held = []
    for viseme in dict.fromkeys(viseme for viseme, _ in pairs):
        targets = [target for row, target in pairs if row == viseme]
        strongest = max(_LEAST_WEIGHT, *(target.weight for target in targets))
        held += [
            (viseme, replace(target, kind=preset.HELD + target.kind, weight=1.0))
            for target in targets
            if target.weight == strongest
        ]
    return mapping.with_targets([*(pair for pair in mapping.targets() if pair not in pairs), *held])


def _through_switch(mapping: Preset, whole: Object, objects: Sequence[Object]) -> Preset | None:
    """One number for all the sets. Visemes that every set draws alike share theirs, so that their drawing is held."""
    if not set_switch.switched(objects):
        return None
    if not set_switch.is_current(whole, mapping, objects):
        raise LipSyncError("The mouth sets of '{name}' have changed: click Set Up Mouth Sets", name=whole.name)
    drawings = {viseme: drawn for viseme in ROWS if (drawn := frozenset(_stepped(mapping.visemes.get(viseme, ()))))}
    numbers = {drawn: ROWS.index(viseme) for viseme, drawn in reversed(drawings.items())}
    numbers[drawings.get(resting_viseme(drawings), frozenset())] = 0
    index = Target(set_switch.MOUTH, preset.INDEX, object=whole.name)
    pairs = [(viseme, replace(index, value=numbers[drawn])) for viseme, drawn in drawings.items()]
    return mapping.with_targets([*(pair for pair in mapping.targets() if pair[1].kind not in STEPPED_KINDS), *pairs])


def _stepped(targets: Sequence[Target]) -> list[Target]:
    return [target for target in targets if target.kind in STEPPED_KINDS and target.weight]


def _as_shown(mapping: Preset, objects: Sequence[Object]) -> Preset:
    """The set that is shown plays, and so does one that its layer group hides, ready for when it is shown."""
    shown, moves = shown_set(mapping, objects), TargetControls([], objects)
    playing = {"", shown, *(name for name in set_names(mapping) if _is_gated(name, mapping, objects))}
    pairs = [(viseme, target) for viseme, target in mapping.targets() if target.mouth_set in playing]
    first = next(viseme for viseme, target in pairs if target.kind in STEPPED_KINDS)
    others = (target for _, target in mapping.targets() if target.mouth_set not in playing)
    for target in (target for target in others if target.kind in (preset.LAYER, preset.OBJECT)):
        # A drawing that an earlier bake hid would come back when those keys go.
        if _is_visible(_place(target, objects)) or any(has_keys(control) for control, _ in moves.of(target)):
            pairs.append((first, replace(target, weight=0)))
    return mapping.with_targets(pairs)


def shown_set(mapping: Preset, objects: Sequence[Object]) -> str:
    """The one with the most drawings in sight, or else the first."""

    def in_sight(name: str) -> int:
        return sum(map(_is_visible, _places(name, mapping, objects)))

    return max(set_names(mapping), key=in_sight)


def _places(name: str, mapping: Preset, objects: Sequence[Object]) -> set[Any]:
    targets = (target for _, target in in_set(mapping, name).targets() if target.mouth_set)
    return {_place(target, objects) for target in targets if target.kind in (preset.LAYER, preset.OBJECT)}


def _place(target: Target, objects: Sequence[Object]) -> Any:
    obj = next(obj for obj in objects if obj.name == (target.object or target.name))
    return drawing_layers(obj)[target.name] if target.kind == preset.LAYER else obj


def _is_visible(place: Any) -> bool:
    if isinstance(place, Object):
        in_scene = any(not each.hide_render and not each.hide_viewport for each in place.users_collection)
        return in_scene and not place.hide_render and not place.hide_viewport and not place.hide_get()
    return not place.hide and (not place.parent_group or _is_visible(place.parent_group))


def _is_gated(name: str, mapping: Preset, objects: Sequence[Object]) -> bool:
    groups = [getattr(place, "parent_group", None) for place in _places(name, mapping, objects)]
    return bool(groups) and all(group and (not _is_visible(group) or _has_keyed_eye(group)) for group in groups)


def _has_keyed_eye(group: Any) -> bool:
    return has_keys(Control(group.id_data, group.path_from_id("hide"), 0, group, group, group.name))
