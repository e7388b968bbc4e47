"""A face capture in the rows of a mapping, for the formats that know nothing of ARKit."""

import math
from dataclasses import replace

import numpy as np

from ..core.face import EYES_OPEN, Face
from ..core.timeline import Curves, Frames, Take
from ..mapping.capture import mouth_columns, with_shapes
from ..playback.face import FaceContext, SpokenLine, captured_parts
from ..playback.face.captured import captured
from ..playback.face.context import FADE

_RATE = 60


def with_rows(played: Take, source: Take) -> Take:
    """The played take with visemes, blinks, brows, eyes and head, if its source is a capture."""
    if not played.curves or not (columns := mouth_columns(played.curves.channels)):
        return played
    times = played.curves.times
    channels = dict(with_shapes(Frames(0, played.curves.channels, "LINEAR"), columns).channels)
    first, last = math.floor(-FADE * _RATE), math.ceil((times[-1] + FADE) * _RATE)
    context = FaceContext(first, last, _RATE, Face(), [SpokenLine(source)])
    for part in sorted(captured_parts(source)):
        rows = captured(context, part).items()
        channels |= {row: np.interp(times, context.times, values) for row, values in rows if row != EYES_OPEN}
    return replace(played, curves=Curves(times, channels))
