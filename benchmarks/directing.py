"""How soon a baked mouth follows an edit, and what a word's amount and the voice's effort do to the lips.

python3 tools/launcher.py benchmarks/directing.py
"""

import tempfile
import time
import wave
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from lipsync_addon import api
from lipsync_addon.blender import sample
from lipsync_addon.blender.rig import find_rig
from lipsync_addon.blender.storage import registration
from lipsync_addon.core.mouth.poses import TYPICAL_LIPS
from lipsync_addon.core.timeline import Signal
from lipsync_addon.pipeline.shot import NATURAL_COLUMNS
from lipsync_addon.speech.words import STRESSED

SECONDS, FPS, RUNS = 10, 24, 7
FRAMES = np.arange(1, SECONDS * FPS)
GAPS = np.array([lips.gap for lips in TYPICAL_LIPS.values()])


def set_up(folder: Path) -> bpy.types.Object:
    """The sample character, with its speech repeated to ten seconds, baked and polished."""
    with wave.open(str(sample.SPEECH)) as file, wave.open(str(folder / "line.wav"), "wb") as longer:
        longer.setparams(file.getparams())
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
        longer.writeframes(np.resize(samples, SECONDS * file.getframerate()).tobytes())
    bpy.ops.wm.read_homefile(use_empty=True)
    strip = bpy.context.scene.sequence_editor_create().strips.new_sound("line", str(folder / "line.wav"), 1, 1)
    strip.lipsync_speaker = sample.add_character(bpy.context.scene)
    strip.sound.lipsync_transcript = bpy.data.texts.new("line")
    strip.sound.lipsync_transcript.write(
        sample.SPEECH.with_suffix(".transcript").read_text() + "Hello, my name is Poppy"
    )
    api.bake_dialogue()
    shape_keys().key_blocks["viseme_TH"].keyframe_insert("value", frame=50)
    return strip.lipsync_speaker


def shape_keys() -> bpy.types.Key:
    return bpy.data.objects["Lips"].data.shape_keys


def weights() -> np.ndarray:
    """[frame, shape]"""
    data = shape_keys().animation_data
    curves = data.action.layers[0].strips[0].channelbag(data.action_slot).fcurves
    found = [curves.find(f'key_blocks["viseme_{shape}"].value') for shape in TYPICAL_LIPS]
    return np.array([[curve.evaluate(frame) if curve else 0 for curve in found] for frame in FRAMES])


def timed(label: str, work: Callable[[int], object]) -> None:
    times = []
    for run in range(RUNS):
        started = time.process_time()
        work(run)
        times.append(time.process_time() - started)
    print(f"| {label} | {np.median(times):.2f} s | {max(times):.2f} s |")


def measure_edits(character: bpy.types.Object) -> None:
    line = api.edit(strip="line")
    print("| Edit | Usual | Longest |\n|---|---|---|")
    timed("Move a word", lambda run: line.move(line.take.words[run], 0.02))
    timed("Set an amount", lambda run: line.set_amount(line.take.words[run], 1.25))
    timed("Retype a word", lambda run: line.retype(line.take.words[run], "map"))
    timed("Bake the line again, for comparison", lambda _: api.bake(character, strip="line"))


def measure_amounts(character: bpy.types.Object) -> None:
    sizes = find_rig(character, None, NATURAL_COLUMNS).sizes()
    gaps = np.array([sizes[shape].gap for shape in TYPICAL_LIPS])
    line, usual, gains, far, closed = api.edit(strip="line"), weights(), [], [], []
    for word in line.take.words:
        line.set_amount(word, STRESSED)
        now, apart = weights(), np.maximum(word.start - (FRAMES - 1) / FPS, (FRAMES - 1) / FPS - word.end)
        gains.append((now @ gaps)[apart <= 0].max() / (usual @ gaps)[apart <= 0].max() - 1)
        far.append(abs(now - usual)[apart >= 1].max())
        closed.append(now[usual[:, 0] > 0.99, 0].min())
        line.set_amount(word, 1)
    least, usually = min(gains), np.median(gains)
    print(f"Each of {len(gains)} words at {STRESSED}: widest gap {least:+.0%} at least, {usually:+.0%} as a rule")
    print(f"Largest change of a weight a second away: {max(far):.4f}. Weakest closure: {min(closed):.2f}")


def measure_effort() -> None:
    take, means = api.edit(strip="line").take, []
    for effort in (-1.0, 0.0, 1.0):
        frames = api.play(replace(take, effort=Signal(np.zeros(1), np.array([effort]))))
        means.append(np.mean(GAPS @ [frames.channels[shape] for shape in TYPICAL_LIPS]))
    print(f"Mean gap of a whisper: {means[0] / means[1] - 1:+.0%}. Of a shout: {means[2] / means[1] - 1:+.0%}")


if __name__ == "__main__":
    registration.register()
    with tempfile.TemporaryDirectory() as name:
        speaker = set_up(Path(name))
        measure_amounts(speaker)
        measure_effort()
        measure_edits(speaker)
