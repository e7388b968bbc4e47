"""Hands the sounds of lines to the analysis."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...core.edits.words import Span
from ...core.steps import Pause, Steps, aside, finish, tell_progress
from ...core.timeline import Take, Turn
from ...pipeline.line import Line
from ...pipeline.load_takes import Heard, Hearing
from ...speech.retyping import CONTEXT, fit, read_typed
from ...speech.text import Script
from ...speech.turns import find_turns
from ..process.pool import SECONDS_A_WORKER, spread
from ..process.temporary import temporary_folder
from ..scene.sources import sound_of
from ..storage.takes import Takes
from .decoding import analyse_file, decoded, excerpt, seconds_of

T = TypeVar("T")


class Recording(NamedTuple):
    path: Path
    transcript: str
    language: str
    track: int
    channel: str


def hearing_of(takes: Takes) -> Hearing:
    return Hearing(takes, _analyse)


def turns_in(line: Line, take: Take, voices: int) -> Steps[tuple[Turn, ...]]:
    """Who speaks when, given the line's analysis."""
    return (yield from _with_files([line], partial(_find_turns, take, voices)))


def retyped(line: Line, span: Span, text: str) -> Take:
    """The cues, phones and words of the text, fitted to this part of the line's sound."""
    script = read_typed(text, line.source.language, line.source.transcript)
    return finish(_with_files([line], partial(_fit, span, script)))


def _analyse(lines: Sequence[Line]) -> Steps[list[Heard]]:
    return (yield from _with_files(lines, _listen))


def _with_files(lines: Sequence[Line], work: Callable[[Sequence[Recording]], T]) -> Steps[T]:
    with temporary_folder() as folder:
        recordings = []
        for number, line in enumerate(lines):
            path = line.source.path
            if line.source.packed_digest:
                # It may have been packed on a system that allows more in a name.
                path = Path(folder, str(number), re.sub(r'[<>:"\\|?*]', "_", line.source.path.name) or "sound")
                path.parent.mkdir()
                path.write_bytes(sound_of(line).packed_file.data)
                yield Pause.BREATH
            recordings.append(
                Recording(path, line.source.transcript, line.source.language, line.source.track, line.source.channel)
            )
        return (yield from aside(partial(work, recordings)))


def _find_turns(take: Take, voices: int, recordings: Sequence[Recording]) -> tuple[Turn, ...]:
    ((path, _, _, track, channel),) = recordings
    with decoded(path, track, channel) as (samples, rate):
        return find_turns(samples, rate, take, voices, tell_progress)


def _fit(span: Span, script: Script, recordings: Sequence[Recording]) -> Take:
    ((path, _, _, track, channel),) = recordings
    offset = max(span.start - CONTEXT, 0)
    return fit(*excerpt(path, track, channel, offset, span.end + CONTEXT), offset, span, script)


def _listen(recordings: Sequence[Recording]) -> list[Heard]:
    """A long recording has all the cores to itself, and short ones have one each."""
    seconds = {recording: seconds_of(recording.path, recording.track) for recording in recordings}
    short = [recording for recording, length in seconds.items() if length < 2 * SECONDS_A_WORKER]
    done, total = 0.0, sum(seconds.values()) or 1

    def progress(length: float, share: float) -> None:
        tell_progress((done + share * length) / total)

    heard = {}
    if len(short) > 1:
        lengths = [seconds[recording] for recording in short]
        heard = dict(zip(short, spread(_hear, short, lengths, partial(progress, sum(lengths))), strict=True))
        done = sum(lengths)
    for recording, length in seconds.items():
        if recording not in heard:
            heard[recording] = _hear(recording, partial(progress, length))
            done += length
    return [heard[recording] for recording in recordings]


def _hear(recording: Recording, progress: Callable[[float], None] | None = None) -> Heard:
    path, transcript, language, track, channel = recording
    take = analyse_file(path, transcript or None, progress, language=language, stream=track, channel=channel)
    return Heard(take.packed(), take.notes)
