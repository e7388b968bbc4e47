"""The parts that a face capture has. They play as they were captured."""

import re
from collections.abc import Collection

import numpy as np

from ...core.arrays import Floats
from ...core.face import BLINK, BROWS_DOWN, BROWS_UP, EYES_OPEN, FULL_TURN, HEAD_DOWN, HEAD_LEFT, HEAD_TILT
from ...core.timeline import Signal, Take
from .context import FaceContext, Rows
from .eyes import looking

# How the names of each part's weights, and of its angles, begin.
_WEIGHTS = {"blinks": ("eyeblink",), "brows": ("browinner", "browouter", "browdown"), "eyes": ("eyelook",), "head": ()}
_OTHER_NAMES = {"まばたき": "eyeblink", "blink": "eyeblink"}
_ANGLES = {"eyes": "lefteye", "head": "head"}


def captured_parts(take: Take) -> set[str]:
    # Programs write zeros for what they do not track, as Live Link Face does where Head Rotation is off.
    angles = [name for name, values in take.angles.channels.items() if values.any()] if take.angles else []
    turned = {part for part, start in _ANGLES.items() if any(_plain(name).startswith(start) for name in angles)}
    weights = take.curves.channels if take.curves else {}
    return turned | {part for part in _WEIGHTS if any(weights[name].any() for name in captured_columns(take, [part]))}


def captured_columns(take: Take, parts: Collection[str]) -> set[str]:
    """The file's weights that these parts play."""
    columns = take.curves.channels if take.curves else ()
    return {column for column in columns for part in parts if _plain(column).startswith(_WEIGHTS[part])}


def captured(context: FaceContext, part: str) -> Rows:
    take = context.lines[0].take
    if part not in captured_parts(take):
        return {}
    signals, size = _signals(take), context.fade * context.face.amount(part)

    def column(name: str) -> Floats:
        signal = signals.get(name)
        return np.interp(context.times, signal.times, signal.values) * size if signal else np.zeros(len(size))

    def mean(*names: str) -> Floats:
        found = [column(name) for name in names if name in signals]
        return np.asarray(np.mean(found, axis=0)) if found else np.zeros(len(size))

    def turn(name: str) -> Floats:
        return np.asarray(np.degrees(column(name)) / FULL_TURN)

    if part == "blinks":
        lids = mean("eyeblinkleft", "eyeblinkright", "eyeblink").clip(0, 1)
        return {BLINK: lids, EYES_OPEN: 1 - lids}
    if part == "brows":
        raised = mean("browinnerup", "browouterupleft", "browouterupright")
        return {BROWS_UP: raised, BROWS_DOWN: mean("browdownleft", "browdownright")}
    if part == "head":
        return {HEAD_LEFT: -turn("headyaw"), HEAD_DOWN: -turn("headpitch"), HEAD_TILT: -turn("headroll")}
    if not any(name.startswith("eyelook") for name in signals):
        return looking(-turn("lefteyeyaw"), -turn("lefteyepitch"))
    left = mean("eyelookoutleft", "eyelookinright") - mean("eyelookinleft", "eyelookoutright")
    return looking(left, mean("eyelookupleft", "eyelookupright") - mean("eyelookdownleft", "eyelookdownright"))


def _signals(take: Take) -> dict[str, Signal]:
    layers = filter(None, (take.curves, take.angles))
    return {_plain(name): Signal(layer.times, values) for layer in layers for name, values in layer.channels.items()}


def _plain(column: str) -> str:
    column = _OTHER_NAMES.get(column.lower(), column)
    name = re.sub(r"_r$", "right", re.sub(r"_l$", "left", column.rpartition(".")[2].lower()))
    return re.sub(r"[^a-z]", "", name)
