"""`curves`: the source's own curves, sampled at each frame."""

import math
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from ..core.settings import Motion
from ..core.timeline import SAME_TIME, Cue, Curves, Frames
from ..core.visemes import SHAPES, SILENCE, TONGUE_UP
from .grid import frames_around, in_frames
from .table import TONGUE_TIP_SHAPES, with_silences

# A lower peak of PP is no closure, and a smaller loss does not show.
LOWEST_CLOSURE = 0.25
VISIBLE_LOSS = 0.02


def play_curves(curves: Curves, motion: Motion, fps: float) -> Frames:
    """Every channel of `curves`, which has at least one row and no `Vol`."""
    times = curves.times
    rises = any(values[0] != 0 for values in curves.channels.values())
    closes = any(values[-1] != 0 for values in curves.channels.values())
    before = times[0] - (max(motion.rise_time / 1000, SAME_TIME) if rises else 0)
    after = times[-1] + (max(motion.close_time / 1000, SAME_TIME) if closes else 0)
    rows = in_frames(np.concatenate([[before], times, [after]]), fps)
    frames = frames_around(math.floor(rows[0]) + 1, max(math.ceil(rows[-1]) - 1, math.floor(rows[0])))

    sources = {name: np.pad(values, 1) for name, values in curves.channels.items()}
    for name in sources.keys() & {*SHAPES, TONGUE_UP}:
        sources[name] = sources[name].clip(0, 1)
    channels = {name: np.interp(frames, rows, values) for name, values in sources.items()}
    if "PP" in channels:
        _keep_closures(channels, sources, rows - frames[0])
    return Frames(int(frames[0]), channels, "LINEAR")


def _keep_closures(channels: dict[str, Floats], sources: dict[str, Floats], rows: Floats) -> None:
    """Give a PP peak between two frames to the nearer one, and lower the other shapes there as the peak does."""
    peak, sampled = sources["PP"], channels["PP"]
    around = np.maximum(sampled[np.floor(rows).astype(np.intp)], sampled[np.ceil(rows).astype(np.intp)])
    missed = np.flatnonzero((peak >= LOWEST_CLOSURE) & (peak > around + VISIBLE_LOSS))
    missed = missed[np.argsort(-peak[missed], kind="stable")]
    _, highest = np.unique(np.floor(rows[missed]), return_index=True)
    missed = missed[np.sort(highest)]
    frames, highest = np.unique(np.round(rows[missed]).astype(np.intp).clip(1, len(sampled) - 2), return_index=True)
    missed = missed[highest]
    for name in channels.keys() & SHAPES:
        channels[name][frames] = np.minimum(channels[name][frames], sources[name][missed])
    sampled[frames] = peak[missed]


def curves_of_cues(cues: Sequence[Cue], motion: Motion) -> Curves:
    """Curves for a source that has none: each shape is held, and fades into the next across their boundary."""
    table = with_silences(cues)
    times, visemes = [], []
    for index, cue in enumerate(table[:-1]):
        if cue.viseme == SILENCE:
            fade_in, fade_out = motion.close_time / 1000, motion.rise_time / 1000
        else:
            # The last cue of the table is silence, which is also what comes before the first.
            fade_in, fade_out = (
                0 if table[index + side].viseme == SILENCE else motion.morph_time / 2000 for side in (-1, 1)
            )
        half = (cue.end - cue.start) / 2
        times += [cue.start + min(fade_in, half), cue.end - min(max(fade_out, SAME_TIME), half)]
        visemes += [cue.viseme, cue.viseme]
    shown = np.array(visemes)
    channels = {name: (shown == name).astype(np.float64) for name in SHAPES}
    channels[TONGUE_UP] = np.isin(shown, TONGUE_TIP_SHAPES).astype(np.float64)
    return Curves(np.maximum.accumulate(times), channels)
