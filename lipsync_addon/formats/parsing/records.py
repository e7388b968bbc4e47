"""Lists of JSON objects, wherever a script has put them and however it spelt their keys."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ...core.messages import LipSyncError, Message
from .document import Document, Place

Record = dict[str, Any]
Entry = tuple[Place, Any]

_DEEPEST_WRAPPER = 3
# Speech and faces move on within seconds, so a wider typical step is in a smaller unit.
_WIDEST_STEPS = ((5, 1), (50_000, 1000))
_TICKS = 10**7


@lru_cache(maxsize=1024)
def _fold(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.lower())


def folded(value: object) -> Record:
    """An object under keys in lower case and without separators. Any other value has no keys."""
    return {_fold(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def top(document: Document) -> Record:
    """The file's outermost object."""
    return folded(document.json[0][1]) if document.json else {}


def field(record: Record, *keys: str) -> Any:
    """The value under the first of the keys that has one."""
    return next((value for key in keys if (value := record.get(_fold(key))) is not None), None)


def records(document: Document, parent: Record, key: str) -> list[Record]:
    """The list of objects under `key`."""
    found = field(parent, key)
    if not isinstance(found, list) or not all(isinstance(record, dict) for record in found):
        raise LipSyncError("{file}: '{key}' must be a list of objects", file=document.name, key=key)
    return [folded(record) for record in found]


def amount(document: Document, record: Record, key: str, place: Place, default: float | None = None) -> float:
    """The number under `key`, which cannot be negative."""
    value = field(record, key)
    number = document.number(default if value is None else value, place, key)
    if number < 0:
        raise document.error(place, Message("'{field}' must not be negative", field=key))
    return number


def entries(document: Document, is_wanted: Callable[[Any], bool]) -> list[Entry]:
    """The first list that has a wanted item: the file's lines, the file itself, or a list inside an object."""
    if any(is_wanted(value) for _, value in document.json):
        return list(document.json)
    for found in zip(*(_lists(value, is_wanted, _DEEPEST_WRAPPER) for _, value in document.json), strict=False):
        items = (item for part in found for item in part)
        return [(Message("entry {number}", number=number), item) for number, item in enumerate(items, 1)]
    return []


def _lists(value: object, is_wanted: Callable[[Any], bool], depth: int) -> Iterator[list[Any]]:
    if isinstance(value, list) and any(map(is_wanted, value)):
        yield value
    elif isinstance(value, dict) and depth:
        for item in value.values():
            yield from _lists(item, is_wanted, depth - 1)


def units_by_step(times: Sequence[float]) -> int:
    """How many make a second, where times may be in seconds, milliseconds or ticks of 100 ns."""
    moments = np.unique(times) / 2  # halved, so that no difference overflows
    steps = np.sort(np.diff(moments)) if len(moments) > 1 else moments
    step = 2 * float(steps[(len(steps) - 1) // 2]) if len(steps) else 0
    return next((units for widest, units in _WIDEST_STEPS if step < widest), _TICKS)
