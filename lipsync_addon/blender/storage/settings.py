"""The panel's settings, saved with the scene. Their names and the numbers of their enums are stored data."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, fields
from functools import partial
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context

from ... import formats
from ...core.messages import LipSyncError
from ...core.settings import LIMITS, Motion, Settings
from ...core.voices import MOST_VOICES
from ...pipeline.line import PANEL, Line, Source
from ..scene.sources import absolute, fps_of, home_of
from ..scene.speakers import character_picker, transcript_in
from ..scene.strips import strip_lines
from .face_settings import OWN_CONTEXT, STRIP_PROPERTIES, FaceSettings


def _number(field: str, name: str, description: str, **more: Any) -> Any:
    low, high = LIMITS[field]
    default = getattr(Motion(), field)
    return FloatProperty(name=name, description=description, default=default, min=low, max=high, options=set(), **more)


_time, _factor = partial(_number, precision=0, step=1000), partial(_number, subtype="FACTOR")


class MotionSettings(bpy.types.PropertyGroup):
    algorithm: EnumProperty(
        name="Algorithm",
        description="How cues become motion",
        items=[
            ("auto", "Automatic", "Natural for sounds and cue files, Curves for curve files", 0),
            ("natural", "Natural", "Sounds shape each other as in real speech, and every closure lands on a frame", 1),
            ("curves", "Curves", "The source's own curves, as they are", 2),
            ("sequential", "Sequential", "Morph to each shape over the morph time", 3),
            ("duration", "Duration", "Morph to each shape over its own length", 4),
            ("lookahead", "Lookahead", "Reach each shape as it starts, then morph toward the next", 5),
        ],
        options=set(),
    )
    morph_time: _time("morph_time", "Morph Time (ms)", "How long one shape takes to become the next")
    rise_time: _time("rise_time", "Rise Time (ms)", "How long the mouth takes to reach its first shape")
    close_time: _time("close_time", "Close Time (ms)", "How long the mouth takes to come to rest")
    silence: _time("silence", "Silence Threshold (ms)", "A shorter pause does not end the utterance")
    advance: _time("advance", "Advance (ms)", "Play everything this much earlier")
    finish_morphs: BoolProperty(
        name="Finish Morphs", description="Skip cues, so that each lasts at least the morph time", options=set()
    )
    strength: _factor("strength", "Strength", "How far the mouth moves")
    jaw: _factor("jaw", "Jaw", "How far the jaw opens, on top of Strength")
    lips: _factor("lips", "Lips", "How far the lips round, spread and part, on top of Strength")
    in_range: BoolProperty(
        name="Stay in Range",
        description="However far the mouth is turned up, its visemes add up to one whole shape at most",
        options=set(),
    )
    smoothness: _factor("smoothness", "Smoothness", "From crisp, distinct shapes to flowing ones")
    loudness: _factor("loudness", "Loudness Influence", "How much loud and stressed speech opens the mouth")
    step: EnumProperty(
        name="Timing",
        description="Flow, or hold each pose as in drawn animation. Closures are kept",
        items=[
            ("0", "Flowing", "Smooth curves", 0),
            ("1", "On Ones", "A held pose on each frame", 1),
            ("2", "On Twos", "A held pose every two frames", 2),
            ("3", "On Threes", "A held pose every three frames", 3),
        ],
        options=set(),
    )

    def get_motion(self) -> Motion:
        values = {field.name: getattr(self, field.name) for field in fields(Motion)}
        # Rounding undoes Blender's 32 bits, which would put a limit such as 0.1 out of range.
        values = {name: round(value, 4) if isinstance(value, float) else value for name, value in values.items()}
        values["step"] = int(self.step)
        return Motion(**values)

    def set_motion(self, motion: Motion) -> None:
        for name, value in (asdict(motion) | {"step": str(motion.step)}).items():
            setattr(self, name, value)


class OwnMotion(bpy.types.PropertyGroup):
    character: PointerProperty(type=bpy.types.Object)
    motion: PointerProperty(type=MotionSettings)
    face: PointerProperty(type=FaceSettings, options={"HIDDEN"})


class Selection(bpy.types.PropertyGroup):
    """The words, cues or turn that were clicked: those of one recording, in this stretch of its own time."""

    source: StringProperty(options={"HIDDEN"})  # its digest
    tier: StringProperty(options={"HIDDEN"})
    start: FloatProperty(options={"HIDDEN"})
    end: FloatProperty(options={"HIDDEN"})
    frame: IntProperty(options={"HIDDEN"})  # where the playhead was


def _strip_names(_settings: Any, context: Any, _text: str) -> Iterable[str]:
    return list(dict.fromkeys(name for line in strip_lines(context.scene) for name in (line.name, *line.metas)))


def _voices(settings: Any, _context: Context, _text: str) -> Iterable[str]:
    with suppress(LipSyncError):
        return formats.voices(absolute(settings.filepath))
    return ()


def _use_file(settings: Any, _context: Context) -> None:
    if settings.filepath:
        settings.source = "FILE"


def _go_to_strip(settings: Any, context: Any) -> None:
    for line in strip_lines(context.scene):
        editor: Any = home_of(line).sequence_editor
        if editor.strips_all.find(line.name) == settings.strip_index:
            editor.active_strip = editor.strips_all[line.name]
            context.scene.frame_current = round(line.start * fps_of(context.scene))
            return


class SceneSettings(bpy.types.PropertyGroup):
    source: EnumProperty(
        name="Source",
        description="Where the speech comes from",
        items=[
            ("STRIP", "Strip", "One sound strip of the Sequencer", 0),
            ("DIALOGUE", "Dialogue", "Every sound strip that has a speaker", 1),
            ("FILE", "File", "A sound file, a viseme CSV or another timing file", 2),
        ],
        options=set(),
    )
    scope: EnumProperty(
        name="Lines to Bake",
        description="Which lines of a dialogue Bake Lip Sync bakes",
        items=[
            ("CHANGED", "Changed Lines", "Those that are new or out of date", 0),
            ("LINE", "This Line", "The one at the playhead, even if it is up to date", 1),
            ("ALL", "All Lines", "Every line that is not locked, even if it is up to date", 2),
        ],
        options=set(),
    )
    strip: StringProperty(
        name="Strip", description="The sound strip. When empty, the active or only one", search=_strip_names
    )
    filepath: StringProperty(
        name="File",
        description="A sound file, a viseme CSV or another timing file",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
        update=_use_file,
    )
    use_start: BoolProperty(
        name="Custom Start", description="Start on a frame other than the scene's first", options=set()
    )
    start: IntProperty(name="Start", description="The frame on which the file begins", default=1, options=set())
    transcript: PointerProperty(
        type=bpy.types.Text,
        name="Transcript",
        description="Optional: the words of this sound, for more exact shapes",
    )
    voice: StringProperty(name="Voice", description="The speaker, in a file that has several", search=_voices)
    file_fps: FloatProperty(
        name="File FPS",
        description="The frame rate that a Moho file was made at. 0 is the scene's",
        min=0,
        max=1000,
        options=set(),
    )
    character: character_picker(
        "character",
        name="Character",
        description="The character whose mouth moves. When empty, the selected one",
    )
    motion: PointerProperty(type=MotionSettings)
    face: PointerProperty(type=FaceSettings, options={"HIDDEN"})
    own_motions: CollectionProperty(type=OwnMotion)
    placement: EnumProperty(
        name="Keys",
        description="Where the keys go",
        items=[
            ("ACTION", "Current Action", "Beside whatever animation is there", 0),
            ("NLA", "NLA Track", "A new Action for each line, on a track of its own", 1),
        ],
        options=set(),
    )
    controls: BoolProperty(
        name="Controls",
        description="Key a few sliders beside the head that drive the whole face, instead of each shape key and bone",
        translation_context=OWN_CONTEXT,
        options=set(),
    )
    key_density: FloatProperty(
        name="Key Density",
        description="From keys on only the main poses, to keys on every pose. The lips always close for p, b and m",
        default=1,
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
    )
    show_cues: BoolProperty(
        name="Show on Timeline",
        description="Show the words behind the keys in the Timeline, and above the strips in the Sequencer",
        default=True,
        options=set(),
    )
    selection: PointerProperty(type=Selection, options={"HIDDEN"})
    voice_count: IntProperty(
        name="Number of Voices",
        description="How many people speak in the recording",
        default=2,
        min=2,
        max=MOST_VOICES,
        options=set(),
    )
    strip_index: IntProperty(name="Strip", description="Go to this strip", options=set(), update=_go_to_strip)


CLASSES = (MotionSettings, FaceSettings, OwnMotion, Selection, SceneSettings)
PROPERTIES = ((bpy.types.Scene, "lipsync", PointerProperty(type=SceneSettings)), *STRIP_PROPERTIES)


def own_motion(scene: Any, character: bpy.types.Object | None) -> Any:
    return next((own for own in scene.lipsync.own_motions if character and own.character == character), None)


def settings_for(scene: Any, character: bpy.types.Object | None) -> Any:
    """What holds the character's `motion` and `face`: its own settings, or else the scene's."""
    own = own_motion(scene, character)
    return scene.lipsync if own is None else own


def saved_settings(scene: Any, character: bpy.types.Object) -> Settings:
    """What the panel of this scene bakes the character with."""
    saved, panel = settings_for(scene, character), scene.lipsync
    return Settings(
        saved.motion.get_motion(),
        nla=panel.placement == "NLA",
        face=saved.face.get_face(),
        controls=panel.controls,
        key_density=round(panel.key_density, 4),
    )


def file_line(panel: Any, scene: bpy.types.Scene) -> Line:
    """The file that the panel names, on the timeline of `scene`."""
    path = absolute(panel.filepath)
    return Line(
        f"{path.parent.name}/{path.name}",
        Source(path, voice=panel.voice, file_fps=panel.file_fps or None, **transcript_in(panel.transcript)),
        scene.session_uid,
        (panel.start if panel.use_start else scene.frame_start) / fps_of(scene),
        id=PANEL,
    )
