"""Reads the rows of a mapping back from what a rig does, for the formats that hold a face in their own terms."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Floats
from ..core.face import BLINK, EMOTION_ROWS, EYES_OPEN, WINKS
from ..core.mouth.movements import BITE, JAW_OPEN, MOVEMENTS, PRESS, SPREAD, MouthMotion, lips_of
from ..core.mouth.nearest_mix import nearest_mix
from ..core.mouth.poses import TYPICAL_LIPS
from ..core.numerics import smoothed, unit
from ..core.phones import SHAPE_OF_ROW
from ..core.timeline import Cue, Take
from ..core.visemes import SHAPES, SILENCE, TOUCHING, VOWELS
from ..mapping.bones.naming import read_name
from .character import Character, Poses
from .tracks import Animated, Motion, Pose

Rows = dict[str, Floats]

_ROUNDS, _PULL, _COST = 120, 0.1, 2e-4  # the cost of a weight makes one row preferred to two
_FAINT, _SUREST = 0.01, 0.5
_UNNAMED_SMOOTHING = 0.5  # seconds: speech must not flicker as an emotion that nobody has asked for
_HELD_SMILE = 0.5  # seconds for which only a smile, or a sung "ee", keeps the lips spread


class _Basis(NamedTuple):
    rows: Sequence[tuple[str, float]]
    columns: Floats  # [row, feature], each of length 1
    lengths: Floats


class RowReader:
    def __init__(self, character: Character, named: Collection[str]) -> None:
        """`named` are the emotions that were asked for."""
        mouths, face, read = character.mouth_poses, character.face_poses, character.controls
        self.rest, self._named = character.rest, sorted(EMOTION_ROWS[name] for name in named)
        # A feature is a control's distance from rest, or whether it shows a certain drawing.
        self._sizes: dict[Animated, float] = {}
        self._drawings: list[Pose] = []
        for poses in (*mouths, face):
            moved = [each for each in poses.moved if each in read]
            for each in (each for each in read if each in moved and not read[each]):
                size = float(abs(poses.tracks[each] - poses.tracks[each][0]).max())
                self._sizes[each] = max(self._sizes.get(each, 0), size)
            if switches := [each for each in moved if read[each]]:
                states = np.hstack([poses.tracks[each] for each in switches])
                others = np.unique(states[(states != states[0]).any(axis=1)], axis=0)
                self._drawings += (dict(zip(switches, state[:, None], strict=True)) for state in others)
        self._bases = [self._basis([mouth, face]) for mouth in mouths] or [self._basis([face])]

    def rows(self, motion: Motion, take: Take, fps: float) -> Rows:
        """Visemes and the rows of the face. Where there are several mappings, the one that fits best counts."""
        features = self._features(motion, self.rest)
        fits = [_fitted(basis, features) for basis in self._bases]
        best = np.argmin([smoothed(miss, 1.0, fps).round(4) for _, miss in fits], axis=0)
        found: Rows = {}
        for number in np.unique(best):
            for row, values in _as_visemes(fits[number][0], take.cues or (), motion.times, fps).items():
                found[row] = found.get(row, 0.0) + values * (best == number)
        for row in (found.keys() & EMOTION_ROWS.values()) - set(self._named):
            found[row] = smoothed(found[row], _UNNAMED_SMOOTHING, fps)
        if (
            both := np.minimum(found.get(WINKS[0], 0.0), found.get(WINKS[1], 0.0))
        ).any():  # few models can add two winks up
            found |= {BLINK: found.get(BLINK, 0.0) + both, **{row: found[row] - both for row in WINKS}}
        for values in found.values():
            values[[0, -1]] = 0
        return {row: values.round(4) for row, values in found.items() if abs(values).max() > _FAINT}

    def _features(self, motion: Motion, rest: Pose) -> Floats:
        """[frame, feature]"""
        moves = [(motion.of(each, rest) - rest[each]) / size for each, size in self._sizes.items()]
        shown = [
            np.all([abs(motion.of(each, rest) - state[each]) < 1e-4 for each in state], axis=0)
            for state in self._drawings
        ]
        return np.hstack([np.zeros((len(motion.times), 1)), *moves, *shown])

    def _basis(self, every: Sequence[Poses]) -> _Basis:
        poses: list[tuple[tuple[str, float], Floats]] = []
        for rows, tracks in every:
            features = self._features(Motion(np.zeros(len(rows) + 1), tracks), self.rest)
            poses += zip(rows, features[1:] - features[0], strict=True)
        sides = [
            [0],
            *([read_name(each.name).side] * len(self.rest[each]) for each in self._sizes),
            [0] * len(self._drawings),
        ]
        for blink in [column for (row, _), column in poses if row == BLINK]:
            poses += (
                ((row, 1.0), blink * (np.concatenate(sides) == side)) for row, side in zip(WINKS, (1, -1), strict=True)
            )
        # Of rows that do the same, as visemes that share a drawing do, the first counts.
        first = (SILENCE, "PP", *VOWELS, *self._named)
        kept: list[tuple[tuple[str, float], Floats]] = []
        for row, column in sorted(poses, key=lambda pose: (*first, pose[0][0]).index(pose[0][0])):
            if column.any() and all(unit(column) @ unit(other) < 0.999 for _, other in kept):
                kept.append((row, column))
        columns = np.array([column for _, column in kept]).reshape(len(kept), len(np.concatenate(sides)))
        return _Basis([row for row, _ in kept], unit(columns), np.linalg.norm(columns, axis=1))


def _fitted(basis: _Basis, features: Floats) -> tuple[Rows, Floats]:
    """Least squares with no weight below 0, by the alternating direction method of multipliers, and the miss."""
    products = np.einsum("af,bf->ab", basis.columns, basis.columns)
    inverse = np.linalg.inv(products + _PULL * np.eye(len(products)))
    wanted = np.einsum("af,tf->at", basis.columns, features) - _COST
    weights, excess = np.zeros_like(wanted), np.zeros_like(wanted)
    for _ in range(_ROUNDS):
        free = np.einsum("ab,bt->at", inverse, wanted + _PULL * (weights - excess)) + excess
        weights = free.clip(0)
        excess = free - weights
    rows: Rows = {}
    for (name, sign), values in zip(basis.rows, weights / basis.lengths[:, None], strict=True):
        rows[SHAPE_OF_ROW.get(name, name)] = rows.get(SHAPE_OF_ROW.get(name, name), 0.0) + sign * values
    return rows, ((features - np.einsum("af,at->tf", basis.columns, weights)) ** 2).sum(axis=1)


def _held(values: Floats, fps: float) -> Floats:
    """What lasts as long as a smile does: a morphological opening."""
    reach = round(_HELD_SMILE * fps / 2)
    for extreme in (np.min, np.max):
        values = extreme(sliding_window_view(np.pad(values, reach), 2 * reach + 1), axis=1)
    return values


def _as_visemes(rows: Rows, cues: Sequence[Cue], times: Floats, fps: float) -> Rows:
    """A mouth of jaw and lips gets the vowels that open and spread as far, and among those the ones that are said."""
    rows = {row: values for row, values in rows.items() if row not in (SILENCE, EYES_OPEN)}
    if JAW_OPEN not in rows:
        return rows
    still = np.zeros(len(times))
    movements, said = {row: rows.get(row, still) for row in MOVEMENTS}, {shape: still.copy() for shape in SHAPES}
    for cue in cues:
        said[cue.viseme][slice(*np.searchsorted(times, (cue.start - 0.03, cue.end - 0.03)))] = 1
    smile = _held(movements[SPREAD], fps) * (1 - _held(said["ih"] + said["E"], fps)).clip(0)
    movements[SPREAD] = movements[SPREAD] - smile
    rows[EMOTION_ROWS["happy"]] = rows.get(EMOTION_ROWS["happy"], still) + smile
    said = {shape: smoothed(values, 0.08, fps) for shape, values in said.items() if shape not in TOUCHING}
    said |= {"PP": movements[PRESS].clip(0, 1), "FF": movements[BITE].clip(0, 1 - movements[PRESS].clip(0, 1))}
    least = dict.fromkeys(said, still)
    for vowel in VOWELS:  # as much of it as the lips show
        typical = np.array(TYPICAL_LIPS[vowel])
        least[vowel] = said[vowel] * (np.einsum("m,mf->f", typical, lips_of(movements)) / (typical @ typical)).clip(
            0, _SUREST
        )
    mouth = MouthMotion(movements, said, least, still)
    vowels = nearest_mix(mouth, {shape: TYPICAL_LIPS[shape] for shape in ("PP", *VOWELS)})
    return {row: values for row, values in rows.items() if row not in (*MOVEMENTS, *SHAPES)} | vowels
