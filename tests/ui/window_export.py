"""Run in the real window by test_window.py: Export is stopped with Esc, and then left to finish."""

import tempfile
from pathlib import Path

import bpy
import window as w

from lipsync_addon import api
from lipsync_addon.ui.background import BackgroundOperator


def start(folder):
    yield from w.scroll(w.HEIGHT)
    w.expect(200)
    yield from w.click("lipsync.export_clips")
    yield from w.until(lambda: w.area("FILE_BROWSER"))
    yield from w.settle(10)
    w.area("FILE_BROWSER").spaces.active.params.directory = bytes(folder)
    yield from w.settle(10)
    yield from w.click("file.execute", "FILE_BROWSER", "EXECUTE", 0.95)
    yield from w.until(lambda: BackgroundOperator.running and BackgroundOperator.running.percent)


def turns(folder):
    w.blank_view()
    w.unfold("output")
    yield from w.open_tab()
    yield from w.click("lipsync.add_sample")
    character = bpy.context.view_layer.objects.active
    for frame in range(300, 6000, 200):
        strips = bpy.context.scene.sequence_editor.strips
        strips.new_sound("line", strips[0].sound.filepath, 1, frame).lipsync_speaker = character
    api.bake_dialogue()
    scene, before = w.window().scene, set(bpy.data.user_map())
    yield from start(folder)
    yield from w.press("ESC")
    yield from w.until(lambda: not BackgroundOperator.running)
    assert not list(folder.iterdir())
    yield from start(folder)
    yield from w.until(lambda: not BackgroundOperator.running)
    assert sorted(path.suffix for path in folder.iterdir()) == [".glb", ".json"]
    assert w.window().scene == scene
    assert {each for each in bpy.data.user_map() if each.id_type != "SCREEN"} <= before
    print("all exported")


w.perform(turns(Path((_kept := tempfile.TemporaryDirectory()).name)))
