"""MikuMikuDance's motions (.vmd): keys of named morphs at 30 frames a second, with straight lines between them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ...core.arrays import Floats
from ...core.messages import LipSyncError, Message
from ...core.mouth.stand_ins import stand_in
from ...core.timeline import Curves, Take
from ...core.visemes import CONSONANTS, TONGUE_UP, VISEMES, VOLUME, VOWELS
from ..parsing import arkit
from ..parsing.curve_table import MAX_WEIGHT, channels_named
from ..parsing.document import Document, excerpt
from ..parsing.weights import check_size

SIGNATURE = b"Vocaloid Motion Data"

_FPS = 30
_VERSION = SIGNATURE + b" 0002"
_VERSION_BYTES, _MODEL_BYTES, _OLD_MODEL_BYTES, _BONE_KEY_BYTES, _NAME_BYTES = 30, 20, 10, 111, 15
_KEY = np.dtype([("name", f"S{_NAME_BYTES}"), ("frame", "<u4"), ("weight", "<f4")])
_LATER_SECTIONS = 4  # camera, light, shadow and IK, each a count of keys
_MORPHS = {"aa": "あ", "ih": "い", "ou": "う", "E": "え", "oh": "お", "PP": "ん"}
_CHANNELS = {morph: viseme for viseme, morph in _MORPHS.items()} | {
    name[:_NAME_BYTES]: name for name in arkit.BLEND_SHAPES
}
_VISIBLE = 0.02
_STRAIGHT = 1e-6


def _morph_keys(document: Document, content: bytes) -> np.ndarray:
    def count_at(offset: int) -> int:
        return int.from_bytes(content[offset : offset + 4], "little")

    bones = _VERSION_BYTES + (_MODEL_BYTES if content.startswith(_VERSION) else _OLD_MODEL_BYTES)
    morphs = bones + 4 + count_at(bones) * _BONE_KEY_BYTES
    if len(content) == morphs:  # some writers stop after the last section that they fill
        return np.zeros(0, _KEY)
    if len(content) < morphs + 4 + count_at(morphs) * _KEY.itemsize:
        raise document.cut_short(Message("byte {number}", number=len(content)))
    return np.frombuffer(content, _KEY, count_at(morphs), morphs + 4)


def read(document: Document, content: bytes) -> Take:
    tracks: dict[str, dict[int, float]] = {}
    for number, (padded, frame, weight) in enumerate(_morph_keys(document, content).tolist(), 1):
        # A long name is cut, even in the middle of a letter, and what follows its end is rubbish.
        name = padded.partition(b"\0")[0].decode("cp932", "ignore")
        place = Message("morph key {number}", number=number)
        document.within_limit(frame / _FPS, place)
        if not abs(weight) <= MAX_WEIGHT:
            cause = Message(
                "'{field}' is {value}, but weights go from 0 to 1", field=excerpt(name), value=f"{weight:g}"
            )
            raise document.error(place, cause)
        tracks.setdefault(name, {0: 0.0})[frame] = weight
    named = zip(channels_named([_CHANNELS.get(name, name) for name in tracks]), tracks.values(), strict=True)
    # MMD keys every morph of its model on frame 0, used or not.
    moving = [(name, keys) for name, keys in named if name and any(keys.values())]
    if not moving:
        raise LipSyncError("{file} is an MMD motion of bones or a camera: no morph moves in it", file=document.name)
    frames = np.unique([frame for _, keys in moving for frame in keys])
    check_size(document, len(frames), len(moving))
    channels: dict[str, Floats] = {}
    for name, keys in moving:
        keyed, weights = zip(*sorted(keys.items()), strict=True)
        channels[name] = channels.get(name, 0) + np.interp(frames, keyed, weights)
    return Take(curves=Curves(frames / _FPS, channels))


def _moments(curves: Curves) -> Floats:
    """The time that each frame shows: its own, or that of a closure that would fall between two frames."""
    moments = np.arange(max(np.ceil(curves.times[-1] * _FPS - 1e-6), 0) + 1) / _FPS
    if (closure := curves.channels.get("PP")) is not None:
        shown = np.interp(moments, curves.times, closure)
        places = (curves.times * _FPS).clip(0, len(moments) - 1)
        around = np.maximum(shown[np.floor(places).astype(int)], shown[np.ceil(places).astype(int)])
        missed = np.flatnonzero(closure > around + _VISIBLE)
        for row in missed[np.argsort(closure[missed])]:
            moments[round(places[row])] = curves.times[row]
    return moments


def _morphs(channels: Mapping[str, Floats], length: int) -> dict[str, Floats]:
    mouth = {viseme: channels.get(viseme, np.zeros(length)) for viseme in _MORPHS}
    # Many models have no ん, and close their lips only when the vowels let go.
    others = sum(
        (channels[name] for name in (*CONSONANTS, *VOWELS) if name in channels and name != "PP"), np.zeros(length)
    )
    room = np.minimum((1 - mouth["PP"]).clip(0) / others.clip(1e-9, 1), 1)
    for consonant in (name for name in CONSONANTS if name in channels and name not in _MORPHS):
        for viseme, share in stand_in(consonant, _MORPHS).items():
            mouth[viseme] = mouth[viseme] + share * channels[consonant]
    morphs = {
        _MORPHS[viseme]: (weights if viseme == "PP" else weights * room).clip(0, 1) for viseme, weights in mouth.items()
    }
    own = {name: weights for name, weights in channels.items() if name not in (*VISEMES, TONGUE_UP, VOLUME)}
    return {name: weights for name, weights in own.items() if weights.any()} | morphs


def write(take: Take, path: Path, fps: float) -> None:
    """The five vowels and ん, and any other channel under its own name."""
    if take.curves is None:
        raise ValueError("a VMD needs a take with curves")
    moments = _moments(take.curves)
    sampled = {name: np.interp(moments, take.curves.times, values, 0) for name, values in take.curves.channels.items()}
    tracks: dict[bytes, np.ndarray] = {}
    for name, weights in _morphs(sampled, len(moments)).items():
        spelt = name.encode("cp932", "replace")[:_NAME_BYTES]
        if spelt in tracks or spelt.count(b"?") > name.count("?"):
            raise LipSyncError(
                "A VMD cannot hold the name '{name}': names must differ in their first 15 bytes of Shift-JIS",
                name=excerpt(name),
            )
        bends = np.flatnonzero(np.abs(np.diff(weights, 2)) > _STRAIGHT) + 1
        frames = np.unique([0, *bends, len(weights) - 1])
        keys = tracks[spelt] = np.zeros(len(frames), _KEY)
        keys["name"], keys["frame"], keys["weight"] = spelt, frames, weights[frames]
    keys = np.concatenate(list(tracks.values()))
    header = _VERSION.ljust(_VERSION_BYTES, b"\0") + b"Lip Sync".ljust(_MODEL_BYTES, b"\0")
    counts = np.array([0, len(keys)], "<u4")  # of bone keys and morph keys
    path.write_bytes(header + counts.tobytes() + keys.tobytes() + bytes(4 * _LATER_SECTIONS))
