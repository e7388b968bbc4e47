"""MikuMikuDance's motions (.vmd)."""

from collections.abc import Mapping

import numpy as np

from ...core.arrays import Floats, Indices
from ...core.face import FACE_ROWS, MMD_MORPHS, WINKS
from ...core.messages import LipSyncError
from ...core.timeline import Curves, Take
from ...core.visemes import TONGUE_UP, VISEMES, VOLUME
from ..parsing.document import excerpt
from ..readers.vmd import BONE_KEY, FPS, KEY, MODEL_BYTES, MORPHS, NAME_BYTES, OWN_MODEL, VERSION, VERSION_BYTES
from .anime_face import turns, vowels

_BONES = {"neck": "首", "head": "頭", "eyes": "両目"}
# The Bezier handles of a straight line for each of a bone's four curves, which MMD repeats with a shift.
_LINEAR = b"".join(bytes([20] * 8 + [107] * 8)[shift:] + bytes(shift) for shift in range(4))
_LATER_SECTIONS = 4  # camera, light, shadow and IK, each a count of keys
_VISIBLE = 0.02
_STRAIGHT = 1e-6


def _moments(curves: Curves) -> Floats:
    """The time that each frame shows: its own, or that of a closure that would fall between two frames."""
    moments = np.arange(max(np.ceil(curves.times[-1] * FPS - 1e-6), 0) + 1) / FPS
    if (closure := curves.channels.get("PP")) is not None:
        shown = np.interp(moments, curves.times, closure)
        places = (curves.times * FPS).clip(0, len(moments) - 1)
        around = np.maximum(shown[np.floor(places).astype(int)], shown[np.ceil(places).astype(int)])
        missed = np.flatnonzero(closure > around + _VISIBLE)
        for row in missed[np.argsort(closure[missed])]:
            moments[round(places[row])] = curves.times[row]
    return moments


def own_morphs(rows: Mapping[str, Floats], weights: Mapping[str, Floats]) -> dict[str, Floats]:
    """The rows, but for a model that has MMD's morphs itself: its shape keys are then written as they are."""
    if weights.keys().isdisjoint(MORPHS.values()):
        return dict(rows)
    spelt = {name: name.encode("cp932", "ignore") for name in weights if not name.isascii()}
    held = (name for name in spelt if len(spelt[name]) <= NAME_BYTES and spelt[name].decode("cp932") == name)
    others = {row: values for row, values in rows.items() if row not in (*MMD_MORPHS, *VISEMES)}
    return others | {name: weights[name] for name in held}


def _morphs(channels: Mapping[str, Floats], length: int) -> dict[str, Floats]:
    morphs = {MORPHS[viseme]: weights for viseme, weights in vowels(channels, length).items()}
    for row in (row for row in MMD_MORPHS if row in channels):
        for name, share in MMD_MORPHS[row].items():
            morphs[name] = (morphs.get(name, 0.0) + share * channels[row]).clip(0, 1)
    own = {
        name: each for name, each in channels.items() if name not in (*VISEMES, TONGUE_UP, VOLUME, *FACE_ROWS, *WINKS)
    }
    return morphs | {name: weights for name, weights in own.items() if weights.any()}


def _bends(values: Floats) -> Indices:
    """The frames that need a key."""
    is_bent = abs(np.diff(values.reshape(len(values), -1), 2, axis=0)).max(axis=1, initial=0) > _STRAIGHT
    return np.unique([0, *np.flatnonzero(is_bent) + 1, len(values) - 1])


def _bone_keys(name: str, quaternions: Floats) -> np.ndarray:
    keys = np.zeros(len(frames := _bends(quaternions)), BONE_KEY)
    keys["name"], keys["frame"], keys["curves"] = name.encode("cp932"), frames, list(_LINEAR)
    keys["rotation"] = quaternions[frames] * (-1, -1, 1, 1)  # MMD's Z points the other way
    return keys


def encode(take: Take, fps: float) -> bytes:
    """The vowels, ん and the rows of the face under MMD's usual names, and any other channel under its own."""
    assert take.curves is not None
    moments = _moments(take.curves)
    sampled = {name: np.interp(moments, take.curves.times, values, 0) for name, values in take.curves.channels.items()}
    tracks: dict[bytes, np.ndarray] = {}
    for name, weights in _morphs(sampled, len(moments)).items():
        spelt = name.encode("cp932", "replace")[:NAME_BYTES]
        if spelt in tracks or spelt.count(b"?") > name.count("?"):
            raise LipSyncError(
                "A VMD cannot hold the name '{name}': names must differ in their first 15 bytes of Shift-JIS",
                name=excerpt(name),
            )
        frames = _bends(weights)
        keys = tracks[spelt] = np.zeros(len(frames), KEY)
        keys["name"], keys["frame"], keys["weight"] = spelt, frames, weights[frames]
    bones = [_bone_keys(_BONES[name], values) for name, values in turns(sampled, len(moments)).items()]
    content = VERSION.ljust(VERSION_BYTES, b"\0") + OWN_MODEL.ljust(MODEL_BYTES, b"\0")
    for section in (bones, list(tracks.values())):
        content += sum(map(len, section)).to_bytes(4, "little") + b"".join(keys.tobytes() for keys in section)
    return content + bytes(4 * _LATER_SECTIONS)
