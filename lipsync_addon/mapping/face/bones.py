"""The head, neck, eyes, lids and brows of a skeleton, and the poses that move them. All is in the armature's space."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.face import FULL_TURN, NECK_SHARE
from ...core.numerics import unit
from ..bones.lips import lip_bones
from ..bones.naming import read_name
from ..bones.skeleton import SHIFT, TURN, Aim, Motions, Skeleton, ancestors
from ..names import plain
from ..preset import BonePose
from ..rotations import in_mode
from .lids import SkinNear, best_controls, is_lid, shut_lids
from .naming import meaning_of

Poses = dict[str, tuple[BonePose, ...]]

_PREFIX, _SUFFIX = r"(?:ccbase|jbipc|jadj|mixamorig\d*|bip\d*|def|c|ctrl|fk|b|j)?", r"(?:x|m|ctrl|fk|jnt|joint|bone)?"
_SIDE = "(?:l|r|left|right|左|右)?"
_HEAD = re.compile(rf"{_PREFIX}(?:head|頭){_SUFFIX}")
_NECK = re.compile(rf"{_PREFIX}(?:neck(?:twist|lower)?1?|首){_SUFFIX}")
_EYE = re.compile(rf"{_PREFIX}{_SIDE}(?:face)?(?:eye|eyeball|目){_SIDE}{_SUFFIX}")
# Rigify's.
_LID = re.compile(r"lid\.([TB])\.[LR]\.00[1-3]")
_BROW = re.compile(r"brow\.T\.[LR]\.00[1-3]")
_CORNER = re.compile(r"lips\.[LR]|lip_end\.[LR]\.001")

_RAISED, _LOWERED, _SMILE = 0.13, 0.08, 0.11  # of the distance between the eyes


class Eye(NamedTuple):
    place: Floats
    control: str  # it turns, unless the eye aims at it
    is_target: bool


class Head(NamedTuple):
    bone: str  # empty where only the eyes or the lids are found
    neck: str
    eyes: Sequence[Eye]  # the left and the right, or none
    place: Floats  # between the eyes
    axes: Floats  # rows for its left, its front and its top


def find_head(skeleton: Skeleton, upward: Floats, any_prefix: bool = True) -> Head | None:
    """`upward` is the world's."""
    prefix = _own_prefix(skeleton) if any_prefix and not _best(skeleton, _HEAD) else ""
    bone, eyes = _best(skeleton, _HEAD, prefix), [eye for side in (1, -1) if (eye := _eye(skeleton, prefix, side))]
    eyes = eyes if len(eyes) == 2 else []
    if not bone and not eyes:
        return None
    neck = _best(skeleton, _NECK, prefix) if bone else ""
    if neck and (rise := unit(skeleton[bone].head - skeleton[neck].head)).any() and rise @ unit(upward) < 0.1:
        upward = rise  # the character is lying down
    up = _nearest_axis(upward)
    sides = sum((read_name(name).side * each.head for name, each in skeleton.items()), np.zeros(3))
    guesses = (eyes[0].place - eyes[1].place if eyes else sides, *np.eye(3))
    left = next(unit(level) for guess in guesses if np.linalg.norm(level := guess - (guess @ up) * up) > 1e-6)
    left = left if eyes else _nearest_axis(left)
    place = (eyes[0].place + eyes[1].place) / 2 if eyes else (skeleton[bone].head + skeleton[bone].tail) / 2
    return Head(
        bone, neck if _carries(skeleton, neck, bone) else "", eyes, place, np.array([left, np.cross(left, up), up])
    )


def face_poses(skeleton: Skeleton, head: Head, skin_near: SkinNear | None) -> Poses:
    """By the name of each movement that the bones can make. Without the skin, only Rigify's lids are found."""
    left, front, up = head.axes
    poses: Poses = {}
    if head.bone:
        shares = {head.bone: 1 - NECK_SHARE, head.neck: NECK_SHARE} if head.neck else {head.bone: 1.0}
        for name, axis in (("head_left", up), ("head_down", left), ("head_tilt", -front)):
            poses[name] = tuple(_turned(skeleton, bone, axis * share) for bone, share in shares.items())
    if head.eyes:
        for name, way in (("look_left", left), ("look_right", -left), ("look_up", up), ("look_down", -up)):
            poses[name] = tuple(_looking(skeleton, eye, front, way) for eye in head.eyes)
    centres = [eye.place for eye in head.eyes] or _eye_places(skeleton)
    if centres and (size := float(np.linalg.norm(centres[0] - centres[1]))):
        poses |= {name: _shifted(skeleton, shifts) for name, shifts in _skin_shifts(skeleton, head, size) if shifts}
        if skin_near and "blink" not in poses:
            eyes = zip(centres, [eye.control for eye in head.eyes] or ["", ""], strict=True)
            poses["blink"] = tuple(
                pose for eye in eyes for pose in shut_lids(skeleton, *eye, head.axes, size, skin_near)
            )
    return {name: each for name, each in poses.items() if each}


def _eye_places(skeleton: Skeleton) -> list[Floats]:
    """For a head whose eyes have no bones: where its left and right lids are, or else its brows."""
    for is_part in (is_lid, _is_brow):
        bones = [bone for name, bone in skeleton.items() if is_part(name)]
        sides = [[bone.head for bone in bones if meaning_of(bone.name).side == side] for side in (1, -1)]
        if all(sides):
            return [np.mean(places, axis=0) for places in sides]
    return []


