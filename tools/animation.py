"""Makes the README's animation: two bare heads get faces, and then act the sample line. It needs Pillow."""

import sys
import tempfile
from pathlib import Path

from launcher import REPOSITORY, find

GIF = REPOSITORY / "docs" / "images" / "make-face.gif"
SIZE, FPS, SPEECH_STARTS = (520, 268), 20, 70
# What Make Face has made is shown first: each pose on a frame.
POSES = {
    26: ("jawOpen",),
    36: ("eyeBlinkLeft", "mouthSmileLeft", "mouthSmileRight"),
    46: ("mouthPucker", "browInnerUp"),
}
CAPTIONS = {1: "No shape keys", 20: "Make Face", 62: "Bake Lip Sync"}


def render(folder: str) -> None:
    import bpy

    from lipsync_addon import api
    from lipsync_addon.blender.sample import SPEECH, add_character

    scene = bpy.context.scene
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj != scene.camera])
    scene.camera.location, scene.camera.rotation_euler = (0, -14, 1.75), (1.595, 0, 0)
    scene.camera.data.lens, scene.render.fps = 84, FPS
    girl = add_character(scene)
    for part in girl.children:
        if part.data.shape_keys:
            part.shape_key_clear()
    girl.location.x = 1.45
    bpy.ops.mesh.primitive_monkey_add(location=(-1.45, 0, 2))
    monkey = bpy.context.active_object
    bpy.ops.object.subdivision_set(level=2)
    bpy.ops.object.modifier_apply(modifier="Subdivision")
    bpy.ops.object.shade_smooth()
    monkey.data.materials.append(bpy.data.materials.new("Clay"))
    monkey.active_material.diffuse_color, monkey.scale = (0.8, 0.45, 0.22, 1), (1.1, 1.1, 1.1)

    words = SPEECH.with_suffix(".transcript").read_text()
    settings = api.Settings(face=api.Face(emotion="happy", emotion_amount=0.5, look_at="Camera"))
    for head in (girl, monkey):
        api.make_face(head)
        report = api.bake(head, SPEECH, start=SPEECH_STARTS, settings=settings, transcript=words)
    for keys in bpy.data.shape_keys:
        for frame, names in POSES.items():
            for block in (block for block in keys.key_blocks if block.name in names):
                for later, block.value in ((-6, 0), (0, 0.9), (2, 0.9), (8, 0)):
                    block.keyframe_insert("value", frame=frame + later)

    scene.render.engine, scene.render.filepath, scene.frame_end = (
        "BLENDER_WORKBENCH",
        f"{folder}/",
        report.frames[1] + 8,
    )
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    scene.render.dither_intensity, scene.view_settings.view_transform = 0, "Standard"
    scene.display.render_aa, scene.world.color = "FXAA", (0.03, 0.035, 0.045)
    bpy.ops.render.render(animation=True)


def main() -> None:
    from PIL import Image, ImageDraw

    with tempfile.TemporaryDirectory() as folder:
        find("debian").check(Path(__file__), folder)
        frames = [Image.open(path).convert("RGB") for path in sorted(Path(folder).iterdir())]
    for number, frame in enumerate(frames, 1):
        caption = CAPTIONS[max(first for first in CAPTIONS if first <= number)]
        ImageDraw.Draw(frame).text((12, SIZE[1] - 10), caption, "white", anchor="ls", font_size=15)
    palette = frames[min(POSES)].quantize(128)
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(GIF, save_all=True, append_images=others, duration=1000 // FPS, loop=0, optimize=True)


if __name__ == "__main__":
    render(sys.argv[-1]) if "bpy" in sys.modules else main()
