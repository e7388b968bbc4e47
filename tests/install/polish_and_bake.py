"""Run in a Blender that has the extension enabled: bake, polish, slide, analyse in a second Blender, bake again."""

import functools
import importlib

import bpy

MODULE = "bl_ext.user_default.lipsync"
api, sample, worker = (
    importlib.import_module(f"{MODULE}.{name}") for name in ("api", "blender.sample", "blender.process.worker")
)

bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.lipsync.add_sample()
bpy.ops.lipsync.bake()
shape = bpy.data.objects["Lips"].data.shape_keys.key_blocks["viseme_aa"]
shape.value = 0.33
shape.keyframe_insert("value", frame=38)
bpy.context.scene.sequence_editor.strips[0].sound_offset = 0.5
bpy.ops.lipsync.use_style(style="cartoon")
bpy.ops.lipsync.bake()
bpy.context.scene.frame_set(50)
assert abs(shape.value - 0.33) < 1e-6, shape.value

# The window does this, under the name that the package has as an extension.
assert isinstance(worker.run_apart(functools.partial(api.analyse, sample.SPEECH)).cues[0], api.Cue)
print("polish kept")
