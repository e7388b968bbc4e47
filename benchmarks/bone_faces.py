"""Skins the MakeHuman head to Rigify's face, old and upgraded, and holds the generated mouth against its own visemes.

    blender -b --factory-startup --python benchmarks/bone_faces.py -- RIGS [--pictures DIR]

RIGS is the folder with mpfb_head_oculus15_arkit52.glb. It exits with 1 if a check fails.
"""

import argparse
import sys
import time
from pathlib import Path

import addon_utils
import bmesh
import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
sys.path.insert(0, str(Path(__file__).resolve().parent))

from rigs import BOTH_FAMILIES, displacements, draw, load, millimetres

from lipsync_addon.blender.rig import parts
from lipsync_addon.blender.rig.detect.bone_face import bone_targets
from lipsync_addon.core.visemes import SHAPES

# Where the heads of some metarig bones are on this head, in mm: joints of MPFB's own Rigify rig (CC0), and the tongue.
JOINTS = {
    "lip.T.L": (0, -155, 93),
    "lip.T.L.001": (12, -152, 93),
    "lip.B.L": (0, -153, 83),
    "lip.B.L.001": (12, -150, 84),
    "cheek.B.L": (26, -140, 87),
    "cheek.B.L.001": (55, -118, 105),
    "cheek.T.L": (62, -114, 154),
    "cheek.T.L.001": (47, -135, 125),
    "chin": (0, -143, 46),
    "chin.001": (0, -150, 59),
    "chin.L": (28, -131, 57),
    "jaw": (0, -114, 42),
    "jaw.L": (69, -71, 121),
    "jaw.L.001": (58, -83, 87),
    "nose": (0, -151, 158),
    "nose.002": (0, -168, 117),
    "nose.004": (0, -156, 105),
    "nose.L.001": (17, -151, 114),
    "lid.T.L.002": (31, -141, 160),
    "forehead.L": (6, -151, 198),
    "temple.L": (71, -80, 187),
    "teeth.T": (0, -149, 96),
    "teeth.B": (0, -145, 77),
    "tongue": (0, -138, 82),
    "tongue.002": (0, -90, 90),
    "spine.006": (0, -50, 110),
    "spine.004": (0, -20, 10),
}
CORNERS = np.array([(26, -140, 87), (-26, -140, 87)])


def fit(metarig: bpy.types.Object) -> None:
    """Warps every bone by the spline (radial, with the kernel r) that takes the listed joints to their places."""
    bpy.ops.object.mode_set(mode="EDIT")
    bones = metarig.data.edit_bones
    pairs = {
        (*np.multiply(bones[name].head, (side, 1, 1)).round(4) + 0,): np.multiply(place, (side, 1, 1)) / 1000
        for name, place in JOINTS.items()
        for side in (1, -1)
    }
    sources, count = np.array(list(pairs)), len(pairs)

    def basis(points: np.ndarray) -> np.ndarray:
        return np.hstack([np.linalg.norm(points[:, None] - sources, axis=2), np.ones((len(points), 1)), points])

    system = np.vstack([basis(sources), np.hstack([basis(sources)[:, count:].T, np.zeros((4, 4))])])
    weights = np.linalg.solve(system, np.vstack([list(pairs.values()), np.zeros((4, 3))]))
    for bone, ends in [(bone, basis(np.array([bone.head, bone.tail])) @ weights) for bone in bones]:
        bone.head, bone.tail = ends
    bpy.ops.object.mode_set(mode="OBJECT")


def generated_rig(upgraded: bool) -> bpy.types.Object:
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_human_metarig_add()
    metarig = bpy.context.object
    fit(metarig)
    if upgraded:
        bpy.ops.pose.rigify_upgrade_face()
    bpy.ops.pose.rigify_generate()
    bpy.data.objects.remove(metarig)
    return bpy.data.objects["rig"]


