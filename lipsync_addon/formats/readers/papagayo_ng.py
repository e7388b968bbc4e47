"""Papagayo-NG's projects (.pg2), and the JSON that it exports of one voice."""

from ...core.messages import Message
from ...core.timeline import Take
from ..parsing import phones
from ..parsing.document import Document, by_name
from ..parsing.records import Record, field, records, top
from ..parsing.segments import Segment, known_share
from .papagayo import ALPHABETS, spoken, word_segments

_PHONEME_SETS = {"cmu_39": phones.arpabet, "rhubarb": phones.rhubarb}


def _segments(document: Document, voice: Record, fps: float) -> list[Segment]:
    words = (word for phrase in records(document, voice, "phrases") for word in records(document, phrase, "words"))
    segments = []
    for number, word in enumerate(words, 1):
        place = Message("word {number}", number=number)
        marks = []
        for phoneme in records(document, word, "phonemes"):
            label = document.mouth_shape(field(phoneme, "text"), place, may_be_blank=True)
            marks.append((document.seconds(field(phoneme, "frame"), place, "frame", fps), label, place))
        end = document.seconds(field(word, "end_frame"), place, "end_frame", fps)
        segments += word_segments(str(field(word, "text") or ""), marks, end, fps)
    return segments


def voices(document: Document) -> dict[str, list[Segment]] | None:
    project = top(document)
    if "voices" in project and project.keys() & {"fps", "soundpath", "phonemeset"}:
        listed = records(document, project, "voices")
    elif "phrases" in project and project.keys() & {"usedphonemes", "endframe"}:
        listed = [project]
    else:
        return None
    stated = field(project, "fps")
    fps = (
        document.frame_rate() if stated is None and "voices" not in project else document.stated_rate(stated, 1, "fps")
    )
    found = ((str(field(voice, "name") or "Voice"), _segments(document, voice, fps)) for voice in listed)
    return by_name((name, said) for name, said in found if said)


def read(document: Document) -> Take | None:
    if (found := voices(document)) is None:
        return None
    # `B`, `D`, `F` and `G` are in two sets. A project can hold phonemes of a set that it no longer names.
    named = _PHONEME_SETS.get(str(field(top(document), "phoneme_set")).lower())
    labels = [segment.label for segments in found.values() for segment in segments]
    return spoken(document, found, (named,) if named and known_share(labels, (named,)) == 1 else ALPHABETS)
