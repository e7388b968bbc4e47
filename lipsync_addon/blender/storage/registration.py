"""Registers the data that a bake keeps in the .blend, with or without the add-on's interface."""

import atexit

import bpy

from ...upgrade import migration
from ..scene import speakers
from ..scene.reading import settle_records
from . import settings, take_store

CLASSES = (*speakers.CLASSES, *take_store.CLASSES, *settings.CLASSES)
PROPERTIES = (*speakers.PROPERTIES, *take_store.PROPERTIES, *settings.PROPERTIES)
HANDLERS = (*take_store.HANDLERS, (bpy.app.handlers.save_pre, settle_records))


def register() -> None:
    """Does nothing where another copy has done it, as when a checkout runs in a Blender that has the extension."""
    if not hasattr(*PROPERTIES[0][:2]):
        for kind in CLASSES:
            bpy.utils.register_class(kind)
        for owner, name, definition in PROPERTIES:
            setattr(owner, name, definition)
        for event, handler in HANDLERS:
            event.append(handler)
        migration.register()
        if not bpy.app.binary_path:
            atexit.register(unregister)  # the bpy wheel hangs as it exits if anything is still registered


def unregister() -> None:
    atexit.unregister(unregister)
    if getattr(CLASSES[0], "is_registered", False):
        migration.unregister()
        for event, handler in HANDLERS:
            if handler in event:
                event.remove(handler)
        for owner, name, _ in PROPERTIES:
            delattr(owner, name)
        for kind in reversed(CLASSES):
            bpy.utils.unregister_class(kind)
