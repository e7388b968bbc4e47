"""Timing files: reading the ones that other tools write, and writing ones that they read."""

import re
from collections.abc import Callable
from pathlib import Path

from ..core.files import read_bytes, read_text
from ..core.messages import LipSyncError
from ..core.timeline import Take
from . import refusals
from .parsing.document import Document
from .readers import (
    adxlip,
    audio2face,
    azure,
    face_frames,
    gentle,
    labels,
    livelink,
    moho,
    papagayo,
    papagayo_ng,
    polly,
    rhubarb,
    textgrid,
    utau,
    viseme_csv,
    vmd,
    voicevox,
    voicevox_project,
    xwaves,
)
from .writers import WRITERS as WRITERS
from .writers import encoded as encoded
from .writers import write as write

EXTENSIONS = (
    ".csv", ".tsv", ".txt", ".adxlip", ".json", ".jsonl", ".marks", ".xml", ".dat", ".pgo", ".TextGrid", ".lab", ".pg2",
    ".vvproj", ".ust", ".vmd",
)  # fmt: skip

Reader = Callable[[Document], Take | None]

# Each gives None for a file that is not of its kind. The most distinctive come first.
_JSON_READERS: tuple[Reader, ...] = (
    rhubarb.read_json,
    papagayo_ng.read,
    voicevox_project.read,
    audio2face.read,
    gentle.read,
    voicevox.read,
    azure.read_blend_shapes,
    polly.read,
    face_frames.read,
    azure.read_events,
)
_TEXT_READERS: tuple[Reader, ...] = (
    textgrid.read,
    papagayo.read,
    utau.read,
    rhubarb.read_xml,
    moho.read,
    azure.read_log,
    adxlip.read,
    livelink.read,
    labels.read_headed,
    azure.read_table,
    viseme_csv.read,
    xwaves.read,
    labels.read,
    rhubarb.read_tsv,
)
_VOICES = (papagayo_ng.voices, voicevox_project.voices, textgrid.voices, papagayo.voices)


_HEAD_BYTES = 1024
# WAV and AVI, FLAC, Ogg, MP3, AIFF, CAF, AU, MP4, Matroska, WMA, AC-3, and a bare MPEG frame (FF FE opens UTF-16).
_SOUND = re.compile(
    rb"(?s)(RIF[FX]|RF64)....(WAVE|AVI )|riff\x2e\x91|fLaC|OggS|ID3[\2-\4]|FORM....AIF|caff\0|\.snd|....ftyp"
    rb"|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75|\x0b\x77|\xff[\xe0-\xfd]"
)
_TEXT = re.compile(rb"(?s)(\xff\xfe|\xfe\xff).*|[^\0-\x08\x0e-\x19]+")


def is_timing_file(path: Path) -> bool:
    """False for what should go to the sound decoder. The content decides; the extension only where that cannot."""
    try:
        head = read_bytes(path, _HEAD_BYTES)
    except LipSyncError:
        head = b""
    named_so = path.suffix.lower() in (extension.lower() for extension in EXTENSIONS)
    known = head.startswith(vmd.SIGNATURE) or refusals.binary_refusal(path.name, head) is not None
    return not _SOUND.match(head) and (named_so or known or _TEXT.fullmatch(head) is not None)


def read(path: Path, *, fps: float | None = None, voice: str | None = None) -> Take:
    """The take in a timing file. `fps` is for files that count frames without a rate; `voice` picks a speaker."""
    head = read_bytes(path, _HEAD_BYTES)
    if head.startswith(vmd.SIGNATURE):
        return vmd.read(Document(path, ""), read_bytes(path))
    if refusal := refusals.binary_refusal(path.name, head):
        raise refusal
    document = Document(path, read_text(path), fps, voice)
    if not document.head.strip(' \t\n,;"'):
        raise LipSyncError("{file} is empty", file=path.name)
    if refusal := refusals.text_refusal(document):
        raise refusal
    for reader in _JSON_READERS if document.json else _TEXT_READERS:
        if (take := reader(document)) is not None:
            return take
    raise refusals.last_refusal(document)


def voices(path: Path) -> list[str]:
    """What `voice` may be for a Papagayo, TextGrid or VOICEVOX file; nothing for other kinds."""
    if not _TEXT.fullmatch(read_bytes(path, _HEAD_BYTES)):
        return []
    document = Document(path, read_text(path))
    return next((list(found) for voices_in in _VOICES if (found := voices_in(document))), [])
