"""From frames of named weights to Curves."""

import math
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core import arkit
from ...core.arrays import Floats
from ...core.messages import LipSyncError, Message
from ...core.timeline import Curves, Take
from ...core.visemes import VISEMES
from .curve_table import add_channel, channels_named
from .document import Document, Place, excerpt
from .table import heading

# Four hours of a whole face at 60 frames a second. A small file that names each shape once could ask for far more.
_MOST_VALUES = 60_000_000


class Frame(NamedTuple):
    seconds: float
    names: Sequence[str]
    weights: Any  # as the file has them
    place: Place


def check_size(document: Document, moments: int, shapes: int) -> None:
    if moments * shapes > _MOST_VALUES:
        raise LipSyncError(
            "{file} is too large: {shapes} shapes at {moments} moments",
            file=document.name,
            shapes=shapes,
            moments=moments,
        )


def frame_rate(document: Document, stated: object, field: str) -> tuple[float, tuple[Message, ...]]:
    """The file's own rate, or else the one given, with a note: a capture's is seldom the scene's."""
    if stated is not None:
        return document.stated_rate(stated, 1, field), ()
    fps = document.frame_rate()
    return fps, (Message("{file} holds no frame rate, so {fps} was used", file=document.name, fps=f"{fps:g}"),)


def read_frames(document: Document, frames: Iterable[Frame], notes: Sequence[Message] = ()) -> Take:
    """A shape that a frame leaves out is at 0 there. A frame with no weights at all is bridged: the face was lost."""
    by_time = {document.within_limit(frame.seconds, frame.place): frame for frame in frames if frame.weights != []}
    times = sorted(by_time)
    ordered = [by_time[time] for time in times]
    rows = [_numbers(document, frame) for frame in ordered]
    names = list(dict.fromkeys(name for frame in ordered for name in frame.names))
    check_size(document, len(rows), len(names))
    columns = {name: index for index, name in enumerate(names)}
    table = np.zeros((len(rows), len(names)))
    for values, frame, row in zip(table, ordered, rows, strict=True):
        values[[columns[name] for name in frame.names]] = row

    channels: dict[str, Floats] = {}
    for name, channel, curve in zip(names, channels_named(names), table.T, strict=True):
        if heading(name) in ("", "neutral") or arkit.ROTATION.fullmatch(heading(name)):
            continue
        peak = int(np.abs(curve).argmax())
        if channel in VISEMES or heading(name) in arkit.HEADINGS:
            document.check_weight(curve[peak], ordered[peak].place, name)
        add_channel(document, channels, channel, curve, ordered[peak].place)
    if not channels:
        raise LipSyncError("{file} has no column of weights", file=document.name)
    return Take(curves=Curves(np.array(times), channels), notes=tuple(notes))


def _numbers(document: Document, frame: Frame) -> Sequence[float]:
    weights = frame.weights if isinstance(frame.weights, list) else []
    if len(weights) != len(frame.names):
        cause = Message("{count} weights for {names} shapes", count=len(weights), names=len(frame.names))
        raise document.error(frame.place, cause)
    if set(map(type, weights)) == {float} and math.isfinite(sum(weights)):
        return weights
    named = zip(frame.names, weights, strict=True)
    return array("d", (document.number(weight, frame.place, excerpt(name)) for name, weight in named))
