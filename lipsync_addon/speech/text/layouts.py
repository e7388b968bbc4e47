"""Finds how a transcript is laid out, and gives its lines."""

import unicodedata

from .lines import Line
from .lyrics import is_head_or_chords, only_sung
from .markup import bracketed_name, by_speaker, with_stress_marks, without_directions
from .recognisers import read_json
from .screenplay import read_screenplay
from .subtitles import read_ass, read_cues, read_lrc, read_stamped, without_tags

_INVISIBLE = str.maketrans(dict.fromkeys("\xad\u200b\u200c\u200d\u2060\ufeff\ufe0f"))
_READERS = (read_ass, read_cues, read_lrc, read_stamped, read_screenplay)


def written_lines(text: str) -> list[Line]:
    """Without times, keys and a screenplay's action, but with all that was typed among the words."""
    lines = read_json(text.lstrip("\ufeff"))
    text = "" if lines else _plain(text)
    lines = lines or next(filter(None, (read(text) for read in _READERS)), [Line(text)])
    rows = (line._replace(text=row.strip()) for line in lines for row in without_tags(_plain(line.text)).splitlines())
    return [row for row in rows if row.text]


def spoken_lines(text: str) -> list[Line]:
    lines = _with_bracketed_names(written_lines(text))
    sung = only_sung([with_stress_marks(line.text) for line in lines])
    is_named = any(line.speaker for line in lines)
    lines = [line._replace(text=words) for line, words in zip(lines, sung, strict=True)]
    return [without_directions(line) for line in (lines if is_named else by_speaker(lines)) if line.text]


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.replace("´", "'"))
    return text.replace("\r\n", "\n").replace("\r", "\n").translate(_INVISIBLE)


def _with_bracketed_names(lines: list[Line]) -> list[Line]:
    """Square brackets also hold sounds. So without a colon, a name must open the text, and others must follow."""
    found = [bracketed_name(line.text) for line in lines]
    found = [
        ("", False, line.text) if is_head_or_chords(each[0]) and not each[1] else each
        for line, each in zip(lines, found, strict=True)
    ]
    names = [name for name, _, _ in found if name]
    has_colons = any(has_colon for _, has_colon, _ in found)
    if not has_colons and not (len(names) > max(1, len(lines) / 4) and any(name for name, _, _ in found[:2])):
        return lines
    named, speaker = [], ""
    for line, (name, _, rest) in zip(lines, found, strict=True):
        speaker = name or speaker
        named.append(line._replace(text=rest, speaker=speaker))
    return named
