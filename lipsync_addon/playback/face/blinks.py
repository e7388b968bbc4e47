"""Blinks: quick to shut, slower to open, and most likely in a pause or as the gaze shifts."""

import math
from itertools import pairwise

import numpy as np

from ...core.arrays import Floats, runs
from ...core.face import BLINK, EYES_OPEN, FULL_TURN, LOOK_LEFT, LOOK_RIGHT, SMILING_EYES
from ...core.numerics import ease
from .context import FaceContext, Rows
from .easing import within
from .sounds import sounds_row

SPEAKING_RATE, SILENT_RATE = 22.5, 15.0  # a minute. Pauses and shifts of gaze bring the first to about 25
# Each moment claims a short, a middling or a long interval, so that no rhythm sets in.
SPREAD = np.array([0.45, 1.0, 2.0])
CLOSING, SHUT, OPENING = 0.09, 0.02, 0.2  # seconds
IN_A_PAUSE, ON_A_SHIFT = 12.0, 10.0  # times as likely
SHIFT = 3.0  # degrees from one twenty-fourth of a second to the next
LONGEST_STARE = 5.5  # seconds
_RAREST = 0.05
_OWN_BLINK = 0.5  # how far the artist must have shut the lids
_CLEAR_OF_OWN, _CLEAR_OF_DIRECTED, _AT_THE_ENDS = 0.9, 0.3, 0.3  # seconds


def blinks(context: FaceContext, played: Rows) -> Rows:
    lids, fps, own = np.zeros(len(context.times)), context.fps, context.own_lids(context.times).clip(0, 1)
    keyed = context.times[np.array(runs(own > _OWN_BLINK), np.intp).reshape(-1, 2) - (0, 1)]
    times = _blink_times(context, played)
    times = times[~within(times, keyed[:, 0] - _CLEAR_OF_OWN, keyed[:, 1] + _CLEAR_OF_OWN)]
    directed = [each.start + CLOSING for each in context.directed("blinks")]
    times = np.sort(np.append(times, _against_staring(context, np.concatenate([times, keyed.ravel(), directed]))))
    times = times if context.face.blinks else times[:0]
    chance = np.column_stack([times - CLOSING, times + SHUT + OPENING, np.ones(len(times))])
    for start, end, _, size in context.gestures("blinks", chance, _CLEAR_OF_DIRECTED):
        # Each is put on a frame, so that the eyes are seen shut.
        frame, shut = math.floor((start + CLOSING) * fps + 0.501), max(end - start - CLOSING - OPENING, 0)
        offsets = np.arange(-math.ceil(CLOSING * fps), math.ceil((shut + OPENING) * fps - 1e-6) + 1)
        if context.first < frame + offsets[0] and frame + offsets[-1] < context.last:
            seconds, rows = offsets / fps, frame - context.first + context.shown.start + offsets
            shape = np.where(offsets < 0, ease(1 + seconds / CLOSING), (1 - (seconds - shut) / OPENING).clip(0, 1) ** 2)
            lids[rows] = np.maximum(lids[rows], min(size, 1) * shape)
    lids = np.maximum(lids, sounds_row(context, BLINK) * min(context.face.blinks, 1))
    smiling = sounds_row(context, SMILING_EYES).clip(0, 1) * min(context.face.blinks, 1)
    return {BLINK: lids * (1 - own), EYES_OPEN: 1 - lids, SMILING_EYES: smiling * (1 - own)}


def _against_staring(context: FaceContext, times: Floats) -> Floats:
    """More blinks, wherever these leave too long a gap. The stretch beyond each end may have one of half the length."""
    longest = LONGEST_STARE / max(context.face.blinks, _RAREST)
    first, last = context.first / context.fps + _AT_THE_ENDS, context.last / context.fps - _AT_THE_ENDS
    ends = (first - longest / 2, last + longest / 2)
    edges, added = np.sort(np.append(times[(times > first) & (times < last)], ends)), [np.zeros(0)]
    for start, end in pairwise(edges.tolist()):
        added.append(np.linspace(start, end, math.ceil((end - start) / longest) + 1)[1:-1])
    moments = context.moments.at(np.concatenate(added))
    return np.asarray(moments.times + moments.dice("late blink", -0.3, 0.3))


def _blink_times(context: FaceContext, played: Rows) -> Floats:
    moments = context.moments
    rate = np.where(context.speaking, SPEAKING_RATE, SILENT_RATE) * max(context.face.blinks, _RAREST)
    spread = SPREAD[moments.dice("blink interval", 0, len(SPREAD)).astype(np.intp)] * np.mean(1 / SPREAD)
    in_a_pause = context.after(context.prosody.phrases[:, 1], 0, 0.25)
    in_a_pause |= context.after(np.array([end for _, end in context.heard]), 0.25, 0.25)
    favour = 1 + IN_A_PAUSE * in_a_pause + ON_A_SHIFT * context.after(_gaze_shifts(context, played), -0.05, 0.1)
    return moments.picked("blink", 60 / rate * spread, favour).times


def _gaze_shifts(context: FaceContext, played: Rows) -> Floats:
    if LOOK_LEFT not in played:
        return np.zeros(0)
    speed = abs(np.diff(played[LOOK_LEFT] - played[LOOK_RIGHT])) * FULL_TURN * context.fps / 24
    return np.asarray(context.times[1:][speed > SHIFT])
