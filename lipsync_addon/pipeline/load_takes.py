"""Gets each line's take: from the .blend where it is kept, or else from its source."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from .. import formats
from ..core.messages import LipSyncError, Message
from ..core.steps import Steps, aside
from ..core.timeline import Take, Turn
from ..core.voices import find_voice, spoken_by, voices_of
from .line import Line
from .shot import Takes

LARGE_FILE = 3_000_000  # bytes of a timing file that take a tenth of a second or so to read


class Heard(NamedTuple):
    """An analysis as it is stored. A bake always plays this form, so a second bake equals the first."""

    packed: str
    notes: tuple[Message, ...] = ()


Analyse = Callable[[Sequence[Line]], Steps[list[Heard]]]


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

    def hear(self, lines: Sequence[Line], fps: float, afresh: bool = False) -> Steps[None]:
        # The pieces of a cut strip are one recording.
        sources: dict[tuple[str, str], list[Line]] = {}
        for line in (line for line in lines if line not in self.takes):
            if line.source.take:
                self.takes[line] = _own_part(line, line.source.take, voices_of(line.source.take))
                self.turns[line] = line.source.take.turns
            else:
                sources.setdefault((line.source.digest, line.source.reading), []).append(line)
        unheard = []
        for same in sources.values():
            line = same[0]
            if not line.source.is_sound:
                read = partial(
                    formats.read, line.source.path, fps=line.source.file_fps or fps, voice=line.source.voice or None
                )
                take = yield from aside(read, is_slow=line.source.path.stat().st_size > LARGE_FILE)
                self._found(same, take, take.packed() if take.cues is not None and take.curves is None else "")
            elif not afresh and (unpack := self.stored.heard(line)):
                self._found(same, (yield from aside(unpack, is_slow=False)))
            else:
                unheard.append(same)
        heard = (yield from self.analyse([same[0] for same in unheard])) if unheard else []
        for same, (packed, notes) in zip(unheard, heard, strict=True):
            take = yield from aside(partial(Take.unpacked, packed), is_slow=False)
            self._found(same, replace(take, notes=notes), packed)

    def is_silent(self, line: Line) -> bool:
        cues = self.takes[line].cues
        return cues is not None and not line.holds_any(cues)

    def _found(self, lines: Sequence[Line], take: Take, packed: str = "") -> None:
        line = lines[0]
        directions = self.stored.directions(line)
        whole, parts = directions.over(take), dict[object, Take]()
        for each in lines:
            if (wanted := (each.source.voice, each.casting.own_voices, each.casting.other_voices)) not in parts:
                parts[wanted] = _own_part(each, whole, directions.voices_of(take))
            self.takes[each], self.turns[each] = parts[wanted], whole.turns
        self.notes += take.notes
        if line.source.is_sound and not whole.turns and any(each.source.voice for each in lines):
            self.notes.append(Message("{file} is not split by speaker, so all of it was used", file=line.label))
        if packed:
            self.fresh[line] = packed
            if self.stored.has_edits_of_other_recording(line):
                self.notes.append(
                    Message("{file} has changed, so the cues edited for it were not used", file=line.source.path.name)
                )


def _own_part(line: Line, take: Take, voices: Sequence[str]) -> Take:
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
