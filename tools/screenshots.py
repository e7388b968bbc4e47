"""Takes the manual's screenshots in the real window.

python3 tools/launcher.py --blender debian tools/screenshots.py
"""

import sys
from pathlib import Path

import bpy
import window as w

from lipsync_addon.blender import sample
from lipsync_addon.blender.compat import show_in_sequencer
from lipsync_addon.ui.cues.shown_line import shown_line

IMAGES = w.REPOSITORY / "docs" / "images"
SCENES = {
    "window": ("cues",),
    "window-ja": ("cues",),
    "dialogue": (),
    "motion-panel": ("motion",),
    "face-panel": ("face",),
    "mapping-panel": ("mapping",),
    "controls": ("output",),
}
SCROLLED = {"motion-panel": 400, "face-panel": 400, "mapping-panel": 560, "controls": 1000, "window": 160}  # pixels


def set_up_dialogue(first: bpy.types.Object) -> None:
    scene, strips = bpy.context.scene, bpy.context.scene.sequence_editor.strips
    second = sample.add_character(scene)
    first.name, second.name = "Poppy", "Momo"
    width = max(part.dimensions.x for part in first.children)
    first.location.x, second.location.x = -0.6 * width, 0.6 * width
    strips.remove(strips[0])
    for turn, name in enumerate(("hello", "hajimemashite", "goodbye", "mata ne")):
        sound = sample.FOLDER / ("japanese.wav" if turn % 2 else "english.wav")
        strips.new_sound(name, str(sound), 1 + turn % 2, 1 + 180 * turn).show_waveform = True
    scene.frame_end = 720
    for channel, character in ((2, second), (1, first)):
        bpy.context.view_layer.objects.active = character
        character.select_set(True)
        bpy.ops.lipsync.assign_channel(channel=channel)
    bpy.ops.lipsync.bake()
    scene.frame_current = 39
    for keys in (part.data.shape_keys for part in first.children if part.data.shape_keys):
        if shape := keys.key_blocks.get("viseme_aa"):
            shape.value = 0.7
            shape.keyframe_insert("value", frame=39)  # to show a polished line
    strips["goodbye"].sound_offset = 0.2  # to show a line that is out of date


def show_controls() -> None:
    space = w.area("VIEW_3D").spaces.active
    space.overlay.show_overlays, space.region_3d.view_location = True, (1.6, 0, 1.9)
    space.region_3d.view_distance *= 1.5
    space.overlay.show_ortho_grid = space.overlay.show_relationship_lines = False
    with w.inside("VIEW_3D"):
        bpy.ops.lipsync.select_controls()
    w.area("DOPESHEET_EDITOR").ui_type = "DOPESHEET"
    w.area("DOPESHEET_EDITOR").spaces.active.show_region_channels = True
    w.area("DOPESHEET_EDITOR").spaces.active.dopesheet.show_expanded_summary = True


def take(name: str) -> w.Turns:
    scene = bpy.context.scene
    if name.endswith("-ja"):
        view = bpy.context.preferences.view
        view.language, view.use_translate_interface, view.use_translate_new_dataname = "ja_JP", True, False
    bpy.data.batch_remove(list(bpy.data.objects))
    w.unfold(*SCENES[name])
    with w.inside("VIEW_3D"):
        bpy.ops.lipsync.add_sample()
        character = bpy.context.active_object
        scene.frame_end, scene.lipsync.face.enabled = 160, name in ("face-panel", "window")
        scene.lipsync.controls = name == "controls"
        if name == "dialogue":
            set_up_dialogue(character)
        else:
            bpy.ops.lipsync.bake()
            bpy.ops.lipsync.go_to_word(index=[word.text for word in shown_line(bpy.context).take.words].index("watch"))
            bpy.ops.lipsync.set_amount(amount=1.5)
        show_in_sequencer(scene)
        bpy.ops.view3d.view_axis(type="FRONT")
        bpy.ops.view3d.view_all()
    space = w.area("VIEW_3D").spaces.active
    space.overlay.show_overlays = space.show_gizmo = space.show_region_toolbar = False
    space.region_3d.view_distance *= 0.85 if name == "dialogue" else 0.6
    space.region_3d.view_location = (0.9, 0, 1.9) if name == "dialogue" else (0.5, 0, 2.1)
    if name == "dialogue":
        w.area("DOPESHEET_EDITOR").type = "SEQUENCE_EDITOR"
    timeline = "SEQUENCE_EDITOR" if name == "dialogue" else "DOPESHEET_EDITOR"
    yield from w.open_tab()
    if name == "controls":
        show_controls()
    yield from w.heighten(timeline, {"dialogue": 140, "controls": 190, "window": 130}.get(name, 70))
    with w.inside(timeline):
        bpy.ops.sequencer.view_all() if name == "dialogue" else bpy.ops.anim.scene_range_frame()
        if name.startswith("window"):
            bpy.ops.lipsync.edit_words()
    yield from w.scroll(SCROLLED.get(name, 0))
    yield from w.hover("VIEW_3D")
    yield from w.settle(20)
    w.screenshot(IMAGES / f"{name}.png", w.region("VIEW_3D", "UI") if name.endswith("panel") else None)


if bpy.app.background:
    for scene_name in sys.argv[1:] or SCENES:
        w.run(Path(__file__), scene_name)
else:
    w.perform(take(sys.argv[-1]))
