"""Every source of training sound, read or synthesised once and then kept in a cache."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from . import corpora, downloads, neural, noises, parametric, texts
from .clips import Clip

Sources = dict[str, list[Clip]]

SENTENCES = {"spoken_mei": 500, "sung_nitech": 350, "kokoro_japanese": 1500, "kokoro_english": 2400, "piper": 8000}
SENTENCES_PER_VOICE = 4


def gather(corpus: Path, cache: Path, seed: int, pool: Executor, share: float = 1) -> Sources:
    """Only `share` of the sentences are synthesised."""
    cache.mkdir(parents=True, exist_ok=True)
    debian = downloads.debian(cache)

    def chosen(lines: list[str]) -> list[str]:
        return rng.permutation(lines)[: max(round(share * SENTENCES[name]), 1)].tolist()

    def spoken(speak: Callable[..., list[Clip]], model: Path, lines: list[str]) -> Iterator[Clip]:
        groups = [lines[first:][:SENTENCES_PER_VOICE] for first in range(0, len(lines), SENTENCES_PER_VOICE)]
        return chain.from_iterable(pool.map(speak, repeat(model), groups, rng.spawn(len(groups))))

    makers: dict[str, Callable[[], Iterable[Clip]]] = {
        "english": lambda: corpora.english(corpus),
        "learners": lambda: corpora.learners(corpus),
        "japanese_words": lambda: corpora.japanese_words(corpus),
        "russian": lambda: corpora.russian(debian),
        "prompts": lambda: corpora.prompts(debian),
        "acted": lambda: corpora.acted(debian),
        "stamps": lambda: corpora.stamps(debian),
        "untranscribed": lambda: corpora.untranscribed(debian),
        "adventure": lambda: corpora.adventure(debian),
        "music": lambda: corpora.music(debian),
        "effects": lambda: corpora.effects(debian),
        "synthetic": lambda: noises.synthetic(rng),
        "spoken_mei": lambda: parametric.speak(chosen(texts.japanese(debian)), rng),
        "sung_nitech": lambda: parametric.sing(chosen(texts.japanese_as_said(debian)), rng),
        "kokoro_japanese": lambda: spoken(
            neural.japanese, downloads.kokoro(cache), chosen(texts.japanese_as_said(debian))
        ),
        "kokoro_english": lambda: spoken(
            neural.english, downloads.kokoro(cache), chosen(texts.english_as_said(debian, "en-us"))
        ),
        # These voices are American, but were trained on eSpeak's British spelling.
        "piper": lambda: spoken(neural.narrate, downloads.piper(cache), chosen(texts.english_as_said(debian, "en"))),
    }
    for number, (name, make) in enumerate(makers.items()):
        if not (path := cache / f"{name}.pickle").exists():
            print("Preparing", name, flush=True)
            rng = np.random.default_rng([seed, number])
            path.write_bytes(pickle.dumps(list(make())))
    return {name: pickle.loads((cache / f"{name}.pickle").read_bytes()) for name in makers}
