"""Adding and removing a viseme's targets."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import bpy
from bpy.app.translations import pgettext_tip
from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Event, Object

from ...blender.rig import end_preview
from ...blender.rig.drawings.set_up import follow_mapping
from ...blender.rig.edit import editing
from ...core.messages import LipSyncError, Message
from ...mapping import preset
from ..base import Operator
from ..context import current_character, needed_character
from .properties import editor_of

# Identifier, name, description, icon and number, as Blender wants them.
KIND_ITEMS = [
    (preset.SHAPE_KEY, "Shape Key", "A shape key, on every mesh that has it", "SHAPEKEY_DATA", 0),
    (preset.PROPERTY, "Custom Property", "A slider on an object, an armature or a bone", "PROPERTIES", 1),
    (preset.ACTION, "Pose Asset or Action", "The bone pose on the first frame of an Action", "ACTION", 2),
    (preset.JAW, "Jaw Bone", "A bone that swings down to open the mouth", "BONE_DATA", 3),
    (preset.INDEX, "Sprite Index", "A custom property whose number chooses the drawing", "IMAGE_DATA", 4),
    (preset.FRAME, "Grease Pencil Frame", "A drawing, shown through a Time Offset modifier", "GREASEPENCIL", 5),
    (preset.LAYER, "Grease Pencil Layer", "A layer that shows for this viseme", "OUTLINER_DATA_GP_LAYER", 6),
    (preset.OBJECT, "Object Visibility", "A part of the character that shows for this viseme", "OBJECT_DATA", 7),
    (preset.SHEET, "Sprite Sheet", "A cell of an image, shown through a Mapping node", "TEXTURE", 8),
    (preset.UV_WARP, "UV Warp", "A cell of an image, shown through a UV Warp modifier", "MOD_UVPROJECT", 9),
    (preset.SEQUENCE, "Image Sequence", "One frame of an image sequence or a movie", "RENDERLAYERS", 10),
    (preset.NODE_NUMBER, "Node Number", "A Value node or group input whose number chooses the drawing", "NODE", 11),
]


class CharacterOperator(Operator):
    """Does one thing to the current character."""

    bl_options = {"UNDO", "INTERNAL"}
    needs = needed_character

    def run(self, context: Context) -> list[Message]:
        end_preview()
        message = self.change(context, character := needed_character(context))
        if "UNDO" in self.bl_options:
            follow_mapping(character)
        return [message] if message else []

    def change(self, context: Context, character: Object) -> Message | None:
        raise NotImplementedError


@cache
def kept_alive(*items: tuple[str, str, str]) -> Sequence[tuple[str, str, str]]:
    """Blender does not copy the strings of a dynamic enum."""
    return items


def _target_items(operator: Any, _context: Context | None) -> Sequence[tuple[str, str, str]]:
    character = current_character(bpy.context)
    return kept_alive(
        *((label, label, "") for label in (editing.choices(character, operator.kind) if character else ()))
    )


class LIPSYNC_OT_add_target(CharacterOperator):
    """Add something for this viseme to move"""

    bl_idname = "lipsync.add_target"
    bl_label = "Add Target"
    bl_property = "target"

    kind: EnumProperty(name="Kind", description="The kind of target to add", items=KIND_ITEMS)
    target: EnumProperty(name="Target", description="The target to add", items=_target_items)

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        return pgettext_tip(next(item[2] for item in KIND_ITEMS if item[0] == properties.kind))

    def invoke(self, context: Any, _event: Event) -> set[Any]:
        if not _target_items(self, context):
            return self.execute(context)
        context.window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def change(self, context: Context, character: Object) -> None:
        if not (choices := editing.choices(character, self.kind)):
            raise LipSyncError("'{name}' has no target of this kind", name=character.name)
        editor, target = editor_of(context), choices[self.target]
        if target.kind in preset.DRAWN_KINDS:
            target = replace(target, mouth_set=editor.mouth_set.strip())
        editing.add_target(character, editor.viseme, target)


class LIPSYNC_OT_remove_target(CharacterOperator):
    """Take this target off the viseme"""

    bl_idname = "lipsync.remove_target"
    bl_label = "Remove Target"

    index: IntProperty(name="Index", description="The target's place in the viseme's list", min=0)

    def change(self, context: Context, character: Object) -> None:
        editing.remove_target(character, editor_of(context).viseme, self.index)


class LIPSYNC_OT_capture_pose(CharacterOperator):
    """Use the present pose of the selected bones for this viseme, and put them back at rest"""

    bl_idname = "lipsync.capture_pose"
    bl_label = "Capture Pose"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(pgettext_tip("Pose the mouth and select its bones in Pose Mode"))
        return bool(getattr(context, "selected_pose_bones", None)) and current_character(context) is not None

    def change(self, context: Context, character: Object) -> Message:
        viseme = editor_of(context).viseme
        count = editing.capture_pose(character, viseme, context.selected_pose_bones or ())
        return Message("Bones captured for {viseme}: {count}", viseme=viseme, count=count)
