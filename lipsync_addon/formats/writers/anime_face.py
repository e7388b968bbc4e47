"""What VRM and MMD share: five vowels, and a neck, a head and eyes that turn."""

from collections.abc import Mapping

import numpy as np

from ...core import face
from ...core.arrays import Floats
from ...core.mouth.stand_ins import stand_in
from ...core.visemes import CONSONANTS, SHAPES, VOWELS


def vowels(channels: Mapping[str, Floats], length: int) -> dict[str, Floats]:
    """With the consonants in them. Many models close their lips only when the vowels let go."""
    mouth = {viseme: channels.get(viseme, np.zeros(length)) for viseme in ("PP", *VOWELS)}
    others = sum((channels[name] for name in SHAPES if name in channels and name != "PP"), np.zeros(length))
    room = np.minimum((1 - mouth["PP"]).clip(0) / others.clip(1e-9, 1), 1)
    for consonant in (name for name in CONSONANTS if name in channels and name not in mouth):
        for viseme, share in stand_in(consonant, mouth).items():
            mouth[viseme] = mouth[viseme] + share * channels[consonant]
    return {viseme: (weights if viseme == "PP" else weights * room).clip(0, 1) for viseme, weights in mouth.items()}


def turns(channels: Mapping[str, Floats], length: int) -> dict[str, Floats]:
    """Quaternions [frame, xyzw] of those of "neck", "head" and "eyes" that move. Y is up, and the nose is along Z."""

    def radians(row: str) -> Floats:
        return np.asarray(np.radians(face.FULL_TURN) * channels.get(row, np.zeros(length)))

    head = np.column_stack([radians(face.HEAD_DOWN), radians(face.HEAD_LEFT), -radians(face.HEAD_TILT)])
    down, left = radians(face.LOOK_DOWN) - radians(face.LOOK_UP), radians(face.LOOK_LEFT) - radians(face.LOOK_RIGHT)
    eyes, found = np.column_stack([down, left, np.zeros(length)]), {}
    for name, vectors in {"neck": face.NECK_SHARE * head, "head": (1 - face.NECK_SHARE) * head, "eyes": eyes}.items():
        if (angles := np.linalg.norm(vectors, axis=1, keepdims=True)).any():
            found[name] = np.hstack([vectors * np.sinc(angles / (2 * np.pi)) / 2, np.cos(angles / 2)])
    return found
