"""Rebuilds the word lists with which transcripts are read. Needs Debian 12's apt."""

import argparse
from pathlib import Path

from training.readings import frequencies, japanese, mandarin, russian, sources


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/lipsync-readings")
    root = sources.unpacked(parser.parse_args().cache)
    # The frequencies come last: their romaji is made with the new Japanese list.
    for recipe in (japanese, mandarin, russian, frequencies):
        recipe.write(root)


if __name__ == "__main__":
    main()
