"""Scenes of 75 to 300 strips on two copies of the sample character, with every tenth line polished.

python3 tools/launcher.py benchmarks/dialogue.py
"""

import time
from collections.abc import Callable

import bpy

from lipsync_addon import api
from lipsync_addon.blender import sample
from lipsync_addon.blender.bake import plans_of
from lipsync_addon.blender.scene.reading import Order
from lipsync_addon.blender.scene.strips import speakers
from lipsync_addon.blender.storage import registration
from lipsync_addon.pipeline.status import standings

COUNTS = (75, 150, 300)
APART = 200  # frames


def timed(work: Callable[[], object]) -> str:
    started = time.process_time()
    work()
    return f"{time.process_time() - started:.2f} s"


def panel() -> None:
    for plan in plans_of([Order(scene, each, api.Settings()) for scene, each in speakers(bpy.context.scene)]):
        standings(plan)


def measure(count: int) -> list[str]:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    cast = [sample.add_character(scene) for _ in range(2)]
    strips = [
        scene.sequence_editor_create().strips.new_sound(f"line {n}", str(sample.SPEECH), 1 + n % 2, 1 + n * APART)
        for n in range(count)
    ]
    api.bake(cast[0], strip=strips[0].name)  # the analysis has a benchmark of its own
    for number, strip in enumerate(strips):
        strip.lipsync_speaker = cast[number % 2]
    times = [timed(api.bake_dialogue)]
    lips = bpy.data.objects["Lips"].data.shape_keys.key_blocks["viseme_aa"]
    for number in range(0, count, 10):
        lips.value = 0.33
        lips.keyframe_insert("value", frame=30 + number * APART)
    times += [timed(api.bake_dialogue), timed(panel)]
    strips[10].sound_offset = 0.25
    times.append(timed(api.bake_dialogue))
    return [*times, timed(lambda: api.bake_dialogue(api.Settings(api.Motion(strength=0.8))))]


def main() -> None:
    registration.register()
    print("| Strips | First bake | Nothing to do | The panel's check | One line moved | All lines again |")
    print("|---|---|---|---|---|---|")
    for count in COUNTS:
        print(f"| {count} | {' | '.join(measure(count))} |", flush=True)


if __name__ == "__main__":
    main()
