"""The stages, from sources to weights."""

from concurrent.futures import Executor
from functools import partial

import numpy as np
import torch

from lipsync_addon.speech.phones import NUMBER, PAUSE

from . import noises, voices
from .batches import Batches
from .clips import Clip
from .fitting import Trainer
from .labelling import guess, realign, report
from .models import Network
from .scenes import Bank, Scenes
from .sources import Sources

# How often each source is drawn from.
SPEECH = {"english": 40, "learners": 5, "adventure": 12, "russian": 3, "prompts": 4, "acted": 7, "stamps": 6}
SPEECH |= {"japanese_words": 5, "japanese_sentences": 2, "japanese_songs": 2.5}
SPEECH |= {"hurried": 4, "sung": 8.5, "disguised": 2.5, "hums": 0.4}
BACKGROUNDS = {"music": 60, "effects": 2, "synthetic": 26, "pauses": 12}
STEPS = 12000
# The share of the steps after which the network labels the sources: first to give them times, then better ones.
FIRST_LABELS, SECOND_LABELS = 0.05, 0.4


def vocode(sources: Sources, rng: np.random.Generator, pool: Executor) -> Sources:
    def pick(**counts: int) -> list[Clip]:
        picked = []
        for name, count in counts.items():
            usable = [clip for clip in sources[name] if not clip.held_out and clip.labels.max() > PAUSE]
            picked += [usable[number] for number in rng.integers(len(usable), size=count)]
        return picked

    def phrases(count: int) -> list[Clip]:
        return [voices.splice(pick(japanese_words=6)) for _ in range(count)]

    songs = phrases(330) + pick(japanese_sentences=105, english=60, prompts=85, acted=135, stamps=245)
    lines = pick(english=80, japanese_sentences=45, acted=60, japanese_words=90, stamps=60)
    with_m = [clip for clip in pick(acted=90, stamps=150, learners=90) if np.sum(clip.labels == NUMBER["m"]) > 7]
    jobs = {
        "sung": (voices.sing, songs),
        "hurried": (voices.hurry, phrases(390)),
        "disguised": (voices.disguise, lines),
        "hums": (voices.hum, with_m),
    }
    return {name: list(pool.map(job, todo, rng.spawn(len(todo)))) for name, (job, todo) in jobs.items()}


def make_scenes(sources: Sources, rng: np.random.Generator) -> Scenes:
    def bank(shares: dict[str, float]) -> Bank:
        usable = {
            name: [clip for clip in source if not clip.held_out and clip.labels.max() >= PAUSE]
            for name, source in sources.items()
            if name in shares
        }
        for source in usable.values():
            source.sort(key=lambda clip: clip.speaker)
        return Bank({name: source for name, source in usable.items() if source}, shares)

    return Scenes(bank(SPEECH), bank(BACKGROUNDS), rng)


def train(sources: Sources, seed: int, steps: int, pool: Executor) -> Network:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    sources["pauses"] = noises.pauses([clip for clip in sources["english"] if not clip.held_out])
    trainer, batches = Trainer(steps), Batches(rng)

    def learn(until: float) -> None:
        trainer.run(partial(batches.draw, make_scenes(sources, rng)), round(until * steps))
        report(trainer.average, sources)

    learn(FIRST_LABELS)
    realign(trainer.average, sources, pool)
    sources |= vocode(sources, rng, pool)
    learn(SECOND_LABELS)
    realign(trainer.average, sources, pool)
    guess(trainer.average, sources["adventure"])
    learn(1)
    return trainer.average
