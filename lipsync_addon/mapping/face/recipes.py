"""The words that rigs have for the movements of a face, and each row as a mix of those."""

from ...core import face
from ...core.face import EMOTION_ROWS

# Phrases as `best_named` reads them, best first.
MOVEMENT_NAMES = {
    "blink": "eye blink*, fcl eye close!, blink!, eye close*, eye blink, eye close, blink, lid upper? blink, "
    "lid upper? close",
    "inner_up": "brow inner up!, brow inner up down?, brow up, brow up down",
    "outer_up": "brow outer up down?",
    "brow_down": "brow down, brow lower, brow inner down, brow inner up min, brow squeeze",
    "wide": "eye wide, eye open*, lid upper? wide, eye close min",
    "squint": "eye squint, squint, eye squint inner",
    "cheeks": "cheek squint, eye? cheek up",
    "sneer": "nose sneer, disgust*, cheek sneer",
    "smile": "mouth smile, smile close, smile, mouth? lip? corner pull, lip smile, mouth? lip? corner up",
    "frown": "mouth frown, mouth sad, frown, mouth? lip? corner down, mouth smile min",
    "stretch": "mouth stretch, lip side, lip stretch",
    "upper_lip": "mouth upper up lip?, lip up*, lip upper up",
    "lower_lip": "mouth lower down lip?, lip down*, lip lower down",
    "look_left": "eye? look leftward, eye leftward",
    "look_right": "eye? look rightward, eye rightward",
    "look_up": "eye? look up, eye up",
    "look_down": "eye? look down, eye down, eye up min",
}
LOOKS = ("look_left", "look_right", "look_up", "look_down")

# The emotions are model-labelled mixes, judged on renders.
RECIPES: dict[str, dict[str, float]] = {
    face.BLINK: {"blink": 1},
    face.SMILING_EYES: {},
    face.BROWS_UP: {"inner_up": 0.85, "outer_up": 1},
    face.BROWS_DOWN: {"brow_down": 1},
    **{f"[{name}]": {name: 1} for name in (*LOOKS, "head_left", "head_down", "head_tilt")},
    EMOTION_ROWS["happy"]: {"smile": 0.7, "cheeks": 0.4, "squint": 0.2, "outer_up": 0.15},
    EMOTION_ROWS["sad"]: {"inner_up": 0.75, "brow_down": 0.2, "frown": 0.7, "squint": 0.2},
    EMOTION_ROWS["angry"]: {"brow_down": 0.9, "squint": 0.35, "sneer": 0.3, "frown": 0.45},
    EMOTION_ROWS["afraid"]: {"inner_up": 0.8, "outer_up": 0.25, "wide": 0.8, "stretch": 0.45, "frown": 0.4},
    EMOTION_ROWS["surprised"]: {"inner_up": 0.7, "outer_up": 0.85, "wide": 0.7, "lower_lip": 0.35},
    EMOTION_ROWS["disgusted"]: {"sneer": 0.7, "upper_lip": 0.35, "brow_down": 0.55, "squint": 0.35, "frown": 0.6},
}

# Names here are in lower case without separators.
# Keys that are a row, or a part of one, as they stand: an artist's own, VRoid's and MMD's. These come before a recipe.
READY_MADE: dict[str, list[dict[str, float]]] = {
    face.SMILING_EYES: [{"fcleyejoy": 1}, {"笑い": 1}],
    face.BROWS_UP: [{"fclbrwsurprised": 1}, {"上": 1}, {"にこり": 1}],
    face.BROWS_DOWN: [{"fclbrwangry": 1}, {"下": 1}, {"真面目": 1}],
    **{row: [{name.lower(): 1}] for row, name in face.HEAD_KEYS.items()},
    EMOTION_ROWS["happy"]: [
        {"happy": 1},
        {"fclbrwjoy": 0.8, "fcleyefun": 0.5, "fclmthfun": 0.7},
        face.MMD_MORPHS[EMOTION_ROWS["happy"]],
        {"joy": 0.6},
    ],
    EMOTION_ROWS["sad"]: [
        {"sad": 1},
        {"fclbrwsorrow": 1, "fcleyesorrow": 0.6, "fclmthangry": 0.5},
        face.MMD_MORPHS[EMOTION_ROWS["sad"]],
        {"sorrow": 1},
    ],
    EMOTION_ROWS["angry"]: [
        {"angry": 1},
        {"fclbrwangry": 1, "fcleyeangry": 0.7, "fclmthangry": 0.7},
        face.MMD_MORPHS[EMOTION_ROWS["angry"]],
        {"anger": 1},
    ],
    EMOTION_ROWS["afraid"]: [
        {"afraid": 1},
        {"fclbrwsorrow": 0.9, "fcleyesurprised": 0.7, "fclmthsorrow": 0.3},
        face.MMD_MORPHS[EMOTION_ROWS["afraid"]],
        {"fear": 1},
    ],
    EMOTION_ROWS["surprised"]: [
        {"surprised": 1},
        {"fclbrwsurprised": 1, "fcleyesurprised": 0.8, "fclmthsurprised": 0.2},
        face.MMD_MORPHS[EMOTION_ROWS["surprised"]],
        {"surprise": 1},
    ],
    EMOTION_ROWS["disgusted"]: [
        {"disgusted": 1},
        {"fclbrwangry": 0.6, "fcleyesorrow": 0.6, "fclmthangry": 0.9},
        face.MMD_MORPHS[EMOTION_ROWS["disgusted"]],
        {"disgust": 1},
    ],
}

SHUT_DRAWINGS = "eyesclosed eyeclosed eyesshut eyesclose eyeclose eyesblink eyeblink blink 目閉じ 閉じ目 まばたき"
OPEN_DRAWINGS = "eyesopen eyeopen eyesopened eyes eye 目開き 開き目 目"
