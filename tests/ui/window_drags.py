"""Run in the real window by test_window.py: directing a baked line in Edit Words, in each editor."""

import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
import window as w

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from shots import add_strip, all_keys, person, series
from spoken import line_of

from lipsync_addon.blender.compat import show_in_sequencer, strip_frames
from lipsync_addon.core.timeline import Turn, Vocalisation
from lipsync_addon.ui.cues import audition, edit_mode
from lipsync_addon.ui.cues.band import band_of
from lipsync_addon.ui.cues.shown_line import shown_line

heard, play = [], audition.play
audition.play = lambda line, start, end: heard.append(start) or play(line, start, end)


def shown():
    with w.inside(editor()):
        return shown_line(bpy.context)


def editor():
    return next(filter(w.area, ("SEQUENCE_EDITOR", "GRAPH_EDITOR", "DOPESHEET_EDITOR")))


def point(tier, moment):
    with w.inside(editor()):
        band = band_of(bpy.context)
        x, y = float(band.xs_of(np.array(moment))), sum(band.rows[tier]) / 2
    return w.region(editor()).x + round(x), w.region(editor()).y + round(y)


def drag(tier, start, end, **options):
    yield from w.drag(*point(tier, start), point(tier, end)[0] - point(tier, start)[0], **options)


def click(tier, moment, **modifiers):
    yield from w.move(*point(tier, moment))
    yield from w.press("LEFTMOUSE", **modifiers)


def undo():
    yield from w.press("Z", ctrl=True)


def expect(tier, place, start, end):
    found = shown().tier(tier)[place]
    assert np.allclose(found[:2], (start, end), atol=0.012), found


def is_editing():
    return edit_mode.is_on(w.area(editor()))


def in_the_factory_timeline():
    """The words take the place of the only row of keys, until Esc."""
    own = all_keys()["Ann", "location"]
    yield from w.click_in_header("lipsync.edit_words", editor())
    yield from click("words", 2.1)  # in a pause, on a key
    yield from w.press("DEL")
    assert not shown().directions.has_edits
    yield from drag("words", 2.7, 3.2)
    expect("words", 3, 3.0, 3.4)
    yield from w.press("A")
    yield from w.press("X")
    assert not shown().take.words
    assert all_keys()["Ann", "location"] == own
    yield from undo()
    yield from undo()
    yield from w.drag(point("words", 1.0)[0], w.region(editor()).y + w.region(editor()).height - 10, 0)
    assert bpy.context.scene.frame_current == 25, "the ruler did not scrub"
    yield from w.press("ESC")
    assert not is_editing()
    yield from w.press("A")
    yield from w.press("DEL")
    assert ("Ann", "location") not in all_keys()
    assert not shown().directions.has_edits


def in_the_timeline():
    baked = all_keys()
    heard.clear()
    yield from click("words", 1.1)
    assert shown().selected == ("words", range(1, 2))
    assert heard == [0.9]
    assert not shown().directions.has_edits

    yield from drag("words", 2.7, 3.2)
    expect("words", 3, 3.0, 3.4)
    assert len(heard) > 1
    assert series("ou", [68]) < 0.05 < 0.5 < series("ou", [80])
    yield from undo()
    assert not shown().directions.has_edits
    assert all_keys() == baked

    yield from drag("cues", 0.585, 0.685)
    expect("cues", 0, 0.5, 16 / 24)
    expect("cues", 1, 16 / 24, 0.82)
    yield from undo()

    yield from drag("words", 2.7, 3.2, let_go=False)
    yield from w.press("ESC")
    yield from w.press("LEFTMOUSE")
    assert not shown().directions.has_edits

    yield from click("words", 0.7)
    yield from click("words", 1.5, shift=True)
    assert shown().selected == ("words", range(3))
    yield from drag("words", 1.695, 1.995)
    expect("words", 1, 1.0, 1.5)
    yield from w.press("G")
    yield from w.move(*point("words", 2.12))
    yield from w.press("RET")
    expect("words", 1, 1.125, 1.625)
    yield from w.press("S")
    yield from w.move(*point("words", 1.97))
    yield from w.press("LEFTMOUSE")
    expect("words", 1, 1.175, 1.575)
    yield from undo()
    yield from w.press("X")
    assert [word.text for word in shown().take.words] == ["too"]
    assert series("aa", range(1, 55)).max() < 0.05
    yield from undo()
    expect("words", 1, 1.125, 1.625)

    yield from click("words", 2.7)
    yield from w.press("F2")
    yield from w.settle()
    yield from w.write("bee")
    yield from w.press("RET")
    yield from w.settle()
    if shown().take.words[-1].text != "bee":  # the first only confirmed the field
        yield from w.press("RET")
    assert shown().take.words[-1].text == "bee"
    assert series("PP", range(58, 72)).max() > 0.9
    yield from undo()
    assert shown().take.words[-1].text == "too"


