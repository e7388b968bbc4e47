"""The 14 shapes, and the movements of the jaw and the lips, as poses of a mouth's own controls."""

from collections.abc import Collection

import numpy as np

from ...core.arrays import Floats
from ...core.mouth.movements import BITE, JAW_SEALED, MOVEMENTS, PRESS
from ...core.mouth.poses import POSES
from ...core.visemes import TONGUE_UP
from ..preset import BonePose
from .jaws import Jaw, bone_pose
from .lips import BoneMouth, Lip
from .naming import JAW, TEETH, TONGUE, read_name
from .skeleton import SHIFT, Bone, Motions, Skeleton, ancestors

# These are added to other rows, so they leave lips that are modelled apart as they are.
_ADDED = {TONGUE_UP, *MOVEMENTS} - {PRESS, BITE}
_SEAL_FOLLOWS = 0.3  # of the jaw's movement
_WIDEST_JAW = np.radians(20)  # for a wide mouth on a short jaw
_WITHOUT_JAW = 0.7  # of the drop, since the cheeks stay behind
_CORNERS_FOLLOW = 0.4  # of the jaw's movement
# Keeps a control that hardly moves its lip from flying off.
_DAMPING = 0.02


def mouth_poses(
    skeleton: Skeleton, mouth: BoneMouth, deforming: Collection[str], parted: float
) -> dict[str, tuple[BonePose, ...]]:
    """`parted` is the gap between the lips at rest, in widths. Every shape is made from the closed mouth."""
    shapes, jaw = list(POSES.values()), mouth.jaw
    controls = [lip.control for lip in mouth.lips]
    motions = Motions(skeleton, [*controls, *([jaw.control] if jaw else [])])
    swings = [jaw.movement(lip.point) if jaw else -mouth.axes[2] for lip in mouth.lips]
    front = mouth.middle(-1)
    lever = abs(jaw.movement(mouth.centre if front is None else front) @ mouth.axes[2]) if jaw else 1.0
    openings = np.array([shape.drop for shape in shapes]) * mouth.width / (lever or 1.0)  # [shape], in radians
    openings *= min(1.0, _WIDEST_JAW / openings[list(POSES).index("aa")]) if jaw else _WITHOUT_JAW

    responses = np.vstack([motions.at(lip.control, lip.point)[SHIFT] for lip in mouth.lips])  # [3 * lip, number]
    wanted = np.array([mouth.axes.T @ _lip_offsets(lip, parted).T for lip in mouth.lips])  # [lip, 3, shape]
    wanted *= mouth.width
    is_sealed = np.array([name == JAW_SEALED for name in POSES])
    for row, lip, swing in zip(wanted, mouth.lips, swings, strict=True):
        follows = np.outer(swing, np.where(is_sealed, _SEAL_FOLLOWS, _jaw_share(lip)))  # [3, shape]
        if jaw:
            given = motions.at(lip.control, lip.point)[SHIFT, motions.numbers[jaw.control]] @ jaw.per_radian
            follows -= given[:, None]
            follows *= is_sealed | (not _is_steered(skeleton, lip.control, jaw))
        row += follows * openings
    scales = np.concatenate([_scales(skeleton[lip.control], lip.point) for lip in mouth.lips])
    solved = _solved(responses[:, : len(scales)], wanted.reshape(-1, len(shapes)), scales)
    numbers = dict(zip(controls, solved.reshape(len(controls), 6, -1), strict=True))  # [6, shape] each
    if jaw:
        numbers[jaw.control] = np.outer(jaw.per_radian, openings)
    # Without a jaw, each thing that one would carry drops by itself.
    drops = np.outer(-mouth.axes[2], openings * (jaw is None))  # [3, shape]
    if not jaw:
        numbers |= _chin(skeleton, controls, deforming, drops)
    numbers |= _tongue(skeleton, mouth, deforming, drops)
    poses = {
        name: [bone_pose(control, each[:, column], mouth.width) for control, each in numbers.items()]
        for column, name in enumerate(POSES)
    }
    return {name: tuple(pose for pose in each if pose != BonePose(pose.name)) for name, each in poses.items()}


