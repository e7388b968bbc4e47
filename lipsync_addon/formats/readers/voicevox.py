"""VOICEVOX's audio query, timed as its engine would speak it."""

from collections.abc import Iterator

from ...core.messages import LipSyncError, Message
from ...core.timeline import Take
from ..parsing import phones
from ..parsing.document import Document, Place
from ..parsing.records import Record, amount, entries, field, folded, records
from ..parsing.segments import Segment, to_take

_FRAMES_PER_SECOND = 93.75
_QUESTION_VOWEL = 0.15


def _phonemes(document: Document, query: Record, top: Place, rises: bool) -> Iterator[tuple[str, float, Place]]:
    """Each phoneme with its length at normal speed."""
    yield "sil", amount(document, query, "prePhonemeLength", top, 0), top
    for number, phrase in enumerate(records(document, query, "accent_phrases"), 1):
        place = Message("accent phrase {number}", number=number)
        if isinstance(top, Message):
            place = Message("{line}, {phrase}", line=top, phrase=place)
        moras = records(document, phrase, "moras")
        for mora in moras:
            if mora.get("consonant"):
                yield str(mora["consonant"]), amount(document, mora, "consonant_length", place), place
            yield str(mora.get("vowel")), amount(document, mora, "vowel_length", place), place
        asks = rises and str(field(phrase, "is_interrogative")).lower() == "true"
        if asks and moras and amount(document, moras[-1], "pitch", place, 0) > 0:
            yield str(moras[-1].get("vowel")), _QUESTION_VOWEL, place
        if pause := folded(field(phrase, "pause_mora")):
            length = amount(document, query, "pauseLength", top, amount(document, pause, "vowel_length", place))
            yield "pau", length * amount(document, query, "pauseLengthScale", top, 1), place
    yield "sil", amount(document, query, "postPhonemeLength", top, 0), top


def query_segments(
    document: Document, query: Record, top: Place, start: float = 0, rises: bool = True
) -> list[Segment]:
    """The query's whole sound from `start`, with the silence at either end. `rises` adds a vowel to a question."""
    speed = document.above_zero(amount(document, query, "speedScale", top, 1), top, "speedScale")
    segments = []
    for phoneme, length, place in _phonemes(document, query, top, rises):
        frames = round(document.within_limit(length / speed, place) * _FRAMES_PER_SECOND)
        end = document.within_limit(start + frames / _FRAMES_PER_SECOND, place)
        segments.append(Segment(start, end, phoneme, place))
        start = end
    return segments


def read(document: Document) -> Take | None:
    queries = entries(document, lambda value: "accentphrases" in folded(value))
    if not queries:
        return None
    if len(queries) > 1:
        raise LipSyncError(
            "{file} is not a single VOICEVOX audio query: export one line, or its .lab", file=document.name
        )
    place, query = queries[0]
    return to_take(document, query_segments(document, folded(query), place), (phones.japanese,))
