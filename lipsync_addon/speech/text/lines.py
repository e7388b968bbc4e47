"""A line of a transcript, with what its file says about it."""

import math
from typing import NamedTuple

# Up to three words.
NAME = r"[^\W\d_][\w'’.-]{0,23}(?: [\w'’.#-]{1,24}){0,2}"


class Line(NamedTuple):
    text: str
    speaker: str = ""
    start: float = math.inf  # seconds; a line without times is never due
    end: float = math.inf


def is_capitalised(name: str) -> bool:
    return not any(word[0].islower() for word in name.split())
