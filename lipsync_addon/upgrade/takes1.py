"""Turns the takes of format version 1 into those of version 2.

Their old fields stay on them, unregistered: its keys are recognised from these, whatever is heard later.
"""

import base64
import hashlib
import io
import json
import math
import zlib
from typing import Any

import numpy as np

from ..blender.storage import take_store
from ..core.timeline import Cue, Curves, Take
from ..pipeline.line import Line
from ..pipeline.shot import digest_of
from .replay1.take import VISEMES

_CUE_ROW = np.dtype([("start", "<f8"), ("end", "<f8"), ("viseme", "u1"), ("confidence", "<f4")])

Stored = dict[tuple[str, str, str], Any]  # entries by digest, voice and reading. An edited one has any reading


def migrate() -> None:
    for entry in (entry for entry in take_store.entries() if entry.version == 1):
        take = _take(entry["cues"], entry.get("curves", ""))
        entry.version, entry.heard = 2, take.packed()
        entry.heard_digest = digest_of(entry.heard)
        if entry.get("edited"):
            # An edit replaced the analysis, so all of its cues are the artist's.
            entry.edits = json.dumps([[(-math.inf, math.inf)], take.cues])


def stored() -> Stored:
    kept = (entry for entry in take_store.entries() if entry.get("cues"))
    return {(entry.name, entry.voice, "" if entry.get("edited") else entry.reading): entry for entry in kept}


def as_played(line: Line, entries: Stored) -> tuple[Take | None, str]:
    """The line's take as version 1 had it, and what stood for that in a stamp."""
    source = line.source
    reading = hashlib.sha1(repr((source.transcript.split(), source.file_fps)).encode()).hexdigest()
    if source.take:
        return source.take, reading
    if entry := entries.get((source.digest, source.voice, "")):
        return _take(entry["cues"], entry.get("curves", ""), only="Vol"), entry["cues"]
    entry = entries.get((source.digest, source.voice, reading))
    return entry and _take(entry["cues"], entry.get("curves", "")), reading


def digest(line: Line) -> str:
    if not (take := line.source.take):
        return line.source.digest
    rows = np.array([(*cue[:2], VISEMES.index(cue.viseme), cue.confidence) for cue in take.cues or ()], _CUE_ROW)
    curves = (take.curves.times, *take.curves.channels.values()) if take.curves else ()
    parts = base64.b64encode(zlib.compress(rows.tobytes(), 1)), *(values.tobytes() for values in curves)
    return hashlib.sha1(b"".join(parts)).hexdigest()


def _take(cues: str, curves: str, only: str = "") -> Take:
    rows = np.frombuffer(zlib.decompress(base64.b64decode(cues)), _CUE_ROW).tolist()
    heard = tuple(Cue(start, end, VISEMES[number], confidence) for start, end, number, confidence in rows)
    if not curves:
        return Take(heard)
    with np.load(io.BytesIO(base64.b64decode(curves))) as packed:
        columns = [
            each for each in zip(packed["names"].tolist(), packed["values"], strict=True) if only in ("", each[0])
        ]
        times = np.cumsum(packed["intervals"], dtype=np.int64) / 10_000
    return Take(heard, Curves(times, {name: values / (10 if name == "Vol" else 250) for name, values in columns}))
