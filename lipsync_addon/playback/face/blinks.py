"""Blinks: quick to shut, slower to open, and most likely in a pause or as the gaze shifts."""

import math

import numpy as np

from ...core.arrays import Floats
from ...core.face import BLINK, EYES_OPEN, FULL_TURN, LOOK_LEFT, LOOK_RIGHT
from ...core.numerics import ease
from .context import FaceContext, Rows

SPEAKING_RATE, SILENT_RATE = 22.5, 15.0  # a minute. Pauses and shifts of gaze bring the first to about 25
# Each moment claims a short, a middling or a long interval, so that no rhythm sets in.
SPREAD = np.array([0.45, 1.0, 2.0])
CLOSING, SHUT, OPENING = 0.09, 0.02, 0.2  # seconds
IN_A_PAUSE, ON_A_SHIFT = 12.0, 10.0  # times as likely
SHIFT = 3.0  # degrees from one twenty-fourth of a second to the next
_RAREST = 0.05


def blinks(context: FaceContext, played: Rows) -> Rows:
    lids, fps = np.zeros(len(context.times)), context.fps
    offsets = np.arange(-math.ceil(CLOSING * fps), math.ceil((SHUT + OPENING) * fps) + 1)
    seconds = offsets / fps
    shape = np.where(offsets < 0, ease(1 + seconds / CLOSING), (1 - (seconds - SHUT) / OPENING).clip(0, 1) ** 2)
    # Each is put on a frame, so that the eyes are seen shut.
    for frame in np.floor(_blink_times(context, played) * fps + 0.501).astype(int).tolist():
        if context.first < frame + offsets[0] and frame + offsets[-1] < context.last:
            rows = frame - context.first + context.shown.start + offsets
            lids[rows] = np.maximum(lids[rows], shape)
    return {BLINK: lids, EYES_OPEN: 1 - lids}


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
