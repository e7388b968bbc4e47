"""Give each sound that must be seen a frame of its own, and make sure that it is seen there."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Indices, Mask
from ...core.timeline import SAME_TIME
from ...core.visemes import SHAPES, VOWELS
from .coarticulation import JAW_DROP, firmed
from .sounds import Sounds, windows

# Lips move before the sound that they make, and viewers forgive an early picture far sooner than a late one.
LEAD = 0.03
# A vowel this long is heard as itself; a shorter one passes on the way to the next sound.
FULL_VOWEL = 0.08
# What it is worth to show a sound, in squared poses of mistiming. A missed closure is the fault that everyone sees.
WORTH = {"PP": 200.0, "FF": 40.0}
FULL_VOWEL_WORTH, PASSING_VOWEL_WORTH = 12.0, 2.0
PLAIN_WORTH = 3.0
# Of two vowels that want one pose, the more open is the more missed.
VISIBILITY = {name: 0.75 + drop / 2 for name, drop in JAW_DROP.items()}
# The least weight of a vowel on its frame.
FULL_VOWEL_SHARE, PASSING_VOWEL_SHARE = 0.74, 0.33
# The mouth opens fast and closes slowly.
SLOW_CLOSING = 1.25


class Beats(NamedTuple):
    """Sounds, and the pose on which each is shown. Both rise."""

    sounds: Indices
    poses: Indices


class _Plan(NamedTuple):
    """The best beats so far that end on `pose`."""

    pose: int
    score: float
    sound: int
    earlier: "_Plan | None"


def find_beats(sounds: Sounds, times: Floats, fps: float, plain: Mask) -> Beats:
    """Share the poses at `times` among closures, lip-bites, vowels and `plain` sounds, each as near as can be."""
    worth = np.where(in_full(sounds), FULL_VOWEL_WORTH, PASSING_VOWEL_WORTH)
    worth *= np.array([VISIBILITY.get(name, 0) for name in SHAPES])[sounds.shapes]
    for name, value in WORTH.items():
        worth[sounds.among([name])] = value
    worth[plain] = PLAIN_WORTH
    spacing = _spacing(times)
    ideals = ((sounds.middles - LEAD - times[0]) / spacing).round(4)
    # A frame shows a sound if it is on screen when the sound starts, or comes within half a frame of its end.
    held = (spacing - 1 / fps) / 2
    firsts = np.searchsorted(times, sounds.starts - 1 / fps - held + SAME_TIME)
    stops = np.searchsorted(times, sounds.ends + 0.5 / fps + held - SAME_TIME).clip(firsts + 1)
    nearest = ideals.round().astype(np.intp).clip(firsts, stops - 1)
    firsts, stops = np.maximum(firsts, nearest - 2), np.minimum(stops, nearest + 3)

    plans = [_Plan(-1, 0.0, -1, None)]
    wanted = np.flatnonzero(worth)
    columns = (column[wanted].tolist() for column in (worth, ideals, firsts, stops))
    for sound, value, ideal, first, stop in zip(wanted.tolist(), *columns, strict=True):
        plans = _extended(plans, sound, {pose: value - (pose - ideal) ** 2 for pose in range(first, stop)})

    chosen = []
    plan = plans[-1]
    while plan.earlier is not None:
        chosen.append((plan.sound, plan.pose))
        plan = plan.earlier
    return Beats(*np.array(chosen[::-1], dtype=np.intp).reshape(-1, 2).T)


def in_full(sounds: Sounds) -> Mask:
    """The sounds that are long, or lie between two closures: the lips must part in "baby", however quick it is."""
    closed = np.pad(sounds.among(["PP"]), 1)
    return np.asarray((sounds.lengths >= FULL_VOWEL) | (closed[:-2] & closed[2:]))


def _extended(plans: list[_Plan], sound: int, gains: dict[int, float]) -> list[_Plan]:
    """The plans with and without one more sound. Each one kept ends later and scores more than the one before."""
    options = plans.copy()
    for pose, gain in gains.items():
        for plan in reversed(plans):
            if plan.pose < pose:
                options.append(_Plan(pose, round(plan.score + gain, 6), sound, plan))
                break
    kept: list[_Plan] = []
    earliest = min(gains) - 2
    for plan in sorted(options, key=lambda plan: (plan.pose, -plan.score)):
        if plan.pose < earliest:
            kept = [plan] if not kept or plan.score > kept[0].score else kept
        elif not kept or plan.score > kept[-1].score:
            kept.append(plan)
    return kept


def retimed(sounds: Sounds, beats: Beats, times: Floats) -> Sounds:
    """The sounds a little early, each short one centred on its pose so that its peak is not lost between two."""
    if not len(beats.sounds):
        return replace(sounds, starts=sounds.starts - LEAD, ends=sounds.ends - LEAD)
    middles = sounds.middles[beats.sounds]
    short = sounds.lengths[beats.sounds] < 3 * _spacing(times) + SAME_TIME
    shifts = np.where(short, times[beats.poses] - middles, -LEAD)
    edges = np.column_stack([sounds.starts, sounds.ends]).ravel()
    edges = np.maximum.accumulate(edges + np.interp(edges, middles, shifts))
    return replace(sounds, starts=edges[0::2], ends=edges[1::2])


def with_vowels(weights: Floats, sounds: Sounds, beats: Beats, times: Floats, travel: float) -> Floats:
    """Open each vowel that its neighbours have swallowed until it reads."""
    needed = np.where(in_full(sounds)[beats.sounds], FULL_VOWEL_SHARE, PASSING_VOWEL_SHARE)
    needed = firmed(needed, sounds.shapes[beats.sounds]) * sounds.among(VOWELS)[beats.sounds]
    return pulled(weights, sounds, beats, times, needed, np.zeros(len(needed)), travel)


def pulled(
    weights: Floats, sounds: Sounds, beats: Beats, times: Floats, needed: Floats, hold: Floats, travel: float
) -> Floats:
    """Blend toward each beat's shape until it has the `needed` weight, for `hold` seconds on each side."""
    if not len(needed):
        return weights
    shapes, at = sounds.shapes[beats.sounds], times[beats.poses]
    shown = weights[shapes, beats.poses]
    pull = np.where(needed < 1, (needed - shown).clip(0) / (1 - shown).clip(1e-9), 1)

    # No pull reaches the next beat, and two that overlap sum to 1 at most.
    gaps = np.diff(at, prepend=-np.inf, append=np.inf)
    arrive, leave = at - np.minimum(hold, gaps[:-1] / 3), at + np.minimum(hold, gaps[1:] / 3)
    begin = np.maximum(arrive - travel * SLOW_CLOSING, np.append(-np.inf, leave[:-1]))
    finish = np.minimum(leave + travel, np.append(arrive[1:], np.inf))
    pulls = np.zeros_like(weights)
    for shape in np.unique(shapes):
        own = shapes == shape
        pulls[shape] = windows(times, (begin[own], arrive[own]), (leave[own], finish[own]), pull[own])
    return np.asarray(weights * (1 - pulls.sum(0)).clip(0) + pulls)


def _spacing(times: Floats) -> float:
    return float(times[-1] - times[0]) / (len(times) - 1)
