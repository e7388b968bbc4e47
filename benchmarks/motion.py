"""Scores each algorithm on what a scene evaluates to, baked from reference labels with default settings.

    python3 tools/launcher.py benchmarks/motion.py CHARACTER.glb SET_FOLDER... [--fps 24 12] [--algorithms natural]

A set is a folder of NAME.ref files: start, end, phone and visemes, tab-separated. The character has Oculus visemes.
A sound is seen from one frame before its start to half a frame after its end.

closures  % of p/b/m with a frame where PP >= 0.9 and the vowels sum to 0.1 or less
teeth     % of f/v with a frame where FF >= 0.7
vowels    % of vowels of 80 ms or more with a frame where theirs is the strongest shape, >= 0.5
held      % of frames in the middle 60% of vowels of 300 ms or more where that is so
jitter    RMS second difference of the lips' position during speech, in mm per frame squared
keys      % of one key per F-curve per frame
error     the furthest that any frame is from the weight that the rig was given
"""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np

from lipsync_addon import api
from lipsync_addon.blender.rig import find_rig
from lipsync_addon.core.arrays import Floats
from lipsync_addon.core.settings import ALGORITHMS, Motion, Settings
from lipsync_addon.core.timeline import Cue, Take, tidy
from lipsync_addon.core.visemes import SHAPES, SILENCE, VOWELS
from lipsync_addon.mapping.retarget import Address
from lipsync_addon.playback import play

# Lip gap, mouth width and lip protrusion in mm, measured on the MakeHuman head with Mika Suominen's visemes.
LIPS = {
    "PP": (-6.0, 2.4, -2.0), "FF": (2.2, 4.2, -2.4), "TH": (4.4, -0.4, -0.5), "DD": (6.1, 0.0, -0.8),
    "kk": (6.8, 0.8, -2.3), "CH": (9.8, -3.6, 1.3), "SS": (4.6, 3.8, 0.1), "nn": (8.1, 1.8, -0.4),
    "RR": (5.7, 2.2, -3.0), "aa": (15.4, -1.8, -3.4), "E": (5.4, 6.0, -3.3), "ih": (3.8, 7.2, -2.2),
    "oh": (7.4, -7.6, 1.9), "ou": (3.0, -5.6, 3.4),
}  # fmt: skip
LETTERS = {"ih": "i", "oh": "o", "ou": "u"}  # as some rigs spell them
SHARES = ("closures", "teeth", "vowels", "held")
COLUMNS = (*SHARES, "jitter", "keys", "error")


class Baked(NamedTuple):
    """One line as the scene shows it. `weights` has a row for each of `times` and a column for each shape."""

    cues: Sequence[Cue]
    fps: float
    times: Floats
    weights: Floats
    density: float
    error: float

    def shown(self, cue: Cue) -> Floats:
        """For each frame, whether the cue's shape reads there."""
        own = self.weights[:, SHAPES.index(cue.viseme)]
        if cue.viseme == "PP":
            return (own >= 0.9) & (self.weights[:, -len(VOWELS) :].sum(1) <= 0.1)
        return own >= 0.7 if cue.viseme == "FF" else (own >= 0.5) & (own >= self.weights.max(1))

    def seen(self, cue: Cue) -> bool:
        near = (self.times >= cue.start - 1 / self.fps) & (self.times <= cue.end + 0.5 / self.fps)
        return bool(self.shown(cue)[near].any())


