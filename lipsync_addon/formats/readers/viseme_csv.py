"""The viseme CSV (CRI LipSync's MPEG-4 curves), and any other table of weights under a time column."""

import re
from collections.abc import Sequence

from ...core.timeline import Take
from ..parsing.curve_table import channel_names, read_curves, timed_by
from ..parsing.document import Document
from ..parsing.phones import LABEL_HEADINGS
from ..parsing.table import Table, units_per_second

_TIME = re.compile(r"(time(code|stamp)?(in)?)?(m?s|m?secs?|(milli)?seconds)|time(code|stamp)?|t|時間|時刻|秒")
_COUNTERS = ("frame", "frames", "framecount", "framenumber", "フレーム")
_ROW_NUMBERS = ("index", "no", "row", "id", "unnamed0")


def _time_column(headings: Sequence[str]) -> int | None:
    """Audio2Face calls it `timeCode`. A short name such as `t` could be a shape, so it counts only in first place."""
    timed = [i for i, name in enumerate(headings) if _TIME.fullmatch(name) and (len(name) > 1 or i == 0)]
    counted = [i for i, name in enumerate(headings) if name in _COUNTERS]
    return next(iter(timed + counted), None)


def _is_header(headings: Sequence[str]) -> bool:
    named = [name for name in headings if name]
    lists_cues = len(named) == 2 and named[1] in LABEL_HEADINGS
    return len(named) > 1 and _time_column(headings) is not None and not lists_cues


def read(document: Document) -> Take | None:
    table = Table.find(document, _is_header)
    if table is None or (column := _time_column(table.headings)) is None:
        return None
    counts_frames = table.headings[column] in _COUNTERS
    per_second = document.frame_rate() if counts_frames else units_per_second(table.header[column])
    counters = [index for index, name in enumerate(table.headings) if name in _COUNTERS + _ROW_NUMBERS]
    return read_curves(table, timed_by(table, column, per_second), channel_names(table, [column, *counters]))