def skin(rig: bpy.types.Object) -> None:
    """Automatic weights, as an artist's first try. The teeth and eyes are rigid, and the tongue has its own bones."""
    for name in ("Head", "Teeth", "Tongue", "Eyes"):
        bpy.data.objects[name].shape_key_clear()
    deforming = [bone for bone in rig.data.bones if bone.use_deform]
    for name in ("Head", "Tongue"):
        for bone in deforming:
            is_inside = "tongue" in bone.name or "teeth" in bone.name or "jaw_master" in bone.name
            bone.use_deform = "tongue" in bone.name if name == "Tongue" else not is_inside
        bpy.ops.object.select_all(action="DESELECT")
        bpy.data.objects[name].select_set(True)
        bpy.context.view_layer.objects.active = rig
        bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    for bone in deforming:
        bone.use_deform = True
    for name in ("Teeth", "Eyes"):
        bpy.data.objects[name].parent = rig


def weld(obj: bpy.types.Object) -> None:
    """glTF splits a mesh along its UV seams, where automatic weights would tear it."""
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    bmesh.ops.remove_doubles(mesh, verts=mesh.verts, dist=1e-6)
    mesh.to_mesh(obj.data)


def gap(head: bpy.types.Object, points: np.ndarray) -> float:
    """The height in mm over which a level ray down the middle passes between the lips."""
    tree = BVHTree.FromPolygons(points.tolist(), [face.vertices[:] for face in head.data.polygons])
    heights = np.arange(62, 100, 0.1)
    return 0.1 * sum(tree.ray_cast(Vector((0.01, -200, z)), Vector((0, 1, 0)), 70)[0] is None for z in heights)


def measures(head: bpy.types.Object, rest: np.ndarray, moves: np.ndarray) -> tuple[list[float], list[float]]:
    """For each shape, the gap between the lips in mm and the change of the mouth's width in percent."""
    left, right = (np.linalg.norm(rest - corner, axis=1).argmin() for corner in CORNERS)
    widening = (moves[:, left, 0] - moves[:, right, 0]) / (rest[left, 0] - rest[right, 0])
    return [gap(head, rest + move) for move in moves], list(100 * widening)


def row(name: str, values: list[float], digits: int) -> None:
    print("|", " | ".join([name, *(f"{round(value, digits) + 0:.{digits}f}" for value in values)]), "|")


def check(path: Path, upgraded: bool, pictures: Path | None) -> bool:
    character = load(path)
    head, teeth = bpy.data.objects["Head"], bpy.data.objects["Teeth"]
    for obj in (head, bpy.data.objects["Tongue"]):
        weld(obj)
    rest, artist = millimetres(head), displacements(character, head)
    basis, opened = (teeth.data.shape_keys.key_blocks[name].data for name in ("Basis", "jawOpen"))
    lower = [index for index in range(len(basis)) if (opened[index].co - basis[index].co).length > 1e-3]
    rig = generated_rig(upgraded)
    skin(rig)
    teeth.vertex_groups.new(name="DEF-teeth.B" if upgraded else "DEF-chin").add(lower, 1, "REPLACE")
    teeth.modifiers.new("Armature", "ARMATURE").object = rig

    started = time.process_time()
    bone_targets(parts(rig))
    seconds = time.process_time() - started
    ours = displacements(rig, head)
    cosines = (ours * artist).sum(axis=(1, 2)) / np.linalg.norm(ours, axis=(1, 2)) / np.linalg.norm(artist, axis=(1, 2))
    label = "Upgraded" if upgraded else "Old"
    print(f"\n{label} face, made in {seconds * 1000:.0f} ms. The lips are {gap(head, rest):.1f} mm apart at rest")
    print("|", " | ".join(["", *SHAPES]), "|")
    row("Cosine", list(cosines), 2)
    (gaps, widths), (own_gaps, own_widths) = measures(head, rest, ours), measures(head, rest, artist)
    row("Gap, mm", gaps, 1)
    row("The artist's", own_gaps, 1)
    row("Width, %", widths, 0)
    row("The artist's", own_widths, 0)
    if pictures:
        draw(rig, [None], pictures / f"rigify_{label.lower()}.png")
    gap_of, width_of = dict(zip(SHAPES, gaps, strict=True)), dict(zip(SHAPES, widths, strict=True))
    return bool(gap_of["PP"] == 0 and gap_of["aa"] > 10 and width_of["ou"] <= -15 and width_of["ih"] >= 5)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rigs", type=Path)
    parser.add_argument("--pictures", type=Path, help="a folder for a sheet of each face's shapes")
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else None)
    passed = [check(options.rigs / BOTH_FAMILIES, upgraded, options.pictures) for upgraded in (False, True)]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
