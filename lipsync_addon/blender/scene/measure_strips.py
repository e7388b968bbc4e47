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
from .sources import fps_of, home_of, sound_of, strip_of
from .strips import found_tracks, found_warps, timing_of


def measure(lines: Iterable[Line]) -> Steps[None]:
    heard = [line for line in lines if line.is_strip and not line.muted]
    for uid, line in {line.source.sound: line for line in heard if movies.may_have_tracks(line.source.path)}.items():
        found_tracks[uid] = movies.track_of(sound_of(line), line.source.path, home_of(line))
        yield Pause.BREATH
    unknown: dict[Any, dict[str, str]] = defaultdict(dict)
    for line in heard:
        # A meta strip may be retimed with no sign of it, so the sounds in one are measured for every bake.
        if line.metas or (line.warp is None and line.timing not in found_warps):
            unknown[home_of(line)][line.name] = _timing(line)
    for home, timings in unknown.items():
        warps = yield from retiming.measure(home, list(timings))
        found_warps.update({timings[name]: warp for name, warp in warps.items()})


def keep(lines: Iterable[Line]) -> None:
    for line in (line for line in lines if line.is_strip and not home_of(line).library):
        if (line.timing or line.metas) and (timing := _timing(line)) in found_warps:
            strip_of(line).lipsync_timing = json.dumps([timing, found_warps[timing]])
        if line.source.sound in found_tracks and not sound_of(line).library:
            sound_of(line).lipsync_track = line.source.track


def _timing(line: Line) -> str:
    strips = home_of(line).sequence_editor.strips_all
    return timing_of([strips[name] for name in (*reversed(line.metas), line.name)], fps_of(home_of(line)))
