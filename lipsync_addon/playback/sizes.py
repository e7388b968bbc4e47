"""How big the mouth is from moment to moment: by the line's strength, its words' amounts and the voice itself."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.timeline import Frames, Signal, Take
from ..core.visemes import SHAPES, TOUCHING
from ..core.vocalisations import MANNERS, sizes_of

EASING = 0.06  # seconds in which a word's amount sets in
# The size of a whisper, of ordinary speech and of a shout, at the usual Loudness Influence.
BY_EFFORT = ((-1, 0, 1), (0.65, 1, 1.4))
USUAL_LOUDNESS = 0.5


def directed_sizes(take: Take, times: Floats) -> Floats:
    """What the artist has asked for. 1 is as it comes."""
    sizes = _at(take.strength, times, 1.0)
    if take.amounts:
        starts, ends, amounts = np.transpose(take.amounts)
        # The mean over a short window, from the running sum of what each amount adds.
        totals = np.cumsum(np.column_stack([np.zeros(len(starts)), (amounts - 1) * (ends - starts)]))
        edges = np.column_stack([starts, ends]).ravel()
        added = np.interp(times + EASING / 2, edges, totals) - np.interp(times - EASING / 2, edges, totals)
        sizes = sizes * (1 + added / EASING).round(6).clip(0)
    return sizes


def voice_sizes(take: Take, times: Floats, loudness: float) -> Floats:
    """By the effort of speech. A laugh and its kin have sizes of their own. `times` rise."""
    sizes = np.interp(_at(take.effort, times, 0.0), *BY_EFFORT) ** min(loudness / USUAL_LOUDNESS, 1.5)
    for sound in (sound for sound in take.vocalisations if sound.kind in MANNERS):
        edges = (sound.start - 2 * EASING, sound.start, sound.end, sound.end + 2 * EASING)
        near = slice(*np.searchsorted(times, (edges[0], edges[-1])))
        own = _at(sizes_of(sound, take), times[near], 1.0)
        sizes[near] += np.interp(times[near], edges, (0, 1, 1, 0)) * (own - sizes[near])
    return np.asarray(sizes)


def resized(frames: Frames, take: Take, fps: float) -> Frames:
    """For the algorithms that play only weights. The lips still touch, and the shapes still sum to 1 at most."""
    if not (take.amounts or take.strength or take.vocalisations):
        return frames
    times = np.arange(frames.first, frames.last + 1) / fps
    sizes = directed_sizes(take, times) * voice_sizes(take, times, loudness=0)
    shapes = {name: values for name, values in frames.channels.items() if name in SHAPES}
    free = {name: values for name, values in shapes.items() if name not in TOUCHING}
    used, total = (sum(each.values(), np.zeros(len(frames))) for each in (free, shapes))
    sizes = np.minimum(sizes, 1 + (1 - total).clip(0) / used.clip(1e-6))
    return replace(frames, channels={**frames.channels, **{name: values * sizes for name, values in free.items()}})


def _at(signal: Signal | None, times: Floats, usual: float) -> Floats:
    return np.interp(times, signal.times, signal.values) if signal else np.full(len(times), usual)
