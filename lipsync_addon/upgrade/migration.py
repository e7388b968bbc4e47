"""Brings the open file up to today's format, by handing each kind of stored data to its migration.

Each does nothing to what is up to date or newer. Linked takes are changed too, which lasts until the file is closed.
"""

import bpy
from bpy.app import handlers

from . import keys1, takes1, takes2

# Undo may go back to before the add-on was enabled.
_EVENTS = (handlers.load_post, handlers.blend_import_post, handlers.undo_post)


@handlers.persistent
def migrate(*_arguments: object) -> None:
    takes1.migrate()
    takes2.migrate()
    keys1.migrate()  # last, since it reads the takes in today's form


def register() -> None:
    for event in _EVENTS:
        event.append(migrate)
    if hasattr(bpy.data, "actions"):
        migrate()
    else:  # while Blender enables an add-on, the open file is out of its reach
        bpy.app.timers.register(migrate)


def unregister() -> None:
    if bpy.app.timers.is_registered(migrate):
        bpy.app.timers.unregister(migrate)
    for event in _EVENTS:
        if migrate in event:
            event.remove(migrate)
