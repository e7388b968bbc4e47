"""`natural`. Weights are arrays [shape, pose], and shapes are numbered as in `SHAPES`."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, Indices, Mask
from .take import ROUNDING, SAME_TIME, SHAPES, SILENT_DB, Cue, Motion, Take, Weights

PP, FF, DD, NN, FIRST_VOWEL, FIRST_ROUNDED = 0, 1, 3, 7, 9, 12
LEAD, ROUNDED_EXTRA = 0.03, 0.025
# By consonant:
LIPS = np.array([1, 1, 0.65, 0.05, 0.05, 0.6, 0.25, 0.05, 0.35])
JAWS = np.array([1, 1, 0.8, 0.55, 0.38, 1, 1, 0.52, 0.45])
PRESENCES = np.array([1, 1, 0.9, 0.6, 0.6, 0.8, 0.8, 0.6, 0.75])
PACES = (0.8, 0.8, 0.55, 0.55, 0.55, 0.65, 0.55, 0.55, 0.65)
JAW_DROP = np.array([1] * FIRST_VOWEL + [1, 0.75, 0.55, 0.55, 0.2])  # by shape


class Sounds(NamedTuple):
    starts: Floats
    ends: Floats
    shapes: Indices
    lengths: Floats  # as spoken, like the pauses before each sound and after the last
    pauses: Floats


def natural(cues: Sequence[Cue], take: Take, motion: Motion, fps: float, frames: Floats) -> Weights:
    starts, ends, shapes = map(np.array, zip(*((a, b, SHAPES.index(name)) for a, b, name in cues), strict=True))
    lengths, pauses = (ends - starts).round(6), (np.append(starts, np.inf) - np.append(-np.inf, ends)).round(6)
    sounds, step = Sounds(starts, ends, shapes, lengths, pauses), max(motion.step, 1)
    margin = 0.3 + 3 * step / fps
    first = math.floor((starts[0] - motion.rise_time / 1000 - margin) * fps / step) * step + 1
    last = math.ceil((ends[-1] + motion.close_time / 1000 + margin) * fps)
    times = (np.arange(first, last, step) + (step - 1) / 2) / fps
    blend, opening = 0.05 + 0.09 * motion.smoothness, _openings(sounds, take, times, motion.loudness)

    spacing, closed = (times[-1] - times[0]) / (len(times) - 1), np.pad(shapes == PP, 1)
    in_full = (lengths >= 0.08) | (closed[:-2] & closed[2:])
    beats, poses = _beats(sounds, in_full, times, spacing, fps)
    middles, edges, shown = (starts + ends)[beats] / 2, np.column_stack([starts, ends]).ravel(), shapes[beats]
    shifts = np.where(lengths[beats] < 3 * spacing + SAME_TIME, times[poses] - middles, -LEAD)
    edges = np.maximum.accumulate(edges + (np.interp(edges, middles, shifts) if len(beats) else -LEAD))
    sounds = sounds._replace(starts=edges[0::2], ends=edges[1::2])

    weights = _coarticulated(sounds, times, blend, motion.silence / 1000)
    weights[FIRST_VOWEL:] *= opening + opening * (1 - opening) * (1 - JAW_DROP[FIRST_VOWEL:, None])
    weights *= 1 - _relaxation(sounds, times, motion)
    own, hold, usual = shown <= FF, (lengths[beats] - 0.09).clip(0) / 2, opening[poses]
    weights = _pulled(weights, times, shown[own], poses[own], 1 - 0.05 * shown[own], hold[own], blend * 1.2)
    needed = np.where(in_full[beats], np.minimum(usual, np.maximum(usual * 0.74, 0.53)), usual * 0.33) * ~own
    weights = _pulled(weights, times, shown, poses, needed + needed * (1 - needed) * (1 - JAW_DROP[shown]), 0, blend)

    coarseness = np.interp(fps / step, (12, 24), (2, 1))
    for row in weights:
        row[row < 0.015 * coarseness] = 0
        runs = np.flatnonzero(np.diff(row > 0, prepend=True))
        row[np.repeat(np.maximum.reduceat(row, runs), np.diff(runs, append=len(row))) < 0.09 * coarseness] = 0
    total, room, strength = weights[FF + 1 :].sum(0), (1 - weights[: FF + 1].sum(0)).clip(0), motion.strength
    strong = room * (1 - (1 - total / room.clip(1e-9)).clip(0) ** (strength**2))
    weights[FF + 1 :] *= (strong if strength > 1 else np.minimum(total * strength, room)) / total.clip(1e-9)

    tips = np.isin(shapes, (DD, NN))
    middles, half = (sounds.starts + sounds.ends)[tips] / 2, (lengths[tips] - 0.07).clip(0) / 2
    nearest = times[np.interp(middles, times, np.arange(len(times))).round(4).round().astype(int)]
    up, down = np.minimum(nearest, middles - half), np.maximum(nearest, middles + half)
    tongue = _windows(times, up - 0.07, up, down, down + 0.07).clip(0, 1) * min(strength, 1) * (1 - weights[PP])
    rows = np.vstack([weights, tongue]).take(((frames - first) // step).astype(int), axis=1, mode="clip")
    return dict(zip((*SHAPES, "tongue_up"), rows.round(6).clip(0, 1), strict=True))


def _windows(times: Floats, begin: Floats, up: Floats, down: Floats, end: Floats, heights: Any = 1.0) -> Floats:
    first = np.searchsorted(times, begin)
    counts = (np.searchsorted(times, end) - first).clip(0)
    owner = np.repeat(np.arange(len(first)), counts)
    index = np.arange(len(owner)) + (first - np.cumsum(counts) + counts)[owner]
    shares = (
        ((times[index] - a[owner]) / (b - a).clip(ROUNDING)[owner]).clip(0, 1) for a, b in ((begin, up), (down, end))
    )
    risen, fallen = (share * share * (3 - 2 * share) for share in shares)
    values = (risen - fallen).clip(0) * np.broadcast_to(heights, first.shape)[owner]
    return np.bincount(index, values, len(times)).astype(float)


def _openings(sounds: Sounds, take: Take, times: Floats, influence: float) -> Floats:
    vowels = sounds.shapes >= FIRST_VOWEL
    counts = np.ceil(sounds.lengths[vowels] / 0.01 - 0.01).clip(1).astype(int)
    rows = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    moments = np.repeat(sounds.starts[vowels], counts) + rows * 0.01
    levels = np.interp(moments, take.times, take.curves["Vol"]) if "Vol" in take.curves else 0 * moments + SILENT_DB
    if not (heard := levels > SILENT_DB + 1e-3).any():
        return np.full(len(times), 0.85)
    above = levels[heard] - np.median(levels[heard])
    loud, quiet = influence * above.clip(0) / 3, -above.clip(None, 0) / 10
    change = 0.15 * loud / np.hypot(1, loud) - 0.62 * influence * quiet / np.hypot(1, quiet)
    change = np.convolve(np.pad(change, 10, mode="edge"), np.hanning(21) / np.hanning(21).sum(), mode="valid")
    return np.asarray(0.85 + np.interp(times, moments[heard] - LEAD, change))


def _beats(sounds: Sounds, in_full: Mask, times: Floats, spacing: float, fps: float) -> Indices:
    """The closures, bites and vowels that get a pose of their own, and those poses, by dynamic programming."""
    starts, ends, shapes, *_ = sounds
    vowels = np.where(in_full, 12.0, 2.0) * (0.75 + JAW_DROP[shapes] / 2)
    worth = np.select([shapes == PP, shapes == FF, shapes >= FIRST_VOWEL], [200, 40, vowels])
    ideals, held = (((starts + ends) / 2 - LEAD - times[0]) / spacing).round(4), (spacing - 1 / fps) / 2
    firsts = np.searchsorted(times, starts - 1 / fps - held + SAME_TIME)
    stops = np.searchsorted(times, ends + 0.5 / fps + held - SAME_TIME).clip(firsts + 1)
    nearest = ideals.round().astype(int).clip(firsts, stops - 1)
    firsts, stops = np.maximum(firsts, nearest - 2), np.minimum(stops, nearest + 3)
    plans: list[Any] = [(-1, 0.0, -1, None)]  # the last pose, the score, the last sound, and the plan before it
    for sound in np.flatnonzero(worth):
        options = plans.copy()
        for pose in range(firsts[sound], stops[sound]):
            gain = float(worth[sound] - (pose - ideals[sound]) ** 2)
            options += [(pose, round(plan[1] + gain, 6), sound, plan) for plan in plans if plan[0] < pose][-1:]
        plans = []
        for plan in sorted(options, key=lambda plan: (plan[0], -plan[1])):
            if not plans or plan[1] > plans[-1][1]:
                plans = [plan] if plan[0] < firsts[sound] - 2 else [*plans, plan]
    chosen, plan = [], plans[-1]
    while plan[3]:
        chosen.append((plan[2], plan[0]))
        plan = plan[3]
    return np.array(chosen[::-1], np.intp).reshape(-1, 2).T


def _coarticulated(sounds: Sounds, times: Floats, blend: float, silence: float) -> Floats:
    def spread(starts: Floats, ends: Floats, own: Mask, width: float, heights: Any = 1.0) -> Floats:
        return _windows(times, starts[own] - width, starts[own] + width, ends[own] - width, ends[own] + width, heights)

    starts, ends, shapes, lengths, pauses = sounds
    edges = np.concatenate([[times[0] - 1], starts[1:] - (starts[1:] - ends[:-1]) * 0.55, [times[-1] + 1]])
    spoken, extra = ends - starts, (0.06 - np.diff(edges)).clip(0) / 2
    starts, ends = edges[:-1] - extra, edges[1:] + extra
    consonants = np.array([spread(starts, ends, shapes == shape, blend * pace) for shape, pace in enumerate(PACES)])
    consonants /= consonants.sum(0).clip(1)

    voiced = np.flatnonzero(shapes >= FIRST_VOWEL)
    starts, ends, shapes, spoken = edges[voiced], edges[voiced + 1], shapes[voiced], spoken[voiced]
    lingers, reach = -np.diff(1.0 * (shapes >= FIRST_ROUNDED)), np.where(shapes >= FIRST_ROUNDED, 0.22, 0.16)
    extra = np.minimum(ROUNDED_EXTRA, np.where(lingers > 0, spoken[1:], spoken[:-1]) / 4)
    handovers = ends[:-1] + (starts[1:] - ends[:-1]) * (0.5 + lingers * 0.3) + lingers * extra
    starts, ends = starts - reach, ends + reach
    handovers = handovers.clip(np.minimum(starts[1:], ends[:-1]), np.maximum(starts[1:], ends[:-1]))
    starts[1:], ends[:-1] = np.maximum(starts[1:], handovers), np.minimum(ends[:-1], handovers)
    breaks = np.flatnonzero((pauses > 0) & (pauses >= silence))
    utterance = np.searchsorted(breaks, voiced, "right")
    starts, ends = np.maximum(starts, edges[breaks[utterance - 1]]), np.minimum(ends, edges[breaks[utterance]])
    sizes = np.interp(lengths[voiced], (0.03, 0.12), (0.75, 1))
    masks = [shapes == shape for shape in range(FIRST_VOWEL, len(SHAPES))]
    vowels = np.array([spread(starts, ends, own, blend) for own in masks])
    sized = np.array([spread(starts, ends, own, blend, sizes[own]) for own in masks])

    taken = 1 - (1 - LIPS[:, None]) * (1 - np.outer(JAWS, JAW_DROP[FIRST_VOWEL:]))
    claimed = consonants * PRESENCES[:, None] * (taken @ vowels + 1 - vowels.sum(0))
    return np.concatenate([claimed, sized * (1 - taken.T @ consonants)]).clip(0)


def _relaxation(sounds: Sounds, times: Floats, motion: Motion) -> Floats:
    paused, extra = sounds.pauses > 0, (sounds.shapes >= FIRST_ROUNDED) * ROUNDED_EXTRA
    stops = np.append(times[0] - 10, sounds.ends + extra)[paused]
    resumes, lengths = np.append(sounds.starts - extra, times[-1] + 10)[paused], sounds.pauses[paused]
    final = lengths >= motion.silence / 1000
    closing = np.where(final, motion.close_time / 1000 + LEAD, lengths * 0.6)
    rising = np.where(final, motion.rise_time / 1000, lengths * 0.4)
    depths = np.where(final, 1, np.interp(lengths, (0.06, 0.4), (0, 0.7)))
    return _windows(times, stops - 0.02, stops + closing, resumes - rising, resumes + 0.02, depths).clip(0, 1)


def _pulled(
    weights: Floats, times: Floats, shapes: Indices, poses: Indices, needed: Any, hold: Any, travel: float
) -> Floats:
    """Blends toward each beat's shape until it has the `needed` weight, for `hold` seconds on each side."""
    at, shown = times[poses], weights[shapes, poses]
    pull = np.where(needed < 1, (needed - shown).clip(0) / (1 - shown).clip(1e-9), 1)
    gaps = np.diff(at, prepend=-np.inf, append=np.inf)
    arrive, leave = at - np.minimum(hold, gaps[:-1] / 3), at + np.minimum(hold, gaps[1:] / 3)
    begin = np.maximum(arrive - travel * 1.25, np.append(-np.inf, leave[:-1]))
    finish = np.minimum(leave + travel, np.append(arrive[1:], np.inf))
    windows = np.array([begin, arrive, leave, finish, pull])
    pulls = np.array([_windows(times, *windows[:, shapes == shape]) for shape in range(len(SHAPES))])
    return np.asarray(weights * (1 - pulls.sum(0)).clip(0) + pulls)
