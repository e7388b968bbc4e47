"""The speakers of a corpus, and which of them are kept out of the fit."""

import csv
import zlib
from pathlib import Path

import numpy as np
import soundfile

from lipsync_addon.core.arrays import Floats32

RATE = 16000
_ONE_IN = 6  # speakers is kept aside


def recordings(folder: Path) -> dict[str, list[Path]]:
    """Each speaker's files, by the folder's index.tsv, or else by how the names of its SPEAKER-*.flac begin."""
    found: dict[str, list[Path]] = {}
    if (folder / "index.tsv").exists():
        with (folder / "index.tsv").open(encoding="utf-8", newline="") as index:
            for row in csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE):
                found.setdefault(row["speaker"], []).append(folder / row["path"])
    else:
        for path in sorted(folder.glob("*.flac")):
            found.setdefault(path.stem.split("-")[0], []).append(path)
    return found


def is_kept_aside(speaker: str) -> bool:
    return zlib.crc32(speaker.encode()) % _ONE_IN == 0


def read(paths: list[Path], seconds: float) -> Floats32:
    """The files end to end, up to `seconds`."""
    parts, left = [], round(seconds * RATE)
    for path in paths:
        samples, rate = soundfile.read(path, frames=left, dtype="float32")
        if rate != RATE or samples.ndim != 1:
            raise ValueError(f"{path} is not mono at {RATE} samples a second")
        parts.append(samples)
        if (left := left - len(samples)) <= 0:
            break
    return np.concatenate(parts)
