"""Prints how often real laughs, screams and their kin open the mouth, and how often other sounds do.

    python3 tools/launcher.py benchmarks/vocalisations.py SET_FOLDER

The set has a folder of clips for each kind, such as `laugh`, and `none` for sounds without a voice.

opens    % of clips with the jaw open on most of the frames that are within 20 dB of the loudest
pressed  % of clips in which the lips are pressed shut on any of those frames
named    % of clips whose longest vocalisation is of their kind
"""

import argparse
from pathlib import Path

import numpy as np

from lipsync_addon import api
from lipsync_addon.core.mouth.movements import JAW_OPEN, PRESS
from lipsync_addon.core.settings import Motion
from lipsync_addon.core.timeline import Take
from lipsync_addon.playback import play

FPS, LOUD_DB = 25, -20
OPEN = 0.2  # about a third of a spoken "ah"


def judge(take: Take, kind: str) -> tuple[bool, bool, bool]:
    frames = play(take, Motion(), FPS)
    if not frames.mouth or not take.level:
        return False, False, False
    loud = take.level.times[take.level.values > take.level.values.max() + LOUD_DB] * FPS - frames.first
    jaw, press = (np.interp(loud, range(len(frames)), frames.mouth.movements[name]) for name in (JAW_OPEN, PRESS))
    longest = max(take.vocalisations, key=lambda sound: sound.end - sound.start, default=None)
    return bool(np.mean(jaw > OPEN) > 0.5), bool(press.max() > 0.9), bool(longest and longest.kind == kind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    folder = parser.parse_args().set
    print("| Kind | Clips | opens | pressed | named | opens, with its name as the transcript |\n" + "|---" * 6 + "|")
    found = {
        kind.name: [
            (*judge(api.analyse(clip), kind.name), judge(api.analyse(clip, f"[{kind.name}]"), kind.name)[0])
            for clip in sorted(kind.iterdir())
        ]
        for kind in sorted(folder.iterdir())
        if kind.name != "none"
    }
    for name, rows in (*found.items(), ("All", [row for each in found.values() for row in each])):
        print(f"| {name} | {len(rows)} | {' | '.join(f'{share:.0%}' for share in np.mean(rows, axis=0))} |")
    if moving := {clip.name: len(api.analyse(clip).cues or ()) for clip in sorted(folder.glob("none/*"))}:
        moved = [name for name, cues in moving.items() if cues]
        print(f"\n{len(moving) - len(moved)} of {len(moving)} sounds without a voice leave the mouth shut.", *moved)


if __name__ == "__main__":
    main()
