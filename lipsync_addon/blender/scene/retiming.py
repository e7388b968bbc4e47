"""Measures when Blender plays each moment of a retimed strip, which its Python API does not tell.

In a copy of the scene the strip's sound becomes a signal whose value is its own time, and that is mixed down.
"""

import time
import wave
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.messages import LipSyncError
from ...core.steps import Steps, aside
from ...core.thinning import thin
from ...core.warps import Warp
from ..audio.decoding import not_a_sound
from ..compat import strip_frames
from ..process.temporary import temporary_folder
from ..process.worker import run_apart
from .private_scene import private_scene
from .sources import fps_of

SIGNAL_RATE, MIX_RATE = 1000, 8000
LEVEL = 0.5  # of the right channel. The left rises to it, so that their ratio is free of any gain
TOLERANCE = 0.004  # seconds
PATIENCE = 60  # seconds in which a mixdown must grow


def measure(home: Any, names: Sequence[str]) -> Steps[dict[str, Warp]]:
    """For each strip, moments of its sound and when they play, from the start of its outermost strip's content."""
    rounds = _rounds(home, names)
    with temporary_folder() as folder:
        found: dict[str, Warp] = {}
        if bpy.app.version < (5, 0):
            for number, together in enumerate(rounds):
                with _bare_copy(home) as copy:
                    found |= _play(copy, together, folder / str(number))
            return found
        # From 5.0 a mixdown is a job that outlives its call, and a second waits for ever unless a file is opened.
        with _bare_copy(home) as copy:
            bpy.data.libraries.write(str(folder / "scene.blend"), {copy}, path_remap="ABSOLUTE")
            work = partial(_play_saved, folder, copy.name, rounds)
        result: dict[str, Warp] = yield from aside(partial(run_apart, work))
        return result


def outermost(strip: Any) -> Any:
    return outermost(meta) if (meta := strip.parent_meta()) else strip


def _rounds(home: Any, names: Sequence[str]) -> list[list[str]]:
    """Strips that cannot sound at once share a mixdown."""
    rounds: list[list[str]] = []
    ends: list[int] = []
    for (first, last), name in sorted((_extent(home.sequence_editor.strips_all[name]), name) for name in names):
        if (free := next((number for number, end in enumerate(ends) if end <= first), None)) is None:
            rounds.append([name])
            ends.append(last)
        else:
            rounds[free].append(name)
            ends[free] = last
    return rounds


def _extent(strip: Any) -> tuple[int, int]:
    return strip_frames(outermost(strip))[:2]


@contextmanager
def _bare_copy(home: Any) -> Iterator[Any]:
    """The scene's strips, without the objects and scenes that would be saved along with them."""
    sounds = set(bpy.data.sounds)
    with ExitStack() as undo:
        undo.callback(lambda: bpy.data.batch_remove(set(bpy.data.sounds) - sounds))
        copy = undo.enter_context(private_scene(home))
        copy.animation_data_clear()
        for name in ("lipsync", "lipsync_cast", "lipsync_channels", "lipsync_store", "lipsync_takes"):
            copy.property_unset(name)
        for strip in copy.sequence_editor.strips_all:
            strip.lipsync_speaker = None
            if strip.type == "SCENE":
                strip.scene = None
        yield copy


def _play_saved(folder: Path, name: str, rounds: Sequence[Sequence[str]]) -> dict[str, Warp]:
    found: dict[str, Warp] = {}
    for number, together in enumerate(rounds):
        bpy.ops.wm.open_mainfile(filepath=str(folder / "scene.blend"), load_ui=False, use_scripts=False)
        found |= _play(bpy.data.scenes[name], together, folder / str(number))
    return found


