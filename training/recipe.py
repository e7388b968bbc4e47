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
# Most speakers above are English, so the network takes any strange voice for English. The last steps undo that.
LAST_SPEECH = SPEECH | {"english": 30, "learners": 2, "adventure": 0, "foreign_words": 8}
LAST_SPEECH |= {"japanese_words": 3, "japanese_sentences": 5, "hurried": 3, "run_together": 16}
BACKGROUNDS = {"music": 60, "effects": 2, "synthetic": 26, "pauses": 12}
STEPS = 14000
STAGES = (0.05, 0.35, 0.75, 1)  # the share of the steps at which each ends; the network labels sources in between


def derive(sources: Sources, rng: np.random.Generator, pool: Executor) -> Sources:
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
        "hurried": (voices.hurry, phrases(690)),
        "disguised": (voices.disguise, lines),
        "hums": (voices.hum, with_m),
    }
    made = {name: list(pool.map(job, todo, rng.spawn(len(todo)))) for name, (job, todo) in jobs.items()}
    return made | {"run_together": phrases(1500)}


def make_scenes(sources: Sources, speech: dict[str, float], rng: np.random.Generator) -> Scenes:
    def bank(shares: dict[str, float]) -> Bank:
        usable = {
            name: [clip for clip in source if not clip.held_out and clip.labels.max() >= PAUSE]
            for name, source in sources.items()
            if shares.get(name)
        }
        for source in usable.values():
            source.sort(key=lambda clip: clip.speaker)
        return Bank({name: source for name, source in usable.items() if source}, shares)

    return Scenes(bank(speech), bank(BACKGROUNDS), rng)


def train(sources: Sources, seed: int, steps: int, pool: Executor) -> Network:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    sources["pauses"] = noises.pauses([clip for clip in sources["english"] if not clip.held_out])
    trainer, batches = Trainer(steps), Batches(rng)
    ends = iter(STAGES)

    def learn(shares: dict[str, float]) -> None:
        trainer.run(partial(batches.draw, make_scenes(sources, shares, rng)), round(next(ends) * steps))
        report(trainer.average, sources)

    learn(SPEECH)
    realign(trainer.average, sources, pool)
    sources |= derive(sources, rng, pool)
    learn(SPEECH)
    realign(trainer.average, sources, pool)
    guess(trainer.average, sources["adventure"], english=True)
    learn(SPEECH)
    guess(trainer.average, sources["foreign_words"], english=False)
    batches.kept.clear()
    learn(LAST_SPEECH)
    return trainer.average
