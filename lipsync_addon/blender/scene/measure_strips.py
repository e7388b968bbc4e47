"""Finds out, before a bake, what only listening to Blender tells of a strip: its audio track and its retiming.

What is found holds for this run at once, and is stored with the strip when a bake succeeds.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ...core.steps import Pause, Steps
from ...pipeline.line import Line
from . import movies, retiming
from .sources import home_of, sound_of, strip_of
from .strips import found_tracks, found_warps


def measure(lines: Iterable[Line]) -> Steps[None]:
    heard = [line for line in lines if line.is_strip and not line.muted]
    for uid, line in {line.source.sound: line for line in heard if movies.may_have_tracks(line.source.path)}.items():
        found_tracks[uid] = movies.track_of(sound_of(line), line.source.path, home_of(line))
        yield Pause.BREATH
    unknown: dict[Any, dict[str, str]] = defaultdict(dict)
    for line in (line for line in heard if line.warp is None and line.timing not in found_warps):
        unknown[home_of(line)][line.name] = line.timing
    for home, timings in unknown.items():
        warps = yield from retiming.measure(home, list(timings))
        found_warps.update({timings[name]: warp for name, warp in warps.items()})


def keep(lines: Iterable[Line]) -> None:
    for line in (line for line in lines if line.is_strip and not home_of(line).library):
        if line.timing in found_warps:
            strip = strip_of(line)
            strip.lipsync_timing = json.dumps([line.timing, found_warps[line.timing]])
        if line.source.sound in found_tracks and not sound_of(line).library:
            sound_of(line).lipsync_track = line.source.track
