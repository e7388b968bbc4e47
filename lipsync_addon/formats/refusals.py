"""Files that are taken for timing files but are not read: what each is, and what to do instead."""

import re
from collections.abc import Callable

from ..core.messages import LipSyncError
from .parsing.document import Document, excerpt, excerpts
from .parsing.records import top


def _words(file: str, kind: str) -> LipSyncError:
    return LipSyncError(
        "{file} holds words ({kind}), not mouth shapes: bake the sound, with the words as its transcript",
        file=file,
        kind=kind,
    )


def _score(file: str, kind: str) -> LipSyncError:
    return LipSyncError(
        "{file} is a score ({kind}) that is not read: export it as .ust or .lab, or bake the sung sound",
        file=file,
        kind=kind,
    )


def _annotation(file: str, kind: str) -> LipSyncError:
    return LipSyncError(
        "{file} is an annotation ({kind}) that is not read: save its phones as a TextGrid text file",
        file=file,
        kind=kind,
    )


def _scene(file: str, kind: str) -> LipSyncError:
    return LipSyncError("{file} is a 3D file ({kind}), not a sound or a timing file", file=file, kind=kind)


def _packed(file: str, kind: str) -> LipSyncError:
    return LipSyncError(
        "{file} is an archive or an office document ({kind}): unpack it, or save it as CSV or plain text",
        file=file,
        kind=kind,
    )


def _link(file: str, kind: str) -> LipSyncError:
    return LipSyncError("{file} is a web page or a link ({kind}): download the file itself", file=file, kind=kind)


def _other(file: str, kind: str) -> LipSyncError:
    return LipSyncError("{file} is not a sound or a timing file: it is {kind}", file=file, kind=kind)


Refusal = Callable[[str, str], LipSyncError]

# How each kind of file starts.
_BINARY: tuple[tuple[bytes, str, Refusal], ...] = (
    (rb"MThd\0", "MIDI", _score),
    (rb'\{.{0,40}"time": ?\{"meter"', "Synthesizer V", _score),  # JSON, but for a zero at its end
    (rb"ooBinaryFile", "Praat binary", _annotation),
    (rb"PMX \0\0\0@|PMX ff\x06@|Pmd\0", "MMD PMX/PMD", _scene),
    (rb"Polygon Movie maker", "MMD PMM", _scene),
    (rb"BLENDER[-_\d]|\x28\xb5\x2f\xfd", "Blender", _scene),  # plain, or compressed with Zstandard
    (rb"Kaydara FBX", "FBX", _scene),
    (rb"glTF[\x01\x02]", "glTF, VRM", _scene),
    (rb"PXR-USDC", "USD", _scene),
    (rb"PK\x03\x04", "zip, xlsx, docx", _packed),
    (rb"\xd0\xcf\x11\xe0", "xls, doc", _packed),
    (rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a", "gz, 7z, rar", _packed),
    (rb"%PDF-", "PDF", _other),
    (rb"\x89PNG", "PNG", _other),
    (rb"\xff\xd8\xff", "JPEG", _other),
    (rb"\x93NUMPY", "NumPy", _other),
)
_TEXT: tuple[tuple[str, str, Refusal], ...] = (
    (r"\d+ *\n *[\d:]+[.,]\d+ --> ", "SRT", _words),
    (r"WEBVTT", "WebVTT", _words),
    (r"\[Script Info\]", "ASS", _words),
    (r"\[(\d+:\d\d[.:]\d+\]|(ti|ar|al|by|offset):)", "LRC", _words),
    (r"(.*\n){0,20}ustx_version:", "OpenUtau", _score),
    (r"<(?s:.{0,500})<vsq\d", "VOCALOID", _score),
    (r"<(?s:.{0,500})score-(part|time)wise", "MusicXML", _score),
    (r"<(?s:.{0,500})<Scenario ", "CeVIO", _score),
    (r"<(?s:.{0,500})<ANNOTATION_DOCUMENT", "ELAN", _annotation),
    (r"LHD: *Partitur", "BAS Partitur", _annotation),
    (r'"Praat chronological', "Praat chronological", _annotation),
    (r'File type = "ooTextFile" *\nObject class = "(?!TextGrid)', "Praat", _annotation),
    (r"Vocaloid Pose Data", "MMD VPD", _scene),
    (r"HIERARCHY\s+ROOT", "BVH", _scene),
    (r"#usda", "USD", _scene),
    (r"\{\\rtf", "RTF", _packed),
    (r"(?i:<!doctype html|<html)", "HTML", _link),
    (r"version https://git-lfs", "Git LFS", _link),
    (r".{1,200}\.wav=.{0,100}(,-?[\d.]+){5}", "UTAU oto.ini", _other),
)
_JSON_KEYS: tuple[tuple[set[str], str, Refusal], ...] = (
    ({"segments", "text"}, "Whisper", _words),
    ({"annotates", "levels"}, "EMU", _annotation),
    ({"asset", "nodes"}, "glTF", _scene),
    ({"renderconfig", "tracks"}, "Synthesizer V", _score),
    ({"formatversion", "project"}, "UtaFormatix", _score),
)


def binary_refusal(name: str, head: bytes) -> LipSyncError | None:
    return next((refuse(name, kind) for start, kind, refuse in _BINARY if re.match(start, head)), None)


def text_refusal(document: Document) -> LipSyncError | None:
    return next((refuse(document.name, kind) for start, kind, refuse in _TEXT if re.match(start, document.head)), None)


def last_refusal(document: Document) -> LipSyncError:
    """For a file that no reader has taken."""
    for keys, kind, refuse in _JSON_KEYS:
        if keys <= top(document).keys():
            return refuse(document.name, kind)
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
