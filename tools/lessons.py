"""Follows the manual's lessons in the real window, clicking the add-on's own buttons, and takes their pictures."""

import json
import sys
import tempfile
from pathlib import Path

import bpy
import window as w

from lipsync_addon.blender import sample
from lipsync_addon.ui import state
from lipsync_addon.ui.cues.shown_line import shown_line

IMAGES = w.REPOSITORY / "docs" / "images"
RECORDING = sample.FOLDER / "japanese.wav"


def bake() -> w.Turns:
    yield from w.click("lipsync.bake")
    yield from w.idle()
    assert str(state.last_messages[0]).startswith("Baked"), state.last_messages


def add_recording(across: float = 0.4) -> w.Turns:
    yield from w.click("lipsync.add_sound", across=across)
    yield from w.choose_file(RECORDING)


def picture(name: str) -> w.Turns:
    yield from w.scroll(w.HEIGHT if name == "close-up" else -w.HEIGHT)
    yield from w.hover("VIEW_3D")
    yield from w.settle(20)
    w.screenshot(IMAGES / f"lesson-{name}.png", w.area("VIEW_3D"))


def start() -> w.Turns:
    yield from w.open_tab()
    yield from picture("start")


def first_line() -> w.Turns:
    scene = bpy.context.scene
    w.unfold("cues")
    yield from w.open_tab()
    yield from w.click("lipsync.add_sample")
    yield from bake()
    scene.lipsync.face.enabled = True
    yield from bake()
    scene.frame_set(96)
    for _ in range(2):
        yield from w.click("lipsync.set_amount", across=0.82)
    with w.inside("VIEW_3D"):
        shown = shown_line(bpy.context)
        assert [shown.take.words[shown.target[1][0]].text, shown.take.amounts[0].amount] == ["watch", 1.5]
    scene.frame_set(200)
    yield from add_recording(across=0.82)
    yield from bake()


def close_up() -> w.Turns:
    scene, ops = bpy.context.scene, bpy.ops
    with w.inside("VIEW_3D"):
        ops.object.delete()
        ops.mesh.primitive_monkey_add()
        ops.object.subdivision_set(level=2)
        ops.object.convert(target="MESH")
        ops.object.shade_smooth()
        ops.view3d.view_axis(type="FRONT")
        ops.view3d.view_selected()
    w.unfold("output")
    yield from w.open_tab()
    yield from w.click("lipsync.make_face")
    yield from add_recording()
    scene.lipsync.face.enabled, scene.lipsync.face.emotion, scene.lipsync.controls = True, "happy", True
    yield from bake()
    yield from w.click("lipsync.select_controls")
    scene.frame_set(40)
    jaw = bpy.context.view_layer.objects.active.pose.bones["Jaw"]
    jaw.lipsync_slider_0 = 0.8
    with w.inside("VIEW_3D"):
        assert all(line.polished for line in state.overview(bpy.context).lines.values())
        ops.lipsync.use_style(style="cartoon")
    yield from bake()
    scene.frame_set(40)
    assert abs(jaw.location.x - 0.8) < 1e-4
    view = w.region("VIEW_3D").data
    view.view_location, view.view_distance = (2.2, 0, -0.3), 1.7 * view.view_distance
    yield from picture("close-up")


def game() -> w.Turns:
    scene, ops = bpy.context.scene, bpy.ops
    with w.inside("VIEW_3D"):
        ops.object.delete()
    w.unfold("output")
    yield from w.open_tab()
    yield from w.click("lipsync.add_sample")
    scene.lipsync.source = "DIALOGUE"
    yield from w.click("lipsync.assign_channel", across=0.6)
    with w.inside("VIEW_3D"):
        ops.mesh.primitive_monkey_add()
        ops.transform.translate(value=(3, 0, 2))
    yield from w.click("lipsync.make_face")
    scene.frame_set(170)
    yield from add_recording()
    yield from w.click("lipsync.assign_channel", across=0.6)
    scene.lipsync.face.enabled = True
    yield from bake()
    scene.frame_set(39)
    view = w.region("VIEW_3D").data
    view.view_location.x, view.view_distance = 2.6, 1.4 * view.view_distance
    yield from picture("game")
    for name, line in (("Character", "english"), ("Suzanne", "japanese")):
        for obj in scene.objects:
            obj.select_set(obj.name == name)
        with tempfile.TemporaryDirectory() as folder:
            yield from w.click("lipsync.export_clips")
            yield from w.choose_file(Path(folder, "lines.glb"))
            clips = json.loads(Path(folder, "lines.json").read_bytes())["clips"]
        assert [clip["name"] for clip in clips] == [line, "idle", "listening"]


LESSONS = {lesson.__name__: lesson for lesson in (start, first_line, close_up, game)}

if bpy.app.background:
    for lesson_name in sys.argv[1:] or LESSONS:
        w.run(Path(__file__), lesson_name)
else:
    w.perform(LESSONS[sys.argv[-1]]())
