"""Finds out, before a bake, what only listening to Blender tells of a strip: its audio track and its retiming.

What is found holds for this run at once, and is stored with the strip when a bake succeeds.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ...core.steps import Pause, Steps
from ...pipeline.shot import Line
from . import movies, retiming
from .strips import found_tracks, found_warps


def probe(lines: Iterable[Line]) -> Steps[None]:
    heard = [line for line in lines if line.is_strip and not line.muted]
    for sound, line in {line.sound: line for line in heard if movies.may_have_tracks(line.path)}.items():
        found_tracks[sound.session_uid] = movies.track_of(sound, line.path, line.home)
        yield Pause.BREATH
    unknown: dict[Any, dict[str, str]] = defaultdict(dict)
    for line in (line for line in heard if line.is_untimed and line.timing not in found_warps):
        unknown[line.home][line.name] = line.timing
    for home, timings in unknown.items():
        warps = yield from retiming.measure(home, list(timings))
        found_warps.update({timings[name]: warp for name, warp in warps.items()})


def keep(lines: Iterable[Line]) -> None:
    for line in (line for line in lines if line.is_strip and not line.home.library):
        if line.timing in found_warps:
            strip = line.home.sequence_editor.strips_all[line.name]
            strip.lipsync_timing = json.dumps([line.timing, found_warps[line.timing]])
        if line.sound.lipsync_track != line.track and not line.sound.library:
            line.sound.lipsync_track = line.track
