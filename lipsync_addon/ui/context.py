"""What the panel's settings and the selection amount to: a character, its lines, and orders for the bake."""

from typing import Any

import bpy
from bpy.types import Context, Object

from ..blender.rig import character_of
from ..blender.scene.reading import Order, baked_lines
from ..blender.scene.sources import fps_of, home_of, sound_of
from ..blender.scene.speakers import CHARACTER_TYPES, scene_of
from ..blender.scene.strips import lines_named, speakers, strip_lines
from ..blender.storage import settings as saved
from ..blender.storage.settings import SceneSettings
from ..core.messages import LipSyncError
from ..pipeline.line import Line

# By a part's `session_uid`, the name and library of its character. Every button asks on every redraw, so this is kept
# until the scene changes.
found_characters: dict[int, tuple[str, str | None]] = {}


def settings_of(context: Any) -> SceneSettings:
    settings: SceneSettings = context.scene.lipsync
    return settings


def current_character(context: Any) -> Object | None:
    """The one chosen in the panel, or else the one that is selected."""
    chosen: Object | None = settings_of(context).character
    if chosen and chosen.users_scene:
        return chosen
    objects = context.view_layer.objects
    selected = [obj for obj in (objects.active, *objects.selected[:1]) if obj and obj.type in CHARACTER_TYPES]
    selected.sort(key=lambda obj: not obj.select_get())
    if not selected:
        return None
    if character := bpy.data.objects.get(found_characters.get(selected[0].session_uid, "")):
        return character
    character = character_of(selected[0])
    found_characters[selected[0].session_uid] = character.name, getattr(character.library, "filepath", None)
    return character


def choose_character(context: Any, character: Object) -> None:
    """By selecting it, or else in the panel."""
    for obj in context.view_layer.objects.selected[:]:
        obj.select_set(False)
    if character.name in context.view_layer.objects:
        character.select_set(True)
        if context.mode == "OBJECT":
            context.view_layer.objects.active = character
    settings_of(context).character = None
    if current_character(context) != character:
        settings_of(context).character = character


def current_settings(context: Context) -> Any:
    """What holds the `motion` and `face` of the current character."""
    return saved.settings_for(context.scene, current_character(context))


def shot_scene(context: Any) -> bpy.types.Scene:
    """The scene whose frames get the keys."""
    character = current_character(context)
    scene: bpy.types.Scene = (character and scene_of(character, context.scene)) or context.scene
    return scene


def active_strip_name(lines: list[Line]) -> str | None:
    editors: list[Any] = [home.sequence_editor for home in dict.fromkeys(home_of(line) for line in lines)]
    active = {editor.active_strip.name for editor in editors if editor.active_strip}
    return next((name for line in lines for name in (line.name, *line.metas) if name in active), None)


def picked_strip_name(context: Context) -> str:
    lines = strip_lines(shot_scene(context))
    if name := settings_of(context).strip:
        return _as_renamed(context, name, lines)
    heard = {line.name for line in lines if not line.muted} or {line.name for line in lines}
    if not heard:
        raise LipSyncError("There is no sound yet: click Add Sound")
    if name := heard.pop() if len(heard) == 1 else active_strip_name(lines):
        return name
    raise LipSyncError("Choose a strip")


def _as_renamed(context: Context, name: str, lines: list[Line]) -> str:
    """The present name of a strip that was baked under this one."""
    character = current_character(context)
    if not character or any(name in (line.name, *line.metas) for line in lines):
        return name
    ids = {old.id for old in baked_lines(character) if old.name == name and old.id}
    renamed = next((line.name for line in lines if line.id in ids), None)
    return renamed or name


def picked_lines(context: Context) -> list[Line]:
    """The one source that the panel names."""
    settings, scene = settings_of(context), shot_scene(context)
    if settings.source != "FILE":
        return lines_named(scene, picked_strip_name(context))
    if not settings.filepath:
        raise LipSyncError("Choose a file")
    return [saved.file_line(settings, scene)]


def orders(context: Any) -> list[Order]:
    """What Bake Lip Sync would do. Raises with what is missing."""
    if settings_of(context).source == "DIALOGUE":
        if found := speakers(context.scene):
            return [
                Order(scene, character, saved.saved_settings(context.scene, character)) for scene, character in found
            ]
        raise LipSyncError("Give a strip or a channel a speaker")
    character = needed_character(context)
    return [
        Order(shot_scene(context), character, saved.saved_settings(context.scene, character), picked_lines(context))
    ]


def current_line(context: Any) -> Line:
    """The line that the panel is about: of several, the one under the playhead. Raises with what is missing."""
    scene = shot_scene(context)
    if settings_of(context).source == "DIALOGUE":
        lines = [line for line in strip_lines(scene) if not line.muted]
        if not lines:
            raise LipSyncError("There is no sound yet: click Add Sound")
    else:
        lines = picked_lines(context)
    now, active = scene.frame_current / fps_of(scene), active_strip_name([line for line in lines if sound_of(line)])
    return min(
        lines,
        key=lambda line: (max(line.start - now, now - line.end, 0), line.name != active, not line.casting.speakers),
    )


def edited_line(context: Any) -> Line:
    """The line whose words are shown. Unless a strip is named, that may be another baked one, at the playhead."""
    line, settings, character = current_line(context), settings_of(context), current_character(context)
    now = shot_scene(context).frame_current / fps_of(shot_scene(context))
    if settings.source != "STRIP" or settings.strip or not character or line.start <= now <= line.end:
        return line
    here = [
        each
        for each in strip_lines(shot_scene(context))
        if each.id and not each.muted and each.start <= now <= each.end
    ]
    baked = {old.id for old in baked_lines(character)} if here else set()
    return next((each for each in here if each.id in baked), line)


def needed_character(context: Context) -> Object:
    if character := current_character(context):
        return character
    raise LipSyncError("Select a character")
