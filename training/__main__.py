"""Rebuilds the speech network's weights. Run again, it goes on from its checkpoints. See docs/training.md."""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import torch

from lipsync_addon.speech.network import WEIGHTS_FILE
from training import recipe, sources, witness


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with index.tsv and the recordings that it lists")
    parser.add_argument("--cache", type=Path, default=Path("build/training"), help="for downloads and checkpoints")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=recipe.STEPS)
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(mp_context=spawn, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        gathered = sources.gather(options.corpus, options.cache, options.seed, pool)
        network = recipe.train(gathered, options.cache, options.seed, options.steps, pool)
    network.export(WEIGHTS_FILE)
    witness.write(network)


if __name__ == "__main__":
    main()
