"""Who says what, and how: the characters of strips, channels and voices, and the rest that strips and sounds keep."""

from collections.abc import Iterable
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

from ...core.messages import LipSyncError
from ...mapping.names import unnumbered
from ...speech.text import LANGUAGES
from ..rig import character_of

CHARACTER_TYPES = ("MESH", "ARMATURE", "EMPTY", "GREASEPENCIL", "CURVE", "LATTICE", "SURFACE")
# The numbers are stored.
NAMED_STYLES = [
    ("realistic", "Realistic", "As a person speaks", 1),
    ("cartoon", "Cartoon", "Big, crisp shapes", 2),
    ("anime", "Anime", "Held poses on threes", 3),
    ("mumble", "Mumble", "Small, lazy movements", 4),
    ("song", "Song", "Open, flowing vowels that follow the loudness", 5),
]


def _could_speak(_holder: Any, candidate: Any) -> bool:
    return candidate.type in CHARACTER_TYPES and bool(candidate.users_scene)


def character_picker(attribute: str, *, name: str, description: str) -> Any:
    """A property for a character. The eyedropper lands on one mesh, and means the character that it is part of."""

    def take_whole(holder: Any, _context: bpy.types.Context) -> None:
        picked = getattr(holder, attribute)
        if picked and (whole := character_of(picked)) != picked:
            setattr(holder, attribute, whole)

    return PointerProperty(
        type=bpy.types.Object,
        name=name,
        description=description,
        poll=_could_speak,
        update=take_whole,
    )


class HeldAction(bpy.types.PropertyGroup):
    action: PointerProperty(type=bpy.types.Action)


class CastMember(bpy.types.PropertyGroup):
    """A character that has been baked in this scene."""

    character: PointerProperty(type=bpy.types.Object)
    from_strips: BoolProperty(default=True)  # then it may have keys to take out when they are recast
    version: IntProperty(default=1)
    memory: StringProperty()  # see `character_state.py`
    # An Action whose curves were moved to another still has their records, so it must outlast a save or a purge.
    actions: CollectionProperty(type=HeldAction)


class ChannelSpeaker(bpy.types.PropertyGroup):
    channel: IntProperty(name="Channel", description="The Sequencer channel", min=1, max=128, default=1, options=set())
    character: character_picker("character", name="Character", description="Speaks every sound strip on this channel")


class VoiceSpeaker(bpy.types.PropertyGroup):
    """Its `name` is the voice's."""

    character: character_picker("character", name="Character", description="Speaks every turn of this voice")


CLASSES = (HeldAction, CastMember, ChannelSpeaker, VoiceSpeaker)
PROPERTIES = (
    (bpy.types.Scene, "lipsync_cast", CollectionProperty(type=CastMember)),
    (bpy.types.Scene, "lipsync_channels", CollectionProperty(type=ChannelSpeaker)),
    (
        bpy.types.Strip,
        "lipsync_speaker",
        character_picker("lipsync_speaker", name="Speaker", description="Speaks this strip, whoever has its channel"),
    ),
    (
        bpy.types.Strip,
        "lipsync_strength",
        FloatProperty(
            name="Line Strength",
            description="How far the mouth moves in this line, on top of the character's Strength. It can be keyed",
            default=1,
            min=0,
            max=2,
            subtype="FACTOR",
        ),
    ),
    (
        bpy.types.Strip,
        "lipsync_style",
        EnumProperty(
            name="Line Style",
            description="A style for this line alone",
            items=[("usual", "Character's Style", "The settings under Motion", 0), *NAMED_STYLES],
            options=set(),
        ),
    ),
    (
        bpy.types.Strip,
        "lipsync_channel",
        EnumProperty(
            name="Stereo Channel",
            description="The side of a stereo sound that the mouth follows",
            items=[
                ("both", "Both Channels", "The whole sound", 0),
                ("left", "Left Channel", "Only the left side", 1),
                ("right", "Right Channel", "Only the right side", 2),
            ],
            options=set(),
        ),
    ),
    (bpy.types.Sound, "lipsync_voices", CollectionProperty(type=VoiceSpeaker)),
    (bpy.types.Strip, "lipsync_id", StringProperty(options={"HIDDEN"})),
    (bpy.types.Strip, "lipsync_timing", StringProperty(options={"HIDDEN"})),  # see `measure_strips.py`
    (bpy.types.Sound, "lipsync_track", IntProperty(options={"HIDDEN"})),
    (
        bpy.types.Sound,
        "lipsync_transcript",
        PointerProperty(
            type=bpy.types.Text,
            name="Transcript",
            description="Optional: the words of this sound, for more exact shapes",
        ),
    ),
    (
        bpy.types.Text,
        "lipsync_language",
        EnumProperty(
            name="Language",
            description="The language of the transcript",
            # The numbers are stored, so a language's is its code.
            items=[
                ("auto", "Auto Language", "Found from the text, line by line", 0),
                *((code, name, "", int(code, 36)) for code, name in LANGUAGES.items()),
            ],
        ),
    ),
)


def transcript_in(text: Any) -> dict[str, Any]:
    """The fields of a line whose transcript is this Text, or None."""
    return {"transcript": text.as_string(), "language": text.lipsync_language} if text else {}


def channel_speakers(scene: Any) -> dict[int, bpy.types.Object]:
    return {entry.channel: entry.character for entry in scene.lipsync_channels if entry.character}


def add_channel(scene: Any, channel: int) -> Any:
    """The channel's entry, made if it has none."""
    entry = next((entry for entry in scene.lipsync_channels if entry.channel == channel), None)
    if entry is None:
        entry = scene.lipsync_channels.add()
        entry.channel = channel
    return entry


def voice_entry(sound: Any, voice: str) -> Any:
    """The voice's entry, made if it has none."""
    if sound.library:
        raise LipSyncError("The cues of {file} are in a linked scene, and cannot be edited here", file=sound.name)
    if voice not in sound.lipsync_voices:
        sound.lipsync_voices.add().name = voice
    return sound.lipsync_voices[voice]


def voice_speakers(sound: Any) -> tuple[tuple[str, bpy.types.Object], ...]:
    return tuple((entry.name, entry.character) for entry in sound.lipsync_voices if entry.character)


def voice_speakers_in(scene: Any, sound: Any) -> tuple[tuple[str, int], ...]:
    """A full copy of a scene shares its sounds with the original, so a voice is that of its character's copy there."""
    voices, found = voice_speakers(sound), []
    for voice, character in voices:
        if scene not in character.users_scene:
            copies = _named_like(character, [each for each in cast(scene) if scene in each.users_scene])
            originals = _named_like(character, [each for _, each in voices])
            character = dict(zip(originals, copies, strict=False)).get(character, character)
        found.append((voice, character.session_uid))
    return tuple(found)


def _named_like(character: bpy.types.Object, others: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    alike = {other for other in others if unnumbered(other.name) == unnumbered(character.name)}
    return sorted(alike, key=lambda other: other.name)


def cast(scene: Any) -> list[bpy.types.Object]:
    return [member.character for member in scene.lipsync_cast if member.character and member.from_strips]


def scene_of(character: bpy.types.Object, likely: bpy.types.Scene) -> bpy.types.Scene | None:
    """The scene whose frames the character is keyed on; None once it has been deleted from them all."""
    scenes: Any = character.users_scene
    return likely if likely in scenes else next(iter(scenes), None)
