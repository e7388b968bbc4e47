"""Looks words up in the packed lists, which commands in `training` build."""

import gzip
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path


class WordList:
    """Sorted lines of `word<tab>field<tab>field...`. The file is read on first use, a line when asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _lines(self) -> list[bytes]:
        return gzip.decompress(self.path.read_bytes()).splitlines()

    def _first_from(self, key: bytes) -> bytes:
        return self._lines[min(bisect_left(self._lines, key), len(self._lines) - 1)]

    def fields(self, word: str) -> list[str]:
        key = f"{word}\t".encode()
        line = self._first_from(key)
        return line.decode().split("\t")[1:] if line.startswith(key) else []

    def words_at(self, text: str, start: int) -> Iterator[tuple[int, list[str]]]:
        """The end and the fields of each listed word that begins at `start`."""
        for end in range(start + 1, len(text) + 1):
            key = text[start:end].encode()
            line = self._first_from(key)
            if not line.startswith(key):
                return
            if line.startswith(b"\t", len(key)):
                yield end, line.decode().split("\t")[1:]

    def neighbours(self, word: str) -> list[list[str]]:
        """The lines on each side of where a word would be, each as its word and fields."""
        place = bisect_left(self._lines, word.encode())
        return [line.decode().split("\t") for line in self._lines[max(place - 1, 0) : place + 1]]
