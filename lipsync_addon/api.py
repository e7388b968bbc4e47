"""The Python API. `read`, `play` and `write` need only numpy; the other functions need Blender."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from . import formats, playback
from .core.face import EMOTIONS, Face
from .core.messages import LipSyncError, Message
from .core.settings import Motion, Settings
from .core.steps import finish
from .core.timeline import Amount, Cue, Curves, Frames, Gesture, Take, Turn, Vocalisation, Word
from .core.voices import check_count, find_voice, spoken_by, voices_of
from .core.words import Guess
from .pipeline.captures import with_rows
from .pipeline.line import PLACED, Line, Source
from .playback import STUDY_SETUPS, STYLES
from .playback.export import as_played
from .speech.turns import find_turns

if TYPE_CHECKING:
    import bpy

    from .blender.editor import Editor
    from .pipeline.report import Report

__all__ = [
    "EMOTIONS",
    "STUDY_SETUPS",
    "STYLES",
    "Amount",
    "Cue",
    "Curves",
    "Face",
    "Frames",
    "Gesture",
    "Guess",
    "LipSyncError",
    "Motion",
    "Settings",
    "Take",
    "Turn",
    "Vocalisation",
    "Word",
    "analyse",
    "bake",
    "bake_dialogue",
    "clear",
    "edit",
    "export",
    "make_face",
    "make_mouth",
    "play",
    "read",
    "voice_of",
    "write",
]

AnyPath = str | PathLike[str]
_DEFAULT_MOTION, _DEFAULT_SETTINGS = Motion(), Settings()


def analyse(
    path: AnyPath,
    transcript: str | None = None,
    *,
    language: str = "auto",
    channel: str | None = None,
    voices: int | None = None,
) -> Take:
    """What is heard in a sound file. `transcript` is its words, in `language`; no speech gives no cues.

    `channel` is "left" or "right" for one side. With the number of `voices`, the take has their turns.
    """
    from .blender.audio.decoding import analyse_file, decoded, side_of

    check_count(1 if voices is None else voices)
    take = analyse_file(Path(path), transcript, language=language, channel=side_of(channel))
    if voices is None or voices == len(voices_of(take)):
        return take
    with decoded(Path(path), channel=side_of(channel)) as (samples, rate):
        return replace(take, turns=find_turns(samples, rate, take, voices))


def voice_of(take: Take, voice: str | int) -> Take:
    """What one voice says in a take that has turns: by its name, or by its number, where 1 speaks first."""
    return spoken_by(take, [find_voice(voices_of(take), str(voice), "The take")])


def read(path: AnyPath, *, fps: float | None = None, voice: str | None = None) -> Take:
    """The take in a timing file. `fps` is for a file that counts frames; `voice` picks one of several speakers."""
    return formats.read(Path(path), fps=fps, voice=voice)


def play(take: Take, motion: Motion = _DEFAULT_MOTION, fps: float = 24) -> Frames:
    """The weight of each viseme on each frame, with the take's time 0 on frame 0."""
    return playback.play(take, motion, fps)


def write(take: Take, path: AnyPath, kind: str, motion: Motion = _DEFAULT_MOTION, fps: float = 24) -> None:
    """Writes the take as `csv`, `labels`, `textgrid`, `rhubarb`, `moho`, `vmd` or `vrma`, as a bake shows it."""
    played, writer = as_played(take, motion, fps), formats.WRITERS.get(kind)
    formats.write(with_rows(played, take) if writer and writer.holds_face else played, Path(path), kind, fps=fps)


def bake(
    character: "bpy.types.Object | str",
    source: AnyPath | Take | None = None,
    *,
    strip: str | None = None,
    start: float | None = None,
    settings: Settings = _DEFAULT_SETTINGS,
    transcript: str | None = None,
    language: str | None = None,
    voice: str | int | None = None,
    file_fps: float | None = None,
    line: str | None = None,
    voices: int | None = None,
    channel: str | None = None,
    line_strength: float | None = None,
    line_style: str | None = None,
    emotion: str | None = None,
    emotion_amount: float | None = None,
) -> "Report":
    """Keys a character's mouth from a file, a take or a named sound strip. On a LipSyncError nothing has changed.

    A file's or a take's time 0 falls on the frame `start`, by default the scene's first. Each start is a line of its
    own, unless `line` names it: the same file under the same name then moves to its new start.
    With the number of `voices` in a sound, the character says only `voice`. A strip keeps that, and the last five.
    """
    from .blender import bake as baking
    from .blender.scene.lookup import find_character
    from .blender.scene.reading import Order
    from .blender.script_directions import LineOptions, directed

    _register()
    scene, character = find_character(character)
    lines = _lines(scene, source, strip, start, transcript, language, file_fps, line)
    given = LineOptions(
        line_strength, line_style, channel, voices, None if voice is None else str(voice), emotion, emotion_amount
    )
    with directed(lines, given, scene, character) as ready:
        return finish(baking.bake([Order(scene, character, settings, ready)]))


