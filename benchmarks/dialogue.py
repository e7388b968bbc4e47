"""Scenes of 75 to 300 strips on two copies of the sample character, with every tenth line polished.

Then the panel's check of a growing cast with Face, who have three strips each.

python3 tools/launcher.py benchmarks/dialogue.py
"""

import time
from collections.abc import Callable
from typing import Any

import bpy

from lipsync_addon import api
from lipsync_addon.blender import sample
from lipsync_addon.blender.bake import plans_of
from lipsync_addon.blender.scene.reading import Order
from lipsync_addon.blender.scene.strips import speakers
from lipsync_addon.blender.storage import registration
from lipsync_addon.pipeline.status import standings

COUNTS = (75, 150, 300)
CASTS = (2, 5, 10, 20, 40)
APART = 200  # frames
PLAIN, ALIVE = api.Settings(), api.Settings(face=api.Face())


def timed(work: Callable[[], object]) -> str:
    started = time.process_time()
    work()
    return f"{time.process_time() - started:.2f} s"


def panel(settings: api.Settings = PLAIN) -> None:
    for plan in plans_of([Order(scene, each, settings) for scene, each in speakers(bpy.context.scene)]):
        standings(plan)


def shot(characters: int, count: int) -> list[Any]:
    """Returns the strips."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    cast = [sample.add_character(scene) for _ in range(characters)]
    strips = [
        scene.sequence_editor_create().strips.new_sound(f"line {n}", str(sample.SPEECH), 1 + n % 2, 1 + n * APART)
        for n in range(count)
    ]
    api.bake(cast[0], strip=strips[0].name)  # the analysis has a benchmark of its own
    for number, strip in enumerate(strips):
        strip.lipsync_speaker = cast[number % characters]
    for number, character in enumerate(cast):
        character.location.x = number
    return strips


def measure_cast(characters: int) -> str:
    shot(characters, 3 * characters)
    api.bake_dialogue(ALIVE)
    return f"{timed(lambda: panel(ALIVE))} | {timed(lambda: panel(ALIVE))}"


def measure(count: int) -> list[str]:
    strips = shot(2, count)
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
    print("\n| Characters | The panel's first check | Each later one |\n|---|---|---|")
    for characters in CASTS:
        print(f"| {characters} | {measure_cast(characters)} |", flush=True)


if __name__ == "__main__":
    main()
