"""The words, times and speakers in the JSON of a speech recogniser or a synthetic voice."""

import html
import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from statistics import median
from typing import Any

from .lines import Line
from .tokens import HAN, KANA

# Keys are in lower case and without underscores. Of each row, the first that an object has counts.
_PARTS = (
    "utterances", "segments", "monologues", "chunks", "transcription", "phrases", "results", "channels", "words",
    "items", "elements", "alignment", "result", "retval",
)  # fmt: skip
_TEXTS = ("punctuatedword", "punct", "word", "text", "content", "transcript", "body", "value", "name")
_STARTS = ("start", "starttime", "startoffset", "offsetmilliseconds", "time", "ts", "from")
_ENDS = ("end", "endtime", "endoffset", "endts", "to")
_SPEAKERS = ("speaker", "speakerid", "speakerlabel", "speakertag")
_START = re.compile(r"\s*(?:(?:```|//|#).*\n\s*)*(?=[{\[])")  # after any comments, or the fence of a pasted block
_LONGEST_GAP = 0.5  # seconds within a line
_SPACE_WITHIN_WORDS = re.compile(rf"(?<=[{HAN}{KANA}ー]) (?=[{HAN}{KANA}ー])| (?=[.,?!。、])")


def read_json(text: str) -> list[Line]:
    """None for another kind of text."""
    if not (start := _START.match(text)):
        return []
    try:
        value, _ = json.JSONDecoder(parse_int=float).raw_decode(re.sub(r",(?=\s*[]}])", "", text[start.end() :]))
        found = list(_said(value, ""))
    except (ValueError, RecursionError):
        return []
    # Google gives all the words again once it knows their speakers.
    again = [place for place, each in enumerate(found) if (each.text, each.start) == (found[0].text, found[0].start)]
    found = found[again[-1] :] if found and found[0].start < math.inf else found
    paces = [(each.end - each.start) / len(each.text) for each in found if each.start < each.end < math.inf]
    if paces and median(paces) > 5:  # no letter takes seconds, so these are milliseconds
        found = [each._replace(start=each.start / 1000, end=each.end / 1000) for each in found]
    groups: list[list[Line]] = []
    for each in found:
        last = groups[-1][-1] if groups else None
        if each.text in ".,?!" and last:
            groups[-1][-1] = last._replace(text=last.text + each.text)
        elif last and last.speaker == each.speaker and _goes_on(last, each):
            groups[-1].append(each)
        else:
            groups.append([each])
    return [_joined(group) for group in groups]


def _goes_on(last: Line, following: Line) -> bool:
    has_gap = last.end + _LONGEST_GAP < following.start < math.inf
    return not (has_gap or " " in last.text or last.text.endswith(tuple(".?!。")))


def _joined(words: list[Line]) -> Line:
    timed = [word for word in words if word.start < math.inf] or words
    text = _SPACE_WITHIN_WORDS.sub("", " ".join(word.text for word in words))
    return Line(html.unescape(text), words[0].speaker, timed[0].start, timed[-1].end)


def _said(value: Any, speaker: str) -> Iterator[Line]:
    """Each phrase, or its words if it has no time or several speakers."""
    if isinstance(value, list):
        for item in value:
            yield from _said(item, speaker)
    if not isinstance(value, dict):
        return
    record = {key.lower().replace("_", ""): item for key, item in value.items() if item not in (None, "", [])}
    if isinstance(best := record.get("alternatives"), list) and isinstance(best[0], dict):
        record |= best[0]
    named = _first(record, _SPEAKERS, (str, float))
    speaker = f"Speaker {named:g}" if isinstance(named, float) else (named or speaker).strip()
    if "characters" in record:
        yield from _spelt(record)
        return
    times = record.get("offsets") or record.get("timestamp") or record  # whisper.cpp's, and Hugging Face's
    times = dict(zip(("start", "end"), times, strict=False)) if isinstance(times, list) else times
    start, end = (_seconds(_first(times if isinstance(times, dict) else record, keys)) for keys in (_STARTS, _ENDS))
    end = min(end, start + _seconds(record.get("duration")))
    inner = _first(record, _PARTS, (list, dict))
    parts = list(_said(inner, speaker))
    words = (_first(record, _TEXTS if start < math.inf else _TEXTS[:-1], (str,)) or "").strip()
    speakers = {part.speaker for part in parts}
    if parts and not (words and start < math.inf and len(speakers) == 1):
        yield from parts
    elif words and record.get("type") not in ("audio_event", "viseme", "sentence", "ssml"):
        yield Line(words, speakers.pop() if parts else speaker, start, end)


def _spelt(record: dict[str, Any]) -> Iterator[Line]:
    """ElevenLabs times each character."""
    columns = [record.get(f"character{key}") for key in ("s", "starttimesseconds", "endtimesseconds")]
    rows = list(zip(*(column if isinstance(column, list) else [] for column in columns), strict=False))
    for word in re.finditer(r"\S+", "".join(str(row[0])[:1] or " " for row in rows)):
        yield Line(word[0], "", _seconds(rows[word.start()][1]), _seconds(rows[word.end() - 1][2]))


def _first(record: dict[str, Any], keys: tuple[str, ...], kinds: tuple[type, ...] = (object,)) -> Any:
    return next((record[key] for key in keys if key in record and isinstance(record[key], kinds)), None)


def _seconds(value: Any) -> float:
    """From 1.5, "1.5", "1.5s" or {"seconds": "1", "nanos": 500000000}. Anything else is no time."""
    if isinstance(value, dict):
        return _seconds(value.get("seconds", 0)) + _seconds(value.get("nanos", 0)) / 1e9
    with suppress(ValueError):
        if (seconds := float(str(value).removesuffix("s"))) >= 0:
            return seconds
    return math.inf
