"""Lets Blender play the motion of an object or a bone as it would be without any bake."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...keys.record import Record
from ...mapping.retarget import Address
from ..keys import points
from ..keys.actions import Layer
from ..keys.records import recorded_layers
from ..values import has_value, set_value
from .private_scene import is_in, playing

STEP = 4  # frames between those that are always evaluated
_STRAIGHT = 0.004  # the most that a matrix may bend over a step, for the frames within it to be interpolated

RecordOf = Callable[[Layer, Any], Record | None]
Unanimated = Mapping[Address, Callable[[Address], float]]


def evaluate_motion(
    scene: Any, obj: Any, bone: str, span: tuple[float, float], record_of: RecordOf, unanimated: Unanimated
) -> tuple[Floats, Floats]:
    """Frames of keys over the span, and the world's matrices [frame, 4, 4] on them. Between them it moves evenly."""
    grid = np.arange(span[0] // STEP - 1, span[1] // STEP + 3).astype(int) * STEP
    with _following(scene, obj, bone) as (depsgraph, matrix_at):
        _take_out_bakes(depsgraph, record_of, unanimated)
        found = {frame: matrix_at(frame) for frame in grid.tolist()}
        bends = grid[1:-1][abs(np.diff(list(found.values()), 2, axis=0)).max(axis=(1, 2)) > _STRAIGHT]
        between = np.setdiff1d(bends[:, None] + np.arange(-STEP, STEP), grid)
        found |= {frame: matrix_at(frame) for frame in between.tolist()}
    frames = sorted(found)
    return np.array(frames, float), np.array([found[frame] for frame in frames])


@contextmanager
def _following(scene: Any, obj: Any, bone: str) -> Iterator[tuple[Any, Callable[[int], Floats]]]:
    """Only an empty that follows the bone is seen, so no mesh or simulation is evaluated that it can do without."""
    with ExitStack() as undo:
        follower: Any = bpy.data.objects.new("Lip Sync", None)
        undo.callback(bpy.data.objects.remove, follower)
        constraint = follower.constraints.new("COPY_TRANSFORMS")
        constraint.target, constraint.subtarget = obj, bone
        copy = undo.enter_context(playing(scene, [follower]))
        depsgraph = copy.view_layers[0].depsgraph

        def matrix_at(frame: int) -> Floats:
            copy.frame_set(frame)
            return np.array(follower.evaluated_get(depsgraph).matrix_world)

        yield depsgraph, matrix_at


def _take_out_bakes(depsgraph: Any, record_of: RecordOf, unanimated: Unanimated) -> None:
    """Changes only the depsgraph's own copies."""
    values = {
        each: read(each) for each, read in unanimated.items() if is_in(depsgraph, each.owner) and has_value(*each)
    }
    for owner in (each for each in (*bpy.data.objects, *bpy.data.shape_keys) if is_in(depsgraph, each)):
        for layer in (each for each in recorded_layers(owner) if is_in(depsgraph, each.action)):
            record, action = record_of(layer, owner), layer.action.evaluated_get(depsgraph)
            slot = next(slot for slot in action.slots if slot.handle == layer.slot.handle)
            for name, curve in Layer(action, slot).curves.items():
                if record and (baked := record.curves.get(name)):
                    points.write(curve, baked.own)
                    if not record.relative:
                        values[Address(owner, *name)] = baked.base
    for (owner, path, item), value in values.items():
        if has_value(owner, path, item):
            set_value(owner.evaluated_get(depsgraph), path, item, value)
