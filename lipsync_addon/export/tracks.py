"""Sampled animation as arrays: what moves in it, and how it begins and ends at rest."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.numerics import ease, transformed, unit
from ..mapping.rotations import turned_further

WEIGHT, NUMBER = "weight", "number"
TRANSFORM = TRANSLATION, ROTATION, SCALE = "translation", "rotation", "scale"

_STILL = 1e-4
# Seconds. A line that begins at once must not lose its first sound.
_MOUTH_IN, _MOUTH_OUT, _FACE = 0.04, 0.12, 0.3


class Animated(NamedTuple):
    """A shape key's weight, a part of a bone's or an object's transform in its parent, or any other number."""

    owner: Any  # an object, or whatever has the number
    kind: str
    name: str = ""  # of the shape key or the bone, or the number's data path
    item: int = 0


Pose = dict[Animated, Floats]  # [component]; a quaternion has w first
Tracks = dict[Animated, Floats]  # [time, component], or a single row for one that is still


class Motion(NamedTuple):
    times: Floats
    tracks: Tracks

    def of(self, animated: Animated, rest: Pose) -> Floats:
        values = self.tracks.get(animated, rest[animated])
        return np.broadcast_to(values, (len(self.times), values.shape[-1]))


def differ(values: Floats, other: Floats) -> bool:
    return bool(abs(values - other).max() > _STILL * (1 + abs(other).max()))


def compact(values: Floats) -> Floats:
    return values if differ(values, values[0]) else values[:1].copy()


def joined(parts: Sequence[tuple[int, Tracks]]) -> Tracks:
    """Each part comes with its number of frames."""
    whole = {}
    for each in parts[0][1]:
        values = np.concatenate([tracks[each] for _, tracks in parts])
        if differ(values, values[0]):
            rows = [np.broadcast_to(tracks[each], (count, values.shape[1])) for count, tracks in parts]
            whole[each] = continuous(np.concatenate(rows)) if each.kind == ROTATION else np.concatenate(rows)
        else:
            whole[each] = values[:1]
    return whole


def constants(motions: Iterable[Motion]) -> Pose:
    """What has one value all through, which belongs to the character rather than to a clip."""
    first, *others = (motion.tracks for motion in motions)
    return {
        each: values[0]
        for each, values in first.items()
        if not any(differ(tracks[each], values[0]) for tracks in (first, *others))
    }


def departing(tracks: Tracks, rest: Pose) -> Tracks:
    """Those that ever leave the rest pose. A rotation begins on the same side as that."""
    same_side = {
        each: -values if each.kind == ROTATION and values[0] @ rest[each] < 0 else values
        for each, values in tracks.items()
    }
    return {each: values for each, values in same_side.items() if differ(values, rest[each])}


def eased(motion: Motion, rest: Pose, face: Collection[Animated], mouth: Collection[Animated], fps: float) -> Motion:
    """The face comes from rest in the first frames, and returns to it after the last. The times then begin at 0."""
    times, tracks = motion.times, departing(motion.tracks, rest)
    ends = [
        _MOUTH_OUT if each in mouth else _FACE
        for each in tracks
        if each in face and differ(tracks[each][-1], rest[each])
    ]
    tail = np.arange(1, np.ceil(max(ends, default=0) * fps) + 1) / fps
    lead = np.zeros(int(times[0] > 1e-3))
    for each in tracks:
        values, home = Motion(times, tracks).of(each, rest), rest[each]
        last = np.repeat(values[-1:], len(tail), axis=0)
        if each in face:
            # Only the first pose is taken off, so that a blink or a word soon after it is whole.
            left = ease(times, times[0] + (_MOUTH_IN if each in mouth else _FACE), times[0])[:, None]
            values = (values - (values[0] - home) * left).clip(np.minimum(values, home), np.maximum(values, home))
            last = home + (values[-1] - home) * ease(tail, _MOUTH_OUT if each in mouth else _FACE, 0.0)[:, None]
        values = np.concatenate([values[: len(lead)], values, last])
        tracks[each] = unit(values) if each.kind == ROTATION else values
    return Motion(np.concatenate([lead, times if len(lead) else [0, *times[1:]], times[-1] + tail]), tracks)


def decomposed(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """[..., 4, 4] as translations, rotations and scales. A shear is lost."""
    axes = matrices[..., :3, :3]
    scales = np.linalg.norm(axes, axis=-2) * np.where(np.linalg.det(axes) < 0, -1, 1)[..., None]
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(
        axes / np.where(scales, scales, 1)[..., None, :], (-2, -1), (0, 1)
    )
    # Each row is the quaternion times one of its components, and the longest is the most exact.
    rows = [
        [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
        [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
        [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
        [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
    ]
    products = np.moveaxis(np.array(rows), (0, 1), (-2, -1))
    longest = np.einsum("...ii->...i", products).argmax(axis=-1)[..., None, None]
    return matrices[..., :3, 3], unit(np.take_along_axis(products, longest, axis=-2)[..., 0, :]), scales


def continuous(quaternions: Floats) -> Floats:
    """[time, 4], with the signs that make each step the short way round."""
    flips = np.cumsum((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0)
    return np.asarray(quaternions * np.append(1, 1 - 2 * (flips % 2))[:, None])


def in_file(each: Animated, values: Floats, bind: Pose, node: Sequence[Floats], axes: Floats) -> Floats:
    """A transform's track in the terms of a file, whose `node` has the TRS that stands for the `bind` pose.

    `axes` turns the own axes of the bone or object into those of its node.
    """
    place, turn, size = (bind[each._replace(kind=kind)] for kind in TRANSFORM)
    if each.kind == SCALE:
        return node[2] * transformed(values / np.where(size, size, 1), abs(axes))
    back = turn * (1, -1, -1, -1)
    if each.kind == TRANSLATION:
        own = _turned(values - place, back) / np.where(size, size, 1)
        return node[0] + _turned(node[2] * transformed(own, axes), node[1])
    own = turned_further(back[:, None], values.T, "QUATERNION")
    own[1:] = transformed(own[1:].T, axes).T
    return unit(turned_further(node[1][:, None], own, "QUATERNION").T)


def _turned(vectors: Floats, quaternion: Floats) -> Floats:
    twice = 2 * np.cross(quaternion[1:], vectors)
    return np.asarray(vectors + quaternion[0] * twice + np.cross(quaternion[1:], twice))
