"""A timing file being read: its text, its numbers, and errors that say where they are."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from ...core.messages import LipSyncError, Message, listed
from ...core.timeline import MAX_HOURS, MAX_SECONDS
from ...core.visemes import MAX_WEIGHT

T = TypeVar("T")
Place = int | Message  # a row, or a description where the format has no rows

_HEAD_LINES = 200
_HEAD_WIDTH = 100_000
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.' ’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):(\d\d?(?:[.,]\d+)?)")
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]++|(?://|```|#)[^\n]*+)*+")
_JSON_START = re.compile(r"""(?m)^[ \t]*(?:\{\s*(?:["'}]|\w+\s*:\s*["'\d\[{])|\[\s*[{\["\]]|\[\s*[-\d.e]+\s*,)""")
_DECODER = json.JSONDecoder(parse_int=float)
_WITH_UNIT = re.compile(r"(.*\d) ?(ms|s|sec)")


def lines(text: str) -> Iterator[str]:
    """The lines with their ends, one at a time, so that a long file is not held twice."""
    return (match[0] for match in _LINE.finditer(text))


def plain(text: str) -> str:
    """Full-width letters as ordinary ones, without the padding and invisible marks that pasting leaves."""
    return unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("\ufeff", "").strip()


def excerpt(value: object) -> str:
    text = "".join(letter if letter.isprintable() else "?" for letter in " ".join(str(value)[:200].split()))
    return text if len(text) <= 40 else text[:40] + "…"


def excerpts(names: Iterable[str]) -> str:
    return listed(map(excerpt, names), most=12)


def to_number(text: str) -> float | None:
    """A finite number as typed anywhere in the world. A lone comma or point is the decimal mark."""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        text = plain(text).replace("−", "-").replace("–", "-").removeprefix("'")
        scale = 100 if text.endswith("%") else 1
        text = text.removesuffix("%").rstrip()
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        try:
            number = float(text.replace(",", ".")) / scale
        except ValueError:
            return None
    return number if math.isfinite(number) else None


def doubt_about(text: str) -> LipSyncError | None:
    """For a count of frames or milliseconds, where `1,200` may as well be more than a thousand as less than two."""
    if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", text.strip()):
        return LipSyncError("'{text}' is ambiguous: write it with no thousands mark, or with two decimals", text=text)
    return None


def to_seconds(text: str, per_second: float = 1) -> float | None:
    """A time: a count of `per_second` units, a number with `s` or `ms`, or `[h:]m:s`."""
    if (number := to_number(text)) is not None:
        return number / per_second
    text = plain(text)
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))
    if (unit := _WITH_UNIT.fullmatch(text)) and (number := to_number(unit[1])) is not None:
        return number / (1000 if unit[2] == "ms" else 1)
    return None


@dataclass(frozen=True)
class Document:
    path: Path
    text: str
    fps: float | None = None
    voice: str | None = None

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def head(self) -> str:
        """Enough of the beginning to tell the format by."""
        return "".join(line[:_HEAD_WIDTH] for line in islice(lines(self.text.lstrip()), _HEAD_LINES))

    def error(self, place: Place, cause: Message) -> LipSyncError:
        where = Message("row {row}", row=place) if isinstance(place, int) else place
        return LipSyncError("{file}, {place}: {cause}", file=self.name, place=where, cause=cause)

    def cut_short(self, place: Place) -> LipSyncError:
        return self.error(place, Message("it ends too early; the file may be cut short"))

    def not_a_number(self, value: object, place: Place, field: object) -> LipSyncError:
        if value is None or not str(value).strip():
            return self.error(place, Message("'{field}' is empty, but needs a number", field=field))
        return self.error(place, Message("'{field}' must be a number, not '{text}'", field=field, text=excerpt(value)))

    def number(self, value: object, place: Place, field: object) -> float:
        number = to_number(str(value))
        if number is None:
            raise self.not_a_number(value, place, field)
        return number

    def seconds(self, value: object, place: Place, field: object, per_second: float = 1) -> float:
        seconds = to_seconds(str(value), per_second)
        if seconds is None:
            raise self.not_a_number(value, place, field)
        return self.within_limit(seconds, place)

    def within_limit(self, seconds: float, place: Place) -> float:
        if not abs(seconds) <= MAX_SECONDS:
            cause = Message(
                "the time {time} s is past the limit of {hours} hours", time=f"{seconds:g}", hours=MAX_HOURS
            )
            raise self.error(place, cause)
        return seconds

    def above_zero(self, number: float, place: Place, field: str) -> float:
        if number <= 0:
            raise self.error(place, Message("'{field}' must be above 0", field=field))
        return number

    def check_weight(self, weight: float, place: Place, field: str) -> None:
        if not abs(weight) <= MAX_WEIGHT:
            cause = Message("'{field}' is {value}, but weights go from 0 to 1", field=field, value=f"{weight:g}")
            raise self.error(place, cause)

    def mouth_shape(self, value: object, place: Place, may_be_blank: bool = False) -> str:
        if not isinstance(value, str) or not (may_be_blank or value.strip()):
            raise self.error(place, Message("the mouth shape is missing"))
        return value

    def frame_rate(self) -> float:
        if self.fps is None or not 0 < self.fps < math.inf:
            raise LipSyncError("{file} counts frames but holds no frame rate: give one as fps", file=self.name)
        return self.fps

    def chosen_voice(self, names: Sequence[str]) -> str:
        """Which of the file's speakers to read."""
        if not self.voice:
            if len(names) == 1:
                return names[0]
            raise LipSyncError(
                "{file} has several voices: choose one of {names}", file=self.name, names=excerpts(names)
            )
        for spelling in (str, lambda name: plain(name).casefold()):
            for name in names:
                if spelling(name) == spelling(self.voice):
                    return name
        raise LipSyncError(
            "{file} has no voice '{voice}': it has {names}", file=self.name, voice=self.voice, names=excerpts(names)
        )

    def stated_rate(self, value: object, place: Place, field: str) -> float:
        fps = self.number(value, place, field)
        if fps < 1:
            raise self.error(place, Message("the frame rate must be at least 1"))
        return fps

    @cached_property
    def json(self) -> list[tuple[int, Any]]:
        """Each JSON value in the file with its row; none if the file is not JSON. Every number is a float."""
        start = _after_gap(self.text, 0)
        return list(self._json_values()) if _JSON_START.search(self.text[start : start + 1000]) else []

    def _json_values(self) -> Iterator[tuple[int, Any]]:
        row, counted, end = 1, 0, 0
        while (start := _after_gap(self.text, end)) < len(self.text):
            row += self.text.count("\n", counted, start)
            counted = start
            try:
                value, end = _DECODER.raw_decode(self.text, start)
            except json.JSONDecodeError as error:
                if error.pos >= len(self.text.rstrip()):
                    raise self.cut_short(error.lineno) from error
                raise self.error(error.lineno, Message("broken JSON ({cause})", cause=error.msg)) from error
            except RecursionError as error:
                raise self.error(row, Message("the JSON is nested too deeply")) from error
            yield row, value

    def inner_json(self, text: str, place: Place) -> Any:
        """JSON that the file holds as a string."""
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError as error:
            raise self.error(place, Message("broken JSON ({cause})", cause=error.msg)) from error
        except RecursionError as error:
            raise self.error(place, Message("the JSON is nested too deeply")) from error


def _after_gap(text: str, start: int) -> int:
    gap = _BETWEEN_VALUES.match(text, start)
    return gap.end() if gap else start


def by_name(pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    """What each speaker says. A name that repeats is numbered."""
    counts, found = Counter[str](), {}
    for name, said in pairs:
        counts[name] += 1
        found[name if counts[name] == 1 else f"{name} ({counts[name]})"] = said
    return found