def _play(scene: Any, names: Sequence[str], folder: Path) -> dict[str, Warp]:
    folder.mkdir()
    strips, fps = scene.sequence_editor.strips_all, fps_of(scene)
    context: Any = bpy.context
    with context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        graph = context.evaluated_depsgraph_get()
        lengths = {name: _length(strips[name].sound.evaluated_get(graph).factory, name) for name in names}
        _leave_only(
            scene, {name: _signal(folder / f"{number}.wav", lengths[name]) for number, name in enumerate(names)}
        )
        extents = {name: _extent(strips[name]) for name in names}
        scene.frame_end = max(last for _, last in extents.values())
        scene.frame_start = start = min(first for first, _ in extents.values())
        operators: Any = bpy.ops.sound
        options = {"container": "WAV", "codec": "PCM", "format": "F32", "channels": "STEREO", "mixrate": MIX_RATE}
        operators.mixdown(filepath=str(folder / "mix.wav"), accuracy=32, **options)
    mix, found = _finished(folder / "mix.wav"), {}
    for name, (first, last) in extents.items():
        middles = np.arange(first, last) + 0.5
        ramp, level = mix[((middles - start) / fps * MIX_RATE).astype(np.intp).clip(0, len(mix) - 1)].astype(float).T
        heard = level > 0.9 * LEVEL
        base = strip_frames(outermost(strips[name])).content_start
        found[name] = _warp(ramp[heard] / level[heard] * lengths[name], (middles[heard] - base) / fps, fps)
    return found


def _length(sound: Any, name: str) -> float:
    try:
        return float(sound.length / sound.specs[0])
    except Exception:  # aud's own error, or no sound at all
        raise not_a_sound(name) from None


def _signal(path: Path, seconds: float) -> Any:
    times = np.arange(max(round(seconds * SIGNAL_RATE), 1)) / SIGNAL_RATE
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 4, SIGNAL_RATE, 0, "NONE", ""))
        file.writeframes(
            (np.column_stack([times / seconds, np.ones(len(times))]) * LEVEL * 2**31).astype("<i4").tobytes()
        )
    return bpy.data.sounds.load(str(path))


def _leave_only(scene: Any, signals: Mapping[str, Any]) -> None:
    """These strips play their signals, with nothing to colour them, and from frame 0 on, where a mixdown can start."""
    scene.audio_volume, scene.use_audio = 1, True
    strips = scene.sequence_editor.strips_all
    for strip in strips:
        strip.modifiers.clear()
        strip.mute = strip.type != "META" and strip.name not in signals
        for name, value in (("volume", 1), ("pan", 0), ("pitch_correction", False)):
            if hasattr(strip, name):
                setattr(strip, name, value)
    for name, sound in signals.items():
        strips[name].sound = sound
    if (early := min(_extent(strips[name])[0] for name in signals)) < 0:
        for strip in sorted(scene.sequence_editor.strips, key=lambda strip: -strip_frames(strip).left):
            start = "content_start" if hasattr(strip, "content_start") else "frame_start"
            setattr(strip, start, getattr(strip, start) - early)


def _finished(path: Path) -> Any:
    """The samples [sample, channel], once the file's header says that they are all there."""
    size, deadline = 0, time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        if path.exists() and (now := path.stat().st_size) > 1024:
            with path.open("rb") as file:
                head = file.read(1024)
            if int.from_bytes(head[4:8], "little") == now - 8:
                return np.memmap(path, "<f4", "r", head.index(b"data") + 8).reshape(-1, 2)
            size, deadline = now, time.monotonic() + PATIENCE if now > size else deadline
        time.sleep(0.02)
    raise LipSyncError("Blender did not mix down the retimed strips, so their timing is unknown")


def _warp(moments: Floats, times: Floats, fps: float) -> Warp:
    """The few points between which the sound plays evenly, from the edge of its first frame to that of its last."""
    if len(moments) < 2:
        return ()
    kept = thin(moments, "LINEAR", TOLERANCE).frames
    moments, times = moments[kept], times[kept]
    speeds = np.diff(moments) / np.diff(times)
    times[[0, -1]] += np.array([-0.5, 0.5]) / fps
    moments[[0, -1]] += np.array([-0.5, 0.5]) / fps * speeds[[0, -1]]
    # A freeze plays one moment for a while, and must still lead from one moment to a later one.
    moments = np.maximum.accumulate(moments) + np.arange(len(moments)) * 1e-5
    return tuple(zip(moments.round(6).tolist(), times.round(6).tolist(), strict=True))
