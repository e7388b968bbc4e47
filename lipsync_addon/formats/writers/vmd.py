"""MikuMikuDance's motions (.vmd)."""

from collections.abc import Mapping

import numpy as np

from ...core.arrays import Floats
from ...core.messages import LipSyncError
from ...core.mouth.stand_ins import stand_in
from ...core.timeline import Curves, Take
from ...core.visemes import CONSONANTS, SHAPES, TONGUE_UP, VISEMES, VOLUME
from ..parsing.document import excerpt
from ..readers.vmd import FPS, KEY, MODEL_BYTES, MORPHS, NAME_BYTES, VERSION, VERSION_BYTES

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


def _morphs(channels: Mapping[str, Floats], length: int) -> dict[str, Floats]:
    mouth = {viseme: channels.get(viseme, np.zeros(length)) for viseme in MORPHS}
    # Many models have no ん, and close their lips only when the vowels let go.
    others = sum((channels[name] for name in SHAPES if name in channels and name != "PP"), np.zeros(length))
    room = np.minimum((1 - mouth["PP"]).clip(0) / others.clip(1e-9, 1), 1)
    for consonant in (name for name in CONSONANTS if name in channels and name not in MORPHS):
        for viseme, share in stand_in(consonant, MORPHS).items():
            mouth[viseme] = mouth[viseme] + share * channels[consonant]
    morphs = {
        MORPHS[viseme]: (weights if viseme == "PP" else weights * room).clip(0, 1) for viseme, weights in mouth.items()
    }
    own = {name: weights for name, weights in channels.items() if name not in (*VISEMES, TONGUE_UP, VOLUME)}
    return {name: weights for name, weights in own.items() if weights.any()} | morphs


def encode(take: Take, fps: float) -> bytes:
    """The five vowels and ん, and any other channel under its own name."""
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
        bends = np.flatnonzero(np.abs(np.diff(weights, 2)) > _STRAIGHT) + 1
        frames = np.unique([0, *bends, len(weights) - 1])
        keys = tracks[spelt] = np.zeros(len(frames), KEY)
        keys["name"], keys["frame"], keys["weight"] = spelt, frames, weights[frames]
    keys = np.concatenate(list(tracks.values()))
    header = VERSION.ljust(VERSION_BYTES, b"\0") + b"Lip Sync".ljust(MODEL_BYTES, b"\0")
    counts = np.array([0, len(keys)], "<u4")  # of bone keys and morph keys
    return header + counts.tobytes() + keys.tobytes() + bytes(4 * _LATER_SECTIONS)
