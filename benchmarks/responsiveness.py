"""How long the real window goes without answering: idle, while it bakes ten minutes, and while editing 20,000 cues.

python3 tools/launcher.py --blender debian benchmarks/responsiveness.py
"""

import sys
import tempfile
import time
import wave
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools"))

import window as w

from lipsync_addon.blender import sample
from lipsync_addon.blender.compat import show_in_sequencer
from lipsync_addon.blender.storage.takes import Takes
from lipsync_addon.core.timeline import Signal, Word
from lipsync_addon.core.visemes import SHAPES
from lipsync_addon.ui.background import BackgroundOperator
from lipsync_addon.ui.cues.band import band_of
from lipsync_addon.ui.cues.shown_line import shown_line

MINUTES, RATE, CUES = 10, 48000, 20_000
EDITOR = "SEQUENCE_EDITOR"


def write_sources(folder: Path) -> None:
    with wave.open(str(sample.SPEECH)) as file:
        speech, rate = np.frombuffer(file.readframes(file.getnframes()), "<i2"), file.getframerate()
    speech = np.interp(np.arange(0, len(speech), rate / RATE), np.arange(len(speech)), speech).astype("<i2")
    with wave.open(str(folder / "long.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.resize(speech, MINUTES * 60 * RATE).tobytes())
    rows = (f"{cue * 0.09:.2f}\t{(cue + 1) * 0.09:.2f}\t{SHAPES[cue * 5 % 14]}\n" for cue in range(CUES))
    (folder / "many.txt").write_text("".join(rows))


def measure(label: str, each_turn: Callable[[int], object]) -> w.Turns:
    """Calls `each_turn` on each turn of the window until it gives something false."""
    times = [time.perf_counter()]
    while True:
        with w.inside(EDITOR):
            if not each_turn(len(times)):
                break
        yield
        times.append(time.perf_counter())
    yield
    gaps = np.diff([*times, time.perf_counter()])
    print(f"| {label} | {np.median(gaps):.2f} s | {gaps.max():.2f} s |")


def baking(turn: int) -> object:
    return bpy.ops.lipsync.bake("INVOKE_DEFAULT", True) if turn == 1 else BackgroundOperator.running


def editing(turn: int) -> object:
    bpy.ops.lipsync.go_to_cue(index=turn * 600)
    bpy.ops.lipsync.set_viseme("EXEC_DEFAULT", True, viseme="oh")
    return turn < 30


def with_words(context: Any) -> None:
    """Gives the file a word for every four cues, and a level."""
    line, take = shown_line(context).line, shown_line(context).take
    words = tuple(
        Word(first.start, last.end, "word") for first, last in zip(take.cues[::4], take.cues[3::4], strict=True)
    )
    times = np.arange(0, words[-1].end, 0.01)
    Takes().store({line: replace(take, words=words, level=Signal(times, 15 * np.sin(20 * times) - 30)).packed()})


def zoom(seconds: float) -> w.Turns:
    scene = bpy.context.scene
    scene.frame_end = round(seconds * scene.render.fps)
    with w.inside(EDITOR):
        bpy.ops.anim.scene_range_frame()
    yield from w.settle()


def redrawing(turn: int) -> object:
    return w.area(EDITOR).tag_redraw() or turn < 30


def drag() -> w.Turns:
    with w.inside(EDITOR):
        band, region = band_of(bpy.context), w.region(EDITOR)
        x, y = region.x + round(float(band.xs_of(np.array(2.0)))), region.y + round(sum(band.rows["words"]) / 2)

    def moving(turn: int) -> object:
        return w.window().event_simulate("MOUSEMOVE", "NOTHING", x=x + turn, y=y) and turn < 30

    yield from w.drag(x, y, 6, let_go=False)
    assert w.window().modal_operators
    yield from measure("Dragging a word among them", moving)
    yield from w.press("ESC")


def turns(folder: Path) -> w.Turns:
    settings = bpy.context.scene.lipsync
    bpy.data.batch_remove(list(bpy.data.objects))
    settings.character = sample.add_character(bpy.context.scene)
    # Without a graphics card, drawing the 3D view would be most of what is measured.
    w.area("VIEW_3D").type = EDITOR
    w.unfold("cues_sequencer")
    with w.inside(EDITOR):
        show_in_sequencer(bpy.context.scene)
    yield from w.open_tab(EDITOR)
    yield from measure("Redrawing, with nothing to do", redrawing)
    settings.filepath = str(folder / "long.wav")
    yield from w.settle()
    yield from measure("Analysing and baking ten minutes of 48 kHz sound", baking)
    assert bpy.data.actions
    settings.filepath = str(folder / "many.txt")
    with w.inside(EDITOR):
        bpy.ops.lipsync.bake()
        with_words(bpy.context)
        bpy.ops.lipsync.edit_words()
    yield from zoom(CUES * 0.09)
    yield from measure("Redrawing, with 20,000 cues and their words in view", redrawing)
    yield from zoom(5)
    yield from drag()
    yield from measure("Jumping to and changing one of the cues", editing)


if bpy.app.background:
    with tempfile.TemporaryDirectory() as name:
        write_sources(Path(name))
        print("| While | Usual wait | Longest |\n|---|---|---|")
        print("\n".join(line for line in w.run(Path(__file__), name).splitlines() if line.startswith("|")))
else:
    w.perform(turns(Path(sys.argv[-1])))
