"""How much of a face capture survives being played as visemes.

    python benchmarks/capture.py LIPS FACES

LIPS is a JSON of the mm that each key of a head adds to the lip gap and to the mouth's width. FACES is a folder of
CSV files that have ARKit's weights beside the `gap` and `width` that were measured on the same video.
"""

import argparse
import json
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from lipsync_addon.core.arrays import Floats
from lipsync_addon.core.timeline import Frames
from lipsync_addon.core.visemes import SHAPES
from lipsync_addon.mapping.capture import mouth_columns, with_shapes


def lips_of(weights: Mapping[str, Floats], moves: Mapping[str, list[float]]) -> Floats:
    """[frame, gap and width]"""
    return np.sum([np.outer(values, moves[name]) for name, values in weights.items() if name in moves], axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lips", type=Path)
    parser.add_argument("faces", type=Path)
    options = parser.parse_args()
    moves = json.loads(options.lips.read_text(encoding="utf-8"))
    scores: dict[str, list[list[float]]] = {"ARKit's keys": [], "Visemes": []}
    for path in sorted(options.faces.glob("*.csv")):
        table = np.genfromtxt(path, delimiter=",", names=True)
        table = table[np.isfinite(table["gap"])]
        columns = {name: table[name] for name in table.dtype.names or ()}
        played = with_shapes(Frames(0, columns, "LINEAR"), mouth_columns(columns)).channels
        shapes = {name: played[name] for name in SHAPES if name in played}
        for rows, weights in zip(scores.values(), (columns, shapes), strict=True):
            lips = lips_of(weights, moves)
            # A mouth that never moves agrees with nothing.
            agreement = [
                np.corrcoef(moved, table[name])[0, 1] if np.ptp(moved) else 0.0
                for moved, name in zip(lips.T, ("gap", "width"), strict=True)
            ]
            rows.append([*agreement, np.ptp(lips[:, 0])])
    print(f"Means of {len(scores['Visemes'])} clips\n| Played on | Gap | Width | Range of the gap, mm |")
    for name, rows in scores.items():
        print("| {} | {:.2f} | {:.2f} | {:.1f} |".format(name, *np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
