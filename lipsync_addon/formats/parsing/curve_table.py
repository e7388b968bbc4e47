"""From the rows of any table of weights over time to Curves."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from ...core.arrays import Floats
from ...core.messages import LipSyncError, Message
from ...core.timeline import Curves, Take
from ...core.visemes import SILENT_DB, TONGUE_UP, VISEMES, VOLUME, VOWELS
from .document import Document, Place, doubt_about, excerpt, excerpts, plain, to_number
from .phones import viseme_named
from .table import Table, heading

TimedRow = tuple[int, float, list[str]]  # row number, seconds, cells

_OTHER_NAMES = {"vol": VOLUME, "volume": VOLUME, "tongueup": TONGUE_UP}
_FIVE_VOWELS = ("aeiou", "あえいおう")


def channels_named(names: Sequence[str]) -> list[str]:
    """The channel that each of a file's names for its weights feeds."""
    headings, known = [heading(name) for name in names], dict(_OTHER_NAMES)
    for letters in _FIVE_VOWELS:
        if set(letters) <= set(headings):  # alone, `A` could be Rhubarb's closed mouth
            known.update(zip(letters, VOWELS, strict=True))
    return [
        known.get(bare) or viseme_named(bare) or re.sub(r"(?i)^(blendshapes\.|')", "", name.strip())
        for name, bare in zip(names, headings, strict=True)
    ]


def add_channel(document: Document, channels: dict[str, Floats], name: str, curve: Floats, place: Place) -> None:
    if not np.array_equal(channels.setdefault(name, curve), curve):
        raise document.error(place, Message("two columns are named '{name}'", name=excerpt(name)))


def channel_names(table: Table, skip: Iterable[int]) -> dict[int, str]:
    """The channel that each named column feeds."""
    skipped = set(skip)
    named = enumerate(channels_named(table.header))
    return {index: name for index, name in named if table.headings[index] and index not in skipped}


def timed_by(table: Table, column: int, per_second: float) -> Iterator[TimedRow]:
    """Each row with the time in its `column`. Remarks under the last row are passed over."""
    remark: tuple[int, str] | None = None
    previous = -math.inf
    document, field = table.document, table.header[column]
    for row, cells in table.rows():
        if not cells[0][:1].isdigit() and all(to_number(cell) is None for cell in cells):
            filled = [cell for cell in cells if plain(cell)]
            if len(filled) == 1 and len(filled[0].split()) > 1:
                remark = remark or (row, filled[0])
                continue
        if remark:
            raise document.not_a_number(remark[1], remark[0], field)
        if column >= len(cells):
            raise document.cut_short(row)
        seconds = document.seconds(cells[column], row, field, per_second)
        if per_second != 1 and seconds < previous and (doubt := doubt_about(cells[column])):
            raise document.error(row, doubt)
        previous = seconds
        yield row, seconds, cells


def read_curves(table: Table, rows: Iterable[TimedRow], names: Mapping[int, str]) -> Take:
    """The columns in `names` as curves. Rows may be in any order; of two at one time the later counts."""
    document, columns = table.document, list(names)
    times, numbers, values = array("d"), array("q"), array("d")
    faults: dict[int, LipSyncError] = {}
    written: set[int] = set()  # of the columns with faults, those that hold something
    for row, seconds, cells in rows:
        table.check_width(row, cells)
        try:
            weights = [float(cells[column].replace(",", ".")) for column in columns]
        except (ValueError, IndexError):
            weights = [math.nan]
        if not math.isfinite(sum(weights)):
            weights = [_careful_number(table, row, cells, column, names[column], faults) for column in columns]
            written.update(column for column in faults if column >= len(cells) or cells[column].strip())
        times.append(seconds)
        numbers.append(row)
        values.extend(weights)
    if not times:
        raise LipSyncError("{file} has a header but no rows of numbers", file=document.name)

    channels: dict[str, Floats] = {}
    ignored = []
    for column, curve in zip(columns, np.frombuffer(values).reshape(len(times), len(columns)).T, strict=True):
        name = names[column]
        if column in faults:
            expected = name in (*VISEMES, VOLUME, TONGUE_UP)
            gaps = np.isnan(curve)
            if 2 * gaps.sum() <= len(curve) or (expected and (column in written or not gaps.all())):
                raise faults[column]
            ignored.append(name)
            continue
        if name in VISEMES:
            document.check_weight(curve[peak := int(np.abs(curve).argmax())], numbers[peak], name)
        add_channel(document, channels, name, curve, table.header_row)
    if not channels.keys() - {VOLUME}:
        raise next(iter(faults.values()), LipSyncError("{file} has no column of weights", file=document.name))

    moments, from_end = np.unique(np.frombuffer(times)[::-1], return_index=True)
    curves = Curves(moments, {name: curve[::-1][from_end] for name, curve in channels.items()})
    notes = []
    if ignored:
        notes.append(
            Message("{file}: ignored columns without numbers: {names}", file=document.name, names=excerpts(ignored))
        )
    if len(moments) < len(times):
        notes.append(Message("{file}: some times repeat; the last row of each was used", file=document.name))
    return Take(curves=curves, notes=tuple(notes))


def _careful_number(
    table: Table, row: int, cells: Sequence[str], column: int, name: str, faults: dict[int, LipSyncError]
) -> float:
    """The cell's number, or NaN with the column's first fault recorded: a column of remarks is no error."""
    text = cells[column] if column < len(cells) else ""
    if name == VOLUME:
        text = plain(text).lower().removesuffix("db")
        if text.strip() in ("-inf", "-infinity"):
            return SILENT_DB
    number = to_number(text)
    if number is None and column not in faults:
        document = table.document
        missing = column >= len(cells)
        faults[column] = document.cut_short(row) if missing else document.not_a_number(cells[column], row, name)
    return math.nan if number is None else number
