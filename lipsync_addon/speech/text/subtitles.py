"""The lines of subtitles, timed lyrics and time-stamped interviews. Each reader gives none for another kind of text."""

import html
import math
import re
from itertools import groupby

from .lines import NAME, Line, is_capitalised

_CLOCK = r"\d{1,3}(?::\d\d?){1,3}(?:[.,]\d{1,3})?"
_TAGS = re.compile(rf"</?\w+(?:\.[\w.-]+)?>|<(?:v|font|lang)[ .][^<>\n]*>|<{_CLOCK}>|\{{\\[^{{}}\n]*\}}")
# As in SRT and WebVTT, in Whisper's log, and in SBV.
_CUE_TIMES = re.compile(
    rf"(?m)(?:^ *\d+ *\n)?^ *({_CLOCK}) *--?> *({_CLOCK}).*|\[({_CLOCK}) --?> ({_CLOCK})\]"
    r"|^(\d:\d\d:\d\d\.\d+),(\d:\d\d:\d\d\.\d+) *$"
)
_VTT_NOTES_AND_NAMES = re.compile(r"(?<=\n\n)(?:(?:NOTE|STYLE|REGION)\b.*(?:\n.+)*|.+(?=\n[\d:.]+ --> ))")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? ([^<>\n]*)>")
_ASS_LINE = re.compile(rf"(?m)^Dialogue:[^,\n]*, ?({_CLOCK}), ?({_CLOCK}),[^,\n]*,([^,\n]*),(?:[^,\n]*,){{4}}(.*)")
_LRC_TIME = re.compile(r"\[(\d{1,3}):(\d\d?)(?:[.:,](\d{1,3}))?\]")
_LRC_START = re.compile(rf"\W??(?:{_LRC_TIME.pattern}\s*){{1,50}}")
_LRC_TAG = re.compile(r"(?i)\[(?:[a-z_]{1,12}|#):[^\[\]\n]*\]")
_STAMP = rf"[(\[]?({_CLOCK})[)\]]?"
_STAMPED = re.compile(rf"(?m)^ *(?:({NAME}):?\s{{1,9}}{_STAMP}|{_STAMP}(?:[ \t-]{{1,9}}({NAME}))?):?[ \t]*$")


def without_tags(text: str) -> str:
    return _TAGS.sub("", text)


def _seconds(clock: str) -> float:
    parts = clock.replace(",", ".").split(":")[:3]  # a fourth counts frames
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(parts)))


def _until_next(lines: list[Line]) -> list[Line]:
    ends = [line.start for line in lines[1:]] + [math.inf]
    return [line._replace(end=end) for line, end in zip(lines, ends, strict=False)]


def read_cues(text: str) -> list[Line]:
    if text.lstrip().startswith("WEBVTT"):
        text = _VTT_NOTES_AND_NAMES.sub("", text)
    cues = list(_CUE_TIMES.finditer(text))
    rolls = "><c>" in text  # YouTube's captions show each line again above the next
    lines: list[Line] = []
    for cue, stop in zip(cues, [cue.start() for cue in cues[1:]] + [len(text)], strict=False):
        start, end = (_seconds(clock) for clock in cue.groups() if clock)
        parts = ["", *_VOICE.split(text[cue.end() : stop])]
        for speaker, speech in zip(parts[::2], parts[1::2], strict=True):
            for row in speech.splitlines():
                words = html.unescape(without_tags(row)).strip()
                if words and not (rolls and lines and lines[-1].text == words == html.unescape(row).strip()):
                    lines.append(Line(words, html.unescape(speaker).strip(), start, end))
    return lines


def read_ass(text: str) -> list[Line]:
    """Its lines may be in any order, and a line with effects is there once for each layer. \\p1 starts a drawing."""
    lines = (
        Line(re.sub(r"\\[Nnh]", " ", re.sub(r"\{[^{}]*\}", "", words)), name.strip(), _seconds(start), _seconds(end))
        for start, end, name, words in _ASS_LINE.findall(text)
        if not re.search(r"\\p[1-9]", words)
    )
    return sorted(dict.fromkeys(lines), key=lambda line: line.start)


def read_lrc(text: str) -> list[Line]:
    """As they are sung: a chorus is written once, after all of its times."""
    if not _LRC_TIME.search(text):
        return []
    lines: list[Line] = []
    times, stamped = [0.0], []
    for row in _LRC_TAG.sub("", text).splitlines():
        words = _LRC_TIME.sub("", row).strip()
        if start := _LRC_START.match(row.strip()):
            stamps = _LRC_TIME.findall(start[0])
            times = [int(minutes) * 60 + float(f"{seconds}.{fraction}0") for minutes, seconds, fraction in stamps]
            stamped += times if words else []
        lines += [Line(words, "", time) for time in times if words]
    # Where most times come twice, the second line is a translation.
    is_bilingual = len(stamped) > 1.5 * len(set(stamped)) > 1.5
    moments = [list(same) for _, same in groupby(sorted(lines, key=lambda line: line.start), lambda line: line.start)]
    return [
        line._replace(end=first.end)
        for same, first in zip(moments, _until_next([same[0] for same in moments]), strict=True)
        for line in (same[:1] if is_bilingual else same)
    ]


def read_stamped(text: str) -> list[Line]:
    """A row such as `Ann  0:03`, or only a time, above each speech."""
    rows = text.splitlines()
    stamps = {place: found for place, row in enumerate(rows) if (found := _STAMPED.match(row))}
    stamps = {place: found for place, found in stamps.items() if is_capitalised(found[1] or found[4] or "")}
    lines = [
        Line("\n".join(rows[place + 1 : stop]), found[1] or found[4] or "", _seconds(found[2] or found[3]))
        for (place, found), stop in zip(stamps.items(), [*list(stamps)[1:], len(rows)], strict=False)
    ]
    said = sum(len(line.text.strip()) for line in lines)
    is_plain = len(lines) > 1 or (lines and lines[0].start == 0)
    return _until_next(lines) if is_plain and said > len("".join(rows[: min(stamps)])) else []
