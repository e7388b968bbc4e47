"""The face beyond the mouth, from what a character says and hears. See docs/contributing/methods.md."""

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