def bake(take: Take, character: bpy.types.Object, algorithm: str) -> Baked:
    """Bake from the scene's first frame, and read the character's shape keys back frame by frame."""
    scene, motion = bpy.context.scene, Motion(algorithm)
    fps = scene.render.fps / scene.render.fps_base
    api.bake(character, take, settings=Settings(motion))
    played = play(take.shifted(scene.frame_start / fps), motion, fps)

    meshes = [part for part in character.children_recursive if part.type == "MESH" and part.data.shape_keys]
    head = max(meshes, key=lambda mesh: len(mesh.data.shape_keys.key_blocks)).data.shape_keys
    names = {block.name.lower().removeprefix("viseme_"): block.name for block in head.key_blocks}
    keyed = [names.get(shape.lower()) or names[LETTERS[shape]] for shape in SHAPES]
    frames, rows = np.arange(played.first, played.last + 1), []
    for frame in frames.tolist():
        scene.frame_set(frame)
        blocks = head.evaluated_get(bpy.context.view_layer.depsgraph).key_blocks
        rows.append([blocks[name].value for name in keyed])
    weights = np.array(rows)

    animation = head.animation_data
    curves = animation.action.layers[0].strips[0].channelbag(animation.action_slot).fcurves
    density = np.mean([len(curve.keyframe_points) for curve in curves]) / len(frames)
    given = find_rig(character, columns=played.columns).channels(played)
    paths = (head.key_blocks[name].path_from_id("value") for name in keyed)
    error = np.abs(weights.T - [given[Address(head, path, 0)][1] for path in paths]).max()
    return Baked(take.cues, fps, (frames - scene.frame_start) / fps, weights, density, error)


def score(lines: Sequence[Baked]) -> list[str]:
    """A cell for each of COLUMNS."""
    hits: dict[str, list[bool]] = {name: [] for name in SHARES}
    bends: list[float] = []
    for line in lines:
        speaking = np.zeros(len(line.times), bool)
        for cue in line.cues:
            length = cue.end - cue.start
            speaking |= (line.times >= cue.start) & (line.times < cue.end)
            if cue.viseme in ("PP", "FF"):
                hits["closures" if cue.viseme == "PP" else "teeth"].append(line.seen(cue))
            elif cue.viseme in VOWELS and length >= 0.08:
                hits["vowels"].append(line.seen(cue))
                if length >= 0.3:
                    hits["held"] += list(line.shown(cue)[abs(line.times - cue.start - length / 2) <= 0.3 * length])
        bend = np.diff(line.weights @ np.array([LIPS[shape] for shape in SHAPES]), 2, axis=0)
        bends += list((bend**2).sum(1)[speaking[1:-1]])
    density = np.average([line.density for line in lines], weights=[len(line.times) for line in lines])
    return [
        *(f"{100 * np.mean(hits[name]):.1f}" if hits[name] else "-" for name in SHARES),
        f"{np.sqrt(np.mean(bends)):.2f}",
        f"{100 * density:.0f}",
        f"{max(line.error for line in lines):.3f}",
    ]


def table_row(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def table_head(*labels: str) -> str:
    return f"{table_row([*labels, *COLUMNS])}\n{'|---' * (len(labels) + len(COLUMNS))}|"


def reference_cues(path: Path) -> tuple[Cue, ...]:
    """Each phone's main viseme. A phone that may have any shape, such as h, takes the next one's."""
    cues: list[Cue] = []
    for line in reversed(path.read_text(encoding="utf-8").splitlines()):
        start, end, _, names = line.split("\t")
        following = cues[-1].viseme if cues else SILENCE
        cues.append(Cue(float(start), float(end), following if names == "*" else names.split("|")[0]))
    return tidy(cues)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("character", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--fps", type=int, nargs="+", default=[24, 12])
    parser.add_argument("--algorithms", nargs="+", choices=ALGORITHMS, default=ALGORITHMS)
    options = parser.parse_args()
    sets = {folder.name: [reference_cues(path) for path in sorted(folder.glob("*.ref"))] for folder in options.sets}
    if not all(sets.values()):
        parser.error("each set needs at least one .ref file")

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(options.character))
    character = next(part for part in bpy.context.scene.objects if part.parent is None and part.children)
    print(table_head("set", "fps", "algorithm"))
    for name, tables in sets.items():
        for fps in options.fps:
            bpy.context.scene.render.fps = fps
            for algorithm in options.algorithms:
                lines = []
                for cues in tables:
                    bpy.data.batch_remove(bpy.data.actions)
                    lines.append(bake(Take(cues), character, algorithm))
                print(table_row([name, fps, f"`{algorithm}`", *score(lines)]), flush=True)


if __name__ == "__main__":
    main()
