"""Strips real heads of their keys, runs Make Face, and holds the result against the artists' own shapes.

    python3 tools/launcher.py benchmarks/make_face.py HEAD... [--sheet PICTURE.png] [--speed]

A HEAD is a .glb, .fbx or .blend file. The cosines are between the displacements of the head's vertices, made and the
artist's, for a head that has ARKit's keys. It exits with 1 if a target is missed.

eye     the share of the eyeballs' pixels that a blink leaves in view
PP      the share of the pixels on the line of the lips in which one sees into the mouth
poking  the most pixels in which an added tooth, tongue or bag shows away from the lips, in any shape and of three views
flips   the most faces that any shape turns over, and that shape
"""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from lipsync_addon.blender.rig.character import ancestors
from lipsync_addon.blender.rig.detect.inventory import shape_keys
from lipsync_addon.blender.sculpt import Head, make_face
from lipsync_addon.blender.values import read_all
from lipsync_addon.core.arkit import BLEND_SHAPES
from lipsync_addon.core.messages import LipSyncError
from lipsync_addon.core.numerics import transformed
from lipsync_addon.core.visemes import SHAPES
from lipsync_addon.sculpting.depth import Window, front_of
from lipsync_addon.sculpting.inside import organs_for
from lipsync_addon.sculpting.mouth import Marks
from lipsync_addon.sculpting.sculptor import Sculptor

COMPARED = ("jawOpen", "mouthPucker", "mouthSmile", "mouthFrown", "eyeBlink", "browInnerUp", "browOuterUp", "browDown")
LEAST_MEAN, LEAST_BLINK = 0.7, 0.75
VERTICES, MOST_SECONDS = 100_000, 15
TILE = 160
POSES = ("", "viseme_aa", "viseme_oh", "viseme_ou", "viseme_FF", "viseme_PP", "mouthSmile cheekSquint", "eyeBlink")
POSES += ("browInnerUp browOuterUp eyeWide mouthFunnel", "jawOpen")


def load(path: Path) -> bpy.types.Object:
    """The character."""
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path))
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
        (bpy.ops.import_scene.fbx if path.suffix == ".fbx" else bpy.ops.import_scene.gltf)(filepath=str(path))
    meshes = (obj for obj in bpy.context.scene.objects if obj.type == "MESH" and obj.visible_get())
    largest = max(meshes, key=lambda obj: (bool(shape_keys(obj)), len(obj.data.vertices)))
    return [largest, *ancestors(largest)][-1]


def displacements(obj: bpy.types.Object) -> dict[str, np.ndarray]:
    """Of the compared shapes, with both sides together, whatever an exporter has put before their names."""
    basis, *keys = shape_keys(obj).key_blocks if shape_keys(obj) else [None]
    found: dict[str, np.ndarray] = {}
    for name, key in ((name, key) for name in COMPARED for key in keys):
        if re.search(rf"{name}(left|right|_l|_r)?$", key.name, re.IGNORECASE):
            moved = read_all(key.data, "co", 3, np.float32) - read_all(basis.data, "co", 3, np.float32)
            found[name] = found.get(name, 0) + moved
    return found


def stripped(character: bpy.types.Object) -> Head:
    for obj in filter(shape_keys, bpy.data.objects):
        obj.shape_key_clear()
    return Head(bpy.context.scene, character, whole=True)


def eye_left_in_view(sculptor: Sculptor) -> float:
    surface, shown = sculptor.surface, []
    for offsets in (0, sculptor.local_offsets("eyeBlinkLeft")):
        eye = sculptor.eyes.found[-1]
        (x, _, z), half = eye.centre, eye.half_width
        window = Window.around(x, 1.2 * half, z - eye.height, z + eye.height, half / 60)
        pieces = surface.pieces[surface.triangles[:, 0]]
        own = np.isin(pieces, [sculptor.eyes.skin, *eye.balls])
        seen = front_of(sculptor.points + offsets, surface.triangles[own], window)[1]
        shown.append(np.isin(pieces[own][seen[seen >= 0]], eye.balls).sum())
    return shown[1] / max(shown[0], 1)


def gap_in_pp(sculptor: Sculptor) -> float:
    mouth, (x, _, z) = sculptor.mouth, sculptor.mouth.middle
    window = Window.around(x, 0.85 * mouth.half_width, z - 0.4 * mouth.size, z + 0.4 * mouth.size, mouth.size / 120)
    depth = front_of(sculptor.points + sculptor.local_offsets("PP"), sculptor.surface.triangles, window)[0]
    return float((depth > mouth.line_at(window.x)[:, 1] + 0.45 * mouth.size).any(axis=0).mean())