def marking_a_laugh():
    yield from click("words", 2.7)
    yield from w.press("M")
    yield from w.settle()
    yield from w.press("L")
    yield from w.settle()
    assert shown().take.vocalisations == (Vocalisation(2.5, 2.9, "laugh"),)
    yield from drag("words", 2.7, 3.0)
    expect("vocalisations", 0, 2.5 + 7 / 24, 2.9 + 7 / 24)
    assert series("aa", [63, 73]).round().tolist() == [0, 1]
    yield from w.press("F2")
    yield from w.settle()
    yield from w.press("Y")
    yield from w.settle()
    assert [sound.kind for sound in shown().take.vocalisations] == ["yawn"]
    yield from click("words", 3.0)
    yield from w.press("X")
    assert not shown().take.vocalisations
    for _ in range(4):
        yield from undo()
    assert shown().take.words[-1].text == "too"


def in_the_graph_editor():
    assert not is_editing()
    yield from w.click_in_header("lipsync.edit_words", editor())
    for key, typed, start, end in (
        ("G", "2", 2.5 + 2 / 24, 2.9 + 2 / 24),
        ("G", "3-", 2.375, 2.775),
        ("S", "2", 2.3, 3.1),
    ):
        yield from click("words", 2.7)
        yield from w.press(key)
        for character in typed:
            yield from w.press({"2": "TWO", "3": "THREE", "-": "MINUS"}[character], unicode=character)
        yield from w.press("RET")
        expect("words", 3, start, end)
        yield from undo()
    yield from w.press("ESC")
    assert not is_editing()


def in_the_sequencer():
    assert not is_editing(), "the mode is each editor's own"
    yield from w.click("lipsync.edit_words", editor())
    yield from drag("turns", 2.505, 2.305)
    expect("turns", 1, 2.3, 2.9)
    yield from drag("words", 2.7, 2.9)
    expect("words", 3, 2.5 + 5 / 24, 2.9 + 5 / 24)
    strip = bpy.context.scene.sequence_editor.strips[0]
    assert strip_frames(strip).left == 1
    strip.select, region = False, w.region(editor())
    x, y = region.view2d.view_to_region(40, 1.5)
    yield from w.move(region.x + x, region.y + y)
    yield from w.press("LEFTMOUSE")
    assert not strip.select
    yield from w.click_in_header("lipsync.edit_words", editor())
    yield from w.move(region.x + x, region.y + y)
    yield from w.press("LEFTMOUSE")
    assert strip.select


def turns(folder):
    w.blank_view()
    scene = bpy.context.scene
    bpy.data.batch_remove(list(bpy.data.objects))
    scene.lipsync.character, scene.frame_end = person(), 100
    voices = Turn(0.5, 1.7, "1"), Turn(2.5, 2.9, "2")
    add_strip(folder, "a", seconds=4, turns=voices, **line_of("map sea nap , , too"))
    scene.lipsync.character.select_set(True)
    scene.lipsync.character.keyframe_insert("location", frame=51)
    w.area("VIEW_3D").type = "INFO"
    w.unfold("line_sequencer", "cues_sequencer", "voices_sequencer")
    yield from w.settle()
    with w.inside(editor()):
        show_in_sequencer(scene)
        bpy.ops.lipsync.bake()
        bpy.ops.anim.scene_range_frame()
        bpy.ops.ed.undo_push(message="Baked")
    yield from w.settle()
    yield from in_the_factory_timeline()
    yield from w.heighten(editor(), 700)
    yield from w.click_in_header("lipsync.edit_words", editor())
    yield from in_the_timeline()
    yield from marking_a_laugh()
    w.area(editor()).type = "GRAPH_EDITOR"
    yield from w.settle()
    with w.inside(editor()):
        bpy.ops.anim.scene_range_frame()
    yield from w.settle()
    yield from in_the_graph_editor()
    w.area(editor()).type = "SEQUENCE_EDITOR"
    yield from w.open_tab(editor())
    with w.inside(editor()):
        bpy.ops.sequencer.view_all()
    yield from w.settle()
    yield from in_the_sequencer()
    yield from w.click_in_header("lipsync.edit_words", editor())
    assert is_editing()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath, load_ui=False)
    yield from w.settle()
    assert not is_editing(), "a file opened in the mode"
    print("all dragged")


w.perform(turns(Path(tempfile.mkdtemp(dir=bpy.utils.resource_path("USER")))))
