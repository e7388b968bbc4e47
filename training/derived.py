"""Sources that are made from labelled speech."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from pathlib import Path

import numpy as np

from lipsync_addon.speech.phones import NUMBER, PAUSE
from training import splicing, voices
from training.checkpoints import once
from training.clips import Clip
from training.sources import Sources, chance

Change = Callable[[Clip, np.random.Generator], Clip]
Recipes = dict[str, tuple[Change, dict[str, int]]]  # what is done, and to how many clips of each source

# These need no labels from the network.
EARLY: Recipes = {
    "sung_english": (voices.sing, {"english": 90, "russian": 12}),
    "sung_japanese": (voices.sing, {"run_together": 150, "japanese_man": 40}),
    "disguised": (voices.disguise, {"english": 50, "run_together": 50, "russian": 8}),
}
LATE: Recipes = {
    "sung_prompts": (voices.sing, {"prompts": 260, "learners": 30}),
    "sung_lines": (voices.sing, {"acted": 130, "stamps": 330}),
    "hums": (voices.hum, {"acted": 60, "stamps": 100, "learners": 60}),
    "scraps": (splicing.scatter, {"english": 250, "prompts": 150, "acted": 300, "stamps": 500, "japanese_words": 300}),
}
PHRASES, WORDS_A_PHRASE = 1200, 6


def _pick(source: list[Clip], count: int, rng: np.random.Generator, *, with_m: bool = False) -> list[Clip]:
    usable = [clip for clip in source if not clip.held_out and clip.labels.max() > PAUSE]
    usable = [clip for clip in usable if not with_m or np.sum(clip.labels == NUMBER["m"]) > 7]
    return [usable[number] for number in rng.integers(len(usable), size=count)]


def run_together(words: list[Clip], seed: int) -> list[Clip]:
    picked = _pick(words, PHRASES * WORDS_A_PHRASE, chance(seed, "run_together"))
    return [splicing.join(picked[first::PHRASES]) for first in range(PHRASES)]


def begin(recipes: Recipes, sources: Sources, cache: Path, seed: int, pool: Executor) -> dict[str, Future[list[Clip]]]:
    begun = {}
    for name, (change, counts) in recipes.items():
        rng, with_m = chance(seed, name), change is voices.hum
        clips = [clip for source, n in counts.items() for clip in _pick(sources[source], n, rng, with_m=with_m)]
        begun[name] = pool.submit(_make, cache / f"{name}.pickle", change, clips, rng)
    return begun


def _make(path: Path, change: Change, clips: list[Clip], rng: np.random.Generator) -> list[Clip]:
    return once(path, lambda: [change(clip, rng) for clip in clips])
