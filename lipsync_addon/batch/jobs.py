"""The jobs file: a row for each bake, and a column for each of its options."""

import argparse
import difflib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.files import name_key, read_text
from ..core.messages import LipSyncError, Message
from ..formats.parsing.document import Document, doubt_about, excerpt, excerpts, plain, to_number
from ..formats.parsing.table import Table, heading
from .paths import from_folder

_FILES = ("blend", "source", "transcript", "output")
# With the words that spreadsheets save a ticked box as in other languages.
_YES = {"1", "x", "y", "yes", "on", "true", "wahr", "vrai", "verdadero", "vero", "waar", "はい", "○"}
_NO = {"0", "-", "n", "no", "off", "false", "falsch", "faux", "falso", "onwaar", "いいえ", "×"}


@dataclass(frozen=True)
class Job:
    row: int
    arguments: tuple[str, ...]  # of the `bake` command, with absolute paths
    files: dict[str, Path]  # by column
    character: str
    fault: Message | None = None  # why it cannot be run
    line_id: str = ""  # the same in every run, so that a row that is baked in place again moves its line

    @property
    def output(self) -> Path:
        return self.files["output"]

    @property
    def inputs(self) -> list[Path]:
        return [path for column, path in self.files.items() if column != "output"]

    @property
    def is_in_place(self) -> bool:
        return {"blend", "output"} <= self.files.keys() and name_key(self.files["blend"]) == name_key(self.output)


def read_jobs(path: Path, parser: argparse.ArgumentParser, blend: Path | None) -> tuple[list[Job], list[Message]]:
    """The jobs, and notes on the file. `parser` is that of `bake`; `blend` is for rows that name none."""
    document = Document(path, read_text(path))
    options = {heading(action.dest): action for action in parser._actions if action.dest != "help"}
    table = Table.find(document, lambda headings: len(options.keys() & set(headings)) > 1)
    if table is None or "output" not in table.headings:
        raise LipSyncError("{file} needs a header row such as blend,source,object,output", file=path.name)
    columns, ignored = {}, []
    for index, (cell, name) in enumerate(zip(table.header, table.headings, strict=True)):
        if name in table.headings[:index] and name in options:
            raise document.error(table.header_row, Message("two columns are named '{name}'", name=excerpt(cell)))
        if name in options:
            columns[index] = options[name]
        elif close := difflib.get_close_matches(name, options.keys() - set(table.headings), n=1, cutoff=0.8):
            cause = Message(
                "unknown column '{name}': did you mean '{option}'?", name=cell, option=options[close[0]].dest
            )
            raise document.error(table.header_row, cause)
        elif name:
            ignored.append(cell)
    jobs = [
        _job(table, row, cells, columns, parser, blend)
        for row, cells in table.rows()
        if any(plain(cell) for index, cell in enumerate(cells) if index in columns)
    ]
    if not jobs:
        raise LipSyncError("{file} has a header but no jobs", file=path.name)
    note = Message(
        "{file}: ignored columns that are not options of bake: {names}", file=path.name, names=excerpts(ignored)
    )
    return list(_with_line_ids(path, jobs)), [note] if ignored else []


def _with_line_ids(path: Path, jobs: Sequence[Job]) -> Iterator[Job]:
    """An id outlasts new rows, new options and a move of the whole folder.

    It names the output, since a line that comes in with another row's output is not this row's to move.
    """
    folder = path.absolute().parent.resolve()
    earlier: Counter[tuple[Path | None, str, Path]] = Counter()
    for job in jobs:
        output = job.files.get("output", folder)
        output = output.relative_to(folder) if output.is_relative_to(folder) else output
        alike = job.files.get("source"), job.character, output
        yield replace(job, line_id=f"{path.name}:{output.as_posix()}:{earlier[alike]}")
        earlier[alike] += 1


def _job(
    table: Table,
    row: int,
    cells: list[str],
    columns: dict[int, argparse.Action],
    parser: argparse.ArgumentParser,
    blend: Path | None,
) -> Job:
    folder = table.document.path.absolute().parent
    given = {
        option.dest: text for index, option in columns.items() if index < len(cells) and (text := cells[index].strip())
    }
    files = {"blend": blend} if blend else {}
    unreachable = []  # such a row still holds its place among the outputs
    for name, text in given.items():
        try:
            if name in _FILES or (name == "preset" and _names_a_file(folder, text)):
                files[name] = from_folder(folder, text)
        except LipSyncError as error:
            unreachable.append(error)
    given |= {name: str(path) for name, path in files.items()}
    try:
        if unreachable:
            raise unreachable[0]
        if any("\n" in text for text in given.values()):
            raise LipSyncError("A cell holds a line break: is a quotation mark not closed?")
        table.check_width(row, cells)
        arguments = [
            word
            for option in parser._actions
            if option.dest in given
            for word in _arguments(option, given[option.dest])
        ]
        parser.parse_args(arguments)
        if "blend" not in files:
            raise LipSyncError("No .blend file: name one in the column 'blend'")
    except LipSyncError as error:
        return Job(row, (), files, given.get("object", ""), error)
    return Job(row, tuple(arguments), files, given.get("object", ""))


def _arguments(option: argparse.Action, text: str) -> list[str]:
    if not option.option_strings:
        return [text]
    if option.nargs == 0:
        word = plain(text).casefold()
        if word not in _YES | _NO:
            raise LipSyncError("'{field}' must be yes or no, not '{text}'", field=option.dest, text=excerpt(text))
        return [option.option_strings[0]] if word in _YES else []
    is_numeric = option.type is not None and option.dest not in _FILES
    if is_numeric and (doubt := doubt_about(text)):
        raise doubt
    if is_numeric and (number := to_number(text)) is not None:
        text = f"{number:.15g}"
    elif option.choices:
        text = plain(text).lower()
    return [f"{option.option_strings[0]}={text}"]


def _names_a_file(folder: Path, preset: str) -> bool:
    return preset.lower().endswith(".json") or os.path.isfile(from_folder(folder, preset))  # noqa: PTH113  never raises
