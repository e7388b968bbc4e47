"""Face capture, in ARKit's blend shapes, on a rig that lacks some or all of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.timeline import Frames
from ..core.visemes import SHAPES
from .detect import Holder, column_targets, locate
from .names import named
from .preset import JAW, SHAPE_KEY, Preset, Target, gathered

Pairs = list[tuple[str, Target]]

JAW_OPEN = "jawOpen"
CAPTURED_SHAPES = ("PP", "FF", "SS", "aa", "E", "ih", "oh", "ou")
_SIDES = ("Left", "Right")
_PAIRED = ("mouthStretch", "mouthSmile", "mouthPress", "mouthLowerDown", "mouthUpperUp")
_READ = (
    *(JAW_OPEN, "mouthClose", "mouthFunnel", "mouthPucker", "mouthRollLower", "mouthRollUpper", "mouthShrugLower"),
    *(name + side for name in _PAIRED for side in _SIDES),
)
# ARKit's jaw opens as for a yawn, and `aa` is 0.44 of that. A take is scaled up by as much, until its widest is this.
_MOST_GAIN, _WIDEST = 1 / 0.44, 0.8
_HIGHEST_REST = 0.25
# Character Creator's Jaw_Open moves only the skin. Its own add-on swings the bone 35° with it, and 18° with Open.
_CC_JAW = Target("CC_Base_JawRoot", JAW, 35 / 18)
# Its extended profile has these in halves or quarters, which are all moved.
_CC_PIECES = {
    "mouthFunnel": ("Mouth_Funnel_Up", "Mouth_Funnel_Down"),
    "mouthPucker": ("Mouth_Pucker_Up", "Mouth_Pucker_Down"),
    "mouthRollLower": ("Mouth_Roll_In_Lower",),
    "mouthRollUpper": ("Mouth_Roll_In_Upper",),
}
_CC5_QUARTERS = {"mouthClose": "Mouth_Lips_Together", "mouthFunnel": "Mouth_Funnel", "mouthPucker": "Mouth_Lips_Purse"}
_CC_SIDED = {"mouthLowerDown": "Mouth_Down_Lower", "mouthUpperUp": "Mouth_Up_Upper", "mouthSmile": "Mouth_Corner_Pull"}
_CC_NAMES = {name: [f"{stem}_{side}" for stem in stems for side in "LR"] for name, stems in _CC_PIECES.items()}
_CC_NAMES |= {name + side: [f"{stem}_{side[0]}"] for name, stem in _CC_SIDED.items() for side in _SIDES}
_CC_NAMES |= {
    name: [*_CC_NAMES.get(name, ()), *(f"{stem}_{part}" for part in ("UL", "UR", "DL", "DR"))]
    for name, stem in _CC5_QUARTERS.items()
}


class Routes(NamedTuple):
    """Where the columns of a curve file go."""

    direct: Pairs
    as_shapes: Mapping[str, str]  # by ARKit's name, the columns that are played as visemes


def mouth_columns(columns: Collection[str]) -> dict[str, str]:
    """By ARKit's name, the columns that say what the mouth does. None unless they are a capture with no visemes."""
    if not set(columns).isdisjoint(SHAPES):
        return {}
    found = named({name: (name,) for name in _READ}, list(columns))
    return found if JAW_OPEN in found else {}


def route(
    mouth: Mapping[str, str], direct: Pairs, mapping: Preset, keys: Sequence[Holder], bones: Sequence[Holder]
) -> Routes:
    """`direct` has the shape keys that the columns name. A face without the jaw's key speaks through its `mapping`."""
    if not mouth:
        return Routes(direct, {})
    with_jaw = {target.object for column, target in direct if column == mouth[JAW_OPEN]}
    if with_jaw and not _are_lesser_parts(with_jaw, mapping):
        jaws = [(mouth[JAW_OPEN], target) for target in _jaw_bones(mapping, bones)]
        direct = [*direct, *jaws, *_pieces(mouth, direct, keys)]
        return Routes(direct, _rounding_left_over(mouth, direct, mapping))
    if mapping.visemes.keys().isdisjoint(SHAPES):
        return Routes(direct, {})
    mapped = {(target.object, target.name) for _, target in mapping.targets()}
    direct = [
        (column, target)
        for column, target in direct
        if column != mouth[JAW_OPEN] and not (column in mouth.values() and (target.object, target.name) in mapped)
    ]
    taken = {column for column, _ in direct}
    return Routes(direct, {name: column for name, column in mouth.items() if column not in taken})


def _jaw_bones(mapping: Preset, bones: Sequence[Holder]) -> list[Target]:
    """The bones that open along with the jaw's key."""
    hinges = [target for target in mapping.visemes.get("aa", ()) if target.kind == JAW]
    hinges = hinges or [target for _, target in locate(gathered("", [("aa", _CC_JAW)]), bones)[0].targets()]
    return [replace(target, weight=_CC_JAW.weight) if target.name == _CC_JAW.name else target for target in hinges]


