"""Gets each line's take: from the .blend where it is kept, or else from its source."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from .. import formats
from ..core.edits.directions import Directions
from ..core.layers import ROWS_PER_SECOND
from ..core.messages import LipSyncError, Message
from ..core.same_take import Outline, as_before, delay_of
from ..core.steps import Pause, Steps, aside
from ..core.timeline import Take, Turn
from ..core.voices import find_voice, spoken_by, voices_of
from .line import Line
from .report import same_take, waiting_edits
from .shot import Takes

LARGE_FILE = 3_000_000  # bytes of a timing file that take a tenth of a second or so to read


class Heard(NamedTuple):
    """An analysis as it is stored. A bake always plays this form, so a second bake equals the first."""

    packed: str
    notes: tuple[Message, ...] = ()


Analyse = Callable[[Sequence[Line]], Steps[list[Heard]]]
_Key = tuple[str, str, str]


def check_sources(lines: Sequence[Line]) -> Steps[None]:
    """Raises for a line that cannot be baked."""
    for line in lines:
        if line.problem:
            raise LipSyncError.of(line.problem)
        yield from aside(partial(getattr, line.source, "digest"), is_slow=False)


class Hearing:
    """The takes of some lines. What is new among them is in `fresh`, to be stored once all has gone well."""

    def __init__(self, stored: Takes, analyse: Analyse) -> None:
        self.stored, self.analyse = stored, analyse
        self.takes: dict[Line, Take] = {}  # with the artist's edits
        self.turns: dict[Line, Sequence[Turn]] = {}  # of all the voices of its recording
        self.fresh: dict[Line, str] = {}
        self.notes: list[Message] = []
        self._heard: dict[_Key, Take] = {}  # without edits
        self._outlines: dict[str, Outline] = {}  # of the stored takes

    def hear(self, lines: Sequence[Line], fps: float, afresh: bool = False) -> Steps[None]:
        lines = [line for line in lines if line not in self.takes]
        yield from self.listen(lines, fps, afresh)
        # The pieces of a cut strip are one recording.
        sources: dict[_Key, list[Line]] = {}
        for line in lines:
            if line.source.take:
                self.takes[line] = own_part(line, line.source.take, voices_of(line.source.take))
                self.turns[line] = line.source.take.turns
            else:
                sources.setdefault(_key(line), []).append(line)
        for same in sources.values():
            self._direct(same)
            yield Pause.BREATH

    @cached_property
    def by_name(self) -> dict[str, Take]:
        """The takes of the strips, once all have been heard."""
        return {line.name: take for line, take in self.takes.items() if line.is_strip}

    def listen(self, lines: Sequence[Line], fps: float, afresh: bool = False) -> Steps[None]:
        """Gets the lines' takes as they were analysed or read, and recognises those that are back in another file."""
        unheard: list[Line] = []
        for key, line in {_key(line): line for line in reversed(lines) if not line.source.take}.items():
            if key in self._heard:
                continue
            if not line.source.is_sound:
                read = partial(
                    formats.read, line.source.path, fps=line.source.file_fps or fps, voice=line.source.voice or None
                )
                take = yield from aside(read, is_slow=line.source.path.stat().st_size > LARGE_FILE)
                self._found(line, take, take.packed() if take.cues is not None and take.curves is None else "")
            elif not afresh and (unpack := self.stored.heard(line)):
                self._heard[key] = yield from aside(unpack, is_slow=False)
            else:
                unheard.insert(0, line)
        heard = (yield from self.analyse(unheard)) if unheard else []
        for line, (packed, notes) in zip(unheard, heard, strict=True):
            take = yield from aside(partial(Take.unpacked, packed), is_slow=False)
            yield from self._recognise(line, take)
            if not afresh and take.level and (version := self.stored.other_version(line)):
                unpack, delay = version
                if (old := unpack()).level:
                    packed = as_before(take, old, delay).packed()
                    take = yield from aside(partial(Take.unpacked, packed), is_slow=False)
            self._found(line, replace(take, notes=notes), packed)

    def heard(self, line: Line) -> Take:
        """Of a line that has been listened to."""
        return self._heard[_key(line)]

    def is_silent(self, line: Line) -> bool:
        cues = self.takes[line].cues
        return cues is not None and not line.holds_any(cues)

    def _recognise(self, line: Line, take: Take) -> Steps[None]:
        outline, matches = Outline(take), dict[str, tuple[float, float]]()
        for digest, unpack in self.stored.sounds(line).items():
            if digest not in self._outlines:
                self._outlines[digest] = Outline((yield from aside(unpack, is_slow=False)))
            if (delay := delay_of(outline, old := self._outlines[digest])) is not None:
                matches[digest] = delay, min(old.seconds, outline.seconds) / max(old.seconds, outline.seconds)
        self.stored.relate(line, matches)
        if matches and self.stored.directions(line) != Directions():
            self.notes.append(same_take(line.label))

    def _found(self, line: Line, take: Take, packed: str) -> None:
        self._heard[_key(line)] = take
        if packed:
            self.fresh[line] = packed

    def _direct(self, lines: Sequence[Line]) -> None:
        line, take = lines[0], self.heard(lines[0])
        directions = self.stored.directions(line)
        self.notes += take.notes
        if not self.stored.knows(line) and self.stored.earlier(line):
            self.notes.append(waiting_edits([line.label]))
        if line.source.is_sound and take.level and line.source.digest in self.stored.versions:
            # A longer file of the take may have been edited where this one has no sound.
            directions = directions.inside([(0.0, take.level.times[-1] + 1 / ROWS_PER_SECOND)])
        whole, parts = directions.over(take), dict[object, Take]()
        for each in lines:
            if (wanted := (each.source.voice, each.casting.own_voices, each.casting.other_voices)) not in parts:
                parts[wanted] = own_part(each, whole, directions.voices_of(take))
            self.takes[each], self.turns[each] = parts[wanted], whole.turns
        if line.source.is_sound and not whole.turns and any(each.source.voice for each in lines):
            self.notes.append(Message("{file} is not split by speaker, so all of it was used", file=line.label))


def _key(line: Line) -> _Key:
    """A timing file has a take for each of its voices, and a sound one for them all."""
    source = line.source
    return source.digest, source.reading, "" if source.is_sound else source.voice


def own_part(line: Line, take: Take, voices: Sequence[str]) -> Take:
    """What the line's character says of a recording. `voice` means nothing to a sound of one voice."""
    if line.casting.own_voices:
        own = set(line.casting.own_voices) & set(voices) or {find_voice(voices, line.casting.own_voices[0], line.label)}
    elif line.takes_turns and take.turns:
        own = (
            {find_voice(voices, line.source.voice, line.label)}
            if line.source.voice
            else set(voices) - set(line.casting.other_voices)
        )
    else:
        return take
    return spoken_by(take, own)