def edit(
    source: AnyPath | None = None,
    *,
    strip: str | None = None,
    character: "bpy.types.Object | str | None" = None,
    start: float | None = None,
    settings: Settings | None = None,
    transcript: str | None = None,
    language: str | None = None,
    voice: str | int | None = None,
    file_fps: float | None = None,
    line: str | None = None,
    channel: str | None = None,
) -> "Editor":
    """What edits the recording of a strip or a file, which is analysed first if need be. See docs/reference/python.md.

    Where a strip is baked, the mouth follows each edit. For a file, give the arguments that it was baked with.
    Without `settings`, those in the .blend count.
    """
    from .blender.audio.decoding import side_of
    from .blender.editor import Editor
    from .blender.scene.lookup import current_scene, find_character

    _register()
    scene, speaker = find_character(character) if character else (current_scene(), None)
    first, *others = _lines(scene, source, strip, start, transcript, language, file_fps, line)
    if first.source.take or any(other.name != first.name for other in others):
        raise LipSyncError("Give one sound strip or one file to edit")
    if not first.is_strip:
        first = first.read_with(voice=str(voice or ""), channel=side_of(channel))
    editor = Editor(first, scene, speaker, settings)
    editor.analyse()
    return editor


def bake_dialogue(settings: Settings | Callable[[Settings], Settings] | None = None, *, redo: bool = False) -> "Report":
    """Bakes each strip that is assigned to a character in the current scene and is not up to date.

    Without `settings`, each character has those that the file holds for it. A function may change those.
    With `redo`, the strips that are up to date are baked again too.
    """
    from .blender import bake as baking
    from .blender.scene.lookup import current_scene
    from .blender.scene.reading import Order
    from .blender.scene.strips import speakers
    from .blender.storage.settings import saved_settings

    def settings_for(character: "bpy.types.Object") -> Settings:
        saved = saved_settings(current_scene(), character)
        return settings(saved) if callable(settings) else settings or saved

    _register()
    orders = [Order(scene, character, settings_for(character)) for scene, character in speakers(current_scene())]
    return finish(baking.bake(orders, redo=redo))


def clear(character: "bpy.types.Object | str") -> int:
    """Takes out a character's lines, but for locked ones, and gives its own animation back. Returns how many."""
    from .blender import bake as baking
    from .blender.scene.lookup import find_character

    _register()
    return baking.clear([find_character(character)])[0]


def export(
    character: "bpy.types.Object | str",
    path: AnyPath,
    *,
    whole_scene: bool = False,
    clips_only: bool = False,
    force: bool = False,
) -> list[Message]:
    """Writes the baked lines as they play, as .glb, .gltf, .fbx, .vrma or .vmd, and returns what there is to say.

    The open file stays as it is. Without `force`, a file that someone has saved is not replaced.
    """
    from .blender.scene.lookup import find_character
    from .export import exporting

    _register()
    options = exporting.Options(whole_scene, clips_only, replacing=exporting.replacing(force))
    return finish(exporting.export(*find_character(character), Path(path).absolute(), options))


def make_face(
    head: "bpy.types.Object | str",
    *,
    corners: Sequence[Sequence[float]] | None = None,
    chin: Sequence[float] | None = None,
    eye: Sequence[Sequence[float]] | None = None,
    without: Collection[str] = (),
    size: float = 1.0,
) -> list[Message]:
    """Gives a head its shape keys and teeth, and returns what there is to say. On a LipSyncError nothing has changed.

    The features are found, unless the mouth's two `corners` and the `chin` are given, as points in the world, and
    perhaps the two corners of an `eye` too. `without` names the parts to leave out.
    """
    from .blender import sculpt
    from .blender.scene.lookup import find_character
    from .sculpting.mouth import marks_from

    marks = None if corners is None and chin is None and eye is None else marks_from(corners, chin, eye)
    return sculpt.make_face(sculpt.Head(*find_character(head), sealed="cut" not in without), marks, without, size)


def make_mouth(
    head: "bpy.types.Object | str",
    *,
    corners: Sequence[Sequence[float]] | None = None,
    chin: Sequence[float] | None = None,
) -> list[Message]:
    """The same for the 14 visemes alone."""
    from .sculpting.parts import PARTS

    return make_face(head, corners=corners, chin=chin, without=[part for part in PARTS if part != "visemes"])


def _lines(
    scene: "bpy.types.Scene",
    source: AnyPath | Take | None,
    strip: str | None,
    start: float | None,
    transcript: str | None,
    language: str | None,
    file_fps: float | None,
    name: str | None,
) -> list[Line]:
    from .blender.scene.sources import fps_of
    from .blender.scene.strips import lines_named

    if strip is not None and source is None and start is None:
        lines = lines_named(scene, strip)
    elif source is not None and strip is None:
        start = scene.frame_start if start is None else start
        path, take = (Path("take"), source) if isinstance(source, Take) else (Path(source).absolute(), None)
        read = Source(path, take, file_fps=file_fps)
        line_id = f"line {name}" if name else PLACED
        lines = [Line(f"{path.name}@{start:g}", read, scene.session_uid, start / fps_of(scene), id=line_id)]
    else:
        raise LipSyncError("Give either a source, or a strip and no start frame")
    if transcript:
        lines = [each.read_with(transcript=transcript, language="auto") for each in lines]
    return [each.read_with(language=language or each.source.language) for each in lines]


def _register() -> None:
    from .blender.storage import registration

    registration.register()
