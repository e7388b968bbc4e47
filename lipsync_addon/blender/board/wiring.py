"""Writes the drivers, shape keys and constraints that carry the sliders to a rig, and takes them away again."""

from collections.abc import Iterable, Mapping
from string import ascii_lowercase
from typing import Any

import bmesh
import bpy
import numpy as np

from ...mapping.board.formulas import Formulas, names_in, sum_of
from ...mapping.retarget import Address, Control
from ..keys.actions import Layer, animation, discard, drop_unused_animation, owners_of
from ..keys.offsets import add_first, remove_constraint
from ..keys.ownership import Ownership
from ..rig.additions import CONSTRAINT, KEY_PREFIX, OWN, TWIN, is_added_driver, own_value
from ..values import get_value, read_all, set_value
from .armature import set_bones
from .outlets import Outlet, Way

Variables = dict[str, tuple[Any, str]]  # the ID and the path that each reads

_HELD = "lipsync_held"  # a group of the board's properties: the artist's values of driven numbers, and the twins
_FURTHEST = 10.0  # of a shape key's slider


def wire(
    board: Any,
    formulas: Formulas,
    outlets: Mapping[Address, Outlet],
    giving_way: Mapping[Address, Mapping[str, float]],
    ownership: Ownership,
) -> None:
    """`giving_way` has the share of the artist's own value that each weight takes off: see `expressions.giving_way`."""
    owners = {
        each: ownership.claim(outlets[each.address].part, outlets[each.address].role) for each in formulas.controls
    }
    posed = (
        owners[each].path_resolve(each.address.path, False).data
        for each in owners
        if outlets[each.address].way == Way.CONSTRAINT
    )
    helpers = {bone: f"Driven {number}" for number, bone in enumerate(dict.fromkeys(posed))}
    set_bones(board, formulas.sliders, list(helpers.values()))
    known = {slider.symbol: (board, f"{slider.path}[0]") for slider in formulas.sliders}
    for name, formula in formulas.weights.items():
        if formula in known:  # each driver costs time on every frame
            known[name] = known[formula]
            continue
        board[name] = 0.0
        _drive(board, f'["{name}"]', 0, formula, {each: known[each] for each in names_in(formula, known)})
        known[name] = board, f'["{name}"]'
    for bone, helper in helpers.items():
        constraint = add_first(bone, "COPY_TRANSFORMS", CONSTRAINT)
        constraint.target, constraint.subtarget = board, helper
        constraint.target_space, constraint.mix_mode = "LOCAL", "AFTER_SPLIT"
    board[_HELD], twins = {}, dict[Any, Any]()
    for control, owner in owners.items():
        outlet, (_, path, item) = outlets[control.address], control.address
        place = owner.path_resolve(path, False).data
        # An expression holds 255 characters, so the variables' names are short.
        variables: Variables = dict(zip(ascii_lowercase, map(known.__getitem__, control.amounts), strict=False))
        offset = sum_of(dict(zip(variables, control.amounts.values(), strict=True)))
        item, scale = (item + 1, 0.5) if path.endswith("quaternion") else (item, 1.0)
        is_array = not isinstance(owner.path_resolve(path), int | float)
        own = owner, f"{path}[{item}]" if is_array else path
        if shares := giving_way.get(control.address):
            variables |= {name: known[name] for name in shares}
            most = ",".join(f"{abs(share) / scale:.2f}*{name}" for name, share in shares.items())
            offset += f"-max({most},0)*{'max' if max(shares.values()) > 0 else 'min'}({OWN},0)"
        if outlet.way == Way.CONSTRAINT:
            _drive_helper(board, helpers[place], control, offset, variables | ({OWN: own} if shares else {}))
        elif outlet.way == Way.ADDED_KEY:
            added = _added_key(outlet.part, place).path_from_id("value")
            _drive(owner, added, 0, f"{_limited(f'{OWN}+{offset}', control)}-{OWN}", variables | {OWN: own})
            for part, follower in outlet.followers:
                _add_follower(ownership.claim(part, outlet.role), part, follower, (owner, added))
        else:
            if outlet.way == Way.TWIN:
                twins[owner] = twins.get(owner) or _twin(board, outlet.part)
                own = twins[owner], path
            else:
                own = board, _held(board, get_value(owner, path, item))
            total = f"{OWN}+{scale}*({offset})+{control.start - control.channel.rest:.6g}"
            _drive(owner, path, item, _limited(total, control), variables | {OWN: own})
    board.update_tag()  # a driver that does not find a new property is switched off


def unwire(parts: Iterable[Any], board: Any, ownership: Ownership) -> None:
    for part in parts:
        for role, owner in enumerate(owners_of(part)):
            data = owner and animation(owner)
            if data and not part.library and any(map(is_added_driver, data.drivers)):
                _undrive(ownership.claim(part, role), part)
        for bone in part.pose.bones if part.pose and not part.library else ():
            remove_constraint(bone, CONSTRAINT)
    if board:
        twins = [each for each in board.pop(_HELD, {}).values() if isinstance(each, bpy.types.Mesh)]
        bpy.data.batch_remove([each for each in twins if not each.users])
        for curve in list(board.animation_data.drivers) if board.animation_data else ():
            if curve.data_path.startswith(('["', 'pose.bones["Driven ')):
                board.pop(curve.data_path[2:-2], None)
                board.animation_data.drivers.remove(curve)
        for bone in board.pose.bones if board.pose else ():
            if bone.name.startswith("Driven "):
                bone.matrix_basis.identity()


