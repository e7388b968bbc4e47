"""Run in the real window by test_window.py: Make Face by clicks. A last argument names a folder for pictures."""

import sys
from pathlib import Path

import bpy
import window as w
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

# Where Suzanne's mouth is found, roughly.
MARKS = ((-0.11, -0.71, -0.8), (0.11, -0.71, -0.8), (0, -0.64, -0.95))
LIP = Vector((0, -0.69, -0.875))


def monkey():
    return bpy.data.objects["Suzanne"]


def lower_lip():
    shown = monkey().evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return shown.vertices[min(monkey().data.vertices, key=lambda vertex: (vertex.co - LIP).length).index].co.z


def point_at(place):
    view = w.region("VIEW_3D")
    spot = location_3d_to_region_2d(view, view.data, place)
    yield from w.move(view.x + round(spot.x), view.y + round(spot.y))


def place():
    with w.inside("VIEW_3D"):
        bpy.ops.lipsync.make_face("INVOKE_DEFAULT", True, place=True)
    for mark in MARKS:
        yield from point_at(mark)
        yield from w.press("LEFTMOUSE")


def turns():
    bpy.data.batch_remove(list(bpy.data.objects))
    with w.inside("VIEW_3D"):
        bpy.ops.mesh.primitive_monkey_add()
        bpy.ops.ed.undo_push(message="Monkey")
    if sys.argv[-1] == "--":
        w.narrow_view(0.49)
    w.area("VIEW_3D").spaces.active.overlay.show_floor = False
    view = w.region("VIEW_3D").data
    view.view_rotation, view.view_distance = Euler((1.7, 0, 0)).to_quaternion(), 3.6
    view.view_location = (0.3, 0, -0.25)
    rest = lower_lip()
    yield from w.open_tab()

    yield from place()
    if sys.argv[-1] != "--":
        yield from w.settle()
        w.screenshot(Path(sys.argv[-1], "make-face.png"), w.area("VIEW_3D"))
    opened = lower_lip()
    assert opened < rest - 0.02, "no preview"
    yield from w.press("TAB")
    assert lower_lip() != opened, "Tab shows no other shape"
    yield from w.press("ESC")
    assert not monkey().data.shape_keys, "the preview was left behind"

    yield from place()
    yield from w.press("RET")
    assert monkey().data.shape_keys.key_blocks.keys()[:3] == ["Basis", "viseme_PP", "viseme_FF"]
    assert lower_lip() == rest
    yield from w.press("Z", ctrl=True)
    assert not monkey().data.shape_keys, "one undo did not take the keys away"
    assert bpy.data.objects.keys() == ["Suzanne"]
    assert len(monkey().data.vertices) == 507
    w.expect(636)
    yield from w.click("lipsync.make_face")
    assert "Tongue" in bpy.data.objects, "one click made no face"
    print("all clicked")


w.perform(turns())
