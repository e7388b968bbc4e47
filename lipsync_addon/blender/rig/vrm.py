"""The expressions of a character imported by the VRM add-on, each of which binds any shape keys it likes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from bpy.types import Object

from ...mapping.preset import Preset, Target, gathered
from .control import Control, shape_key_control
from .detect.inventory import shape_keys


class Names(NamedTuple):
    """The row that each expression stands for, in each version of VRM."""

    new: Mapping[str, str]
    old: Mapping[str, str]
    with_custom: bool = False


# Moods are left out of the mouth's: they may hold it still.
MOUTH_EXPRESSIONS = Names(
    {"aa": "aa", "ih": "ih", "ou": "ou", "ee": "E", "oh": "oh"},
    {"a": "aa", "i": "ih", "u": "ou", "e": "E", "o": "oh"},
    with_custom=True,
)
_LOOKS = ("look_left", "look_right", "look_up", "look_down")
FACE_EXPRESSIONS = Names(
    {name: f"[{name}]" for name in ("blink", "happy", "sad", "angry", "surprised", *_LOOKS)},
    {"blink": "[blink]", "joy": "[happy]", "sorrow": "[sad]", "angry": "[angry]"}
    | {name.replace("_", ""): f"[{name}]" for name in _LOOKS},
)


def vrm_expressions(objects: Sequence[Object], names: Names = MOUTH_EXPRESSIONS) -> Preset:
    pairs = []
    for obj in objects:
        if (extension := getattr(obj.data, "vrm_addon_extension", None)) and obj.type == "ARMATURE":
            pairs += [
                (row, Target(bind.index, weight=bind.weight, object=bind.node.mesh_object_name))
                for name, row in names.new.items()
                if (expression := getattr(extension.vrm1.expressions.preset, name, None))
                for bind in expression.morph_target_binds
            ] or [
                (
                    names.old[group.preset_name],
                    Target(bind.index, weight=bind.weight, object=bind.mesh.mesh_object_name),
                )
                for group in extension.vrm0.blend_shape_master.blend_shape_groups
                if group.preset_name in names.old
                for bind in group.binds
            ]
    return gathered("VRM", pairs)


def expressions_for(
    keyed: Mapping[Control, Mapping[str, float]], objects: Sequence[Object], names: Names
) -> Iterator[tuple[Control, Control, dict[str, float]]]:
    """The expressions that give shape keys these amounts: each with one of its keys, and with amounts of its own.

    Whenever one expression changes, as in a blink, the VRM add-on sets every bound key from the expressions. So they
    must say the same as the keys, which are still what plays without that add-on and what exporters read.
    """
    left = {control: dict(amounts) for control, amounts in keyed.items()}
    usable = [
        (control, binds) for control, binds in _expressions(objects, names) if binds and binds.keys() <= left.keys()
    ]
    # A vowel that mixes several keys takes its share before one that is a single key of that mix.
    for control, binds in sorted(usable, key=lambda pair: -len(pair[1])):
        amounts = {}
        for column in left[next(iter(binds))]:
            if (share := min(1.0, *(left[key].get(column, 0.0) / weight for key, weight in binds.items()))) > 1e-4:
                amounts[column] = share
                for key, weight in binds.items():
                    left[key][column] -= share * weight
        if amounts:
            yield control, next(iter(binds)), amounts


def _expressions(objects: Sequence[Object], names: Names) -> Iterator[tuple[Control, dict[Control, float]]]:
    """Each expression's slider with the weights of its shape keys; the vowels first."""
    meshes: Any = {obj.name: obj for obj in objects if shape_keys(obj)}
    for obj in dict.fromkeys(objects):
        if (extension := getattr(obj.data, "vrm_addon_extension", None)) and obj.type == "ARMATURE":
            for expression, binds in _bound(extension, names):
                keys = {
                    shape_key_control(meshes[mesh], key): bind.weight
                    for mesh, bind in binds
                    if mesh in meshes and bind.weight > 0
                    if (key := meshes[mesh].data.shape_keys.key_blocks.get(bind.index))
                }
                if keys and hasattr(expression, "preview"):
                    path = expression.path_from_id("preview")
                    yield Control(expression.id_data, path, 0, obj, expression, expression.name, 0.0, 1.0), keys


def _bound(extension: Any, names: Names) -> Iterator[tuple[Any, list[tuple[str, Any]]]]:
    if getattr(extension, "spec_version", "1.0") == "1.0":
        every = extension.vrm1.expressions
        presets = filter(None, (getattr(every.preset, name, None) for name in names.new))
        for each in (*presets, *(getattr(every, "custom", ()) if names.with_custom else ())):
            yield each, [(bind.node.mesh_object_name, bind) for bind in each.morph_target_binds]
    else:
        groups = extension.vrm0.blend_shape_master.blend_shape_groups
        wanted = (*names.old, "unknown") if names.with_custom else names.old
        for each in (group for name in wanted for group in groups if group.preset_name == name):
            yield each, [(bind.mesh.mesh_object_name, bind) for bind in each.binds]
