"""Speech for the tests' scenes, and what those scenes evaluate to."""

import wave

import bpy
import numpy as np
from rig_scenes import OCULUS, add, evaluated, mesh

from lipsync_addon.blender.compat import strip_frames
from lipsync_addon.blender.scene.strips import own_lines
from lipsync_addon.blender.storage.takes import Takes
from lipsync_addon.core.timeline import Cue, Take
from lipsync_addon.core.visemes import SHAPES

LINE = (Cue(0.5, 0.56, "PP"), Cue(0.56, 0.76, "aa"), Cue(0.76, 0.9, "ou", 0.4), Cue(1.5, 1.7, "ih"))
TAKE = Take(LINE)


def person(name="Ann"):
    """An empty that holds `<name> Head` and `<name> Teeth`."""
    root = add(name)
    mesh(f"{name} Head", [*OCULUS, "tongue_up", "blink"], root)
    mesh(f"{name} Teeth", ["viseme_aa", "viseme_PP"], root)
    return root


def block(name="viseme_aa", obj="Ann Head"):
    return bpy.data.objects[obj, None].data.shape_keys.key_blocks[name]


def shown(frames, obj="Ann Head", names=tuple(f"viseme_{shape}" for shape in SHAPES)):
    """The evaluated value of each shape key: a row for each frame."""
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        blocks = evaluated(bpy.data.objects[obj, None]).data.shape_keys.key_blocks
        rows.append([blocks[name].value for name in names])
    return np.array(rows)


def series(shape, frames, obj="Ann Head"):
    return shown(frames, obj, [f"viseme_{shape}"])[:, 0]


def is_said(shape, frames, obj="Ann Head"):
    """Whether the mouth ever reads as this shape. Other sounds may borrow a lesser share of it."""
    return bool(series(shape, frames, obj).max() > 0.5)


def all_keys():
    """Every key in the file, by slot and path."""
    bags = (bag for action in bpy.data.actions for layer in action.layers for bag in layer.strips[0].channelbags)
    return {
        (bag.slot.name_display, curve.data_path): [
            (*key.co, *key.handle_left, *key.handle_right, key.interpolation, key.handle_left_type)
            for key in curve.keyframe_points
        ]
        for bag in bags
        for curve in bag.fcurves
    }


def write_wave(path, samples, rate=8000):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(np.asarray(samples, "<i2").tobytes())
    return path


def add_strip(folder, name, frame=1, channel=1, cues=LINE, scene=None, seconds=2, **layers):
    """A strip whose analysis is already in the file, as if from an earlier bake."""
    scene = scene or bpy.context.scene
    samples = np.zeros(8000 * seconds)
    samples[: len(name)] = [ord(letter) % 99 for letter in name]
    path = write_wave(folder / f"{name}.wav", samples)
    strip = scene.sequence_editor_create().strips.new_sound(name, str(path), channel, frame)
    if cues is not None:
        Takes().store(
            {next(line for line in own_lines(scene) if line.name == strip.name): Take(cues, **layers).packed()}
        )
    return strip


def store_cue_edit(line, shown, edited):
    """An edit that the mouth has not followed yet."""
    directions = Takes().directions(line)
    Takes().store_directions(line, directions._replace(cues=directions.cues.after(shown, edited)))


def set_strip(strip, **values):
    """Sets properties by their names in 5.x."""
    older = {
        "content_start": "frame_start",
        "left_handle": "frame_final_start",
        "right_handle": "frame_final_end",
        "content_trim_start": "animation_offset_start",
    }
    for name, value in values.items():
        setattr(strip, name if hasattr(strip, name) else older[name], value)


def reopen(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "shot.blend"))
    return bpy.context.scene


def curves_of(owner):
    """By data path and index, the curves of an ID's current Action, or else of its first NLA strip."""
    data = owner.animation_data
    holder = data if data.action else data.nla_tracks[0].strips[0]
    curves = holder.action.layers[0].strips[0].channelbag(holder.action_slot).fcurves
    return {(curve.data_path, curve.array_index): curve for curve in curves}


def curve_of(shape_key):
    return curves_of(shape_key.id_data)[shape_key.path_from_id("value"), 0]


def animate(shape_key, values):
    """Sets keys as the artist's I key does."""
    for frame, value in values.items():
        shape_key.value = value
        shape_key.keyframe_insert("value", frame=frame)
    return curve_of(shape_key)


def move_keys(shift=0, scale=1, first=-1e9, last=1e9, snap=False):
    """Every key of the file within these frames, with its handles, as G and S do in the Dope Sheet."""
    bags = (bag for action in bpy.data.actions for layer in action.layers for bag in layer.strips[0].channelbags)
    for curve in (curve for bag in bags for curve in bag.fcurves):
        for key in [key for key in curve.keyframe_points if first <= key.co.x <= last]:
            left, frame, right = (point.x * scale + shift for point in (key.handle_left, key.co, key.handle_right))
            snapping = round(frame) - frame if snap else 0
            key.co.x, key.handle_left.x, key.handle_right.x = frame + snapping, left + snapping, right + snapping
        curve.update()


def slide(strip, frames):
    set_strip(strip, content_start=strip_frames(strip).content_start + frames)


def cut(strip, frame):
    """Returns the piece on the right."""
    return strip.split(frame, "SOFT")


def said(report):
    return " | ".join(map(str, report.messages()))
