"""MikuMikuDance's motions (.vmd): keys of named morphs at 30 frames a second, with straight lines between them."""

import numpy as np

from ...core import arkit
from ...core.arrays import Floats
from ...core.face import MMD_MORPHS
from ...core.messages import LipSyncError, Message
from ...core.timeline import Curves, Take
from ..parsing.curve_table import channels_named
from ..parsing.document import Document, excerpt
from ..parsing.weights import check_size

SIGNATURE = b"Vocaloid Motion Data"

FPS = 30
VERSION = SIGNATURE + b" 0002"
VERSION_BYTES, MODEL_BYTES, _OLD_MODEL_BYTES, NAME_BYTES = 30, 20, 10, 15
OWN_MODEL = b"Lip Sync"
BONE_KEY = np.dtype(
    [("name", f"S{NAME_BYTES}"), ("frame", "<u4"), ("place", "<3f4"), ("rotation", "<4f4"), ("curves", "64u1")]
)
KEY = np.dtype([("name", f"S{NAME_BYTES}"), ("frame", "<u4"), ("weight", "<f4")])
MORPHS = {"aa": "あ", "ih": "い", "ou": "う", "E": "え", "oh": "お", "PP": "ん"}
_CHANNELS = {morph: viseme for viseme, morph in MORPHS.items()} | {
    name[:NAME_BYTES]: name for name in arkit.BLEND_SHAPES
}


def _morph_keys(document: Document, content: bytes) -> np.ndarray:
    def count_at(offset: int) -> int:
        return int.from_bytes(content[offset : offset + 4], "little")

    bones = VERSION_BYTES + (MODEL_BYTES if content.startswith(VERSION) else _OLD_MODEL_BYTES)
    morphs = bones + 4 + count_at(bones) * BONE_KEY.itemsize
    if len(content) == morphs:  # some writers stop after the last section that they fill
        return np.zeros(0, KEY)
    if len(content) < morphs + 4 + count_at(morphs) * KEY.itemsize:
        raise document.cut_short(Message("byte {number}", number=len(content)))
    return np.frombuffer(content, KEY, count_at(morphs), morphs + 4)


def read(document: Document, content: bytes) -> Take:
    tracks: dict[str, dict[int, float]] = {}
    for number, (padded, frame, weight) in enumerate(_morph_keys(document, content).tolist(), 1):
        # A long name is cut, even in the middle of a letter, and what follows its end is rubbish.
        name = padded.partition(b"\0")[0].decode("cp932", "ignore")
        place = Message("morph key {number}", number=number)
        document.within_limit(frame / FPS, place)
        document.check_weight(weight, place, excerpt(name))
        tracks.setdefault(name, {0: 0.0})[frame] = weight
    named = zip(channels_named([_CHANNELS.get(name, name) for name in tracks]), tracks.values(), strict=True)
    # MMD keys every morph of its model on frame 0, used or not.
    moving = [(name, keys) for name, keys in named if name and any(keys.values())]
    if content[VERSION_BYTES:].startswith(OWN_MODEL) and "jawOpen" in tracks:  # it says the same in two ways
        moving = [
            (name, keys)
            for name, keys in moving
            if name not in (*MORPHS, *(each for mix in MMD_MORPHS.values() for each in mix))
        ]
    if not moving:
        raise LipSyncError("{file} is an MMD motion of bones or a camera: no morph moves in it", file=document.name)
    frames = np.unique([frame for _, keys in moving for frame in keys])
    check_size(document, len(frames), len(moving))
    channels: dict[str, Floats] = {}
    for name, keys in moving:
        keyed, weights = zip(*sorted(keys.items()), strict=True)
        channels[name] = channels.get(name, 0) + np.interp(frames, keyed, weights)
    return Take(curves=Curves(frames / FPS, channels))
