"""The interface, and the one list of what the add-on registers."""

import atexit
import sys
from contextlib import ExitStack

import bpy

from ..blender.rig import end_preview
from ..blender.storage import registration
from . import controls, dialogue, export, files, operators, panels, polish, state, translations
from .cues import band_input, edit_mode, gestures, overlay, vocalisations, voices, words
from .cues import operators as cue_operators
from .mapping import drawings, presets, preview, properties
from .mapping import operators as mapping_operators
from .mapping import panel as mapping_panel
from .sculpt import operator as make_face

# Each class of these modules whose name begins with LIPSYNC_ is registered.
_MODULES = (
    *(operators, polish, files, export, dialogue, controls, make_face, panels),
    *(cue_operators, words, vocalisations, gestures, voices, edit_mode, band_input),
    *(mapping_operators, drawings, preview, presets, mapping_panel),
)
CLASSES = (
    *(kind for module in _MODULES for name, kind in vars(module).items() if name.startswith("LIPSYNC_")),
    *panels.CLASSES,
    properties.MappingEditor,
)
_PARTS = (translations, controls, properties, edit_mode, overlay, band_input)  # registered after the classes

_undo = ExitStack()  # whatever registers something adds how to take it away again


def register() -> None:
    registration.register()
    _undo.callback(registration.unregister)
    for kind in CLASSES:
        bpy.utils.register_class(kind)
        _undo.callback(bpy.utils.unregister_class, kind)
    for part in _PARTS:
        part.register(_undo)
    for event, handler in (*state.HANDLERS, *preview.HANDLERS, *edit_mode.HANDLERS):
        event.append(handler)
        _undo.callback(event.remove, handler)
    _undo.callback(bpy.utils.unregister_cli_command, bpy.utils.register_cli_command("lipsync", _run_command))


def unregister() -> None:
    end_preview()
    for timer in filter(bpy.app.timers.is_registered, state.TIMERS):
        bpy.app.timers.unregister(timer)
    _undo.close()


def _run_command(arguments: list[str]) -> int:
    from ..cli import main

    return main(arguments)


def _let_go_of_bpy() -> None:
    """The bpy wheel shuts down when its module is freed, and hangs if an operator's globals still hold it."""
    unregister()
    for name, module in list(sys.modules.items()):
        if name.startswith(f"{__name__.rpartition('.')[0]}."):
            vars(module).pop("bpy", None)


if not bpy.app.binary_path:
    atexit.register(_let_go_of_bpy)
