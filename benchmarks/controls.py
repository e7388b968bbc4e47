"""Holds a bake with Controls against a plain one, on real heads.

    python3 tools/launcher.py benchmarks/controls.py SOUND... --heads HEAD.glb[:PRESET]...

The preset `rigify` skins the MakeHuman head to Rigify's face, as benchmarks/bone_faces.py does.

gap, width  Pearson's r between the two bakes' lips, which are read off the evaluated mesh at 24 fps
closures    the most, in mm, by which the lips are further apart at a p, b or m than with plain keys, at 12 to 60 fps
curves      and keys a second in all, of the mouth alone and with Face
playback    the time for a frame with Face, as a share of that of plain keys
"""

import argparse
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent))

import bone_faces
from rigs import load

from lipsync_addon import api
from lipsync_addon.blender.rig import find_rig
from lipsync_addon.blender.rig.detect.measuring import Face
from lipsync_addon.core.arrays import Floats
from lipsync_addon.core.timeline import join
from lipsync_addon.pipeline.shot import NATURAL_COLUMNS
from lipsync_addon.pipeline.thinning import closures_of

FPS, OTHER_RATES = 24, (12, 30, 60)


def lips(face: Face, frames: Iterable[int]) -> Floats:
    """[gap or width, frame], in the millimetres of an adult's mouth."""
    marks, rows = face.landmarks, []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        vertices = face.obj.evaluated_get(bpy.context.view_layer.depsgraph).data.vertices
        upper, lower, *corners = (
            np.multiply(vertices[index].co, face.obj.scale)
            for index in (marks.upper[0], marks.lower[0], *marks.corners)
        )
        rows.append([(lower - upper) @ marks.down, (corners[1] - corners[0]) @ marks.across])
    return np.array(rows).T


def curves() -> int:
    return sum(len(bag.fcurves) for action in bpy.data.actions for bag in action.layers[0].strips[0].channelbags)


def frame_time(frames: Sequence[int]) -> float:
    times = []
    for frame in frames:
        started = time.process_time()
        bpy.context.scene.frame_set(frame)
        times.append(time.process_time() - started)
    return float(np.median(times))


def row(head: str, take: api.Take) -> list[str]:
    path, _, preset = head.partition(":")
    character = load(Path(path))
    bpy.data.batch_remove(bpy.data.actions)
    if preset == "rigify":
        bone_faces.weld(bpy.data.objects["Head"])
    face = find_rig(character, preset.replace("rigify", "") or None, NATURAL_COLUMNS).face()
    if preset == "rigify":
        bone_faces.skin(character := bone_faces.generated_rig(upgraded=True))
    scene, plain = bpy.context.scene, api.Settings(preset=preset.replace("rigify", "") or None)
    modes, seconds, apart = (plain, replace(plain, controls=True)), take.cues[-1].end - take.cues[0].start, []
    for fps in (*OTHER_RATES, FPS):
        scene.render.fps, played, shown, counts = fps, api.play(take, fps=fps), [], []
        shut = [played.first + offset for offset in closures_of(played)]
        for settings in modes:
            keys = api.bake(character, take, start=0, settings=settings).keys
            counts.append(f"{curves()}, {keys / seconds:.0f}")
            shown.append(lips(face, [*shut, *(range(played.last) if fps == FPS else ())]))
        apart.append((shown[1][0].clip(0) - shown[0][0].clip(0))[: len(shut)].max())
    alike = [np.corrcoef(*(each[measure, len(shut) :].clip(0) for each in shown))[0, 1] for measure in (0, 1)]
    times = np.full(2, np.inf)
    for number in (0, 1) * 3:
        keys = api.bake(character, take, start=0, settings=replace(modes[number], face=api.Face())).keys
        counts += [f"{curves()}, {keys / seconds:.0f}"] * (len(counts) < 4)
        times[number] = min(times[number], frame_time(range(150)))
    playback = f"{times[1] / times[0]:.2f} of {times[0] * 1000:.1f} ms"
    return [Path(head).name, *(f"{each:.3f}" for each in alike), f"{max(apart):.1f}", *counts, playback]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sounds", nargs="+", type=Path)
    parser.add_argument("--heads", nargs="+", required=True)
    options = parser.parse_args()
    takes, start = [], 0.0
    for sound in options.sounds:
        takes.append(api.analyse(sound).shifted(start))
        start = takes[-1].cues[-1].end
    print(f"{start:.0f} s of speech")
    print("| Head | Gap | Width | Closures | Plain | Controls | Plain with Face | Controls with Face | Playback |")
    print("|---" * 9 + "|")
    for head in options.heads:
        print("|", " | ".join(row(head, join(takes))), "|", flush=True)


if __name__ == "__main__":
    main()
