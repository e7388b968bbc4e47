"""Brows: they rise into a pitch accent or a marked word, and stay up at the end of a question."""

import numpy as np

from ...core.arrays import Floats
from ...core.face import BROWS_DOWN, BROWS_UP, EMOTION_ROWS
from ...core.numerics import ease, smoothed
from .context import FaceContext, Rows
from .easing import Swell, swelling
from .sounds import sounds_row

RISE, FALL = 0.25, 0.5  # seconds
LEAST, PER_ACCENT, MOST = 0.15, 0.22, 0.8
LONGEST_HOLD = 0.3
QUESTION, QUESTION_HOLD = 0.65, 0.4
FROWNING, FULL_FROWN = ("angry", "disgusted"), 0.7


def brows(context: FaceContext, played: Rows) -> Rows:
    raised = np.maximum(_on_accents(context), _on_questions(context))
    raised = smoothed(raised, 0.1, context.fps) * context.face.brows * context.fade
    # A frowning face stresses a word by frowning more.
    frown = np.clip(sum(played.get(EMOTION_ROWS[name], 0.0) for name in FROWNING), 0, 1)
    spoken = {BROWS_UP: raised * (1 - ease(frown / FULL_FROWN)), BROWS_DOWN: raised * frown / 2}
    return {row: np.maximum(values, sounds_row(context, row) * context.face.brows) for row, values in spoken.items()}


def _on_accents(context: FaceContext) -> Floats:
    swells = (
        Swell(start, min(end, start + LONGEST_HOLD), min(LEAST + PER_ACCENT * height, MOST))
        for start, end, height in context.prosody.accents.tolist()
    )
    return swelling(context.times, swells, RISE, FALL)


def _on_questions(context: FaceContext) -> Floats:
    swells = (Swell(start, end + QUESTION_HOLD, QUESTION) for start, end in context.prosody.questions.tolist())
    return swelling(context.times, swells, RISE, FALL)
