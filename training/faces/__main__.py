"""Learns how the skin moves for each of Make Face's shapes, and writes that into the add-on.

    python3 tools/launcher.py training/faces/__main__.py FACEXMODEL MAKEHUMAN.glb

FACEXMODEL is that folder of ICT-FaceKit. MAKEHUMAN.glb is MakeHuman's head with the face units and the Oculus visemes
of makehumancommunity/extra-targets as shape keys. No other head takes part, so all others can test the result.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from lipsync_addon.sculpting.movements import MOVEMENTS
from training.faces.fitting import fit, seen
from training.faces.heads import scanned, sculpted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scans", type=Path)
    parser.add_argument("makehuman", type=Path)
    parser.add_argument("--output", type=Path, default=MOVEMENTS)
    options = parser.parse_args()
    arrays: dict[str, Any] = {}
    for name, (levers, grid) in fit([*map(seen, scanned(options.scans)), seen(sculpted(options.makehuman))]).items():
        print(name, levers.round(2), abs(grid).max().round(2))
        arrays |= {name: grid.round(3).astype(np.float16), f"{name} levers": levers.round(3)}
    np.savez_compressed(options.output, **arrays)


if __name__ == "__main__":
    main()
