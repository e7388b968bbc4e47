"""Strips real heads of their keys, runs Make Mouth, and holds the result against the artists' own visemes.

    blender -b --factory-startup --python benchmarks/make_mouth.py -- RIGS [MORE.glb ...] [--pictures DIR]

RIGS is a folder with the characters as .glb files. It exits with 1 if a target is missed.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from lipsync_addon import api
from lipsync_addon.blender.rig import character_of
from lipsync_addon.blender.rig.detect.inventory import shape_keys
from lipsync_addon.blender.rig.detect.search import find_mapping
from lipsync_addon.blender.sculpt import Head
from lipsync_addon.core.visemes import SHAPES
from lipsync_addon.sculpting.mouth import Marks

HEADS = ("mpfb_head_oculus15_arkit52.glb", "valid_AIAN_F_1_Casual.glb")
LEAST_COSINES = {"aa": 0.75, "oh": 0.6, "ou": 0.6}
VERTICES, MOST_SECONDS = 100_000, 10
TILE = 220


def positions(key: bpy.types.ShapeKey) -> np.ndarray:
    flat = np.empty(len(key.data) * 3, np.float32)
    key.data.foreach_get("co", flat)
    return flat.astype(float)


def displacements(obj: bpy.types.Object) -> dict[str, np.ndarray]:
    """Of each viseme, through the mapping that detection finds."""
    keys, mapping = shape_keys(obj).key_blocks, find_mapping(character_of(obj)).mapping
    return {
        shape: sum(
            (
                target.weight * (positions(keys[target.name]) - positions(keys[0]))
                for target in mapping.visemes.get(shape, ())
                if target.object == obj.name
            ),
            np.zeros_like(positions(keys[0])),
        )
        for shape in SHAPES
    }


def load(path: Path) -> bpy.types.Object:
    """The head: of the meshes with keys, the one with the most, and then the largest."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    return max(
        filter(shape_keys, bpy.data.objects), key=lambda obj: (len(shape_keys(obj).key_blocks), len(obj.data.vertices))
    )


def strip() -> None:
    for obj in filter(shape_keys, bpy.data.objects):
        obj.shape_key_clear()


def compare(path: Path, pictures: Path | None) -> bool:
    head = load(path)
    artist = displacements(head)
    strip()
    api.make_mouth(head)
    cosines = {
        shape: (made * artist[shape]).sum() / (np.linalg.norm(made) * np.linalg.norm(artist[shape]) or 1)
        for shape, made in displacements(head).items()
    }
    print("|", " | ".join([path.stem, *(f"{cosine:.2f}" for cosine in cosines.values())]), "|")
    if pictures:
        draw(head, pictures / f"{path.stem}.png")
    return all(cosines[shape] >= least for shape, least in LEAST_COSINES.items())


def check_speed(path: Path) -> bool:
    head = load(path)
    strip()
    head.modifiers.new("Weld", "WELD").merge_threshold = 1e-6
    finer = head.modifiers.new("Finer", "SUBSURF")
    while len(head.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices) < VERTICES:
        finer.levels += 1
    head.data = bpy.data.meshes.new_from_object(head.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    head.modifiers.clear()
    start = time.perf_counter()
    api.make_mouth(head)
    seconds = time.perf_counter() - start
    print(f"A head of {len(head.data.vertices):,} vertices takes {seconds:.1f} s")
    return seconds < MOST_SECONDS


def draw(obj: bpy.types.Object, path: Path, marks: Marks | None = None) -> None:
    """A sheet of the face at rest and its 14 shapes, from the front and from half aside."""
    scene = bpy.context.scene
    head = Head(scene, obj)
    mouth = head.mouth(marks)
    first, second, chin = np.array(head.marks_of(mouth))
    centre = (first + second) / 2
    size = max(np.linalg.norm(second - first), np.linalg.norm(chin - centre))
    bpy.ops.object.camera_add()
    camera = scene.camera = bpy.context.object
    camera.data.type, camera.data.ortho_scale = "ORTHO", 2.4 * size
    camera.data.clip_start, camera.data.clip_end = size, 30 * size
    render = scene.render
    render.engine, render.resolution_x, render.resolution_y = "BLENDER_WORKBENCH", TILE, TILE
    render.resolution_percentage, render.use_stamp, render.use_stamp_note = 100, True, True
    for field in ("date", "time", "render_time", "frame", "scene", "camera", "filename"):
        setattr(render, f"use_stamp_{field}", False)
    scene.display.shading.color_type, scene.display.render_aa = "TEXTURE", "FXAA"

    def tile(shape: str, angle: float) -> np.ndarray:
        for keys in bpy.data.shape_keys:
            for key in keys.key_blocks:
                key.value = key.name == f"viseme_{shape}"
        turn = (
            Matrix(mouth.axes.T.tolist()).to_4x4() @ Matrix.Rotation(angle, 4, "Z") @ Matrix.Rotation(np.pi / 2, 4, "X")
        )
        camera.matrix_world = Matrix.Translation(centre) @ turn @ Matrix.Translation((0, -0.2 * size, 10 * size))
        with tempfile.TemporaryDirectory() as folder:
            render.filepath, render.stamp_note_text = f"{folder}/tile.png", shape
            bpy.ops.render.render(write_still=True)
            return np.array(bpy.data.images.load(render.filepath).pixels[:]).reshape(TILE, TILE, 4)

    views = [
        *((shape, 0) for shape in ("rest", *SHAPES)),
        *((shape, 1.1) for shape in ("rest", "PP", "FF", "aa", "oh", "ou")),
    ]
    tiles = [tile(*view) for view in views]
    pixels = np.vstack([np.hstack(tiles[start : start + 7]) for start in (14, 7, 0)])
    sheet = bpy.data.images.new("sheet", pixels.shape[1], pixels.shape[0])
    sheet.pixels = pixels.ravel()
    sheet.save(filepath=str(path.resolve()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigs", type=Path)
    parser.add_argument("more", type=Path, nargs="*", help="other characters with visemes, as .glb files")
    parser.add_argument("--pictures", type=Path, help="a folder for a sheet of each head's new shapes")
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else None)
    print("Cosine between the displacements of the head's vertices, made and the artist's")
    print("|", " | ".join(["", *SHAPES]), "|")
    passed = [compare(path, options.pictures) for path in (*(options.rigs / name for name in HEADS), *options.more)]
    return int(not (check_speed(options.rigs / HEADS[0]) and all(passed)))


if __name__ == "__main__":
    sys.exit(main())
