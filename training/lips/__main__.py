"""Fits the numbers of `natural` to lips measured from video, and writes them into the add-on.

    python3 tools/launcher.py training/lips/__main__.py CLIPS

CLIPS holds NAME.flac and NAME.csv: `time`, `speech` (0 or 1), `gap` and `width`. Every fifth clip is held out, to show
what the fit is worth.
"""

import argparse
import json
from pathlib import Path

from lipsync_addon.playback.natural.phonetics import FITTED
from training.lips.clips import end_to_end, read_clips
from training.lips.fitting import USUAL, Trial, fit

HELD_OUT_EVERY = 5
CREDIT = "Fitted to one speaker of the GRID corpus (Cooke, Barker, Cunningham and Shao, 2006; CC BY 4.0)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--output", type=Path, default=FITTED)
    options = parser.parse_args()
    clips = read_clips(options.clips)
    if len(clips) < 2:
        parser.error(f"{options.clips} has too few clips")
    held_out = Trial(end_to_end(clips[::HELD_OUT_EVERY]))
    del clips[::HELD_OUT_EVERY]
    numbers = fit(end_to_end(clips))
    for label, tried in (("as phonetics expects", USUAL), ("fitted", numbers)):
        print("Held-out clips, {}: gap {:.2f}, width {:.2f}".format(label, *held_out.correlations(tried)))
    options.output.write_text(json.dumps({"credit": CREDIT, "numbers": numbers}, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
