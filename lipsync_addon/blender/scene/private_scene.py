"""A scene that is evaluated beside the artist's. It leaves their frame, unkeyed poses and simulations as they are."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy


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
