"""Reads what the artist has a face do under a line, and how far that parts its lips."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.face import BLINK, EMOTION_ROWS
from ...core.messages import LipSyncError
from ...core.mouth.movements import JAW_OPEN, JAW_SEALED, PRESS
from ...keys import keyframes as k
from ...mapping.face.rig import ROUNDING, FaceRig
from ...mapping.retarget import Address, Channel, Rig
from ...pipeline.lip_seal import UNSEEN_GAP, Expression, Shape
from ...pipeline.shot import OwnCurves
from ..keys import obstacles
from ..keys.actions import animation, current_layer
from ..rig.additions import own_keys
from ..rig.control import GROUP, shape_key_control
from ..rig.detect.measuring import Face, key_offsets, rest_points
from ..rig.drivers import driver_of
from ..values import has_value

# Of a shape key's furthest movement. One that does more elsewhere, such as a build of body, is no expression.
_ON_THE_LIPS = 0.2
_LEAST_WIDTH = 1.5  # millimetres that a smile adds


def read_expression(rig: Rig, own: Callable[[Address], Floats], parts: Mapping[Any, Any], nla: bool) -> Expression:
    """`own` gives a number's value on each frame, and `parts` has an object for each owner of animation."""
    face: Face | None = rig.face()
    if face is None:
        return Expression(own)
    shapes = [shape for key in own_keys(face.obj.data.shape_keys)[1:] if (shape := _shape(face, key, own, parts, nla))]
    if not shapes:
        return Expression(own)
    sealing = face.landmarks.gaps(face.offsets(JAW_OPEN) - face.offsets(JAW_SEALED)) * (JAW_SEALED in face.rows)
    return Expression(own, shapes, _spare(face), sealing)


def giving_way(
    rig: Rig, face_rig: FaceRig, own: OwnCurves, parts: Mapping[Any, Any]
) -> dict[tuple[Address, str], float]:
    """The share of each emotion, and under "" of the artist's own pose, that Press takes off a number to shut the lips.

    It is below 0 for a bone that opens them by going below 0. Under ROUNDING is the share of a smile that "oo" takes.
    """
    face: Face | None = rig.face()
    moods, controls = set(EMOTION_ROWS.values()), (*rig.controls, *face_rig.controls)
    guessed = (
        each for each in face_rig.on_the_lips(moods) if not (face and each.address.path.startswith("key_blocks["))
    )
    shares = {(each.address, row): 1.0 for each in guessed for row in moods & each.amounts.keys()}
    opening = {each.address: each.amounts.get(JAW_OPEN) or each.amounts.get("aa", 0.0) for each in rig.controls}
    for address, amount in opening.items():
        furthest = max(abs(other) for each, other in opening.items() if each[:2] == address[:2])
        if address.path.endswith(("location", "_euler", "_quaternion")) and abs(amount) > furthest / 2:
            shares[address, ""] = float(np.sign(amount))
    if face is None:
        return shares
    keys, spare = face.obj.data.shape_keys, _spare(face)
    gaps = {_address(key).path: gap for key in own_keys(keys)[1:] if (gap := _gaps(face, key)).max() > UNSEEN_GAP}

    def share(mix: Mapping[str, float]) -> float:
        parted = sum((weight * gaps[path] for path, weight in mix.items() if path in gaps), np.zeros_like(spare))
        return float(np.where(parted - spare > UNSEEN_GAP, 1 - spare / parted.clip(UNSEEN_GAP), 0).max())

    for row in moods:
        needed = share(
            {each.address.path: each.amounts.get(row, 0) for each in face_rig.controls if each.address.owner == keys}
        )
        shares |= {
            (each.address, row): needed
            for each in face_rig.controls
            if row in each.amounts and each.address.path in gaps
        }
    on_face = (Address(keys, path, 0) for path in gaps)
    peaks = {each.path: float(own.values(each, np.append(own.keys(each)[:, k.FRAME], 0)).max()) for each in on_face}
    wired = {each.address for each in controls}
    for address in (Address(owner, path, 0) for owner in parts if owner.id_type == "KEY" for path in gaps):
        if address in wired or (peaks[address.path] > 0 and has_value(*address) and not _is_driven(address, parts)):
            shares[address, ""] = share(peaks | {address.path: peaks[address.path] or 1.0})
    for key in own_keys(keys)[1:]:
        if (_address(key) in wired or own.keys(_address(key)).size or key.value) and _widens(face, key):
            alike = (Address(owner, _address(key).path, 0) for owner in parts if owner.id_type == "KEY")
            shares |= {(each, ROUNDING): 1.0 for each in alike if has_value(*each) and not _is_driven(each, parts)}
    return {name: value for name, value in shares.items() if value}


