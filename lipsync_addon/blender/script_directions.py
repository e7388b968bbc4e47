"""The directions that come with a script's bake. On a strip they are saved, so that a Dialogue bake keeps them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from bpy.types import Object, Scene

from ..core.face import FACE_LIMITS, check_emotion
from ..core.messages import LipSyncError, check_range
from ..core.voices import check_count, find_voice, voices_of
from ..pipeline.line import Line
from ..playback import STYLES
from .audio.decoding import side_of
from .editor import Editor
from .scene.sources import sound_of, strip_of
from .scene.speakers import transcript_in, voice_entry, voice_speakers
from .storage.takes import Takes


class LineOptions(NamedTuple):
    """None leaves a strip as it is."""

    strength: float | None = None
    style: str | None = None
    channel: str | None = None
    voices: int | None = None
    voice: str | None = None
    emotion: str | None = None
    emotion_amount: float | None = None

    def check(self) -> None:
        check_range("line strength", self.strength or 0, 0, 2)
        if self.style not in (None, "usual", *STYLES):
            raise LipSyncError("Unknown style '{name}': use one of {names}", name=self.style, names=", ".join(STYLES))
        if self.emotion not in (None, "usual"):
            check_emotion(str(self.emotion))
        check_range("emotion_amount", self.emotion_amount or 0, *FACE_LIMITS["emotion_amount"])
        side_of(self.channel)
        if self.voices is not None:
            check_count(self.voices)
            if not self.voice or (self.voice.isdecimal() and not 1 <= int(self.voice) <= self.voices):
                raise LipSyncError("Choose a voice from 1 to {count}", count=self.voices)


@contextmanager
def directed(lines: Sequence[Line], given: LineOptions, scene: Scene, character: Object) -> Iterator[list[Line]]:
    """The lines to bake. If that fails, the strips and the recording's directions are as they were."""
    given.check()
    with ExitStack() as undo:
        ready = [_with_fields(line, given, undo) for line in lines]
        for line in ready:
            _choose_voice(Editor(line, scene), given, character, undo)
        yield ready
        undo.pop_all()


def _with_fields(line: Line, given: LineOptions, undo: ExitStack) -> Line:
    fields = {name: getattr(given, name) for name in ("strength", "style", "channel", "emotion", "emotion_amount")}
    for name, value in fields.items() if line.is_strip else ():
        strip = strip_of(line)
        if value is not None:
            undo.callback(setattr, strip, f"lipsync_{name}", getattr(strip, f"lipsync_{name}"))
            setattr(strip, f"lipsync_{name}", value)
    channel = line.source.channel if given.channel is None else side_of(given.channel)
    if channel and not line.source.is_sound:
        raise LipSyncError("{file} is not a sound, and this needs one", file=line.label)
    now = line.delivery
    delivery = now._replace(
        strength=now.strength if given.strength is None else now.strength._replace(value=given.strength),
        style=(given.style or now.style).removeprefix("usual"),
        emotion=(given.emotion or now.emotion).removeprefix("usual"),
        emotion_amount=now.emotion_amount
        if given.emotion_amount is None
        else now.emotion_amount._replace(value=given.emotion_amount),
    )
    return replace(line.read_with(channel=channel, voice="" if line.is_strip else given.voice or ""), delivery=delivery)


def _choose_voice(editor: Editor, given: LineOptions, character: Object, undo: ExitStack) -> None:
    line = editor.line
    if line.source.take and given.voices == len(voices_of(line.source.take)):
        return
    if not given.voice or not (given.voices or line.is_strip):
        return
    if line.source.is_sound or line.is_strip:
        editor.analyse()  # the take may be back in another file, with its turns
    before = Takes().directions(line)
    if line.is_strip:
        undo.callback(_recast, sound_of(line), voice_speakers(sound_of(line)))
    # Turns that are there already may have been put right by hand.
    if given.voices and given.voices != len(before.voices):
        editor.split(given.voices)
        undo.callback(lambda: Takes().store_directions(line, before))
    if line.is_strip and editor.voices:
        voice = find_voice(editor.voices, given.voice, line.label)
        others = [(name, other) for name, other in voice_speakers(sound_of(line)) if other != character]
        _recast(sound_of(line), [*others, (voice, character)])
        if line.source.transcript != transcript_in(sound_of(line).lipsync_transcript).get("transcript", ""):
            # The strip does not keep a script's transcript, so it must keep the turns of its names.
            Takes().store_directions(line, before._replace(voices=editor.voices, turns=editor.take.turns))
            undo.callback(lambda: Takes().store_directions(line, before))


def _recast(sound: Any, cast: Sequence[tuple[str, Object]]) -> None:
    for entry in sound.lipsync_voices:
        entry.character = None
    for voice, character in cast:
        voice_entry(sound, voice).character = character
