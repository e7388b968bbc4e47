"""Praat's TextGrid, long or short, as forced aligners write it."""

import re
from collections.abc import Iterator

from ...core.messages import LipSyncError, Message
from ...core.timeline import Take, Word
from ..parsing.document import Document, excerpt, excerpts
from ..parsing.segments import Segment, to_take, until_next
from ..parsing.tiers import ALPHABETS, Tier, phone_tiers, word_tier
from ..parsing.words import with_words

# Both layouts hold the same values in the same order; the long one names them before an equals sign.
_VALUE = re.compile(
    r'"(?P<text>(?:[^"]++|"")*+)"|![^\n]*|=[ \t]*+(?P<named>[^\s"]++)|^[ \t]*+(?P<bare>[^\s"<=:]++)[ \t]*+(?=$|!)',
    re.MULTILINE,
)


class _Values:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.row = 1
        self._values = self._scan()

    def _scan(self) -> Iterator[str]:
        text, counted = self.document.text, 0
        for match in _VALUE.finditer(text):
            if match.lastgroup:
                self.row += text.count("\n", counted, match.start())
                counted = match.start()
                yield match[match.lastgroup].replace('""', '"')

    def text(self) -> str:
        value = next(self._values, None)
        if value is None:
            raise self.document.cut_short(self.row)
        return value.strip()

    def seconds(self, field: str) -> float:
        return self.document.seconds(self.text(), self.row, field)

    def count(self) -> int:
        return int(self.document.number(self.text(), self.row, "size"))

    def check_end(self) -> None:
        if next(self._values, None) is not None:
            raise self.document.error(self.row, Message("there are more intervals or tiers than 'size' says"))


def _tiers(document: Document) -> list[Tier]:
    values = _Values(document)
    while values.text() != "TextGrid":
        pass
    values.seconds("xmin")
    values.seconds("xmax")
    tiers = []
    for _ in range(values.count()):
        kind = values.text()
        if kind not in ("IntervalTier", "TextTier"):
            raise document.error(values.row, Message("expected a tier, not '{text}'; check 'size'", text=excerpt(kind)))
        name = values.text()
        values.seconds("xmin")
        values.seconds("xmax")
        entries = range(values.count())
        if kind == "IntervalTier":
            segments = [
                Segment(values.seconds("xmin"), values.seconds("xmax"), values.text(), values.row) for _ in entries
            ]
        else:
            segments = until_next((values.seconds("number"), values.text(), values.row) for _ in entries)
        tiers.append(Tier(name, segments))
    values.check_end()
    return tiers


def _is_textgrid(document: Document) -> bool:
    return re.search(r'"ooTextFile|"TextGrid"', document.head) is not None


def voices(document: Document) -> dict[str, list[Segment]]:
    return phone_tiers(_tiers(document)) if _is_textgrid(document) else {}


def read(document: Document) -> Take | None:
    if not _is_textgrid(document):
        return None
    tiers = _tiers(document)
    found = phone_tiers(tiers)
    if document.voice:  # any tier can be asked for by its name
        found |= {name: segments for name, segments in tiers if name == document.voice and name not in found}
    if not found:
        names = excerpts([tier.name for tier in tiers])
        raise LipSyncError(
            "{file} has no tier with phones in it; its tiers are: {names}", file=document.name, names=names
        )
    speaker = document.chosen_voice(list(found))
    words = (Word(*segment[:3]) for segment in word_tier(tiers, speaker, only_speaker=len(found) == 1))
    return with_words(to_take(document, found[speaker], ALPHABETS), words)
