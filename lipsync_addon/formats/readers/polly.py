"""Amazon Polly's speech marks: a JSON object on each line, or a list of them."""

import math

from ...core.messages import LipSyncError, Message
from ...core.timeline import Take, Word
from ..parsing import phones
from ..parsing.document import Document, Place, to_number
from ..parsing.records import entries, folded
from ..parsing.segments import to_take, until_next
from ..parsing.words import with_words


def _kind(mark: object) -> str:
    return str(folded(mark).get("type", "")).strip().lower()


def read(document: Document) -> Take | None:
    found = entries(
        document, lambda mark: _kind(mark) in ("viseme", "word", "sentence", "ssml") and "value" in folded(mark)
    )
    if not found:
        return None
    marks: list[tuple[float, str, Place]] = []
    words = []
    for place, value in found:
        mark = folded(value)
        if not _kind(mark):
            raise document.error(place, Message("this is not a speech mark"))
        if _kind(mark) == "viseme":
            label = document.mouth_shape(mark.get("value"), place, may_be_blank=True)
            marks.append((document.seconds(mark.get("time"), place, "time", 1000), label, place))
        elif _kind(mark) == "word" and (time := to_number(str(mark.get("time")))) is not None:
            words.append(Word(time / 1000, math.inf, str(mark.get("value", ""))))
    if not marks:
        raise LipSyncError("{file} has no visemes: ask Polly for the speech mark type 'viseme'", file=document.name)
    return with_words(to_take(document, until_next(marks), (phones.polly,)), words)
