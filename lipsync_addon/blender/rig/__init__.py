"""Finds what moves a character's mouth."""

from .character import character_of, parts
from .edit.preview import end_preview
from .edit.store import preset_names
from .rig import find_rig

__all__ = ["character_of", "end_preview", "find_rig", "parts", "preset_names"]
