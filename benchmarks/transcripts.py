"""Prints how often a right transcript is followed, and how often a wrong one is.

    python3 tools/launcher.py benchmarks/transcripts.py [--rows FIRST LAST] LANGUAGE_FOLDER...

A folder is one language of Common Voice: validated.tsv and clips. A transcript is followed if three quarters of it are
found. The wrong one is the sentence of that language that is next in length. A two-word line is two words in a row,
cut from a clip where a forced alignment puts them.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lipsync_addon.blender.audio.decoding import decoded
from lipsync_addon.core.arrays import Floats32
from lipsync_addon.speech.alignment import align
from lipsync_addon.speech.features import FRAME_RATE
from lipsync_addon.speech.guidance import follow
from lipsync_addon.speech.hearing import hear
from lipsync_addon.speech.masking import doubt_pauses
from lipsync_addon.speech.retyping import FORCED
from lipsync_addon.speech.text import read

KINDS = ("Sentences", "Two words")


def heard(samples: np.ndarray, rate: int) -> Floats32:
    probabilities, _, level, _ = hear(samples, rate, lambda _: None)
    doubt_pauses(probabilities, level)
    return probabilities


def clips(folder: Path, first: int, last: int) -> Iterator[tuple[str, str, Floats32]]:
    with (folder / "validated.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for number, row in enumerate(rows[first - 1 : last], first):
        with decoded(folder / "clips" / row["path"]) as (sound, rate):
            samples = np.array(sound[0 : len(sound)])
        probabilities, script = heard(samples, rate), read(row["sentence"])
        yield KINDS[0], row["sentence"], probabilities
        if len(script.written) > 3 and not script.unread:
            place, units = number % (len(script.written) - 1), align(probabilities, script.words, FORCED).words
            frames = np.flatnonzero((units >= 0) & np.isin(np.array(script.owners)[units], (place, place + 1)))
            cut = samples[frames[0] * rate // FRAME_RATE : (frames[-1] + 1) * rate // FRAME_RATE]
            text = ("" if script.language in ("ja", "zh") else " ").join(script.written[place : place + 2])
            yield KINDS[1], text, heard(np.pad(cut.reshape(len(cut), -1), ((rate // 5, rate // 5), (0, 0))), rate)


def is_followed(probabilities: Floats32, text: str) -> bool:
    followed = follow(probabilities.copy(), read(text), lambda _: None)
    return bool(followed.words) and not any("%" in note.template for note in followed.notes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--rows", type=int, nargs=2, default=(81, 100))
    options = parser.parse_args()
    results: dict[str, list[tuple[bool, bool]]] = {kind: [] for kind in KINDS}
    for folder in options.folders:
        found = sorted(clips(folder, *options.rows), key=lambda clip: len(clip[1]))
        for place, (kind, text, probabilities) in enumerate(found):
            others = found[place + 1 :] + found[:place][::-1]
            wrong = next(other for alike, other, _ in others if alike == kind and other != text)
            results[kind].append((is_followed(probabilities, text), is_followed(probabilities, wrong)))
    print("| Lines | Clips | Right, followed | Wrong, followed |\n|---|---|---|---|")
    for kind, pairs in results.items():
        print(f"| {kind} | {len(pairs)} | {' | '.join(map(str, np.sum(pairs, axis=0)))} |")


if __name__ == "__main__":
    main()
