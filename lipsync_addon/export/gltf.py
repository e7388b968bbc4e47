"""Gives a glTF file its names, its rest pose and its clips."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.numerics import without_holds
from ..formats.writers.gltf import Gltf
from .files import Model
from .tracks import ROTATION, TRANSFORM, WEIGHT, Animated, Motion, differ, in_file

_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # the exporter turns objects' own axes, but not bones'
_USUAL = ([0, 0, 0], [0, 0, 0, 1], [1, 1, 1])


def add_clips(file: Path, model: Model) -> None:
    gltf = Gltf.read(file)
    gltf.thin_normals()
    nodes, meshes = gltf.document["nodes"], gltf.document.get("meshes", [])
    numbers = {
        (model.objects[node["name"]], name): number
        for own, node in enumerate(nodes)
        if node["name"] in model.objects
        for name, number in (("", own), *_bones(nodes, node, model))
    }
    shaped = {
        model.objects[meshes[node["mesh"]]["name"]]: (number, meshes[node["mesh"]])
        for number, node in enumerate(nodes)
        if "mesh" in node and "weights" in meshes[node["mesh"]]
    }
    bound = [[np.array(node.get(*each), float) for each in zip(TRANSFORM, _USUAL, strict=True)] for node in nodes]

    def placed(each: Animated, values: Floats) -> Floats:
        place, turn, size = bound[numbers[each.owner, each.name]]
        values = in_file(each, values, model.bind, (place, np.roll(turn, 1), size), np.eye(3) if each.name else _Y_UP)
        return np.roll(values, -1, axis=1) if each.kind == ROTATION else values

    def channels(motion: Motion) -> Iterator[tuple[int, str, Floats]]:
        for each in (each for each in motion.tracks if each.kind != WEIGHT and (each.owner, each.name) in numbers):
            yield numbers[each.owner, each.name], each.kind, placed(each, motion.of(each, model.rest))
        by_mesh = defaultdict(list)
        for each in (each for each in motion.tracks if each.kind == WEIGHT and each.owner in shaped):
            by_mesh[each.owner].append(each)
        fullest = {each.name: each for some in sorted(by_mesh.values(), key=len) for each in some}
        for obj in by_mesh:
            # Where an empty shape gets the head's weights, the teeth can share the head's data.
            own = (Animated(obj, WEIGHT, name) for name in shaped[obj][1]["extras"]["targetNames"])
            same = (fullest.get(each.name, each) if each.name in model.empty_keys[obj] else each for each in own)
            yield shaped[obj][0], "weights", np.hstack([motion.of(each, model.rest) for each in same])

    for clip in model.clips:
        times = clip.motion.times
        gltf.add_animation(
            clip.cut.name, [(*each[:2], *without_holds(times, each[2])) for each in channels(clip.motion)]
        )
    for each, value in model.rest.items():
        if each.kind in TRANSFORM and (each.owner, each.name) in numbers and differ(value, model.bind[each]):
            nodes[numbers[each.owner, each.name]][each.kind] = placed(each, value[None])[0].tolist()
    for obj, (_, mesh) in shaped.items():
        mesh["weights"] = [float(model.rest[Animated(obj, WEIGHT, name)][0]) for name in mesh["extras"]["targetNames"]]
    for kind in ("nodes", "skins", "meshes", "materials"):
        for each in gltf.document.get(kind, ()):
            if obj := model.objects.get(each.get("name")):
                each["name"] = obj.data.name if kind == "meshes" else obj.name
    gltf.write(file)


def _bones(nodes: Any, node: Any, model: Model) -> Iterator[tuple[str, int]]:
    for number in (number for number in node.get("children", ()) if nodes[number]["name"] not in model.objects):
        yield nodes[number]["name"], number
        yield from _bones(nodes, nodes[number], model)
