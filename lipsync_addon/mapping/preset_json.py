"""Presets as JSON. Reading checks every field and names the one at fault."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ..core.face import FACE_ROWS
from ..core.messages import LipSyncError, Message
from ..core.visemes import MAX_WEIGHT
from .preset import (
    DRAWN_KINDS,
    KINDS,
    NUMBERED_KINDS,
    POSE,
    ROWS,
    SHAPE_KEY,
    SHEET_KINDS,
    BonePose,
    Preset,
    Signs,
    Target,
)
from .sheets import MAX_CELLS_ACROSS

VERSION = 3
MAX_CHARACTERS = 5_000_000
_MAX_NUMBER = 1_000_000


class _Field:
    """A value of the file with the path that leads to it."""

    def __init__(self, value: Any, path: str, source: str) -> None:
        self.value, self.path, self.source = value, path, source

    def fault(self, problem: Message) -> LipSyncError:
        return LipSyncError("{file}: {field} {problem}", file=self.source, field=self.path or "JSON", problem=problem)

    def child(self, key: str, default: object = None) -> "_Field":
        child = _Field(self.value.get(key, default), f"{self.path}.{key}".lstrip("."), self.source)
        if child.value is None:
            raise child.fault(Message("is missing"))
        return child

    def keys_among(self, known: Collection[str] | None = None) -> list[str]:
        if not isinstance(self.value, dict):
            raise self.fault(Message("must be a table of names and values"))
        for key in self.value:
            if known is not None and key not in known:
                raise self.child(key, "").fault(Message("is unknown: use one of {names}", names=", ".join(known)))
        return list(self.value)

    def entries(self) -> list["_Field"]:
        if not isinstance(self.value, list):
            raise self.fault(Message("must be a list"))
        return [_Field(value, f"{self.path}[{index}]", self.source) for index, value in enumerate(self.value)]

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.fault(Message("must be text"))
        return self.value

    def texts(self) -> tuple[str, ...]:
        return tuple(entry.text() for entry in self.entries())

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            raise self.fault(Message("must be true or false"))
        return self.value

    def number(self, limit: float = _MAX_NUMBER) -> float:
        if type(self.value) not in (int, float) or not -limit <= self.value <= limit:
            raise self.fault(Message("must be a number from -{limit:.0f} to {limit:.0f}", limit=limit))
        return float(self.value)

    def whole(self) -> int:
        if not self.number().is_integer():
            raise self.fault(Message("must be a whole number"))
        return int(self.value)

    def within(self, low: int, high: int) -> None:
        if not low <= self.whole() <= high:
            raise self.fault(Message("must be from {low} to {high}", low=low, high=high))

    def vector(self, size: int) -> tuple[float, ...]:
        if len(self.entries()) != size:
            raise self.fault(Message("must be a list of {count} numbers", count=size))
        return tuple(entry.number() for entry in self.entries())


def parse_preset(text: str, source: str, name: str = "") -> Preset:
    """The preset in `text`. `source` names it in errors, and `name` stands in where it has none."""
    if len(text) > MAX_CHARACTERS:
        raise LipSyncError("{file} is too large to be a preset", file=source)
    try:
        root = _Field(json.loads(text), "", source)
    except json.JSONDecodeError as error:
        raise LipSyncError(
            "{file}, line {line}, column {column}: not valid JSON", file=source, line=error.lineno, column=error.colno
        ) from error
    except (RecursionError, ValueError) as error:
        raise LipSyncError("{file} is too large to be a preset", file=source) from error
    root.keys_among()
    version = root.child("version")
    if not 1 <= version.whole() <= VERSION:
        raise version.fault(
            Message("is {found}, but this release reads up to {known}", found=version.value, known=VERSION)
        )
    root.keys_among(("version", "name", "description", "detect", "plays_movements", "visemes", "face"))
    visemes, face = root.child("visemes"), root.child("face", {})
    rows = {row.casefold(): row for row in ROWS}
    visemes.keys_among([*ROWS, *(key for key in visemes.keys_among() if key.casefold() in rows and key not in ROWS)])
    return Preset(
        root.child("name", name).text() or name,
        {rows[key.casefold()]: _mix(visemes.child(key)) for key in visemes.value},
        _signs(root.child("detect")) if "detect" in root.value else None,
        {row: _mix(face.child(row)) for row in face.keys_among(FACE_ROWS)},
        root.child("plays_movements", True).flag(),
    )


def _mix(mix: _Field) -> tuple[Target, ...]:
    if isinstance(mix.value, dict):
        return tuple(Target(name, weight=mix.child(name).number(MAX_WEIGHT)) for name in mix.value)
    return tuple(_target(entry) for entry in mix.entries())


def _target(entry: _Field) -> Target:
    entry.keys_among(list(Target.__dataclass_fields__))
    kind = entry.child("kind", SHAPE_KEY)
    if kind.text() not in KINDS:
        raise kind.fault(Message("is unknown: use one of {names}", names=", ".join(KINDS)))
    if "mouth_set" in entry.value and kind.value not in DRAWN_KINDS:
        raise entry.child("mouth_set", "").fault(Message("is only for drawings"))
    return Target(
        name=entry.child("name").text(),
        kind=kind.text(),
        weight=entry.child("weight", 1).number(MAX_WEIGHT),
        object=entry.child("object", "").text(),
        bone=entry.child("bone", "").text(),
        on_data=entry.child("on_data", False).flag(),
        value=entry.child("value").whole() if "value" in entry.value or kind.value in NUMBERED_KINDS else None,
        bones=tuple(map(_bone, entry.child("bones").entries())) if kind.value == POSE else (),
        node=entry.child("node", "").text(),
        grid=_grid(entry) if kind.value in SHEET_KINDS else (1, 1),
        mouth_set=entry.child("mouth_set", "").text(),
    )


def _grid(entry: _Field) -> tuple[int, int]:
    grid, cell = entry.child("grid"), entry.child("value")
    grid.vector(2)
    for side in grid.entries():
        side.within(1, MAX_CELLS_ACROSS)
    columns, rows = (side.whole() for side in grid.entries())
    cell.within(0, columns * rows - 1)
    return columns, rows


def _bone(entry: _Field) -> BonePose:
    entry.keys_among(BonePose._fields)
    vectors = {key: entry.child(key, list(rest)).vector(len(rest)) for key, rest in BonePose._field_defaults.items()}
    if max(map(abs, vectors["rotation"])) < 1e-6:
        raise entry.child("rotation").fault(Message("must not be all zeros"))
    return BonePose(entry.child("name").text(), **vectors)


def _signs(detect: _Field) -> Signs:
    detect.keys_among(list(Signs.__dataclass_fields__))
    spellings = detect.child("spellings", {})
    return Signs(
        at_least=detect.child("at_least", 1).whole(),
        needs=detect.child("needs", []).texts(),
        unless=detect.child("unless", []).texts(),
        rank=detect.child("rank", 0).whole(),
        partial=detect.child("partial", False).flag(),
        spellings={name: spellings.child(name).texts() for name in spellings.keys_among()},
    )


def dump_preset(preset: Preset) -> str:
    """The text that `parse_preset` reads back, with a line for each target."""
    head: dict[str, object] = {"version": VERSION, "name": preset.name}
    if preset.signs:
        head["detect"] = asdict(preset.signs)
    if not preset.plays_movements:
        head["plays_movements"] = False
    entries = [f'  "{key}": {_line(value)}' for key, value in head.items()]
    entries.append(_table("visemes", preset.visemes, ROWS))
    if preset.face:
        entries.append(_table("face", preset.face, FACE_ROWS))
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _table(name: str, mixes: Mapping[str, Sequence[Target]], order: Sequence[str]) -> str:
    rows = [
        f'    "{row}": [' + ",".join(f"\n      {_line(_fields(target))}" for target in mixes[row]) + "\n    ]"
        for row in order
        if row in mixes
    ]
    return "\n".join([f'  "{name}": {{', ",\n".join(rows), "  }"])


def _line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _fields(target: Target) -> dict[str, object]:
    defaults = vars(Target(""))
    fields = {key: value for key, value in vars(target).items() if key == "name" or value != defaults[key]}
    if target.kind in SHEET_KINDS:
        fields["grid"] = target.grid
    if target.kind == POSE:
        fields["bones"] = [bone._asdict() for bone in target.bones]
    return fields
