"""Run in the real window by test_window.py: a first use, by clicks and keys."""

import threading
from unittest.mock import patch

import bpy
import numpy as np
import window as w

from lipsync_addon.blender import sample
from lipsync_addon.blender.compat import show_in_sequencer, strip_frames
from lipsync_addon.blender.process import worker
from lipsync_addon.blender.storage import take_store
from lipsync_addon.ui import context, state
from lipsync_addon.ui.background import BackgroundOperator
from lipsync_addon.ui.cues.shown_line import shown_line

played = {}


def record(scene, graph):
    """The weight of PP on each frame that the window shows."""
    keys = bpy.data.objects["Lips"].data.shape_keys.evaluated_get(graph)
    played[scene.frame_current] = keys.key_blocks["viseme_PP"].value


def shown():
    with w.inside("VIEW_3D"):
        return shown_line(bpy.context)


def polish(start):
    """A hand-set key is marked, Clear asks before it drops it, and Discard Polish takes it out."""
    yield from w.click("lipsync.bake")
    yield from w.idle()
    shape = bpy.data.objects["Lips"].data.shape_keys.key_blocks["viseme_TH"]
    shape.value = 0.77
    shape.keyframe_insert("value", frame=start + 30)
    yield from w.until(polished)
    w.expect(456)
    yield from w.click("lipsync.clear")
    yield from w.press("ESC")
    assert polished()
    yield from w.click("lipsync.discard_polish", across=0.6)
    yield from w.idle()
    assert not polished()


def without_a_second_blender():
    """One cannot be started, and another ends at once."""
    for program in ("/no/such/program", "false"):
        worker._command = lambda _, program=program: [program]
        analyses = [each.analysis for each in take_store.entries()]
        with w.inside("VIEW_3D"):
            bpy.ops.lipsync.analyse("INVOKE_DEFAULT")
        yield from w.idle()
        assert [each.analysis for each in take_store.entries()] != analyses


def redraw_of_many_buttons():
    """However many there are, the character is not looked for again, and the strips are read only a few times."""
    yield from w.settle()
    with (
        patch.object(context, "character_of", wraps=context.character_of) as searches,
        patch.object(context, "strip_lines", wraps=context.strip_lines) as readings,
    ):
        w.region("VIEW_3D", "UI").tag_redraw()
        yield
    assert (searches.call_count, 0 < readings.call_count < 15) == (0, True), readings.call_count


def polished():
    with w.inside("VIEW_3D"):
        return any(line.polished for line in state.overview(bpy.context).lines.values())


def turns():
    scene = bpy.context.scene
    bpy.data.batch_remove(list(bpy.data.objects))
    sample.add_character(scene)
    with w.inside("VIEW_3D"):
        bpy.context.view_layer.objects.active = bpy.data.objects["Lips"]
        show_in_sequencer(scene)
        bpy.ops.ed.undo_push(message="Character")
    w.area("DOPESHEET_EDITOR").type = "SEQUENCE_EDITOR"
    w.blank_view()
    w.unfold("cues")
    yield from w.open_tab()
    yield from w.click("lipsync.add_sound")
    yield from w.choose_file(sample.SPEECH)
    (strip,) = scene.sequence_editor.strips
    frames = strip_frames(strip)

    yield from w.click("lipsync.bake")
    assert BackgroundOperator.running
    assert threading.active_count() == 1
    yield from w.press("ESC")
    assert not BackgroundOperator.running
    assert not bpy.data.actions
    assert not scene.lipsync_store

    yield from w.hover("VIEW_3D")
    yield from w.click("lipsync.bake")
    yield from w.idle()
    assert bpy.data.actions
    yield from w.hover("VIEW_3D")
    yield from w.press("Z", ctrl=True)
    assert not bpy.data.actions
    assert len(bpy.context.scene.sequence_editor.strips) == 1
    yield from w.press("Z", ctrl=True, shift=True)
    assert bpy.data.actions

    yield from w.scroll(w.HEIGHT)
    yield from redraw_of_many_buttons()
    w.expect(495)
    yield from w.click("lipsync.go_to_cue")
    heard = shown().cues[shown().active].viseme
    w.expect(220)
    yield from w.click("lipsync.set_viseme", across=0.3)
    assert shown().cues[shown().active].viseme != heard
    yield from w.press("Z", ctrl=True)
    assert not shown().directions.has_edits
    yield from w.press("Z", ctrl=True, shift=True)
    w.expect(78)
    yield from w.click("lipsync.replace_edits")
    assert not BackgroundOperator.running
    assert shown().directions.has_edits
    yield from w.press("RET")
    yield from w.idle()
    assert not shown().directions.has_edits

    yield from without_a_second_blender()
    yield from w.scroll(-w.HEIGHT)
    w.expect(636)
    yield from polish(frames.left)
    scene = bpy.context.scene
    scene.sync_mode, scene.frame_end, scene.frame_current = "NONE", frames.right, frames.left
    bpy.app.handlers.frame_change_post.append(record)
    yield from w.hover("VIEW_3D")
    yield from w.press("SPACE")
    yield from w.until(lambda: len(played) >= 60)
    yield from w.press("SPACE")
    closed = np.array([weight > 0.9 for _, weight in sorted(played.items())])
    assert np.count_nonzero(closed[1:] & ~closed[:-1]) >= 3, played  # "my name is Poppy"
    print("all clicked")


w.perform(turns())
