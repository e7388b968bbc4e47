"""Clips of speech, each heard by the add-on's own analysis, with the lips that were measured on its video."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipsync_addon import api
from lipsync_addon.core.arrays import Floats
from lipsync_addon.core.timeline import Take, join

EYE_SPAN = 90  # millimetres between the outer corners of the eyes, in which the lips are measured
_APART = 2  # seconds between two clips that are played as one


class Clip(NamedTuple):
    take: Take
    times: Floats  # of the frames of video that show speech
    lips: Floats  # [gap or width, frame] in millimetres


def read_clips(folder: Path) -> list[Clip]:
    """Each NAME.flac with its NAME.csv, which has the columns `time`, `speech`, `gap` and `width`."""
    clips = []
    for sound in sorted(folder.glob("*.flac")):
        rows = np.genfromtxt(sound.with_suffix(".csv"), delimiter=",", names=True)
        rows, take = rows[rows["speech"] > 0], api.analyse(sound)
        if take.cues and len(rows):
            clips.append(Clip(take, rows["time"], np.array([rows["gap"], rows["width"]]) * EYE_SPAN))
    return clips


def end_to_end(clips: Sequence[Clip]) -> Clip:
    """One long clip, which is far quicker to play than its many parts."""
    starts = np.cumsum([0, *(np.ceil(clip.times[-1]) + _APART for clip in clips)])
    return Clip(
        join([clip.take.shifted(start) for clip, start in zip(clips, starts, strict=False)]),
        np.concatenate([clip.times + start for clip, start in zip(clips, starts, strict=False)]),
        np.hstack([clip.lips for clip in clips]),
    )
