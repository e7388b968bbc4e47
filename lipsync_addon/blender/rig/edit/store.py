"""Where mappings are kept: an edited one in the .blend, and the user's presets in Blender's configuration.

An edited mapping is a preset's JSON in a plain custom property, so it travels with a linked or appended character.
A library override drops new custom properties, and drops registered ones whenever it is opened without the add-on,
as on a render farm. Its mapping, like that of a linked object, is therefore a local Text that points at it.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Object, Text

from ....core.messages import LipSyncError
from ....mapping.library import shipped_presets, user_presets
from ....mapping.preset import Preset
from ....mapping.preset_json import dump_preset, parse_preset

_MAPPING = "lipsync_mapping"
_CHARACTER = "lipsync_character"


def preset_folder() -> Path:
    """Outside the extension's own folder, which an upgrade replaces, and the same however the add-on is run."""
    return Path(bpy.utils.user_resource("CONFIG", path="lipsync_presets"))


def preset_names() -> list[str]:
    return sorted({preset.name for preset in (*shipped_presets(), *user_presets(preset_folder()))}, key=str.casefold)


def _text_for(obj: bpy.types.ID | None) -> Text | None:
    return next((text for text in bpy.data.texts if obj and text.get(_CHARACTER) == obj), None)


def stored_text(obj: Object) -> str | None:
    """The JSON of the mapping edited on this object, or on the linked object that it overrides."""
    text = _text_for(obj) if obj.library or obj.override_library else None
    if not text and obj.override_library:
        text = _text_for(obj.override_library.reference)
    stored = text.as_string() if text else obj.get(_MAPPING)
    return stored if isinstance(stored, str) and stored.strip() else None


def store_mapping(obj: Object, mapping: Preset | None) -> None:
    """Keeps a mapping with the object. None returns it to detection. One without a face leaves the face's rows."""
    if mapping and not mapping.face and (stored := stored_text(obj)):
        with suppress(LipSyncError):  # a mapping that cannot be read may be replaced
            mapping = replace(mapping, face=parse_preset(stored, obj.name).face)
    if obj.library or obj.override_library:
        text = _text_for(obj) or bpy.data.texts.new(f".{_MAPPING}")
        text.use_fake_user = True
        text[_CHARACTER] = obj
        text.from_string(dump_preset(mapping) if mapping else "")
    elif mapping:
        obj[_MAPPING] = dump_preset(mapping)
    elif obj.get(_MAPPING) is not None:
        del obj[_MAPPING]
