"""Rebuilds the English dictionary and the two vocabularies. See docs/contributing/training.md."""

import argparse
from pathlib import Path

from lipsync_addon.playback.natural.word_stress import STRESS_FILE
from lipsync_addon.speech.text.english import DICTIONARY_FILE
from lipsync_addon.speech.vocabulary import file_of, load
from training import downloads
from training.vocabularies import dictionary, language_models, shrinking


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.vocabularies", description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path("build/training"), help="for downloads")
    cache = parser.parse_args().cache
    cache.mkdir(parents=True, exist_ok=True)
    dictionary.write(DICTIONARY_FILE)
    shrinking.write(file_of("english"), language_models.english(), 32000, 1200000)
    dictionary.write_stress(STRESS_FILE, load("english").spellings)
    shrinking.write(file_of("japanese"), language_models.japanese(downloads.debian(cache)), 30000, 400000)


if __name__ == "__main__":
    main()
