"""Analyses and directions, kept in the .blend in the source's own time, so they outlast any move of a strip.

They belong to the recording: a line finds them in whichever scene has them.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty

from ...core.edits.directions import Directions
from ...core.edits.rereading import Rereading
from ...core.messages import LipSyncError
from ...core.timeline import Cue, Take
from ...pipeline.line import Line
from ...pipeline.shot import Version, digest_of
from ...upgrade.versions import VERSION
from ..scene.sources import home_of
from ..scene.strips import own_lines


class StoredTake(bpy.types.PropertyGroup):
    """Its `name` is the source's digest."""

    version: IntProperty()
    file: StringProperty()
    voice: StringProperty()
    reading: StringProperty()  # see `Line.reading`
    heard: StringProperty()  # the take, packed
    heard_digest: StringProperty()
    analysis: StringProperty()  # tells one press of Analyse from another
    # The two parts of the packed directions, the same in every entry of a recording:
    edits: StringProperty()
    directions: StringProperty()


CLASSES = (StoredTake,)
PROPERTIES = ((bpy.types.Scene, "lipsync_takes", CollectionProperty(type=StoredTake)),)


class Takes:
    """The entries of all scenes, as they are when it is made. It is spent once it has stored anything."""

    def __init__(self) -> None:
        self._entries: dict[str, list[Any]] = defaultdict(list)
        for entry in (entry for scene in _scenes() for entry in scene.lipsync_takes if entry.heard):
            self._entries[entry.name].append(entry)
        self.versions: dict[str, Version] = {}
        self.rereadings: dict[str, tuple[str, Rereading]] = {}

    def heard(self, line: Line) -> Callable[[], Take] | None:
        entry = self._entry(line)
        return None if entry is None else partial(Take.unpacked, entry.heard)

    def shown(self, line: Line) -> Take | None:
        """The line as it is edited, without its curves. Until a new transcript is heard, it is the last analysis."""
        entry = self._entry(line, any_reading=True)
        return None if entry is None else _shown(_Heard(entry), self._packed_directions(line))

    def cues(self, line: Line) -> tuple[Cue, ...] | None:
        take = None if self._entry(line) is None else self.shown(line)
        return take.cues if take else None

    def directions(self, line: Line) -> Directions:
        return _unpacked(*self._packed_directions(line))

    def revision(self, line: Line) -> str:
        entry, heard = self._entry(line), self.directions(line).within(*line.heard)
        edits, rest = (heard if line.takes_turns else heard._replace(voices=(), turns=())).packed()
        return digest_of("" if entry is None else entry.analysis, edits + rest)

    def has_edits_of_other_recording(self, line: Line) -> bool:
        file = line.source.digest.split()[0]  # its other tracks and channels are the same file
        others = (
            entry for digest, entries in self._entries.items() if not digest.startswith(file) for entry in entries
        )
        edited = (entry.id_data for entry in others if entry.file == line.source.path.name and _is_directed(entry))
        return home_of(line) in edited and not any(self._packed_directions(line))

    def store(self, fresh: Mapping[Line, str], again: bool = False) -> None:
        """Keeps packed takes in place of those that the lines have. `again` puts the lines out of date."""
        edits = {line: self._packed_directions(line) for line in fresh}
        others, analysis = [], uuid.uuid4().hex
        for line, packed in fresh.items():
            same = [
                entry for entry in self._of(line) if entry.reading == line.source.reading and not entry.id_data.library
            ]
            for entry in same:
                _fill(entry, line, packed, edits[line], analysis if again else entry.analysis)
            if not same and not home_of(line).library:
                others.append(line)
        # Only now, since adding to a collection moves its entries.
        for line in others:
            _fill(home_of(line).lipsync_takes.add(), line, fresh[line], edits[line], analysis if again else "")
        _forget_earlier(others)

    def store_directions(self, line: Line, directions: Directions) -> None:
        entries = [entry for entry in self._of(line) if not entry.id_data.library]
        if not entries:
            raise LipSyncError("The cues of {file} are in a linked scene, and cannot be edited here", file=line.label)
        packed = directions.packed()
        for entry in entries:
            entry.edits, entry.directions = packed

    def _of(self, line: Line) -> list[Any]:
        """The recording's entries, those of the line's own scene first."""
        if line.source.take or not self._entries:
            return []
        # A timing file has a take for each of its voices, and a sound one for them all.
        found = [
            entry
            for entry in self._entries.get(line.source.digest, ())
            if entry.voice == line.source.voice or line.source.is_sound
        ]
        if any(entry.version > VERSION for entry in found):
            raise LipSyncError("'{name}' was analysed by a newer Lip Sync: update the add-on", name=line.label)
        return sorted(found, key=lambda entry: (bool(entry.id_data.library), entry.id_data != home_of(line)))

    def _entry(self, line: Line, any_reading: bool = False) -> Any:
        entries = self._of(line)
        usable = [entry for entry in entries if entry.reading == line.source.reading]
        return next(iter(usable or (entries if any_reading else ())), None)

    def _packed_directions(self, line: Line) -> tuple[str, str]:
        return next(filter(any, ((entry.edits, entry.directions) for entry in self._of(line))), ("", ""))


class _Heard:
    """A stored take as the key of a cache: a long one is slow even to read out of Blender."""

    def __init__(self, entry: Any) -> None:
        self.entry, self.digest = entry, entry.heard_digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Heard) and other.digest == self.digest


@lru_cache(maxsize=64)
def _shown(heard: _Heard, directions: tuple[str, str]) -> Take:
    return _unpacked(*directions).over(_without_curves(heard))


@lru_cache(maxsize=64)
def _without_curves(heard: _Heard) -> Take:
    take = Take.unpacked(heard.entry.heard)
    return replace(take, cues=take.cues or (), curves=None)


_unpacked = lru_cache(maxsize=64)(Directions.unpacked)


def _is_directed(entry: Any) -> bool:
    return bool(entry.edits or entry.directions)


def _fill(entry: Any, line: Line, packed: str, directions: tuple[str, str], analysis: str) -> None:
    entry.name, entry.version, entry.file = line.source.digest, VERSION, line.source.path.name
    entry.voice, (entry.edits, entry.directions) = "" if line.source.is_sound else line.source.voice, directions
    entry.reading, entry.heard, entry.heard_digest = line.source.reading, packed, digest_of(packed)
    entry.analysis = analysis


def _forget_earlier(fresh: Sequence[Line]) -> None:
    """Drops the earlier takes of files with these names, but for those in use and the last of any edits."""
    names, in_use = {line.source.path.name for line in fresh}, set()
    strips = (line for scene in _scenes() for line in own_lines(scene)) if fresh else ()
    for line in (line for line in (*fresh, *strips) if line.source.path.name in names):
        with suppress(LipSyncError):  # a missing file
            in_use.add((line.source.digest, line.source.reading))
    replaced = {line.source.digest for line in fresh}
    for entries in (home.lipsync_takes for home in {home_of(line) for line in fresh}):
        for index, entry in reversed(list(enumerate(entries))):
            holds_edits = _is_directed(entry) and (entry.name not in replaced or entry.voice)
            if entry.file in names and not holds_edits and (entry.name, entry.reading) not in in_use:
                entries.remove(index)


def _scenes() -> Any:
    return bpy.data.scenes
