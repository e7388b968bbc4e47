"""Run in the real window by test_window.py: editing keys and strips under a baked line, with the add-on and without."""

import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import bpy
import numpy as np
import window as w

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from shots import add_strip, all_keys, person
from spoken import line_of

import lipsync_addon
from lipsync_addon.blender.compat import show_in_sequencer
from lipsync_addon.ui.cues.shown_line import shown_line

KEYS, STRIPS = "DOPESHEET_EDITOR", "SEQUENCE_EDITOR"
FRAMES = (18, 28, 37, 66)  # each is within a word


def own_work():
    """Afresh: keys on the character, and a strip on each channel above the sound."""
    scene, ann = bpy.context.scene, bpy.data.objects["Ann"]
    ann.animation_data_clear()
    bpy.data.batch_remove([action for action in bpy.data.actions if not action.users])
    strips = scene.sequence_editor.strips
    for strip in [strip for strip in strips if strip.type == "COLOR"]:
        strips.remove(strip)
    for frame in FRAMES:
        ann.location.x = frame
        ann.keyframe_insert("location", frame=frame)
    for channel in range(2, 14):
        strips.new_effect(f"Own {channel}", "COLOR", channel, 14, length=28).select = False
    strips["a"].select, scene.sequence_editor.active_strip, scene.frame_current = False, None, 1


def state():
    scene, animation = bpy.context.scene, bpy.data.objects["Ann"].animation_data
    curves = animation.action.layers[0].strips[0].channelbag(animation.action_slot).fcurves
    return (
        [[(*key.co, key.select_control_point) for key in curve.keyframe_points] for curve in curves],
        {strip.name: (strip.channel, strip.left_handle, strip.select) for strip in scene.sequence_editor.strips},
        [marker.frame for marker in scene.timeline_markers],
        scene.frame_current,
    )


def at(editor, frame, below_top):
    region = w.region(editor)
    return region.x + region.view2d.view_to_region(frame, 0, clip=False)[0], region.y + region.height - below_top


def edit(editor, seen):
    """Adds a picture to `seen`, and what each step leaves. The pointer is just below the ruler."""

    def step(frame, *keys, to=None):
        yield from w.move(*at(editor, frame, 26))
        for key in keys:
            yield from w.press(key)
        if to:
            yield from w.move(*at(editor, to, 26))
            yield from w.press("RET")
        seen.append(state())

    own_work()
    yield from w.hover("INFO")
    yield from w.settle(10)
    seen.append(w.pixels_of(w.region(editor)))
    if hasattr(bpy.context.scene, "lipsync"):  # the click that ends a preview is still the editor's
        with w.inside("INFO"):
            assert bpy.ops.lipsync.preview_viseme("INVOKE_DEFAULT", viseme="aa") == {"RUNNING_MODAL"}
    yield from step(28, "LEFTMOUSE")
    yield from step(28, "G", to=31)
    yield from w.drag(*at(editor, 70, 26), at(editor, 34, 0)[0] - at(editor, 70, 0)[0], up=-10)
    yield from step(37, "S", to=41)
    yield from w.drag(*at(editor, 20, 10), 90)  # on the ruler
    yield from step(18, "LEFTMOUSE", "DEL")
    yield from step(37, "M")
    bpy.context.scene.timeline_markers.clear()
    if editor == KEYS:
        yield from step(37, "A")
        yield from step(37, "X", "D")
    else:
        yield from w.move(*at(editor, 28, 45))
        yield from w.press("LEFTMOUSE")
        yield from step(28, "X")


def picture_of_rows(seen):
    own_work()
    with w.inside(KEYS, "CHANNELS"):
        for _level in range(4):
            bpy.ops.anim.channels_expand()
    yield from w.hover("INFO")
    yield from w.settle(10)
    seen.append(w.pixels_of(w.region(KEYS)))


def words():
    with w.inside("INFO"):
        return shown_line(bpy.context).take, {path: keys for path, keys in all_keys().items() if path[1] != "location"}


def compare(act):
    """Returns what `act` saw without the add-on, and the picture that it took with it."""
    before, with_it, without = words(), [], []
    with w.inside("INFO"):
        bpy.ops.lipsync.go_to_word(index=0, last=2)  # selected words must not draw the keys to them
    yield from act(with_it)
    assert words() == before
    lipsync_addon.unregister()
    yield from act(without)
    lipsync_addon.register()
    for one, other in zip(with_it[1:], without[1:], strict=True):
        assert one == other, (one, other)
    return without, with_it[0]


def check_editing(editor):
    (plain, *states), picture = yield from compare(lambda seen: edit(editor, seen))
    is_new = [one != other for one, other in pairwise(states)]
    assert all(is_new), f"a step did nothing: {is_new}"
    assert np.array_equal(picture, plain)
    return states[-1]


def turns(folder):
    w.blank_view()
    scene = bpy.context.scene
    bpy.data.batch_remove(list(bpy.data.objects))
    scene.lipsync.character, scene.frame_end = person(), 100
    scene.lipsync.character.select_set(True)
    add_strip(folder, "a", seconds=4, **line_of("map sea nap , , too"))
    w.area("VIEW_3D").type = "INFO"  # which is quicker to draw
    with w.inside(KEYS):
        show_in_sequencer(scene)
        bpy.ops.lipsync.bake()
        bpy.ops.anim.scene_range_frame()
    keys, *_ = yield from check_editing(KEYS)
    assert not any(keys)

    # With more rows of keys, the words show, but only behind them.
    yield from w.heighten(KEYS, 90)
    w.area(KEYS).ui_type = "DOPESHEET"
    w.area(KEYS).spaces.active.show_region_channels = True
    yield from w.settle()
    (plain,), picture = yield from compare(picture_of_rows)
    is_key = (plain[..., 0] == 1) & (plain[..., 2] < 0.3)
    is_changed = (picture != plain).any(axis=2)
    assert (is_key.any(axis=1) & is_changed.any(axis=1)).any(), "no words share a row with keys"
    assert not (is_key & is_changed).any()

    w.area(KEYS).type = STRIPS
    yield from w.settle()
    with w.inside(STRIPS):
        bpy.ops.anim.scene_range_frame()
    _, strips, *_ = yield from check_editing(STRIPS)
    assert len(strips) < 12
    print("all alike")


w.perform(turns(Path(tempfile.mkdtemp(dir=bpy.utils.resource_path("USER")))))
