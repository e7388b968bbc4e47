"""Lets the artist key which set of mouths shows, with no new bake.

The character gets two custom properties. Speech is keyed on one and the artist keys the other. Each number that
shows a drawing gets a driver whose curve is a table of both, which plays without the add-on and without Python.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import FCurve, Object

from ....core.messages import LipSyncError
from ....core.visemes import VISEMES
from ....mapping.choose_drawings import drawing_for
from ....mapping.mouth_sets import in_set, set_names
from ....mapping.preset import ROWS, STEPPED_KINDS, Preset
from ...values import has_value, set_value
from .. import drivers
from ..control import Control
from ..target_controls import TargetControls
from .textures import hold_sequences

MOUTH, MOUTH_SET = "Mouth", "Mouth Set"
_PER_SET = 100
_EXPRESSION = f"mouth_set * {_PER_SET} + mouth"

Table = dict[int, float]


def set_numbers(character: Object) -> dict[str, int]:
    """The sets that the switch offers."""
    if not isinstance(character.get(MOUTH_SET), int):
        return {}
    choices: Any = character.id_properties_ui(MOUTH_SET)
    return {item[1]: item[-1] for item in choices.as_dict().get("items") or ()}


def switched(objects: Sequence[Object]) -> list[FCurve]:
    """The drivers of the switch."""
    return [curve for curve in drivers.all_drivers(objects) if curve.driver and curve.driver.expression == _EXPRESSION]


def is_read_by(character: Object, curve: Any) -> bool:
    """A duplicate of a character may share a material whose drivers still read the original."""
    return [variable.targets[0].id for variable in curve.driver.variables] == [character] * 2


def is_current(character: Object, mapping: Preset, objects: Sequence[Object]) -> bool:
    """Whether the switch is there, and shows what the mapping says."""
    numbers = set_numbers(character)
    if not numbers.keys() >= set(set_names(mapping)) or not isinstance(character.get(MOUTH), int):
        return False
    for control, table in tables(mapping, objects, numbers).items():
        curve: Any = drivers.driver_of(control)
        if not curve or not is_read_by(character, curve):
            return False
        if not np.allclose([curve.evaluate(number) for number in table], list(table.values()), atol=1e-4):
            return False
    return True


def tables(mapping: Preset, objects: Sequence[Object], numbers: Mapping[str, int]) -> dict[Control, Table]:
    """The value of each control for each viseme of each set."""
    stepped = {target for _, target in mapping.targets() if target.kind in STEPPED_KINDS}
    moves = TargetControls(list(stepped), objects)
    moved = {target: dict(moves.of(target)) for target in stepped}
    found: dict[Control, Table] = {control: {} for amounts in moved.values() for control in amounts}
    for name in set_names(mapping):
        drawings = {
            viseme: shown
            for viseme, targets in in_set(mapping, name).visemes.items()
            if (shown := tuple(target for target in targets if target in stepped and target.weight))
        }
        for viseme, number in _mouths(mapping).items():
            shown = drawings.get(drawing_for(viseme, drawings), ())
            amounts = {control: amount for target in shown for control, amount in moved[target].items()}
            for control, table in found.items():
                table[numbers[name] * _PER_SET + number] = control.rest + amounts.get(control, 0.0)
    return found


def _mouths(mapping: Preset) -> dict[str, int]:
    return {row: number for number, row in enumerate(ROWS) if row in VISEMES or row in mapping.visemes}


def check_free(character: Object, controls: Sequence[Control]) -> None:
    """Raises what would keep a switch from being made."""
    for obj in (character, *(control.user for control in controls)):
        if obj.library or obj.override_library:
            raise LipSyncError("'{name}' is linked: set up its mouth sets in its own file", name=obj.name)
    if not set_numbers(character) and (taken := {MOUTH, MOUTH_SET} & set(character.keys())):
        raise LipSyncError(
            "'{name}' already has a property '{other}': rename it", name=character.name, other=min(taken)
        )
    for control in controls:
        curve = drivers.driver_of(control)
        if curve and curve.driver and curve.driver.expression != _EXPRESSION:
            raise LipSyncError.of(drivers.obstacle(control))


def numbered(character: Object, names: Sequence[str]) -> dict[str, int]:
    """A set keeps its number, since the artist's keys hold it."""
    numbers = set_numbers(character)
    for name in names:
        numbers.setdefault(name, max(numbers.values(), default=-1) + 1)
    return {name: numbers[name] for name in sorted(names, key=numbers.__getitem__)}


def install(character: Object, mapping: Preset, objects: Sequence[Object], shown: str) -> None:
    numbers = numbered(character, set_names(mapping))
    wanted = tables(mapping, objects, numbers)
    replaced = [drivers.driver_of(control) for control in wanted]
    remove([curve for curve in switched(objects) if is_read_by(character, curve) or curve in replaced])
    if character.get(MOUTH_SET) not in numbers.values():
        character[MOUTH_SET] = numbers[shown]
    character[MOUTH] = character.get(MOUTH, 0)
    for name, choices in ((MOUTH_SET, numbers), (MOUTH, _mouths(mapping))):
        settings: Any = character.id_properties_ui(name)
        settings.update(items=[(f"_{number}", label, "", number) for label, number in choices.items()])
        character.property_overridable_library_set(f'["{name}"]', True)
    for control, table in wanted.items():
        _drive(control, table, character)
        _uncover(control.place)
        hold_sequences(control.owner, [control.data_path])
    character.update_tag()


def remove(curves: Sequence[FCurve]) -> None:
    """Leaves each number as the first set's resting mouth has it. The properties stay, with the artist's keys."""
    for curve in dict.fromkeys(curves):
        owner: Any = curve.id_data
        path, index, value = curve.data_path, curve.array_index, curve.evaluate(0)
        owner.animation_data.drivers.remove(curve)
        if has_value(owner, path, index):
            set_value(owner, path, index, value)


def _uncover(place: Any) -> None:
    """Opens the eyes that have hidden a set so far, and that no driver reaches."""
    if isinstance(place, Object) and bpy.context.view_layer and place in bpy.context.view_layer.objects[:]:
        place.hide_set(False)
    while place := getattr(place, "parent_group", None):
        place.hide = False


def _drive(control: Control, table: Table, character: Object) -> None:
    owner: Any = control.owner
    curve = owner.animation_data_create().drivers.new(control.data_path, index=control.index)
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(table))
    for key, (number, value) in zip(curve.keyframe_points, sorted(table.items()), strict=True):
        key.co, key.interpolation = (number, value), "CONSTANT"
    curve.extrapolation = "CONSTANT"
    curve.update()
    for name, source in (("mouth_set", MOUTH_SET), ("mouth", MOUTH)):
        variable = curve.driver.variables.new()
        variable.name, variable.targets[0].id, variable.targets[0].data_path = name, character, f'["{source}"]'
    curve.driver.type, curve.driver.expression = "SCRIPTED", _EXPRESSION
