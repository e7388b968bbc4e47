"""Plays the face a part at a time. Each part gives its rows, and sees those of the parts before it."""

from collections.abc import Callable

from ...core.timeline import Frames
from .blinks import blinks
from .brows import brows
from .captured import captured
from .context import FaceContext, Rows
from .emotion import emotion
from .eyes import eyes
from .head import head

PARTS: dict[str, Callable[[FaceContext, Rows], Rows]] = {"head": head, "eyes": eyes, "blinks": blinks, "brows": brows}


def play_face(context: FaceContext) -> Frames:
    """The rows that are played, on the context's frames."""
    rows = emotion(context)
    for part, play_part in PARTS.items():
        if context.face.amount(part) or (part == "blinks" and context.face.enabled and context.directed(part)):
            rows |= captured(context, part) or play_part(context, rows)
    return Frames(context.first, {row: values[context.shown].round(5) for row, values in rows.items()}, "BEZIER")
