"""The interface in other languages: a file in `locales` for each, from the English text to its translation."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy

from ..blender.storage.face_settings import OWN_CONTEXT

LOCALES = Path(__file__).with_name("locales")
# Blender looks up an operator's label under the second.
CONTEXTS = ("*", "Operator", OWN_CONTEXT)


def register(undo: ExitStack) -> None:
    tables: Any = {
        path.stem: {
            (context, english): translated
            for english, translated in json.loads(path.read_bytes()).items()
            for context in CONTEXTS
        }
        for path in LOCALES.glob("[!.]*.json")  # not the `._ja_JP.json` that macOS may leave there
    }
    bpy.app.translations.register(__name__, tables)
    undo.callback(bpy.app.translations.unregister, __name__)
