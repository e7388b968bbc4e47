"""Finds the bones that carry the upper lids, and how far each must go to shut its eye."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from ...core.arrays import Floats
from ..bones.jaws import bone_pose
from ..bones.naming import read_name
from ..bones.skeleton import SHIFT, TURN, Motions, Skeleton, Skin, ancestors
from ..preset import BonePose
from .naming import meaning_of

SkinNear = Callable[[Floats, float], Skin]  # within a distance of a point

# Lengths are in distances between the eyes.
_AROUND = 0.45
_SLICE = 0.1  # to each side, of the upright slice in which an eye's opening is measured
_AT_THE_EYE = 0.08
_OPENINGS = (0.1, 0.16, 0.6)  # the least, the usual and the most
_OVERLAP = 1.1
_BULGE = 0.2  # of a lid's drop, by which it comes forward to clear the eyeball


def is_lid(name: str) -> bool:
    said = meaning_of(name).said
    return "other" not in said and bool(said & {"lid", "blink"} or ("eye" in said and said & {"upper", "lower"}))


def best_controls(skeleton: Skeleton, names: list[str]) -> list[str]:
    """Those that an animator would move: not the mechanism, nor a bone that another of them carries."""
    free = [name for name in names if any(skeleton[name].free)]
    standing = max((read_name(name).standing for name in free), default=0)
    best = [name for name in free if read_name(name).standing == standing]
    return [name for name in best if set(best).isdisjoint(ancestors(skeleton, name))]


def shut_lids(
    skeleton: Skeleton, centre: Floats, eye: str, axes: Floats, size: float, skin_near: SkinNear
) -> Iterator[BonePose]:
    """For the eye at `centre`, which the bone `eye` turns if it has one. `axes` are the head's left, front and top."""
    away = {name: np.linalg.norm(bone.head - centre) / size for name, bone in skeleton.items()}
    eyeball = {name for name in away if eye in (name, *ancestors(skeleton, name)) and not is_lid(name)}
    named = [name for name in away if away[name] < _AROUND and is_lid(name)]
    # A lid of any name turns about the middle of its eye.
    others = [name for name in away if away[name] < _AT_THE_EYE and name not in eyeball and not meaning_of(name).said]
    if not named and not others:
        return
    skin = skin_near(centre, _AROUND * size)
    places = (skin.points - centre) @ axes.T / size
    kept = [row for row, own in enumerate(skin.weights) if places[row, 1] > 0 and _share(own, eyeball) < 0.9]
    places, weights = places[kept], [skin.weights[row] for row in kept]
    motions = Motions(skeleton, named or others)
    moved = {name: motions.moved_by(name) for name in named or others}
    held = {name: np.array([_share(own, bones) for own in weights]) for name, bones in moved.items()}

    def is_upper(name: str) -> bool:
        said = meaning_of(name).said
        if said & {"upper", "up", "lower", "down"}:
            return said.isdisjoint({"lower", "down"})
        return bool(held[name] @ places[:, 2] > 0) if held[name].any() else bool(named)

    controls = best_controls(skeleton, [name for name in moved if is_upper(name)])
    lid = sum((held[name] for name in controls), np.zeros(len(places))).clip(max=1)
    for name in controls:
        bone = skeleton[name]
        if held[name].any():
            row, drop = _opening(places, held[name], lid)
            edge, share = centre + size * places[row] @ axes, lid[row]
            carrier = max(moved[name], key=lambda each: (weights[row].get(each, 0), each))
        elif not lid.any():
            edge, drop, share, carrier = bone.tail, _OPENINGS[1], 1.0, name
        else:
            continue
        response = motions.at(carrier, edge)[SHIFT, motions.numbers[name]] * share
        _, ahead, height = axes @ (edge - bone.head) / size
        numbers, drop = np.zeros(6), drop * _OVERLAP
        if (ahead > _AT_THE_EYE and all(bone.free[TURN])) or not any(bone.free[SHIFT]):
            radius = np.hypot(ahead, height)
            angle = np.arctan2(height, ahead) - np.arcsin(np.clip((height - drop) / (radius or 1), -0.9, 1))
            numbers[TURN] = bone.axes.T @ axes[0] * angle / share
        else:
            wanted = (_BULGE * axes[1] - axes[2]) * drop * size
            numbers[SHIFT] = np.linalg.lstsq(response[:, SHIFT] * bone.free[SHIFT], wanted, rcond=0.05)[0]
        yield bone_pose(name, numbers, size)


def _share(weights: Mapping[str, float], bones: set[str]) -> float:
    return sum(weight for name, weight in weights.items() if name in bones) / (sum(weights.values()) or 1)


def _opening(places: Floats, own: Floats, lid: Floats) -> tuple[int, float]:
    """The point on the edge of a lid, and how far below it the lower lid is. `own` and `lid` weigh the points."""
    across = np.abs(places[:, 0] - np.average(places[:, 0], weights=own**2))
    is_firm = own >= 0.7 * own.max()
    in_slice = across <= max(_SLICE, across[is_firm].min())
    edge = int(np.where(in_slice & is_firm, places[:, 2], np.inf).argmin())
    _, ahead, height = places[edge]
    below = in_slice & (lid < 0.15 * lid[edge]) & (places[:, 1] > 0.7 * ahead) & (places[:, 2] < min(height, 0))
    drop = height - places[below, 2].max() if below.any() else max(height, 0) + _OPENINGS[1] / 2
    return edge, float(np.clip(drop, _OPENINGS[0], _OPENINGS[2]))
