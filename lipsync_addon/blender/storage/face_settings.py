"""The settings of the Face sub-panel, and a strip's emotion. Their names and the numbers of their enums are stored."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty

from ...core.face import FACE_LIMITS, NEUTRAL, Face

# Blender's own translations come first, and to it a Face is a polygon.
OWN_CONTEXT = "Lip Sync"

EMOTION_ITEMS = [
    (NEUTRAL, "No Emotion", "The face as it is modelled or posed", 1),
    ("happy", "Happy", "A smile, with raised cheeks", 2),
    ("sad", "Sad", "Inner brows up, and the mouth's corners down", 3),
    ("angry", "Angry", "Brows down, and narrowed eyes", 4),
    ("afraid", "Afraid", "Wide eyes, raised brows and a stretched mouth", 5),
    ("surprised", "Surprised", "High brows and wide eyes", 6),
    ("disgusted", "Disgusted", "A wrinkled nose and a raised upper lip", 7),
]


def _amount(name: str, description: str, can_be_keyed: bool = False) -> Any:
    return FloatProperty(
        name=name,
        description=description,
        default=1,
        min=0,
        max=2,
        subtype="FACTOR",
        translation_context=OWN_CONTEXT,
        options={"ANIMATABLE"} if can_be_keyed else set(),
    )


class FaceSettings(bpy.types.PropertyGroup):
    enabled: BoolProperty(
        name="Face", translation_context=OWN_CONTEXT, description="Also key blinks, brows, eyes and head", options=set()
    )
    blinks: _amount("Blinks", "How often the character blinks. 0 is off")
    brows: _amount("Brows", "How far the brows rise with the voice. 0 is off")
    eyes: _amount("Eyes", "How far the eyes dart and glance away. 0 leaves them alone")
    head: _amount("Head", "How far the head nods and drifts. 0 is off")
    emotion: EnumProperty(
        name="Emotion",
        description="The character's mood, wherever a line has none of its own",
        items=EMOTION_ITEMS,
        default=NEUTRAL,
        options=set(),
    )
    emotion_amount: _amount("Emotion Amount", "How strongly every emotion shows. 0 is off")
    look_at: PointerProperty(
        type=bpy.types.Object,
        name="Look At",
        translation_context=OWN_CONTEXT,
        description="What the eyes stay on. When empty, whoever speaks, or else straight ahead",
    )
    seed: IntProperty(
        name="Seed",
        description="Another number gives other blinks, glances and turns of the head",
        min=0,
        max=FACE_LIMITS["seed"][1],
        options=set(),
    )

    def get_face(self) -> Face:
        values = {name: getattr(self, name) for name in vars(Face())}
        values = {name: round(value, 4) if isinstance(value, float) else value for name, value in values.items()}
        values["look_at"] = self.look_at.name if self.look_at else ""
        return Face(**values)

    def copy_from(self, other: "FaceSettings") -> None:
        for name in vars(Face()):
            setattr(self, name, getattr(other, name))


STRIP_PROPERTIES = (
    (
        bpy.types.Strip,
        "lipsync_emotion",
        EnumProperty(
            name="Line Emotion",
            description="An emotion for this line alone",
            items=[("usual", "Character's Emotion", "The emotion under Face", 0), *EMOTION_ITEMS],
            options=set(),
        ),
    ),
    (
        bpy.types.Strip,
        "lipsync_emotion_amount",
        _amount("Emotion Amount", "How strongly this line's emotion shows", can_be_keyed=True),
    ),
    (
        bpy.types.Strip,
        "lipsync_second_emotion",
        EnumProperty(
            name="Second Emotion",
            description="Another emotion, mixed with the first. Key the two amounts to go from one to the other",
            items=[(NEUTRAL, "No Second Emotion", "Only the first", 1), *EMOTION_ITEMS[1:]],
            default=NEUTRAL,
            options=set(),
        ),
    ),
    (
        bpy.types.Strip,
        "lipsync_second_amount",
        _amount("Second Amount", "How strongly the second emotion shows", can_be_keyed=True),
    ),
)
