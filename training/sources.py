"""Every source of training sound, read or synthesised once and then kept in a cache."""

import pickle
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from . import corpora, downloads, noises, parametric, texts
from .clips import Clip

Sources = dict[str, list[Clip]]

SENTENCES, SONGS = 500, 350


def gather(corpus: Path, cache: Path, seed: int) -> Sources:
    cache.mkdir(parents=True, exist_ok=True)
    debian = downloads.debian(cache)

    def sentences(count: int) -> list[str]:
        return rng.choice(texts.written(debian), count, replace=False).tolist()

    makers: dict[str, Callable[[], Iterable[Clip]]] = {
        "english": lambda: corpora.english(corpus),
        "learners": lambda: corpora.learners(corpus),
        "japanese_words": lambda: corpora.japanese_words(corpus),
        "russian": lambda: corpora.russian(debian),
        "prompts": lambda: corpora.prompts(debian),
        "acted": lambda: corpora.acted(debian),
        "stamps": lambda: corpora.stamps(debian),
        "adventure": lambda: corpora.adventure(debian),
        "foreign_words": lambda: corpora.foreign_words(debian),
        "music": lambda: corpora.music(debian),
        "effects": lambda: corpora.effects(debian),
        "synthetic": lambda: noises.synthetic(rng),
        "japanese_sentences": lambda: parametric.speak(sentences(SENTENCES), rng),
        "japanese_songs": lambda: parametric.sing(map(texts.as_said, sentences(SONGS)), rng),
    }
    for number, (name, make) in enumerate(makers.items()):
        if not (path := cache / f"{name}.pickle").exists():
            print("Preparing", name, flush=True)
            rng = np.random.default_rng([seed, number])
            path.write_bytes(pickle.dumps(list(make())))
    return {name: pickle.loads((cache / f"{name}.pickle").read_bytes()) for name in makers}
