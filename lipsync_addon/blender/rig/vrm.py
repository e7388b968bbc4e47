"""The expressions of a character imported by the VRM add-on, each of which binds any shape keys it likes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from bpy.types import Object

from ...core.face import FULL_TURN, LOOK_DOWN, LOOK_LEFT, LOOK_RIGHT, LOOK_UP
from ...mapping.preset import HELD, SHAPE_KEY, Preset, Target, gathered
from .control import Control, shape_key_control
from .detect.inventory import shape_keys


class Names(NamedTuple):
    """The row that each expression stands for, in each version of VRM. One without a row is only keyed along."""

    new: Mapping[str, str]
    old: Mapping[str, str]


# Moods are left out of the mouth's: they may hold it still.
MOUTH_EXPRESSIONS = Names(
    {"aa": "aa", "ih": "ih", "ou": "ou", "ee": "E", "oh": "oh"}, {"a": "aa", "i": "ih", "u": "ou", "e": "E", "o": "oh"}
)
_LOOKS = ("look_left", "look_right", "look_up", "look_down")
FACE_EXPRESSIONS = Names(
    {name: f"[{name}]" for name in ("blink", "happy", "sad", "angry", "surprised", *_LOOKS)}
    | dict.fromkeys(("blink_left", "blink_right", "relaxed"), ""),
    {"blink": "[blink]", "joy": "[happy]", "sorrow": "[sad]", "angry": "[angry]"}
    | {name.replace("_", ""): f"[{name}]" for name in _LOOKS}
    | dict.fromkeys(("blink_l", "blink_r", "fun"), ""),
)
# The add-on binds the keys of these other families by itself, on any armature, whenever a file is opened.
_GUESSED = ("viseme_aa", "vrc.v_aa", "jawOpen", "あ")


class Expression(NamedTuple):
    armature: Object
    place: Any  # the add-on's own struct
    row: str
    binds: list[Target]

    @property
    def overrides(self) -> bool:
        """Whether it holds the vowels or the blinks back while it shows."""
        return any(getattr(self.place, f"override_{part}", "none") != "none" for part in ("mouth", "blink"))

    def binds_key(self, target: Target) -> bool:
        return any((bind.object, bind.name) == (target.object, target.name) for bind in self.binds)


def expressions(objects: Sequence[Object], names: Names) -> list[Expression]:
    """These, in their order, and then the model's custom ones."""
    found = []
    for obj, extension in _extensions(objects):
        new, old = _new(obj, extension, names), _old(obj, extension, names)
        own = new if getattr(extension, "spec_version", "1.0") == "1.0" else old
        found += own if any(each.binds for each in own) or not hasattr(extension, "vrm0") else [*new, *old]
    return found


def vrm_expressions(objects: Sequence[Object], names: Names = MOUTH_EXPRESSIONS) -> Preset:
    usable = (each for each in expressions(objects, names) if each.row and not (each.overrides and each.row[0] == "["))
    return gathered("VRM", [(each.row, bind) for each in usable for bind in each.binds])


def held_if_binary(mapping: Preset, objects: Sequence[Object], names: Names) -> Preset:
    """The add-on shows a binary expression wholly or not at all, so its keys step. One such vowel makes all step."""
    binary = {
        each.row for each in expressions(objects, names) if getattr(each.place, "is_binary", False) and each.binds
    }
    own = vrm_expressions(objects, names).visemes
    rows = {row for row in own if row in binary or (binary - {""} and names is MOUTH_EXPRESSIONS)}
    if not (rows := {row for row in rows if set(mapping.visemes.get(row, ())) == set(own[row])}):
        return mapping
    held = HELD + SHAPE_KEY
    return mapping.with_targets(
        [(row, replace(target, kind=held) if row in rows else target) for row, target in mapping.targets()]
    )


def look_shares(armature: Object) -> dict[str, float]:
    """By row, the share of a full turn that the model allows its eye bones."""
    for _, extension in _extensions([armature]):
        ways = ("horizontal_inner", "horizontal_outer", "vertical_up", "vertical_down")
        if not _is_model(extension):
            break
        if extension.spec_version == "1.0":
            limits = [getattr(extension.vrm1.look_at, f"range_map_{way}").output_scale for way in ways]
            by_bones = extension.vrm1.look_at.type == "bone"
        else:
            limits = [getattr(extension.vrm0.first_person, f"look_at_{way}").y_range for way in ways]
            by_bones = extension.vrm0.first_person.look_at_type_name == "Bone"
        inner, outer, up, down = (min(max(limit, 0) / FULL_TURN, 1) for limit in limits)
        if by_bones:
            return {LOOK_LEFT: min(inner, outer), LOOK_RIGHT: min(inner, outer), LOOK_UP: up, LOOK_DOWN: down}
    return {}


