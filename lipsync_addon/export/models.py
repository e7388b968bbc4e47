"""Has Blender's own exporter write the copy of a character, without animation. The clips are then added to the file."""

import io
import re
from collections.abc import Collection, Sequence
from contextlib import redirect_stderr, redirect_stdout
from itertools import groupby
from pathlib import Path
from typing import Any

import bpy

from ..core.messages import LipSyncError, Message
from ..core.steps import Steps
from . import fbx, gltf, meshes
from .character import Character
from .copies import Copies
from .files import Clip, Model
from .materials import make_plain
from .sampling import Sampler, all_animated
from .tracks import WEIGHT, Pose, Tracks


def write_model(
    character: Character, clips: Sequence[Clip], path: Path, clips_only: bool, all_channels: bool
) -> Steps[list[Message]]:
    """The copies are spent afterwards."""
    objects, copies, empty_keys = character.objects, character.copies, {}
    notes = [*_check_the_mouth(character, clips, path.name), *meshes.not_held(objects, character.scene)]
    meshes.unrig(objects, copies)
    for obj in (obj for obj in objects if obj.type == "MESH"):
        empty_keys[obj] = meshes.empty_keys(copies[obj])
        if clips_only:
            meshes.reduce_to_stub(obj, copies)
        else:
            yield from meshes.apply_modifiers(character.scene, obj, copies)
    every = all_animated(objects)
    sampler = Sampler((each for each in every if each.kind != WEIGHT), objects, copies)
    with sampler.in_scene(character.scene):
        bind = {each: values[0] for each, values in (yield from sampler.sample([0])).items()}
    rest = bind | {each: character.rest[each] for each in character.held}
    still = {each: rest[each][None] for each in every if each.name and all_channels}
    if path.suffix.lower() == ".fbx":
        still |= _with_set_shapes(rest, clips, copies)
    names = {copies[obj].name: obj for obj in objects} | ({} if clips_only else make_plain(objects, copies))
    clips = [clip._replace(motion=clip.motion._replace(tracks=still | clip.motion.tracks)) for clip in clips]
    _run_exporter([copies[obj] for obj in objects], file := path.with_suffix(path.suffix.lower()), not clips_only)
    model = Model(names, bind, rest, empty_keys, clips, character.fps)
    (fbx if file.suffix == ".fbx" else gltf).add_clips(file, model)
    file.rename(path)
    return notes


def _with_set_shapes(rest: Pose, clips: Sequence[Clip], copies: Copies) -> Tracks:
    """Godot and three.js start an FBX file's shapes at 0. So those that no clip moves are mixed into their mesh.

    Returns the others, for each clip to hold.
    """
    moving = {each for clip in clips for each in clip.motion.tracks}
    in_use = [each for each, value in rest.items() if each.kind == WEIGHT and value[0]]
    for obj, fixed in groupby((each for each in in_use if each not in moving), lambda each: each.owner):
        weights = {each: rest[each][0] for each in fixed}
        meshes.mix_into_basis(copies[obj], {each.name: weight for each, weight in weights.items()})
        rest |= {each: 0 * rest[each] for each in weights}
    return {each: rest[each][None] for each in in_use if each in moving}


def _check_the_mouth(character: Character, clips: Sequence[Clip], file: str) -> list[Message]:
    moving = {each for clip in clips if not clip.is_loop for each in clip.motion.tracks}
    drawn = {each for each, is_drawn in character.controls.items() if is_drawn}
    if drawn & character.mouth and not moving & character.mouth - drawn:
        raise LipSyncError("{file} cannot hold a drawn mouth: export a .vrma or a .vmd, or save a .blend", file=file)
    if not moving & character.face:
        raise LipSyncError(
            "Nothing that {file} can hold moves on '{name}' in its lines", file=file, name=character.name
        )
    return [Message("{file} cannot hold the drawings of '{name}'", file=file, name=character.name)] * bool(drawn)


def _run_exporter(copies: Collection[Any], file: Path, has_materials: bool) -> None:
    # A command has no window of its own. The glTF exporter needs one, and would switch it to any other scene.
    window: Any = bpy.context.window or bpy.data.window_managers[0].windows[0]
    collection, said, context = bpy.data.collections.new("Lip Sync"), io.StringIO(), bpy.context
    operators: Any = bpy.ops.export_scene
    try:
        window.scene.collection.children.link(collection)
        for obj in copies:
            collection.objects.link(obj)
        override = context.temp_override(window=window, scene=window.scene, active_object=None)
        with override, redirect_stdout(said), redirect_stderr(said):  # Blender prints the traceback of an operator
            if file.suffix == ".fbx":
                operators.fbx(
                    filepath=str(file),
                    collection=collection.name,
                    use_mesh_modifiers=False,  # applying them would drop the shape keys
                    mesh_smooth_type="FACE",  # Unreal asks for smoothing groups
                    add_leaf_bones=False,
                    path_mode="COPY",
                    embed_textures=True,
                    bake_anim=False,
                )
            else:
                operators.gltf(
                    filepath=str(file),
                    collection=collection.name,
                    export_format="GLB" if file.suffix == ".glb" else "GLTF_SEPARATE",
                    export_texture_dir=f"{file.stem}_textures",  # beside the file, they could replace an artist's
                    export_materials="EXPORT" if has_materials else "PLACEHOLDER",
                    export_current_frame=True,
                    export_animations=False,
                )
    except (RuntimeError, OSError, AttributeError) as error:  # the last where the exporter is switched off
        raise LipSyncError("Cannot write {file}: {cause}", file=file.name, cause=_cause(error)) from None
    finally:
        bpy.data.collections.remove(collection)


def _cause(error: Exception) -> str:
    """The last error that a traceback names, or else the first line."""
    return str([str(error).strip().partition("\n")[0], *re.findall(r"(?m)^\w+Error: .*", str(error))][-1])
