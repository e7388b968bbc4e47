"""Exports real characters and plays them in three.js, or times the export of a long dialogue.

    python3 tools/launcher.py benchmarks/export.py --sounds SOUND... --characters FILE...
    python3 tools/launcher.py benchmarks/export.py --lines 125 250 500

A FILE is a .glb, .fbx or .blend. Run `tools/test.py` once before, which installs three.js.

kB/s    what the lines' clips add to the .glb
glb     millimetres by which the furthest vertex is off Blender's, on every twelfth frame; and the same for FBX
vowels  the correlation of the .vrma's vowels with those of a bake on a five-vowel head
"""

import argparse
import json
import resource
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from make_face import load

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from players import miss, play
from rig_scenes import mesh
from shots import shown

import lipsync_addon
from lipsync_addon import api
from lipsync_addon.blender import sample
from lipsync_addon.blender.compat import strip_frames
from lipsync_addon.blender.rig import parts
from lipsync_addon.formats.writers.gltf import Gltf

ALIVE = api.Settings(face=api.Face())
MOST_KILOBYTES = 15


def add_lines(character: bpy.types.Object, sounds: list[Path]) -> list[bpy.types.Strip]:
    strips, frame = bpy.context.scene.sequence_editor_create().strips, 25
    for number, sound in enumerate(sounds):
        strip = strips.new_sound(f"line {number}", str(sound.resolve()), 1, frame)
        strip.lipsync_speaker, frame = character, strip_frames(strip).right + 30
    return list(strips)


def animation_bytes(path: Path, names: list[str]) -> int:
    document = Gltf.read(path).document
    own = [each for each in document["animations"] if each["name"] in names]
    used = {sampler[end] for each in own for sampler in each["samplers"] for end in ("input", "output")}
    accessors = [document["accessors"][number] for number in used]
    views = [document["bufferViews"][each["bufferView"]] for each in accessors]
    return sum(view["byteLength"] for view in views) + len(json.dumps([own, accessors, views], separators=",:"))


def compare(path: Path, sounds: list[Path], folder: Path) -> float:
    character = load(path)
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 24, 1
    strips = add_lines(character, sounds)
    names, (first, last) = [strip.name for strip in strips], strip_frames(strips[0])[:2]
    strips[0].lipsync_emotion = "happy"
    api.bake_dialogue(ALIVE)
    notes = [api.export(character, folder / f"out{suffix}")[1:] for suffix in (".vrma", ".fbx", ".glb")]
    seconds = sum(each["length"] for each in json.loads((folder / "out.json").read_bytes())["clips"][: len(names)])
    size = animation_bytes(folder / "out.glb", names) / seconds / 1000
    frames = range(first + 8, last, 12)
    misses = [
        miss(folder / f"out{suffix}", names[0], frames, first, objects=parts(character)) for suffix in (".glb", ".fbx")
    ]
    seen = play(folder / f"out_{names[0]}.vrma", times=(np.arange(last - first) / 24).tolist())["seen"]
    strips[0].lipsync_speaker, strips[0].lipsync_emotion = mesh("Five", "AIUEO"), "neutral"
    api.bake("Five", strip=names[0])
    vowels = [[row[name] for name in ("aa", "ih", "ou", "ee", "oh")] for row in seen]
    likeness = np.corrcoef(np.ravel(vowels), shown(range(first, last), "Five", "AIUEO").ravel())[0, 1]
    print(
        f"| {path.stem} | {size:.1f} | {1000 * misses[0]:.2f} | {1000 * misses[1]:.2f} | {likeness:.2f} |",
        *notes[0],
        *notes[2],
        flush=True,
    )
    return size


def time_lines(count: int, folder: Path) -> None:
    """The baseline plays the same frames in the artist's own scene."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    strips = add_lines(character := sample.add_character(scene), [sample.SPEECH] * count)
    frames = [frame for strip in strips for frame in range(*strip_frames(strip)[:2])]
    api.bake_dialogue(ALIVE)
    cells = []
    for suffix in (".glb", ".fbx", ".vrma", ""):
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        before, start = (
            int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize(),
            time.process_time(),
        )
        if suffix:
            api.export(character, folder / f"{count}{suffix}")
        else:
            for frame in frames[::10]:
                scene.frame_set(frame)
        peak = next(int(row.split()[1]) for row in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in row)
        seconds = time.process_time() - start
        cells.append(f"{seconds:.0f} s, {(peak * 1024 - before) / 1e6:.0f} MB" if suffix else f"{10 * seconds:.0f} s")
    print(f"| {count} | {len(frames) / 24 / 60:.0f} |", " | ".join(cells), "|", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sounds", type=Path, nargs="+", default=[sample.SPEECH])
    parser.add_argument("--characters", type=Path, nargs="+", default=[])
    parser.add_argument("--lines", type=int, nargs="+", default=[])
    options = parser.parse_args()
    lipsync_addon.register()
    with tempfile.TemporaryDirectory() as folder:
        print("| Character | kB/s | glb | FBX | Vowels |" * bool(options.characters))
        sizes = [compare(path, options.sounds, Path(folder)) for path in options.characters]
        print("| Lines | Minutes | .glb | .fbx | .vrma | Playing the frames |" * bool(options.lines))
        for count in options.lines:
            time_lines(count, Path(folder))
    return int(bool(sizes) and sizes[0] > MOST_KILOBYTES)


if __name__ == "__main__":
    sys.exit(main())
