"""The face beyond the mouth, from what a character says and hears. docs/face.md gives the sources of the rules."""

from .captured import captured_columns, captured_parts
from .context import MARGIN, FaceContext, SpokenLine
from .emotion import LINGERING, directed_rows
from .player import play_face

__all__ = [
    "LINGERING",
    "MARGIN",
    "FaceContext",
    "SpokenLine",
    "captured_columns",
    "captured_parts",
    "directed_rows",
    "play_face",
]
