"""Papagayo's projects (.pgo): voices, phrases, words and phonemes, nested by counts."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from ...core.messages import LipSyncError, Message
from ...core.timeline import Take, Word
from ..parsing import phones
from ..parsing.document import Document, Place, by_name, excerpt
from ..parsing.segments import Segment, to_take

_SIGNATURE = re.compile(r"(?im)^\W*lipsync +version")
ALPHABETS = (phones.preston_blair, phones.rhubarb, phones.arpabet, phones.visemes)


class _Lines:
    def __init__(self, document: Document, start: int) -> None:
        self.document = document
        self.lines = document.text.removesuffix("\n").split("\n")
        self.row = document.text.count("\n", 0, start) + 1

    def text(self) -> str:
        """The next line, which may be empty."""
        if self.row >= len(self.lines):
            raise self.document.cut_short(self.row)
        self.row += 1
        return self.lines[self.row - 1].strip()

    def filled(self) -> str:
        while not (line := self.text()):
            pass
        return line

    def count(self, field: Message, text: str | None = None) -> int:
        text = self.filled() if text is None else text
        number = self.document.number(text, self.row, field)
        if number < 0 or not number.is_integer():
            raise self.document.not_a_number(text, self.row, field)
        return int(number)


def _word(lines: _Lines, fps: float) -> list[Segment]:
    document = lines.document
    fields = lines.filled().split()
    if len(fields) < 3:
        cause = Message("expected a word with its frames, not '{text}'", text=excerpt(" ".join(fields)))
        raise document.error(lines.row, cause)
    end = document.seconds(fields[-2], lines.row, "frame", fps)
    marks = []
    for _ in range(lines.count(Message("number of phonemes"), fields[-1])):
        frame, *label = lines.filled().split()
        if not label:
            raise document.cut_short(lines.row)
        marks.append((document.seconds(frame, lines.row, "frame", fps), label[0], lines.row))
    return word_segments(" ".join(fields[:-3]), marks, end, fps)


def word_segments(text: str, marks: Iterable[tuple[float, str, Place]], last_frame: float, fps: float) -> list[Segment]:
    """Phonemes on one frame share it, so that a closure among them is not lost. The last frame belongs to the word."""
    frames = [list(group) for _, group in groupby(sorted(marks, key=lambda mark: mark[0]), key=lambda mark: mark[0])]
    ends = [group[0][0] for group in frames[1:]] + [last_frame + 1 / fps]
    word = Word(frames[0][0][0], max(ends[-1], frames[-1][0][0] + 1 / fps), text) if frames else None
    return [
        Segment(start, max(stop, start + 1 / fps), label, row, word)
        for group, stop in zip(frames, ends, strict=False)
        for start, label, row in group
    ]


def voices(document: Document) -> dict[str, list[Segment]] | None:
    """The voices that say something."""
    if not (signature := _SIGNATURE.search(document.text, 0, len(document.head) + 1000)):
        return None
    lines = _Lines(document, signature.end())
    lines.text()  # the sound
    fps = document.stated_rate(lines.filled(), lines.row, "fps")
    lines.filled()  # the length
    found = []
    for _ in range(lines.count(Message("number of voices"))):
        name = lines.filled()
        lines.text()  # all that the voice says
        segments = []
        for _ in range(lines.count(Message("number of phrases"))):
            lines.text()  # the phrase, then its first and last frames
            lines.filled()
            lines.filled()
            for _ in range(lines.count(Message("number of words"))):
                segments += _word(lines, fps)
        if segments:
            found.append((name, segments))
    return by_name(found)


def read(document: Document) -> Take | None:
    found = voices(document)
    return None if found is None else spoken(document, found, ALPHABETS)


def spoken(document: Document, found: dict[str, list[Segment]], alphabets: Sequence[phones.Alphabet]) -> Take:
    """The take of the chosen voice."""
    if not found:
        raise LipSyncError("{file} has no phonemes: break its text down in Papagayo first", file=document.name)
    return to_take(document, found[document.chosen_voice(list(found))], alphabets)