def _lip_offsets(lip: Lip, parted: float) -> Floats:
    """[shape, 3] in the mouth's axes. A lip is a parabola from its middle to the corners."""
    share, rows = max(1 - lip.across**2, 0) if lip.level else 0.0, []
    for name, shape in POSES.items():
        middle = np.array(shape.upper if lip.level > 0 else shape.lower)
        middle[1] -= 0 if name in _ADDED else lip.level * parted / 2
        rows.append([lip.across * shape.widen / 2, *(share * middle + (1 - share) * np.array(shape.corners))])
    return np.array(rows)


def _jaw_share(lip: Lip) -> float:
    outward = min(lip.across**2, 1) ** 1.5 if lip.level else 1.0
    return float((1 - outward) * (lip.level < 0) + outward * _CORNERS_FOLLOW)


def _is_steered(skeleton: Skeleton, control: str, jaw: Jaw) -> bool:
    """Whether the rig has constraints of its own that say how far this lip follows the jaw."""
    own = {control, *ancestors(skeleton, control)} - {jaw.control, *ancestors(skeleton, jaw.control)}
    return any(skeleton[name].links for name in own)


def _scales(bone: Bone, point: Floats) -> Floats:
    """[6]: for each number that is used, the amount that moves the point by about 1. A bone swings if it must."""
    # One locked axis is not heeded: it would leave the middle of a lip behind.
    if any(bone.free[SHIFT]):
        return np.repeat([1.0, 0.0], 3)
    reach = float(np.linalg.norm(point - bone.head))
    return np.where(bone.free, 1 / reach if reach > 1e-6 else 0.0, 0.0)


def _solved(responses: Floats, wanted: Floats, scales: Floats) -> Floats:
    """Damped least squares: [number, shape] from `responses` [row, number] and `wanted` [row, shape]."""
    used = scales > 0
    scaled = responses[:, used] * scales[used]
    numbers = np.zeros((len(scales), wanted.shape[1]))
    normal = scaled.T @ scaled + _DAMPING**2 * np.eye(scaled.shape[1])
    numbers[used] = np.linalg.solve(normal, scaled.T @ wanted) * scales[used, None]
    return numbers


def _chin(skeleton: Skeleton, lips: Collection[str], deforming: Collection[str], drops: Floats) -> dict[str, Floats]:
    named = [
        name for name in deforming if (own := read_name(name)).part == JAW or (own.part == TEETH and own.level < 0)
    ]
    carriers = {name for lip in lips for name in ancestors(skeleton, lip)}
    return {
        name: np.vstack([skeleton[name].axes.T @ drops, 0 * drops])
        for name in sorted(set(named) - carriers)
        if any(skeleton[name].free[SHIFT]) and set(named).isdisjoint(ancestors(skeleton, name))
    }


def _tongue(skeleton: Skeleton, mouth: BoneMouth, deforming: Collection[str], drops: Floats) -> dict[str, Floats]:
    """The tongue's tip is moved by the control that takes the most of the tongue with it."""
    named = [name for name in skeleton if read_name(name).part == TONGUE]
    ends = [(name, end) for name in named if name in deforming for end in (skeleton[name].head, skeleton[name].tail)]
    if not ends:
        return {}
    last, tip = max(ends, key=lambda each: each[1] @ mouth.axes[1])
    motions = Motions(skeleton, named)
    responses = {name: motions.at(last, tip)[SHIFT, motions.numbers[name]] for name in named}
    lifts = {name: np.linalg.norm(mouth.axes[2] @ responses[name] * _scales(skeleton[name], tip)) for name in named}
    if not (able := [name for name in named if lifts[name] > 0.5]):
        return {}
    control = max(able, key=lambda name: (skeleton[name].has_widget, len(motions.moved_by(name))))
    wanted = np.array([(0, *shape.tongue) for shape in POSES.values()]) @ mouth.axes * mouth.width
    return {control: _solved(responses[control], wanted.T + drops, _scales(skeleton[control], tip))}
