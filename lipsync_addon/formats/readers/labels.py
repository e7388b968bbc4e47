"""Lists of start, end and label: Audacity's labels, and the .lab of HTK, Open JTalk, Julius, VOICEVOX and NEUTRINO."""

import re
from collections.abc import Iterator, Sequence

from ...core.messages import LipSyncError
from ...core.timeline import MAX_SECONDS, Take
from ..parsing import phones
from ..parsing.document import Document, to_number, to_seconds
from ..parsing.segments import LAST_HOLD, Segment, known_share, to_take, until_next
from ..parsing.table import Row, Table, columns_named, timed_rows, typical_row, units_per_second

_ALPHABETS = (
    phones.visemes,
    phones.japanese,
    phones.arpabet,
    phones.ipa,
    phones.rhubarb,
    phones.preston_blair,
    phones.sampa,
)
_HTK_UNITS = 10**7
_IN_CONTEXT = re.compile(r"[^-+]*-([^-+]+)(?:\+.*)?|([^-+]+)\+.+")
_STARTS = ("start", "starttime", "begin", "tmin", "xmin", "onset", "from", "startms")
_ENDS = ("end", "endtime", "stop", "tmax", "xmax", "offset", "to", "endms")
_LENGTHS = ("duration", "length", "dur")


def _phone(label: str) -> str:
    """The phone of a full-context label, and without the number of its state."""
    match = _IN_CONTEXT.fullmatch(label)
    return (match[1] or match[2]) if match else re.sub(r"\[\d+\]$", "", label)


def _is_label(label: str) -> bool:
    return phones.is_pause(label) or known_share([_phone(label)], _ALPHABETS) > 0


def _columns(headings: Sequence[str]) -> list[int]:
    """Where a header has the start, the end and the label; fewer than three if it is no such header."""
    return columns_named(headings, _STARTS, _ENDS + _LENGTHS, phones.LABEL_HEADINGS)


def read_headed(document: Document) -> Take | None:
    """The same list kept in a spreadsheet, its columns named."""
    table = Table.find(document, lambda headings: len(_columns(headings)) == 3)
    return to_take(document, _points_held(list(_headed_segments(table))), _ALPHABETS) if table else None


def read(document: Document) -> Take | None:
    typical = typical_row(document)
    if len(typical) < 2 or to_seconds(typical[1]) is None:
        words = document.head.split()
        if words and (document.suffix == ".lab" or known_share(map(_phone, words), _ALPHABETS) == 1) and not typical:
            raise LipSyncError("{file} has labels but no times: align it to the sound first", file=document.name)
        return None
    if len(typical) > 2 and to_number(typical[2]) is not None:
        return None  # a table of numbers
    rows = list(timed_rows(document, 2, _is_label))
    per_second = _units(document, rows)
    segments = []
    for row, cells in rows:
        if len(cells) < 2 and to_seconds(cells[0]) is not None:
            raise document.cut_short(row)
        start = document.seconds(cells[0], row, "start", per_second)
        end = document.seconds(cells[1], row, "end", per_second)
        words = [word for word in cells[2:] if to_number(word) is None] or cells[2:]  # HTK may add a score
        if not words and row == rows[-1][0] and not document.text.endswith("\n"):
            raise document.cut_short(row)
        label = words[0] if words and per_second != 1 else " ".join(words)
        segments.append(Segment(start, end, _phone(label), row))
    return to_take(document, _points_held(segments), _ALPHABETS)


def _headed_segments(table: Table) -> Iterator[Segment]:
    document, columns = table.document, _columns(table.headings)
    for row, cells in table.rows():
        table.check_width(row, cells, *columns[:2])
        start, end = (
            document.seconds(cells[column], row, table.header[column], units_per_second(table.header[column]))
            for column in columns[:2]
        )
        if table.headings[columns[1]] in _LENGTHS:
            end = document.within_limit(start + end, row)
        yield Segment(start, end, _phone(cells[columns[2]].strip()) if columns[2] < len(cells) else "", row)


def _units(document: Document, rows: Sequence[Row]) -> float:
    """How many of the file's units make a second: it counts either seconds or 100 ns."""
    spans = [[time for cell in cells[:2] if (time := to_number(cell)) is not None] for _, cells in rows]
    times = [time for span in spans for time in span]
    if not times or not all(time.is_integer() for time in times):
        return 1
    if max(times) >= _HTK_UNITS / 10 or (document.suffix == ".lab" and max(times) > MAX_SECONDS):
        return _HTK_UNITS
    if len(spans) > 2 and all(len(span) == 2 and span[1] - span[0] >= 10 for span in spans):
        raise LipSyncError(
            "{file}: the times are too far apart to be seconds; write them in seconds", file=document.name
        )
    return 1


def _points_held(segments: list[Segment]) -> list[Segment]:
    """In a file of point labels, each lasts until the next. Among regions, one is held briefly."""
    if all(segment.start == segment.end for segment in segments):
        return until_next((segment.start, segment.label, segment.place) for segment in segments)
    ordered = sorted(segments, key=lambda segment: segment[:2])
    following = [segment.start for segment in ordered[1:]] + [MAX_SECONDS]
    return [
        segment._replace(end=min(next_start, segment.start + LAST_HOLD)) if segment.start == segment.end else segment
        for segment, next_start in zip(ordered, following, strict=True)
    ]
