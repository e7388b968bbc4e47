"""Checks rig detection against listed key names and real characters, and the ARKit recipes against an artist.

    blender -b --factory-startup --python benchmarks/rigs.py -- RIGS [--pictures DIR]

RIGS is a folder with names.json and the characters as .glb files. It exits with 1 if a check fails.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from lipsync_addon.blender.rig import character_of, end_preview, find_rig, parts
from lipsync_addon.blender.rig.detect.inventory import shape_keys
from lipsync_addon.blender.rig.edit.preview import start_preview
from lipsync_addon.core.timeline import Frames
from lipsync_addon.core.visemes import SHAPES
from lipsync_addon.mapping.detect import Holder, detect
from lipsync_addon.mapping.library import shipped_presets
from lipsync_addon.mapping.preset import SHAPE_KEY

BOTH_FAMILIES = "mpfb_head_oculus15_arkit52.glb"
# What exporters do to every name.
SPELLINGS = {
    "as listed": lambda index, name: name,
    "prefixed": lambda index, name: f"Face_geo_blendShape1.{name}",
    "suffixed": lambda index, name: f"{name}_Mesh_LOD0",
    "numbered": lambda index, name: f"{index:03}_{name}",
    "upper case": lambda index, name: name.upper(),
    "full width": lambda index, name: "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in name),
}
TILE = 200


def check_names(path: Path) -> bool:
    rigs = json.loads(path.read_text(encoding="utf-8"))
    wrong = []
    for spelling, respell in SPELLINGS.items():
        before = len(wrong)
        for name, rig in rigs.items():
            keys = {key: respell(index, key) for index, key in enumerate(rig["keys"][1:])}
            mapping = detect([Holder(SHAPE_KEY, "Head", tuple(keys.values()))], shipped_presets())
            for viseme, key in rig["expect"].items():
                targets = mapping.visemes.get(viseme, ()) if mapping else ()
                weights = {target.name: target.weight for target in targets if target.kind == SHAPE_KEY}
                if weights.get(keys[key], 0) < max(weights.values(), default=1):
                    wrong.append(f"  {spelling}, {name}: {viseme} should be {keys[key]}, not {list(weights)}")
        total = sum(len(rig["expect"]) for rig in rigs.values())
        print(f"{spelling:12} {total - len(wrong) + before} of {total} expectations on {len(rigs)} rigs")
    print(*wrong, sep="\n")
    return not wrong


def load(path: Path) -> bpy.types.Object:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    return character_of(next(obj for obj in bpy.data.objects if shape_keys(obj)))


@contextmanager
def posed(character: bpy.types.Object, shape: str, preset: str | None = None) -> Iterator[None]:
    frames = Frames(0, {name: np.array([float(name == shape)]) for name in SHAPES}, "LINEAR")
    start_preview(find_rig(character, preset).channels(frames), 0)
    yield
    end_preview()


def millimetres(obj: bpy.types.Object) -> np.ndarray:
    vertices = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    positions = np.empty(len(vertices) * 3, dtype=np.float32)
    vertices.foreach_get("co", positions)
    return positions.reshape(-1, 3) @ np.array(obj.matrix_world)[:3, :3].T * 1000


def displacements(character: bpy.types.Object, obj: bpy.types.Object, preset: str | None = None) -> np.ndarray:
    """By shape and vertex, how far `obj` moves."""
    rest, moved = millimetres(obj), []
    for shape in SHAPES:
        with posed(character, shape, preset):
            moved.append(millimetres(obj) - rest)
    return np.array(moved)


def check_character(path: Path, pictures: Path | None) -> bool:
    character = load(path)
    furthest = {
        obj.name: np.linalg.norm(displacements(character, obj), axis=2).max()
        for obj in parts(character)
        if shape_keys(obj)
    }
    print(f"{path.name}: {find_rig(character).label};", ", ".join(f"{n} {mm:.0f} mm" for n, mm in furthest.items()))
    if pictures:
        presets = [None, "ARKit 52"] if path.name == BOTH_FAMILIES else [None]
        draw(character, presets, pictures / f"{path.stem}.png")
    return all((distance > 3) != ("Eye" in name) for name, distance in furthest.items())


def check_arkit(path: Path) -> bool:
    character = load(path)
    head = bpy.data.objects["Head"]
    artist, recipes = displacements(character, head), displacements(character, head, "ARKit 52")
    mouth = np.linalg.norm(artist, axis=2).max(axis=0) > 1
    still, error = (np.sqrt((gap[:, mouth] ** 2).sum(axis=2).mean(axis=1)) for gap in (artist, artist - recipes))
    print(f"\nRMS distance from the artist's viseme in mm, over the {mouth.sum()} vertices that a viseme moves 1 mm")
    print("|", " | ".join(["", *SHAPES, "mean"]), "|")
    for name, row in (("Recipe", error), ("Mouth at rest", still)):
        print("|", " | ".join([name, *(f"{value:.1f}" for value in (*row, row.mean()))]), "|")
    return bool((error < still).all())


def draw(character: bpy.types.Object, presets: list[str | None], path: Path) -> None:
    """A sheet of the 14 shapes, seven to a row, with each preset's row under the last."""
    scene = bpy.context.scene
    teeth = next(obj for obj in parts(character) if "teeth" in obj.name.lower() and obj.type == "MESH")
    teeth = teeth.evaluated_get(bpy.context.evaluated_depsgraph_get())
    centre = sum((teeth.matrix_world @ Vector(corner) for corner in teeth.bound_box), Vector()) / 8
    bpy.ops.object.camera_add(location=centre + Vector((0, -0.6, -0.006)), rotation=(np.pi / 2, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 0.095
    render = scene.render
    render.engine, render.resolution_x, render.resolution_y = "BLENDER_WORKBENCH", TILE, TILE
    render.use_stamp = render.use_stamp_note = True
    for field in ("date", "time", "render_time", "frame", "scene", "camera", "filename"):
        setattr(render, f"use_stamp_{field}", False)
    scene.display.shading.color_type, scene.display.render_aa = "TEXTURE", "FXAA"

    def tile(shape: str, preset: str | None) -> np.ndarray:
        with posed(character, shape, preset), tempfile.TemporaryDirectory() as folder:
            render.filepath, render.stamp_note_text = f"{folder}/tile.png", f"{shape} {preset or ''}"
            bpy.ops.render.render(write_still=True)
            return np.array(bpy.data.images.load(render.filepath).pixels[:]).reshape(TILE, TILE, 4)

    rows = [np.hstack([tile(s, preset) for s in half]) for half in (SHAPES[:7], SHAPES[7:]) for preset in presets]
    sheet = bpy.data.images.new("sheet", 7 * TILE, len(rows) * TILE)
    sheet.pixels = np.vstack(rows[::-1]).ravel()
    sheet.save(filepath=str(path.resolve()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigs", type=Path)
    parser.add_argument("--pictures", type=Path, help="a folder for a sheet of each character's visemes")
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else None)
    passed = [
        check_names(options.rigs / "names.json"),
        *(check_character(path, options.pictures) for path in sorted(options.rigs.glob("*.glb"))),
        check_arkit(options.rigs / BOTH_FAMILIES),
    ]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