def _is_brow(name: str) -> bool:
    return meaning_of(name).said & {"brow", "lid", "lower", "other"} == {"brow"}


def _own_prefix(skeleton: Skeleton) -> str:
    """What a head's name begins with, as in `Character1_Head`, if a neck's, an eye's or a jaw's does too."""
    names = [plain(name.rpartition(":")[2]) for name in skeleton]
    for prefix in (name[: found.start()] for name in names if (found := re.search(f"(?:head|頭){_SUFFIX}$", name))):
        rests = (name.removeprefix(prefix) for name in names if name.startswith(prefix))
        if any(_NECK.fullmatch(rest) or _EYE.fullmatch(rest) or rest == "jaw" for rest in rests):
            return prefix
    return ""


def _best(skeleton: Skeleton, pattern: re.Pattern[str], prefix: str = "", side: int = 0) -> str:
    """An animator's control comes before what it drives."""
    named = (name for name in skeleton if pattern.fullmatch(plain(name.rpartition(":")[2]).removeprefix(prefix)))
    free = (name for name in named if any(skeleton[name].free) and read_name(name).side == side)
    return max(free, key=lambda name: read_name(name).standing, default="")


def _eye(skeleton: Skeleton, prefix: str, side: int) -> Eye | None:
    if not (name := _best(skeleton, _EYE, prefix, side)):
        return None
    for bone in skeleton.values():
        for link in bone.links:
            if isinstance(link, Aim) and link.influence and name in (bone.name, link.target):
                return Eye(bone.head, link.target, True)
    return Eye(skeleton[name].head, name, False)


def _carries(skeleton: Skeleton, neck: str, head: str) -> bool:
    """Whether the head turns with the neck. Rigify's does not, unless the animator says so."""
    for name in ancestors(skeleton, head) if neck else ():
        if name == neck or skeleton[name].links:
            return name == neck and any(skeleton[neck].free[TURN])
    return False


def _nearest_axis(vector: Floats) -> Floats:
    axis = int(np.abs(vector).argmax())
    return np.asarray(np.eye(3)[axis] * math.copysign(1, vector[axis]))


def _turned(skeleton: Skeleton, name: str, axis: Floats) -> BonePose:
    vector = skeleton[name].axes.T @ axis * math.radians(FULL_TURN)
    return BonePose(name, rotation=_rounded(in_mode(vector[:, None], "QUATERNION")[:, 0]))


def _looking(skeleton: Skeleton, eye: Eye, front: Floats, way: Floats) -> BonePose:
    if not eye.is_target:
        return _turned(skeleton, eye.control, np.cross(front, way))
    target = skeleton[eye.control]
    reach = np.linalg.norm(target.head - eye.place) * math.radians(FULL_TURN)
    return BonePose(eye.control, _rounded(target.axes.T @ way * reach))


def _skin_shifts(skeleton: Skeleton, head: Head, size: float) -> Iterator[tuple[str, dict[str, Floats]]]:
    left, _, up = head.axes

    def places(rigify: re.Pattern[str], is_part: Callable[[str], bool] = lambda _: False) -> dict[str, Floats]:
        names = [name for name in skeleton if rigify.fullmatch(name)]
        names = names or best_controls(
            skeleton, [name for name in skeleton if is_part(name) and all(skeleton[name].free[SHIFT])]
        )
        return {name: skeleton[name].head for name in names}

    lids = places(_LID)
    lower = [place for name, place in lids.items() if ".B." in name]
    upper = {name: place for name, place in lids.items() if ".T." in name and lower}
    yield "blink", {name: min(lower, key=lambda low: abs((low - at) @ left)) - at for name, at in upper.items()}

    across = {name: abs(float((place - head.place) @ left)) for name, place in places(_BROW, _is_brow).items()}
    nearest, furthest = min(across.values(), default=0), max(across.values(), default=0)
    outer = {name: (out - nearest) / max(furthest - nearest, 0.1 * size) for name, out in across.items()}
    yield "inner_up", {name: up * size * _RAISED * (1 - share) for name, share in outer.items()}
    yield "outer_up", {name: up * size * _RAISED * share for name, share in outer.items()}
    yield "brow_down", {name: -up * size * _LOWERED * (1 - 0.7 * share) for name, share in outer.items()}

    corners = {name for name in lip_bones(skeleton) if read_name(name).side and not read_name(name).level}
    outward = {name: left * read_name(name).side for name in places(_CORNER, corners.__contains__)}
    yield "smile", {name: (up + 0.7 * out) * size * _SMILE for name, out in outward.items()}
    yield "frown", dict.fromkeys(outward, -0.7 * up * size * _SMILE)
    yield "stretch", {name: out * size * _SMILE for name, out in outward.items()}


def _shifted(skeleton: Skeleton, shifts: Mapping[str, Floats]) -> tuple[BonePose, ...]:
    """The locations that move these controls so far, although they pull on each other."""
    motions = Motions(skeleton, list(shifts))
    columns = [6 * place + axis for place in range(len(shifts)) for axis in range(3)]
    response = np.vstack([motions.of(name)[SHIFT][:, columns] for name in shifts])
    locations = np.linalg.lstsq(response, np.concatenate(list(shifts.values())), rcond=1e-3)[0]
    return tuple(BonePose(name, _rounded(each)) for name, each in zip(shifts, locations.reshape(-1, 3), strict=True))


def _rounded(vector: Floats) -> tuple[float, ...]:
    return tuple(vector.round(6).tolist())
