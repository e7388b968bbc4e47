"""Exports a character with its clips for a game engine. The open scene is changed on the way."""

import io
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import bpy

from ..blender.board.wiring import unwire
from ..blender.keys.ownership import Ownership
from ..blender.process.temporary import temporary_folder
from ..blender.rig.character import parts_and_armatures
from ..blender.rig.detect.inventory import shape_keys
from ..core.files import written_whole
from ..core.messages import LipSyncError
from . import fbx_channels, gltf_channels
from .actions import Clip, add_strip, stash

_GAP = 10  # frames between clips laid end to end
_NAMED = re.compile(r'(?:pose\.bones|key_blocks)\["((?:[^"\\]|\\.)*)"\]')


@contextmanager
def _exporting(scene: Any, character: bpy.types.Object, path: Path) -> Iterator[tuple[str, str]]:
    """The file to write and the collection to export. What the exporter writes beside the file goes with it."""
    unwire(parts_and_armatures(character), None, Ownership(character))  # the takes are plain keys
    collection = bpy.data.collections.new(character.name)
    scene.collection.children.link(collection)
    for part in parts_and_armatures(character):
        collection.objects.link(part)
    # A command has no window of its own, and the glTF exporter needs one.
    window = bpy.context.window or bpy.data.window_managers[0].windows[0]
    with temporary_folder() as folder:
        main = Path(folder, f"{path.stem}{path.suffix.lower()}")
        said = io.StringIO()  # shown only on success, since Blender prints the traceback of an operator that fails
        try:
            with bpy.context.temp_override(window=window, scene=scene), redirect_stdout(said), redirect_stderr(said):
                yield str(main), collection.name
        except (RuntimeError, OSError, AttributeError) as error:  # the last where the exporter is switched off
            raise LipSyncError("Cannot write {file}: {cause}", file=path, cause=_cause(error)) from None
        print(said.getvalue(), end="")
        _deliver(main, path)


def _cause(error: Exception) -> str:
    """The last error that a traceback names, or else the first line."""
    return str([str(error).strip().partition("\n")[0], *re.findall(r"(?m)^\w+Error: .*", str(error))][-1])


def _deliver(main: Path, path: Path) -> None:
    """Replaces no file until all are whole. They are copied: moved, on Windows only their owner could read them."""
    companions = [file for file in main.parent.rglob("*") if file.is_file() and file != main]
    with ExitStack() as replacing:
        shutil.copyfile(main, replacing.enter_context(written_whole(path)))
        for file in companions:
            shutil.copyfile(file, replacing.enter_context(written_whole(path.parent / file.relative_to(main.parent))))


def _takes(clips: list[Clip]) -> set[str]:
    return {clip.action.name for clip in clips}


def _keyed(character: bpy.types.Object, clips: list[Clip]) -> set[str]:
    """The names of the bones and shape keys that the clips key, and of the meshes that have those shape keys."""
    meshes = {obj.name: shape_keys(obj) for obj in parts_and_armatures(character)}
    names = {name for name, keys in meshes.items() if any(keys in clip.slots for clip in clips)}
    for bag in (bag for clip in clips for bag in clip.action.layers[0].strips[0].channelbags):
        paths = (_NAMED.match(curve.data_path) for curve in bag.fcurves)
        names |= {bpy.utils.unescape_identifier(path[1]) for path in paths if path}
    return names


def export_gltf(
    scene: bpy.types.Scene, character: bpy.types.Object, clips: list[Clip], path: Path, all_channels: bool = False
) -> None:
    stash(clips)
    with _exporting(scene, character, path) as (file, collection):
        operators: Any = bpy.ops.export_scene
        operators.gltf(
            filepath=file,
            collection=collection,
            export_format="GLB" if path.suffix.lower() == ".glb" else "GLTF_SEPARATE",
            export_texture_dir=f"{path.stem}_textures",  # beside the file, they could replace an artist's images
            export_animation_mode="ACTIONS",
            export_merge_animation="ACTION",
        )
        if not all_channels:
            gltf_channels.keep_the_face(Path(file), _takes(clips), _keyed(character, clips))


def export_fbx(
    scene: bpy.types.Scene, character: bpy.types.Object, clips: list[Clip], path: Path, all_channels: bool = False
) -> None:
    """The exporter makes a take of each NLA strip of an object, from all that moves meanwhile, and knows no
    Actions of shape keys. So the clips are laid end to end, and strips on one object mark them out."""
    animated = list(dict.fromkeys(owner for clip in clips for owner in clip.slots))
    objects = [owner for owner in animated if isinstance(owner, bpy.types.Object)]
    if len(objects) > 1:
        raise LipSyncError("FBX cannot hold a take that moves several objects or armatures: export glTF")
    marker: Any = objects[0] if objects else character
    tracks = {}
    start = 0
    for owner in dict.fromkeys([*animated, marker]):
        data = owner.animation_data_create()
        start = max([start, *(int(strip.frame_end) + _GAP for track in data.nla_tracks for strip in track.strips)])
        data.action, data.use_nla = None, True
        tracks[owner] = data.nla_tracks.new()
    for clip in clips:
        slots = clip.slots if marker in clip.slots else {**clip.slots, marker: clip.action.slots.new("OBJECT", "Take")}
        for owner, slot in slots.items():
            add_strip(tracks[owner], clip, slot, start)
        start += clip.last + _GAP
    with _exporting(scene, character, path) as (file, collection):
        operators: Any = bpy.ops.export_scene
        operators.fbx(
            filepath=file,
            collection=collection,
            use_mesh_modifiers=False,  # applying them would drop the shape keys
            add_leaf_bones=False,
            path_mode="COPY",
            embed_textures=True,
            bake_anim_use_nla_strips=True,
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0.0,
        )
        if not all_channels:
            fbx_channels.keep_the_face(Path(file), _takes(clips), _keyed(character, clips))
