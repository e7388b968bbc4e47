"""Writes files so that the same contents give the same bytes."""

import gzip
from collections.abc import Iterable, Mapping
from pathlib import Path

from lipsync_addon.core.word_lists import WordList


def write_bytes(path: Path, contents: bytes) -> None:
    path.write_bytes(gzip.compress(contents, mtime=0))
    print(f"{path.name}: {path.stat().st_size:,} bytes")


def write_list(word_list: WordList, entries: Mapping[str, Iterable[str]]) -> None:
    lines = sorted("\t".join([word, *fields]).encode() for word, fields in entries.items())
    write_bytes(word_list.path, b"\n".join(lines))
