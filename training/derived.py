"""Sources that are made from labelled speech."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from lipsync_addon.speech.phones import NUMBER, PAUSE
from training import imitations, splicing, vocalisations, voices
from training.checkpoints import once
from training.clips import Clip
from training.processes import side_by_side
from training.sources import Sources, chance

# What is done, and to how many clips of each source.
CHANGES: dict[str, tuple[Callable[[Clip, np.random.Generator], Clip], dict[str, int]]] = {
    "sung_english": (voices.sing, {"english": 90, "russian": 12, "learners": 30}),
    "sung_sentences": (voices.sing, {"common_voice": 420, "acted": 60}),
    "sung_japanese": (voices.sing, {"run_together": 150, "japanese_man": 40}),
    "sung_words": (voices.sing, {"prompts": 100, "stamps": 300}),
    "disguised": (voices.disguise, {"english": 50, "run_together": 50, "russian": 8, "common_voice": 60}),
    "hums": (voices.hum, {"common_voice": 60, "stamps": 100, "learners": 60}),
    "scraps": (splicing.scatter, {"english": 200, "common_voice": 700, "stamps": 400, "japanese_words": 300}),
}
PHRASES, WORDS_A_PHRASE = 1200, 6
IMITATIONS, USES_OF_A_CRY = 1600, 3


def _pick(source: list[Clip], count: int, rng: np.random.Generator, *, with_m: bool = False) -> list[Clip]:
    usable = [clip for clip in source if not clip.held_out and clip.labels.max() > PAUSE]
    usable = [clip for clip in usable if not with_m or np.sum(clip.labels == NUMBER["m"]) > 7]
    return [usable[number] for number in rng.integers(len(usable), size=count)]


def run_together(words: list[Clip], seed: int) -> list[Clip]:
    picked = _pick(words, PHRASES * WORDS_A_PHRASE, chance(seed, "run_together"))
    return [splicing.join(picked[first::PHRASES]) for first in range(PHRASES)]


def make(name: str, sources: Sources, rng: np.random.Generator) -> list[Clip]:
    if name in CHANGES:
        change, counts = CHANGES[name]
        clips = [clip for each, n in counts.items() for clip in _pick(sources[each], n, rng, with_m=name == "hums")]
        return [change(clip, rng) for clip in clips]
    cries = [clip for clip in sources["cries"] if not clip.held_out]
    speech = _pick(sources["common_voice"] + sources["learners"] + sources["acted"] + sources["english"], 3000, rng)
    sounds = cries * USES_OF_A_CRY
    if name == "imitations_in_speech":
        breaths = vocalisations.breaths([clip for clip in sources["english"] if not clip.held_out])
        sounds = list(imitations.imitate(speech, cries, breaths, IMITATIONS, rng))
    return [splicing.after_speech(sounds[number], speech[number], rng) for number in rng.permutation(len(sounds))]


def derive(sources: Sources, cache: Path, seed: int) -> None:
    names = [*CHANGES, "cries_in_speech", "imitations_in_speech"]

    def made(number: int) -> list[Clip]:
        name = names[number]
        return once(cache / f"{name}.pickle", lambda: make(name, sources, chance(seed, name)))

    sources |= dict(zip(names, side_by_side(made, range(len(names))), strict=True))
