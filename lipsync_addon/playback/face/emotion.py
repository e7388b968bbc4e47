"""Emotion: the character's, under a line's own, under the tags of its transcript."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...core.face import EMOTION_ROWS
from ...core.numerics import smoothed
from ...core.timeline import Mood
from ..table import cue_table
from .context import FaceContext, Rows, SpokenLine

EASING = 0.6  # seconds
EARLY, LATE = 0.2, 0.4  # the middle of each easing, from the speech
LONGEST_PAUSE = 2.0  # that an emotion lasts through


def emotion(context: FaceContext) -> Rows:
    face, times = context.face, context.times
    directed: Rows = defaultdict(lambda: np.zeros(len(times)))
    directed[face.emotion][:] = 1
    for line in context.by_emotion or context.lines:
        for start, end, name, amount in _moods(line, face.emotion, face.enabled):
            rows = slice(*np.searchsorted(times, (start - EARLY, end + LATE)))
            for values in directed.values():
                values[rows] = 0
            directed[name][rows] = amount * line.emotion_amount
    played = {}
    for name, values in directed.items():
        usual = float(name == face.emotion)
        weights = usual * context.lasting + (smoothed(values, EASING, context.fps) - usual) * context.fade
        if name in EMOTION_ROWS and face.emotion_amount:
            played[EMOTION_ROWS[name]] = (weights * face.emotion_amount).clip(0)
    return played


def _moods(line: SpokenLine, usual: str, with_tags: bool) -> Iterator[Mood]:
    """A later one replaces an earlier."""
    take = line.take
    if cues := cue_table(take):
        yield Mood(cues[0].start, cues[-1].end, line.emotion or usual)
    elif take.cues is None and take.curves:
        yield Mood(take.curves.times[0], take.curves.times[-1], line.emotion or usual)
    words = take.moods or () if with_tags else ()
    for word, following in zip(words, (*words[1:], None), strict=False):
        goes_on = following and following.emotion == word.emotion and following.start - word.end < LONGEST_PAUSE
        yield word._replace(end=following.start) if following and goes_on else word
