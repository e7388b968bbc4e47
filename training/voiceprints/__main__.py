"""Fits the model that tells voices apart: python3 -m training.voiceprints CORPUS_FOLDER. Needs numpy and soundfile."""

import argparse
from pathlib import Path

import numpy as np

from lipsync_addon.speech.turns.voiceprints import MODEL_FILE
from training.voiceprints.examples import examples
from training.voiceprints.fitting import fit_mixture, fit_projection, scatters
from training.voiceprints.speakers import is_kept_aside, read, recordings

CORPORA = ("librispeech", "speechocean762")
SECONDS = 24  # of each speaker


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds index.tsv, with the columns path and speaker")
    parser.add_argument("--output", type=Path, default=MODEL_FILE)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    speakers = [
        (corpus, read(paths, SECONDS))
        for name, paths in recordings(arguments.folder).items()
        if (corpus := name.split("-")[0]) in CORPORA and not is_kept_aside(name)
    ]
    heard = list(examples(speakers, np.random.default_rng(arguments.seed)))
    mixture = fit_mixture(heard, np.random.default_rng(arguments.seed))
    model = fit_projection(mixture, *scatters(heard, mixture))
    np.savez_compressed(arguments.output, **mixture._asdict(), projection=model.projection, spread=model.spread)
    print(f"Fitted on {len(speakers)} speakers in {len(heard)} conversations")


if __name__ == "__main__":
    main()