def most_poking(sculptor: Sculptor) -> int:
    """What shows from within the skin, where that is seen from outside."""
    mouth, triangles, worst = sculptor.mouth, sculptor.surface.triangles, 0
    organs = organs_for(sculptor) if mouth.gaps else []
    window = Window.around(0, 3 * mouth.size, -3 * mouth.size, 2 * mouth.size, mouth.size / 12)
    skin = triangles[(abs(sculptor.points[triangles[:, 0]] - mouth.middle) < 4 * mouth.size).all(axis=1)]
    for shape in (
        name for name in (*SHAPES, *BLEND_SHAPES) if organs and name not in ("TH", "tongueOut", "mouthClose")
    ):
        points = sculptor.points + sculptor.local_offsets(shape)
        for angle in (-0.9, 0, 0.9):
            turn = Matrix.Rotation(angle, 3, "Z")
            posed = transformed(points - mouth.middle, turn)
            depth, seen = front_of(posed, skin, window)
            first, second, third = posed[skin[seen].transpose(2, 0, 1)]
            facing = np.sign(np.cross(second - first, third - first)[..., 1])
            is_outside = (seen >= 0) & (facing == np.sign(facing[seen >= 0].sum()))
            is_outside &= (sculptor.lower.pieces.bearings.distance[skin[seen]] > 0.3 * mouth.size).all(axis=2)
            is_outside &= (mouth.polar(sculptor.points)[skin[seen], 1] > 0.9 * mouth.polar(mouth.line)[:, 1].min()).all(
                axis=2
            )
            for organ in organs:
                own = organ.points + sculptor.on_jaw(shape, organ.points, organ.on_jaw, organ.name == "Tongue")
                halves = np.vstack([organ.quads[:, :3], organ.quads[:, [0, 2, 3]]])
                ahead = depth - front_of(transformed(own - mouth.middle, turn), halves, window)[0].clip(max=1e30)
                worst = max(worst, int((is_outside & (ahead > 0) & (ahead < 0.3 * mouth.size)).sum()))
    return worst


def most_flips(sculptor: Sculptor) -> tuple[int, str]:
    def normals(offsets: np.ndarray | float) -> np.ndarray:
        first, second, third = (sculptor.points + offsets)[sculptor.surface.triangles.T]
        return np.cross(second - first, third - first)

    rest, opened = normals(0), sculptor.local_offsets("jawOpen")
    posed = (
        (sculptor.local_offsets(name) + opened * (name == "mouthClose"), name) for name in (*SHAPES, *BLEND_SHAPES)
    )
    return max((int(((normals(offsets) * rest).sum(axis=1) < 0).sum()), name) for offsets, name in posed)


def compare(path: Path, tiles: list[np.ndarray] | None) -> list[float]:
    character = load(path)
    artist = {obj: found for obj in bpy.data.objects if (found := displacements(obj))}
    head = stripped(character)
    before = head.sculptor(mouth := head.mouth(None))
    view = head.as_posed(Marks.of([*mouth.marks()[:3], before.eyes.found[-1].centre @ mouth.axes])).points
    skin, cosines = max(head.skin_of(mouth), key=lambda part: len(part.basis)).obj, []
    make_face(head, without=["inside"])
    for name, theirs in artist.get(skin, {}).items():
        made = displacements(skin)[name][: len(theirs)]
        cosines.append(float((made * theirs).sum() / (np.linalg.norm(made) * np.linalg.norm(theirs) or 1)))
    is_compared, after = (
        len(cosines) == len(COMPARED),
        head.sculptor(head.read_again(mouth) if mouth.is_sealed else mouth),
    )
    cells = [f"{each:.2f}" for each in (*cosines, np.mean(cosines))] if is_compared else [""] * (len(COMPARED) + 1)
    flaws = (
        f"{eye_left_in_view(after):.1%}",
        f"{gap_in_pp(after):.0%}",
        most_poking(after),
        "{} {}".format(*most_flips(after)),
    )
    print("|", " | ".join(map(str, [path.stem, *cells, *flaws])), "|", flush=True)
    if tiles is not None:
        make_face(stripped(load(path)))
        tiles.append(draw(view, mouth.axes))
    return cosines if is_compared else []


