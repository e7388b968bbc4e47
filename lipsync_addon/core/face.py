"""The face beyond the mouth: its channels, each of which is a row of a mapping, and its settings."""

from dataclasses import dataclass

from .messages import LipSyncError, check_range

BLINK = "[blink]"
EYES_OPEN = "[eyes_open]"  # only for a drawing, which a blink hides
WINKS = ("[wink_left]", "[wink_right]")  # only exports have these
SMILING_EYES = "[smiling_eyes]"  # shut in an arch, as anime has them for a laugh
BROWS_UP, BROWS_DOWN = "[brows_up]", "[brows_down]"
LOOK_LEFT, LOOK_RIGHT, LOOK_UP, LOOK_DOWN = "[look_left]", "[look_right]", "[look_up]", "[look_down]"
# These three also go below 0, for the other way. Left is the character's own.
HEAD_LEFT, HEAD_DOWN, HEAD_TILT = "[head_left]", "[head_down]", "[head_tilt]"
FULL_TURN = 30.0  # degrees by which a weight of 1 turns the eyes or the head
NECK_SHARE = 0.35  # of a turn of the head
# The shape keys that Make Face gives a head without a neck bone.
HEAD_KEYS = {HEAD_LEFT: "headTurnLeft", HEAD_DOWN: "headNodDown", HEAD_TILT: "headTiltLeft"}

NEUTRAL = "neutral"
EMOTIONS = ("happy", "sad", "angry", "afraid", "surprised", "disgusted")
EMOTION_ROWS = {emotion: f"[{emotion}]" for emotion in EMOTIONS}

# By the setting that holds each part's amount.
PARTS = {
    "blinks": (BLINK, EYES_OPEN),
    "brows": (BROWS_UP, BROWS_DOWN),
    "eyes": (LOOK_LEFT, LOOK_RIGHT, LOOK_UP, LOOK_DOWN),
    "head": (HEAD_LEFT, HEAD_DOWN, HEAD_TILT),
}
# Files store places in this list, so add only at its end.
FACE_ROWS = (*(row for rows in PARTS.values() for row in rows), *EMOTION_ROWS.values(), SMILING_EYES)

# Each row in MMD's usual morphs.
MMD_MORPHS: dict[str, dict[str, float]] = {
    BLINK: {"まばたき": 1},
    WINKS[0]: {"ウィンク２": 1},
    WINKS[1]: {"ｳｨﾝｸ２右": 1},
    SMILING_EYES: {"笑い": 1},
    BROWS_UP: {"上": 1},
    BROWS_DOWN: {"下": 1},
    EMOTION_ROWS["happy"]: {"にこり": 0.8, "口角上げ": 0.7, "にやり": 0.45, "笑い": 0.25},
    EMOTION_ROWS["sad"]: {"困る": 1, "口角下げ": 0.6},
    EMOTION_ROWS["angry"]: {"怒り": 1, "キリッ": 0.6, "口角下げ": 0.5},
    EMOTION_ROWS["afraid"]: {"困る": 0.9, "びっくり": 0.7, "口横広げ": 0.4},
    EMOTION_ROWS["surprised"]: {"びっくり": 0.9, "上": 0.8},
    EMOTION_ROWS["disgusted"]: {"じと目": 0.7, "怒り": 0.5, "口角下げ": 0.8},
}

# The layers of a take that hold gestures, and the seconds that a new one lasts.
GESTURES = {"blinks": 0.31, "glances": 1.2, "nods": 0.3}

FACE_LIMITS = {**dict.fromkeys((*PARTS, "emotion_amount"), (0, 2)), "seed": (0, 1_000_000)}


@dataclass(frozen=True)
class Face:
    """How the rest of the face moves. An emotion that is named plays even if the face is not `enabled`."""

    enabled: bool = True
    blinks: float = 1.0  # how often
    brows: float = 1.0
    eyes: float = 1.0
    head: float = 1.0
    emotion: str = NEUTRAL
    emotion_amount: float = 1.0
    look_at: str = ""  # an object's name
    seed: int = 0

    def __post_init__(self) -> None:
        check_emotion(self.emotion)
        for name, limits in FACE_LIMITS.items():
            check_range(name, getattr(self, name), *limits)

    def amount(self, part: str) -> float:
        return float(getattr(self, part)) if self.enabled else 0.0


def check_emotion(name: str) -> None:
    if name not in (NEUTRAL, *EMOTIONS):
        raise LipSyncError("Unknown emotion '{name}': use one of {names}", name=name, names=", ".join(EMOTIONS))
