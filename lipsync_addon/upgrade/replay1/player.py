"""The choice of algorithm, `curves`, and the three of the study."""

import math
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats
from .natural import natural
from .take import ROUNDING, SAME_TIME, SHAPES, VISEMES, Cue, Motion, Take, Weights, strongest, tidy


def play(take: Take, motion: Motion, fps: float, frames: Floats) -> tuple[Weights, str]:
    """The weights on these whole frames, and their interpolation."""
    algorithm = motion.algorithm if motion.algorithm != "auto" else "curves" if take.cues is None else "natural"
    take = take.placed(-motion.advance / 1000)
    own = {name: values for name, values in take.curves.items() if name not in ("sil", "Vol")}
    if own and (algorithm == "curves" if own.keys() & SHAPES else take.cues is None):
        silent = {} if take.cues is None else dict.fromkeys(SHAPES, 0 * frames)
        return silent | _curves(take.times, own, motion, fps, frames), "LINEAR"
    cues, weights, interpolation = strongest(take) if take.cues is None else tidy(take.cues), {}, "LINEAR"
    if cues and algorithm == "natural":
        weights, interpolation = natural(cues, take, motion, fps, frames), "CONSTANT" if motion.step else "BEZIER"
    elif cues:
        following = [*(cue[0] for cue in cues[1:]), math.inf]
        pairs = ((cue, (cue[1], after, "sil")) for cue, after in zip(cues, following, strict=True))
        table = [cue for pair in pairs for cue in pair if cue[1] > cue[0]]
        weights = (_faded if algorithm == "curves" else _study)(table, motion, fps, frames)
        weights["tongue_up"] = (weights["DD"] + weights["nn"]).clip(0, 1)
    others = own.keys() - {*SHAPES, *(() if take.cues is None else ["tongue_up"])}
    extra = _curves(take.times, {name: own[name] for name in others}, motion, fps, frames) if others else {}
    return weights | extra, interpolation


def _in_frames(seconds: Floats, fps: float) -> Floats:
    positions = seconds * fps
    return np.where(abs(positions - positions.round()) < ROUNDING * fps, positions.round(), positions)


def _curves(times: Floats, curves: Weights, motion: Motion, fps: float, frames: Floats) -> Weights:
    rising, closing = (
        max(time / 1000, SAME_TIME) * any(values[end] for values in curves.values())
        for time, end in ((motion.rise_time, 0), (motion.close_time, -1))
    )
    rows = _in_frames(np.concatenate([[times[0] - rising], times, [times[-1] + closing]]), fps)
    first = math.floor(rows[0])
    grid = np.arange(first, max(math.ceil(rows[-1]), first + 1) + 1)
    curves = {name: np.pad(v.clip(0, 1) if name in (*SHAPES, "tongue_up") else v, 1) for name, v in curves.items()}
    weights = {name: np.interp(grid, rows, values) for name, values in curves.items()}
    if "PP" in weights:  # a peak between two frames goes to the nearer
        peak, rows = curves["PP"], rows - first
        around = np.maximum(weights["PP"][np.floor(rows).astype(int)], weights["PP"][np.ceil(rows).astype(int)])
        missed = np.flatnonzero((peak >= 0.25) & (peak > around + 0.02))
        missed = missed[np.argsort(-peak[missed], kind="stable")]
        missed = missed[np.sort(np.unique(np.floor(rows[missed]), return_index=True)[1])]
        at, highest = np.unique(rows[missed].round().astype(int).clip(1, len(grid) - 2), return_index=True)
        for name in weights.keys() & SHAPES:
            weights[name][at] = np.minimum(weights[name][at], curves[name][missed[highest]])
        weights["PP"][at] = peak[missed[highest]]
    return {name: np.interp(frames, grid, values) for name, values in weights.items()}


def _faded(table: Sequence[Cue], motion: Motion, fps: float, frames: Floats) -> Weights:
    """`curves`, for a source that has only cues."""
    times = []
    for index, (start, end, viseme) in enumerate(table[:-1]):
        fades = [0 if table[index + side][2] == "sil" else motion.morph_time / 2000 for side in (-1, 1)]
        rise, fall = (motion.close_time / 1000, motion.rise_time / 1000) if viseme == "sil" else fades
        times += [start + min(rise, (end - start) / 2), end - min(max(fall, SAME_TIME), (end - start) / 2)]
    shown = np.repeat([cue[2] for cue in table[:-1]], 2)
    curves = {name: 1.0 * (shown == name) for name in SHAPES}
    return _curves(np.maximum.accumulate(times), curves, motion, fps, frames)


def _study(cues: Sequence[Cue], motion: Motion, fps: float, frames: Floats) -> Weights:
    """Linear morphs, each from whatever blend the mouth has when it starts."""
    morph, rise, close = motion.morph_time / 1000, motion.rise_time / 1000, motion.close_time / 1000
    table = [] if motion.finish_morphs else list(cues)
    for start, end, viseme in cues if motion.finish_morphs else ():
        if not table or end > (start := table[-1][1]) + ROUNDING:
            start = table.pop()[0] if table and table[-1][2] == viseme else start
            table.append((start, max(end, start + morph), viseme))
    starts, ends, targets = map(np.array, zip(*((a, b, VISEMES.index(name)) for a, b, name in table), strict=True))
    lengths = ends - starts
    is_long = (targets == 0) & (lengths >= motion.silence / 1000 - ROUNDING)
    if motion.algorithm == "lookahead":
        lengths, is_after = np.append(np.inf, lengths[:-1]), np.append(True, is_long[:-1])
        lengths = np.where(is_after, np.minimum(rise, lengths), np.where(is_long, np.maximum(lengths, close), lengths))
        starts = np.where(is_after, starts - lengths, np.roll(starts, 1))
    else:
        lengths = np.where(is_long, close, lengths) if motion.algorithm == "duration" else np.full(len(table), morph)
    starts, ends = _in_frames(starts, fps), _in_frames(starts + lengths, fps)
    lengths, poses = np.maximum(ends - starts, ROUNDING), np.eye(len(VISEMES))[targets]
    blends = np.zeros_like(poses)
    for index, share in enumerate(np.where(starts[1:] >= ends[:-1] - ROUNDING, 1, np.diff(starts) / lengths[:-1])):
        blends[index + 1] = blends[index] * max(1 - share, 0) + poses[index] * share
    now = (np.searchsorted(starts, frames, "right") - 1).clip(0)
    progress = np.where(frames >= ends[now], 1, (frames - starts[now]) / lengths[now]).clip(0)
    return dict(zip(SHAPES, (blends[now].T * (1 - progress) + poses[now].T * progress).clip(0, 1)[1:], strict=True))