def expressions_for(
    keyed: Mapping[Control, Mapping[str, float]], objects: Sequence[Object], names: Names
) -> Iterator[tuple[Control, list[Control], dict[str, float]]]:
    """The expressions that give shape keys these amounts: each with its keys, and with amounts of its own.

    Whenever one expression changes, as in a blink, the VRM add-on sets every bound key from the expressions. So they
    must say the same as the keys, which are still what plays without that add-on and what exporters read.
    """
    left = {control: dict(amounts) for control, amounts in keyed.items()}
    usable = [(control, binds) for control, binds in _sliders(objects, names) if binds.keys() <= left.keys()]
    # A vowel that mixes several keys takes its share before one that is a single key of that mix.
    for control, binds in sorted(usable, key=lambda pair: -len(pair[1])):
        amounts = {}
        for column in left[next(iter(binds))]:
            if (share := min(1.0, *(left[key].get(column, 0.0) / weight for key, weight in binds.items()))) > 1e-4:
                amounts[column] = share
                for key, weight in binds.items():
                    left[key][column] -= share * weight
        if amounts:
            yield control, list(binds), amounts


def _sliders(objects: Sequence[Object], names: Names) -> Iterator[tuple[Control, dict[Control, float]]]:
    """Each expression's slider with the weights of its shape keys."""
    meshes: Any = {obj.name: obj for obj in objects if shape_keys(obj)}
    for each in expressions(objects, names):
        keys = {
            shape_key_control(meshes[bind.object], key): bind.weight
            for bind in each.binds
            if bind.object in meshes and bind.weight > 0
            if (key := meshes[bind.object].data.shape_keys.key_blocks.get(bind.name))
        }
        place, is_vowel = each.place, each.row in MOUTH_EXPRESSIONS.new.values()
        if keys and hasattr(place, "preview") and (is_vowel or not each.overrides):
            path = place.path_from_id("preview")
            yield Control(place.id_data, path, 0, each.armature, place, place.name, 0.0, 1.0), keys


def _extensions(objects: Sequence[Object]) -> Iterator[tuple[Object, Any]]:
    for obj in dict.fromkeys(objects):
        if obj.type == "ARMATURE" and (extension := getattr(obj.data, "vrm_addon_extension", None)):
            binds = extension.vrm1.expressions.preset.aa.morph_target_binds
            if not any(bind.index in _GUESSED for bind in binds) or _is_model(extension):
                yield obj, extension


def _is_model(extension: Any) -> bool:
    """Every armature has the add-on's settings. A model was made or imported by it, or has a name or a gaze."""
    if not (look_at := getattr(extension.vrm1, "look_at", None)):
        return False
    return bool(
        extension.vrm1.meta.vrm_name
        or extension.vrm0.meta.title
        or any(look_at.offset_from_head_bone)
        or look_at.range_map_horizontal_outer.is_property_set("output_scale")
        or extension.vrm0.first_person.look_at_horizontal_outer.is_property_set("y_range")
    )


def _new(obj: Object, extension: Any, names: Names) -> list[Expression]:
    every = extension.vrm1.expressions
    places = [(getattr(every.preset, name, None), row) for name, row in names.new.items()]
    places += [(place, "") for place in getattr(every, "custom", ())]
    return [
        Expression(obj, place, row, [_target(bind, bind.node) for bind in place.morph_target_binds])
        for place, row in places
        if place
    ]


def _old(obj: Object, extension: Any, names: Names) -> list[Expression]:
    groups = extension.vrm0.blend_shape_master.blend_shape_groups if hasattr(extension, "vrm0") else ()
    rows = {**names.old, "unknown": ""}
    return [
        Expression(obj, group, rows[group.preset_name], [_target(bind, bind.mesh) for bind in group.binds])
        for group in sorted(groups, key=lambda group: group.preset_name == "unknown")
        if group.preset_name in rows
    ]


def _target(bind: Any, mesh: Any) -> Target:
    return Target(bind.index, weight=bind.weight, object=mesh.mesh_object_name)
