"""The stages, from sources to weights. Each leaves a checkpoint in the cache."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

import numpy as np
import torch

from lipsync_addon.speech.phones import PAUSE
from training import checkpoints, derived, downloads, labelling, whisper
from training.clips import Clip
from training.fitting import Batches, Trainer
from training.models import Network
from training.scenes import Bank, Banks, Scenes
from training.sources import Sources, chance

# How often each source is drawn from.
SPEECH = {"english": 44, "learners": 2.5, "russian": 3, "prompts": 5, "acted": 7, "stamps": 11, "syllables": 1.5}
SPEECH |= {"japanese_man": 3, "japanese_woman": 2, "japanese_words": 3, "run_together": 6}
SPEECH |= {"foreign_words": 3, "scraps": 6, "disguised": 2.5, "hums": 0.5}
SONG = {"sung_english": 22.0, "sung_japanese": 17, "sung_prompts": 24, "sung_lines": 25, "japanese_songs": 12}
BACKGROUNDS = {
    "music": 38.0,
    "bands": 10,
    "backings": 10,
    "instruments": 18,
    "effects": 2,
    "synthetic": 14,
    "pauses": 8,
}
BACKINGS = {"bands": 36.0, "backings": 42, "music": 18, "instruments": 4}
STEPS = 4000
ALIGN_AT, GUESS_AT = 0.1, 0.55  # the share of the steps after which the network labels more sources
_PRUNING_SCENES, _CLIPS_A_JOB = 48, 400


def banks(sources: Sources) -> Banks:
    def bank(shares: dict[str, float]) -> Bank:
        usable = {
            name: [clip for clip in sources.get(name, ()) if not clip.held_out and clip.labels.max() >= PAUSE]
            for name in shares
        }
        return Bank({name: sorted(clips, key=lambda c: c.speaker) for name, clips in usable.items() if clips}, shares)

    return Banks(*map(bank, (SPEECH, SONG, BACKGROUNDS, BACKINGS)))


def train(sources: Sources, cache: Path, seed: int, steps: int, pool: Executor) -> Network:
    checkpoint = cache / "trainer.pickle"

    def start() -> Trainer:
        torch.manual_seed(seed)
        scenes = Scenes(banks(sources), chance(seed, "pruning"))
        features = torch.from_numpy(np.stack([scenes()[0] for _ in range(_PRUNING_SCENES)]))
        return Trainer(whisper.prune(whisper.load(downloads.encoder()), features), steps)

    def learn(until: float) -> None:
        if trainer.step < round(until * trainer.steps):
            trainer.run(Batches(banks(sources), seed), round(until * trainer.steps), checkpoint)
            labelling.report(trainer.network, sources)

    def label(name: str, how: Callable[[Network, Sequence[Clip]], list[np.ndarray]], clips: list[Clip]) -> None:
        def make() -> list[np.ndarray]:
            jobs = [clips[first : first + _CLIPS_A_JOB] for first in range(0, len(clips), _CLIPS_A_JOB)]
            return [labels for job in pool.map(partial(how, trainer.network), jobs) for labels in job]

        for clip, labels in zip(clips, checkpoints.once(cache / f"{name}.pickle", make), strict=True):
            clip.labels = labels
        print(f"{np.mean([clip.labels.max() > PAUSE for clip in clips]):.0%} of {len(clips)} clips {name}", flush=True)

    sources["run_together"] = derived.run_together(sources["japanese_words"], seed)
    begun = derived.begin(derived.EARLY, sources, cache, seed, pool)
    trainer = checkpoints.once(checkpoint, start)
    learn(until=ALIGN_AT)
    label("aligned", labelling.aligned, [clip for source in sources.values() for clip in source if clip.words])
    begun |= derived.begin(derived.LATE, sources, cache, seed, pool)
    sources |= {name: making.result() for name, making in begun.items()}
    learn(until=GUESS_AT)
    label("guessed", labelling.guessed, sources["foreign_words"])
    learn(until=1)
    return trainer.network
