"""Adds speech to the artist's own animation: what a line moves from rest, it moves from their pose instead."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.thinning import thin
from ..core.timeline import Interpolation
from ..mapping.rotations import turned_further
from . import keyframes as k
from .cutting import Evaluate
from .record import LINE, SPAN, Curve, CurveName, Record
from .unrecorded import is_generated, keys_under

TOLERANCE = 0.005  # of a channel's travel, on top of what thinning the speech has lost
_ROTATION_MODES = {"rotation_quaternion": "QUATERNION", "rotation_axis_angle": "AXIS_ANGLE"}


class Own(NamedTuple):
    """The artist's own animation of one number."""

    base: float
    keys: Floats = k.NONE
    evaluate: Evaluate | None = None
    extends: bool = False

    def at(self, frames: Floats) -> Floats:
        return self.evaluate(frames) if self.evaluate else np.full(len(frames), self.base)


def mixed(
    name: CurveName, speech: Floats, record: Record, owns: Mapping[CurveName, Own], alone: bool = False
) -> Floats:
    """Each span of `speech` on top of the curve's own animation. `alone` is for spans that its neighbours lack."""
    curve = record.curves[name]
    mode = "" if alone or record.relative else _ROTATION_MODES.get(name[0].rpartition(".")[2], "")
    names = [(name[0], index) for index in range(4)]
    if not mode or any(other not in owns for other in names):
        mode, names = "", [name]
    at_rest = (not len(owns[other].keys) and owns[other].base == record.curves[other].channel.rest for other in names)
    if curve.channel.stepped or not len(speech) or all(at_rest):
        return speech.copy()
    # A copy of another line's keys is covered, since speech is never added to speech. One curve of it is a gesture.
    copied = (other for other in owns.values() if (other.keys[:, k.KEY_TYPE] == k.GENERATED).any())
    has_copies, spans = len(list(islice(copied, 2))) == min(len(owns), 2), []
    for span in np.split(speech, np.flatnonzero(np.diff(speech[:, SPAN])) + 1):
        if (alone or record.lines[int(span[0, LINE])].adds) and not (
            has_copies and is_generated(keys_under(span, owns[name].keys))
        ):
            frames = _samples(span)
            if mode:
                under = np.array([owns[other].at(frames) for other in names])
                spoken = np.array([_same_span(record.curves[other], span, frames) for other in names])
                keys = _thinned(turned_further(under, spoken, mode)[name[1]], frames, span, curve)
            else:
                keys = _sum(span, frames, owns[name].at(frames), curve, record.relative)
            span = k.widened(keys, span[0, LINE], span[0, SPAN])
        spans.append(span)
    return np.concatenate(spans)


def _samples(span: Floats) -> Floats:
    """Each frame, or more often where the keys have been squeezed together."""
    frames = span[:, k.FRAME]
    step = min(1.0, np.diff(frames).min(initial=1.0))
    return np.linspace(frames[0], frames[-1], round((frames[-1] - frames[0]) / step) + 1)


def _sum(span: Floats, frames: Floats, under: Floats, curve: Curve, relative: bool) -> Floats:
    channel = curve.channel
    low, high = (-np.inf, np.inf) if relative else (np.minimum(channel.low, under), np.maximum(channel.high, under))
    if np.ptp(under) == 0:
        raised = span.copy()
        raised[:, k.VALUES] += under[0] - channel.rest
        if np.min(low) <= raised[:, k.VALUE].min() and raised[:, k.VALUE].max() <= np.max(high):
            return raised
    return _thinned(np.clip(under + k.evaluate(span, frames) - channel.rest, low, high), frames, span, curve)


def _same_span(curve: Curve, span: Floats, frames: Floats) -> Floats:
    keys = k.merge(curve.speech[curve.speech[:, LINE] == span[0, LINE]])
    return k.evaluate(keys, frames) if len(keys) else np.full(len(frames), curve.channel.rest)


def _thinned(values: Floats, frames: Floats, span: Floats, curve: Curve) -> Floats:
    kinds: dict[int, Interpolation] = {k.CONSTANT: "CONSTANT", k.LINEAR: "LINEAR"}
    interpolation = kinds.get(int(span[0, k.INTERPOLATION]), "BEZIER")
    keys = thin(values, interpolation, TOLERANCE * min(curve.channel.travel, 1))
    step = (frames[-1] - frames[0]) / (len(frames) - 1) if len(frames) > 1 else 1.0
    return k.retimed(k.from_thinned(keys, 0, interpolation), step, frames[0])
