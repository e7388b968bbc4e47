"""Turns the takes of format version 1 into those of version 2."""

import base64
import io
import json
import math
import zlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ..core.timeline import Cue, Curves, Take
from ..core.visemes import VISEMES, VOLUME
from ..pipeline.line import Line
from ..pipeline.shot import digest_of

CUE_ROW = np.dtype([("start", "<f8"), ("end", "<f8"), ("viseme", "u1"), ("confidence", "<f4")])


def migrate() -> None:
    for entry in (entry for entry in _entries() if entry.version == 1):
        take = _take(entry["cues"], entry.pop("curves", ""))
        entry.version, entry.heard = 2, take.packed()
        entry.heard_digest = digest_of(entry.heard)
        if entry.get("edited"):
            # An edit replaced the analysis, so all of its cues are the artist's. They stay for `edited_cues`.
            entry.edits = json.dumps([[(-math.inf, math.inf)], take.cues])
        else:
            del entry["cues"]


def edited_cues(line: Line) -> str | None:
    """As version 1 packed them, which is how its stamps name them."""
    same = (entry for entry in _entries() if (entry.name, entry.voice) == (line.source.digest, line.source.voice))
    return next((str(entry["cues"]) for entry in same if entry.get("edited")), None)


def _entries() -> Iterator[Any]:
    scenes: Any = bpy.data.scenes
    return (entry for scene in scenes for entry in scene.lipsync_takes)


def _take(cues: str, curves: str) -> Take:
    rows = np.frombuffer(zlib.decompress(base64.b64decode(cues)), CUE_ROW).tolist()
    heard = tuple(Cue(start, end, VISEMES[number], confidence) for start, end, number, confidence in rows)
    if not curves:
        return Take(heard)
    with np.load(io.BytesIO(base64.b64decode(curves))) as stored:
        columns = zip(stored["names"].tolist(), stored["values"], strict=True)
        times = np.cumsum(stored["intervals"], dtype=np.int64) / 10_000
    return Take(heard, Curves(times, {name: values / (10 if name == VOLUME else 250) for name, values in columns}))
