"""Files that are taken for timing files but are not read: what each is, and what to do instead."""

import re
from collections.abc import Iterator

from ..core.messages import LipSyncError, Message
from .parsing.document import Document, excerpt, excerpts
from .parsing.records import top

_WORDS = Message("{file} holds words ({kind}), not mouth shapes: bake the sound, with the words as its transcript")
_SCORE = Message("{file} is a score ({kind}) that is not read: export it as .ust or .lab, or bake the sung sound")
_ANNOTATION = Message("{file} is an annotation ({kind}) that is not read: save its phones as a TextGrid text file")
_SCENE = Message("{file} is a 3D file ({kind}), not a sound or a timing file")
_PACKED = Message("{file} is an archive or an office document ({kind}): unpack it, or save it as CSV or plain text")
_LINK = Message("{file} is a web page or a link ({kind}): download the file itself")
_OTHER = Message("{file} is not a sound or a timing file: it is {kind}")

# How each kind of file starts.
_BINARY = (
    (rb"MThd\0", "MIDI", _SCORE),
    (rb'\{.{0,40}"time": ?\{"meter"', "Synthesizer V", _SCORE),  # JSON, but for a zero at its end
    (rb"ooBinaryFile", "Praat binary", _ANNOTATION),
    (rb"PMX \0\0\0@|PMX ff\x06@|Pmd\0", "MMD PMX/PMD", _SCENE),
    (rb"Polygon Movie maker", "MMD PMM", _SCENE),
    (rb"BLENDER[-_\d]|\x28\xb5\x2f\xfd", "Blender", _SCENE),  # plain, or compressed with Zstandard
    (rb"Kaydara FBX", "FBX", _SCENE),
    (rb"glTF[\x01\x02]", "glTF, VRM", _SCENE),
    (rb"PXR-USDC", "USD", _SCENE),
    (rb"PK\x03\x04", "zip, xlsx, docx", _PACKED),
    (rb"\xd0\xcf\x11\xe0", "xls, doc", _PACKED),
    (rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a", "gz, 7z, rar", _PACKED),
    (rb"%PDF-", "PDF", _OTHER),
    (rb"\x89PNG", "PNG", _OTHER),
    (rb"\xff\xd8\xff", "JPEG", _OTHER),
    (rb"\x93NUMPY", "NumPy", _OTHER),
)
_TEXT = (
    (r"\d+ *\n *[\d:]+[.,]\d+ --> ", "SRT", _WORDS),
    (r"WEBVTT", "WebVTT", _WORDS),
    (r"\[Script Info\]", "ASS", _WORDS),
    (r"\[(\d+:\d\d[.:]\d+\]|(ti|ar|al|by|offset):)", "LRC", _WORDS),
    (r"(.*\n){0,20}ustx_version:", "OpenUtau", _SCORE),
    (r"<(?s:.{0,500})<vsq\d", "VOCALOID", _SCORE),
    (r"<(?s:.{0,500})score-(part|time)wise", "MusicXML", _SCORE),
    (r"<(?s:.{0,500})<Scenario ", "CeVIO", _SCORE),
    (r"<(?s:.{0,500})<ANNOTATION_DOCUMENT", "ELAN", _ANNOTATION),
    (r"LHD: *Partitur", "BAS Partitur", _ANNOTATION),
    (r'"Praat chronological', "Praat chronological", _ANNOTATION),
    (r'File type = "ooTextFile" *\nObject class = "(?!TextGrid)', "Praat", _ANNOTATION),
    (r"Vocaloid Pose Data", "MMD VPD", _SCENE),
    (r"HIERARCHY\s+ROOT", "BVH", _SCENE),
    (r"#usda", "USD", _SCENE),
    (r"\{\\rtf", "RTF", _PACKED),
    (r"(?i:<!doctype html|<html)", "HTML", _LINK),
    (r"version https://git-lfs", "Git LFS", _LINK),
    (r".{1,200}\.wav=.{0,100}(,-?[\d.]+){5}", "UTAU oto.ini", _OTHER),
)
_JSON_KEYS = (
    ({"segments"}, "Whisper", _WORDS),
    *(({key}, "JSON", _WORDS) for key in ("words", "alignment", "characters", "utterances", "transcription", "chunks")),
    ({"annotates", "levels"}, "EMU", _ANNOTATION),
    ({"asset", "nodes"}, "glTF", _SCENE),
    ({"renderconfig", "tracks"}, "Synthesizer V", _SCORE),
    ({"formatversion", "project"}, "UtaFormatix", _SCORE),
)


def binary_refusal(name: str, head: bytes) -> LipSyncError | None:
    return _first(name, ((kind, why) for start, kind, why in _BINARY if re.match(start, head)))


def text_refusal(document: Document) -> LipSyncError | None:
    return _first(document.name, ((kind, why) for start, kind, why in _TEXT if re.match(start, document.head)))


def _first(file: str, found: Iterator[tuple[str, Message]]) -> LipSyncError | None:
    return next((LipSyncError(why.template, file=file, kind=kind) for kind, why in found), None)


def last_refusal(document: Document) -> LipSyncError:
    """For a file that no reader has taken."""
    if known := _first(document.name, ((kind, why) for keys, kind, why in _JSON_KEYS if keys <= top(document).keys())):
        return known
    if document.json:
        first = document.json[0][1]
        first = first[0] if isinstance(first, list) and first else first
        return LipSyncError(
            "{file} is JSON, but has no visemes, phones or weights in a known layout; it starts with: {names}",
            file=document.name,
            names=excerpts(list(first)) if isinstance(first, dict) and first else excerpt(document.head),
        )
    return LipSyncError(
        "{file} is not a sound or a known timing file: no 'time' column or timed labels found; it starts '{text}'",
        file=document.name,
        text=excerpt(document.head.partition("\n")[0]),
    )
