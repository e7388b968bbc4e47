"""Choose the algorithm, and give it the part of a take that it plays."""

from dataclasses import replace

import numpy as np

from ..core.settings import AUTO, Motion
from ..core.timeline import Curves, Frames, Take
from ..core.visemes import SHAPES, SILENCE, TONGUE_UP, VOLUME
from .curves import curves_of_cues, play_curves
from .grid import overlaid, trimmed
from .natural.beats import LEAD
from .natural.motion import play_natural
from .phones import with_phones
from .sizes import resized
from .study import play_study
from .table import cue_table


def play(take: Take, motion: Motion, fps: float) -> Frames:
    """The take's weights at each frame, from a neutral mouth to a neutral mouth. Frame n is n / fps seconds."""
    if motion.algorithm == AUTO:
        motion = replace(motion, algorithm="curves" if take.cues is None else "natural")
    if motion.advance:
        take = take.shifted(-motion.advance / 1000)
    lead, step = (LEAD, motion.step) if motion.algorithm == "natural" else (0.0, 0)
    frames = _play(take, motion, fps)
    return with_phones(frames if frames.mouth else resized(frames, take, fps), take, fps, lead, step)


def _play(take: Take, motion: Motion, fps: float) -> Frames:
    weights = _without(take.curves, {SILENCE, VOLUME})
    has_shapes = weights is not None and any(name in weights.channels for name in SHAPES)
    # A file without visemes, such as a face capture, gives the other algorithms nothing to play.
    if weights and (motion.algorithm == "curves" if has_shapes else take.cues is None):
        own = play_curves(weights, motion, fps)
        return own if take.cues is None else trimmed(overlaid(_silent(own.first), own))

    frames = _play_cues(take, motion, fps)
    # Cues may have been edited since their curves were made, so the tongue follows the cues where there are any.
    others = _without(weights, {*SHAPES} if take.cues is None else {*SHAPES, TONGUE_UP})
    if others:
        extra = play_curves(others, motion, fps)
        frames = overlaid(frames or _silent(extra.first), extra)
    return trimmed(frames) if frames else _silent(0)


def _play_cues(take: Take, motion: Motion, fps: float) -> Frames | None:
    cues = cue_table(take)
    if not cues:
        return None
    if motion.algorithm == "curves":
        return play_curves(curves_of_cues(cues, motion), motion, fps)
    if motion.algorithm == "natural":
        return play_natural(cues, take, motion, fps)
    return play_study(cues, motion, fps)


def _without(curves: Curves | None, names: set[str]) -> Curves | None:
    """The other channels, or None where that leaves nothing to play."""
    if curves is None or not len(curves.times):
        return None
    channels = {name: values for name, values in curves.channels.items() if name not in names}
    return Curves(curves.times, channels) if channels else None


def _silent(first: int) -> Frames:
    return Frames(first, {name: np.zeros(2) for name in (*SHAPES, TONGUE_UP)}, "LINEAR")
