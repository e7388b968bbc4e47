"""Rebuilds the speech network's weights, going on from any checkpoints. See docs/contributing/training.md."""

import argparse
from pathlib import Path

from lipsync_addon.speech.network import WEIGHTS_FILE
from training import derived, models, recipe, sources, witness


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument(
        "corpus", type=Path, help="a folder with the recordings that docs/contributing/training.md lists"
    )
    parser.add_argument("--cache", type=Path, default=Path("build/training"), help="for downloads and checkpoints")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    cache, seed = options.cache, options.seed
    cache.mkdir(parents=True, exist_ok=True)
    gathered = sources.gather(options.corpus, cache, seed)
    gathered["run_together"] = derived.run_together(gathered["japanese_words"], seed)
    recipe.teach(gathered, cache, seed)
    derived.derive(gathered, cache, seed)
    encoder, examples = recipe.encode(gathered, cache, seed)
    del gathered  # the examples need the memory
    head = recipe.learn(encoder, examples, cache, seed)
    models.export(encoder, head, WEIGHTS_FILE)
    witness.write(encoder, head)


if __name__ == "__main__":
    main()
