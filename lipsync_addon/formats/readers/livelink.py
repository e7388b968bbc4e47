"""Live Link Face: ARKit weights stamped with the time of day."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...core import arkit
from ...core.messages import LipSyncError, Message
from ...core.timeline import Take
from ..parsing.curve_table import TimedRow, channel_names, read_curves
from ..parsing.document import Document, excerpt, plain, to_number
from ..parsing.table import Table

_TIMECODE = re.compile(r"(\d\d?):(\d\d):(\d\d)[:;](\d{1,3}(?:[.,]\d+)?)")
_RATES = (24, 25, 30, 48, 50, 60, 100, 120, 1000)
_USUAL_RATE = 60
_DAY = 86400


def read(document: Document) -> Take | None:
    table = Table.find(document, lambda headings: "timecode" in headings and len(headings) > 1)
    if table is None or not ("blendshapecount" in table.headings or _TIMECODE.search(document.head)):
        return None
    not_weights = [
        index
        for index, name in enumerate(table.headings)
        if name in ("timecode", "blendshapecount") or arkit.ROTATION.fullmatch(name)
    ]
    rows = list(_tracked_rows(table))
    take = read_curves(table, rows, channel_names(table, not_weights))
    if angles := {index: name for index, name in enumerate(table.headings) if arkit.ROTATION.fullmatch(name)}:
        with suppress(LipSyncError):  # a fault among the angles must not cost the mouth
            take = replace(take, angles=read_curves(table, rows, angles).curves)
    return take


def _stamp(table: Table, row: int, cells: list[str], column: int) -> tuple[int, float]:
    """The second of the day and the frame in it."""
    text = plain(cells[column]) if column < len(cells) else ""
    if not (match := _TIMECODE.fullmatch(text)):
        raise table.document.error(row, Message("'{text}' is not a timecode (HH:MM:SS:FF)", text=excerpt(text)))
    return int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3]), float(match[4].replace(",", "."))


def _tracked_rows(table: Table) -> Iterator[TimedRow]:
    headings = table.headings
    column = headings.index("timecode")
    count = headings.index("blendshapecount") if "blendshapecount" in headings else len(headings)
    stamps = [_stamp(table, row, cells, column) for row, cells in table.rows()]
    if not stamps:
        return
    # The file does not say how many frames a second has: see how high they count before the second turns.
    highest = max(frame for _, frame in stamps)
    turns = len({second for second, _ in stamps}) > 1
    rate = next(rate for rate in _RATES if rate > highest and (turns or rate >= _USUAL_RATE))
    first_second = stamps[0][0]
    times = [((second - first_second + _DAY // 2) % _DAY - _DAY // 2) + frame / rate for second, frame in stamps]
    start = min(times)
    for (row, cells), time in zip(table.rows(), times, strict=True):
        if count >= len(cells) or to_number(cells[count]) != 0:  # 0: the face was lost
            yield row, table.document.within_limit(time - start, row), cells
