"""The face beyond the mouth, from what a character says and hears. docs/face.md gives the sources of the rules."""

from .captured import captured_columns, captured_parts
from .context import MARGIN, FaceContext, SpokenLine
from .player import play_face

__all__ = ["MARGIN", "FaceContext", "SpokenLine", "captured_columns", "captured_parts", "play_face"]
