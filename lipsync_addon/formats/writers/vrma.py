"""VRM Animation (.vrma), version 1.0: a glTF file whose nodes stand for a humanoid's bones, expressions and gaze."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ...core import face
from ...core.numerics import without_holds
from ...core.timeline import Take
from .anime_face import turns, vowels
from .gltf import Gltf

_EXTENSION = "VRMC_vrm_animation"
_VOWELS = {"aa": "aa", "ih": "ih", "ou": "ou", "E": "ee", "oh": "oh"}
# What each row gives the presets. There is none for fear or disgust.
_EXPRESSIONS = {
    face.BLINK: {"blink": 1.0},
    face.SMILING_EYES: {"blink": 1.0},
    face.WINKS[0]: {"blinkLeft": 1.0},
    face.WINKS[1]: {"blinkRight": 1.0},
    **{face.EMOTION_ROWS[name]: {name: 1.0} for name in ("happy", "sad", "angry", "surprised")},
    face.EMOTION_ROWS["afraid"]: {"sad": 0.5, "surprised": 0.4},
    face.EMOTION_ROWS["disgusted"]: {"angry": 0.6},
}
# The bones that every humanoid must have, and the neck, in a T-pose: each with its parent and its place in that.
_BONES = {"hips": ("", 0.0, 0.9), "spine": ("hips", 0, 0.1), "neck": ("spine", 0, 0.4), "head": ("neck", 0, 0.1)}
for _side, _x in (("left", 1), ("right", -1)):
    _BONES |= {
        f"{_side}UpperLeg": ("hips", 0.1 * _x, -0.05),
        f"{_side}LowerLeg": (f"{_side}UpperLeg", 0, -0.4),
        f"{_side}Foot": (f"{_side}LowerLeg", 0, -0.4),
        f"{_side}UpperArm": ("spine", 0.15 * _x, 0.35),
        f"{_side}LowerArm": (f"{_side}UpperArm", 0.25 * _x, 0),
        f"{_side}Hand": (f"{_side}LowerArm", 0.25 * _x, 0),
    }


def lacks(rows: Collection[str]) -> list[str]:
    unheld = (*face.PARTS["brows"], *(face.EMOTION_ROWS[name] for name in ("afraid", "disgusted")))
    return [row.strip("[]") for row in unheld if row in rows]


def encode(take: Take, fps: float) -> bytes:
    """The mouth is always there, so that the clip has its length."""
    assert take.curves is not None
    times, rows = take.curves.times, take.curves.channels
    weights = {_VOWELS[name]: values for name, values in vowels(rows, len(times)).items() if name in _VOWELS}
    for row in (row for row in _EXPRESSIONS if row in rows):
        for name, share in _EXPRESSIONS[row].items():
            weights[name] = weights.get(name, 0.0) + share * rows[row]
    weights = {name: values for name, values in weights.items() if values.any()} or {"aa": np.zeros(len(times))}
    turned = turns(rows, len(times))
    numbers = {name: number for number, name in enumerate((*_BONES, *weights, "eyes"))}
    nodes: Any = [{"name": name} for name in numbers]
    for name, (parent, x, y) in _BONES.items():
        nodes[numbers[name]]["translation"] = [x, y, 0]
        if parent:
            nodes[numbers[parent]].setdefault("children", []).append(numbers[name])
    extension = {
        "specVersion": "1.0",
        "humanoid": {"humanBones": {name: {"node": numbers[name]} for name in _BONES}},
        "expressions": {"preset": {name: {"node": numbers[name]} for name in weights}},
        **({"lookAt": {"node": numbers["eyes"], "offsetFromHeadBone": [0, 0.06, 0]}} if "eyes" in turned else {}),
    }
    gltf = Gltf(
        {
            "asset": {"version": "2.0", "generator": "Lip Sync"},
            "scene": 0,
            "scenes": [{"nodes": [0, *range(len(_BONES), len(nodes))]}],
            "nodes": nodes,
            "extensionsUsed": [_EXTENSION],
            "extensions": {_EXTENSION: extension},
        }
    )
    channels = [
        (numbers[name], "translation", values.clip(0, 1)[:, None] * (1, 0, 0)) for name, values in weights.items()
    ]
    channels += ((numbers[name], "rotation", values) for name, values in turned.items())
    gltf.add_animation("Lip Sync", [(node, path, *without_holds(times, values)) for node, path, values in channels])
    return gltf.binary()
