"""Tells the file of a transcript from a timing file, and finds the one beside a sound."""

from contextlib import suppress
from pathlib import Path

from .. import formats
from ..core.files import read_text
from ..core.messages import LipSyncError
from ..formats.parsing.document import Document
from ..formats.parsing.table import typical_row
from ..speech.text.recognisers import read_json
from ..speech.text.subtitles import read_cues, read_stamped

ONLY_WORDS = (".transcript", ".srt", ".vtt", ".ass", ".ssa", ".sbv", ".lrc", ".fountain")
_WORDS_OR_TIMING = (".json", ".txt", ".lab")  # aligners and voice tools keep a sound's text under these too


def is_transcript(path: Path) -> bool:
    if path.suffix.lower() not in _WORDS_OR_TIMING:
        return path.suffix.lower() in ONLY_WORDS
    with suppress(LipSyncError):
        formats.read(path, fps=24)
        return False
    with suppress(LipSyncError):  # a broken timing file stays one, so that its fault is named
        text = read_text(path)
        if path.suffix.lower() == ".json":
            return bool(read_json(text))
        return not formats.voices(path) and bool(
            read_cues(text) or read_stamped(text) or not typical_row(Document(path, text))
        )
    return False


def transcript_beside(sound: Path) -> str | None:
    files = (sound.with_suffix(suffix) for suffix in (*ONLY_WORDS, *_WORDS_OR_TIMING))
    return next((read_text(path) for path in files if path.exists() and is_transcript(path)), None)
