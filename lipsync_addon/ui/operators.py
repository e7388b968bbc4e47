"""Bake, Clear, and the choice of motion."""

from contextlib import suppress
from typing import Any

from bpy.app.translations import pgettext_iface
from bpy.props import EnumProperty
from bpy.types import Context, Event, Object, Scene

from ..blender.bake import bake, clear, plans_of
from ..blender.rig import character_of, find_rig
from ..blender.rig.character import hierarchy_read_once
from ..blender.scene.reading import Order, baked_lines
from ..blender.scene.speakers import CHARACTER_TYPES, NAMED_STYLES
from ..blender.scene.strips import speakers
from ..blender.storage.settings import own_motion
from ..core.messages import LipSyncError, Message, listed
from ..core.settings import Settings
from ..core.steps import Steps
from ..pipeline.status import lost_by_clearing
from ..playback import STUDY_SETUPS, STYLES
from .background import BackgroundOperator
from .base import Operator
from .context import (
    choose_character,
    current_character,
    current_settings,
    needed_character,
    orders,
    picked_strip_name,
    settings_of,
    shot_scene,
)

_STUDY_NAMES = (
    "Study 1: Sequential, Finished",
    "Study 2: Sequential",
    "Study 3: Duration, Early, Finished",
    "Study 4: Duration, Early",
    "Study 5: Duration",
    "Study 6: Lookahead, Finished",
    "Study 7: Lookahead",
)
STYLE_ITEMS = [
    *(style[:3] for style in NAMED_STYLES),
    *((f"study{number}", name, "A set-up of Ryoichiro Debuchi's study") for number, name in enumerate(_STUDY_NAMES, 1)),
]


class BakeOperator(BackgroundOperator):
    needs = orders
    leaves_notes = True


class LIPSYNC_OT_bake(BakeOperator):
    """Key the character's mouth from the speech. Other animation stays as it is"""

    bl_idname = "lipsync.bake"
    bl_label = "Bake Lip Sync"

    def steps(self, context: Context) -> Steps[list[Message]]:
        settings, found = settings_of(context), orders(context)
        strip = settings.strip and settings.source == "STRIP" and picked_strip_name(context)
        report = yield from bake(found)
        settings.strip = strip or settings.strip  # it may have been renamed
        return report.messages()


class LIPSYNC_OT_bake_all_again(BakeOperator):
    """Bake every line that is not locked, even if it is up to date. Your polish is kept"""

    bl_idname = "lipsync.bake_all_again"
    bl_label = "Bake All Again"

    def steps(self, context: Context) -> Steps[list[Message]]:
        return (yield from bake(orders(context), redo=True)).messages()


def _baked_characters(context: Any) -> list[tuple[Scene, Object]]:
    is_dialogue = settings_of(context).source == "DIALOGUE"
    characters = speakers(context.scene) if is_dialogue else [(shot_scene(context), needed_character(context))]
    if baked := [(scene, character) for scene, character in characters if baked_lines(character)]:
        return baked
    raise LipSyncError("Nothing is baked")


class LIPSYNC_OT_clear(Operator):
    """Remove the baked keys of the character, or of all speakers, and give your own animation back"""

    bl_idname = "lipsync.clear"
    bl_label = "Clear Lip Sync"
    bl_options = {"REGISTER", "UNDO"}
    needs = _baked_characters
    leaves_notes = True

    def invoke(self, context: Any, event: Event) -> set[Any]:
        try:
            plans = plans_of([Order(scene, character, Settings()) for scene, character in _baked_characters(context)])
            polished = [name for plan in plans for name in lost_by_clearing(plan)]
        except LipSyncError as error:
            return self.refused(error)
        if not polished:
            return self.execute(context)
        message = Message("This also discards your polish of {names}.", names=listed(polished)).render(pgettext_iface)
        return set(
            context.window_manager.invoke_confirm(self, event, message=message, confirm_text="Clear", icon="WARNING")
        )

    def run(self, context: Context) -> list[Message]:
        lines, notes = clear(_baked_characters(context))
        return [Message("Cleared {lines} line(s)", lines=lines), *notes]


class LIPSYNC_OT_find_character(Operator):
    """Select a character in this scene that has a mouth. Click again for the next one"""

    bl_idname = "lipsync.find_character"
    bl_label = "Find Character"
    leaves_notes = True

    def run(self, context: Any) -> list[Message]:
        shown = (obj for obj in context.view_layer.objects if obj.type in CHARACTER_TYPES and obj.visible_get())
        with hierarchy_read_once():
            found = list(dict.fromkeys(map(character_of, shown)))
        after = found.index(current) + 1 if (current := current_character(context)) in found else 0
        for character in (*found[after:], *found[:after]):
            with suppress(LipSyncError):
                find_rig(character)
                choose_character(context, character)
                return [Message("Found '{name}'", name=character.name)]
        raise LipSyncError("Nothing here has a mouth yet: select a head and click Make Face, or import a character")


class LIPSYNC_OT_use_style(Operator):
    """Set all the motion settings from a style"""

    bl_idname = "lipsync.use_style"
    bl_label = "Style"

    style: EnumProperty(name="Style", description="The settings to use", items=STYLE_ITEMS)

    def run(self, context: Context) -> None:
        current_settings(context).motion.set_motion((STYLES | STUDY_SETUPS)[self.style])


class LIPSYNC_OT_own_motion(Operator):
    """Give this character motion and face settings of its own, or return it to the scene's"""

    bl_idname = "lipsync.own_motion"
    bl_label = "Own Settings"
    needs = needed_character

    def run(self, context: Context) -> None:
        settings, character = settings_of(context), needed_character(context)
        own = own_motion(context.scene, character)
        if own is None:
            own = settings.own_motions.add()
            own.character = character
            own.motion.set_motion(settings.motion.get_motion())
            own.face.copy_from(settings.face)
        else:
            settings.own_motions.remove(list(settings.own_motions).index(own))
