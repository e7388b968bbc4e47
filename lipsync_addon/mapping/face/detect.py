"""Finds the rows of a face: by the words in a character's names, or else by what its shape keys do."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from ...core.face import BLINK, BROWS_UP, EMOTION_ROWS, EYES_OPEN
from ..detect import Holder
from ..names import plain
from ..preset import PROPERTY, SHAPE_KEY, Target
from .naming import best_named, meaning_of, shared_start
from .recipes import LOOKS, MOVEMENT_NAMES, OPEN_DRAWINGS, READY_MADE, RECIPES, SHUT_DRAWINGS
from .shapes import FaceShapes

Rows = dict[str, tuple[Target, ...]]

_AROUND = re.compile(r".*(?:\.(?!\d+$|[LRlr]$)|:|\||__)|_(?:h|div2)(?:\.\d+)?$")
_PREFIX = re.compile(r"^(?:a\d+|e?ctrl|facs(?:ctrl|bs|jnt))|^.*(?=fcl)")
_DISTINCTIVE = 10  # a name this long is found after any prefix


def detect_face(
    sliders: Sequence[Holder],
    drawings: Sequence[Holder],
    bones: Mapping[str, Sequence[Target]],
    measured: Callable[[], FaceShapes | None] = lambda: None,
) -> Rows:
    """`bones` has the poses that make each movement, for those that no slider does. Measuring comes last."""
    movements = {name: named_targets(phrases, sliders) for name, phrases in MOVEMENT_NAMES.items()}
    for name in LOOKS:
        read = [meaning_of(each.name) for each in movements[name]]
        # One eye would look alone, and an `Eye_Up` by itself sets the eyes higher in the face.
        is_look = movements["look_left"] or all("look" in each.said for each in read)
        if {each.side for each in read} in ({1}, {-1}) or not is_look:
            movements[name] = []
    lifts_brows = bool(movements["inner_up"])
    for name, poses in bones.items():
        # Character Creator's keys for a look move only the lids.
        goes_along = name in LOOKS and any(bone.name.startswith("CC_Base") for pose in poses for bone in pose.bones)
        if goes_along or not (movements.get(name) or (name == "outer_up" and lifts_brows)):
            movements[name] = [*movements.get(name, ()), *poses]
    rows = _rows(movements, sliders)
    if not rows[BLINK] and (shut := _first(SHUT_DRAWINGS, drawings)):
        drawn = {BLINK: tuple(shut), EYES_OPEN: tuple(_first(OPEN_DRAWINGS, drawings))}
        return {row: targets for row, targets in (rows | drawn).items() if targets}
    if not all(rows[row] for row in (BLINK, BROWS_UP, EMOTION_ROWS["happy"])) and (shapes := measured()):
        movements["blink"] = movements["blink"] or on_every_part(shapes.blink(), sliders)
        if not rows[BROWS_UP]:
            lids = {target.name for target in movements["blink"]}.intersection(shapes.names)
            movements["inner_up"] = on_every_part(shapes.brows_up(tuple(sorted(lids))), sliders)
        if not rows[EMOTION_ROWS["happy"]]:
            movements["smile"] = on_every_part(shapes.smile(), sliders)
        rows = _rows(movements, sliders)
    return {row: targets for row, targets in rows.items() if targets}


def named_targets(phrases: str, holders: Sequence[Holder]) -> list[Target]:
    found = zip(holders, best_named(phrases, [holder.names for holder in holders]), strict=True)
    targets = [holder.take(Target(name, holder.kind), name) for holder, names in found for name in names]
    # Shape keys beside such a property are what it drives.
    return [target for target in targets if target.kind == PROPERTY] or targets


def on_every_part(keys: Collection[str], holders: Sequence[Holder]) -> list[Target]:
    """Lashes and teeth have keys of the same names as the skin's."""
    meshes = (holder for holder in holders if holder.kind == SHAPE_KEY)
    return [holder.take(Target(key), key) for holder in meshes for key in keys if key in holder.names]


def _rows(movements: Mapping[str, Sequence[Target]], sliders: Sequence[Holder]) -> Rows:
    rows = {}
    for row, recipe in RECIPES.items():
        ready = (_mix({name: _named(name, sliders) for name in mix}, mix) for mix in READY_MADE.get(row, ()))
        rows[row] = next(filter(None, ready), ()) or _mix(movements, recipe)
    return rows


def _mix(found: Mapping[str, Sequence[Target]], weights: Mapping[str, float]) -> tuple[Target, ...]:
    return tuple(
        replace(target, weight=target.weight * weight)
        for name, weight in weights.items()
        for target in found.get(name, ())
    )


def _first(spellings: str, holders: Sequence[Holder]) -> list[Target]:
    return next(filter(None, (_named(name, holders) for name in spellings.split())), [])


def _named(name: str, holders: Sequence[Holder]) -> list[Target]:
    keys = ((holder, _readings(holder.names).get(name)) for holder in holders)
    return [holder.take(Target(key, holder.kind), key) for holder, key in keys if key]


@lru_cache(maxsize=256)
def _readings(keys: tuple[str, ...]) -> dict[str, str]:
    """The key that each name stands for, once whatever an exporter has put around it is taken off."""
    texts = {key: plain(_AROUND.sub("", key)) for key in sorted(keys, key=len)}
    shared = list(texts.values()) if len(texts) > 2 else []
    start, end = shared_start(shared), shared_start([text[::-1] for text in shared])
    cuts = [*texts.items(), *((key, text[start : len(text) - end]) for key, text in texts.items())]
    names = [(re.sub(r"\d", "", _PREFIX.sub("", text)), key) for key, text in cuts]
    endings = [(name[cut:], key) for name, key in names for cut in range(1, len(name) - _DISTINCTIVE + 1)]
    return dict(reversed([*names, *endings]))
