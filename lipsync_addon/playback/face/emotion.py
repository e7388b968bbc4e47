"""Emotion: the character's, under a line's own, under the tags of its transcript. It lives with the speech."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.face import EMOTION_ROWS
from ...core.numerics import ease, smoothed
from ...core.timeline import Signal
from ..table import cue_table
from .context import FaceContext, Rows, SpokenLine
from .easing import Swell, held, swelling
from .sounds import sounds_row, swell_of

EASING = 0.7  # seconds
EARLY, LATE = 0.2, 0.3  # the middle of each easing, from the speech
LINGERING = 4.0  # seconds in which a line's emotion then fades
LONGEST_PAUSE = 2.0  # that a tag lasts through
# Shares of the amount: as a phrase begins and once it has built up, more on a stress, and by which it wanders.
SETTLED, BUILT, SWELL, WANDERING = 0.78, 0.93, 0.17, 0.06
BUILDING, SETTLING = 1.2, 1.0  # seconds
# What a listener shows of each emotion, and of laughter.
REACTIONS = {"happy": ("happy", 0.35), "sad": ("sad", 0.3), "angry": ("afraid", 0.15), "afraid": ("afraid", 0.2)}
REACTIONS |= {"surprised": ("surprised", 0.2), "disgusted": ("disgusted", 0.15)}
AT_LAUGHTER, REACTION_TIME, UNSTEADY = 0.45, 0.4, 0.35
PREOCCUPIED = 0.85  # the share of a reaction that an emotion of one's own takes away


class _Felt(NamedTuple):
    """A later one replaces an earlier."""

    start: float
    end: float
    emotions: Sequence[tuple[str, Signal]]
    lingers: bool = True


def emotion(context: FaceContext) -> Rows:
    """Where two stretches meet, both know the lines' own emotions. All else fades out there."""
    face, lines = context.face, [*context.lingering, *(context.by_emotion or context.lines)]
    if not face.emotion_amount:
        return {}
    known, tagged = (
        _weights(context, face.emotion, [each for line in lines for each in _felt(line, face.emotion, with_tags)])
        for with_tags in (False, face.enabled)
    )
    wandering = _wandering(context)
    life, reactions, played = _life(context) + WANDERING * wandering, _reactions(context, wandering), {}
    shown = {*tagged, *reactions}
    open_to = 1 - PREOCCUPIED * np.sum([tagged[name] for name in EMOTION_ROWS if name in shown], axis=0).clip(0, 1)
    for name, row in EMOTION_ROWS.items():
        sounded = sounds_row(context, row)
        if name in shown or sounded.any():
            steady = SETTLED * known[name]
            whole = life * tagged[name] + open_to * reactions[name]
            weights = steady * context.lasting + (whole - steady) * context.fade
            played[row] = np.maximum(weights, sounded).clip(0) * face.emotion_amount
    return played


def directed_rows(context: FaceContext) -> set[str]:
    """Of the emotions that the artist has asked for."""
    face, lines = context.face, context.by_emotion or context.lines
    felt = (each for line in lines for each in _felt(line, face.emotion, face.enabled))
    names = {face.emotion, *(name for each in felt for name, _ in each.emotions)}
    return {row for name, row in EMOTION_ROWS.items() if name in names and face.emotion_amount}


def _felt(line: SpokenLine, usual: str, with_tags: bool) -> Iterator[_Felt]:
    take, emotions = line.take, [(name or usual, amount) for name, amount in line.emotions or [("", _constant(1))]]
    start, end = -math.inf, line.end
    if cues := cue_table(take):
        start, end = cues[0].start, cues[-1].end
    elif take.cues is None and take.curves:
        start, end = take.curves.times[[0, -1]].tolist()
    elif take.cues is not None:
        return
    # The next stretch knows only where the strip ends.
    yield _Felt(start, line.end if math.isfinite(line.end) else end, emotions)
    words, amount = take.moods or () if with_tags else (), emotions[0][1]
    for word, following in zip(words, (*words[1:], None), strict=False):
        goes_on = following and following.emotion == word.emotion and following.start - word.end < LONGEST_PAUSE
        own = [(word.emotion, Signal(amount.times, amount.values * word.amount))]
        yield _Felt(word.start, following.start if following and goes_on else word.end, own, word.end > end - LATE)


def _constant(value: float) -> Signal:
    return Signal(np.zeros(1), np.array([value]))


def _weights(context: FaceContext, usual: str, felt: Sequence[_Felt]) -> Rows:
    """By the names of emotions."""
    times = context.times
    directed: Rows = defaultdict(lambda: np.zeros(len(times)))
    directed[usual][:] = 1
    for start, end, emotions, lingers in felt:
        rows = slice(*np.searchsorted(times, (start - EARLY, end + LATE + LINGERING * lingers)))
        share = ease(times[rows], end + LATE + LINGERING, end + LATE)
        for values in directed.values():
            values[rows] = 0
        directed[usual][rows] = 1 - share
        for name, amount in emotions:
            directed[name][rows] += share * np.interp(times[rows], amount.times, amount.values)
    directed.update({name: smoothed(values, EASING, context.fps) for name, values in directed.items()})
    return directed


def _life(context: FaceContext) -> Floats:
    """It builds through a phrase, swells on a stress, and settles in a pause."""
    times, prosody = context.times, context.prosody
    phrases = (Swell(min(start + BUILDING - EARLY, end), end, 1) for start, end in prosody.phrases.tolist())
    stresses = (Swell(start, end, min(0.3 + size / 4, 1)) for start, end, size in prosody.stresses.tolist())
    built = SETTLED + (BUILT - SETTLED) * swelling(times, phrases, BUILDING, SETTLING)
    return built + SWELL * smoothed(swelling(times, stresses, 0.3, 0.6), 0.15, context.fps)


def _wandering(context: FaceContext) -> Floats:
    turns = context.moments.picked("emotion", 1.5)
    return smoothed(held(context.times, turns.times, turns.dice("emotion size", -1, 1)), 2.0, context.fps)


def _reactions(context: FaceContext, wandering: Floats) -> Rows:
    times, late = context.times, round(REACTION_TIME * context.fps)
    reactions: Rows = defaultdict(lambda: np.zeros(len(times)))
    if not context.face.enabled or not context.others:
        return reactions
    felt = (each for line in context.others for each in _felt(line, "", with_tags=True))
    for name, values in _weights(context, "", [each for each in felt if math.isfinite(each.start)]).items():
        if name in REACTIONS:
            shown, share = REACTIONS[name]
            reactions[shown] = np.maximum(reactions[shown], share * values.clip(0, 1))
    sounds = (each for line in context.others for each in line.take.vocalisations)
    for laugh in (each for each in sounds if each.kind == "laugh" and not each.guessed):
        rows = slice(*np.searchsorted(times, (laugh.start - 1, laugh.end + 2)))
        reactions["happy"][rows] = np.maximum(reactions["happy"][rows], AT_LAUGHTER * swell_of(laugh, times[rows]))
    for name, values in reactions.items():
        reactions[name] = smoothed(np.pad(values, (late, 0), "edge")[: len(times)], 2 * EASING, context.fps)
        reactions[name] *= 1 + UNSTEADY * wandering
    return reactions
