"""Plays exported files in three.js, and holds that against what Blender shows."""

import json
import subprocess
from pathlib import Path

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from lipsync_addon.blender.values import read_all
from lipsync_addon.core.numerics import transformed

PLAYER = Path(__file__).parent / "export/players/play.js"


def play(model, name="", times=(), clips=None):
    """Khronos's validator must find no error in a glTF file, nor three.js a track that moves nothing."""
    order = json.dumps({"model": str(model), "clips": clips and str(clips), "name": name, "times": list(times)})
    run = subprocess.run(["node", PLAYER], input=order, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-2000:]
    result = json.loads(run.stdout)
    complaints = [each for each in result["complaints"] if "FBXLoader" not in each]
    assert not complaints, complaints
    return result


def vertices(frame, objects=None):
    """Of the visible meshes, in the world."""
    bpy.context.scene.frame_set(frame)
    depsgraph, found = bpy.context.evaluated_depsgraph_get(), []
    for obj in objects or bpy.context.scene.objects:
        if obj.type == "MESH" and obj.visible_get():
            shown = obj.evaluated_get(depsgraph)
            used = np.unique(read_all(shown.data.loops, "vertex_index", 1, np.int32))
            found.append(transformed(read_all(shown.data.vertices, "co", 3, np.float32)[used], shown.matrix_world))
    return np.vstack(found)


def apart(first, second):
    """The furthest that a point of either lies from the other."""

    def furthest(points, others):
        tree = KDTree(len(others))
        for number, point in enumerate(others):
            tree.insert(point, number)
        tree.balance()
        return max(tree.find(point)[2] for point in points)

    return max(furthest(first, second), furthest(second, first))


def miss(model, name, frames, zero, clips=None, objects=None):
    """How far the file's clip is from Blender on these frames, where its time 0 is on the frame `zero`."""
    fps = bpy.context.scene.render.fps / bpy.context.scene.render.fps_base
    seen = play(model, name, [(frame - zero) / fps for frame in frames], clips)["seen"]
    return max(apart(points, vertices(frame, objects)) for frame, points in zip(frames, seen, strict=True))