def shut_lids(rig: FaceRig, own: Callable[[Address], Floats]) -> Floats | float:
    """How far the artist has shut either eye: by the control that blinks, or by a shape that moves the lid alike."""
    lids = [each for each in rig.controls if BLINK in each.amounts and not each.channel.stepped]
    shut: Floats | float = 0.0
    for lid in lids:
        (owner, path, item), amount = lid.address, lid.amounts[BLINK]
        if abs(amount) <= max(abs(each.amounts[BLINK]) for each in lids if each.address[:2] == (owner, path)) / 2:
            continue
        values = (
            2 * own(Address(owner, path, item + 1))
            if path.endswith("quaternion")
            else own(lid.address) - lid.channel.rest
        )
        if path.startswith("key_blocks[") and lid.part.type == "MESH":
            blink = owner.path_resolve(path, False).data
            for key in (key for key in own_keys(owner)[1:] if key != blink and not key.mute):
                if (weights := own(_address(key))).any():
                    offsets = key_offsets(lid.part, blink)
                    values = values + weights * max(
                        (key_offsets(lid.part, key) * offsets).sum() / ((offsets**2).sum() or 1), 0
                    )
        shut = np.maximum(shut, values / amount)
    return shut


def _is_driven(address: Address, parts: Mapping[Any, Any]) -> bool:
    return bool(
        driver_of(shape_key_control(parts[address.owner], address.owner.path_resolve(address.path, False).data))
    )


def _spare(face: Face) -> Floats:
    """At each place, how much further than together a closure brings the lips."""
    return (-face.landmarks.gaps(rest_points(face.obj) + face.offsets(PRESS if PRESS in face.rows else "PP"))).clip(0)


def _gaps(face: Face, key: Any) -> Floats:
    """All 0 for a key that is no expression."""
    offsets = key_offsets(face.obj, key)
    gaps, furthest = face.landmarks.gaps(offsets), np.abs(offsets).max() * np.abs(face.landmarks.down).max()
    return np.asarray(gaps * (not key.mute and np.abs(gaps).max() > _ON_THE_LIPS * furthest))


def _widens(face: Face, key: Any) -> bool:
    offsets = key_offsets(face.obj, key)
    furthest = np.abs(offsets).max() * np.abs(face.landmarks.across).max()
    return bool(not key.mute and face.landmarks.lips(offsets).width > max(_ON_THE_LIPS * furthest, _LEAST_WIDTH))


def _shape(face: Face, key: Any, own: Callable[[Address], Floats], parts: Mapping[Any, Any], nla: bool) -> Shape | None:
    values = own(_address(key))
    if not values.any() or driver_of(shape_key_control(face.obj, key)):
        return None
    gaps, widens = _gaps(face, key), _widens(face, key)
    if not gaps.any() and not widens:
        return None
    alike = (owner.key_blocks.get(key.name) for owner in parts if hasattr(owner, "key_blocks"))
    yielding = {
        _address(each): (Channel(GROUP, 0.0, each.slider_min, each.slider_max), own(_address(each)))
        for each in filter(None, alike)
        if _is_free(each, parts[each.id_data], nla)
    }
    return Shape(gaps, values, yielding if _address(key) in yielding else {}, widens)


def _is_free(key: Any, part: Any, nla: bool) -> bool:
    """Whether a shape key can take keys. An expression must never be why a bake is refused."""
    name, current, data = _address(key)[1:], current_layer(key.id_data), animation(key.id_data)
    if driver_of(shape_key_control(part, key)):
        return False
    if not (current and data and name in current.curves):
        return True
    try:
        obstacles.check_unlocked(current, [name], part)
        obstacles.check_plays(current, [name], part)
    except LipSyncError:
        return False
    return not nla and data.action_influence == 1 and data.action_blend_type == "REPLACE"


def _address(key: Any) -> Address:
    return Address(key.id_data, key.path_from_id("value"), 0)
