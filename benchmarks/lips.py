"""Holds baked lips against lips measured from video, on a head's visemes and on its ARKit keys.

    python3 tools/launcher.py benchmarks/lips.py HEAD.glb LIPS.json CLIPS [--styles] [--every N]

LIPS.json gives the millimetres that each of the head's keys adds to the gap between the lips and to their width. CLIPS
holds SPEAKER_CLIP.flac and SPEAKER_CLIP.csv: `time`, `speech` (0 or 1), `gap` and `width`. Each is baked at 25 fps.

gap, width  Pearson's r with the measured lips during speech, averaged over the speakers
lead        the shift in ms, up to 60, at which they are taken: how far the motion runs ahead of the lips
opening     the median gap during speech, as a share of the measured one
widest      the gap in mm that only a twentieth of the speech passes
corners     the standard deviation of the width in mm
keys        % of one key per F-curve per frame
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np

from lipsync_addon import api
from lipsync_addon.core.arrays import Floats

FPS = 25
EYE_SPAN = 90  # millimetres between the outer corners of the eyes, in which the lips are measured
LEADS = range(-60, 61, 20)
RIGS = {"Visemes": "oculus", "ARKit": "arkit"}
BASELINES = {"`natural`": api.Motion(), "`lookahead`": api.Motion("lookahead")}
AMOUNTS = {
    **api.STYLES,
    **{
        f"{name.title()} {value}": api.Motion(**{name: value})
        for name in ("strength", "jaw", "lips")
        for value in (0.5, 1.5)
    },
}


class Clip(NamedTuple):
    speaker: str
    take: api.Take
    times: Floats  # of the frames of video that show speech
    lips: Floats  # [gap or width, frame]


class Baked(NamedTuple):
    lips: Floats  # [lead, gap or width, frame of the clip]
    keys: float  # on one F-curve
    frames: int


def read_clip(sound: Path) -> Clip:
    rows = np.genfromtxt(sound.with_suffix(".csv"), delimiter=",", names=True)
    rows = rows[rows["speech"] > 0]
    lips = np.array([rows["gap"], rows["width"]]) * EYE_SPAN
    return Clip(sound.stem.partition("_")[0], api.analyse(sound), rows["time"], lips)


def bake(clip: Clip, head: bpy.types.Object, settings: api.Settings, sizes: Mapping[str, Sequence[float]]) -> Baked:
    """Bakes the clip, and reads the head's shape keys back frame by frame."""
    scene, keys = bpy.context.scene, head.data.shape_keys
    bpy.data.batch_remove(bpy.data.actions)
    for key in keys.key_blocks:
        key.value = 0
    first, last = api.bake(head, clip.take, start=1, settings=settings).frames
    lips = np.zeros((2, last + 1 - first))
    for frame in range(first, last + 1):
        scene.frame_set(frame)
        for key in keys.evaluated_get(bpy.context.view_layer.depsgraph).key_blocks:
            if key.value:
                lips[:, frame - first] += np.multiply(sizes.get(row_name(key.name), 0), key.value)
    lips[0] = lips[0].clip(0)
    times = (np.arange(first, last + 1) - 1) / FPS
    shifted = [[np.interp(clip.times - lead / 1000, times, row, 0, 0) for row in lips] for lead in LEADS]
    animation = keys.animation_data
    curves = animation.action.layers[0].strips[0].channelbag(animation.action_slot).fcurves
    return Baked(np.array(shifted), np.mean([len(curve.keyframe_points) for curve in curves]), len(times))


def row_name(key: str) -> str:
    name = key.removeprefix("viseme_")
    return {"I": "ih", "O": "oh", "U": "ou"}.get(name, name)


def score(clips: Sequence[Clip], baked: Sequence[Baked]) -> dict[str, str]:
    by_speaker = defaultdict(list)
    for clip, each in zip(clips, baked, strict=True):
        by_speaker[clip.speaker].append(np.array([clip.lips, *each.lips]))
    speakers = [np.concatenate(each, axis=2) for each in by_speaker.values()]  # [real then each lead, measure, frame]
    alike = np.mean([[np.corrcoef(each[:, measure])[0, 1:] for measure in (0, 1)] for each in speakers], axis=0)
    best = int(alike[0].argmax())
    opening = np.median([np.median(each[1 + best, 0]) / max(np.median(each[0, 0]), 1) for each in speakers])
    gaps, widths = np.concatenate(speakers, axis=2)[1 + best]
    return {
        "gap": f"{alike[0, best]:.3f}",
        "width": f"{alike[1, best]:.3f}",
        "lead": str(LEADS[best]),
        "opening": f"{opening:.2f}",
        "widest": f"{np.percentile(gaps, 95):.1f}",
        "corners": f"{widths.std():.1f}",
        "keys": f"{100 * sum(each.keys for each in baked) / sum(each.frames for each in baked):.0f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("head", "lips", "clips"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--styles", action="store_true", help="each style and amount, in place of the algorithms")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth clip")
    options = parser.parse_args()
    sizes = json.loads(options.lips.read_text(encoding="utf-8"))
    started = time.process_time()
    clips = [read_clip(sound) for sound in sorted(options.clips.glob("*.flac"))[:: options.every]]
    if not clips:
        parser.error(f"{options.clips} has no .flac file")
    heard = time.process_time()
    for clip in clips:
        api.play(clip.take, fps=FPS)
    print(f"Analysis: {heard - started:.2f} s. `natural`: {time.process_time() - heard:.2f} s.\n")

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(options.head))
    bpy.context.scene.render.fps = FPS
    meshes = (part for part in bpy.data.objects if part.type == "MESH" and part.data.shape_keys)
    head = max(meshes, key=lambda mesh: len(mesh.data.shape_keys.key_blocks))
    print("| rig | motion | gap | width | lead | opening | widest | corners | keys |\n" + "|---" * 9 + "|")
    for rig, preset in RIGS.items():
        for label, motion in (AMOUNTS if options.styles else BASELINES).items():
            baked = [bake(clip, head, api.Settings(motion, preset), sizes) for clip in clips]
            print("|", " | ".join([rig, label, *score(clips, baked).values()]), "|", flush=True)


if __name__ == "__main__":
    main()
