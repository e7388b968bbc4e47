"""Gives a mouth that was found to have only a jaw's key the keys that round and spread its lips."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..core.mouth.movements import BITE, JAW_OPEN, MOVEMENT_LIPS, PRESS, ROUND, SPREAD
from .detect import Holder
from .face.detect import named_targets, on_every_part
from .face.recipes import MOVEMENT_NAMES
from .face.shapes import FaceShapes
from .library import shipped_presets
from .preset import SHAPE_KEY, Preset, Target, gathered

_JAW_ONLY, _THREE_KEYS = "Jaw only", "Open / wide / narrow"
_ROUNDING = "mouth? lip? pucker, mouth narrow, lip narrow, mouth? lip? funnel, mouth o, mouth open o"
_SPREADING = "mouth lip? stretch, lip stretch, mouth wide, lip wide"
_SMILE_SHARE = 0.5  # of a smile that stands in for spread lips
_LEGIBLE = 1.4  # times the width of real speech, as the shipped presets have it
# The lips roll in for these rows.
_ROLLING = {
    "mouth? lip? lower inner roll?, mouth? lip? lower roll": {"PP": 0.2, PRESS: 0.2, "FF": 0.55, BITE: 0.55},
    "mouth? lip? upper inner roll?, mouth? lip? upper roll": {"PP": 0.2, PRESS: 0.2},
}


def with_lip_keys(mapping: Preset, keys: Sequence[Holder], measured: Callable[[], FaceShapes | None]) -> Preset:
    """Any other mapping is left as it is, and so is one that no key would round or spread."""
    opening = {(target.name, target.kind) for target in mapping.visemes.get("aa", ())}
    others = [(row, target) for row, target in mapping.targets() if (target.name, SHAPE_KEY) not in opening]
    if mapping.name not in (_JAW_ONLY, _THREE_KEYS) or any(row in ("aa", ROUND, SPREAD) for row, _ in others):
        return mapping
    shapes = measured()

    def widening(phrases: str, row: str) -> list[Target]:
        named, wanted = named_targets(phrases, keys), MOVEMENT_LIPS[row].width
        if not shapes:
            return named
        own = tuple(dict.fromkeys(target.name for target in named if target.name in shapes.names))
        found, width = shapes.widening(1 if wanted > 0 else -1, own)
        weight = round(min(1.0, _LEGIBLE * abs(wanted) / width), 2) if width else 1.0
        return [replace(each, weight=weight) for each in (named if found == own else on_every_part(found, keys))]

    narrow, smile = widening(_ROUNDING, ROUND), named_targets(MOVEMENT_NAMES["smile"], keys)
    if named_targets(_SPREADING, keys) or not smile:
        wide = widening(_SPREADING, SPREAD)
    else:
        wide = [replace(each, weight=_SMILE_SHARE) for each in smile if narrow]
    if not narrow and not wide:
        return mapping
    # A tracker's jaw opens as for a yawn.
    share = _LEGIBLE * MOVEMENT_LIPS[JAW_OPEN].gap / max(shapes.gap() if shapes else 0, 1)
    jaw = [replace(each, weight=min(1.0, share)) for each in mapping.visemes["aa"]]
    parts = {"Open": jaw, "Narrow": narrow, "Wide": wide}
    recipes = next(preset for preset in shipped_presets() if preset.name == _THREE_KEYS)
    pairs = [
        (row, replace(target, weight=round(target.weight * part.weight, 3)))
        for row, part in recipes.targets()
        for target in parts.get(part.name, ())
    ]
    for phrases, weights in _ROLLING.items():
        pairs += [(row, replace(each, weight=weights[row])) for each in named_targets(phrases, keys) for row in weights]
    return gathered(_THREE_KEYS, [*pairs, *others])
