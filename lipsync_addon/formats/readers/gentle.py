"""The Gentle aligner's JSON: each word that it found has its start, and the lengths of its phones."""

from ...core.timeline import Take, Word
from ..parsing import phones
from ..parsing.document import Document
from ..parsing.records import amount, entries, field, folded, records
from ..parsing.segments import Segment, to_take


def read(document: Document) -> Take | None:
    segments = []
    for place, entry in entries(document, lambda word: folded(word).keys() >= {"alignedword", "phones"}):
        word = folded(entry)
        if field(word, "phones") is None:  # it was not found in the sound
            continue
        start, end = (document.seconds(field(word, key), place, key) for key in ("start", "end"))
        said = Word(start, end, str(field(word, "word") or ""))
        for phone in records(document, word, "phones"):
            end = document.within_limit(start + amount(document, phone, "duration", place), place)
            label = document.mouth_shape(field(phone, "phone"), place)
            segments.append(Segment(start, end, label.partition("_")[0], place, said))
            start = end
    return to_take(document, segments, (phones.arpabet,)) if segments else None
