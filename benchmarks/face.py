"""What the face does on real speech, as the scene shows it, and what it adds to the time of a bake.

python3 tools/launcher.py benchmarks/face.py SOUND...
"""

import sys
import time
import wave
from pathlib import Path
from tempfile import TemporaryDirectory

import aud
import bpy
import numpy as np

from lipsync_addon import api
from lipsync_addon.blender import sample
from lipsync_addon.core.timeline import join

FPS, RATE = 24, 16000
ALIVE = api.Settings(face=api.Face())


def joined_sound(sounds: list[str], path: Path) -> float:
    """Returns its length in seconds."""
    samples = np.concatenate([aud.Sound(sound).rechannel(1).resample(RATE, 1).data()[:, 0] for sound in sounds])
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return len(samples) / RATE


def timed_bake(source: Path | api.Take, settings: api.Settings) -> tuple[float, int]:
    bpy.ops.wm.read_homefile(use_empty=True)
    character = sample.add_character(bpy.context.scene)
    started = time.process_time()
    keys = api.bake(character, source, start=0, settings=settings).keys
    return time.process_time() - started, keys


def face_values(seconds: float) -> np.ndarray:
    """Rows for the lid, the brow, and the head's pitch, roll and yaw in degrees."""
    objects, rows = bpy.data.objects, []
    lid = objects["Eyelids"].data.shape_keys.key_blocks["eyeBlinkLeft"]
    brow = objects["Brows"].data.shape_keys.key_blocks["browOuterUpLeft"]
    for obj in (obj for obj in objects if obj.name in ("Face", "Lips", "Mouth", "Teeth", "Tongue", "Eyes")):
        bpy.data.objects.remove(obj)  # they only slow the stepping down
    for frame in range(int(seconds * FPS)):
        bpy.context.scene.frame_set(frame)
        rows.append([lid.value, brow.value, *np.degrees(objects["Nose"].matrix_world.to_euler())])
    return np.array(rows).T


def print_behaviour(take: api.Take, seconds: float) -> None:
    lid, brow, pitch, roll, yaw = face_values(seconds)
    blinks = np.flatnonzero(lid > 0.999) / FPS
    intervals = np.diff(blinks)
    print(f"{seconds / 60:.1f} minutes\nBlinks a minute: {len(blinks) / seconds * 60:.1f}")
    print(f"Interval: {intervals.mean():.1f} s, standard deviation {intervals.std():.1f} s")
    ends = np.array(
        [cue.end for cue, after in zip(take.cues, take.cues[1:], strict=False) if after.start - cue.end > 0.25]
    )
    in_pauses = np.mean([(abs(time - ends - 0.125) < 0.15).any() for time in blinks])
    print(f"Blinks as a phrase ends: {in_pauses:.0%}, in {len(ends) * 0.3 / seconds:.0%} of the time")
    for name, angle in (("pitch", pitch), ("yaw", yaw), ("roll", roll)):
        print(f"Head {name}: deviation {angle.std():.1f}°, {abs(np.diff(angle)).mean() * FPS:.1f}° a second")

    voiced = take.pitch.values > 0
    times, semitones = take.pitch.times[voiced], 12 * np.log2(take.pitch.values[voiced])
    semitones -= np.convolve(np.pad(semitones, 150, "reflect"), np.ones(301) / 301, "valid")
    for name, delay in (("", 0), (", with the brows 5 s late", 5)):
        heights = np.interp(times - delay, np.arange(len(brow)) / FPS, brow)
        print(f"Correlation of brows and pitch{name}: {np.corrcoef(heights, semitones)[0, 1]:.2f}")
        higher = np.median(semitones[heights > 0.3]) - np.median(semitones)
        print(f"Pitch under raised brows{name}: {higher:+.1f} semitones")
    print(f"Brow raises a minute: {(np.diff((brow > 0.2) * 1) > 0).sum() / seconds * 60:.0f}")


def print_times(label: str, source: Path | api.Take, runs: int = 1) -> None:
    pairs = [[timed_bake(source, settings) for settings in (api.Settings(), ALIVE)] for _ in range(runs)]
    (mouth, mouth_keys), (whole, keys) = map(min, zip(*pairs, strict=True))
    print(
        f"| {label} | {mouth:.2f} s | {whole:.2f} s | {whole / mouth - 1:.0%} | {mouth_keys:,} | {keys:,} |", flush=True
    )


def main() -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "speech.wav")
        seconds = joined_sound(sys.argv[1:], path)
        take = api.analyse(path)
        timed_bake(take, ALIVE)
        print_behaviour(take, seconds)
        print("| Source | Mouth | With the face | Added | Keys | With the face |\n|---|---|---|---|---|---|")
        print_times("The sample's sound", sample.SPEECH, runs=3)
        print_times(f"{seconds / 60:.0f} minutes of sound", path)
    for minutes in (10, 60):
        long = join([take.shifted(start) for start in np.arange(0, minutes * 60, seconds)]).cropped(0, minutes * 60)
        print_times(f"{minutes} minutes, already analysed", long)


if __name__ == "__main__":
    main()
