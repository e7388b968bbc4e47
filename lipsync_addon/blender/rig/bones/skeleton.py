"""Reads an armature's bones and constraints into plain numbers. It changes nothing."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Object, PoseBone

from ....mapping.bones.skeleton import SHIFT, TURN, Aim, Bone, Carry, Copy, Link, Skeleton, Space
from ...values import read_all
from .. import drivers
from ..additions import CONSTRAINTS

_AIMS = ("DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK", "STRETCH_TO", "IK")
_COPIES = {"COPY_LOCATION": [SHIFT], "COPY_ROTATION": [TURN], "COPY_TRANSFORMS": [SHIFT, TURN]}
_MAPPED = {"LOCATION": (0, ""), "ROTATION": (3, "_rot")}


def read_skeleton(armature: Any) -> Skeleton:
    driven = _driver_links(armature)
    bones = armature.data.bones
    matrices, tails = read_all(bones, "matrix_local", 16, np.float32), read_all(bones, "tail_local", 3, np.float32)
    posed, skeleton = dict(armature.pose.bones.items()), {}
    rests = zip(bones, matrices.reshape(-1, 4, 4).astype(float), tails.astype(float), strict=True)
    for bone, columns, tail in rests:
        if pose := posed.get(bone.name):
            constraints = (link for each in pose.constraints for link in _links(armature, pose, each))
            fixed = (True,) * 3 if bone.use_connect else pose.lock_location[:]
            skeleton[bone.name] = Bone(
                bone.name,
                _parent(pose),
                columns[3, :3],
                tail,
                columns[:3, :3].T,
                [*driven.get(bone.name, ()), *constraints],
                [not lock for lock in (*fixed, *pose.lock_rotation[:])],
                bone.use_deform,
                pose.custom_shape is not None,
                bone.use_local_location,
            )
    return skeleton


def _parent(bone: PoseBone) -> str:
    return parent.name if (parent := bone.parent) else ""


def _links(armature: Any, owner: PoseBone, constraint: Any) -> Iterator[Link]:
    """What a constraint does to small movements. Kinds that are not known are taken to do nothing."""
    if not constraint.enabled or constraint.name in CONSTRAINTS:
        return
    kind, influence, bones = constraint.type, constraint.influence, armature.pose.bones
    if kind == "ARMATURE":
        targets = [each for each in constraint.targets if each.target == armature and each.subtarget in bones]
        total = sum(each.weight for each in targets) or 1.0
        yield from (Carry(each.subtarget, influence * each.weight / total) for each in targets)
    elif getattr(constraint, "target", None) == armature and (
        target := bones.get(getattr(constraint, "subtarget", ""))
    ):
        if kind == "CHILD_OF":
            yield Carry(target.name, influence)
        elif kind in _AIMS:
            yield Aim(target.name, influence, getattr(constraint, "head_tail", 0.0))
        elif kind in _COPIES or kind == "TRANSFORM":
            custom = constraint.space_subtarget if constraint.space_object == armature else ""
            own, given = (
                _space(space, bone, owner, custom if custom in bones else "")
                for space, bone in ((constraint.owner_space, owner), (constraint.target_space, target))
            )
            gain, keeps = _mapping(constraint) if kind == "TRANSFORM" else _copying(constraint)
            yield Copy(target.name, influence, gain, keeps, own, given)


def _space(space: str, bone: PoseBone, owner: PoseBone, custom: str) -> Space:
    if space == "LOCAL":
        return Space(_parent(bone), bone.name)
    if space == "LOCAL_OWNER_ORIENT":
        return Space(_parent(bone), owner.name)
    if space == "LOCAL_WITH_PARENT":
        return Space("", bone.name)
    return Space(custom, custom) if space == "CUSTOM" else Space()


def _copying(constraint: Any) -> tuple[Any, Any]:
    gain, is_whole = np.zeros(6), constraint.type == "COPY_TRANSFORMS"
    for part in _COPIES[constraint.type]:
        gain[part] = is_whole or [
            getattr(constraint, f"use_{axis}") * (1 - 2 * getattr(constraint, f"invert_{axis}")) for axis in "xyz"
        ]
    adds = constraint.use_offset if constraint.type == "COPY_LOCATION" else constraint.mix_mode != "REPLACE"
    return np.diag(gain), np.where(adds | (gain == 0), 1.0, 0.0)


def _mapping(constraint: Any) -> tuple[Any, Any]:
    """A Transformation constraint."""
    gain, keeps = np.zeros((6, 6)), np.ones(6)
    if constraint.map_from in _MAPPED and constraint.map_to in _MAPPED:
        (column, source), (row, result) = _MAPPED[constraint.map_from], _MAPPED[constraint.map_to]

        def span(end: str, axis: str) -> float:
            suffix = source if end == "from" else result
            low, high = (getattr(constraint, f"{end}_{limit}_{axis}{suffix}") for limit in ("min", "max"))
            return float(high - low)

        for index, axis in enumerate("xyz"):
            read = getattr(constraint, f"map_to_{axis}_from").lower()
            gain[row + index, column + "xyz".index(read)] = span("to", axis) / (span("from", read) or np.inf)
        keeps[row : row + 3] = getattr(constraint, f"mix_mode{result}") != "REPLACE"
    return gain, keeps


def _driver_links(armature: Object) -> dict[str, list[Link]]:
    """By bone, the drivers that set one of its numbers from one of another bone."""
    links: dict[str, list[Link]] = defaultdict(list)
    for curve in drivers.all_drivers([armature]):
        if curve.id_data != armature or not curve.data_path.endswith((".location", ".rotation_euler")):
            continue
        driven = drivers.control_at(armature, f"{curve.data_path}[{curve.array_index}]", [armature])
        source, *others = drivers.inputs(curve, [armature]) or [None]
        if not driven or not source or others or source.owner != armature:
            continue
        if not all(each.is_rotation or each.data_path.endswith(".location") for each in (driven, source)):
            continue
        step = 1e-2 if source.is_rotation else source.place.length / 100
        try:
            respond = drivers.response(curve, driven)
            slope = max(((respond(each) - respond(0)) / each for each in (step, -step)), key=abs)
        except ValueError:
            continue
        gain, keeps = np.zeros((6, 6)), np.ones(6)
        row, column = (3 * each.is_rotation + each.index for each in (driven, source))
        gain[row, column], keeps[row] = slope, 0
        spaces = (Space(_parent(each.place), each.place.name) for each in (driven, source))
        links[driven.place.name].append(Copy(source.place.name, 1.0, gain, keeps, *spaces))
    return links
