"""A glTF document with its one buffer, to which animations are added."""

import hashlib
import json
import struct
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ...core.arrays import Floats

_FLOAT, _UNSIGNED = 5126, 5125
_UNSEEN_TURN = 0.005  # radians
_TYPES = {"weights": "SCALAR", "translation": "VEC3", "scale": "VEC3", "rotation": "VEC4"}


class Gltf:
    def __init__(self, document: Any, buffer: bytes = b"") -> None:
        self.document, self.buffer = document, bytearray(buffer + bytes(-len(buffer) % 4))
        self._accessors: dict[tuple[str, bool, bytes], int] = {}

    @classmethod
    def read(cls, path: Path) -> "Gltf":
        """One that Blender has written."""
        content, beside = path.read_bytes(), path.with_suffix(".bin")
        if path.suffix == ".gltf":
            return cls(json.loads(content), beside.read_bytes() if beside.exists() else b"")
        end = 20 + struct.unpack_from("<I", content, 12)[0]
        return cls(json.loads(content[20:end]), content[end + 8 :])

    def add_animation(self, name: str, channels: Iterable[tuple[int, str, Floats, Floats]]) -> None:
        """Each channel is a node, a path, times and values."""
        animation: Any = {"name": name, "channels": [], "samplers": []}
        for node, path, times, values in channels:
            animation["channels"].append(
                {"sampler": len(animation["samplers"]), "target": {"node": node, "path": path}}
            )
            sampler = {"input": self._accessor(times, "SCALAR", True), "output": self._accessor(values, _TYPES[path])}
            animation["samplers"].append(sampler)
        if animation["channels"]:
            self.document.setdefault("animations", []).append(animation)

    def thin_normals(self) -> None:
        """Blender stores each shape's normals for every vertex, however little they turn: most of a file."""
        views, accessors = self.document.get("bufferViews", []), self.document.get("accessors", [])
        data = [bytes(self.buffer[(start := view.get("byteOffset", 0)) : start + view["byteLength"]]) for view in views]
        primitives = (each for mesh in self.document.get("meshes", ()) for each in mesh["primitives"])
        numbers = {target["NORMAL"] for each in primitives for target in each.get("targets", ()) if "NORMAL" in target}
        users = Counter(each.get("bufferView") for each in accessors)
        for accessor in (accessors[number] for number in sorted(numbers)):
            if (view := accessor.get("bufferView")) is None or users[view] > 1 or "sparse" in accessor:
                continue
            turns = np.frombuffer(data[view], "<f4").reshape(-1, 3)
            kept = np.union1d(np.flatnonzero(abs(turns).max(axis=1) > _UNSEEN_TURN), [0]).astype("<u4")
            if len(kept) < len(turns) / 2:
                data[view], views[view] = turns[kept].tobytes(), {"buffer": 0}
                indices = {"bufferView": len(views), "componentType": _UNSIGNED}
                accessor["sparse"] = {
                    "count": len(kept),
                    "indices": indices,
                    "values": {"bufferView": accessor.pop("bufferView")},
                }
                data.append(kept.tobytes())
                views.append({"buffer": 0})
        self.buffer = bytearray()
        for view, content in zip(views, data, strict=True):
            view |= {"byteOffset": len(self.buffer), "byteLength": len(content)}
            self.buffer += content + bytes(-len(content) % 4)

    def write(self, path: Path) -> None:
        if path.suffix == ".gltf":
            path.with_suffix(".bin").write_bytes(self.buffer)
            path.write_bytes(self._text(uri=quote(path.with_suffix(".bin").name)))
        else:
            path.write_bytes(self.binary())

    def binary(self) -> bytes:
        text = self._text()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.buffer), len(text), b"JSON")
        return head + text + struct.pack("<I4s", len(self.buffer), b"BIN\0") + self.buffer

    def _text(self, **buffer: str) -> bytes:
        document = self.document | {"buffers": [{"byteLength": len(self.buffer), **buffer}]}
        return json.dumps(document, separators=(",", ":")).encode()

    def _accessor(self, values: Floats, kind: str, has_limits: bool = False) -> int:
        """The same numbers are stored once."""
        numbers = np.ascontiguousarray(values, "<f4")
        key = kind, has_limits, hashlib.sha1(numbers.data).digest()
        if key not in self._accessors:
            views, accessors = (self.document.setdefault(name, []) for name in ("bufferViews", "accessors"))
            count = numbers.size if kind == "SCALAR" else len(numbers)
            limits = {"min": [float(numbers.min())], "max": [float(numbers.max())]} if has_limits else {}
            self._accessors[key] = len(accessors)
            accessors.append(
                {"bufferView": len(views), "componentType": _FLOAT, "count": count, "type": kind, **limits}
            )
            views.append({"buffer": 0, "byteOffset": len(self.buffer), "byteLength": numbers.nbytes})
            self.buffer += numbers.tobytes()
        return self._accessors[key]
