"""Rows and cells of text tables, as spreadsheets save them and people type them."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ...core.messages import Message
from .document import Document, lines, plain, to_seconds

Row = tuple[int, list[str]]  # the row's number in the file, and its cells

_DELIMITERS = ("\t", ";", ",", "|", " ")
_TITLE_LINES = 200
_NUMERIC_TITLES = 10
_UNITS_ROW = ("", "s", "sec", "seconds", "db", "01", "weight")
_UNIT = re.compile(r"[(\[]([^()\[\]]*)[)\]]$")


def heading(cell: str) -> str:
    """A column's name without case, punctuation or unit: `Tongue up (0-1)` is `tongueup`."""
    return re.sub(r"[\W_]", "", _UNIT.sub("", plain(cell))).casefold()


def columns_named(headings: Sequence[str], *choices: Sequence[str]) -> list[int]:
    """For each choice of names that is there, the column of the first."""
    found = (next((headings.index(name) for name in names if name in headings), None) for names in choices)
    return [column for column in found if column is not None]


def units_per_second(cell: str) -> float:
    """1000 for a column of milliseconds, else 1."""
    return 1000 if re.search(r"(?<![a-z])ms\b|msec|millis|timems|ミリ秒", plain(cell).casefold()) else 1


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = " ".join(line.split())
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error:
        return []


def is_comment(line: str) -> bool:
    """`#N/A`, `#12` and Blender's `//path` start like comments but are not."""
    return bool(re.match(r'\s*"?(//(?!\S)|```|#(?!\d|N/A|[A-Z/0]+[!?]|##+(?:[,;\t]\S)))', line))


@dataclass(frozen=True)
class Table:
    """A table under a header row, which titles may precede."""

    document: Document
    header: list[str]
    header_row: int
    delimiter: str

    @classmethod
    def find(cls, document: Document, is_header: Callable[[Sequence[str]], bool]) -> "Table | None":
        """The table whose headings satisfy `is_header`. Of several such rows above the numbers, the widest."""
        found: Table | None = None
        numeric_rows = 0
        filled = ((row, line) for row, line in enumerate(lines(document.text), 1) if line.strip(" \t\n,;"))
        for row, line in islice(filled, _TITLE_LINES):
            splits = [(mark, _split(line, mark)) for mark in _DELIMITERS if mark in line]
            for delimiter, cells in splits:
                numbers = sum(to_seconds(cell) is not None for cell in cells)
                if numbers > 1 and 2 * numbers > sum(map(bool, cells)):
                    if found and delimiter == found.delimiter and (delimiter != " " or numbers == len(found.header)):
                        return found
                    numeric_rows += 1
                elif 2 * numbers < sum(map(bool, cells)) and is_header([heading(cell) for cell in cells]):
                    table = cls(document, cells, row, delimiter)
                    found = max(found or table, table, key=cls._rank)
                    break
            if numeric_rows > _NUMERIC_TITLES:
                break
        return found if found and found.delimiter != " " else None

    def _rank(self) -> tuple[bool, int]:
        # Any sentence splits at spaces, so that is the last resort, and needs a full row of numbers below.
        return self.delimiter != " ", sum(map(bool, self.header))

    @cached_property
    def headings(self) -> list[str]:
        return [heading(cell) for cell in self.header]

    def rows(self) -> Iterator[Row]:
        """The rows under the header, but for empty ones, comments, units and repeats of the header."""
        body: Iterator[str] = islice(lines(self.document.text), self.header_row, None)
        if self.delimiter == " ":
            body = (" ".join(line.split()) for line in body)
        reader = csv.reader(body, delimiter=self.delimiter, skipinitialspace=True)
        row = self.header_row + 1
        try:
            for cells in reader:
                if cells and (cells[0][:1].isdigit() or not self._is_filler(row, cells)):
                    yield row, cells
                row = self.header_row + reader.line_num + 1
        except csv.Error as error:
            raise self.document.error(row, Message("a quotation mark is never closed")) from error

    def _is_filler(self, row: int, cells: Sequence[str]) -> bool:
        if is_comment(cells[0]) or not any(map(plain, cells)):
            return True
        if row == self.header_row + 1 and all(re.sub(r"\W", "", cell.lower()) in _UNITS_ROW for cell in cells):
            return "%" not in "".join(cells)
        return len(cells) > 1 and all(heading(cell) == name for cell, name in zip(cells, self.headings, strict=False))

    def check_width(self, row: int, cells: Sequence[str], *needed: int) -> None:
        if len(cells) <= max(needed, default=-1):
            raise self.document.cut_short(row)
        if len(cells) > len(self.header) and any(map(plain, cells[len(self.header) :])):
            cause = Message(
                "{count} cells under {columns} headings; put quotation marks around a cell that holds a comma",
                count=len(cells),
                columns=len(self.header),
            )
            raise self.document.error(row, cause)


def timed_cells(line: str) -> list[str]:
    """The cells of a line that starts with a time, else none."""
    for delimiter in (";", "|", " ", ","):
        if delimiter == " " or delimiter in line:
            cells = [cell for cell in _split(line, delimiter) if cell]
            if len(cells) > 1 and to_seconds(cells[0]) is not None:
                return cells
    return []


def typical_row(document: Document) -> list[str]:
    """The cells of a typical row of a list without a header."""
    rows = [cells for line in lines(document.head) if (cells := timed_cells(line))]
    return rows[len(rows) // 2] if rows else []


def timed_rows(document: Document, times: int, is_label: Callable[[str], bool]) -> Iterator[Row]:
    """The rows of a list whose lines hold `times` times and then a label. Titles above it are passed over."""
    started = False
    for row, line in enumerate(lines(document.text), 1):
        # Audacity puts a label's frequency range on a line that starts with a backslash; HTK ends with a point.
        if not plain(line).strip(' \t,;|."') or is_comment(line) or line.startswith("\\"):
            continue
        timed = timed_cells(line)
        cells = timed or [cell for cell in re.split(r'[\s;|"]+|,(?!\d)', line) if cell]
        labelled = not started and len(cells) > 1 and is_label(cells[-1])
        if timed and all(to_seconds(cell) is not None for cell in cells[:times]):
            if started := started or labelled or times > 1 or len(cells) == 2:
                yield row, cells
        elif started or (labelled and ("\t" in line or re.search(r"\d[.,]\d|\d{5}", line))):
            yield row, cells  # at fault: its reader names the cause
