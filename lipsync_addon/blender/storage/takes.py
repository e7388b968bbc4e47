"""Analyses and directions, kept in the .blend in the source's own time, so they outlast any move of a strip.

They belong to the recording: the files that hold one take share their directions.
"""

import json
import math
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ... import formats
from ...core.edits.directions import Directions
from ...core.edits.rereading import Rereading
from ...core.messages import LipSyncError
from ...core.timeline import Cue, Take
from ...pipeline.line import Line
from ...pipeline.shot import Version, digest_of
from ...upgrade.versions import VERSION
from ..scene.sources import home_of, sound_of
from ..scene.speakers import voice_speakers
from ..scene.strips import own_lines
from . import take_store

WHOLE = 0.8  # of another file's speech


class Use(NamedTuple):
    """How a take was last played, for the file that takes its place. Pointers would keep what is deleted alive."""

    path: str = ""
    strip: str = ""  # its id
    scene: str = ""
    start: float = 0.0
    end: float = 0.0
    transcript: str = ""  # the name of its Text
    cast: Sequence[tuple[str, str]] = ()  # each voice's character


def use_of(line: Line) -> Use:
    if not line.is_strip:
        return Use(str(line.source.path))
    sound = sound_of(line)
    cast = [(voice, character.name) for voice, character in voice_speakers(sound)]
    transcript = sound.lipsync_transcript.name if sound.lipsync_transcript else ""
    return Use(str(line.source.path), line.id, home_of(line).name, line.start, line.end, transcript, cast)