def _are_lesser_parts(meshes: Collection[str], mapping: Preset) -> bool:
    """Whether another mesh has more of the mouth than any of these, as a head has beside its teeth."""
    names: dict[str, set[str]] = {}
    for target in (target for _, target in mapping.targets() if target.kind == SHAPE_KEY):
        names.setdefault(target.object, set()).add(target.name)
    return max(map(len, names.values()), default=0) > max(len(names.get(mesh, ())) for mesh in meshes)


def _pieces(mouth: Mapping[str, str], direct: Pairs, keys: Sequence[Holder]) -> Pairs:
    taken = {column for column, _ in direct}
    wanted = {piece: mouth[name] for name in mouth if mouth[name] not in taken for piece in _CC_NAMES.get(name, ())}
    return [(wanted[piece], target) for piece, target in column_targets(list(wanted), keys)]


def _rounding_left_over(mouth: Mapping[str, str], direct: Pairs, mapping: Preset) -> dict[str, str]:
    """A face with the jaw's key but none that rounds the lips does that with its `ou`."""
    rounding = {name: mouth[name] for name in ("mouthFunnel", "mouthPucker") if name in mouth}
    has_keys = any(column in rounding.values() for column, _ in direct)
    in_ou, in_aa = ({target.name for target in mapping.visemes.get(shape, ())} for shape in ("ou", "aa"))
    return rounding if not has_keys and in_ou - in_aa - {target.name for _, target in direct} else {}


def with_shapes(frames: Frames, columns: Mapping[str, str]) -> Frames:
    """The frames with the visemes that look most like the captured mouth. They add up to 1 at most."""

    def weight(name: str) -> Floats:
        sides = [columns[each] for each in (name, *(name + side for side in _SIDES)) if each in columns]
        return sum((frames.channels[side].clip(0, 1) / len(sides) for side in sides), np.zeros(len(frames)))

    jaw, closing = weight(JAW_OPEN), weight("mouthClose")
    if not closing.any():  # Audio2Face closes the lips by rolling the upper one in and pushing the lower one up
        closing = np.minimum(weight("mouthRollUpper"), weight("mouthShrugLower"))
    gap = (jaw - closing).clip(0)  # mouthClose brings the lips back together over an open jaw
    widest = float(np.percentile(gap[gap > 0], 99, method="higher")) if gap.any() else _WIDEST
    opening = (gap * np.clip(_WIDEST / widest, 1, _MOST_GAIN)).clip(0, 1)

    def lips(name: str) -> Floats:
        """A tracker seldom reads 0 on a face at rest, so only what rises above the take's own rest counts."""
        values = weight(name)
        return (values - min(float(np.percentile(values, 10)), _HIGHEST_REST)).clip(0)

    # A dropped jaw by itself is also read as some stretch and funnel.
    stretch, funnel = lips("mouthStretch") - 0.6 * jaw, lips("mouthFunnel") - 0.2 * jaw
    rounding = np.maximum(_ramp(lips("mouthPucker"), 0.02, 0.6), _ramp(funnel, 0.02, 0.6))
    teeth = _ramp(lips("mouthLowerDown") + lips("mouthUpperUp"), 0.1, 0.9)
    # A smile with the lips together is no vowel.
    smile = _ramp(lips("mouthSmile"), 0.05, 0.8) * _ramp(opening + teeth, 0.05, 0.4)
    spreading = np.maximum(_ramp(stretch, 0.05, 0.6), smile) * (1 - rounding)
    lower, upper = lips("mouthRollLower"), lips("mouthRollUpper")
    pressing = np.maximum(_ramp(lips("mouthPress"), 0.15, 0.6), _ramp(np.minimum(lower, upper), 0.1, 0.5))
    sealed = np.maximum(pressing, _ramp(closing, 0.1, 0.4)) * (1 - _ramp(opening, 0.05, 0.3)) * (1 - rounding)
    biting = _ramp(lower - upper, 0.15, 0.5) * (1 - _ramp(opening, 0.15, 0.5)) * (1 - sealed)

    # `oh` and `E` open less than `aa`, so it takes more of them to open as far.
    wide_open, free = (opening / 0.7).clip(0, 1), 1 - sealed - biting
    plain = 1 - rounding - spreading
    shapes = {
        "aa": plain * opening,
        "SS": plain * teeth * (1 - opening),
        "E": spreading * wide_open,
        "ih": spreading * (1 - wide_open),
        "oh": rounding * wide_open,
        "ou": rounding * (1 - wide_open),
    }
    shapes = {"PP": sealed, "FF": biting} | {shape: weights * free for shape, weights in shapes.items()}
    return replace(frames, channels={**frames.channels, **{name: each.clip(0, 1) for name, each in shapes.items()}})


def _ramp(values: Floats, start: float, full: float) -> Floats:
    return ((values - start) / (full - start)).clip(0, 1)