def twins_of(board: Any) -> list[Any]:
    """The shape keys on which the artist keys those that are driven."""
    return [each.shape_keys for each in board.get(_HELD, {}).values() if isinstance(each, bpy.types.Mesh)]


def _undrive(owner: Any, part: Any) -> None:
    data, active = owner.animation_data, part.active_shape_key_index
    for curve in list(filter(is_added_driver, data.drivers)):
        path, index, source = curve.data_path, curve.array_index, curve.driver.variables.get(OWN)
        is_added = path.startswith(f'key_blocks["{KEY_PREFIX}')
        value, twin = None if is_added else own_value(owner, path, index), source and source.targets[0].id
        data.drivers.remove(curve)
        if value is not None:
            set_value(owner, path, index, value)
        if isinstance(twin, bpy.types.Key) and twin != owner and (own := animation(twin)) and own.action:
            _hand_back(own, data)
    for key in [key for key in getattr(owner, "key_blocks", ()) if key.name.startswith(KEY_PREFIX)]:
        part.shape_key_remove(key)
        part.active_shape_key_index = min(active, len(owner.key_blocks) - 1)
    drop_unused_animation(owner)


def _hand_back(twin: Any, data: Any) -> None:
    """The two share an Action, so that keys on either play. If that has stayed empty, it goes."""
    layer, twin.action = Layer(twin.action, twin.action_slot), None
    if layer.slot and not layer.curves and layer.action.get(TWIN):
        data.action = None if data.action == layer.action else data.action
        discard(layer)
    elif layer.slot and not data.action and not layer.slot.users():
        data.action, data.action_slot = layer.action, layer.slot


def _drive(owner: Any, path: str, index: int, expression: str, variables: Variables) -> None:
    driver = owner.animation_data_create().drivers.new(path, index=index).driver
    for name, (source, read) in variables.items():
        variable = driver.variables.new()
        variable.name, target = name, variable.targets[0]
        target.id_type, target.id, target.data_path = source.id_type, source, read
    driver.type, driver.expression = "SCRIPTED", expression


def _limited(expression: str, control: Control) -> str:
    low, high = control.channel.low, control.channel.high
    return f"clamp({expression},{low:g},{high:g})" if np.isfinite([low, high]).all() else expression


def _drive_helper(board: Any, name: str, control: Control, offset: str, variables: Variables) -> None:
    """Blender normalises the quaternion, which then turns about the axis of the rotation vector."""
    attribute, item = control.address.path.rpartition(".")[2], control.address.item
    if control.rotation_mode:
        attribute, item, offset = "rotation_quaternion", item + 1, f"({offset})/2"
    _drive(
        board, f'pose.bones["{name}"].{attribute}', item, f"1+{offset}" if attribute == "scale" else offset, variables
    )


def _added_key(part: Any, key: Any) -> Any:
    active = part.active_shape_key_index
    added = part.shape_key_add(name=KEY_PREFIX + key.name, from_mix=False)
    added.points.foreach_set("co", read_all(key.points, "co", 3, np.float32).ravel())
    added.relative_key, added.vertex_group, added.mute = key.relative_key, key.vertex_group, key.mute
    added.slider_min, added.slider_max, added.value, added.lock_shape = -_FURTHEST, _FURTHEST, 0, True
    part.active_shape_key_index = active
    return added


def _add_follower(owner: Any, part: Any, path: str, leader: tuple[Any, str]) -> None:
    drivers = owner.animation_data.drivers
    added = _added_key(part, owner.path_resolve(path, False).data)
    curve = drivers.from_existing(src_driver=drivers.find(path))
    curve.data_path, target = added.path_from_id("value"), curve.driver.variables[0].targets[0]
    target.id_type, (target.id, target.data_path) = "KEY", leader


def _held(board: Any, value: object) -> str:
    name = str(len(board[_HELD]))
    board[_HELD][name] = value
    return f'["{_HELD}"]["{name}"]'


def _twin(board: Any, part: Any) -> Any:
    """Shape keys of the same names that play the same Actions."""
    data = part.data.shape_keys.animation_data_create()
    if not data.action:
        data.action = bpy.data.actions.new(f"{part.name}Action")
        data.action[TWIN], data.action_slot = True, data.action.slots.new("KEY", part.name)
    mesh = part.data.copy().make_local(clear_liboverride=True)
    mesh.name, mesh[TWIN] = f"{part.name} Own Pose", True
    mesh.materials.clear()
    bmesh.new().to_mesh(mesh)
    drivers = mesh.shape_keys.animation_data.drivers
    for curve in list(drivers):
        drivers.remove(curve)
    _held(board, mesh)
    return mesh.shape_keys
