"""Face captures as JSON, with an object for each frame: its time, and its ARKit or other weights."""

from collections.abc import Sequence
from typing import Any

from ...core import arkit
from ...core.messages import Message
from ...core.timeline import Take
from ..parsing import phones
from ..parsing.document import Document, Place
from ..parsing.records import Entry, Record, entries, field, folded, top, units_by_step
from ..parsing.table import heading
from ..parsing.weights import Frame, frame_rate, read_frames

_WEIGHTS = ("blendshapes", "faceblendshapes", "weights", "morphs", "morphtargets", "coefficients", "categories")
_MILLISECONDS = ("timems", "timestampms", "offsetms", "ms")
_TIMES = (*_MILLISECONDS, "time", "t", "seconds", "timecode", "timestamp", "offset", "audiooffset")
_COUNTERS = ("frame", "frameindex", "framenumber", "index")
_RATES = ("fps", "framerate")
_NAMES = ("names", "blendShapeNames", "channels")
# A first `timestamp` later than this is the time of day, or since the device was started.
_LATEST_START = 60


def _is_frame(value: object) -> bool:
    record = folded(value)
    if not record.keys() & {*_TIMES, *_COUNTERS} and record.keys() & {*_RATES, "frames"}:
        return False  # the object around the frames
    weights = field(record, *_WEIGHTS)
    return isinstance(weights, dict | list) or any(
        key in arkit.HEADINGS or (len(key) > 1 and phones.viseme_named(key)) for key in record if _is_plain(record[key])
    )


def _is_plain(value: object) -> bool:
    return not isinstance(value, dict | list)


def _weights(document: Document, frame: Any, listed_names: Sequence[str], place: Place) -> tuple[Sequence[str], Any]:
    """Names and values: from an object, a list in the order of the file's names, or MediaPipe's scored categories."""
    if not isinstance(frame, dict):
        return listed_names, frame
    record = folded(frame)
    if not record.keys() & set(_WEIGHTS):
        names = [name for name in frame if heading(name) not in (*_TIMES, *_COUNTERS) and _is_plain(frame[name])]
        names = [name for name in names if heading(name) in arkit.HEADINGS or isinstance(frame[name], float)]
        return names, [frame[name] for name in names]
    weights = field(record, *_WEIGHTS) or []
    if isinstance(weights, dict):
        return list(weights), list(weights.values())
    if not isinstance(weights, list) or not weights:
        return listed_names, weights
    if "categories" in folded(weights[0]):  # the first of MediaPipe's faces
        weights = field(folded(weights[0]), "categories")
    if isinstance(weights, list) and all(isinstance(item, dict) for item in weights):
        items = [folded(item) for item in weights]
        names = [str(field(item, "categoryName", "name") or "") for item in items]
        return names, [field(item, "score", "value", "weight") for item in items]
    if not listed_names:
        raise document.error(place, Message("the weights have no names; list them under 'names'"))
    return listed_names, weights


def _times(document: Document, frames: Sequence[Entry], settings: Record) -> tuple[list[float], Sequence[Message]]:
    found = [(place, folded(frame)) for place, frame in frames]
    key = next((key for key in (*_TIMES, *_COUNTERS) if any(key in record for _, record in found)), None)
    counts = [
        document.number(record.get(key), place, key) if key else index for index, (place, record) in enumerate(found)
    ]
    if key not in _TIMES:
        fps, rate_notes = frame_rate(document, field(settings, *_RATES), "fps")
        return [count / fps for count in counts], rate_notes
    notes = []
    per_second = 1000 if key in _MILLISECONDS or units_by_step(counts) > 1 else 1
    if per_second > 1 and key not in _MILLISECONDS:
        notes.append(Message("{file}: '{field}' was read as milliseconds", file=document.name, field=key))
    start = min(counts) if key.startswith("timestamp") and min(counts) > _LATEST_START * per_second else 0
    return [(count - start) / per_second for count in counts], notes


def read(document: Document) -> Take | None:
    settings = folded(field(top(document), "metadata", "meta")) | top(document)
    names = field(settings, *_NAMES)
    names = [str(name) for name in names] if isinstance(names, list) else []
    if names and not settings.keys() & set(_TIMES):
        rows = field(settings, "frames", *_WEIGHTS)
        frames: list[Entry] = [
            (Message("entry {number}", number=number), row)
            for number, row in enumerate(rows if isinstance(rows, list) else (), 1)
        ]
    else:
        frames = entries(document, _is_frame)
    if not frames:
        return None
    times, notes = _times(document, frames, settings)
    timed = zip(times, frames, strict=True)
    return read_frames(
        document,
        (Frame(time, *_weights(document, frame, names, place), place) for time, (place, frame) in timed),
        notes,
    )