class Takes:
    """The stored takes, as they are when it is made, and what a bake has learned of them but not stored yet."""

    def __init__(self) -> None:
        self._read()
        self.versions = {
            digest: Version(entry.first, round(entry.delay, 3))
            for digest, entries in self._entries.items()
            for entry in entries
            if entry.first
        }
        self.rereadings: dict[str, tuple[str, Rereading]] = {}
        self._unstored: dict[str, tuple[Line, Directions]] = {}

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

    def knows(self, line: Line) -> bool:
        return line.source.digest in self._entries or line.source.digest in self.versions

    def take_of(self, digest: str) -> str:
        """The same for all the files that hold one take."""
        return self.versions.get(digest, Version(digest)).first

    def stored(self, digest: str, voice: str = "") -> tuple[Take, Directions] | None:
        """A take as it was analysed or read, and its directions. Its file need not be there."""
        entry = next((entry for entry in self._entries.get(digest, ()) if entry.voice in (voice, "")), None)
        return entry and (_without_curves(_Heard(entry)), _unpacked(entry.edits, entry.directions))

    def sounds(self, line: Line) -> dict[str, Callable[[], Take]]:
        if self.knows(line):
            return {}
        file = line.source.digest.split()[0]  # its other tracks and channels are the same file
        return {digest: unpack for digest, unpack in self._sounds.items() if not digest.startswith(file)}

    def relate(self, line: Line, matches: Mapping[str, tuple[float, float]]) -> None:
        # Several takes may have been cut from one recording. A mere piece of one that still plays is a take of its own.
        replaced, ranks = self.replaced_by(line, matches), {}
        for order, (digest, (_, ratio)) in enumerate(matches.items()):
            is_free = self.take_of(digest) not in self.played
            if is_free or ratio > WHOLE:
                ranks[digest] = (
                    is_free,
                    digest in replaced,
                    round(ratio, 1),
                    _is_directed(self._entries[digest][0]),
                    order,
                )
        if not ranks:
            return
        delay, _ = matches[digest := max(ranks, key=ranks.__getitem__)]
        first, before = self.versions.setdefault(digest, Version(digest))
        self.versions[line.source.digest] = Version(first, round(before + delay, 3))
        entry = self._entries[digest][0]
        directions = _unpacked(entry.edits, entry.directions)
        if directions.cues.items and math.isinf(directions.cues.stretches[-1][1]):
            # Edits that stand for a whole analysis say nothing of a longer tail.
            directions = directions.inside([(0, directions.cues.items[-1].end + 0.5)])
        self.direct(line, directions.shifted(delay))
        self._forget("played", "waiting")

    def other_version(self, line: Line) -> tuple[Callable[[], Take], float] | None:
        for digest, delay in reversed(self._files(line.source.digest).items()):
            for entry in self._entries.get(digest, ()):
                if digest != line.source.digest and entry.reading == line.source.reading:
                    return partial(Take.unpacked, entry.heard), -delay
        return None

    def direct(self, line: Line, directions: Directions) -> None:
        """They count from now on, and are stored with the fresh takes."""
        self._unstored[line.source.digest] = line, directions

    def earlier(self, line: Line) -> list[str]:
        return [digest for digest in self.replaced_by(line, self.waiting) if digest not in self.rereadings]

    def replaced_by(self, line: Line, digests: Iterable[str]) -> list[str]:
        """Those of these takes that its strip or its file played before, or the strip in whose place it is new."""

        def is_replaced(digest: str) -> bool:
            file, use = self._entries[digest][0].file, self.use(digest)
            if use.path == str(line.source.path) or (use.strip and use.strip == line.id):
                return True
            is_new = line.is_strip and not line.source.was_baked
            is_in_place = is_new and use.start < line.end and use.end > line.start and use.scene == home_of(line).name
            return is_in_place or (file == line.source.path.name and not Path(use.path).is_file())

        own = line.source.digest
        others = (each for each in digests if each in self._entries and not each.startswith(own.split()[0]))
        return [each for each in others if self.take_of(each) != self.take_of(own) and is_replaced(each)]

    def use(self, digest: str) -> Use:
        uses = (entry.use for each in (digest, *self._files(digest)) for entry in self._entries.get(each, ()))
        return _use(next(filter(None, uses), "[]"))

    @property
    def digests(self) -> list[str]:
        return list(self._entries)

    @cached_property
    def strips(self) -> list[Line]:
        """Those of all scenes that may play a stored take. No other file is read: it may be a whole film."""
        names = {entries[0].file for entries in self._entries.values()}
        lines = (line for scene in bpy.data.scenes for line in own_lines(scene)) if names else ()
        return [
            line for line in lines if (line.source.was_baked or line.source.path.name in names) and line.can_be_read
        ]

    @cached_property
    def played(self) -> set[str]:
        """The takes that a strip plays, in any scene."""
        return {self.take_of(line.source.digest) for line in self.strips if not line.muted}

    def store(self, fresh: Mapping[Line, str], again: bool = False) -> None:
        """Keeps packed takes in place of those that the lines have. `again` puts the lines out of date."""
        edits = {line: self._packed_directions(line) for line in fresh}
        uses = {line: json.dumps(self.use(line.source.digest)._replace(path=str(line.source.path))) for line in fresh}
        others, analysis = [], uuid.uuid4().hex
        for line, packed in fresh.items():
            same = [entry for entry in _own(self._of(line)) if entry.reading == line.source.reading]
            for entry in same:
                _fill(entry, line, packed, edits[line], analysis if again else entry.analysis)
            others += [line] * (not same)
        # Only now, since adding to a collection moves its entries.
        own: Any = take_store.own_entries() if others else None
        for line in others:
            _fill(entry := own.add(), line, fresh[line], edits[line], analysis if again else "")
            entry.use = uses[line]
        self._read()
        for digest, version in self.versions.items():
            for entry in _own(self._entries.get(digest, ())):
                if not entry.first:
                    entry.first, entry.delay = version
        while self._unstored:
            line, directions = self._unstored.popitem()[1]
            if _own(self._of(line)):
                self.store_directions(line, directions)
        self.dismiss(self.rereadings)
        if others:
            self._forget_earlier(others)

    def store_directions(self, line: Line, directions: Directions) -> None:
        if not _own(self._of(line)):
            raise LipSyncError("The cues of {file} are in a linked scene, and cannot be edited here", file=line.label)
        for digest, delay in self._files(line.source.digest).items():
            packed = directions.shifted(delay).packed()
            for entry in _own(self._of(line) if digest == line.source.digest else self._entries.get(digest, ())):
                entry.edits, entry.directions, entry.carried = *packed, False

    def store_uses(self, lines: Iterable[Line]) -> None:
        """Of lines that were baked."""
        for line in lines:
            for digest in self.earlier(line) if line.is_strip else ():
                handed_on = json.dumps(self.use(digest)._replace(strip=line.id))
                for entry in self._own_of(digest):
                    entry.use = handed_on
            use = json.dumps(use_of(line))
            for entry in self._own_of(line.source.digest):
                entry.use, entry.carried = use, False
            if line.is_strip and not (sound := sound_of(line)).library:
                sound.lipsync_baked = True

    def dismiss(self, digests: Iterable[str]) -> None:
        """Their directions stay with them, but no longer wait to be carried over."""
        for entry in (entry for digest in digests for entry in self._own_of(digest)):
            entry.carried = True

    def _read(self) -> None:
        self._entries: dict[str, list[Any]] = defaultdict(list)
        for entry in take_store.entries():
            if entry.heard_digest or entry.version > VERSION:
                self._entries[entry.name].append(entry)
        self._forget("_sounds", "strips", "played", "waiting")

    def _forget(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)

    @cached_property
    def _sounds(self) -> dict[str, Callable[[], Take]]:
        firsts = {digest: entries[0] for digest, entries in self._entries.items() if entries[0].version <= VERSION}
        return {
            digest: partial(_without_curves, _Heard(entry)) for digest, entry in firsts.items() if not _is_timing(entry)
        }

    @cached_property
    def waiting(self) -> list[str]:
        """The last file of each take that no strip plays, and whose directions have not been carried over."""
        directed = (
            digest
            for digest, entries in self._entries.items()
            for entry in entries
            if _is_directed(entry) and not entry.carried
        )
        last = {self.take_of(digest): digest for digest in directed}
        return [digest for take, digest in last.items() if take not in self.played]

    def _files(self, digest: str) -> dict[str, float]:
        """Each file of the same take, with the seconds by which it plays later than this one."""
        if not (own := self.versions.get(digest)):
            return {digest: 0.0}
        return {
            each: round(delay - own.delay, 3) for each, (first, delay) in self.versions.items() if first == own.first
        }

    def _own_of(self, digest: str) -> list[Any]:
        return _own(entry for each in self._files(digest) for entry in self._entries.get(each, ()))

    def _of(self, line: Line) -> list[Any]:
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
        return found

    def _entry(self, line: Line, any_reading: bool = False) -> Any:
        entries = self._of(line)
        usable = [entry for entry in entries if entry.reading == line.source.reading]
        return next(iter(usable or (entries if any_reading else ())), None)

    def _packed_directions(self, line: Line) -> tuple[str, str]:
        if self._unstored and line.source.digest in self._unstored:
            return self._unstored[line.source.digest][1].packed()
        return next(filter(any, ((entry.edits, entry.directions) for entry in self._of(line))), ("", ""))

    def _forget_earlier(self, fresh: Sequence[Line]) -> None:
        """Thins out the takes of files with these names, but for those in use and the last of any edits.

        A sound's keeps all but its curves, which are most of it, for polish may still wait to be carried over from it.
        """
        names, replaced = {line.source.path.name for line in fresh}, {line.source.digest for line in fresh}
        in_use = {(line.source.digest, line.source.reading) for line in (*fresh, *self.strips)}
        entries = take_store.own_entries()
        for index, entry in reversed(list(enumerate(entries))):
            holds_edits = _is_directed(entry) and (entry.name not in replaced or entry.voice)
            if entry.file not in names or holds_edits or (entry.name, entry.reading) in in_use:
                continue
            if entry.name in replaced or _is_timing(entry):
                entries.remove(index)
            elif entry.reading:
                entry.reading, entry.heard = "", _without_curves(_Heard(entry)).packed()
                entry.heard_digest = digest_of(entry.heard)
        self._read()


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


@lru_cache(maxsize=1024)
def _use(text: str) -> Use:
    return Use(*json.loads(text))


def _own(entries: Iterable[Any]) -> list[Any]:
    return [entry for entry in entries if not entry.id_data.library]


def _is_timing(entry: Any) -> bool:
    return Path(entry.file).suffix.lower() in map(str.lower, formats.EXTENSIONS)


def _is_directed(entry: Any) -> bool:
    return bool(entry.edits or entry.directions)


def _fill(entry: Any, line: Line, packed: str, directions: tuple[str, str], analysis: str) -> None:
    entry.name, entry.version, entry.file = line.source.digest, VERSION, line.source.path.name
    entry.voice, (entry.edits, entry.directions) = "" if line.source.is_sound else line.source.voice, directions
    entry.reading, entry.heard, entry.heard_digest = line.source.reading, packed, digest_of(packed)
    entry.analysis = analysis
