"""Gives an FBX file its names, its rest pose and a take for each clip, by Blender's own parser and writer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mathutils import Euler, Quaternion

from ..core.arrays import Floats
from ..core.numerics import without_holds
from .files import Clip, Model
from .tracks import ROTATION, SCALE, TRANSFORM, TRANSLATION, WEIGHT, Animated, differ, in_file

_TICKS = 46_186_158_000  # in a second
_LINEAR, _KEY_VERSION = 0x6104, 4008
_PROPERTIES = {TRANSLATION: b"Lcl Translation", ROTATION: b"Lcl Rotation", SCALE: b"Lcl Scaling"}
_IMAGES = {b"\x89PN": b".png", b"\xff\xd8\xff": b".jpg", b"RIF": b".webp"}
# For each type of value that the parser reads, the method of the writer.
_WRITERS = {"B": "bool", "C": "char", "Z": "int8", "Y": "int16", "I": "int32", "L": "int64", "F": "float32"}
_WRITERS |= {"D": "float64", "R": "bytes", "S": "string", "b": "bool_array", "c": "byte_array", "i": "int32_array"}
_WRITERS |= {"l": "int64_array", "f": "float32_array", "d": "float64_array"}


class _Element(NamedTuple):
    """As the parser has it."""

    id: bytes
    props_type: bytes = b""
    props: Any = ()
    elems: Any = ()


def add_clips(file: Path, model: Model) -> None:
    root, version = import_module("io_scene_fbx.parse_fbx").parse(str(file))
    takes = _Takes({section.id: section.elems for section in root.elems}, model)
    for clip in model.clips:
        takes.add(clip)
    takes.finish()
    _name_images(takes)
    writer = import_module("io_scene_fbx.encode_bin")
    writer.write(str(file), _for_writing(root, writer.FBXElem), version)


class _Takes:
    def __init__(self, sections: dict[bytes, Any], model: Model) -> None:
        self.sections, self.model, self.added = sections, model, Counter[bytes]()
        self.objects = {element.props[0]: element for element in sections[b"Objects"]}
        self._new_ids = (number for number in count(1_000_000) if number not in self.objects)
        self.children: dict[int, list[Any]] = defaultdict(list)
        for _, child, parent, *_ in (link.props for link in sections[b"Connections"]):
            self.children[parent] += filter(None, [self.objects.get(child)])
        self.nodes: dict[tuple[Any, str], Any] = {}
        self.shapes: dict[tuple[Any, str], tuple[Any, Any]] = {}  # the channel, and its geometry
        for element in (each for each in self.objects.values() if each.id == b"Model"):
            if obj := model.objects.get(_name(element)):
                self.nodes |= {(obj, name): each for name, each in (("", element), *self._bones(element))}
                for geometry in self._under(element, b"Mesh"):
                    for deformer in self._under(geometry, b"BlendShape"):
                        channels = self._under(deformer, b"BlendShapeChannel")
                        self.shapes |= {(obj, _name(each)): (each, geometry) for each in channels}
        self._bound = {name: _transform(element) for name, element in self.nodes.items()}

    def add(self, clip: Clip) -> None:
        name, (times, tracks) = clip.cut.name.encode(), clip.motion
        span = (
            0,
            round(np.ceil(times[-1] * self.model.fps - 1e-3) / self.model.fps * _TICKS),
        )  # Unreal wants whole frames
        limits = zip((b"LocalStart", b"LocalStop", b"ReferenceStart", b"ReferenceStop"), span * 2, strict=True)
        properties = [_Element(b"P", b"SSSSL", [limit, b"KTime", b"Time", b"", time]) for limit, time in limits]
        stack = self._new(b"AnimationStack", name + b"\0\1AnimStack", _Element(b"Properties70", elems=properties))
        self._link(layer := self._new(b"AnimationLayer", name + b"\0\1AnimLayer"), stack)
        fields = [_Element(b"FileName", b"S", [name + b".tak"])]
        fields += (_Element(field, b"LL", span) for field in (b"LocalTime", b"ReferenceTime"))
        self.sections[b"Takes"].append(_Element(b"Take", b"S", [name], fields))
        for each in tracks:
            values, key = clip.motion.of(each, self.model.rest), (each.owner, each.name)
            if each.kind == WEIGHT and key in self.shapes:
                # As in Blender's own files, the mesh has the curve too, since some importers look for it there.
                for holder, field in zip(self.shapes[key], (b"DeformPercent", each.name.encode()), strict=True):
                    self._animate(layer, holder, field, field, [field], times, 100 * values)
            elif each.kind in TRANSFORM and key in self.nodes:
                label, field = each.kind[0].upper().encode(), _PROPERTIES[each.kind]
                self._animate(
                    layer, self.nodes[key], field, label, [b"X", b"Y", b"Z"], times, self._placed(each, values)
                )

    def finish(self) -> None:
        for each, value in self.model.rest.items():
            key = each.owner, each.name
            if each.kind == WEIGHT and key in self.shapes:
                channel, geometry = self.shapes[key]
                _child(channel, b"DeformPercent").props[0] = 100 * float(value[0])
                _set_property(geometry, each.name.encode(), b"Number", 100 * value)
            elif each.kind in TRANSFORM and key in self.nodes and differ(value, self.model.bind[each]):
                _set_property(
                    self.nodes[key], _PROPERTIES[each.kind], _PROPERTIES[each.kind], self._placed(each, value[None])[0]
                )
        for element in self.objects.values():
            if obj := self.model.objects.get(name := _name(element)):
                own = obj.data.name if element.id in (b"Geometry", b"Deformer") else obj.name
                element.props[1] = element.props[1].replace(name.encode(), own.encode())
        definitions = self.sections[b"Definitions"]
        next(each for each in definitions if each.id == b"Count").props[0] += self.added.total()
        for kind, number in self.added.items():
            definitions.append(_Element(b"ObjectType", b"S", [kind], [_Element(b"Count", b"I", [number])]))

    def _under(self, element: Any, kind: bytes) -> list[Any]:
        return [each for each in self.children[element.props[0]] if each.props[2] == kind]

    def _bones(self, element: Any) -> Iterator[tuple[str, Any]]:
        for bone in (each for each in self._under(element, b"LimbNode") if each.id == b"Model"):
            yield _name(bone), bone
            yield from self._bones(bone)

    def _placed(self, each: Animated, values: Floats) -> Floats:
        place, angles, size = self._bound[each.owner, each.name]
        euler: Any = Euler(np.radians(angles).tolist())
        values = in_file(each, values, self.model.bind, (place, np.array(euler.to_quaternion()), size), np.eye(3))
        if each.kind != ROTATION:
            return values
        return np.asarray(
            np.degrees(np.array([euler := Quaternion(row).to_euler("XYZ", euler) for row in values.tolist()]))
        )

    def _animate(
        self, layer: int, holder: Any, field: bytes, label: bytes, axes: Sequence[bytes], times: Floats, values: Floats
    ) -> None:
        firsts = [
            _Element(b"P", b"SSSSD", [b"d|" + axis, b"Number", b"", b"A", first])
            for axis, first in zip(axes, values[0].tolist(), strict=True)
        ]
        node = self._new(b"AnimationCurveNode", label + b"\0\1AnimCurveNode", _Element(b"Properties70", elems=firsts))
        self._link(node, layer)
        self._link(node, holder.props[0], field)
        for axis, column in zip(axes, values.T, strict=True):
            moments, keys = without_holds(times, column[:, None])
            curve = self._new(
                b"AnimationCurve",
                b"\0\1AnimCurve",
                _Element(b"Default", b"D", [float(column[0])]),
                _Element(b"KeyVer", b"I", [_KEY_VERSION]),
                _Element(b"KeyTime", b"l", [(moments * _TICKS).round().astype(np.int64)]),
                _Element(b"KeyValueFloat", b"f", [keys[:, 0].astype(np.float32)]),
                _Element(b"KeyAttrFlags", b"i", [(_LINEAR,)]),
                _Element(b"KeyAttrDataFloat", b"f", [(0.0,) * 4]),
                _Element(b"KeyAttrRefCount", b"i", [(len(keys),)]),
            )
            self._link(curve, node, b"d|" + axis)

    def _new(self, kind: bytes, name: bytes, *children: _Element) -> int:
        self.sections[b"Objects"].append(_Element(kind, b"LSS", [number := next(self._new_ids), name, b""], children))
        self.added[kind] += 1
        return number

    def _link(self, child: int, parent: int, field: bytes = b"") -> None:
        link = (
            _Element(b"C", b"SLLS", [b"OP", child, parent, field])
            if field
            else _Element(b"C", b"SLL", [b"OO", child, parent])
        )
        self.sections[b"Connections"].append(link)


def _name_images(takes: _Takes) -> None:
    """An image that came packed in a glTF file has no suffix, which importers tell its format by."""
    for texture in (each for each in takes.objects.values() if each.id == b"Texture"):
        for image in takes.children[texture.props[0]]:
            content = next((each.props[0] for each in image.elems if each.id == b"Content" and each.props), b"")
            for field in (each for each in (*texture.elems, *image.elems) if each.id.lower().endswith(b"filename")):
                if (suffix := _IMAGES.get(content[:3])) and not field.props[0].lower().endswith((suffix, b".jpeg")):
                    field.props[0] += suffix


def _name(element: Any) -> str:
    return str(element.props[1].partition(b"\0")[0].decode(errors="replace"))


def _child(element: Any, name: bytes) -> Any:
    return next(each for each in element.elems if each.id == name)


def _transform(element: Any) -> list[Floats]:
    found = {each.props[0]: each.props[4:] for each in _child(element, b"Properties70").elems}
    return [np.array(found.get(name, [float(kind == SCALE)] * 3)) for kind, name in _PROPERTIES.items()]


def _set_property(element: Any, name: bytes, kind: bytes, values: Floats) -> None:
    properties = _child(element, b"Properties70").elems
    properties[:] = [each for each in properties if each.props[0] != name]
    properties.append(_Element(b"P", b"SSSS" + b"D" * len(values), [name, kind, b"", b"A", *values.tolist()]))


def _for_writing(element: Any, make: Any) -> Any:
    made = make(element.id)
    for kind, value in zip(element.props_type, element.props, strict=True):
        getattr(made, f"add_{_WRITERS[chr(kind)]}")(value)
    made.elems += [_for_writing(child, make) for child in element.elems]
    return made
