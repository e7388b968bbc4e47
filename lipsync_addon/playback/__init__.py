"""From what a take says to weights on frames."""

from .player import play
from .styles import STUDY_SETUPS, STYLES
from .table import cue_table

__all__ = ["STUDY_SETUPS", "STYLES", "cue_table", "play"]