def check_speed(path: Path) -> bool:
    """With `make_mouth`'s work on the same head as the baseline."""
    times = []
    for least in (VERTICES, 10 * VERTICES):
        for without in (["mouth", "eyes", "brows", "neck", "cut", "inside"], []):
            head = stripped(character := load(path))
            skin = head.skin_of(head.mouth(None))[0].obj
            skin.modifiers.clear()
            skin.modifiers.new("Weld", "WELD").merge_threshold = 1e-6
            finer = skin.modifiers.new("Finer", "SUBSURF")
            while len(skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices) < least:
                finer.levels += 1
            skin.data = bpy.data.meshes.new_from_object(skin.evaluated_get(bpy.context.evaluated_depsgraph_get()))
            skin.modifiers.clear()
            count, start = len(skin.data.vertices), time.perf_counter()
            make_face(Head(bpy.context.scene, character, whole=True), without=without)
            seconds = time.perf_counter() - start
            print(f"{count:,} vertices take {seconds:.1f} s" + " for the visemes alone" * bool(without), flush=True)
        times.append((count, seconds))
    (few, quick), (many, slow) = times
    return quick * VERTICES / few < MOST_SECONDS and slow / many <= quick / few


def draw(view: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """A row of pictures. `view` has the corners, the chin and an eye."""
    scene, (first, second, chin, eye) = bpy.context.scene, view
    height, aside = (eye - chin) @ axes[2], abs((eye - (first + second) / 2) @ axes[0])
    centre, size = chin + 0.62 * height * axes[2] + 0.2 * height * axes[1], max(1.65 * height, 3.4 * aside)
    camera = scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.data.type, camera.data.ortho_scale, camera.data.clip_start, camera.data.clip_end = (
        "ORTHO",
        size,
        size,
        20 * size,
    )
    render = scene.render
    render.engine, render.resolution_x, render.resolution_y = "BLENDER_WORKBENCH", TILE, TILE
    render.resolution_percentage, scene.view_settings.view_transform, scene.view_settings.exposure = (
        100,
        "Standard",
        0.5,
    )
    scene.display.shading.color_type, scene.display.render_aa = "TEXTURE", "FXAA"

    def tile(pose: str) -> np.ndarray:
        for key in (key for keys in bpy.data.shape_keys for key in keys.key_blocks):
            key.value = re.sub("(Left|Right)$", "", key.name) in pose.split()
        turn = Matrix(axes.T.tolist()).to_4x4() @ Matrix.Rotation(0.8 * (pose == "jawOpen"), 4, "Z")
        camera.matrix_world = (
            Matrix.Translation(centre)
            @ turn
            @ Matrix.Rotation(np.pi / 2, 4, "X")
            @ Matrix.Translation((0, 0, 5 * size))
        )
        with tempfile.TemporaryDirectory() as folder:
            render.filepath = f"{folder}/tile.png"
            bpy.ops.render.render(write_still=True)
            return np.array(bpy.data.images.load(render.filepath).pixels[:]).reshape(TILE, TILE, 4)

    return np.hstack(list(map(tile, POSES)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("heads", type=Path, nargs="+")
    parser.add_argument("--sheet", type=Path, help="a contact sheet to write, with a row for each head")
    parser.add_argument("--speed", action="store_true", help="time the first head, subdivided")
    options = parser.parse_args()
    print("|", " | ".join(["", *COMPARED, "mean", "eye", "PP", "poking", "flips"]), "|")
    tiles, rows = [] if options.sheet else None, []
    for path in options.heads:
        try:
            rows += filter(None, [compare(path, tiles)])
        except LipSyncError as error:
            print(f"| {path.stem} | {error} |")
    if tiles:
        pixels = np.vstack(tiles[::-1])
        sheet = bpy.data.images.new("sheet", pixels.shape[1], pixels.shape[0])
        sheet.pixels = pixels.ravel()
        sheet.save(filepath=str(options.sheet.resolve()))
    is_like = not rows or (
        np.mean(rows) >= LEAST_MEAN and np.mean(rows, axis=0)[COMPARED.index("eyeBlink")] >= LEAST_BLINK
    )
    return int(not ((not options.speed or check_speed(options.heads[0])) and is_like))


if __name__ == "__main__":
    sys.exit(main())
