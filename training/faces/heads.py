"""The heads that the movements are learned from, as arrays with Z up that face -Y."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np

from lipsync_addon.blender.sculpt.meshes import read_part
from lipsync_addon.blender.values import read_all
from lipsync_addon.core.arrays import Floats, Indices
from lipsync_addon.core.numerics import ease, transformed

PEOPLE, MODES = 6, 20
_OTHER_SPELLINGS = {"I": "ih", "O": "oh", "U": "ou"}

# Its visemes keep the teeth together, its FF frowns, and its RR is spread. These mixes were judged on renders.
_MIXES = {name: {name: 1, "jawOpen": 0.05} for name in ("TH", "DD", "kk", "nn", "ih")} | {
    "FF": {"FF": 0.25, "mouthRollLower": 0.6, "mouthUpperUp": 0.35, "mouthSmile": 0.1, "jawOpen": 0.03},
    "RR": {"CH": 0.5, "ou": 0.35, "jawOpen": 0.05},
    "aa": {"aa": 1, "jawOpen": 0.05, "mouthUpperUp": 0.15},
    "E": {"E": 1, "jawOpen": 0.14},
    "oh": {"oh": 0.9, "jawOpen": 0.22},
    "ou": {"ou": 0.9, "mouthFunnel": 0.25, "mouthPucker": 0.25, "jawOpen": 0.07},
}


class Example(NamedTuple):
    points: Floats
    triangles: Indices
    shapes: dict[str, Floats]
    weight: float


def scanned(folder: Path) -> Iterator[Example]:
    """ICT-FaceKit's mean head, and others that are drawn from its modes of identity."""

    def points_of(path: Path) -> Floats:
        rows = [line.split()[1:4] for line in path.read_text(encoding="utf-8").splitlines() if line.startswith("v ")]
        return transformed(np.array(rows, float), [[1, 0, 0], [0, 0, -1], [0, 1, 0]])

    neutral = folder / "generic_neutral_mesh.obj"
    lines = (line.split()[1:] for line in neutral.read_text(encoding="utf-8").splitlines() if line.startswith("f "))
    faces = ([int(corner.split("/")[0]) - 1 for corner in line] for line in lines)
    triangles = np.array([(face[0], *face[at : at + 2]) for face in faces for at in range(1, len(face) - 1)])
    mean = points_of(neutral)
    paths = (
        path for path in folder.glob("*.obj") if path.stem.startswith(("brow", "cheek", "eye", "jaw", "mouth", "nose"))
    )
    shapes = {re.sub("_R$", "Right", re.sub("_L$", "Left", path.stem)): points_of(path) - mean for path in paths}
    shapes["cheekPuff"] = shapes["cheekPuffLeft"] + shapes["cheekPuffRight"]
    modes = np.array([points_of(folder / f"identity{number:03}.obj") - mean for number in range(MODES)])
    for amounts in (np.zeros(MODES), *np.random.default_rng(0).normal(size=(PEOPLE - 1, MODES))):
        yield Example(mean + np.einsum("m,mvi->vi", amounts, modes), triangles, shapes, 1 / PEOPLE)


def sculpted(path: Path) -> Example:
    """MakeHuman's head, with its face units and visemes."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    parts = [part for obj in bpy.data.objects if obj.type == "MESH" and (part := read_part(obj))]
    starts = np.cumsum([0, *(len(part.points) for part in parts)])
    shapes: dict[str, Floats] = {}
    for part, start in zip(parts, starts, strict=False):
        for key in part.obj.data.shape_keys.key_blocks[1:]:
            name = key.name.removeprefix("viseme_")
            offsets = shapes.setdefault(_OTHER_SPELLINGS.get(name, name), np.zeros((starts[-1], 3)))
            moved = read_all(key.data, "co", 3, np.float32) - part.basis
            offsets[start : start + len(moved)] = transformed(moved, part.matrix[:3, :3])
    for name in ("mouthUpperUp", "mouthSmile"):
        shapes[name] = shapes[f"{name}Left"] + shapes[f"{name}Right"]
    shapes |= {
        name: np.sum([share * shapes[part] for part, share in mix.items()], axis=0) for name, mix in _MIXES.items()
    }
    points = np.vstack([part.points for part in parts])
    left = ease(points[:, :1], -0.015, 0.015)
    shapes |= {"browInnerUpLeft": shapes["browInnerUp"] * left, "browInnerUpRight": shapes["browInnerUp"] * (1 - left)}
    triangles = np.vstack([part.triangles + start for part, start in zip(parts, starts, strict=False)])
    return Example(points, triangles, shapes, 1.0)
