"""Every source of training sound, read or synthesised once and then kept in the cache."""

import zlib
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from training import corpora, downloads, instruments, markov, noises, parametric, texts, vocalisations
from training.checkpoints import once
from training.clips import Clip
from training.processes import side_by_side

Sources = dict[str, list[Clip]]

# How many of each to synthesise.
SENTENCES, SONGS, TUNES, BACKINGS = 350, 250, 450, 500


def chance(seed: int, stage: str) -> np.random.Generator:
    """Each stage has random numbers of its own, so that the order in which they run does not matter."""
    return np.random.default_rng([seed, zlib.crc32(stage.encode())])


def _makers(corpus: Path, debian: Path, rng: np.random.Generator) -> dict[str, Callable[[], Iterable[Clip]]]:
    def sentences(count: int) -> list[str]:
        return [str(sentence) for sentence in rng.choice(texts.japanese(debian), count, replace=False)]

    return {
        "english": lambda: corpora.english(corpus),
        "japanese_man": lambda: parametric.speak_as_man(debian, sentences(SENTENCES), rng),
        "japanese_woman": lambda: parametric.speak_as_woman(sentences(SENTENCES), rng),
        "japanese_words": lambda: corpora.japanese_words(corpus),
        "japanese_songs": lambda: parametric.sing(map(texts.as_said, sentences(SONGS)), rng),
        "russian": lambda: corpora.russian(debian),
        "music": lambda: corpora.music(debian),
        "bands": lambda: corpora.bands(debian),
        "melodies": lambda: corpora.melodies(debian),
        "effects": lambda: corpora.effects(debian),
        "synthetic": lambda: noises.synthetic(rng),
        "instruments": lambda: instruments.play(debian, instruments.tune, TUNES, rng),
        "backings": lambda: instruments.play(debian, instruments.band, BACKINGS, rng),
        "learners": lambda: corpora.learners(corpus),
        "common_voice": lambda: corpora.common_voice(corpus),
        "acted": lambda: corpora.acted(corpus),
        "cries": lambda: vocalisations.cries(corpus, debian),
        "prompts": lambda: corpora.prompts(debian),
        "stamps": lambda: corpora.stamps(debian),
        "syllables": lambda: corpora.syllables(debian),
        "foreign_words": lambda: corpora.foreign_words(debian),
    }


def prepare(corpus: Path, cache: Path, seed: int, name: str) -> list[Clip]:
    make = _makers(corpus, downloads.debian(cache), chance(seed, name))[name]
    return once(cache / f"{name}.pickle", lambda: list(make()))


def gather(corpus: Path, cache: Path, seed: int) -> Sources:
    names = list(_makers(corpus, downloads.debian(cache), chance(seed, "")))
    prepared = side_by_side(lambda number: prepare(corpus, cache, seed, names[number]), range(len(names)))
    sources = dict(zip(names, prepared, strict=True))
    time_japanese(sources, cache, seed)
    return sources


def time_japanese(sources: Sources, cache: Path, seed: int) -> None:
    # The woman's voice reports times too, but by other conventions.
    clips = sources["japanese_words"] + sources["japanese_woman"]

    def times() -> list[np.ndarray]:
        markov.time_kana(clips, sources["japanese_man"], chance(seed, "times"))
        return [clip.labels for clip in clips]

    for clip, labels in zip(clips, once(cache / "japanese_times.pickle", times), strict=True):
        clip.labels = labels
