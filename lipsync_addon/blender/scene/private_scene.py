"""A scene that is evaluated beside the artist's. It leaves their frame, unkeyed poses and simulations as they are."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ..keys.actions import animation
from .own_curves import animated_names


@contextmanager
def private_scene(original: Any = None) -> Iterator[Any]:
    """An empty scene, or a copy of the `original` without its objects.

    Only `frame_set` may give it a depsgraph: that of `ViewLayer.update` would write its results back to the objects.
    """
    scene: Any = original.copy() if original else bpy.data.scenes.new("Lip Sync")
    # Other add-ons would change the artist's data to suit this scene's frame.
    handlers: Any = bpy.app.handlers.frame_change_pre, bpy.app.handlers.frame_change_post
    suspended = [list(each) for each in handlers]
    try:
        for each in handlers:
            each.clear()
        scene.camera = scene.world = scene.background_set = None
        scene.timeline_markers.clear()
        if physics := scene.rigidbody_world:
            # Removing a copy that still has the rigid bodies frees them, and the original crashes on its next frame.
            physics.collection = physics.constraints = None
        for members in (scene.collection.objects, scene.collection.children):
            for member in list(members):
                members.unlink(member)
        yield scene
    finally:
        for each, functions in zip(handlers, suspended, strict=True):
            each.extend(functions)
        # Among overrides this can leave every object tagged, and a later resync would take them all in.
        bpy.data.objects.tag(False)
        bpy.data.scenes.remove(scene)


@contextmanager
def playing(scene: Any, objects: Iterable[Any]) -> Iterator[Any]:
    """A private copy of the scene with only these objects. Its frames are those of keys, without Time Stretching."""
    with ExitStack() as undo:
        copy = undo.enter_context(private_scene(scene))
        for curve in list(copy.animation_data.drivers) if copy.animation_data else ():
            if curve.data_path.startswith("sequence_editor"):
                copy.animation_data.drivers.remove(curve)
        copy.sequence_editor_clear()  # or its sounds would be played too
        copy.render.frame_map_old = copy.render.frame_map_new
        for obj in objects:
            copy.collection.objects.link(obj)
        copy.frame_set(0)
        if targets := _reading_the_playhead(scene, copy.view_layers[0].depsgraph):
            undo.callback(_point_at, scene, targets, copy)
            _point_at(copy, targets, copy)
        copy.frame_set(0)
        yield copy


def is_in(depsgraph: Any, data: Any) -> bool:
    return bool(data.evaluated_get(depsgraph).is_evaluated)


def _reading_the_playhead(scene: Any, depsgraph: Any) -> list[Any]:
    """The targets of drivers that read the frame or the animation of the artist's scene, which stands still."""
    users = bpy.data.user_map(subset=[scene])[scene] - {scene} if is_in(depsgraph, scene) else ()
    animations: Any = filter(None, (animation(user) for user in users if is_in(depsgraph, user)))
    variables = (variable for data in animations for curve in data.drivers for variable in curve.driver.variables)
    moving = ("frame_current", "frame_float", *(path for path, _ in animated_names(scene)))
    targets = (target for variable in variables for target in variable.targets)
    return [target for target in targets if target.id == scene and target.data_path.startswith(moving)]


def _point_at(scene: Any, targets: list[Any], copy: Any) -> None:
    # A changed driver makes the window play the context's scene again, over any unkeyed pose.
    context: Any = bpy.context
    with context.temp_override(scene=copy):
        for target in targets:
            target.id = scene
